"""Finite sums, term by term: their signs, and comparing them with 0."""

from collections.abc import Iterator
from typing import cast

from lzproofs.verify.kernel.functions import ZERO
from lzproofs.verify.kernel.ring import product
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare
from lzproofs.verify.language.typed.subjects import rows
from lzproofs.verify.library import lemma
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.structured.knowledge import Knowledge, Prove
from lzproofs.verify.provers.structured.leads import Lead
from lzproofs.verify.provers.structured.normal_forms import (
    head,
    monomials,
    normal,
    root,
)
from lzproofs.verify.provers.structured.question import Question
from lzproofs.verify.theories.polynomials import Span, summed


def compared(
    known: Knowledge, spans: list[Span], body: Expr, relation: str, prove: Prove
) -> Theorem:
    """`sum of body  relation  0`, for `>=`, `>` or `==`. `prove` shows the same of one term."""
    if not spans:
        return prove(known, compare(body, relation, 0))
    (index, low, high), inner = spans[0], summed(spans[1:], body)
    big, name = (
        t.Big("sum", inner, index, low, high),
        "sum-order-strict" if relation == ">" else "sum-order",
    )

    def termwise(there: Knowledge, formula: Formula) -> Theorem:
        term = cast(t.Compare, formula).left if relation == "==" else cast(t.Compare, formula).right
        rest: list[Span] = []
        for _ in spans[1:]:
            term = cast(t.Big, term)
            rest, term = [*rest, (term.index, term.low, term.high)], term.body
        return infer.linear(formula, compared(there, rest, term, relation, prove))

    if relation == "==":
        instance = lemma("sum-equal", f=(index, inner), g=(index, ZERO), a=low, b=high)
    else:
        instance = lemma(name, f=(index, ZERO), g=(index, inner), a=low, b=high)
    instance = known.use(instance)
    *ends, terms = t.conjuncts(cast(t.Implies, instance.conclusion).premise)
    shown = [*map(known.show, ends), known.introducing(terms, termwise, [index])]
    order = infer.tautology(cast(t.Implies, instance.conclusion).conclusion, instance, *shown)
    nothing = known.detach(known.use(lemma("sum-zero", a=low, b=high)))
    return infer.linear(compare(big, relation, 0), order, nothing)


def signs(question: Question, terms: list[Expr]) -> Iterator[Lead]:
    for term in terms:
        if is_finite_sum(term) and term == question.normal(term):
            formula = compare(term, ">=", 0)
            if formula != question.goal and may_be_signed(question.known, term):
                yield Lead(formula, lambda known, _, x=formula: known.show(x), (formula,))  # type: ignore[misc]


def may_be_signed(known: Knowledge, term: Expr) -> bool:
    match term:
        case t.Big(body=body):
            return may_be_signed(known, body)
        case t.Op("*" | "+", args):
            return all(may_be_signed(known, each) for each in args)
        case t.Op("^", (base, power)):
            return (isinstance(power, t.Num) and power.value % 2 == 0) or may_be_signed(known, base)
        case t.If(_, then, otherwise):
            return may_be_signed(known, then) and may_be_signed(known, otherwise)
        case t.Num(value):
            return value >= 0
        case t.Var(name) if name not in known.names:  # the index of a sum
            return True
        case t.Var() | t.Call() | t.Apply("entry"):
            return root(term) in known.bounded or root(term) in rows("forms")
    return head(term) not in ("log", "sin", "cos")


def is_finite_sum(term: Expr) -> bool:
    return isinstance(term, t.Big) and term.kind == "sum" and term.high != t.INFINITY


def is_hopeless(known: Knowledge, term: Expr) -> bool:
    """Whether every part of it seems negative, so that it will not be shown to be positive."""
    parts = list(monomials(normal(term, known.opened)))
    return bool(parts) and all(c < 0 and may_be_signed(known, product(x)) for c, x in parts)
