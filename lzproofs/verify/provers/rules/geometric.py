"""A sum whose terms shrink at least as fast as its first two, or as in the limit, is at most a
geometric series.
"""

from collections.abc import Iterator
from contextlib import suppress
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
from lzproofs.verify.provers.leading_terms import limit
from lzproofs.verify.provers.symbolic import Unsupported
from lzproofs.verify.provers.symbolic.surroundings import in_range


def geometric(goal: Goal, context: Context) -> Iterator[Reduction]:
    for big in sums(goal) if context.depth else ():
        k = goal.fresh(big.index)
        inside = goal.over(k, *in_range(k, big.low, big.high), integer=True)
        yield _with_ratio(goal, inside, big, k, term_at(big, big.low + 1) / term_at(big, big.low))
        with suppress(Unsupported):
            ratio = inside.simplify(term_at(big, t.Var(k) + 1) / term_at(big, t.Var(k)))
            last = limit(ratio, k, t.INFINITY, -1, goal.facts)
            if last not in (ratio, t.INFINITY) and inside.facts.evident(compare(ratio, "<=", last)):
                yield _with_ratio(goal, inside, big, k, last)


def _with_ratio(goal: Goal, inside: Goal, big: t.Big, k: str, ratio: Expr) -> Reduction:
    first, term, following = (term_at(big, p) for p in (big.low, t.Var(k), t.Var(k) + 1))
    bound = first / (1 - ratio)
    signs = [compare(first, ">", 0), compare(ratio, ">=", 0), compare(ratio, "<", 1)]
    falls = inside.showing(compare(following, "<=", ratio * term))
    subgoals = (*goal.each_of(signs), *bounded(goal, big, bound, -1), falls, *defined(goal, bound))
    needed = (*defined(goal, ratio), *goal.each_of(signs))
    proof = partial(_by_ratio, big, ratio, needed, falls, k)
    estimate = compare(big, "<=", bound)
    return Reduction("by a geometric series: {}", (estimate,), subgoals, proof=proof)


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
