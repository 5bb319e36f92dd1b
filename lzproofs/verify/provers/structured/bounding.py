"""Replacing one opaque term of the goal by a bound on it, so that other tactics can go on."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from lzproofs.verify.kernel.ring import product, total
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare
from lzproofs.verify.provers.structured.leads import Lead
from lzproofs.verify.provers.structured.normal_forms import (
    as_term,
    gap_of,
    head,
    heads,
    is_opaque,
    monomials,
)
from lzproofs.verify.provers.structured.question import Question

CHOICES = (0, 2, 4, 8)


@dataclass(frozen=True)
class Replacement:
    term: Expr
    lead: Lead
    weight: Expr  # that must be nonnegative, unless the lead is an equation
    gap: Expr  # what is left of the goal's
    gain: tuple[int, int]


def by_a_shorter_goal(question: Question) -> Theorem | None:
    """Where the bound cancels something."""
    return _through(question, [x for x in _replacements(question) if x.gain[0] > 0])


def by_a_bound(question: Question) -> Theorem | None:
    return _through(question, [x for x in _replacements(question) if x.gain[0] <= 0])


def _through(question: Question, options: list[Replacement]) -> Theorem | None:
    known, goal, depth = question.known, question.goal, question.depth
    level = sum(isinstance(each, tuple) and each[0] == "bound" for each in known.tried)
    if not isinstance(goal, t.Compare) or level > depth:
        return None
    relation = {"<": ">", "<=": ">="}.get(goal.relation, goal.relation)
    left = CHOICES[depth]
    for each in sorted(options, key=lambda x: x.gain, reverse=True):
        rest = compare(each.gap, relation, 0)
        if not left or known.run.is_false(known, rest):
            continue
        with suppress(Refused):
            equation = getattr(each.lead.formula, "relation", "") == "=="
            signs = [] if equation else [known.show(compare(each.weight, ">=", 0))]
            if fact := question.prove(each.lead):
                left -= 1
                inner = known.but(tried=known.tried | {("bound", each.term)})
                shown = inner.search(rest, depth if each.gain[0] > 0 else max(depth - 1, 1))
                return question.concluded_from([shown, fact, *signs], alone=True)
    return None


def _replacements(question: Question) -> Iterator[Replacement]:
    goal, known = question.goal, question.known
    if not isinstance(goal, t.Compare) or goal.relation == "!=":
        return
    terms = list(monomials(question.normal(gap_of(goal))))
    places = {x: (c, factors) for c, factors in terms for x in factors if is_opaque(x)}
    seen: set[Expr] = set()
    stated = [
        each for each in question.usable() if each.formula in known.stated or each in known.leads
    ]
    for lead in question.usable():
        fact: Formula = lead.formula
        if not isinstance(fact, t.Compare) or fact.relation == "!=" or "arg-max" in heads(fact):
            continue
        if goal.relation == "==" and fact.relation != "==":
            continue
        own = list(monomials(question.normal(gap_of(fact))))
        for a, (x, *more) in (each for each in own if each[1]):
            if more or x not in places or ("bound", x) in known.tried:
                continue
            c, factors = places[x]
            if fact.relation == "==" or c * a > 0:
                weight = as_term(c / a, [each for each in factors if each != x])
                bound = total(as_term(*each) for each in own)
                gap = question.normal(
                    total(as_term(*each) for each in terms) - product([weight, bound])
                )
                after = list(monomials(gap))
                sums = sum(any(head(y) == "sum" for y in factors) for _, factors in after)
                if gap not in seen and head(x) == "sum" and not sums and lead in stated:
                    seen.add(gap)  # as by an induction hypothesis
                    yield Replacement(x, lead, weight, gap, (1, 0))
                elif gap not in seen and (sums or "max" in heads(gap)):
                    seen.add(gap)
                    yield Replacement(x, lead, weight, gap, (len(terms) - len(after), sums))
