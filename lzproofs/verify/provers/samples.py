"""A few points that meet a goal's hypotheses. They only steer: a false subgoal is dropped early."""

from collections.abc import Iterator
from fractions import Fraction
from math import ceil, floor
from random import Random

from lzproofs.verify import language as t
from lzproofs.verify.evaluation import Evaluator, Undefined, Unsettled
from lzproofs.verify.evaluation.digits import midpoint
from lzproofs.verify.kernel.balls.numbers import fraction
from lzproofs.verify.kernel.intervals import LINE
from lzproofs.verify.provers.goal import Goal
from lzproofs.verify.provers.solver.facts import Facts
from lzproofs.verify.provers.solver.session import Session
from lzproofs.verify.provers.symbolic import Unsupported
from lzproofs.verify.provers.symbolic.bisection import exactly

Point = dict[str, Fraction]
WANTED, TRIES, WORK = 14, 60, 1500
SHARES = [Fraction(n, 1000) for n in (0, 1, 13, 110, 270, 430, 500, 610, 770, 910, 987, 999, 1000)]
DISTANCES = [Fraction(n, 100) for n in (0, 1, 9, 37, 70, 100, 160, 230, 410, 900, 3100, 10**8)]


class Samples:
    def __init__(self, session: Session) -> None:
        self.evaluator = Evaluator(session.definitions.values(), session.deadline)
        self.known = session.definitions.keys()
        self.points: dict[tuple[Facts, frozenset[str]], list[Point]] = {}

    def refute(self, goal: Goal) -> Point | None:
        """A point at which the goal is false, if one of the samples is."""
        if not self._computable(t.And((*goal.hypotheses, goal.claim))):
            return None
        key = goal.facts, goal.facts.variables | t.free_variables(goal.claim)
        if key not in self.points:
            self.points[key] = list(self._draw(*key))
        return next((p for p in self.points[key] if self._value(goal.claim, p) is False), None)

    def _computable(self, formula: t.Formula) -> bool:
        return not any(
            isinstance(node, t.ForAll)
            or node == t.INFINITY
            or (isinstance(node, t.Call) and node.name not in self.known)
            for node in t.walk(formula)
        )

    def _value(self, node: t.Node, point: Point) -> object:
        try:
            return self.evaluator.at(point, self.evaluator.function(node), (128,), WORK)
        except (Undefined, Unsettled):
            return None

    def _draw(self, facts: Facts, names: frozenset[str]) -> Iterator[Point]:
        random, seen = Random(0), list[Point]()
        for _ in range(TRIES):
            point: Point = {}
            for name in random.sample(sorted(names), len(names)):
                point[name] = self._coordinate(facts, name, point, random)
            if point not in seen and all(self._value(each, point) for each in facts.hypotheses):
                seen.append(point)
                yield point
            if len(seen) == WANTED or not names:
                return

    def _coordinate(self, facts: Facts, name: str, point: Point, random: Random) -> Fraction:
        span = facts.box.get(name, LINE)
        ends = {1: [span.low], -1: [span.high]}
        limits = {side: [exactly(e) for e in ends[side] if abs(e) < 1e30] for side in ends}
        try:
            bounds = facts.bounds(name)
        except Unsupported:
            bounds = []
        for bound in bounds:
            if bound.relation != "!=" and t.free_variables(bound.value) <= set(point):
                value = self._value(bound.value, point)
                for side in (bound.side,) if bound.side else (1, -1):
                    if value is not None and abs(value) < 10**30:  # type: ignore[arg-type]
                        limits[side].append(fraction(midpoint(value)).limit_denominator(10**9))
        low, high = max(limits[1], default=None), min(limits[-1], default=None)
        if name in facts.integers:
            low, high = low and Fraction(ceil(low)), high and Fraction(floor(high))
        if low is not None and high is not None:
            chosen = low + (high - low) * random.choice(SHARES)
        else:
            side = 1 if low is not None else -1 if high is not None else random.choice((1, -1))
            chosen = (low or high or 0) + side * random.choice(DISTANCES)
        return Fraction(round(chosen)) if name in facts.integers else chosen
