"""Terms at many points at once, each value as a sign and the logarithm of its magnitude.

So 10^(10^9) is in range, and 1 - 10^-90 differs from 1. It is all in floats, and only guides.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from math import log
from typing import Any

import numpy as np

from lzproofs.verify.kernel.ring import cancel
from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula

Magnitude = tuple[Any, Any]
"""Arrays of signs, and of logarithms: -inf for 0, and nan where there is no value."""

TIE = 1e-13  # the relative difference of two logarithms that are taken to be equal
NODES, EXACT = 40, 4  # of a sum: the points from each end, and how many of them are plain terms
MAX_NESTING = 2
FAR = 80.0  # the logarithm of the number of terms that stands for infinity


def depth(node: t.Node) -> int:
    """How many sums and products stand within one another. A factorial is a product."""
    inner = max(map(depth, t.children(node)), default=0)
    counts = isinstance(node, t.Op) and node.name in ("factorial", "binomial")
    return max(inner, 1) if counts else inner + isinstance(node, t.Big)


def of_float(x: Any) -> Magnitude:
    return np.sign(x), np.log(np.abs(x))


def to_float(x: Magnitude) -> Any:
    return x[0] * np.exp(x[1])


def plus(x: Magnitude, y: Magnitude) -> Magnitude:
    high, gap = np.maximum(x[1], y[1]), -np.abs(x[1] - y[1])
    gap = np.where(high == -np.inf, -np.inf, gap)
    opposed = x[0] * y[0] < 0
    near = opposed & (gap > -0.7)
    rest = np.log1p(np.where(opposed, -1, 1) * np.exp(gap))
    size = high + np.where(near, np.log(-np.expm1(gap)), rest)
    size = np.where(near & (-gap <= TIE * np.abs(high)), -np.inf, size)
    return np.where(size == -np.inf, 0, np.where(x[1] >= y[1], x[0], y[0])), size


def minus(x: Magnitude, y: Magnitude) -> Magnitude:
    return plus(x, (-y[0], y[1]))


def choose(condition: Any, x: Magnitude, y: Magnitude) -> Magnitude:
    return np.where(condition, x[0], y[0]), np.where(condition, x[1], y[1])


def _power(x: Magnitude, y: Magnitude) -> Magnitude:
    exponent = to_float(y)
    whole = np.abs(exponent - np.round(exponent)) < 1e-9
    odd = whole & (np.round(exponent) % 2 == 1)
    size = np.where(y[0] == 0, 0.0, exponent * x[1])
    size = np.where((x[0] < 0) & ~whole | (size == np.inf), np.nan, size)
    return np.where(size == -np.inf, 0, np.where(odd, x[0], 1)), size


def _floor(x: Magnitude) -> Magnitude:
    return choose(x[1] < 25, of_float(np.floor(to_float(x) + 1e-12 * np.exp(x[1]))), x)


def _negative(x: Magnitude) -> Magnitude:
    return -x[0], x[1]


def _factorial(x: Magnitude) -> Magnitude:
    n = np.maximum(to_float(x), 1)
    return np.ones_like(n), n * np.log(n) - n + np.log(2 * np.pi * n) / 2 + 1 / (12 * n)


OPERATIONS: dict[str, Any] = {
    "+": plus,
    "-": minus,
    "neg": _negative,
    "*": lambda x, y: (x[0] * y[0], x[1] + y[1]),
    "/": lambda x, y: (x[0] * y[0], np.where(y[0] == 0, np.nan, x[1] - y[1])),
    "^": _power,
    "sqrt": lambda x: (x[0], np.where(x[0] < 0, np.nan, x[1] / 2)),
    "log": lambda x: of_float(np.where(x[0] > 0, x[1], np.nan)),
    "exp": lambda x: (np.ones_like(x[1]), to_float(x)),
    "abs": lambda x: (np.abs(x[0]), x[1]),
    "min": lambda x, y: choose(minus(x, y)[0] < 0, x, y),
    "max": lambda x, y: choose(minus(x, y)[0] > 0, x, y),
    "floor": _floor,
    "ceil": lambda x: _negative(_floor(_negative(x))),
    "factorial": _factorial,
    "sin": lambda x: choose(x[1] < -20, x, of_float(np.sin(to_float(x)))),
    "cos": lambda x: of_float(np.cos(to_float(x))),
    "atan": lambda x: choose(x[1] < -20, x, of_float(np.arctan(to_float(x)))),
}


class Magnitudes:
    """The terms at some points. Raises `Refused` for a term that it cannot compute."""

    def __init__(self, values: Mapping[str, Magnitude]) -> None:
        self.values = dict(values)
        self.found: dict[Expr, Magnitude] = {}

    def of(self, term: Expr) -> Magnitude:
        if term not in self.found:
            with np.errstate(all="ignore"):
                self.found[term] = self._of(term)
        return self.found[term]

    def holds(self, formula: Formula) -> Any:
        match formula:
            case t.Compare(relation, left, right):
                sign, size = self.of(left - right)
                allowed = {"<": sign < 0, "==": sign == 0, ">": sign > 0}
                truth = allowed[relation] if relation in allowed else ~allowed[t.NEGATED[relation]]
                return truth & ~np.isnan(size)
            case t.And(parts):
                return reduce(np.logical_and, map(self.holds, parts), np.True_)
            case t.Or(parts):
                return reduce(np.logical_or, map(self.holds, parts), np.False_)
            case t.Not(part):
                return ~self.holds(part)
            case t.Implies(premise, conclusion):
                return ~self.holds(premise) | self.holds(conclusion)
            case t.ForAll(variables, body):  # At a few indices. A proof will tell the rest.
                names = [each.name for each in variables]
                places = (t.substitute(body, dict.fromkeys(names, each)) for each in (1, 2, 5))
                return self.holds(t.And(tuple(places)))
        return np.True_

    def _of(self, term: Expr) -> Magnitude:
        match term:
            case t.Num(value) if value:
                size = log(abs(value.numerator)) - log(value.denominator)
                return np.float64(1 if value > 0 else -1), np.float64(size)
            case t.Num():
                return of_float(0.0)
            case t.Const(name):
                return of_float({"pi": np.pi, "E": np.e}.get(name, np.nan))
            case t.Var(name):
                return self.values[name]
            case t.Op("binomial", (n, k)):
                top, first, second = (t.op("factorial", each) for each in (n, k, n - k))
                return self.of(top / (first * second))
            case t.Op(name, args):
                return OPERATIONS[name](*map(self.of, args))
            case t.If(condition, then, otherwise):
                return choose(self.holds(condition), self.of(then), self.of(otherwise))
            case t.Big("sum") if depth(term) <= MAX_NESTING:
                return self._sum(term)
            case t.Big("prod"):
                logarithms = replace(term, kind="sum", body=t.op("log", term.body))
                return self.of(t.op("exp", logarithms))
        raise Refused("it has no formula")

    def _sum(self, big: t.Big) -> Magnitude:
        """The first terms from each end, and then the midpoint rule in the logarithm of j."""
        j = t.Var(t.fresh_name("j", self.values))
        places, count = [big.low + j - 1], (np.float64(1), np.float64(FAR))
        if big.high != t.INFINITY:
            places, count = [*places, big.high - j + 1], self.of((big.high - big.low + 1) / 2)
        shape = np.broadcast_shapes((1,), *(np.shape(each[1]) for each in self.values.values()))
        number = np.arange(NODES).reshape(-1, *[1] * len(shape))
        reach = np.where(count[0] > 0, count[1], -np.inf) + np.zeros(shape)
        start = log(EXACT + 0.5)
        step = np.maximum(np.logaddexp(reach, log(0.5)) - start, 0) / (NODES - EXACT)
        at = np.where(number < EXACT, np.log(number + 1), start + (number - EXACT + 0.5) * step)
        share = np.clip(np.exp(reach) - number, 0, 1)
        weight = np.where(number < EXACT, np.log(share), at + np.log(step))
        inside, total = Magnitudes(self.values | {j.name: (np.ones_like(at), at)}), of_float(0.0)
        for place in places:
            sign, size = inside.of(_tidy(t.substitute(big.body, {big.index: place})))
            size = np.where(weight == -np.inf, -np.inf, size + weight)
            top = np.max(size, axis=0)
            part = of_float(np.sum(sign * np.exp(size - np.where(top == -np.inf, 0, top)), axis=0))
            total = plus(total, (part[0], part[1] + top))
        return total


def _tidy(term: Expr) -> Expr:
    """With T - (T - j) as j, which floats would lose."""
    term = t.rebuild(term, lambda part: _tidy(part) if isinstance(part, Expr) else part)
    plain = all(
        isinstance(each, t.Var | t.Num) or getattr(each, "name", "") in ("+", "-")
        for each in t.walk(term)
    )
    with suppress(Refused):
        return cancel(term) if plain else term
    return term
