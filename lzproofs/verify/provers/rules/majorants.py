"""Bounding each term of a finite sum by one that is easier to add up.

The new term is only a guess, and the bound on each term is a subgoal.
"""

from collections.abc import Iterator
from dataclasses import replace

from lzproofs.verify import language as t
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import Expr, Op, compare, op
from lzproofs.verify.library import term_of
from lzproofs.verify.provers.derivation import estimates
from lzproofs.verify.provers.derivation import inference as infer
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
    replaced,
    sums,
    weight,
)
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.provers.symbolic.domain import strict_parts
from lzproofs.verify.provers.symbolic.surroundings import in_range


def majorants(goal: Goal, context: Context) -> Iterator[Reduction]:
    usable = context.depth and "first induction" not in goal.spent
    for big in sums(goal) if usable else ():
        side = goal.facts.sign(weight(goal, big)[0], strict=False)
        if not side or big.high == t.INFINITY or parts_of(big.body, t.Big):
            continue
        k = goal.fresh(big.index)
        term = t.substitute(big.body, {big.index: t.Var(k)})
        for guess in (*_plainer(term, k), *_straighter(term, k, big)):
            yield _compared(goal, big, replace(big, body=guess, index=k), side)


def _compared(goal: Goal, big: t.Big, bound: t.Big, side: int) -> Reduction:
    k, relation = bound.index, ">=" if side > 0 else "<="
    term = t.substitute(big.body, {big.index: t.Var(k)})
    inside = goal.over(k, *in_range(k, big.low, big.high), integer=True).without("induction")
    each = compare(term, relation, bound.body)
    terms = (*defined(inside, bound.body, known=set(strict_parts(term))), inside.showing(each))
    rest = goal.without("majorants", "binomial_majorants", "chebyshev")
    remaining = bounded(rest, big, bound, side)

    def proof(link: Link) -> Theorem:
        scope, (f, g) = estimates.about(link, big), map(term_of, (big, bound)[::-side])
        order = estimates.by_subgoals(link, big, k, terms, lambda i: [i, big.low, big.high])
        found = estimates.termwise(scope, "sum-order", order, f=f, g=g, a=big.low, b=big.high)
        estimate = infer.linear(compare(big, relation, bound), found)
        return by_estimate(link, scope, rest, estimate)

    return Reduction("since each term has {}", (each,), terms + remaining, cost=0, proof=proof)


def binomial_majorants(goal: Goal, context: Context) -> Iterator[Reduction]:
    """The same before rewriting, after which a binomial sum is no longer recognised."""
    if any(part.name == "binomial" for big in sums(goal) for part in parts_of(big.body, Op)):
        yield from majorants(goal, context)


def separations(term: Expr, k: str) -> Iterator[tuple[Expr, Expr]]:
    """The term as each factor that depends on k, times the rest."""
    coefficient, found = al.factors(term)
    for chosen in (each for each in found if al.mentions(each[0], k)):
        yield al.raised(*chosen), al.assemble(coefficient, (f for f in found if f != chosen))


def _plainer(term: Expr, k: str) -> Iterator[Expr]:
    """With a minimum, a maximum, a rounding or a logarithm replaced by one of its usual bounds."""
    for part in (each for each in parts_of(term, Op) if al.mentions(each, k)):
        match part:
            case Op("min", (u, v)):
                bounds = [u, v, op("sqrt", u * v)]
            case Op("max", (u, v)):
                bounds = [u, v, (u + v) / 2, u + v]
            case Op("floor" | "ceil", (u,)):
                bounds = [u, u + 1, u - 1]
            case Op("log", (u,)) if u != t.Var(k):
                bounds = [u - 1, 1 - 1 / u]
            case _:
                continue
        yield from (replaced(term, part, bound) for bound in bounds)


def _straighter(term: Expr, k: str, big: t.Big) -> Iterator[Expr]:
    """With one factor replaced by its value at an end, or by a line that meets it at the last."""
    for factor, rest in separations(term, k):
        if not al.mentions(rest, k):
            continue
        first, last = (t.substitute(factor, {k: end}) for end in (big.low, big.high))
        yield from (rest * first, rest * last)
        if any(each.name == "exp" for each in parts_of(rest, Op)):  # A discount absorbs the slope.
            yield rest * last * (big.high - t.Var(k) + 1)
