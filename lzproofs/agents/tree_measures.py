"""Phrases, U and the other statistics of a parsing tree: Wu (2023), sections 3.1.1 and 3.3.1."""

import math
from typing import Any

import numpy as np

from lzproofs.agents import tree as trees
from lzproofs.hints import index, size
from lzproofs.jit import inline, kernel

EVERY_LEVEL_UP_TO = 16  # f(l) is given for these, and for each power of two above
LEVELS = [*range(1, EVERY_LEVEL_UP_TO), *(2**power for power in range(4, 63))]
_BINS = len(LEVELS) + 1


def tree_of(memory: Any) -> trees.Tree | None:
    """An agent's parsing tree, if it has one."""
    tree = getattr(memory, "tree", None)
    return tree if isinstance(tree, trees.Tree) else None


def measures(tree: trees.Tree) -> dict[str, Any]:
    """Finished phrases, U, invalid steps, and f(l): the pairs that l or more phrases have used.

    U and the invalid steps include the unfinished phrase. Counts change only when a phrase ends.
    """
    cursor = dict(zip(trees.CURSOR.names or (), tree.cursor[0].item(), strict=True))
    actions, start = size(tree.actions), cursor["start"]
    path = tree.path[start : cursor["depth"]]
    visits = tree.pairs["visits"][: (cursor["nodes"] + 1) * actions]
    visits = visits.astype(int) if visits.dtype.hasobject else visits
    current = (tree.slots[path["slot"]] >> trees.PAYLOAD_SHIFT) * actions + path["action"]
    unfinished, at_least = _tally(visits, current, cursor["early"] - start, cursor["order"] - start)
    at_least[0] += cursor["leaves"]  # each leaf is one pair, used once
    return {
        "phrases": cursor["phrases"],
        "U": cursor["U"] + unfinished,
        "invalid_steps": cursor["invalid"] + trees.invalid_in_phrase(cursor),
        "f": dict(zip(LEVELS, filter(None, at_least.tolist()), strict=False)),
    }


@kernel
def _tally(
    visits: np.ndarray, current: np.ndarray, early: int, invalid: int
) -> tuple[float, np.ndarray]:
    """What the current phrase's pairs add to U, and the pairs that reach each of `LEVELS`.

    The first `early` of the current pairs have been counted already, which is undone here.
    The first `invalid` add nothing to U.
    """
    bins, unfinished = np.zeros(_BINS, np.int64), 0.0
    for pair in range(len(visits)):
        bins[_bin(index(visits[pair]))] += 1
    for depth in range(len(current)):
        count = index(visits[current[depth]])
        if depth < early:
            bins[_bin(count)] -= 1
            count -= 1
            bins[_bin(count)] += 1
        unfinished += (depth >= invalid) / math.sqrt(count + 1)
    for level in range(_BINS - 2, 0, -1):
        bins[level] += bins[level + 1]
    return unfinished, bins[1:]


@inline
def _bin(count: int) -> int:
    """How many of `LEVELS` a count reaches."""
    doublings = 0
    while count >= 2 * EVERY_LEVEL_UP_TO:
        count, doublings = count >> 1, doublings + 1
    return index(min(count, EVERY_LEVEL_UP_TO) + doublings)


def used_bytes(tree: trees.Tree) -> int:
    """The memory that the tree has written to."""
    cursor = tree.cursor[0]
    share = (cursor["nodes"] + 1) * size(tree.actions) / len(tree.pairs)
    wide = len(tree.first_blocks) > 0
    slots = cursor["blocks"] * trees.RADIX if wide else share * len(tree.slots)
    return int(share * (tree.pairs.nbytes + tree.first_blocks.nbytes) + slots * tree.slots.itemsize)
