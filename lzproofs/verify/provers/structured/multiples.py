"""A lead times a factor that the goal has, so that linear arithmetic can use it."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import cast

from lzproofs.verify.kernel.ring import product
from lzproofs.verify.kernel.terms import has_value, memoized
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare
from lzproofs.verify.library import lemma
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.structured.knowledge import Knowledge
from lzproofs.verify.provers.structured.leads import Lead
from lzproofs.verify.provers.structured.normal_forms import gap_of, monomials, subterms
from lzproofs.verify.provers.structured.question import Question

MAX_MULTIPLES = (8, 24, 48, 96)


def multiples(question: Question) -> Iterator[Lead]:
    """For the goal's products, and then for those that these multiples bring."""
    if not isinstance(question.goal, t.Compare):
        return
    leads = [
        x
        for x in question.usable()
        if isinstance(x.formula, t.Compare) and x.formula.relation != "!="
    ]
    owners: dict[Expr, list[tuple[Lead, list[Expr]]]] = {}
    for lead in leads:
        for factors in _products(question, lead.formula):
            owners.setdefault(next(x for x in factors if _is_unknown(x)), []).append(
                (lead, factors)
            )

    def found() -> Iterator[Lead]:
        wanted, seen = _products(question, question.goal), set()
        for factors in wanted:  # It grows.
            for lead, own in (each for x in factors for each in owners.get(x, ())):
                opaque = Counter(x for x in own if _is_unknown(x))
                weight = question.normal(product(factors) / product(own))
                if (
                    opaque <= Counter(factors)
                    and weight != t.expression(1)
                    and (lead, weight) not in seen
                ):
                    seen.add((lead, weight))
                    yield (multiple := times(weight, lead))
                    wanted += (x for x in _products(question, multiple.formula) if x not in wanted)

    yield from islice(found(), MAX_MULTIPLES[question.depth])


def _is_unknown(factor: Expr) -> bool:
    return bool(subterms(factor))


def _products(question: Question, formula: Formula) -> list[list[Expr]]:
    assert isinstance(formula, t.Compare)
    terms = monomials(question.normal(gap_of(formula)))
    return [factors for _, factors in terms if any(map(_is_unknown, factors))]


@memoized
def times(weight: Expr, lead: Lead) -> Lead:
    fact = lead.formula
    assert isinstance(fact, t.Compare)
    relation = "==" if fact.relation == "==" else ">="
    formula = compare(weight * gap_of(fact), relation, 0)
    return Lead(formula, partial(_scaled, lead, formula), (*lead.premises, sign_for(formula)))


def sign_for(formula: t.Compare) -> Formula:
    """What `weight*gap >= 0`, or `== 0`, needs of the weight."""
    weight = cast(t.Op, formula.left).args[0]
    return has_value(weight) if formula.relation == "==" else compare(weight, ">=", 0)


def _scaled(lead: Lead, formula: t.Compare, known: Knowledge, depth: int) -> Theorem:
    sign = known.show(sign_for(formula))
    fact = infer.tautology(lead.formula, lead.prove(known, depth))
    bound = compare(gap_of(cast(t.Compare, lead.formula)), formula.relation, 0)
    return by_factors(known, formula, sign, infer.linear(bound, fact))


def by_factors(known: Knowledge, formula: t.Compare, sign: Theorem, bound: Theorem) -> Theorem:
    """`weight*gap >= 0`, or `== 0`, from what is shown of each factor."""
    x, y = cast(t.Op, formula.left).args
    name = "product-zero" if formula.relation == "==" else "product-nonnegative"
    general = infer.unconditional(lemma(name, x=x, y=y))
    return infer.tautology(formula, general, sign, bound, known.posed(sign), known.posed(bound))
