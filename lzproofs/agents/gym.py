"""Our agents on Gymnasium's discrete environments. Gymnasium is an optional extra."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gymnasium
from gymnasium import spaces

from lzproofs.agents import Agent, setup
from lzproofs.agents.player import Player
from lzproofs.errors import InputError
from lzproofs.files.numbers import real_number


@dataclass(frozen=True)
class Played:
    """Totals in the environment's own units, and the player, which can be inspected."""

    steps: int
    reward: float
    returns: list[float]  # of the finished episodes
    player: Player

    def __repr__(self) -> str:
        return f"{self.steps:,} steps, {len(self.returns):,} episodes, reward {self.reward:,.6g}"


def play(
    environment: gymnasium.Env[Any, Any] | str,
    agent: str | Path | Agent = "adaptive-order",
    *,
    steps: Any,
    reward_range: tuple[Any, Any] = (0, 1),
    seed: Any = 0,
    **settings: Any,
) -> Played:
    """Play an environment, or the one with that id, as one task that never ends.

    The response is the observation. When an episode ends, the environment is reset and the
    response is the new episode's first. Rewards are mapped from `reward_range` onto [0, 1].
    """
    steps, seed = setup.step_count(steps), setup.seed_number(seed)
    low, high = (real_number(end, "each end of reward_range") for end in reward_range)
    if low >= high:
        raise InputError(f"reward_range must be (low, high) with low < high, not {reward_range}")
    try:
        env = gymnasium.make(environment) if isinstance(environment, str) else environment
    except gymnasium.error.Error as error:
        raise InputError(f"{environment}: {error}") from None
    if not isinstance(env.action_space, spaces.Discrete):
        raise InputError(f"the actions must be Discrete, not {env.action_space}")
    actions, first_action = int(env.action_space.n), int(env.action_space.start)
    responses, number = _numbering(env.observation_space)
    player = Player(agent, actions=actions, responses=responses, steps=steps, seed=seed, **settings)
    response = number(env.reset(seed=seed)[0])
    player.state = response % player.task.states
    returns = [0.0]
    for _ in range(steps):
        observation, paid, terminated, truncated, _ = env.step(first_action + player.act())
        if not low <= (reward := float(paid)) <= high:
            raise InputError(
                f"a reward of {reward:g} lies outside [{low:g}, {high:g}]; give reward_range"
            )
        returns[-1] += reward
        if terminated or truncated:
            observation = env.reset()[0]
            returns.append(0.0)
        player.learn(number(observation), (reward - low) / (high - low))
    return Played(steps, math.fsum(returns), returns[:-1], player)


def _numbering(space: Any) -> tuple[int, Callable[[Any], int]]:
    """The size of a space, and an observation's place in it. Parts are digits, the first highest.

    The space is taken apart only here, since each index into a `MultiDiscrete` builds a new one.
    """
    if isinstance(space, spaces.Discrete):
        start = int(space.start)
        return int(space.n), lambda observation: int(observation) - start
    if not isinstance(space, spaces.Tuple | spaces.MultiDiscrete):
        raise InputError(
            f"observations must be Discrete, MultiDiscrete or a Tuple of those: {space}"
        )
    digits = [_numbering(space[place]) for place in range(len(space))]

    def number(observation: Any) -> int:
        total = 0
        for (base, digit), part in zip(digits, observation, strict=True):
            total = total * base + digit(part)
        return total

    return math.prod(base for base, _ in digits), number
