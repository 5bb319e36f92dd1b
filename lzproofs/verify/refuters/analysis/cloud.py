"""A cloud of points that seem to meet some hypotheses, with functions for the unknown ones."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np

from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.statement import Sequence
from lzproofs.verify.provers.symbolic.calculus import roots
from lzproofs.verify.refuters.analysis.floats import Floats
from lzproofs.verify.refuters.analysis.unknowns import PLAIN, SHAPES, coordinates

Points = dict[str, Any]  # an array for each coordinate
SIZES = (1, 1, 1, 2, 2, 0.5, 0.5, 3, 0.25, 0.75, 1.5, 0.1, 0.9, 4, 5, 0.3, 0.6, 10, 0.01, 0.99)
REALS = np.array([0, 0, 0, *SIZES, *SIZES, *(-each for each in SIZES)], float)
INTEGERS = np.array([-2, -1, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 4, 5, 6, 8, 12, 20], float)
FRAMES = {"s": [1.0, 1, 1, -1, -1, 2, -2, 0.5], "d": [0.0, 0, 0, 1, 1, -1, 0.5, 0.5, 2, 3]}
ROUNDS = 10


def mentioned(node: t.Node, unknowns: Mapping[str, Sequence]) -> list[str]:
    """The coordinates on which it depends."""
    called = sorted(
        {each.name for each in t.walk(node) if isinstance(each, t.Call)} & set(unknowns)
    )
    return [*sorted(t.free_variables(node)), *(x for f in called for x in coordinates(unknowns[f]))]


class Cloud:
    """Raises `Refused` if a hypothesis cannot be computed in floats.

    It may grow out of a `parent`, whose points meet some of the hypotheses already.
    """

    def __init__(
        self,
        names: Iterable[str],
        integers: Iterable[str],
        unknowns: Mapping[str, Sequence],
        hypotheses: Iterable[t.Formula],
        size: int,
        seed: int = 0,
        parent: "Cloud | None" = None,
    ) -> None:
        self.unknowns, self.random = unknowns, np.random.default_rng(seed)
        whole = (x for f in unknowns.values() if f.integer for x in coordinates(f))
        self.integers = {*integers, *whole}
        self.hypotheses = {each: mentioned(each, unknowns) for each in hypotheses}
        self.solved = dict(filter(None, map(self._solution, self.hypotheses)))
        own = (x for each in self.hypotheses.values() for x in each)
        self.names = list(dict.fromkeys([*names, *own]))
        points = {"": np.zeros(size), **{name: self.draw(name, size) for name in self.names}}
        met = {each: np.zeros(size, bool) for each in self.hypotheses}
        if parent and (count := len(parent.points[""])):
            old = kept(parent.points, np.arange(size) % count)
            shared = (x for x in parent.names if (x in parent.integers) == (x in self.integers))
            points |= {name: old[name] for name in shared if name in points}
            met |= {each: np.ones(size, bool) for each in parent.hypotheses}
        for turn in range(ROUNDS + 1):
            self._mend(points, met, redraw=turn < ROUNDS)
        self.points: Points = kept(points, np.all([points[""] == 0, *met.values()], axis=0))

    def _solution(self, hypothesis: t.Formula) -> tuple[str, t.Expr] | None:
        if isinstance(hypothesis, t.Compare) and hypothesis.relation == "==":
            for name in sorted(t.free_variables(hypothesis) - self.integers):
                with suppress(Refused):
                    for value in roots(hypothesis.left - hypothesis.right, name):
                        return name, value
        return None

    def draw(self, name: str, size: int) -> Any:
        kind = name.partition(".")[2]
        if kind == "shape":
            return self.random.integers(len(SHAPES), size=size).astype(float)
        if kind in FRAMES:
            return self.random.choice(FRAMES[kind], size)
        drawn = self.random.choice(INTEGERS if name in self.integers else REALS, size)
        return (
            np.where(self.random.random(size) < 0.4, PLAIN[kind], drawn) if kind in PLAIN else drawn
        )

    def _mend(self, points: Points, met: dict[t.Formula, Any], redraw: bool) -> None:
        """Where a hypothesis is false, some of its coordinates are drawn again."""
        for hypothesis, names in self.hypotheses.items():
            if met[hypothesis].all():
                continue
            self._solve(points)
            (open_,) = np.nonzero(~met[hypothesis])
            met[hypothesis][open_] = ~(self.value(hypothesis, kept(points, open_)) <= 0)
            (wrong,) = np.nonzero(~met[hypothesis])
            plain = any("." not in each for each in names)
            for name in names if redraw else ():
                chance = 0.15 if plain and "." in name else max(0.5, 1 / len(names))
                again = wrong[self.random.random(len(wrong)) < chance]
                points[name][again] = self.draw(name, len(again))
                for other, moved in self.hypotheses.items():
                    met[other][again] &= {name, *self.solved}.isdisjoint(moved)

    def _solve(self, points: Points) -> None:
        points |= {name: self.value(value, points).copy() for name, value in self.solved.items()}

    def floats(self, points: Points) -> Floats:
        return Floats(points, self.unknowns, points[""].shape)

    def highest(self, node: t.Binder) -> Any:
        """At each point, about where a supremum is attained."""
        with np.errstate(all="ignore"):
            return self.floats(self.points).highest(node)[1]

    def value(self, node: t.Node, points: Points) -> Any:
        with np.errstate(all="ignore"):
            return np.broadcast_to(self.floats(points).of(node), points[""].shape)

    def admits(self, points: Points) -> Any:
        """Where no hypothesis is false."""
        self._solve(points)
        false = [self.value(each, points) <= 0 for each in self.hypotheses]
        return ~np.any([points[""] != 0, *false], axis=0)

    def moved(self, points: Points) -> Points:
        """Each point with about two of its coordinates changed, by much or by little."""
        size, result = len(points[""]), {"": points[""]}
        for name in self.names:
            x, new = points[name], self.draw(name, size)
            if name.partition(".")[2] not in ("shape", *FRAMES):
                step = self.random.normal(size=size) * self.random.choice([0.05, 0.3, 1], size)
                near = np.round(x + step * (abs(x) + 0.05), 0 if name in self.integers else 3)
                new = np.where(self.random.random(size) < 0.7, np.clip(near, -100, 100), new)
            result[name] = np.where(self.random.random(size) < 2 / (1 + len(self.names)), new, x)
        return result


def kept(points: Points, which: Any) -> Points:
    return {name: values[which] for name, values in points.items()}


def exactly(points: Points, position: int) -> dict[str, Fraction]:
    named = ((name, float(values[position])) for name, values in points.items() if name)
    return {name: Fraction(x).limit_denominator(10**6) for name, x in named}
