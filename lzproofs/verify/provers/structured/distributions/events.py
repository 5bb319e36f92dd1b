"""The chance of the first k outcomes, or of the others, under two laws on one range."""

from collections.abc import Iterator
from itertools import combinations

from lzproofs.verify.kernel.functions import ONE
from lzproofs.verify.kernel.terms import Lambda
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr
from lzproofs.verify.provers.structured.citations import citable
from lzproofs.verify.provers.structured.leads import Lead
from lzproofs.verify.provers.structured.question import Question


def first_outcomes(question: Question, terms: list[Expr]) -> Iterator[Lead]:
    parts = [x for x in terms if isinstance(x, t.Big) and not question.terms[x]]
    for p, q in combinations(_totals(question), 2) if parts else ():
        for part in (x for x in parts if p.high == q.high and (x.low, x.high) != (ONE, p.high)):
            k = part.high if part.low == ONE else question.normal(part.low - 1)
            if question.is_new("first outcomes", p, q, k):
                masses = {f"{x}()": Lambda(x, (y.index,), y.body) for x, y in (("p", p), ("q", q))}
                yield citable("variation-of-first-outcomes").at({"n": p.high, "k": k, **masses})


def _totals(question: Question) -> Iterator[t.Big]:
    """The sums that are known to be 1."""
    for clause in question.known.clauses:
        match clause.conclusion:
            case t.Compare("==", t.Big(low=t.Num(1)) as total, t.Num(1)) if not clause.variables:
                yield total
