"""Leads that are equations: of a definition, of a form with its value, and of equals for equals."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import cast

from lzproofs.verify.kernel.functions import ONE
from lzproofs.verify.kernel.terms import has_value
from lzproofs.verify.kernel.theorems import Theorem, extent
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, compare
from lzproofs.verify.language.typed.subjects import rows
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.inference import tautology
from lzproofs.verify.provers.structured.existence import equation_of
from lzproofs.verify.provers.structured.knowledge import Knowledge
from lzproofs.verify.provers.structured.leads import HornClause, Lead
from lzproofs.verify.provers.structured.normal_forms import (
    gap_of,
    is_opaque,
    monomials,
    outermost,
    replaced,
    subterms,
)
from lzproofs.verify.provers.structured.question import Question
from lzproofs.verify.theories import ranges
from lzproofs.verify.theories.polynomials import is_indicator
from lzproofs.verify.theories.unfolding import row_of, unfold, unguard, unguarded

MAX_SIZE = 1500  # nodes in a term that is worth rewriting

Prove = Callable[[Knowledge, int], Theorem]


def definitions(question: Question, terms: list[Expr]) -> Iterator[Lead]:
    """A call equals its definition, and an `if` its branch, where the case can be told."""
    known = question.known
    for term in terms:
        if isinstance(term, t.Call) and term.name in known.run.functions:
            body = unguarded(known.run.functions[term.name](*term.args))
            cases, value = _taken(known, body)
        elif isinstance(term, t.If) and (question.depth or not is_indicator(term)):
            if "branch" in known.tried:  # Its own condition is in question.
                continue
            cases, value = _taken(known.but(tried=known.tried | {"branch"}), term)
        else:
            continue
        if value not in (term, t.UNDEFINED) and (cases or not isinstance(value, t.If)):
            yield Lead(compare(term, "==", value), partial(_by_definition, term, cases))


def _taken(known: Knowledge, body: Expr) -> tuple[list[tuple[Theorem, Expr]], Expr]:
    cases = []
    while isinstance(body, t.If):
        if theorem := known.attempt(body.condition):
            body = body.then
        elif theorem := known.attempt(t.Not(body.condition)):
            body = body.otherwise
        else:
            break
        cases.append((theorem, body))
    return cases, body


def _by_definition(term: Expr, cases: list, known: Knowledge, depth: int) -> Theorem:
    theorem = known.show(has_value(term), depth)
    if isinstance(term, t.Call):
        same = compare(term, "==", known.run.functions[term.name](*term.args))
        theorem = tautology(same, theorem, equation_of(known, term))
        theorem = tautology(unguarded(same), theorem, known.posed(theorem), unguard(same))
    for case, branch in cases:
        # Linear arithmetic alone would not carry an equation across a branch with a denominator.
        choice = cast(t.Compare, theorem.conclusion).right
        taken = infer.linear(compare(choice, "==", branch), theorem, case)
        if choice == term:
            theorem = taken
        else:
            theorem = infer.substituted(theorem, compare(term, "==", t.Var("□")), {"□": taken})
    if isinstance(term, t.Call):
        known.run.reasons[theorem] = "by definition"
    return theorem


def values(question: Question, terms: list[Expr]) -> Iterator[Lead]:
    """A form equals its value, unless its row says that lemmas should speak for it."""
    for term in terms:
        array = term
        while isinstance(array, t.Apply) and array.name == "entry":
            array = array.args[0]
        if isinstance(array, t.Apply) and (found := row_of(array)):
            row = found[0]
            shut = row.transparent or rows("forms")[row.name].get("opaque")
            if isinstance(row.value, Expr) and not shut and row.name not in question.known.opened:
                template = replaced(term, array, t.Var("□"))
                value = t.substitute(template, {"□": t.substitute(row.value, found[1])})
                yield Lead(
                    compare(term, "==", value),
                    partial(replacing, template, partial(_value, array)),
                )


def _value(term: t.Apply, known: Knowledge, depth: int) -> Theorem:
    return known.detach(unfold(term), depth)


def equations(question: Question, _: list[Expr]) -> Iterator[Lead]:
    """Within an opaque term, a side of a known equation is replaced by the other."""
    found = [each for lead in question.usable() for each in _between_numbers(lead)]
    found += (each for clause in question.clauses for each in _between_arrays(clause))
    leads = [x.formula for x in question.usable()]
    outer = dict.fromkeys(x for each in (question.goal, *leads) for x in outermost(each))
    for term in outer:
        if question.terms.get(term, 0) < question.generation and extent(term)[0] < MAX_SIZE:
            inner = {*subterms(term), *map(t.Var, t.free_variables(term))} - {term}
            for part, old, new, prove in found:
                if part in inner and question.is_new("equation", term, (part, new)):
                    template = replaced(term, part, t.Var("□"))
                    before, after = (t.substitute(template, {"□": x}) for x in (old, new))
                    yield Lead(compare(before, "==", after), partial(replacing, template, prove))


def within_functions(question: Question, lead: Lead) -> Iterator[Lead]:
    """An equation is solved for a sum, which is then replaced beneath exp, log and the like."""
    if not isinstance(lead.formula, t.Compare):
        return
    gap = question.normal(gap_of(lead.formula))
    sums = ((c, x[0]) for c, x in monomials(gap) if len(x) == 1 and isinstance(x[0], t.Big))
    for c, old in islice((each for each in sums if each[1] in question.terms), 1):
        same = compare(old, "==", question.normal(old - gap / t.Num(c)))

        def prove(known: Knowledge, depth: int, same: t.Formula = same) -> Theorem:
            return known.knowing(lead.prove(known, depth)).show(same)

        for term in (x for x in subterms(question.normal(question.goal)) if isinstance(x, t.Op)):
            if (template := replaced(term, old, t.Var("□"))) != term:
                after = t.substitute(template, {"□": same.right})
                yield Lead(compare(term, "==", after), partial(replacing, template, prove))


Equation = tuple[Expr, Expr, Expr, Prove]
"""A term to look for; two equal terms, the first of which may stand for it; and the proof."""


def _between_numbers(lead: Lead) -> Iterator[Equation]:
    match lead.formula:
        case t.Compare("==", left, right) if left != right and right != t.op("floor", left):

            def prove(known: Knowledge, depth: int) -> Theorem:
                return tautology(lead.formula, lead.prove(known, depth))

            if is_opaque(left) or isinstance(left, t.Var):
                yield left, left, right, prove
            elif is_opaque(right) or isinstance(right, t.Var):
                yield right, right, left, lambda *where: infer.flipped(prove(*where))


def _between_arrays(clause: HornClause) -> Iterator[Equation]:
    """From `x[i] == y[i]` for each i from 1 to n, the vectors of those entries are equal."""
    formula, spans = clause.conclusion, [(name, high) for name, _, high in clause.spans]
    if not (isinstance(formula, t.Compare) and formula.relation == "==" and spans):
        return
    if not all(clause.names.isdisjoint(t.free_variables(size)) for _, size in spans):
        return
    for side, other in ((formula.left, formula.right), (formula.right, formula.left)):
        array = _array_of(side, [name for name, _ in spans])
        # An array that is its own equation's left side, as a fixed point is, is unfolded once.
        fixed_point = side == formula.left and not isinstance(array, t.Var)
        if array and (fixed_point or array not in t.walk(other)):
            old, new = (_vectors(spans, each) for each in (side, other))
            yield array, old, new, partial(_entrywise, clause.lead, old, new)


def _array_of(entry: Expr, indices: list[str]) -> Expr | None:
    for name in reversed(indices):
        match entry:
            case t.Apply("entry", (array, t.Var(index))) if index == name:
                entry = array
            case _:
                return None
    return entry if t.free_variables(entry).isdisjoint(indices) else None


def _vectors(spans: list[tuple[str, Expr]], body: Expr) -> Expr:
    for name, size in reversed(spans):
        index = t.fresh_name("i", t.free_variables(body + size))
        body = t.Binder("vec", t.substitute(body, {name: t.Var(index)}), index, (size,), t.TRUE)
    return body


def _entrywise(lead: Lead, old: Expr, new: Expr, known: Knowledge, depth: int) -> Theorem:
    return congruent(known if lead in known.leads else known.knowing(lead), old, new, depth)


def congruent(known: Knowledge, old: Expr, new: Expr, depth: int) -> Theorem:
    """`old == new`, term by term if they are sums, vectors or maxima over the same range."""
    same = compare(old, "==", new)
    if not (
        isinstance(old, t.Big | t.Binder) and type(old) is type(new) and ranges.extent_of(old, ONE)
    ):
        return known.show(same, depth)
    index = known.fresh("i", old, new)
    first, second = (t.with_index(cast(t.Binder, each), index) for each in (old, new))
    step = ranges.extensional(first, second.body)
    *ends, terms = t.conjuncts(cast(t.Implies, step.conclusion).premise)

    def termwise(inner: Knowledge, body: t.Formula) -> Theorem:
        return congruent(inner, cast(t.Compare, body).left, cast(t.Compare, body).right, depth)

    return tautology(same, step, *map(known.show, ends), known.introducing(terms, termwise))


def replacing(template: Expr, prove: Prove, known: Knowledge, depth: int) -> Theorem:
    equation = prove(known, depth)
    before = t.substitute(template, {"□": infer.sides(equation)[0]})
    same = known.show(has_value(before), depth)
    return infer.substituted(same, compare(before, "==", template), {"□": equation})
