"""Weights that a recursion keeps positive. If it divides by their total, only that defines them."""

from collections.abc import Iterator
from contextlib import suppress
from typing import cast

from lzproofs.verify.kernel.functions import ONE
from lzproofs.verify.kernel.terms import for_all, has_value, implies
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.structured.existence import by_its_body
from lzproofs.verify.provers.structured.inducting import induct
from lzproofs.verify.provers.structured.knowledge import NEAR, Knowledge
from lzproofs.verify.provers.structured.normal_forms import heads
from lzproofs.verify.theories.unfolding import row_of, unguarded

SHARE = 0.3  # of the time that is left, for each recursion


def with_positive_weights(known: Knowledge) -> Knowledge:
    for function in known.run.functions.values():
        k, *others = map(t.Var, function.parameters)
        for start, size in _starts(function.name, k, unguarded(function.body)):
            if known.names.issuperset(each.name for each in others):
                with suppress(Refused), known.run.within(SHARE * known.run.seconds_left()):
                    known = known.knowing(_invariant(known, function.name, others, start, size))
    return known


def _starts(name: str, k: t.Var, body: Expr) -> Iterator[tuple[Expr, Expr]]:
    """The first index and the size, if the recursion multiplies each entry of a vector."""
    recursive = any(isinstance(x, t.Call) and x.name == name for x in t.walk(body))
    if not (recursive and heads(body) & {"exp", "softmax", "hadamard"}):
        return
    for case in (each for each in t.walk(body) if isinstance(each, t.If)):
        match case.condition, case.then:
            case t.Compare("==", index, t.Num() as start), first if index == k:
                sizes = (x.args[0] for x in t.walk(body) if getattr(x, "kind", "") == "vec")  # type: ignore[attr-defined]
                if isinstance(first, t.Apply) and (found := row_of(first)):
                    sizes = (t.substitute(each, found[1]) for each in found[0].result[-1:])
                if size := next(sizes, None):
                    yield start, size


def _invariant(known: Knowledge, name: str, others: list, start: Expr, size: Expr) -> Theorem:
    k, i = (t.Var(known.fresh(each)) for each in "ki")
    weights = t.Call(name, (k, *others))
    entries = [compare(ONE, "<=", i), compare(i, "<=", size)]
    positive = compare(t.Apply("entry", (weights, i)), ">", 0)
    parts = [has_value(weights), for_all([t.Variable(i.name, True)], implies(entries, positive))]
    inner = known.but(tried=known.tried | {name, "invariant", "induction"})
    law = compare(t.Apply("distribution", (weights, size)), "==", 1)

    def prove(there: Knowledge, formula: Formula) -> Theorem:
        posed, *rest = t.conjuncts(formula)
        facts = [by_its_body(there, cast(t.Call, cast(t.Compare, posed).left), NEAR)]
        for each in rest:
            facts.append(there.knowing(*facts).search(each, NEAR))
        return infer.tautology(formula, *facts)

    def for_every_round(formula: Formula) -> Theorem:
        every = for_all([t.Variable(k.name, True)], t.Implies(compare(k, ">=", start), formula))
        return inner.introducing(
            every, lambda there, x: induct(there, x, there.fixed[-1].name, start, prove, prove)
        )

    if heads(known.run.functions[name].body) & {"sum", "softmax", "dot"}:
        with suppress(Refused):
            return for_every_round(t.all_of([*parts, law]))
    return for_every_round(t.all_of(parts))
