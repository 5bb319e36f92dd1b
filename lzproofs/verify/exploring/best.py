"""The best value of a constant: a factor, an exponent, a bound in a hypothesis, or that of `<~`."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from math import ceil, floor, isclose
from typing import Any

from lzproofs.verify.evaluation import Undefined, Unsettled, enclose
from lzproofs.verify.exploring import sharpness
from lzproofs.verify.exploring.bracketing import bracketed
from lzproofs.verify.exploring.claim_text import ClaimText
from lzproofs.verify.exploring.extremes import Extreme, ExtremeSearch
from lzproofs.verify.exploring.solving import solved
from lzproofs.verify.formula import wording
from lzproofs.verify.formula.clock import Clock
from lzproofs.verify.formula.confirming import confirmed
from lzproofs.verify.formula.pipeline import USABLE
from lzproofs.verify.formula.pointwise import Report
from lzproofs.verify.kernel.balls.numbers import fraction
from lzproofs.verify.language import Statement, to_text
from lzproofs.verify.language import tree as t
from lzproofs.verify.refuters import PointSearch
from lzproofs.verify.refuters.constants import exact_between, exact_near, rounded
from lzproofs.verify.refuters.space import as_trees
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
        exact = _exact(statement, name, found)
        return Estimate(found.failing, found.rising, exact, found)
    if not (ends := bracketed(text, name, clock)):
        return None
    rising, beyond = ends.holding > ends.failing, ends.holding + (ends.holding - ends.failing) * 2
    if whole:
        adjacent = abs(ends.holding - ends.failing) == 1
        return Estimate(ends.failing, rising, t.Num(ends.holding), whole=adjacent)
    exact = exact_between(float(ends.failing), float(beyond)) if ends.is_narrow() else None
    return Estimate(ends.failing, rising, exact)


def _exact(statement: Statement, name: str, found: Extreme) -> t.Expr | None:
    """A simple number that fits closely, the worst point's own value, or one that fits loosely."""
    near, converged = float(found.failing), found.settled and not sharpness.far_variables(found)
    reaches = (x * max(abs(near), 0.01) for x in (SETTLED if converged else UNSETTLED))
    close, *loose = (
        exact_between(near - found.side * x / 1e4, near + found.side * x) for x in reaches
    )
    guesses = (close, close or _at_worst_point(statement, name, found), *loose)
    return next((each for each in guesses if each is not None), None)


def _at_worst_point(statement: Statement, name: str, found: Extreme) -> t.Expr | None:
    if sharpness.far_variables(found):
        return None
    with suppress(Undefined, Unsettled):
        near = {
            x: exact_near(float(enclose(y, {})), 1e-3) for x, y in as_trees(found.point).items()
        }
        value = solved(statement, name, {x: y[0] for x, y in near.items() if y})
        if value is not None and not t.free_variables(value):
            return (
                value if isclose(float(enclose(value, {})), found.failing, rel_tol=1e-9) else None
            )
    return None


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
            if answer.may_diverge and (none := _no_value(text, name, clock.part(0.25))):
                return none
            report(answer.written_up(None, None))
            failure = answer.nearby_failure(clock.part(0.15))
            report(answer.written_up(failure, None))
            sharp = answer.proof_of_sharpness(failure and failure[1], clock.part(0.9))
            return answer.written_up(failure, sharp)
    return _without_answer(text, name, clock)


def _without_answer(text: ClaimText, name: str, clock: Clock) -> Result:
    if none := _no_value(text, name, clock.part(0.4)):
        return none
    result = text.decided(clock)
    if result.verdict == Verdict.PROVED:
        return replace(result, reason=f"it holds for every allowed {name}, so none is the best")
    if result.verdict == Verdict.ILL_POSED:
        return result
    what = "holds" if result.verdict.fails else "fails"
    return Result(Verdict.UNKNOWN, f"no value of {name} was found at which the claim {what}")


def _no_value(text: ClaimText, name: str, clock: Clock) -> Result | None:
    """The claim's refutation, if it is also proved that no value of the constant would mend it."""
    if not text.is_pointwise or (result := text.decided(clock.part(0.3))).verdict != "refuted":
        return None
    point = sharpness.as_path(result.counterexample)
    proof = sharpness.of_no_value(text.statement, name, point, clock)
    answers = (("no constant will do", f"{proof.label} (proved)"),) if proof else ()
    return proof and replace(result, answers=answers, related=(proof,))


@dataclass(frozen=True)
class _Answer:
    text: ClaimText
    name: str
    value: t.Expr
    attained: bool  # Otherwise the claim fails with this value, and holds with any safer one.
    found: Estimate
    result: Result

    @property
    def may_diverge(self) -> bool:
        """Whether the value may mark no more than the place where the search stopped."""
        far = self.found.extreme and sharpness.far_variables(self.found.extreme)
        return bool(far) and self.result.verdict != Verdict.PROVED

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
        if self.value is not found.exact:
            return None
        worse = sharpness.beyond(self.name, self.value, found.rising, strictly=self.attained)
        if text.statement.limit:
            return sharpness.of_order(text, worse, clock)
        if not found.extreme:
            point = (failure and failure.counterexample) or {}
            if not text.is_pointwise:
                return sharpness.at_arrays(text, worse, point, clock)
            path = {x: y for x, y in sharpness.as_path(point).items() if x != self.name}
            return failure and sharpness.along_paths(text.statement, worse, [path], clock)
        paths = sharpness.paths(text, found.extreme, self.name, self.value, clock)
        return sharpness.along_paths(text.statement, worse, paths, clock)

    def written_up(self, failure: tuple[Fraction, Result] | None, sharp: Result | None) -> Result:
        name, found = self.name, self.found
        shown = sharpness.exactly(self.value) if self.value is found.exact else to_text(self.value)
        is_best = sharpness.is_complete(sharp) and self.result.verdict == Verdict.PROVED
        details: dict[str, Any] = {
            "name": name,
            "value": shown,
            "verdict": self.result.verdict.value,
            "attained": self.attained,
            "sharp": is_best,
        }
        every = f"every {name} {'>' if found.rising else '<'} {shown}, and not {shown} itself"
        line = f"{name} = {shown}" if self.attained else every
        if not isinstance(self.value, t.Num):
            line += f" ≈ {float(enclose(self.value, {})):.6g}"
        answers = [*answer_lines(line, sharp, is_best)]
        if self.may_diverge and self.value is not found.exact:
            answers.append(
                ("caution", "the worst case lies far out, so perhaps no constant will do")
            )
        if failure:
            details |= {"refuted_with": str(failure[0]), "refuted_at": failure[1].counterexample}
        if failure and not sharp:
            at = assignments(failure[1].counterexample or {})
            between = "" if found.whole else "; the values in between are not decided"
            answers.append(("nearby", f"{failure[1].label}{f', at {at}' * bool(at)}{between}"))
        related = tuple(filter(None, (sharp, failure and failure[1])))
        return replace(
            self.result, answers=tuple(answers), details={"best_constant": details}, related=related
        )


def answer_lines(value: str, sharp: Result | None, is_best: bool) -> Iterator[tuple[str, str]]:
    """Only a value that is proved to be the best is called so."""
    yield (
        ("best constant", value)
        if is_best
        else ("constant", f"{value} (not proved to be the best)")
    )
    if sharp:
        yield "it is the best" if is_best else "better values", f"{sharp.label} (proved)"


def _refuted_near(text: ClaimText, extreme: Extreme | None, clock: Clock) -> Result | None:
    if not extreme:
        return text.decided(clock)
    search = PointSearch(text.statement)
    point = {name: fraction(search.space.rational(x)) for name, x in extreme.point.items()}
    if not (finding := search.try_points([point], clock.share(0.4))):
        return None
    failure = wording.found(text.statement, search.simplest(finding, clock.share(0.5)))
    return text.signed(confirmed(text.statement, failure, clock))
