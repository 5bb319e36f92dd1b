"""A gap that is a function of one variable plus a function of the others, each nonnegative."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from lzproofs.verify import language as t
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import Expr, compare
from lzproofs.verify.provers.derivation.links import Link
from lzproofs.verify.provers.derivation.multiples import Multiple
from lzproofs.verify.provers.derivation.schemas import schema
from lzproofs.verify.provers.goal import Context, Goal, Reduction
from lzproofs.verify.provers.leading_terms import limit
from lzproofs.verify.provers.symbolic import Unsupported
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.provers.symbolic.domain import is_smooth_kind


def separation(goal: Goal, context: Context) -> Iterator[Reduction]:
    (gap, relation), names = goal.inequality, goal.variables
    if not context.depth or len(names) < 2 or not all(is_smooth_kind(gap, x) for x in names):
        return
    if any(len(t.free_variables(atom)) > 1 for atom in al.atoms(gap)):
        return
    for factor, power in al.factors(gap)[1]:  # A shared divisor, such as x + y, hides the parts.
        if power < 0 and len(t.free_variables(factor)) > 1 and (sign := goal.facts.sign(factor)):
            gap = al.cancel(gap * (sign * factor) ** -power)
    for first in _shares(goal, gap, names[0]):
        if not al.mentions(rest := al.cancel(gap - first), names[0]):
            claims = compare(first, relation, 0), compare(rest, ">=", 0)
            subgoals, proof = tuple(map(goal.showing, claims)), partial(_proof, first, rest)
            yield Reduction("by separating the variables", (), subgoals, 0, proof=proof)


def _shares(goal: Goal, gap: Expr, name: str) -> Iterator[Expr]:
    """The part with this variable: an equal share, or one that vanishes at an end of its range."""
    others = [each for each in goal.variables if each != name]
    with suppress(Unsupported):
        yield al.cancel(t.substitute(gap, dict.fromkeys(others, t.Var(name))) / (len(others) + 1))
    alone, free = t.substitute(gap, dict.fromkeys(others, al.ONE)), goal.under([])
    for bound in goal.facts.bounds(name):
        if bound.side and not t.free_variables(bound.value):
            with suppress(Unsupported):
                value = limit(alone, name, bound.value, bound.side, free.facts)
                if t.INFINITY not in t.walk(value):
                    yield free.simplify(alone - value)


def _proof(first: Expr, rest: Expr, link: Link) -> Theorem:
    multiple, relation = Multiple(link.scope, link.claim, first + rest), link.goal.inequality[1]
    parts = map(multiple.scope.use, link.theorems)
    fact = f"a {relation} 0 and b >= 0 implies a + b {relation} 0"
    return multiple.conclude(schema(multiple.scope, fact, *parts, a=first, b=rest))
