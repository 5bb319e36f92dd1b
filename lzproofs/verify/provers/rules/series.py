"""Sums that are known: the zeta function at even numbers, and convergent sums of constants."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from math import ceil, factorial

from flint import arb, fmpq

from lzproofs.verify import language as t
from lzproofs.verify.evaluation import Evaluator, Undefined, Unsettled
from lzproofs.verify.kernel.balls.numbers import fraction
from lzproofs.verify.kernel.intervals import Interval
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import Expr, Formula, compare
from lzproofs.verify.library import term_of
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.leaves import by_evaluation
from lzproofs.verify.provers.derivation.links import Link
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.derivation.sequence_limits import apply_termwise
from lzproofs.verify.provers.derivation.summation import (
    by_estimate,
    by_value,
    term_at,
    with_range,
    with_subgoals,
    with_terms,
)
from lzproofs.verify.provers.goal import Context, Goal, Reduction, bounded, sums, weight
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.provers.symbolic.bisection import exactly
from lzproofs.verify.provers.symbolic.surroundings import in_range

WORK = 200_000


def _evaluator(goal: Goal) -> Evaluator:
    session = goal.facts.session
    return Evaluator(session.definitions.values(), session.deadline)


def is_constant(node: t.Node, goal: Goal) -> bool:
    unknown = (
        isinstance(each, t.ForAll | t.Order)
        or (isinstance(each, t.Call) and each.name not in goal.facts.session.definitions)
        for part in (node, *(each.body for each in goal.facts.session.definitions.values()))
        for each in t.walk(part)
    )
    return not t.free_variables(node) and not any(unknown)


def evaluation(goal: Goal, _: Context) -> Iterator[Reduction]:
    """A claim with no variables is computed, exactly or in ball arithmetic."""
    if is_constant(goal.claim, goal):
        evaluator = _evaluator(goal)
        with suppress(Undefined, Unsettled):
            if evaluator.at({}, evaluator.function(goal.claim), (128, 512), WORK):
                yield Reduction("by evaluation in ball arithmetic", cost=0)


def zeta(goal: Goal, _: Context) -> Iterator[Reduction]:
    """Euler: the sum of 1/k^s over k >= 1 is |B(s)| (2 pi)^s / (2 s!) for even s."""
    for big in sums(goal):
        coefficient, found = al.factors(big.body)
        if len(found) != 1 or coefficient != 1 or not isinstance(big.low, t.Num):
            continue
        power, (variable, shift) = found[0][1], al.offset(found[0][0])
        first = big.low.value + shift
        if variable != t.Var(big.index) or power >= 0 or power % 2 or first not in range(1, 50):
            continue
        s = -power
        value = tail = _zeta(s) - sum(Fraction(1, k**s) for k in range(1, int(first)))
        subgoals: tuple[Goal, ...] = ()
        if big.high != t.INFINITY:
            value -= t.Big("sum", big.body, big.index, big.high + 1, t.INFINITY)
            subgoals = goal.each_of([compare(big.high + 1, ">=", big.low)])
        subgoals += (goal.replacing(big, value).without("zeta"),)
        proof = partial(_by_euler, big, s, int(shift), tail, value)
        equation = compare(big, "==", value)
        yield Reduction("by Euler's formula: {}", (equation,), subgoals, cost=0, proof=proof)


def _zeta(s: int) -> Expr:
    return abs(fraction(fmpq.bernoulli(s))) / (2 * factorial(s)) * (2 * t.PI) ** s


def _powers(s: int) -> t.Big:
    return t.Big("sum", 1 / t.Var("i") ** s, "i", al.ONE, t.INFINITY)


def _zeta_value(scope: Scope, s: int) -> Theorem:
    """Each value follows from those before it, by Euler's recurrence."""
    known: list[Theorem] = []
    for n in range(1, s // 2 + 1):
        recurrence = scope.apply("zeta-even", n=n)
        inner = scope.knowing(recurrence)
        written = infer.rewritten(recurrence, *map(inner.simplified, infer.sides(recurrence)))
        written = infer.rewritten(written, *known) if known else written
        known.append(scope.show(compare(_powers(2 * n), "==", _zeta(2 * n)), written))
    return known[-1]


def _by_euler(big: t.Big, s: int, shift: int, tail: Expr, value: Expr, link: Link) -> Theorem:
    """`tail` is the value of the series that starts where the sum does."""
    plain, powers = Scope.empty(link.scope.session), _powers(s)
    whole, before = _zeta_value(plain, s), al.cancel(big.low + shift - 1)
    split = plain.apply("series-split", whole, f=term_of(powers), a=1, m=before)
    head = plain.show(compare(replace(powers, high=before), "==", al.cancel(_zeta(s) - tail)))
    moved = plain.apply(
        "series-shift", split, f=term_of(big), g=term_of(powers), a=big.low, m=shift
    )
    using = [whole, split, head, moved]
    if big.high != t.INFINITY:
        scope = with_subgoals(with_range(link.scope, big), link, list(link.proofs)[:-1])
        using.append(scope.apply("series-split", moved, f=term_of(big), a=big.low, m=big.high))
    return by_value(link, infer.linear(compare(big, "==", value), *using))


def whole_series(goal: Goal, context: Context) -> Iterator[Reduction]:
    """Partial sums of nonnegative constants are at most the whole series, which is enclosed."""
    for big in sums(goal) if context.depth else ():
        whole = replace(big, high=t.INFINITY)
        if is_constant(whole, goal) and goal.facts.sign(weight(goal, big)[0], strict=False) < 0:
            evaluator = _evaluator(goal)
            with suppress(Undefined, Unsettled):
                value = evaluator.at({}, evaluator.function(whole), (128,), WORK)
                if (high := Interval.around(arb(value)).high).is_finite():
                    bound = t.Num(Fraction(ceil(exactly(high) * 10**12), 10**12))
                    yield below_series(goal, big, bound)


def below_series(goal: Goal, big: t.Big, bound: Expr) -> Reduction:
    """For a sum of nonnegative terms. The bound is the whole series, or a number above it."""
    k = goal.fresh(big.index)
    inside = goal.over(k, *in_range(k, big.low, t.INFINITY), integer=True)
    sign = inside.showing(compare(term_at(big, t.Var(k)), ">=", 0))
    estimate = compare(
        replace(big, high=t.INFINITY) if isinstance(bound, t.Num) else big, "<=", bound
    )
    subgoals = (sign, *bounded(goal, big, bound, -1))
    return Reduction("since {}", (estimate,), subgoals, proof=partial(_by_whole, big, bound, k))


def _by_whole(big: t.Big, bound: Expr, k: str, link: Link) -> Theorem:
    whole = replace(big, high=t.INFINITY)
    using = [] if bound == whole else [by_evaluation(link.scope, compare(whole, "<=", bound))]
    scope = with_range(link.scope.knowing(*using), big, whole)

    def nonnegative(inner: Scope, body: Formula, i: Expr) -> Theorem:
        inner = with_terms(inner, whole, i)
        return with_subgoals(inner, link, list(link.proofs)[:1], **{k: i}).show(body)

    if big != whole:
        ends = {"a": big.low, "b": big.high}
        using.append(
            apply_termwise(scope, "series-above-partial", nonnegative, f=term_of(big), **ends)
        )
    return by_estimate(link, scope, link.goal, infer.linear(compare(big, "<=", bound), *using))
