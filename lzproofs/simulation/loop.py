"""The simulation loop, compiled once for each agent with that agent's code inlined."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from lzproofs.agents.compiling import kernel_for
from lzproofs.agents.contract import BAD_ACTION, STILL_PLANNING
from lzproofs.agents.draws import uniform
from lzproofs.environments.dynamics import Dynamics, respond
from lzproofs.errors import InputError
from lzproofs.hints import borrowed, index, size

# One run. `view` is the state that the agent is shown.
LANE = np.dtype(
    [
        ("agent_key", np.uint64),
        ("world_key", np.uint64),
        ("state", np.uint32),
        ("view", np.uint32),
        ("reward", float),
    ]
)
# Other threads read `t` and set `stop`. If `views` is not 0, the agent's state is recent history.
CONTROL = np.dtype([(name, np.int64) for name in ("t", "stop", "views", "responses", "symbols")])


@cache
def loop_for(
    act: Callable[..., int], learn: Callable[..., None], classes: tuple[str, ...]
) -> Callable[..., None]:
    @kernel_for(classes)
    def advance(
        memories: tuple[Any, ...],
        dynamics: Dynamics,
        lanes: np.ndarray,
        controls: np.ndarray,
        until: int,
        outcomes: np.ndarray,
    ) -> None:
        """Bring each run to step `until`, and keep the last run's outcomes if there is room.

        The runs take turns, so that one computes while the others wait on memory.
        """
        memories, dynamics, control = borrowed(memories), borrowed(dynamics), controls[0]
        views, start = control["views"], control["t"]
        for t in range(start, until):
            if control["stop"]:
                break
            for turn in range(len(memories)):
                memory, lane = memories[turn], lanes[turn]
                view = index(lane["view"])
                while True:
                    action = act(memory, view, uniform(lane["agent_key"], t))
                    if 0 <= action < size(dynamics.actions):
                        break
                    if action != STILL_PLANNING:
                        raise InputError(BAD_ACTION)
                    if control["stop"]:
                        return
                draw = uniform(lane["world_key"], t)
                outcome, response = respond(dynamics, index(lane["state"]), action, draw)
                reward = dynamics.rewards[outcome]
                next_view = lane["state"] = index(dynamics.next_states[outcome])
                if views:
                    symbol = action * control["responses"] + response
                    next_view = (view * control["symbols"] + symbol) % views
                lane["view"] = next_view
                lane["reward"] += reward
                learn(memory, view, action, response, reward, next_view)
                if len(outcomes):
                    outcomes[t - start] = outcome
            control["t"] = t + 1

    return advance
