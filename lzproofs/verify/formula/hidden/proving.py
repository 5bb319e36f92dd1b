"""Proving a claim while its hidden constants, and its terms for `for some`, are being found."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import islice, product
from typing import cast

from lzproofs.machine import cpu_time
from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.terms import Lambda
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.kernel.verdicts import Meaning
from lzproofs.verify.language import Statement, to_text
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula
from lzproofs.verify.provers.derivation import conclusions
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.recursion import learn_domains
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.sizes.dominance import posing, show
from lzproofs.verify.provers.sizes.network import Grain
from lzproofs.verify.provers.sizes.sums import dominated
from lzproofs.verify.provers.solver.session import OutOfTime, Session
from lzproofs.verify.provers.witnesses import Existence, existence, guesses
from lzproofs.verify.refuters import Finding, PointSearch

POWERS = (1, 2, 3, 4, 8, 32)  # of the logarithm that Õ hides
FIRST_GUESSES = 6  # at a term beside an order, before a refutation is tried
TESTING_SECONDS = 0.03  # for the search to find a guessed term wrong


@dataclass(frozen=True)
class Hidden:
    """A comparison small <= C*large. For Õ, `large` has a further hidden constant, its `power`."""

    constant: str
    small: Expr
    large: Expr
    power: str = ""


def hidden(node: t.Node) -> Hidden | None:
    match node:
        case t.Compare("<=", small, t.Op("*", (t.Var(name), large))) if "≲" in name:
            powers = (each for each in t.free_variables(large) if "≲" in each)
            return Hidden(name, small, large, next(powers, ""))
    return None


def terms_for(claim: Existence) -> Iterator[tuple[Expr, ...]]:
    """Guesses, which the hidden constants have no part in."""

    def plain(node: t.Node) -> t.Node:
        if order := hidden(node):
            return t.Order("lesssim", order.small, t.substitute(order.large, {order.power: 0}))
        return t.rebuild(node, plain)

    return guesses(replace(claim, body=cast(Formula, plain(claim.body))))


def _equation(claim: Existence) -> t.Compare | None:
    single = len(claim.variables) == 1 and not claim.variables[0].integer
    body = claim.body
    return body if single and isinstance(body, t.Compare) and body.relation == "==" else None


def constants_in(node: t.Node) -> list[str]:
    return sorted(name for name in t.free_variables(node) if "≲" in name)


def session_of(meant: Meaning, deadline: float) -> Session:
    definitions = {each.name: each for each in meant.recursions}
    return Session(deadline, definitions, {each.name: each for each in meant.sequences})


@contextmanager
def sharing(session: Session, share: float) -> Iterator[None]:
    """An attempt that may fail, with a share of the time that is left."""
    deadline, session.deadline = session.deadline, cpu_time() + share * session.seconds_left()
    try:
        with suppress(Refused, OutOfTime):
            yield
    finally:
        session.deadline = deadline


class Prover:
    """It keeps what it has found, so a later attempt at a finer grain begins where one failed."""

    def __init__(self, meant: Meaning, deadline: float) -> None:
        self.meant, self.session = meant, session_of(meant, deadline)
        self.constants: dict[str, Expr] = {}
        self.terms: dict[str, Expr] = {}
        self.proved: dict[Formula, Theorem] = {}
        self.failures: list[Finding] = []  # the points at which guessed terms do not serve
        self.stuck = meant.claim
        scope = Scope.empty(self.session).over(*meant.variables).given(*meant.hypotheses)
        learn_domains(self.session, scope.theorems, t.And((meant.claim, *meant.hypotheses)))
        self.scope = scope

    @property
    def witnesses(self) -> tuple[Lambda, ...]:
        return tuple(Lambda(name, (), value) for name, value in self.constants.items())

    def pose(self) -> None:
        self.scope = self.scope.knowing(show(self.scope, self.meant.posed))

    def holds(self, grain: Grain) -> Theorem:
        """The obligation `holds`, with the constants that were found."""
        found = self._establish(self.scope, self.meant.claim, grain)
        meant = Meaning(*(vars(self.meant)[name] for name in Meaning.__dataclass_fields__))
        meant = replace(meant, claim=t.substitute(meant.claim, self.constants))
        theorems = show(self.scope, meant.posed), found
        # The old session has learnt where calls have values from hypotheses that it took as given.
        session = session_of(meant, self.session.deadline)
        return conclusions.holds(meant, session, lambda s: map(s.use, theorems), attempt)

    def _establish(self, scope: Scope, formula: Formula, grain: Grain) -> Theorem:
        if formula not in self.proved:
            self.proved[formula] = self._found(scope, formula, grain)
        return self.proved[formula]

    def _found(self, scope: Scope, formula: Formula, grain: Grain) -> Theorem:
        def so(*theorems: Theorem) -> Theorem:
            return infer.tautology(t.substitute(formula, self.constants), *theorems)

        if order := hidden(formula):
            self.stuck = formula
            return self._order(posing(scope, order.small), order, grain)
        if claim := existence(formula):
            return self._witnessed(scope, formula, claim, grain)
        if not (constants_in(formula) or any(map(existence, t.walk(formula)))):
            self.stuck = formula
            return show(scope, formula)
        match formula:
            case t.And(parts):
                return so(*(self._establish(scope, each, grain) for each in parts))
            case t.Or(parts):
                for position, each in enumerate(parts):
                    with sharing(self.session, 1 / (len(parts) - position)):
                        return so(self._found(scope, each, grain))
            case t.Implies(premise, conclusion):
                inner = self._found(scope.given(premise), conclusion, grain)
                return so(infer.given(inner, t.conjuncts(premise)))
            case t.ForAll(variables, body):
                names = [scope.fresh(each.name, formula) for each in variables]
                new = tuple(replace(x, name=name) for x, name in zip(variables, names, strict=True))
                body = t.substitute(
                    body, {x.name: t.Var(y.name) for x, y in zip(variables, new, strict=True)}
                )
                return so(logic.generalise(self._found(scope.over(*new), body, grain), new))
        raise Refused(f"could not show {to_text(formula)}")

    def _order(self, scope: Scope, order: Hidden, grain: Grain) -> Theorem:
        def with_power(power: int) -> Theorem:
            large = t.substitute(order.large, {order.power: power})
            constant, theorem = dominated(posing(scope, large), order.small, large, grain, True)
            self.constants[order.constant] = t.expression(constant)
            return theorem

        if not order.power:
            return with_power(1)
        for power in POWERS[: None if grain.thorough else 3]:
            with suppress(Refused):
                self.constants[order.power] = t.expression(power)
                return with_power(power)
        raise Refused("no power of the logarithm was found")

    def _witnessed(self, scope: Scope, formula: Formula, claim: Existence, grain: Grain) -> Theorem:
        if equation := _equation(claim):
            with sharing(self.session, 0.5):
                return self._between(scope, formula, claim, equation)
        hasty = constants_in(formula) and not grain.thorough
        for terms in islice(terms_for(claim), FIRST_GUESSES if hasty else None):
            self.session.seconds_left()
            there = claim.at(terms)
            if self._seems_wrong(scope, there):
                continue
            with sharing(self.session, 0.4):
                inner = posing(scope, *terms)
                inner = inner.knowing(*(show(inner, each) for each in there.conditions))
                found = self._found(inner, there.body, grain)
                self.terms |= {x.name: y for x, y in zip(claim.variables, terms, strict=True)}
                return at_terms(inner, t.substitute(formula, self.constants), terms, found)
        self.stuck = formula
        raise Refused("no guessed term serves")

    def _between(
        self, scope: Scope, formula: Formula, claim: Existence, equation: t.Compare
    ) -> Theorem:
        """A root, between two guessed terms at which the sides compare in opposite ways."""
        gap, name = equation.left - equation.right, claim.variables[0].name
        if any(not self._seems_wrong(scope, claim.at(each)) for each in islice(guesses(claim), 3)):
            raise Refused("it has a closed form")

        def ends(relation: str) -> list[Expr]:
            signed = replace(claim, body=t.compare(gap, relation, 0))
            good = (x for x in guesses(claim) if not self._seems_wrong(scope, signed.at(x)))
            return [x for (x,) in islice(good, 2)]

        def root(inner: Scope, x: Expr) -> Theorem:
            there = claim.at((x,))
            met = [show(inner, each) for each in there.conditions]
            return at_terms(inner, formula, (x,), *met, infer.linear(there.body, *inner.theorems))

        for below, above in product(ends("<="), ends(">=")):
            with sharing(self.session, 0.5):
                values = [t.substitute(gap, {name: each}) for each in (below, above)]
                signs = t.And((t.compare(values[0], "<=", 0), t.compare(values[1], ">=", 0)))
                inner = scope.knowing(show(scope, signs))
                rising = not self._seems_wrong(
                    scope, Existence((), (), t.compare(below, "<=", above))
                )
                a, b = (below, above) if rising else (above, below)
                return inner.choose(
                    inner.apply("intermediate-value", f=(name, gap), a=a, b=b), root
                )
        raise Refused("no change of sign was found")

    def _seems_wrong(self, scope: Scope, there: Existence) -> bool:
        if self.meant.sequences:
            return False
        plain = not (constants_in(there.body) or any(map(existence, t.walk(there.body))))
        sides = [x for each in map(hidden, t.walk(there.body)) if each for x in (each.small,)]
        body = there.body if plain else t.all_of(t.compare(x - x, "==", 0) for x in sides)
        hypotheses = tuple(scope.facts.hypotheses)
        claim = t.And((*there.conditions, body))
        search = PointSearch(Statement(claim, scope.fixed, hypotheses, None, self.meant.recursions))
        search.evaluator.deadline = self.session.deadline
        if any(
            search.probe.fails(x.point) for x in self.failures if len(x.point) == len(scope.fixed)
        ):
            return True
        if finding := search.run(TESTING_SECONDS, rounds=1):
            self.failures.append(finding)
        return bool(finding)


def at_terms(scope: Scope, formula: Formula, terms: tuple[Expr, ...], *using: Theorem) -> Theorem:
    """`Not(ForAll(...))`, from what fails at these terms."""
    step = logic.specialise(cast(t.ForAll, cast(t.Not, formula).part), terms)
    sorts = t.conjuncts(cast(t.Implies, step.conclusion).premise)[1:]
    return infer.tautology(formula, step, *scope.theorems, *using, *(show(scope, x) for x in sorts))


def attempt(scope: Scope, formula: Formula, effort: int) -> list[Theorem]:
    with suppress(Refused):
        return [show(scope, formula, effort)]
    return []
