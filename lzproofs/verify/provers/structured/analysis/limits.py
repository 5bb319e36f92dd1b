"""Limits and derivatives: their values, and that they have none."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any, cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.functions import whole
from lzproofs.verify.kernel.terms import defined, has_value
from lzproofs.verify.kernel.theorems import Refused, Theorem, require
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare
from lzproofs.verify.provers import leading_terms
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.eventually import body_of, far, leading_sign
from lzproofs.verify.provers.derivation.schemas import schema
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.derivation.sequence_limits import every, past
from lzproofs.verify.provers.orders import CaseSplit, Patience
from lzproofs.verify.provers.orders.chosen_constants import Constants
from lzproofs.verify.provers.orders.tail import Tail
from lzproofs.verify.provers.simplify import simplify
from lzproofs.verify.provers.structured.analysis import goals, integrals, values, vectors
from lzproofs.verify.provers.structured.analysis.goals import follows, show
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.theories import calculus

INFINITIES = (t.INFINITY, -t.INFINITY)


def in_the_end(scope: Scope, formula: Formula) -> Theorem:
    """A formula about all large values, by asymptotic expansions."""
    attempts = (CaseSplit(Patience(depth)) for depth in (1, 2))
    return goals.first((partial(each.prove, scope, formula) for each in attempts), formula)


def tends_to(scope: Scope, term: Expr, variable: t.Variable) -> Expr:
    """A guess at the limit as the variable grows. It may be infinite."""
    names = {each.name for each in t.walk(term) if isinstance(each, t.Var)} | {variable.name}
    with suppress(Refused):
        return leading_terms.Growth(scope.facts, variable.name).limit(term)
    for depth in (1, 2):
        constants = Constants(scope, names, Patience(depth))
        with suppress(Refused):
            found = Tail(constants, variable).ask(term, leading_terms._limit)
            if t.free_variables(found) <= names - {variable.name}:
                return found
        for doubt in constants.doubts:
            if t.free_variables(doubt) <= names - {variable.name}:
                raise goals.cases(scope, doubt)
    raise Refused("no limit was guessed")


def _meaning(node: t.Binder, value: Expr) -> tuple[Theorem, Formula]:
    step = calculus.limit(node, value)
    return step, cast(t.Implies, cast(t.And, step.conclusion).parts[0]).conclusion


def _variable(scope: Scope, node: t.Binder) -> t.Variable:
    return t.Variable(scope.fresh(node.index, node), node.condition != t.TRUE)


def limit_value(scope: Scope, node: t.Binder) -> Theorem:
    if node.args[0] != t.INFINITY:
        return _from_both_sides(scope, node)
    variable = _variable(scope, node)
    term, known = calculus.at(node, t.Var(variable.name)), []
    if goals.is_analytic(term):
        large, inner = [past(scope, variable.name, 2)], partial(values.evaluated, term=term)
        known = [far(scope, variable.name, large, inner, variable.integer)]
        term = cast(t.Compare, body_of(known[0])).right
    attempts = (
        partial(_has_limit, scope, node, term, v, known) for v in _guesses(scope, term, variable)
    )
    return goals.first(attempts, has_value(node))


def _guesses(scope: Scope, term: Expr, variable: t.Variable) -> Iterator[Expr]:
    with suppress(Refused):
        if (found := tends_to(scope, term, variable)) in INFINITIES:
            return
        yield found
    whole = term
    for big in goals.binders(term):
        if isinstance(big, t.Big) and variable.name not in t.free_variables(big.body + big.low):
            whole = goals.replaced(
                whole, big, t.Big(big.kind, big.body, big.index, big.low, t.INFINITY)
            )
    if whole != term:
        yield tends_to(scope, whole, variable)


def _converges(scope: Scope, term: Expr, variable: t.Variable, value: Expr) -> Theorem:
    """An elementary term needs only the kernel's expansion."""
    sort = whole(t.Var(variable.name)) if variable.integer else t.TRUE
    meant = _meaning(t.Binder("lim", term, variable.name, (t.INFINITY,), sort), value)[1]

    def within(inner: Scope, formula: Formula, r: Expr) -> Theorem:
        def near(here: Scope) -> Theorem:
            fact = "x - r < 0 and x + r > 0 implies abs(x) < r"
            return schema(here, fact, *here.theorems[-2:], x=term - value, r=r)

        signs = [
            leading_sign(inner, e, variable.name) for e in (term - value - r, term - value + r)
        ]
        return infer.tautology(formula, far(inner, variable.name, signs, near, variable.integer))

    ways = partial(every, scope, meant, within), partial(in_the_end, scope, meant)
    return goals.first(ways, meant)


def _has_limit(
    scope: Scope, node: t.Binder, term: Expr, value: Expr, same: list[Theorem]
) -> Theorem:
    """In the end, the body equals `term`, as `same` says if they differ."""
    variable, (step, meant) = _variable(scope, node), _meaning(node, value)
    scope = scope.knowing(show(scope, defined(value)))
    if isinstance(term, t.Big) and value == t.Big(
        "sum", term.body, term.index, term.low, t.INFINITY
    ):
        series: dict[str, Any] = {"f": (term.index, term.body), "a": term.low}
        easier = every(scope, meant, lambda inner, _, r: inner.apply("series-limit", r=r, **series))
    else:
        easier = _converges(scope, term, variable, value)

    def near(inner: Scope, goal: Formula, r: Expr) -> Theorem:
        def there(last: Scope) -> Theorem:
            gap = t.op("abs", calculus.at(node, t.Var(variable.name)) - value)
            return goals.rewriting(compare(gap, "<", r), last.theorems[-1], last.show)

        known = [inner.at(easier, r), *same]
        return infer.tautology(goal, far(inner, variable.name, known, there, variable.integer))

    return infer.tautology(
        compare(node, "==", value), step, every(scope, meant, near) if same else easier
    )


def _sides(node: t.Binder) -> list[t.Binder]:
    """The limits from the right and from the left, of the term or of its difference quotient."""
    both = cast(t.Or, cast(t.And, _meaning(node, node)[1]).parts[1]).parts[0]
    return [cast(t.Binder, cast(t.Compare, each).left) for each in t.conjuncts(both)]


def _from_both_sides(scope: Scope, node: t.Binder) -> Theorem:
    found = []
    for side in _sides(node):
        with suppress(Refused):
            found.append(limit_value(scope, side))
    require(found, "it has no limit from either side")
    value = infer.sides(found[0])[1]
    step, meant = _meaning(node, value)
    posed, options = cast(t.And, meant).parts
    if len(found) == 2:
        agree = goals.likely(scope, compare(infer.sides(found[1])[1], "==", value))
        found[1] = infer.chained(found[1], agree)
    else:
        alone = (each for each in cast(t.Or, options).parts[1:] if isinstance(each, t.And))
        bare = (partial(in_the_end, scope, each.parts[1]) for each in alone)
        found.append(goals.first(bare, has_value(node)))
    return infer.tautology(compare(node, "==", value), step, show(scope, posed), *found)


def derivative_value(scope: Scope, node: t.Binder) -> Theorem:
    """By the chain rule, and where that fails, as at a corner, by the definition."""
    body = node.body
    if any(isinstance(each, t.Apply) and al.mentions(each, node.index) for each in t.walk(body)):
        body = vectors.written_out(body, node.index)
    step = calculus.differentiate(node, body)
    own = t.conjuncts(defined(calculus.at(node, node.args[0])))
    for need in t.conjuncts(getattr(step.conclusion, "premise", t.TRUE)):
        if isinstance(need, t.Implies) and scope.facts.holds(need.premise):
            need = t.conjuncts(need.conclusion)[0]
        smooth = not isinstance(need, t.Compare) or need.relation not in ("!=", ">") or need in own
        if not (smooth or goals.binders(need) or scope.facts.holds(need)):
            gap = simplify(cast(t.Compare, need).left, scope.facts)
            if scope.facts.holds(compare(gap, "==", 0)):
                return _from_both_sides(scope, node)
            integrals.require_apart(scope, gap)
    found = follows(scope, step)
    return infer.chained(found, scope.knowing(found).normal(infer.sides(found)[1]))


def _alternates(scope: Scope, node: t.Binder, meant: Formula, s: Expr) -> Theorem:
    """It tends to no s, since it has two limits along the even and the odd numbers."""
    k = _variable(scope, node)
    require(k.integer, "the variable is not an integer")
    even, odd = (tends_to(scope, calculus.at(node, 2 * t.Var(k.name) + j), k) for j in (0, 1))
    require({even, odd}.isdisjoint(INFINITIES), "it is unbounded")
    near = follows(scope.given(meant), infer.at(logic.assume(meant), t.op("abs", even - odd) / 4))
    far_off = partial(in_the_end, formula=t.Not(near.conclusion))
    never = scope.by_cases(compare(s, ">=", (even + odd) / 2), far_off)
    return infer.tautology(t.Not(meant), never, infer.given(near, [meant]))


def has_no_limit(scope: Scope, node: t.Binder) -> Theorem:
    """For a limit or a derivative. A derivative from one side alone is not taken for none."""
    goal, (step, _) = t.Not(has_value(node)), _meaning(node, node)
    if node.args[0] == t.INFINITY:
        s = t.Var(scope.fresh("s", node, node.body))
        meant = _meaning(node, s)[1]
        ways = partial(in_the_end, scope, t.Not(meant)), partial(_alternates, scope, node, meant, s)
        never = goals.first(ways, goal)
        never = infer.given(logic.instance(never, ((s.name, node),), ()), [has_value(node)])
        return infer.tautology(goal, step, never)
    found = []
    if node.kind == "lim":
        for each in cast(t.Or, cast(t.And, _meaning(node, node)[1]).parts[1]).parts[1:]:
            with suppress(Refused):
                found.append(in_the_end(scope, t.Not(cast(t.And, each).parts[1])))
    for side in _sides(node):
        with suppress(Refused):
            infinite = tends_to(scope, side.body, t.Variable(side.index)) in INFINITIES
            found.append((has_no_limit if infinite else limit_value)(scope, side))
    ends = [infer.sides(each)[1] for each in found if isinstance(each.conclusion, t.Compare)]
    if len(ends) == 2:
        found.append(show(scope, compare(ends[0], "!=", ends[1])))
    return infer.linear(goal, step, *found)
