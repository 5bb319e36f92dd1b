"""The power series of exp, log and their odd and even parts, and bounds on their remainders.

A partial sum is the function less a tail. If moving s terms along multiplies a term by at most w,
then a tail is at most w times the whole series. For exp, that gives Lagrange's bound.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

from lzproofs.verify import language as t
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import Expr, Formula, Op, compare, op
from lzproofs.verify.library import statement, term_of
from lzproofs.verify.provers.derivation import estimates
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.atom_swaps import HOLE
from lzproofs.verify.provers.derivation.links import Link
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.derivation.summation import (
    by_estimate,
    by_value,
    term_at,
    with_range,
    with_subgoals,
)
from lzproofs.verify.provers.goal import Context, Goal, Reduction, bounded, defined, sums
from lzproofs.verify.provers.symbolic import Unsupported
from lzproofs.verify.provers.symbolic import algebra as al

# Each lemma says that a series of x^p(i)/d(i) has some value, perhaps under a premise on x.
SERIES = ("exponential-series", "log-series", "atanh-series", "sinh-series", "cosh-series")


@dataclass(frozen=True)
class _Known:
    """`series` is `scale` times the lemma's at x. The last of `needed` compares their terms."""

    lemma: str
    x: Expr
    scale: Expr
    series: t.Big
    value: Expr
    k: str
    needed: tuple[Goal, ...]

    def shown(self, link: Link, big: t.Big) -> tuple[Scope, Theorem]:
        """That the series has its value."""
        scope = estimates.about(link, big, self.needed[:-1])
        model = scope.apply(self.lemma, x=self.x)
        f, g = term_of(self.series), term_of(cast(t.Big, infer.sides(model)[0]))
        alike = partial(_by_subgoal, link, self.needed[-1], self.k)
        values = {"a": self.series.low, "c": self.scale, "d": al.ZERO}
        same = estimates.termwise(
            scope.knowing(model), "series-linear", alike, f=f, g=g, h=g, **values
        )
        template = compare(self.series, "==", self.scale * HOLE + al.ZERO * HOLE)
        same = infer.substituted(same, template, {HOLE.name: model})
        found = infer.linear(compare(self.series, "==", self.value), same)
        return with_range(scope.knowing(found), self.series), found


def _by_subgoal(link: Link, goal: Goal, k: str, scope: Scope, i: t.Var, body: Formula) -> Theorem:
    return with_subgoals(scope, link, [goal], **{k: i}).show(body)


def power_series(goal: Goal, context: Context) -> Iterator[Reduction]:
    for big in sums(goal) if context.depth else ():
        for known in _recognised(goal, big):
            if big.high == t.INFINITY and t.free_variables(big.low):
                yield from _tail_bounds(goal, big, known)
            elif big.high == t.INFINITY or (
                t.free_variables(big.high) and "tails" not in goal.spent
            ):
                yield _by_function(goal, big, known)


def _recognised(goal: Goal, big: t.Big) -> Iterator[_Known]:
    k = goal.facts.fresh("k", goal.claim, big.body)
    for name in SERIES:
        row = statement(name)
        row = row if isinstance(row, t.Implies) else t.Implies(t.TRUE, row)
        model, value = cast(tuple[t.Big, Expr], tuple(t.children(row.conclusion)))
        power, divisor = cast(Op, term_at(model, t.Var(k))).args
        term, exponent = term_at(big, t.Var(k)), cast(Op, power).args[1]
        with suppress(Unsupported):
            if not _divides(divisor, term):
                continue
            inside = goal.over(k, compare(t.Var(k), ">=", model.low), integer=True)
            x = _argument(inside, term * divisor, k, exponent)
            scale = inside.simplify(term * divisor / x**exponent)
            if not al.mentions(x, k) and not al.mentions(scale, k):
                domain = t.conjuncts(t.substitute(row.premise, {"x": x}))
                alike = inside.showing(compare(term, "==", scale * (x**exponent / divisor)))
                needed = (*defined(goal, x, scale), *goal.each_of(domain), alike)
                series = replace(big, low=model.low, high=t.INFINITY)
                total = scale * t.substitute(value, {"x": x})
                yield _Known(name, x, scale, series, total, k, needed)


def _divides(divisor: Expr, term: Expr) -> bool:
    """Whether the term is divided by a multiple of it."""
    return any(al.number(each / divisor) for each, power in al.factors(term)[1] if power == -1)


def _argument(inside: Goal, term: Expr, k: str, exponent: Expr) -> Expr:
    """The x such that the term is a multiple of x^exponent, if there is one."""
    ratio = inside.simplify(t.substitute(term, {k: t.Var(k) + 1}) / term)
    if (al.polynomial(exponent, k) or {})[1] == al.ONE:
        return ratio
    number, found = al.factors(ratio)
    if number <= 0:
        raise Unsupported
    halved = al.product(each ** (t.expression(power) / 2) for each, power in found)
    return inside.simplify(op("sqrt", number) * halved)


def _by_function(goal: Goal, big: t.Big, known: _Known) -> Reduction:
    """The sum is the whole series, less its head and its tail."""
    series, finite = known.series, big.high != t.INFINITY
    parts = HOLE - replace(series, high=big.low - 1)
    ends = [compare(big.low, ">=", series.low)]
    if finite:
        parts -= replace(series, low=big.high + 1)
        ends.append(compare(big.high + 1, ">=", big.low))
    placed, value = goal.each_of(ends), t.substitute(parts, {HOLE.name: known.value})

    def proof(link: Link) -> Theorem:
        scope, whole = known.shown(link, big)
        scope, f = with_subgoals(scope, link, placed), term_of(big)
        using = [scope.apply("series-split", f=f, a=series.low, m=big.low - 1)]
        if finite:
            using.append(scope.apply("series-split", *using, f=f, a=big.low, m=big.high))
        template = compare(big, "==", parts)
        split = infer.linear(t.substitute(template, {HOLE.name: series}), *using)
        return by_value(link, infer.substituted(split, template, {HOLE.name: whole}))

    rest = goal.replacing(big, value).without("tails", "induction")
    equation, subgoals = compare(big, "==", value), (*known.needed, *placed, rest)
    return Reduction("by a power series: {}", (equation,), subgoals, cost=0, proof=proof)


def _tail_bounds(goal: Goal, big: t.Big, known: _Known) -> Iterator[Reduction]:
    series, k = known.series, t.Var(known.k)

    def onwards(start: Expr) -> Goal:
        return goal.over(known.k, compare(k, ">=", start), integer=True)

    def reduction(start: Expr) -> Reduction:
        """The terms from `start` on, times `ratio`, are at least those of the tail."""
        shift = al.cancel(big.low - start)
        ratio = goal.simplify(term_at(big, big.low) / term_at(big, start))
        sides = compare(start, ">=", series.low), compare(shift, ">=", 0), compare(ratio, ">=", 0)
        placed = defined(goal, ratio) + goal.each_of(sides)
        sign = onwards(series.low).showing(compare(term_at(big, k), ">=", 0))
        falls = compare(term_at(big, k + shift), "<=", ratio * term_at(big, k))
        terms, bound = (sign, onwards(start).showing(falls)), ratio * known.value

        def proof(link: Link) -> Theorem:
            scope, whole = known.shown(link, big)
            scope = with_subgoals(scope, link, placed)
            each = (partial(_by_subgoal, link, subgoal, known.k) for subgoal in terms)
            values = {"a": series.low, "b": start, "s": shift, "w": ratio}
            found = estimates.termwise(scope, "series-tail-bound", *each, f=term_of(big), **values)
            found = infer.linear(compare(big, "<=", ratio * series), found)
            found = infer.substituted(found, compare(big, "<=", ratio * HOLE), {HOLE.name: whole})
            return by_estimate(link, scope, goal, found)

        subgoals = (*bounded(goal, big, bound, -1), *known.needed, *placed, *terms)
        return Reduction("since {}", (compare(big, "<=", bound),), subgoals, 0, proof=proof)

    for start in (big.low - 1, series.low):
        with suppress(Unsupported):
            yield reduction(al.cancel(start))
