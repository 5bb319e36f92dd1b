import ast
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import lzproofs
from lzproofs.cli import COMMANDS

ROOT = Path(__file__).parents[1]


def test_every_package_is_shipped():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = {file.parent for file in (ROOT / "lzproofs").rglob("__init__.py")}
    found = {".".join(folder.relative_to(ROOT).parts) for folder in folders}
    catalogue = (file.parent.relative_to(ROOT) for file in (ROOT / "checks").rglob("__init__.py"))
    assert set(listed) == found | {".".join(("lzproofs", *each.parts)) for each in catalogue}


@pytest.mark.parametrize("name", lzproofs.__all__)
def test_every_public_name_is_documented(name):
    assert getattr(lzproofs, name).__doc__


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(cli, command):
    result = cli(command, "--help")
    assert result.status == 0
    assert f"Usage: lzproofs {command}" in result.out


def test_help_loads_no_heavy_library():
    script = "import sys, lzproofs.cli as c; c.execute(['run', '--help']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "numba", "sympy", "pandas"} & set(loaded)


def test_every_public_name_is_typed_from_its_home():
    tree = ast.parse(Path(lzproofs.__file__).read_text())
    [typed] = (node.body for node in tree.body if isinstance(node, ast.If))
    homes = {name.asname: line.module for line in typed for name in line.names}
    assert homes == {name: f"lzproofs.{home}" for name, home in lzproofs._HOMES.items()}
