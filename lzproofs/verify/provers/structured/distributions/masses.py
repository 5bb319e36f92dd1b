"""Masses that are known to sum to 1: their total, and the chance of the first outcomes."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

from lzproofs.verify.kernel.functions import ONE
from lzproofs.verify.kernel.terms import Lambda, defined
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.structured.citations import citable
from lzproofs.verify.provers.structured.knowledge import FAR, Knowledge, Unshown
from lzproofs.verify.provers.structured.leads import Lead
from lzproofs.verify.provers.structured.normal_forms import heads, normal, replaced, subterms
from lzproofs.verify.provers.structured.question import Question
from lzproofs.verify.provers.structured.strategy import by_any_tactic
from lzproofs.verify.theories.expansion import expand


def without_totals(known: Knowledge, formula: Formula, depth: int) -> Theorem | None:
    """A variance, once expanded, has the total mass as a factor. It is replaced by 1."""
    if not isinstance(formula, t.Compare):
        return None
    for total in _totals(known):
        plain, own = normal(formula), normal(total)
        products = (x for x in t.walk(plain) if isinstance(x, t.Op) and x.name == "*")
        if any(own in x.args and "sum" in heads(replaced(x, own, ONE)) for x in products):
            with suppress(Refused):
                return _with_one_for(own, known, formula, depth)
            if depth < FAR:
                raise Unshown(formula)
    return None


def _with_one_for(total: Expr, known: Knowledge, formula: Formula, depth: int) -> Theorem:
    plain, unit = normal(formula), known.show(compare(total, "==", 1))
    template = replaced(plain, total, t.Var("□"))
    posed, same = known.search(defined(formula), depth), expand(formula, ())
    same = known.knowing(posed).detach(same, depth)
    inner = known.but(considered=(*known.considered, *subterms(formula)))
    simpler = t.substitute(template, {"□": ONE})
    if defined(simpler) != t.TRUE:
        before = infer.tautology(defined(plain), same)
        after = infer.substituted(before, replaced(defined(plain), total, t.Var("□")), {"□": unit})
        inner = inner.knowing(after)
    # `show` would first try it in floats, where an expanded variance loses all its digits.
    found = by_any_tactic(inner, simpler, depth)
    back = infer.substituted(found, template, {"□": infer.flipped(unit)})
    return infer.tautology(formula, same, back)


def first_outcomes(question: Question, terms: list[Expr]) -> Iterator[Lead]:
    parts = [x for x in terms if isinstance(x, t.Big) and not question.terms[x]]
    for p, q in combinations(_totals(question.known), 2) if parts else ():
        for part in (x for x in parts if p.high == q.high and (x.low, x.high) != (ONE, p.high)):
            k = part.high if part.low == ONE else question.normal(part.low - 1)
            if question.is_new("first outcomes", p, q, k):
                masses = {f"{x}()": Lambda(x, (y.index,), y.body) for x, y in (("p", p), ("q", q))}
                yield citable("variation-of-first-outcomes").at({"n": p.high, "k": k, **masses})


def _totals(known: Knowledge) -> Iterator[t.Big]:
    """The sums that are known to be 1."""
    for clause in known.clauses:
        match clause.conclusion:
            case t.Compare("==", t.Big(low=t.Num(1)) as total, t.Num(1)) if not clause.variables:
                yield total
