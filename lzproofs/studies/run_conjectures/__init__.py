"""Conjectures about runs, such as `U <= 3*phrases`: search for the run that breaks them."""

from collections.abc import Iterable
from dataclasses import replace

from lzproofs.errors import InputError
from lzproofs.machine import cpu_time
from lzproofs.studies.run_conjectures import measuring, verdicts
from lzproofs.studies.run_conjectures.family import Case, Family
from lzproofs.studies.run_conjectures.reading import Conjecture, read
from lzproofs.studies.run_conjectures.search import Search
from lzproofs.studies.run_conjectures.trials import Judge
from lzproofs.verify.claims import time_limit
from lzproofs.verify.result import Result, Verdict

__all__ = ["conjecture_on_runs"]

DEFAULT_SECONDS = 10.0
CASES_PER_SECOND = 250  # of the time limit: the search ends sooner on a machine that does more


def conjecture_on_runs(
    claim: str, where: str | Iterable[str] = (), *, timeout: float | str | None = None
) -> Result:
    """Test a claim at the last step of runs in generated environments.

    `where` narrows the family, as in "floor >= 1/10", "ties == first" or "agent = optimistic-q".
    `baseline(regret)` is the regret of Algorithm 1, or of "baseline = NAME", on the same seed.
    `timeout` is in CPU seconds, and leaves out the compilation of the simulation loop.
    """
    seconds, conjecture = time_limit(timeout) or DEFAULT_SECONDS, read(claim, where)
    _warm_up(conjecture)
    started = cpu_time()
    result = _decide(conjecture, started + seconds, int(CASES_PER_SECOND * seconds))
    return replace(result, reading=conjecture.reading, seconds=cpu_time() - started)


def _decide(conjecture: Conjecture, deadline: float, cases: int) -> Result:
    judge, family = Judge(conjecture, deadline), Family(conjecture)
    search = Search(judge, family)
    undefined = search.try_edges()
    if not search.admitted and verdicts.is_empty(conjecture, family):
        # An alphabet of one symbol is tried only if nothing larger is allowed.
        search = Search(judge, family := Family(conjecture, singletons=True))
        undefined = search.try_edges()
        if not search.admitted and verdicts.is_empty(conjecture, family):
            return Result(Verdict.ILL_POSED, "no run meets the hypotheses")
    found = undefined or search.run(cases)
    return verdicts.failure(judge, found) if found else verdicts.survival(search)


def _warm_up(conjecture: Conjecture) -> None:
    """Compile the loop, and refuse a quantity that the agent doesn't have."""
    jobs = measuring.jobs_of(Case(), conjecture)
    [ends] = measuring.last_steps(jobs, [0], float("inf"))
    givens = measuring.givens_of(Case(), jobs, set(), exactly=False)
    lacks = conjecture.names - measuring.outcomes_of(ends, givens, conjecture.levels).keys()
    if not any("ties" in job.settings for job in jobs.values()):
        lacks |= conjecture.names & {"ties"}
    for name in sorted(lacks):
        whose = conjecture.contenders[name.startswith("baseline(")]
        raise InputError(f"the {whose.role} {whose.agent.name} has no {name}")
