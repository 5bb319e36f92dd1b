"""What the claims of `regret_tight` count on a run, and the two ways in which they test it."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from lzproofs.environments import Environment
from lzproofs.studies.audit import Trajectory
from lzproofs.studies.run_strategies import RunCase
from lzproofs.theory import bounds
from lzproofs.verify import Check, Exhaustive, Outcome

from .u_on_runs import sampled

SAMPLES, ROUNDING = 500, 1e-9


def gaps(world: Environment) -> np.ndarray:
    """g, by state and action. It is 0 at the states that are never reached."""
    bias, table = np.zeros(world.states), np.zeros(world.transition.shape[:2])
    bias[world.reachable] = world.solution.bias
    later = world.transition * bias[world.next_state(*np.indices(world.transition.shape))]
    worth = world.mdp.reward.reshape(table.shape) + later.sum(axis=2)
    table[world.reachable] = (world.gain + bias[:, None] - worth)[world.reachable]
    return np.where(table > ROUNDING, table, 0)


@cache
def light_count(case: RunCase) -> int:
    """n₁ for the case's S, whatever bonus is then played."""
    own = case.changed(bonus=None).follow().settings
    return bounds.light_count(case.steps, own["horizon"], own["span"], own["delta"])


def context_counts(run: Trajectory) -> np.ndarray:
    """N(c_t): the earlier steps at each step's context."""
    contexts = run["pair"] // len(run.world.actions)
    order = np.argsort(contexts, kind="stable")
    counts = np.empty_like(order)
    counts[order] = np.arange(len(run)) - np.searchsorted(contexts[order], contexts[order])
    return counts


class Totals(NamedTuple):
    """Of one run, or an array for many."""

    phrases: Any
    gaps: Any
    blind_steps: Any
    blind_gaps: Any
    busy_contexts: Any
    light_steps: Any
    heavy_pairs: Any
    fullest_window: Any


@cache
def totals(case: RunCase, count: int) -> Totals:
    """For the seeds 0 to count − 1."""
    table, light = gaps(case.environment), light_count(case)

    def of(seed: int) -> Totals:
        run = replace(case, seed=seed).follow()
        lost, N, m = table[run["state"], run["action"]], context_counts(run), run["visits_before"]
        at_count = np.bincount(m, minlength=light + 1)[: light + 1]
        starts = [*(2**band for band in range(light.bit_length())), light // 2 + 1]
        return Totals(
            phrases=run.phrases[-1],
            gaps=lost.sum(),
            blind_steps=np.sum(light >= N),
            blind_gaps=lost @ (light >= N),
            busy_contexts=np.sum(light + 1 == N),
            light_steps=at_count.sum(),
            heavy_pairs=at_count[light],
            fullest_window=max(at_count[start : 2 * start].sum() for start in starts),
        )

    return Totals(*np.array([of(seed) for seed in range(count)]).T)


def mean_at_most_zero(
    case: RunCase, label: str, excess: Callable[[Totals], Any], within: tuple[float, float]
) -> Check:
    return sampled(
        case, label, lambda n: excess(totals(case, n)), SAMPLES, at_most=0, within=within
    )


def on_each(test: Callable[[RunCase], Outcome], cases: Iterable[RunCase], label: str) -> Check:
    listed = [{"run": case} for case in cases]
    extent = f"{len(listed)} runs of {listed[0]['run'].steps:,} steps"
    return Exhaustive(
        lambda run: test(run), listed, range=extent, describe=lambda run: run.to_json(), label=label
    )
