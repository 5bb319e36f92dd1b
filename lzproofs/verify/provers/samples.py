"""A few points that meet a goal's hypotheses. They only steer: a false subgoal is dropped early."""

from collections.abc import Iterator
from fractions import Fraction
from random import Random

from flint import fmpq

from lzproofs.verify import language as t
from lzproofs.verify.evaluation import Evaluator, Undefined, Unsettled
from lzproofs.verify.kernel.balls.numbers import fraction
from lzproofs.verify.provers.goal import Goal
from lzproofs.verify.provers.solver.facts import Facts
from lzproofs.verify.provers.solver.session import Session
from lzproofs.verify.refuters.space import Leeway, Space

Point = dict[str, Fraction]
WANTED, TRIES, WORK = 14, 60, 1500
SHARES = [fmpq(n, 1000) for n in (0, 1, 13, 110, 270, 430, 500, 610, 770, 910, 987, 999, 1000)]
DISTANCES = [fmpq(n, 100) for n in (0, 1, 9, 37, 70, 100, 160, 230, 410, 900, 3100, 10**8)]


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
        variables = tuple(t.Variable(name, name in facts.integers) for name in sorted(names))
        space = Space(t.Statement(t.TRUE, variables, facts.hypotheses), self.evaluator)
        random, seen = Random(0), list[Point]()
        for _ in range(TRIES):
            built = space.build(lambda leeway, _: _coordinate(leeway, random))
            if built is None or any(type(x) is not fmpq for x in built.values()):
                continue
            point = {name: fraction(x) for name, x in built.items() if type(x) is fmpq}
            if point not in seen and all(self._value(each, point) for each in facts.hypotheses):
                seen.append(point)
                yield point
            if len(seen) == WANTED or not names:
                return


def _coordinate(leeway: Leeway, random: Random) -> fmpq:
    """A value of ordinary size, since it must be cheap to compute with."""
    low, high = leeway.low, leeway.high
    if low is not None and high is not None:
        return leeway.rounded(low + (high - low) * random.choice(SHARES))
    side = 1 if low is not None else -1 if high is not None else random.choice((1, -1))
    return leeway.rounded((low or high or 0) + side * random.choice(DISTANCES))
