"""Bounding a probability: by union bounds, by the hypotheses, and by concentration."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import combinations, islice
from typing import cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.ring import cancel, product, total
from lzproofs.verify.kernel.terms import defined
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, Node, compare
from lzproofs.verify.language.typed.chance import indicator
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.structured.chance import concentration, estimates, events
from lzproofs.verify.provers.structured.chance.events import Union
from lzproofs.verify.provers.structured.chance.terms import (
    Value,
    at,
    cited,
    first_of,
    inferred,
    integrand,
    is_mean,
    is_random,
    pieces,
    probability,
    random_calls,
    surely,
)
from lzproofs.verify.provers.structured.knowledge import FAR, NEAR, Knowledge, Unshown
from lzproofs.verify.provers.structured.normal_forms import gap_of, head, normal, outermost
from lzproofs.verify.provers.structured.tracing import trace
from lzproofs.verify.theories import ranges
from lzproofs.verify.theories.polynomials import is_indicator

MAX_CHOICES = 8  # of the hypotheses' events to cover one

Bound = tuple[Formula, Expr]
"""An event, and a number that its probability is at most."""


def _is_probability(node: Node) -> bool:
    return is_mean(node) and is_indicator(node.body)


def _as_bound(formula: Formula) -> tuple[t.Binder, Bound] | None:
    """A comparison of one probability with a number bounds an event, or its negation."""
    if not isinstance(formula, t.Compare) or formula.relation == "!=":
        return None
    parts = list(pieces(gap_of(formula), lambda x: any(map(_is_probability, outermost(x)))))
    chances = [(normal(c), x) for c, x in parts if any(map(_is_probability, outermost(x)))]
    match chances:
        case [(t.Num(c), t.Binder() as term)] if c:
            rest = total(product(each) for each in parts if each[1] != term)
            event = cast(t.If, integrand(term)).condition
            if c < 0 or (formula.relation == "==" and cancel(rest / c) != t.expression(-1)):
                return term, (event, cancel(rest / -c))
            return term, (t.negate(event), cancel(1 + rest / c))
    return None


def tail(known: Knowledge, formula: Formula, depth: int) -> Theorem | None:
    """The opener for a bound on one probability."""
    if "tail" in known.tried or not (found := _as_bound(formula)):
        return None
    term, (event, p), (law,) = *found, found[0].args
    own, inner = cast(t.If, integrand(term)).condition, known.but(tried=known.tried | {"tail"})
    with suppress(Refused):
        facts = [bound(inner, event, p, law, depth), known.search(defined(formula), depth)]
        facts += [events.complement(known, own, law)] if event != own else []
        facts.append(cited(known, "mean-sign", law, X=indicator(event)))
        return inferred(formula, *facts)
    return None


def bound(known: Knowledge, event: Formula, p: Expr, law: Expr, depth: int) -> Theorem:
    goal = compare(probability(event, law), "<=", p)
    trace(known, "tail", goal)
    theorem = inferred(goal, *first_of(known, goal, _ways(known, event, p, law, depth)))
    known.run.remember(theorem)
    return theorem


def _ways(
    known: Knowledge, event: Formula, p: Expr, law: Expr, depth: int
) -> Iterator[Callable[[], list[Theorem]]]:
    if normal(p) == t.expression(0):
        yield partial(_never, known, event, law, depth)
    for chosen in _choices(list(_stated(known, event, law))):
        yield partial(_by_stated, known, event, p, law, chosen, depth)
    union = events.union_of(known, event)
    if not (union and union.high == t.INFINITY):
        yield partial(concentration.concentrated, known, event, p, law, depth, union)
    if union:
        yield partial(_by_union, known, union, p, law, depth)
    elif options := events.alternatives(known, event):
        yield partial(_by_alternatives, known, event, options, p, law, depth)


def _never(known: Knowledge, event: Formula, law: Expr, depth: int) -> list[Theorem]:
    def at_outcome(there: Knowledge, goal: Formula) -> Theorem:
        here = at(event, t.Var(there.fixed[-1].name))
        facts = there.search(t.negate(here), depth), there.search(defined(here), depth)
        return inferred(goal, *facts)

    known.run.remember(
        known.introducing(surely(compare(indicator(event), "<=", 0), law), at_outcome)
    )
    return [cited(known, "mean-at-most", law, X=indicator(event), b=0)]


def _stated(known: Knowledge, event: Formula, law: Expr) -> Iterator[tuple[Bound, Callable]]:
    """The hypotheses' bounds on events that have the same variables, with their proofs."""

    def prove(fact: Callable, own: Formula, other: Formula) -> list[Theorem]:
        return [fact(known, NEAR), *([events.complement(known, own, law)] if own != other else ())]

    closed = [x for x in random_calls(event) if t.free_variables(x) <= t.free_variables(event)]
    for clause, values in estimates.about(known, t.Apply("", tuple(closed)), law):
        if values.keys() == clause.names and (found := _as_bound(clause.at(values).formula)):
            own = cast(t.If, integrand(found[0])).condition
            yield found[1], partial(prove, clause.at(values).prove, own, found[1][0])


def _choices(stated: list) -> Iterator[tuple]:
    sets = (x for k in (1, len(stated), 2) for x in combinations(stated, k) if x)
    return islice(dict.fromkeys(sets), MAX_CHOICES)


def _by_stated(
    known: Knowledge, event: Formula, p: Expr, law: Expr, chosen: tuple, depth: int
) -> list[Theorem]:
    enough = known.search(compare(total(q for (_, q), _ in chosen), "<=", p), depth)
    others = [other for (other, _), _ in chosen]
    facts = events.covered(known, event, others, law, lambda x, goal, _: x.search(goal, depth))
    return [enough, *facts, *(fact for _, prove in chosen for fact in prove())]


def _by_alternatives(
    known: Knowledge, event: Formula, options: list[Formula], p: Expr, law: Expr, depth: int
) -> list[Theorem]:
    terms = [cancel(product(each)) for each in pieces(p, lambda x: head(x) in ("+", "-"))]
    shares = [[cancel(p / len(options))] * len(options), *[terms] * (len(terms) == len(options))]
    for share in shares:
        with suppress(Refused):
            facts = [bound(known, x, q, law, depth) for x, q in zip(options, share, strict=True)]
            return facts + events.covered(known, event, options, law, _by_logic)
    raise Refused("an alternative is not bounded")


def _by_logic(known: Knowledge, goal: Formula, _: Expr) -> Theorem:
    return known.search(goal, NEAR)


def _by_union(known: Knowledge, union: Union, p: Expr, law: Expr, depth: int) -> list[Theorem]:
    if union.high == t.INFINITY:
        return [_by_finite_unions(known, union, p, law, depth)]
    inner, i, a, b = union.within(known), union.index, union.low, union.high

    def by(share: Expr) -> list[Theorem]:
        if known.run.is_false(known, whole := compare(t.Big("sum", share, i.name, a, b), "<=", p)):
            raise Unshown(whole)
        each = infer.given(bound(inner, union.body, share, law, depth), ranges.between(i, a, b))
        enough = known.search(whole, max(depth, FAR))
        known.run.remember(logic.generalise(each, (t.Variable(i.name, True),)))
        values: dict[str, Value] = {
            "a": a,
            "b": b,
            "p": (i, share),
            "Y": (i, indicator(union.body)),
        }
        row = events.by_row(known, "union-bound", law, union.event, union.witnessed, **values)
        return [enough, row]

    shares = dict.fromkeys(_shares(inner, union, p, law))
    return first_of(known, union.event, (partial(by, each) for each in shares))


def _shares(known: Knowledge, union: Union, p: Expr, law: Expr) -> Iterator[Expr]:
    """What the hypotheses give each event; what its logarithm suggests; and the usual weights."""
    i, stated = union.index, list(_stated(known, union.body, law))
    yield from (total(q for (_, q), _ in chosen) for chosen in _choices(stated))
    sides = 2 if any(head(x) == "abs" and is_random(x) for x in t.walk(union.body)) else 1
    logs = [x.args[0] for x in t.walk(union.body) if isinstance(x, t.Op) and x.name == "log"]
    moving = [x for x in logs if i.name in t.free_variables(x) and not is_random(x)]
    yield from (cancel(sides / each) for each in moving)
    if not moving and not stated:
        yield cancel(p / (union.high - union.low + 1))
    if moving:
        yield from (cancel(p * x) for x in (1 / (i * (i + 1)), 6 / (t.PI**2 * i**2)))


def _by_finite_unions(known: Knowledge, union: Union, p: Expr, law: Expr, depth: int) -> Theorem:
    n = t.Var(known.fresh("N", union.body, union.index, p))
    variable, reached = t.Variable(n.name, True), compare(n, ">=", union.low)
    inner, now, later = known.over(variable).given(reached), union.up_to(n), union.up_to(n + 1)
    each = bound(inner, now, p, law, depth)
    grows = events.included(
        inner, now, later, law, cast(Union, events.union_of(inner, now)).witnessed
    )
    for theorem in (each, grows):
        known.run.remember(logic.generalise(infer.given(theorem, [reached]), (variable,)))

    def show(there: Knowledge, goal: Formula, w: Expr) -> Theorem:
        def chosen(place: Knowledge, fact: Formula) -> Theorem:
            last = cast(t.Compare, t.conjuncts(fact)[0]).left
            event = at(union.up_to(last), w)
            return events.near(place.knowing(place.witness(event, [last], events.near)), fact)

        return union.witnessed(there, goal, w, chosen)

    values: dict[str, Value] = {"a": union.low, "p": p, "Y": (n, indicator(now))}
    return events.by_row(known, "increasing-union", law, union.event, show, **values)
