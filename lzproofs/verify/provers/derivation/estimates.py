"""Estimating a sum or a product by a lemma, whose premises on the terms are subgoals."""

from collections.abc import Callable, Iterable
from typing import cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.terms import defined
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula
from lzproofs.verify.library import Function, lemma
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.atoms import terms_have_values
from lzproofs.verify.provers.derivation.links import Link
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.goal import Goal
from lzproofs.verify.provers.symbolic import algebra as al

OfTerm = Callable[[Scope, t.Var, Formula], Theorem]
"""It shows a formula about an arbitrary index."""


def about(link: Link, big: t.Big, goals: Iterable[Goal] = ()) -> Scope:
    """Knowing some subgoals, and that an atom of the claim has a value and whole ends."""
    gap = al.gap(cast(t.Compare, link.claim))[0]
    scope = link.scope.knowing(value := infer.linear(defined(big), link.scope.normal(gap)))
    finite = big.high != t.INFINITY
    ends = {"a": big.low, "b": big.high} if finite else {"a": big.low}
    name = f"{big.kind}-terms" if finite else "series-terms"
    terms = scope.apply(name, value, f=(big.index, big.body), **ends)
    sorts = t.all_of(t.conjuncts(terms.conclusion)[:-1])
    return informed(link, scope.knowing(infer.tautology(sorts, terms)), goals)


def informed(link: Link, scope: Scope, goals: Iterable[Goal], **values: Expr) -> Scope:
    """Knowing each of these subgoals in turn, with values for their new variables."""
    for goal in goals:
        theorem = link.proofs[goal]
        theorem = logic.instance(theorem, tuple(values.items()), ()) if values else theorem
        scope = scope.knowing(scope.use(theorem))
    return scope


def with_terms(scope: Scope, big: t.Big, *indices: Expr) -> Scope:
    """Knowing that the terms at these places in the range, and their normal forms, have values."""
    values = terms_have_values(scope, big)
    for index in indices:
        scope = scope.knowing(scope.at(values, index))
        scope = scope.knowing(scope.normal(t.substitute(big.body, {big.index: index})))
    return scope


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
        scope = informed(link, with_terms(scope, big, *places(index)), goals, **{k: index})
        return scope.show(formula)

    return prove


def concluded(link: Link, scope: Scope, estimate: Theorem, goals: Iterable[Goal]) -> Theorem:
    """The claim, from the estimate of an atom and the subgoals of `goal.bounded`."""
    scope = scope.knowing(estimate, scope.normal(link.goal.inequality[0]))
    return link.bounded(informed(link, scope, goals), *infer.sides(estimate), estimate)
