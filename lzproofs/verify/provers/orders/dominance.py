"""Proving and refuting what a limit claim is made of: "eventually", "for some C", "for all C > 0".

The constant of an O, and the one that refutes an o, stay *open* while the rest is proved. Each
comparison says what it needs of them, and a value that meets all those needs is put in last.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial, reduce
from typing import cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.terms import defined
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, Op, compare, op
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.scope import SEARCH
from lzproofs.verify.provers.orders import paths
from lzproofs.verify.provers.orders.chosen_constants import (
    Choice,
    Constants,
    eventual,
    existential,
    witnessed,
)
from lzproofs.verify.provers.orders.tail import Tail, Undecided

Method = Callable[[], Theorem]
GENEROUS, START = t.expression(1000), 3  # the constant and threshold of an explicit inequality


def shown(constants: Constants, formula: Formula) -> Theorem:
    """A formula of the parameters alone."""
    if "nothing" not in constants.found:
        constants.found["nothing"] = Tail(constants, t.Variable(constants.fresh("x")))
    return cast(Tail, constants.found["nothing"]).holds(formula)


def method(constants: Constants, formula: Formula) -> Method | None:
    """How to prove it, if it is one of those formulas, or the negation of one."""
    if not any(eventual(each) for each in t.walk(formula) if isinstance(each, Formula)):
        return None
    for stated, ways in ((formula, PROOFS), (t.negate(formula), REFUTATIONS)):
        if stated == formula or formula == t.Not(stated):
            for shape, way in zip((eventual, existential, _for_all_positive), ways, strict=True):
                if found := shape(stated):
                    return partial(way, constants, stated, *found)
    return None


def _for_all_positive(formula: Formula) -> tuple[t.Variable, Formula] | None:
    match formula:
        case t.ForAll((c,), t.Implies(premise, body)) if premise == compare(t.Var(c.name), ">", 0):
            return c, body
    return None


def _eventually(constants: Constants, formula: Formula, x: t.Variable, body: Formula) -> Theorem:
    tail = Tail.of(constants, x)
    found = tail.eventually(tail.holds(body))
    constants.reached.append((tail, body))
    return infer.tautology(formula, found)


def _for_some(constants: Constants, formula: Formula, c: t.Variable, body: Formula) -> Theorem:
    value, found = _with_open(constants, c, body, "max")
    return witnessed(formula, value, found, constants.scope.show(defined(value)))


def _for_all(constants: Constants, formula: Formula, c: t.Variable, body: Formula) -> Theorem:
    found = shown(constants, t.substitute(body, {c.name: constants.epsilon}))
    return infer.tautology(formula, constants.for_every_epsilon(found))


def _not_eventually(
    constants: Constants, formula: Formula, x: t.Variable, body: Formula
) -> Theorem:
    start = Choice.of(logic.assume(formula), constants.fresh("N"))
    for tail, path in _ways(constants, x, body):
        step = logic.specialise(cast(t.ForAll, start.assumed.conclusion), (path,))
        sorts = t.conjuncts(cast(t.Implies, step.conclusion).premise)[1:]
        with suppress(Refused):
            false = tail.holds(t.Not(t.substitute(body, {x.name: path})))
            far = tail.holds(t.all_of([*sorts, compare(path, ">=", start.variable)]))
            absurd = tail.absurd(infer.tautology(t.FALSE, start.assumed, step, far, false))
            constants.reached.append((tail, false.conclusion))
            constants.places |= {x.name: path} if path != t.Var(x.name) else {}
            return _denied(formula, start.removed_from(absurd))
    raise Refused("it fails along no subsequence that was tried")


def _ways(constants: Constants, x: t.Variable, body: Formula) -> Iterator[tuple[Tail, Expr]]:
    yield Tail.of(constants, x), t.Var(x.name)
    tail = Tail.of(constants, constants.counter)
    found = dict.fromkeys(paths.subsequences(body, x, tail.x))
    constants.approximate |= bool(found)
    yield from ((tail, path) for path in found if constants.depth > 1)


def _for_none(constants: Constants, formula: Formula, _: t.Variable, body: Formula) -> Theorem:
    c = Choice.of(logic.assume(formula), constants.fresh("C"))
    false = shown(constants, t.Not(c.assumed.conclusion))
    return _denied(formula, c.removed_from(infer.tautology(t.FALSE, false, c.assumed)))


def _not_for_all(constants: Constants, formula: Formula, c: t.Variable, body: Formula) -> Theorem:
    value, false = _with_open(constants, c, t.Not(body), "min")
    step = logic.specialise(cast(t.ForAll, formula), (value,))
    return infer.linear(t.Not(formula), step, false, constants.scope.show(compare(value, ">", 0)))


def _denied(formula: Formula, absurd: Theorem) -> Theorem:
    return infer.tautology(t.Not(formula), infer.given(absurd, [formula]))


PROOFS = _eventually, _for_some, _for_all
REFUTATIONS = _not_eventually, _for_none, _not_for_all


def _with_open(
    constants: Constants, c: t.Variable, body: Formula, extreme: str
) -> tuple[Expr, Theorem]:
    """A value for the constant, and the body at that value."""
    needs = constants.open[name := t.Var(constants.fresh("C"))] = []
    found = shown(constants, t.substitute(body, {c.name: name}))
    needs = [each for each in dict.fromkeys(needs) if each in found.assumptions]
    value = reduce(partial(op, extreme), [each.right for each in needs] or [t.expression(1)])
    there = logic.instance(infer.given(found, needs), ((name.name, value),), ())
    met = t.all_of([defined(value), *(t.substitute(e, {name.name: value}) for e in needs)])
    there = infer.given(there, infer.needs(value))
    return value, infer.tautology(
        t.substitute(body, {c.name: value}), there, constants.scope.show(met)
    )


def with_open_constant(tail: Tail, formula: t.Compare, truth: bool) -> Method | None:
    """How to prove or to refute abs(f) <= C*abs(g), if C is open."""
    match formula:
        case t.Compare("<=", Op("abs", (f,)), Op("*", (c, Op("abs", (g,))))):
            if c in tail.constants.open:
                return partial(_dominated if truth else _not_negligible, tail, f, c, g)
    return None


def _need(tail: Tail, formula: t.Compare) -> Theorem:
    tail.constants.open[formula.left].append(formula)
    return logic.assume(formula)


def _dominated(tail: Tail, f: Expr, c: Expr, g: Expr) -> Theorem:
    try:
        d, bound = tail.big_o(f, g)
    except Refused as error:
        if isinstance(error, Undecided) or tail.constants.patience.effort < SEARCH:
            raise
        d, bound = GENEROUS, _explicitly(tail, f, g)
    text = "abs(x) <= d*abs(y) and c >= d implies abs(x) <= c*abs(y)"
    return tail.algebra(text, bound, _need(tail, compare(c, ">=", d)), x=f, y=g, c=c, d=d)


def _explicitly(tail: Tail, f: Expr, g: Expr) -> Theorem:
    """What has no expansion may still be bounded by the provers that know nothing of limits."""
    posed = tail.holds(defined(f - g))
    scope = tail.scope(tail.holds(compare(tail.x, ">=", START)), posed)
    size = GENEROUS * (-g if scope.facts.sign(g) < 0 else g)
    above = scope.show(compare(f, "<=", size))
    below = scope.attempt(compare(f, ">=", 0), SEARCH) or [scope.show(compare(f, ">=", -size))]
    return infer.linear(compare(op("abs", f), "<=", GENEROUS * op("abs", g)), above, *below)


def _not_negligible(tail: Tail, f: Expr, c: Expr, g: Expr) -> Theorem:
    d, bound = tail.big_o(g, f)
    text = "abs(y) <= d*abs(x) and d > 0 and x != 0 and c <= 1/(2*d) implies abs(x) > c*abs(y)"
    found = tail.algebra(
        text, bound, _need(tail, compare(c, "<=", 1 / (2 * d))), x=f, y=g, c=c, d=d
    )
    return infer.linear(t.Not(compare(op("abs", f), "<=", c * op("abs", g))), found)
