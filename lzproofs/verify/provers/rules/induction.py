"""Induction on an integer variable that is bounded below.

The hypothesis is the whole goal at smaller values: it applies only where the hypotheses that
mention the variable hold and the claim is defined. It is general in the other indices of calls.
"""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from typing import cast

from lzproofs.verify import language as t
from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.functions import whole
from lzproofs.verify.kernel.terms import for_all, implies, standard
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import Expr, Formula, Op, compare
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.links import Link
from lzproofs.verify.provers.derivation.scope import QUICK, Scope
from lzproofs.verify.provers.goal import Context, Goal, Reduction
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.provers.symbolic.bisection import exactly
from lzproofs.verify.provers.symbolic.domain import conditions, strict_parts


def induction(goal: Goal, context: Context) -> Iterator[Reduction]:
    if not context.depth:
        return
    for extra in (0, 2, 8)[: context.depth]:
        for name in counters(goal, context.counters):
            yield from on(goal, name, extra)


def counters(goal: Goal, preferred: list[str]) -> list[str]:
    """The integer variables that a sum's end, a call, a factorial or a power depends on."""
    places: list[Expr] = [*map(t.Var, preferred)]
    places += [node.high for node in t.walk(goal.claim) if isinstance(node, t.Big)]
    definitions = goal.facts.session.definitions
    for node in t.walk(goal.claim):
        match node:
            case t.Call(name, args):
                places += [args[definitions[name].decreasing]] if name in definitions else args
            case Op("factorial" | "binomial" | "exp", args):
                places += args
            case Op("^", (_, power)):
                places.append(power)
    names = dict.fromkeys(name for place in places for name in sorted(t.free_variables(place)))
    usable = goal.facts.integers & t.free_variables(goal.claim)
    return [name for name in names if name in usable and f"induction {name}" not in goal.spent]


def on(goal: Goal, name: str, extra: int = 0) -> Iterator[Reduction]:
    """With `extra` more base cases than the recurrences need."""
    cost = int(extra > 0 or "first induction" in goal.spent)
    n, goal = t.Var(name), goal.without(f"induction {name}", "first induction")
    width = _order(goal)
    for start in _starts(goal, name)[: 1 + extra]:
        bases = [goal.at(name, al.cancel(start + k)) for k in range(extra + width)]
        step = goal.at(name, n + width).given(compare(n, ">=", al.cancel(start + extra)))
        general = [each for each in _indices(goal, name) if not al.mentions(start, each)]
        assumed = [_assumption(goal, step, name, k, []) for k in range(width)]
        if general:
            assumed += [_assumption(goal, step, name, k, general) for k in range(width)]
        subgoals = (*bases, step.given(*assumed))
        proof = partial(_by_induction, name, start, width, general)
        yield Reduction("by induction on {} from {}", (n, start), subgoals, cost, proof=proof)


def _by_induction(name: str, start: Expr, width: int, general: list[str], link: Link) -> Theorem:
    """The kernel's induction is on: for all the general indices, the goal's theorem holds."""
    outer, n, moving = link.scope, t.Var(name), {name, *general}
    *bases, step = link.theorems
    own = [each for each in infer.ordered(outer.assumed) if t.free_variables(each) & moving]
    own = [each for each in own if each not in (whole(t.Var(v)) for v in moving)]
    indices = tuple(t.Variable(each, True) for each in general)
    formula = for_all(indices, implies(own, link.claim))
    base = Scope.empty(outer.session).given(
        *(each for each in infer.ordered(outer.assumed) if not t.free_variables(each) & moving)
    )
    principle = logic.induction(formula, name, start)
    inductive = cast(t.ForAll, cast(t.Implies, principle.conclusion).premise)
    reached, before = t.conjuncts(cast(t.Implies, inductive.body).premise)
    scope = base.over(t.Variable(name, True), *indices).given(*own, reached)
    scope = scope.given(before)
    cases = []
    for k, theorem in enumerate(bases):
        case = compare(n, "==", value := al.cancel(start + k))
        cases.append(infer.given(link.at_value(scope.given(case), name, value, theorem), [case]))
    later = compare(n, ">=", start + len(bases))
    cases.append(infer.given(_step(scope.given(later), name, width, before, step, link), [later]))
    theorem = infer.given(scope.show(link.claim, *cases), own)
    theorem = logic.generalise(theorem, indices) if indices else theorem
    theorem = logic.generalise(infer.given(theorem, [reached, before]), (t.Variable(name, True),))
    every = infer.tautology(cast(t.Implies, principle.conclusion).conclusion, principle, theorem)
    here = outer.at(every, n)
    return outer.detach(outer.instance(here, *map(t.Var, general)) if general else here)


def _step(
    scope: Scope, name: str, width: int, before: Formula, step: Theorem, link: Link
) -> Theorem:
    """The search's step is stated at n + width, so name the earlier value, and use it there."""
    n, m = t.Var(name), t.Var(scope.fresh(name))
    inner = scope.over(t.Variable(m.name, True)).given(named := compare(n, "==", m + width))
    equation = inner.show(named)
    inner = inner.substituting(equation)
    inner = inner.knowing(
        *(inner.show(each) for each in _shifted(scope, name, m + width)), tell=True
    )
    hypothesis = inner.show(before)
    earlier = [inner.at(hypothesis, m + k if k else m) for k in range(width)]
    theorem = logic.instance(step, ((name, m),), ())
    needed = [_from_earlier(inner, each, earlier) for each in infer.ordered(inner.foreign(theorem))]
    there = infer.cut(theorem, needed)
    theorem = infer.given(
        infer.substituted(there, link.claim, {name: infer.flipped(equation)}), [named]
    )
    return scope.at(logic.generalise(theorem, (t.Variable(m.name, True),)), n - width)


def _shifted(scope: Scope, name: str, value: Expr) -> list[Formula]:
    about = (each for each in scope.facts.hypotheses if al.mentions(each, name))
    return [t.substitute(each, {name: value}) for each in about if isinstance(each, t.Compare)]


def _from_earlier(scope: Scope, formula: Formula, earlier: list[Theorem]) -> Theorem:
    """What the step assumes: perhaps the claim at an earlier value, under some conditions."""
    if isinstance(formula, t.ForAll):
        with suppress(Refused):
            return scope.for_all(formula, lambda inner, body: _earlier(inner, body, earlier, scope))
    guarded = formula if isinstance(formula, t.Implies) else t.Implies(t.TRUE, formula)
    premise, body = guarded.premise, guarded.conclusion
    with suppress(Refused):
        found = _earlier(scope.given(premise), body, earlier, scope)
        return infer.tautology(formula, infer.given(found, t.conjuncts(premise)))
    return scope.show(formula)


def _earlier(scope: Scope, claim: Formula, earlier: list[Theorem], outer: Scope) -> Theorem:
    for theorem in earlier:
        if isinstance(every := theorem.conclusion, t.ForAll):
            values = scope.fixed[len(outer.fixed) :] or every.variables
            if len(values) != len(every.variables):
                continue
            theorem = scope.instance(theorem, *(t.Var(each.name) for each in values))
        found = theorem.conclusion
        stated = found.conclusion if isinstance(found, t.Implies) else found
        parts = (stated, *t.conjuncts(stated))
        parts += tuple(each.conclusion for each in parts if isinstance(each, t.Implies))
        if standard(claim) in map(standard, parts):
            return scope.show(claim, scope.detach(theorem), effort=QUICK)
    raise Refused("it is not the claim at an earlier value")


def _starts(goal: Goal, name: str) -> list[Expr]:
    """Whole lower bounds on the variable, those that depend on other variables first."""
    found = [
        bound.value + 1 if bound.relation == ">" else bound.value
        for bound in goal.facts.bounds(name)
        if bound.side > 0
        and t.is_integer(bound.value, goal.facts.integers)
        and t.free_variables(bound.value)
    ]
    if (span := goal.facts.box.get(name)) and span.low.is_finite():
        found.append(t.Num(exactly(span.low)))
    # The tightest bound comes first.
    return sorted(found, key=lambda a: sum(goal.facts.evident(compare(b, ">", a)) for b in found))


def _order(goal: Goal) -> int:
    """How far back the recurrences reach, up to 3."""
    bodies = [each.body for each in goal.facts.session.definitions.values()]
    spreads = [1]
    for node in (*bodies, *(each for each in goal.hypotheses if isinstance(each, t.ForAll))):
        shifts: dict[tuple[str, Expr], list[Fraction]] = {}
        for call in (each for each in t.walk(node) if isinstance(each, t.Call)):
            definition = goal.facts.session.definitions.get(call.name)
            rest, shift = al.offset(call.args[definition.decreasing if definition else 0])
            shifts.setdefault((call.name, rest), [Fraction(0)] * (node in bodies)).append(shift)
        spreads += [
            int(max(each) - min(each)) for (_, rest), each in shifts.items() if rest != al.ZERO
        ]
    return min(max(spreads), 3)


def _indices(goal: Goal, name: str) -> list[str]:
    """The other integer variables in calls, which the step may need at other values."""
    calls = (node for node in t.walk(goal.claim) if isinstance(node, t.Call))
    used = frozenset().union(*map(t.free_variables, calls)) & t.free_variables(goal.claim)
    return sorted((used & goal.facts.integers) - {name})


def _assumption(goal: Goal, step: Goal, name: str, shift: int, general: list[str]) -> Formula:
    moving = {name, *general}
    fixed = {part for part in strict_parts(goal.claim) if not t.free_variables(part) & moving}
    premises = []
    for each in goal.hypotheses:
        if t.free_variables(each) & moving:
            premises += [*conditions(each, goal.facts.integers), each]
    premises += conditions(goal.claim, goal.facts.integers, fixed)
    values = {name: t.Var(name) + shift} if shift else {}
    open_premises: list[Formula] = []
    for each in (t.substitute(premise, values) for premise in dict.fromkeys(premises)):
        if t.free_variables(each) & set(general) or not step.facts.holds(each):
            open_premises.append(each)
    claim = t.substitute(goal.claim, values)
    body = t.Implies(t.all_of(open_premises), claim) if open_premises else claim
    variables = tuple(t.Variable(each, integer=True) for each in general)
    return t.ForAll(variables, body) if general else body
