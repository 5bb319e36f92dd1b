"""Comparing extreme eigenvalues, by the unit vectors at which they are attained."""

from typing import cast

from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr
from lzproofs.verify.provers.structured.citations import citable, used
from lzproofs.verify.provers.structured.definite import applied, is_a
from lzproofs.verify.provers.structured.knowledge import EVIDENT, Knowledge
from lzproofs.verify.provers.structured.leads import Lead
from lzproofs.verify.provers.structured.normal_forms import (
    gap_of,
    head,
    monomials,
    normal,
    subterms,
)
from lzproofs.verify.provers.structured.question import Question

ATTAINED = {"eigmax": "rayleigh-attained", "eigmin": "rayleigh-least-attained"}
MAX_VECTORS = 4


def at_eigenvectors(question: Question) -> Theorem | None:
    """Each matrix in sight has its quadratic form at each of those vectors within its bounds."""
    known, goal = question.known, question.goal
    own = _square(subterms(goal), *ATTAINED, "opnorm")
    if not own or "eigenvectors" in known.tried:
        return None
    if not citable("opnorm-symmetric").is_available(known.run.barred):
        return None
    stated = [x for each in known.stated for x in subterms(each)]
    extremes, facts = [x for x in own if x.name in ATTAINED and _is_bounded(x, goal)], []
    for matrix, size, _ in (x.args for x in own if x.name == "opnorm" and not extremes):
        if known.attempt(is_a("symmetric", matrix, size)):
            extremes += (applied(name, matrix, size) for name in ATTAINED)
            facts.append(citable("opnorm-symmetric").at({"A": matrix, "n": size}))
            break
    bounded = dict.fromkeys(x.args[:2] for x in _square((*own, *stated), *ATTAINED, "opnorm"))
    signed = dict.fromkeys(x.args[:2] for x in _square(stated, "psd", "pd"))

    def chosen(there: Knowledge, left: list[t.Apply]) -> Theorem:
        if not left:
            return there.show(goal, question.depth)
        matrix, size = left[0].args

        def at(inner: Knowledge, x: Expr) -> Theorem:
            rules = [("unit-form", each) for each in bounded] + [("psd-form", y) for y in signed]
            leads: list[Lead] = [
                citable(rule).at({"A": other, "n": n, "x": x})
                for rule, (other, n) in rules
                if n == size
            ]
            parts = (y for y in t.walk(matrix) if head(y) == "inv")
            forms = (applied("dot", x, applied("matvec", y, x, size, size), size) for y in parts)
            inner = inner.but(considered=(*inner.considered, *forms))
            return chosen(inner.knowing(*leads), left[1:])

        exists = used(there, ATTAINED[left[0].name], {"A": matrix, "n": size}, EVIDENT)
        return there.choose(exists, at)

    inner = known.but(tried=known.tried | {"eigenvectors"}).knowing(*facts)
    return chosen(inner, extremes[:MAX_VECTORS]) if extremes else None


def _is_bounded(extreme: t.Apply, goal: t.Formula) -> bool:
    """Whether the goal may bound a largest eigenvalue from above, or a least one from below."""
    if not isinstance(goal, t.Compare) or goal.relation in ("==", "!="):
        return True
    terms = [each for each in monomials(normal(gap_of(goal))) if normal(extreme) in each[1]]
    return not terms or (min(terms, key=lambda x: len(x[1]))[0] < 0) == (extreme.name == "eigmax")


def _square(terms: "tuple[Expr, ...] | list[Expr]", *names: str) -> list[t.Apply]:
    """The applications of these forms to square matrices, each once."""
    found = (cast(t.Apply, x) for x in terms if head(x) in names)
    return list({normal(x): x for x in found if x.args[1] == x.args[-1]}.values())
