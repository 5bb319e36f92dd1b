"""Proving a comparison: by closed forms, by branches, or by an estimate of one binder."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.terms import defined, standard
from lzproofs.verify.kernel.theorems import Refused, Theorem, require
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.schemas import chained, schema
from lzproofs.verify.provers.derivation.scope import QUICK, Scope, is_sort
from lzproofs.verify.provers.structured.analysis import (
    functions,
    goals,
    integral_bounds,
    integrals,
    remainders,
    suprema,
    values,
)
from lzproofs.verify.provers.structured.analysis.goals import Estimate, likely, plausible, show
from lzproofs.verify.provers.symbolic import algebra as al

Method = Callable[[], Theorem]


def comparison(scope: Scope, goal: t.Compare) -> Theorem:
    goals.memory(scope, "claims")[goal] = None
    scope = scope.knowing(show(scope, defined(goal)))
    return goals.first(_methods(scope, goal), goal)


def _methods(scope: Scope, goal: t.Compare) -> Iterator[Method]:
    left, relation, right = goal.left, goal.relation, goal.right
    nodes = [each for each in goals.binders(goal) if functions.is_involved(scope, each)]
    if not nodes:
        yield partial(functions.by_instances, scope, goal)
        return
    stated = (each for each in scope.known if isinstance(each, t.Compare) and not is_sort(each))
    if any(standard(node) in goals.binders(each) for each in stated for node in nodes):
        yield partial(functions.unquantified(scope).show, goal, effort=QUICK)
    yield partial(_by_closed_forms, scope, goal, False)
    if all(each.kind in ("lim", "diff") for each in nodes):
        return
    yield from _by_branches(scope, goal)
    if relation == "==":
        halves = (compare(left, each, right) for each in ("<=", ">="))
        yield lambda: infer.linear(goal, *(likely(scope, each) for each in halves))
    elif relation == "!=":
        for side in (compare(left, each, right) for each in "<>"):
            yield partial(lambda formula: infer.linear(goal, likely(scope, formula)), side)
    else:
        yield partial(_by_merging, scope, goal)
        for node in sorted(nodes, key=lambda each: _lateness(scope, goal, each)):
            yield partial(_by_isolating, scope, goal, node)
    yield partial(functions.by_support, scope, goal)
    yield partial(_by_closed_forms, scope, goal, True)
    yield partial(functions.by_instances, scope, goal)


def _by_closed_forms(scope: Scope, goal: t.Compare, suprema_too: bool) -> Theorem:
    kinds = {each.kind for each in goals.binders(goal)}
    require(not suprema_too or "sup" in kinds, "it has no supremum")
    with goals.share(scope, 0.7 if "integral" in kinds else 1):
        left, right = (
            values.evaluated(scope, each, suprema_too) for each in (goal.left, goal.right)
        )
        easier = compare(infer.sides(left)[1], goal.relation, infer.sides(right)[1])
        require(standard(easier) != standard(goal), "nothing has a closed form")
        back = {"□0": infer.flipped(left), "□1": infer.flipped(right)}
        template = compare(t.Var("□0"), goal.relation, t.Var("□1"))
        return infer.substituted(show(scope, easier, left, right), template, back)


def _by_branches(scope: Scope, goal: t.Compare) -> Iterator[Method]:
    """An `abs`, `min`, `max` or `if` around a binder is one of two terms."""
    for atom in al.atoms(goal.left - goal.right):
        match atom:
            case t.Op("abs", (u,)):
                test, options = compare(u, ">=", 0), (u, -u)
            case t.Op("min" | "max" as name, (u, v)):
                test, options = compare(u, "<=" if name == "min" else ">=", v), (u, v)
            case t.If(test, u, v):
                options = u, v
            case _:
                continue
        if not any(functions.is_involved(scope, e) for e in goals.binders(atom)):
            continue
        both = [goals.replaced(goal, atom, each) for each in options]

        def by(parts: list[t.Compare], atom: Expr = atom) -> Theorem:
            require(all(plausible(scope, each) for each in parts), "a branch seems false")
            enough = scope.show(t.Implies(t.all_of(parts), goal), effort=0)
            return infer.tautology(goal, enough, *(show(scope, each) for each in parts))

        def branch(
            inner: Scope, atom: Expr = atom, test: Formula = test, options: tuple = options
        ) -> Theorem:
            same = inner.show(compare(atom, "==", options[t.Not(test) in inner.assumed]))
            return goals.rewriting(goal, same, partial(show, inner))

        yield from (partial(by, each) for each in (both[:1], both[1:], both))
        yield partial(scope.by_cases, test, branch)
        return


def linear_in(goal: t.Compare, node: Expr) -> tuple[Expr, Expr]:
    """The gap, which must be at least 0, as weight*node + rest."""
    gap = al.cancel(al.gap(goal)[0])
    atom = next((each for each in al.atoms(gap) if each == al.cancel(node)), None)
    parts = al.coefficients(gap, atom) if atom else None
    if not parts or max(parts) != 1 or not set(parts) <= {0, 1}:
        raise Refused("it is not linear in the binder")
    weight, rest = parts[Fraction(1)], parts.get(Fraction(0), al.ZERO)
    require(goals.replaced(weight + rest, node, al.ONE) == weight + rest, "the binder recurs")
    return weight, rest


def _lateness(scope: Scope, goal: t.Compare, node: t.Binder) -> int:
    """An upper bound on a supremum loses nothing, so it comes first, and a witness last."""
    with suppress(Refused):
        if node.kind in ("sup", "max"):
            return 2 if scope.facts.sign(linear_in(goal, node)[0], strict=False) > 0 else 0
    return 1 + 2 * isinstance(node, t.Big)


def _by_merging(scope: Scope, goal: t.Compare) -> Theorem:
    """Two integrals over one range become one."""
    found: dict[tuple, tuple[t.Binder, Expr]] = {}
    for node in (each for each in goals.binders(goal) if each.kind == "integral"):
        try:
            weight = linear_in(goal, node)[0]
            require(not goals.is_analytic(weight), "the integrals are multiplied")
        except Refused:
            continue
        if (ends := standard(t.And(tuple(compare(e, "<", 0) for e in node.args)))) in found:
            same = integrals.combined(scope, [found[ends], (node, weight)])
            merged, parts = infer.sides(same)
            gap, relation = al.gap(goal)
            easier = compare(merged, relation, al.cancel(parts - gap))
            goals.memory(scope, "merged")[standard(merged)] = None
            return goals.linear(
                scope, goal, goals.rewritten(show(scope, easier, same), same, left=True)
            )
        found[ends] = node, weight
    raise Refused("no two integrals have one range")


def isolated(scope: Scope, goal: t.Compare, node: Expr) -> t.Compare:
    """A bound on the binder alone that should be equivalent to the goal."""
    with suppress(Refused):
        weight, rest = linear_in(goal, node)
        relation = al.gap(goal)[1]
        side = _side(scope, weight)
        return compare(
            node, relation if side > 0 else t.MIRRORED[relation], al.cancel(-rest / weight)
        )
    v = t.Var(scope.fresh("v", goal))
    bound = scope.facts.given(compare(v, ">", 0)).bound(goals.replaced(goal, node, v), v.name)
    if not (bound and bound.side):
        raise Refused("the binder was not isolated")
    return compare(node, bound.relation, bound.value)


def _side(scope: Scope, weight: Expr) -> int:
    for side in (1, -1) if goals.binders(weight) else ():
        if plausible(scope, compare(side * weight, ">", 0), exact=True):
            return side
    require(side := goals.sign(scope, weight), "the binder has no weight")
    return side


def _by_isolating(scope: Scope, goal: t.Compare, node: t.Binder) -> Theorem:
    bound = isolated(scope, goal, node)
    scope = scope.knowing(likely(scope, defined(bound)))
    closed = t.free_variables(goal) and not t.free_variables(bound)
    found = show(scope, bound) if closed else _by_estimates(scope, bound)
    with suppress(Refused):
        return goals.linear(scope, goal, found)
    with suppress(Refused):
        weight, rest = linear_in(goal, node)
        r, relation = "<" if bound.relation[0] == "<" else ">", al.gap(goal)[1]
        fact = f"w {r} 0 and x {bound.relation} -s/w implies w*x + s {relation} 0"
        signed = show(scope, compare(weight, r, 0))
        return goals.linear(
            scope, goal, schema(scope, fact, signed, found, w=weight, x=node, s=rest)
        )
    signs = []
    with suppress(Refused):
        signs.append(likely(scope, compare(node, ">=", 0)))
    return remainders.scalar(scope.knowing(found, *signs, tell=True), goal)


def _by_estimates(scope: Scope, goal: t.Compare) -> Theorem:
    node, relation, target = goal.left, goal.relation, goal.right
    assert isinstance(node, t.Big | t.Binder)
    ways: dict[str, Callable[..., Iterator[Estimate]]] = {
        "sup": suprema.estimates,
        "max": suprema.estimates,
        "integral": integral_bounds.estimates,
    }

    def by(estimate: Estimate) -> Theorem:
        rest = compare(estimate.bound, relation[0] + "=" if estimate.strict else relation, target)
        require(plausible(scope, rest), "the estimate seems too weak")
        found = estimate.prove()
        return chained(scope.knowing(found), found, show(scope, rest, found), relation)

    estimates = ways.get(node.kind, functions.sum_estimates)(scope, node, relation, target)
    return goals.first((partial(by, each) for each in estimates), goal)


def at_some_point(scope: Scope, every: t.ForAll) -> Theorem:
    """That a formula is not true of all values, by a value at which it is false."""
    for terms in suprema.exceptions(scope, every):
        step = logic.specialise(every, terms)
        there = t.substitute(
            every.body, {v.name: e for v, e in zip(every.variables, terms, strict=True)}
        )
        with suppress(Refused):
            false = likely(scope, t.Not(there))
            sorts = t.all_of(t.conjuncts(step.conclusion.premise)[1:])  # type: ignore[attr-defined]
            return infer.tautology(t.Not(every), step, false, show(scope, sorts))
    raise Refused("no exception was found")
