"""Bounding a finite product by way of a sum, as for products of step sizes.

If every f >= 0, then prod(f) <= exp(sum(f - 1)). If also every f <= 1, prod(f) >= 1 + sum(f - 1).
"""

from collections.abc import Iterator

from lzproofs.verify import language as t
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import compare, op
from lzproofs.verify.library import term_of
from lzproofs.verify.provers.derivation import estimates
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.links import Link
from lzproofs.verify.provers.derivation.summation import (
    by_estimate,
)
from lzproofs.verify.provers.goal import Context, Goal, Reduction, bounded, weight
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.provers.symbolic.surroundings import in_range


def linearisation(goal: Goal, context: Context) -> Iterator[Reduction]:
    usable = context.depth and "first induction" not in goal.spent
    for big in al.atoms(goal.inequality[0]) if usable else ():
        if not isinstance(big, t.Big) or big.kind != "prod" or big.high == t.INFINITY:
            continue
        if side := goal.facts.sign(weight(goal, big)[0], strict=False):
            yield _linearised(goal, big, side)


def _linearised(goal: Goal, big: t.Big, side: int) -> Reduction:
    k = goal.fresh(big.index)
    term = t.substitute(big.body, {big.index: t.Var(k)})
    inside = goal.over(k, *in_range(k, big.low, big.high), integer=True)
    excess = t.Big("sum", term - 1, k, big.low, big.high)
    bound = 1 + excess if side > 0 else op("exp", excess)
    ranges = inside.each_of([compare(term, ">=", 0)] + [compare(term, "<=", 1)] * (side > 0))
    remaining = bounded(goal, big, bound, side)
    estimate = compare(big, ">=" if side > 0 else "<=", bound)

    def proof(link: Link) -> Theorem:
        scope, each = estimates.about(link, big), estimates.by_subgoals(link, big, k, ranges)
        name = "weierstrass-product" if side > 0 else "product-below-exp"
        found = estimates.termwise(scope, name, each, f=term_of(big), a=big.low, b=big.high)
        return by_estimate(link, scope, goal, infer.linear(estimate, found))

    return Reduction("since {}", (estimate,), ranges + remaining, cost=0, proof=proof)
