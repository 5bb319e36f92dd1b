"""Lemmas whose instances a pattern would miss, since papers write one term in many ways.

They are on a function at an average, a vector shrunk into a ball, and a sum over some entries.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product as pairs
from typing import cast

from lzproofs.verify.kernel.functions import ONE
from lzproofs.verify.kernel.ring import product
from lzproofs.verify.kernel.terms import Lambda
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr
from lzproofs.verify.provers.structured.citations import instance
from lzproofs.verify.provers.structured.leads import Lead
from lzproofs.verify.provers.structured.normal_forms import as_term, head, monomials
from lzproofs.verify.provers.structured.question import Question
from lzproofs.verify.provers.structured.sums import is_finite_sum
from lzproofs.verify.theories.polynomials import operands


def averaged(question: Question, terms: list[Expr]) -> Iterator[Lead]:
    """Jensen's inequality, for each way to read the argument as a weighted sum."""
    for call in terms:
        if not (isinstance(call, t.Call) and len(call.args) == 1):
            continue
        match list(monomials(question.normal(call.args[0]))):
            case [(c, factors)] if sums := [x for x in factors if isinstance(x, t.Big)]:
                function = Lambda("f", ("y",), t.Call(call.name, (t.Var("y"),)))
            case _:
                continue
        for big, shape in pairs(filter(is_finite_sum, sums), ("convex", "concave")):
            scale = as_term(c, [x for x in factors if x != big])
            for weight, point in _weighings(big.body):
                w, x = Lambda("w", (big.index,), weight), Lambda("x", (big.index,), point)
                values = {"a": big.low, "b": big.high, "c": scale}
                for lead in instance(question, f"jensen-{shape}-weights", function, w, x, **values):
                    if question.known.recall(lead.premises[1]):  # that f has this shape
                        yield lead


def _weighings(body: Expr) -> Iterator[tuple[Expr, Expr]]:
    factors = list(operands(body, "*"))
    yield ONE, body
    for k, factor in enumerate(factors if len(factors) > 1 else ()):
        yield product(factors[:k] + factors[k + 1 :]), factor


def shrunk(question: Question, terms: list[Expr]) -> Iterator[Lead]:
    """A vector times a factor that depends on its norm may be its projection onto a ball."""
    for term in (x for x in terms if isinstance(x, t.Apply) and x.name == "scale"):
        factor, vector, size = ONE, term, term.args[-1]
        while vector.name == "scale":
            factor, inner = product([factor, vector.args[0]]), vector.args[1]
            if t.Apply("norm", (inner, size)) in t.walk(factor):
                for other in _compared_with(question, term):
                    yield from instance(
                        question, "shrinking-nearer", n=size, c=factor, x=inner, y=other
                    )
            if not isinstance(inner, t.Apply):
                break
            vector = inner


def _compared_with(question: Question, vector: Expr) -> Iterator[Expr]:
    for term in list(question.by_head.get("subtract", ())):
        ends = list(t.children(term))[:2]
        if vector in ends and question.terms[term] < question.generation:
            yield cast(Expr, ends[ends[0] == vector])


def parts(question: Question, _: list[Expr]) -> Iterator[Lead]:
    """A sum over some of a vector's entries, against the sums over all of them."""
    sums = [
        x
        for x in question.by_head.get("sum", ())
        if isinstance(x, t.Big) and is_finite_sum(x) and question.terms[x] < question.generation
    ]
    if len({(x.low, x.high) for x in sums}) < 2:
        return
    sums = [x for x in sums if x == question.normal(x)]
    for part, whole in pairs(sums, [x for x in sums if x.low == ONE]):
        if (
            replace(part, high=whole.high) == whole
            and question.normal(whole.high - part.high) == ONE
        ):
            term = Lambda("f", (whole.index,), whole.body)
            yield from instance(question, "sum-last", term, a=ONE, b=whole.high)
        if (part.low, part.high) == (ONE, whole.high) or not _arrays(part) & _arrays(whole):
            continue
        ends = {"a": part.low, "b": part.high, "n": whole.high}
        if question.known.attempt(t.compare(part.high, "<=", whole.high)):
            for name, big in (("sum-in-parts", whole), ("square-of-part", part)):
                yield from instance(question, name, Lambda("f", (big.index,), big.body), **ends)


def _arrays(big: t.Big) -> set[t.Node]:
    """The vectors whose entries the sum runs through."""
    entries = (list(t.children(x)) for x in t.walk(big.body) if head(x) == "entry")
    return {array for array, index in entries if index == t.Var(big.index)}
