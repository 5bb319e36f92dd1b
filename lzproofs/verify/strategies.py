"""Hypothesis strategies for exact numbers, sequences, vectors, matrices and finite laws.

They favour the ends of a range, where strict inequalities fail, and shrink to simple values.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from math import ceil, floor
from numbers import Integral
from typing import Any, TypeVar

import numpy as np
from hypothesis import strategies as st

from lzproofs.errors import InputError
from lzproofs.files.numbers import exact_number

T = TypeVar("T")
Size = int | tuple[int, int]  # a number, or the least and the greatest
Numbers = st.SearchStrategy[Any]

integers = st.integers


def rationals(
    low: Any, high: Any, *, open: bool = False, max_denominator: int = 100
) -> st.SearchStrategy[Fraction]:
    """Fractions in [low, high], or in (low, high) if `open`."""
    low, high = exact_number(low, "the lower end"), exact_number(high, "the upper end")
    if low > high or (open and low == high):
        raise InputError(f"no number lies between {low} and {high}")

    def over(denominator: int) -> st.SearchStrategy[Fraction]:
        first = floor(low * denominator) + 1 if open else ceil(low * denominator)
        last = ceil(high * denominator) - 1 if open else floor(high * denominator)
        if first > last:  # a narrow range needs a larger denominator
            return over(denominator * 2 * low.denominator * high.denominator)
        return st.integers(first, last).map(lambda top: Fraction(top, denominator))

    inside = st.integers(1, max_denominator).flatmap(over)
    return inside if open else inside | st.sampled_from([low, high])


def probabilities(*, open: bool = False) -> st.SearchStrategy[Fraction]:
    return rationals(0, 1, open=open)


def sequences(
    elements: st.SearchStrategy[T], min_size: int = 1, max_size: int = 12
) -> st.SearchStrategy[list[T]]:
    return st.lists(elements, min_size=min_size, max_size=max_size)


def distributions(size: Size, floor: Any = 0) -> st.SearchStrategy[list[Fraction]]:
    """Lists of `size` probabilities, each at least `floor`, that sum to exactly 1."""
    fewest, most = _range(size)
    least = exact_number(floor, "the floor")
    if not 0 <= least * most <= 1:
        raise InputError(f"no distribution of size {size} has the floor {least}")

    def normalised(weights: list[int]) -> list[Fraction]:
        weights = weights if any(weights) else [1] * len(weights)
        free = 1 - least * len(weights)
        return [least + free * weight / sum(weights) for weight in weights]

    weight = st.integers(0, 3) | st.integers(0, 1000)
    return sequences(weight, fewest, most).map(normalised)


def vectors(size: Size, entries: Numbers | None = None) -> st.SearchStrategy[np.ndarray]:
    """NumPy arrays of fractions. By default the entries lie in [-10, 10], and are often small."""
    return sequences(_entries(entries), *_range(size)).map(_array)


def matrices(
    rows: Size, columns: Size | None = None, entries: Numbers | None = None
) -> st.SearchStrategy[np.ndarray]:
    """They are square unless `columns` is given."""
    return _tables(rows, columns, lambda n: vectors(n, entries))


def symmetric_matrices(size: Size, entries: Numbers | None = None) -> st.SearchStrategy[np.ndarray]:
    return matrices(size, None, entries).map(lambda a: np.where(np.tri(len(a), dtype=bool), a, a.T))


def psd_matrices(size: Size, *, definite: bool = False) -> st.SearchStrategy[np.ndarray]:
    """Gram matrices of every rank. A `definite` one is often close to singular."""

    def of_size(n: int) -> st.SearchStrategy[np.ndarray]:
        ridges = st.integers(0, 4).map(lambda k: Fraction(int(definite), 10**k))
        pairs = st.tuples(matrices(n, (1, n)), ridges)
        return pairs.map(lambda pair: pair[0] @ pair[0].T + pair[1] * np.eye(n, dtype=object))

    return st.integers(*_range(size)).flatmap(of_size)


def stochastic_matrices(
    rows: Size, columns: Size | None = None, floor: Any = 0
) -> st.SearchStrategy[np.ndarray]:
    """Each row is a distribution whose entries are at least `floor`."""
    distributions(rows if columns is None else columns, floor)  # Bad input is refused at once.
    return _tables(rows, columns, lambda n: distributions(n, floor))


@dataclass(frozen=True)
class FiniteLaw:
    """A joint law: each outcome has a value of every variable, and a positive probability."""

    outcomes: tuple[tuple[Fraction, ...], ...]
    masses: tuple[Fraction, ...]

    def mean(self, term: Callable[..., Any] = lambda x: x) -> Any:
        """Of a function of the variables."""
        return sum(p * term(*each) for each, p in zip(self.outcomes, self.masses, strict=True))

    def variance(self, term: Callable[..., Any] = lambda x: x) -> Any:
        return self.mean(lambda *values: term(*values) ** 2) - self.mean(term) ** 2

    def probability(self, event: Callable[..., Any]) -> Fraction:
        return self.mean(lambda *values: 1 if event(*values) else 0)


def finite_laws(*variables: Numbers, outcomes: Size = (1, 6)) -> st.SearchStrategy[FiniteLaw]:
    """Joint laws of as many variables as there are strategies for their values, or else of one."""
    rows = st.tuples(
        st.tuples(*variables or [_entries(None)]), st.integers(1, 3) | st.integers(1, 1000)
    )

    def law(table: list[tuple[tuple[Fraction, ...], int]]) -> FiniteLaw:
        total = sum(weight for _, weight in table)
        return FiniteLaw(tuple(x for x, _ in table), tuple(Fraction(w, total) for _, w in table))

    return sequences(rows, *_range(outcomes)).map(law)


def _range(size: Size) -> tuple[int, int]:
    ends = size if isinstance(size, tuple | list) else (size, size)
    if (
        len(ends) != 2
        or not all(isinstance(x, Integral) for x in ends)
        or not 1 <= ends[0] <= ends[1]
    ):
        raise InputError(
            f"a size must be a positive integer, or a range such as (1, 4), not {size}"
        )
    return int(ends[0]), int(ends[1])


def _entries(entries: Numbers | None) -> Numbers:
    return st.integers(-2, 2).map(Fraction) | rationals(-10, 10) if entries is None else entries


def _array(entries: list) -> np.ndarray:
    return np.array(entries, dtype=object)


def _tables(
    rows: Size, columns: Size | None, row: Callable[[int], st.SearchStrategy]
) -> st.SearchStrategy[np.ndarray]:
    heights = st.integers(*_range(rows))
    square = heights.map(lambda n: (n, n))
    shapes = square if columns is None else st.tuples(heights, st.integers(*_range(columns)))
    return shapes.flatmap(lambda shape: sequences(row(shape[1]), shape[0], shape[0])).map(_array)
