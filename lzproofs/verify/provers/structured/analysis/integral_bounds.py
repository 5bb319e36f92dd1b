"""Bounding an integral: by another integrand that has a closed form, or piece by piece by a sum."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import product
from typing import cast

from lzproofs.verify.kernel.functions import ZERO
from lzproofs.verify.kernel.terms import defined, has_value, standard
from lzproofs.verify.kernel.theorems import Refused, Theorem, require
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare, op
from lzproofs.verify.library import lemma, term_of
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.derivation.sequence_limits import every
from lzproofs.verify.provers.simplify import simplify
from lzproofs.verify.provers.structured.analysis import (
    comparing,
    functions,
    goals,
    integrals,
    optimisers,
    special_integrals,
    values,
)
from lzproofs.verify.provers.structured.analysis.goals import (
    Estimate,
    follows,
    plausible,
    show,
)
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.provers.symbolic.calculus import inner_parts
from lzproofs.verify.theories.calculus import at, slope


def estimates(scope: Scope, node: t.Binder, relation: str, target: Expr) -> Iterator[Estimate]:
    require(integrals.ordered(scope, *node.args) > 0, "its ends are reversed")
    weak = relation[0] + "="
    for big in (each for each in goals.binders(target) if isinstance(each, t.Big)):
        with suppress(Refused):
            yield from _by_sum(scope, node, weak, target, big)
    inner, named = integrals.inside(
        scope.knowing(infer.linear(has_value(t.Var(node.index))))
        if node.index in t.free_variables(target)
        else scope,
        node,
    )
    seen = {named.body}
    for guess in _comparable(inner, named, target):
        if guess in seen:
            continue
        seen.add(guess)
        other = integrals.like(named, guess)
        if not plausible(inner, compare(named.body, weak, guess)) or not goals.posed(inner, guess):
            continue
        if not (plausible(scope, compare(other, weak, target)) and goals.posed(scope, other)):
            continue
        with suppress(Refused):
            same = values.evaluated(scope, other, suprema_too=False)
            value = infer.sides(same)[1]
            if _is_simpler(value, node, target):
                for r in dict.fromkeys((relation, weak)):
                    yield Estimate(
                        value, partial(_by_order, scope, inner, named, r, same), r != weak
                    )
    yield from _by_ranges(scope, node, target)


def _is_simpler(value: Expr, node: t.Binder, target: Expr) -> bool:
    """Whether it has no integral but those that the goal has anyway, or a Gaussian tail."""
    old = {standard(each) for each in t.walk(target) if isinstance(each, t.Binder)}
    new = [e for e in goals.binders(value) if e.kind == "integral" and standard(e) not in old]
    return all(special_integrals.is_tail(e) and not special_integrals.is_tail(node) for e in new)


def _by_order(scope: Scope, inner: Scope, node: t.Binder, relation: str, value: Theorem) -> Theorem:
    other = cast(t.Binder, infer.sides(value)[0])
    small, large = (node, other) if relation[0] == "<" else (other, node)
    order = compare(small.body, "<" + relation[1:], large.body)
    pointwise = integrals.throughout(inner, node, show(inner, order))
    name = "integral-order" + "-strict" * (len(relation) == 1)
    instance = integrals.rule(
        name, node, f=integrals.integrand(small), g=integrals.integrand(large)
    )
    found = follows(scope, instance, pointwise, value)
    return goals.rewritten(infer.linear(compare(node, relation, other), found), value)


def _comparable(scope: Scope, node: t.Binder, target: Expr) -> Iterator[Expr]:
    """Integrands that may lie on one side of this one, the cheapest first."""
    (a, b), x, h = node.args, t.Var(node.index), node.body
    ends = [a] if b == t.INFINITY else [a, b]
    anchors = ends + [(a + b) / 2] * (b != t.INFINITY)
    yield ZERO
    if b != t.INFINITY:
        yield from (at(node, each) for each in ends)
        yield target / (b - a)
    for call in (each for each in functions.outer_calls(scope, h) if al.mentions(each, x.name)):
        places = [each.args[0] for each in functions.outer_calls(scope, target)]
        places = list(
            dict.fromkeys([*(t.substitute(call.args[0], {x.name: e}) for e in anchors), *places])
        )
        for bound in (*functions.bounds(scope, call, places), *functions.chords(call, places)):
            same = (each for each in functions.outer_calls(scope, bound) if each.name == call.name)
            if not any(al.mentions(each, x.name) for each in same):
                yield goals.replaced(h, call, bound)
    for way in (_gaussian_tails, _matching, _tangents, _factorwise, _polynomials):
        with suppress(Refused):
            yield from way(scope, node, target, anchors)


def _matching(scope: Scope, node: t.Binder, target: Expr, _: list[Expr]) -> Iterator[Expr]:
    """The derivative of the target, as a function of one end."""
    for end, side in zip(node.args, (-1, 1), strict=True):
        for name in sorted(t.free_variables(end) - t.free_variables(node.body)):
            for value in optimisers.zeros(scope, end - t.Var(node.index), name)[:1]:
                with suppress(Refused):
                    yield _derived(scope, side * t.substitute(target, {name: value}), node.index)


def _derived(scope: Scope, primitive: Expr, name: str) -> Expr:
    primitive = simplify(primitive, scope.facts)
    goals.memory(scope, "primitives")[name, found := al.cancel(slope(primitive, name))] = primitive
    return found


def _gaussian_tails(scope: Scope, node: t.Binder, *_: object) -> Iterator[Expr]:
    """The derivatives of the classical bounds on Mills's ratio."""
    x = t.Var(node.index)
    ratios = (x / (1 + x**2), 2 / (x + op("sqrt", x**2 + 4)), 4 / (3 * x + op("sqrt", x**2 + 8)))
    if special_integrals.is_tail(node):
        yield node.body * x / node.args[0]
        yield at(node, node.args[0]) * at(node, x - node.args[0])
        yield from (_derived(scope, -each * node.body, x.name) for each in ratios)


def _tangents(scope: Scope, node: t.Binder, *_: object) -> Iterator[Expr]:
    """Jensen's inequality: as a function of one of its parts, the tangent at that part's mean."""
    a, b = node.args
    require(b != t.INFINITY, "the range has no mean")
    outer = (e for e in t.walk(node.body) if getattr(e, "name", "") in ("sqrt", "log", "exp", "^"))
    for part in dict.fromkeys(cast(t.Op, each).args[0] for each in outer):
        curve = goals.replaced(node.body, part, goals.HOLE)
        if al.mentions(part, node.index) and not al.mentions(curve, node.index):
            mean = integrals.like(node, part) / (b - a)
            tangent = curve + slope(curve, goals.HOLE.name) * (part - goals.HOLE)
            if goals.posed(scope, mean) and not al.polynomial(part, node.index):
                mean = al.cancel(infer.sides(values.evaluated(scope, mean))[1])
                yield t.substitute(tangent, {goals.HOLE.name: mean})


def _factorwise(scope: Scope, node: t.Binder, _: Expr, anchors: list[Expr]) -> Iterator[Expr]:
    """One factor is frozen, or becomes an exponential with the same rate at a point."""
    x, factors = t.Var(node.index), al.factors(node.body)[1]
    moving = [al.assemble(1, [(f, k)]) for f, k in factors if al.mentions(f, x.name)]
    curved = al.product(
        each
        for each in moving
        if any(not isinstance(e, t.Var) and al.mentions(e, x.name) for e in al.atoms(each))
    )
    rates = [
        slope(cast(t.Op, e).args[0], x.name)
        for e in inner_parts(curved, x.name)
        if getattr(e, "name", "") == "exp"
    ]
    for part in dict.fromkeys([curved, *moving]):
        for point in anchors:
            with suppress(Refused):
                there = al.cancel(t.substitute(part, {x.name: point}))
                rest = al.cancel(node.body / part)
                yield rest * there
                rate = al.cancel(t.substitute(slope(part, x.name) / part, {x.name: point}))
                yield rest * there * op("exp", rate * (x - point))
                for rate in (
                    op("abs", al.cancel(each))
                    for each in rates
                    if not al.mentions(al.cancel(each), x.name)
                ):
                    yield from (
                        rest * there * op("exp", side * rate * (x - point)) for side in (-1, 1)
                    )
    if node.args[1] == t.INFINITY:
        yield node.body * x / node.args[0]


def _polynomials(_: Scope, node: t.Binder, __: Expr, anchors: list[Expr]) -> Iterator[Expr]:
    """The chord, and Taylor polynomials."""
    (a, b), x = node.args, t.Var(node.index)
    require(b != t.INFINITY, "a polynomial is not integrable there")
    yield at(node, a) + (at(node, b) - at(node, a)) * (x - a) / (b - a)
    found, term = dict.fromkeys(anchors, ZERO), node.body
    for order in range(5):
        for point in anchors:
            found[point] += (
                t.substitute(term, {x.name: point}) * (x - point) ** order
                if order
                else at(node, point)
            )
            yield found[point]
        term = al.cancel(slope(term, x.name) / (order + 1))


def _by_ranges(scope: Scope, node: t.Binder, target: Expr) -> Iterator[Estimate]:
    """It is cut at an end of another integral of the same function."""
    a, b = node.args
    for other in (each for each in goals.binders(target) if each.kind == "integral"):
        if standard(integrals.like(other, None, a, b)) == standard(node):
            for end in (each for each in other.args if each not in (a, b, t.INFINITY)):
                if plausible(
                    scope,
                    t.all_of([compare(a, "<=", end)] + [compare(end, "<=", b)] * (b != t.INFINITY)),
                ):
                    whole = integrals.split(scope, node, end, show(scope, has_value(node)))
                    yield Estimate(infer.sides(whole)[1], lambda found=whole: found)  # type: ignore[misc]


def _by_sum(
    scope: Scope, node: t.Binder, relation: str, target: Expr, big: t.Big
) -> Iterator[Estimate]:
    """The range is cut into one piece for each term of a sum, or for all but the first or last."""
    (a, b), big = node.args, t.with_index(big, scope.fresh(big.index, big, node, target))
    require(big.kind == "sum" and t.INFINITY not in (big.high, b), "the ranges are not finite")
    i, (weight, rest) = t.Var(big.index), comparing.linear_in(compare(target, ">=", 0), big)
    for low, high in ((big.low, big.high), (big.low + 1, big.high), (big.low, big.high - 1)):
        done, count = i - low, al.cancel(high - low + 1)  # before the term i, and in all
        cuts = [al.cancel(a + al.cancel((b - a) / count) * done)]
        extras = [ZERO, al.cancel(rest / count) * done]
        if isinstance(big.high, t.Var) and high == big.high:
            cuts.insert(0, t.substitute(b, {big.high.name: i - 1}))
            extras.append(t.substitute(rest, {big.high.name: i - 1}))
        part = t.Big("sum", big.body, i.name, low, high)
        for cut, extra in product(dict.fromkeys(cuts), extras[: 1 if rest == ZERO else None]):
            first, last = (t.substitute(extra, {i.name: each}) for each in (low, high + 1))
            plan = node, relation, part, weight, cut, extra
            yield Estimate(weight * part + (last - first), partial(_piecewise, scope, *plan))


def _piecewise(
    scope: Scope, node: t.Binder, relation: str, big: t.Big, weight: Expr, cut: Expr, extra: Expr
) -> Theorem:
    """The piece for the term i starts at `cut`, and is compared with it and the rise of `extra`."""
    (a, b), side = node.args, 1 if relation == ">=" else -1

    def place(term: Expr, i: Expr) -> Expr:
        return t.substitute(term, {big.index: i})

    def piece(i: Expr) -> Formula:
        share = weight * place(big.body, i) + place(extra, i + 1) - place(extra, i)
        return compare(
            integrals.like(node, None, place(cut, i), place(cut, i + 1)), relation, share
        )

    start, stop, i = place(cut, big.low), place(cut, big.high + 1), t.Var(big.index)
    term = scope.over(t.Variable(i.name, True)).given(
        compare(big.low, "<=", i), compare(i, "<=", big.high)
    )
    require(
        plausible(scope, t.And((compare(start, "==", a), compare(stop, "==", b))), exact=True)
        and plausible(term, piece(i)),
        "it seems false",
    )
    partial_area = side * (integrals.like(node, None, a, cut) - extra)
    instance = lemma(
        "sum-telescope-bound",
        f=term_of(big),
        F=(i.name, partial_area),
        c=side * weight,
        a=big.low,
        b=big.high,
    )

    def step(inner: Scope, goal: Formula, j: Expr) -> Theorem:
        whole = integrals.like(node, None, a, place(cut, j + 1))
        pieces = integrals.split(inner, whole, place(cut, j), show(inner, has_value(whole)))
        return goals.rewriting(
            goal, pieces, lambda rest: infer.linear(rest, pieces, show(inner, piece(j), pieces))
        )

    termwise = every(scope, t.conjuncts(cast(t.Implies, instance.conclusion).premise)[-1], step)
    empty = follows(
        scope, goals.law("integral-reversed", 0, a=a, b=start, f=integrals.integrand(node))
    )
    found = follows(scope, instance, termwise, empty)
    bound = weight * big + (place(extra, big.high + 1) - place(extra, big.low))
    same = infer.linear(
        compare(integrals.like(node, None, a, stop), "==", node),
        infer.linear(defined(found.conclusion), found),
        integrals.with_ends(scope, node, a, stop),
    )
    return infer.linear(
        compare(node, relation, bound), goals.rewritten(goals.rewritten(found, empty), same)
    )
