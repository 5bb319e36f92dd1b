"""Expressions as ratios of polynomials in their atoms: variables, logarithms, sums and so on.

Fractional powers of one atom are whole powers of one generator, so x - 1 has the factor
sqrt(x) - 1, and exp(x) is the square of exp(x/2). Wherever a term is defined, its normal form
is defined too, and equal to it.
"""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cached_property, reduce
from math import lcm
from operator import add, mul
from typing import cast

from flint import fmpq_mpoly, fmpq_mpoly_ctx

from lzproofs.verify.kernel.balls.numbers import fraction, rational
from lzproofs.verify.kernel.functions import ONE, ZERO
from lzproofs.verify.kernel.terms import defined, implies, memoized, standard, with_standard_index
from lzproofs.verify.kernel.theorems import Sequent, require, step
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.limits import ARITHMETIC, MAX_BITS
from lzproofs.verify.language.printing import to_text
from lzproofs.verify.language.tree import Expr, N, Node, Num, Op

MAX_POWER, MAX_ROOT, MAX_DEGREE, MAX_TERMS = 64, 24, 200, 600

Ratio = tuple[fmpq_mpoly, fmpq_mpoly]
Factors = tuple[tuple[Expr, int], ...]
Term = tuple[Fraction, list[tuple[Expr, Fraction]]]


def total(parts: Iterable[Expr]) -> Expr:
    terms = [part for part in parts if part != ZERO]
    if len(terms) > 24:  # Keeps long sums shallow.
        return total(terms[: len(terms) // 2]) + total(terms[len(terms) // 2 :])
    return reduce(_plus, terms) if terms else ZERO


def _plus(left: Expr, right: Expr) -> Expr:
    if isinstance(right, Num) and right.value < 0:
        return left - -right.value
    return left - right.args[0] if isinstance(right, Op) and right.name == "neg" else left + right


def product(parts: Iterable[Expr]) -> Expr:
    kept = [part for part in parts if part != ONE]
    return reduce(mul, kept) if kept else ONE


def scaled(coefficient: Fraction, parts: Iterable[Expr], below: Iterable[Expr] = ()) -> Expr:
    """coefficient * parts / below, written plainly."""
    top = product([t.expression(abs(coefficient.numerator)), *parts])
    bottom = product([t.expression(coefficient.denominator), *below])
    if isinstance(top, Num) and isinstance(bottom, Num):
        return Num(top.value / bottom.value * (-1 if coefficient < 0 else 1))
    value = top if bottom == ONE else top / bottom
    return -value if coefficient < 0 else value


def raised(base: Expr, power: Fraction | int) -> Expr:
    """base^power, merged into the base if that is itself a root or an exponential."""
    inner, exponent = as_power(base)
    if exponent.denominator > 1 or (isinstance(inner, Op) and inner.name == "exp"):
        base, power = inner, exponent * power
    if power == 0:
        return ONE
    if isinstance(base, Op) and base.name == "exp":
        coefficient, rest = content(base.args[0])
        argument = scaled(coefficient * power, [rest])
        return t.E if argument == ONE else t.op("exp", argument)
    return base if power == 1 else t.op("sqrt", base) if power == 0.5 else base**power


def content(node: Expr) -> tuple[Fraction, Expr]:
    """The numerical factor of a product, and the rest."""
    match node:
        case Num(value):
            return value, ONE
        case Op("neg", (operand,)):
            coefficient, rest = content(operand)
            return -coefficient, rest
        case Op("*", (left, right)):
            (a, x), (b, y) = content(left), content(right)
            return a * b, product([x, y])
        case Op("/", (left, right)):
            (a, x), (b, y) = content(left), content(right)
            if b:
                return a / b, x if y == ONE else x / y
    return Fraction(1), node


@memoized
def as_power(node: Expr) -> tuple[Expr, Fraction]:
    """The node as base^exponent, with a small rational exponent."""
    match node:
        case t.Const("E"):
            return t.op("exp", 1), Fraction(1)
        case Op("sqrt", (base,)):
            return base, Fraction(1, 2)
        case Op("^", (base, Num(power))) if _small(power):
            return base, power
        case Op("exp", (argument,)):
            power, rest = content(argument)
            if _small(power):
                return t.op("exp", rest), power
            if power < 0:
                return t.op("exp", scaled(-power, [rest])), Fraction(-1)
    return node, Fraction(1)


def _small(power: Fraction) -> bool:
    return abs(power.numerator) <= MAX_POWER and power.denominator <= MAX_ROOT


def is_arithmetic(node: Node) -> bool:
    return isinstance(node, Num) or (isinstance(node, Op) and node.name in ARITHMETIC)


def _is_atom(node: Expr) -> bool:
    return not is_arithmetic(node) and as_power(node) == (node, 1)


def generators(node: Expr) -> Iterator[tuple[Expr, int]]:
    """The atoms and radicands beneath the arithmetic, with the orders of their roots."""
    base, power = as_power(node)
    if is_arithmetic(node):
        for arg in getattr(node, "args", ()):
            yield from generators(arg)
    elif _is_atom(base):
        yield base, power.denominator
    else:
        if power.denominator > 1:
            yield base, power.denominator
        yield from generators(base)


@memoized
def _order(node: Expr) -> tuple[int, str]:
    return -len(text := to_text(node)), text


class Ring:
    """One expression as `top`/`bottom`, in lowest terms."""

    def __init__(self, node: Expr) -> None:
        node = _with_canonical_atoms(node)
        self.roots: dict[Expr, int] = {}
        for base, order in generators(node):
            self.roots[base] = lcm(self.roots.get(base, 1), order)
        self.bases = sorted(self.roots, key=_order)  # A radicand comes before its own atoms.
        self.context = fmpq_mpoly_ctx.get(("g", max(1, len(self.bases))), "lex")
        self.symbols = dict(zip(self.bases, self.context.gens(), strict=False))
        self.one = self.context.constant(1)
        ratio = self._ratio(node)
        for position, base in enumerate(self.bases):
            if not _is_atom(base):
                top, bottom = (self._reduced(each, position) for each in ratio)
                ratio = self._lowest(top[0] * bottom[1], top[1] * bottom[0])
        self.top, self.bottom = ratio

    def _lowest(self, top: fmpq_mpoly, bottom: fmpq_mpoly) -> Ratio:
        size, degree = len(top) + len(bottom), max(top.total_degree(), bottom.total_degree())
        require(not bottom.is_zero(), "it divides by zero")
        require(size <= MAX_TERMS and degree <= MAX_DEGREE, "it is too large to expand")
        common = top.gcd(bottom) * bottom.leading_coefficient()
        return top / common, bottom / common

    def _power(self, ratio: Ratio, power: int) -> Ratio:
        top, bottom = ratio if power >= 0 else ratio[::-1]
        require(abs(power) <= 8 or max(len(top), len(bottom)) <= 4, "it is too large to expand")
        bits = max(each.height_bits() for each in (*top.coeffs(), *bottom.coeffs()))
        require(bits * abs(power) <= MAX_BITS, "a coefficient is too large")
        return self._lowest(top ** abs(power), bottom ** abs(power))

    def _ratio(self, node: Expr) -> Ratio:
        match node:
            case Num(value):
                return self.context.constant(rational(value)), self.one
            case Op("neg", (operand,)):
                top, bottom = self._ratio(operand)
                return -top, bottom
            case Op("+" | "-" | "*" | "/" as sign, (left, right)):
                (a, b), (c, d) = self._ratio(left), self._ratio(right)
                if sign in "+-":
                    return self._lowest(a * d + b * c if sign == "+" else a * d - b * c, b * d)
                return self._lowest(a * c, b * d) if sign == "*" else self._lowest(a * d, b * c)
        base, power = as_power(node)
        if power.denominator == 1 and not _is_atom(base):
            return self._power(self._ratio(base), int(power))
        return self._power((self.symbols[base], self.one), int(power * self.roots[base]))

    def by_power(self, polynomial: fmpq_mpoly, position: int) -> dict[int, fmpq_mpoly]:
        groups: dict[int, dict] = {}
        for powers, coefficient in polynomial.terms():
            rest = (*powers[:position], 0, *powers[position + 1 :])
            groups.setdefault(int(powers[position]), {})[rest] = coefficient
        return {power: self.context.from_dict(group) for power, group in groups.items()}

    def _reduced(self, polynomial: fmpq_mpoly, position: int) -> Ratio:
        """With root^order replaced by the radicand."""
        base = self.bases[position]
        order, groups = self.roots[base], self.by_power(polynomial, position)
        if not (most := max(groups, default=0) // order):
            return polynomial, self.one
        (top, bottom), root = self._ratio(base), self.symbols[base]
        terms = (
            part * root ** (k % order) * top ** (k // order) * bottom ** (most - k // order)
            for k, part in groups.items()
        )
        return reduce(add, terms), bottom**most

    @cached_property
    def factored(self) -> tuple[Fraction, list[tuple[fmpq_mpoly, int]]]:
        """A number, and irreducible factors with their powers, negative below the line."""
        (above, upper), (below, lower) = self.top.factor(), self.bottom.factor()
        found = [(f, int(k)) for f, k in upper] + [(f, -int(k)) for f, k in lower]
        return fraction(above / below), found

    def terms(self, polynomial: fmpq_mpoly) -> Iterator[Term]:
        for powers, coefficient in polynomial.terms():
            pairs = reversed(list(zip(self.bases, powers, strict=False)))
            parts = [(base, Fraction(int(k), self.roots[base])) for base, k in pairs if k]
            yield fraction(coefficient), parts

    def monomials(self, polynomial: fmpq_mpoly) -> Iterator[Expr]:
        for coefficient, powers in self.terms(polynomial):
            yield scaled(coefficient, [raised(*each) for each in powers])

    def tree(self, polynomial: fmpq_mpoly) -> Expr:
        return total(self.monomials(polynomial))


ring = memoized(Ring)


@memoized
def _with_canonical_atoms(node: Expr) -> Expr:
    if is_arithmetic(node):
        return t.rebuild(node, _with_canonical_atoms)
    quantifies = isinstance(node, t.If) and any(isinstance(x, t.ForAll) for x in t.walk(node))
    if quantifies or isinstance(node, t.Binder):  # A normal body might have more values.
        return standard(node)
    node = t.rebuild(node, cancel)
    return t.rebuild(with_standard_index(node), cancel) if isinstance(node, t.Big) else node


@memoized
def factors(node: Expr) -> tuple[Fraction, Factors]:
    """A number, and irreducible factors with their powers, which are negative below the line."""
    coefficient, polynomials = ring(node).factored
    found = [(ring(node).tree(each), power) for each, power in polynomials]
    return coefficient, tuple(sorted(found, key=lambda f: _order(f[0]), reverse=True))


def assemble(coefficient: Fraction | int, parts: Iterable[tuple[Expr, int]]) -> Expr:
    """The inverse of `factors`."""
    parts = list(parts)
    above = [raised(part, power) for part, power in parts if power > 0]
    below = [raised(part, -power) for part, power in parts if power < 0]
    return scaled(Fraction(coefficient), above, below)


@memoized
def cancel(node: N) -> N:
    """A normal form that uses arithmetic alone, and so needs no hypothesis."""
    if isinstance(node, Num | t.Var):
        return node
    if isinstance(node, Expr):
        return cast(N, assemble(*factors(node)))
    return t.rebuild(node, cancel)


@step
def normalise(term: Expr) -> Sequent:
    """A term that is defined equals its normal form."""
    return [], implies([defined(term)], t.compare(term, "==", cancel(term)))
