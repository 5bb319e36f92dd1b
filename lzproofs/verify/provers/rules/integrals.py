"""Comparing a sum with an integral, to first, second or fourth order (Euler and Maclaurin).

Let S be the sum of f from a to b, I its integral, T = I + (f(a) + f(b))/2, and D(n) the change in
the n-th derivative of f from a to b. If the derivative named is nonnegative on [a, b], then

    first:  I + f(a)                <= S <= I + f(b)
    second: T                       <= S <= T + D(1)/8
    fourth: T + D(1)/12 - D(3)/384  <= S <= T + D(1)/12

Papers usually state a rougher form of the first: a rising f has a sum between its integrals over
[a - 1, b] and [a, b + 1].
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from lzproofs.verify import language as t
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import Expr, compare
from lzproofs.verify.library import term_of
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.links import Link
from lzproofs.verify.provers.derivation.quadrature import Integrand, beyond, estimates
from lzproofs.verify.provers.derivation.schemas import schema
from lzproofs.verify.provers.derivation.summation import (
    by_estimate,
    with_range,
    with_subgoals,
    with_terms,
)
from lzproofs.verify.provers.goal import Context, Goal, Reduction, bounded, defined, sums, weight
from lzproofs.verify.provers.leading_terms import limit
from lzproofs.verify.provers.symbolic import Unsupported
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.provers.symbolic.calculus import antiderivative, derivative
from lzproofs.verify.provers.symbolic.domain import is_smooth_kind, smoothness, strict_parts
from lzproofs.verify.provers.symbolic.surroundings import in_range

HEADS = (0, 2, 8, 40)
REASON = "by comparison with an integral: {}"


def rectangles(goal: Goal, context: Context) -> Iterator[Reduction]:
    usable = context.depth and "first induction" not in goal.spent
    for big in sums(goal) if usable else ():
        if big.high != t.INFINITY and is_smooth_kind(big.body, big.index):
            with suppress(Unsupported):
                yield from _widened(goal, big)


def integrals(goal: Goal, context: Context) -> Iterator[Reduction]:
    """Where the sum starts at a number, its first terms may be kept exact."""
    for big in sums(goal) if context.depth else ():
        heads = HEADS[: context.depth + 1] if isinstance(big.low, t.Num) else HEADS[:2]
        for head in heads if is_smooth_kind(big.body, big.index) else ():
            with suppress(Unsupported):
                yield from _compared(goal, big, head)


def _regular(between: Goal, f: Expr, primitive: Expr, k: str, known: set[Expr]) -> tuple[Goal, ...]:
    """The subgoals that make both smooth, and one the derivative of the other."""
    return (
        *defined(between, f, known=known),
        *between.each_of(smoothness(f, k)),
        *defined(between, primitive, known=set(strict_parts(f))),
        *between.each_of(smoothness(primitive, k)),
        between.showing(compare(derivative(primitive, k), "==", f)),
    )


def _integrand(link: Link, f: Expr, primitive: Expr, k: str, goals: tuple[Goal, ...]) -> Integrand:
    return Integrand(f, primitive, k, lambda scope, x: with_subgoals(scope, link, goals, **{k: x}))


def _widened(goal: Goal, big: t.Big) -> Iterator[Reduction]:
    k, a, b = goal.fresh(big.index), big.low, big.high
    f = t.substitute(big.body, {big.index: t.Var(k)})
    side = goal.facts.sign(weight(goal, big)[0], strict=False)
    if not side or not goal.facts.holds(compare(a, "<=", b + 1)):
        return
    inside = goal.over(k, *in_range(k, a, b), integer=False)
    primitive = al.cancel(antiderivative(f, k, inside.simplify))

    def proof(
        pointwise: tuple[Goal, ...], direction: int, estimate: t.Compare, link: Link
    ) -> Theorem:
        scope = with_range(link.scope, big)
        integrand = _integrand(link, f, primitive, k, pointwise)
        found = integrand.by_rectangles(scope, a, b, side, direction)
        return by_estimate(link, scope, goal, infer.linear(estimate, found))

    for first, last, direction in ((a - 1, b, side), (a, b + 1, -side)):
        between = goal.over(k, *in_range(k, first, last), integer=False)
        area = t.substitute(primitive, {k: last}) - t.substitute(primitive, {k: first})
        shape = between.showing(compare(direction * derivative(f, k), ">=", 0))
        pointwise = (*_regular(between, f, primitive, k, set()), shape)
        estimate = beyond(big, side, area)
        subgoals = (*pointwise, *bounded(goal, big, area, side))
        yield Reduction(
            REASON, (estimate,), subgoals, proof=partial(proof, pointwise, direction, estimate)
        )


def _compared(goal: Goal, big: t.Big, head: int) -> Iterator[Reduction]:
    k, a, b = goal.fresh(big.index), al.cancel(big.low + head), big.high
    short = [] if b == t.INFINITY or goal.facts.holds(compare(a, "<=", b)) else [compare(b, "<", a)]
    long = goal.given(*map(t.negate, short))
    between = long.over(k, *in_range(k, a, b), integer=False)
    f = t.substitute(big.body, {big.index: t.Var(k)})
    primitive = al.cancel(antiderivative(f, k, between.simplify))
    chain = [primitive, f]
    for _ in range(4):
        chain.append(al.cancel(derivative(chain[-1], k)))

    def at_end(function: Expr) -> Expr:
        if b != t.INFINITY:
            return t.substitute(function, {k: b})
        if (last := limit(function, k, b, -1, goal.facts)) in (t.INFINITY, -t.INFINITY):
            raise Unsupported
        return last

    ranges = estimates(chain, lambda each: t.substitute(each, {k: a}), at_end)
    regular = _regular(between, f, primitive, k, set(strict_parts(f)))
    if not (side := goal.facts.sign(weight(goal, big)[0], strict=False)):
        return
    start, rest = replace(big, high=a - 1), replace(big, low=a)

    def proof(shape: Goal, order: int, sign: int, bound: Expr, link: Link) -> Theorem:
        scope = with_range(link.scope.given(*map(t.negate, short)), big)
        integrand = _integrand(link, f, primitive, k, (*regular, shape))
        name, end = ("series-split", {}) if b == t.INFINITY else ("sum-split", {"b": b})
        if head:
            scope = scope.knowing(scope.apply(name, f=term_of(big), a=big.low, m=a - 1, **end))
        found = integrand.compared(with_terms(scope, big, a), chain, rest, order, sign, side, bound)
        if head:
            relation = ">=" if side > 0 else "<="
            fact = f"s == x + y and y {relation} z implies s {relation} z + x"
            found = schema(scope, fact, found, s=big, x=start, y=rest, z=bound)
        theorem = by_estimate(
            link,
            scope,
            long,
            infer.linear(beyond(big, side, bound + start if head else bound), found),
        )
        if not short:
            return theorem
        cases = (
            infer.given(theorem, map(t.negate, short)),
            infer.given(link.scope.given(*short).use(link.theorems[-1]), short),
        )
        either = with_range(link.scope, big).show(t.Or((*short, *map(t.negate, short))))
        return infer.tautology(link.claim, either, *cases)

    for order, (lower, upper) in ranges.items():
        for sign in (1, -1):
            shape = between.showing(beyond(chain[order + 1], sign, al.ZERO))
            bound = lower if sign == side else upper
            whole = bound + start if head else bound
            subgoals = (shape, *regular, *bounded(long, big, whole, side))
            subgoals += tuple(goal.given(each).without("integrals") for each in short)
            evidence = partial(proof, shape, order, sign, bound)
            yield Reduction(REASON, (beyond(big, side, whole),), subgoals, proof=evidence)
