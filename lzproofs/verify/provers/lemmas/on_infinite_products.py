"""Proofs of the lemmas on infinite products."""

from functools import partial

from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.derivation.sequence_limits import every
from lzproofs.verify.provers.lemmas.limit_tactics import (
    OO,
    a,
    cite_each,
    limit_of,
    partial_of,
    scaled_limit,
    valued,
)
from lzproofs.verify.provers.lemmas.tactics import assuming, call, cite, f, fact, follows, g, over

PRODUCT = over("prod", a, OO)


def _of_product(scope: Scope) -> Scope:
    return scope.knowing(cite(scope, "infinite-prod-terms", f=f, a=a), limit_of(scope, PRODUCT))


@assuming
def infinite_prod_equal(scope: Scope, goal: Formula) -> Theorem:
    def same(inner: Scope, n: Expr) -> list[Theorem]:
        return [cite(inner, "prod-equal", f=f, g=g, a=a, b=n)]

    other = over("prod", a, OO, g)
    limit = scaled_limit(
        _of_product(scope), partial_of(other), partial_of(PRODUCT), PRODUCT, 1, 0, a, same
    )
    return follows(scope, goal, valued(scope, other, 1 * PRODUCT + 0, limit))


@assuming
def infinite_prod_first(scope: Scope, goal: Formula) -> Theorem:
    def split(inner: Scope, n: Expr) -> list[Theorem]:
        value = cite(inner, "prod-equal", f=f, g=f, a=a, b=n)
        return [cite(inner, "prod-split", value, f=f, a=a, b=n, m=a), fact("prod-single", f=f, a=a)]

    rest, factor = over("prod", a + 1, OO), 1 / call("f", a)
    limit = scaled_limit(
        _of_product(scope), partial_of(rest), partial_of(PRODUCT), PRODUCT, factor, 0, a, split
    )
    return follows(scope, goal, valued(scope, rest, factor * PRODUCT + 0, limit))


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
        limit = {"f": partial_of(PRODUCT), "s": PRODUCT, "m": a}
        found = cite_each(outer, "limit-order", of_partial, **limit, c=side, d=side * formula.right)
        return follows(outer, formula, found)

    scope = _of_product(scope)
    sign, above, below = t.conjuncts(goal)
    found = [assuming(partial(bound, place))(scope, p) for place, p in ((2, above), (3, below))]
    return infer.tautology(goal, bound(0, scope, sign), *found)
