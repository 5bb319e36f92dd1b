"""Intervals of a variable as formulas, for proofs that cover its range with them."""

from contextlib import suppress

from flint import ctx

from lzproofs.verify.kernel.intervals import LINE, Interval
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import compare
from lzproofs.verify.provers.derivation import leaves, signs
from lzproofs.verify.provers.derivation.schemas import chained
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.solver.facts import Facts
from lzproofs.verify.provers.symbolic.bisection import exactly

BITS = 40


def rounded(span: Interval) -> Interval:
    """With its ends moved outwards to short numbers, which are easily shown to be bounds."""
    with ctx.workprec(BITS):
        return span + Interval.around(0)


def range_of(facts: Facts, name: str) -> Interval:
    return rounded(facts.box.get(name, LINE))


def inside(name: str, span: Interval) -> list[t.Compare]:
    ends = ((">=", span.low), ("<=", span.high))
    return [compare(t.Var(name), side, exactly(end)) for side, end in ends if end.is_finite()]


def in_range(scope: Scope, name: str) -> list[Theorem]:
    """That the variable lies in `range_of` it."""
    return [bound(scope, name, each) for each in inside(name, range_of(scope.facts, name))]


def bound(scope: Scope, name: str, formula: t.Compare) -> Theorem:
    """`x >= number` or `x <= number`, from the bounds that the search knows."""
    with suppress(Refused):
        return leaves.at_once(scope, formula, ())
    for each in scope.facts.bounds(name):
        if not t.free_variables(each.value):
            with suppress(Refused):
                number = leaves.by_evaluation(scope, t.substitute(formula, {name: each.value}))
                stated = scope.show(compare(t.Var(name), each.relation, each.value))
                return chained(scope, stated, number, formula.relation)
    return scope.show(formula, *signs.box_bounds(scope, [name]))
