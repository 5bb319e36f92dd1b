"""Weights whose sums are known. A sum is bounded by comparing each term with its weight.

Most sums in an analysis have their mass at one end, near one scale such as the horizon
1/(1 - gamma), or evenly over many scales, as the harmonic sum does.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations
from typing import cast

from lzproofs.verify.kernel.functions import ONE
from lzproofs.verify.kernel.ring import cancel
from lzproofs.verify.kernel.terms import has_value, standard
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import constant_value
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Op, compare, op
from lzproofs.verify.library import lemma, statement, term_of
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.sizes.network import terms_of

MAX_SCALES = 3
Show = Callable[[Scope, t.Formula], Theorem]


@dataclass(frozen=True)
class Weights:
    """Those of a lemma, with these values. Their sum is at most 1."""

    name: str
    values: tuple[tuple[str, t.Operand], ...]
    backwards: bool = False

    def _given(self, low: Expr, high: Expr) -> dict[str, t.Operand]:
        return dict(self.values, n=high if low == ONE and not self.backwards else high - low + 1)

    def at(self, low: Expr, high: Expr, index: Expr) -> Expr:
        big = _sum_in(cast(t.Implies, statement(self.name)).conclusion)
        place = high - index + 1 if self.backwards else index if low == ONE else index - low + 1
        return t.substitute(big.body, {**self._given(low, high), big.index: place})

    def total(self, scope: Scope, low: Expr, high: Expr, show: Show) -> tuple[t.Big, Theorem]:
        """Their sum over a range that is not empty, and the lemma's bounds on it."""
        cited = lemma(self.name, **self._given(low, high))
        cited = infer.cut(cited, [show(scope, x) for x in infer.ordered(scope.foreign(cited))])
        implication = cast(t.Implies, cited.conclusion)
        found = infer.tautology(implication.conclusion, cited, show(scope, implication.premise))
        big = _sum_in(found.conclusion)
        if low == ONE and not self.backwards:
            return big, found
        same = scope.knowing(found).apply("sum-renumbered", g=term_of(big), a=low, b=high)
        moved = _sum_in(t.conjuncts(same.conclusion)[self.backwards])
        return moved, infer.linear(
            infer.with_holes(found.conclusion, {standard(big): moved}), found, same
        )


def _sum_in(formula: t.Formula) -> t.Big:
    sides = t.children(t.conjuncts(formula)[0])
    return next(each for each in sides if isinstance(each, t.Big))


def power(exponent: Fraction) -> Weights:
    return Weights("power-weights", (("p", exponent),))


def peak(scale: Expr, slope: Fraction, backwards: bool = False) -> Weights:
    return Weights(
        "peak-weights", (("c", ONE if scale == ONE else 1 / scale), ("p", slope)), backwards
    )


def harmonic(scale: Expr, backwards: bool = False) -> Weights:
    return Weights("harmonic-weights", (("m", scale),), backwards)


def total(scope: Scope, mixture: list[Weights], big: t.Big, show: Show) -> tuple[t.Big, Theorem]:
    """The sum of several weights over the sum's range, and that it is at most their number."""
    (found, bound), *others = (each.total(scope, big.low, big.high, show) for each in mixture)
    theorems = [bound]
    for other, bound in others:
        values = (infer.linear(has_value(x), y) for x, y in ((found, theorems[-1]), (other, bound)))
        added = scope.knowing(*values).apply(
            "sum-added", g=term_of(found), h=term_of(other), a=big.low, b=big.high
        )
        found, theorems = _sum_in(added.conclusion), [*theorems, bound, added]
    return found, infer.linear(compare(found, "<=", len(mixture)), *theorems)


def scales(big: t.Big) -> list[tuple[Expr, bool]]:
    """Where the terms change their rate, as a count of at least 1, and if that is from the end."""
    found: dict[tuple[Expr, bool], None] = {}
    for scale, backwards in _scales(big):
        with suppress(Refused):
            if t.free_variables(scale := cancel(scale)) and big.index not in t.free_variables(
                scale
            ):
                found[op("max", op("abs", scale), 1), backwards] = None
    return list(found)[:MAX_SCALES]


def _scales(big: t.Big) -> Iterator[tuple[Expr, bool]]:
    yield big.low, False
    for node in t.walk(big.body):
        if not isinstance(node, Op) or big.index not in t.free_variables(node):
            continue
        x, y = node.args[0], node.args[-1]
        if node.name == "exp" or (node.name == "^" and big.index in t.free_variables(y)):
            for term in terms_of(y):
                factor, degree = _monomial(term, big)
                if degree:
                    rate = factor if node.name == "exp" else factor * (1 - x)
                    scale = 1 / rate if degree == 1 else op("abs", rate) ** (-1 / degree)
                    yield scale, _is_reflected(y, big)
        elif node.name in ("+", "min", "max"):
            parts = [_monomial(each, big) for side in node.args for each in terms_of(side)]
            for (a, p), (b, q) in combinations(parts, 2):
                if p != q:
                    yield (b / a) ** (1 / (p - q)), False


def _is_reflected(exponent: Expr, big: t.Big) -> bool:
    """Whether it depends on the distance to the last index."""
    pairs = (each.args for each in t.walk(exponent) if isinstance(each, Op) and each.name == "-")
    last = t.free_variables(big.high)
    return any(last & t.free_variables(x) and big.index in t.free_variables(y) for x, y in pairs)


def _monomial(term: Expr, big: t.Big) -> tuple[Expr, Fraction]:
    """What moves more slowly than a power is taken at the last index."""
    factor, degree = monomial(term, big.index)
    return t.substitute(
        factor, {big.index: big.low if big.high == t.INFINITY else big.high}
    ), degree


def monomial(term: Expr, name: str) -> tuple[Expr, Fraction]:
    """The term's leading part, as a factor times a power of the variable."""
    match term:
        case _ if name not in t.free_variables(term):
            return term, Fraction(0)
        case t.Var():
            return ONE, Fraction(1)
        case Op("*" | "/" as sign, args):
            (a, p), (b, q) = (monomial(each, name) for each in args)
            return op(sign, a, b), p + q if sign == "*" else p - q
        case Op("sqrt", (base,)):
            return monomial(base ** Fraction(1, 2), name)
        case Op("^", (base, exponent)) if (k := constant_value(exponent)) is not None:
            a, p = monomial(base, name)
            return a**k, p * k
        case Op("neg", (operand,)):
            return monomial(operand, name)
        case Op("+" | "-" | "max", args):
            return max((monomial(each, name) for each in args), key=lambda each: each[1])
    return term, Fraction(0)
