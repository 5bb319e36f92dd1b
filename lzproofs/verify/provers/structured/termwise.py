"""Comparing sums term by term: those over one range are gathered, and the rest is spread."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from lzproofs.verify.kernel.functions import ONE, ZERO
from lzproofs.verify.kernel.ring import product, total
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, compare
from lzproofs.verify.provers.structured.leads import Lead
from lzproofs.verify.provers.structured.normal_forms import (
    as_term,
    gap_of,
    monomials,
    subterms,
)
from lzproofs.verify.provers.structured.question import Question
from lzproofs.verify.provers.structured.sums import compared, is_finite_sum, is_hopeless
from lzproofs.verify.theories import ranges
from lzproofs.verify.theories.polynomials import nest, summed
from lzproofs.verify.theories.unfolding import row_of

MAX_VARIANTS = (1, 3, 5, 8)
MAX_LEVELS = (2, 3, 3, 4)  # of sums that are opened within one another, at each depth

Ends = tuple[Expr, Expr]


@dataclass(frozen=True)
class Gathering:
    """The goal's gap is the sum of `term`, and `rest`, if the `weights` sum to 1."""

    ends: Ends
    term: Expr
    rest: Expr = ZERO
    weights: Lead | None = None


def termwise(question: Question) -> Theorem | None:
    known, goal, depth = question.known, question.goal, question.depth
    level = sum(isinstance(each, tuple) and each[0] == "termwise" for each in known.tried)
    if not isinstance(goal, t.Compare) or goal.relation == "!=" or level >= MAX_LEVELS[depth]:
        return None
    if not depth and not _is_definite(question, gap_of(goal)):
        return None
    i, left = t.Var(known.fresh("i", goal)), MAX_VARIANTS[depth]
    inner = known.but(tried=known.tried | {("termwise", level)})
    for each in _gatherings(question, gap_of(goal), i):
        relation = {"<": ">", "<=": ">="}.get(goal.relation, goal.relation)
        weak = relation.replace(">=", ">").replace(">", ">=")
        within = known.over(t.Variable(i.name, True)).given(*ranges.between(i, *each.ends))
        new = question.is_new("termwise", (question.normal(each.term), each.ends))
        if not (left and new) or is_hopeless(known, each.term) or is_hopeless(known, each.rest):
            continue
        if known.run.is_false(within, compare(each.term, weak, 0)):
            continue
        with suppress(Refused):
            facts = (
                [known.search(compare(each.rest, weak, 0), question.below)]
                if each.rest != ZERO
                else []
            )
            if facts and relation == ">" and (strict := known.attempt(compare(each.rest, ">", 0))):
                facts, relation = [strict], weak
            if each.weights and not question.prove(each.weights):
                continue
            left -= 1
            spans = [(i.name, *each.ends)]
            facts.append(
                compared(inner, spans, each.term, relation, lambda there, x: there.search(x, depth))
            )
            facts += filter(None, [question.prove(each.weights)] if each.weights else [])
            if theorem := question.concluded_from(facts):
                return theorem
    return None


def _is_definite(question: Question, gap: Expr) -> bool:
    """At the least depth, only sums with nothing beside them are compared."""
    terms = list(monomials(question.normal(gap)))
    return len(terms) > 1 and all(any(map(is_finite_sum, factors)) for _, factors in terms)


def _gatherings(question: Question, gap: Expr, i: t.Var) -> Iterator[Gathering]:
    """First with the sums as they were written, and then from the normal form."""
    written = list(_pieces(gap, ONE, bool(question.depth)))
    for ends in dict.fromkeys((x.low, x.high) for _, x in written if isinstance(x, t.Big)):
        own = [(c, x) for c, x in written if isinstance(x, t.Big) and (x.low, x.high) == ends]
        term = total(product([c, t.substitute(x.body, {x.index: i})]) for c, x in own)
        rest = total(product([c, x]) for c, x in written if (c, x) not in own)
        yield from _spread(question, ends, i, term, rest)
    expanded = list(monomials(question.normal(gap)))
    sums = (x for _, factors in expanded for x in factors if is_finite_sum(x))
    for ends in dict.fromkeys(span[1:] for x in sums for span in nest(x, frozenset())[0]):
        for end in (0, -1):
            parts = [(_opened(factors, ends, i, end), c, factors) for c, factors in expanded]
            term = total(t.Num(c) * part for part, c, _ in parts if part)
            rest = total(as_term(c, factors) for part, c, factors in parts if not part)
            yield from _spread(question, ends, i, term, rest)


def _spread(
    question: Question, ends: Ends, i: t.Var, term: Expr, rest: Expr
) -> Iterator[Gathering]:
    """By weights that the terms have already; not at all; or evenly."""
    if question.normal(rest) == ZERO:
        yield Gathering(ends, term)
        return
    present = set(subterms(question.normal(term)))
    for lead in question.usable():
        match lead.formula:
            case t.Compare("==", t.Big("sum", body, index, a, b), t.Num(1)) if (a, b) == ends:
                weight = t.substitute(body, {index: i})
                if present.issuperset(subterms(question.normal(weight))):
                    yield Gathering(ends, term + rest * weight, weights=lead)
    yield Gathering(ends, term, rest)
    yield Gathering(ends, term + rest / (ends[1] - ends[0] + 1))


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
        case t.Big() if not is_finite_sum(term):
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
