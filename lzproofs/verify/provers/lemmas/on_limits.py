"""Proofs of the lemmas on limits of sequences."""

from lzproofs.verify.kernel.terms import has_value
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, op
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.eventually import at_some
from lzproofs.verify.provers.derivation.schemas import schema
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.derivation.sequence_limits import every, for_large, past
from lzproofs.verify.provers.lemmas.limit_tactics import (
    a,
    c,
    d,
    from_start,
    i,
    m,
    n,
    premises_of,
    s,
    u,
    v,
)
from lzproofs.verify.provers.lemmas.tactics import assuming, call, cite, follows, inductively


@assuming
def limit_linear(scope: Scope, goal: Formula) -> Theorem:
    def within(inner: Scope, formula: Formula, r: Expr) -> Theorem:
        w = r / (op("abs", c) + op("abs", d) + 1)
        known = [inner.at(each, w) for each in premises_of(scope, t.ForAll)[:2]]

        def near(here: Scope, body: Formula, n: Expr) -> Theorem:
            text = """abs(x) < w and abs(y) < w and w*(abs(c) + abs(d) + 1) == r
                implies abs(c*x + d*y) < r"""
            small = schema(here, text, x=call("g", n) - u, y=call("h", n) - v, w=w, c=c, d=d, r=r)
            return follows(here, body, small, at=[n])

        return for_large(inner, formula, "n", [*known, past(inner, "n", m)], near)

    return every(scope, goal, within)


@assuming
def limit_order(scope: Scope, goal: Formula) -> Theorem:
    inner, w = scope.given(t.Not(goal)), (c * s - d) / (op("abs", c) + 1)
    known = [inner.at(premises_of(scope, t.ForAll)[0], w), past(inner, "n", m)]
    false = at_some(inner, "n", known, lambda here: follows(here, t.FALSE, at=[n]), integer=True)
    return infer.tautology(goal, infer.given(false, [t.Not(goal)]))


@assuming
def sequence_falling(scope: Scope, goal: Formula) -> Theorem:
    return inductively(scope, goal, a)


@assuming
def limit_zero(scope: Scope, goal: Formula) -> Theorem:
    weighted = call("h", i) * call("f", i) ** 2

    def chosen(outer: Scope, start: Expr) -> Theorem:
        first = t.substitute(weighted, {"i": start})
        outer = outer.knowing(follows(outer, has_value(first), at=[start]))

        def within(inner: Scope, formula: Formula, r: Expr) -> Theorem:
            def near(here: Scope, body: Formula, n: Expr) -> Theorem:
                falls = cite(here, "sequence-falling", f=("i", weighted), a=start, b=n)
                text = "y*x^2 <= w and y > abs(w)/r^2 and r > 0 implies abs(x - 0) < r"
                return schema(here, text, falls, x=call("f", n), y=call("h", n), w=first, r=r)

            large = inner.instance(premises_of(scope, t.ForAll)[0], op("abs", first) / r**2)
            return for_large(inner, formula, "n", [large, past(inner, "n", start)], near)

        return every(outer, goal, within)

    return from_start(scope, chosen)
