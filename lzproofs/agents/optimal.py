"""The optimal policy of the true model, as a baseline."""

import numpy as np

from lzproofs.agents.contract import Agent, Task, learn_nothing
from lzproofs.jit import inline


def start(task: Task) -> np.ndarray:
    world = task.world
    assert world is not None
    policy = np.zeros(world.states, np.uint32)
    policy[world.reachable] = world.solution.policy
    return policy


@inline
def act(policy: np.ndarray, state: int, draw: float) -> int:
    return int(policy[state])


AGENT = Agent(name="optimal", start=start, act=act, learn=learn_nothing, sees="model")
