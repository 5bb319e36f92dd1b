"""Exact ties between the actions of invalid contexts, which a measured law would break.

The values of an invalid context's actions depend on the law of a phrase's first state. That law is
measured, and after enough visits its least noise would decide between two equally good actions.
A phrase ends among contexts so new that they play at random. So actions are taken to tie if they do
so exactly after random play, unless the measured laws tell them apart beyond their noise.
"""

import numpy as np

from lzproofs.forecasting.kinds import States, without_rounding
from lzproofs.theory.learning import discount

# The standard errors that refute a tie: this many, and far more while there are few measurements.
SIGNIFICANT, WHILE_FEW = 4, 30


class Ties:
    """The evidence on each tie. Arrays are by depth, hidden state and action."""

    def __init__(self, states: States, law: np.ndarray) -> None:
        """`law` is that of the state after long random play."""
        self.states = states
        self.measured: list[np.ndarray] = []
        worth = self._worth(states.at_random(law)[-1])
        best = without_rounding(worth.max(2, keepdims=True) - worth) == 0
        met = worth.any(2, keepdims=True)
        self.possible = best & met & (best.sum(2, keepdims=True) > 1)

    def record(self, start: np.ndarray) -> None:
        """Take in one measurement of the law of a phrase's first state."""
        if self.possible.any():
            self.measured.append(self._worth(start))

    def standing(self) -> np.ndarray:
        """Which actions tie with the best, for all that the measurements show."""
        if (count := len(self.measured)) < 2:
            return self.possible
        worth = np.array(self.measured)
        best = np.where(self.possible, worth.mean(0), -np.inf).argmax(2, keepdims=True)
        gaps = np.take_along_axis(worth, best[None], 3) - worth
        noise = gaps.std(0, ddof=1) / count**0.5
        margin = noise * (SIGNIFICANT + WHILE_FEW / (count - 1) ** 2)
        return self.possible & (without_rounding(gaps.mean(0)) <= margin)

    def _worth(self, start: np.ndarray) -> np.ndarray:
        """Q* of the invalid contexts, which is 0 for one that is never met."""
        states, laws, values = self.states, self.states.at_random(start), self.states.limit
        worth = np.zeros((states.world.order, states.count, states.actions))
        for depth in reversed(range(states.world.order)):
            target = states.rows.reward + discount(states.horizon) * values[states.rows.child]
            _, group = np.unique(states.shown(depth), return_inverse=True)
            weight = np.bincount(group, laws[depth])
            posterior = laws[depth] / np.where(weight > 0, weight, 1)[group]
            for action, known in enumerate(states.mean(target).reshape(-1, states.actions).T):
                worth[depth, :, action] = np.bincount(group, posterior * known)[group]
            values = worth[depth].max(1)
        return worth
