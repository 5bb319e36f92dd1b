"""Unknown functions: the facts about them, taken at the points that a goal mentions."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import combinations, islice, product
from typing import cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.solver import deduce
from lzproofs.verify.kernel.terms import Lambda, defined, standard
from lzproofs.verify.kernel.theorems import Refused, Theorem, require
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare
from lzproofs.verify.library import lemma, term_of
from lzproofs.verify.provers.derivation import cores, leaves
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.scope import QUICK, SOLVER, Scope
from lzproofs.verify.provers.solver.facts import Facts
from lzproofs.verify.provers.structured.analysis import goals, remainders
from lzproofs.verify.provers.structured.analysis.goals import Estimate, follows, plausible, show
from lzproofs.verify.provers.structured.knowledge import NEAR
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.provers.symbolic.calculus import roots
from lzproofs.verify.theories.citing import cite

MAX_INSTANCES, MAX_POINTS = 64, 7
STEP = Fraction(1, 10**6)  # of the quotient that stands for a slope in floats
CURVATURES = ("convex", "concave")


def calls(scope: Scope, node: t.Node) -> list[t.Call]:
    """Those of unknown functions, at any depth."""
    unknown = {name for name, each in scope.session.sequences.items() if each.reals}
    return list(
        dict.fromkeys(e for e in t.walk(node) if isinstance(e, t.Call) and e.name in unknown)
    )


def is_involved(scope: Scope, node: t.Big | t.Binder) -> bool:
    """Whether analysis has work to do beneath this binder."""
    moving = (each for each in calls(scope, node.body) if al.mentions(each, node.index))
    return goals.is_analytic(node) or any(moving)


def outer_calls(scope: Scope, node: t.Node) -> list[t.Call]:
    """Those that lie beneath no binder."""
    if isinstance(node, t.Big | t.Binder | t.ForAll):
        return []
    inner = [each for child in t.children(node) for each in outer_calls(scope, child)]
    own = [node] if isinstance(node, t.Call) and node in calls(scope, node) else []
    return list(dict.fromkeys(inner + own))


def _is_rule(scope: Scope, formula: Formula) -> bool:
    return (
        isinstance(formula, t.ForAll)
        and not all(v.integer for v in formula.variables)
        and bool(calls(scope, formula))
    )


def rules(scope: Scope) -> list[Theorem]:
    """What is known of the unknown functions at all points."""
    return [
        infer.tautology(part, each) for part, each in scope.known.items() if _is_rule(scope, part)
    ]


def unquantified(scope: Scope) -> Scope:
    """Without those facts, which the scalar provers would take at useless points."""
    general = {each for part, each in scope.known.items() if _is_rule(scope, part)}
    if not general:
        return scope
    kept = [each for each in scope.theorems if each not in general]
    kept += [
        infer.tautology(p, e)
        for p, e in scope.known.items()
        if e in general and not _is_rule(scope, p)
    ]
    hypotheses = (each for each in scope.facts.hypotheses if not _is_rule(scope, each))
    facts = Facts.of(scope.session, hypotheses, scope.facts.integers)
    return Scope(facts, tuple(kept), scope.assumed, scope.fixed, scope.shown)


def _instances(scope: Scope, rule: Theorem, present: list[t.Call]) -> Iterator[Theorem]:
    """With each variable at a value that makes some call of the rule one of those present."""
    every, choices = cast(t.ForAll, rule.conclusion), []
    for variable in every.variables:
        found: list[Expr] = []
        for own, other in product(calls(scope, every.body), present):
            if own.name == other.name and t.free_variables(own) & {
                v.name for v in every.variables
            } == {variable.name}:
                with suppress(Refused):
                    hole = t.substitute(own.args[-1], {variable.name: goals.HOLE})
                    found += (
                        [other.args[-1]]
                        if hole == goals.HOLE
                        else islice(roots(hole - other.args[-1], goals.HOLE.name), 1)
                    )
        choices.append(dict.fromkeys(found))
    for terms in islice(product(*choices), MAX_INSTANCES):
        instance = infer.at(rule, *terms)
        needs = [
            t.substitute(each, dict(zip((v.name for v in every.variables), terms, strict=True)))
            for each in t.conjuncts(getattr(every.body, "premise", t.TRUE))
        ]
        trivial = len(terms) == len(calls(scope, every.body)) == 2 and terms[0] == terms[1]
        if not (trivial or any(scope.facts.evident(t.negate(each)) for each in needs)):
            yield instance


def shaped(scope: Scope, name: str, function: str, **values: Expr) -> Iterator[Theorem]:
    """The conclusion of the lemma `convex-NAME` or `concave-NAME`, if the function is either."""
    f = Lambda("f", ("x",), t.Call(function, (t.Var("x"),)))
    for curvature in CURVATURES:
        with suppress(Refused):
            instance = logic.instance(cite(f"{curvature}-{name}"), tuple(values.items()), (f,))
            whole = cast(t.Implies, instance.conclusion)
            if standard(t.conjuncts(whole.premise)[-1]) in scope.known:
                found = infer.tautology(whole.conclusion, instance, show(scope, whole.premise))
                yield goals.discharged(scope, found)


def _chords(scope: Scope, present: list[t.Call]) -> Iterator[Theorem]:
    for middle in present:
        others = [each.args[0] for each in present if each.name == middle.name and each != middle]
        for p, q in combinations(others, 2):
            for x, z in ((p, q), (q, p)):
                order = t.And(
                    (
                        compare(x, "<=", middle.args[0]),
                        compare(middle.args[0], "<=", z),
                        compare(x, "<", z),
                    )
                )
                found = goals.margins(scope, order)
                if found is None or not len(found) or (found > 1e-9).any():
                    yield from shaped(scope, "chord", middle.name, x=x, y=middle.args[0], z=z)


def is_supported(scope: Scope) -> bool:
    return any(each.name.startswith(goals.CHOSEN) for each in scope.fixed)


def _at_mean(node: t.Big, call: t.Call) -> Iterator[t.Call]:
    """The function at the mean of its arguments, weighted as its values are in the sum."""
    weight, u = al.cancel(node.body / call), call.args[0]
    if al.mentions(weight, node.index):
        total, mass = (
            t.Big("sum", e, node.index, node.low, node.high) for e in (weight * u, weight)
        )
    else:
        total, mass = (
            t.Big("sum", u, node.index, node.low, node.high),
            al.cancel(node.high - node.low + 1),
        )
    if al.mentions(u, node.index) and call not in t.walk(weight):
        yield t.Call(call.name, (total / mass,))


def by_support(scope: Scope, goal: Formula) -> Theorem:
    """With a supporting line at one of the goal's points, or at the middle of an integral."""
    require(not is_supported(scope), "one line is enough")
    centres = sorted(outer_calls(scope, goal), key=lambda each: isinstance(each.args[0], t.Var))
    for node in goals.binders(goal):
        if node.kind == "integral" and node.args[1] != t.INFINITY:
            middle = {node.index: (node.args[0] + node.args[1]) / 2}
            centres += (t.substitute(each, middle) for each in outer_calls(scope, node.body))
        elif isinstance(node, t.Big) and node.high != t.INFINITY:
            centres += (
                each for call in outer_calls(scope, node.body) for each in _at_mean(node, call)
            )

    def by(centre: t.Call) -> Theorem:
        for found in shaped(scope, "support", centre.name, m=centre.args[0]):
            every = cast(t.ForAll, cast(t.Not, found.conclusion).part)
            line = t.substitute(every.body, {every.variables[0].name: t.Var(goals.CHOSEN)})
            renamed = infer.tautology(t.Not(t.ForAll((t.Variable(goals.CHOSEN),), line)), found)
            left, right = (t.Call(centre.name, (centre.args[0] + h,)) for h in (-STEP, STEP))
            goals.memory(scope, "rates")[goals.CHOSEN] = (right - left) / (2 * STEP)
            return scope.choose(renamed, lambda inner, _: show(inner, goal))
        raise Refused("it is neither convex nor concave")

    return goals.first((partial(by, each) for each in centres[:4]), goal)


def _congruences(present: list[t.Call]) -> Iterator[Theorem]:
    for one, other in combinations(present, 2):
        if one.name == other.name and len(one.args) == 1:
            template = compare(one, "==", t.Call(one.name, (goals.HOLE,)))
            yield logic.replace(template, goals.HOLE.name, one.args[0], other.args[0])


def by_instances(scope: Scope, goal: Formula) -> Theorem:
    stated = (
        each
        for part in scope.known
        if isinstance(part, t.Compare) and part.left != part.right
        for each in outer_calls(scope, part)
    )
    present = list(
        {al.cancel(each): each for each in (*outer_calls(scope, goal), *stated)}.values()
    )[:MAX_POINTS]
    plain = unquantified(scope)
    if not present:
        return remainders.scalar(plain, goal)
    require(plausible(scope, goal), "it seems false")
    posed = show(scope, t.all_of(map(defined, present)))
    basic = [
        posed,
        *(e for rule in rules(scope) for e in _instances(scope, rule, present)),
        *_congruences(present),
    ]
    secants = [] if is_supported(scope) else list(_chords(scope, present))

    def by(more: list[Theorem], effort: int) -> Theorem:
        inner = plain.knowing(*basic, *more)
        with goals.leaf(scope):
            return Scope(inner.facts, inner.theorems, inner.assumed).show(
                goal, *basic, *more, effort=effort
            )

    def directly(method: str) -> Theorem:
        """Sums stay opaque here."""
        premises = (*basic, *leaves.connected(plain, (goal, *(e.conclusion for e in basic))))
        with infer.spending(resources=50_000, seconds=0.3):
            return cores.pruned(deduce(tuple(dict.fromkeys(premises)), goal, method, 0))

    def by_engine() -> Theorem:
        require(any(isinstance(e, t.Big | t.Apply) for e in t.walk(goal)), "it has no sum or array")
        return remainders.by_engine(plain.knowing(*basic), goal, NEAR)

    def by_search() -> Theorem:
        known = plain.knowing(posed)
        return remainders.scalar(
            known.knowing(*_detached(known, [*basic[1:], *secants]), tell=True), goal
        )

    methods: list[Callable[[], Theorem]] = [
        partial(directly, "linear"),
        partial(remainders.by_neighbours, scope, goal),
        partial(directly, "real"),
        by_engine,
        partial(by, [], QUICK),
        *[partial(by, secants, QUICK), partial(by_support, scope, goal)] * bool(secants),
    ]
    methods += partial(by, secants, SOLVER), by_search
    return goals.first(methods, goal)


def _detached(scope: Scope, theorems: list[Theorem]) -> Iterator[Theorem]:
    """The conclusions of those whose premises hold."""
    for theorem in theorems:
        with suppress(Refused):
            while isinstance(formula := theorem.conclusion, t.Implies):
                require(plausible(scope, formula.premise), "it seems not to apply")
                theorem = scope.detach(theorem)
            yield theorem


def bounds(scope: Scope, call: t.Call, anchors: list[Expr]) -> Iterator[Expr]:
    """Terms that the facts compare with the call, through its values at the anchors."""
    others = [t.Call(call.name, (each,)) for each in anchors]
    for rule in rules(scope):
        for instance in _instances(scope, rule, [call, *others]):
            formula = instance.conclusion
            while isinstance(formula, t.Implies):
                formula = formula.conclusion
            for each in t.conjuncts(formula):
                yield from _solved(each, call)


def _solved(formula: Formula, call: t.Call) -> Iterator[Expr]:
    match formula:
        case t.Compare("<" | "<=", t.Op("abs", (u,)), v) if call in t.walk(u):
            yield from (each for side in (v, -v) for each in _solved(compare(u, "==", side), call))
        case t.Compare(_, left, right):
            with suppress(Refused):
                hole = goals.replaced(left - right, call, goals.HOLE)
                yield from islice(roots(hole, goals.HOLE.name), 1)


def chords(call: t.Call, anchors: list[Expr]) -> Iterator[Expr]:
    for p, q in combinations(anchors[:2], 2):
        low, high = (t.Call(call.name, (each,)) for each in (p, q))
        yield low + (high - low) * (call.args[0] - p) / (q - p)


def sum_estimates(scope: Scope, node: t.Big, relation: str, target: Expr) -> Iterator[Estimate]:
    """Term by term, with a line or a bound in place of an unknown function."""
    require(
        isinstance(node, t.Big) and node.kind == "sum" and node.high != t.INFINITY, "no finite sum"
    )
    node = t.with_index(node, scope.fresh(node.index, node, target))
    anchors = [] if is_supported(scope) else [e.args[0] for e in outer_calls(scope, target)]
    for call in outer_calls(scope, node.body)[:2]:
        for bound in (*bounds(scope, call, anchors), *chords(call, anchors)):
            other = t.Big(
                "sum", goals.replaced(node.body, call, bound), node.index, node.low, node.high
            )
            yield Estimate(other, partial(_termwise, scope, node, relation[0] + "=", other))


def _termwise(scope: Scope, node: t.Big, relation: str, other: t.Big) -> Theorem:
    small, large = (node, other) if relation == "<=" else (other, node)
    instance = lemma("sum-order", f=term_of(small), g=term_of(large), a=node.low, b=node.high)
    require(plausible(scope, cast(t.Implies, instance.conclusion).premise), "it seems false")
    return infer.linear(compare(node, relation, other), follows(scope, instance))
