"""Sums that are known: the zeta function at even numbers, and convergent sums of constants."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from math import ceil, factorial

from flint import arb, fmpq

from lzproofs.verify import language as t
from lzproofs.verify.evaluation import Evaluator, Undefined, Unsettled
from lzproofs.verify.kernel.balls.numbers import fraction
from lzproofs.verify.kernel.intervals import Interval, exactly
from lzproofs.verify.language import compare
from lzproofs.verify.provers.goal import Context, Goal, Reduction, bounded, sums, weight
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.provers.symbolic.domain import in_range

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
        value = abs(fraction(fmpq.bernoulli(s))) / (2 * factorial(s)) * (2 * t.PI) ** s
        value -= sum(Fraction(1, k**s) for k in range(1, int(first)))
        subgoals: tuple[Goal, ...] = ()
        if big.high != t.INFINITY:
            value -= t.Big("sum", big.body, big.index, big.high + 1, t.INFINITY)
            subgoals = goal.each_of([compare(big.high + 1, ">=", big.low)])
        subgoals += (goal.replacing(big, value).without("zeta"),)
        yield Reduction("by Euler's formula: {}", (compare(big, "==", value),), subgoals, cost=0)


def whole_series(goal: Goal, context: Context) -> Iterator[Reduction]:
    """Partial sums of nonnegative constants are at most the whole series, which is enclosed."""
    for big in sums(goal) if context.depth else ():
        whole, k = replace(big, high=t.INFINITY), goal.fresh(big.index)
        if is_constant(whole, goal) and goal.facts.sign(weight(goal, big)[0], strict=False) < 0:
            evaluator = _evaluator(goal)
            with suppress(Undefined, Unsettled):
                value = evaluator.at({}, evaluator.function(whole), (128,), WORK)
                if (high := Interval.around(arb(value)).high).is_finite():
                    bound = t.Num(Fraction(ceil(exactly(high) * 10**12), 10**12))
                    inside = goal.over(k, *in_range(k, big.low, t.INFINITY), integer=True)
                    term = t.substitute(big.body, {big.index: t.Var(k)})
                    subgoals = (
                        inside.showing(compare(term, ">=", 0)),
                        *bounded(goal, big, bound, -1),
                    )
                    yield Reduction("since {}", (compare(whole, "<=", bound),), subgoals)
