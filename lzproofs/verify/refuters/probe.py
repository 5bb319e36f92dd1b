"""Trying one point: a quick look, and a careful confirmation of anything suspicious.

A point is outside the domain if some hypothesis is defined and false there. Otherwise every
hypothesis, and then the claim, must be defined.
"""

from dataclasses import dataclass
from math import inf

from flint import fmpq

from lzproofs.verify.evaluation.evaluator import QUICK, Evaluator
from lzproofs.verify.kernel.balls.computer import Point, Values
from lzproofs.verify.kernel.balls.numbers import Undefined, Unsettled
from lzproofs.verify.language import Statement
from lzproofs.verify.language import tree as t
from lzproofs.verify.refuters.slack import Slack, slack_function

SIMPLE_BITS = 8
TIES_CONFIRMED = 25  # a tie needs algebra, which is slow


@dataclass(frozen=True)
class Finding:
    """A confirmed point of the domain where the statement is false, or else undefined."""

    point: Point
    undefined: str = ""  # the reason


@dataclass(frozen=True)
class Trial:
    point: Point
    slack: Slack  # of the claim if inside; else of a hypothesis that fails
    inside: bool
    counts: bool = False  # as evidence for the claim


def _is_simple(point: Point) -> bool:
    return all(type(x) is not fmpq or x.height_bits() <= SIMPLE_BITS for x in point.values())


def _is_true_tie(point: Point) -> bool:
    """A guess that a tie is no mere rounding: the point is simple, or solves an equation."""
    return _is_simple(point) or any(isinstance(x, t.Expr) for x in point.values())


def _premises(claim: t.Formula) -> list[t.Formula]:
    return [claim.premise, *_premises(claim.conclusion)] if isinstance(claim, t.Implies) else []


class Probe:
    def __init__(self, statement: Statement, evaluator: Evaluator) -> None:
        self.statement, self.evaluator = statement, evaluator
        self.work = 400.0  # for each quick look
        self.count = 0  # the trials that found nothing against the claim
        self.varied: set[str] = set()  # the variables that differ among them
        self.tightest: Trial | None = None
        self.witness: Point | None = None  # a point that certainly meets the hypotheses
        self._first: Point = {}
        self._seen: set[tuple] = set()
        self._hypotheses = [slack_function(h, evaluator) for h in statement.hypotheses]
        self._claim = slack_function(statement.claim, evaluator)
        premises = (slack_function(each, evaluator) for each in _premises(statement.claim))
        self._premises = list(premises)
        self._ties_left = TIES_CONFIRMED
        self.fails_by_tie = any(
            isinstance(part, t.Not | t.Implies) or getattr(part, "relation", "") in ("<", ">", "!=")
            for part in t.walk(statement.claim)
        )

    def look(self, point: Point) -> Trial | None:
        """None if it is too costly. Raises `Undefined`, which `confirm` has yet to check."""
        try:
            slack = self.evaluator.at(point, self._least_hypothesis, QUICK, self.work)
            if slack.holds is False:
                return Trial(point, slack, inside=False)
            if self.witness is None and (slack.holds or self._meets_exactly(point)):
                self.witness = point
            own = self.evaluator.at(point, self._claim, QUICK, self.work)
            # An implication is not tested where its premise fails.
            premises = [self.evaluator.at(point, p, QUICK, self.work) for p in self._premises]
        except Unsettled:
            return None
        truths = {each.holds for each in (slack, *premises)}
        met = False not in truths and (None not in truths or _is_true_tie(point))
        counts = met and self.witness is not None and own.holds is not False and not own.blurred
        trial = Trial(point, own, inside=True, counts=counts)
        if counts:
            self._record(trial)
        return trial

    def _record(self, trial: Trial) -> None:
        point, slack = trial.point, trial.slack
        if _is_simple(point):  # Only these are tried again and again.
            if (key := tuple(sorted(point.items()))) in self._seen:
                return
            self._seen.add(key)
        self.count += 1
        self._first = self._first or point
        self.varied.update(name for name, x in point.items() if x != self._first[name])
        if slack.holds and (not self.tightest or slack.absolute < self.tightest.slack.absolute):
            self.tightest = trial

    def _least_hypothesis(self, values: Values) -> Slack:
        least, undefined = Slack(1.0, 1.0, True), None
        for hypothesis in self._hypotheses:
            try:
                slack = hypothesis(values)
            except Undefined as error:
                undefined = error
                continue
            if slack.holds is False:
                return slack
            least = least if slack.holds else slack
        if undefined:
            raise undefined
        return least

    def _meets_exactly(self, point: Point) -> bool:
        return self._confirm_tie(point) and self.meets_hypotheses(point)

    def suspicious(self, trial: Trial) -> bool:
        if not trial.inside or trial.slack.holds:
            return False
        return trial.slack.holds is False or (self.fails_by_tie and self._confirm_tie(trial.point))

    def _confirm_tie(self, point: Point) -> bool:
        """Whether to spend algebra here. Away from simple points, a tie is only rounding."""
        simple = _is_simple(point)
        self._ties_left -= simple
        return simple and self._ties_left >= 0

    def meets_hypotheses(self, point: Point) -> bool:
        integers = self.statement.integers & point.keys()
        if not all(type(point[name]) is fmpq and point[name].q == 1 for name in integers):
            return False
        errors: list[ArithmeticError] = []
        for hypothesis in self.statement.hypotheses:
            try:
                if not self.evaluator.holds(hypothesis, point):
                    return False
            except (Undefined, Unsettled) as error:
                errors.append(error)
        if errors:  # One that is unsettled may yet be false, and so excuse one that is undefined.
            raise max(errors, key=lambda error: isinstance(error, Unsettled))
        return True

    def settle(self, point: Point) -> Finding | None:
        """What is wrong at this point, if anything. Raises `Unsettled` if we can't tell."""
        try:
            if not self.meets_hypotheses(point):
                return None
            self.witness = point if self.witness is None else self.witness
            return None if self.evaluator.holds(self.statement.claim, point) else Finding(point)
        except Undefined as error:
            return Finding(point, str(error))

    def confirm(self, point: Point | None) -> Finding | None:
        try:
            return None if point is None else self.settle(point)
        except Unsettled:
            return None

    def fails(self, point: Point | None) -> Finding | None:
        """Like `confirm`, but quick where all is well."""
        if point is None:
            return None
        work, self.work = self.work, inf
        try:
            trial = self.look(point)
            return self.confirm(point) if trial and self.suspicious(trial) else None
        except Undefined:
            return self.confirm(point)
        finally:
            self.work = work
