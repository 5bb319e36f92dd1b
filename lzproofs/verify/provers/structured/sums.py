"""Finite sums, term by term: their signs, known bounds on a factor, and the goal as one sum."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import cast

from lzproofs.verify.kernel.functions import ONE, ZERO
from lzproofs.verify.kernel.ring import product, total
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare
from lzproofs.verify.language.typed.subjects import rows
from lzproofs.verify.library import lemma
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.structured.knowledge import Knowledge, Prove
from lzproofs.verify.provers.structured.leads import HornClause, Lead
from lzproofs.verify.provers.structured.matching import matches, split
from lzproofs.verify.provers.structured.normal_forms import as_term, head, monomials, normal, root
from lzproofs.verify.provers.structured.normal_forms import gap_of, subterms
from lzproofs.verify.provers.structured.question import Question, triggers
from lzproofs.verify.provers.structured.solving import LINEAR, POLYNOMIAL
from lzproofs.verify.theories import ranges
from lzproofs.verify.theories.polynomials import Span, nest, operands, summed
from lzproofs.verify.theories.unfolding import row_of

MAX_WEIGHTED, MAX_VARIANTS = 40, 5
MAX_LEVELS = (2, 3, 3, 4)  # of sums that are opened within one another, at each depth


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
        if _is_finite_sum(term) and term == question.normal(term):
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


def _is_finite_sum(term: Expr) -> bool:
    return isinstance(term, t.Big) and term.kind == "sum" and term.high != t.INFINITY


def weighted(question: Question, terms: list[Expr]) -> Iterator[Lead]:
    """A clause on one factor of a sum's term, times the other factors, summed."""
    sums = (
        x for x, born in question.terms.items() if born < question.generation and _is_finite_sum(x)
    )
    found = (
        lead
        for term in list(sums)
        if term == question.normal(term)
        for clause in list(question.clauses)
        if isinstance(clause.conclusion, t.Compare) and question.is_new("weighted", term, clause)
        for lead in _weighted(question, term, clause)
    )
    return islice(found, MAX_WEIGHTED)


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


def termwise(question: Question) -> Theorem | None:
    """The sums over one range are gathered, perhaps with the rest spread over their terms."""
    known, goal, depth = question.known, question.goal, question.depth
    level = sum(isinstance(each, tuple) and each[0] == "termwise" for each in known.tried)
    if not isinstance(goal, t.Compare) or goal.relation == "!=" or level >= MAX_LEVELS[depth]:
        return None
    gap = gap_of(goal)
    if not depth and not _is_definite(question, gap):
        return None
    index = t.Var(known.fresh("i", goal))
    inner = known.but(tried=known.tried | {("termwise", level)})
    relation = {"<": ">", "<=": ">="}.get(goal.relation, goal.relation)
    variants: dict[Expr, tuple[Ends, Expr]] = {}
    for ends, body in _variants(question, gap, index):
        variants.setdefault(question.normal(body), (ends, body))
    likely = (x for x in variants.values() if not _is_false(known, index, x, relation))
    for (low, high), body in islice(likely, MAX_VARIANTS if depth else 1):
        spans = [(index.name, low, high)]

        def prove(_: Knowledge, __: int, spans: list = spans, body: Expr = body) -> Theorem:
            return compared(inner, spans, body, relation, lambda there, x: there.search(x, depth))

        lead = Lead(compare(summed(spans, body), relation, 0), prove)
        for arithmetic in (LINEAR, POLYNOMIAL)[: depth + 1]:
            if theorem := question.settle_with(lead, arithmetic):
                return theorem
            if lead in question.proved:
                break
    return None


def _is_false(known: Knowledge, i: t.Var, variant: "tuple[Ends, Expr]", relation: str) -> bool:
    inner = known.over(t.Variable(i.name, True)).given(*ranges.between(i, *variant[0]))
    return known.run.is_false(inner, compare(variant[1], relation, 0))


def _is_definite(question: Question, gap: Expr) -> bool:
    """At the least depth, only sums with nothing beside them are compared."""
    terms = list(monomials(question.normal(gap)))
    return len(terms) > 1 and all(any(map(_is_finite_sum, factors)) for _, factors in terms)


Ends = tuple[Expr, Expr]


def _variants(question: Question, gap: Expr, i: t.Var) -> Iterator[tuple[Ends, Expr]]:
    written = list(_pieces(gap, ONE, bool(question.depth)))
    expanded = list(monomials(question.normal(gap)))
    for ends in dict.fromkeys((x.low, x.high) for _, x in written if isinstance(x, t.Big)):
        own = [(c, x) for c, x in written if isinstance(x, t.Big) and (x.low, x.high) == ends]
        body = total(product([c, t.substitute(x.body, {x.index: i})]) for c, x in own)
        rest = total(product([c, x]) for c, x in written if (c, x) not in own)
        yield from _spread(question, ends, i, body, rest)
    sums = (x for _, factors in expanded for x in factors if _is_finite_sum(x))
    for ends in dict.fromkeys(span[1:] for x in sums for span in nest(x, frozenset())[0]):
        for end in (0, -1):
            parts = [(_opened(factors, ends, i, end), c, factors) for c, factors in expanded]
            body = total(t.Num(c) * term for term, c, _ in parts if term)
            rest = total(as_term(c, factors) for term, c, factors in parts if not term)
            yield from _spread(question, ends, i, body, rest)


def _pieces(term: Expr, scale: Expr, unfolding: bool) -> Iterator[tuple[Expr, Expr]]:
    """The term as a linear combination, in which each sum stands as it was written."""

    def has_sum(part: Expr) -> bool:
        return any(isinstance(x, t.Big) for _, x in _pieces(part, ONE, unfolding))

    match term:
        case t.Op("+" | "-" as sign, (left, right)):
            yield from _pieces(left, scale, unfolding)
            yield from _pieces(right, scale if sign == "+" else -scale, unfolding)
        case t.Op("neg", (part,)):
            yield from _pieces(part, -scale, unfolding)
        case t.Op("*", (left, right)) if has_sum(right):
            yield from _pieces(right, product([scale, left]), unfolding)
        case t.Op("*" | "/" as sign, (left, right)) if has_sum(left):
            yield from _pieces(left, t.op(sign, scale, right), unfolding)
        case t.Apply() if (value := one_step(term, unfolding)) and has_sum(value):
            yield from _pieces(value, scale, unfolding)
        case t.Big() if not _is_finite_sum(term):
            yield scale, term + 0
        case _:
            yield scale, term


def one_step(term: Expr, unfolding: bool) -> Expr | None:
    """With its outermost form unfolded, or its outermost vector's entry taken."""
    match term:
        case t.Apply("entry", (t.Binder("vec", body, index), position)):
            return t.substitute(body, {index: position})
        case t.Apply("entry", (array, position)):
            return (inner := one_step(array, False)) and t.Apply("entry", (inner, position))
        case t.Apply() if (found := row_of(term)) and isinstance(found[0].value, Expr):
            if found[0].transparent or unfolding:
                return t.substitute(found[0].value, found[1])
    return None


def _opened(factors: list[Expr], ends: Ends, i: t.Var, end: int) -> Expr | None:
    """The term at i of a product, taken as a sum over this range."""
    found = []
    for k, factor in enumerate(factors):
        spans, body = nest(factor, frozenset({i.name}))
        for span in (each for each in spans if each[1:] == ends):
            inner = t.substitute(summed([x for x in spans if x != span], body), {span[0]: i})
            found.append(product([*factors[:k], inner, *factors[k + 1 :]]))
    return found[end] if found else None


def _spread(
    question: Question, ends: Ends, i: t.Var, body: Expr, rest: Expr
) -> Iterator[tuple[Ends, Expr]]:
    present = set(subterms(question.normal(body)))
    if question.normal(rest) != ZERO and question.depth:
        for lead in question.usable():
            match lead.formula:
                case t.Compare("==", t.Big("sum", weight, index, a, b), t.Num(1)) if (a, b) == ends:
                    # The weights should be those of the sums at hand.
                    if set(subterms(question.normal(weight := t.substitute(weight, {index: i})))) <= present:
                        yield ends, body + rest * weight
    yield ends, body
    if question.normal(rest) != ZERO and question.depth:
        yield ends, body + rest / (ends[1] - ends[0] + 1)
