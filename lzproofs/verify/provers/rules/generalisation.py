"""Treating sums, calls and roundings as plain variables, so that calculus applies to the rest."""

from collections.abc import Iterator
from functools import partial
from typing import cast

from lzproofs.verify import language as t
from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import Expr, Formula, Op, compare
from lzproofs.verify.provers.derivation.links import Link
from lzproofs.verify.provers.goal import Context, Goal, Reduction, parts_of, replaced
from lzproofs.verify.provers.solver import atom_facts
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.provers.symbolic.domain import strict_parts

STEPPED = ("floor", "ceil", "factorial", "binomial")


def generalisation(goal: Goal, context: Context) -> Iterator[Reduction]:
    if not context.depth:
        return
    claim, hypotheses = al.cancel(goal.claim), [al.cancel(each) for each in goal.hypotheses]
    if not any(map(_is_opaque, strict_parts(claim))):
        return
    parts = (part for each in (claim, *hypotheses) for part in strict_parts(each))
    opaque = list(filter(_is_opaque, dict.fromkeys(parts)))
    opaque = [part for part in opaque if not any(part in parts_of(o, Expr)[1:] for o in opaque)]
    integers, names = set(goal.facts.integers), list[t.Compare]()
    for atom in opaque:
        y = t.Var(goal.facts.fresh("y", claim, *hypotheses, *names))
        known = [*atom_facts.of_atom(atom, y, 0), *goal.facts.about_sum(atom, y)]
        claim = replaced(claim, atom, y)
        hypotheses += _discharged(goal, known)
        if t.is_integer(atom, integers):
            integers.add(y.name)
        for relation in (">", ">=", "<", "<="):
            if isinstance(atom, t.Call | Op) and goal.facts.holds(compare(atom, relation, 0)):
                hypotheses.append(compare(y, relation, 0))
                break
        names.append(compare(y, "==", atom))
    for name in names:
        hypotheses = [replaced(each, name.right, name.left) for each in hypotheses]
    if opaque:
        plain = [each for each in hypotheses if isinstance(each, t.Compare)]
        subgoal = goal.under(plain, integers).showing(claim).without("generalisation", "induction")
        reason, proof = "more generally, writing {}", partial(_proof, names)
        yield Reduction(reason, (t.all_of(names),), (subgoal,), cost=0, proof=proof)


def _proof(names: list[t.Compare], link: Link) -> Theorem:
    """The subgoal at the atoms' values, which is the goal in normal form."""
    scope, normal = link.scope, []
    for formula in (link.claim, *link.goal.hypotheses):
        for side in t.children(formula) if isinstance(formula, t.Compare) else ():
            normal += (
                [scope.normal(side)] if isinstance(side, Expr) and al.cancel(side) != side else []
            )
    values = tuple((cast(t.Var, each.left).name, each.right) for each in names)
    found = scope.knowing(*normal).use(logic.instance(link.theorems[0], values, ()))
    return scope.show(link.claim, found)


def _is_opaque(part: Expr) -> bool:
    return isinstance(part, t.Big | t.Call) or (isinstance(part, Op) and part.name in STEPPED)


def _discharged(goal: Goal, formulas: list[Formula]) -> Iterator[Formula]:
    for each in formulas:
        if not isinstance(each, t.Implies):
            yield each
        elif goal.facts.holds(each.premise):
            yield each.conclusion
