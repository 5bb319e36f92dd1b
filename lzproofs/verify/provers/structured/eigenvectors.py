"""Comparing extreme eigenvalues, by the unit vectors at which they are attained."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import cast

from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula
from lzproofs.verify.provers.structured.citations import citable, used
from lzproofs.verify.provers.structured.definite import applied, is_a
from lzproofs.verify.provers.structured.knowledge import EVIDENT, NEAR, Knowledge, Unshown
from lzproofs.verify.provers.structured.leads import Lead, meaning_of
from lzproofs.verify.provers.structured.normal_forms import (
    gap_of,
    head,
    heads,
    monomials,
    normal,
    subterms,
)
from lzproofs.verify.provers.structured.question import Question

ATTAINED = {"eigmax": "rayleigh-attained", "eigmin": "rayleigh-least-attained"}
SPECTRAL = frozenset({*ATTAINED, "opnorm"})
MAX_VECTORS = 4


def by_rayleigh(known: Knowledge, formula: Formula, depth: int) -> Theorem | None:
    """By arithmetic alone on the quadratic forms at those vectors."""

    def by_arithmetic(there: Knowledge) -> Theorem:
        question = Question(there, formula, NEAR)
        for lead in there.leads:
            question.offer(lead)
        if theorem := question.concluded_from(()):
            return theorem
        raise Unshown(formula)

    with suppress(Refused):
        if depth == NEAR and isinstance(formula, t.Compare) and heads(formula) & SPECTRAL:
            return _at_eigenvectors(known, formula, by_arithmetic)
    return None


def by_forms(question: Question) -> Theorem | None:
    """That a matrix is semidefinite, by a search on its form at the worst vector."""
    goal = question.goal
    meanings = filter(None, map(meaning_of, question.known.run.stack))
    if not any(goal in t.conjuncts(each) for each in meanings):
        return None
    return _at_eigenvectors(question.known, goal, lambda there: there.show(goal, question.depth))


def _at_eigenvectors(
    known: Knowledge, goal: Formula, finish: Callable[[Knowledge], Theorem]
) -> Theorem | None:
    own = _square(subterms(goal), SPECTRAL)
    ready = citable("opnorm-symmetric").is_available(known.run.barred)
    if not (own and ready) or "eigenvectors" in known.tried:
        return None
    extremes, facts = [x for x in own if x.name in ATTAINED and _is_bounded(x, goal)], []
    for matrix, size, _ in (x.args for x in own if x.name == "opnorm" and not extremes):
        if known.attempt(is_a("symmetric", matrix, size)):
            extremes += (applied(name, matrix, size) for name in ATTAINED)
            facts.append(citable("opnorm-symmetric").at({"A": matrix, "n": size}))
    stated = [x for each in known.stated for x in subterms(each)]
    rules = [("unit-form", x) for x in _square((*own, *extremes, *stated), SPECTRAL)]
    rules += [("psd-form", x) for x in _square(stated, {"psd", "pd"})]

    def chosen(there: Knowledge, left: list[t.Apply]) -> Theorem:
        if not left:
            return finish(there)
        matrix, n = left[0].args

        def at(inner: Knowledge, x: Expr) -> Theorem:
            leads = (_bounds(rule, term, x) for rule, term in rules if term.args[1] == n)
            parts = (y for y in t.walk(matrix) if head(y) == "inv")
            forms = (applied("dot", x, applied("matvec", cast(Expr, y), x, n, n), n) for y in parts)
            inner = inner.but(considered=(*inner.considered, *forms))
            return chosen(inner.knowing(*leads), left[1:])

        return there.choose(used(there, ATTAINED[left[0].name], {"A": matrix, "n": n}, EVIDENT), at)

    inner = known.but(tried=known.tried | {"eigenvectors"}).knowing(*facts)
    return chosen(inner, extremes[:MAX_VECTORS]) if extremes else None


def _bounds(rule: str, term: t.Apply, x: Expr) -> Lead:
    """What the rule says of the form at x, leaving out the bounds other than this term."""
    lead = citable(rule).at({"A": term.args[0], "n": term.args[1], "x": x})
    parts = [each for each in t.conjuncts(lead.formula) if heads(each) & {term.name}]
    return Lead(parts[0], lead.prove, lead.premises) if len(parts) == 1 else lead


def _is_bounded(extreme: t.Apply, goal: Formula) -> bool:
    """Whether the goal may bound a largest eigenvalue from above, or a least one from below."""
    if not isinstance(goal, t.Compare) or goal.relation in ("==", "!="):
        return True
    terms = [each for each in monomials(normal(gap_of(goal))) if normal(extreme) in each[1]]
    return not terms or (min(terms, key=lambda x: len(x[1]))[0] < 0) == (extreme.name == "eigmax")


def _square(terms: Iterable[Expr], names: Iterable[str]) -> list[t.Apply]:
    """The applications of these forms to square matrices, each once."""
    found = (cast(t.Apply, x) for x in terms if head(x) in names)
    return list({normal(x): x for x in found if x.args[1] == x.args[-1]}.values())
