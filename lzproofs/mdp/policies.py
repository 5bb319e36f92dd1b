"""Howard's policy iteration for any MDP (Puterman, 1994, §9.2), in any arithmetic.

A policy here is the pair that it takes in each state. It is improved first for gain and then,
among the pairs that keep the gain, for bias. In exact arithmetic a policy that neither step
changes is optimal, and its gain and bias solve the optimality equations.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from lzproofs.mdp import linear
from lzproofs.mdp.chains import Chain
from lzproofs.mdp.graphs import reversed_moves
from lzproofs.mdp.loops import Rows, loop, owners
from lzproofs.mdp.matrices import Matrix, Solver
from lzproofs.mdp.rationals import common_denominator, filled, like

WIDE_ROW = 8  # moves a pair, from which a common denominator saves exact work


class Arithmetic(NamedTuple):
    factoring: Callable[[Matrix], Solver]
    roundoff: float


DOUBLES = Arithmetic(linear.in_doubles, 2.0**-53)
EXTENDED = Arithmetic(linear.extended, linear.EXTENDED_ROUNDOFF)
EXACT = Arithmetic(linear.exactly, 0.0)


def iterate_policies(
    rows: Rows,
    policy: np.ndarray,
    arithmetic: Arithmetic,
    negligible: float = 0.0,
    may_tie: np.ndarray | bool = True,
) -> tuple[np.ndarray, np.ndarray]:
    """Improve `policy` in place until no pair is better by more than `negligible`.

    Only the pairs in `may_tie` can count as keeping the gain. Returns the policy's gain and bias.
    Raises `ArithmeticError` if rounding has taken over.
    """
    seen = set()
    while True:
        seen.add(hash(policy.tobytes()))
        chain = Chain(rows, policy, arithmetic.factoring)
        gain, bias = chain.gain_and_relative_values(rows.reward[policy])
        several = len(chain.anchors) > 1
        if several:  # with one class this is a constant, which can wait
            bias -= chain.limit(bias)
        gains = gain if several else gain[:1]
        better = _improved(rows, policy, gains, bias, arithmetic, negligible, may_tie)
        # Only rounding can bring a policy back; the certificate will judge this one.
        if better is None or (arithmetic.roundoff and hash(better.tobytes()) in seen):
            return gain, bias if several else bias - chain.limit(bias)
        policy[:] = better
        del chain, gain, gains, bias, better  # before the next are made, which halves the memory


def _improved(
    rows: Rows,
    policy: np.ndarray,
    gain: np.ndarray,
    bias: np.ndarray,
    arithmetic: Arithmetic,
    negligible: float,
    may_tie: np.ndarray | bool,
) -> np.ndarray | None:
    """A better policy, if there is one. `gain` is by state, or one number for a single class."""
    zero, floor, roundoff = (like(bias, x) for x in (0, negligible, arithmetic.roundoff))
    gain_noise = bias_noise = zero
    if roundoff:
        reward_size, bias_size = abs(rows.reward[policy]).max(), abs(bias).max()
        if arithmetic is DOUBLES and not 64 * roundoff * bias_size <= reward_size:
            raise ArithmeticError
        gain_noise, bias_noise = 512 * roundoff * reward_size, 16 * roundoff * bias_size

    better, allowed = policy.copy(), np.ones(len(rows.reward), bool)
    tied = allowed.copy()
    if len(gain) > 1:
        unpaid = rows._replace(reward=filled(gain, len(allowed)))
        if _improve(unpaid, gain.copy(), better, allowed, tied, zero, gain_noise):
            return better
        allowed = tied & may_tie
        allowed[policy] = True
        gain = gain.repeat(np.diff(rows.first_pair))
        del unpaid
    excess, values = rows.reward - gain, bias.copy()
    if not roundoff and len(rows.successor) >= WIDE_ROW * len(allowed):
        scale = common_denominator(bias)
        excess, values = excess * scale, values * scale
    paid = rows._replace(reward=excess)
    return better if _improve(paid, values, better, allowed, tied, floor, bias_noise) else None


@loop
def _improve(
    rows: Rows,
    values: np.ndarray,
    policy: np.ndarray,
    allowed: np.ndarray,
    tied: np.ndarray,
    floor: Any,
    noise: Any,
) -> bool:
    """Switch to the allowed pairs with the largest r + Pv − v, and mark those where it is ≥ 0.

    Each state's value is raised as it improves, in a sweep down and a sweep up, so that good news
    crosses a long corridor in one step. Values only rise, so the new policy is still better.
    """
    first_pair, first_move, successor, probability, reward = rows
    size, zero, changed = len(values), 0 * floor, False
    for step in range(2 * size):
        if step == size and not changed:
            break
        state = size - 1 - step if step < size else step - size
        here, kept = values[state], policy[state]
        best, best_advantage, best_leaving = -1, zero, zero
        for pair in range(first_pair[state], first_pair[state + 1]):
            if not allowed[pair]:
                continue
            advantage, leaving = reward[pair], zero
            for move in range(first_move[pair], first_move[pair + 1]):
                if successor[move] != state:
                    advantage += probability[move] * (values[successor[move]] - here)
                    leaving += probability[move]
            margin = floor + noise * leaving
            tied[pair] = advantage >= -margin
            if pair != kept:
                advantage -= margin
            wins_tie = pair == kept and advantage == best_advantage
            if best < 0 or advantage > best_advantage or wins_tie:
                best, best_advantage, best_leaving = pair, advantage, leaving
        if best != kept:
            policy[state], changed = best, True
        if changed and best_leaving > zero and best_advantage > floor + noise * best_leaving:
            values[state] += best_advantage / best_leaving
    return changed


def greedy_pairs(rows: Rows, worth: np.ndarray) -> np.ndarray:
    """In each state, the first pair with the largest `worth`."""
    starts = rows.first_pair[:-1]
    best = np.maximum.reduceat(worth, starts)[owners(rows.first_pair)]
    [winners] = (worth == best).nonzero()
    return winners[winners.searchsorted(starts)].astype(np.int32)


def toward_best_reward(rows: Rows, worth: np.ndarray) -> np.ndarray:
    """A first policy, which heads for the pair of most `worth` in reach.

    From a greedy start, news of a distant reward would have to spread through policies whose
    biases grow exponentially with the distance.
    """
    policy = greedy_pairs(rows, worth)
    goals = np.argsort(-worth[policy], kind="stable")
    rank, queue = np.zeros_like(policy), np.empty_like(policy)
    _attract(rows, *reversed_moves(rows), owners(rows.first_pair), goals, policy, rank, queue)
    return policy


@loop
def _attract(
    rows: Rows,
    first_arrival: np.ndarray,
    arrival: np.ndarray,
    owner: np.ndarray,
    goals: np.ndarray,
    policy: np.ndarray,
    rank: np.ndarray,
    queue: np.ndarray,
) -> None:
    """Search back from each goal, and pick the pair most likely to reach a state found earlier."""
    first_pair, first_move, successor, probability, _ = rows
    head = tail = 0
    for goal in goals:
        if rank[goal] > 0:
            continue
        queue[tail], rank[goal] = goal, tail + 1
        tail += 1
        first_rank = tail
        while head < tail:
            state, best = queue[head], 0.0
            head += 1
            for pair in range(first_pair[state], first_pair[state + 1]):
                progress = 0.0
                for move in range(first_move[pair], first_move[pair + 1]):
                    if first_rank <= rank[successor[move]] < head:
                        progress += probability[move]
                if progress > best:
                    policy[state], best = pair, progress
            for index in range(first_arrival[state], first_arrival[state + 1]):
                earlier = owner[arrival[index]]
                if rank[earlier] == 0:
                    queue[tail], rank[earlier] = earlier, tail + 1
                    tail += 1
