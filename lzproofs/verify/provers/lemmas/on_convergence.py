"""Proofs of the tests of convergence."""

from collections.abc import Callable
from typing import cast

from lzproofs.verify.kernel.terms import has_value
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare, op
from lzproofs.verify.library import lemma
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.eventually import at_some
from lzproofs.verify.provers.derivation.schemas import schema
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.derivation.sequence_limits import for_large, past
from lzproofs.verify.provers.lemmas.limit_tactics import (
    OO,
    SERIES,
    F,
    a,
    c,
    cite_each,
    from_start,
    limit_of,
    m,
    n,
    premises_of,
    r,
)
from lzproofs.verify.provers.lemmas.tactics import assuming, call, cite, f, fact, follows, g, over


def _absurd(goal: Formula, scope: Scope, prove: Callable[[Scope], Theorem]) -> Theorem:
    contrary = cast(t.Not, goal).part
    return infer.tautology(goal, infer.given(prove(scope.given(contrary)), [contrary]))


@assuming
def series_comparison(scope: Scope, goal: Formula) -> Theorem:
    """f + g lies between 0 and 2g."""
    both, upper = ("i", f[1] + g[1]), over("sum", m, OO, g)
    scope = scope.knowing(cite(scope, "series-terms", f=g, a=m))

    def below(inner: Scope, n: Expr) -> list[Theorem]:
        twice = ("i", 2 * g[1])
        return [
            cite(inner, "sum-order", f=both, g=twice, a=m, b=n),
            cite(inner, "sum-scale", f=twice, g=g, c=2, a=m, b=n),
            cite(inner, "series-above-partial", f=g, a=m, b=n),
        ]

    bounded = cite_each(scope, "series-bounded", below, f=both, a=m, c=2 * upper)
    tail = cite(scope, "series-linear", bounded, f=f, g=both, h=g, c=1, d=-1, a=m)
    return cite(scope, "series-start", tail, f=f, a=a, m=m)


@assuming
def series_kummer(scope: Scope, goal: Formula) -> Theorem:
    size = ("i", op("abs", f[1]))

    def chosen(outer: Scope, start: Expr) -> Theorem:
        def below(inner: Scope, n: Expr) -> list[Theorem]:
            found = cite(inner, "sum-telescope-bound", f=size, F=("i", -F[1]), a=start, b=n, c=1)
            return [found, follows(inner, compare(call("F", n + 1), ">=", 0), at=[n + 1])]

        bounded = cite_each(outer, "series-bounded", below, f=size, a=start, c=call("F", start))
        return cite(outer, "series-comparison", bounded, f=f, g=size, a=a, m=start)

    return from_start(scope, chosen)


@assuming
def series_unbounded(scope: Scope, goal: Formula) -> Theorem:
    def chosen(outer: Scope, start: Expr) -> Theorem:
        outer = outer.knowing(cite(outer, "series-terms", f=f, a=a))
        first = op("max", start, a)
        tail = over("sum", first, OO)
        outer = outer.knowing(
            cite(outer, "series-start", f=f, a=first, m=a),
            follows(outer, has_value(call("F", first)), at=[first]),
        )
        ceiling = call("F", first) + c * tail + op("abs", c)
        large = outer.instance(premises_of(scope, t.ForAll)[0], ceiling)

        def absurd(here: Scope) -> Theorem:
            grows = cite(here, "sum-telescope-bound", f=f, F=("i", -F[1]), a=first, b=n - 1, c=-c)
            near = follows(here, compare(op("abs", gap), "<", 1), at=[n - 1])
            small = schema(here, "abs(x) < 1 implies c*x <= abs(c)", near, x=gap, c=c)
            return follows(here, t.FALSE, grows, small)

        def close(inner: Scope, begin: Expr) -> Theorem:
            known = [large, past(inner, "n", first), past(inner, "n", begin + 1)]
            return at_some(inner, "n", known, absurd, integer=True)

        gap = over("sum", first, n - 1) - tail
        return outer.choose(outer.at(limit_of(outer, tail), 1), close)

    return _absurd(goal, scope, lambda inner: from_start(inner, chosen))


@assuming
def series_large_terms(scope: Scope, goal: Formula) -> Theorem:
    def contrary(inner: Scope) -> Theorem:
        near = inner.at(limit_of(inner, SERIES), r / 2)

        def chosen(outer: Scope, start: Expr) -> Theorem:
            def absurd(here: Scope) -> Theorem:
                step = fact("sum-step", f=f, a=a, b=n)
                return follows(here, t.FALSE, step, at=[n - 1, n])

            known = [*premises_of(scope, t.Not), past(outer, "n", start), past(outer, "n", a)]
            return at_some(outer, "n", known, absurd, integer=True)

        return inner.choose(near, lambda outer, start: chosen(outer, op("ceil", start)))

    return _absurd(goal, scope, contrary)


@assuming
def series_growing_terms(scope: Scope, goal: Formula) -> Theorem:
    def chosen(outer: Scope, start: Expr) -> Theorem:
        least = op("abs", call("f", start))
        outer = outer.knowing(follows(outer, compare(least, ">", 0), at=[start]))
        instance = lemma("series-large-terms", f=f, a=a, r=least)
        _, formula = t.conjuncts(cast(t.Implies, instance.conclusion).premise)

        def large(here: Scope, body: Formula, n: Expr) -> Theorem:
            term = ("i", -op("abs", f[1]))
            return follows(here, body, cite(here, "sequence-falling", f=term, a=start, b=n))

        found = for_large(outer, formula, "n", [past(outer, "n", start)], large)
        return cite(outer, "series-large-terms", found, f=f, a=a, r=least)

    return from_start(scope, chosen)
