"""The search for a proof in analysis: logic, cases, closed forms, and estimates of one binder."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.terms import defined, has_value, standard
from lzproofs.verify.kernel.theorems import Refused, Theorem, require
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation import leaves
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.solver.facts import Facts
from lzproofs.verify.provers.structured.analysis import (
    comparing,
    functions,
    goals,
    remainders,
    values,
)
from lzproofs.verify.provers.structured.analysis.goals import likely, plausible
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.theories import computing, quadrature  # noqa: F401 (for integrals)

Method = Callable[[], Theorem]
MAX_CASES, MAX_DEPTH = 6, 40  # within one another


def from_facts(scope: Scope, formula: Formula) -> Theorem:
    """It also knows the hypotheses with closed forms in place of their binders."""
    for fact in [each for each in scope.known if isinstance(each, t.Compare)]:
        if goals.is_analytic(fact) and fact.left != fact.right:
            with suppress(Refused, goals.Undecided), goals.share(scope, 0.3):
                scope = scope.knowing(infer.linear(defined(fact), scope.known[fact]))
                same = values.evaluated(scope, fact.left - fact.right)
                easier = compare(infer.sides(same)[1], fact.relation, 0)
                scope = scope.knowing(infer.linear(easier, same, scope.known[fact]), tell=True)
    return prove(scope, formula)


def prove(scope: Scope, formula: Formula) -> Theorem:
    scope.session.seconds_left()
    if formula == t.TRUE:
        return infer.tautology(formula)
    if standard(formula) in scope.known:
        return infer.tautology(formula, scope.known[standard(formula)])
    known = goals.memory(scope, "shown").setdefault(standard(formula), [])
    for each in known:
        if not scope.foreign(each):
            return infer.tautology(formula, each)
    open_goals = goals.memory(scope, "open")
    require((scope.facts, formula) not in open_goals and len(open_goals) < MAX_DEPTH, "a circle")
    failed, key = goals.memory(scope, "failed"), (formula, frozenset(scope.known))
    require(key not in failed, "it was not shown before")
    open_goals[scope.facts, formula] = None
    try:
        known.append(_with_cases(scope, formula))
    except Refused:
        failed[key] = None
        raise
    finally:
        del open_goals[scope.facts, formula]
    return known[-1]


def _with_cases(scope: Scope, formula: Formula) -> Theorem:
    while True:
        try:
            return _by_form(scope, formula)
        except goals.Undecided as undecided:
            term = undecided.term
        goals.memory(scope, "cases").setdefault(term, []).append(scope.assumed)
        under_way = goals.memory(scope, "splits")
        if len(under_way) < MAX_CASES and t.free_variables(
            term
        ) <= scope.variables | t.free_variables(formula):
            under_way[term] = None
            try:
                with suppress(Refused):
                    found = _by_sign(scope, formula, term)
                    goals.memory(scope, "cases")[term].remove(scope.assumed)
                    return found
            finally:
                under_way.pop(term, None)


def _by_sign(scope: Scope, formula: Formula, term: Expr) -> Theorem:
    if (
        len(t.free_variables(term)) > 1
        and al.polynomial(term, min(t.free_variables(term)))
        and all(isinstance(e, t.Var) for e in al.atoms(term))
    ):
        d = t.Var(scope.fresh("d", formula))
        if root := _root(
            inner := scope.given(compare(term, "==", d)), term - d, formula, plain=True
        ):
            general = _substituting(inner, formula, root, partial(_by_sign, term=d))
            return goals.discharged(scope, logic.instance(general, ((d.name, term),), ()))
    found = [prove(scope, defined(term))]
    for case in (compare(term, relation, 0) for relation in (">", "<", "==")):
        if scope.facts.holds(opposite := t.negate(case)):
            found.append(scope.knowing(found[0]).show(opposite))
            continue
        if case.relation == "<" and remainders.has_arrays(term):
            with suppress(Refused):
                found.append(likely(scope, opposite))
                continue
        inner = scope.given(case)
        root = _root(inner, term, formula) if case.relation == "==" else None
        theorem = _substituting(inner, formula, root, prove) if root else prove(inner, formula)
        found.append(infer.given(theorem, [case]))
    return infer.linear(formula, *found)


def _substituting(
    scope: Scope, formula: Formula, root: Theorem, by: Callable[..., Theorem]
) -> Theorem:
    """The formula, from the same with a variable's value in its place."""
    x, value = infer.sides(root)
    name, known = cast(t.Var, x).name, scope.substituting(root)
    others = (each for each in scope.facts.hypotheses if name not in t.free_variables(each))
    inner = scope.knowing(root)
    inner.facts = Facts.of(scope.session, others, scope.facts.integers)
    inner = inner.knowing(*known.theorems[len(scope.theorems) + 1 :], tell=True)
    there = by(inner, t.substitute(formula, {name: value}))
    return infer.substituted(there, formula, {name: infer.flipped(root)})


def _root(scope: Scope, term: Expr, formula: Formula, plain: bool = False) -> Theorem | None:
    """The value of a variable in which the term, which is 0, is linear. Rare variables first."""
    names = [each.name for each in t.walk(formula) if isinstance(each, t.Var)]
    for name in sorted(
        t.free_variables(term) & t.free_variables(formula), key=lambda x: (names.count(x), x)
    ):
        found = al.polynomial(term, name) or {}
        if max(found, default=0) != 1 or (
            plain and (name in scope.facts.integers or len(scope.facts.bounds(name)) > 1)
        ):
            continue
        if isinstance(found[1], t.Num) or (not plain and scope.facts.sign(found[1])):
            value = al.cancel(-found.get(0, al.ZERO) / found[1])
            return scope.show(compare(t.Var(name), "==", value))
    return None


def _by_form(scope: Scope, formula: Formula) -> Theorem:
    if isinstance(formula, t.Not) and isinstance(formula.part, t.ForAll):
        return comparing.at_some_point(scope, formula.part)
    if not (goals.is_analytic(formula) or functions.calls(scope, formula)):
        if goals.binders(formula) and not t.free_variables(formula):
            with suppress(Refused):
                return _computed(scope, formula)
        return remainders.scalar(scope, formula)
    with suppress(Refused):
        return leaves.at_once(scope, formula, ())
    return goals.first(_methods(scope, formula), formula)


def _methods(scope: Scope, formula: Formula) -> Iterator[Method]:
    def by(*parts: Formula) -> Method:
        return lambda: infer.linear(formula, *(likely(scope, each) for each in parts))

    quantified = any(isinstance(each, t.ForAll) for each in t.walk(formula))
    if not (t.free_variables(formula) or quantified):
        yield partial(_computed, scope, formula)
    match formula:
        case t.And():
            yield partial(_in_turn, scope, formula)
        case t.Implies(premise, conclusion):
            yield partial(_under, scope, formula, premise, conclusion)
            yield by(t.Not(premise))
        case t.ForAll():
            yield partial(scope.for_all, formula, prove)
        case t.Or((one, *others)):
            yield from map(by, formula.parts)
            yield partial(
                _under, scope, formula, t.Not(one), t.Or(tuple(others)) if others[1:] else others[0]
            )
        case t.Not(t.Compare("==", t.Binder() as node, other)) if node == other:
            yield partial(values.has_none, scope, node)
        case t.Not(t.And(parts)):
            yield from (
                by(t.Not(each)) for each in sorted(parts, key=lambda p: plausible(scope, p, True))
            )
        case t.Not(t.Or(parts)):
            yield by(*map(t.Not, parts))
        case t.Not(t.Implies(premise, conclusion)):
            yield by(premise, t.Not(conclusion))
        case t.Not(part):
            yield by(t.negate(part))
        case t.Compare("==", t.Big() | t.Binder() as node, other) if node == other:
            yield partial(values.exists, scope, node)
        case t.Compare("==", t.Call() as call, other) if call == other:
            posed = t.all_of(map(defined, call.args))
            yield lambda: scope.knowing(prove(scope, posed)).show(formula)
        case t.Compare("==", left, right) if left == right:
            yield partial(goals.itself, scope, left)
        case t.Compare():
            yield partial(comparing.comparison, scope, formula)


def _computed(scope: Scope, formula: Formula) -> Theorem:
    if isinstance(formula, t.Compare) and formula != has_value(formula.left):
        require(formula.relation != "==", "balls cannot show an equation")
    with infer.spending(seconds=min(0.5, scope.session.seconds_left()), terms=100_000):
        return infer.tautology(formula, computing.compute(formula, (), scope.session.functions))


def _in_turn(scope: Scope, formula: t.And) -> Theorem:
    found: list[Theorem] = []
    for part in t.conjuncts(formula):
        found.append(prove(scope.knowing(*found), part))
    return infer.tautology(formula, *found)


def _under(scope: Scope, formula: Formula, premise: Formula, conclusion: Formula) -> Theorem:
    inner = scope.given(premise)
    for theorem in scope.attempt(t.Not(premise)) if not goals.is_analytic(premise) else ():
        return infer.tautology(formula, theorem)
    return infer.tautology(formula, infer.given(prove(inner, conclusion), t.conjuncts(premise)))
