"""Claim files in Python, and the bundled catalogue, which is a package of them."""

import hashlib
import sys
import traceback
from collections import UserDict
from collections.abc import Iterable
from contextlib import redirect_stdout
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from lzproofs.errors import InputError
from lzproofs.files.documents import read_text
from lzproofs.verify.claims import Claim, claims_in

CATALOGUE = "lzproofs.checks"

_read: dict[Path, list[Claim]] = {}


def catalogue_files() -> list[Path]:
    [folder] = import_module(CATALOGUE).__path__
    return sorted(Path(folder).resolve().glob("*/[!_]*.py"))


def read_python(path: Path, *, again: bool = True) -> list[Claim]:
    """Run a file, and return the claims that it names at its top level, alone or in lists."""
    file = path.resolve()
    if again or file not in _read:
        with redirect_stdout(sys.stderr):
            if file in catalogue_files():
                module = import_module(f"{CATALOGUE}.{file.parent.name}.{file.stem}")
                values: Iterable[Any] = vars(module).values()
            else:
                values = _execute(path)
        claims = {id(claim): claim for value in values for claim in claims_in(value)}
        _read[file] = [replace(claim, file=file) for claim in claims.values()]
    return _read[file]


class _Recorder(UserDict[str, Any]):
    """A module's names, with every value they take, so that a reused name hides no claim."""

    def __init__(self, module: ModuleType) -> None:
        self.data = vars(module)
        self.assigned: list[Any] = []

    def __setitem__(self, name: str, value: Any) -> None:
        self.data[name] = value
        self.assigned.append(value)


def _package(folder: Path) -> str:
    """The name of a new package for the folder, within those of the folders that hold it."""
    name = f"claims_{hashlib.sha256(bytes(folder)).hexdigest()[:12]}"
    if (folder.parent / "__init__.py").exists() and folder.name.isidentifier():
        name = f"{_package(folder.parent)}.{folder.name}"
    sys.modules[name] = ModuleType(name)
    sys.modules[name].__path__ = [str(folder)]
    return name


def _execute(path: Path) -> list[Any]:
    """Run a file so that it can import those beside it, by plain or relative imports."""
    source, file = read_text(path), path.resolve()
    package = _package(file.parent)
    module = sys.modules[f"{package}.{file.stem}"] = ModuleType(f"{package}.{file.stem}")
    module.__file__, module.__package__ = str(file), package
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    names = _Recorder(module)
    try:
        exec(compile(source, file, "exec"), vars(module), names)
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(file)]
        line = lines[-1] if lines else getattr(error, "lineno", None)
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        cause = error.msg if isinstance(error, SyntaxError) else error
        raise InputError(f"{path}{f', line {line}' if line else ''}: {kind}{cause}") from None
    return names.assigned
