"""The hunt for a counterexample: simple points, random points, and descent on the margin."""

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from fractions import Fraction
from itertools import islice, product
from typing import Any

from flint import arb, fmpq

from lzproofs.machine import cpu_time
from lzproofs.verify.evaluation import Evaluator, Point, Undefined
from lzproofs.verify.kernel.balls.numbers import rational
from lzproofs.verify.language import Statement
from lzproofs.verify.language import tree as t
from lzproofs.verify.refuters.constants import closed_forms
from lzproofs.verify.refuters.probe import Finding, Probe, Trial
from lzproofs.verify.refuters.sampling import Sampler, simple_points
from lzproofs.verify.refuters.shrinking import shrink
from lzproofs.verify.refuters.simplex import minimise
from lzproofs.verify.refuters.space import Leeway, Space, as_value

SPREADS = (1.0, 2.0, 4.0, 4.0, 10.0, 10.0, 30.0, 200.0, 3000.0)  # of the logarithms of magnitudes
OUTSIDE = 1e4  # more than any cost inside the domain
FIRST_WORK, MOST_WORK = 400, 30_000  # terms of sums, for one point


class _Stop(Exception):
    """Something is found, or time is up."""


class PointSearch:
    """A seeded search. Each call of `run` goes on from where the last one stopped."""

    def __init__(self, statement: Statement, stop_at_failure: bool = True) -> None:
        self.statement, self.stop_at_failure = statement, stop_at_failure
        self.evaluator = Evaluator(statement.definitions)
        self.space = Space(statement, self.evaluator)
        self.probe = Probe(statement, self.evaluator)
        self.finding: Finding | None = None
        self.worst: Trial | None = None  # inside the domain, with the least relative slack
        self.extent: dict[str, tuple[fmpq, fmpq]] = {}  # of the points where the claim held
        self._simple = simple_points(self.space)
        self._sampler = Sampler(statement, self.space)
        self._round = 0
        self._pause = math.inf  # when the present stage must give way to the next

    def run(self, seconds: float, rounds: int) -> Finding | None:
        end = cpu_time() + seconds
        for left in range(rounds if self.space.variables else 1, 0, -1):
            if self.finding or (now := cpu_time()) >= end:
                break
            self._one_round((end - now) / min(left, 3))
        return self.finding

    def try_points(
        self, points: Iterable[Mapping[str, Fraction]], seconds: float
    ) -> Finding | None:
        """Try points that come from elsewhere, such as a solver's models, and look around them."""
        with self._stage(seconds):
            for given in points:
                point = {
                    each.name: rational(given.get(each.name, 0)) for each in self.space.variables
                }
                if all(point[name].q == 1 for name in self.statement.integers & point.keys()):
                    self._try(point)
                    for name in sorted(point.keys() - self.statement.integers):
                        self._try_exact_values(point, name)
                trial = self._try(self.space.near(point))
                if trial and self.space.variables:
                    self._descend(trial, relative=True, step=0.01)
        return self.finding

    def never_varied(self) -> list[str]:
        """The variables that bear on the claim, and had one value in all its tests, unforced."""
        statement = self.statement
        bodies = (t.free_variables(each.body) for each in statement.definitions)
        bearing = t.free_variables(statement.claim).union(*bodies)
        for names in list(map(t.free_variables, statement.hypotheses)) * len(statement.variables):
            bearing |= names if names & bearing else set()
        still = (each.name for each in statement.variables if each.name not in self.probe.varied)
        return [name for name in still if name in bearing and not self.space.is_forced(name)]

    def simplest(self, finding: Finding, seconds: float) -> Finding:
        with self._stage(seconds):
            return shrink(finding, self.space, self.probe)
        return finding

    @contextmanager
    def _stage(self, seconds: float, grace: float = 0.0) -> Iterator[None]:
        """No point is begun after `seconds`, and the last one may take `grace` more."""
        self._pause = cpu_time() + seconds
        self.evaluator.deadline = self._pause + grace
        with suppress(_Stop):
            yield

    def _one_round(self, seconds: float) -> None:
        effort, self._round = 2 ** min(self._round, 4), self._round + 1
        self.probe.work = min(FIRST_WORK * 3 ** min(self._round - 1, 6), MOST_WORK)
        trials: list[Trial | None] = []
        grace = seconds / 2
        with self._stage(seconds * (0.25 if effort < 4 else 0.1), grace):
            for point in islice(self._simple, 80 * effort):
                trials.append(self._try(point))
        with self._stage(seconds * 0.4, grace):
            for number in range(150 * effort * bool(self.space.variables)):
                bulk = number % (8 if effort < 4 else 2) == 1
                sampler = self._sampler
                point = sampler.bulk_point(self.probe.work) if bulk else sampler.point(SPREADS)
                trials.append(self._try(point))
        with self._stage(seconds * 0.35, grace):
            if self._round == 3 and self.worst:
                self._try_towers(self.worst.point)
            for number, start in enumerate(self._starts(trials, 3 * effort)):
                end = self._descend(start, relative=number % 4 != 2, step=0.5)
                if number < 4:
                    self._try_closed_forms(end)

    def _try(self, point: Point | None) -> Trial | None:
        if self.finding or cpu_time() > self._pause:
            raise _Stop
        if point is None:
            return None
        try:
            trial = self.probe.look(point)
        except Undefined:
            self.finding = self.probe.confirm(point)
            return None
        if trial and trial.inside:
            self._note(trial)
            if self.stop_at_failure and self.probe.suspicious(trial):
                self.finding = self.probe.confirm(point)
        return trial

    def _note(self, trial: Trial) -> None:
        if self.worst is None or trial.slack.relative < self.worst.slack.relative:
            self.worst = trial
        for name, x in trial.point.items():
            if trial.counts and type(x) is fmpq:
                low, high = self.extent.get(name, (x, x))
                self.extent[name] = min(low, x), max(high, x)

    def _starts(self, trials: list[Trial | None], count: int) -> Iterator[Trial]:
        """Tight points, in turn with ordinary ones: the tightest often lie near a harmless tie."""
        usable = [trial for trial in trials if trial and trial.slack.relative]
        usable = [trial for trial in usable if trial.inside] or usable
        moderate = [trial for trial in usable if all(map(_moderate, trial.point.values()))]
        tight = sorted(moderate or usable, key=lambda trial: _cost(trial, relative=True))
        for number in range(min(count, len(tight)) * bool(self.space.variables)):
            if number % 2:
                yield self._sampler.random.choice(
                    moderate if moderate and number % 6 < 5 else usable
                )
            else:
                yield tight[min(number * number // 4, len(tight) - 1)]

    def _descend(self, start: Trial, relative: bool, step: float, only: str = "") -> Point:
        """Minimise the margin over all the variables, or `only` one."""
        coordinates: dict[str, float] = {}

        def encode(interval: Leeway, _: Point) -> fmpq:
            x = self.space.rational(start.point[interval.name])
            if only in ("", interval.name):
                coordinates[interval.name] = interval.encode(x)
            return x

        def decode(vector: list[float]) -> Point | None:
            moved = dict(zip(coordinates, vector, strict=True))
            return self.space.build(
                lambda each, _: (
                    each.decode(moved[each.name])
                    if each.name in moved
                    else self.space.rational(start.point[each.name])
                )
            )

        def cost(vector: list[float]) -> float:
            return _cost(self._try(decode(vector)), relative)

        if self.space.build(encode) is None or not coordinates:
            return start.point
        moves = 20 + 30 * len(coordinates) * min(self._round or 1, 3)
        return decode(minimise(cost, list(coordinates.values()), step, moves)) or start.point

    def _try_closed_forms(self, point: Point) -> None:
        """A strict claim may fail only by a tie, at a point such as 5/7 or e that descent nears."""
        if not (self.probe.fails_by_tie and self.stop_at_failure):
            return
        values = {name: float(arb(self.space.rational(x))) for name, x in point.items()}
        guesses = {name: next(closed_forms(x, 1e-3), None) for name, x in values.items()}
        self._try(self.space.near({n: as_value(x) if x else fmpq(0) for n, x in guesses.items()}))
        for name in sorted(point.keys() - self.statement.integers):
            # Make the other variables simple, and then slide this one to the tie.
            rough = {
                n: x if n == name else _rough(self.space.rational(x)) for n, x in point.items()
            }
            start = self._try(self.space.near(rough))
            if start is None or not start.inside:
                continue
            self._try_exact_values(self._descend(start, relative=True, step=0.1, only=name), name)

    def _try_towers(self, point: Point) -> None:
        """Values too large or small to write out, where iterated logarithms first matter."""
        for name in sorted(point.keys() - self.statement.integers):
            for height, side in product((5, 9, 15, 30), (1, -1)):
                power = t.expression(10) ** height
                self._try({**point, name: t.expression(10) ** (power if side > 0 else -power)})

    def _try_exact_values(self, point: Point, name: str) -> None:
        for form in closed_forms(float(arb(self.space.rational(point[name]))), 1e-6):
            self._try({**point, name: as_value(form)})


def _cost(trial: Trial | None, relative: bool) -> float:
    if trial is None:
        return 3 * OUTSIDE
    if not trial.inside:
        return OUTSIDE - trial.slack.relative
    return trial.slack.relative if relative else math.asinh(min(trial.slack.absolute, 1e300))


def _moderate(x: Any) -> bool:
    return type(x) is not fmpq or x == 0 or (abs(x) * 1000 > 1 and abs(x) < 10**6)


def _rough(x: fmpq) -> fmpq:
    return fmpq((4 * x).round(), 4) or x
