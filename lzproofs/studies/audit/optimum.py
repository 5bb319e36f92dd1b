"""The optimal gain and values against which a run is audited: Wu (2023), section 3.1.1."""

from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from lzproofs.environments import World
from lzproofs.mdp import discounted_values, solve
from lzproofs.mdp.rationals import fractions

ROUNDING = 1e-11  # of one step's values, as a share of H


@dataclass(frozen=True, eq=False)
class Optimum:
    """Tables over the world's `reachable` states, in their order: floats, or fractions."""

    gain: Any  # J*
    span: Any  # of the optimal bias
    least_scale: Any  # the least S that the theory allows: the span, plus half the reward noise
    values: np.ndarray  # V*, by state
    q: np.ndarray  # Q*, by state and action
    rewards: np.ndarray  # the mean, by state and action
    tolerance: float  # how far floats may miss an inequality at one step


_known: WeakKeyDictionary[World, dict[tuple[Any, bool], Optimum]] = WeakKeyDictionary()


def optimum(world: World, horizon: Any, exact: bool) -> Optimum:
    """Solved once for all the runs in a world, and kept only as long as the world is."""
    known = _known.setdefault(world, {})
    if (horizon, exact) not in known:
        known[horizon, exact] = _solved(world, horizon, exact)
    return known[horizon, exact]


def _solved(world: World, horizon: Any, exact: bool) -> Optimum:
    mdp = world.mdp.restricted(world.reachable)
    solution = solve(mdp, exact=True) if exact else world.solution
    discounted = discounted_values(mdp, horizon, exact)
    spread = 0
    if mdp.move_reward is not None:
        paid, starts = mdp.exact_numbers()[1] if exact else mdp.move_reward, mdp.first_move[:-1]
        spread = (np.maximum.reduceat(paid, starts) - np.minimum.reduceat(paid, starts)).max()
    rewards = fractions(mdp.exact_rows.reward) if exact else mdp.reward
    return Optimum(
        gain=solution.common_gain(),
        span=solution.span,
        least_scale=(2 * solution.span + spread) / 2,
        values=discounted.values,
        q=discounted.q,
        rewards=rewards.reshape(discounted.q.shape),
        tolerance=0 if exact else ROUNDING * horizon + 4 * (discounted.error + solution.error),
    )
