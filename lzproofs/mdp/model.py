"""A finite Markov decision process, in flat arrays (CS 59000-RL, lecture 20).

A *pair* is a state with an action available there, and a *move* is one transition of a pair.
State s owns the pairs from `first_pair[s]` up to `first_pair[s + 1]`, in order of action, and
pair i owns the moves from `first_move[i]` up to `first_move[i + 1]`.

The model's true numbers are rationals. Where the source has none, a double stands for the
shortest decimal that gives it, and each row is rescaled to sum to exactly 1.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lzproofs.errors import InputError
from lzproofs.mdp import arrays, toy_text
from lzproofs.mdp.graphs import reachable
from lzproofs.mdp.layout import ExactNumbers, Labels
from lzproofs.mdp.loops import Rows, offsets, owners, segments
from lzproofs.mdp.rationals import decimals, rationals
from lzproofs.mdp.transitions import from_transitions


class MDP:
    """An MDP. Build one with a `from_...` method, which checks its input, or with `read_mdp`.

    The constructor and `from_rows` take arrays that are already valid. They need `reward` by
    pair or `move_reward` by move. `exact` gives the true probabilities and rewards on demand,
    in the same layout; labels may be given on demand too.
    """

    def __init__(
        self,
        *,
        first_pair: ArrayLike,
        action: ArrayLike,
        first_move: ArrayLike,
        successor: ArrayLike,
        probability: ArrayLike,
        reward: ArrayLike | None = None,
        move_reward: ArrayLike | None = None,
        reward_size: np.ndarray | None = None,
        exact: ExactNumbers | None = None,
        states: Labels = None,
        actions: Labels = None,
    ) -> None:
        self.first_pair, self.action = _flat(first_pair, np.int32), _flat(action, np.int32)
        self.first_move, self.successor = _flat(first_move, np.int32), _flat(successor, np.int32)
        self.probability = _flat(probability, float)
        self.move_reward = None if move_reward is None else _flat(move_reward, float)
        self.n_states = len(self.first_pair) - 1
        self.n_actions = len(actions) if isinstance(actions, Sequence) else 0
        self.n_actions = max(self.n_actions, int(self.action.max()) + 1)
        self._exact, self._states, self._actions = exact, states, actions
        self._possible: np.ndarray | slice = slice(None)
        if not self.probability.min() > 0:
            self._drop_impossible_moves()
        # `reward_size` bounds the terms of each mean reward, and so its rounding error.
        if self.move_reward is None:
            self.reward = _flat(reward, float)
            self.reward_size = self.reward if reward_size is None else reward_size
        else:
            terms = self.probability * self.move_reward
            self.reward = self.reward_size = np.add.reduceat(terms, self.first_move[:-1])
            if terms.min() < 0:
                self.reward_size = np.add.reduceat(abs(terms), self.first_move[:-1])
        self.rows = Rows(
            self.first_pair, self.first_move, self.successor, self.probability, self.reward
        )

    def _drop_impossible_moves(self) -> None:
        self._possible = possible = self.probability > 0
        self.first_move = offsets(possible)[self.first_move]
        self.successor, self.probability = self.successor[possible], self.probability[possible]
        if self.move_reward is not None:
            self.move_reward = self.move_reward[possible]

    @staticmethod
    def from_rows(
        successor: np.ndarray, probability: np.ndarray, reward: np.ndarray, **details: Any
    ) -> "MDP":
        """From valid arrays by [state, action, outcome]; `reward` may leave out the outcome."""
        n_states, n_actions, width = probability.shape
        return MDP(
            first_pair=np.arange(0, n_states * n_actions + 1, n_actions, dtype=np.int32),
            action=np.tile(np.arange(n_actions, dtype=np.int32), n_states),
            first_move=np.arange(0, probability.size + 1, width, dtype=np.int32),
            successor=successor,
            probability=probability,
            reward=reward if reward.ndim == 2 else None,
            move_reward=reward if reward.ndim == 3 else None,
            **details,
        )

    @staticmethod
    def from_transitions(transitions: Iterable[Sequence[Any]], case: str | None = None) -> "MDP":
        """From rows of (state, action, next state, probability, reward), with free labels.

        `case` says whether to "ignore" differences in how a label is spelt, or to "keep" them.
        """
        return MDP(**from_transitions(transitions, case))

    @staticmethod
    def from_gymnasium(environment: Any, terminal: str = "restart", start: Any = None) -> "MDP":
        """From a toy-text environment, or its table `P`.

        A step that ends an episode pays its reward and then, by `terminal`, either restarts from
        the initial distribution or is absorbed in a state that pays 0 for ever. `start`
        gives that distribution, by state. An environment that may not follow its table is refused.
        """
        return MDP(**toy_text.from_gymnasium(environment, terminal, start))

    @staticmethod
    def from_arrays(P: Any, R: Any) -> "MDP":
        """From pymdptoolbox's P[action][state, next], dense or sparse.

        Rewards are R[state, action], R[state] or R[action][state, next]; −inf marks an action
        that is not available.
        """
        return MDP(**arrays.from_arrays(P, R))

    @staticmethod
    def from_pairs(R: Any, Q: Any, s_indices: Any = None, a_indices: Any = None) -> "MDP":
        """From QuantEcon's R[pair] and Q[pair, next], or with no indices, its product form."""
        return MDP(**arrays.from_pairs(R, Q, s_indices, a_indices))

    @cached_property
    def states(self) -> Sequence[str]:
        return _labels(self._states, self.n_states)

    @cached_property
    def actions(self) -> Sequence[str]:
        return _labels(self._actions, self.n_actions)

    @cached_property
    def owner(self) -> np.ndarray:
        """The state of each pair."""
        return owners(self.first_pair)

    def exact_numbers(self) -> tuple[np.ndarray, np.ndarray]:
        """The true probabilities by move, and the true rewards, by move if they were given so."""
        by_move = self.move_reward is not None
        if self._exact:
            probability, reward = (np.asarray(part, object).ravel() for part in self._exact())
            return probability[self._possible], reward[self._possible] if by_move else reward
        weights = decimals(self.probability)
        totals = np.add.reduceat(weights, self.first_move[:-1])
        rewards = self.reward if self.move_reward is None else self.move_reward
        return weights / totals[owners(self.first_move)], decimals(rewards)

    @cached_property
    def exact_rows(self) -> Rows:
        probability, reward = map(rationals, self.exact_numbers())
        if self.move_reward is not None:
            reward = np.add.reduceat(probability * reward, self.first_move[:-1])
        return self.rows._replace(probability=probability, reward=reward)

    def reachable_states(self, start: int = 0) -> np.ndarray:
        """The states that some policy can reach from `start`, in order."""
        if not 0 <= start < self.n_states:
            raise InputError(f"the start must be a state from 0 to {self.n_states - 1}")
        return reachable(self.first_move[self.first_pair], self.successor, start)

    def restricted(self, states: np.ndarray) -> "MDP":
        """The MDP on distinct states that no action leaves, numbered in the order given."""
        if np.array_equal(states, np.arange(self.n_states)):
            return self
        first_pair, pairs = segments(self.first_pair, states)
        first_move, moves = segments(self.first_move, pairs)
        number = np.full(self.n_states, -1)
        number[states] = np.arange(len(states))
        if (successor := number[self.successor[moves]]).min() < 0:
            raise InputError("an action leads out of the states that are to be kept")

        def exact() -> tuple[np.ndarray, np.ndarray]:
            probability, reward = self.exact_numbers()
            return probability[moves], reward[pairs if self.move_reward is None else moves]

        return MDP(
            first_pair=first_pair,
            action=self.action[pairs],
            first_move=first_move,
            successor=successor,
            probability=self.probability[moves],
            reward=self.reward[pairs],
            reward_size=self.reward_size[pairs],
            move_reward=None if self.move_reward is None else self.move_reward[moves],
            exact=exact,
            states=lambda: [self.states[state] for state in states],
            actions=self.actions,
        )

    def to_json(self) -> dict[str, Any]:
        """The transitions, with exact numbers as text, as `from_transitions` takes them."""
        pair = owners(self.first_move)
        probability, reward = self.exact_numbers()
        columns = (
            [self.states[state] for state in self.owner[pair]],
            [self.actions[action] for action in self.action[pair]],
            [self.states[state] for state in self.successor],
            map(str, probability),
            map(str, reward[pair] if self.move_reward is None else reward),
        )
        return {"transitions": [list(row) for row in zip(*columns, strict=True)]}

    def __getstate__(self) -> dict[str, Any]:
        """A copy sent to a worker process carries its numbers and labels, not their recipes."""
        state = self.__dict__ | {"_states": self.states, "_actions": self.actions}
        if self._exact:
            state |= {"_exact": partial(tuple, self.exact_numbers()), "_possible": slice(None)}
        state.pop("exact_rows", None)
        return state

    def __repr__(self) -> str:
        sizes = f"{self.n_states:,} states, {self.n_actions:,} actions"
        return f"MDP({sizes}, {len(self.successor):,} transitions)"


def _flat(values: Any, dtype: type) -> np.ndarray:
    return np.ascontiguousarray(values, dtype).ravel()


def _labels(given: Labels, count: int) -> Sequence[str]:
    if given is None:
        return [str(index) for index in range(count)]
    return given() if callable(given) else given
