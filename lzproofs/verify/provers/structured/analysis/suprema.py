"""Suprema: bounded above point by point, and below by a witness or by a limit along a path."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.growth import eventually
from lzproofs.verify.kernel.terms import defined, has_value, standard
from lzproofs.verify.kernel.theorems import Refused, Theorem, require
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.eventually import at_some
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.structured.analysis import (
    comparing,
    envelopes,
    goals,
    limits,
    optimisers,
    values,
    vectors,
)
from lzproofs.verify.provers.structured.analysis.goals import (
    Estimate,
    follows,
    likely,
    plausible,
    show,
)
from lzproofs.verify.provers.structured.analysis.optimisers import admits, ends_of, exceptions
from lzproofs.verify.theories import calculus, ranges
from lzproofs.verify.theories.calculus import at
from lzproofs.verify.theories.unfolding import unguarded

__all__ = ["exceptions"]


def _law(node: t.Binder, bound: Expr, part: int) -> Theorem:
    step = calculus.supremum(node, bound)
    return infer.tautology(cast(t.And, step.conclusion).parts[part], step)


def _every_term(scope: Scope, node: t.Binder) -> Theorem:
    """For all points in the range, the body is at most the supremum."""
    found = follows(scope, _law(node, node, 0) if node.kind == "sup" else ranges.maximum(node))
    every = next(each for each in t.conjuncts(found.conclusion) if isinstance(each, t.ForAll))
    return infer.tautology(every, found)


def above(scope: Scope, node: t.Binder, point: Expr) -> Theorem:
    """That the supremum is at least the body at this point."""
    found = follows(scope, infer.at(_every_term(scope, node), point))
    return infer.linear(compare(node, ">=", at(node, point)), found)


def within(scope: Scope, node: t.Binder) -> tuple[Scope, t.Var]:
    x = t.Var(scope.fresh(node.index, node))
    return scope.over(t.Variable(x.name)).given(admits(node, x)), x


def _filled(scope: Scope, node: t.Binder, goal: Formula) -> Theorem:
    """That the range is not empty."""
    if not vectors.size_of(node):
        return show(scope, goal)

    def by(point: Expr) -> Theorem:
        return scope.witness(
            goal, [point], likely(scope, admits(node, point)), show(scope, defined(point))
        )

    return goals.first((partial(by, each) for each in optimisers.points(scope, node, None)), goal)


def below(scope: Scope, node: t.Binder, bound: Expr, pointwise: Theorem | None = None) -> Theorem:
    """That the supremum is at most the bound."""
    inner, x = within(scope, node)
    require(
        pointwise or plausible(inner, compare(at(node, x), "<=", bound), exact=True),
        "it seems larger",
    )
    if node.kind == "max":
        facts = follows(scope, ranges.maximum(node))
        every = logic.generalise(
            infer.given(
                show(inner, compare(at(node, x), "<=", bound)), t.conjuncts(admits(node, x))
            ),
            (t.Variable(x.name),),
        )
        there = infer.linear(
            compare(at(node, ranges.maximiser(node)), "<=", bound),
            facts,
            infer.at(every, ranges.maximiser(node)),
        )
        same = infer.tautology(t.conjuncts(facts.conclusion)[-1], facts)
        return goals.rewritten(there, infer.flipped(same), left=True)
    instance = _law(node, bound, 1)
    filled, bounded = t.conjuncts(cast(t.Implies, instance.conclusion).premise)
    found = _filled(scope, node, filled), pointwise or show(scope, bounded)
    return goals.remember(scope, infer.tautology(compare(node, "<=", bound), instance, *found))


def _beyond(scope: Scope, node: t.Binder, path: Expr, u: t.Variable, *known: Formula) -> Theorem:
    """Falsehood, if along the path the body passes the supremum, of which `known` holds as `s`."""
    s = t.Var(scope.fresh("s", node, path, *known))
    given = [goals.replaced(each, node, s) for each in known]
    inner, body = scope.given(*given), at(node, path)
    passes = t.And((admits(node, path), defined(path), compare(body, ">", s)))
    general = limits.in_the_end(inner, eventually(u.name, passes, u.integer))
    late = scope.use(logic.instance(general, ((s.name, node),), ()))

    def absurd(far: Scope) -> Theorem:
        return infer.linear(t.FALSE, far.theorems[-1], above(far, node, path))

    return at_some(scope, u.name, [late], absurd, u.integer)


def _approached(scope: Scope, node: t.Binder, path: Expr, u: t.Variable, value: Expr) -> Theorem:
    short = compare(node, "<", value)
    scope = scope.knowing(known := show(scope, defined(short)))
    never = infer.given(_beyond(scope.given(short), node, path, u, short), [short])
    return infer.linear(compare(node, ">=", value), known, never)


def _best(scope: Scope, node: t.Binder, points: Iterable[Expr]) -> list[Expr]:
    """Those that no other seems to beat. Floats cannot compute a supremum over arrays."""
    kept: list[Expr] = []

    def is_enough(point: Expr, other: Expr) -> bool:
        return plausible(scope, compare(at(node, point), ">=", at(node, other)))

    for point in points:
        if plausible(scope, defined(point)) and not any(is_enough(x, point) for x in kept):
            beaten = [x for x in kept if is_enough(point, x)]
            kept = [point, *(each for each in kept if each not in beaten)][:4]
    return list(map(vectors.with_maximisers, kept))


def _from_below(scope: Scope, node: t.Binder, target: Expr | None) -> Iterator[Estimate]:
    points = (
        point
        for point in optimisers.points(scope, node, target)
        if plausible(scope, t.And((admits(node, point), has_value(at(node, point)))), exact=True)
    )
    for point in _best(scope, node, points) if vectors.has_forms(node) else points:
        for divisor in vectors.divisors(point):
            goals.sign(scope, divisor)
        yield Estimate(at(node, point), partial(above, scope, node, point))
    for path, u in optimisers.paths(scope, node) if node.kind == "sup" else ():
        with suppress(Refused):
            if (value := limits.tends_to(scope, at(node, path), u)) not in limits.INFINITIES:
                yield Estimate(value, partial(_approached, scope, node, path, u, value))
    for term in optimisers.doubts(scope, node, target):
        if isinstance(call := goals.cases(scope, term), goals.Undecided):
            raise call


def estimates(scope: Scope, node: t.Binder, relation: str, target: Expr) -> Iterator[Estimate]:
    if relation[0] == ">":
        yield from _from_below(scope, node, target)
    elif relation == "<=":
        yield Estimate(target, partial(below, scope, node, target))
    else:  # A strict bound needs some room.
        for bound in optimisers.ceilings(scope, node, target):
            yield Estimate(bound, partial(below, scope, node, bound))


def attained(scope: Scope, node: t.Binder) -> Theorem:
    """Its value, at a maximiser or as a limit."""

    def by(estimate: Estimate) -> Theorem:
        top = below(scope, node, estimate.bound)
        goals.remember(scope, infer.linear(has_value(node), top))
        return infer.linear(compare(node, "==", estimate.bound), top, estimate.prove())

    return goals.first(
        (partial(by, each) for each in _from_below(scope, node, None)), has_value(node)
    )


def _targets(scope: Scope, node: t.Binder) -> Iterator[Expr]:
    """What the claim compares it with."""
    for claim in list(goals.memory(scope, "claims")):
        if standard(unguarded(node)) in goals.binders(standard(claim := unguarded(claim))):
            with suppress(Refused):
                weak = compare(claim.left, "<=", claim.right)
                if not goals.is_analytic(
                    bound := comparing.isolated(scope, weak, unguarded(node)).right
                ):
                    yield bound


def finite(scope: Scope, node: t.Binder) -> Theorem:
    def methods() -> Iterator:
        if vectors.has_forms(node):
            for estimate in _from_below(scope, node, next(_targets(scope, node), None)):
                yield from (
                    partial(below, scope, node, e)
                    for e in _targets(scope, node)
                    if plausible(scope, compare(estimate.bound, "<=", e))
                )
                yield partial(below, scope, node, estimate.bound)
        yield partial(below, scope, node, t.expression(0))
        yield partial(_on_an_interval, scope, node)
        yield from (partial(below, scope, node, each) for each in _targets(scope, node))
        yield from (partial(below, scope, node, each) for each in optimisers.ceilings(scope, node))
        yield partial(values.value, scope, node)

    return goals.first(methods(), has_value(node))


def _on_an_interval(scope: Scope, node: t.Binder) -> Theorem:
    """A continuous function bounds it on the closure of its range."""
    (low, high), (inner, x) = ends_of(node), within(scope, node)
    require({low, high}.isdisjoint(limits.INFINITIES), "its range is not bounded")
    size = envelopes.envelope(inner, at(node, x), x, low, high)
    top, bounded = envelopes.largest(inner, infer.sides(size)[1], x, low, high)
    found = goals.abstractly(
        inner,
        compare(at(node, x), "<=", top),
        (size, bounded),
        at(node, x),
        top,
        infer.sides(size)[1],
    )
    every = logic.generalise(
        infer.given(found, t.conjuncts(admits(node, x))), (t.Variable(x.name),)
    )
    premise = cast(t.Implies, _law(node, top, 1).conclusion).premise
    return below(scope, node, top, infer.tautology(t.conjuncts(premise)[-1], every))


def infinite(scope: Scope, node: t.Binder) -> Theorem:
    """That it has no value: its range is empty, or its body is undefined or unbounded there."""
    goal, x = t.Not(has_value(node)), t.Variable(node.index)
    supposed = scope.given(has_value(node))

    def denied(absurdity: Theorem) -> Theorem:
        return infer.tautology(goal, infer.given(absurdity, [has_value(node)]))

    def empty() -> Theorem:
        never = likely(scope, t.ForAll((x,), t.Not(node.condition)))
        return infer.tautology(goal, _law(node, node, 0), never)

    def broken(point: Expr) -> Theorem:
        require(
            plausible(scope, admits(node, point), exact=True)
            and not goals.posed(scope, at(node, point)),
            "no gap",
        )
        lacking = show(scope, t.Not(defined(at(node, point))))
        return denied(infer.linear(t.FALSE, lacking, above(supposed, node, point)))

    def unbounded(path: Expr, u: t.Variable) -> Theorem:
        require(limits.tends_to(scope, at(node, path), u) == t.INFINITY, "it is bounded there")
        return denied(_beyond(supposed, node, path, u))

    def methods() -> Iterator:
        yield from (partial(unbounded, *each) for each in optimisers.paths(scope, node))
        yield from (partial(broken, each) for each in optimisers.gaps(scope, node))
        yield empty

    return goals.first(methods(), goal)
