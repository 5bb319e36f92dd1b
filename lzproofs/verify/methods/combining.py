"""Several checks as one: parts of a claim, steps of an argument, or independent evidence."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from lzproofs.errors import InputError
from lzproofs.verify.methods.base import Budget, Check, broken
from lzproofs.verify.result import Result, Verdict

ALARMS = ("conflict", "suspect", "error")  # details that no other evidence outweighs
KEPT_BACK = 0.25  # of the time left, for later checks; a proof that is found ends early anyway


class _Combined(Check):
    stops_at_failure = False

    def __init__(self, *checks: Check, label: str = "") -> None:
        for check in checks:
            if not isinstance(check, Check):
                raise InputError(f"expected a check such as Formula or Property, not {check!r}")
        self.checks, self.label = checks, label or self.label

    @abstractmethod
    def combine(self, parts: Sequence[Result]) -> Result:
        """The result that the parts give together."""

    def run(self, budget: Budget) -> Result:
        if not self.checks:
            return broken("there is nothing to check")
        parts = [Result(Verdict.UNKNOWN, "not finished", label=each.label) for each in self.checks]

        def record(index: int, result: Result) -> None:
            parts[index] = replace(result, label=self.checks[index].label)
            budget.report(self._whole(parts))

        for index, check in enumerate(self.checks):
            kept_back = KEPT_BACK * budget.seconds_left if index + 1 < len(parts) else 0
            share = replace(
                budget, deadline=budget.deadline - kept_back, report=partial(record, index)
            )
            record(index, check.outcome(share))
            if self.stops_at_failure and parts[index].verdict.fails:
                return self._whole(parts[: index + 1])
        return self._whole(parts)

    def _whole(self, parts: Sequence[Result]) -> Result:
        whole = replace(self.combine(parts), steps=(), reading={}, parts=tuple(parts))
        return replace(whole, certificate=None, axioms=(), uncertified="", reused=False)


class AllOf(_Combined):
    """Parts that must all hold. The weakest verdict counts, so the first failure settles it."""

    label = "all parts"
    stops_at_failure = True

    def combine(self, parts: Sequence[Result]) -> Result:
        weakest = min(parts, key=lambda part: (part.verdict.strength, not _alarming(part)))
        if weakest.verdict is Verdict.PROVED:
            return Result(Verdict.PROVED, "every part is proved")
        return weakest


class Argument(AllOf):
    """Steps that together imply the claim. A false step breaks the argument, not the claim."""

    label = "argument"

    def combine(self, parts: Sequence[Result]) -> Result:
        weakest = super().combine(parts)
        if not weakest.verdict.fails:
            return weakest
        reason = f"the step '{weakest.label}' is {weakest.verdict}, so the argument shows nothing"
        return Result(Verdict.UNKNOWN, reason)


class Independent(_Combined):
    """Checks that each test the whole claim. A failure wins; otherwise the strongest does."""

    def combine(self, parts: Sequence[Result]) -> Result:
        failure = min(parts, key=lambda part: part.verdict.strength)
        best = max(parts, key=lambda part: part.verdict.strength)
        if not failure.verdict.fails:
            return next(filter(_alarming, parts), best)
        if best.verdict is not Verdict.PROVED:
            return failure
        conflict = f"'{best.label}' gives proved, but '{failure.label}' gives {failure.verdict}"
        reason = "CONFLICT: the checks disagree, so one of them is wrong or tests something else"
        return Result(Verdict.UNKNOWN, reason, details={"conflict": conflict})


def objects(result: Result) -> bool:
    """Whether any check in `result` found a failure, even one that only floats show."""
    return result.verdict.fails or "suspect" in result.details or any(map(objects, result.parts))


def _alarming(result: Result) -> bool:
    return any(name in result.details for name in ALARMS) or any(map(_alarming, result.parts))
