"""What a survey takes from elsewhere: recursions, facts on sequences, and the library's lemmas.

The triggers of a row that is marked `entrywise` may leave variables out. A vector is then each
operand in turn, and a number is each known bound on the term that a hypothesis says it bounds.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import permutations, product
from typing import cast

from lzproofs.verify.kernel.functions import ONE, ZERO
from lzproofs.verify.kernel.terms import Lambda, has_value, standard
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare
from lzproofs.verify.language.typed.subjects import rows
from lzproofs.verify.provers.structured import citations, lemma_index, rewriting, summands
from lzproofs.verify.provers.structured.averages import SUMMED
from lzproofs.verify.provers.structured.citations import Citable, citable
from lzproofs.verify.provers.structured.knowledge import EVIDENT, NEAR, Knowledge, Unshown
from lzproofs.verify.provers.structured.leads import Lead, meaning_of
from lzproofs.verify.provers.structured.matching import Binding, bound_in, matches, split
from lzproofs.verify.provers.structured.normal_forms import (
    gap_of,
    head,
    heads,
    monomials,
    normal,
    outermost,
    replaced,
    subterms,
)
from lzproofs.verify.provers.structured.question import Question
from lzproofs.verify.provers.structured.survey import Survey, timed_calls

ROUNDS = 4
NESTED = "a hypothesis, by averages"

Check = Callable[[Knowledge, Formula], Theorem]


@cache
def _rows(effort: int) -> list[Citable]:
    return [citable(x) for x, row in rows("lemmas").items() if row.get("entrywise") == effort]


def complete(survey: Survey, check: Check) -> None:
    """With all that its terms suggest, but for the rows of more effort."""

    def prove(lead: Lead, known: Knowledge, depth: int) -> Theorem:
        _show_hypotheses(survey, lead, check)
        return lead.prove(known, depth)

    for _ in range(ROUNDS):
        _unfold(survey)
        _instantiate(survey)
        survey.find_operands()
        for lead in _instances(survey, NEAR):
            survey.offer(replace(lead, prove=partial(prove, lead)))
    survey.find_operands()
    for lead in [*_close_weights(survey), *_equal_weights(survey)]:
        survey.offer(lead)
    survey.find_operands()


def enrich(survey: Survey, check: Check, effort: int) -> bool:
    """With the rows of this effort whose hypotheses can be shown. Whether there were any."""
    before = len(survey.facts)
    for lead in _instances(survey, effort) if NESTED not in survey.known.tried else ():
        with suppress(Refused):
            _show_hypotheses(survey, lead, check)
            survey.offer(lead)
    if len(survey.facts) > before:
        complete(survey, check)
    return len(survey.facts) > before


def _show_hypotheses(survey: Survey, lead: Lead, check: Check) -> None:
    """The run remembers them. One search by averages may lie within another."""
    known = survey.averager.within(lead.formula)
    unmet = known.run.sessions.setdefault(NESTED, set())
    for each in t.conjuncts(t.And(lead.premises)):
        if standard(each) in unmet:
            raise Unshown(each)
        if known.attempt(each):
            continue
        if NESTED in known.tried or known is not survey.known or meaning_of(each):
            known.show(each, NEAR if known is survey.known else EVIDENT)
        else:
            unmet.add(standard(each))
            known.run.remember(check(known.but(tried=known.tried | {NESTED}), each))
            unmet.remove(standard(each))


def _array_of(term: Expr) -> Expr:
    while isinstance(term, t.Apply) and term.name == "entry":
        term = term.args[0]
    return term


def _unfold(survey: Survey) -> None:
    """A recursion is unfolded once, or all the way if its argument is a number."""
    for atom in list(survey.atoms):
        if not (
            isinstance(call := _array_of(atom), t.Call) and call.name in survey.known.run.functions
        ):
            continue
        deep = ("unfolded to", call) in survey.seen and not isinstance(call.args[0], t.Num)
        if deep or not survey.is_new("unfolded", atom):
            continue
        for lead in rewriting.definitions(
            Question(survey.averager.within(call), t.TRUE, NEAR), [call]
        ):
            template, value = replaced(atom, call, t.Var("□")), cast(t.Compare, lead.formula).right
            if not isinstance(value, t.If):
                formula = compare(atom, "==", t.substitute(template, {"□": value}))
                survey.seen |= {
                    ("unfolded to", x)
                    for x in subterms(normal(formula))
                    if x not in subterms(normal(survey.goal))
                }
                survey.add(formula, partial(rewriting.replacing, template, lead.prove, depth=0))


def _instantiate(survey: Survey) -> None:
    """A fact about sequences, where it speaks of no new terms of those that are in hand."""
    calls = [x for x in survey.terms if isinstance(x, t.Call) and x == normal(x)]
    names = {each.name for each in calls}
    for clause in list(survey.timed):
        patterns = timed_calls(clause)
        unknowns = clause.names & t.free_variables(t.Call("", patterns))
        for pattern, call in product(patterns, calls):
            for binding in (
                matches(pattern, call, unknowns, {}) if pattern.name == call.name else ()
            ):
                values = {name: normal(x) for name, x in split(binding)[0].items()}
                brought = (cast(t.Call, normal(t.substitute(x, values))) for x in patterns)
                apt = all(each in calls or each.name not in names for each in brought)
                if values.keys() == unknowns and apt and survey.is_new(clause, *values.items()):
                    survey.take(clause, values)


def _instances(survey: Survey, effort: int) -> list[Lead]:
    present, found = frozenset().union(*map(heads, survey.terms)), []
    question = Question(survey.known, t.TRUE, 0)
    for row in _rows(effort):
        needs = enumerate(lemma_index.needs(row.kind, row.name))
        triggers = [row.trees.triggers[k] for k, each in needs if each <= present]
        if not (triggers and row.is_available(survey.known.run.barred)):
            continue
        for binding in (x for each in triggers for x in _matching(survey, row, each)):
            missing = sorted(row.unknowns - binding.keys())
            for more in product(*(_choices(survey, row, binding, name) for name in missing)):
                full = {**binding, **dict(zip(missing, more, strict=True))}
                if survey.is_new(row, frozenset(citations.binding_key(question, full))):
                    with suppress(Refused):
                        found.append(row.at(full))
    return found


def _matching(survey: Survey, row: Citable, patterns: tuple[t.Node, ...]) -> list[Binding]:
    """A pattern such as `v(n)` matches only a vector, at a time that is not a number."""
    arrays = (x.args[0] for x in survey.atoms if isinstance(x, t.Apply) and x.name == "entry")
    vectors = [x for x in arrays if isinstance(x, t.Call) and not isinstance(x.args[0], t.Num)]
    found: list[tuple[Binding, tuple[Expr, ...]]] = [({}, ())]
    for pattern in patterns:
        terms = vectors if isinstance(pattern, t.Call) else survey.terms
        alike = [each for each in terms if head(each) == head(pattern)]
        found = [
            (more, (*used, normal(term)))
            for binding, used in found
            for term in alike
            if normal(term) not in used
            for more in matches(pattern, term, row.unknowns, binding)
        ]
    timed = any(isinstance(each, t.Call) for each in patterns)  # Its other terms must not move.
    return [
        x for x, _ in found if not (timed and any("call" in heads(y) for y in split(x)[0].values()))
    ]


def _choices(survey: Survey, row: Citable, binding: Binding, name: str) -> list[Expr]:
    if any(each == name and sort.shape for each, sort in row.notation.sorts):
        return [survey.over(each, "vec") for each in survey.vectors()]
    if NESTED in survey.known.tried:
        return []
    bounding = (x for each in row.notation.hypotheses for x in Lead(each, None).clauses)  # type: ignore[arg-type]
    clause = next(
        (x for x in bounding if getattr(x.conclusion, "right", None) == t.Var(name)), None
    )
    if not clause or len({high for _, _, high in clause.spans}) < len(clause.spans):
        own = (x for _, factors in monomials(normal(gap_of(survey.goal))) for x in factors)
        return [x for x in dict.fromkeys(own) if isinstance(x, t.Var) or _is_nested_maximum(x)]
    if timed_calls(clause):  # An error at each time is bounded as some hypothesis says, or is 0.
        bounds = ((x.names, getattr(x.conclusion, "right", ZERO)) for x in survey.timed)
        plain = (x for own, x in bounds if t.free_variables(x) - own and not outermost(x))
        return list(dict.fromkeys(plain)) or [ZERO]
    indices = {x: survey.averager.index(bound_in(high, binding)) for x, _, high in clause.spans}
    return survey.bounds(
        bound_in(cast(t.Compare, clause.conclusion).left, {**binding, **indices}), 1
    )


def _is_nested_maximum(term: Expr) -> bool:
    return isinstance(term, t.Binder) and "max" in heads(term.body)


def _close_weights(survey: Survey) -> Iterator[Lead]:
    """Two transitions whose distance is mentioned give close averages."""
    stated = set(outermost(normal(survey.goal)))
    for first, second in permutations([x for x in survey.places if x.is_transition and x.unity], 2):
        size, gap = survey.averager.sizes[first.index], t.op("abs", first.term - second.term)
        distance = survey.entry(normal(t.Big("sum", gap, SUMMED.name, ONE, size)))[0]
        for entry in survey.vectors() if distance in survey.atoms else ():
            ends = product(survey.bounds(entry, -1), survey.bounds(entry, 1))
            choices = [(distance, *x) for x in ends if stated >= set(outermost(x[1] - x[0]))]
            low, high = -survey.over(-entry, "max"), survey.over(entry, "max")
            choices += ((most, low, high) for most in survey.bounds(distance, 1))
            terms = first.term, second.term, t.substitute(entry, {first.index: SUMMED})
            binding = {
                f"{x}()": Lambda(x, (SUMMED.name,), y) for x, y in zip("pqf", terms, strict=True)
            }
            for each in choices:
                values = dict(zip(("n", "e", "low", "high"), (size, *each), strict=True))
                lead = citable("averages-apart").at(binding | values)
                yield replace(lead, prove=partial(_with_bounds, survey, entry, lead))


def _with_bounds(survey: Survey, entry: Expr, lead: Lead, known: Knowledge, depth: int) -> Theorem:
    """The bounds on the entry may have come from lemmas."""
    facts = (
        x
        for x in survey.facts.values()
        if [*map(standard, outermost(normal(x.formula)))] == [entry]
    )
    leads = dict.fromkeys(x.lead for x in facts if x.lead and x.lead not in known.leads)
    return lead.prove(known.knowing(*leads), depth)


def _equal_weights(survey: Survey) -> Iterator[Lead]:
    """A known equation between weights, times each term that they average, summed."""
    for clause in survey.known.clauses:
        fact = clause.conclusion
        if not (isinstance(fact, t.Compare) and fact.relation == "==" and clause.spans):
            continue
        *others, (last, _, size) = clause.spans
        values = {x: survey.averager.index(high) for x, _, high in others} | {last: SUMMED}
        gap = gap_of(t.substitute(fact, values))
        places = [x for x in survey.places if x.unity and x.term in outermost(normal(gap))]
        if not places or fact == has_value(fact.left) or "exp" in heads(gap):
            continue
        index = places[0].index
        entries = [
            x for x in survey.atoms if index in t.free_variables(x) and head(x) in ("sum", "entry")
        ]
        for term in survey.vectors() if index in survey.moved() else entries:
            weight = t.substitute(term, {index: SUMMED})
            yield summands.summed_fact(fact, [(SUMMED.name, ONE, size)], weight, gap, [clause.lead])
