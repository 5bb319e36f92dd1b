"""The uniformly random policy, as a baseline."""

from typing import Any

from lzproofs.agents.contract import Agent, Task, learn_nothing
from lzproofs.jit import inline


def start(task: Task) -> Any:
    return task.actions


@inline
def act(actions: int, state: int, draw: float) -> int:
    return int(draw * actions)


AGENT = Agent(name="uniform", start=start, act=act, learn=learn_nothing)
