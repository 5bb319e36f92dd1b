"""Swapping the claim with a hypothesis that cannot be solved for one of its variables."""

from collections.abc import Iterator
from functools import partial

from lzproofs.verify import language as t
from lzproofs.verify.kernel.terms import defined
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.links import Link
from lzproofs.verify.provers.goal import Context, Goal, Reduction, parts_of


def contraposition(goal: Goal, context: Context) -> Iterator[Reduction]:
    for hypothesis in goal.facts.comparisons if context.depth else ():
        names = t.free_variables(hypothesis)
        opaque = parts_of(hypothesis, t.Big) or parts_of(hypothesis, t.Call)
        implicit = any(goal.facts.bound(hypothesis, name) is None for name in names)
        if implicit and hypothesis.relation not in ("==", "!=") and not opaque:
            others = [each for each in goal.hypotheses if each != hypothesis]
            subgoal = goal.under([*others, t.negate(goal.claim)]).showing(t.negate(hypothesis))
            subgoals, proof = (subgoal.without("contraposition"),), partial(_proof, hypothesis)
            yield Reduction("by contraposition", (), subgoals, cost=0, proof=proof)


def _proof(hypothesis: t.Formula, link: Link) -> Theorem:
    scope, contrary = link.scope, t.conjuncts(t.negate(link.claim))
    found = infer.given(scope.given(*contrary).use(link.theorems[0]), contrary)
    return infer.linear(link.claim, found, scope.show(hypothesis), scope.show(defined(link.claim)))
