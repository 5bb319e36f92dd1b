"""Replacing a sum or a call by the bound that a hypothesis puts on it, as in an induction step."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import product

from lzproofs.verify import language as t
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import compare
from lzproofs.verify.provers.derivation.links import Link
from lzproofs.verify.provers.derivation.schemas import schema
from lzproofs.verify.provers.derivation.summation import (
    by_estimate,
)
from lzproofs.verify.provers.goal import Context, Goal, Reduction, bounded, weight
from lzproofs.verify.provers.symbolic import Unsupported
from lzproofs.verify.provers.symbolic import algebra as al


def elimination(goal: Goal, context: Context) -> Iterator[Reduction]:
    gap = goal.inequality[0]
    opaque = [atom for atom in al.atoms(gap) if isinstance(atom, t.Big | t.Call)]
    for atom, hypothesis in product(opaque, goal.facts.comparisons) if context.depth else ():
        with suppress(Unsupported):
            factor, rest = weight(goal.showing(hypothesis), atom)
            if side := goal.facts.sign(factor):
                bound = al.cancel(-rest / factor)
                others = goal.under(each for each in goal.hypotheses if each != hypothesis)
                estimate = compare(atom, ">=" if side > 0 else "<=", bound)
                proof = partial(_solved, others, goal.showing(hypothesis), estimate)
                subgoals = bounded(others, atom, bound, side)
                yield Reduction("since {}", (estimate,), subgoals, cost=0, proof=proof)


def _solved(others: Goal, hypothesis: Goal, estimate: t.Compare, link: Link) -> Theorem:
    factor, rest = weight(hypothesis, estimate.left)
    relation = estimate.relation
    fact = f"c*x + d >= 0 and c {relation[0]} 0 and y == -d/c implies x {relation} y"
    scope = link.scope.knowing(link.scope.normal(hypothesis.inequality[0]))
    scope = scope.knowing(scope.show(compare(factor, relation[0], 0)))
    found = schema(scope, fact, c=factor, d=rest, x=estimate.left, y=estimate.right)
    return by_estimate(link, link.scope, others, found)
