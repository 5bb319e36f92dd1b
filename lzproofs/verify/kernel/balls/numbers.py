"""The primitive functions on numbers that are exact while they can be, and balls after that.

A ball (an Arb midpoint and radius) always contains the true value. A comparison of balls has three
outcomes, so each test below says what is certain, and the remaining case raises `Imprecise`.
"""

import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any, TypeAlias

from flint import arb, ctx, fmpq, fmpz

Value: TypeAlias = fmpq | arb

ZERO, ONE = fmpq(0), fmpq(1)
HUGE = arb(2) ** 100_000  # an integer this large is never written out
RELATIONS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}


class Undefined(ArithmeticError):
    """The expression certainly has no value at this point."""


class Unsettled(ArithmeticError):
    """We could not tell."""


class Imprecise(Unsettled):
    """More precision may tell."""


class TooCostly(Unsettled):
    """The work allowed has run out."""


def rational(number: Fraction | int) -> fmpq:
    return fmpq(number.numerator, number.denominator)


def fraction(number: fmpq) -> Fraction:
    return Fraction(int(number.p), int(number.q))


def exact_bits() -> int:
    """The size past which a rational becomes a ball. It grows faster than the precision."""
    return min(ctx.prec, 8192) ** 2 // 16


def capped(x: Value) -> Value:
    return arb(x) if type(x) is fmpq and x.height_bits() > exact_bits() else x


def sign(x: Value) -> int:
    if x > 0:
        return 1
    if x < 0:
        return -1
    if x == 0:
        return 0
    raise Imprecise


def whole(x: Value, role: str) -> fmpz:
    if type(x) is fmpq and x.q == 1:
        return x.p
    if type(x) is fmpq or (x.is_finite() and not x.contains_integer()):
        raise Undefined(f"{role} is not an integer")
    if x.is_exact() and abs(x) < HUGE:
        return x.unique_fmpz()
    raise Imprecise


def multiply(x: Value, y: Value) -> Value:
    return ZERO if x == 0 or y == 0 else x * y


def divide(x: Value, y: Value) -> Value:
    if sign(y) == 0:
        raise Undefined("division by zero")
    return ZERO if x == 0 else x / y


def power(x: Value, y: Value) -> Value:
    if type(y) is fmpq and y.q == 1:
        return _whole_power(x, y.p)
    if (side := sign(x)) < 0:
        return _whole_power(x, whole(y, "the power of a negative number"))
    if side == 0:
        return _whole_power(ZERO, fmpz(sign(y)))
    if x == 1:
        return ONE
    if type(x) is fmpq and type(y) is fmpq and y.q <= x.height_bits():
        root = fmpq(x.p.root(int(y.q)), x.q.root(int(y.q)))
        if root ** int(y.q) == x:
            return _whole_power(root, y.p)
    return arb(x) ** arb(y)


def _whole_power(x: Value, n: fmpz) -> Value:
    if n <= 0:
        return divide(ONE, _whole_power(x, -n)) if n else ONE
    if type(x) is fmpq:
        if x.height_bits() * n <= exact_bits():
            return x ** int(n)
        if x == 0 or abs(x) == 1:
            return x if n % 2 else abs(x)
    size = abs(arb(x))
    if size > 0:
        return size**n if x > 0 or n % 2 == 0 else -(size**n)
    top = size.abs_upper() ** n  # Arb's own power of a ball around 0 is NaN.
    return top.union(-top if n % 2 else 0)


def sqrt(x: Value) -> Value:
    if not x >= 0 and sign(x) < 0:
        raise Undefined("the square root of a negative number")
    if type(x) is fmpq and x.p.is_square() and x.q.is_square():
        return fmpq(x.p.isqrt(), x.q.isqrt())
    return arb(x).sqrt()


def log(x: Value) -> Value:
    if (side := sign(x)) <= 0:
        raise Undefined(f"the logarithm of {'a negative number' if side else 'zero'}")
    return ZERO if x == 1 else arb(x).log()


def floor(x: Value) -> Value:
    if type(x) is fmpq:
        return fmpq(x.floor())
    if not abs(x) < HUGE:
        return x - arb(0.5, 0.5)
    below = x.floor()
    return fmpq(below.unique_fmpz()) if below.is_exact() else below


def minimum(x: Value, y: Value) -> Value:
    return x if x <= y else y if y <= x else arb(x).min(arb(y))


def factorial(x: Value) -> Value:
    n = whole(x, "the argument of a factorial")
    if n < 0:
        raise Undefined("the factorial of a negative number")
    if n * n.bit_length() <= exact_bits():
        return fmpq(fmpz.fac_ui(int(n)))
    return arb(n + 1).gamma()


def binomial(x: Value, y: Value) -> Value:
    n, k = whole(x, "the top of a binomial"), whole(y, "the bottom of a binomial")
    if n < 0:
        raise Undefined("a binomial with a negative top")
    k = min(k, n - k)
    if k < 0:
        return ZERO
    if n <= exact_bits():
        return fmpq(fmpz.bin_uiui(int(n), int(k)))
    if k * n.bit_length() <= exact_bits():
        return fmpq((n - k + 1).rising(int(k)) // fmpz.fac_ui(int(k)))
    return (arb(n + 1).lgamma() - arb(k + 1).lgamma() - arb(n - k + 1).lgamma()).exp()


FUNCTIONS: dict[str, Callable[..., Value]] = {
    "+": lambda x, y: x + y,
    "-": lambda x, y: x - y,
    "*": multiply,
    "/": divide,
    "^": power,
    "neg": lambda x: -x,
    "abs": abs,
    "sqrt": sqrt,
    "log": log,
    "exp": lambda x: ONE if x == 0 else arb(x).exp(),
    "sin": lambda x: ZERO if x == 0 else arb(x).sin(),
    "cos": lambda x: ONE if x == 0 else arb(x).cos(),
    "atan": lambda x: ZERO if x == 0 else arb(x).atan(),
    "floor": floor,
    "ceil": lambda x: -floor(-x),
    "min": minimum,
    "max": lambda x, y: -minimum(-x, -y),
    "factorial": factorial,
    "binomial": binomial,
}
