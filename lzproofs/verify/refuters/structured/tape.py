"""Straight-line programs of NumPy calls, which compute a term at many points at once.

A tensor's array has the term's own shape first, then an axis for each bound index on which the
term depends, and last the points. What depends on no unknown is computed at once, and only once.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any, NamedTuple

import numpy as np

from lzproofs.verify.refuters.structured.floats import FUNCTIONS, Floats

MAX_ENTRIES, MAX_CALLS = 150_000, 7000  # of one tensor at one point; of one tape
REDUCTIONS = {"sum": np.add, "prod": np.multiply, "most": np.maximum, "all": np.minimum}


class Untraceable(Exception):
    """The term has no float program, or at these sizes none that is small enough."""


class Axis(NamedTuple):
    """The integers from `low` on. Nested indices with one range have different copies."""

    low: int
    length: int
    copy: int


@dataclass(eq=False, slots=True)
class Tensor:
    kind: str
    function: Any
    inputs: tuple["Tensor", ...]
    shape: tuple[int, ...]
    axes: tuple[Axis, ...]
    known: Any = None  # its array, if it is a constant
    position: int = 0
    dimensions: tuple[int, ...] = ()  # of its array, but for the points

    def __post_init__(self) -> None:
        self.dimensions = self.shape + tuple([axis.length for axis in self.axes])

    @property
    def number(self) -> float | None:
        """Its value, if that is one constant."""
        return None if self.known is None or self.known.size > 1 else self.known.item()

    def spread(self, axes: tuple[Axis, ...]) -> tuple:
        """The subscript that makes its array broadcast over these axes."""
        return (..., *(slice(None) if each in self.axes else None for each in axes), slice(None))


def joint_axes(tensors: Iterable[Tensor]) -> tuple[Axis, ...]:
    return tuple(sorted({axis for each in tensors for axis in each.axes}))


class Tape:
    def __init__(self) -> None:
        self.tensors: dict[Hashable, Tensor] = {}
        self.unknowns = Tensor("unknowns", None, (), (), ())  # a row for each, a column for a point
        self.undefined = self.constant(np.nan)

    def constant(self, array: Any, shape: tuple[int, ...] = (), axes: tuple = ()) -> Tensor:
        array = np.asarray(array, float)
        if (key := (shape, axes, array.tobytes())) not in self.tensors:
            made = self.tensors[key] = Tensor("constant", None, (), shape, axes)
            made.known, made.position = array.reshape(*made.dimensions, 1), len(self.tensors)
        return self.tensors[key]

    def indices(self, axis: Axis) -> Tensor:
        return self.constant(np.arange(axis.low, axis.low + axis.length), (), (axis,))

    def add(self, tensor: Tensor, detail: Hashable = None) -> Tensor:
        if (key := (tensor.kind, detail, tensor.inputs)) not in self.tensors:
            if prod(tensor.dimensions) > MAX_ENTRIES or len(self.tensors) > MAX_CALLS:
                raise Untraceable
            if all(each.known is not None for each in tensor.inputs):
                array = tensor.function(*(each.known for each in tensor.inputs))
                tensor = self.constant(array, tensor.shape, tensor.axes)
            tensor.position = tensor.position or len(self.tensors) + 1
            self.tensors[key] = tensor
        return self.tensors[key]

    def read(self, addresses: Tensor) -> Tensor:
        """The unknowns in these rows."""
        rows, inputs = addresses.known[..., 0].astype(np.intp), (self.unknowns, addresses)
        shape, axes = addresses.shape, addresses.axes
        return self.add(Tensor("read", lambda x, _: x[rows], inputs, shape, axes))

    def apply(self, kind: str, *inputs: Tensor) -> Tensor:
        """A function of `floats`, entry by entry."""
        shapes = {each.shape for each in inputs} - {()}
        if len(shapes) > 1:
            raise Untraceable
        return self.jointly(kind, FUNCTIONS[kind], inputs, shapes.pop() if shapes else ())

    def jointly(self, kind: str, function: Callable, inputs: tuple, shape: tuple) -> Tensor:
        """The function is given arrays that broadcast over all of the inputs' axes."""
        axes = joint_axes(inputs)
        if all(each.axes == axes or not each.dimensions for each in inputs):
            return self.add(Tensor(kind, function, inputs, shape, axes))
        subscripts = [each.spread(axes) for each in inputs]

        def spread(*arrays: Floats) -> Floats:
            return function(*[x[where] for x, where in zip(arrays, subscripts, strict=True)])

        return self.add(Tensor(kind, spread, inputs, shape, axes))

    def pack(self, body: Tensor, axis: Axis) -> Tensor:
        """The array of the body's values along the axis."""
        if body.kind == "read":
            return self.read(self.pack(body.inputs[1], axis))
        rest = tuple(each for each in body.axes if each != axis)
        if axis in body.axes:
            place = len(body.shape) + body.axes.index(axis)
            order = (place, *(k for k in range(len(body.dimensions) + 1) if k != place))

        def packed(x: Floats) -> Floats:
            return x.transpose(order) if axis in body.axes else x[None].repeat(axis.length, 0)

        return self.add(Tensor("pack", packed, (body,), (axis.length, *body.shape), rest), axis)

    def stack(self, parts: Sequence[Tensor]) -> Tensor:
        def stacked(*arrays: Floats) -> Floats:
            return np.stack(np.broadcast_arrays(*arrays))

        shape = (len(parts), *max((each.shape for each in parts), key=len))
        return self.jointly("stack", stacked, tuple(parts), shape)

    def entry(self, array: Tensor, index: Tensor, first: int = 1) -> Tensor:
        """An index that is out of range gives the nearest entry. A guard has ruled that out."""
        if not array.shape:
            return self.undefined
        if array.kind == "read" and index.known is not None:
            return self.read(self.entry(array.inputs[1], index, first))
        if (made := self.tensors.get(("entry", first, (array, index)))) is not None:
            return made
        axes, (length, *shape) = joint_axes((array, index)), array.shape

        def places(x: Floats) -> Any:
            return np.fmin(np.fmax(x - first, 0), length - 1).astype(np.intp)

        def gathered(x: Floats, i: Floats) -> Floats:
            at = places(i)[index.spread(axes)][(None,) * len(array.shape)]
            return np.take_along_axis(x[array.spread(axes)], at, 0)[0]

        made = Tensor("entry", gathered, (array, index), tuple(shape), axes)
        if index.known is not None and len(axes) == len(array.axes) + len(index.axes):
            rows: Any = places(index.known[..., 0])
            rows = slice(None) if np.array_equal(rows, np.arange(length)) else rows
            names = [*index.axes, *range(len(shape)), *array.axes, "points"]
            order = tuple(map(names.index, [*range(len(shape)), *axes, "points"]))
            made.function = lambda x, _: x[rows].transpose(order)
        return self.add(made, first)

    def reduce(self, kind: str, body: Tensor, axis: Axis) -> Tensor:
        if axis not in body.axes:
            body = self.apply("+", body, self.constant(np.zeros(axis.length), (), (axis,)))
        place, over = len(body.shape) + body.axes.index(axis), REDUCTIONS[kind].reduce
        rest = tuple(each for each in body.axes if each != axis)
        return self.add(Tensor(kind, lambda x: over(x, place), (body,), body.shape, rest), axis)

    def running(self, kind: str, array: Tensor) -> Tensor:
        """The partial sums or the like of an array's entries."""
        over = REDUCTIONS[kind].accumulate
        return self.add(Tensor("running", over, (array,), array.shape, array.axes), kind)


class Program:
    """The calls that some tensors need, as a function of the unknowns."""

    def __init__(self, *outputs: Tensor) -> None:
        needed, pending = set[Tensor](), list(outputs)
        while pending:
            if (each := pending.pop()) not in needed:
                needed.add(each)
                pending += each.inputs
        self.tensors = sorted(needed, key=lambda each: each.position)
        slots = {each: slot for slot, each in enumerate(self.tensors)}
        self._start = [each.known for each in self.tensors]
        self._calls = [
            (slots[x], x.function, [slots[y] for y in x.inputs]) for x in self.tensors if x.inputs
        ]
        self._outputs = [slots[each] for each in outputs]
        self.calls = len(self._calls)
        self.entries = sum(prod(each.dimensions) for each in self.tensors if each.inputs)

    def __call__(self, unknowns: Floats) -> list[Floats]:
        arrays = self._start.copy()
        if self._calls:
            arrays[0] = unknowns
        for slot, function, inputs in self._calls:
            arrays[slot] = function(*[arrays[each] for each in inputs])
        return [arrays[each] for each in self._outputs]
