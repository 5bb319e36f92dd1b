"""`World`, the interface of every environment, and `MDPWorld`, which gives it to an MDP."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from lzproofs.errors import InputError
from lzproofs.mdp import MDP, Solution, solve
from lzproofs.theory.learning import LEAST_SPAN

if TYPE_CHECKING:
    from lzproofs.environments.dynamics import Dynamics


class World(ABC):
    """Runs start in state 0, and only the states that they can reach count."""

    name: str
    order: int  # a context is valid once it holds this many pairs
    state_order: int | None  # the same, if a state is coded as that many pairs
    states: int
    actions: Sequence[str]
    responses: Sequence[str]

    @property
    @abstractmethod
    def mdp(self) -> MDP:
        """The induced MDP, with states and actions numbered as in a run."""

    @property
    @abstractmethod
    def dynamics(self) -> "Dynamics": ...

    @property
    @abstractmethod
    def floor(self) -> float:
        """ε: the least probability of any response."""

    @cached_property
    def reachable(self) -> np.ndarray:
        return self.mdp.reachable_states()

    @cached_property
    def solution(self) -> Solution:
        """The optimum over the `reachable` states, in their order."""
        return solve(self.mdp.restricted(self.reachable))

    @cached_property
    def gain(self) -> float:
        """The optimal reward per step. Regret has no meaning if it depends on the state."""
        try:
            return float(self.solution.common_gain())
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from None

    @property
    def span(self) -> float:
        """The span of the optimal bias."""
        return float(self.solution.span)

    @cached_property
    def optimism_span(self) -> float:
        """The S of the bonus: the span, plus half the widest spread of rewards that the response
        makes within one state and action, and at least ¼."""
        mdp, spread = self.mdp, 0.0
        if mdp.move_reward is not None:
            starts = mdp.first_move[:-1]
            highest = np.maximum.reduceat(mdp.move_reward, starts)
            spreads = highest - np.minimum.reduceat(mdp.move_reward, starts)
            spread = float(spreads.reshape(self.states, -1)[self.reachable].max())
        return max(self.span + spread / 2, LEAST_SPAN)

    @cached_property
    def fingerprint(self) -> str:
        """A digest that changes whenever a run could."""
        digest = hashlib.sha256(repr((self.order, len(self.actions), len(self.responses))).encode())
        for table in self.dynamics:
            if isinstance(table, np.ndarray):
                digest.update(np.ascontiguousarray(table).data)
        return digest.hexdigest()

    def state_after(self, response: int) -> int:
        """The state that a response leads to, where the response alone settles it."""
        raise NotImplementedError

    def __repr__(self) -> str:
        sizes = f"{len(self.actions)} actions, {len(self.responses):,} responses"
        return f"<{self.name}: order {self.order}, {sizes}, {self.states:,} states>"

    def __getstate__(self) -> dict[str, Any]:
        """A copy sent to a worker leaves out the tables that it can rebuild."""
        return {name: value for name, value in vars(self).items() if name != "dynamics"}


class MDPWorld(World):
    """An MDP as an environment of order 1: the response is the next state."""

    def __init__(self, mdp: MDP, name: str = "MDP") -> None:
        self.name, self.order, self.state_order = name, 1, None
        self._listed = mdp.reachable_states()  # each state's place in the MDP as given
        self._mdp = mdp.restricted(self._listed)
        self.states, self.actions, self.responses = self._mdp.n_states, mdp.actions, mdp.states
        self._require_every_action()
        self._require_unit_rewards()

    def _require_every_action(self) -> None:
        mdp = self._mdp
        used = np.unique(mdp.action)
        if len(used) < mdp.n_actions:  # actions of unreachable states alone don't count
            self.actions = mdp.actions = [mdp.actions[action] for action in used]
            mdp.action, mdp.n_actions = np.searchsorted(used, mdp.action), len(used)
        for state in np.flatnonzero(np.diff(mdp.first_pair) < mdp.n_actions)[:1]:
            offered = mdp.action[mdp.first_pair[state] : mdp.first_pair[state + 1]]
            missing = np.setdiff1d(np.arange(mdp.n_actions), offered)[0]
            raise InputError(
                f"{self.name}: a run needs every action in every state, but state "
                f"{mdp.states[state]!r} has no action {mdp.actions[missing]!r}"
            )

    def _require_unit_rewards(self) -> None:
        mdp, rewards = self._mdp, self._move_rewards()
        for move in np.flatnonzero((rewards < 0) | (rewards > 1))[:1]:
            pair = int(np.searchsorted(mdp.first_move, move, side="right")) - 1
            state, action = divmod(pair, mdp.n_actions)
            raise InputError(
                f"{self.name}: a run needs rewards in [0, 1], but state {mdp.states[state]!r}, "
                f"action {mdp.actions[action]!r} pays {rewards[move]:g}"
            )

    def _move_rewards(self) -> np.ndarray:
        mdp = self._mdp
        if mdp.move_reward is None:
            return np.repeat(mdp.reward, np.diff(mdp.first_move))
        return mdp.move_reward

    @property
    def mdp(self) -> MDP:
        return self._mdp

    @cached_property
    def dynamics(self) -> "Dynamics":
        from lzproofs.environments.dynamics import new_dynamics

        mdp = self._mdp
        outcomes = mdp.probability, self._listed[mdp.successor], mdp.successor, self._move_rewards()
        return new_dynamics(mdp.n_actions, mdp.first_move, *outcomes)

    @property
    def floor(self) -> float:
        mdp = self._mdp
        full = np.diff(mdp.first_move).min() >= len(self.responses)
        return float(mdp.probability.min()) if full else 0.0

    def state_after(self, response: int) -> int:
        state = int(np.searchsorted(self._listed, response))
        if state == self.states or self._listed[state] != response:
            raise InputError(f"no run reaches the state {self.responses[response]!r}")
        return state
