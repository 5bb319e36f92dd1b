"""Estimates of a stage game's payoff table: the mean reward by action and response."""

import numpy as np

from lzproofs.jit import inline

PAYOFF = np.dtype([(name, float) for name in ("visits", "total", "squares")])


def new_payoffs(actions: int, responses: int) -> np.ndarray:
    return np.zeros((actions, responses), PAYOFF)


@inline
def record(payoffs: np.ndarray, action: int, response: int, reward: float) -> None:
    payoff = payoffs[action, response]
    payoff["visits"] += 1
    payoff["total"] += reward
    payoff["squares"] += reward * reward


@inline
def mean(payoffs: np.ndarray, action: int, response: int) -> float:
    """An outcome not yet seen is taken to pay the most."""
    payoff = payoffs[action, response]
    return payoff["total"] / payoff["visits"] if payoff["visits"] else 1.0


@inline
def share_explained(payoffs: np.ndarray, variance: float) -> float:
    """How much of a variance of the rewards goes away once action and response are known."""
    scatter = freedom = 0.0
    for action in range(payoffs.shape[0]):
        for response in range(payoffs.shape[1]):
            payoff = payoffs[action, response]
            scatter += payoff["squares"] - payoff["total"] * mean(payoffs, action, response)
            freedom += max(0.0, payoff["visits"] - 1)
    return min(1.0, max(0.0, 1 - scatter / freedom / variance)) if freedom else 0.0
