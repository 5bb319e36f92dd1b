"""An environment's transition and reward tables, flattened for the simulation loop."""

from typing import NamedTuple

import numpy as np

from lzproofs.hints import Size, index, size
from lzproofs.jit import inline

MAX_DENSE_WIDTH = 8
MAX_WALK = 4  # longer rows are bisected


class Dynamics(NamedTuple):
    """The row of a state and action is `state * actions + action`.

    If `width` is not 0, every row has that many outcomes, and its j-th is response j.
    """

    actions: Size
    width: Size
    longest: int  # the most outcomes in a row
    row_starts: np.ndarray
    thresholds: np.ndarray  # a draw below its threshold stops at an outcome
    responses: np.ndarray
    next_states: np.ndarray
    rewards: np.ndarray


def new_dynamics(
    actions: int,
    row_starts: np.ndarray,
    probabilities: np.ndarray,
    responses: np.ndarray,
    next_states: np.ndarray,
    rewards: np.ndarray,
) -> Dynamics:
    """Dynamics from flat arrays of outcomes, in rows that sum to 1."""
    lengths = np.diff(row_starts)
    thresholds = np.empty(len(probabilities))
    for length in np.flatnonzero(np.bincount(lengths)):
        outcomes = row_starts[:-1][lengths == length, None] + np.arange(length)
        sums = probabilities[outcomes].cumsum(axis=1)
        thresholds[outcomes] = sums / sums[:, -1:]  # so the last possible outcome's is exactly 1
    width = int(lengths.max())
    dense = width <= MAX_DENSE_WIDTH and np.array_equal(
        responses, np.tile(np.arange(width), len(lengths))
    )
    return Dynamics(
        actions,
        width if dense else 0,
        width,
        row_starts.astype(np.int64),
        thresholds,
        responses.astype(np.uint32),
        next_states.astype(np.uint32),
        rewards.astype(float),
    )


@inline
def respond(dynamics: Dynamics, state: int, action: int, draw: float) -> tuple[int, int]:
    """The outcome that a uniform draw picks, and its response."""
    row, width = state * size(dynamics.actions) + action, size(dynamics.width)
    if width > 0:  # counting has no branch to mispredict
        response = 0
        for earlier in range(width - 1):
            response += int(draw >= dynamics.thresholds[row * width + earlier])
        return row * width + response, response
    low = index(dynamics.row_starts[row])
    if dynamics.longest <= MAX_WALK:  # a row's last threshold is 1, so the walk stops there
        for _ in range(dynamics.longest - 1):
            low += int(draw >= dynamics.thresholds[low])
        return low, index(dynamics.responses[low])
    left = index(dynamics.row_starts[row + 1]) - low
    while left > 1:
        half = left >> 1
        low += half * int(draw >= dynamics.thresholds[low + half - 1])
        left -= half
    return low, index(dynamics.responses[low])
