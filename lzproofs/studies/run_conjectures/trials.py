"""Testing a conjecture on one case."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from flint import arb

from lzproofs.errors import InputError
from lzproofs.studies.run_conjectures import measuring
from lzproofs.studies.run_conjectures.family import MAX_ENTRIES, Case
from lzproofs.studies.run_conjectures.measuring import Ends, Jobs, Point
from lzproofs.studies.run_conjectures.reading import Conjecture
from lzproofs.verify import language as t
from lzproofs.verify.evaluation import Evaluator, Undefined, Unsettled, Value
from lzproofs.verify.evaluation.evaluator import QUICK
from lzproofs.verify.refuters.slack import Slack, slack_function

SEEDS_PER_CASE = 8  # of a claim about means, while searching
WORK = 10**5  # the terms of sums that one evaluation may take
STANDARD_ERRORS = 5
SAMPLE_ROUNDING = 1e-7  # relative; far more than rounding can add to a mean
UNTOLD = Slack(-1, -1, None)

Samples = dict[str, list[float]]  # the value that each run gives each mean


@dataclass(frozen=True)
class Trial:
    case: Case
    slack: Slack  # of the claim or, if the case is not `admitted`, of the hypotheses
    point: Point
    admitted: bool = True
    undefined: str = ""  # what has no value
    seeds: int = 1
    suspect: bool = False  # a claim about means is false, if their estimates are nearly normal

    @property
    def fails(self) -> bool:
        return self.admitted and self.slack.holds is False


class Judge:
    def __init__(self, conjecture: Conjecture, deadline: float) -> None:
        statement = conjecture.statement
        self.conjecture, self.names, self.deadline = conjecture, conjecture.names, deadline
        self.evaluator = Evaluator(statement.definitions, deadline)
        self.hypotheses = [
            (t.free_variables(each), slack_function(each, self.evaluator))
            for each in statement.hypotheses
        ]
        self.claim = slack_function(statement.claim, self.evaluator)

    def trial(self, case: Case) -> Trial | None:
        """None if the case cannot be run or evaluated. A failure has been confirmed exactly."""
        try:
            if case.entries > MAX_ENTRIES or self.unmet(measuring.knobs_of(case), strictly=False):
                return None
            jobs = measuring.jobs_of(case, self.conjecture)
            givens = measuring.givens_of(case, jobs, self.names, exactly=False)
            if (
                self.names - self.conjecture.outcomes - givens.keys()
            ):  # as δ, when the bonus is given
                return None
            if (unmet := self.unmet(givens, strictly=False)) and unmet.holds is False:
                return Trial(case, unmet, givens, admitted=False)
            count = SEEDS_PER_CASE if self.conjecture.means else 1
            ends = list(
                measuring.last_steps(jobs, range(case.seed, case.seed + count), self.deadline)
            )
            if len(ends) < count:
                return None
            found = self._judged(case, jobs, ends, exactly=False)
            unsure = found.slack.holds is None or (found.fails and not self.conjecture.means)
            if unsure and self.names & measuring.SOLVED:
                return self._judged(case, jobs, ends, exactly=True)
            return found
        except (InputError, Unsettled, MemoryError):  # as when the gain depends on the state
            return None

    def _judged(self, case: Case, jobs: Jobs, ends: list[Ends], exactly: bool) -> Trial:
        givens = measuring.givens_of(case, jobs, self.names, exactly)
        point = givens if self.conjecture.means else self.point(ends[0], givens)
        try:
            if unmet := self.unmet(point):
                return Trial(case, unmet, point, admitted=False)
            if self.conjecture.means:
                return self.of_means(case, givens, self.sampled(ends, givens))
            return Trial(case, self.slack(point), point)
        except Undefined as cause:
            return Trial(case, UNTOLD, point, undefined=str(cause), seeds=len(ends))
        except Unsettled:
            return Trial(case, UNTOLD, point, admitted=False)

    def of_means(self, case: Case, givens: Point, samples: Samples) -> Trial:
        """The claim at the sample means. This only steers."""
        likely = {name: _likely(values) for name, values in samples.items()}
        point = givens | {name: ball.mid() for name, ball in likely.items()}
        try:
            slack = (unmet := self.unmet(point)) or self.slack(point)
        except Undefined:  # a sample mean may be 0 where the true one is not
            raise Unsettled from None
        count, suspect = len(next(iter(samples.values()))), self.false_throughout(givens | likely)
        return Trial(case, slack, point, not unmet, seeds=count, suspect=suspect)

    def false_throughout(self, box: Point) -> bool:
        try:
            return not self.unmet(box) and self.slack(box).holds is False
        except (Undefined, Unsettled):
            return False

    def slack(self, point: Point) -> Slack:
        return self.evaluator.at(point, self.claim, QUICK, WORK)

    def unmet(self, point: Point, strictly: bool = True) -> Slack | None:
        """The slack of a hypothesis that isn't sure to hold, of those that the point covers.

        One with no value is an error only if all the others hold.
        """
        undefined = None
        for names, slack_of in self.hypotheses:
            if names <= point.keys():
                try:
                    if not (slack := self.evaluator.at(point, slack_of, QUICK, WORK)).holds:
                        return slack
                except Undefined as cause:
                    undefined = cause
        if undefined and strictly:
            raise undefined
        return None

    def sampled(self, ends: Iterable[Ends], givens: Point) -> Samples:
        samples: Samples = {name: [] for name in self.conjecture.means}
        for last in ends:
            point = self.point(last, givens)
            for name, inner in self.conjecture.means.items():
                samples[name].append(float(arb(self.value(inner, point))))
        return samples

    def point(self, ends: Ends, givens: Point) -> Point:
        return measuring.outcomes_of(ends, givens, self.conjecture.levels)

    def value(self, expression: t.Expr, point: Point) -> Value:
        return self.evaluator.at(point, self.evaluator.function(expression), QUICK, WORK)


def _likely(samples: list[float]) -> arb:
    """Where a mean lies if its estimate is nearly normal."""
    values = np.array(samples)
    error = STANDARD_ERRORS * values.std(ddof=1) / len(values) ** 0.5
    return arb(float(values.mean()), float(error + SAMPLE_ROUNDING * np.abs(values).max()))
