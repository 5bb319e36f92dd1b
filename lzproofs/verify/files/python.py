"""Claim files in Python, and the bundled catalogue, which is a package of them."""

import hashlib
import pkgutil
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
    names = [module.name for module in pkgutil.iter_modules([folder])]
    return [Path(folder, f"{name}.py").resolve() for name in names if not name.startswith("_")]


def read_python(path: Path, *, again: bool = True) -> list[Claim]:
    """Run a file, and return the claims that it names at its top level, alone or in lists."""
    file = path.resolve()
    if again or file not in _read:
        with redirect_stdout(sys.stderr):
            if file in catalogue_files():
                values: Iterable[Any] = vars(import_module(f"{CATALOGUE}.{file.stem}")).values()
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


def _execute(path: Path) -> list[Any]:
    """Run a file so that it can import those beside it, by plain or relative imports."""
    source, file = read_text(path), path.resolve()
    package = ModuleType(f"claims_{hashlib.sha256(bytes(file.parent)).hexdigest()[:12]}")
    package.__path__ = [str(file.parent)]
    module = ModuleType(f"{package.__name__}.{file.stem}")
    module.__file__, module.__package__ = str(file), package.__name__
    sys.modules.update({package.__name__: package, module.__name__: module})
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
