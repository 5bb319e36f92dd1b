"""What a test returns: comparisons that keep both sides.

Keeping the sides gives the margin of each case, and shows whether a failure is exact. Rationals
and balls decide a comparison, though a ball may be too wide to. Machine numbers never do.
"""

import operator
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import IntEnum
from numbers import Rational
from typing import Any, TypeAlias

import numpy as np
from flint import arb, arb_mat, fmpq, fmpq_mat, fmpz, fmpz_mat

from lzproofs.verify.methods.balls import Ball, RoundedBall
from lzproofs.verify.methods.machine_numbers import may_have_wrapped, uses_machine_numbers

_RELATIONS = {
    "<=": operator.le,
    "<": operator.lt,
    ">=": operator.ge,
    ">": operator.gt,
    "==": operator.eq,
}
_OPPOSITES = {
    "<=": operator.gt,
    "<": operator.ge,
    ">=": operator.lt,
    ">": operator.le,
    "==": operator.ne,
}


class Standing(IntEnum):
    """How a comparison came out; the greater, the worse for the claim."""

    HOLDS = 0
    HOLDS_IN_FLOATS = 1
    UNDECIDED = 2
    FAILS_IN_FLOATS = 3
    FAILS = 4


@dataclass(frozen=True)
class Judgement:
    status: Standing
    margin: float | None = None  # the slack of an inequality
    sides: tuple[Any, Any] | None = None
    place: dict[str, Any] = field(default_factory=dict)

    def inexact(self) -> "Judgement":
        """What is left of this if machine numbers had a part in it."""
        weaker = {
            Standing.HOLDS: Standing.HOLDS_IN_FLOATS,
            Standing.FAILS: Standing.FAILS_IN_FLOATS,
        }
        return replace(self, status=weaker.get(self.status, self.status))


@dataclass(frozen=True)
class Comparison:
    left: Any
    relation: str
    right: Any
    tolerance: float
    place: dict[str, Any]
    wrapped: bool  # a side is in NumPy integers that may have overflowed

    def __bool__(self) -> bool:
        raise TypeError("return or yield each comparison; don't use it in assert, if, and, or all")

    def judgements(self) -> Iterator[Judgement]:
        """One for each entry; for an array of floats, only that of the worst entry."""
        left, right = _entries(self.left), _entries(self.right)
        if left.ndim and right.ndim and left.shape != right.shape:
            raise ValueError(f"the sides have different shapes, {left.shape} and {right.shape}")
        left, right = np.broadcast_arrays(left, right)
        indices: Iterable[tuple[Any, ...]] = np.ndindex(left.shape)
        if left.size and "f" in (left.dtype.kind, right.dtype.kind):
            with np.errstate(invalid="ignore"):
                slack = self._slack(left.astype(float), right.astype(float))
            indices = [np.unravel_index(np.argmin(slack), left.shape)]  # a NaN counts as least
        for index in indices:
            entry = {"entry": index[0] if len(index) == 1 else index} if index else {}
            sides = left[index], right[index]
            judgement = replace(self._judge(*sides), place=self.place | entry)
            inexact = self.wrapped or RoundedBall in map(type, sides)
            yield judgement.inexact() if inexact else judgement

    def _judge(self, left: Any, right: Any) -> Judgement:
        a, b = _exact(left), _exact(right)
        if a is None or b is None:
            slack = self._slack(_rounded(left), _rounded(right))
            allowed = slack + self.tolerance
            holds = allowed >= 0 if "=" in self.relation else allowed > 0
            status = Standing.HOLDS_IN_FLOATS if holds else Standing.FAILS_IN_FLOATS
        else:
            if isinstance(a, arb) or isinstance(b, arb):
                a, b = arb(a), arb(b)
            slack = _rounded(self._slack(a, b))
            if _RELATIONS[self.relation](a, b):
                status = Standing.HOLDS
            else:  # an undecided comparison of balls is False both ways
                status = Standing.FAILS if _OPPOSITES[self.relation](a, b) else Standing.UNDECIDED
        measured = self.relation != "==" and np.isfinite(slack)
        return Judgement(status, float(slack) if measured else None, (left, right))

    def _slack(self, left: Any, right: Any) -> Any:
        if self.relation == "==":
            return -abs(right - left)
        return right - left if "<" in self.relation else left - right


Outcome: TypeAlias = "Comparison | Judgement | bool | Iterable[Outcome] | None"


def at_most(left: Any, right: Any, /, *, tolerance: float = 0.0, **place: Any) -> Comparison:
    """left ≤ right. `tolerance` applies to floats alone; `place` joins a counterexample."""
    return _compared(left, "<=", right, tolerance, place)


def less(left: Any, right: Any, /, *, tolerance: float = 0.0, **place: Any) -> Comparison:
    return _compared(left, "<", right, tolerance, place)


def at_least(left: Any, right: Any, /, *, tolerance: float = 0.0, **place: Any) -> Comparison:
    return _compared(left, ">=", right, tolerance, place)


def greater(left: Any, right: Any, /, *, tolerance: float = 0.0, **place: Any) -> Comparison:
    return _compared(left, ">", right, tolerance, place)


def equal(left: Any, right: Any, /, *, tolerance: float = 0.0, **place: Any) -> Comparison:
    return _compared(left, "==", right, tolerance, place)


def exactly(condition: Any, /, **place: Any) -> Judgement:
    """A fact that was computed with no floats. A bare bool doesn't say so, and never refutes."""
    if not isinstance(condition, bool | np.bool_):
        raise TypeError(f"exactly() takes True or False, not {type(condition).__name__}")
    judgement = Judgement(Standing.HOLDS if condition else Standing.FAILS, place=place)
    return judgement.inexact() if uses_machine_numbers(sys._getframe(1)) else judgement


def ball(number: Any) -> arb:
    """An enclosure of an exact number, with methods such as `sqrt`, `log` and `exp`."""
    exact = _exact(number)
    if exact is None:
        raise TypeError(f"ball() takes an exact number, not {type(number).__name__}")
    rounded = type(number) is RoundedBall or may_have_wrapped(number, sys._getframe(1).f_code)
    return RoundedBall(exact) if rounded else Ball(exact)


def judgements(outcome: Outcome) -> Iterator[Judgement]:
    """Judge whatever a test returned."""
    if isinstance(outcome, Comparison):
        yield from outcome.judgements()
    elif isinstance(outcome, Judgement):
        yield outcome
    elif isinstance(outcome, bool | np.bool_):
        yield Judgement(Standing.HOLDS_IN_FLOATS if outcome else Standing.FAILS_IN_FLOATS)
    elif isinstance(outcome, Iterable) and not isinstance(outcome, str):
        for part in outcome:
            yield from judgements(part)
    elif outcome is not None:
        raise TypeError(f"a test returns comparisons such as at_most(a, b), not {outcome!r}")


def _compared(
    left: Any, relation: str, right: Any, tolerance: float, place: dict[str, Any]
) -> Comparison:
    test = sys._getframe(2).f_code
    return Comparison(
        left, relation, right, tolerance, place, may_have_wrapped((left, right), test)
    )


def _entries(side: Any) -> np.ndarray:
    if isinstance(side, fmpq_mat | fmpz_mat | arb_mat):
        side = side.tolist()
    # NumPy would round a list that mixes large integers with small ones to floats.
    return side if isinstance(side, np.ndarray) else np.array(side, dtype=object)


def _exact(number: Any) -> Any:
    """The number as an `fmpq` or an `arb`; None for a float."""
    if isinstance(number, fmpq | arb):
        return number
    if isinstance(number, Rational | fmpz):
        return fmpq(int(number.numerator), int(number.denominator))
    if isinstance(number, float | np.floating):
        return None
    raise TypeError(f"cannot compare {type(number).__name__} values; for a fact, use exactly()")


def _rounded(number: Any) -> float:
    try:
        return float(number)
    except OverflowError:
        return sys.float_info.max if number > 0 else -sys.float_info.max
