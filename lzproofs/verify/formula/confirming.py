"""A verdict of `proved`, `refuted` or `ill-posed` stands only if the kernel confirms it."""

from dataclasses import replace

from lzproofs.verify.formula import wording
from lzproofs.verify.formula.certifying import LEAST_SECONDS, certified
from lzproofs.verify.formula.clock import Clock
from lzproofs.verify.formula.typed import is_typed
from lzproofs.verify.language import Statement
from lzproofs.verify.refuters import PointSearch
from lzproofs.verify.result import Result, Verdict


def confirmed(statement: Statement, found: Result, clock: Clock) -> Result:
    """The result with its certificate, or else no more than a search alone can say."""
    result = certified(statement, found, clock.left)
    if not result.uncertified:
        return result
    reason = f"the search took it to be {result.verdict}, but the kernel did not confirm that"
    suspect = {"suspect": result.counterexample} if result.counterexample else {}
    weaker = Result(Verdict.UNKNOWN, reason, details=suspect)
    pointwise = not (statement.sequences or statement.limit or is_typed(statement))
    if result.verdict == Verdict.PROVED and pointwise:
        search = PointSearch(statement)
        if not search.run(max(clock.share(0.1), LEAST_SECONDS), rounds=2):
            weaker = wording.tested(search, reason=reason)
    return replace(weaker, uncertified=result.uncertified)
