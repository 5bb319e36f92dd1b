"""One sample of the model: grow a pool until its roots have taken T steps, and count the tree."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lzproofs.agents.tree_measures import EVERY_LEVEL_UP_TO
from lzproofs.forecasting import flows
from lzproofs.forecasting.greedy import play_level
from lzproofs.forecasting.kinds import States
from lzproofs.forecasting.pool import Pool, members, new_pool
from lzproofs.forecasting.results import Refusal
from lzproofs.forecasting.stretches import Rule
from lzproofs.machine import free_memory

MAX_BYTES = 4 * 10**9
ZETA_HALF = -1.4603545088095868
WIDENING = 8  # the grid widens once a phrase's length grows more slowly than N^(1/8)


class Resolution(NamedTuple):
    edges: int  # in a pool, unless the states alone have more
    least: float  # the grid's spacing in ln N
    greatest: float  # which must stay below ln 2

    def scaled(self, factor: float) -> "Resolution":
        return Resolution(self.edges, factor * self.least, min(factor * self.greatest, 0.68))


class Laws(NamedTuple):
    """What a sample takes from the ones before it."""

    start: np.ndarray  # of the state in which a phrase starts
    weight: np.ndarray  # how much each state matters


class Sample(NamedTuple):
    totals: np.ndarray  # phrases, U and regret
    f: dict[int, float]
    laws: Laws
    work: int  # edges times levels, to which the time is nearly proportional


def sample(
    states: States,
    rule: Rule,
    lengths: Sequence[float],
    laws: Laws,
    tied: np.ndarray,
    grid: Resolution,
    random: np.random.Generator,
) -> list[Sample]:
    """A sample for each length of run, all from one pool."""
    kinds = states.kinds(*laws, tied)
    kind, roots = members(kinds, states.actions, grid.edges)
    edges = int(np.bincount(kinds.rows.pair // states.actions)[kind].sum())
    levels = _room(max(lengths), grid, level_bytes=8 * edges + 32 * len(kind))
    pool = new_pool(kinds, kind, rule.horizon, levels, random)
    top = _grow(pool, roots, rule, max(lengths), grid, random)
    first_actions = np.ones(states.actions) if rule.uniform_ties else np.eye(states.actions)[0]
    samples = []
    for steps in lengths:
        phrases, census = _count(pool, roots, top, steps)
        counts = pool.grid[1 : top + 1]
        pairs = census.pair_visits[:, 1:] / counts
        totals = np.array([phrases, pairs[1] @ _root_sum(counts), census.regret.sum()])
        ends, visits = (
            _shares(np.bincount(kind, column)[: states.count], laws.weight)
            for column in (census.contexts, census.steps)
        )
        start = states.after(ends, first_actions / first_actions.sum())
        f = _pairs_by_level(counts, pairs.sum(0))
        samples.append(Sample(totals, f, Laws(start, (ends + visits) / 2), top * edges))
    return samples


def _room(steps: float, grid: Resolution, level_bytes: int) -> int:
    """The levels to make room for. The root has between √T and T visits."""
    fitting = min(MAX_BYTES, free_memory()) // level_bytes
    if fitting < math.log(steps) / 2 / grid.greatest + 1 / grid.least:
        raise _too_large()
    return min(fitting, math.ceil(2 * (math.log(steps) + 4) / grid.least))


def _too_large() -> Refusal:
    return Refusal(
        f"a forecast may take {min(MAX_BYTES, free_memory()) / 1e9:.1f} GB of memory, which is too "
        "little for so many steps in an environment this large"
    )


def _grow(
    pool: Pool,
    roots: slice,
    rule: Rule,
    steps: float,
    grid: Resolution,
    random: np.random.Generator,
) -> int:
    """Add levels until every root has taken so many steps, and return the last."""
    guesses, spacing = np.zeros(len(pool.edges), np.int64), grid.least
    length = 1.0  # of a phrase
    for level in range(1, len(pool.grid)):
        below = pool.grid[level - 1]
        pool.grid[level] = visits = below + max(1, np.floor(below * math.expm1(spacing)))
        pool.spacing[level] = math.log(visits / below) if below else math.inf
        play_level(pool, rule, level, random)
        flows.find_depths(pool, level, guesses)
        depths = pool.depth[level, roots]
        if depths.min() >= steps / visits:
            return level
        length, before = depths.mean(), length
        growth = max(math.log(length / before) / pool.spacing[level], 1e-9)
        wanted = min(grid.least / (WIDENING * growth), 1.05 * spacing, grid.greatest)
        spacing = max(wanted, spacing / 1.05, grid.least)
    raise _too_large()


def _count(pool: Pool, roots: slice, top: int, steps: float) -> tuple[float, flows.Census]:
    """The mean phrases after so many steps, and the census of the tree that they leave."""
    logs = np.log(pool.grid[1 : top + 1, None]) + np.log(pool.depth[1 : top + 1, roots])
    above = np.argmax(logs >= math.log(steps) - 1e-12, axis=0)
    each = np.arange(len(above))
    back = (logs[above, each] - math.log(steps)) / (logs[above, each] - logs[above - 1, each])
    phrases = pool.grid[above + 1] * np.exp(-back * pool.spacing[above + 1])

    contexts = len(pool.first_action)
    census = flows.Census(
        np.zeros((top + 1, contexts)), np.zeros((2, top + 1)), *np.zeros((3, contexts))
    )
    census.visits[above + 1, roots.start + each] = phrases * (1 - back) / len(each)
    census.visits[above, roots.start + each] = phrases * back / len(each)
    guesses = np.full(len(pool.edges), top)
    for level in range(above.max() + 1, 0, -1):
        flows.take_census(pool, level, guesses, census)
    return float((phrases / len(each)).sum()), census


def _shares(totals: np.ndarray, otherwise: np.ndarray) -> np.ndarray:
    totals = totals.clip(min=0)
    return totals / totals.sum() if totals.any() else otherwise


def _root_sum(counts: np.ndarray) -> np.ndarray:
    """1 + 2^(−1/2) + ... + n^(−1/2), by Euler and Maclaurin: what a pair of count n adds to U."""
    roots = np.sqrt(counts)
    return np.where(counts == 1, 1, 2 * roots + ZETA_HALF + (1 / 2 - 1 / (24 * counts)) / roots)


def _pairs_by_level(counts: np.ndarray, pairs: np.ndarray) -> dict[int, float]:
    """f(l), from the pairs at each of the grid's counts, which stand for those around them."""
    gaps = np.diff(counts, prepend=0, append=2 * counts[-1] - counts[-2]) / 2
    lows, widths = counts - gaps[:-1], gaps[:-1] + gaps[1:]
    powers = range(EVERY_LEVEL_UP_TO.bit_length() - 1, int(counts[-1]).bit_length())
    levels = [*range(1, EVERY_LEVEL_UP_TO), *(2**power for power in powers)]
    means = ((1 - ((level - 0.5 - lows) / widths).clip(0, 1)) @ pairs for level in levels)
    return {level: float(mean) for level, mean in zip(levels, means, strict=True) if mean > 0}
