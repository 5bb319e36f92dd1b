"""Randomised local search for the run on which a conjecture has the least margin."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from lzproofs.errors import InputError
from lzproofs.machine import cpu_time
from lzproofs.studies.run_conjectures.family import DESIGN, Case, Family
from lzproofs.studies.run_conjectures.means import Retest, retest
from lzproofs.studies.run_conjectures.trials import SEEDS_PER_CASE, Judge, Trial
from lzproofs.verify.evaluation import Undefined, Unsettled

FRESH_SHARE = 0.4  # of the cases, those drawn afresh
EDGE_SHARE = 0.3  # of the time
RETEST_SHARE = 0.7  # of the time left, the most that one retest takes
MAX_SHRINKS = 300
# Costs, as numbers of steps: starting a run, building and solving an environment, and a mean case.
STEPS_PER_RUN, STEPS_PER_ENVIRONMENT, STEPS_PER_ENTRY = 3000, 100_000, 500
STEPS_PER_CASE = 30_000
PRECISION = 1e-3  # margins nearer than this count as equal, and the shorter run is preferred


class Search:
    def __init__(self, judge: Judge, family: Family) -> None:
        self.judge, self.family = judge, family
        self.trials: dict[Case, Trial | None] = {}
        # The tightest case of each size and kind of run is kept, so that one tie, such as that of
        # a single step, doesn't take over the search.
        self.leaders: dict[tuple[int, int, bool], Trial] = {}
        self.retests: dict[Case, Retest | None] = {}
        self._failing: list[Trial] = []  # at their sample means, and not yet retested
        self._retesting = 0.0  # seconds

    @property
    def admitted(self) -> list[Trial]:
        return [trial for trial in self.trials.values() if trial and trial.admitted]

    @property
    def out_of_time(self) -> bool:
        return cpu_time() > self.judge.deadline

    def try_edges(self) -> Trial | None:
        """A case at the family's edge where the claim has no value, which outranks a failure."""
        started = cpu_time()
        for case in self.family.edges():
            if (trial := self._try(case)) and trial.undefined:
                return self._shrunk(trial)
            if cpu_time() > started + EDGE_SHARE * (self.judge.deadline - started):
                break
        return None

    def run(self, cases: int) -> Trial | Retest | None:
        """A case where the claim has no value, fails or is contradicted, if one is found."""
        started, edges = cpu_time(), len(self.trials)
        for number, case in enumerate(islice(self._cases(), edges + cases), 1):
            found = self._try(case)
            if found and (found.undefined or (found.fails and not self.judge.conjecture.means)):
                return self._shrunk(found)
            if self.judge.conjecture.means and found and found.fails:
                self._failing.append(found)
            # Retests get about half of the time, and wait for a few cases to choose from.
            waited = cpu_time() - started - self._retesting
            due = number >= edges and self._failing and waited >= self._retesting
            if due and (again := self._retest_worst()):
                return again
        return self._retest_worst() if self._failing else None

    def _cases(self) -> Iterator[Case]:
        """Each case earns some credit, in steps. A long run or a new environment must wait for it,
        so that a few costly cases don't crowd out the many cheap ones."""
        yield from list(self.trials)
        family, random = self.family, self.family.random
        seeds = SEEDS_PER_CASE if self.judge.conjecture.means else 1
        seeds *= len(self.judge.conjecture.contenders)
        built, credit = {case.design for case in self.trials}, 0
        while not (self.out_of_time or family.empty):
            ranked = sorted(self.leaders.values(), key=_promise)
            leader = ranked[int(len(ranked) * random.random() ** 3)].case if ranked else None
            case = (
                family.near(leader) if leader and random.random() > FRESH_SHARE else family.draw()
            )
            if leader and credit < 0 and case.design not in built:
                case = replace(case, **dict(zip(DESIGN, leader.design, strict=True)))
            building = STEPS_PER_ENVIRONMENT + STEPS_PER_ENTRY * case.entries
            income = STEPS_PER_CASE + building // 20 + 2 * family.shortest * seeds
            cost = case.T * seeds + building * (case.design not in built)
            if credit >= 0 or cost <= income or not leader:
                credit += income - cost
                built.add(case.design)
                yield case

    def _try(self, case: Case) -> Trial | None:
        if case not in self.trials and not self.out_of_time:
            self.trials[case] = trial = self.judge.trial(case)
            if trial:
                niche = len(str(case.T)), case.ties, case.floor > 0
                self.leaders[niche] = min(self.leaders.get(niche, trial), trial, key=_promise)
        return self.trials.get(case)

    def _shrunk(self, trial: Trial) -> Trial:
        """A simpler case that is wrong in the same way. Having no value outranks failing."""
        seen = {trial.case}
        while len(seen) < MAX_SHRINKS and not self.out_of_time:
            for case in self.family.simpler(trial.case):
                if case not in seen:
                    seen.add(case)
                    other = self._try(case)
                    if other and (other.undefined or (other.fails and not trial.undefined)):
                        trial = other
                        break
            else:
                break
        return trial

    def _retest_worst(self) -> Retest | None:
        """Retest the failing case that should need the least work. Return a contradiction."""

        def ease(trial: Trial) -> tuple[bool, float]:
            gap, T = -trial.slack.absolute, trial.case.T
            return trial.suspect, gap / T / (T + STEPS_PER_RUN)

        case, started = max(self._failing, key=ease).case, cpu_time()
        self._failing = [trial for trial in self._failing if trial.case != case]
        if case in self.retests:
            return None
        found = self.retests[case] = None
        until = started + RETEST_SHARE * (self.judge.deadline - started)
        with suppress(InputError, Undefined, Unsettled, MemoryError):
            found = self.retests[case] = retest(self.judge, case, len(self.retests), until)
        self._retesting += cpu_time() - started
        return found if found and found.intervals else None


def _promise(trial: Trial) -> tuple[bool, float, int]:
    """Least for the tightest case or, if none is admitted, for the nearest to being so."""
    margin = trial.slack.relative if trial.admitted else -trial.slack.relative
    return not trial.admitted, round(margin / PRECISION), trial.case.T
