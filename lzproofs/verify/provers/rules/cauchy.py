"""The Cauchy-Schwarz inequality: sum(w f)^2 <= sum(w) sum(w f^2), for weights w >= 0.

It removes a root or an absolute value from the terms, as in a mean deviation.
"""

from collections.abc import Iterator
from dataclasses import replace

from lzproofs.verify import language as t
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import Expr, Op, compare
from lzproofs.verify.library import term_of
from lzproofs.verify.provers.derivation import estimates
from lzproofs.verify.provers.derivation.links import Link
from lzproofs.verify.provers.derivation.summation import (
    with_subgoals,
)
from lzproofs.verify.provers.goal import Context, Goal, Reduction, defined, sums, weight
from lzproofs.verify.provers.rules.majorants import separations
from lzproofs.verify.provers.symbolic.domain import strict_parts
from lzproofs.verify.provers.symbolic.surroundings import in_range


def cauchy_schwarz(goal: Goal, context: Context) -> Iterator[Reduction]:
    """rest + factor*sum is positive if rest >= 0 and rest^2 exceeds (factor*sum)^2."""
    for big in sums(goal) if context.depth else ():
        k = goal.fresh(big.index)
        term = t.substitute(big.body, {big.index: t.Var(k)})
        for w, f, square in _squares(term, k) if big.high != t.INFINITY else ():
            yield _squared(goal, big, k, w, f, square)


def _squared(goal: Goal, big: t.Big, k: str, w: Expr, f: Expr, square: Expr) -> Reduction:
    (factor, rest), (gap, relation) = weight(goal, big), goal.inequality
    term = t.substitute(big.body, {big.index: t.Var(k)})
    inside = goal.over(k, *in_range(k, big.low, big.high), integer=True)
    mass, moment = (replace(big, body=each, index=k) for each in (w, w * square))
    sign, squared = compare(rest, ">=", 0), compare(rest**2, relation, factor**2 * mass * moment)
    signed, terms = goal.each_of([sign]), defined(inside, w, f, known=set(strict_parts(term)))
    terms += inside.each_of([compare(w, ">=", 0)])
    remaining = goal.without("cauchy_schwarz", "majorants", "chebyshev").showing(squared)

    def proof(link: Link) -> Theorem:
        scope, each = estimates.about(link, big), estimates.by_subgoals(link, big, k, terms)
        functions = {"f": term_of(big), "g": term_of(mass), "h": (k, f), "F": term_of(moment)}
        found = estimates.termwise(
            scope, "cauchy-schwarz", each, a=big.low, b=big.high, **functions
        )
        scope = scope.knowing(found, scope.normal(gap))
        scope = with_subgoals(scope, link, [*signed, remaining])
        using = [found, scope.show(sign), scope.show(squared)]
        parts = [p for p in (factor, rest, big, mass, moment) if not isinstance(p, t.Num)]
        linear = compare(factor * big + rest, relation, 0)
        return scope.show(link.claim, scope.abstractly(linear, using, *parts))

    estimate, subgoals = compare(big**2, "<=", mass * moment), (*signed, *terms, remaining)
    return Reduction("by the Cauchy-Schwarz inequality: {}", (estimate,), subgoals, 0, proof=proof)


def _squares(term: Expr, k: str) -> Iterator[tuple[Expr, Expr, Expr]]:
    """The term as w times a factor f that squaring makes simpler: w, f and the square."""
    for f, w in separations(term, k):
        match f:
            case Op("sqrt", (u,)):
                yield w, f, u
            case Op("abs", (u,)):
                yield w, f, u**2
