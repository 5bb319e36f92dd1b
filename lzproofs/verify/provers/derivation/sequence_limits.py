"""Statements about every index or every large index, and the limits of sequences."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import cast

from lzproofs.verify.kernel.growth import eventually
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare, op
from lzproofs.verify.library import Function, lemma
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


def apply_termwise(
    scope: Scope, name: str, prove: AtIndex, *using: Theorem, **values: t.Operand | Function
) -> Theorem:
    """The conclusion of a lemma, where `prove` shows the last premise about every index."""
    scope = scope.knowing(*using)
    instance = scope.use(lemma(name, **values))
    implication = cast(t.Implies, instance.conclusion)
    parts = t.conjuncts(implication.premise)
    last = [each for each in parts if isinstance(each, t.ForAll)][-1]
    premises = (every(scope, last, prove) if each == last else scope.show(each) for each in parts)
    return infer.tautology(implication.conclusion, instance, *premises)


def same_value(scope: Scope, left: Expr, right: Expr) -> Theorem:
    """left == right, as arithmetic or the search's rewriting shows."""
    goal = compare(left, "==", right)
    posed = scope.show(t.all_of(infer.needs(goal)))
    with suppress(Refused):
        return infer.linear(goal, posed)
    return scope.show(goal, scope.knowing(posed).simplified(left - right))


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


Posed = Callable[[Scope, Expr], Scope]
"""It adds to a scope that a sequence is defined at an index."""


def by_ratio(
    scope: Scope, term: Expr, name: str, ratio: Expr, start: Expr, posed: Posed
) -> Theorem:
    """A sequence with this ratio of neighbours tends to 0, as its square times log(n) falls."""
    n = t.Var(name)
    weight, next_weight = op("log", n), op("log", n + 1)
    instance = lemma("limit-zero", f=(name, term), h=(name, weight))
    implication = cast(t.Implies, instance.conclusion)

    def falls(inner: Scope, body: Formula, _: Expr) -> Theorem:
        inner, following = posed(posed(inner, n), n + 1), t.substitute(term, {name: n + 1})
        fact = "y == r*x and p - q*r^2 > 0 implies q*y^2 <= p*x^2"
        values = {"x": term, "y": following, "r": ratio, "p": weight, "q": next_weight}
        return schema(inner, fact, same_value(inner, following, ratio * term), **values)

    known = [leading_sign(scope, weight - next_weight * ratio**2, name), past(scope, name, start)]
    falling = for_large(scope, t.conjuncts(implication.premise)[1], name, known, falls)
    return infer.tautology(
        implication.conclusion, instance, unbounded(scope, weight, name), falling
    )


def limit_of_sum(
    scope: Scope,
    name: str,
    constant: Expr,
    pieces: Sequence[tuple[Expr, Expr, Theorem]],
    start: Expr,
    posed: Posed,
) -> tuple[Expr, Expr, Theorem]:
    """A constant plus some sequences. Each, like the result, has its limit and the theorem."""
    total, value, limit = constant, constant, by_expansion(scope, constant, name, constant)
    for piece, end, theorem in pieces:
        limit = apply_termwise(
            scope,
            "limit-linear",
            lambda inner, body, n: posed(inner, n).show(body),
            limit,
            theorem,
            f=(name, total + piece),
            g=(name, total),
            h=(name, piece),
            u=value,
            v=end,
            c=1,
            d=1,
            k=0,
            m=start,
            s=value + end,
        )
        total, value = total + piece, value + end
    return total, value, limit
