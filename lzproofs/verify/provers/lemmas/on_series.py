"""Proofs of the lemmas on limits, series and infinite products."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, cast

from lzproofs.verify.kernel.terms import has_value
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare, op
from lzproofs.verify.library import Function, lemma, term_of
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.eventually import at_some
from lzproofs.verify.provers.derivation.schemas import schema
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.derivation.sequence_limits import every, for_large, past, tends
from lzproofs.verify.provers.lemmas.tactics import (
    assuming,
    call,
    cite,
    f,
    fact,
    follows,
    g,
    h,
    inductively,
    kind_in,
    over,
)

a, b, c, d, i, m, n, r, s, u, v = map(t.Var, "abcdimnrsuv")
F = ("i", call("F", i))
OO = t.INFINITY
SERIES = over("sum", a, OO)
DEFINITIONS = {"sum": "series", "prod": "infinite-prod"}


def _premises(scope: Scope, kind: type) -> list[Theorem]:
    """The premises of one form: `ForAll`, or `Not` for those that say "for some"."""
    return [each for each in scope.theorems if isinstance(each.conclusion, kind)]


def _partial(big: t.Big) -> Function:
    return "n", over(big.kind, big.low, n, term_of(big))


def _limit_of(scope: Scope, big: t.Big, *using: Theorem) -> Theorem:
    """The partial sums or products tend to the value."""
    value = follows(scope, has_value(big), *using)
    definition = fact(DEFINITIONS[big.kind], f=term_of(big), a=big.low, s=big)
    return follows(scope, tends(_partial(big)[1], "n", big), definition, value)


def _valued(scope: Scope, big: t.Big, value: Expr, limit: Theorem) -> Theorem:
    """And conversely."""
    definition = fact(DEFINITIONS[big.kind], f=term_of(big), a=big.low, s=value)
    return follows(scope, compare(big, "==", value), definition, limit)


def _cite(
    scope: Scope, name: str, each: Callable[[Scope, Expr], Sequence[Theorem]], **values: Any
) -> Theorem:
    """As `cite`, where the last premise about all n needs the theorems that `each` gives of n."""
    premises = t.conjuncts(cast(t.Implies, lemma(name, **values).conclusion).premise)
    last = [part for part in premises if isinstance(part, t.ForAll)][-1]
    found = every(scope, last, lambda inner, body, n: follows(inner, body, *each(inner, n), at=[n]))
    return cite(scope, name, found, **values)


def _scaled(
    scope: Scope,
    new: Function,
    old: Function,
    limit: Expr,
    factor: t.Operand,
    plus: t.Operand,
    start: Expr,
    each: Callable[[Scope, Expr], Sequence[Theorem]] = lambda *_: (),
) -> Theorem:
    """If new == factor*old + plus from the start on, the same is true of their limits."""
    sequences = {"f": new, "g": old, "h": old, "u": limit, "v": limit, "m": start}
    return _cite(
        scope, "limit-linear", each, **sequences, c=factor, d=0, k=plus, s=factor * limit + plus
    )


def _from_start(scope: Scope, prove: Callable[[Scope, Expr], Theorem]) -> Theorem:
    """From the premise about all large n: `prove` knows it for all n past an integer."""
    return scope.choose(_premises(scope, t.Not)[-1], lambda inner, N: prove(inner, op("ceil", N)))


def _absurd(goal: Formula, scope: Scope, prove: Callable[[Scope], Theorem]) -> Theorem:
    contrary = cast(t.Not, goal).part
    return infer.tautology(goal, infer.given(prove(scope.given(contrary)), [contrary]))


@assuming
def limit_linear(scope: Scope, goal: Formula) -> Theorem:
    def within(inner: Scope, formula: Formula, r: Expr) -> Theorem:
        w = r / (op("abs", c) + op("abs", d) + 1)
        known = [inner.at(each, w) for each in _premises(scope, t.ForAll)[:2]]

        def near(here: Scope, body: Formula, n: Expr) -> Theorem:
            text = """abs(x) < w and abs(y) < w and w*(abs(c) + abs(d) + 1) == r
                implies abs(c*x + d*y) < r"""
            small = schema(here, text, x=call("g", n) - u, y=call("h", n) - v, w=w, c=c, d=d, r=r)
            return follows(here, body, small, at=[n])

        return for_large(inner, formula, "n", [*known, past(inner, "n", m)], near)

    return every(scope, goal, within)


@assuming
def limit_order(scope: Scope, goal: Formula) -> Theorem:
    inner, w = scope.given(t.Not(goal)), (c * s - d) / (op("abs", c) + 1)
    known = [inner.at(_premises(scope, t.ForAll)[0], w), past(inner, "n", m)]
    false = at_some(inner, "n", known, lambda here: follows(here, t.FALSE, at=[n]), integer=True)
    return infer.tautology(goal, infer.given(false, [t.Not(goal)]))


@assuming
def sequence_falling(scope: Scope, goal: Formula) -> Theorem:
    return inductively(scope, goal, a)


@assuming
def limit_zero(scope: Scope, goal: Formula) -> Theorem:
    weighted = call("h", i) * call("f", i) ** 2

    def chosen(outer: Scope, start: Expr) -> Theorem:
        first = t.substitute(weighted, {"i": start})
        outer = outer.knowing(follows(outer, has_value(first), at=[start]))

        def within(inner: Scope, formula: Formula, r: Expr) -> Theorem:
            def near(here: Scope, body: Formula, n: Expr) -> Theorem:
                falls = cite(here, "sequence-falling", f=("i", weighted), a=start, b=n)
                text = "y*x^2 <= w and y > abs(w)/r^2 and r > 0 implies abs(x - 0) < r"
                return schema(here, text, falls, x=call("f", n), y=call("h", n), w=first, r=r)

            large = inner.instance(_premises(scope, t.ForAll)[0], op("abs", first) / r**2)
            return for_large(inner, formula, "n", [large, past(inner, "n", start)], near)

        return every(outer, goal, within)

    return _from_start(scope, chosen)


@assuming
def series_limit(scope: Scope, goal: Formula) -> Theorem:
    return scope.at(_limit_of(scope, SERIES), r)


@assuming
def series_value(scope: Scope, _: Formula) -> Theorem:
    return _valued(scope, SERIES, s, scope.theorems[-1])


@assuming
def _terms(scope: Scope, goal: Formula) -> Theorem:
    kind = kind_in(scope.theorems[0].conclusion)
    near = scope.at(_limit_of(scope, over(kind, a, OO)), 1)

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
    scope = scope.knowing(terms, _limit_of(scope, first), _limit_of(scope, second))
    value = c * first + d * second
    limit = _cite(
        scope,
        "limit-linear",
        lambda inner, n: [cite(inner, "sum-linear", f=f, g=g, h=h, a=a, b=n, c=c, d=d)],
        f=_partial(SERIES),
        g=_partial(first),
        h=_partial(second),
        u=first,
        v=second,
        c=c,
        d=d,
        k=0,
        m=a,
        s=value,
    )
    return _valued(scope, SERIES, value, limit)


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

    scope = scope.knowing(cite(scope, "sum-equal", f=f, g=f, a=low, b=last), _limit_of(scope, old))
    limit = _scaled(scope, _partial(new), _partial(old), old, 1, plus, last, split)
    return _valued(scope, new, 1 * old + plus, limit)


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

        return outer.choose(outer.at(_limit_of(outer, moved), r), chosen)

    limit = every(scope, tends(_partial(SERIES)[1], "n", moved), within)
    return _valued(scope, SERIES, moved, limit)


@assuming
def series_partial_bound(scope: Scope, _: Formula) -> Theorem:
    limit = _limit_of(scope, SERIES)
    return cite(scope, "limit-order", limit, f=_partial(SERIES), s=SERIES, m=m, c=c, d=d)


@assuming
def series_closed_form(scope: Scope, goal: Formula) -> Theorem:
    limit = _scaled(scope, _partial(SERIES), F, s, 1, 0, m)
    return follows(scope, goal, _valued(scope, SERIES, 1 * s + 0, limit))


@assuming
def series_bound_limit(scope: Scope, goal: Formula) -> Theorem:
    gap, value = ("n", c * _partial(SERIES)[1] - call("F", n)), c * SERIES - s
    sequences: dict[str, Any] = {
        "f": gap,
        "g": _partial(SERIES),
        "h": F,
        "u": SERIES,
        "v": s,
        "s": value,
    }
    limit = cite(scope, "limit-linear", _limit_of(scope, SERIES), **sequences, c=c, d=-1, k=0, m=m)
    return follows(scope, goal, cite(scope, "limit-order", limit, f=gap, s=value, m=m, c=1, d=0))


@assuming
def series_order(scope: Scope, goal: Formula) -> Theorem:
    upper = over("sum", a, OO, g)
    scope = scope.knowing(cite(scope, "series-terms", f=f, a=a), _limit_of(scope, upper))
    found = _cite(
        scope,
        "series-bound-limit",
        lambda inner, n: [cite(inner, "sum-order", f=f, g=g, a=a, b=n)],
        f=f,
        F=_partial(upper),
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
    return _cite(scope, "series-partial-bound", longer, f=f, a=a, m=last, c=-factor, d=bound)


@assuming
def series_sign(scope: Scope, goal: Formula) -> Theorem:
    scope = scope.knowing(cite(scope, "series-terms", f=f, a=a))
    return follows(scope, goal, _past_partial(scope, c, a), fact("sum-single", f=f, a=a), at=[a])


@assuming
def series_above_partial(scope: Scope, goal: Formula) -> Theorem:
    scope = scope.knowing(cite(scope, "series-terms", f=f, a=a))
    found = _past_partial(scope, t.expression(1), last := op("max", b, a - 1))
    return follows(scope, goal, found, *(fact("sum-empty", f=f, a=a, b=each) for each in (b, last)))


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

    bounded = _cite(scope, "series-bounded", below, f=both, a=m, c=2 * upper)
    tail = cite(scope, "series-linear", bounded, f=f, g=both, h=g, c=1, d=-1, a=m)
    return cite(scope, "series-start", tail, f=f, a=a, m=m)


@assuming
def series_kummer(scope: Scope, goal: Formula) -> Theorem:
    size = ("i", op("abs", f[1]))

    def chosen(outer: Scope, start: Expr) -> Theorem:
        def below(inner: Scope, n: Expr) -> list[Theorem]:
            found = cite(inner, "sum-telescope-bound", f=size, F=("i", -F[1]), a=start, b=n, c=1)
            return [found, follows(inner, compare(call("F", n + 1), ">=", 0), at=[n + 1])]

        bounded = _cite(outer, "series-bounded", below, f=size, a=start, c=call("F", start))
        return cite(outer, "series-comparison", bounded, f=f, g=size, a=a, m=start)

    return _from_start(scope, chosen)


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
        large = outer.instance(_premises(scope, t.ForAll)[0], ceiling)

        def absurd(here: Scope) -> Theorem:
            grows = cite(here, "sum-telescope-bound", f=f, F=("i", -F[1]), a=first, b=n - 1, c=-c)
            near = follows(here, compare(op("abs", gap), "<", 1), at=[n - 1])
            small = schema(here, "abs(x) < 1 implies c*x <= abs(c)", near, x=gap, c=c)
            return follows(here, t.FALSE, grows, small)

        def close(inner: Scope, begin: Expr) -> Theorem:
            known = [large, past(inner, "n", first), past(inner, "n", begin + 1)]
            return at_some(inner, "n", known, absurd, integer=True)

        gap = over("sum", first, n - 1) - tail
        return outer.choose(outer.at(_limit_of(outer, tail), 1), close)

    return _absurd(goal, scope, lambda inner: _from_start(inner, chosen))


@assuming
def series_large_terms(scope: Scope, goal: Formula) -> Theorem:
    def contrary(inner: Scope) -> Theorem:
        near = inner.at(_limit_of(inner, SERIES), r / 2)

        def chosen(outer: Scope, start: Expr) -> Theorem:
            def absurd(here: Scope) -> Theorem:
                step = fact("sum-step", f=f, a=a, b=n)
                return follows(here, t.FALSE, step, at=[n - 1, n])

            known = [*_premises(scope, t.Not), past(outer, "n", start), past(outer, "n", a)]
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

    return _from_start(scope, chosen)


PRODUCT = over("prod", a, OO)


def _of_product(scope: Scope) -> Scope:
    return scope.knowing(cite(scope, "infinite-prod-terms", f=f, a=a), _limit_of(scope, PRODUCT))


@assuming
def infinite_prod_equal(scope: Scope, goal: Formula) -> Theorem:
    def same(inner: Scope, n: Expr) -> list[Theorem]:
        return [cite(inner, "prod-equal", f=f, g=g, a=a, b=n)]

    other = over("prod", a, OO, g)
    limit = _scaled(_of_product(scope), _partial(other), _partial(PRODUCT), PRODUCT, 1, 0, a, same)
    return follows(scope, goal, _valued(scope, other, 1 * PRODUCT + 0, limit))


@assuming
def infinite_prod_first(scope: Scope, goal: Formula) -> Theorem:
    def split(inner: Scope, n: Expr) -> list[Theorem]:
        value = cite(inner, "prod-equal", f=f, g=f, a=a, b=n)
        return [cite(inner, "prod-split", value, f=f, a=a, b=n, m=a), fact("prod-single", f=f, a=a)]

    rest, factor = over("prod", a + 1, OO), 1 / call("f", a)
    limit = _scaled(
        _of_product(scope), _partial(rest), _partial(PRODUCT), PRODUCT, factor, 0, a, split
    )
    return follows(scope, goal, _valued(scope, rest, factor * PRODUCT + 0, limit))


@assuming
def infinite_prod_bounds(scope: Scope, goal: Formula) -> Theorem:
    def bound(position: int, outer: Scope, formula: Formula) -> Theorem:
        def of_partial(inner: Scope, n: Expr) -> list[Theorem]:
            bounds = cite(inner, "prod-bounds", f=f, a=a, b=n)
            part = t.conjuncts(bounds.conclusion)[position]
            if not isinstance(part, t.Implies):
                return [bounds]
            return [bounds, every(inner, part.premise, lambda s, p, i: follows(s, p, at=[i]))]

        assert isinstance(formula, t.Compare)
        side = 1 if formula.relation == "<=" else -1
        limit = {"f": _partial(PRODUCT), "s": PRODUCT, "m": a}
        found = _cite(outer, "limit-order", of_partial, **limit, c=side, d=side * formula.right)
        return follows(outer, formula, found)

    scope = _of_product(scope)
    sign, above, below = t.conjuncts(goal)
    found = [assuming(partial(bound, place))(scope, p) for place, p in ((2, above), (3, below))]
    return infer.tautology(goal, bound(0, scope, sign), *found)
