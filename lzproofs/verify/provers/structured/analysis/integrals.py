"""Integrals in closed form: by cutting at corners, by an antiderivative, and by linearity."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.functions import ONE, ZERO
from lzproofs.verify.kernel.terms import defined, has_value, standard
from lzproofs.verify.kernel.theorems import Refused, Theorem, require
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, compare
from lzproofs.verify.library import Function, lemma
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.scope import QUICK, Scope
from lzproofs.verify.provers.simplify import simplify
from lzproofs.verify.provers.structured.analysis import (
    antiderivatives,
    envelopes,
    functions,
    goals,
    integrability,
    limits,
    optimisers,
    special_integrals,
    values,
)
from lzproofs.verify.provers.structured.analysis.goals import follows, law, likely, plausible, show
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.theories.calculus import at, slope


def like(node: t.Binder, body: Expr | None = None, *ends: Expr) -> t.Binder:
    """The integral with another integrand, or other ends."""
    return t.Binder("integral", body or node.body, node.index, ends or node.args, t.TRUE)


def integrand(node: t.Binder) -> Function:
    return node.index, node.body


def rule(name: str, node: t.Binder, **values: t.Operand | Function) -> Theorem:
    """The part of an axiom that is about this range."""
    a, b = node.args
    return law(name, int(b == t.INFINITY), a=a, b=b, **values)


def ordered(scope: Scope, a: Expr, b: Expr) -> int:
    """+1 if a <= b throughout, and -1 if a >= b."""
    for side in (1, -1) if b != t.INFINITY else ():
        if scope.facts.holds(compare(side * (b - a), ">=", 0)):
            return side
        if not all(isinstance(each, t.Var) for each in al.atoms(b - a)):
            with suppress(Refused):
                likely(scope, compare(a, "<=", b) if side > 0 else compare(b, "<=", a))
                return side
    return 1 if b == t.INFINITY else goals.sign(scope, b - a)


def inside(scope: Scope, node: t.Binder) -> tuple[Scope, t.Binder]:
    """A scope in which the index is a point between the ends, and the integral with that index."""
    node = t.with_index(node, scope.fresh(node.index, node))
    (a, b), x = node.args, t.Var(node.index)
    between = [compare(a, "<", x)] + [compare(x, "<", b)] * (b != t.INFINITY)
    return signed(scope.over(t.Variable(x.name)).given(*between), x, a, b), node


def signed(scope: Scope, x: Expr, a: Expr, b: Expr) -> Scope:
    """Knowing the sign of a point strictly between these ends, if theirs give it."""
    for end, relation in ((a, ">"), (b, "<")):
        if (
            end != t.INFINITY
            and not isinstance(end, t.Num | t.Var)
            and scope.facts.evident(known := compare(end, relation + "=", 0))
        ):
            with suppress(Refused):
                using = show(scope, known), show(scope, compare(x, relation, end))
                scope = scope.knowing(
                    goals.abstractly(scope, compare(x, relation, 0), using, end), tell=True
                )
    return scope


def throughout(inner: Scope, node: t.Binder, theorem: Theorem) -> Theorem:
    """A theorem from `inside`, for all points between the ends."""
    (a, b), x = node.args, t.Var(node.index)
    between = [compare(a, "<", x)] + [compare(x, "<", b)] * (b != t.INFINITY)
    return logic.generalise(infer.given(theorem, between), (t.Variable(x.name),))


def combined(
    scope: Scope, parts: list[tuple[t.Binder, Expr]], whole: t.Binder | None = None
) -> Theorem:
    """That an integral is a combination of one or two others, which have values."""
    (one, c), (other, d) = parts if parts[1:] else (parts[0], (parts[0][0], ZERO))
    x = t.Var(scope.fresh(one.index, one, other, c, d))
    whole = whole or like(t.with_index(one, x.name), c * at(one, x) + d * at(other, x))
    bodies = {"f": integrand(one), "g": integrand(other), "h": integrand(whole)}
    require(ordered(scope, *one.args) > 0, "the ends are reversed")
    known = [terms_have_values(scope, each) for each in (one, other)]
    found = follows(scope, rule("integral-linear", one, c=c, d=d, **bodies), *known)
    return infer.linear(compare(whole, "==", c * one + d * other if parts[1:] else c * one), found)


def terms_have_values(scope: Scope, node: t.Binder) -> Theorem:
    return follows(scope, rule("integral-terms", node, f=integrand(node)))


def split(scope: Scope, node: t.Binder, point: Expr, *using: Theorem) -> Theorem:
    """At a point between the ends. The whole has a value, as `using` says, or else its parts do."""
    instance = rule("integral-split", node, f=integrand(node), c=point)
    either = cast(t.Or, t.conjuncts(cast(t.Implies, instance.conclusion).premise)[-1])
    exists = infer.tautology(either, *(using or [show(scope, either.parts[1])]))
    return follows(scope, instance, exists)


def with_ends(scope: Scope, node: t.Binder, *ends: Expr) -> Theorem:
    """That it equals the integral between these equal ends, if either has a value."""
    steps, now = list[Theorem](), node
    for position, end in enumerate(ends):
        if (old := now.args[position]) != end:
            same = show(scope, compare(old, "==", end))
            hole = like(now, None, *now.args[:position], goals.HOLE, *now.args[position + 1 :])
            for template in (compare(node, "==", hole), has_value(hole)):
                steps += (
                    logic.replace(template, goals.HOLE.name, *each)
                    for each in ((old, end), (end, old))
                )
            steps += same, infer.flipped(same)
            now = t.substitute(hole, {goals.HOLE.name: end})
    either = t.Or((has_value(node), has_value(now)))
    return infer.tautology(t.Implies(either, compare(node, "==", now)), *steps)


def moved_to(scope: Scope, node: t.Binder, *ends: Expr) -> Theorem:
    """The same, where the new integral is shown to have a value."""
    other = like(node, None, *ends)
    return infer.tautology(
        compare(node, "==", other), with_ends(scope, node, *ends), show(scope, has_value(other))
    )


def closed_form(scope: Scope, node: t.Binder) -> Theorem:
    a, b = node.args
    if (
        node.index not in t.free_variables(node.body)
        and b != t.INFINITY
        and goals.posed(scope, node.body)
    ):
        return follows(scope, law("integral-constant", a=a, b=b, c=node.body))
    if b != t.INFINITY and scope.facts.holds(compare(a, "==", b)):
        return follows(scope, law("integral-reversed", 0, a=a, b=b, f=integrand(node)))
    if ordered(scope, a, b) < 0:
        return follows(scope, law("integral-reversed", 1, a=a, b=b, f=integrand(node)))
    inner, named = inside(scope, node)
    found = goals.first(_methods(scope, inner, named), has_value(node))
    return (
        infer.tautology(compare(node, "==", infer.sides(found)[1]), found)
        if named == node
        else infer.linear(compare(node, "==", infer.sides(found)[1]), found)
    )


def _methods(scope: Scope, inner: Scope, node: t.Binder) -> Iterator:
    if any(
        al.mentions(each, node.index) and goals.is_analytic(each)
        for each in goals.binders(node.body)
    ):
        yield lambda: _congruent(scope, inner, node, values.evaluated(inner, node.body))
    if turns := optimisers.switches(node.body, node.index):
        yield partial(_by_branch, scope, inner, node, turns[0])
        return
    body = simplify(node.body, inner.facts)
    if node.body == special_integrals.bell(t.Var(node.index)):
        yield partial(special_integrals.value, scope, inner, node, body)
        return
    for guess in antiderivatives.guesses(inner, node.body, node.index, patient=False):
        yield partial(_by_antiderivative, scope, inner, node, guess)
    yield partial(special_integrals.value, scope, inner, node, al.cancel(node.body))
    if standard(node) not in goals.memory(scope, "merged"):
        yield partial(_by_linearity, scope, inner, node, body)
    for guess in antiderivatives.guesses(inner, body, node.index, patient=True):
        yield partial(_by_antiderivative, scope, inner, node, guess)


def _congruent(scope: Scope, inner: Scope, node: t.Binder, same: Theorem) -> Theorem:
    other = like(node, infer.sides(same)[1])
    require(other != node, "the integrand has no simpler form")
    sum_of_one = infer.linear(compare(node.body, "==", ONE * other.body + ZERO * other.body), same)
    found = combined(scope.knowing(throughout(inner, node, sum_of_one)), [(other, ONE)], node)
    return infer.linear(compare(node, "==", other), found)


def _on_one_side(scope: Scope, side: t.Compare, name: str) -> Theorem:
    """Where an exponential meets a constant, it is enough to compare its exponent."""
    with suppress(Refused):
        require(len(parts := parts_of(side.left, name)) == 2, "it has another form")
        (u, p), (v, q) = sorted(parts.items(), key=lambda each: each[0] == ONE)
        rest, power = antiderivatives.exponential_part(u, name)
        sign = scope.facts.sign(p)
        require(rest == v == ONE and sign, "it has another form")
        relation = side.relation if sign > 0 else t.MIRRORED[side.relation]
        known = show(scope, compare(power, relation, t.op("log", al.cancel(-q / p))))
        lemmas = (
            lemma("exp-order", x=power, y=infer.sides(known)[1]),
            lemma("exp-of-log", x=al.cancel(-q / p), y=infer.sides(known)[1]),
        )
        return scope.show(
            side, known, *(goals.discharged(scope, each) for each in lemmas), effort=QUICK
        )
    return show(scope, side)


def _by_branch(scope: Scope, inner: Scope, node: t.Binder, turn: t.Compare) -> Theorem:
    """A corner lies outside the range, or else the range is cut there."""
    (a, b), gap = node.args, turn.left - turn.right
    corner = any(isinstance(each, t.If) for each in t.walk(node.body))
    for relation in (">", "<", ">=", "<=") if corner else (">=", "<="):
        if plausible(inner, side := compare(gap, relation, 0), exact=True):
            with suppress(Refused):
                signed = inner.knowing(_on_one_side(inner, side, node.index), tell=True)
                posed = show(signed, defined(node.body))
                return _congruent(scope, inner, node, signed.knowing(posed).simplified(node.body))
    found = optimisers.zeros(inner, gap, node.index)
    for point in (*found, *(-each for each in found)):
        root = compare(
            t.substitute(turn.left, {node.index: point}),
            "==",
            t.substitute(turn.right, {node.index: point}),
        )
        if plausible(scope, root) and not any(
            plausible(scope, e)
            for e in [compare(point, "<=", a)] + [compare(point, ">=", b)] * (b != t.INFINITY)
        ):
            require_defined(scope, point, node.index)
            if ordered(scope, a, point) > 0 and ordered(scope, point, b) > 0:
                return split(scope, node, point)
    raise Refused("the corner was not found")


def require_defined(scope: Scope, term: Expr, name: str) -> None:
    """Asks for cases if the parameters alone may leave the term undefined."""
    for need in t.conjuncts(defined(term)):
        if isinstance(need, t.Compare) and need.relation != "==":
            if need.relation == "!=":
                fixed = (
                    each for each, _ in al.factors(need.left)[1] if not al.mentions(each, name)
                )
                for factor in fixed:
                    require_apart(scope, factor)
            elif not al.mentions(need, name) and not plausible(scope, need, exact=True):
                raise goals.cases(scope, need.left)


def require_apart(scope: Scope, term: Expr) -> None:
    """Asks for cases if the term may be 0. Floats seldom land on the zero of a polynomial."""
    apart = compare(term, "!=", 0)
    if not scope.facts.holds(apart):
        sided = any(plausible(scope, compare(term, each, 0), exact=True) for each in "<>")
        if not sided or all(isinstance(each, t.Var) for each in al.atoms(term)):
            raise goals.cases(scope, term)


def fundamental(
    scope: Scope, inner: Scope, node: t.Binder, primitive: Expr, side: int
) -> tuple[Theorem, list[t.Binder]]:
    """The fundamental theorem, with its premise on the derivative shown, and its two limits."""
    x = t.Var(node.index)
    strict = _strict(primitive, x)
    instance = goals.discharged(
        scope, rule("fundamental-theorem", node, f=integrand(node), F=(x.name, strict), c=side)
    )
    whole = cast(t.Implies, instance.conclusion)
    *needs, either = t.conjuncts(whole.premise)
    rest = infer.tautology(
        t.Implies(either, whole.conclusion), instance, *(show(scope, each) for each in needs)
    )
    return rest, list(cast(t.Op, cast(t.Compare, whole.conclusion).right).args)  # type: ignore[arg-type]


def _by_antiderivative(scope: Scope, inner: Scope, node: t.Binder, primitive: Expr) -> Theorem:
    (a, b), x = node.args, t.Var(node.index)
    require_defined(scope, primitive, x.name)
    if b != t.INFINITY:
        require_apart(scope, b - a)
    side = next((s for s in (1, -1) if plausible(inner, compare(s * node.body, ">=", 0))), 0)
    theorem, (upper, lower) = fundamental(scope, inner, node, primitive, side)
    ends = [limits.limit_value(scope, upper), _start(scope, lower, primitive, x, a, b)]
    either = cast(t.Or, cast(t.Implies, theorem.conclusion).premise)
    ways: list[Callable[[], Theorem]] = []
    if b != t.INFINITY:
        ways.append(partial(envelopes.continuity, scope, node.body, x, a, b))
    if side:
        ways.append(partial(show, scope, either.parts[1], *ends))
    ways.append(partial(integrability.by_comparison, scope, node))
    exists = goals.first(ways, has_value(node))
    found = infer.tautology(
        cast(t.Implies, theorem.conclusion).conclusion, theorem, infer.linear(either, exists)
    )
    found = infer.linear(compare(node, "==", upper - lower), found)
    return tidied(scope, goals.rewritten(goals.rewritten(found, ends[0]), ends[1]))


def tidied(scope: Scope, equation: Theorem) -> Theorem:
    for tidy in (Scope.simplified, Scope.normal):
        with suppress(Refused):
            equation = infer.chained(
                equation, tidy(scope.knowing(equation), infer.sides(equation)[1])
            )
    return equation


def _start(scope: Scope, limit: t.Binder, primitive: Expr, x: t.Var, a: Expr, b: Expr) -> Theorem:
    """The antiderivative's limit at the lower end: its value there, if it has one."""
    with suppress(Refused):
        middle = optimisers.inner_points(a, b)[0]
        found = envelopes.continuity(scope, _strict(primitive, x), x, a, middle)
        both = follows(scope, infer.tautology(t.conjuncts(found.conclusion)[-1], found))
        return infer.tautology(t.conjuncts(both.conclusion)[0], both)
    return limits.limit_value(scope, limit)


def _strict(term: Expr, x: t.Var) -> Expr:
    """The kernel puts a term that may be undefined only for a parameter that is surely used."""
    return term if x in getattr(term, "args", ()) else term + 0 * x


def parts_of(body: Expr, name: str) -> dict[Expr, Expr]:
    """The integrand's terms, each without its constant factor, and those factors."""
    found: dict[Expr, Expr] = {}
    for term in al.terms(body):
        number, factors = al.factors(term)
        moving = al.assemble(1, [each for each in factors if al.mentions(each[0], name)])
        fixed = al.assemble(number, [each for each in factors if not al.mentions(each[0], name)])
        found[moving] = al.cancel(found.get(moving, ZERO) + fixed)
    return found


def _by_linearity(scope: Scope, inner: Scope, node: t.Binder, body: Expr) -> Theorem:
    (moving, fixed), *others = parts_of(body, node.index).items()
    parts = [(like(node, moving), fixed)]
    if others:
        parts.append((like(node, al.total(c * each for each, c in others)), ONE))
    require(
        (others or fixed != ONE) and all(goals.posed(scope, each) for each, _ in parts),
        "it has no parts",
    )
    if others and not functions.calls(scope, body):
        require(
            all(_is_promising(inner, each, node.index) for each in parts_of(body, node.index)),
            "a part is hard",
        )
    return combined(scope, parts, node)


def _is_promising(scope: Scope, term: Expr, name: str) -> bool:
    """Whether it has an antiderivative, or is a power times an exponential."""
    with suppress(Refused):
        rest = antiderivatives.exponential_part(term, name)[0]
        if not al.mentions(
            degree := simplify(t.Var(name) * slope(rest, name) / rest, scope.facts), name
        ):
            return plausible(scope, compare(degree, ">", -1), exact=True)
    return any(antiderivatives.guesses(scope, term, name, patient=False))
