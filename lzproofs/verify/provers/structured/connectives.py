"""Taking a goal apart by logic, unfolding predicates, and splitting into cases."""

from contextlib import suppress
from typing import cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.terms import defined, has_value
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Formula
from lzproofs.verify.provers.derivation.inference import tautology
from lzproofs.verify.provers.structured.knowledge import Knowledge, Unshown, is_existential
from lzproofs.verify.provers.structured.leads import is_quantified, meaning_of
from lzproofs.verify.provers.structured.normal_forms import head, normal, subterms
from lzproofs.verify.provers.structured.question import Question
from lzproofs.verify.theories.ranges import maximiser
from lzproofs.verify.theories.unfolding import unfold


def connectives(known: Knowledge, formula: Formula, depth: int) -> Theorem | None:
    match formula:
        case t.And(parts):
            return tautology(formula, *(known.search(each, depth) for each in parts))
        case t.Implies(t.Not(part), t.FALSE) | t.Not(t.Not(part)):
            return tautology(formula, known.show(part, depth))
        case t.Implies(premise) if not t.free_variables(premise) and (
            absurd := known.attempt(t.Not(premise))
        ):
            return tautology(formula, absurd)
        case t.Implies() | t.ForAll():
            return known.introducing(formula, lambda inner, body: _body(inner, body, depth))
        case t.Not(t.ForAll()):
            return _existence(known, formula, depth)
        case t.Or(parts) if parts and (is_quantified(formula) or defined(formula) != t.TRUE):
            for part in parts:
                if theorem := known.attempt(part, 0 if not is_quantified(formula) else depth):
                    return tautology(formula, theorem)
            if is_quantified(formula) or not known.attempt(defined(formula)):
                rest = parts[1] if len(parts) == 2 else t.Or(parts[1:])
                return tautology(formula, known.show(t.Implies(t.Not(parts[0]), rest), depth))
    return None


def _body(known: Knowledge, body: Formula, depth: int) -> Theorem:
    """Beneath a binder, a guard is needed in the form: were it false, so would be anything."""
    denial = next((x.formula for x in reversed(known.leads) if x.formula in known.assumed), None)
    if body == defined(t.UNDEFINED) and isinstance(denial, t.Not):
        return tautology(body, known.search(denial.part, depth), logic.assume(denial))
    return known.search(body, depth)


def _existence(known: Knowledge, formula: Formula, depth: int) -> Theorem:
    """With the witnesses of something else that is known to exist, or with terms in hand."""
    variables = _bound(formula)

    def witnessed(inner: Knowledge, *terms: t.Expr) -> Theorem:
        return inner.witness(formula, terms, lambda there, body: there.search(body, depth))

    for each in reversed(known.clauses):
        other = each.conclusion
        if not each.variables and is_existential(other) and len(_bound(other)) == len(variables):
            with suppress(Refused):
                return known.choose(each.at({}).prove(known, depth), witnessed)
    maxima = (
        cast(t.Binder, x)
        for each in subterms(formula)
        for x in subterms(normal(each))
        if head(x) in ("max", "choice")
    )
    recent = (t.Var(each.name) for each in reversed(known.fixed[-4:]))
    for term in (*known.considered, *map(maximiser, dict.fromkeys(maxima)), *recent):
        with suppress(Refused):
            return witnessed(known, *[term] * len(variables))
    raise Unshown(formula)


def _bound(existential: Formula) -> tuple[t.Variable, ...]:
    return cast(t.ForAll, cast(t.Not, existential).part).variables


def predicate(question: Question) -> Theorem | None:
    known, goal = question.known, question.goal
    if not (meant := meaning_of(goal)):
        return None
    term = cast(t.Apply, cast(t.Compare, goal).left)
    return tautology(
        goal, known.show(meant, question.depth), known.show(has_value(term)), unfold(term)
    )


def chosen(question: Question) -> Theorem | None:
    """Give a name to something that is known to exist."""
    known, goal = question.known, question.goal
    for each in known.clauses:
        if not each.variables and is_existential(each.conclusion) and each not in known.tried:
            theorem = each.at({}).prove(known, question.below)
            inner = known.but(tried=known.tried | {each})
            return inner.choose(theorem, lambda there, *_: there.show(goal, question.depth))
    return None


def cases(question: Question) -> Theorem | None:
    """By whether the condition of an `if` holds, where the solver cannot see into it."""
    known, goal = question.known, question.goal
    for term in question.by_head.get("If", ()):
        condition = cast(t.If, term).condition
        new = question.terms[term] == 0 and condition not in known.tried
        if new and not (known.attempt(condition) or known.attempt(t.Not(condition))):
            inner = known.but(tried=known.tried | {condition})
            both = (condition, t.Not(condition))
            return inner.by_cases((x, lambda there: there.show(goal, question.depth)) for x in both)
    return None
