"""Proofs of the lemmas on regrouping a series, on its tails, and on odd and even power series."""

from functools import partial
from typing import cast

from lzproofs.verify.kernel.functions import ONE, ZERO
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare
from lzproofs.verify.library import term_of
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.estimates import termwise
from lzproofs.verify.provers.derivation.schemas import schema
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.derivation.sequence_limits import every, for_large, past, tends
from lzproofs.verify.provers.lemmas.elementary import by, so
from lzproofs.verify.provers.lemmas.limit_tactics import OO, SERIES, a, b, i, m, n, s
from lzproofs.verify.provers.lemmas.tactics import (
    assuming,
    call,
    cite,
    f,
    fact,
    follows,
    g,
    inductively,
    over,
)

j, k, w, x = map(t.Var, "jkwx")


def _block(length: Expr, place: Expr) -> t.Big:
    return t.Big("sum", call("f", a + length * place + k), "k", ZERO, length - 1)


@assuming
def sum_blocks(scope: Scope, goal: Formula) -> Theorem:
    def last_block(inner: Scope, n: Expr) -> list[Theorem]:
        start, here = a + m * n, inner.given(begun := compare(n, ">=", 0))
        here = here.knowing(schema(here, "m >= 1 and n >= 0 implies m*n >= 0", m=m, n=n))
        value = cite(here, "sum-equal", f=f, g=f, a=a, b=start + m - 1)
        split = cite(here, "sum-split", value, f=f, a=a, b=start + m - 1, m=start - 1)
        terms = {"f": term_of(_block(m, n)), "g": f, "a": 0, "b": m - 1, "m": start}
        moved = cite(here, "sum-shift", at=lambda place: [start + place], **terms)
        return [infer.given(each, [begun]) for each in (split, moved)]

    return inductively(scope, goal, -ONE, last_block)


@assuming
def series_blocks(scope: Scope, goal: Formula) -> Theorem:
    blocks = "j", _block(m, j)
    scope = scope.knowing(cite(scope, "series-terms", f=f, a=a))

    def within(outer: Scope, formula: Formula, r: Expr) -> Theorem:
        def near(here: Scope, body: Formula, n: Expr) -> Theorem:
            further = schema(here, "m >= 1 and n > 0 implies m*n >= n", m=m, n=n)
            same = cite(here, "sum-blocks", f=f, a=a, b=n, m=m)
            return follows(here, body, same, further, at=[a + m * n + m - 1])

        def chosen(inner: Scope, start: Expr) -> Theorem:
            known = [past(inner, "n", start - a), past(inner, "n", 0)]
            return for_large(inner, formula, "n", known, near)

        return outer.choose(cite(outer, "series-limit", f=f, a=a, r=r), chosen)

    limit = every(scope, tends(over("sum", ZERO, n, blocks), "n", SERIES), within)
    return follows(scope, goal, cite(scope, "series-value", limit, f=blocks, a=0, s=SERIES))


@assuming
def series_pairs(scope: Scope, goal: Formula) -> Theorem:
    blocks = "j", _block(t.expression(2), j)
    scope = scope.knowing(cite(scope, "series-blocks", f=f, a=a, m=2))

    def pair(inner: Scope, place: t.Var, body: Formula) -> Theorem:
        terms = term_of(_block(t.expression(2), place))
        steps = (fact("sum-step", f=terms, a=0, b=last) for last in (0, 1))
        return follows(inner, body, fact("sum-empty", f=terms, a=0, b=-1), *steps, at=[place])

    return follows(scope, goal, termwise(scope, "series-scale", pair, f=g, g=blocks, a=0, c=1))


@assuming
def series_tail_bound(scope: Scope, goal: Formula) -> Theorem:
    moved, scaled = ("i", call("f", i + s)), ("i", w * f[1])
    scope = scope.knowing(cite(scope, "series-terms", f=f, a=a))
    for last in (b + s - 1, b - 1):
        scope = scope.knowing(cite(scope, "series-split", f=f, a=a, m=last))
    head = cite(scope, "sum-sign", f=f, a=a, b=b - 1, c=1)
    shift = cite(scope, "series-shift", at=lambda place: [place + s], f=moved, g=f, a=b, m=s)
    scale = cite(scope, "series-linear", f=scaled, g=f, h=f, a=b, c=w, d=0)
    order = cite(scope, "series-order", shift, scale, f=moved, g=scaled, a=b)
    text = "x <= y and w >= 0 implies w*x <= w*y"
    more = schema(scope, text, head, x=over("sum", b, OO), y=SERIES, w=w)
    return follows(scope, goal, shift, scale, order, more)


def power_parity(_: Scope, claim: Formula) -> Theorem:
    products = (by("base-product", x="-1", y="x", n=each) for each in ("2*n", "2*n + 1"))
    return so(claim, *products, by("parity"))


def _part(source: str, side: int, scope: Scope, claim: Formula) -> Theorem:
    """The even part (`side` +1) or the odd part of a series, from its values at x and at -x."""

    def prove(scope: Scope, goal: Formula) -> Theorem:
        both = [scope.apply(source, x=each) for each in (x, -x)]
        plus, minus = (cast(t.Big, infer.sides(each)[0]) for each in both)
        half = ONE / 2
        mean = plus.index, half * plus.body + side * half * minus.body
        terms = {"f": mean, "g": term_of(plus), "h": term_of(minus)}
        scope = scope.knowing(*both)
        scope = scope.knowing(
            scope.apply("series-linear", a=plus.low, c=half, d=side * half, **terms)
        )
        part = term_of(cast(t.Big, cast(t.Compare, goal).left))

        def pair(inner: Scope, place: t.Var, body: Formula) -> Theorem:
            signs = (inner.apply("power-parity", x=x, n=each) for each in (place, place + 1))
            return inner.show(body, *signs, *map(inner.show, infer.needs(body)))

        paired = termwise(scope, "series-pairs", pair, f=mean, g=part, a=plus.low)
        return follows(scope, goal, paired)

    return (assuming(prove) if isinstance(claim, t.Implies) else prove)(scope, claim)


atanh_series = partial(_part, "log-series", -1)
sinh_series = partial(_part, "exponential-series", -1)
cosh_series = partial(_part, "exponential-series", 1)
