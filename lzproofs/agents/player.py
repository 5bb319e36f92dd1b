"""`Player`: an agent stepped from Python, for environments outside the simulator."""

import operator
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from lzproofs.agents import Agent, Task, draws, load_agent, measures, setup
from lzproofs.agents.compiling import classes_in, compiling, kernel_for
from lzproofs.agents.contract import STILL_PLANNING
from lzproofs.agents.snapshots import snapshot
from lzproofs.agents.tree_measures import tree_of
from lzproofs.environments import load_environment
from lzproofs.errors import InputError
from lzproofs.files.numbers import exact_number, whole_number
from lzproofs.machine import free_memory

FIRST_ROOM = 2**12  # steps that a parsing tree has room for at first; it doubles as needed
DRAWS_AT_ONCE = 2**10


class Player:
    """An agent that takes one step at a time: `act`, then `learn`.

    Give either an environment, or the numbers of `actions` and `responses`. `steps` is the T that
    default settings depend on; play may go on past it. `order` says which steps count towards U,
    and makes the last so many pairs the state of an agent that needs one. Without it, that state
    is the last response.

    With `compiled=False` the same source runs as plain Python, and with `exact=True` it does so
    on fractions. With the same seed, a player acts as it would in `lzproofs.run`.
    """

    def __init__(
        self,
        agent: str | Path | Agent = "lz-q",
        environment: Any = None,
        *,
        steps: int,
        actions: int | None = None,
        responses: int | None = None,
        order: int | None = None,
        seed: int = 0,
        exact: bool = False,
        compiled: bool = True,
        **settings: Any,
    ) -> None:
        self.agent = load_agent(agent)
        steps = setup.step_count(steps)
        common = {"seed": setup.seed_number(seed), "exact": exact, "max_bytes": free_memory()}
        if environment is None:
            self.task = _task_from_sizes(self.agent, actions, responses, steps, order, common)
        elif actions is None and responses is None:
            world = load_environment(environment)
            self.task = setup.task_in(world, self.agent, steps, order, **common)
        else:
            raise InputError("give an environment, or actions and responses, but not both")
        self.settings = self.agent.settings(self.task, settings)
        self.t = 0
        self.state = 0
        self._room = FIRST_ROOM
        self.memory = self.agent.start(replace(self.task, room=self._room), **self.settings)
        if tree_of(self.memory) is None:
            self._room, self.memory = -1, self.agent.start(self.task, **self.settings)
        self._draws = draw_stream(draws.keys(self.task.seed)[0])
        self._action: int | None = None
        self._act, self._learn = self.agent.act, self.agent.learn
        if compiled and not exact:
            functions = snapshot(self._act), snapshot(self._learn)
            self._act, self._learn = _compiled(*functions, classes_in(self.memory))

    def act(self, state: int | None = None) -> int:
        """Choose an action. `state` is needed only to move the agent, as after a reset."""
        if self._action is not None:
            raise InputError("act was called twice; call learn after each action")
        if state is not None:
            self.state = _symbol(state, "state", self.task.states)
        if self.t == self._room:
            self._room *= 2
            larger = self.agent.start(replace(self.task, room=self._room), **self.settings)
            self.memory = _moved(self.memory, larger)
        draw, action = next(self._draws), STILL_PLANNING
        while action == STILL_PLANNING:
            action = self._call(self._act, self.state, draw)
        self._action = _symbol(action, "agent's action", self.task.actions)
        return self._action

    def learn(self, response: int, reward: Any, next_state: int | None = None) -> None:
        """Learn from the response to the last action, and its reward in [0, 1]."""
        task, action = self.task, self._action
        if action is None:
            raise InputError("learn was called before act")
        response = _symbol(response, "response", task.responses)
        reward = _reward(reward, task.exact)
        if next_state is not None:
            next_state = _symbol(next_state, "next state", task.states)
        elif task.state_order is None:
            next_state = response if task.world is None else task.world.state_after(response)
        else:
            next_state = ((self.state * task.actions + action) * task.responses + response) % (
                task.states
            )
        self._call(self._learn, self.state, action, response, reward, next_state)
        self.t, self.state, self._action = self.t + 1, next_state, None

    def _call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        if self.t > 0:
            return function(self.memory, *arguments)
        with compiling(self.agent):
            return function(self.memory, *arguments)

    def measures(self) -> dict[str, Any]:
        """`t`, the agent's own measures and, with a tree, `phrases`, `U`, `invalid_steps`, `f`."""
        return {"t": self.t} | measures.of_tree(self.memory) | measures.own(self.agent, self.memory)

    def __repr__(self) -> str:
        return f"<Player {self.agent.name}, after {self.t:,} steps>"


def draw_stream(key: np.uint64) -> Iterator[float]:
    """The draws of one stream, in the order in which the compiled loop takes them."""
    for first in count(0, DRAWS_AT_ONCE):
        yield from draws.uniform(key, np.arange(first, first + DRAWS_AT_ONCE)).tolist()


def _task_from_sizes(
    agent: Agent, actions: Any, responses: Any, steps: int, order: Any, common: dict[str, Any]
) -> Task:
    if agent.sees == "model":
        raise InputError(f"the agent {agent.name} needs an environment")
    if actions is None or responses is None:
        raise InputError("give an environment, or the numbers of actions and responses")
    actions = whole_number(actions, "actions", 1, setup.MAX_HISTORY_STATES)
    states = responses = whole_number(responses, "responses", 1, setup.MAX_HISTORY_STATES)
    state_order = None
    if order is not None and agent.sees == "state":
        state_order, states = setup.history_states(actions * responses, order)
    return Task(
        actions=actions,
        responses=responses,
        steps=steps,
        states=states,
        state_order=state_order,
        order=whole_number(order or 0, "the order", 0, setup.MAX_STEPS),
        **common,
    )


def _symbol(value: Any, what: str, limit: int) -> int:
    """Compiled code doesn't check its indices, so they are checked here."""
    try:
        if 0 <= (number := operator.index(value)) < limit:
            return number
    except TypeError:
        pass
    raise InputError(f"the {what} must be a whole number from 0 to {limit - 1}, not {value!r}")


def _reward(value: Any, exact: bool) -> float | Fraction:
    if isinstance(value, bool | np.bool_):  # as in `reward=(action == response)`
        value = int(value)
    ready = not exact and isinstance(value, float | int)
    number = value if ready else exact_number(value, "the reward")
    if not 0 <= number <= 1:
        raise InputError(f"the reward must lie in [0, 1], not {value}")
    return number if exact else float(number)


def _moved(old: Any, new: Any) -> Any:
    """A memory's contents, in the larger arrays of a new one."""
    if isinstance(old, np.ndarray) and old.shape != new.shape:
        new[: len(old)] = old
        return new
    if hasattr(old, "_fields"):
        return type(old)(*map(_moved, old, new))
    return old


@cache
def _compiled(
    act: Callable[..., int], learn: Callable[..., None], classes: tuple[str, ...]
) -> tuple[Any, Any]:
    @kernel_for(classes)
    def compiled_act(memory: Any, state: int, draw: float) -> int:
        return act(memory, state, draw)

    @kernel_for(classes)
    def compiled_learn(
        memory: Any, state: int, action: int, response: int, reward: float, next_state: int
    ) -> None:
        learn(memory, state, action, response, reward, next_state)

    return compiled_act, compiled_learn
