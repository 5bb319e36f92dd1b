"""Finite sums, term by term: their signs, and known comparisons summed with weights."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import cast

from lzproofs.verify.kernel.functions import ONE, ZERO
from lzproofs.verify.kernel.ring import product
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare
from lzproofs.verify.language.typed.subjects import rows
from lzproofs.verify.library import lemma
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.structured.knowledge import Knowledge, Prove
from lzproofs.verify.provers.structured.leads import HornClause, Lead
from lzproofs.verify.provers.structured.matching import matches, split
from lzproofs.verify.provers.structured.normal_forms import (
    gap_of,
    head,
    monomials,
    normal,
    outermost,
    root,
)
from lzproofs.verify.provers.structured.question import Question, triggers
from lzproofs.verify.theories.polynomials import Span, nest, operands, summed

MAX_WEIGHTED = 40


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
            if formula != question.goal and _may_be_signed(question.known, term):
                yield Lead(formula, lambda known, _, x=formula: known.show(x), (formula,))  # type: ignore[misc]


def _may_be_signed(known: Knowledge, term: Expr) -> bool:
    match term:
        case t.Big(body=body):
            return _may_be_signed(known, body)
        case t.Op("*" | "+", args):
            return all(_may_be_signed(known, each) for each in args)
        case t.Op("^", (base, power)):
            return (isinstance(power, t.Num) and power.value % 2 == 0) or _may_be_signed(
                known, base
            )
        case t.Num(value):
            return value >= 0
        case t.Var() | t.Call() | t.Apply("entry"):
            return root(term) in known.bounded or root(term) in rows("forms")
    return head(term) not in ("log", "sin", "cos")


def is_finite_sum(term: Expr) -> bool:
    return isinstance(term, t.Big) and term.kind == "sum" and term.high != t.INFINITY


def weighted(question: Question, terms: list[Expr]) -> Iterator[Lead]:
    """A clause on one factor of a sum's term, times the other factors, summed."""
    sums = (
        x for x, born in question.terms.items() if born < question.generation and is_finite_sum(x)
    )
    found = (
        lead
        for term in list(sums)
        if term == question.normal(term)
        for clause in list(question.clauses)
        if isinstance(clause.conclusion, t.Compare) and question.is_new("weighted", term, clause)
        for lead in _weighted(question, term, clause)
    )
    return islice(filter(question.is_apt, found), MAX_WEIGHTED)


def totals(question: Question, _: list[Expr]) -> Iterator[Lead]:
    """A known comparison summed over its range, if that gives a sum which is present."""
    for clause in question.clauses:
        fact, spans = clause.conclusion, clause.spans
        if not (isinstance(fact, t.Compare) and fact.relation != "!=" and spans):
            continue
        if clause.lead in question.known.leads and not (
            ZERO in (fact.left, fact.right) and _is_lone(fact)
        ):
            relation, body = "==" if fact.relation == "==" else ">=", ONE * gap_of(fact)
            names = {
                name: t.Var(question.known.fresh("ijk"[k % 3]))
                for k, name in enumerate(sorted(clause.names))
            }
            spans = [
                (names[x].name, *(t.substitute(end, names) for end in ends)) for x, *ends in spans
            ]
            body = t.substitute(body, names)
            present = any(
                x in question.terms
                for x in outermost(question.normal(summed(spans, body)))
                if is_finite_sum(x)
            )
            if present and question.is_new("total", clause):
                formula = compare(summed(spans, body), relation, 0)
                yield Lead(formula, partial(_by_weights, clause.lead, spans, body, relation))


def _weighted(question: Question, term: Expr, clause: HornClause) -> Iterator[Lead]:
    fact = cast(t.Compare, clause.conclusion)
    if fact.relation == "!=" or (
        fact.relation != "==" and ZERO in (fact.left, fact.right) and _is_lone(fact)
    ):
        return
    patterns = [each[0] for each in triggers(fact, clause.premises, clause.names) if len(each) == 1]
    for spans, weight, factor in _factors(question.known, term):
        for pattern in (each for each in patterns if head(each) == head(factor)):
            for binding in matches(pattern, factor, clause.names, {})[:1]:
                instance = cast(t.Compare, t.substitute(fact, split(binding)[0]))
                gap = gap_of(instance)
                linear = any(
                    factors == [normal(factor)] or normal(factor) in factors
                    for _, factors in monomials(question.normal(gap))
                )
                if binding.keys() == clause.names and linear:
                    relation = "==" if fact.relation == "==" else ">="
                    formula = compare(summed(spans, weight * gap), relation, 0)
                    yield Lead(
                        formula, partial(_by_weights, clause.lead, spans, weight * gap, relation)
                    )


def _is_lone(fact: t.Compare) -> bool:
    return not any(isinstance(each, t.Op) for each in (fact.left, fact.right))


def _factors(known: Knowledge, term: Expr) -> Iterator[tuple[list[Span], Expr, Expr]]:
    """The ways to write a multiple sum as a sum of a weight times a factor, which may be a sum."""
    spans, body = nest(term, known.names)
    factors = list(operands(body, "*"))
    for k, factor in enumerate(factors):
        others = factors[:k] + factors[k + 1 :]
        match factor:
            case t.Op("^", (base, t.Num(power))) if power > 1 and power.denominator == 1:
                yield spans, product([*others, base ** (power - 1)]), base
            case _:
                yield spans, product(others), factor
    for span in spans if len(spans) > 1 else ():
        inside = [each for each in factors if span[0] in t.free_variables(each)]
        outside = [each for each in factors if each not in inside]
        yield (
            [each for each in spans if each != span],
            product(outside),
            summed([span], product(inside)),
        )


def _by_weights(
    lead: Lead, spans: list[Span], body: Expr, relation: str, known: Knowledge, depth: int
) -> Theorem:
    def prove(inner: Knowledge, formula: Formula) -> Theorem:
        weight, gap = cast(t.Op, cast(t.Compare, formula).left).args
        fact = inner.search(compare(gap, relation, 0), depth)
        sign = inner.search(
            compare(weight, "==", weight) if relation == "==" else compare(weight, ">=", 0), depth
        )
        general = lemma(
            "product-zero" if relation == "==" else "product-nonnegative", x=weight, y=gap
        )
        return inner.knowing(fact, sign, inner.posed(fact), inner.posed(sign)).detach(
            inner.use(general)
        )

    return compared(
        known if lead in known.leads else known.knowing(lead), spans, body, relation, prove
    )
