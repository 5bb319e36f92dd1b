"""Showing that a formula is true, or false, at a large value of the variable."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.functions import whole
from lzproofs.verify.kernel.growth import Expansion
from lzproofs.verify.kernel.intervals import ALLOWED
from lzproofs.verify.kernel.terms import defined, has_value, standard
from lzproofs.verify.kernel.theorems import Refused, Theorem, require
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.printing import to_text
from lzproofs.verify.language.tree import Expr, Formula, compare
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.scope import QUICK, SOLVER
from lzproofs.verify.provers.orders import dominance, paths, series_values, values
from lzproofs.verify.provers.orders.tail import Tail, Undecided

Method = Callable[[], Theorem]


def holds(tail: Tail, formula: Formula) -> Theorem:
    if formula in tail.implied:
        return _at_once(formula, [tail.implied[formula]])
    for method in _methods(tail, formula):
        try:
            found = method()
            if isinstance(formula, t.Not) and isinstance(formula.part, t.Compare):
                tail.constants.denied = formula.part
            return found
        except Undecided as undecided:
            with suppress(Refused):
                return _by_cases(tail, undecided.condition, formula)
        except Refused:
            continue
    raise Refused(f"could not show {to_text(formula)}")


def _at_once(formula: Formula, using: list[Theorem]) -> Theorem:
    stated = {part for each in using for part in t.conjuncts(each.conclusion)}
    same = stated.issuperset(t.conjuncts(formula))
    return (infer.tautology if same else infer.linear)(formula, *using)


def _methods(tail: Tail, formula: Formula) -> Iterator[Method]:
    def by(*parts: Formula) -> Method:
        return lambda: infer.tautology(formula, *map(tail.holds, parts))

    if not tail.moves(formula) and (method := dominance.method(tail.constants, formula)):
        yield method
        return
    match formula:
        case t.And():
            yield partial(_all, tail, formula)
        case t.Or(parts):
            yield from map(by, parts)
            yield partial(pointwise, tail, formula)
        case t.Implies(premise, conclusion):
            yield by(t.Not(premise))
            yield by(premise, conclusion)
            yield lambda: _under(tail, premise, conclusion)
        case t.ForAll():
            yield partial(_for_all, tail, formula)
        case t.Compare():
            yield from _comparison(tail, formula)
        case t.Not(t.Not(part)):
            yield by(part)
        case t.Not(t.And(parts)):
            yield from (by(t.Not(each)) for each in parts)
        case t.Not(t.Or(parts)):
            yield by(*map(t.Not, parts))
        case t.Not(t.Implies(premise, conclusion)):
            yield by(premise, t.Not(conclusion))
        case t.Not(t.ForAll() as every):
            yield from (partial(_fails_at, tail, every, e) for e in paths.members(tail, every))
        case t.Not(t.Compare() as comparison):
            yield from _denial(tail, comparison)


def _all(tail: Tail, formula: t.And) -> Theorem:
    """The last parts first: in a formula's conditions, those are the outer ones."""
    found = [tail.implied.get(each) or tail.holds(each) for each in t.conjuncts(formula)[::-1]]
    return _at_once(formula, found)


def _under(tail: Tail, premise: Formula, conclusion: Formula) -> Theorem:
    inner = tail.assuming(premise)
    found = tail.leave(inner, inner.holds(conclusion), premise)
    return infer.tautology(t.Implies(premise, conclusion), found)


def _by_cases(tail: Tail, condition: Formula, formula: Formula) -> Theorem:
    require(tail.splits and {condition, t.Not(condition)}.isdisjoint(tail.given), "no new case")
    cases = []
    for case in (condition, t.Not(condition)):
        inner = tail.assuming(case)
        inner.splits -= 1
        cases.append(tail.leave(inner, inner.holds(formula), case))
    return infer.tautology(formula, *cases)


def _for_all(tail: Tail, formula: t.ForAll) -> Theorem:
    for part, theorem in tail.implied.items():
        if isinstance(part, t.ForAll) and standard(part) == standard(formula):
            return infer.tautology(formula, theorem)
    new = tuple(t.Variable(tail.constants.fresh(v.name), v.integer) for v in formula.variables)
    pairs = zip(formula.variables, new, strict=True)
    body = t.substitute(formula.body, {old.name: t.Var(each.name) for old, each in pairs})
    conclusion, premises = body, list[Formula]()
    while isinstance(conclusion, t.Implies):
        premises, conclusion = [*premises, conclusion.premise], conclusion.conclusion
    inner = tail.assuming(*premises, over=new)
    found = infer.tautology(body, tail.leave(inner, inner.holds(conclusion), *premises))
    return infer.tautology(formula, logic.generalise(found, new))


def _fails_at(tail: Tail, every: t.ForAll, terms: tuple[Expr, ...]) -> Theorem:
    step = logic.specialise(every, terms)
    implication = cast(t.Implies, step.conclusion)
    sorts = t.all_of(t.conjuncts(implication.premise)[1:])
    found = tail.holds(sorts), tail.holds(t.Not(implication.conclusion))
    tail.constants.places |= {v.name: e for v, e in zip(every.variables, terms, strict=True)}
    tail.constants.reached.append((tail, implication.conclusion))
    return infer.tautology(t.Not(every), step, *found)


def _comparison(tail: Tail, formula: t.Compare) -> Iterator[Method]:
    left, relation, right = formula.left, formula.relation, formula.right
    if formula == whole(left):
        yield partial(values.is_whole, tail, left)
    elif formula == has_value(left):
        if isinstance(left, t.Big) and not t.free_variables(left).isdisjoint(tail.indices):
            yield partial(values.at_a_large_index, tail, formula)
        yield partial(values.has_a_value, tail, left)
    elif method := dominance.with_open_constant(tail, formula, True):
        yield method
    elif not tail.moves(formula):
        yield partial(_of_parameters, tail, formula)
    else:
        if method := series_values.method(tail, formula):
            yield method
        indexed = not t.free_variables(formula).isdisjoint(tail.indices)
        if indexed:
            yield partial(pointwise, tail, formula, QUICK)
            yield partial(values.at_a_large_index, tail, formula)
        gap = left if right == t.expression(0) else left - right
        side = None
        with suppress(Refused):
            side = tail.ask(gap, Expansion.sign)
        if side is None or side in ALLOWED[relation]:
            yield lambda: infer.linear(formula, tail.sign(gap))
            if indexed and relation not in ("==", "!="):
                yield partial(_at_worst, tail, formula, gap)
            yield partial(pointwise, tail, formula)


def _at_worst(tail: Tail, formula: t.Compare, gap: Expr) -> Theorem:
    """It holds at one end of an index's range, and the gap is least there."""
    name, relation = min(t.free_variables(formula) & tail.indices), formula.relation
    for bound in tail.scope().facts.bounds(name):
        if t.free_variables(bound.value).isdisjoint(tail.indices):
            with suppress(Refused):
                worst = t.substitute(gap, {name: bound.value})
                there = tail.holds(compare(worst, relation, 0))
                less = pointwise(tail, compare(gap, relation[0] + "=", worst), SOLVER)
                text = f"x {relation[0]}= y {relation} 0 implies x {relation} 0"
                return infer.linear(formula, tail.algebra(text, there, less, x=gap, y=worst))
    raise Refused("no end is the worst")


def _of_parameters(tail: Tail, formula: t.Compare) -> Theorem:
    try:
        return pointwise(tail, formula)
    except Refused:
        if not tail.constants.settle(formula.left - formula.right):
            raise
    return pointwise(tail, formula)


def pointwise(tail: Tail, formula: Formula, effort: int | None = None) -> Theorem:
    """By the provers that know nothing of limits. They try hard only in a patient attempt."""
    effort = tail.constants.patience.effort if effort is None else effort
    posed = [tail.holds(defined(formula))] if isinstance(formula, t.Compare) else []
    scope = tail.far_scope(*posed) if tail.moves(formula) else tail.scope(*posed)
    if isinstance(formula, t.Compare):
        require(not scope.facts.evident(t.negate(formula)), "it is false")
        if formula.relation == "==":
            with suppress(Refused):
                return infer.linear(formula, scope.simplified(formula.left - formula.right))
    return scope.show(formula, effort=effort)


def _denial(tail: Tail, formula: t.Compare) -> Iterator[Method]:
    """A comparison is false if the opposite one is true, or if a side has no value."""
    goal, left = t.Not(formula), formula.left
    if formula == has_value(left) and isinstance(left, t.Big):
        yield partial(values.has_no_value, tail, left)
        return
    if method := dominance.with_open_constant(tail, formula, False):
        yield method
        return
    if formula != has_value(left):
        yield lambda: infer.linear(goal, tail.holds(t.negate(formula)))
    if formula not in infer.needs(formula) and not tail.attempt(defined(formula)):
        yield lambda: infer.linear(goal, tail.holds(t.Not(defined(formula))))
