"""Guessing a simple exact number from an approximation. A guess is always checked afterwards."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction

from lzproofs.verify.language import tree as t

MAX_HEIGHT = 60  # of the rational in a closed form

# Each form, with the rational that it would need in order to equal x.
FORMS: list[tuple[Callable[[Fraction], t.Expr], Callable[[float], float]]] = [
    (lambda r: t.op("sqrt", r), lambda x: x * x),
    (lambda r: _times(r, t.E), lambda x: x / math.e),
    (lambda r: _over(r, t.E), lambda x: x * math.e),
    (lambda r: _times(r, t.PI), lambda x: x / math.pi),
    (lambda r: _over(r, t.PI), lambda x: x * math.pi),
    (lambda r: _times(r, t.PI**2), lambda x: x / math.pi**2),
    (lambda r: t.op("exp", r), math.log),
    (lambda r: t.op("log", r), lambda x: math.exp(min(x, 50))),
    (lambda r: _over(r, t.op("log", 2)), lambda x: x * math.log(2)),
    (lambda r: _plus(t.E, r), lambda x: x - math.e),
    (lambda r: _plus(t.op("sqrt", 2), r), lambda x: x - math.sqrt(2)),
    (lambda r: _plus(t.op("sqrt", 5) / 2, r), lambda x: x - math.sqrt(5) / 2),
    (lambda r: t.op("sqrt", _times(r, t.PI)), lambda x: x * x / math.pi),
    (lambda r: t.Num(r) ** Fraction(1, 3), lambda x: x**3),
    (lambda r: t.op("exp", _times(r, t.E)), lambda x: math.log(x) / math.e),
    (lambda r: r - 1 / t.E, lambda x: x + 1 / math.e),
]


def _times(r: Fraction, constant: t.Expr) -> t.Expr:
    return constant if r == 1 else t.Num(r) * constant


def _over(r: Fraction, constant: t.Expr) -> t.Expr:
    return r.numerator / _times(Fraction(r.denominator), constant)


def _plus(constant: t.Expr, r: Fraction) -> t.Expr:
    return constant + r if r > 0 else constant - -r


def closed_forms(x: float, tolerance: float) -> Iterator[t.Expr]:
    """Simple constants within about this relative distance of x, rationals first."""
    if not 1e-12 < abs(x) < 1e12:
        return
    if math.isclose(near := Fraction(x).limit_denominator(MAX_HEIGHT), x, rel_tol=tolerance):
        yield t.Num(near)
        return
    for form, needed in FORMS:
        r = Fraction(target := needed(abs(x))).limit_denominator(MAX_HEIGHT)
        if 0 < abs(r.numerator) <= MAX_HEIGHT and math.isclose(r, target, rel_tol=tolerance):
            yield form(r) if x > 0 else -form(r)
    if math.isclose(near := Fraction(x).limit_denominator(1000), x, rel_tol=tolerance):
        yield t.Num(near)


def rounded(x: Fraction, digits: int, direction: Callable[[Fraction], int] = round) -> Fraction:
    """To this many significant digits."""
    if not x:
        return x
    exponent = math.floor(math.log10(abs(x.numerator)) - math.log10(x.denominator))
    unit = Fraction(10) ** (exponent + 1 - digits)
    return direction(x / unit) * unit


def simplest_fraction(low: Fraction, high: Fraction) -> Fraction:
    """The one with the least denominator in [low, high]."""
    if high < 0:
        return -simplest_fraction(-high, -low)
    if (whole := max(math.ceil(low), 0)) <= high:
        return Fraction(whole)
    return whole - 1 + 1 / simplest_fraction(1 / (high - whole + 1), 1 / (low - whole + 1))


def exact_between(a: float, b: float) -> t.Expr | None:
    """The simplest constant in the interval, if it is too simple to lie there by chance."""
    low, high = sorted((a, b))
    if low <= 0 <= high:
        return t.expression(0)
    if high < 0:
        found = exact_between(-high, -low)
        return found and (t.Num(-found.value) if isinstance(found, t.Num) else -found)
    if not 1e-12 < low < 1e12:
        return None
    ranked = []
    for rank, (form, needed) in enumerate([(t.Num, lambda x: x), *FORMS]):
        r = simplest_fraction(*sorted(Fraction(needed(x)) for x in (low, high)))
        cost = math.log(max(abs(r.numerator), 1) * r.denominator) + 1.3 * min(rank, 2) + rank / 20
        tall = rank and max(abs(r.numerator), r.denominator) > MAX_HEIGHT
        ranked.append((math.inf if tall or not r else cost, rank, form, r))
    cost, _, form, r = min(ranked, key=lambda each: each[:2])
    return form(r) if cost < 0.58 * math.log(high / max(high - low, 1e-15 * high)) + 0.8 else None


def exact_near(x: float, tolerance: float) -> list[t.Expr]:
    """The constants that `exact_between` gives within this tolerance, the simplest first."""
    reaches = (each * max(abs(x), 1) for each in (1e-3, 1e-5, 1e-8, 1e-12) if each <= tolerance)
    found = (exact_between(x - reach, x + reach) for reach in reaches)
    return [each for each in dict.fromkeys(found) if each is not None]
