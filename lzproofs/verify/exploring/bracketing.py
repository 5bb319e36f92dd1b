"""Where a constant stops failing, in any claim: by bisection, with a search at each value."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from math import ceil, floor, sqrt

from lzproofs.verify.evaluation import holds_at
from lzproofs.verify.exploring.claim_text import ClaimText
from lzproofs.verify.formula.clock import Clock
from lzproofs.verify.formula.typed.deciding import refutation
from lzproofs.verify.kernel.balls.numbers import rational
from lzproofs.verify.language import tree as t
from lzproofs.verify.refuters.constants import simplest_fraction
from lzproofs.verify.result import Result, Verdict

STARTS = tuple(map(Fraction, (1, 16, "1/16", 0, 4096, -16, -4096)))
WIDTH = Fraction(1, 150)
SEARCH_SECONDS = 0.25


@dataclass(frozen=True)
class Bracket:
    """`failure` refutes the claim with `failing`. No search refuted it with `holding`."""

    failing: Fraction
    holding: Fraction
    failure: Result


def bracketed(text: ClaimText, name: str, clock: Clock) -> Bracket | None:
    integer, failures = name in text.statement.integers, dict[Fraction, Result]()

    def fails(value: Fraction) -> bool | None:
        """None if the value is not allowed, or leaves the claim with no meaning."""
        fixed, budget = text.fixing(name, t.Num(value)), clock.part(1, SEARCH_SECONDS)
        if not _is_allowed(text, name, value):
            return None
        numeric = fixed.statement.limit or fixed.is_pointwise
        found = fixed.decided(budget) if numeric else refutation(fixed.statement, budget)
        if found and found.verdict == Verdict.REFUTED:
            failures[value] = found
        return None if found and found.verdict == Verdict.ILL_POSED else value in failures

    seen: dict[bool | None, Fraction] = {}
    for value in (each for each in STARTS if each.denominator == 1 or not integer):
        seen[fails(value)] = value
        if True in seen and False in seen:
            failing, holding = _bisected(fails, seen[True], seen[False], integer, clock)
            return Bracket(failing, holding, failures[failing])
    return None


def _is_allowed(text: ClaimText, name: str, value: Fraction) -> bool:
    own = (x for x in text.statement.hypotheses if t.free_variables(x) == {name})
    return bool(
        holds_at(t.all_of(x for x in own if isinstance(x, t.Compare)), {name: rational(value)})
    )


def _bisected(
    fails: Callable[[Fraction], bool | None],
    failing: Fraction,
    holding: Fraction,
    integer: bool,
    clock: Clock,
) -> tuple[Fraction, Fraction]:
    """Simple values are tried, since the best often is one."""
    while clock.left:
        low, high = sorted((failing, holding))
        if high - low <= (1 if integer else WIDTH * max(abs(low), abs(high), WIDTH)):
            break
        middle = Fraction(sqrt(low * high)) if 0 < 4 * low < high else (low + high) / 2
        reach = min(middle - low, high - middle) / 3
        value = simplest_fraction(middle - reach, middle + reach)
        if integer:
            value = Fraction(min(max(ceil(value), floor(low) + 1), high - 1))
        failing, holding = (value, holding) if fails(value) else (failing, value)
    return failing, holding
