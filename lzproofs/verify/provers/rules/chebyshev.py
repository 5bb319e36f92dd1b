"""Chebyshev's sum inequality, for convolutions and discounted sums.

Over N terms, N sum(f g) <= sum(f) sum(g) if one of f and g rises while the other falls. If they
move together, the inequality is reversed.
"""

from collections.abc import Iterator
from dataclasses import replace

from lzproofs.verify import language as t
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import Expr, compare
from lzproofs.verify.library import term_of
from lzproofs.verify.provers.derivation import estimates
from lzproofs.verify.provers.derivation.links import Link
from lzproofs.verify.provers.derivation.summation import (
    by_estimate,
)
from lzproofs.verify.provers.goal import (
    Context,
    Goal,
    Reduction,
    bounded,
    defined,
    parts_of,
    sums,
    weight,
)
from lzproofs.verify.provers.rules.majorants import separations
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.provers.symbolic.domain import strict_parts
from lzproofs.verify.provers.symbolic.surroundings import in_range


def chebyshev(goal: Goal, context: Context) -> Iterator[Reduction]:
    usable = context.depth and "first induction" not in goal.spent
    for big in sums(goal) if usable else ():
        side = goal.facts.sign(weight(goal, big)[0], strict=False)
        if side and big.high != t.INFINITY and not parts_of(big.body, t.Big):
            yield from _separated(goal, big, side)


def _separated(goal: Goal, big: t.Big, side: int) -> Iterator[Reduction]:
    k = goal.fresh(big.index)
    for f, g in separations(t.substitute(big.body, {big.index: t.Var(k)}), k):
        if al.mentions(g, k):
            first, second = (replace(big, body=each, index=k) for each in (f, g))
            yield from (_averaged(goal, big, first, second, side, way) for way in (1, -1))


def _averaged(goal: Goal, big: t.Big, f: t.Big, g: t.Big, side: int, direction: int) -> Reduction:
    """The terms of f move in the direction given, and those of g as the side requires."""
    k, low, high = f.index, big.low, big.high
    term = t.substitute(big.body, {big.index: t.Var(k)})
    inside = goal.over(k, *in_range(k, low, high), integer=True).without("induction")
    steps = inside.given(compare(t.Var(k) + 1, "<=", high))

    def moves(function: Expr, direction: int) -> Goal:
        following = t.substitute(function, {k: t.Var(k) + 1})
        return steps.showing(compare(following, ">=" if direction > 0 else "<=", function))

    bound, filled = f * g / (high - low + 1), goal.each_of([compare(low, "<=", high)])
    posed = defined(inside, f.body, g.body, known=set(strict_parts(term)))
    monotone = moves(f.body, direction), moves(g.body, side * direction)
    rest = goal.without("chebyshev", "majorants", "induction")
    remaining = bounded(rest, big, bound, side)
    estimate = compare(big, ">=" if side > 0 else "<=", bound)

    def proof(link: Link) -> Theorem:
        scope = estimates.about(link, big, filled)
        found = estimates.termwise(
            scope,
            "chebyshev-sum",
            estimates.by_subgoals(link, big, k, posed),
            *(estimates.by_subgoals(link, big, k, [m], lambda i: [i, i + 1]) for m in monotone),
            f=term_of(f),
            g=term_of(g),
            h=term_of(big),
            a=low,
            b=high,
            c=direction,
            d=side * direction,
        )
        found = scope.show(estimate, found, scope.show(compare(high - low + 1, ">", 0)))
        return by_estimate(link, scope, rest, found)

    subgoals = (*filled, *posed, *monotone, *remaining)
    return Reduction("by Chebyshev's sum inequality: {}", (estimate,), subgoals, 0, proof=proof)
