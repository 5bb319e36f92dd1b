"""A series whose terms round the index, as in floor(t/H), summed in blocks of H terms."""

from collections.abc import Iterator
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
from lzproofs.verify.provers.symbolic import algebra as al


def blocks(goal: Goal, context: Context) -> Iterator[Reduction]:
    for big in sums(goal) if context.depth else ():
        for length in dict.fromkeys(_periods(goal, big)) if big.high == t.INFINITY else ():
            j = goal.facts.fresh("j", goal.claim, big.body)
            k = goal.facts.fresh("k", goal.claim, big.body, t.Var(j))
            term = term_at(big, big.low + length * t.Var(j) + t.Var(k))
            block = t.Big("sum", term, k, al.ZERO, length - 1)
            grouped = t.Big("sum", block, j, al.ZERO, t.INFINITY)
            needed = goal.each_of([compare(length, ">=", 1)])
            subgoals = (*needed, goal.replacing(big, grouped).without("blocks"))
            proof = partial(_proof, big, grouped, length, needed)
            equation = compare(big, "==", grouped)
            yield Reduction("in blocks: {}", (equation,), subgoals, cost=0, proof=proof)


def _periods(goal: Goal, big: t.Big) -> Iterator[Expr]:
    """Each whole step of the index that moves a rounded term by a whole number."""
    for part in parts_of(big.body, Op):
        if part.name in ("floor", "ceil") and (line := al.polynomial(part.args[0], big.index)):
            if max(line) == 1:
                number, rest = al.content(line[1])
                period = al.cancel(number.denominator / rest)
                if period != al.ONE and t.is_integer(period, goal.facts.integers):
                    yield period


def _proof(
    big: t.Big, grouped: t.Big, length: Expr, needed: tuple[Goal, ...], link: Link
) -> Theorem:
    scope = estimates.about(link, big, needed)
    same = scope.apply("series-blocks", f=term_of(big), a=big.low, m=length)
    return by_value(link, infer.tautology(compare(big, "==", grouped), same))
