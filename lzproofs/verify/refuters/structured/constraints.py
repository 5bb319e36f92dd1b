"""A traced formula as comparisons of entries, and how each side depends on the unknowns."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from lzproofs.verify.refuters.structured.tape import Program, Tape, Tensor

COMPARISONS = ("<=", "<", "==")
MAX_LEADS, MAX_DISTANCES = 6, 2
POWERS = {"sqrt": 0.5, "square": 2.0}
KEEPS_DEGREE = ("guard", "sum", "most", "abs", "neg", "eigmax", "entry", "pack", "^", "/")


@dataclass(frozen=True)
class Constraint:
    """`small relation large`, for each index at which the margin `active` is positive."""

    small: Tensor
    relation: str
    large: Tensor
    active: Tensor


@dataclass(frozen=True)
class Lead:
    """Each entry of a tensor is a constant multiple of an unknown, plus other terms."""

    rows: np.ndarray
    coefficients: np.ndarray


def unguarded(x: Tensor) -> Tensor:
    return unguarded(x.inputs[1]) if x.kind == "guard" else x


def constraints(tape: Tape, margin: Tensor, assumed: bool) -> Iterator[Constraint]:
    """An implication that is `assumed` is met by making its premise false, where it must be."""

    def parts(x: Tensor, true: bool, active: Tensor) -> Iterator[Constraint]:
        def where(condition: Tensor, holds: bool) -> Tensor:
            return tape.apply("and", active, condition if holds else tape.apply("not", condition))

        match x.kind, true:
            case ("guard", _) | ("all", True):
                yield from parts(x.inputs[-1], true, active)
            case "not", _:
                yield from parts(x.inputs[0], not true, active)
            case ("and", True) | ("or", False):
                for each in x.inputs:
                    yield from parts(each, true, active)
            case ("and", False) | ("or", True):
                first, second = sorted(x.inputs, key=lambda each: each.known is None)
                yield from parts(second, true, where(first, not true))
            case "implies", True:
                premise, conclusion = x.inputs
                if assumed and premise.known is None:
                    yield from parts(premise, False, where(conclusion, False))
                else:
                    yield from parts(conclusion, True, where(premise, True))
            case kind, True if kind in COMPARISONS:
                yield Constraint(unguarded(x.inputs[0]), kind, unguarded(x.inputs[1]), active)
            case "<=" | "<" as kind, False:
                large, small = map(unguarded, x.inputs[:2])
                yield Constraint(small, "<" if kind == "<=" else "<=", large, active)

    return parts(margin, True, tape.constant(1))


def entrywise(tape: Tape, each: Constraint, turned: bool = False) -> Iterator[Constraint]:
    """A bound on a maximum or an absolute value is a bound on each of its parts."""
    small, large = each.small, each.large
    pairs = []
    if each.relation == "==":
        pass
    elif small.kind == "abs":
        pairs = [(small.inputs[0], large), (tape.apply("neg", small.inputs[0]), large)]
    elif small.kind == "max":
        pairs = [(part, large) for part in small.inputs]
    elif large.kind == "min":
        pairs = [(small, part) for part in large.inputs]
    elif large.kind == "neg" and not turned:  # A second turn would undo the first.
        pairs = [(large.inputs[0], tape.apply("neg", small))] * (small.kind != "neg")
        turned = True
    elif small.kind == "most":
        bound = set(small.inputs[0].axes) - set(small.axes)
        pairs = [(small.inputs[0], large)] * bound.isdisjoint((*large.axes, *each.active.axes))
    for low, high in pairs:
        part = replace(each, small=unguarded(low), large=unguarded(high))
        yield from entrywise(tape, part, turned)
    if not pairs:
        yield each


def summands(x: Tensor) -> list[Tensor]:
    if x.kind in ("+", "-", "neg", "guard"):
        parts = x.inputs[-1:] if x.kind == "guard" else x.inputs
        return list(dict.fromkeys(part for each in parts for part in summands(each)[:MAX_LEADS]))
    return [x]


def distances(claim: Tensor) -> list[Tensor]:
    """The first few differences between an array of unknowns and something else, in a norm."""
    sized = (x for x in Program(claim).tensors if x.kind in ("abs", "square", "*"))
    parts = (x.inputs[0] for x in sized if len(set(x.inputs)) == 1)
    found = (x for x in parts if x.axes and linear_part(x)[0] and x.kind != "read")
    return [
        x for x in dict.fromkeys(found) if any(linear_part(x)[1]) or len(linear_part(x)[0]) > 1
    ][:MAX_DISTANCES]


def spread(array: np.ndarray, source: Tensor, target: Tensor) -> np.ndarray:
    """An array that goes with one tensor, repeated to go with one that has more axes."""
    if (source.shape, source.axes) == (target.shape, target.axes):
        return array
    return np.broadcast_to(array[source.spread(target.axes)], (*target.dimensions, 1))


@lru_cache(maxsize=1 << 12)
def linear_part(x: Tensor) -> tuple[tuple[Lead, ...], tuple[Tensor, ...]]:
    """Its leads, and the tensors on which the rest of it depends."""
    if x.kind == "read":
        return (Lead(x.inputs[1].known, np.ones_like(x.inputs[1].known)),), ()
    constant = [each for each in x.inputs if each.known is not None]
    factors: Mapping[int, np.ndarray | float] = {}
    if x.kind in ("+", "-", "neg", "guard"):
        factors = {"+": {0: 1.0, 1: 1.0}, "-": {0: 1.0, 1: -1.0}, "neg": {0: -1.0}}.get(
            x.kind, {1: 1.0}
        )
    elif x.kind == "*" and constant:
        factors = {int(constant[0] is x.inputs[0]): spread(constant[0].known, constant[0], x)}
    elif x.kind == "pack" or (x.kind == "entry" and constant == [x.inputs[1]]):
        leads, rest = linear_part(x.inputs[0])
        index = [each.known for each in constant]
        moved = (
            Lead(x.function(y.rows, *index), x.function(y.coefficients, *index)) for y in leads
        )
        return tuple(moved), rest
    found, others = list[Lead](), list[Tensor]() if factors or x.known is not None else [x]
    for position, factor in factors.items():
        leads, rest = linear_part(part := x.inputs[position])
        found += [
            Lead(spread(y.rows, part, x), spread(y.coefficients, part, x) * factor) for y in leads
        ]
        others += rest
    return ((), (x,)) if len(found) > MAX_LEADS else (tuple(found), tuple(dict.fromkeys(others)))


def rows_read(*tensors: Tensor) -> np.ndarray:
    reads = [
        each.inputs[1].known.ravel() for each in Program(*tensors).tensors if each.kind == "read"
    ]
    return np.unique(np.concatenate([[], *reads])).astype(np.intp)


def degrees(x: Tensor, owners: np.ndarray, depth: int = 10) -> dict[int, tuple[float, Tensor]]:
    """For each variable, a linear part in which the tensor is homogeneous, and of what degree."""
    if leads := linear_part(x)[0]:
        return {int(owners[int(each.rows.flat[0])]): (1.0, x) for each in leads}
    if depth and x.kind == "*":
        first, second = (degrees(each, owners, depth - 1) for each in x.inputs)
        both = {k: (first[k][0] + second[k][0], first[k][1]) for k in first.keys() & second.keys()}
        return first | second | both
    if depth and (x.kind in KEEPS_DEGREE or x.kind in POWERS):
        power = (x.inputs[1].number if x.kind == "^" else POWERS.get(x.kind)) or 1.0
        inner = degrees(x.inputs[x.kind == "guard"], owners, depth - 1)
        return {name: (degree * power, part) for name, (degree, part) in inner.items()}
    return {}
