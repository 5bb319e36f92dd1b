"""Limits of sequences, in the form in which the lemmas on series take them."""

from collections.abc import Callable, Sequence
from typing import cast

from lzproofs.verify.kernel.growth import eventually
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare, op
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.eventually import far, leading_sign
from lzproofs.verify.provers.derivation.schemas import schema
from lzproofs.verify.provers.derivation.scope import Scope

AtIndex = Callable[[Scope, Formula, Expr], Theorem]
"""It proves a formula about an arbitrary value, which it gets too."""


def every(scope: Scope, formula: Formula, prove: AtIndex) -> Theorem:
    """`Scope.for_all`, for one variable."""
    return scope.for_all(
        cast(t.ForAll, formula), lambda s, body: prove(s, body, t.Var(s.fixed[-1].name))
    )


def for_large(
    scope: Scope, formula: Formula, name: str, known: Sequence[Theorem], prove: AtIndex
) -> Theorem:
    """A formula "for all large integers", from its body where all of `known` have come true."""
    chosen = cast(t.Not, cast(t.ForAll, cast(t.Not, formula).part).body).part
    assert isinstance(chosen, t.ForAll) and isinstance(chosen.body, t.Implies)
    body = t.substitute(chosen.body.conclusion, {chosen.variables[0].name: t.Var(name)})

    def at_large(inner: Scope) -> Theorem:
        return infer.tautology(body, prove(inner, body, t.Var(name)))

    return infer.tautology(formula, far(scope, name, known, at_large, integer=True))


def past(scope: Scope, name: str, bound: t.Operand) -> Theorem:
    """All large values of the variable exceed the bound."""
    return leading_sign(scope, t.Var(name) - bound, name)


def tends(term: Expr, name: str, value: Expr) -> Formula:
    """That the term has this limit as its variable runs through the integers."""
    r = t.fresh_name("r", t.free_variables(term - value) | {name})
    near = eventually(name, compare(op("abs", term - value), "<", t.Var(r)), integer=True)
    return t.ForAll((t.Variable(r),), t.Implies(compare(t.Var(r), ">", 0), near))


def by_expansion(scope: Scope, term: Expr, name: str, value: Expr) -> Theorem:
    """`tends`, for an elementary term."""

    def within(inner: Scope, formula: Formula, r: Expr) -> Theorem:
        def near(here: Scope, _: Formula, __: Expr) -> Theorem:
            fact = "x - r < 0 and x + r > 0 implies abs(x) < r"
            return schema(here, fact, *here.theorems[-2:], x=term - value, r=r)

        signs = [leading_sign(inner, each, name) for each in (term - value - r, term - value + r)]
        return for_large(inner, formula, name, signs, near)

    return every(scope, tends(term, name, value), within)


def unbounded(scope: Scope, term: Expr, name: str) -> Theorem:
    """An elementary term exceeds any bound in the end."""
    r = scope.fresh("r", term, t.Var(name))
    formula = t.ForAll((t.Variable(r),), eventually(name, compare(term, ">", t.Var(r)), True))

    def above(inner: Scope, formula: Formula, r: Expr) -> Theorem:
        known = [leading_sign(inner, term - r, name)]
        return for_large(inner, formula, name, known, lambda here, body, _: here.show(body))

    return every(scope, formula, above)
