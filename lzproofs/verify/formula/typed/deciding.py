"""The stages for a typed claim: a quick search, the prover, and a longer search."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

from flint import ctx

from lzproofs.verify.exposition.outline import ProofLine
from lzproofs.verify.formula import wording
from lzproofs.verify.formula.certifying import Outlined
from lzproofs.verify.formula.clock import Clock
from lzproofs.verify.formula.pointwise import Report
from lzproofs.verify.formula.typed.searches import searches
from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.numerics import BITS
from lzproofs.verify.kernel.replay import Replay
from lzproofs.verify.kernel.terms import Lambda
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.kernel.verdicts import Meaning, meaning
from lzproofs.verify.language import Statement
from lzproofs.verify.language import tree as t
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.solver.session import OutOfTime
from lzproofs.verify.refuters.found import Found
from lzproofs.verify.result import Result, Verdict

QUICK_SECONDS, INHABITING_SECONDS = 0.3, 0.4
PROVING = 0.66  # of the time that is left for it and the longer search


def decide_typed(statement: Statement, clock: Clock, report: Report, tests: bool = True) -> Result:
    """Without `tests` only a proof is wanted, so the search is brief."""
    with ctx.workprec(BITS):
        return _Stages(statement).run(clock, report, tests)


def searched(statement: Statement, clock: Clock) -> Result | None:
    """A failure, if the searches alone find one."""
    with ctx.workprec(BITS):
        found = _Stages(statement).find("fails", clock)
    return failure(found) if found else None


def failure(found: Found) -> Result:
    verdict = Verdict.REFUTED if found.obligation == "fails" else Verdict.ILL_POSED
    derived = {found.obligation: found.theorem}, found.witnesses
    return Result(verdict, found.reason, found.values, found.sides, sketch=lambda *_: derived)


def recalled(
    statement: Statement, replay: Replay, evidence: dict[str, Any], point: dict[str, t.Expr]
) -> Result:
    """The failure that a stored certificate shows."""
    ((name, theorem),) = replay.read(evidence["theorems"], tuple[tuple[str, Theorem], ...])
    found = Found(name, theorem, replay.read(evidence.get("witnesses", []), tuple[Lambda, ...]))
    for search in searches(statement):
        if hasattr(search, "recalled") and not found.values:
            with suppress(Refused, ArithmeticError), ctx.workprec(BITS):
                found = search.recalled(statement, found, point)
    return replace(failure(found), sketch=None)


class _Stages:
    def __init__(self, statement: Statement) -> None:
        self.statement, self.meant = statement, meaning(statement)
        self.searches, self.subgoal, self.fault = searches(statement), "", ""
        self.outline: tuple[ProofLine, ...] = ()

    def run(self, clock: Clock, report: Report, tests: bool) -> Result:
        if found := self.find("fails", clock.part(0.2 if tests else 0.05, QUICK_SECONDS)):
            return failure(found)
        report(self.tested())
        inside = self.find("inhabited", clock.part(0.12, INHABITING_SECONDS))
        if not inside and (empty := self.vacuous(clock.part(0.15))):
            return empty
        proving = Clock(PROVING * clock.left) if tests else clock
        holds = self.prove(self.statement, self.meant, proving)
        if holds and (inside := inside or self.find("inhabited", clock)):
            derived = {"holds": holds, "inhabited": inside.theorem}, inside.witnesses
            return Result(Verdict.PROVED, sketch=Outlined(lambda *_: derived, self.outline))
        if holds:
            reason = "it follows from the hypotheses, but no point that meets them was found"
            return Result(Verdict.UNKNOWN, reason + self.fault)
        found = self.find("fails", clock) if tests else None
        return failure(found) if found else self.tested()

    def find(self, obligation: str, clock: Clock) -> Found | None:
        for done, search in enumerate(self.searches):
            deadline = Clock(clock.left / (len(self.searches) - done)).deadline
            try:
                if found := search.find(self.statement, self.meant, obligation, deadline):
                    return found
            except (Refused, OutOfTime, RecursionError):
                continue
            except Exception as error:  # A fault in a search is shown, but must not cost a proof.
                self.fault = f"; a search stopped with {error!r}"
        return None

    def prove(self, statement: Statement, meant: Meaning, clock: Clock) -> Theorem | None:
        try:
            from lzproofs.verify.provers.structured import holds

            theorem, self.outline = holds(statement, meant, clock.deadline)
            return theorem
        except Exception as error:  # A fault in one rule is shown, but must not cost a refutation.
            stopped = f"none; the provers stopped with {error!r}"
            self.subgoal = str(error) if isinstance(error, Refused) else stopped
        return None

    def vacuous(self, clock: Clock) -> Result | None:
        """The hypotheses cannot be met if `FALSE` follows from them."""
        absurd = replace(self.statement, claim=t.FALSE, written=None)
        if not (theorem := self.prove(absurd, meaning(absurd), clock)):
            return None
        goal, variables = self.meant.obligation("vacuous"), self.meant.variables
        if variables:
            goal = cast(t.ForAll, goal).body
            theorem = infer.at(theorem, *(t.Var(each.name) for each in variables))
        sorts = cast(t.Implies, theorem.conclusion).premise
        whole = t.conjuncts(sorts) if any(each.integer for each in variables) else ()
        theorem = infer.tautology(goal, theorem, *map(logic.assume, whole))
        derived = {"vacuous": logic.generalise(theorem, variables)}, ()
        sketch = Outlined(lambda *_: derived, self.outline)
        return Result(Verdict.ILL_POSED, wording.EMPTY, sketch=sketch)

    def tested(self) -> Result:
        reports = (each.tested(self.statement) for each in self.searches if hasattr(each, "tested"))
        evidence = next(filter(None, reports), None)
        reason = "no proof was found, and "
        reason += "the search found no counterexample" if evidence else "no point could be tested"
        return Result(Verdict.UNKNOWN, reason + self.fault, evidence=evidence, subgoal=self.subgoal)
