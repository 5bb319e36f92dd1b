"""A link as a check: on its own names first, and with more only if that does not settle it."""

from dataclasses import dataclass, replace

from lzproofs.errors import InputError
from lzproofs.machine import cpu_time
from lzproofs.verify.methods.base import Budget, Check
from lzproofs.verify.methods.formula import Formula
from lzproofs.verify.result import Result, Verdict


@dataclass
class Attempts(Check):
    """`narrow` has the lines on the link's own names, and `whole` all that are tied to those.

    More hypotheses cannot undo a proof, but they may exclude a counterexample. So a failure counts
    only on the whole. `citing` is the whole with hints to use cited lemmas.
    """

    narrow: Formula
    whole: Formula
    citing: Formula | None = None

    @property
    def formulas(self) -> list[Formula]:
        further = (each for each in (self.whole, self.citing) if each and each is not self.narrow)
        return [self.narrow, *further]

    def run(self, budget: Budget) -> Result:
        # One with a stored certificate goes first, so an unchanged step costs only its replay.
        formulas = sorted(self.formulas, key=lambda formula: not formula.is_stored(budget))
        best: Result | None = None
        for done, formula in enumerate(formulas):
            deadline = cpu_time() + budget.seconds_left / (len(formulas) - done)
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


@dataclass
class Unread(Check):
    cause: str

    def run(self, budget: Budget) -> Result:
        return Result(Verdict.UNKNOWN, "it could not be read", details={"error": self.cause})
