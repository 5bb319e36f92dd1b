"""Continuous functions that bound the size of a term with jumps or unknown functions in it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import combinations

from lzproofs.verify.kernel.terms import defined
from lzproofs.verify.kernel.theorems import Refused, Theorem, require
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, compare, op
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.schemas import schema
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.structured.analysis import functions, goals, suprema, values
from lzproofs.verify.provers.structured.analysis.goals import follows, likely, show
from lzproofs.verify.theories import calculus

RULES: dict[str, Callable[..., Expr]] = {
    **dict.fromkeys(("+", "-", "min", "max"), lambda p, q: p + q),
    **dict.fromkeys(("neg", "abs"), lambda p: p),
    **dict.fromkeys(("floor", "ceil", "sqrt"), lambda p: p + 1),
    **dict.fromkeys(("sin", "cos", "atan"), lambda _: t.expression(2)),
    "*": lambda p, q: p * q,
    "exp": lambda p: op("exp", p),
}
"""The size of a function's value, from the sizes of its arguments."""


def is_continuous(term: Expr, name: str) -> bool:
    """By its form, wherever it is defined."""
    with suppress(Refused):
        return bool(calculus.continuous(term, name, t.expression(0), t.expression(1)))
    return False


def continuity(scope: Scope, term: Expr, x: t.Var, low: Expr, high: Expr) -> Theorem:
    step = calculus.continuous(term, x.name, low, high)
    require(
        all(goals.posed(scope, t.substitute(term, {x.name: e})) for e in (low, high)),
        "a singular end",
    )
    return goals.remember(scope, follows(scope, step))


def largest(scope: Scope, term: Expr, x: t.Var, low: Expr, high: Expr) -> tuple[Expr, Theorem]:
    """A constant, and that it bounds a continuous term at a point x between the ends."""
    if x.name not in t.free_variables(term):
        return term, infer.linear(compare(term, "<=", term), show(scope, defined(term)))
    if term == op("abs", x):
        return (reach := op("abs", low) + op("abs", high)), show(scope, compare(term, "<=", reach))
    found = continuity(scope, term, x, low, high)
    size = t.conjuncts(found.conclusion)[1].left  # type: ignore[attr-defined]
    return size, suprema.above(scope.knowing(found), size, x)


def envelope(scope: Scope, term: Expr, x: t.Var, low: Expr, high: Expr) -> Theorem:
    """abs(term) <= g, at a point x between the ends, for a g that is continuous in x."""
    size = op("abs", term)
    if is_continuous(term, x.name):
        return infer.linear(compare(size, "<=", size), show(scope, defined(term)))

    def at_most(bound: Expr) -> Theorem:
        require(goals.posed(scope, bound), "the bound has no value")
        return likely(scope, compare(size, "<=", bound))

    def methods() -> Iterator:
        if isinstance(term, t.Call) and high != t.INFINITY and len(term.args) == 1:
            yield partial(_of_convex, scope, term, x, low, high)
        if isinstance(term, t.Call):
            yield from (partial(at_most, each) for each in _of_call(scope, term, x, low, high))
        yield partial(_of_parts, scope, term, x, low, high)
        if high != t.INFINITY:
            ends = [op("abs", t.substitute(term, {x.name: each})) for each in (low, high)]
            yield partial(at_most, ends[0] + ends[1])
        yield partial(_of_closed_form, scope, term, x, low, high)

    return goals.first(methods(), size)


def _of_closed_form(scope: Scope, term: Expr, x: t.Var, low: Expr, high: Expr) -> Theorem:
    easier = infer.sides(same := values.evaluated(scope, term))[1]
    require(easier != term, "it has no closed form")
    found = envelope(scope.knowing(same), easier, x, low, high)
    return goals.rewritten(found, infer.flipped(same), left=True)


def _of_parts(scope: Scope, term: Expr, x: t.Var, low: Expr, high: Expr) -> Theorem:
    match term:
        case t.Op("/", (u, v)):
            parts, rule = (u, 1 / v), RULES["*"]
            require(u != t.expression(1) or is_continuous(v, x.name), "a divisor may be small")
        case t.Op("^", (u, t.Num(power))) if power.denominator == 1 and power > 0:
            parts, rule = (
                (u, u ** (power - 1) if power > 2 else u if power > 1 else t.expression(1)),
                RULES["*"],
            )
        case t.Op(name, parts) if name in RULES:
            rule = RULES[name]
        case t.If():
            parts, rule = (term.then, term.otherwise), RULES["+"]
        case _:
            raise Refused("its size is not known")
    found = [envelope(scope, each, x, low, high) for each in parts]
    sizes = [infer.sides(each)[1] for each in found]
    goal, scope = (
        compare(op("abs", term), "<=", rule(*sizes)),
        scope.knowing(show(scope, defined(term))),
    )
    if rule is RULES["*"]:
        fact = "abs(u) <= p and abs(v) <= q and z == u*v implies abs(z) <= p*q"
        return schema(scope, fact, *found, u=parts[0], v=parts[1], p=sizes[0], q=sizes[1], z=term)
    loose = (p for p, u in zip(sizes, parts, strict=True) if p != op("abs", u))
    return goals.abstractly(scope, goal, (scope.theorems[-1], *found), *parts, *loose)


def _of_convex(scope: Scope, call: t.Call, x: t.Var, low: Expr, high: Expr) -> Theorem:
    u, zero = call.args[0], t.expression(0)
    require(any(functions.shaped(scope, "size", call.name, x=zero, r=zero)), "it is not convex")
    size = envelope(scope, u, x, low, high)
    reach, bounded = largest(scope, infer.sides(size)[1], x, low, high)
    near = compare(op("abs", u), "<=", reach)
    known = goals.abstractly(scope, near, (size, bounded), u, infer.sides(size)[1], reach)
    found = next(functions.shaped(scope.knowing(known), "size", call.name, x=u, r=reach))
    return follows(scope, found, known)


def _of_call(scope: Scope, call: t.Call, x: t.Var, low: Expr, high: Expr) -> Iterator[Expr]:
    def f(point: Expr) -> Expr:
        return op("abs", t.Call(call.name, (*call.args[:-1], point)))

    u, zero = call.args[-1], t.expression(0)
    stated = [each for each in functions.bounds(scope, call, [zero]) if is_continuous(each, x.name)]
    yield from (op("abs", p) + op("abs", q) for p, q in combinations(stated[:4], 2))
    if high != t.INFINITY:
        p, q = (t.substitute(u, {x.name: each}) for each in (low, high))
        yield f(p) + f(q)
        with suppress(Refused):
            reach, _ = largest(
                scope, infer.sides(envelope(scope, u, x, low, high))[1], x, low, high
            )
            yield f(-reach) + f(reach)
