"""Cutting a sum where a minimum, a maximum or an absolute value in its terms changes branch."""

from collections.abc import Iterator
from dataclasses import replace

from lzproofs.verify import language as t
from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.terms import defined
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import Expr, Op, compare, op
from lzproofs.verify.library import term_of
from lzproofs.verify.provers.derivation import estimates
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.atom_swaps import swapped_back
from lzproofs.verify.provers.derivation.links import Link
from lzproofs.verify.provers.goal import Context, Goal, Reduction, parts_of, sums
from lzproofs.verify.provers.symbolic.calculus import roots


def thresholds(goal: Goal, context: Context) -> Iterator[Reduction]:
    """Any point is before the range, at or past its end, or in [m, m + 1) for an m inside it."""
    for big in sums(goal) if context.depth else ():
        for point in filter(goal.facts.defines, _crossings(big)):
            yield _cut(goal, big, point)


def _cut(goal: Goal, big: t.Big, point: Expr) -> Reduction:
    rest, m = goal.without("thresholds", "induction"), t.Var(goal.fresh("m"))
    outside = [compare(point, "<", big.low)]
    between = [compare(m, ">=", big.low), compare(m, "<=", point), compare(point, "<", m + 1)]
    if finite := big.high != t.INFINITY:
        outside.append(compare(point, ">=", big.high))
        between.append(compare(m + 1, "<=", big.high))
    pieces = replace(big, high=m) + replace(big, low=m + 1)
    cut = rest.over(m.name, *between, integer=True).replacing(big, pieces)

    def proof(link: Link) -> Theorem:
        scope, variable = estimates.about(link, big), t.Variable(m.name, True)
        scope = scope.knowing(scope.show(defined(point)))
        inside, (*others, theorem) = scope.over(variable).given(*between), link.theorems
        name, end = ("sum-split", {"b": big.high}) if finite else ("series-split", {})
        split = inside.apply(name, f=term_of(big), a=big.low, m=m, **end)
        split = infer.linear(compare(big, "==", pieces), split)
        theorem = infer.given(swapped_back(inside, link.claim, theorem, split), between)
        within = list(map(t.negate, outside))
        found = scope.given(*within).at(logic.generalise(theorem, (variable,)), op("floor", point))
        cases = [infer.given(found, within)]
        for case, other in zip(outside, others, strict=True):
            cases.append(infer.given(scope.given(case).use(other), [case]))
        return scope.show(link.claim, *cases, scope.show(defined(t.all_of(outside))))

    subgoals = (*map(rest.given, outside), cut)
    return Reduction("by cutting the sum at {}", (point,), subgoals, cost=0, proof=proof)


def _crossings(big: t.Big) -> Iterator[Expr]:
    for part in parts_of(big.body, Op):
        match part:
            case Op("min" | "max", (u, v)):
                yield from roots(u - v, big.index)
            case Op("abs", (u,)):
                yield from roots(u, big.index)
