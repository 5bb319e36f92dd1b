"""Guessing two numbers between which all the entries of a vector lie. Lemmas then check them."""

from collections.abc import Iterator
from fractions import Fraction

from lzproofs.verify.kernel.functions import ONE, ZERO
from lzproofs.verify.kernel.ring import product, total
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, compare
from lzproofs.verify.provers.structured.matching import matches, split
from lzproofs.verify.provers.structured.normal_forms import (
    as_term,
    gap_of,
    head,
    heads,
    monomials,
    root,
)
from lzproofs.verify.provers.structured.question import Question
from lzproofs.verify.theories.polynomials import is_indicator

INDEX = t.Var("§i")

Interval = tuple[Expr, Expr]


def intervals(question: Question, entry: Expr, *others: str) -> Iterator[Interval]:
    """For a term in `INDEX` and in other indices: by the maxima in hand, and by known bounds."""
    indices = frozenset({INDEX.name, *others})
    entry = question.normal(entry)
    found = [_by_maxima(question, entry, indices), _by_parts(question, entry, indices)]
    return iter(dict.fromkeys(each for each in found if each))


def vector_of(entry: Expr, size: Expr) -> Expr:
    """The vector whose entry at `INDEX` is this."""
    match entry:
        case t.Apply("entry", (row, index)) if index == INDEX and INDEX not in t.walk(row):
            return row
    name = t.fresh_name("i", t.free_variables(entry))
    return t.Binder("vec", t.substitute(entry, {INDEX.name: t.Var(name)}), name, (size,), t.TRUE)


def may_be_a_law(question: Question, vector: Expr) -> bool:
    """With nothing to scale it, it must be a mixture of other vectors."""
    parts = linear_parts(
        question.normal(t.Apply("entry", (vector, INDEX))), frozenset({INDEX.name})
    )
    weights = [question.normal(each) for each in parts.values()]
    if not all(isinstance(each, t.Num) for each in weights):
        return True
    return (
        question.normal(total(weights)) == ONE
        and not any(isinstance(each, t.Op) and not heads(each) & {"sum", "If"} for each in parts)
        and ONE not in parts
    )


def linear_parts(term: Expr, indices: frozenset[str]) -> dict[Expr, Expr]:
    """A normal form as a combination of products that depend on the indices, and of 1."""
    parts: dict[Expr, list[Expr]] = {}
    for c, factors in monomials(term):
        moving = [each for each in factors if indices & t.free_variables(each)]
        fixed = as_term(c, [each for each in factors if each not in moving])
        parts.setdefault(product(moving), []).append(fixed)
    return {part: total(weights) for part, weights in parts.items()}


def _multiple(question: Question, term: Expr, unit: Expr, indices: frozenset[str]) -> Expr | None:
    """The constant c for which the term is c times the unit."""
    ours, theirs = (linear_parts(each, indices) for each in (term, question.normal(unit)))
    if not ours or ours.keys() != theirs.keys():
        return None
    ratios = {question.normal(ours[part] / theirs[part]) for part in ours}
    return ratios.pop() if len(ratios) == 1 else None


def _scaled(question: Question, c: Expr, low: Expr, high: Expr) -> Interval | None:
    if question.known.attempt(compare(c, ">=", 0)):
        return c * low, c * high
    if question.known.attempt(compare(c, "<=", 0)):
        return c * high, c * low
    radius = t.op("abs", c) * (high - low) / 2
    return c * (low + high) / 2 - radius, c * (low + high) / 2 + radius


def _by_maxima(question: Question, entry: Expr, indices: frozenset[str]) -> Interval | None:
    for term in question.by_head.get("max", ()):
        if not isinstance(term, t.Binder) or question.terms[term]:
            continue
        body = t.substitute(term.body, {term.index: INDEX})
        if isinstance(body, t.Op) and body.name == "abs":
            body, low = body.args[0], -term
        else:
            low = -t.Binder("max", -term.body, term.index, term.args, t.TRUE)
        if c := _multiple(question, entry, body, indices):
            return _scaled(question, c, low, term)
    return None


def _by_parts(question: Question, entry: Expr, indices: frozenset[str]) -> Interval | None:
    if whole := _known(question, entry, indices):
        return whole
    ends = []
    for part, c in linear_parts(entry, indices).items():
        if part == ONE:
            ends.append((c, c))
            continue
        own = (ZERO, ONE) if is_indicator(part) else _known(question, part, indices)
        own = own or _by_maxima(question, part, indices)
        if not (own and (scaled := _scaled(question, c, *own))):
            return None
        ends.append(scaled)
    return total(low for low, _ in ends), total(high for _, high in ends)


def _known(question: Question, term: Expr, indices: frozenset[str]) -> Interval | None:
    """From clauses that bound a multiple of the term, or its absolute value."""
    ends: dict[bool, Expr] = {}  # by whether it is the lower one
    for clause in question.known.clauses:
        fact = clause.conclusion
        if not (clause.variables and isinstance(fact, t.Compare) and fact.relation[0] in "<>"):
            continue
        parts = linear_parts(question.normal(gap_of(fact)), clause.names)
        rest = parts.pop(ONE, ZERO)
        for pattern in (x for x in t.walk(total(parts)) if isinstance(x, t.Apply | t.Call)):
            alike = (x for x in t.walk(term) if isinstance(x, Expr) and root(x) == root(pattern))
            found = (b for x in alike for b in matches(pattern, x, clause.names, {}))
            if binding := next((b for b in found if b.keys() == clause.names), None):
                moving = t.substitute(total(c * x for x, c in parts.items()), split(binding)[0])
                ends |= _ends(question, term, question.normal(moving), rest, indices)
                break
    return (ends[True], ends[False]) if len(ends) == 2 else None


def _ends(
    question: Question, term: Expr, moving: Expr, rest: Expr, indices: frozenset[str]
) -> dict[bool, Expr]:
    """What `moving + rest >= 0` says of the term."""
    match list(monomials(moving)):
        case [(Fraction() as c, [t.Op(args=(inner,)) as x])] if c < 0 and head(x) == "abs":
            ratio = _multiple(question, term, inner, indices)
            ends = ratio and _scaled(question, ratio, rest / t.Num(c), rest / t.Num(-c))
            return dict(zip((True, False), ends or (), strict=False))
    ratio = _multiple(question, term, moving, indices)
    return {ratio.value > 0: question.normal(-ratio * rest)} if isinstance(ratio, t.Num) else {}
