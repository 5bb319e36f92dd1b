"""The types of context in the model of the parsing tree, and their transition probabilities.

What happens beneath a valid context depends only on its state, so each state is a kind. An invalid
context hides part of the state. It is a kind of its own, whose rows are those of the states that it
may hide, mixed by their chances given the law of the state in which a phrase starts.
"""

from typing import NamedTuple

import numpy as np

from lzproofs.environments import World
from lzproofs.mdp import discounted_values
from lzproofs.theory.learning import discount

QUANTILES = 16
ROUNDING = 1e-9  # a smaller gap between two values is a tie
LONGEST_SETTLING_HORIZON = 10**4  # beyond it V* is too large to serve as the origin of values


class Rows(NamedTuple):
    """Outcomes, sorted by their pair `kind * actions + action`, and in a pair by probability."""

    pair: np.ndarray
    probability: np.ndarray
    response: np.ndarray
    child: np.ndarray  # a kind
    reward: np.ndarray
    luck: np.ndarray  # quantiles of the reward less that mean, where a hidden state settles it


class Kinds(NamedTuple):
    """The states come first, then the invalid contexts from the deepest to the root."""

    rows: Rows
    regret: np.ndarray  # by pair: the mean of ρ + V − r − PV, for the optimal gain and bias
    limit: np.ndarray  # by kind: V*, which V̂ tends to from above
    weight: np.ndarray  # by kind: its share of the contexts of its depth, or of the valid ones
    layer: np.ndarray  # by kind: 0 for a state, and the order less the depth otherwise


class States:
    """The reachable states of an environment, with its rows and its values for a horizon."""

    def __init__(self, world: World, horizon: float) -> None:
        self.world, self.horizon = world, horizon
        self.actions, self.count = len(world.actions), len(world.reachable)
        self.rows = _merged(_outcomes(world))
        bias = np.asarray(world.solution.bias, float)
        worth = self.mean(self.rows.reward + bias[self.rows.child]).reshape(-1, self.actions)
        self.regret = without_rounding(worth.max(1, keepdims=True) - worth).ravel()
        self.limit = np.full(self.count, horizon)
        if horizon <= LONGEST_SETTLING_HORIZON:
            self.limit = discounted_values(world.solution.mdp, horizon, tolerance=1e-10).values

    def mean(self, by_outcome: np.ndarray) -> np.ndarray:
        """A mean over the outcomes of each pair."""
        return np.bincount(self.rows.pair, self.rows.probability * by_outcome)

    def after(self, law: np.ndarray, policy: np.ndarray) -> np.ndarray:
        """The law of the next state, when the action has the law `policy` in every state."""
        flow = np.outer(law, policy).ravel()[self.rows.pair] * self.rows.probability
        return np.bincount(self.rows.child, flow, self.count)

    def at_random(self, start: np.ndarray) -> list[np.ndarray]:
        """The laws of the state after 0 to `order` steps of random play."""
        laws, uniform = [start], np.full(self.actions, 1 / self.actions)
        for _ in range(self.world.order):
            laws.append(self.after(laws[-1], uniform))
        return laws

    def shown(self, depth: int) -> np.ndarray:
        """The part of each state that a context of this depth holds."""
        return self.world.reachable % (self.actions * len(self.world.responses)) ** depth

    def kinds(self, start: np.ndarray, weight: np.ndarray, tied: np.ndarray) -> Kinds:
        """All kinds, if a phrase starts in a state of the law `start`. `tied` is from `Ties`."""
        laws = self.at_random(start)
        kinds = Kinds(self.rows, self.regret, self.limit, weight, np.zeros(self.count, int))
        below = np.arange(self.count)  # each state's kind, one step deeper
        for depth in reversed(range(self.world.order)):
            shown = self.shown(depth)
            kinds, below = self._with_layer(kinds, laws[depth], shown, below, tied[depth])
        return kinds

    def _with_layer(
        self, kinds: Kinds, law: np.ndarray, shown: np.ndarray, below: np.ndarray, tied: np.ndarray
    ) -> tuple[Kinds, np.ndarray]:
        """Add a kind for each value of `shown`, the part of a state that the context holds."""
        actions, first = self.actions, len(kinds.limit)
        seen = np.unique(shown[law > 0])
        group = np.searchsorted(seen, shown).clip(max=len(seen) - 1)
        weight = np.bincount(group, law)
        posterior = law / weight[group]
        state, action = np.divmod(self.rows.pair, actions)
        rows = _merged(
            self.rows._replace(
                pair=group[state] * actions + action,
                probability=posterior[state] * self.rows.probability,
                child=below[self.rows.child],
            )
        )
        regret = np.zeros((len(seen), actions))
        np.add.at(regret, group, posterior[:, None] * self.regret.reshape(-1, actions))
        target = rows.reward + discount(self.horizon) * kinds.limit[rows.child]
        worth = np.bincount(rows.pair, rows.probability * target).reshape(-1, actions)
        ties = np.zeros(worth.shape, bool)
        ties[group[law > 0]] = tied[law > 0]
        noise = _above_mean(worth, ties)  # the law's, which is taken out of the rewards
        limit = (worth - noise).max(1)
        reward = rows.reward - noise.ravel()[rows.pair]
        rows = rows._replace(pair=rows.pair + first * actions, reward=reward)
        layer = (regret.ravel(), limit, weight, np.full(len(seen), kinds.layer[-1] + 1))
        return Kinds(
            Rows(*map(np.concatenate, zip(kinds.rows, rows, strict=True))),
            *map(np.concatenate, zip(kinds[1:], layer, strict=True)),
        ), first + group


def without_rounding(gaps: np.ndarray) -> np.ndarray:
    return np.where(abs(gaps) < ROUNDING, 0.0, gaps)


def _above_mean(worth: np.ndarray, tied: np.ndarray) -> np.ndarray:
    """How far each tied action is above the mean of those tied with it; 0 for the others."""
    mean = (worth * tied).sum(-1, keepdims=True) / tied.sum(-1, keepdims=True).clip(min=1)
    return (worth - mean) * tied


def _outcomes(world: World) -> Rows:
    """The outcomes that a run draws from, with the reachable states numbered in their order."""
    dynamics, actions = world.dynamics, len(world.actions)
    number = np.full(world.states, -1)
    number[world.reachable] = np.arange(len(world.reachable))
    starts = dynamics.row_starts
    state, action = np.divmod(np.repeat(np.arange(len(starts) - 1), np.diff(starts)), actions)
    probability = np.diff(dynamics.thresholds, prepend=0)
    probability[starts[:-1]] = dynamics.thresholds[starts[:-1]]
    return Rows(
        pair=number[state] * actions + action,
        probability=probability * (number[state] >= 0),
        response=dynamics.responses.astype(np.int64),
        child=number[dynamics.next_states],
        reward=dynamics.rewards,
        luck=np.broadcast_to(0.0, (len(state), QUANTILES)),
    )


def _merged(rows: Rows) -> Rows:
    """The possible outcomes, with one for each pair and response: the tree tells no more apart."""
    rows = Rows(*(column[rows.probability > 0] for column in rows))
    keys = rows.pair * (rows.response.max() + 1) + rows.response
    _, one, same = np.unique(keys, return_index=True, return_inverse=True)
    probability = np.bincount(same, rows.probability)
    share = rows.probability / probability[same]
    reward = np.bincount(same, share * rows.reward)
    rising = np.lexsort((rows.reward, same))
    ranks = np.arange(len(one))[:, None] + (np.arange(QUANTILES) + 0.5) / QUANTILES
    quantiles = rows.reward[rising[np.searchsorted(np.cumsum(share[rising]), ranks)]]
    luck = without_rounding(quantiles - quantiles.mean(1, keepdims=True))
    merged = Rows(rows.pair[one], probability, rows.response[one], rows.child[one], reward, luck)
    order = np.lexsort((probability, merged.pair))
    return Rows(*(column[order] for column in merged))
