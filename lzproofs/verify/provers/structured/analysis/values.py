"""Closed forms for the binders in a term, and whether a binder has a value."""

from collections.abc import Callable
from contextlib import suppress
from typing import cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.terms import defined, has_value, standard
from lzproofs.verify.kernel.theorems import Refused, Theorem, require
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, compare
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.solver.session import OutOfTime
from lzproofs.verify.provers.structured.analysis import (
    goals,
    integrability,
    integrals,
    limits,
    suprema,
)
from lzproofs.verify.theories import ranges


def value(scope: Scope, node: t.Big | t.Binder) -> Theorem:
    """That it equals a term with fewer binders."""
    known = goals.memory(scope, "values").setdefault(standard(node), [])
    for each in known:
        if not scope.foreign(each):
            return infer.linear(compare(node, "==", infer.sides(each)[1]), each)
    failed, key = goals.memory(scope, "no value"), (standard(node), scope.facts)
    require(key not in failed, "it had no closed form before")
    ways: dict[str, Callable[..., Theorem]] = {
        "integral": integrals.closed_form,
        "diff": limits.derivative_value,
        "lim": limits.limit_value,
        "sup": suprema.attained,
    }
    failed[key] = None  # This also stops circles.
    try:
        known.append(ways.get(node.kind, _termwise)(scope, node))
    except (goals.Undecided, OutOfTime):
        del failed[key]
        raise
    del failed[key]
    goals.remember(scope, infer.linear(has_value(node), known[-1]))
    return known[-1]


def _termwise(scope: Scope, node: t.Binder) -> Theorem:
    """A sum or a maximum over a finite range, with closed forms in its terms."""
    node = t.with_index(node, scope.fresh(node.index, node))
    extent = ranges.extent_of(node, t.Var(node.index))
    if not (extent and goals.is_analytic(node.body)):
        raise Refused("its terms have no binders")
    variable = t.Variable(node.index, extent[1])
    same = evaluated(scope.over(variable).given(*extent[2]), node.body)
    require(infer.sides(same)[1] != node.body, "its terms have no closed forms")
    every = logic.generalise(infer.given(same, extent[2]), (variable,))
    return goals.follows(scope, ranges.extensional(node, infer.sides(same)[1]), every)


def evaluated(scope: Scope, term: Expr, suprema_too: bool = True) -> Theorem:
    """That the term equals one in which each binder that has a closed form is replaced by it."""
    if isinstance(term, t.Binder) and term.kind == "integral":
        with suppress(Refused):  # A closed form shows at once that it has a value.
            value(scope, term)
    found = goals.itself(scope, term)
    for _ in range(6):  # A closed form may hold binders of its own.
        for node in goals.binders(infer.sides(found)[1]):
            if goals.is_analytic(node) and (suprema_too or node.kind != "sup"):
                with suppress(Refused):
                    found = goals.rewritten(found, value(scope.knowing(found), node))
    return found


def exists(scope: Scope, node: t.Big | t.Binder) -> Theorem:
    match node.kind:
        case "integral":
            found = integrability.converges(scope, cast(t.Binder, node))
        case "sup":
            found = suprema.finite(scope, cast(t.Binder, node))
        case "lim" | "diff":
            found = value(scope, node)
        case _:
            require(ranges.sufficient(node) != (has_value(node),), "its range is not finite")
            found = goals.follows(scope, ranges.exists_if(node))
    return infer.linear(has_value(node), found)


def has_none(scope: Scope, node: t.Binder) -> Theorem:
    goal = t.Not(has_value(node))
    ends = t.all_of(defined(each) for each in node.args if each != t.INFINITY)
    if not goals.plausible(scope, ends, exact=True):
        return infer.linear(goal, goals.show(scope, t.Not(ends)))
    ways = {"integral": integrability.diverges, "sup": suprema.infinite}
    require(node.kind in goals.KINDS, "it is not a binder of analysis")
    return infer.tautology(goal, ways.get(node.kind, limits.has_no_limit)(scope, node))
