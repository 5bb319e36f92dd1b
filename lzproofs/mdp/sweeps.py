"""Relative value iteration, and its accelerated Gauss–Seidel form.

Neither is trusted. Each gives a policy and values, which a certificate then checks.
"""

from math import log
from typing import NamedTuple

import numpy as np

from lzproofs.mdp.loops import Rows, compiled, loop

MOST_SWEEPS = 16  # of a policy, between two sweeps of all the pairs
SAMPLE = 1000  # states that are looked at to find which way the moves flow
PATIENCE = 3  # rounds within which the change must halve


@loop
def iterate_values(
    rows: Rows, values: np.ndarray, change: np.ndarray, policy: np.ndarray, spread: float, most: int
) -> bool:
    """Step V halfway to TV until TV − V spans at most `spread`, in `most` steps at most.

    Going halfway makes every chain aperiodic (Puterman, 1994, §8.5.4).
    """
    first_pair, first_move, successor, probability, reward = rows
    for _ in range(most):
        low, high = np.inf, -np.inf
        for state in range(len(values)):
            best, here = -np.inf, values[state]
            for pair in range(first_pair[state], first_pair[state + 1]):
                advantage = reward[pair]
                for move in range(first_move[pair], first_move[pair + 1]):
                    advantage += probability[move] * (values[successor[move]] - here)
                if advantage > best:
                    best, policy[state] = advantage, pair
            change[state], low, high = best, min(low, best), max(high, best)
        if high - low <= spread:
            return True
        for state in range(len(values)):
            values[state] += (change[state] - change[0]) / 2
    return False


class Rough(NamedTuple):
    """A policy's rows, side by side and in single precision, so that its sweeps read little memory.

    Each state has room for its longest row, rounded up to an even length and padded with zeros.
    """

    first: np.ndarray  # of each state's moves
    successor: np.ndarray
    probability: np.ndarray
    residual: np.ndarray  # r + PV − V − ρ, over the scale
    correction: np.ndarray  # to V, over the scale


def sweep(rows: Rows, tolerance: float) -> tuple[np.ndarray, float, np.ndarray] | None:
    """A policy, gain and values by modified policy iteration with Gauss–Seidel sweeps.

    It is the quickest way through a large model that mixes well, and gives up early on any other.
    Each round finds only a correction to the values, so single precision costs no accuracy.
    """
    size, rows = len(rows.first_pair) - 1, rows.unsigned()
    first = np.zeros(size + 1, np.uint32)
    scale, upward, downward = compiled(_survey)(rows, first)
    rough = Rough(
        first=first,
        successor=np.empty(first[-1], np.uint32),
        probability=np.empty(first[-1], np.float32),
        residual=np.empty(size, np.float32),
        correction=np.empty(size, np.float32),
    )
    # Sweeping against the flow reads fresh values, and so crosses a whole period at once.
    backward, stale = upward > 1.2 * downward, 1 - max(upward, downward) + 1 / size
    policy, values, gain = np.full(size, len(rows.reward), np.uint32), np.zeros(size), 0.0
    spreads, count = [np.inf] * PATIENCE, 0
    while True:
        low, high, mean = compiled(_sweep_pairs)(rows, rough, policy, values, gain, scale)
        spread, goal = high - low, 2 * max(0.9 * tolerance, 2.0**-46 * abs(high))
        if spread <= goal:
            return policy.view(np.int32), (low + high) / 2, values
        if not spread < max(spreads[-PATIENCE:]) / 2:
            return None
        # More sweeps as the policy settles, but not many more than the last round's pace calls for.
        pace = log(spreads[-1] / spread) / count if count else 0
        count = min(count + 2, MOST_SWEEPS, 2 + int(1.5 * log(spread / goal) / max(pace, 0.01)))
        spreads.append(spread)
        excess = compiled(_sweep_policy)(rough, (mean - gain) / scale, count, backward, stale)
        compiled(_correct)(values, rough.correction, scale)
        gain, scale = gain + scale * excess, spread


def _survey(rows: Rows, first: np.ndarray) -> tuple[float, float, float]:
    """Make room for each state's moves. Returns the rewards' size, and the shares of moves that
    lead to later and to earlier states in a sample."""
    first_pair, first_move, successor, probability, reward = rows
    size, used, largest = len(first) - 1, np.int64(0), 1e-300
    for state in range(size):
        longest = np.int64(0)
        for pair in range(first_pair[state], first_pair[state + 1]):
            longest = max(longest, np.int64(first_move[pair + 1] - first_move[pair]))
            largest = max(largest, abs(reward[pair]))
        used += longest + longest % 2
        first[state + 1] = used
    upward = downward = mass = 0.0
    for state in range(0, size, size // SAMPLE | 1):
        for move in range(first_move[first_pair[state]], first_move[first_pair[state + 1]]):
            upward += probability[move] * (successor[move] > state)
            downward += probability[move] * (successor[move] < state)
            mass += probability[move]
    return largest, upward / mass, downward / mass


def _sweep_pairs(
    rows: Rows, rough: Rough, policy: np.ndarray, values: np.ndarray, gain: float, scale: float
) -> tuple[float, float, float]:
    """Take each state's best pair. Returns the least, largest and mean r + PV − V of those."""
    first_pair, first_move, successor, probability, reward = rows
    low, high, total = np.inf, -np.inf, 0.0
    for state in range(len(values)):
        best, choice = -np.inf, first_pair[state]
        for pair in range(first_pair[state], first_pair[state + 1]):
            value = reward[pair]
            for move in range(first_move[pair], first_move[pair + 1]):
                value += probability[move] * values[successor[move]]
            choice = pair if value > best else choice
            best = max(best, value)
        best -= values[state]
        low, high, total = min(low, best), max(high, best), total + best
        rough.residual[state], rough.correction[state] = (best - gain) / scale, 0
        if choice != policy[state]:
            policy[state], move, last = choice, first_move[choice], first_move[choice + 1] - 1
            for slot in range(rough.first[state], rough.first[state + 1]):
                rough.successor[slot] = successor[min(move, last)]
                rough.probability[slot] = probability[move] if move <= last else 0.0
                move += 1
    return low, high, total / len(values)


def _sweep_policy(rough: Rough, gain: float, count: int, backward: bool, stale: float) -> float:
    """Find the correction, and return the gain of the residuals.

    If a share `stale` of the values read are the last sweep's, a sweep does the work of 1 / stale
    steps, and corrections rise by that many times what the gain lacks.
    """
    first, successor, probability, residual, correction = rough
    size, one = len(residual), np.uint64(1)
    for _ in range(count):
        total, cost = 0.0, np.float32(gain)
        for step in range(size):
            state = np.uint64(size - 1 - step if backward else step)
            value, move = residual[state] - cost, np.uint64(first[state])
            while True:  # two moves at a time, which most rows need only once
                value += probability[move] * correction[successor[move]]
                value += probability[move + one] * correction[successor[move + one]]
                move += one + one
                if move == first[state + one]:
                    break
            total += value - correction[state]
            correction[state] = value
        gain += stale * total / size
    return gain


def _correct(values: np.ndarray, correction: np.ndarray, scale: float) -> None:
    for state in range(len(values)):
        values[state] += scale * correction[state]
