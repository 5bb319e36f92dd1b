"""From a point in floats to one in small rationals that does the same."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from lzproofs.machine import cpu_time
from lzproofs.verify.refuters.structured.floats import Floats
from lzproofs.verify.refuters.structured.landscape import Landscape

GRIDS = np.array([1, 2, 4, 10, 20, 100, 1000, 1e4, 1e6])
DIGITS = np.array([0, 1, 2, 3, 5])
SLACKS = np.array([0, 1e-4, 3e-3, 3e-2, 0.2])
ROUNDS, ENTRIES = 14, 1_500_000  # ENTRIES bounds the work of one round.


def fractions(x: Floats) -> tuple[Floats, Floats]:
    """The first convergent of each number that is within rounding error of it."""
    top, bottom, before = np.floor(x), np.ones_like(x), (np.ones_like(x), np.zeros_like(x))
    rest = x - top
    for _ in range(30):
        if not (far := np.abs(top / bottom - x) > 1e-13 * (1 + np.abs(x))).any():
            break
        rest = 1 / np.where(far, rest, 1)
        whole = np.floor(rest)
        after = (
            np.where(far, whole * top + before[0], top),
            np.where(far, whole * bottom + before[1], bottom),
        )
        before, (top, bottom), rest = (top, bottom), after, rest - whole
    return top, bottom


def exactly(point: Floats) -> list[Fraction]:
    return [Fraction(int(p), int(q)) for p, q in zip(*fractions(point), strict=True)]


def bits(points: Floats) -> Floats:
    """About how long it takes to write each point."""
    values, places = np.unique(points, return_inverse=True)
    top, bottom = fractions(values)
    return (np.log2((1 + np.abs(top)) * bottom) + (top < 0) / 4)[places.reshape(points.shape)].sum(
        0
    )


def _roundings(x: Floats, ways: tuple) -> Floats:
    """Each column on several grids and to several digits, as more columns."""
    size = 10 ** np.floor(np.log10(np.abs(x) + 1e-9))[..., None]
    scales = np.concatenate([GRIDS + 0 * size, 10.0**DIGITS / size], -1)
    near = np.abs((scaled := x[..., None] * scales) - np.rint(scaled)) < 1e-9
    scaled = np.where(near, np.rint(scaled), scaled)
    return np.concatenate([(way(scaled) / scales).reshape(len(x), -1) for way in ways], 1)


class _Rounder:
    def __init__(self, landscape: Landscape, obligation: str, points: Floats) -> None:
        self.landscape, self.obligation = landscape, obligation
        self.values, self.random = landscape.project.values, np.random.default_rng(0)
        self.most = int(np.clip(ENTRIES / landscape.entries, 40, 600))
        costs = bits(points[: self.values])
        self.point, self.cost = points[:, [costs.argmin()]], costs.min()
        self.point[landscape.project.radii] = 1

    def offer(self, points: Floats) -> Floats:
        """The simplest that works is kept. Each is given with its cost, infinite if it fails."""
        project = self.landscape.project
        steering = self.random.random((len(points) - self.values, points.shape[1]))
        points[self.values :] = np.where(steering[:1] < 0.5, steering, self.point[self.values :])
        points[project.radii] = 1  # No distance is held any more.
        points = project(points)
        works, costs = (
            self.landscape(points).meets(self.obligation),
            np.full(points.shape[1], np.inf),
        )
        costs[works] = bits(points[: self.values, works])
        if costs.min() < self.cost:
            self.point, self.cost = points[:, [costs.argmin()]], costs.min()
        return costs

    def some(self, count: int) -> np.ndarray:
        return self.random.permutation(count)[: self.most]

    def at_once(self) -> None:
        inside = self.landscape.project(self.point.repeat(len(SLACKS), 1), SLACKS)
        inside = inside[:, np.unique(inside[: self.values].sum(0), return_index=True)[1]]
        self.offer(_roundings(inside, (np.rint, np.trunc)))

    def by_variable(self) -> None:
        owners, point = self.landscape.project.owners[:, None], self.point
        candidates = []
        for owner in np.unique(owners[: self.values]):
            part = point * (mine := owners == owner)
            scaled = [part, part / (np.abs(part).max() or 1), np.sign(part)]
            candidates += [np.where(mine, _roundings(scaled[0], (np.rint, np.ceil)), point)]
            candidates += [np.where(mine, _roundings(scaled[1], (np.rint,)), point)]
            candidates += [np.where(mine, each, point) for each in (scaled[2], 0, 1)]
        self._together(np.concatenate(candidates, 1))

    def by_entry(self) -> None:
        point = self.point[: self.values]
        others = _roundings(point, (np.floor, np.ceil))
        others = np.concatenate([others, 0 * point, 0 * point + 1, -point, point / 2, point * 2], 1)
        simpler = bits(others.reshape(1, -1)).reshape(others.shape) < bits(point.T)[:, None]
        rows, columns = np.nonzero(simpler)
        pairs = np.unique(np.array([rows, others[rows, columns]]), axis=1)
        rows, values = pairs[:, self.some(pairs.shape[1])]
        if len(rows):
            candidates = self.point.repeat(len(rows), 1)
            candidates[rows.astype(int), np.arange(len(rows))] = values
            self._together(candidates)

    def _together(self, candidates: Floats) -> None:
        """The changes that help are tried alone, and then the best two, three and so on at once."""
        start, cost, candidates = (
            self.point,
            self.cost,
            candidates[:, self.some(candidates.shape[1])],
        )
        costs = self.offer(candidates)
        joint, merged = start[:, 0].copy(), []
        for column in np.argsort(costs)[: (costs < cost).sum()]:
            changed = candidates[:, column] != start[:, 0]
            if (joint[changed] == start[changed, 0]).all():
                joint[changed] = candidates[changed, column]
                merged.append(joint.copy())
        if len(merged) > 1:
            self.offer(np.array(merged).T)


def simplified(
    landscape: Landscape, obligation: str, points: Floats, deadline: float
) -> Iterator[Floats]:
    """The simplest point that was reached, and then one with fewer changes, in case that fails."""
    rounder = _Rounder(landscape, obligation, points)
    rounder.at_once()
    first = rounder.point
    for _ in range(ROUNDS):
        before = rounder.cost
        for way in (rounder.by_variable, rounder.by_entry):
            if cpu_time() < deadline:
                way()
        if rounder.cost == before:
            break
    yield rounder.point[:, 0]
    if first is not rounder.point:
        yield first[:, 0]
