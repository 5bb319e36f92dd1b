"""A link as a check: on its own names first, and with more only if that does not settle it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from lzproofs.errors import InputError
from lzproofs.verify.methods.base import Budget, Check
from lzproofs.verify.methods.formula import Formula
from lzproofs.verify.result import Result, Verdict

SHARE = 0.5  # of the time that is left, for an attempt that another may follow


@dataclass
class Attempts(Check):
    """`narrow` has the lines on the link's own names, and `whole` all that are tied to those.

    More hypotheses cannot undo a proof, but they may exclude a counterexample. So a failure counts
    only on the whole. Each of `citing` is the whole with hints to use cited lemmas.
    """

    narrow: Formula
    whole: Formula
    citing: tuple[Formula, ...] = ()

    def run(self, budget: Budget) -> Result:
        formulas = list(self._in_order(budget))
        best: Result | None = None
        for formula in formulas:
            share = 1 if formula is formulas[-1] else SHARE
            deadline = budget.deadline - (1 - share) * budget.seconds_left
            decisive = formula is not self.narrow or self.narrow is self.whole

            def report(interim: Result, held: Result | None = best, last: bool = decisive) -> None:
                if not held and (last or not interim.verdict.fails):
                    budget.report(interim)

            try:
                result = formula.outcome(replace(budget, deadline=deadline, report=report))
            except InputError as error:
                result = Result(Verdict.UNKNOWN, str(error))
            if result.verdict is Verdict.PROVED or (decisive and result.verdict.fails):
                return result
            if not result.verdict.fails and (not best or result.verdict.holds > best.verdict.holds):
                budget.report(best := result)
        assert best
        return best

    def _in_order(self, budget: Budget) -> Iterator[Formula]:
        """One with a stored certificate goes first, so an unchanged step costs only its replay."""
        formulas = [self.narrow, *[self.whole] * (self.whole is not self.narrow), *self.citing]
        yield from sorted(formulas, key=lambda formula: not formula.is_stored(budget))


@dataclass
class Unread(Check):
    cause: str

    def run(self, budget: Budget) -> Result:
        return Result(Verdict.UNKNOWN, "it could not be read", details={"error": self.cause})
