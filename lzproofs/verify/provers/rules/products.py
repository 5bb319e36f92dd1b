"""Products of rational terms that telescope."""

import functools
from collections.abc import Iterator
from contextlib import suppress

from lzproofs.verify import language as t
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import Expr, Formula, compare
from lzproofs.verify.library import Function, term_of
from lzproofs.verify.provers.derivation.links import Link
from lzproofs.verify.provers.derivation.schemas import schema
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.derivation.sequence_limits import apply_termwise
from lzproofs.verify.provers.derivation.summation import (
    by_value,
    with_range,
    with_subgoals,
    with_terms,
)
from lzproofs.verify.provers.goal import Context, Goal, Reduction, defined
from lzproofs.verify.provers.symbolic import Unsupported
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.provers.symbolic.domain import strict_parts
from lzproofs.verify.provers.symbolic.surroundings import in_range

MAX_SHIFT = 12


def products(goal: Goal, _: Context) -> Iterator[Reduction]:
    """If the term is U(k + 1)/U(k), the product is U(high + 1)/U(low)."""
    for big in dict.fromkeys(strict_parts(al.cancel(goal.claim))):
        if isinstance(big, t.Big) and big.kind == "prod" and big.high != t.INFINITY:
            with suppress(Unsupported):
                k = goal.fresh(big.index)
                term = t.substitute(big.body, {big.index: t.Var(k)})
                partial = _partial_product(term, k)
                first, following, last = (
                    t.substitute(partial, {k: place})
                    for place in (big.low, t.Var(k) + 1, big.high + 1)
                )
                inside = goal.over(k, *in_range(k, big.low, big.high), integer=True)
                ends = goal.each_of([compare(big.low, "<=", big.high + 1)])
                ends += defined(goal, last / first)
                steps = defined(inside, following, partial)
                steps += inside.each_of([compare(following, "==", term * partial)])
                subgoals = (*ends, *steps, goal.replacing(big, last / first))
                equation = compare(big, "==", al.cancel(last / first))
                proof = functools.partial(_telescoped, big, (k, partial), ends, steps)
                yield Reduction("by telescoping: {}", (equation,), subgoals, cost=0, proof=proof)


def _telescoped(
    big: t.Big, partial: Function, ends: tuple[Goal, ...], steps: tuple[Goal, ...], link: Link
) -> Theorem:
    k, body = partial

    def step(inner: Scope, formula: Formula, i: Expr) -> Theorem:
        return with_subgoals(with_terms(inner, big, i), link, steps, **{k: i}).show(formula)

    scope = with_subgoals(with_range(link.scope, big), link, ends)
    values = {"a": big.low, "b": big.high}
    found = apply_termwise(scope, "prod-telescope", step, f=term_of(big), F=partial, **values)
    first, last = (t.substitute(body, {k: each}) for each in (big.low, big.high + 1))
    fact = "y == p*x and x != 0 implies p == y/x"
    return by_value(link, schema(scope, fact, found, p=big, x=first, y=last))


def _partial_product(term: Expr, k: str) -> Expr:
    """A guess at U: each factor is traded for the first one of which it is a shift."""

    def shifted(node: Expr, by: int) -> Expr:
        return t.substitute(node, {k: t.Var(k) + by})

    found = [each for each in al.factors(term)[1] if al.mentions(each[0], k)]
    partial: Expr = al.ONE
    for factor, power in found:
        base, shift = next(
            (base, shift)
            for shift in range(MAX_SHIFT, -1, -1)
            for base, _ in found
            if al.number(factor / shifted(base, shift))
        )
        partial *= al.product(shifted(base, i) for i in range(shift)) ** power
    if al.cancel(shifted(partial, 1) - term * partial) != al.ZERO:
        raise Unsupported
    return al.cancel(partial)
