"""The point of a cloud at which a claim fails most clearly, made simple, and put to the kernel."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from lzproofs.machine import cpu_time
from lzproofs.verify.kernel.theorems import Refused, require
from lzproofs.verify.kernel.verdicts import Meaning, meaning
from lzproofs.verify.language import Statement
from lzproofs.verify.language import tree as t
from lzproofs.verify.provers.solver.session import OutOfTime
from lzproofs.verify.refuters.analysis.cloud import Cloud, Points, exactly, kept
from lzproofs.verify.refuters.analysis.confirming import confirmed, described
from lzproofs.verify.refuters.analysis.unknowns import PLAIN, SHAPES, coordinates
from lzproofs.verify.refuters.found import Found
from lzproofs.verify.result import Evidence

SIZE, NESTED_SIZE, MAX_ROUNDS, CLEAR = 400, 24, 60, 1e-3
SIMPLE = (0, 1, -1, 2, 0.5, -2, -0.5, 3, 4, 0.25, 0.75, 1.5, 5, 10, 0.1, 0.9)
GRACE = 4  # A point that looks good may take this many times the allowance to confirm.
Test = Callable[[Points], Any]


class Hunt:
    """It keeps its cloud from one call to the next."""

    def __init__(self, statement: Statement, meant: Meaning) -> None:
        self.statement, self.meant = statement, meant
        self.unknowns = {each.name: each for each in meant.sequences}
        self.tried: set[tuple] = set()
        self.count = self.rounds = 0
        self.cloud = self._cloud()

    def _cloud(self) -> Cloud:
        meant = self.meant
        names = [each.name for each in meant.variables]
        names += (each for f in meant.sequences for each in coordinates(f))
        size = NESTED_SIZE if _depth(meant.claim) > 1 else SIZE
        return Cloud(
            names,
            self.statement.integers,
            self.unknowns,
            meant.hypotheses,
            size if names else 1,
            self.rounds,
        )

    def posed(self, points: Points) -> Any:
        values = [self.cloud.value(each, points) > 0 for each in self.meant.hypotheses]
        return np.all([points[""] == 0, *values], axis=0)

    def margins(self, points: Points) -> Any:
        return self.cloud.value(self.meant.claim, points)

    def is_undefined(self, points: Points) -> Any:
        """A hypothesis on the integral of an unknown function is meant to say that it has one."""
        known = [
            h for h in self.meant.hypotheses if not any(isinstance(e, t.Call) for e in t.walk(h))
        ]
        lost = [np.isnan(self.cloud.value(each, points)) for each in known]
        return np.any([np.isnan(self.margins(points)) & self.posed(points), *lost], axis=0)

    def candidates(self, obligation: str) -> Iterator[tuple[str, Points, Test]]:
        points = self.cloud.points
        if obligation == "inhabited":
            yield from (
                (obligation, each, self.posed) for each in _some(points, self.posed(points), 4)
            )
            return
        for each in _some(points, self.is_undefined(points), 2):
            yield "undefined", each, self.is_undefined
            yield "fails", each, self.is_undefined  # Floats may have missed a slow limit.
        margins = np.where(self.posed(points), np.nan_to_num(self.margins(points), nan=1), 1)
        if len(margins) and (worst := margins.min()) < 0:
            level = worst / 3 if worst < -1e-9 else 0

            def fails(there: Points) -> Any:
                return self.posed(there) & (self.margins(there) < level)

            yield from (("fails", each, fails) for each in _some(points, margins < level, 2))

    def improve(self) -> None:
        """Points move where that lowers the margin, and now and then all start afresh."""
        self.rounds += 1
        if self.rounds % 15 == 0:
            self.cloud = self._cloud()
        old = self.cloud.points
        new = self.cloud.moved(old)
        before, after = (np.nan_to_num(self.margins(each), nan=-1) for each in (old, new))
        better = self.cloud.admits(new) & ((after < before) | (abs(before) < 1e-9)) & (after != -1)
        self.cloud.points = {name: np.where(better, new[name], old[name]) for name in old}
        self.count += len(better)

    def simplest(self, point: Points, test: Test) -> dict[str, Fraction]:
        """Each coordinate in turn takes the simplest value that keeps the test true."""
        for name in [*self.cloud.names] * 2:
            kind, x = name.partition(".")[2], float(point[name][0])
            options = (
                [*range(len(SHAPES))]
                if kind == "shape"
                else [PLAIN.get(kind, 0), *SIMPLE, round(x), round(x, 1), round(x, 2)]
            )
            options = [each for each in options if name not in self.cloud.integers or each % 1 == 0]
            if options.index(x) if x in options else True:
                trial = {k: np.repeat(v, len(options)) for k, v in point.items()} | {
                    name: np.array(options, float)
                }
                if (good := self.cloud.admits(trial) & test(trial)).any():
                    point = kept(trial, [good.argmax()])
        return exactly(point, 0)

    def find(self, obligation: str, deadline: float) -> Found | None:
        last = deadline + (GRACE - 1) * min(0.25, max(0, deadline - cpu_time()))
        for _ in range(MAX_ROUNDS if self.cloud.names else 1):
            for name, point, test in self.candidates(obligation):
                if cpu_time() > deadline or len(self.tried) > 8 + self.rounds // 2:
                    break
                values = self.simplest(point, test)
                if (key := (name, *values.items())) not in self.tried:
                    self.tried.add(key)
                    try:
                        return confirmed(
                            self.meant,
                            name,
                            values,
                            (last + cpu_time()) / 2 if last > cpu_time() + 2 else last,
                        )
                    except OutOfTime:
                        self.tried.discard(
                            key
                        ) if last - deadline < 1 and deadline - cpu_time() < 0 else None
                    except Refused:
                        continue
            if cpu_time() > deadline or obligation == "inhabited":
                break
            self.improve()
        return None


def _depth(node: t.Node) -> int:
    heavy = isinstance(node, t.ForAll) or getattr(node, "kind", "") in ("sup", "integral")
    return heavy + max(map(_depth, t.children(node)), default=0)


def _some(points: Points, which: Any, count: int) -> Iterator[Points]:
    """A few of these points, those with small coordinates first."""
    size = sum(abs(values) + (values % 1 != 0) for values in points.values())
    order = [k for k in np.argsort(size, kind="stable") if which[k]]
    return (kept(points, [k]) for k in dict.fromkeys(order[:: max(1, len(order) // count)][:count]))


_hunt = lru_cache(maxsize=4)(Hunt)


def find(statement: Statement, meant: Meaning, obligation: str, deadline: float) -> Found | None:
    return _hunt(statement, meant).find(obligation, deadline)


def recalled(statement: Statement, found: Found, point: Mapping[str, t.Expr]) -> Found:
    """The point of a stored certificate, written up."""
    require(len(point) == len(statement.variables), "the certificate names no point")
    return described(meaning(statement), found, point, cpu_time() + 1)


def tested(statement: Statement) -> Evidence | None:
    with suppress(Refused):
        if count := _hunt(statement, meaning(statement)).count:
            return Evidence("in floating point", count)
    return None
