"""Laurent polynomials in opaque atoms, and one way to write each of them as a tree."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import reduce
from itertools import chain, groupby, permutations, product
from math import prod
from operator import add, mul
from typing import cast

from lzproofs.verify.kernel.functions import ONE, ZERO
from lzproofs.verify.kernel.terms import memoized, standard, with_standard_index
from lzproofs.verify.kernel.theorems import require
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.printing import to_text
from lzproofs.verify.language.tree import Expr, N

MAX_TERMS, MAX_NEST = 200, 8

Monomial = frozenset[tuple[Expr, int]]
Polynomial = dict[Monomial, Fraction]
Span = tuple[str, Expr, Expr]  # an index, and the ends of its range
UNIT: Monomial = frozenset()
ORDERED_BINDERS = ("vec", "max", "choice", "mean", "integral")

text = memoized(to_text)


def combined(parts: Iterable[tuple[Fraction | int, Polynomial]]) -> Polynomial:
    """The linear combination."""
    found: Polynomial = {}
    for scale, part in parts:
        for monomial, c in part.items():
            c = c if scale == 1 else scale * c
            found[monomial] = found[monomial] + c if monomial in found else c
    require(len(found) <= MAX_TERMS, "it is too large to expand")
    return {monomial: c for monomial, c in found.items() if c}


def times(*factors: Polynomial) -> Polynomial:
    def merged(first: Monomial, second: Monomial) -> Monomial:
        powers = dict(first)
        powers |= {x: powers.get(x, 0) + k for x, k in second}
        return frozenset(
            (x, min(k, 1) if is_indicator(x) and k > 0 else k) for x, k in powers.items() if k
        )

    def product(p: Polynomial, q: Polynomial) -> Polynomial:
        return combined((c, {merged(m, n): d}) for m, c in p.items() for n, d in q.items())

    return reduce(product, factors or [{UNIT: Fraction(1)}])


def is_indicator(atom: Expr) -> bool:
    return isinstance(atom, t.If) and (atom.then, atom.otherwise) == (ONE, ZERO)


def atom(node: Expr, power: int = 1) -> Polynomial:
    return {frozenset({(ordered(node), power)}): Fraction(1)}


def written(polynomial: Polynomial) -> Expr:
    def term(monomial: Monomial, c: Fraction) -> Expr:
        return reduce(
            mul,
            [x if k == 1 else x**k for x, k in monomial] + [t.Num(c)] * (c != 1 or not monomial),
        )

    terms = [term(*each) for each in polynomial.items()]
    return ordered(reduce(add, terms)) if terms else ZERO


def operands(node: Expr, sign: str) -> Iterator[Expr]:
    if isinstance(node, t.Op) and node.name == sign:
        yield from (each for part in node.args for each in operands(part, sign))
    else:
        yield node


def nest(
    node: Expr, outer: frozenset[str], taken: frozenset[str] = frozenset()
) -> tuple[list[Span], Expr]:
    """The finite sums around a term whose ends mention neither `outer` nor their own indices."""
    if not (isinstance(node, t.Big) and node.kind == "sum" and node.high != t.INFINITY):
        return [], node
    if outer & t.free_variables(node.low + node.high):
        return [], node
    taken |= t.free_variables(node)  # In another order, an index could capture an outer end's.
    node = t.with_index(node, t.fresh_name(node.index, outer | taken))
    spans, body = nest(node.body, outer | {node.index}, taken)
    return [(node.index, node.low, node.high), *spans], body


def summed(spans: Iterable[Span], body: Expr) -> Expr:
    return reduce(lambda term, span: t.Big("sum", term, *span), reversed(list(spans)), body)


@memoized
def ordered(node: N) -> N:
    """With terms, factors and nested sums in one order. The ends of every sum must be whole."""
    result: t.Node
    match node:
        case t.Op("+" | "*" as sign):
            parts = sorted(map(ordered, operands(node, sign)), key=_rank)
            result = reduce(lambda right, left: t.op(sign, left, right), reversed(parts))
        case t.Compare("==", left, right):
            result = t.Compare("==", *sorted((ordered(left), ordered(right)), key=text))
        case t.Op("abs", (inner,)):
            negated = reduce(add, map(_negated, operands(inner, "+")))
            result = t.op("abs", max(ordered(inner), ordered(negated), key=text))
        case t.Big() if len((found := nest(node, frozenset()))[0]) > 1:
            result = min(map(_in_this_order, _orders(*found)), key=text)
        case t.Big(high=high) if high != t.INFINITY:
            result = t.rebuild(with_standard_index(node), ordered)
        case t.Binder(kind) if kind in ORDERED_BINDERS:
            result = t.rebuild(with_standard_index(node), ordered)
        case t.Big() | t.Binder() | t.Implies() | t.ForAll():
            result = standard(node)
        case _:
            result = t.rebuild(node, ordered)
    return cast(N, result)


def _negated(term: Expr) -> Expr:
    parts = list(operands(term, "*"))
    c = -prod(each.value for each in parts if isinstance(each, t.Num))
    rest = [each for each in parts if not isinstance(each, t.Num)]
    return reduce(mul, rest + [t.expression(c)] * (c != 1 or not rest))


def _rank(node: Expr) -> tuple[bool, str]:
    return not isinstance(node, t.Num), text(node)


def _orders(spans: list[Span], body: Expr) -> Iterator[tuple[Expr, int]]:
    """The orders of summation that sort the indices by their roles, which no name affects."""
    require(len(spans) <= MAX_NEST, "too many sums are nested")

    def role(span: Span) -> str:
        marks = {index: t.Var("!" if index == span[0] else "?") for index, _, _ in spans}
        return text(span[1] + span[2] + ordered(t.substitute(body, marks)))

    alike = (permutations(group) for _, group in groupby(sorted(spans, key=role), role))
    for groups in product(*alike):
        yield summed(chain(*groups), body), len(spans)


def _in_this_order(sums: tuple[Expr, int]) -> Expr:
    node, count = sums
    if not count:
        return ordered(node)
    big = with_standard_index(cast(t.Big, node))
    return t.Big("sum", _in_this_order((big.body, count - 1)), big.index, big.low, big.high)
