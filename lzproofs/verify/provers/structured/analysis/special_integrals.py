"""Gaussian, Gamma and Beta integrals.

A Gaussian integral is written with the tail N(z), the integral of exp(-x²/2) from z >= 0 to oo.
"""

from functools import partial
from typing import cast

from lzproofs.verify.kernel.functions import ONE, ZERO, whole
from lzproofs.verify.kernel.terms import has_value, standard
from lzproofs.verify.kernel.theorems import Refused, Theorem, require
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, compare, op
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.simplify import simplify
from lzproofs.verify.provers.structured.analysis import (
    antiderivatives,
    goals,
    integrals,
)
from lzproofs.verify.provers.structured.analysis.goals import follows, law, show
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.theories.calculus import at, slope


def bell(x: Expr) -> Expr:
    return op("exp", -(x**2) / 2)


def tail(z: Expr) -> t.Binder:
    return t.Binder("integral", bell(t.Var("x")), "x", (z, t.INFINITY), t.TRUE)


def is_tail(node: t.Node) -> bool:
    return (
        isinstance(node, t.Binder)
        and bool(node.args)
        and standard(node) == standard(tail(node.args[0]))
    )


def value(scope: Scope, inner: Scope, node: t.Binder, body: Expr) -> Theorem:
    if node.body == bell(t.Var(node.index)) and node.args != (ZERO, t.INFINITY):
        return _standard(scope, node)
    ways = (
        partial(each, scope, inner, node, body) for each in (_gamma, _gaussian, _beta, _logarithmic)
    )
    return goals.first(ways, has_value(node))


def _multiple(scope: Scope, inner: Scope, node: t.Binder, known: Theorem) -> Theorem:
    """The integral is a multiple of one whose value is known."""
    other = t.with_index(cast(t.Binder, infer.sides(known)[0]), node.index)
    ratio = simplify(
        t.substitute(
            node.body / other.body, {node.index: ONE if node.args[1] == t.INFINITY else ONE / 2}
        ),
        scope.facts,
    )
    scope = scope.knowing(known, moved := integrals.with_ends(scope, node, *other.args))
    found = integrals.combined(scope, [(other, ratio)], integrals.like(node, None, *other.args))
    same = infer.linear(
        compare(node, "==", infer.sides(found)[0]),
        infer.linear(has_value(infer.sides(found)[0]), found),
        moved,
    )
    same = goals.rewritten(same, found)
    return integrals.tidied(scope, goals.rewritten(same, known))


def _gamma(scope: Scope, inner: Scope, node: t.Binder, body: Expr) -> Theorem:
    require(al.number(node.args[0]) == 0 and node.args[1] == t.INFINITY, "it is over another range")
    x, (rest, power) = t.Var(node.index), antiderivatives.exponential_part(body, node.index)
    rate = slope(power, x.name)
    p, q = (simplify(x * slope(each, x.name) / each, inner.facts) + 1 for each in (rest, rate))
    c = simplify(-t.substitute(rate, {x.name: ONE}) / q, scope.facts)
    s, q = simplify(p / q, scope.facts), simplify(q, scope.facts)
    require(
        not al.mentions(s + q, x.name) and goals.plausible(scope, whole(2 * s)),
        "it is no Gamma integral",
    )
    return _multiple(scope, inner, node, follows(scope, law("euler-gamma", c=c, q=q, s=s)))


def _logarithmic(scope: Scope, inner: Scope, node: t.Binder, body: Expr) -> Theorem:
    """A power of log(1/x) from 0 to 1 is a Gamma integral."""
    (a, b), y = node.args, t.Var(node.index)
    logarithms = (
        e for e in t.walk(body) if getattr(e, "name", "") == "log" and al.mentions(e, y.name)
    )
    require(a == ZERO and b == ONE and any(logarithms), "it has no logarithm")
    ray, moved = integrals.inside(scope, integrals.like(node, None, ZERO, t.INFINITY))
    point = op("exp", -t.Var(moved.index))
    moved = integrals.like(moved, simplify(at(node, point) * point, ray.facts))
    known = _gamma(scope, ray, moved, al.cancel(moved.body))
    bodies = {"f": integrals.integrand(node), "g": integrals.integrand(moved)}
    return goals.rewritten(
        follows(scope, law("integral-logarithmic", None, a=a, b=b, **bodies), known), known
    )


def _beta(scope: Scope, inner: Scope, node: t.Binder, body: Expr) -> Theorem:
    require(
        node.args[1] != t.INFINITY and list(map(al.number, node.args)) == [0, 1], "another range"
    )
    x = t.Var(node.index)
    line = al.polynomial(simplify(x * (1 - x) * slope(body, x.name) / body, inner.facts), x.name)
    if not line or max(line) > 1:
        raise Refused("it is no Beta integral")
    m = line.get(0, ZERO)
    return _multiple(
        scope,
        inner,
        node,
        follows(scope, law("euler-beta", m=m, n=al.cancel(-line.get(1, ZERO) - m))),
    )


def _gaussian(scope: Scope, inner: Scope, node: t.Binder, body: Expr) -> Theorem:
    x, (rest, power) = t.Var(node.index), antiderivatives.exponential_part(body, node.index)
    square = al.polynomial(power, x.name) or {}
    require(max(square, default=0) == 2, "it is no Gaussian integral")
    if al.mentions(rest, x.name):
        _, level = antiderivatives.reduced(rest, power, x.name)
        require(level != ZERO, "it has an antiderivative")
        exact, plain = (
            integrals.like(node, each * op("exp", power)) for each in (al.cancel(rest - level), ONE)
        )
        return integrals.combined(scope, [(exact, ONE), (plain, level)], node)
    require(goals.sign(scope, square[2]) < 0, "it grows")
    c = simplify(op("sqrt", -2 * square[2]), scope.facts)
    centre = al.cancel(-square.get(1, ZERO) / (2 * square[2]))
    height = simplify(rest * op("exp", t.substitute(power, {x.name: centre})), scope.facts)
    return _substituted(scope, node, c, al.cancel(-c * centre), height)


def _substituted(scope: Scope, node: t.Binder, c: Expr, d: Expr, k: Expr) -> Theorem:
    functions = {"f": ("x", bell(t.Var("x"))), "g": integrals.integrand(node)}
    return follows(scope, integrals.rule("integral-substitution", node, c=c, d=d, k=k, **functions))


def _standard(scope: Scope, node: t.Binder) -> Theorem:
    a, b = node.args
    ends = [each if each == t.INFINITY else simplify(each, scope.facts) for each in node.args]
    if standard(integrals.like(node, None, *ends)) != standard(node):
        return integrals.moved_to(scope, node, *ends)
    if b != t.INFINITY:
        if b == ZERO:
            return _substituted(scope, node, -ONE, ZERO, ONE)
        found = integrals.split(scope, tail(a), b, show(scope, has_value(tail(a))))
        return infer.linear(compare(node, "==", tail(a) - tail(b)), found)
    require(integrals.ordered(scope, ZERO, a) < 0, "it is a tail already")
    return integrals.split(scope, node, ZERO, show(scope, has_value(node)))
