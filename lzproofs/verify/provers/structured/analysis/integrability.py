"""Whether an integral converges: by continuity, by a closed form, or by comparison near an end."""

from collections.abc import Iterator
from functools import partial

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.growth import eventually
from lzproofs.verify.kernel.terms import defined, has_value
from lzproofs.verify.kernel.theorems import Theorem, require
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, compare, op
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.simplify import simplify
from lzproofs.verify.provers.structured.analysis import (
    antiderivatives,
    envelopes,
    goals,
    integrals,
    limits,
    optimisers,
    special_integrals,
    values,
)
from lzproofs.verify.provers.structured.analysis.goals import follows, show
from lzproofs.verify.theories.calculus import at


def converges(scope: Scope, node: t.Binder) -> Theorem:
    def methods() -> Iterator:
        if special_integrals.is_tail(node):
            yield partial(goals.cited, scope, "gaussian-tail", z=node.args[0])
            yield partial(by_comparison, scope, node)
            return
        forward = integrals.ordered(scope, *node.args) > 0
        if forward and node.args[1] != t.INFINITY:
            named = t.with_index(node, scope.fresh(node.index, node))
            yield partial(envelopes.continuity, scope, named.body, t.Var(named.index), *node.args)
        if forward and not envelopes.is_continuous(node.body, node.index):
            yield partial(by_comparison, scope, node)
        yield partial(values.value, scope, node)
        yield partial(by_comparison, scope, node)

    return goals.first(methods(), has_value(node))


def _dominated(scope: Scope, inner: Scope, node: t.Binder, size: Theorem) -> Theorem:
    functions = {"f": integrals.integrand(node), "g": (node.index, infer.sides(size)[1])}
    instance = integrals.rule("integral-dominated", node, **functions)
    return follows(scope, instance, integrals.throughout(inner, node, size))


def by_comparison(scope: Scope, node: t.Binder) -> Theorem:
    """That it has a value, where its ends are in order."""
    inner, node = integrals.inside(scope, node)
    (a, b), x = node.args, t.Var(node.index)
    if not envelopes.is_continuous(node.body, x.name):
        return _dominated(scope, inner, node, envelopes.envelope(inner, node.body, x, a, b))
    left, right = (end == t.INFINITY or not goals.posed(scope, at(node, end)) for end in (a, b))
    require(left or right, "no end is singular")
    require(b == t.INFINITY or goals.sign(scope, b - a), "its ends are equal")
    if left and right:
        return integrals.split(scope, node, optimisers.inner_points(a, b)[0])
    return _near_an_end(scope, node, left)


def _near_an_end(scope: Scope, node: t.Binder, left: bool) -> Theorem:
    """With u a distance that grows towards the end, the integrand is at most u'/(u log² u)."""
    (a, b), x = node.args, t.Var(node.index)
    u = t.Var(scope.fresh("u", node, x))
    path, depth = (
        (a + 1 / u, 1 / (x - a))
        if left
        else (u, x)
        if b == t.INFINITY
        else (b - 1 / u, 1 / (b - x))
    )

    def major(z: Expr) -> Expr:
        return (1 / z if path == u else z) / op("log", z) ** 2

    small = compare(op("abs", at(node, path)), "<=", major(u))
    late = limits.in_the_end(scope, eventually(u.name, small))

    c = t.Var(scope.fresh("c", node, x, u))
    inside = [compare(a, "<", c)] + [compare(c, "<", b)] * (b != t.INFINITY)
    regular = integrals.like(node, None, *((c, b) if left else (a, c)))
    tame = show(integrals.signed(scope.given(*inside), c, a, b), has_value(regular + at(node, c)))
    name = "at-infinity" if path == u else "from-above" if left else "from-below"

    def past(chosen: Scope, start: Expr) -> Theorem:
        n, beyond = t.Var(chosen.fresh("n", node, x, u)), chosen.theorems[-1]
        bounds = (start, t.expression(1), t.substitute(depth, {x.name: b if left else a}))
        far = chosen.given(*(compare(n, ">", each) for each in bounds))
        cut, ends = t.substitute(path, {u.name: n}), [each for each in (a, b) if each != t.INFINITY]
        near = [*far.theorems[-3:], *(show(scope, compare(a, "<", e)) for e in ends[1:])]
        far = far.knowing(
            goals.abstractly(far, t.substitute(t.all_of(inside), {c.name: cut}), near, *ends)
        )
        inner, rest = integrals.inside(
            far, integrals.like(node, None, *((a, cut) if left else (cut, b)))
        )
        here = t.substitute(depth, {x.name: t.Var(rest.index)})
        between = [
            each
            for part, each in inner.known.items()
            if rest.index in t.free_variables(part) and isinstance(part, t.Compare)
        ]
        deep = goals.abstractly(
            inner,
            t.And((compare(here, ">=", start), compare(here, ">", 1))),
            (*near, *between),
            *ends,
        )
        bounded = follows(inner, infer.at(beyond, here), deep)
        size = infer.linear(compare(op("abs", rest.body), "<=", major(here)), bounded)
        known = goals.cited(far, f"integrable-{name}", n=n, a=a if left else ends[-1])
        parts = (
            _dominated(far.knowing(known), inner, rest, size),
            goals.discharged(far, logic.instance(tame, ((c.name, cut),), ())),
        )
        general = infer.linear(has_value(node), integrals.split(far.knowing(*parts), node, cut))
        value = op("max", op("max", *bounds[:2]), bounds[2]) + 1
        above = t.all_of(compare(value, ">", each) for each in bounds)
        reached = goals.abstractly(chosen, above, (), bounds[2])
        return goals.discharged(
            chosen.knowing(reached), logic.instance(general, ((n.name, value),), ())
        )

    return scope.choose(late, past)


def diverges(scope: Scope, node: t.Binder) -> Theorem:
    """That it has no value: the integrand has a gap, or an antiderivative has no limit."""
    goal, (a, b) = t.Not(has_value(node)), node.args
    if integrals.ordered(scope, a, b) < 0:
        turned = goals.law("integral-reversed", 1, a=b, b=a, f=integrals.integrand(node))
        never = show(scope, t.Not(has_value(integrals.like(node, None, b, a))))
        return infer.linear(goal, goals.discharged(scope, turned), never)
    inner, node = integrals.inside(scope, node)

    def gap(point: Expr) -> Theorem:
        within = [compare(a, "<", point)] + [compare(point, "<", b)] * (b != t.INFINITY)
        require(
            goals.plausible(scope, t.all_of(within), exact=True)
            and not goals.posed(scope, at(node, point)),
            "no gap",
        )
        supposed = scope.given(has_value(node))
        there = follows(supposed, infer.at(integrals.terms_have_values(supposed, node), point))
        return infer.linear(
            goal,
            infer.given(there, [has_value(node)]),
            show(scope, t.Not(defined(at(node, point)))),
        )

    def unbounded(primitive: Expr) -> Theorem:
        theorem, ends = integrals.fundamental(scope, inner, node, primitive, 0)
        return infer.linear(
            goal, theorem, goals.first((partial(limits.has_no_limit, scope, e) for e in ends), goal)
        )

    def methods() -> Iterator:
        yield from (partial(gap, each) for each in optimisers.gaps(scope, node))
        body = simplify(node.body, inner.facts)
        yield from (
            partial(unbounded, e) for e in antiderivatives.guesses(inner, body, node.index, False)
        )

    return goals.first(methods(), goal)
