"""Theorems about a sequence that looks its first terms up in a table."""

from collections.abc import Callable, Sequence
from typing import cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.functions import whole
from lzproofs.verify.kernel.terms import defined, has_value
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.refuters.structured.witnesses import Table

TERM = t.Var("□term")
Prove = Callable[..., Theorem]
"""It is given a goal, and any theorems that may help."""


def _rule(table: Table, indices: Sequence[t.Expr], array: Theorem) -> Theorem:
    """Where the table gives its value, that it has one only at integers, and what its tail is.

    `array` says that the table has a value.
    """
    call, term = t.Call(table.name, tuple(indices)), table.at(table.places(indices))
    equation = infer.at(logic.assume(table.definitions()[0].equation()), *indices)
    integral = t.all_of(map(whole, indices))
    early = [t.compare(indices[0], "<=", table.box[0][1])] if table.tail else []
    rules = [t.Implies(t.all_of([integral, *early]), t.compare(call, "==", TERM))]
    rules.append(t.Implies(has_value(call), integral))
    if table.tail:
        tail = t.substitute(table.tail, dict(zip(table.parameters, indices, strict=True)))
        late = t.all_of([integral, t.compare(indices[0], ">", table.box[0][1]), defined(tail)])
        rules.append(t.Implies(late, t.compare(call, "==", tail)))
    # The solver is spared the look-up, whose arithmetic on integers can take it very long.
    premises = [infer.with_holes(each.conclusion, {term: TERM}) for each in (equation, array)]
    general = infer.linear(t.Implies(t.all_of(premises), t.all_of(rules)))
    special = infer.unconditional(logic.instance(general, ((TERM.name, term),), ()))
    posed = infer.linear(defined(term), array)
    found = t.substitute(t.all_of(rules), {TERM.name: term})
    return infer.tautology(found, special, posed, equation, array)


def _listed(table: Table, indices: Sequence[t.Expr], array: Theorem) -> Theorem:
    """Where the table gives its value, that is of the sequence's sort."""
    rule = _rule(table, indices, array)
    case = cast(t.Implies, t.conjuncts(rule.conclusion)[0])
    equation = infer.tautology(case.conclusion, rule, logic.assume(case.premise))
    template = whole(TERM) if table.integer else has_value(TERM)
    start = infer.linear(t.substitute(template, {TERM.name: infer.sides(equation)[1]}), array)
    value = infer.substituted(start, template, {TERM.name: infer.flipped(equation)})
    return infer.given(value, [case.premise])


def sort(table: Table, goal: t.Formula, array: Theorem, prove: Prove) -> list[Theorem]:
    """The goal `is_sequence`, and the formula for any tail."""
    every = cast(t.ForAll, goal)
    indices = [t.Var(each.name) for each in every.variables]
    facts, found = [_rule(table, indices, array), _listed(table, indices, array)], []
    if table.tail:
        found.append(_tail(table, array, prove))
        there, end = infer.at(found[0], *indices), table.box[0][1]
        equation = cast(t.Implies, cast(t.Implies, there.conclusion).conclusion).conclusion
        call = cast(t.Compare, equation).left
        value = whole(call) if table.integer else has_value(call)
        sides = t.Or((t.compare(indices[0], "<=", end), t.compare(indices[0], ">", end)))
        facts += there, infer.linear(t.And((sides, t.Implies(equation, value))))
    return [logic.generalise(infer.tautology(every.body, *facts), every.variables), *found]


def _tail(table: Table, array: Theorem, prove: Prove) -> Theorem:
    """Past the table each term equals its formula. That may use earlier ones: hence induction."""
    assert table.tail
    (index,), end = map(t.Var, table.parameters), table.box[0][1]
    earlier, variable = t.Var(index.name + "'"), t.Variable(index.name, True)
    equation = t.compare(t.Call(table.name, (index,)), "==", table.tail)
    step = logic.induction(equation, index.name, t.expression(end + 1))
    principle = cast(t.Implies, step.conclusion)
    inductive = cast(t.Implies, cast(t.ForAll, principle.premise).body)
    reached, before = given = list(map(logic.assume, t.conjuncts(inductive.premise)))
    integral = logic.assume(whole(index))
    exists = t.Implies(t.compare(earlier, "<", index), has_value(t.Call(table.name, (earlier,))))
    cases = (_listed(table, [earlier], array), infer.at(before, earlier))
    each = infer.linear(exists, *cases, logic.assume(whole(earlier)))
    every = logic.generalise(each, (t.Variable(earlier.name, True),))
    posed = prove(defined(table.tail), every, reached, integral)
    late = infer.linear(t.compare(index, ">", end), reached)
    holds = infer.tautology(equation, _rule(table, [index], array), posed, late, integral)
    holds = logic.generalise(infer.given(holds, [x.conclusion for x in given]), (variable,))
    there = infer.at(infer.tautology(principle.conclusion, step, holds), index)
    past = infer.linear(t.Implies(late.conclusion, reached.conclusion), integral)
    found = infer.tautology(t.Implies(late.conclusion, equation), there, past, integral)
    return logic.generalise(found, (variable,))


def same(table: Table, first: t.Call, second: t.Call, array: Theorem, *given: Theorem) -> Theorem:
    """That two terms with one place in the table are equal."""

    def looked_up(call: t.Call) -> Theorem:
        rule = _rule(table, call.args, array)
        value = cast(t.Implies, t.conjuncts(rule.conclusion)[0])
        return infer.tautology(value.conclusion, rule, infer.linear(value.premise, *given))

    pairs = enumerate(zip(table.places(first.args), table.places(second.args), strict=True))
    equations = {f"□{k}": infer.linear(t.compare(a, "==", b), *given) for k, (a, b) in pairs}
    template = t.compare(first, "==", table.at(list(map(t.Var, equations))))
    moved = infer.substituted(looked_up(first), template, equations)
    return infer.chained(moved, infer.flipped(looked_up(second)))
