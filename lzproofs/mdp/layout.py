"""The arrays from which an `MDP` is built, as each reader returns them, and their size limits."""

from collections.abc import Callable, Sequence
from typing import Any, NotRequired, TypedDict

import numpy as np

from lzproofs.errors import InputError

Labels = Sequence[str] | Callable[[], Sequence[str]] | None
ExactNumbers = Callable[[], tuple[Any, Any]]

MAX_MOVES = 10**8
MAX_REWARD = 1e100
MIN_PROBABILITY = 1e-300  # of those that are given exactly and are not 0


class Layout(TypedDict):
    """Checked arguments for `MDP`, whose module describes them."""

    first_pair: np.ndarray
    action: np.ndarray
    first_move: np.ndarray
    successor: np.ndarray
    probability: np.ndarray
    reward: NotRequired[np.ndarray | None]
    move_reward: np.ndarray | None
    exact: ExactNumbers
    states: NotRequired[Labels]
    actions: NotRequired[Labels]


def require_size(moves: int) -> None:
    if moves > MAX_MOVES:
        raise InputError(f"the model has {moves:,} transitions, and the limit is {MAX_MOVES:,}")
