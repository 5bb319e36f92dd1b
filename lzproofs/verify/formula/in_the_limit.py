"""Deciding a claim about a limit. The other variables are parameters, fixed as T moves.

A proof covers every value of the parameters, in cases if need be. A refutation fixes them at one
point, and shows that the claim fails for arbitrarily large T. Each round is more patient.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice

from flint import ctx

from lzproofs.machine import cpu_time
from lzproofs.verify.evaluation import Point
from lzproofs.verify.formula import limit_wording, wording
from lzproofs.verify.formula.certifying import Derived, Sketch
from lzproofs.verify.formula.clock import Clock
from lzproofs.verify.formula.wellposed import IllPosed, inhabitant, open_obligation
from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.numerics import BITS
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.kernel.verdicts import Meaning, meaning
from lzproofs.verify.language import Limit, Statement, to_text
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.conventions import settled
from lzproofs.verify.provers.derivation import conclusions
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.conclusions import Witness
from lzproofs.verify.provers.derivation.recursion import learn_domains
from lzproofs.verify.provers.derivation.scope import SEARCH, Scope
from lzproofs.verify.provers.orders import CaseSplit, Patience
from lzproofs.verify.provers.orders.explaining import order_of
from lzproofs.verify.provers.solver.session import OutOfTime, Session
from lzproofs.verify.refuters import Finding, PointSearch
from lzproofs.verify.refuters.sampling import simple_points
from lzproofs.verify.refuters.space import as_trees
from lzproofs.verify.result import Result, Verdict

# For each round: how patient it is, and at how many points of the parameters it seeks a failure.
ROUNDS = ((Patience(1), 3), (Patience(2), 12), (Patience(4), 3), (Patience(2, SEARCH), 1))
ATTEMPT = 0.35  # of the time, at most, for one formula
SEARCHING = 0.9  # of the time; the rest is for the certificate


def decide_limit(statement: Statement, limit: Limit, clock: Clock) -> Result:
    try:
        with ctx.workprec(BITS):
            return _Problem(statement, limit, clock.part(SEARCHING)).decide()
    except IllPosed as error:
        return error.result
    except Refused as error:  # The kernel gives the statement no meaning.
        return Result(Verdict.UNKNOWN, str(error))


def true_order(statement: Statement, limit: Limit, clock: Clock) -> t.Expr | None:
    """A guess at the simplest g that the left side of an order is O of, as T tends to +∞."""
    problem, read = _Problem(statement, limit, clock), settled(statement)
    with suppress(Refused, OutOfTime), ctx.workprec(BITS):
        if isinstance(read.claim, t.Order):
            return order_of(problem.scope(), read.claim.left, read.variables[-1])
    return None


class _Problem:
    def __init__(self, statement: Statement, limit: Limit, clock: Clock) -> None:
        self.statement, self.limit, self.clock = statement, limit, clock
        self.meant = meant = meaning(statement)
        self.parameters = Statement(
            t.TRUE, meant.variables, meant.hypotheses, None, meant.recursions
        )
        self.session = Session(clock.deadline, {each.name: each for each in meant.recursions})
        self.session.sequences = {each.name: each for each in meant.sequences}
        self.proofs: dict[t.Formula, tuple[Theorem, CaseSplit]] = {}
        self.failures: dict[t.Formula, CaseSplit] = {}

    def scope(self) -> Scope:
        return Scope.empty(self.session).over(*self.meant.variables).given(*self.meant.hypotheses)

    def decide(self) -> Result:
        meant, witness = self.meant, self._inhabitant()
        for patience, count in ROUNDS:
            posed = self._shown(meant.posed, patience)
            points = () if posed else self._points(meant.posed, count)
            if result := next(filter(None, (self._undefined(p, patience) for p in points)), None):
                return result
            if not self._shown(meant.reached, patience):
                # A parameter that a moving hypothesis bounds was perhaps meant to move too.
                if not t.free_variables(meant.reached) and self._shown(
                    t.Not(meant.reached), patience
                ):
                    return self._vacuous()
            elif posed and witness and self._shown(meant.claim, patience):
                return self._proved(witness)
            points = () if meant.claim in self.proofs else self._points(meant.claim, count)
            if result := next(filter(None, (self._refuted(p, patience) for p in points)), None):
                return result
        return Result(Verdict.UNKNOWN, "no limit was proved", subgoal=self._subgoal())

    def _inhabitant(self) -> Witness | None:
        """Raises `IllPosed` if the hypotheses on the parameters are undefined, or can't be met."""
        if not (self.meant.variables or self.meant.hypotheses):
            return Witness()
        if self.meant.sequences:
            return None
        search = PointSearch(self.parameters)
        if (finding := search.run(self.clock.share(0.1, 0.02), rounds=1)) is not None:
            raise IllPosed(wording.undefined(search.simplest(finding, self.clock.share(0.05))))
        sound = not open_obligation(search, self.clock.part(0.2))
        return inhabitant(search, self.clock.part(0.2)) if sound else None

    def _shown(self, formula: t.Formula, patience: Patience, point: Point | None = None) -> bool:
        """For all values of the parameters, or at a point."""
        if point is not None:
            formula = t.substitute(formula, as_trees(point))
        before = self.failures.get(formula)
        if formula in self.proofs or (before and not before.could_gain(patience)):
            return formula in self.proofs
        self.session.deadline = cpu_time() + self.clock.share(ATTEMPT)
        self.failures[formula] = attempt = CaseSplit(patience)
        with suppress(Refused, OutOfTime):
            scope = self.scope() if point is None else Scope.empty(self.session)
            learn_domains(self.session, scope.theorems, formula)
            self.proofs[formula] = attempt.prove(scope, formula), attempt
        return formula in self.proofs

    def _points(self, formula: t.Formula, count: int) -> Iterator[Point]:
        """Simple values of the parameters: first in the case in which a proof was stuck."""
        if not self.meant.variables or self.meant.sequences:
            yield from [{}] * (not self.meant.sequences)
            return
        stuck = self.failures[formula].stuck if formula in self.failures else ()
        for case in dict.fromkeys((stuck, ())):
            hypotheses = self.parameters.hypotheses + case
            yield from islice(self._within(replace(self.parameters, hypotheses=hypotheses)), count)

    def _within(self, case: Statement) -> Iterator[Point]:
        search = PointSearch(case)

        def further() -> Iterator[Point]:
            search.run(self.clock.share(0.1, 0.1), rounds=1)
            with suppress(IllPosed):  # Only this case is empty.
                inhabitant(search, self.clock.part(0.1))
            if (witness := search.probe.witness) is not None:
                everywhere = PointSearch(replace(case, claim=t.FALSE))
                yield everywhere.simplest(Finding(witness), self.clock.share(0.02)).point

        for point in chain(islice(simple_points(search.space), 300), further()):
            search.evaluator.deadline = self.clock.deadline
            with suppress(ArithmeticError):
                if point is not None and self.clock.left and search.probe.meets_hypotheses(point):
                    yield point

    def _at(self, point: Point, name: str, *formulas: t.Formula) -> Sketch:
        found = [self.proofs[t.substitute(each, as_trees(point))][0] for each in formulas]

        def sketch(meant: Meaning, deadline: float) -> Derived:
            witness = wording.witness_at(point)
            return {
                name: conclusions.at_witness(meant, name, witness, deadline, lambda _: found)
            }, ()

        return sketch

    def _undefined(self, point: Point, patience: Patience) -> Result | None:
        if not self._shown(goal := t.Not(self.meant.posed), patience, point):
            return None
        attempt = self.proofs[t.substitute(goal, as_trees(point))][1]
        result = limit_wording.undefined(self.limit, point, attempt)
        return replace(result, sketch=self._at(point, "undefined", goal))

    def _refuted(self, point: Point, patience: Patience) -> Result | None:
        goals = t.Not(self.meant.claim), self.meant.posed, self.meant.reached
        if not all(self._shown(each, patience, point) for each in goals):
            return None
        attempt = self.proofs[t.substitute(goals[0], as_trees(point))][1]
        self.session.deadline = cpu_time() + self.clock.share(ATTEMPT)
        result = limit_wording.refuted(self.limit, point, attempt)
        return replace(result, sketch=self._at(point, "fails", *goals))

    def _proved(self, witness: Witness) -> Result:
        goals = self.meant.posed, self.meant.reached, self.meant.claim
        found = [self.proofs[each][0] for each in goals]

        def sketch(meant: Meaning, deadline: float) -> Derived:
            self.session.deadline = deadline

            def reached(scope: Scope) -> list[Theorem]:
                values = tuple((k, v) for k, v in witness.values.items())
                there = logic.instance(found[1], values, ())
                return [scope.use(there)]

            holds = conclusions.holds(meant, self.session, lambda scope: map(scope.use, found))
            met = conclusions.at_witness(meant, "inhabited", witness, deadline, reached)
            return {"holds": holds, "inhabited": met}, ()

        steps = limit_wording.outline(self.limit, self.proofs[self.meant.claim][1])
        return Result(Verdict.PROVED, steps=steps, sketch=sketch)

    def _vacuous(self) -> Result:
        def absurd(scope: Scope) -> Theorem:
            never = scope.use(self.proofs[t.Not(self.meant.reached)][0])
            return infer.tautology(t.FALSE, never, *scope.theorems)

        def sketch(meant: Meaning, deadline: float) -> Derived:
            self.session.deadline = deadline
            return {"vacuous": conclusions.vacuous(meant, self.session, absurd)}, ()

        reason = "nothing near the limit meets the hypotheses"
        if self.meant.reached == t.Not(t.TRUE):
            reason = "an integer cannot tend to a finite limit"
        return Result(Verdict.ILL_POSED, reason, sketch=sketch)

    def _subgoal(self) -> str:
        meant = self.meant
        for formula, text in (
            (meant.posed, "that it is defined near the limit"),
            (meant.reached, "that the hypotheses hold near the limit"),
            (meant.claim, to_text(self.statement.claim)),
        ):
            if formula in self.failures and formula not in self.proofs:
                case = self.failures[formula].stuck
                return f"{text}, where {to_text(t.all_of(case))}" if case else text
        return "that the hypotheses are well posed"
