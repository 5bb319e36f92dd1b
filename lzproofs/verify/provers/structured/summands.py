"""Leads that are sums: of what is known, or what a lemma says, about a factor of the terms."""

from collections.abc import Iterator
from itertools import islice
from typing import cast

from lzproofs.verify.kernel.functions import ONE, ZERO
from lzproofs.verify.kernel.ring import product
from lzproofs.verify.kernel.terms import has_value
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare
from lzproofs.verify.provers.structured import citations
from lzproofs.verify.provers.structured.knowledge import NEAR, Knowledge
from lzproofs.verify.provers.structured.leads import HornClause, Lead
from lzproofs.verify.provers.structured.matching import matches, split
from lzproofs.verify.provers.structured.multiples import by_factors, sign_for
from lzproofs.verify.provers.structured.normal_forms import (
    gap_of,
    head,
    is_opaque,
    monomials,
    outermost,
)
from lzproofs.verify.provers.structured.question import Question, triggers
from lzproofs.verify.provers.structured.sums import compared, is_finite_sum
from lzproofs.verify.theories.polynomials import Span, nest, operands, summed

MAX_WEIGHTED = 40


def totals(question: Question, _: list[Expr]) -> Iterator[Lead]:
    """A known comparison summed over its range, if that gives a sum which is present."""
    for clause in question.clauses:
        if clause.spans and clause.lead in question.known.leads and _is_a_bound(clause.conclusion):
            spans, gap = _renamed(
                question.known, clause.spans, gap_of(cast(t.Compare, clause.conclusion))
            )
            sums = filter(is_finite_sum, outermost(question.normal(summed(spans, gap))))
            if any(x in question.terms for x in sums) and question.is_new("total", clause):
                yield summed_fact(clause.conclusion, spans, ONE, gap, [clause.lead])


def weighted(question: Question, _: list[Expr]) -> Iterator[Lead]:
    """A clause on one factor of a sum's term, times the other factors, summed."""
    found = (
        lead
        for term in _sums(question)
        for clause in list(question.clauses)
        if _is_a_bound(clause.conclusion) and question.is_new("weighted", term, clause)
        for lead in _weighted(question, term, clause)
    )
    return islice(filter(question.is_apt, found), MAX_WEIGHTED)


def by_lemmas(question: Question, _: list[Expr]) -> Iterator[Lead]:
    """A lemma on one factor of the terms of a sum that the goal or a hypothesis has."""
    for term in _sums(question):
        if question.terms[term] or not question.is_new("by lemmas", term):
            continue
        for spans, weight, factor in _factors(question.known, term):
            if is_opaque(factor) and head(factor) not in ("entry", "call"):
                inner = Question(
                    question.known.but(leads=(), considered=()), has_value(factor), NEAR
                )
                inner.generation += 1
                leads = list(citations.lemmas(inner, []))
                for fact in (
                    x.conclusion for each in leads for x in each.clauses if not x.variables
                ):
                    if _is_a_bound(fact) and _is_linear_in(
                        question, gap := gap_of(cast(t.Compare, fact)), factor
                    ):
                        yield summed_fact(fact, spans, weight, gap, [])


def _sums(question: Question) -> list[Expr]:
    older = (x for x, born in question.terms.items() if born < question.generation)
    return [x for x in older if is_finite_sum(x) and x == question.normal(x)]


def _is_a_bound(fact: Formula) -> bool:
    """The sign of a lone term is no use here, since each sum's own sign is a lead."""
    if (
        not isinstance(fact, t.Compare)
        or fact.relation == "!="
        or fact.right == t.op("floor", fact.left)
    ):
        return False
    lone = not any(isinstance(each, t.Op) for each in (fact.left, fact.right))
    return fact.relation == "==" or not (lone and ZERO in (fact.left, fact.right))


def _is_linear_in(question: Question, gap: Expr, factor: Expr) -> bool:
    return any(question.normal(factor) in each for _, each in monomials(question.normal(gap)))


def _weighted(question: Question, term: Expr, clause: HornClause) -> Iterator[Lead]:
    fact = cast(t.Compare, clause.conclusion)
    patterns = [each[0] for each in triggers(fact, clause.premises, clause.names) if len(each) == 1]
    for spans, weight, factor in _factors(question.known, term):
        for pattern in (each for each in patterns if head(each) == head(factor)):
            for binding in matches(pattern, factor, clause.names, {})[:1]:
                gap = t.substitute(gap_of(fact), split(binding)[0])
                if binding.keys() == clause.names and _is_linear_in(question, gap, factor):
                    yield summed_fact(fact, spans, weight, gap, [clause.lead])


def _renamed(known: Knowledge, spans: list[Span], body: Expr) -> tuple[list[Span], Expr]:
    """With indices that nothing else in reach is called."""
    names = {
        x: t.Var(known.fresh(f"k{position}", body)) for position, (x, _, _) in enumerate(spans)
    }
    moved = [(names[x].name, t.substitute(a, names), t.substitute(b, names)) for x, a, b in spans]
    return moved, t.substitute(body, names)


def _factors(known: Knowledge, term: Expr) -> Iterator[tuple[list[Span], Expr, Expr]]:
    """The ways to write a multiple sum as a sum of a weight times a factor, which may be a sum."""
    spans, body = _renamed(known, *nest(term, frozenset()))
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
        outside = product(each for each in factors if each not in inside)
        yield [x for x in spans if x != span], outside, summed([span], product(inside))


def summed_fact(
    fact: Formula, spans: list[Span], weight: Expr, gap: Expr, leads: list[Lead]
) -> Lead:
    """The sum of the weight times the gap, which the leads, or else the library, give a sign."""
    relation = "==" if cast(t.Compare, fact).relation == "==" else ">="

    def prove(known: Knowledge, depth: int) -> Theorem:
        def of_one_term(inner: Knowledge, formula: Formula) -> Theorem:
            scaled = cast(t.Compare, formula)
            sign, own = inner.search(sign_for(scaled), depth), cast(t.Op, scaled.left).args[1]
            bound = inner.search(compare(own, relation, 0), depth if leads else max(depth, NEAR))
            return by_factors(inner, scaled, sign, bound)

        known = known.knowing(*(each for each in leads if each not in known.leads))
        return compared(known, spans, weight * gap, relation, of_one_term)

    return Lead(compare(summed(spans, weight * gap), relation, 0), prove)
