"""Deciding a claim about unknown sequences.

The provers reason about all sequences at once. To refute the claim, or to show that its hypotheses
can be met, the search tries sequences of a few simple shapes, at all lengths. Then it fixes small
lengths, and varies each entry on its own. Only that counts as evidence for the claim.
"""

from dataclasses import replace
from itertools import takewhile

from lzproofs.verify.evaluation import Point
from lzproofs.verify.formula import wording
from lzproofs.verify.formula.clock import Clock
from lzproofs.verify.formula.families import Family, families
from lzproofs.verify.formula.pointwise import Report
from lzproofs.verify.formula.wellposed import IllPosed, open_obligation, undefined_point
from lzproofs.verify.formula.writing_out import (
    at_lengths,
    entries,
    lengths,
    small_values,
)
from lzproofs.verify.language import Statement
from lzproofs.verify.language import tree as t
from lzproofs.verify.provers import prove
from lzproofs.verify.provers.derivation.conclusions import Witness
from lzproofs.verify.refuters import Finding, PointSearch
from lzproofs.verify.result import Evidence, Result, Verdict

FIRST_LENGTHS, MORE_LENGTHS = 3, 24  # settings of the lengths, before and after the provers
TYPED = 0.35  # of the time
MANY = 3  # sequences


def decide_with_sequences(statement: Statement, clock: Clock, report: Report) -> Result:
    if len(statement.sequences) > MANY and all(each.integer for each in statement.sequences):
        # These describe an algorithm's state, which follows no simple shape.
        from lzproofs.verify.formula.typed.deciding import searched

        if failure := searched(statement, clock.part(TYPED)):
            return failure
    try:
        return _decide(_Trials(statement), clock, report)
    except IllPosed as error:
        return error.result


def _decide(trials: "_Trials", clock: Clock, report: Report) -> Result:
    statement, subgoal = trials.statement, ""
    if not (failure := trials.of_shapes(clock)):
        obligation = open_obligation(PointSearch(statement), clock.part(0.5))
        if trials.inhabited and not obligation:  # Varying every entry costs more than most proofs.
            attempt = prove(statement, seconds=clock.share(0.15), effort=1)
            if attempt.proof:
                return wording.proved(attempt, trials.inhabited)
        failure = trials.of_entries(FIRST_LENGTHS, clock.part(0.12), clock)
    if not failure:
        report(trials.tested())
        if (typed := _as_typed(statement, clock.part(TYPED))).verdict.is_certifiable:
            return typed
        if not trials.inhabited:
            attempt = prove(replace(statement, claim=t.FALSE, hints=()), seconds=clock.share(0.2))
            if attempt.proof and not obligation:
                return wording.vacuous(attempt)
        attempt = prove(statement, seconds=0.75 * clock.left)
        proof, subgoal = (
            not obligation and attempt.proof,
            attempt.open_goal or wording.left_open(statement, obligation),
        )
        if not (proof and trials.inhabited):
            failure = trials.of_entries(MORE_LENGTHS, clock, clock)
        if proof and trials.inhabited and not failure:
            return wording.proved(attempt, trials.inhabited)
    if not failure:
        return replace(trials.tested(), subgoal=subgoal)
    report(failure)
    return (failure.verdict == Verdict.REFUTED and _undefined(statement, clock)) or failure


def _as_typed(statement: Statement, clock: Clock) -> Result:
    """A sequence is a long vector, so the search and the prover for those may do better."""
    from lzproofs.verify.formula.typed.deciding import decide_typed

    return decide_typed(statement, clock, lambda _: None)


class _Trials:
    """The searches made so far, and what they have shown."""

    def __init__(self, statement: Statement) -> None:
        self.statement, self.count = statement, 0
        self.inhabited: Witness | None = None
        self.lengths = lengths(statement)
        self.varied: list[Point] = []  # the lengths at which every entry was varied
        self._untried = small_values(self.lengths)

    def of_shapes(self, clock: Clock) -> Result | None:
        for family in families(self.statement, clock):
            search = PointSearch(family.sampled())
            search.run(clock.share(0.02, 0.12), rounds=1)
            if not (self.inhabited or search.probe.witness):
                _try_models(search, t.FALSE, clock.part(0.07))
            if failure := _failure(family, search, clock):
                return failure
            self.inhabited = self.inhabited or _inhabitant(family, search, clock)
        return None

    def of_entries(self, settings: int, budget: Clock, clock: Clock) -> Result | None:
        """No family is begun once `budget` is spent."""
        for _ in range(settings):
            if not budget.left or (point := next(self._untried, None)) is None:
                break
            if failure := self._at(point, budget, clock):
                place = wording.written(point) | (failure.counterexample or {})
                return replace(failure, counterexample=place)
        return None

    def _at(self, point: Point, budget: Clock, clock: Clock) -> Result | None:
        """Search the first family whose other terms can meet the hypotheses."""
        short = at_lengths(self.statement, point)
        free, complete = entries(short)
        for family in takewhile(lambda _: budget.left, families(short, clock, free)):
            family.lengths, search = point, PointSearch(family.sampled())
            search.run(clock.share(0.01, 0.1), rounds=1)
            if not search.finding:
                _try_models(search, search.statement.claim, clock.part(0.02))
            if failure := _failure(family, search, clock):
                return failure
            if not search.finding and (witness := _inhabitant(family, search, clock)):
                self.inhabited = self.inhabited or witness
                if search.probe.count and _was_varied(family, search):
                    self.count += search.probe.count * complete
                    self.varied += [point] * complete
                    break
        return None

    def tested(self) -> Result:
        if not self.inhabited:
            return Result(Verdict.UNKNOWN, "no sequences that meet the hypotheses were found")
        if not self.varied:
            return Result(Verdict.UNKNOWN, "the search never varied the sequences term by term")
        space, ranges = self.lengths.space, []
        for name in (each.name for each in space.variables):
            low, high = (end(point[name] for point in self.varied) for end in (min, max))
            if low == high and not space.is_forced(name):
                return wording.never_varied(name)
            ranges.append(f"{name} from {low} to {high}")
        extent = ", ".join(["sequences varied term by term", *ranges])
        return Result(Verdict.SUPPORTED, evidence=Evidence(extent, self.count))


def _try_models(search: PointSearch, claim: t.Formula, clock: Clock) -> None:
    """Try the solver's points against a claim. They meet equations that random points miss."""
    attempt = prove(replace(search.statement, claim=claim), seconds=clock.share(0.7), effort=0)
    search.try_points(attempt.candidates, clock.share(0.3))


def _failure(family: Family, search: PointSearch, clock: Clock) -> Result | None:
    if search.finding:
        simplest = search.simplest(search.finding, clock.share(0.02))
        for finding in [simplest] + [search.finding] * (simplest != search.finding):
            if family.admits(finding, clock):
                return family.written_up(finding)
    return None


def _inhabitant(family: Family, search: PointSearch, clock: Clock) -> Witness | None:
    point = search.probe.witness
    admitted = point is not None and family.admits(Finding(point), clock)
    return family.witness(point) if point is not None and admitted else None


def _was_varied(family: Family, search: PointSearch) -> bool:
    """A recurrence's own sequence is the only one to try only if the recurrence is an equation."""
    background = {each.name for pair in family.coefficients.values() for each in pair}
    forced = all(each.is_equation for each in family.solved.values())
    return forced and background.issuperset(search.never_varied())


def _undefined(statement: Statement, clock: Clock) -> Result | None:
    """Sequences for which a false claim is even undefined."""
    if open_obligation(PointSearch(statement), clock.part(0.2)):
        for family in families(statement, clock):
            finding = undefined_point(family.sampled(), clock.share(0.03))
            if finding and family.admits(finding, clock):
                return family.written_up(finding)
    return None
