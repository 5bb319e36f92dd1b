"""The built-in families of MDPs. Their numbers are exact, and may be given as text."""

from fractions import Fraction
from typing import Any

import numpy as np

from lzproofs.errors import InputError
from lzproofs.files.numbers import exact_number, whole_number
from lzproofs.machine import require_memory
from lzproofs.mdp.layout import MAX_MOVES, MIN_PROBABILITY, require_size
from lzproofs.mdp.model import MDP
from lzproofs.mdp.rationals import doubles, objects

Number = int | float | str | Fraction

LEFT, RIGHT = 0, 1
BACK, FORWARD = 0, 2  # of the three states near one
BYTES_PER_MOVE = 80  # to build a model and solve it


def riverswim(states: Number = 6) -> MDP:
    """RiverSwim (Osband et al., 2013): a small reward downstream, a large one far upstream."""
    length = whole_number(states, "states", 2, MAX_MOVES)
    _require_room(6 * length)
    successor, percent = _river(length, first=(0, 40, 60), middle=(5, 60, 35), last=(40, 60, 0))
    return _swim(successor, percent, 100, Fraction(1, 200))


def jump_riverswim(states: Number = 6, jump: Number = "0.01") -> MDP:
    """JumpRiverSwim (Wei et al., 2020): an intended move gives up `jump` to a uniform state."""
    length = whole_number(states, "states", 2, MAX_MOVES)
    chance = _between(jump, "jump", Fraction(3, 10))
    _require_room(2 * length**2)
    near, percent = _river(length, first=(0, 70, 30), middle=(10, 60, 30), last=(70, 30, 0))
    # Weights are whole numbers of a unit, so that only the few distinct ones become fractions.
    unit = 100 * chance.denominator * length
    weight = np.full((length, 2, length), 100 * chance.numerator, object)
    state, action, _ = np.indices(near.shape)
    np.add.at(weight, (state, action, near), percent.astype(object) * (unit // 100))
    for direction, step in (LEFT, BACK), (RIGHT, FORWARD):
        intended = near[:, direction, step]
        weight[np.arange(length), direction, intended] -= 100 * chance.numerator * length
    return _swim(np.broadcast_to(np.arange(length), weight.shape), weight, unit, Fraction(1, 5))


def _river(length: int, **rightward: tuple[int, int, int]) -> tuple[np.ndarray, np.ndarray]:
    """The states behind, at and ahead of each state, and each action's percentages for them."""
    near = np.clip(np.arange(length)[:, None, None] + [[-1, 0, 1]] * 2, 0, length - 1)
    percent = np.zeros(near.shape, np.int8)
    percent[:, LEFT, BACK] = 100
    percent[:, RIGHT] = rightward["middle"]
    percent[0, RIGHT], percent[-1, RIGHT] = rightward["first"], rightward["last"]
    return near, percent


def _swim(successor: np.ndarray, weight: np.ndarray, unit: int, small_reward: Fraction) -> MDP:
    reward = np.zeros(weight.shape[:2], object)
    reward[0, LEFT], reward[-1, RIGHT] = small_reward, 1
    return _from_weights(successor, weight, unit, reward, actions=["left", "right"])


def random_mdp(
    states: Number = 10, actions: Number = 2, branching: Number = 3, seed: Number = 0
) -> MDP:
    """Each pair leads to `branching` random states (or all, if fewer), with a reward in [0, 1].

    One of the first action's successors is the next state round a ring, so the MDP communicates.
    """
    n_states = whole_number(states, "states", 1, MAX_MOVES)
    n_actions = whole_number(actions, "actions", 1, MAX_MOVES)
    width = min(whole_number(branching, "branching", 1, MAX_MOVES), n_states)
    random = np.random.default_rng(whole_number(seed, "seed"))
    _require_room(n_states * n_actions * width)
    shape = n_states, n_actions, width
    # Sorted draws, spread apart by their ranks, are distinct.
    steps = np.sort(random.integers(0, n_states - width + 1, shape)) + np.arange(width)
    steps[:, 0] += 1 - steps[:, 0, :1]
    weight = random.integers(1, 101, shape)
    successor = (np.arange(n_states)[:, None, None] + steps) % n_states
    reward = random.integers(0, 1001, shape[:2])
    thousandths = objects(Fraction(count, 1000) for count in range(1001))
    return _from_weights(successor, weight, weight.sum(2, keepdims=True), thousandths[reward])


def lower_bound(
    states: Number = 9,
    actions: Number = 2,
    diameter: Number = 20,
    gap: Number = "0.1",
    best: Number = 0,
) -> MDP:
    """The hard family for regret (Lattimore and Szepesvári, Bandit Algorithms, chapter 38).

    Actions descend a tree. A leaf leads to `good`, which pays 1, or `bad`, with probability ½
    each, but one pair favours `good` by `gap`: number `best` among the pairs of the shallowest
    leaves. Both return to the root at the rate that keeps the diameter at most `diameter`.
    """
    n_states = whole_number(states, "states", 3, MAX_MOVES)
    n_actions = whole_number(actions, "actions", 2, MAX_MOVES)
    advantage = _between(gap, "gap", Fraction(1, 4))
    _require_room(2 * n_states * n_actions)
    nodes = good = n_states - 2
    bad = good + 1
    first_leaf = (nodes + n_actions - 2) // n_actions
    level_ends = [1]
    while level_ends[-1] < nodes:
        level_ends.append(level_ends[-1] * n_actions + 1)
    depth = len(level_ends)
    shallowest = min(next(end for end in level_ends if end > first_leaf), nodes) - first_leaf
    leaf, action = divmod(whole_number(best, "best", 0, shallowest * n_actions - 1), n_actions)
    # A round from the root, through a leaf and back, lasts at most half the diameter.
    stay = whole_number(diameter, "diameter", 2 * depth + 2, 10**15) - 2 * depth

    unit = 2 * advantage.denominator * stay
    successor = np.zeros((n_states, n_actions, 2), int)
    weight = np.zeros(successor.shape, object)
    children = np.arange(first_leaf)[:, None] * n_actions + np.arange(1, n_actions + 1)
    successor[:first_leaf, :, 0], weight[:first_leaf, :, 0] = np.minimum(children, nodes - 1), unit
    successor[first_leaf:nodes], weight[first_leaf:nodes] = (good, bad), unit // 2
    shift = int(advantage * unit)
    weight[first_leaf + leaf, action] = unit // 2 + shift, unit // 2 - shift
    successor[good, :, 1], successor[bad, :, 1] = good, bad
    weight[good:] = 2 * unit // stay, unit - 2 * unit // stay
    reward = np.zeros((n_states, n_actions), object)
    reward[good] = 1
    return _from_weights(
        successor, weight, unit, reward, states=lambda: [*map(str, range(nodes)), "good", "bad"]
    )


def _from_weights(
    successor: np.ndarray, weight: np.ndarray, unit: Any, reward: np.ndarray, **labels: Any
) -> MDP:
    """The MDP whose probabilities are the whole numbers `weight` over `unit`."""

    def exact() -> tuple[np.ndarray, np.ndarray]:
        return np.frompyfunc(Fraction, 2, 1)(weight.astype(object), unit), reward

    rounded = doubles(reward.ravel()).reshape(reward.shape)
    return MDP.from_rows(successor, weight / unit, rounded, exact=exact, **labels)


def _between(value: Number, what: str, most: Fraction) -> Fraction:
    number = exact_number(value, what)
    if not 0 <= number <= most:
        raise InputError(f"{what} must lie between 0 and {float(most)}, not {value}")
    if number.denominator * MAX_MOVES > 1 / MIN_PROBABILITY:
        raise InputError(f"{what} has too many digits")
    return number


def _require_room(moves: int) -> None:
    require_size(moves)
    require_memory(BYTES_PER_MOVE * moves, f"a model of {moves:,} transitions")
