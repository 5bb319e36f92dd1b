"""Where a constant stops failing, in a claim about numbers, and the point that holds it there.

At one point, bisection finds the constant at which the claim starts to hold. We move to the point
that is worst for that constant, and repeat. A bound in a hypothesis would only creep so, and a
supremum at infinity would never be reached. So the constant also leaps, and the variables do too.
"""

from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product

from flint import fmpq

from lzproofs.verify.evaluation import Evaluator, Point
from lzproofs.verify.formula.clock import Clock
from lzproofs.verify.formula.constant import edge, with_value
from lzproofs.verify.kernel.balls.numbers import fraction, rational
from lzproofs.verify.language import Statement
from lzproofs.verify.language import tree as t
from lzproofs.verify.refuters import PointSearch
from lzproofs.verify.refuters.constants import rounded
from lzproofs.verify.refuters.probe import Probe

STARTS = tuple(map(Fraction, (1, 1 / 2, 2, 0, 1 / 16, 16, -1, 1 / 4096, 4096, -4096)))
NARROW = Fraction(1, 10**11)
LEAP, LEAPS, MAX_PARTNERS = 4, 40, 3


@dataclass(frozen=True)
class Extreme:
    """The claim fails at `point` with the constant `failing`, and nowhere found far beyond."""

    failing: Fraction
    point: Point
    rising: bool  # whether a larger constant is the safer one
    settled: bool = False  # whether the search converged, and did not just run out
    running: frozenset[str] = frozenset()  # variables that are the worse, the larger they are

    @property
    def side(self) -> int:
        return 1 if self.rising else -1


class ExtremeSearch:
    def __init__(self, statement: Statement, name: str, clock: Clock) -> None:
        self.statement, self.name, self.clock = statement, name, clock
        self.probe = Probe(statement, Evaluator(statement.definitions, clock.deadline + 0.1))
        self.own = t.all_of(x for x in statement.hypotheses if t.free_variables(x) == {name})
        self.holding: list[Fraction] = []  # the values with which no failure was found

    def run(self, hint: Point | None = None) -> Extreme | None:
        """None if no value fails, or none seems to hold. `hint` may be the worst point."""
        for value in filter(self._is_allowed, STARTS):
            if not self.clock.left:
                break
            point = self._failure(value, hint, rounds=1)
            if point is not None and (found := self._at(point, value, None)):
                return self._improved(found)
            self.holding += [value] * (point is None)
        return self._anywhere()

    def _anywhere(self) -> Extreme | None:
        """The constant is searched for with the other variables."""
        search = PointSearch(self.statement)
        if not (finding := search.run(self.clock.share(0.2), rounds=2)) or finding.undefined:
            return None
        point = dict(search.simplest(finding, self.clock.share(0.05)).point)
        found = self._at(point, fraction(search.space.rational(point.pop(self.name))), None)
        return found and self._improved(found)

    def _is_allowed(self, value: Fraction) -> bool:
        return bool(self.probe.evaluator.holds(self.own, {self.name: rational(value)}))

    def _failure(self, value: Fraction, near: Point | None, rounds: int) -> Point | None:
        """The worst point that is found with this value, if the claim fails there."""
        valued = with_value(self.statement, self.name, t.Num(value))
        search = PointSearch(valued, stop_at_failure=False)
        if near is not None:
            start = {name: fraction(search.space.rational(x)) for name, x in near.items()}
            search.try_points([start], self.clock.share(0.04))
        if rounds and not (search.worst and search.worst.slack.holds is False and rounds < 2):
            search.run(self.clock.share(0.06 * rounds), rounds)
        return search.worst.point if search.worst and search.worst.slack.holds is False else None

    def _at(self, point: Point, failing: Fraction, last: Extreme | None) -> Extreme | None:
        ends = edge(self.probe, self.name, point, rational(failing), last.rising if last else None)
        return ends and Extreme(fraction(ends[0]), point, ends[1] > ends[0])

    def _improved(self, found: Extreme) -> Extreme:
        while self.clock.left:
            found = self._pushed(self._bracketed(found))
            beyond = self._beyond(found, NARROW * 10)
            if (point := self._failure(beyond, found.point, rounds=2)) is None:
                return replace(found, settled=not found.running and self.clock.left > 0)
            if not (further := self._at(point, beyond, found)):
                return found
            found = further
        return found

    def _beyond(self, found: Extreme, share: Fraction) -> Fraction:
        step = share * (abs(found.failing) + Fraction(1, 1000))
        return rounded(found.failing + found.side * step, 18)

    def _bracketed(self, found: Extreme) -> Extreme:
        """By local searches alone. Every other value lies just beyond the last failure."""
        safer = (x for x in self.holding if (x - found.failing) * found.side > 0)
        holding, share = min(safer, key=lambda x: x * found.side, default=None), Fraction(1, 4)
        budget = self.clock.part(0.35)
        for turn in range(200):
            if not budget.left:
                break
            if turn % 2 == 0:
                value = self._beyond(found, NARROW)
            elif holding is None:
                value, share = self._beyond(found, share), share * 2
            else:
                value = rounded((found.failing + holding) / 2, 18)
            point = self._failure(value, found.point, 0) if self._is_allowed(value) else None
            if point is not None and (further := self._at(point, value, found)):
                found = self._pushed(further) if turn == 0 else further
                passed = holding is not None and (found.failing - holding) * found.side > 0
                holding = None if passed else holding
            elif turn % 2 == 0 and point is None:
                break
            elif turn % 2 == 0:
                continue
            else:
                holding = value
        return found

    def _pushed(self, found: Extreme) -> Extreme:
        """A variable is made larger for as long as that makes the claim fail further.

        Another may meanwhile close in on an integer, as γ does on 1 when n(1 − γ) is what matters.
        """
        budget, names = self.clock.part(0.2), [x for x, y in found.point.items() if type(y) is fmpq]
        reals = [each for each in names if each not in self.statement.integers]
        for name, partner in product(names, (None, *reals[:MAX_PARTNERS])):
            for leaps in range(LEAPS * (name != partner)):
                point, start = {**found.point, name: found.point[name] * LEAP}, budget.left
                if partner:
                    nearest = fmpq(point[partner].round())
                    point[partner] = nearest + (point[partner] - nearest) / LEAP
                value = found.failing + found.side * NARROW * abs(found.failing) / 1000
                fails = start and self.probe.confirm({**point, self.name: rational(value)})
                if not (fails and (further := self._at(point, value, found))):
                    break
                found = replace(further, running=found.running | {name})
                if leaps and (start - budget.left) * LEAP > budget.left:
                    break
        return found
