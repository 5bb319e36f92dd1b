"""Proofs of the lemmas on the algebra and the order of series."""

from typing import Any

from lzproofs.verify.kernel.terms import has_value
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare, op
from lzproofs.verify.library import Function
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.eventually import at_some
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.derivation.sequence_limits import every, for_large, past, tends
from lzproofs.verify.provers.lemmas.limit_tactics import (
    OO,
    SERIES,
    F,
    a,
    b,
    c,
    cite_each,
    d,
    limit_of,
    m,
    n,
    partial_of,
    r,
    s,
    scaled_limit,
    valued,
)
from lzproofs.verify.provers.lemmas.tactics import (
    assuming,
    call,
    cite,
    f,
    fact,
    follows,
    g,
    h,
    kind_in,
    over,
)


@assuming
def series_limit(scope: Scope, goal: Formula) -> Theorem:
    return scope.at(limit_of(scope, SERIES), r)


@assuming
def series_value(scope: Scope, _: Formula) -> Theorem:
    return valued(scope, SERIES, s, scope.theorems[-1])


@assuming
def _terms(scope: Scope, goal: Formula) -> Theorem:
    kind = kind_in(scope.theorems[0].conclusion)
    near = scope.at(limit_of(scope, over(kind, a, OO)), 1)

    def by_partial(inner: Scope, formula: Formula, place: Expr) -> Theorem:
        def at_large(here: Scope) -> Theorem:
            return follows(here, formula, cite(here, f"{kind}-terms", f=f, a=a, b=n), at=[place])

        return at_some(inner, "n", [near, past(inner, "n", place)], at_large, integer=True)

    start, terms = t.conjuncts(goal)
    return infer.tautology(goal, by_partial(scope, start, a), every(scope, terms, by_partial))


series_terms = infinite_prod_terms = _terms


@assuming
def series_linear(scope: Scope, _: Formula) -> Theorem:
    first, second = over("sum", a, OO, g), over("sum", a, OO, h)
    terms = cite(scope, "series-terms", f=g, a=a)
    scope = scope.knowing(terms, limit_of(scope, first), limit_of(scope, second))
    value = c * first + d * second
    limit = cite_each(
        scope,
        "limit-linear",
        lambda inner, n: [cite(inner, "sum-linear", f=f, g=g, h=h, a=a, b=n, c=c, d=d)],
        f=partial_of(SERIES),
        g=partial_of(first),
        h=partial_of(second),
        u=first,
        v=second,
        c=c,
        d=d,
        k=0,
        m=a,
        s=value,
    )
    return valued(scope, SERIES, value, limit)


@assuming
def series_scale(scope: Scope, goal: Formula) -> Theorem:
    def from_one(new: Function, old: Function, factor: Expr) -> Theorem:
        inner = scope.given(case := has_value(over("sum", a, OO, old)))
        found = cite(inner, "series-linear", f=new, g=old, h=old, a=a, c=factor, d=0)
        return infer.given(found, [case])

    return follows(scope, goal, from_one(f, g, c), from_one(g, f, 1 / c))


def _with_head(scope: Scope, new: t.Big, old: t.Big, plus: Expr, low: Expr, last: Expr) -> Theorem:
    """One series from another, where the one from `low` has the terms up to `last` more."""

    def split(inner: Scope, n: Expr) -> list[Theorem]:
        value = cite(inner, "sum-equal", f=f, g=f, a=low, b=n)
        return [cite(inner, "sum-split", value, f=f, a=low, b=n, m=last)]

    scope = scope.knowing(cite(scope, "sum-equal", f=f, g=f, a=low, b=last), limit_of(scope, old))
    limit = scaled_limit(scope, partial_of(new), partial_of(old), old, 1, plus, last, split)
    return valued(scope, new, 1 * old + plus, limit)


@assuming
def series_split(scope: Scope, goal: Formula) -> Theorem:
    scope = scope.knowing(cite(scope, "series-terms", f=f, a=a))
    tail = _with_head(scope, over("sum", m + 1, OO), SERIES, -over("sum", a, m), a, m)
    return follows(scope, goal, tail)


@assuming
def series_start(scope: Scope, goal: Formula) -> Theorem:
    scope = scope.knowing(cite(scope, "series-terms", f=f, a=m))
    inner = scope.given(earlier := compare(a, "<=", m))
    whole_series = _with_head(inner, SERIES, over("sum", m, OO), over("sum", a, m - 1), a, m - 1)
    tail = fact("series-split", f=f, a=m, m=a - 1)
    return follows(scope, goal, infer.given(whole_series, [earlier]), tail)


@assuming
def series_shift(scope: Scope, _: Formula) -> Theorem:
    moved = over("sum", a + m, OO, g)
    scope = scope.knowing(cite(scope, "series-terms", f=g, a=a + m))

    def within(outer: Scope, formula: Formula, r: Expr) -> Theorem:
        def near(here: Scope, body: Formula, n: Expr) -> Theorem:
            same = cite(here, "sum-shift", f=f, g=g, a=a, b=n, m=m)
            return follows(here, body, same, at=[n + m])

        def chosen(inner: Scope, start: Expr) -> Theorem:
            return for_large(inner, formula, "n", [past(inner, "n", start - m)], near)

        return outer.choose(outer.at(limit_of(outer, moved), r), chosen)

    limit = every(scope, tends(partial_of(SERIES)[1], "n", moved), within)
    return valued(scope, SERIES, moved, limit)


@assuming
def series_partial_bound(scope: Scope, _: Formula) -> Theorem:
    limit = limit_of(scope, SERIES)
    return cite(scope, "limit-order", limit, f=partial_of(SERIES), s=SERIES, m=m, c=c, d=d)


@assuming
def series_closed_form(scope: Scope, goal: Formula) -> Theorem:
    limit = scaled_limit(scope, partial_of(SERIES), F, s, 1, 0, m)
    return follows(scope, goal, valued(scope, SERIES, 1 * s + 0, limit))


@assuming
def series_bound_limit(scope: Scope, goal: Formula) -> Theorem:
    gap, value = ("n", c * partial_of(SERIES)[1] - call("F", n)), c * SERIES - s
    sequences: dict[str, Any] = {
        "f": gap,
        "g": partial_of(SERIES),
        "h": F,
        "u": SERIES,
        "v": s,
        "s": value,
    }
    limit = cite(scope, "limit-linear", limit_of(scope, SERIES), **sequences, c=c, d=-1, k=0, m=m)
    return follows(scope, goal, cite(scope, "limit-order", limit, f=gap, s=value, m=m, c=1, d=0))


@assuming
def series_order(scope: Scope, goal: Formula) -> Theorem:
    upper = over("sum", a, OO, g)
    scope = scope.knowing(cite(scope, "series-terms", f=f, a=a), limit_of(scope, upper))
    found = cite_each(
        scope,
        "series-bound-limit",
        lambda inner, n: [cite(inner, "sum-order", f=f, g=g, a=a, b=n)],
        f=f,
        F=partial_of(upper),
        a=a,
        s=upper,
        m=a,
        c=1,
    )
    return follows(scope, goal, found)


def _past_partial(scope: Scope, factor: Expr, last: Expr) -> Theorem:
    """The series is past its partial sum up to `last`, if factor*f is nonnegative."""

    def longer(inner: Scope, n: Expr) -> list[Theorem]:
        value = cite(inner, "sum-equal", f=f, g=f, a=a, b=n)
        rest = cite(inner, "sum-sign", f=f, a=last + 1, b=n, c=factor)
        return [cite(inner, "sum-split", value, f=f, a=a, b=n, m=last), rest]

    scope = scope.knowing(cite(scope, "sum-equal", f=f, g=f, a=a, b=last))
    bound = -factor * over("sum", a, last)
    return cite_each(scope, "series-partial-bound", longer, f=f, a=a, m=last, c=-factor, d=bound)


@assuming
def series_sign(scope: Scope, goal: Formula) -> Theorem:
    scope = scope.knowing(cite(scope, "series-terms", f=f, a=a))
    return follows(scope, goal, _past_partial(scope, c, a), fact("sum-single", f=f, a=a), at=[a])


@assuming
def series_above_partial(scope: Scope, goal: Formula) -> Theorem:
    scope = scope.knowing(cite(scope, "series-terms", f=f, a=a))
    found = _past_partial(scope, t.expression(1), last := op("max", b, a - 1))
    return follows(scope, goal, found, *(fact("sum-empty", f=f, a=a, b=each) for each in (b, last)))
