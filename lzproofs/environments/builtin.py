"""The built-in environments and MDPs, which are named as in `random:order=2,seed=7`."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from lzproofs.environments import tables
from lzproofs.environments.environment import Environment
from lzproofs.errors import InputError
from lzproofs.files.numbers import exact_number, whole_number
from lzproofs.mdp import MDP, families

MOVES = ("rock", "paper", "scissors")


def rps() -> Environment:
    """Rock-paper-scissors (Farias et al., 2007). After its rock beats scissors, the opponent
    plays rock; otherwise it plays uniformly. A loss, a draw and a win pay 0, ½ and 1."""

    def transition(history: Any, action: str) -> Any:
        return {"rock": 1} if history == (("scissors", "rock"),) else [Fraction(1, 3)] * 3

    def reward(history: Any, action: str, response: str) -> Fraction:
        return Fraction((MOVES.index(action) - MOVES.index(response) + 1) % 3, 2)

    return Environment.from_function(1, MOVES, MOVES, transition, reward)


def random(
    order: Any = 1, actions: Any = 2, responses: Any = 2, floor: Any = None, seed: Any = 0
) -> Environment:
    """Rows uniform among those with every probability at least `floor`; rewards uniform.

    The floor is 1/20 by default, or 1/(2|X|) if that is less.
    """
    order, action_names, response_names = tables.sizes(order, actions, responses)
    width = len(response_names)
    floor = min(1 / 20, 1 / (2 * width)) if floor is None else exact_number(floor, "floor")
    if not 0 <= floor * width <= 1:
        raise InputError(f"with {width} responses, floor must lie between 0 and 1/{width}")
    generator = np.random.default_rng(whole_number(seed, "seed"))
    shape = ((len(action_names) * width) ** order, len(action_names))
    spare = generator.dirichlet(np.ones(width), shape) * float(1 - floor * width)
    return Environment(order, float(floor) + spare, generator.random(shape), actions, responses)


def deterministic(order: Any = 2) -> Environment:
    """The response is 1 if the last `order` pairs hold evenly many ones. Guessing it pays 1."""
    order = tables.sizes(order, 2, 2)[0]
    response = 1 - np.bitwise_count(np.arange(4**order)) % 2
    certain = np.eye(2)[response]
    return Environment(order, np.stack([certain, certain], axis=1), certain)


def delayed(order: Any = 1) -> Environment:
    """Action 0 pays ¼ at once, and action 1 pays ¾ after `order` steps. Responses are coins."""
    order = tables.sizes(whole_number(order, "order", 1), 2, 2)[0]
    oldest_action = np.arange(4**order) >> (2 * order - 1)
    reward = 3 / 4 * oldest_action[:, None] + [1 / 4, 0]
    return Environment(order, np.full((4**order, 2, 2), 1 / 2), reward)


BUILT_IN: dict[str, Callable[..., Environment | MDP]] = {
    "rps": rps,
    "random": random,
    "deterministic": deterministic,
    "delayed": delayed,
    "riverswim": families.riverswim,
    "jump-riverswim": families.jump_riverswim,
    "random-mdp": families.random_mdp,
    "lower-bound": families.lower_bound,
}
