"""Copies of a user's function with the helpers and constants that it reads, for Numba's cache.

Numba freezes those when it first compiles a function, and its caches see no later change in them.
So what is compiled is a copy, named after a digest of them all. A change gives another copy.
"""

import hashlib
import sysconfig
from collections.abc import Callable, Iterator
from enum import Enum
from functools import cache
from numbers import Number
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np

from lzproofs import jit

PACKAGE = Path(__file__).resolve().parents[1]
_CONSTANTS = (Number, str, bytes, range, np.generic, np.dtype, type(None))


@cache
def is_users(file: str | None) -> bool:
    """Whether a file is no part of Python, of lzproofs or of an installed package."""
    if not file or file.startswith("<frozen"):
        return False
    path = Path(file).resolve()
    installed = {"site-packages", "dist-packages"} & set(path.parts)
    roots = PACKAGE, Path(sysconfig.get_path("stdlib")).resolve()
    return not installed and not any(map(path.is_relative_to, roots))


def description(*values: Any) -> str:
    """A text that changes whenever these values, or any that their functions read, do."""
    return "\n".join(_lines(values, (), {}))


def snapshot(function: Callable[..., Any]) -> Callable[..., Any]:
    """The function to compile in place of this one. It and its helpers need no `@inline`."""
    if not _is_open(function):
        return function
    # As a name of this module the copy is pickled by that name, which Numba's disk cache needs.
    name = f"{function.__name__}_{hashlib.sha256(description(function).encode()).hexdigest()[:16]}"
    if name not in globals():
        copy = _copy(function, (), {})
        copy.__module__, copy.__qualname__ = __name__, name
        globals().setdefault(name, copy)
    return globals()[name]


def _is_open(value: Any) -> bool:
    """Whether a function is more than its name and the installed files say."""
    if isinstance(value, numba.core.dispatcher.Dispatcher):
        return is_users(value.py_func.__code__.co_filename)
    if not isinstance(value, FunctionType):
        return False
    if not jit.is_compilable(value):
        return is_users(value.__code__.co_filename)
    return not value.__module__.startswith("lzproofs.") or bool(value.__closure__)


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _names(function: FunctionType) -> tuple[str, ...]:
    """The globals and attributes that a function mentions."""
    return tuple(sorted({name for code in _codes(function.__code__) for name in code.co_names}))


def _read(space: Any, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: space[name] for name in names if name in space and not name.startswith("__")}


def _lines(value: Any, names: tuple[str, ...], seen: dict[Any, Any]) -> Iterator[str]:
    yield type(value).__name__
    if isinstance(value, _CONSTANTS):
        yield repr(value)
    elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
        yield f"{value.dtype} {value.shape} {hashlib.sha256(value.tobytes()).hexdigest()}"
    elif (id(value), names) in seen:
        yield f"as {seen[id(value), names][0]}"
    else:
        seen[id(value), names] = len(seen), value  # kept, so that its id stays its own
        parts, names = _parts(value, names)
        for part in parts:
            yield from _lines(part, names, seen)
        yield "end"


def _parts(value: Any, names: tuple[str, ...]) -> tuple[Any, tuple[str, ...]]:
    """What a value consists of, and the names by which those parts may be read in turn."""
    if isinstance(value, numba.core.dispatcher.Dispatcher):
        return [value.py_func, value.targetoptions], names
    if isinstance(value, CodeType):
        return [value.co_code, value.co_consts, value.co_names, value.co_varnames], ()
    if isinstance(value, FunctionType):
        if not _is_open(value):
            return [value.__qualname__, jit.digest_of_sources(value), jit.enclosed(value)], ()
        read = _read(value.__globals__, names := _names(value))
        defaults = value.__defaults__, value.__kwdefaults__
        return [value.__code__, defaults, read, jit.enclosed(value)], names
    if isinstance(value, ModuleType):
        read = _read(vars(value), names)
        if not is_users(getattr(value, "__file__", "a namespace package")):
            read = {k: v for k, v in read.items() if not isinstance(v, list | dict)}  # as sys.argv
        return [read], names
    if isinstance(value, Enum):
        return [value.value], ()
    if isinstance(value, type) and issubclass(value, Enum):
        return [dict(value.__members__)], ()
    if isinstance(value, type):
        return [value.__name__, getattr(value, "_fields", ())], ()
    if isinstance(value, dict):
        return [part for item in value.items() for part in item], names
    if isinstance(value, set | frozenset):
        return sorted(map(description, value)), ()
    if isinstance(value, tuple | list | np.ndarray):
        return [getattr(value, "_fields", None), *value], names
    return [_read(getattr(value, "__dict__", {}), names), getattr(value, "__name__", None)], names


def _copy(value: Any, names: tuple[str, ...], copies: dict[Any, Any]) -> Any:
    """A value for compiled code to read, cut off from later changes."""
    if isinstance(value, np.ndarray):
        return value.copy()
    if isinstance(value, ModuleType) and is_users(getattr(value, "__file__", None) or "."):
        if value.__spec__ and value.__spec__.origin == "built-in":
            return value
        if (value, names) not in copies:
            module = copies[value, names] = ModuleType(value.__name__)
            read = _read(vars(value), names)
            vars(module).update({k: _copy(each, names, copies) for k, each in read.items()})
        return copies[value, names]
    if not _is_open(value):
        return value
    if value not in copies:
        _copy_function(value, copies)
    return copies[value]


def _copy_function(value: Any, copies: dict[Any, Any]) -> None:
    function = getattr(value, "py_func", value)
    names, cells = _names(function), tuple(CellType() for _ in function.__closure__ or ())
    space = {"__name__": __name__}
    copy = FunctionType(function.__code__, space, None, function.__defaults__, cells)
    copy.__qualname__ += "_" + hashlib.sha256(description(value).encode()).hexdigest()[:16]
    jitted = value is not function
    copies[value] = numba.jit(**value.targetoptions)(copy) if jitted else jit.inline(copy)
    read = _read(function.__globals__, names)
    space |= {name: _copy(each, names, copies) for name, each in read.items()}
    for cell, each in zip(cells, jit.enclosed(function), strict=True):
        cell.cell_contents = _copy(each, names, copies)
    if jitted and not value._can_compile:  # it was given its signatures, which convert arguments
        for signature in value.nopython_signatures:
            copies[value].compile(signature)
        copies[value].disable_compile()
