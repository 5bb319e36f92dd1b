"""Proofs of the lemmas on finite sums and products, by induction on the upper end."""

from collections.abc import Iterator
from typing import cast

from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare, op
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.lemmas.tactics import (
    HOLE,
    assuming,
    call,
    cite,
    congruent,
    f,
    fact,
    follows,
    g,
    inductively,
    kind_in,
    over,
    recursion,
)

a, b, c, m, r = map(t.Var, "abcmr")
FIRST = op("min", a - 1, b)


@assuming
def _plainly(scope: Scope, goal: Formula) -> Theorem:
    return inductively(scope, goal, FIRST)


sum_equal = prod_equal = sum_linear = sum_scale = sum_order = sum_shift = sum_sign = _plainly
sum_constant = sum_telescope = sum_telescope_bound = prod_telescope = _plainly


@assuming
def _single(scope: Scope, goal: Formula) -> Theorem:
    terms = cite(scope, f"{kind_in(goal)}-terms", f=f, a=a, b=a)
    empty = fact(f"{kind_in(goal)}-empty", f=f, a=a, b=a - 1)
    return follows(scope, goal, terms, empty, *recursion(goal), at=[a])


@assuming
def _split(scope: Scope, goal: Formula) -> Theorem:
    scope = scope.knowing(cite(scope, f"{kind_in(goal)}-terms", f=f, a=a, b=b))
    head = cite(scope, f"{kind_in(goal)}-equal", f=f, g=f, a=a, b=m)
    return inductively(scope.knowing(head), goal, m)


sum_single = prod_single = _single
sum_split = prod_split = _split


@assuming
def prod_constant(scope: Scope, goal: Formula) -> Theorem:
    def powers(_: Scope, n: Expr) -> list[Theorem]:
        return [fact(name, x=c, y=n - a + 1) for name in ("power-sign", "power-step")]

    return inductively(scope, goal, a - 1, powers)


@assuming
def prod_bounds(scope: Scope, goal: Formula) -> Theorem:
    sign, *others = t.conjuncts(goal)

    @assuming
    def bound(inner: Scope, part: Formula) -> Theorem:
        return inductively(inner, t.And((part, sign)), FIRST)

    found = [inductively(scope, sign, FIRST), *(bound(scope, each) for each in others)]
    return infer.tautology(goal, *found)


@assuming
def log_prod(scope: Scope, goal: Formula) -> Theorem:
    def logarithms(_: Scope, n: Expr) -> Iterator[Theorem]:
        whole, earlier, last = over("prod", a, n), over("prod", a, n - 1), call("f", n)
        yield fact("log-sign", x=whole)
        yield fact("log-product", x=earlier, k=1, y=last)
        yield congruent(op("log", HOLE), whole, earlier * last)

    return inductively(scope, goal, FIRST, logarithms)


@assuming
def sum_order_strict(scope: Scope, goal: Formula) -> Theorem:
    earlier = cite(scope, "sum-order", f=f, g=g, a=a, b=b - 1)
    return follows(scope, goal, earlier, *recursion(goal), at=[b])


@assuming
def sum_closed_form(scope: Scope, goal: Formula) -> Theorem:
    return inductively(scope.knowing(fact("sum-empty", f=f, a=a, b=a - 1)), goal, a)


@assuming
def sum_reverse(scope: Scope, goal: Formula) -> Theorem:
    def first(inner: Scope, n: Expr) -> Iterator[Theorem]:
        low, high = m - n, m - a
        yield cite(inner, "sum-equal", at=lambda j: [m - j], f=g, g=g, a=low, b=high)
        yield fact("sum-split", f=g, a=low, b=high, m=low)
        yield fact("sum-single", f=g, a=low)

    return inductively(scope, goal, FIRST, first)


@assuming
def sum_geometric_bound(scope: Scope, goal: Formula) -> Theorem:
    """Each partial sum is at most the first term plus r times the one before."""
    shifted = compare(over("sum", a, b), "<=", call("f", a) + r * over("sum", a, b - 1))
    both = t.And((shifted, goal))

    def earlier(_: Scope, n: Expr) -> Iterator[Theorem]:
        return recursion(compare(over("sum", a, n - 1), "==", 0))

    return infer.tautology(goal, inductively(scope, both, FIRST, earlier))


@assuming
def sum_subrange(scope: Scope, goal: Formula) -> Theorem:
    sign = compare(cast(t.Compare, goal).right, ">=", 0)
    return infer.tautology(goal, inductively(scope, t.And((goal, sign)), FIRST))
