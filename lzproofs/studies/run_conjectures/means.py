"""Retesting a claim about means, on seeds that the search has never used.

The search picks the case that looks worst, so its own samples would flatter a contradiction. A
retest puts each mean in an interval that is valid for any bounded law, and contradicts the claim
only if it is false throughout them. The n-th retest spends 1/(n(n + 1)) of the error rate.

The intervals come from betting. If X ≥ 0 has a mean of at most m, the product of 1 − λ + λX/m over
the samples is a supermartingale for each λ in [0, 1], and so is its average over several λ. By
Ville's inequality it reaches 1/α with probability at most α, however often we look.
"""

from dataclasses import dataclass, field, replace

import numpy as np
from flint import arb

from lzproofs.machine import cpu_time
from lzproofs.studies.run_conjectures import measuring
from lzproofs.studies.run_conjectures.family import Case
from lzproofs.studies.run_conjectures.measuring import Point
from lzproofs.studies.run_conjectures.trials import SAMPLE_ROUNDING, Judge, Samples, Trial
from lzproofs.verify import language as t
from lzproofs.verify.evaluation import Undefined, Unsettled

ERROR_RATE = 1e-6
LOOKS = [2**power for power in range(4, 17)]  # the numbers of seeds at which a retest may stop
PATIENCE = 256  # a retest that isn't suspect by then ends
FRESH_SEEDS = 10**6  # the n-th retest starts at n times this, far above the search's seeds
BETS = np.array([[0.01], [0.03], [0.1], [0.3], [0.6], [0.99]])
UNBOUNDED = arb(0, "inf")


@dataclass(frozen=True)
class Retest:
    trial: Trial  # at the sample means
    intervals: dict[str, arb] = field(default_factory=dict)  # given only if they contradict


def retest(judge: Judge, case: Case, number: int, until: float) -> Retest | None:
    """Double the seeds until the claim is contradicted, or no longer looks false."""
    jobs = measuring.jobs_of(case, judge.conjecture)
    givens = measuring.givens_of(case, jobs, judge.names, exactly=True)
    ranges = measuring.ranges_of(jobs, givens, judge.conjecture.levels)
    samples: Samples = {name: [] for name in judge.conjecture.means}
    rate = ERROR_RATE / (number * (number + 1)) / len(samples)
    case, count, found = replace(case, seed=number * FRESH_SEEDS), 0, None
    started = cpu_time()
    for look in LOOKS:
        seeds = range(case.seed + count, case.seed + look)
        ends = list(measuring.last_steps(jobs, seeds, judge.deadline))
        if (count := count + len(ends)) < look:
            break
        for name, values in judge.sampled(ends, givens).items():
            samples[name] += values
        found = Retest(trial := judge.of_means(case, givens, samples))
        if trial.suspect:
            sure = {name: _sure(judge, name, samples[name], ranges, rate) for name in samples}
            if judge.false_throughout(givens | sure):
                return Retest(trial, sure)
        hopeful = trial.suspect or (trial.fails and count < PATIENCE)
        if not hopeful or 2 * cpu_time() - started > until:
            break
    return found


def _sure(judge: Judge, name: str, samples: list[float], ranges: Point, rate: float) -> arb:
    """An interval that misses a mean with probability at most `rate`, whatever its law."""
    inner = judge.conjecture.means[name]
    try:
        extent = arb(judge.value(inner, ranges))
    except (Undefined, Unsettled):
        return UNBOUNDED
    low, width = float(extent.lower()), 2 * float(extent.rad())
    if not extent.is_finite():
        return UNBOUNDED
    if not (t.free_variables(inner) & judge.conjecture.outcomes and 0 < width < np.inf):
        return extent
    scaled = (np.array(samples) - low) / width
    if np.abs(scaled - 1 / 2).max() > 1 / 2 + SAMPLE_ROUNDING:  # the agent misstated a range
        return UNBOUNDED
    scaled = np.clip(scaled, 0, 1)
    ends = least_mean(scaled, rate / 2), 1 - least_mean(1 - scaled, rate / 2)
    ball = arb(low + width * ends[0]).union(arb(low + width * ends[1]))
    return ball + arb(0, SAMPLE_ROUNDING * (abs(low) + width))


def least_mean(values: np.ndarray, rate: float) -> float:
    """A bound below the mean of a law on [0, ∞), which is wrong with probability `rate` at most."""
    low, high = 0.0, float(values.mean())
    for _ in range(25 * (high > 0)):
        middle = (low + high) / 2
        log_wealth = np.logaddexp.reduce(np.log(1 - BETS + BETS * values / middle).sum(axis=1))
        low, high = (middle, high) if log_wealth >= np.log(len(BETS) / rate) else (low, middle)
    return low
