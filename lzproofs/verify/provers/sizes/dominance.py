"""Proofs by sizes: of f <= C*g with a constant that is found, and of formulas with no constant."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import cast

from lzproofs.verify.kernel.axioms import read
from lzproofs.verify.kernel.functions import whole
from lzproofs.verify.kernel.terms import defined, has_value, standard
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.printing import to_text
from lzproofs.verify.language.tree import Expr, Formula
from lzproofs.verify.library import lemma, term_of
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.leaves import at_once
from lzproofs.verify.provers.derivation.scope import QUICK, SEARCH, Scope
from lzproofs.verify.provers.derivation.sequence_limits import apply_termwise
from lzproofs.verify.provers.sizes.network import COARSE, WIDE, Fact, Grain, Network, fact_of
from lzproofs.verify.provers.sizes.network import instance_of as cited
from lzproofs.verify.provers.sizes.solving import Solver

CONSTANTS = (
    *(1, 2, 3, 4, 5, 6, 8),
    *(digit * 10**power for power in range(1, 7) for digit in (1, 2, 5)),
    *(10**power for power in (7, 8, 10, 15, 30)),
)
"""The round numbers that are tried for a hidden constant."""


class Comparison:
    """The question whether small <= C*large. Both must be known to be defined."""

    def __init__(self, scope: Scope, small: Expr, large: Expr, grain: Grain) -> None:
        self.small, self.large, self.sides = small, large, (standard(small), standard(large))
        self.solver = Solver(Network(informed(scope, small, large), self.sides, grain))
        self.core = cache(self._core)

    def _goal(self, constant: int) -> Fact:
        values = (*self.sides, t.expression(constant))
        return Fact(read("x <= k*y"), tuple(zip("xyk", values, strict=True)))

    def _core(self, constant: int) -> list[Fact] | None:
        order = cited("size-order", x=self.sides[0], y=self.sides[1], k=constant)
        return self.solver.core(self._goal(constant), order)

    def holds(self) -> bool:
        return self.core(CONSTANTS[-1]) is not None

    def least(self) -> tuple[int, Theorem]:
        """The least round constant that the facts allow, once some constant is known to."""
        place = bisect_left(CONSTANTS[:-1], True, key=lambda each: self.core(each) is not None)
        constant = CONSTANTS[place]
        theorem = self.solver.theorem(self._goal(constant), self.core(constant) or ())
        return constant, infer.tautology(
            t.compare(self.small, "<=", constant * self.large), theorem
        )


def informed(scope: Scope, *nodes: t.Node) -> Scope:
    """Knowing what the facts and the library say of the sequences and factorials in the nodes."""
    found: list[Theorem] = []
    for atom in dict.fromkeys(each for node in nodes for each in outside_sums(node)):
        with suppress(Refused):
            match atom:
                case t.Call():
                    found += _facts_about(scope, atom)
                case t.Op("factorial", (n,)):
                    found.append(scope.apply("factorial-size", n=n))
                    found.append(_applied(scope, "factorial-range", n=n))
                case t.Op("binomial", (n, k)):
                    found.append(scope.apply("binomial-size", n=n, k=k))
                    found.append(_applied(scope, "binomial-lower", n=n, k=k))
                    found.append(_applied(scope, "binomial-upper-exp", n=n, k=k))
    return scope.knowing(*found) if found else scope


def _applied(scope: Scope, name: str, **values: Expr) -> Theorem:
    return scope.detach(scope.use(lemma(name, **values)), effort=QUICK)


def _facts_about(scope: Scope, call: t.Call) -> Iterator[Theorem]:
    for fact in [each for each in scope.known if isinstance(each, t.ForAll)]:
        pattern = t.Call(call.name, tuple(t.Var(each.name) for each in fact.variables))
        if len(pattern.args) == len(call.args) and pattern in t.walk(fact):
            with suppress(Refused):
                yield scope.detach(scope.instance(scope.show(fact), *call.args), effort=QUICK)


def outside_sums(node: t.Node) -> Iterator[t.Node]:
    """The parts of the node that are under no binder and in no branch."""
    yield node
    if not isinstance(node, t.Big | t.Binder | t.ForAll | t.If):
        for child in t.children(node):
            yield from outside_sums(child)


def by_sizes(scope: Scope, formula: Formula, grains: Iterable[Grain] = (COARSE, WIDE)) -> Theorem:
    """A formula with no quantifier, all of whose terms are known to be defined."""
    goal, scope = fact_of(formula), informed(scope, formula)
    for grain in grains:
        network = Network(scope, (term for _, term in goal.values), grain)
        network.compare_sides(formula)
        if (core := (solver := Solver(network)).core(goal)) is not None:
            return infer.tautology(formula, solver.theorem(goal, core))
    raise Refused(f"sizes do not show {to_text(formula)}")


def posing(scope: Scope, *nodes: t.Node, effort: int = SEARCH) -> Scope:
    """Knowing that the nodes are defined."""
    needs = [x for node in nodes for x in infer.needs(node) if standard(x) not in scope.known]
    with suppress(Refused):
        return scope.knowing(at_once(scope, t.all_of(needs), ())) if needs else scope
    for need in dict.fromkeys(needs):
        scope = scope.knowing(show(scope, need, effort))
    return scope


def show(scope: Scope, formula: Formula, effort: int = SEARCH) -> Theorem:
    """As `Scope.show`, with sizes as the first resort."""
    if formula in scope.shown or standard(formula) in scope.known:
        return scope.show(formula)
    with suppress(Refused):
        return at_once(scope, formula, ())
    match formula:
        case t.And(parts):
            for part in parts:
                scope = scope.knowing(show(scope, part, effort))
            return infer.tautology(formula, *scope.theorems[-len(parts) :])
        case t.Implies(premise, conclusion):
            inner = show(scope.given(premise), conclusion, effort)
            return infer.tautology(formula, infer.given(inner, t.conjuncts(premise)))
        case t.ForAll():
            return scope.for_all(formula, lambda inner, body: show(inner, body, effort))
        case t.Compare(_, t.Big("sum") as big) if formula == has_value(big):
            if big.high != t.INFINITY:
                return _has_value(scope, big)
        case t.Compare(_, left) if formula in (has_value(left), whole(left)):
            pass
        case t.Or(parts):
            with suppress(Refused):
                return infer.tautology(formula, show(scope, parts[0], QUICK))
            with suppress(Refused):
                return by_sizes(posing(scope, formula, effort=effort), formula)
        case _:
            scope = posing(scope, formula, effort=effort)
            with suppress(Refused):
                return by_sizes(scope, formula)
    return scope.show(formula, effort=effort)


def _has_value(scope: Scope, big: t.Big) -> Theorem:
    def term(inner: Scope, body: Formula, _: Expr) -> Theorem:
        return infer.linear(body, show(inner, defined(cast(t.Compare, body).left)))

    values = {"f": term_of(big), "g": term_of(big), "a": big.low, "b": big.high}
    same = apply_termwise(posing(scope, big.low, big.high), "sum-equal", term, **values)  # type: ignore[arg-type]
    return infer.linear(has_value(big), same)
