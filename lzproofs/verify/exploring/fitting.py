"""Guessing a formula from a table of values. A guess is always checked afterwards.

The candidates are ratios of small polynomials, in the parameter or in its root, logarithm or power
of 2, which give the value, its square or its logarithm, perhaps times an irrational constant.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import reduce
from itertools import product
from operator import add

import numpy as np

from lzproofs.verify.evaluation import Undefined, Unsettled, enclose
from lzproofs.verify.language import tree as t

Change = tuple[Callable[[float], float], Callable[[t.Expr], t.Expr]]
SAME: Change = (lambda x: x, lambda x: x)
INNER: list[Change] = [
    SAME,
    (math.sqrt, lambda x: t.op("sqrt", x)),
    (math.log, lambda x: t.op("log", x)),
    (lambda x: 2.0**x, lambda x: t.expression(2) ** x),
    (math.exp, lambda x: t.op("exp", x)),
    (lambda x: x**x, lambda x: x**x),
    (lambda x: math.log(1 + x), lambda x: t.op("log", 1 + x)),
]
"""Of the parameter: how each is computed, and how it is written."""
OUTER: list[Change] = [
    SAME,
    (lambda y: y * y, lambda y: t.op("sqrt", y)),
    (math.log2, lambda y: t.expression(2) ** y),
    (math.log, lambda y: t.op("exp", y)),
    (lambda y: y * math.e, lambda y: _over(y, t.E)),
    (lambda y: y / math.pi, lambda y: t.PI * y),
]
"""Of the value: how each is computed, and how it is undone."""
DEGREES = sorted(product(range(3), repeat=2), key=sum)
MAX_COEFFICIENT = 24


def fits(name: str, xs: Sequence[Fraction], ys: Sequence[float], slack: float) -> Iterator[t.Expr]:
    """Those that meet every value within this relative slack, the simplest first."""
    x, seen = t.Var(name), set[t.Expr]()
    choices = product(DEGREES, enumerate(INNER), enumerate(OUTER))
    for degrees, (_, inner), (_, outer) in sorted(choices, key=_complexity):
        if sum(degrees) + 2 >= len(xs):  # Two values must be left over to test it.
            continue
        try:
            us, vs = [inner[0](float(each)) for each in xs], list(map(outer[0], ys))
        except (ValueError, OverflowError):
            continue
        for above, below in _ratios(us, vs, *degrees):
            term = _polynomial(above, inner[1](x))
            term = outer[1](term if below == [1] else term / _polynomial(below, inner[1](x)))
            if term not in seen and meets(term, name, xs, ys, slack):
                seen.add(term)
                yield term


def _over(term: t.Expr, factor: t.Expr) -> t.Expr:
    if isinstance(term, t.Op) and term.name == "/":
        return term.args[0] / (factor * term.args[1])
    return term / factor


def _complexity(choice: tuple) -> float:
    degrees, (inner, _), (outer, _) = choice
    return sum(degrees) + 1.5 * (bool(inner) + bool(outer)) + (inner + outer) / 100


def _ratios(us: list[float], vs: list[float], m: int, n: int) -> Iterator[tuple[list, list]]:
    """Whole coefficients, lowest degree first, for which P(u) − v·Q(u) is nearly 0."""
    rows = np.array(
        [
            [u**k for k in range(m + 1)] + [-v * u**k for k in range(n + 1)]
            for u, v in zip(us, vs, strict=True)
        ]
    )
    if not np.isfinite(rows).all():
        return
    null = np.linalg.svd(rows / np.abs(rows).max(axis=1, keepdims=True))[2][-1]
    null *= np.sign(np.polyval(null[:m:-1], us[-1])) / np.abs(null).max()
    for scale in range(1, MAX_COEFFICIENT + 1):
        whole = [round(each) for each in null * scale]
        if whole[-1] and np.abs(null * scale - whole).max() < 0.15 and math.gcd(*whole) == 1:
            yield whole[: m + 1], whole[m + 1 :]


def _polynomial(coefficients: list[int], u: t.Expr) -> t.Expr:
    """With its positive terms first, and otherwise from the highest degree down."""

    def term(size: int, degree: int) -> t.Expr:
        power = u if degree == 1 else u**degree
        return t.expression(size) if not degree else power if size == 1 else size * power

    terms = [*enumerate(coefficients)][::-1]
    positive = [term(c, k) for k, c in terms if c > 0]
    negative = [term(-c, k) for k, c in terms if c < 0]
    first = reduce(add, positive) if positive else -negative.pop(0) if negative else t.expression(0)
    return reduce(lambda total, each: total - each, negative, first)


def meets(
    term: t.Expr, name: str, xs: Sequence[Fraction], ys: Sequence[float], slack: float
) -> bool:
    try:
        values = (float(enclose(term, {name: t.Num(each)})) for each in xs)
        return all(
            math.isclose(a, b, rel_tol=slack, abs_tol=1e-12)
            for a, b in zip(values, ys, strict=True)
        )
    except (Undefined, Unsettled):
        return False
