"""Changes of variable that leave fewer variables, such as u = x/y in a homogeneous claim."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import combinations, islice
from typing import cast

from lzproofs.verify import language as t
from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.terms import defined
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import Expr, Op, compare
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.links import Link, scope_of
from lzproofs.verify.provers.derivation.multiples import Multiple
from lzproofs.verify.provers.goal import Context, Goal, Reduction, parts_of
from lzproofs.verify.provers.rules.rewriting import core
from lzproofs.verify.provers.symbolic import Unsupported
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.provers.symbolic.calculus import roots
from lzproofs.verify.provers.symbolic.domain import is_smooth_kind

MAX_VARIABLES = 4


def eliminations(goal: Goal, name: str, value: Expr) -> Iterator[Goal]:
    """The goal in terms of a new variable equal to `value`, which must be defined."""
    return (changed for changed, _, _ in _changes(goal, name, value))


def _changes(goal: Goal, name: str, value: Expr) -> Iterator[tuple[Goal, str, Expr]]:
    """Each such goal, with the variable that it has lost, and that variable in terms of `value`."""
    new = t.Var(name)
    ranges = (
        compare(value, relation, end) for end in (0, 1) for relation in (">", ">=", "<", "<=")
    )
    known = [replace(each, left=new) for each in ranges if goal.facts.evident(each)]
    for old in sorted(t.free_variables(value)):
        for root in roots(al.cancel(value - new), old):
            back = t.substitute(root, {name: value})
            if goal.facts.defines(back) and goal.simplify(back - t.Var(old)) == al.ZERO:
                yield goal.given(*known).at(old, root), old, back


def substitution(goal: Goal, context: Context) -> Iterator[Reduction]:
    """Tries each argument of a logarithm or an exponential, and each ratio of variables."""
    names, (gap, relation) = goal.variables, goal.inequality
    if not context.depth or not 2 <= len(names) <= MAX_VARIABLES:
        return
    if not all(is_smooth_kind(gap, name) for name in names):
        return
    values = [part.args[0] for part in parts_of(gap, Op) if part.name in ("exp", "log")]
    values = [al.content(value)[1] for value in values if len(t.free_variables(value)) > 1]
    values = [value for value in values if not any(isinstance(a, Op) for a in al.atoms(value))]
    values += [t.Var(x) / t.Var(y) for x, y in combinations(names, 2)]
    name = goal.fresh("u")
    for value in filter(goal.facts.defines, dict.fromkeys(values)):
        with suppress(Unsupported):
            for changed, old, back in islice(_changes(goal, name, value), 2):
                plain = core(changed, changed.simplify(changed.inequality[0]), relation == ">")
                if len(t.free_variables(plain)) < len(names):
                    subgoal = changed.showing(compare(plain, relation, 0))
                    equation = compare(t.Var(name), "==", value)
                    proof = partial(_proof, changed, equation, old, back)
                    yield Reduction("by writing {}", (equation,), (subgoal,), cost=0, proof=proof)
                    return


def _proof(changed: Goal, new: t.Compare, old: str, back: Expr, link: Link) -> Theorem:
    """The changed goal, at the new variable's value, is the goal with `back` for the old one."""
    inner, (gap, relation), (theorem,) = scope_of(changed), changed.inequality, link.theorems
    same = inner.simplified(gap)
    plain = compare(infer.sides(same)[1], relation, 0)
    multiple = Multiple(inner.knowing(same), plain, infer.sides(theorem)[0])
    found = multiple.conclude(multiple.scope.use(theorem))
    found = infer.substituted(found, compare(t.Var("□"), relation, 0), {"□": infer.flipped(same)})
    value = ((cast(t.Var, new.left).name, new.right),)
    found = logic.instance(infer.linear(changed.claim, found), value, ())
    scope = link.scope.knowing(link.scope.show(defined(new.right)))
    scope = scope.knowing(scope.simplified(back - t.Var(old)))
    return link.at_value(scope, old, back, found)
