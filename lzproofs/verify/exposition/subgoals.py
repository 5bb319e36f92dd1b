"""The subgoal at which a search stopped, in the user's terms."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from lzproofs.verify.exposition.outline import View, descend, induction_case, instance, is_silent
from lzproofs.verify.exposition.prose import Narrator
from lzproofs.verify.language import Statement, to_text
from lzproofs.verify.language import tree as t
from lzproofs.verify.provers.symbolic import algebra as al

if TYPE_CHECKING:
    from lzproofs.verify.provers.goal import Goal, Reduction

Descent = tuple["Goal", str, "Reduction", "Goal"]
"""A goal, a rule's name, its reduction, and one of the subgoals."""


def open_subgoal(statement: Statement, root: "Goal", path: Iterable[Descent]) -> str:
    """The goal at the end of the path, with what may be assumed there."""
    view, given = View(root, own=True), list(root.hypotheses)
    for goal, rule, reduction, subgoal in path:
        if is_silent(rule, reduction) and not isinstance(goal.claim, t.Implies):
            continue
        below, lead = descend(view, goal, rule, reduction, subgoal)
        if rule == "induction":
            name, value, least = induction_case(goal, reduction, subgoal)
            if least is None:
                given = [t.substitute(each, {name: value}) for each in given]
            else:
                given = _in_step(given, instance(view.goal.claim, view.values), name, value, least)
        elif below == view and rule != "hints":
            given += [each for each in lead.mentions if isinstance(each, t.Formula)]
        else:
            below, given = View(subgoal, own=below.own), list(subgoal.hypotheses)
        view = below
    narrator = Narrator(statement)
    claim = to_text(narrator.stated(view.goal.claim, view.goal.hypotheses, view.values))
    shown = dict.fromkeys(to_text(narrator.notation(each)) for each in given if _says_much(each))
    return claim + (f", given {', '.join(shown)}" if shown else "")


def _in_step(
    given: list[t.Formula], claim: t.Formula, name: str, value: t.Expr, least: t.Expr
) -> list[t.Formula]:
    """The hypotheses at the later value, and the claim at those before it."""
    n = t.Var(name)
    width = int(al.offset(value)[1])
    lower = (t.compare(n, ">=", least), t.compare(least, "<=", n))
    later = [t.substitute(each, {name: value}) for each in given if each not in lower]
    earlier = [t.substitute(claim, {name: n + k if k else n}) for k in range(width)]
    return [*later, lower[0], *earlier]


def _says_much(formula: t.Formula) -> bool:
    """It is more than a comparison of two numbers."""
    return not all(isinstance(each, t.Num) for each in t.children(formula))
