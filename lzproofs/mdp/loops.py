"""The compressed-row arrays of an MDP, and the decorator that compiles a loop over them.

On small arrays a loop is interpreted, which spares the import of Numba. On large ones it is
compiled. On arrays of rationals it is interpreted too, and so is exact.
"""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

F = TypeVar("F", bound=Callable[..., Any])

LARGEST_INTERPRETED = 2500  # entries in a loop's longest array

_new_parts: list[Callable[..., Any]] = []


class Rows(NamedTuple):
    """An MDP's numbers, as doubles or as rationals. `MDP` describes the layout."""

    first_pair: np.ndarray
    first_move: np.ndarray
    successor: np.ndarray
    probability: np.ndarray
    reward: np.ndarray

    def unsigned(self) -> "Rows":
        """The same rows, with indices that compiled code need not check for a minus sign."""
        first_pair, first_move, successor = (indices.view(np.uint32) for indices in self[:3])
        return Rows(first_pair, first_move, successor, self.probability, self.reward)


def loop(function: F) -> F:
    """Run `function` in the way that suits its first argument: an array, or `Rows`."""

    @wraps(function)
    def run(first: Any, *others: Any) -> Any:
        numbers = first.probability if type(first) is Rows else first
        if len(numbers) > LARGEST_INTERPRETED and not numbers.dtype.hasobject:
            return compiled(function)(first, *others)
        first = Rows._make(map(_plain, first)) if type(first) is Rows else _plain(first)
        return function(first, *map(_plain, others))

    return cast(F, run)


def part(function: F) -> F:
    """Let loops call `function`, which Numba hears of only when one of them is compiled."""
    _new_parts.append(function)
    return function


@cache
def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    from lzproofs.jit import inline, kernel

    while _new_parts:
        inline(_new_parts.pop())
    return kernel(getattr(function, "__wrapped__", function))


def _plain(value: Any) -> Any:
    """A view whose items are Python's own numbers, which the interpreter handles faster."""
    return value.data if type(value) is np.ndarray and not value.dtype.hasobject else value


def offsets(lengths: np.ndarray) -> np.ndarray:
    """Where consecutive segments of these lengths start, and where the last one ends."""
    first = np.zeros(len(lengths) + 1, np.int32)
    np.add.accumulate(lengths, out=first[1:])
    return first


def owners(first: np.ndarray) -> np.ndarray:
    """The segment that each entry lies in."""
    return np.arange(len(first) - 1, dtype=np.int32).repeat(first[1:] - first[:-1])


def segments(first: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The offsets of the chosen segments once packed together, and the entries that they hold."""
    starts = first[chosen]
    lengths = first[1:][chosen] - starts
    packed = offsets(lengths)
    return packed, (starts - packed[:-1]).repeat(lengths) + np.arange(packed[-1], dtype=np.int32)
