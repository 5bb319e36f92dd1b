"""Monte Carlo estimates over independent pools, with their sampling and discretisation errors."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lzproofs.forecasting.kinds import States
from lzproofs.forecasting.means import Mean, discrepancy, mean_of
from lzproofs.forecasting.sampling import Laws, Resolution, Sample, sample
from lzproofs.forecasting.stretches import Rule
from lzproofs.forecasting.ties import Ties

SPACING = 0.1, 0.5
MIXING_STEPS = 64
MOST_TRIALS, SETTLED = 6, 0.03  # to find the law of a phrase's first state, in total variation
LEAST_SAMPLES, MOST_SAMPLES = 4, 128
USEFUL, PATIENCE = 0.01, 20  # a standard error worth this many times an effort's work
MOST_HALVINGS, FINE_ENOUGH = 2, 0.005


class Effort(NamedTuple):
    """How hard a forecast tries. Work is counted and never timed, so that a forecast repeats."""

    edges: int  # in a pool, up to 10^9 steps; beyond, a pool has more levels and fewer edges
    noise: float  # the standard error that will do
    work: float  # each time that this is spent, the standard error that will do grows by `noise`
    check_steps: int  # the length of the real runs that the model is checked against


class Estimate(NamedTuple):
    means: list[Mean]  # for each length
    grid_error: np.ndarray  # at the first length, as is f
    f: dict[int, float]


def estimate(states: States, rule: Rule, lengths: Sequence[float], effort: Effort) -> Estimate:
    """Halve the grid's spacing while that changes the mean at the first of the lengths."""
    edges = effort.edges * min(1, math.log(1e9) / math.log(lengths[0])) ** (1 / 3)
    grid = Resolution(round(edges), *SPACING)
    model = _Model(states, rule, effort)
    model.settle(min(lengths), grid.scaled(2))
    samples = model.samples(lengths, grid)
    coarse = model.totals(lengths[0], grid.scaled(2), len(samples) // 3)
    for halvings in range(MOST_HALVINGS + 1):
        means = [mean_of([each.totals for each in column]) for column in zip(*samples, strict=True)]
        # Too few coarse samples are drawn to show their own spread, which is that of the fine ones.
        noise = means[0].noise * math.sqrt(1 + len(samples) / len(coarse))
        gap = means[0].gap_to(np.mean(coarse, axis=0))
        affordable = sum(each[0].work for each in samples) < 4 * effort.work
        if halvings == MOST_HALVINGS or not affordable or all(gap - 3 * noise < FINE_ENOUGH):
            break
        coarse, grid = [each[0].totals for each in samples], grid.scaled(1 / 2)
        samples = model.samples(lengths, grid)
    levels = sorted({level for each in samples for level in each[0].f})
    f = {level: sum(each[0].f.get(level, 0) / len(samples) for each in samples) for level in levels}
    return Estimate(means, discrepancy(gap, noise, FINE_ENOUGH), f)


class _Model:
    """A source of samples. Each ends its phrases in some law, in which later ones start theirs."""

    def __init__(self, states: States, rule: Rule, effort: Effort) -> None:
        self.states, self.rule, self.effort = states, rule, effort
        self.random = np.random.default_rng(0)
        law, uniform = np.eye(1, states.count)[0], np.full(states.actions, 1 / states.actions)
        for _ in range(MIXING_STEPS):  # half stays put, or a periodic chain would never settle
            law = (law + states.after(law, uniform)) / 2
        self.laws, self.drawn = Laws(law, law), 0
        self.ties = Ties(states, law)

    def _draw(self, lengths: Sequence[float], grid: Resolution) -> list[Sample]:
        tied = self.ties.standing()
        found = sample(self.states, self.rule, lengths, self.laws, tied, grid, self.random)
        self.ties.record(found[0].laws.start)
        return found

    def settle(self, steps: float, grid: Resolution) -> None:
        work = 0
        for _ in range(MOST_TRIALS * (self.states.count > 1)):
            [found], before = self._draw([steps], grid), self.laws
            self.laws, work = found.laws, work + found.work
            moved = abs(found.laws.start - before.start).sum() / 2
            if moved < SETTLED or work > 2 * self.effort.work:
                return

    def samples(self, lengths: Sequence[float], grid: Resolution) -> list[list[Sample]]:
        """Samples until their mean is precise. The earliest had the roughest laws, and go."""
        found: list[list[Sample]] = []
        while True:
            found.append(self._draw(lengths, grid))
            self.drawn += 1
            share, new = 1.5 / (self.drawn + 1.5), found[-1][0].laws
            self.laws = Laws(*(a + share * (b - a) for a, b in zip(self.laws, new, strict=True)))
            kept = found[len(found) // 5 :]
            if len(found) == MOST_SAMPLES or self._enough([each[0] for each in kept]):
                return kept

    def _enough(self, samples: list[Sample]) -> bool:
        spent = sum(each.work for each in samples) / self.effort.work
        if len(samples) < LEAST_SAMPLES - (spent > 4):  # a large pool is itself a large sample
            return False
        noise = mean_of([each.totals for each in samples]).noise.max()
        return spent > PATIENCE or noise <= min(USEFUL, self.effort.noise * max(1, spent))

    def totals(self, steps: float, grid: Resolution, count: int) -> list[np.ndarray]:
        return [self._draw([steps], grid)[0].totals for _ in range(count)]
