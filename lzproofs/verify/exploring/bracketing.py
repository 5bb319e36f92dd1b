"""Where a constant stops failing, in any claim: by bisection, with a search at each value."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from math import ceil, floor, sqrt

from lzproofs.verify.exploring.claim_text import ClaimText
from lzproofs.verify.formula.clock import Clock
from lzproofs.verify.formula.typed.deciding import searched
from lzproofs.verify.language import tree as t
from lzproofs.verify.refuters.constants import simplest_fraction
from lzproofs.verify.refuters.structured.search import last_failure
from lzproofs.verify.refuters.structured.thresholds import threshold
from lzproofs.verify.result import Verdict

STARTS = tuple(map(Fraction, (1, 16, 1 / 16, 0, 4096, -16, -4096)))
WIDTH = Fraction(1, 150)
SEARCH_SECONDS = 0.25


@dataclass(frozen=True)
class Bracket:
    """A search failed the claim with `failing`, and none did with `holding`."""

    failing: Fraction
    holding: Fraction

    def is_narrow(self) -> bool:
        return abs(self.holding - self.failing) <= WIDTH * max(
            abs(self.holding), abs(self.failing), WIDTH
        )


def bracketed(text: ClaimText, name: str, clock: Clock) -> Bracket | None:
    integer, verdicts = name in text.statement.integers, set[Verdict | None]()

    def fails(value: Fraction, fixed: ClaimText | None = None) -> bool | None:
        """None if the value is not allowed, or leaves the claim with no meaning."""
        if not text.allows(name, value):
            return None
        fixed, budget = fixed or text.fixing(name, t.Num(value)), clock.part(0.15, SEARCH_SECONDS)
        numeric = fixed.statement.limit or fixed.is_pointwise
        found = fixed.decided(budget) if numeric else searched(fixed.statement, budget)
        verdicts.add(verdict := found.verdict if found else None)
        if numeric and verdict == Verdict.UNKNOWN and Verdict.PROVED in verdicts:
            # The claim is within the provers' reach, so they just ran out of time.
            verdict = fixed.decided(clock.part(0.25, 4 * SEARCH_SECONDS)).verdict
        return None if verdict == Verdict.ILL_POSED else verdict == Verdict.REFUTED

    seen: dict[bool | None, Fraction] = {}
    for value in (each for each in STARTS if each.denominator == 1 or not integer):
        seen[failed := fails(value, fixed := text.fixing(name, t.Num(value)))] = value
        hit = failed and value > 0 and not integer and last_failure(fixed.statement)
        if hit and (
            found := threshold(
                text.statement,
                name,
                float(value),
                hit,
                clock.part(0.6, 4 * SEARCH_SECONDS).deadline,
            )
        ):
            edge = Fraction(found.value)  # Arrays have a search in floats that moves it directly.
            step = edge * (WIDTH if edge > value else -WIDTH) / 4
            return Bracket(edge - step, edge + step)
        if True in seen and False in seen:
            return _bisected(fails, Bracket(seen[True], seen[False]), integer, clock)
    return None


def _bisected(
    fails: Callable[[Fraction], bool | None], ends: Bracket, integer: bool, clock: Clock
) -> Bracket:
    """Simple values are tried, since the best often is one."""
    while clock.left:
        low, high = sorted((ends.failing, ends.holding))
        if high - low <= 1 if integer else ends.is_narrow():
            break
        middle = Fraction(sqrt(low * high)) if 0 < 4 * low < high else (low + high) / 2
        reach = min(middle - low, high - middle) / 3
        value = simplest_fraction(middle - reach, middle + reach)
        if integer:
            value = Fraction(min(max(ceil(value), floor(low) + 1), ceil(high) - 1))
        ends = Bracket(value, ends.holding) if fails(value) else Bracket(ends.failing, value)
    return ends
