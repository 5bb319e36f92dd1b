"""A series summed in blocks: of H terms if it rounds t/H, and of two if its signs alternate."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from lzproofs.verify import language as t
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import Expr, Op, compare
from lzproofs.verify.library import term_of
from lzproofs.verify.provers.derivation import estimates
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.links import Link
from lzproofs.verify.provers.derivation.summation import by_value, term_at
from lzproofs.verify.provers.goal import Context, Goal, Reduction, parts_of, sums
from lzproofs.verify.provers.rules.series import below_series
from lzproofs.verify.provers.symbolic import algebra as al


def blocks(goal: Goal, context: Context) -> Iterator[Reduction]:
    for big in sums(goal) if context.depth else ():
        lengths = dict.fromkeys(_periods(goal, big))
        if big.high == t.INFINITY:
            yield from (_grouped(goal, big, each) for each in lengths)
        elif lengths and t.free_variables(big.high):
            yield below_series(goal, big, replace(big, high=t.INFINITY))


def _periods(goal: Goal, big: t.Big) -> Iterator[Expr]:
    """Each step of the index that moves a rounded term by a whole number, or restores a sign."""
    for part in parts_of(big.body, Op):
        rounded = part.name in ("floor", "ceil")
        if rounded or (part.name == "^" and al.number(part.args[0]) == -1):
            line = al.polynomial(part.args[-1], big.index) or {0: al.ZERO}
            number, rest = al.content(line[max(line)] if rounded else line[max(line)] / 2)
            period = al.cancel(number.denominator / rest)
            if max(line) == 1 and period != al.ONE and t.is_integer(period, goal.facts.integers):
                yield period


def _grouped(goal: Goal, big: t.Big, length: Expr) -> Reduction:
    j = goal.facts.fresh("j", goal.claim, big.body)
    k = goal.facts.fresh("k", goal.claim, big.body, t.Var(j))
    term = term_at(big, big.low + length * t.Var(j) + t.Var(k))
    grouped = t.Big("sum", t.Big("sum", term, k, al.ZERO, length - 1), j, al.ZERO, t.INFINITY)
    needed = goal.each_of([compare(length, ">=", 1)])
    subgoals = (*needed, goal.replacing(big, grouped).without("blocks"))
    proof, equation = partial(_proof, big, grouped, length, needed), compare(big, "==", grouped)
    return Reduction("in blocks: {}", (equation,), subgoals, cost=0, proof=proof)


def _proof(
    big: t.Big, grouped: t.Big, length: Expr, needed: tuple[Goal, ...], link: Link
) -> Theorem:
    scope = estimates.about(link, big, needed)
    same = scope.apply("series-blocks", f=term_of(big), a=big.low, m=length)
    return by_value(link, infer.tautology(compare(big, "==", grouped), same))
