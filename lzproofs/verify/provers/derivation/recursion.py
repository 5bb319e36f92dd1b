"""Where a defined function has a value: by induction on the argument that its recursion lowers."""

from collections.abc import Iterable
from contextlib import suppress
from functools import reduce
from typing import cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.functions import whole
from lzproofs.verify.kernel.terms import defined, for_all, has_value, implies
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.statement import Definition
from lzproofs.verify.language.tree import Expr, Formula, compare
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.solver.session import Session
from lzproofs.verify.provers.symbolic.domain import covered
from lzproofs.verify.provers.symbolic.surroundings import whole_parameters


def learn_domains(session: Session, facts: Iterable[Theorem], uses: Formula) -> None:
    """Tell the session where each function has a value, as far as that can be shown.

    `facts` are the statement's hypotheses, and `uses` has the calls that will be asked about.
    """
    facts = list(facts)
    lasting = [each for each in facts if not t.free_variables(each.conclusion)]
    session.background |= frozenset().union(*(each.assumptions for each in lasting))
    uses = t.And((uses, *(each.conclusion for each in facts)))
    # Any call may be whole, and so may any variable that is somewhere said to be.
    hopeful = {f"{name}()" for name in (*session.definitions, *session.sequences)}
    said = (each for each in t.walk(uses) if isinstance(each, t.Compare))
    hopeful |= {x.name for each in said if isinstance(x := each.left, t.Var) and each == whole(x)}
    integers = whole_parameters(session.definitions.values(), uses, hopeful)
    for definition in session.definitions.values():
        if definition.name not in session.domains:
            about = [each.conclusion for each in facts if _bounds_only(each.conclusion, definition)]
            sorts = [whole(t.Var(p)) for p in sorted(integers[definition.name])]
            scope = Scope.empty(session).knowing(*lasting, tell=True)
            with suppress(Refused):
                session.domains[definition.name] = [_domain(scope, definition, [*sorts, *about])]


def _bounds_only(formula: Formula, definition: Definition) -> bool:
    """Whether it is about the statement's variables that the definition takes as parameters."""
    names = t.free_variables(formula)
    calls = {each.name for each in t.walk(formula) if isinstance(each, t.Call)}
    return bool(names) and names <= set(definition.parameters) and definition.name not in calls


def _domain(scope: Scope, definition: Definition, premises: list[Formula]) -> Theorem:
    """For all arguments that meet the premises, and to which a case applies, it has a value."""
    parameters, body = definition.parameters, definition.body
    call, session = t.Call(definition.name, tuple(map(t.Var, parameters))), scope.session
    variables, premises = tuple(map(t.Variable, parameters)), [*premises, covered(body)]
    calls = [c for c in t.walk(body) if isinstance(c, t.Call) and c.name == definition.name]

    def has_one(inner: Scope) -> Theorem:
        equation = infer.at(logic.assume(session.function(definition.name).equation()), *call.args)
        return infer.linear(has_value(call), equation, inner.show(defined(body)))

    if not calls:
        inner = scope.over(*variables).given(*premises)
        return logic.generalise(_implied(has_one(inner), premises), variables)
    # At most k steps above the lowest point at which it recurs, it has a value.
    k = t.Var(t.fresh_name("k", parameters))
    height = call.args[definition.decreasing] - _floor_of(definition, calls)
    bounded = [*premises, compare(height, "<=", k)]
    formula = for_all(variables, implies(bounded, has_value(call)))
    principle = cast(
        t.Implies, (step := logic.induction(formula, k.name, t.expression(0))).conclusion
    )
    inductive = cast(t.Implies, cast(t.ForAll, principle.premise).body)
    outer = scope.over(counter := t.Variable(k.name, True)).given(inductive.premise)
    positive, before = compare(k, ">=", 1), outer.theorems[-1]
    earlier = outer.given(positive).at(before, k - 1)
    hypothesis = logic.generalise(infer.given(infer.at(earlier, *call.args), [positive]), variables)
    background = session.background
    session.domains[definition.name], session.background = [hypothesis], background | outer.assumed
    try:
        inner = Scope(scope.facts, scope.theorems, outer.assumed, (), None)
        inner = inner.knowing(outer.show(whole(k))).over(*variables).given(*bounded)
        theorem = logic.generalise(_implied(has_one(inner), bounded), variables)
    finally:
        session.background = background
        session.domains.pop(definition.name)
        session.theorems.clear()  # They may rest on the induction hypothesis.
    theorem = infer.given(theorem, t.conjuncts(inductive.premise))
    every = infer.tautology(principle.conclusion, step, logic.generalise(theorem, (counter,)))
    inner = scope.over(*variables).given(*premises)
    reach = inner.at(every, t.op("ceil", t.op("abs", height)))
    return logic.generalise(_implied(inner.at(reach, *call.args), premises), variables)


def _implied(theorem: Theorem, premises: list[Formula]) -> Theorem:
    return infer.given(theorem, t.conjuncts(t.And(tuple(premises))))


def _floor_of(definition: Definition, calls: list[t.Call]) -> Expr:
    """A term that stays put in the recursion, and lies below where it makes any call."""
    x, places = (
        t.Var(definition.parameters[definition.decreasing]),
        enumerate(definition.parameters),
    )
    still = {p for i, p in places if all(each.args[i] == t.Var(p) for each in calls)}
    ends = [
        end
        for each in t.walk(definition.body)
        if isinstance(each, t.Compare)
        for side, end in ((each.left, each.right), (each.right, each.left))
        if side == x and t.free_variables(end) <= still and defined(end) == t.TRUE
    ]
    return reduce(lambda a, b: t.op("min", a, b), dict.fromkeys(ends or [t.expression(0)])) - 1
