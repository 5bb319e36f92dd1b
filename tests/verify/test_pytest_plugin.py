import os
import subprocess
import sys

TOML = """
[holds]
claim = "1 < 2"
neighbours = ["2 < 1"]

[toothless]
claim = "1 < 2"
neighbours = ["1 < 3"]
"""
PYTHON = """
from lzproofs.verify import Exhaustive, claim, less

@claim("{id}", expect="{expect}")
def small():
    return Exhaustive(lambda n: less(n, 2), [dict(n=1), dict(n=2)], range="n <= 2")
"""
LAZY = """
import sys

class Lazy:
    @property
    def __class__(self):
        raise RuntimeError("settings are not configured")

settings, listed = Lazy(), [Lazy()]

def test_plain():
    print("loaded:", sorted({"numpy", "flint", "lzproofs.verify.claims"} & set(sys.modules)))
"""


def pytest_in(folder):
    options = ["-rA", "--continue-on-collection-errors", "-p", "lzproofs.verify.pytest_plugin"]
    return subprocess.run(
        [sys.executable, "-m", "pytest", *options],
        cwd=folder,
        env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
    ).stdout


def test_an_unrelated_project_is_left_alone(tmp_path):
    (tmp_path / "checks").mkdir()
    strangers = {
        "test_site.py": LAZY,
        "claims.jsonl": '{"id": 1, "claim": "The café is flat.", "where": "Paris"}',
        "user_claims.toml": 'claim = "age >= 18"',
        "checks/old.py": "# coding: latin-1\nname = 'é'",
        "checks/old.toml": "name = 'é'",
        "checks/tokens.py": "@claim('role')\ndef role(): ...",
    }
    for name, text in strangers.items():
        (tmp_path / name).write_text(text, encoding="latin-1")
    report = pytest_in(tmp_path)
    assert "collected 1 item\n" in report and " 1 passed in " in report
    assert "loaded: []" in report


def test_claim_files_run_under_pytest(tmp_path):
    (tmp_path / "claims.toml").write_text(TOML)
    (tmp_path / "paper_claims.py").write_text(PYTHON.format(id="known", expect="refuted"))
    (tmp_path / "test_paper.py").write_text(PYTHON.format(id="surprise", expect="verified"))
    (tmp_path / "checks").mkdir()
    (tmp_path / "checks" / "a.jsonl").write_text('{"claim": "x ≤ x", "where": "x: real"}', "utf-8")
    (tmp_path / "checks" / "slip.toml").write_text('claim = "x <= (y"\nwhere = "x: real"')
    (tmp_path / "test_lazy.py").write_text(f"import lzproofs.verify.claims\n{LAZY}")
    report = pytest_in(tmp_path)
    assert "PASSED checks/a.jsonl::a-1" in report and "ERROR checks/slip.toml" in report
    assert "PASSED test_lazy.py::test_plain" in report
    assert "PASSED claims.toml::holds" in report
    assert "FAILED claims.toml::toothless" in report and "not caught: 1 < 3" in report
    assert "PASSED paper_claims.py::known" in report
    assert "FAILED test_paper.py::surprise" in report and "n = 2" in report
