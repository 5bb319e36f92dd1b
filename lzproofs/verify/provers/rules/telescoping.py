"""Closed forms of sums: a partial sum U is guessed, and its differences are checked."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from lzproofs.verify import language as t
from lzproofs.verify.kernel import terms
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import Expr, Formula, compare
from lzproofs.verify.library import term_of
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.links import Link
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.derivation.sequence_limits import (
    apply_termwise,
    by_expansion,
    by_ratio,
    limit_of_sum,
)
from lzproofs.verify.provers.derivation.summation import (
    by_value,
    term_at,
    with_range,
    with_subgoals,
    with_terms,
)
from lzproofs.verify.provers.goal import Context, Goal, Reduction, defined, sums
from lzproofs.verify.provers.leading_terms import limit
from lzproofs.verify.provers.rules.splitting import split
from lzproofs.verify.provers.symbolic import Unsupported
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.provers.symbolic.domain import strict_parts
from lzproofs.verify.provers.symbolic.gosper import multiplier
from lzproofs.verify.provers.symbolic.surroundings import in_range


@dataclass(frozen=True)
class _Limit:
    """`ratio` is that of neighbouring values, if it is what shows the limit to be 0."""

    piece: Expr
    value: Expr
    ratio: Expr | None = None


def telescoping(goal: Goal, context: Context) -> Iterator[Reduction]:
    for big in sums(goal) if context.depth else ():
        with suppress(Unsupported):
            yield _closed_form(goal, big)


def _closed_form(goal: Goal, big: t.Big) -> Reduction:
    k, low, high = goal.fresh(big.index), big.low, big.high
    inside = goal.over(k, *in_range(k, low, high), integer=True)
    term = t.substitute(big.body, {big.index: t.Var(k)})

    def at(node: Expr, place: Expr) -> Expr:
        return t.substitute(node, {k: place})

    following = t.Var(k) + 1
    steps = inside.given(*in_range(k, low, high - 1)) if high != t.INFINITY else inside
    pieces = _partial_sums(steps, term, k)
    partial = al.total(pieces)
    needed = defined(inside, partial, known=set(strict_parts(term)))
    for each in needed:  # A geometric sum, say, has another form where its ratio is 1.
        edge = each.claim
        fixed = (
            isinstance(edge, t.Compare) and not al.mentions(edge, k) and goal.facts.defines(edge)
        )
        if fixed and not any(map(goal.facts.holds, (edge, t.negate(edge)))):
            return split(goal, edge)
    check = steps.showing(compare(at(partial, following) - partial, "==", at(term, following)))
    limits = [_limit(inside, goal, each, k) for each in pieces] if high == t.INFINITY else []
    filled = goal.each_of([] if high == t.INFINITY else [compare(low, "<=", high)])
    last = al.total(each.value for each in limits) if high == t.INFINITY else at(partial, high)
    value = last - at(partial, low) + at(term, low)
    subgoals = (*needed, *filled, check, goal.replacing(big, value))
    proof = _Telescoped(big, k, partial, value, limits, needed, filled, check)
    return Reduction(
        "by telescoping: {}", (compare(big, "==", value),), subgoals, cost=0, proof=proof
    )


def _partial_sums(goal: Goal, term: Expr, k: str) -> list[Expr]:
    def by_gosper(part: Expr) -> Expr:
        ratio = goal.simplify(t.substitute(part, {k: t.Var(k) + 1}) / part)
        return al.cancel(multiplier(ratio, k) * part)

    with suppress(Unsupported):
        return [by_gosper(term)]
    parts = al.terms(term)
    earlier = {part: goal.simplify(-t.substitute(part, {k: t.Var(k) - 1})) for part in parts}
    paired = [part for part in parts if earlier[part] in map(al.cancel, parts)]
    rest = al.cancel(term - al.total(part + earlier[part] for part in paired))
    return paired + [by_gosper(part) for part in al.terms(rest)]


def _limit(inside: Goal, goal: Goal, partial: Expr, k: str) -> _Limit:
    """By expansion, or by Raabe's test: u -> 0 if k(1 - (u(k + 1)/u(k))^2) has a limit > 0."""
    powers = (each.args for each in t.walk(partial) if isinstance(each, t.Op) and each.name == "^")
    bases = [base for base, power in powers if al.mentions(power, k) and not al.mentions(base, k)]
    with suppress(Unsupported):
        value = limit(partial, k, t.INFINITY, -1, goal.facts)
        positive = all(goal.facts.sign(each) > 0 for each in bases)  # The expansion takes logs.
        if positive and value not in (t.INFINITY, -t.INFINITY):
            return _Limit(partial, value)
    following = t.substitute(partial, {k: t.Var(k) + 1})
    ratio = inside.simplify(following / partial)
    exact = inside.facts.defines(ratio) and inside.simplify(following - ratio * partial) == al.ZERO
    decay = limit(t.Var(k) * (1 - ratio**2), k, t.INFINITY, -1, goal.facts)
    if exact and decay != -t.INFINITY and (decay == t.INFINITY or goal.facts.sign(decay) > 0):
        return _Limit(partial, al.ZERO, ratio)
    raise Unsupported


@dataclass(frozen=True)
class _Telescoped:
    big: t.Big
    k: str
    partial: Expr
    value: Expr
    limits: list[_Limit]
    needed: tuple[Goal, ...]
    filled: tuple[Goal, ...]
    check: Goal

    def __call__(self, link: Link) -> Theorem:
        big = self.big
        scope = with_subgoals(with_range(link.scope, big), link, self.filled)
        scope = self._at(link, scope, big.low)
        finite = big.high != t.INFINITY
        found = self._up_to(link, scope, big.high) if finite else self._whole(link, scope)
        return by_value(link, infer.linear(compare(big, "==", self.value), found))

    def _at(self, link: Link, scope: Scope, place: Expr) -> Scope:
        """Knowing that the term and the partial sum are defined there."""
        scope = with_terms(scope, self.big, place)
        scope = with_subgoals(scope, link, self.needed, **{self.k: place})
        posed = scope.show(terms.defined(t.substitute(self.partial, {self.k: place})))
        return scope.knowing(posed)

    def _up_to(self, link: Link, scope: Scope, high: Expr) -> Theorem:
        def step(inner: Scope, body: Formula, i: Expr) -> Theorem:
            inner = self._at(link, self._at(link, inner, i), i + 1)
            return with_subgoals(inner, link, [self.check], **{self.k: i}).show(body)

        f, low = term_of(self.big), self.big.low
        return apply_termwise(
            scope, "sum-closed-form", step, f=f, F=(self.k, self.partial), a=low, b=high
        )

    def _whole(self, link: Link, scope: Scope) -> Theorem:
        k, low = self.k, self.big.low

        def posed(inner: Scope, n: Expr) -> Scope:
            return self._at(link, inner, n)

        def limit_of(each: _Limit) -> Theorem:
            if each.ratio is None:
                return by_expansion(scope, each.piece, k, each.value)
            return by_ratio(scope, each.piece, k, each.ratio, low, posed)

        start = term_at(self.big, low) - t.substitute(self.partial, {k: low})
        pieces = [(each.piece, each.value, limit_of(each)) for each in self.limits]
        total, value, limit = limit_of_sum(scope, k, start, pieces, low, posed)
        return apply_termwise(
            scope,
            "series-closed-form",
            lambda inner, body, n: infer.linear(body, self._up_to(link, inner, n)),
            limit,
            f=term_of(self.big),
            F=(k, total),
            a=low,
            m=low,
            s=value,
        )
