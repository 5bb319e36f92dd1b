"""A sum whose terms shrink at least as fast as its first two is at most a geometric series."""

from collections.abc import Iterator
from functools import partial

from lzproofs.verify import language as t
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import Expr, Formula, compare
from lzproofs.verify.library import term_of
from lzproofs.verify.provers.derivation.links import Link
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.derivation.sequence_limits import apply_termwise
from lzproofs.verify.provers.derivation.summation import (
    at_most,
    by_estimate,
    term_at,
    with_range,
    with_subgoals,
    with_terms,
)
from lzproofs.verify.provers.goal import Context, Goal, Reduction, bounded, defined, sums
from lzproofs.verify.provers.symbolic.surroundings import in_range


def geometric(goal: Goal, context: Context) -> Iterator[Reduction]:
    for big in sums(goal) if context.depth else ():
        k = goal.fresh(big.index)
        places = (big.low, big.low + 1, t.Var(k), t.Var(k) + 1)
        first, second, term, following = (t.substitute(big.body, {big.index: p}) for p in places)
        ratio = second / first
        bound = first / (1 - ratio)
        inside = goal.over(k, *in_range(k, big.low, big.high), integer=True)
        signs = [compare(first, ">", 0), compare(ratio, ">=", 0), compare(ratio, "<", 1)]
        falls = inside.showing(compare(following, "<=", ratio * term))
        subgoals = (
            *goal.each_of(signs),
            *bounded(goal, big, bound, -1),
            falls,
            *defined(goal, bound),
        )
        needed = (*defined(goal, ratio), *goal.each_of(signs))
        proof = partial(_by_ratio, big, ratio, needed, falls, k)
        estimate = compare(big, "<=", bound)
        yield Reduction("by a geometric series: {}", (estimate,), subgoals, proof=proof)


def _by_ratio(
    big: t.Big, ratio: Expr, needed: tuple[Goal, ...], falls: Goal, k: str, link: Link
) -> Theorem:
    def finite(scope: Scope, part: t.Big) -> Theorem:
        def step(inner: Scope, body: Formula, i: Expr) -> Theorem:
            inner = with_terms(inner, part, i, i + 1)
            return with_subgoals(inner, link, [falls], **{k: i}).show(body)

        values = {"a": part.low, "b": part.high, "r": ratio}
        return apply_termwise(scope, "sum-geometric-bound", step, f=term_of(big), **values)

    scope = with_subgoals(with_range(link.scope, big), link, needed)
    estimate = at_most(scope, big, term_at(big, big.low) / (1 - ratio), finite)
    return by_estimate(link, scope, link.goal, estimate)
