"""The oracle's numbers. A fraction is exact or good to `BITS` bits, and a float is rough."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

import mpmath

Number = Fraction | float
BITS, TIE, CLEAR, ROUGH = 640, Fraction(1, 2**240), Fraction(1, 2**160), 1e-6
ZERO, ONE = Fraction(0), Fraction(1)
TESTS = {"<": operator.lt, "<=": operator.le, "==": operator.eq}
TESTS |= {"!=": operator.ne, ">=": operator.ge, ">": operator.gt}
PRECISE = mpmath.MPContext()
PRECISE.prec = BITS


class Undefined(Exception):
    """The term has no value."""


class Unclear(Exception):
    """It is too near a tie, too large, or of a kind that the oracle cannot judge."""


def need(condition: object) -> None:
    if not condition:
        raise Undefined


def sign(x: Number) -> int:
    if isinstance(x, float) and not abs(x) > ROUGH:
        raise Unclear
    if not isinstance(x, float) and x.denominator > CLEAR.denominator and abs(x) < CLEAR:
        if abs(x) > TIE:
            raise Unclear
        return 0
    return int(x > 0) - int(x < 0)


def holds(x: Number, relation: str, y: Number) -> bool:
    gap = x - y
    return TESTS[relation](sign(gap / (1 + abs(x)) if isinstance(gap, float) else gap), 0)


def is_whole(x: Number) -> bool:
    return not sign(x - round(x))


def whole(x: Number, least: float = -math.inf, most: float = math.inf) -> int:
    need(is_whole(x) and least <= round(x) <= most)
    if abs(x) > 2000:
        raise Unclear
    return round(x)


def precise(x: Number) -> Any:
    top, bottom = x.as_integer_ratio()
    return PRECISE.mpf(top) / bottom


def fraction(x: Any) -> Fraction:
    return Fraction(*map(int, mpmath.libmp.to_rational(x._mpf_)))


def computed(name: str, *args: Number) -> Number:
    found = getattr(PRECISE, name)(*map(precise, args))
    if found and abs(PRECISE.mag(found)) > 150:  # It would be taken for 0, or would swamp the rest.
        if abs(found) > 1e300:
            raise Unclear
        return float(found)
    return float(found) if float in map(type, args) else fraction(found)


def divide(x: Any, y: Number) -> Any:
    need(sign(y))
    return x / y


def power(x: Number, y: Number) -> Number:
    if is_whole(y) and abs(y) < 200:
        return divide(ONE, x) ** -round(y) if round(y) < 0 else x ** round(y)
    need(sign(x) > 0 or (sign(x) == 0 and y > 0) or (sign(x) and is_whole(y)))
    return computed("power", x, round(y) if x < 0 else y) if sign(x) else ZERO


def log(x: Number) -> Number:
    need(sign(x) > 0)
    return computed("log", x)


def floor(x: Number) -> Fraction:
    return Fraction(round(x) if is_whole(x) else math.floor(x))


def binomial(n: Number, k: Number) -> Fraction:
    return Fraction(math.comb(whole(n, 0), whole(k)) if k >= 0 else 0 * whole(k) * whole(n, 0))


FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: partial(computed, name) for name in ("exp", "sin", "cos", "atan", "cosh", "erfc")},
    "sqrt": lambda x: power(x, ONE / 2),
    "log": log,
    "abs": abs,
    "floor": floor,
    "ceil": lambda x: -floor(-x),
    "factorial": lambda n: Fraction(math.factorial(whole(n, 0))),
    "binomial": binomial,
}
CONSTANTS = {"pi": fraction(+PRECISE.pi), "E": fraction(+PRECISE.e), "oo": math.inf}
