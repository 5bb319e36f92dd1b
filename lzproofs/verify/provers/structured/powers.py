"""Leads on a power whose exponent is not a number: its sign, and its next lower power."""

from collections.abc import Iterator
from functools import partial

from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare
from lzproofs.verify.library import lemma
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.structured.knowledge import Knowledge
from lzproofs.verify.provers.structured.leads import Lead
from lzproofs.verify.provers.structured.normal_forms import monomials
from lzproofs.verify.provers.structured.question import Question


def powers(question: Question, terms: list[Expr]) -> Iterator[Lead]:
    for term in terms:
        if not (isinstance(term, t.Op) and term.name == "^" and term == question.normal(term)):
            continue
        x, y = term.args
        posed = compare(term, "==", term)
        yield _by("power-sign", compare(term, ">=", 0), [compare(x, ">=", 0), posed], x=x, y=y)
        if any(c >= 1 and not factors for c, factors in monomials(y)):
            lower = question.normal(y - 1)
            step = compare(term, "==", x * x**lower)
            yield _by("power-step", step, [compare(y, ">=", 1), posed], x=x, y=y)


def _by(name: str, formula: Formula, premises: list[Formula], **values: Expr) -> Lead:
    return Lead(formula, partial(_instance, name, formula, premises, values), tuple(premises))


def _instance(
    name: str, formula: Formula, premises: list[Formula], values: dict, known: Knowledge, depth: int
) -> Theorem:
    shown = (known.show(each, depth) for each in premises)
    return infer.linear(formula, known.use(lemma(name, **values)), *shown)
