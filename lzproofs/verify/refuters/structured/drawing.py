"""Random points, most of them on edges or with some symmetry, and small changes to points."""

import numpy as np

from lzproofs.verify.refuters.structured.floats import Floats
from lzproofs.verify.refuters.structured.landscape import Landscape
from lzproofs.verify.refuters.structured.projecting import EDGE, LARGEST

STEP_SIZES = -2.2, 0.4  # as powers of 10
LEVELS = np.array([0, 1, 1, 0.5, 0.5, 0.25, 0.75, 0.1, 0.9, 0.01, 0.99, 0.001, 0.999])


class Drawer:
    def __init__(self, landscape: Landscape, seed: int = 0) -> None:
        self.random, self.project = np.random.default_rng(seed), landscape.project
        self.count = landscape.tracer.count
        self.blocks = landscape.blocks
        self.groups = self._groups()

    def _groups(self) -> np.ndarray:
        """Ways to group the unknowns that change together: each is a label for every row."""
        groups = np.tile(np.arange(self.count), (10, 1))
        for rows in self.blocks.values():
            groups[3, rows], groups[5, rows] = rows[..., :1], rows.flat[0]
            groups[6, rows] = rows[:1] if len(rows) > 1 else rows[:, :1] if rows.ndim > 2 else rows
            groups[7, rows] = rows.reshape(len(rows), -1)[:, 0].reshape(-1, *[1] * (rows.ndim - 1))
        groups[4] = groups[3]
        for rows in self.project.moves.simplices:
            groups[4, rows] = rows[..., :1]
        groups[8:, : self.project.values] = 0
        return groups

    def chance(self, probability: float, points: int) -> np.ndarray:
        return self.random.random(points) < probability

    def draw(self, points: int) -> Floats:
        drawn, moves = self.random.random((self.count, points)), self.project.moves
        seen: dict[tuple, np.ndarray] = {}
        for owner, rows in enumerate(self.blocks.values()):
            drawn[rows] = self._values(rows, points, owner in moves.definite)
            for simplex in (each for each in moves.simplices if each.flat[0] in rows):
                drawn[simplex] = self._pattern(simplex.shape, points, 0.55)
            if (other := seen.get(rows.shape)) is not None:  # A bound is often tight near a tie.
                size = np.where(
                    self.chance(0.5, points), 1, 10 ** -self.random.uniform(0, 2, points)
                )
                near = drawn[other] + size * (drawn[rows] - drawn[other]) * self._some(rows, points)
                drawn[rows] = np.where(self.chance(0.2, points), near, drawn[rows])
            seen[rows.shape] = rows
        return drawn

    def _some(self, rows: np.ndarray, points: int) -> np.ndarray:
        return self.random.random((*rows.shape, points)) < self.random.random(points) + 0.2

    def _values(self, rows: np.ndarray, points: int, definite: bool) -> Floats:
        random, low, high = self.random, self.project.low[rows], self.project.high[rows]
        unit = self._pattern(rows.shape, points, 0.25)
        powers = np.select(
            [self.chance(0.55, points), self.chance(0.6, points)],
            [1.0, 2.0 ** random.integers(-2, 5, points)],
            10.0 ** random.integers(-3, 4, points),
        )
        if len(rows) > 1:
            ratio = np.where(self.chance(0.12, points), random.choice([0.5, 1.2, 2], points), 1)
            steps = np.minimum(np.arange(len(rows)), 16).reshape(-1, *[1] * rows.ndim)
            powers = powers * ratio**steps
        signed = np.where(self.chance(0.7, points), self._pattern(rows.shape, points, 0), 1)
        free = np.where(self.chance(0.3, points), 2 * unit - 1, np.where(signed < 0.5, -unit, unit))
        if rows.ndim == 3 and rows.shape[1] == rows.shape[2]:
            gram = np.einsum("tikp,tjkp->tijp", free, free)
            gram += np.eye(rows.shape[1])[..., None] * random.choice([0, 0, 1, 0.1, 0.01], points)
            free = np.where(self.chance(0.7 if definite else 0.1, points), gram, free)
        if rows.size == 1:  # A lone number has no neighbour to make its pattern vary.
            unit = np.where(self.chance(0.15, points), unit, unit + (unit == 0))
            free = np.where(free == 0, 1 - self.chance(0.3, points), free)
        below, above = low > -LARGEST, high < LARGEST
        low, high = (
            np.where(np.abs(x - x.round(2)) < 1.5 * EDGE, x.round(2), x) for x in (low, high)
        )
        inside = self._pattern(rows.shape, points, 0.25) if rows.size == 1 else unit
        choices = [low + (high - low) * inside, low + unit * powers, high - unit * powers]
        return np.select([below & above, below, above], choices, free * powers)

    def _pattern(self, shape: tuple[int, ...], points: int, sparse: float) -> Floats:
        """Numbers from 0 to 1, which often repeat along an axis or have one entry in each row."""
        random, full = self.random, (*shape, points)
        style, uniform = random.integers(0, 6, points), random.random(full)
        levels = LEVELS[random.integers(0, np.array([2, 2, 5, 7, 13, 13])[style], full)]
        found = np.where(style == 5, uniform, levels)
        if shape[-1] > 1:
            last = np.arange(shape[-1])[:, None]
            before = np.arange(np.prod(shape[:-1])).reshape(*shape[:-1], 1, 1)
            cyclic = (before + random.integers(0, 2, points)) % shape[-1]
            anywhere = random.integers(0, shape[-1], (*shape[:-1], 1, points))
            hot = last == np.where(self.chance(0.4, points), cyclic, anywhere)
            rest = found * random.choice([0, 0, 0, 0.01, 0.1], points)
            peak = np.where(self.chance(0.6, points), 1, found)
            found = np.where(self.chance(sparse, points), np.where(hot, peak, rest), found)
        for axis, length in enumerate(shape):
            if length > 1:
                i = np.arange(length)
                repeats = np.array([i, i, i, i, 0 * i, i % 2, i > 0, 2 * i >= length])
                found = self._along(found, axis, repeats[: 8 if length > 2 else 5])
        return found

    def _along(self, values: Floats, axis: int, ways: np.ndarray) -> Floats:
        """Each point takes its entries along the axis in one of these orders."""
        index = ways[self.random.integers(0, len(ways), values.shape[-1])].T
        shape = (*[1] * axis, ways.shape[1], *[1] * (values.ndim - axis - 2), -1)
        return np.take_along_axis(values, index.reshape(shape), axis)

    def resized(self, values: Floats, shape: tuple[int, ...]) -> Floats:
        """By repeating, stretching or cutting each axis."""
        for axis, (had, has) in enumerate(zip(values.shape, shape, strict=False)):
            i = np.arange(has)
            ways = [i % had, np.minimum(i, had - 1), i * had // has, np.maximum(i - has + had, 0)]
            values = self._along(values, axis, np.array(ways))
        return values

    def vary(self, parents: Floats, fresh: Floats, drift: Floats) -> Floats:
        """Each point changes a group of its unknowns in one way. `drift` is its last good step."""
        random, (count, points) = self.random, parents.shape
        labels = self.groups[random.integers(0, len(self.groups), points)].T
        variable = random.integers(0, len(self.blocks) + 1, points)  # Small variables count too.
        columns, pivot = np.arange(points), np.array(random.integers(0, count, points))
        for owner, rows in enumerate(self.blocks.values()):
            chosen = variable == owner
            pivot[chosen] = rows.flat[random.integers(0, rows.size, chosen.sum())]
        changed = labels == labels[pivot, columns]
        changed |= random.random((count, points)) < self.chance(0.3, points) * 1.5 / count
        way, size = random.integers(0, 11, points), 10 ** random.uniform(*STEP_SIZES, points)
        noise = random.standard_normal((count, points))
        noise = size * np.where(way % 2 == 0, noise, noise[:1])
        typical = np.abs(parents) + np.abs(parents[random.integers(0, count, points), columns]) / 2
        edge = np.where(self.project.high < LARGEST, self.project.high + EDGE, 0)
        options = [
            (
                way < 3,
                parents + noise * np.minimum(typical + 0.01, self.project.high - self.project.low),
            ),
            (way < 5, parents * np.exp(noise)),
            (way < 6, edge + (parents - edge) * np.exp(noise)),
            (way < 8, fresh),
            (
                way < 9,
                np.where(self.chance(0.5, points), parents[pivot, columns], edge * (size > 0.1)),
            ),
        ]
        varied = np.where(
            changed, np.select([x for x, _ in options], [x for _, x in options], parents), parents
        )
        varied = np.where(
            way >= 9, np.where(drift.any(0), parents + 3 * size**0.5 * drift, fresh), varied
        )
        return varied.clip(-LARGEST, LARGEST)
