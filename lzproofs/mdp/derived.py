"""Reductions of discounted values, policy evaluation and hitting times to average reward."""

from fractions import Fraction

import numpy as np

from lzproofs.mdp.loops import owners
from lzproofs.mdp.model import MDP
from lzproofs.mdp.rationals import doubles, rationals


def restarting(mdp: MDP, rate: Fraction) -> MDP:
    """At each step, with probability `rate`, go to state 0 instead."""
    ends = mdp.first_move[1:]

    def exact() -> tuple[np.ndarray, np.ndarray]:
        [chance] = rationals([rate])
        rows = mdp.exact_rows
        return np.insert(rows.probability * (1 - chance), ends, chance), rows.reward

    return MDP(
        first_pair=mdp.first_pair,
        action=mdp.action,
        first_move=mdp.first_move + np.arange(len(mdp.first_move)),
        successor=np.insert(mdp.successor, ends, 0),
        probability=np.insert(_product(mdp.probability, float(1 - rate)), ends, float(rate)),
        reward=mdp.reward,
        # Rounding is bounded by a row's length, and at a rate of 1 the rows lose their moves.
        reward_size=mdp.reward_size * (np.diff(mdp.first_move) if rate == 1 else 1),
        exact=exact,
    )


def following(mdp: MDP, weights: np.ndarray) -> MDP:
    """The MDP whose one action takes each pair with the given probability, a fraction."""
    pair_of, starts = owners(mdp.first_move), mdp.first_pair[:-1]
    rounded = doubles(weights).astype(float)

    def exact() -> tuple[np.ndarray, np.ndarray]:
        chance, rows = rationals(weights), mdp.exact_rows
        return rows.probability * chance[pair_of], np.add.reduceat(rows.reward * chance, starts)

    return MDP(
        first_pair=np.arange(mdp.n_states + 1),
        action=np.zeros(mdp.n_states),
        first_move=mdp.first_move[mdp.first_pair],
        successor=mdp.successor,
        probability=_product(mdp.probability, rounded[pair_of]),
        reward=np.add.reduceat(mdp.reward * rounded, starts),
        reward_size=np.add.reduceat(abs(mdp.reward_size) * rounded, starts),
        exact=exact,
        states=lambda: mdp.states,
    )


def travelling(mdp: MDP, goal: int) -> MDP:
    """Each step costs 1 until `goal`, which is never left."""
    successor = mdp.successor.copy()
    first, last = mdp.first_move[mdp.first_pair[goal : goal + 2]]
    successor[first:last] = goal
    reward = np.where(mdp.owner == goal, 0.0, -1.0)
    return MDP(
        first_pair=mdp.first_pair,
        action=mdp.action,
        first_move=mdp.first_move,
        successor=successor,
        probability=mdp.probability,
        reward=reward,
        exact=lambda: (mdp.exact_rows.probability, reward),
    )


def _product(probability: np.ndarray, factor: np.ndarray | float) -> np.ndarray:
    """A product of probabilities in which underflow makes no move impossible."""
    return np.maximum(probability * factor, np.sign(factor) * np.finfo(float).smallest_subnormal)
