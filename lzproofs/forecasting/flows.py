"""The flow of visits through the pool: mean phrase depths, and the expected number of contexts.

A count between two levels is shared between them, linearly in ln N, so each pass is the other's
transpose. A child that takes nearly all of a context's visits is needed at the very level being
worked on. Levels are less than a doubling apart, so a context has at most one such *heir*, and the
equations of a level are solved along chains and cycles of heirs. What a context keeps from its heir
is held as a sum and never as a difference, since on a deterministic path it may be 10^-150.
"""

import math
from typing import NamedTuple

import numpy as np

from lzproofs.forecasting.pool import Pool, locate
from lzproofs.hints import borrowed
from lzproofs.jit import inline, kernel, subroutine

NONE = -1
# The shares of a context's visits that reach its heir one and two levels down, and the share that
# doesn't reach it at this level.
HEIR = np.dtype([("heir", np.int64), ("below", float), ("two_below", float), ("escape", float)])


class Census(NamedTuple):
    """Totals over the tree, which `take_census` adds to."""

    visits: np.ndarray  # by level and context: the steps taken in contexts like that one
    pair_visits: np.ndarray  # by validity and level: the steps taken in pairs of that count
    regret: np.ndarray  # by context
    steps: np.ndarray
    contexts: np.ndarray


@kernel
def find_depths(pool: Pool, level: int, guesses: np.ndarray) -> None:
    """Fill in the pool's `depth` at a level, from those below."""
    pool = borrowed(pool)
    depth, here = pool.depth, pool.depth[level]
    heirs, chains, cycles = _heirs(pool, level)
    for context in range(len(here)):
        total, link = 1.0, heirs[context]
        for edge in _edges(pool, context):
            if 0 < pool.sent[level, edge] <= pool.grid[level - 1]:
                child = pool.edges[edge]["child"]
                at, upper, lower = _split(pool, level, pool.sent[level, edge], guesses[edge])
                guesses[edge] = at
                total += upper * depth[at, child] + lower * depth[at - 1, child]
        if link["heir"] != NONE:
            total += link["below"] * depth[level - 1, link["heir"]]
            total += link["two_below"] * depth[level - 2, link["heir"]]
        here[context] = total
    for start in cycles:
        total, escape, context = here[start], heirs[start]["escape"], heirs[start]["heir"]
        while context != start:
            total += (1 - escape) * here[context]
            escape += (1 - escape) * heirs[context]["escape"]
            context = heirs[context]["heir"]
        here[start], heirs[start]["heir"] = total / escape, NONE
    for context in chains[::-1]:
        if heirs[context]["heir"] != NONE:
            here[context] += (1 - heirs[context]["escape"]) * here[heirs[context]["heir"]]


@kernel
def take_census(pool: Pool, level: int, guesses: np.ndarray, census: Census) -> None:
    """Count the contexts at a level, once those above are done, and pass their visits down."""
    pool, census = borrowed(pool), borrowed(census)
    visits, here = census.visits, census.visits[level]
    heirs, chains, cycles = _heirs(pool, level)
    _pass_to_heirs(here, heirs, chains, cycles)
    for context in range(len(here)):
        flow, link = here[context], heirs[context]
        if flow == 0:
            continue
        census.steps[context] += flow
        census.contexts[context] += flow / pool.grid[level]
        census.regret[context] += flow * (pool.regret[level, context] / pool.grid[level])
        if link["heir"] != NONE:
            visits[level - 1, link["heir"]] += flow * link["below"]
            visits[level - 2, link["heir"]] += flow * link["two_below"]
        for action in range(pool.actions):
            pair = pool.pairs[context * pool.actions + action]
            count = 1.0 * (action == pool.first_action[context])
            for edge in range(pair["first"], pair["end"]):
                count += pool.sent[level, edge]
                if 0 < pool.sent[level, edge] <= pool.grid[level - 1]:
                    child = pool.edges[edge]["child"]
                    at, upper, lower = _split(pool, level, pool.sent[level, edge], guesses[edge])
                    guesses[edge] = at
                    visits[at, child] += flow * upper
                    visits[at - 1, child] += flow * lower
            pair["level"], upper, lower = _split(pool, level, count, pair["level"])
            census.pair_visits[int(context < pool.valid), pair["level"]] += flow * upper
            census.pair_visits[int(context < pool.valid), pair["level"] - 1] += flow * lower


@inline
def _pass_to_heirs(
    here: np.ndarray, heirs: np.ndarray, chains: np.ndarray, cycles: np.ndarray
) -> None:
    for context in chains:
        if heirs[context]["heir"] != NONE:
            here[heirs[context]["heir"]] += (1 - heirs[context]["escape"]) * here[context]
    for start in cycles:  # each has had all that comes to it; what it passes on returns to it
        escape, context = heirs[start]["escape"], heirs[start]["heir"]
        while context != start:
            escape += (1 - escape) * heirs[context]["escape"]
            context = heirs[context]["heir"]
        here[start] /= escape
        flow, context = here[start] * (1 - heirs[start]["escape"]), heirs[start]["heir"]
        while context != start:
            here[context] += flow
            flow, context = flow * (1 - heirs[context]["escape"]), heirs[context]["heir"]


@inline
def _edges(pool: Pool, context: int) -> range:
    first, last = pool.pairs[context * pool.actions], pool.pairs[(context + 1) * pool.actions - 1]
    return range(first["first"], last["end"])


@inline
def _split(pool: Pool, level: int, count: float, guess: int) -> tuple[int, float, float]:
    """The level at or above a count, and the shares of N that go to it and to the one below."""
    at, share = locate(pool.grid, level, count, guess), count / pool.grid[level]
    if at == 1 or count >= pool.grid[at]:
        return at, share, 0.0
    lower = share * math.log(pool.grid[at] / count) / pool.spacing[at]
    return at, share - lower, lower


@subroutine
def _heirs(pool: Pool, level: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each context's heir; the contexts, each before its heir; and one left out of each cycle."""
    contexts = len(pool.first_action)
    heirs, waiting = np.zeros(contexts, HEIR), np.zeros(contexts, np.int64)
    near = pool.spacing[level]
    far = near + pool.spacing[level - 1]
    for context in range(contexts):
        link, others = heirs[context], 1.0
        link["heir"] = NONE
        for edge in _edges(pool, context):
            if pool.sent[level, edge] > pool.grid[level - 1]:
                link["heir"] = pool.edges[edge]["child"]
            else:
                others += pool.sent[level, edge]
        if link["heir"] != NONE:
            # A parabola through three levels: on a long path a line's errors would add up.
            kept = others / pool.grid[level]
            back = -math.log1p(-kept)
            link["below"] = (1 - kept) * back * (far - back) / (near * (far - near))
            link["two_below"] = (1 - kept) * back * (back - near) / (far * (far - near))
            link["escape"] = kept + link["below"] + link["two_below"]
            waiting[link["heir"]] += 1

    chains, cycles = np.empty(contexts, np.int64), np.empty(contexts, np.int64)
    chained, cycled = 0, 0
    for cutting in (False, True):  # once no context is free, all that are left lie on cycles
        for start in range(contexts):
            context = start
            if cutting and waiting[start] > 0:
                cycles[cycled], cycled = start, cycled + 1
                waiting[start], context = NONE, heirs[start]["heir"]
                waiting[context] -= 1
            while waiting[context] == 0:
                chains[chained], chained, waiting[context] = context, chained + 1, NONE
                if heirs[context]["heir"] == NONE:
                    break
                context = heirs[context]["heir"]
                waiting[context] -= 1
    return heirs, chains[:chained], cycles[:cycled]
