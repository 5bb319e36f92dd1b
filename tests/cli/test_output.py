"""Whatever becomes of its output, a command keeps its exit status and spares its input."""

import json
import os
import subprocess
import sys

import pytest

NOISY = """
from lzproofs.verify import Formula, claim

@claim("ε ≤ δ")
def noisy():
    print("√" * 10**5)
    return Formula("1 < 2")
"""


def check(tmp_path, *options, **streams):
    (tmp_path / "claims.py").write_text(NOISY, encoding="utf-8")
    command = [sys.executable, "-m", "lzproofs", "check", "claims.py", *options]
    settings = os.environ | {"PYTHONIOENCODING": "cp1252"}
    return subprocess.run(command, cwd=tmp_path, env=settings, **streams)


def test_a_windows_code_page(tmp_path):
    done = check(tmp_path, capture_output=True)
    assert done.returncode == 0 and rb"\u03b5 \u2264 \u03b4" in done.stdout
    done = check(tmp_path, "--json", capture_output=True)
    assert json.loads(done.stdout.decode("cp1252"))["claims"][0]["id"] == "ε ≤ δ"


def test_a_closed_pipe(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    done = check(tmp_path, "--latex", "proof.tex", stdout=writer, stderr=writer)
    os.close(writer)
    assert done.returncode == 0
    assert "proved" in (tmp_path / "proof.tex").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "text"), [("claims.toml", 'claim = "1 < 2"'), ("paper.tex", r"\section{Mine}")]
)
def test_latex_replaces_only_its_own_output(cli, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    (tmp_path / "link").symlink_to(name)
    for target in (name, "link"):
        assert cli("check", tmp_path, "--latex", tmp_path / target).err.count("work of yours")
    assert (tmp_path / name).read_text() == text
    for _ in range(2):
        assert cli("conjecture", "1 < 2", "--latex", tmp_path / "proof.tex").status == 0


def test_a_trace_never_replaces_the_environment(cli, tmp_path):
    text = "state,action,next_state,probability,reward\na,stay,a,1,1\n"
    (path := tmp_path / "model.csv").write_text(text)
    done = cli("run", path, "--steps", 10, "--trace", tmp_path / ".." / tmp_path.name / path.name)
    assert done.status == 2 and "also an input" in done.err
    assert path.read_text() == text
