"""The best value of a constant: a factor, an exponent, a bound in a hypothesis, or that of `<~`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from math import ceil, floor
from typing import Any

from lzproofs.verify.evaluation import enclose
from lzproofs.verify.exploring import sharpness
from lzproofs.verify.exploring.bracketing import bracketed
from lzproofs.verify.exploring.claim_text import ClaimText
from lzproofs.verify.exploring.extremes import Extreme, ExtremeSearch
from lzproofs.verify.formula import wording
from lzproofs.verify.formula.clock import Clock
from lzproofs.verify.formula.confirming import confirmed
from lzproofs.verify.formula.pipeline import USABLE
from lzproofs.verify.formula.pointwise import Report
from lzproofs.verify.kernel.balls.numbers import fraction
from lzproofs.verify.language import to_text
from lzproofs.verify.language import tree as t
from lzproofs.verify.refuters import PointSearch
from lzproofs.verify.refuters.constants import exact_between, rounded
from lzproofs.verify.result import Result, Verdict
from lzproofs.verify.tables import assignments

SETTLED, UNSETTLED = (1e-9, 1e-7), (1e-9, 1e-6, 1e-4, 1e-3, 1e-2)  # how far the best may lie
DIGITS = (4, 2)
MOST_SECONDS = 6.0  # for the search, since a supremum at infinity would take them all


@dataclass(frozen=True)
class Estimate:
    """The claim fails with the constant `failing`, and the best value should lie close by."""

    failing: Fraction
    rising: bool  # whether a larger constant is the safer one
    exact: t.Expr | None
    extreme: Extreme | None = None  # for a claim about numbers
    whole: bool = False  # whether `failing` and `exact` are consecutive integers

    def guesses(self) -> Iterator[t.Expr]:
        """The exact value, if one was recognised, and then decimals on the safe side."""
        yield from [self.exact] if self.exact is not None else ()
        for count in () if self.whole else DIGITS if self.extreme else DIGITS[1:]:
            spare = (abs(self.failing) or 1) / Fraction(10**count)
            safe = self.failing + spare if self.rising else self.failing - spare
            yield t.Num(rounded(safe, count, ceil if self.rising else floor))


def estimate(
    text: ClaimText, name: str, clock: Clock, like: Estimate | None = None
) -> Estimate | None:
    """`like` is the answer to a similar question, from whose worst point the search starts."""
    statement, whole = text.statement, name in text.statement.integers
    if text.is_pointwise and not whole:
        hint = like.extreme.point if like and like.extreme else None
        if not (found := ExtremeSearch(statement, name, clock).run(hint)):
            return None
        near = float(found.failing)
        reaches = (x * max(abs(near), 0.01) for x in (SETTLED if found.settled else UNSETTLED))
        guesses = (
            exact_between(near - found.side * x / 1e4, near + found.side * x) for x in reaches
        )
        exact = next((each for each in guesses if each is not None), None)
        return Estimate(found.failing, found.rising, exact, found)
    if not (ends := bracketed(text, name, clock)):
        return None
    rising, beyond = ends.holding > ends.failing, ends.holding + (ends.holding - ends.failing) * 2
    if whole:
        adjacent = abs(ends.holding - ends.failing) == 1
        return Estimate(ends.failing, rising, t.Num(ends.holding), whole=adjacent)
    exact = exact_between(float(ends.failing), float(beyond)) if ends.is_narrow() else None
    return Estimate(ends.failing, rising, exact)


def best_value(
    text: ClaimText, name: str, seconds: float, report: Report = lambda _: None
) -> Result:
    """The verdict on the claim with the best value found, which `details` gives."""
    clock = Clock(seconds * USABLE)
    found = estimate(
        text, name, Clock(min(clock.share(0.3 if text.is_pointwise else 0.45), MOST_SECONDS))
    )
    for value in found.guesses() if found else ():
        assert found
        result, attained = text.fixing(name, value).decided(clock.part(0.3)), True
        if result.verdict.fails and value is found.exact and not found.whole:
            beyond = t.compare(t.Var(name), ">" if found.rising else "<", value)
            result, attained = text.assuming(beyond).decided(clock.part(0.25)), False
        if result.verdict.holds or (result.verdict == Verdict.UNKNOWN and result.evidence):
            answer = _Answer(text, name, value, attained, found, result)
            report(answer.written_up(None, None))
            failure = answer.nearby_failure(clock.part(0.15))
            report(answer.written_up(failure, None))
            sharp = answer.proof_of_sharpness(failure and failure[1], clock.part(0.9))
            return answer.written_up(failure, sharp)
    return _without_answer(text, name, clock)


def _without_answer(text: ClaimText, name: str, clock: Clock) -> Result:
    result = text.decided(clock)
    if result.verdict == Verdict.PROVED:
        return replace(result, reason=f"it holds for every {name}, so none is the best")
    if result.verdict == Verdict.ILL_POSED:
        return result
    what = "holds" if result.verdict.fails else "fails"
    return Result(Verdict.UNKNOWN, f"no value of {name} was found at which the claim {what}")


@dataclass(frozen=True)
class _Answer:
    text: ClaimText
    name: str
    value: t.Expr
    attained: bool  # Otherwise the claim fails with this value, and holds with any safer one.
    found: Estimate
    result: Result

    def nearby_failure(self, clock: Clock) -> tuple[Fraction, Result] | None:
        """A short value with which the claim is refuted, at a simple point."""
        found = self.found
        for digits in (4, 3) if found.extreme else (3, 2):
            spare = (abs(found.failing) or 1) / Fraction(10**digits)
            worse = found.failing - spare if found.rising else found.failing + spare
            value = rounded(worse, digits, floor if found.rising else ceil)
            value = found.failing if found.whole else value
            fixed = self.text.fixing(self.name, t.Num(value))
            failure = _refuted_near(fixed, found.extreme, clock.part(0.6))
            if failure and failure.verdict == Verdict.REFUTED:
                label = f"it fails with {self.name} = {to_text(t.Num(value))}"
                return value, replace(failure, label=label)
        return None

    def proof_of_sharpness(self, failure: Result | None, clock: Clock) -> Result | None:
        found, text = self.found, self.text
        if self.value is not found.exact or not self.attained or found.whole:
            return None
        worse = sharpness.beyond(self.name, self.value, found.rising)
        if text.statement.limit:
            return sharpness.of_order(text, worse, clock)
        if not found.extreme:
            return sharpness.at_arrays(
                text, worse, (failure and failure.counterexample) or {}, clock
            )
        paths = sharpness.paths(text, found.extreme, self.name, self.value, clock)
        return sharpness.along_paths(text.statement, worse, paths, clock)

    def written_up(self, failure: tuple[Fraction, Result] | None, sharp: Result | None) -> Result:
        name, found = self.name, self.found
        shown = sharpness.exactly(self.value) if self.value is found.exact else to_text(self.value)
        adjacent = found.whole and failure is not None
        details: dict[str, Any] = {
            "name": name,
            "value": shown,
            "verdict": self.result.verdict.value,
            "attained": self.attained,
            "sharp": bool(sharp or adjacent or not self.attained)
            and self.result.verdict == "proved",
        }
        every = f"every {name} {'>' if found.rising else '<'} {shown}, and not {shown} itself"
        answers = [("best constant", f"{name} = {shown}" if self.attained else every)]
        if not isinstance(self.value, t.Num):
            answers[0] = answers[0][0], f"{answers[0][1]} ≈ {float(enclose(self.value, {})):.6g}"
        if failure:
            details |= {"refuted_with": str(failure[0]), "refuted_at": failure[1].counterexample}
        if sharp:
            answers.append(("it is the best", f"{sharp.label} (proved)"))
        elif failure and self.attained:
            at = assignments(failure[1].counterexample or {})
            between = "" if adjacent else "; the values in between are not decided"
            line = f"{failure[1].label}{f', at {at}' * bool(at)}{between}"
            answers.append(("it is the best" if adjacent else "nearby", line))
        related = tuple(filter(None, (sharp, failure and failure[1])))
        return replace(
            self.result, answers=tuple(answers), details={"best_constant": details}, related=related
        )


def _refuted_near(text: ClaimText, extreme: Extreme | None, clock: Clock) -> Result | None:
    if not extreme:
        return text.decided(clock)
    search = PointSearch(text.statement)
    point = {name: fraction(search.space.rational(x)) for name, x in extreme.point.items()}
    if not (finding := search.try_points([point], clock.share(0.4))):
        return None
    failure = wording.found(text.statement, search.simplest(finding, clock.share(0.5)))
    return text.signed(confirmed(text.statement, failure, clock))
