"""The five parts of Algorithm 1 that a variant may replace: Wu (2023), lines 8, 10, 15, 16 and 19.

Each is a plain function, whose last argument holds the settings: `horizon`, `bonus`, `discount`,
`steps`, and any of the variant's own.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from lzproofs.jit import inline
from lzproofs.theory import learning

_step_size = inline(learning.step_size)


class Step(NamedTuple):
    """A step that was just taken. Its counts are those from before the phrase."""

    depth: int  # the pairs in its context
    is_new: bool  # no phrase has acted in that context
    context_visits: int
    pair_visits: int  # of the context with this action
    action: int
    response: int
    reward: Any


@inline
def bonus(n: Any, settings: Any) -> Any:
    """b = C·sqrt(H/n), for a pair's n-th visit."""
    return settings.first_bonus / math.sqrt(n)


@inline
def step_size(n: Any, settings: Any) -> Any:
    """α = (H + 1)/(H + n)."""
    return _step_size(settings.horizon, n)


@inline
def tie_rule(tied: np.ndarray, visits: np.ndarray, draw: float, settings: Any) -> int:
    """One of the actions with the highest Q̂, given with their counts. `draw` is in [0, 1)."""
    return tied[int(draw * settings.draw_weight * len(tied))]


@inline
def phrase_ends(step: Step, settings: Any) -> bool:
    """A phrase ends once the agent has acted in an unseen context."""
    return step.is_new


@inline
def restart(length: int, settings: Any) -> int:
    """Of the `length` pairs that end a phrase, how many the next one keeps as its context."""
    return 0


class Parts(NamedTuple):
    bonus: Callable[..., Any] = bonus
    step_size: Callable[..., Any] = step_size
    tie_rule: Callable[..., Any] = tie_rule
    phrase_ends: Callable[..., Any] = phrase_ends
    restart: Callable[..., Any] = restart

    @property
    def changed(self) -> set[str]:
        """The parts that are not Algorithm 1's."""
        return {name for name, own in self._asdict().items() if own is not getattr(Parts(), name)}
