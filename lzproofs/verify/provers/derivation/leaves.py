"""Proving a formula that is not taken apart: by the solver, with the right lemmas beside it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.numerics import evaluate
from lzproofs.verify.kernel.ring import is_arithmetic
from lzproofs.verify.kernel.solver import deduce
from lzproofs.verify.kernel.terms import defined, has_value
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.printing import to_text
from lzproofs.verify.language.tree import Formula
from lzproofs.verify.library import lemma, term_of
from lzproofs.verify.provers.derivation import atoms, cores, signs
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.scope import QUICK, SEARCH, SOLVER, Scope

Using = tuple[Theorem, ...]

FEW = 8  # premises, which are not worth pruning
TERMS = 200_000  # that one evaluation may sum
# For each effort: the level of the lemmas on atoms, the method, z3's resources and its seed.
ATTEMPTS = {
    QUICK: [(0, "linear", 100_000, 0), (0, "real", 30_000, 0)],
    SOLVER: [
        (0, "real", 200_000, 0),
        (1, "real", 200_000, 0),
        (0, "integer", 100_000, 0),
        (2, "real", 200_000, 0),
        *((0, "real", 600_000, seed) for seed in (1, 0, 2)),
    ],
}


def at_once(scope: Scope, formula: Formula, using: Using) -> Theorem:
    """By linear arithmetic, from what is known of the same variables."""
    with infer.spending(resources=100_000):
        if using:
            with suppress(Refused):
                return infer.linear(formula, *using)
        return infer.linear(formula, *using, *nearby(scope, formula, using))


def nearby(scope: Scope, formula: Formula, using: Using) -> list[Theorem]:
    names = t.free_variables(t.And((formula, *(each.conclusion for each in using))))
    return [each for part, each in scope.known.items() if t.free_variables(part) <= names]


def connected(scope: Scope, formulas: Iterable[Formula]) -> list[Theorem]:
    """What is linked to the formulas by shared variables; all, if they have none."""
    reach, size = set(t.free_variables(t.And(tuple(formulas)))), 0
    while size < len(reach):
        size = len(reach)
        reach.update(*(names for names in map(t.free_variables, scope.known) if names & reach))
    found = (each for part, each in scope.known.items() if t.free_variables(part) <= reach)
    return list(dict.fromkeys(found if reach else scope.theorems))


def by_any_means(scope: Scope, formula: Formula, using: Using, effort: int) -> Theorem:
    for method in _methods(scope, formula, using, effort):
        with suppress(Refused):
            return method()
    raise Refused(f"could not show {to_text(formula)}")


def _methods(
    scope: Scope, formula: Formula, using: Using, effort: int
) -> Iterator[Callable[[], Theorem]]:
    if not t.free_variables(formula) and formula != t.FALSE:
        yield partial(by_evaluation, scope, formula)
    match formula:
        case t.Compare("==", t.Big() as big, other) if other == big:
            yield partial(_by_terms, scope, big, using, effort)
        case t.Compare("==", t.Call() as call, other) if other in (call, t.op("floor", call)):
            for domain in scope.session.domains.get(call.name, ()):
                yield partial(_by_domain, scope, formula, call, domain, using, effort)
        case _ if any(isinstance(each, t.Big | t.Call) for each in t.walk(formula)):
            with suppress(Refused):
                using += (scope.show(defined(formula), *using, effort=effort),)
                yield partial(at_once, scope, formula, using)
    yield partial(_by_bounds, scope, formula)
    if scope.facts.evident(formula):
        yield partial(signs.by_signs, scope, formula, effort)
    problem = atoms.Question(scope, formula, using)
    for attempt in ATTEMPTS[QUICK]:
        yield partial(by_solver, problem, *attempt)
    if isinstance(formula, t.Or):
        yield from (partial(_by_part, scope, formula, part, using) for part in formula.parts)
    if effort >= SOLVER:
        yield from (partial(by_solver, problem, *attempt) for attempt in ATTEMPTS[SOLVER])
    if effort >= SEARCH:
        from lzproofs.verify.provers.derivation.links import (
            by_search,  # The provers rest on this module.
        )

        yield partial(by_search, scope.knowing(*using, tell=True), formula)


def _by_bounds(scope: Scope, formula: Formula) -> Theorem:
    """Through other variables, as x > 0 follows from x > i - 1 and i >= 1. It needs no lemma."""
    plain = (t.Compare, t.Var, t.Num)
    bounds = [
        theorem
        for part, theorem in scope.known.items()
        if all(isinstance(each, plain) or is_arithmetic(each) for each in t.walk(part))
    ]
    with infer.spending(resources=100_000):
        return infer.linear(formula, *bounds, *nearby(scope, formula, ()))


def by_solver(
    problem: "atoms.Question", level: int, method: str, resources: int, seed: int
) -> Theorem:
    premises = problem.premises(level)
    seconds = min(problem.scope.session.seconds_left(), 0.5 + resources / 400_000)
    with infer.spending(resources=resources, seconds=seconds):
        theorem = deduce(premises, problem.formula, method, seed)
        with suppress(Refused):
            return cores.pruned(theorem) if len(premises) > FEW else theorem
        return theorem


def by_evaluation(scope: Scope, formula: Formula) -> Theorem:
    calls = any(isinstance(each, t.Call) for each in t.walk(formula))
    with infer.spending(terms=TERMS, seconds=scope.session.seconds_left()):
        return infer.tautology(formula, evaluate(formula, (), scope.session.functions * calls))


def _by_part(scope: Scope, formula: Formula, part: Formula, using: Using) -> Theorem:
    return infer.tautology(formula, scope.show(part, *using, effort=QUICK))


def _by_domain(
    scope: Scope, formula: Formula, call: t.Call, domain: Theorem, using: Using, effort: int
) -> Theorem:
    """A call has a value, or a whole one, where the theorem on its function says so."""
    step = logic.specialise(cast(t.ForAll, domain.conclusion), call.args)
    body = scope.knowing(domain).detach(step, *using, effort=effort)
    first = infer.tautology(t.conjuncts(body.conclusion)[0], body)
    return infer.linear(formula, scope.detach(first, *using, effort=effort))


def _by_terms(scope: Scope, big: t.Big, using: Using, effort: int) -> Theorem:
    """A finite sum or product has a value if its terms do. An infinite one must converge."""
    if big.high == t.INFINITY:
        from lzproofs.verify.provers.derivation.convergence import converges  # It rests on this.

        return converges(scope.knowing(*using), big, effort)
    name, scale = ("sum-scale", {"c": 1}) if big.kind == "sum" else ("prod-equal", {})
    term = term_of(big)
    instance = lemma(name, f=term, g=term, a=big.low, b=big.high, **scale)
    equation = scope.detach(scope.use(instance, *using, effort=effort), *using, effort=effort)
    return infer.linear(has_value(big), equation)
