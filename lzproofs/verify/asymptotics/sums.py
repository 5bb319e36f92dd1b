"""Expansions of sums and products whose range grows.

If F(i) - F(i - 1) = f(i) + O(r(i)), then f sums to F, up to a constant and the sum of O(r). We
build F term by term, checking each difference by expansion. This is comparison with an integral
(Stolz and Cesàro), and its further terms are those of Euler and Maclaurin.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import sympy

from lzproofs.verify.asymptotics.constants import Constants, UnknownSign
from lzproofs.verify.asymptotics.monomials import VARIABLE, Monomial, logarithm
from lzproofs.verify.asymptotics.series import NoExpansion, Scale, Series
from lzproofs.verify.evaluation.floatless import applied, expanded, hidden, substituted
from lzproofs.verify.language import tree as t

if TYPE_CHECKING:
    from lzproofs.verify.asymptotics.expansion import Expander

LOG_DEPTH = 5
MAX_HEAD = 1000  # terms written out in a constant


class Total(sympy.Function):
    """Total(body, index, low, high). SymPy's own Sum gives a reversed range a value.

    SymPy doesn't know that the index is bound, so a part of the body may leave the sum only if it
    is free of the index.
    """

    is_real = True


class Product(sympy.Function):
    is_real = True


def fixed_ranges(constant: sympy.Expr, constants: Constants) -> sympy.Expr:
    """The constant, with a symbol in place of each sum or product."""
    if isinstance(constant, Total | Product):
        body, index, low, high = constant.args
        series = high is sympy.oo and isinstance(constant, Total)
        if series and (known := _known_constant(body, index, low)) is not None:
            return known
        try:
            end = t.INFINITY if high is sympy.oo else constants.tree(high)
            kind = "sum" if isinstance(constant, Total) else "prod"
            formula = t.Big(kind, constants.tree(body), index.name, constants.tree(low), end)
        except NoExpansion:
            return constants.number(constant, None)
        filled = high is sympy.oo or (high - low).is_nonnegative
        positive = filled and kind == "sum" and _is_positive(body, index, low, constants)
        return constants.number(constant, formula, bool(positive))
    if not constant.has(Total, Product):
        return constant
    return applied(constant.func, *(fixed_ranges(arg, constants) for arg in constant.args))


def _known_constant(body: sympy.Expr, index: sympy.Symbol, low: sympy.Expr) -> sympy.Expr | None:
    """The sum of 1/i², 1/i⁴, ..., which SymPy knows as a multiple of a power of π."""
    base, power = body.as_base_exp()
    if (
        base == index
        and power.is_even
        and -20 <= power < 0
        and low.is_Integer
        and 0 < low < MAX_HEAD
    ):
        return sympy.zeta(-power) - sympy.Add(*(body.subs(index, i) for i in range(1, low)))
    return None


def _is_positive(
    body: sympy.Expr, index: sympy.Symbol, low: sympy.Expr, constants: Constants
) -> bool:
    try:
        start = t.compare(t.Var(index.name), ">=", constants.tree(low))
        claim = t.compare(constants.tree(body), ">", 0)
    except NoExpansion:
        return False
    named = t.free_variables(claim) | t.free_variables(start) <= {index.name, *constants.symbols}
    return named and constants.proves(claim, (t.Variable(index.name, integer=True),), (start,))


def expand_range(node: Total | Product, expand: "Expander") -> Series:
    body, index, low, high = node.args
    if _is_empty(low, high, expand):
        return expand.scale.term(int(isinstance(node, Product)))
    if (high - low).is_Integer and high - low < 20:
        terms = [substituted(body, {index: low + step}) for step in range(high - low + 1)]
        return expand(sympy.Mul(*terms) if isinstance(node, Product) else sympy.Add(*terms))
    if isinstance(node, Product):
        return _product(body, index, low, high, expand)
    body = _without_moving_start(body, index, low, high, expand)
    if parts := _cut_at_corner(body, index, low, high, expand):
        return expand(parts[0]) + expand(parts[1])
    total = expand.scale.term(0)
    for factor, *piece in (pieces := list(_separated(body, index, low, high, expand.variable))):
        total += expand(factor) * _sum(*piece, expand=expand)
    return total if pieces else _by_mean_value(node, expand)


def _is_empty(low: sympy.Expr, high: sympy.Expr, expand: "Expander") -> bool:
    """If not, a range that moves has a length of at least 0, as F(high) - F(low - 1) needs."""
    length = high - low + 1
    if high is sympy.oo or not (low.has(expand.variable) or high.has(expand.variable)):
        return False
    try:
        return expand(length).sign() <= 0
    except UnknownSign:
        fixed = length.free_symbols <= set(expand.constants.symbols.values())
        if fixed and expand.constants.proves(t.compare(expand.constants.tree(length), ">=", 0)):
            return False
        raise


def _indices_around(part: sympy.Expr, body: sympy.Expr) -> set[sympy.Symbol]:
    """The indices of the sums and products within `body` that hold the part."""
    return {inner.args[1] for inner in body.atoms(Total, Product) if inner.args[0].has(part)}


def _without_moving_start(
    body: sympy.Expr, index: sympy.Symbol, low: sympy.Expr, high: sympy.Expr, expand: "Expander"
) -> sympy.Expr:
    """In a term, write a product from i + 1 to T as a product up to T over one up to i."""
    for product in body.atoms(Product):
        factor, inner, start, end = product.args
        first = substituted(start, {index: low})
        plain = (start - index).is_Integer and not factor.has(index, expand.variable)
        in_order = not end.has(index) and (end - (start - index + high) + 1).is_nonnegative
        if plain and in_order and _is_positive(factor, inner, first, expand.constants):
            quotient = Product(factor, inner, first, end) / Product(factor, inner, first, start - 1)
            body = substituted(body, {product: quotient})
    return body


def _cut_at_corner(
    body: sympy.Expr, index: sympy.Symbol, low: sympy.Expr, high: sympy.Expr, expand: "Expander"
) -> tuple[Total, Total] | None:
    """A sum over min(1, √(log T / i)) and its like, as two sums that meet where the cases do."""
    for corner in body.atoms(sympy.Min, sympy.Max):
        if len(corner.args) != 2 or not corner.has(expand.variable) or high is sympy.oo:
            continue
        if corner.has(*_indices_around(corner, body)):
            continue
        a, b = corner.args
        scale, rest = sympy.expand_power_base(a / b).as_independent(index, as_Add=False)
        base, power = rest.as_base_exp()
        if (
            base == index
            and power.is_Rational
            and index.is_positive
            and (a.is_positive or b.is_positive)
        ):
            # a = b here, and a/b is monotone.
            edge = applied(sympy.floor, applied(sympy.Pow, scale, -1 / power))
            if (
                expand(scale).sign() > 0
                and expand(edge - low).sign() > 0 < expand(high - edge).sign()
            ):
                before, after = (a, b) if (power > 0) == isinstance(corner, sympy.Min) else (b, a)
                return (
                    Total(substituted(body, {corner: before}), index, low, edge),
                    Total(substituted(body, {corner: after}), index, edge + 1, high),
                )
    return None


def _by_mean_value(node: Total, expand: "Expander") -> Series:
    """The mean of continuous terms is their value at some real index within the range."""
    body, index, low, high = node.args
    jumps = (sympy.floor, sympy.ceiling, sympy.factorial, sympy.binomial, Total, Product)
    if high is sympy.oo or body.has(*jumps):
        raise NoExpansion("a sum whose terms mix the index with the variable that grows")
    if expand(high - low + 1).sign() <= 0:
        return expand.scale.term(0)
    share = expand.constants.oscillation(node, 1, "some number in [0, 1]", expand.scale.term(0))
    return expand(high - low + 1) * expand(substituted(body, {index: low + share * (high - low)}))


def _separated(
    body: sympy.Expr, index: sympy.Symbol, low: sympy.Expr, high: sympy.Expr, variable: sympy.Symbol
) -> Iterator[tuple[sympy.Expr, ...]]:
    """The sum as Σ factor · Σ term, where no term holds the variable; nothing if it can't be."""
    factor, term = body.as_independent(index, as_Add=False)
    if not term.has(variable):
        yield factor, term, index, low, high
        return
    opened = expanded(body)
    pieces = [part.as_independent(index, as_Add=False) for part in sympy.Add.make_args(opened)]
    if high is not sympy.oo and not any(term.has(variable) for _, term in pieces):
        yield from ((factor, term, index, low, high) for factor, term in pieces)
        return
    shifted = sympy.Symbol(index.name, integer=True)
    bound = {inner.args[1] for inner in term.atoms(Total, Product)}
    for part in sympy.preorder_traversal(term):  # A new index, such as T - i, may separate it.
        if not part.is_Add:
            continue
        offset, rest = part.as_independent(index, as_Add=True)
        offset = sympy.Add(*(each for each in sympy.Add.make_args(offset) if not each.has(*bound)))
        if (
            rest in (index, -index)
            and hidden(offset).is_integer
            and (rest == index or high is not sympy.oo)
        ):
            moved = substituted(body, {index: (shifted - offset) * rest / index})
            outer, inner = sympy.factor_terms(moved).as_independent(shifted, as_Add=False)
            if not inner.has(variable):
                ends = (
                    (low + offset, high + offset)
                    if rest == index
                    else (offset - high, offset - low)
                )
                yield outer, inner, shifted, *ends
                return


def _sum(
    body: sympy.Expr, index: sympy.Symbol, low: sympy.Expr, high: sympy.Expr, *, expand: "Expander"
) -> Series:
    variable, constants = expand.variable, expand.constants
    if not (low.has(variable) or high.has(variable)):
        return expand(Total(body, index, low, high))
    if _is_empty(low, high, expand):  # A shift may have set a fixed range in motion.
        return expand.scale.term(0)
    if body == 1 and high is not sympy.oo:
        return expand(high - low + 1)
    primitive = antidifference(expand.in_variable(index)(body), constants)
    converges = primitive.growth() < 0
    if high is sympy.oo and not converges:
        raise NoExpansion("a series that may diverge")
    top = expand.scale.term(0) if high is sympy.oo else primitive.at(expand(high))
    if low.has(variable):
        return top - primitive.at(expand(low - 1))
    if converges:
        return top + expand(Total(body, index, low, sympy.oo))
    return top + expand.scale.term(_offset(body, index, low, constants))


def _offset(
    body: sympy.Expr, index: sympy.Symbol, low: sympy.Expr, constants: Constants
) -> sympy.Expr:
    """The constant term of a divergent sum: Euler's γ > 0 for 1/i, and ζ(s) < 0 for 1/iˢ."""
    base, power = body.as_base_exp()
    known = base == index and low == 1 and power.is_Rational and -1 <= power < 0
    size = constants.number(("offset", body, index, low), None, bool(known))
    return -size if known and power > -1 else size


def _product(
    body: sympy.Expr, index: sympy.Symbol, low: sympy.Expr, high: sympy.Expr, expand: "Expander"
) -> Series:
    if body.has(expand.variable):
        if not hidden(body).is_positive:
            raise NoExpansion("a product whose factors may not be positive")
        return expand(Total(sympy.expand_log(applied(sympy.log, body)), index, low, high)).exp()
    primitive = antidifference(expand.in_variable(index)(body).log(), expand.constants)
    if high is sympy.oo and primitive.growth() >= 0:
        raise NoExpansion("a product that may diverge")
    top = expand.scale.term(0) if high is sympy.oo else primitive.at(expand(high))
    if low.has(expand.variable):
        return (top - primitive.at(expand(low - 1))).exp()
    positive = _is_positive(body, index, low, expand.constants)
    return top.exp().times(expand.constants.number(("factor", body, index, low), None, positive))


def antidifference(f: Series, constants: Constants) -> Series:
    """F, such that the sum of f up to T is F(T) plus a constant."""
    scale = f.scale
    for monomial, coefficient in f.terms:  # An oscillating term is known only by its size.
        if constants.moving(coefficient):
            f += scale.term(1, monomial).order()
    monomials = [monomial for monomial, _ in f.terms] + [f.error] * (f.error is not None)
    if any(each and constants.moving(each.formula(sympy.Dummy())) for each in monomials):
        raise NoExpansion("a sum of terms whose order oscillates")
    total = scale.term(0)
    for _ in range(scale.length):
        if not f.terms:
            break
        monomial, coefficient = f.leading
        primitive, difference = _primitive(monomial, scale)
        weight = coefficient / difference.leading[1]
        total, f = total + primitive.times(weight), f - difference.times(weight)
    return total if f.bound is None else total + _primitive(f.bound, scale)[0].order()


def _primitive(monomial: Monomial, scale: Scale) -> tuple[Series, Series]:
    """A function whose difference is a nonzero multiple of the monomial, to first order."""
    variable, one = scale.term(1, VARIABLE), scale.term(1)

    def difference(function: Series) -> Series:
        return function - function.at(variable - one)

    def candidates() -> Iterator[Series]:
        if monomial.powers:
            atom, power = monomial.dominant(scale.sign)
            if not isinstance(atom, int) and scale.compare(logarithm(atom), VARIABLE) >= 0:
                itself = scale.term(1, monomial)  # a geometric sum, or a steeper one
                yield itself if scale.sign(power) > 0 else itself.at(variable + one)
                return
        guess = monomial
        for depth in range(LOG_DEPTH):
            guess *= Monomial.of({depth: 1})
            if guess.powers:
                yield scale.term(1, guess * monomial / difference(scale.term(1, guess)).leading[0])

    for candidate in candidates():
        change = difference(candidate)
        if change.bound == monomial and change.sign():
            return candidate, change
    raise NoExpansion("a sum with no known expansion")
