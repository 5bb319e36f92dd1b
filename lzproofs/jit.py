"""Compiling with Numba, with a disk cache that is keyed by every source file a kernel reaches.

A `kernel` is an entry point, called from Python. An `inline` or `subroutine` function stays plain
Python, so that it also runs on fractions, and is compiled into each kernel that calls it.
"""

import hashlib
import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, TypeVar

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import overload, register_jitable

F = TypeVar("F", bound=Callable[..., Any])

_compilable: set[Callable[..., Any]] = set()


def inline(function: F) -> F:
    """Let kernels call `function`, at no cost."""
    _compilable.add(function)
    return register_jitable(forceinline=True, error_model="numpy")(function)


def subroutine(function: F) -> F:
    """Let kernels call `function`, which is too large or too rarely called to inline."""
    _compilable.add(function)
    return register_jitable(error_model="numpy")(function)


def compiled_as(chooser: Callable[..., Any]) -> Callable[[F], F]:
    """Give a plain function another body in kernels: `chooser` returns it, given the types."""

    def register(function: F) -> F:
        _compilable.add(function)
        overload(function, jit_options={"forceinline": True}, strict=False)(chooser)
        return function

    return register


def kernel(function: F) -> F:
    """Compile `function` on first call and cache it on disk. It runs without the GIL.

    Numba's cache sees only edits to the function's own file. So the cache entry is named after
    a digest of every file that the kernel can reach, and of whether bounds are checked.
    """
    files = sorted(_reachable_files(function, set()))
    sources = [_source(file) for file in files]
    names = [getattr(value, "__qualname__", None) for value in enclosed(function)]
    digest = hashlib.sha256(repr((numba.config.BOUNDSCHECK, names)).encode() + b"".join(sources))
    function.__qualname__ += f"_{digest.hexdigest()[:12]}"
    _compilable.add(function)
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    if all(sources) and not numba.config.DISABLE_JIT:  # code typed at a prompt has no source
        with suppress(RuntimeError):  # no folder is writable, so each process compiles afresh
            ours = all(Path(file).is_relative_to(Path(__file__).parent) for file in files)
            compiled._cache = (_QuickCache if ours else FunctionCache)(function)
    return compiled


class _QuickCache(FunctionCache):
    """Loads a kernel without importing the rest of Numba's compiler, and SciPy with it.

    Our kernels need only Numba's runtime. A user's may need symbols that those imports define.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def is_compilable(function: Callable[..., Any]) -> bool:
    return function in _compilable


@cache
def digest_of_sources(function: Callable[..., Any]) -> str:
    """Of a function's file, and of the files of all the compiled code that it can reach."""
    sources = sorted(map(_source, _reachable_files(function, set())))
    return hashlib.sha256(b"".join(sources)).hexdigest()


def _reachable_files(function: Any, seen: set[Any]) -> set[str]:
    seen.add(function)
    files = {inspect.getfile(function)}
    values = [*function.__globals__.values(), *enclosed(function)]
    for module in [value for value in values if isinstance(value, ModuleType)]:
        if module.__name__.startswith("lzproofs."):
            values += vars(module).values()
    for value in values:
        callee = value.py_func if isinstance(value, numba.core.dispatcher.Dispatcher) else value
        if isinstance(callee, FunctionType) and callee in _compilable and callee not in seen:
            files |= _reachable_files(callee, seen)
    return files


def enclosed(function: Any) -> list[Any]:
    return [cell.cell_contents for cell in function.__closure__ or ()]


@cache
def _source(file: str) -> bytes:
    """A file as first read, which is the code that this process runs."""
    return Path(file).read_bytes() if Path(file).is_file() else b""
