"""Estimating a sum or a product by a lemma, whose premises on the terms are subgoals."""

from collections.abc import Callable, Iterable
from typing import cast

from lzproofs.verify.kernel.terms import defined
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula
from lzproofs.verify.library import Function, lemma
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.links import Link
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.derivation.summation import (
    term_at,
    with_range,
    with_subgoals,
    with_terms,
)
from lzproofs.verify.provers.goal import Goal
from lzproofs.verify.provers.symbolic import algebra as al

OfTerm = Callable[[Scope, t.Var, Formula], Theorem]
"""It shows a formula about an arbitrary index."""


def about(link: Link, big: t.Big, goals: Iterable[Goal] = ()) -> Scope:
    """Knowing some subgoals, and that an atom of the claim has a value and whole ends."""
    gap = al.gap(cast(t.Compare, link.claim))[0]
    scope = link.scope.knowing(infer.linear(defined(big), link.scope.normal(gap)))
    return with_subgoals(with_range(scope, big), link, goals)


def with_factors(scope: Scope, big: t.Big, *places: Expr) -> Scope:
    """Knowing that the terms at these places in the range equal their factorised forms."""
    scope = with_terms(scope, big, *places)
    return scope.knowing(*(scope.normal(term_at(big, each)) for each in places))


def termwise(scope: Scope, name: str, *provers: OfTerm, **values: t.Operand | Function) -> Theorem:
    """The conclusion of a lemma, with a prover for each of its premises `for all i`."""
    instance = scope.use(lemma(name, **values))
    premises = t.conjuncts(cast(t.Implies, instance.conclusion).premise)
    general = [each for each in premises if isinstance(each, t.ForAll)]

    def shown(premise: t.ForAll, prove: OfTerm) -> Theorem:
        return scope.for_all(premise, lambda s, body: prove(s, t.Var(s.fixed[-1].name), body))

    found = (shown(*pair) for pair in zip(general, provers, strict=True))
    return scope.knowing(*found).detach(instance)


def by_subgoals(
    link: Link, big: t.Big, k: str, goals: Iterable[Goal], places: Callable = lambda i: [i]
) -> OfTerm:
    """From subgoals about the index k, which mention the terms at `places`."""

    def prove(scope: Scope, index: t.Var, formula: Formula) -> Theorem:
        started = scope.show(t.compare(big.low, "<=", index))
        scope = scope.knowing(scope.show(t.compare(big.low, "<=", big.high), started))
        if scope.facts.evident(natural := t.compare(index, ">=", 0)):  # Powers will ask for it.
            scope = scope.knowing(scope.show(natural, started))
        scope = with_subgoals(with_factors(scope, big, *places(index)), link, goals, **{k: index})
        return scope.show(formula)

    return prove
