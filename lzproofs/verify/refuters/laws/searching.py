"""The search: each design in turn, with more effort in each round."""

from collections import Counter
from contextlib import suppress
from functools import lru_cache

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
from lzproofs.verify.refuters.laws.reading import Problem
from lzproofs.verify.refuters.laws.showing import written_up
from lzproofs.verify.refuters.laws.trials import UNMET, Trial
from lzproofs.verify.refuters.laws.witnesses import Witnesses
from lzproofs.verify.result import Evidence

EFFORTS = ((1, 5), (1, 14), (2, 30), (2, 30), (4, 60))  # the width of a population, and its rounds
GRACE = 2.0  # seconds past the deadline in which to confirm what was found before it
UNFIT = Refused, OutOfTime, RecursionError, LookupError, ValueError  # A design may not suit a form.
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


class _Search:
    """It goes on from where it last stopped."""

    def __init__(self, statement: Statement) -> None:
        self.problem, self.rng = Problem(statement, meaning(statement)), np.random.default_rng(0)
        self.trials: dict[Design, Trial] = {}
        self.agendas: dict[str, list[tuple[Design, int, int]]] = {}
        self.misses = Counter[str]()

    def find(self, obligation: str, deadline: float) -> Found | None:
        if obligation == "inhabited":
            for design in schedule.constant(self.problem):
                if found := self._attempt(obligation, design, 0.1, 2, deadline):
                    return found
        if not self.agendas.get(obligation):
            designs = schedule.designs(self.problem)
            self.agendas[obligation] = [(x, *effort) for effort in EFFORTS for x in designs][::-1]
        while self.agendas[obligation] and cpu_time() < deadline:
            if found := self._attempt(obligation, *self.agendas[obligation].pop(), deadline):
                return found
        return None

    def _attempt(
        self, obligation: str, design: Design, effort: float, rounds: int, deadline: float
    ) -> Found | None:
        candidates = {}
        with suppress(*UNFIT):
            if design not in self.trials:
                self.trials[design] = Trial(self.problem, design, self.rng)
            candidates = self.trials[design].evolved(obligation, effort, rounds, deadline)
        for name, genes in candidates.items():
            if name != "undefined" or self.misses[name] < MAX_MISSES:
                with suppress(*UNFIT):
                    if found := self._confirmed(self.trials[design], name, genes, deadline + GRACE):
                        return found
                self.misses[name] += 1
        return None

    def _confirmed(self, trial: Trial, name: str, genes: Genes, deadline: float) -> Found | None:
        if not (floats := trial.rounded(genes, name, deadline)):
            return None
        witnesses, problem = Witnesses(floats), self.problem
        last = max(witnesses.last, trial.plan.length)
        (point, functions), theorem = confirmed(problem.meant, name, witnesses, last, deadline)
        found = Found(name, theorem, functions)
        return found if name == "inhabited" else written_up(problem.statement, found, point)
