"""The search: each design in turn, with more effort in each round."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache
from math import ceil

import numpy as np

from lzproofs.machine import cpu_time
from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.kernel.verdicts import Meaning, meaning
from lzproofs.verify.language import Statement
from lzproofs.verify.language import tree as t
from lzproofs.verify.provers.solver.session import OutOfTime
from lzproofs.verify.refuters.found import Found
from lzproofs.verify.refuters.laws import schedule
from lzproofs.verify.refuters.laws.confirming import confirmed
from lzproofs.verify.refuters.laws.designs import Design
from lzproofs.verify.refuters.laws.genes import Genes
from lzproofs.verify.refuters.laws.outright import outright
from lzproofs.verify.refuters.laws.reading import Problem
from lzproofs.verify.refuters.laws.showing import written_up
from lzproofs.verify.refuters.laws.trials import UNMET, Effort, Trial
from lzproofs.verify.refuters.laws.witnesses import Witness, Witnesses
from lzproofs.verify.result import Evidence

EFFORTS = (Effort(1, 6, 0.1), Effort(3, 14), Effort(2, 30, 0.1), Effort(2, 30), Effort(4, 60, 0.02))
WAIT = 3.0
LONG = 8  # terms, past which a shorter counterexample is sought before one is confirmed
GRACE = 2.0  # seconds past the deadline in which to confirm what was found before it
# A design may not suit the forms of a statement. That must not cost the verdict of another.
UNFIT = Refused, OutOfTime, RecursionError, LookupError, TypeError, ValueError
MAX_MISSES = 4  # of points that seemed undefined and were not shown to be


def find(statement: Statement, meant: Meaning, obligation: str, deadline: float) -> Found | None:
    with np.errstate(all="ignore"):
        return _search(statement).find(obligation, deadline)


def tested(statement: Statement) -> Evidence | None:
    trials = [each for each in _search(statement).trials.values() if each.best < UNMET]
    if not trials:
        return None
    longest = max(each.plan.length for each in trials)
    extent = "laws of the random variables" + f", with up to {longest} terms" * (longest > 1)
    return Evidence(extent, sum(each.count for each in trials))


def recalled(statement: Statement, found: Found, point: dict[str, t.Expr]) -> Found:
    return written_up(statement, found, point)


@lru_cache(maxsize=4)
def _search(statement: Statement) -> "_Search":
    return _Search(statement)


def _form(design: Design) -> Design:
    return replace(design, sizes=())


class _Search:
    """It goes on from where it last stopped."""

    def __init__(self, statement: Statement) -> None:
        self.problem, self.rng = Problem(statement, meaning(statement)), np.random.default_rng(0)
        self.trials: dict[Design, Trial] = {}
        self.agendas: dict[str, dict[Design, float]] = {}  # what is left of the present round
        self.margins: dict[Design, float] = {}
        self.misses, self.rounds = Counter[str](), Counter[str]()

    def find(self, obligation: str, deadline: float) -> Found | None:
        if found := self._outright(obligation, deadline):
            return found
        if obligation == "inhabited":
            for design in schedule.plainest(self.problem):
                if found := self._attempt(obligation, design, Effort(0.1, 2), deadline):
                    return found
        agenda = self.agendas.setdefault(obligation, {})
        while cpu_time() < deadline:
            if not agenda and self.rounds[obligation] == len(EFFORTS):
                return None
            if not agenda:
                agenda |= self.designs
                self.rounds[obligation] += 1
                continue
            del agenda[design := min(agenda, key=lambda x: agenda[x] + self._delay(x))]
            effort = EFFORTS[self.rounds[obligation] - 1]
            if found := self._attempt(obligation, design, effort, deadline):
                return found
            if obligation == "fails" and design in self.trials:
                self.margins[_form(design)] = min(self.trials[design].best, 1)
        return None

    def _outright(self, obligation: str, deadline: float) -> Found | None:
        for name in ["fails", "undefined"] if obligation == "fails" else [obligation]:
            with suppress(*UNFIT):
                if given := outright(self.problem):
                    return self._found(name, given[:1], given[1], deadline + GRACE)
        return None

    @cached_property
    def designs(self) -> dict[Design, float]:
        return schedule.designs(self.problem)

    def _delay(self, design: Design) -> float:
        """A design waits longer if the claim held by a wide margin at its last size."""
        return WAIT * self.margins.get(_form(design), 0)

    def _trial(self, design: Design) -> Trial:
        if design not in self.trials:
            self.trials[design] = Trial(self.problem, design, self.rng)
        return self.trials[design]

    def _attempt(
        self, obligation: str, design: Design, effort: Effort, deadline: float
    ) -> Found | None:
        candidates = {}
        with suppress(*UNFIT):
            candidates = self._trial(design).evolved(obligation, effort, deadline)
        for name, genes in candidates.items():
            if name != "undefined" or self.misses[name] < MAX_MISSES:
                with suppress(*UNFIT):
                    trial = self._trial(design)
                    if name == "fails":
                        trial, genes = self._shortened(trial, genes, deadline + GRACE / 4)
                    if found := self._confirmed(trial, name, genes, deadline + GRACE):
                        return found
                self.misses[name] += 1
        return None

    def _shortened(self, trial: Trial, genes: Genes, deadline: float) -> tuple[Trial, Genes]:
        """Genes that the terms of a sequence share are a good start at any length."""
        design = trial.plan.design
        for share in (0.5, 0.7) if design.steady and max((0, *design.sizes)) > LONG else ():
            sizes = tuple(ceil(share * each) for each in design.sizes)
            shorter = self._trial(replace(design, sizes=sizes))
            found = shorter.evolved("fails", Effort(1.5, 12, 0.1), deadline, genes).get("fails")
            if found and shorter.is_sure(found, "fails"):
                return self._shortened(shorter, found, deadline)
        return trial, genes

    def _confirmed(self, trial: Trial, name: str, genes: Genes, deadline: float) -> Found | None:
        if not (floats := trial.rounded(genes, name, deadline)):
            return None
        witnesses = Witnesses(floats)
        return self._found(name, witnesses, max(witnesses.last, trial.plan.length), deadline)

    def _found(self, name: str, witnesses: Iterable[Witness], last: int, deadline: float) -> Found:
        problem = self.problem
        (point, functions), theorem = confirmed(problem.meant, name, witnesses, last, deadline)
        found = Found(name, theorem, functions)
        return found if name == "inhabited" else written_up(problem.statement, found, point)
