"""Theorems about a sequence that looks its terms up in a table."""

from collections.abc import Sequence
from typing import cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.functions import whole
from lzproofs.verify.kernel.terms import has_value
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.refuters.structured.witnesses import Table

TERM = t.Var("□term")


def _rule(table: Table, indices: Sequence[t.Expr], known: Sequence[Theorem]) -> Theorem:
    """Where the table gives its value, and that it has one only at integers.

    `known` says that the table's array has a value.
    """
    call, term = t.Call(table.name, tuple(indices)), table.at(table.places(indices))
    equation = infer.at(logic.assume(table.definitions()[0].equation()), *indices)
    integral = t.all_of(map(whole, indices))
    early = [t.compare(indices[0], "<=", table.box[0][1])] if table.tail else []
    value = t.Implies(t.all_of([integral, *early]), t.compare(call, "==", TERM))
    rule = t.And((value, t.Implies(has_value(call), integral)))
    # The solver is spared the look-up, whose arithmetic on integers can take it very long.
    premises = [infer.with_holes(each.conclusion, {term: TERM}) for each in (equation, known[0])]
    general = infer.linear(t.Implies(t.all_of(premises), rule))
    special = infer.unconditional(logic.instance(general, ((TERM.name, term),), ()))
    posed = infer.linear(t.all_of(infer.needs(term)), *known)
    return infer.tautology(
        t.substitute(rule, {TERM.name: term}), special, posed, equation, known[0]
    )


def sort(table: Table, goal: t.Formula, array: Theorem) -> Theorem:
    """The goal `is_sequence`."""
    every = cast(t.ForAll, goal)
    indices = [t.Var(each.name) for each in every.variables]
    call, term = t.Call(table.name, tuple(indices)), table.at(table.places(indices))
    integral = t.all_of(map(whole, indices))
    rule = _rule(table, indices, [array])
    equation = infer.tautology(
        t.compare(call, "==", term), rule, *map(logic.assume, t.conjuncts(integral))
    )
    template = whole(TERM) if table.integer else has_value(TERM)
    start = infer.linear(t.substitute(template, {TERM.name: term}), array)
    value = infer.substituted(start, template, {TERM.name: infer.flipped(equation)})
    body = infer.tautology(every.body, rule, infer.given(value, t.conjuncts(integral)))
    return logic.generalise(body, every.variables)


def same(table: Table, first: t.Call, second: t.Call, known: Sequence[Theorem]) -> Theorem:
    """That two terms with one place in the table are equal."""

    def looked_up(call: t.Call) -> Theorem:
        rule = _rule(table, call.args, known)
        value = cast(t.Implies, t.conjuncts(rule.conclusion)[0])
        return infer.tautology(value.conclusion, rule, infer.linear(value.premise, *known))

    pairs = zip(table.places(first.args), table.places(second.args), strict=True)
    equations = {
        f"□{k}": infer.linear(t.compare(a, "==", b), *known) for k, (a, b) in enumerate(pairs)
    }
    template = t.compare(first, "==", table.at(list(map(t.Var, equations))))
    moved = infer.substituted(looked_up(first), template, equations)
    return infer.chained(moved, infer.flipped(looked_up(second)))
