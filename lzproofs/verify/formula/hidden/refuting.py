"""Refuting an order, by a path along which its ratio is unbounded.

The path's parameter is taken so large that its iterated logarithm exceeds the hidden constants.
That the order fails there is then one more comparison of sizes.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, product
from math import inf
from typing import cast

from lzproofs.verify.formula.clock import Clock
from lzproofs.verify.formula.hidden.proving import (
    Hidden,
    at_terms,
    constants_in,
    hidden,
    session_of,
    sharing,
    terms_for,
)
from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.functions import whole
from lzproofs.verify.kernel.growth import eventually
from lzproofs.verify.kernel.ring import total
from lzproofs.verify.kernel.terms import Lambda, defined
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.kernel.verdicts import Meaning, is_sequence
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.statement import Definition
from lzproofs.verify.language.tree import Expr, Formula, compare, op
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.conclusions import sort_of
from lzproofs.verify.provers.derivation.scope import QUICK, SEARCH, Scope
from lzproofs.verify.provers.orders import CaseSplit, Patience
from lzproofs.verify.provers.sizes.dominance import by_sizes, posing, show
from lzproofs.verify.provers.sizes.network import COARSE
from lzproofs.verify.provers.sizes.sums import dominated
from lzproofs.verify.provers.solver.session import Session
from lzproofs.verify.provers.witnesses import existence
from lzproofs.verify.refuters.growing import Path, PathSearch, Ratio
from lzproofs.verify.refuters.magnitudes import depth

MAX_SEQUENCES = 24  # choices of them
HUGE = 10**40  # times the hidden constants, so that it is beyond any constant of a proof


@dataclass(frozen=True)
class Site:
    """An order in a claim, with the variables and the conditions that stand over it."""

    order: Hidden
    ratio: Ratio


def sites(
    formula: Formula, variables: tuple[t.Variable, ...], given: tuple[Formula, ...]
) -> Iterator[Site]:
    """Under `for some`, the ratio is that of the first guess. A proof must cover every term."""
    if order := hidden(formula):
        large = t.substitute(order.large, {order.power: 6})
        yield Site(order, Ratio(variables, given, order.small, large))
    elif claim := existence(formula):
        for terms in islice(terms_for(claim), 3):
            there = claim.at(terms)
            yield from sites(there.body, variables, given + there.conditions)
    match formula:
        case t.And(parts):
            for each in parts:
                yield from sites(each, variables, given)
        case t.Implies(premise, conclusion):
            yield from sites(conclusion, variables, given + t.conjuncts(premise))
        case t.ForAll(bound, body) if not {x.name for x in bound} & {x.name for x in variables}:
            yield from sites(body, variables + bound, given)


class Refuter:
    """The obligation `fails` of an order, along one path whose parameter is x."""

    def __init__(self, meant: Meaning, site: Site, path: Path, x: t.Var, session: Session) -> None:
        self.meant, self.order, self.path, self.x, self.session = (
            meant,
            site.order,
            path,
            x,
            session,
        )
        self.goal = cast(t.ForAll, meant.obligation("fails"))
        self.values = {each.name: path[each.name] for each in meant.variables}
        met = (*map(defined, meant.hypotheses), *meant.hypotheses, meant.posed)
        self.conditions = t.conjuncts(t.substitute(t.And(met), self.values))
        self.claim = t.substitute(meant.claim, self.values)
        self.slow = op("log", op("log", x))

    def theorem(self) -> Theorem:
        body = cast(t.Implies, self.goal.body)
        scope = with_sequences(Scope.empty(self.session), self.meant)
        scope = scope.over(*self.goal.variables).given(body.premise)
        for method, share in ((self._by_sizes, 0.8), (self._by_expansion, 1)):
            with sharing(self.session, share):
                found = infer.given(method(scope, body.conclusion), t.conjuncts(body.premise))
                return logic.generalise(infer.tautology(body, found), self.goal.variables)
        raise Refused("the ratio was not shown to grow along the path")

    def _exists(self, scope: Scope, goal: Formula, *using: Theorem) -> Theorem:
        if not self.values:
            return infer.tautology(goal, *using, *scope.theorems)
        found = at_terms(scope, t.conjuncts(goal)[-1], tuple(self.values.values()), *using)
        return infer.tautology(goal, found, *scope.theorems)

    def _by_sizes(self, scope: Scope, goal: Formula) -> Theorem:
        constants = (t.Var(each.name) for each in self.goal.variables)
        threshold, x = HUGE * total([t.expression(1), *constants]), t.Variable(self.x.name, True)
        far = (compare(self.x, ">=", 16), compare(self.slow, ">=", threshold))
        inner = scope.over(x).given(*far)
        for each in self.conditions:
            inner = inner.knowing(show(inner, each, SEARCH if depth(each) else QUICK))
        found = self._exists(inner, goal, self._denied(inner, self.claim))
        every = logic.generalise(infer.given(found, far), (x,))
        return infer.tautology(goal, *_late_enough(scope, every, threshold))

    def _by_expansion(self, scope: Scope, goal: Formula) -> Theorem:
        """As a claim about a limit, which also sees what is left when leading terms cancel."""
        failing = t.And((*self.conditions, t.Not(self.claim)))
        late = CaseSplit(Patience(2)).prove(scope, eventually(self.x.name, failing, True))

        def beyond(inner: Scope, start: Expr) -> Theorem:
            every = infer.at(inner.theorems[-1], place := op("ceil", start))
            shown = infer.linear(t.substitute(failing, {self.x.name: place}), every)
            there = inner.over(x := t.Variable(self.x.name, True)).given(failing)
            found = infer.given(self._exists(there, goal), t.conjuncts(failing))
            return infer.linear(goal, shown, infer.at(logic.generalise(found, (x,)), place))

        return scope.choose(late, beyond)

    def _denied(self, scope: Scope, formula: Formula) -> Theorem:
        """`Not(formula)`, because of the site's order."""
        goal = t.Not(formula)
        if order := hidden(formula):
            return self._exceeds(posing(scope, formula, effort=QUICK), goal, order)
        match formula:
            case t.And(parts):
                part = next(each for each in parts if self.order.constant in constants_in(each))
                return infer.tautology(goal, self._denied(scope, part))
            case t.Implies(premise, conclusion):
                met = show(scope, premise, QUICK)
                return infer.tautology(goal, met, self._denied(scope.knowing(met), conclusion))
            case t.ForAll(variables, body):
                values = {each.name: self.path[each.name] for each in variables}
                inner = posing(scope, *values.values(), effort=QUICK)
                found = self._denied(inner, t.substitute(body, values))
                return at_terms(inner, goal, tuple(values.values()), found)
            case t.Not(t.ForAll() as every):
                return infer.tautology(goal, scope.for_all(every, self._never))
        raise Refused("the claim has another form")

    def _never(self, scope: Scope, denial: Formula) -> Theorem:
        return self._denied(scope, cast(t.Not, denial).part)

    def _exceeds(self, scope: Scope, goal: Formula, order: Hidden) -> Theorem:
        if not any(isinstance(each, t.Big) for each in t.walk(goal)):
            return by_sizes(scope, goal)
        _, bound = dominated(scope, self.slow * order.large, order.small, COARSE)
        with suppress(Refused):  # The bound says nothing where both sides are 0.
            return by_sizes(scope.knowing(bound), goal)
        return by_sizes(scope.knowing(bound, show(scope, compare(order.large, ">", 0))), goal)


def _late_enough(scope: Scope, every: Theorem, threshold: Expr) -> list[Theorem]:
    """What holds for all integers whose iterated logarithm is so large holds for one of them."""
    late = op("ceil", op("exp", op("exp", threshold)))
    reached = scope.apply("iterated-logarithm", y=threshold)
    return [infer.at(every, late), reached, scope.show(whole(late))]


def with_sequences(scope: Scope, meant: Meaning) -> Scope:
    """Knowing the sorts and the terms of the sequences that the session defines."""
    for each in meant.sequences:
        scope = scope.knowing(sort_of(scope, is_sequence(each), each.name))
        function = scope.session.function(each.name)
        indices = tuple(map(t.Var, function.parameters))
        value = compare(t.Call(each.name, indices), "==", cast(t.If, function.body).then)
        inner = scope.over(*(variables := tuple(t.Variable(i.name, True) for i in indices)))
        found = inner.show(value, infer.at(logic.assume(function.equation()), *indices))
        scope = scope.knowing(logic.generalise(found, variables))
    return scope


def simple_sequences(meant: Meaning) -> Iterator[tuple[Lambda, ...]]:
    """Choices of the unknown sequences: constant, falling or rising, in their first index."""
    i = op("max", t.Var("i0"), 1)
    shapes = (t.expression(1), 1 / i, i, t.expression(2) ** i, 1 / t.expression(2) ** i, 1 / i**2)
    choices = product([*shapes, t.expression(0), 1 / t.expression(2)], repeat=len(meant.sequences))
    for values in islice(choices, MAX_SEQUENCES):
        found = []
        for each, value in zip(meant.sequences, values, strict=True):
            indices = tuple(f"i{position}" for position in range(each.arity))
            body = t.If(t.all_of(whole(t.Var(name)) for name in indices), value, t.UNDEFINED)
            found.append(Lambda(each.name, indices, body))
        yield tuple(found)


def written_out(node: t.N, sequences: tuple[Lambda, ...]) -> t.N:
    """With the terms of the chosen sequences, for the search."""
    node = t.rebuild(node, lambda part: written_out(part, sequences))
    for each in sequences:
        if isinstance(node, t.Call) and node.name == each.name:
            return cast(t.N, cast(t.If, each(*node.args)).then)
    return node


class Paths:
    """The searches for a path: one for each order, and for each choice of the sequences."""

    def __init__(self, meant: Meaning) -> None:
        self.meant = meant
        named = [x for x in t.walk(meant.obligation("fails")) if isinstance(x, t.Var | t.Call)]
        taken = {each.name for each in (*named, *meant.variables)}
        self.parameter = t.Var(
            next((x for x in "xnmzy" if x not in taken), t.fresh_name("x", taken))
        )
        self.searches: list[tuple[Site, tuple[Lambda, ...], PathSearch]] = []
        self.refuting: PathSearch | None = None
        for sequences in simple_sequences(meant):
            given = tuple(written_out(each, sequences) for each in meant.hypotheses)
            for site in sites(written_out(meant.claim, sequences), meant.variables, given):
                self.searches.append((site, sequences, PathSearch(site.ratio, self.parameter)))

    @property
    def largest(self) -> float | None:
        """The logarithm of the largest ratio that was seen, if that says something of them all."""
        seen = [search.largest for _, _, search in self.searches if search.largest > -inf]
        return max(seen) if seen and not self.meant.sequences else None

    def refutation(self, clock: Clock) -> tuple[Theorem, tuple[Lambda, ...], Path] | None:
        """From one more round of each search."""
        for site, sequences, search in sorted(self.searches, key=lambda each: each[2].rounds):
            session = session_of(replace(self.meant, sequences=()), clock.deadline)
            session.definitions |= {
                f.name: Definition(f.name, f.parameters, f.body, 0) for f in sequences
            }
            session.seconds_left()
            with suppress(Refused):
                for path in search.paths():
                    with sharing(session, 0.8):
                        refuter = Refuter(self.meant, site, path, self.parameter, session)
                        theorem, self.refuting = refuter.theorem(), search
                        return theorem, sequences, path
        return None

    def is_cured(self, changed: Meaning) -> bool:
        """Whether the ratio of a changed claim no longer seems to grow along the refuting path."""
        assert self.refuting
        (site,) = sites(changed.claim, changed.variables, changed.hypotheses)
        return not self.refuting.still_grows(site.ratio)
