"""Genes: unbounded numbers that each stand for a place between two bounds.

A gene of 0 is the middle, and one past `EDGE` is the end itself, where that is within reach.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lzproofs.verify.refuters.laws.designs import Label

EDGE, MILD = 8.0, 2.5
Key = tuple[str, tuple[int, ...], int]  # a label's name, its indices, and a place


@dataclass
class Genes:
    """A population. Each gene is drawn when it is first needed."""

    width: int
    rng: np.random.Generator
    rows: dict[Key, Any] = field(default_factory=dict)
    pins: dict[Key, Any] = field(default_factory=dict)  # values that override their genes
    sides: dict[Key, tuple[bool, bool]] = field(default_factory=dict)  # where each has no end
    plain: bool = False  # whether new genes are all middles and ends
    log: list[tuple[Key, Key, int, Any]] | None = None  # gene, value's key, its ends, and values

    def drawn(self, shape: Any) -> Any:
        kinds, normal = self.rng.random(shape), self.rng.standard_normal(shape)
        special = np.where(kinds < 0.13, EDGE + 1, np.where(kinds < 0.26, -EDGE - 1, 0))
        spread = np.where(kinds < 0.8, 1.5, 4) * (not self.plain)
        return np.where(kinds < 0.38, special, normal * spread)

    def row(self, key: Key, favourite: float | None) -> Any:
        if key not in self.rows:
            row = self.rows[key] = self.drawn(self.width)
            plain = (
                self.width // 5
            )  # Equations hold among simple numbers more often than by chance.
            row[:plain], row[0] = self.rng.choice([-EDGE - 1, 0, 0, EDGE + 1], plain), 0
            if favourite is not None:
                row[plain : 3 * plain] = favourite
        return self.rows[key]

    def extremity(self) -> Any:
        """How far each member goes towards ends that it cannot reach."""
        far = (
            np.maximum(sign * self.rows[key] - MILD, 0)
            for key, sides in self.sides.items()
            for sign, unreached in zip((-1, 1), sides, strict=True)
            if unreached
        )
        return sum(far, np.zeros(self.width))

    def chosen(self, label: Label, place: Any, low: Any, high: Any, *indices: float) -> Any:
        whole = tuple(map(int, indices))
        places = range(int(np.max(place)) + 1) if np.ndim(place) else [int(place)]
        keys = [(label.name, whole[label.shared :], each) for each in places]
        exact = [(label.name, whole, each) for each in places]
        place = place if np.ndim(place) else 0.0
        ends = int(np.isfinite(low).all()) + int(np.isfinite(high).all())
        unreached = (any(label.strict), True) if ends == 1 else label.strict
        self.sides |= dict.fromkeys(keys, unreached)
        # The worst law is most often the one that is spread to the ends of its range.
        least, most = (
            0 if far else x for far, x in zip(unreached, (-EDGE - 1, EDGE + 1), strict=True)
        )
        favourites: list[Any] = [most if label.spread else None] * len(keys)
        if len(keys) > 1 and not label.spread:
            favourites[0], favourites[-1] = least, most
        gene = gathered(np.array(list(map(self.row, keys, favourites))), place)
        value = _decoded(gene, low, high, label.strict)
        if label.integer:
            value = np.clip(np.rint(value), np.ceil(low), np.floor(high))
        for number, key in enumerate(exact):
            if key in self.pins:
                value = np.where(place == number, self.pins[key], value)
            if self.log is not None:
                here, there = np.broadcast_arrays(place == number, value)
                self.log.append((keys[number], key, ends, there[here]))
        return value


def gathered(table: Any, place: Any) -> Any:
    """The rows of a table, which has a column for each member of the population or just one."""
    rows = np.asarray(place).astype(np.intp)
    if not rows.ndim:
        return table[rows]
    if rows.shape[-1] == 1 or table.shape[-1] == 1:
        return table[rows[..., 0]] if rows.shape[-1] == 1 else table[rows, 0]
    return table[rows, np.arange(table.shape[-1])]


def _decoded(gene: Any, low: Any, high: Any, strict: tuple[bool, bool]) -> Any:
    above, below = np.isfinite(low), np.isfinite(high)
    bottom, top = gene < -EDGE, gene > EDGE
    options: list[tuple[Any, Any]] = []
    if (both := above & below).any():
        share = 1 / (1 + np.exp(-gene))
        share = share if strict[0] else np.where(bottom, 0, share)
        share = share if strict[1] else np.where(top, 1, share)
        options.append((both, low + share * (high - low)))
    for alone, end, sign, reach in ((above, low, 1, strict[0]), (below, high, -1, strict[1])):
        if (alone := alone & ~both).any():
            options.append((alone, end + sign * np.exp(gene) * (reach | ~bottom)))
    if (free := ~(above | below)).any():
        options.append((free, np.where(top | bottom, np.sign(gene), np.sinh(gene / 1.5))))
    value = options[0][1]
    for where, other in options[1:]:
        value = np.where(where, other, value)
    return value


def simpler(gene: float, ends: int, unreached: tuple[bool, bool]) -> Any:
    """Genes near this one that stand for simple numbers, the simplest first."""
    x = (np.sinh(gene / 1.5), np.exp(gene), 1 / (1 + np.exp(-gene)))[ends]
    near = nearby(x, ends == 2)
    found = (1.5 * np.arcsinh(near), np.log(near), np.log(near / (1 - near)))[ends]
    edges = [x for x, far in zip((-EDGE - 1, EDGE + 1), unreached, strict=True) if not far]
    return np.concatenate([[0], edges, found[abs(found) < EDGE + 6]])


def nearby(x: float, share: bool = False) -> Any:
    """Simple fractions near a number."""
    found = [np.rint(x * n) / n for n in (1, 2, 4, 3, 5, 10)]
    for digits in range(5):
        for small, base, sign in [(x, 0, 1), *[(1 - x, 1, -1)] * share]:
            for inverse in (False, True):
                y = np.divide(1, small) if inverse else small
                y = float(f"{y:.{digits}e}")
                found.append(base + sign * (np.divide(1, y) if inverse else y))
    return np.array(found)
