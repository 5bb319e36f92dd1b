"""Case splits that remove an absolute value, a minimum, a branch or an edge case."""

from collections.abc import Iterator

from lzproofs.verify import language as t
from lzproofs.verify.language import Expr, Formula, Op, compare
from lzproofs.verify.provers.goal import Context, Goal, Reduction, parts_of
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.provers.symbolic.bisection import exactly
from lzproofs.verify.provers.symbolic.domain import strict_parts

MAX_VALUES = 70


def split(goal: Goal, condition: Formula, final: bool = False, cost: int = 0) -> Reduction:
    """The condition must be defined wherever the claim is."""
    subgoals = (goal.given(condition), goal.given(t.negate(condition)))
    return Reduction("by cases on whether {}", (condition,), subgoals, cost, final)


def _condition(part: Expr, goal: Goal) -> Formula | None:
    match part:
        case t.If(condition):
            return t.conjuncts(condition)[0] if t.conjuncts(condition) else None
        case Op("abs", (u,)):
            return compare(u, ">=", 0)
        case Op("min" | "max", (u, v)):
            return compare(u, "<=", v)
        case Op("^", (base, power)) if t.free_variables(power):
            if goal.facts.sign(base, strict=False) > 0:
                return compare(power, "==", 0) if base == al.ZERO else compare(base, "==", 0)
        case Op("binomial", (n, k)):
            return (
                compare(k, "<=", n)
                if goal.facts.holds(compare(k, ">=", 0))
                else compare(k, ">=", 0)
            )
        case t.Big(low=low, high=high) if (
            high != t.INFINITY and "first induction" not in goal.spent
        ):
            return compare(low, "<=", high)
    return None


def cases(goal: Goal, context: Context) -> Iterator[Reduction]:
    for each in goal.hypotheses:
        if isinstance(each, t.Or) and context.depth:
            rest = [other for other in goal.hypotheses if other != each]
            subgoals = tuple(goal.under([*rest, part]) for part in each.parts)
            yield Reduction("by the cases of {}", (each,), subgoals, cost=0, final=True)
    for part in reversed(list(strict_parts(goal.claim))):
        condition = _condition(part, goal)
        if condition and not any(map(goal.facts.holds, (condition, t.negate(condition)))):
            yield split(goal, condition, final=not isinstance(part, t.Big))
            return


def few_values(goal: Goal, _: Context) -> Iterator[Reduction]:
    """An integer variable with a short range takes each value in turn."""
    for name in goal.variables:
        span = goal.facts.box.get(name)
        if name in goal.facts.integers and span and 0 < span.high - span.low <= MAX_VALUES:
            values = range(int(exactly(span.low)), int(exactly(span.high)) + 1)
            subgoals = tuple(goal.given(compare(t.Var(name), "==", value)) for value in values)
            yield Reduction("for each value of {}", (t.Var(name),), subgoals, int(len(values) > 4))
            return


def first_values(goal: Goal, context: Context) -> Iterator[Reduction]:
    """An estimate that is too rough at the start of a range may do for the rest of it."""
    for name in goal.variables if context.depth > 1 and not parts_of(goal.claim, t.Call) else ():
        span = goal.facts.box.get(name)
        if name in goal.facts.integers and span and span.low.is_finite():
            early = compare(t.Var(name), "<=", exactly(span.low) + 2)
            if not goal.facts.evident(early):
                yield split(goal.without("first_values"), early, cost=1)
