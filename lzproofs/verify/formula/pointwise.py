"""Deciding a claim about every point of a domain.

A quick search comes first, since most false claims fail at a simple point. Then well-posedness;
then the provers and the search take turns, each for longer.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from lzproofs.verify.evaluation import Unsettled
from lzproofs.verify.formula import certifying, wording
from lzproofs.verify.formula.clock import Clock
from lzproofs.verify.formula.wellposed import (
    IllPosed,
    inhabitant,
    open_obligation,
    undefined_point,
    witness_seen,
)
from lzproofs.verify.language import Statement
from lzproofs.verify.language import tree as t
from lzproofs.verify.provers import Attempt, prove
from lzproofs.verify.refuters import Finding, PointSearch
from lzproofs.verify.refuters.roots import solution
from lzproofs.verify.result import Evidence, Result, Step, Verdict

Report = Callable[[Result], None]

FEW_CASES, MANY_CASES = 2_000, 300_000
# For each turn: the provers' effort and share of the time, and the search's share and rounds.
TURNS = ((0, 0.05, 0.004, 1), (1, 0.15, 0.12, 4), (2, 0.6, 0.6, 10))


@dataclass(frozen=True)
class Outcome:
    result: Result
    finding: Finding | None = None


def decide_pointwise(
    statement: Statement, clock: Clock, report: Report = lambda _: None, effort: int = 2
) -> Outcome:
    """`effort` is that of the provers' last turn. The search takes all of its turns."""
    search = PointSearch(statement)
    try:
        return _decide(search, clock, report, effort)
    except IllPosed as error:
        return Outcome(error.result)


def _decide(search: PointSearch, clock: Clock, report: Report, most_effort: int) -> Outcome:
    statement = search.statement
    finding = search.run(clock.share(0.2, 0.06), rounds=1)
    if finding and finding.undefined:
        return _failure(search, finding, clock)
    report(wording.found(statement, finding) if finding else wording.tested(search))
    if not finding and (every := _every_case(search, FEW_CASES, clock.share(0.2))):
        return every
    obligation = open_obligation(search, clock.part(0.35))
    witness = None if finding else inhabitant(search, clock.part(0.4))
    subgoal, attempt, proof = "", Attempt(None), None
    for effort, proving, searching, rounds in TURNS:
        if search.finding:
            break
        if not proof and effort <= most_effort and (seconds := clock.share(proving)):
            attempt = _attempt(statement, seconds, effort)
            proof, subgoal = attempt.proof, attempt.open_goal or subgoal
            search.try_points(attempt.candidates, clock.share(0.02))
        if proof and obligation and effort == 2:  # Only definedness is left, so it gets the time.
            obligation = open_obligation(search, clock.part(proving))
        witness = witness or witness_seen(search)
        if proof and witness and not obligation and not search.finding:
            return Outcome(wording.proved(attempt, witness))
        found = search.run(clock.share(searching), rounds)
        if not (found or proof or effort) and (at_root := _failure_at_root(search, clock)):
            return at_root
        if (
            not found
            and effort == 1
            and (every := _every_case(search, MANY_CASES, clock.share(0.4)))
        ):
            return every
        if not search.finding:
            report(wording.tested(search, subgoal))
    if search.finding:
        report(wording.found(statement, search.finding))
        if obligation and not search.finding.undefined:  # Ill-posed would outrank refuted.
            if every := _every_case(search, MANY_CASES, clock.share(0.2)):
                return every
            search.finding = undefined_point(statement, clock.share(0.15)) or search.finding
        return _failure(search, search.finding, clock)
    if proof and obligation:
        reason = "it is proved wherever it is defined, but that it is defined everywhere is not"
        return Outcome(wording.tested(search, wording.left_open(statement, obligation), reason))
    return Outcome(wording.tested(search, subgoal))


def _attempt(statement: Statement, seconds: float, effort: int) -> Attempt:
    try:
        return prove(statement, seconds=seconds, effort=effort)
    except Exception as error:  # A fault in one rule is shown, but must not cost a refutation.
        return Attempt(None, f"none; the provers stopped with {error!r}")


def _failure(search: PointSearch, finding: Finding, clock: Clock) -> Outcome:
    finding = search.simplest(finding, clock.share(0.3, 0.5))
    return Outcome(wording.found(search.statement, finding), finding)


def _failure_at_root(search: PointSearch, clock: Clock) -> Outcome | None:
    """A counterexample that solves an equation, which no rational point need do."""
    statement = search.statement
    failing = (*statement.hypotheses, *t.conjuncts(t.negate(statement.claim)))
    zero = solution(replace(statement, hypotheses=failing), clock.share(0.05))
    if zero is None:
        return None
    search.evaluator.deadline = clock.deadline
    for point in zero.exact_points():
        if finding := search.probe.confirm(point):
            return Outcome(wording.found(statement, finding), finding)
    result = wording.near_zero(zero, Verdict.REFUTED, "it fails at the root of an equation")
    shown = wording.found(statement, Finding({**zero.point, zero.name: zero.ball}))
    return Outcome(replace(result, sides=shown.sides))


def _every_case(search: PointSearch, limit: int, seconds: float) -> Outcome | None:
    """A finite domain, point by point. An undefined point outranks a false one."""
    clock = Clock(seconds)
    search.evaluator.deadline = clock.deadline
    points = search.space.everything(limit)
    if points is None:
        return None
    count, first, last = 0, None, None
    try:
        for point in points:
            if not clock.left:
                raise Unsettled
            if finding := search.probe.settle(point):
                first = finding if finding.undefined else first or finding
                if finding.undefined:
                    break
            if finding or search.probe.meets_hypotheses(point):
                count, last = count + 1, point
    except Unsettled:
        search.finding = search.finding or first
        return None
    if first:
        return Outcome(wording.found(search.statement, first), first)
    columns = {v.name: [int(p[v.name]) for p in points] for v in search.statement.variables}
    box = {name: (min(each, default=1), max(each, default=0)) for name, each in columns.items()}
    sketch = certifying.of_every_case(box, None if last is None else wording.witness_at(last))
    if not count:
        return Outcome(Result(Verdict.ILL_POSED, wording.EMPTY, sketch=sketch))
    text = "By exact or ball arithmetic"
    text += f", in each of the domain's {count:,} cases." if search.space.variables else "."
    result = Result(Verdict.PROVED, steps=(Step(text),), sketch=certifying.Outlined(sketch, text))
    if search.space.variables:
        result = replace(result, evidence=Evidence("the whole domain", count))
    return Outcome(result)
