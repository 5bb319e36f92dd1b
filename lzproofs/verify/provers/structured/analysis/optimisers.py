"""Guesses at where a supremum is attained or approached, and at exceptions to a rule."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from itertools import combinations, product
from math import ceil, isfinite
from typing import cast

from lzproofs.verify.kernel.functions import ONE, ZERO, whole
from lzproofs.verify.kernel.terms import defined
from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare, op
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.simplify import simplify
from lzproofs.verify.provers.structured.analysis import (
    antiderivatives,
    functions,
    goals,
    integrals,
    vectors,
)
from lzproofs.verify.provers.structured.normal_forms import normal
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.provers.symbolic.calculus import roots
from lzproofs.verify.refuters.analysis import floats
from lzproofs.verify.refuters.analysis.cloud import Cloud, exactly
from lzproofs.verify.theories.calculus import slope

INFINITIES = (t.INFINITY, -t.INFINITY)


def admits(node: t.Binder, x: Expr) -> Formula:
    """That the point lies in the range of a supremum or a maximum."""
    if node.kind == "max":
        return t.And((whole(x), compare(node.args[0], "<=", x), compare(x, "<=", node.args[1])))
    return t.substitute(node.condition, {node.index: x})


def ends_of(node: t.Binder) -> tuple[Expr, ...]:
    return node.args or floats.ends_of(node)


def _is_discrete(node: t.Binder) -> bool:
    return node.kind == "max" or floats.over_integers(node)


def zeros(scope: Scope, term: Expr, name: str) -> list[Expr]:
    """Values of the variable at which the term may vanish."""
    found = []
    with suppress(Refused):
        term = simplify(term, scope.facts)
        for each in (
            *roots(term, name),
            *(e for u in _untangled(term, name) for e in roots(u, name)),
        ):
            with suppress(Refused):
                found.append(simplify(each, scope.facts))
    return list(dict.fromkeys(found))


def _untangled(term: Expr, name: str) -> Iterator[Expr]:
    """Equations with fewer moving atoms: logarithms are joined, and exponentials divided."""
    for factor, power in al.factors(term)[1]:
        moving = [each for each in al.atoms(factor) if al.mentions(each, name)]
        kinds = {getattr(each, "name", "") for each in moving}
        if power < 0 or len(moving) < 2:
            continue
        if kinds == {"log"}:
            weights = [
                (al.coefficients(factor, each) or {}).get(Fraction(1), ONE) for each in moving
            ]
            rest = al.cancel(factor - al.total(w * e for w, e in zip(weights, moving, strict=True)))
            powers = (
                cast(t.Op, e).args[0] ** al.cancel(w / weights[0])
                for w, e in zip(weights, moving, strict=True)
            )
            yield al.product(powers) - op("exp", -rest / weights[0])
        elif kinds == {"exp"}:
            groups = integrals.parts_of(factor, name)
            if len(groups) == 2:
                (u, p), (v, q) = groups.items()
                yield antiderivatives.exponential_part(u / v, name)[1] - op("log", -q / p)


def switches(term: t.Node, name: str) -> list[t.Compare]:
    """The comparisons on which an `abs`, a `min`, a `max` or an `if` turns, innermost first."""
    found: list[t.Compare] = []
    if name in t.free_variables(term) and not isinstance(term, t.Big | t.Binder):
        found += [each for child in t.children(term) for each in switches(child, name)]
        match term:
            case t.Op("abs", (u,)):
                found.append(compare(u, ">=", 0))
            case t.Op("min" | "max", (u, v)):
                found.append(compare(u, ">=", v))
            case t.Compare():
                found.append(term)
    return list(dict.fromkeys(found))


def _branches(term: Expr, name: str) -> list[Expr]:
    """The smooth formulas that it may follow."""
    for part in t.walk(term):
        if name in t.free_variables(part) and isinstance(part, t.Op | t.If):
            options = (part.then, part.otherwise) if isinstance(part, t.If) else part.args
            options = (options[0], -options[0]) if getattr(part, "name", "") == "abs" else options
            if getattr(part, "name", "abs") in ("abs", "min", "max"):
                changed = [goals.replaced(term, part, each) for each in options]
                if term not in changed:
                    return [each for one in changed for each in _branches(one, name)][:8]
    return [term]


def stationary(scope: Scope, node: t.Binder) -> list[Expr]:
    """Where the body's slope vanishes, and its corners."""
    node, found = t.with_index(node, name := scope.fresh(node.index, node)), []
    inner = scope.given(admits(node, t.Var(name)))
    with suppress(Refused):
        from lzproofs.verify.provers.structured.analysis.values import evaluated

        body = node.body
        if goals.is_analytic(body):
            with suppress(Refused, goals.Undecided), goals.share(scope, 0.3):
                body = evaluated(inner, body).conclusion.right  # type: ignore[attr-defined]
        for each in _branches(body, name):
            with suppress(Refused):
                rate = slope(
                    vectors.written_out(each, name) if vectors.has_forms(each) else each, name
                )
                found += zeros(inner, normal(rate) if vectors.has_forms(rate) else rate, name)
        for test in switches(body, name):
            found += zeros(inner, test.left - test.right, name)
    for big in (each for point in list(found) for each in goals.binders(point)):
        if vectors.has_forms(big) and goals.plausible(scope, compare(big, "==", 1)):
            found = [goals.replaced(each, big, ONE) for each in found]  # the mass of a distribution
    return list(dict.fromkeys(map(al.cancel, found)))


def _balances(scope: Scope, node: t.Binder) -> list[Expr]:
    """Where two of the body's terms are equal, or balance to first order."""
    found: list[Expr] = []
    with suppress(Refused):
        moving = [each for each in al.terms(node.body) if al.mentions(each, node.index)]
        for u, v in combinations(moving[:4], 2):
            found += zeros(scope, slope(u + v, node.index), node.index)[:1]
            found += zeros(scope, u - v, node.index)[:1]
    return [each for each in dict.fromkeys(found) if goals.plausible(scope, compare(each, ">=", 0))]


def _matches(scope: Scope, node: t.Binder, target: Expr) -> Iterator[Expr]:
    """The points at which an unknown function is called as it is in the target."""
    for own, other in product(functions.calls(scope, node.body), functions.calls(scope, target)):
        yield from zeros(scope, own.args[-1] - other.args[-1], node.index)


def points(scope: Scope, node: t.Binder, target: Expr | None) -> Iterator[Expr]:
    """The likeliest first."""
    if vectors.size_of(node):
        yield from vectors.guesses(node, target, scope.variables | t.free_variables(node))
        return
    seen = set()
    for point in _points(scope, node, target):
        options = [point]
        if _is_discrete(node) and not t.is_integer(point, scope.facts.integers):
            options = [op("floor", point + Fraction(1, 2)), op("ceil", point), op("floor", point)]
            options = options if functions.calls(scope, node) else [*options[1:], options[0]]
        for each in (e for option in options for e in (option, _clamped(scope, node, option))):
            if each not in seen and node.index not in t.free_variables(each) - scope.variables:
                seen.add(each)
                yield each


def _points(scope: Scope, node: t.Binder, target: Expr | None) -> Iterator[Expr]:
    low, high = ends_of(node)
    if target is not None:
        yield from _matches(scope, node, target)
        yield from (
            t.Var(each.name)
            for each in reversed(scope.fixed)
            if each.name not in t.free_variables(node) | {goals.CHOSEN}
        )
    yield from (each for each in (high, low) if each not in INFINITIES)
    yield from stationary(scope, node)
    yield from (ZERO, ONE, -ONE, *inner_points(low, high))
    if target is not None:
        yield from (balances := _balances(scope, node))
        yield from (
            reduce(lambda u, v: op("min", u, v), each)
            for k in (2, 3)
            for each in combinations(balances[:6], k)
        )
        yield from (
            vectors.centres(node)
            if vectors.has_forms(node)
            else map(t.Var, sorted(t.free_variables(node)))
        )
        if not t.free_variables(node) and node.kind == "sup":
            with suppress(Refused):
                best = float(Cloud((), (), {}, (), 1).highest(node)[0])
                yield from (
                    t.Num(Fraction(best).limit_denominator(k)) for k in (10, 1000) if isfinite(best)
                )


def inner_points(low: Expr, high: Expr) -> list[Expr]:
    if low in INFINITIES:
        return [ZERO] if high in INFINITIES else [high - 1]
    return [low + 1] if high in INFINITIES else [(low + high) / 2]


def _clamped(scope: Scope, node: t.Binder, point: Expr) -> Expr:
    for end, name, relation in zip(ends_of(node), ("max", "min"), (">=", "<="), strict=True):
        inside, outside = (compare(point, r, end) for r in (relation, t.MIRRORED[relation]))
        if end not in INFINITIES and not (
            goals.plausible(scope, inside) or goals.plausible(scope, outside)
        ):
            point = op(name, point, end)
    return point


def gaps(scope: Scope, node: t.Binder) -> Iterator[Expr]:
    """Points at which the body may have no value."""
    for need in t.conjuncts(defined(node.body)):
        if isinstance(need, t.Compare) and need.relation != "==":
            yield from zeros(scope, need.left - need.right, node.index)
    low, high = ends_of(node)
    yield from (each for each in (low, high) if each not in INFINITIES)
    yield from (ZERO, ONE, -ONE, *inner_points(low, high), t.expression(10), t.expression(-10))
    if {low, high}.isdisjoint(INFINITIES):
        yield from (low + (high - low) * Fraction(k, 100) for k in (1, 99))


def paths(scope: Scope, node: t.Binder) -> Iterator[tuple[Expr, t.Variable]]:
    """Towards each end of the range and each pole, as a variable grows."""
    if vectors.size_of(node):
        return
    u = t.Variable(scope.fresh("u", node, node.body), _is_discrete(node))
    x, (low, high) = t.Var(u.name), ends_of(node)
    yield from (
        (side * x if side < 0 else x, u)
        for end, side in ((high, 1), (low, -1))
        if end in INFINITIES
    )
    for end, side in ((low, 1), (high, -1)) if not u.integer else ():
        if end not in INFINITIES:
            yield end + side / x, u
    for need in t.conjuncts(defined(node.body)) if not u.integer else ():
        if isinstance(need, t.Compare) and need.relation == "!=":
            poles = set(zeros(scope, need.left, node.index)) - {low, high}
            yield from (
                (pole + side / x, u)
                for pole in sorted(poles, key=str)
                for side in (1, -1)
                if goals.plausible(scope, admits(node, pole))
            )


def doubts(scope: Scope, node: t.Binder, target: Expr | None) -> Iterator[Expr]:
    """Terms on whose signs the place of the optimum may depend."""
    for name in sorted(t.free_variables(node)):
        if scope.facts.sign(t.Var(name), strict=False):
            yield t.Var(name)
    for name in sorted(t.free_variables(target)) if target else ():
        yield from (each.left - each.right for each in switches(cast(Expr, target), name))
    for point in stationary(scope, node):
        needs = (*t.conjuncts(defined(point)), *t.conjuncts(admits(node, point)))
        needs += tuple(
            t.substitute(e, {node.index: point}) for e in switches(node.body, node.index)
        )
        yield from (
            e.left - e.right for e in needs if isinstance(e, t.Compare) and e.relation != "=="
        )
    with suppress(Refused):
        if node.index not in t.free_variables(rate := al.cancel(slope(node.body, node.index))):
            yield rate


def ceilings(scope: Scope, node: t.Binder, target: Expr | None = None) -> Iterator[Expr]:
    """Simple terms that may bound the supremum, below the target if there is one."""
    found = goals.margins(scope, compare(node, "<=", 0))
    if found is not None and len(found) and (found == found).all():
        cloud = goals.memory(scope, "clouds")[scope.facts]
        top = float(cloud.value(node, cloud.points).max())
        if target is None:
            yield from [t.expression(ceil(top) + 1)] * (top < 4 or not t.free_variables(node))
        elif (room := al.number(target)) is not None and top < room:
            yield t.Num((Fraction(top) + room).limit_denominator(10**6) / 2)
        elif not t.free_variables(target):
            yield (t.Num(Fraction(top).limit_denominator(10**6)) + target) / 2


def exceptions(scope: Scope, every: t.ForAll) -> Iterator[tuple[Expr, ...]]:
    """Values at which the body may be false."""
    names = [each.name for each in every.variables]
    if len(names) == 1:
        condition = every.body.part if isinstance(every.body, t.Not) else t.negate(every.body)
        condition = t.all_of([whole(t.Var(names[0]))] * every.variables[0].integer + [condition])
        node = t.Binder("sup", ZERO, names[0], (), condition)
        if condition == t.TRUE:
            yield (ZERO,)
        for point in (
            *points(scope, node, None),
            *gaps(scope, t.Binder("sup", t.If(condition, ZERO, ZERO), names[0], (), condition)),
        ):
            if goals.plausible(scope, admits(node, point), exact=True):
                yield (point,)
    if not t.free_variables(every):
        with suppress(Refused):
            integers = (each.name for each in every.variables if each.integer)
            cloud = Cloud(names, integers, {}, [t.Not(every.body)], 200)
            for position in cloud.value(every.body, cloud.points).argsort()[:3]:
                yield tuple(t.Num(exactly(cloud.points, position)[each]) for each in names)
