"""Inequalities with room to spare in several variables, by bisecting their ranges."""

from collections.abc import Iterator
from functools import partial
from typing import cast

from lzproofs.verify import language as t
from lzproofs.verify.kernel import numerics
from lzproofs.verify.kernel.intervals import Box, Interval, certain
from lzproofs.verify.kernel.terms import defined
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation import spans
from lzproofs.verify.provers.derivation.links import Link
from lzproofs.verify.provers.goal import Context, Goal, Reduction
from lzproofs.verify.provers.symbolic.bisection import midpoint

PIECES, MAX_VARIABLES = 400, 4


Leaf = tuple[Box, t.Formula]
"""A box, and the claim or a hypothesis's negation, which holds throughout it."""


def boxes(goal: Goal, context: Context) -> Iterator[Reduction]:
    names, facts = goal.variables, goal.facts
    whole = {name: spans.range_of(facts, name) for name in sorted({*facts.box, *names})}
    bounded_ranges = all(whole[name].ball().is_finite() for name in names)
    if context.depth < 2 or not 1 <= len(names) <= MAX_VARIABLES or not bounded_ranges:
        return
    settling = [goal.claim, *map(t.negate, facts.comparisons)]
    pending, leaves = [(whole, 0)], list[Leaf]()
    for _ in range(1, PIECES * context.depth):
        facts.session.seconds_left()
        box, turn = pending.pop()
        if settled := next((each for each in settling if certain(each, box)), None):
            leaves.append((box, settled))
        elif turn > 12 * len(names):
            return
        else:
            name = names[turn % len(names)]
            span, middle = box[name], midpoint(box[name], whole=False)
            halves = Interval(span.low, middle), Interval(middle, span.high)
            pending += [(box | {name: half}, turn + 1) for half in halves]
        if not pending:
            reason = f"by interval arithmetic on {len(leaves)} box(es)"
            yield Reduction(reason, cost=0, proof=partial(_proof, leaves))
            return


def _proof(leaves: list[Leaf], link: Link) -> Theorem:
    scope, known = link.scope, []
    formulas = dict.fromkeys(formula for _, formula in leaves)
    names = sorted(t.free_variables(t.And((link.claim, *formulas))).intersection(leaves[0][0]))
    for box, formula in leaves:
        bounds = tuple(each for name in names for each in spans.inside(name, box[name]))
        known.append(numerics.enclose(bounds, cast(t.Compare, formula)))
    known += (each for name in names for each in spans.in_range(scope, name))
    known += (scope.show(t.negate(each)) for each in formulas if each != link.claim)
    return infer.linear(link.claim, scope.show(defined(link.claim)), *known)
