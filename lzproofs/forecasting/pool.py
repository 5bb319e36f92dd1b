"""A finite population of contexts that approximates the whole parsing tree.

The pool has some contexts of each kind, and each takes its children at random from the pool. A
context keeps its past at each *level*, a count of visits on a grid. So one context can serve many
parents, each of which reads it at the count that it has sent there.
"""

from typing import NamedTuple

import numpy as np

from lzproofs.forecasting.kinds import Kinds, without_rounding
from lzproofs.jit import inline
from lzproofs.theory.learning import discount

INVALID_SHARE = 1 / 8  # the size of each invalid depth, against that of the valid contexts
LEAST_ROOTS = 4
LEAST_WIDTH = 4  # a context with fewer edges costs about as much

# Values are stored less the context's V*: far out, equally good actions differ by less than a
# double could add to it. A pair's visits come in *stretches*, each drawn when it begins.
PAIR = np.dtype(
    [
        ("first", np.int64),  # its edges
        ("end", np.int64),
        ("advantage", float),  # Q* − V*
        ("regret", float),
        ("q", float),  # at the end of the stretch
        ("q_hat", float),  # now
        ("low", float),  # Q̂ at the end of the stretch
        ("visits", float),  # before the stretch
        ("length", float),
        ("left", float),  # of the stretch
        ("flat", float),  # the visits left before Q̂ starts to fall
        ("level", np.int64),  # where its count was last found on the grid
    ]
)
EDGE = np.dtype(
    [
        ("probability", float),
        ("advantage", float),  # r + γV*(child) − V*
        ("variance", float),  # of r
        ("visits", float),  # sent to the child before the stretch
        ("drawn", float),  # and during it
        ("outcome", np.int64),
        ("child", np.int32),
        ("level", np.int32),
    ]
)


class Pool(NamedTuple):
    actions: int
    pairs: np.ndarray  # at context * actions + action
    edges: np.ndarray
    luck: np.ndarray  # by outcome, as in the kinds' rows
    valid: int  # the valid contexts come first
    first_action: np.ndarray  # by context
    grid: np.ndarray  # by level: the visits N, from 0 and 1
    spacing: np.ndarray  # by level: ln N less that of the level below
    sent: np.ndarray  # by level and edge: the visits that the child has had
    values: np.ndarray  # by level and context: V̂
    regret: np.ndarray  # the same: the regret of its own steps
    depth: np.ndarray  # the same: the mean steps of a visit, from here to the phrase's end


class Members(NamedTuple):
    """Which of the pool's contexts are what."""

    kind: np.ndarray
    roots: slice


def members(kinds: Kinds, actions: int, edges: int) -> Members:
    """Share about `edges` among the kinds by weight, with at least one context for each."""
    width = np.bincount(kinds.rows.pair // actions)
    per_context = np.bincount(kinds.layer, kinds.weight * width.clip(min=LEAST_WIDTH))[kinds.layer]
    share = np.where(kinds.layer > 0, INVALID_SHARE, 1.0)
    counts = np.maximum(1, np.rint(edges * share * kinds.weight / per_context)).astype(int)
    counts[-1] = max(counts[-1], LEAST_ROOTS)  # the last kind is the root's, at order 0 too
    kind = np.repeat(np.arange(len(counts)), counts)
    return Members(kind, slice(len(kind) - counts[-1], len(kind)))


def new_pool(
    kinds: Kinds, kind: np.ndarray, horizon: float, levels: int, random: np.random.Generator
) -> Pool:
    """Unvisited contexts of the given kinds. Pages of zeros take no memory until written."""
    rows, actions = kinds.rows, len(kinds.regret) // len(kinds.limit)
    target = rows.reward + discount(horizon) * kinds.limit[rows.child]
    advantage = target - kinds.limit[rows.pair // actions]
    fresh = without_rounding(horizon - kinds.limit)[kind]

    like = (kind[:, None] * actions + np.arange(actions)).ravel()  # each pair's own in `kinds`
    widths = np.bincount(rows.pair)
    pairs = np.zeros(len(like), PAIR)
    pairs["end"] = np.cumsum(widths[like])
    pairs["first"] = pairs["end"] - widths[like]
    pairs["advantage"] = without_rounding(np.bincount(rows.pair, rows.probability * advantage))[
        like
    ]
    pairs["regret"] = kinds.regret[like]
    pairs["q"] = pairs["q_hat"] = np.repeat(fresh, actions)

    shift = np.cumsum(widths)[like] - pairs["end"]
    outcome = np.arange(pairs["end"][-1]) + np.repeat(shift, widths[like])
    edges = np.zeros(len(outcome), EDGE)
    edges["outcome"], edges["probability"] = outcome, rows.probability[outcome]
    edges["variance"] = rows.luck.var(1)[outcome]
    edges["advantage"] = without_rounding(advantage)[outcome]
    edges["child"] = _children(rows.child[outcome], outcome, np.bincount(kind), random)

    values, regret, depth = np.zeros((3, levels, len(kind)))
    values[0], depth[0] = fresh, 1
    return Pool(
        actions=actions,
        pairs=pairs,
        edges=edges,
        luck=rows.luck,
        valid=int(np.sum(kinds.layer[kind] == 0)),
        first_action=np.zeros(len(kind), np.int64),
        grid=np.zeros(levels),
        spacing=np.zeros(levels),
        sent=np.zeros((levels, len(edges))),
        values=values,
        regret=regret,
        depth=depth,
    )


def _children(
    kind: np.ndarray, outcome: np.ndarray, counts: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """A context of the right kind for each edge. Each outcome uses all of them evenly."""
    rank = np.empty(len(kind), int)
    rank[np.lexsort((random.random(len(kind)), outcome, kind))] = np.arange(len(kind))
    turn = rank + random.integers(counts)[kind]
    return (np.cumsum(counts) - counts)[kind] + turn % counts[kind]


@inline
def locate(grid: np.ndarray, top: int, visits: float, guess: int) -> int:
    """The first level from 1 to `top` with at least so many visits, or `top` if none has."""
    level = max(1, min(guess, top))
    while level < top and grid[level] < visits:
        level += 1
    while level > 1 and grid[level - 1] >= visits:
        level -= 1
    return level
