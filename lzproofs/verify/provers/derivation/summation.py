"""What the rules on sums share: lemmas about every term, partial sums, and the last step."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.terms import has_value
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare
from lzproofs.verify.library import term_of
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.atom_swaps import swapped_back
from lzproofs.verify.provers.derivation.atoms import terms_have_values
from lzproofs.verify.provers.derivation.links import Link
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.derivation.sequence_limits import apply_termwise
from lzproofs.verify.provers.goal import Goal, bounded


def term_at(big: t.Big, place: t.Operand) -> Expr:
    return t.substitute(big.body, {big.index: place})


def with_range(scope: Scope, *bigs: t.Big) -> Scope:
    """Knowing that these have values, and so that their ends are integers."""
    for big in bigs:
        value = scope.show(has_value(big))
        if big.high == t.INFINITY:
            name = "series-terms" if big.kind == "sum" else "infinite-prod-terms"
            terms = scope.apply(name, value, f=term_of(big), a=big.low)
        else:
            terms = scope.apply(f"{big.kind}-terms", value, f=term_of(big), a=big.low, b=big.high)
        scope = scope.knowing(value, terms)
    return scope


def with_terms(scope: Scope, big: t.Big, *places: Expr) -> Scope:
    """Knowing that the terms at these places in the range have values."""
    values = terms_have_values(scope, big)
    return scope.knowing(*(scope.at(values, place) for place in places))


def with_subgoals(scope: Scope, link: Link, goals: Iterable[Goal], **values: Expr) -> Scope:
    """Knowing each of these subgoals in turn, with values for their new variables."""
    for goal in goals:
        theorem = link.proofs[goal]
        theorem = logic.instance(theorem, tuple(values.items()), ()) if values else theorem
        scope = scope.knowing(scope.use(theorem))
    return scope


def at_most(
    scope: Scope, big: t.Big, bound: Expr, prove: Callable[[Scope, t.Big], Theorem]
) -> Theorem:
    """big <= bound, where `prove` shows it of a finite sum: this one, or each partial sum."""
    goal = compare(big, "<=", bound)
    if big.high != t.INFINITY:
        return infer.linear(goal, prove(scope, big))

    def partial(inner: Scope, body: Formula, n: Expr) -> Theorem:
        part = replace(big, high=n)
        same = apply_termwise(
            inner,
            "sum-equal",
            lambda here, body, i: with_terms(here, big, i).show(body),
            f=term_of(big),
            g=term_of(big),
            a=big.low,
            b=n,
        )
        return infer.linear(body, prove(with_range(inner.knowing(same), part), part))

    values: dict[str, Any] = {"f": term_of(big), "a": big.low, "m": big.low, "c": 1, "d": bound}
    return infer.linear(goal, apply_termwise(scope, "series-partial-bound", partial, **values))


def by_estimate(link: Link, scope: Scope, goal: Goal, estimate: Theorem) -> Theorem:
    """The claim, from `atom <= bound` or `atom >= bound`, and the subgoals of `bounded`."""
    atom, bound = infer.sides(estimate)
    side = 1 if cast(t.Compare, estimate.conclusion).relation == ">=" else -1
    scope = scope.knowing(estimate, scope.normal(goal.inequality[0]))
    return link.bounded(
        with_subgoals(scope, link, bounded(goal, atom, bound, side)), atom, bound, estimate
    )


def by_value(link: Link, equation: Theorem) -> Theorem:
    """The claim, from `atom == value` and the last subgoal, which is that of `goal.replacing`."""
    return swapped_back(link.scope, link.claim, link.theorems[-1], equation)
