"""Theorems of the form "for all large x", and their use. The scope must not mention x."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.growth import eventually, growth
from lzproofs.verify.kernel.terms import has_value
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.leading_terms import Bounded, Growth

Prove = Callable[[Scope], Theorem]


def leading_sign(scope: Scope, term: Expr, name: str, bounded: Bounded = ()) -> Theorem:
    """For all large x (and all values of the bounded variables): term > 0, < 0 or == 0."""
    search = Growth(scope.facts, name, bounded)
    search.sign(term)
    return from_facts(scope, growth(term, name, bounded, search.length, tuple(search.used)))


def from_facts(scope: Scope, step: Theorem) -> Theorem:
    """The conclusion of a step that expands, with its facts about coefficients shown."""
    if not isinstance(step.conclusion, t.Implies):
        return step
    premises = (_fact(scope, each) for each in t.conjuncts(step.conclusion.premise))
    return infer.tautology(step.conclusion.conclusion, step, *premises)


def _fact(scope: Scope, formula: Formula) -> Theorem:
    match formula:
        case t.ForAll():
            return scope.for_all(formula, _fact)
        case t.And(parts):
            return infer.tautology(formula, *(_fact(scope, each) for each in parts))
        case t.Compare("==", left, right) if left != right:
            try:
                return scope.show(formula, scope.simplified(left))
            except Refused:
                pass
    return scope.show(formula)


def far(
    scope: Scope, name: str, known: Sequence[Theorem], prove: Prove, integer: bool = False
) -> Theorem:
    """For all large x, what `prove` shows of an x at which all of `known` have come true."""
    x = t.Var(name)

    def chosen(outer: Scope, found: list[tuple[Expr, Theorem]]) -> Theorem:
        if len(found) < len(known):

            def further(inner: Scope, start: Expr) -> Theorem:
                return chosen(inner, [*found, (start, inner.theorems[-1])])

            return outer.choose(known[len(found)], further)
        starts = [start for start, _ in found] or [t.expression(0)]
        start = reduce(lambda a, b: t.op("max", a, b), starts)
        beyond, variable = compare(x, ">=", start), t.Variable(name, integer)
        inner = outer.over(variable).given(beyond)
        # The thresholds are of no further use, so the scope for `prove` leaves them out.
        reached = inner.show(beyond)
        facts = [inner.detach(inner.instance(every, x), reached) for _, every in found]
        plain = scope.over(variable).knowing(*facts, tell=True)
        plain.assumed = inner.assumed
        theorem = prove(plain)
        every = logic.generalise(infer.given(theorem, [beyond]), (variable,))
        return outer.witness(eventually(name, theorem.conclusion, integer), [start], every)

    return chosen(scope.knowing(infer.linear(has_value(x))), [])  # This keeps x's name free.


def at_some(
    scope: Scope, name: str, known: Sequence[Theorem], prove: Prove, integer: bool = False
) -> Theorem:
    """What `prove` shows of such an x, if that doesn't mention x."""

    def at_start(inner: Scope, start: Expr) -> Theorem:
        return inner.at(inner.theorems[-1], t.op("ceil", start))

    return scope.choose(far(scope, name, known, prove, integer), at_start)


def body_of(theorem: Theorem) -> Formula:
    """The formula that is true for all large x."""
    chosen = cast(t.Not, cast(t.ForAll, cast(t.Not, theorem.conclusion).part).body).part
    return cast(t.Implies, cast(t.ForAll, chosen).body).conclusion
