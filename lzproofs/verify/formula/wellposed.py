"""Whether a statement is defined on all of its domain, and whether that domain has a point.

Each obligation is proved, or else we hunt for a point that breaks it. A proof may assume only
those hypotheses that are already known to be defined, so none of them can vouch for itself.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import cast

from flint import ctx

from lzproofs.verify.evaluation import Evaluator, Point, Undefined, Unsettled
from lzproofs.verify.formula import wording
from lzproofs.verify.formula.clock import Clock
from lzproofs.verify.formula.obligations import Obligation, Obligations
from lzproofs.verify.kernel.numerics import BITS
from lzproofs.verify.kernel.terms import has_value
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import Statement, to_text
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.conventions import closed, has_unknown_series
from lzproofs.verify.provers import prove
from lzproofs.verify.provers.derivation.conclusions import Witness
from lzproofs.verify.provers.derivation.convergence import converges, diverges
from lzproofs.verify.provers.derivation.recursion import learn_domains
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.search import session_for
from lzproofs.verify.provers.solver.session import OutOfTime
from lzproofs.verify.provers.symbolic.surroundings import Surroundings
from lzproofs.verify.refuters import Finding, PointSearch
from lzproofs.verify.refuters.roots import solution
from lzproofs.verify.result import Result, Verdict

CONFIRMING_SECONDS = 0.5


class IllPosed(Exception):
    def __init__(self, result: Result) -> None:
        self.result = result


def open_obligation(search: PointSearch, clock: Clock) -> Obligation | None:
    """None if the statement is proved defined. Raises `IllPosed` if it is shown not to be."""
    statement = search.statement
    obligations = Obligations(statement)
    unknown = [each.name for each in statement.sequences]
    waiting = {
        h: [] if has_unknown_series(h, unknown) else obligations.of(h) for h in statement.hypotheses
    }
    shared = obligations.of_definitions()
    for hypothesis, own in waiting.items():
        if shared and any(isinstance(node, t.Call) for node in t.walk(hypothesis)):
            own[:0] = shared
    for effort in (0, 2):
        defined = [h for h in statement.hypotheses if not waiting[h]]
        for hypothesis in [h for h in waiting if waiting[h]] * 2:  # One may guard an earlier one.
            known = replace(statement, hypotheses=tuple(defined))
            waiting[hypothesis] = _unproved(waiting[hypothesis], known, effort, clock)
            if not waiting[hypothesis] and hypothesis not in defined:
                defined.append(hypothesis)
        if effort == 0:
            for hypothesis, own in waiting.items():
                others = tuple(h for h in statement.hypotheses if h != hypothesis)
                _hunt(own, replace(statement, hypotheses=others), search, clock)
    known = replace(statement, hypotheses=tuple(defined))
    rest = _unproved(shared + obligations.of(statement.claim), known, 0, clock)
    _hunt(rest, statement, search, clock)
    for each in rest:
        _seek_divergence(each, search, clock)
    rest = [each for own in waiting.values() for each in own] + _unproved(rest, known, 2, clock)
    return rest[0] if rest else None


def _unproved(
    obligations: Iterable[Obligation], known: Statement, effort: int, clock: Clock
) -> list[Obligation]:
    return [each for each in obligations if not is_met(each, known, effort, clock)]


def is_met(obligation: Obligation, known: Statement, effort: int, clock: Clock) -> bool:
    need = obligation.need
    if isinstance(need, t.Big):
        return effort > 0 and _is_shown(converges, need, obligation.within(known, t.TRUE), clock)
    # The first of several ways to be defined is the usual one, and is easier to prove alone.
    for claim in (need.parts[0], need) if isinstance(need, t.Or) and need.parts else (need,):
        goal = obligation.within(known, claim)
        if claim in goal.hypotheses or _is_true_constant(claim, clock):
            return True
        seconds = clock.share(0.7 if effort else 0.1)
        if seconds and prove(goal, seconds=seconds, effort=effort).proof:
            return True
    return False


def _is_true_constant(claim: t.Formula, clock: Clock) -> bool:
    try:
        return not t.free_variables(claim) and Evaluator((), clock.deadline).holds(claim, {})
    except (Undefined, Unsettled):
        return False


def _seek_divergence(obligation: Obligation, search: PointSearch, clock: Clock) -> None:
    """A constant series that always counts, and that is shown to diverge."""
    series = obligation.need
    if isinstance(series, t.Big) and obligation.context == Surroundings():
        constant, statement = not t.free_variables(series), search.statement
        if constant and _is_shown(diverges, series, replace(statement, hypotheses=()), clock):
            result = Result(Verdict.ILL_POSED, f"{to_text(series)} diverges")
            witness = inhabitant(PointSearch(replace(statement, claim=t.TRUE)), clock)
            raise IllPosed(wording.at_witness(result, witness) if witness else result)


def _is_shown(
    method: Callable[[Scope, t.Big], Theorem], series: t.Big, known: Statement, clock: Clock
) -> bool:
    """Whether `converges` or `diverges` succeeds, wherever the hypotheses hold."""
    known = closed(replace(known, claim=has_value(series)))
    session = session_for(known, clock.share(0.7))
    with ctx.workprec(BITS), suppress(Refused, OutOfTime):
        scope = Scope.empty(session).over(*known.variables).given(*known.hypotheses)
        learn_domains(session, scope.theorems, known.claim)
        return bool(method(scope, cast(t.Big, cast(t.Compare, known.claim).left)))
    return False


def _hunt(
    obligations: list[Obligation], statement: Statement, whole: PointSearch, clock: Clock
) -> None:
    """Look for a point that breaks an obligation, and confirm it on the whole statement."""
    for obligation in obligations:
        if isinstance(need := obligation.need, t.Big):
            continue
        goal = obligation.within(statement, need)
        if any(isinstance(node, t.ForAll) for node in t.walk(t.And(goal.hypotheses))):
            continue
        if (point := breaking_point(goal, clock)) is not None:
            _confirm(point, whole, clock)
        elif isinstance(need, t.Compare) and need.relation == "!=":
            _hunt_zero(
                obligation,
                replace(goal, hypotheses=(*goal.hypotheses, t.negate(need))),
                whole,
                clock,
            )


def breaking_point(goal: Statement, clock: Clock) -> Point | None:
    """A simple point at which an obligation fails, from a short search or a solver's model."""
    search = PointSearch(goal)
    found = search.run(clock.share(0.1, 0.3), rounds=1)
    if not found and clock.left:
        models = prove(goal, seconds=clock.share(0.1), effort=0).candidates
        found = search.try_points(models, clock.share(0.05))
    return search.simplest(found, clock.share(0.05)).point if found else None


def undefined_point(statement: Statement, seconds: float) -> Finding | None:
    """Search on past the points where the claim is false, for one where it is undefined."""
    return PointSearch(statement, stop_at_failure=False).run(seconds, rounds=4)


def _confirm(point: Point, whole: PointSearch, clock: Clock) -> None:
    whole.evaluator.deadline = clock.deadline + CONFIRMING_SECONDS
    finding = whole.probe.confirm(
        {each.name: point[each.name] for each in whole.statement.variables}
    )
    if finding and finding.undefined:
        raise IllPosed(wording.undefined(finding))


def _hunt_zero(obligation: Obligation, broken: Statement, whole: PointSearch, clock: Clock) -> None:
    in_definition = {name for each in broken.definitions for name in each.parameters}
    if any(variable.name in in_definition for variable in obligation.context.variables):
        return  # The claim may never call it with those arguments.
    if zero := solution(broken, clock.share(0.2, 1.0)):
        for point in zero.exact_points():
            _confirm(point, whole, clock)
        reason = f"{to_text(obligation.part)} is undefined where {to_text(broken.hypotheses[-1])}"
        raise IllPosed(wording.near_zero(zero, Verdict.ILL_POSED, reason))


def inhabitant(search: PointSearch, clock: Clock) -> Witness | None:
    """A point that meets the hypotheses. Raises `IllPosed` if none can."""
    statement = search.statement
    for effort in (0, 2):
        if search.probe.witness is not None:
            break
        attempt = prove(
            replace(statement, claim=t.FALSE, hints=()), seconds=clock.share(0.5), effort=effort
        )
        if attempt.proof:
            raise IllPosed(wording.vacuous(attempt))
        search.try_points(attempt.candidates, clock.share(0.1))
        if search.probe.witness is None and effort == 0:
            search.run(clock.share(0.2), rounds=2)
            found = search.probe.witness is not None
            if not found and (zero := solution(statement, clock.share(0.2, 1.0))):
                return wording.witness_at_root(zero)
    return witness_seen(search)


def witness_seen(search: PointSearch) -> Witness | None:
    return None if search.probe.witness is None else wording.witness_at(search.probe.witness)
