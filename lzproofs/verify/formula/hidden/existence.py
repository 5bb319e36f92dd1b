"""Deciding `FORMULA for some c`: by a term that serves, or by a point at which none does."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import cast

from lzproofs.verify.evaluation import Point
from lzproofs.verify.formula import wording
from lzproofs.verify.formula.certifying import Derived, certified
from lzproofs.verify.formula.clock import Clock
from lzproofs.verify.formula.hidden import explicit, telling
from lzproofs.verify.formula.hidden.proving import Prover, session_of, sharing
from lzproofs.verify.formula.typed import is_typed
from lzproofs.verify.formula.wellposed import IllPosed
from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.kernel.verdicts import Meaning, meaning
from lzproofs.verify.language import Statement
from lzproofs.verify.language import tree as t
from lzproofs.verify.provers.derivation import conclusions
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.sizes.dominance import show
from lzproofs.verify.provers.sizes.network import COARSE
from lzproofs.verify.provers.solver.session import OutOfTime
from lzproofs.verify.provers.witnesses import Existence, existence
from lzproofs.verify.refuters import PointSearch
from lzproofs.verify.refuters.sampling import simple_points
from lzproofs.verify.refuters.space import as_trees
from lzproofs.verify.result import Result, Verdict

SIMPLE_POINTS, LOOKING_SECONDS = 25, 0.04


def decide_existence(statement: Statement, clock: Clock) -> Result | None:
    meant = meaning(statement)
    with suppress(Refused, OutOfTime):
        prover = Prover(meant, clock.deadline)
        claim = None if statement.sequences or is_typed(statement) else existence(meant.claim)
        if claim and (result := _undefined(statement, meant, claim, clock)):
            return result
        with sharing(prover.session, 0.6):
            holds = prover.holds(COARSE)
            try:
                theorems, sequences = explicit.inhabited(statement, clock)
            except IllPosed as error:
                return _certified(statement, error.result, None, clock)
            result = telling.proved(statement, {}, prover.terms)
            return _certified(statement, result, ({"holds": holds} | theorems, sequences), clock)
        if claim:
            for point in _points(statement, [each.point for each in prover.failures], clock):
                if result := _refuted_at(statement, meant, claim, point, clock):
                    return result
    return None


def _certified(
    statement: Statement, result: Result, found: Derived | None, clock: Clock
) -> Result | None:
    result = replace(result, sketch=lambda *_: found) if found else result
    return result if (result := certified(statement, result, clock.left)).certificate else None


def _undefined(
    statement: Statement, meant: Meaning, claim: Existence, clock: Clock
) -> Result | None:
    """The formula must have a value throughout the range, and not only at a term that serves."""
    variables, hypotheses = meant.variables + claim.variables, meant.hypotheses + claim.conditions
    if not isinstance(meant.posed, t.ForAll) or len({each.name for each in variables}) < len(
        variables
    ):
        return None
    either = t.Or((claim.body, t.Not(claim.body)))
    search = PointSearch(Statement(either, variables, hypotheses, None, meant.recursions))
    if not (finding := search.run(LOOKING_SECONDS, rounds=1)):
        return None
    with suppress(Refused):
        values = as_trees(finding.point)
        terms = tuple(values.pop(each.name) for each in claim.variables)
        every = t.substitute(meant.posed, values)
        step = logic.specialise(every, terms)
        implication = cast(t.Implies, step.conclusion)
        scope = Scope.empty(session_of(meant, clock.deadline))
        sorts = scope.show(t.all_of(t.conjuncts(implication.premise)[1:]))
        found = [
            infer.tautology(
                t.Not(every), step, sorts, conclusions.falsity(scope, implication.conclusion)
            )
        ]
        witness = conclusions.Witness(values)
        theorem = conclusions.at_witness(
            meant, "undefined", witness, clock.deadline, lambda _: found
        )
        return _certified(
            statement, wording.undefined(finding), ({"undefined": theorem}, ()), clock
        )
    return None


def _points(statement: Statement, failures: list[Point], clock: Clock) -> Iterator[Point]:
    """Simple points of the domain, and then those at which a guessed term did not serve."""
    search = PointSearch(replace(statement, claim=t.FALSE))
    search.evaluator.deadline = clock.deadline
    simple = list(islice(filter(None, islice(simple_points(search.space), 200)), SIMPLE_POINTS))
    seen: list[Point] = []
    for point in (*simple[:5], *failures, *simple[5:]) if statement.variables else [{}]:
        with suppress(ArithmeticError):
            if clock.left and point not in seen and search.probe.meets_hypotheses(point):
                seen.append(point)
                yield point


def _refuted_at(
    statement: Statement, meant: Meaning, claim: Existence, point: Point, clock: Clock
) -> Result | None:
    values = as_trees(point)
    conditions = tuple(t.substitute(each, values) for each in claim.conditions)
    never = t.negate(t.substitute(claim.body, values))
    search = PointSearch(Statement(never, claim.variables, conditions, None, meant.recursions))
    if search.run(LOOKING_SECONDS, rounds=1):
        return None
    session, there = session_of(meant, clock.deadline), t.substitute(meant.claim, values)
    with sharing(session, 0.35):
        scope = Scope.empty(session)
        posed = show(scope, t.substitute(meant.posed, values))
        every = scope.for_all(cast(t.ForAll, cast(t.Not, there).part), _contrary)
        found = posed, infer.tautology(t.Not(there), every)
        witness = wording.witness_at(point)
        fails = conclusions.at_witness(meant, "fails", witness, clock.deadline, lambda _: found)
        names = ", ".join(each.name for each in claim.variables)
        shown = wording.written(point, statement)
        result = Result(Verdict.REFUTED, f"no value of {names} serves at this point", shown)
        return _certified(statement, result, ({"fails": fails}, ()), clock)
    return None


def _contrary(scope: Scope, denial: t.Formula) -> Theorem:
    """`Not(formula)`, from the opposite comparisons."""
    return infer.linear(denial, show(scope, t.negate(cast(t.Not, denial).part)))
