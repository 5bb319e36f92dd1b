"""Sparse transition counts, for the agents that estimate a model.

A *move* is a pair with a next state. Moves are numbered from 1 as they are first seen, and each is
on two linked lists: its hash bucket's, for counting, and its pair's, for planning.
"""

from typing import NamedTuple

import numpy as np

from lzproofs.errors import InputError
from lzproofs.hints import index
from lzproofs.jit import inline

MAX_MOVES = 2**26
BUCKETS = 2**22  # about as many in all, unless a bucket for each possible move takes fewer
MOVE = np.dtype(
    [("count", np.int64)] + [(name, np.uint32) for name in ("state", "in_bucket", "in_pair")],
    align=True,
)
_FULL = f"the agent has seen more distinct moves than it has room for (at most {MAX_MOVES:,})"


class Moves(NamedTuple):
    moves: np.ndarray  # move 0 ends a list, and its `count` is how many moves there are
    buckets: np.ndarray  # by pair, and by the low bits of the next state
    latest: np.ndarray  # by pair


def sizes(pairs: int, successors: int) -> tuple[int, int]:
    """The room for moves, and the buckets of a pair (a power of two)."""
    wanted = min(successors, max(1, BUCKETS // pairs))
    return min(pairs * successors, MAX_MOVES) + 1, 1 << (wanted - 1).bit_length()


def new_moves(pairs: int, successors: int) -> Moves:
    room, buckets = sizes(pairs, successors)
    return Moves(np.zeros(room, MOVE), np.zeros((pairs, buckets), "u4"), np.zeros(pairs, "u4"))


@inline
def count(seen: Moves, pair: int, state: int) -> None:
    moves, bucket = seen.moves, state & (seen.buckets.shape[1] - 1)
    move = index(seen.buckets[pair, bucket])
    while move and moves[move]["state"] != state:
        move = index(moves[move]["in_bucket"])
    if not move:
        move = index(moves[0]["count"]) + 1
        if move == len(moves):
            raise InputError(_FULL)
        moves[0]["count"], moves[move]["state"] = move, state
        moves[move]["in_bucket"], seen.buckets[pair, bucket] = seen.buckets[pair, bucket], move
        moves[move]["in_pair"], seen.latest[pair] = seen.latest[pair], move
    moves[move]["count"] += 1
