"""The agent interface: a memory, and the functions `act` and `learn` that update it.

    act(memory, state, draw) -> action
    learn(memory, state, action, response, reward, next_state)

`memory` is a named tuple of arrays and numbers, changed in place. `draw` is uniform in [0, 1).
Agents in the thesis's setting ignore the states. An agent with long work to do returns
`STILL_PLANNING` from `act` after each part of it and is asked again, so that Ctrl-C is heard.
"""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal

from lzproofs.errors import InputError
from lzproofs.jit import inline

if TYPE_CHECKING:
    from lzproofs.agents.parts import Parts
    from lzproofs.environments import World

Settings = dict[str, Any]

STILL_PLANNING = -(2**62)
BAD_ACTION = "the agent returned an action out of range; actions run from 0 to task.actions - 1"


@dataclass(frozen=True, kw_only=True)
class Task:
    """What is known before the first step."""

    actions: int
    responses: int
    steps: int
    states: int = 1  # how many values `state` takes
    state_order: int | None = None  # if `state` is the last so many pairs, in our usual coding
    world: "World | None" = None  # for yardsticks and for defaults that theory ties to the truth
    order: int = 0  # the true order, for measuring U alone
    seed: int = 0
    exact: bool = False  # keep values as fractions
    room: int = 0  # the steps that a parsing tree must hold, if not `steps`
    max_bytes: int = 2**62  # for a memory that grows
    specialise: bool = False  # the run is long enough to repay compiling for these alphabets

    @property
    def number(self) -> type:
        return Fraction if self.exact else float

    @property
    def dtype(self) -> type:
        return object if self.exact else float


def no_settings(task: Task) -> Settings:
    return {}


def no_measures(_: Any) -> dict[str, Any]:
    return {}


@inline
def learn_nothing(
    memory: Any, state: int, action: int, response: int, reward: Any, next_state: int
) -> None:
    pass


@dataclass(frozen=True, kw_only=True)
class Agent:
    name: str
    start: Callable[..., Any]  # (task, **settings) -> memory
    act: Callable[..., int]
    learn: Callable[..., None]
    settle: Callable[..., Settings] = no_settings  # (task, **given) -> settings, checked and whole
    sees: Literal["history", "state", "model"] = "history"
    max_lanes: int = 1  # runs to interleave on a core, for an agent that waits on memory
    measures: Callable[[Any], Mapping[str, Any]] = no_measures  # memory -> its own numbers, by name
    ranges: Callable[[Task], Mapping[str, Any]] = no_measures  # their (least, most) on any run
    parts: "Parts | None" = None  # if it is Algorithm 1, or a variant

    @property
    def setting_names(self) -> list[str]:
        return list(inspect.signature(self.settle).parameters)[1:]

    def settings(self, task: Task, given: Mapping[str, Any]) -> Settings:
        """The given settings, checked, with the defaults filled in."""
        known = self.setting_names
        for name in given:
            if name not in known:
                has = f"it has {', '.join(known)}" if known else "it has none"
                raise InputError(f"the agent {self.name} has no setting {name!r}; {has}")
        return self.settle(task, **given)
