"""Comparing sums over one range term by term."""

from collections.abc import Iterator
from functools import partial
from typing import cast

from lzproofs.verify import language as t
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import Expr, Formula, compare
from lzproofs.verify.library import term_of
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.links import Link
from lzproofs.verify.provers.derivation.schemas import schema
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.derivation.sequence_limits import apply_termwise
from lzproofs.verify.provers.derivation.summation import (
    term_at,
    with_range,
    with_subgoals,
    with_terms,
)
from lzproofs.verify.provers.goal import Context, Goal, Reduction, sums, weight
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.provers.symbolic.surroundings import in_range


def termwise(goal: Goal, context: Context) -> Iterator[Reduction]:
    """The rest of the gap is shared equally among the terms."""
    found = sums(goal)
    if not found or not context.depth:
        return
    low, high, k = found[0].low, found[0].high, goal.fresh(found[0].index)
    rest, relation = goal.inequality
    parts, weights = [], {}
    for big in (each for each in found if (each.low, each.high) == (low, high)):
        factor, rest = weight(goal.showing(compare(rest, relation, 0)), big)
        weights[big] = factor
        parts.append(factor * t.substitute(big.body, {big.index: t.Var(k)}))
    inside = goal.over(k, *in_range(k, low, high), integer=True).without("induction")
    if high == t.INFINITY:
        other = goal.showing(compare(rest, ">=", 0))
    else:
        other = goal.showing(compare(low, "<=", high))
        parts.append(rest / (high - low + 1))
    each = inside.showing(compare(al.total(parts), relation, 0))
    yield Reduction("term by term", (), (other, each), proof=partial(_added, weights, rest, k))


def _added(weights: dict[t.Big, Expr], rest: Expr, k: str, link: Link) -> Theorem:
    """The gap is one sum, whose terms are the subgoal's."""
    (other, each), (gap, relation) = link.proofs, link.goal.inequality
    first = next(iter(weights))
    scope = with_range(link.scope.knowing(link.scope.normal(gap)), *weights)
    scope = with_subgoals(scope, link, [other])
    if finite := first.high != t.INFINITY:
        count = first.high - first.low + 1
        share = scope.apply("sum-constant", c=rest / count, a=first.low, b=first.high)
        shared = cast(t.Big, infer.sides(share)[0])
        scope = with_range(scope.knowing(share), shared)
        weights = weights | {shared: weights.get(shared, al.ZERO) + 1}
    scope, equation = _as_one(scope, weights, k)
    whole, value = cast(tuple[t.Big, Expr], infer.sides(equation))
    if finite:
        equation = infer.chained(equation, scope.knowing(equation).equal(value, share))
        value = infer.sides(equation)[1]

    def term(inner: Scope, place: Expr) -> Scope:
        return with_subgoals(with_terms(inner, whole, place), link, [each], **{k: place})

    ends = {"a": whole.low, "b": whole.high} if finite else {"a": whole.low}
    sign = apply_termwise(
        scope,
        "sum-sign" if finite else "series-sign",
        lambda inner, body, i: term(inner, i).show(body),
        f=term_of(whole),
        c=1,
        **ends,
    )
    end = whole.high if finite else whole.low
    scope = term(scope.knowing(sign), end)
    lowest = scope.show(compare(1 * whole, ">=", 1 * term_at(whole, end)))
    fact = f"1*x >= 1*y and y {relation} 0 and x == u and v >= 0 implies u + v {relation} 0"
    values = {"x": whole, "y": term_at(whole, end), "u": value, "v": 0 if finite else rest}
    return link.scope.show(link.claim, schema(scope, fact, lowest, equation, **values))


def _as_one(scope: Scope, weights: dict[t.Big, Expr], k: str) -> tuple[Scope, Theorem]:
    """The sum of the weighted terms equals the total of the weighted sums."""
    earlier: Theorem | None = None
    for big, factor in weights.items():
        before = cast(t.Big, infer.sides(earlier)[0]) if earlier else big
        kept, finite = int(bool(earlier)), big.high != t.INFINITY
        body = kept * term_at(before, t.Var(k)) + factor * term_at(big, t.Var(k))

        def same(inner: Scope, body: Formula, i: Expr, bigs: tuple = (before, big)) -> Theorem:
            return with_terms(with_terms(inner, bigs[0], i), bigs[1], i).show(body)

        ends = {"a": big.low, "b": big.high} if finite else {"a": big.low}
        name, terms = "sum-linear" if finite else "series-linear", (term_of(before), term_of(big))
        found = apply_termwise(
            scope, name, same, f=(k, body), g=terms[0], h=terms[1], c=kept, d=factor, **ends
        )
        whole = cast(t.Big, infer.sides(found)[0])
        scope = with_range(scope.knowing(found), whole)
        template = compare(whole, "==", kept * t.Var("□") + factor * big)
        earlier = infer.substituted(found, template, {"□": earlier}) if earlier else found
    return scope, cast(Theorem, earlier)
