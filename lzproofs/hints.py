"""Prefetching and compile-time constants for Numba. None of them changes a result."""

from typing import Any, TypeVar

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from lzproofs.jit import compiled_as

T = TypeVar("T")
_ALL_BUT_SIGN = 2**63 - 1

# A count. Written as the length of a tuple it is part of a kernel's signature, so loops over it
# unroll, at the price of one compilation for each value.
Size = int | tuple[None, ...]


def constant(count: int) -> Size:
    return (None,) * count


@compiled_as(lambda n: (lambda n: n) if isinstance(n, types.Integer) else (lambda n: len(n)))
def size(n: Size) -> int:
    return n if isinstance(n, int) else len(n)


@compiled_as(lambda value, example: lambda value, example: value)
def like(value: float, example: T) -> T:
    """A double, as a number of the example's type, so that an exact run stays exact."""
    return type(example)(value)  # type: ignore[call-arg]


@compiled_as(lambda value: lambda value: np.int64(value) & _ALL_BUT_SIGN)
def index(value: Any) -> int:
    """A whole number that is never negative, widened so that arithmetic on it cannot wrap.

    Knowing the sign spares each array access its test for an index from the end.
    """
    return int(value)


@compiled_as(lambda array, position: lambda array, position: _prefetch(array, position, 3))
def prefetch(array: np.ndarray, position: int) -> None:
    """Start to load an entry of a vector into the cache. The position may be out of range."""


@compiled_as(lambda array, position: lambda array, position: _prefetch(array, position, 0))
def prefetch_briefly(array: np.ndarray, position: int) -> None:
    """The same, for an entry that shouldn't push others out of the outer caches."""


@compiled_as(lambda value: lambda value: _borrowed(value))
def borrowed(value: T) -> T:
    """Nested tuples of arrays that the caller keeps alive, so they need no reference counts."""
    return value


@intrinsic(prefer_literal=True)
def _prefetch(_: Any, array: Any, position: Any, locality: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        for_reading, how_long, is_data = map(cgutils.int32_t, (0, locality.literal_value, 1))
        signature = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t] + [cgutils.int32_t] * 3)
        function = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
        builder.call(function, [address, for_reading, how_long, is_data])

    return types.void(array, types.intp, locality), generate


@intrinsic
def _borrowed(_: Any, value: Any) -> Any:
    def disown(context: Any, builder: Any, kind: Any, held: Any) -> Any:
        if isinstance(kind, types.Array):
            array = context.make_array(kind)(context, builder, held)
            array.meminfo = cgutils.get_null_value(array.meminfo.type)
            return array._getvalue()
        if isinstance(kind, types.BaseTuple):
            parts = zip(kind, cgutils.unpack_tuple(builder, held, len(kind)), strict=True)
            return context.make_tuple(builder, kind, [disown(context, builder, *p) for p in parts])
        context.nrt.incref(builder, kind, held)  # anything else is counted as usual
        return held

    return value(value), lambda context, builder, _, held: disown(context, builder, value, held[0])
