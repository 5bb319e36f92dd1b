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


def learn_domains(session: Session, facts: Iterable[Theorem], uses: Formula) -> None:
    """Tell the session where each function has a value, as far as that can be shown.

    `facts` are the statement's hypotheses, and `uses` has the calls that will be asked about.
    """
    facts = list(facts)
    lasting = [each for each in facts if not t.free_variables(each.conclusion)]
    session.background |= frozenset().union(*(each.assumptions for each in lasting))
    integers = _whole_parameters(session, t.And((uses, *(each.conclusion for each in facts))))
    for definition in session.definitions.values():
        if definition.name not in session.domains:
            about = [each.conclusion for each in facts if _bounds_only(each.conclusion, definition)]
            sorts = [
                whole(t.Var(p)) for p in definition.parameters if (definition.name, p) in integers
            ]
            scope = Scope.empty(session).knowing(*lasting, tell=True)
            with suppress(Refused):
                session.domains[definition.name] = [_domain(scope, definition, [*sorts, *about])]


def _bounds_only(formula: Formula, definition: Definition) -> bool:
    """Whether it is about the statement's variables that the definition takes as parameters."""
    names = t.free_variables(formula)
    calls = {each.name for each in t.walk(formula) if isinstance(each, t.Call)}
    return bool(names) and names <= set(definition.parameters) and definition.name not in calls


def _whole_parameters(session: Session, uses: Formula) -> set[tuple[str, str]]:
    """Those to which every call, its own included, passes what looks like an integer."""
    definitions = session.definitions
    found = {(each.name, p) for each in definitions.values() for p in each.parameters}
    nodes = (uses, *(each.body for each in definitions.values()))
    known = {f"{name}()" for name in (*definitions, *session.sequences)}
    for node in (part for each in nodes for part in t.walk(each)):
        match node:
            case t.Big(index=index):
                known.add(index)
            case t.ForAll(variables):
                known.update(each.name for each in variables if each.integer)
            case t.Compare(left=t.Var(name) as x) if node == whole(x):
                known.add(name)
    for _ in range(len(found) + 1):
        for owner, node in zip((None, *definitions), nodes, strict=True):
            integers = known | {p for name, p in found if name == owner}
            for call in t.walk(node):
                if isinstance(call, t.Call) and call.name in definitions:
                    pairs = zip(definitions[call.name].parameters, call.args, strict=True)
                    found -= {(call.name, p) for p, x in pairs if not t.is_integer(x, integers)}
    return found


def covered(body: Expr) -> Formula:
    """Where some case of a definition applies."""
    if not isinstance(body, t.If):
        return t.FALSE if body == t.UNDEFINED else t.TRUE
    branches = ((t.negate(body.condition), body.then), (body.condition, body.otherwise))
    return t.all_of(
        elsewhere if inner == t.FALSE else t.Or((elsewhere, inner))
        for elsewhere, branch in branches
        if (inner := covered(branch)) != t.TRUE
    )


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
