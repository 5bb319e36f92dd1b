"""One run of Algorithm 1 or a variant, with the values that the agent itself held at every step.

The agent is the library's own, on the draws of `lzproofs.run`, and all is read from its memory.
The unfinished last phrase is updated *virtually*: the agent's update is applied to it once the run
is over. A step's update uses only values from before its phrase, so the first t steps of a record
are also the record of the run stopped at t.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from lzproofs.agents import Agent, draws, lz_q, q_learning, setup
from lzproofs.agents import tree as trees
from lzproofs.agents.compiling import classes_in, compiling, kernel_for
from lzproofs.agents.contract import BAD_ACTION
from lzproofs.agents.parts import Parts
from lzproofs.agents.snapshots import snapshot
from lzproofs.environments import Environment, World
from lzproofs.environments.dynamics import Dynamics, respond
from lzproofs.errors import InputError
from lzproofs.hints import borrowed, index, size
from lzproofs.jit import inline

WHOLE_FIELDS = (
    "state",
    "action",
    "response",
    "next_state",
    "depth",  # the length of the context c_t
    "slot",  # where c_t is in the tree
    "ends",  # 1 if the agent ended its phrase here
    "pair",  # a number for (c_t, a_t)
    "visits_before",  # m
    "visits",  # n_t
)
VALUE_FIELDS = (  # all less H, as the agent stores them
    "v_hat",  # V̂_t(c_t)
    "next_v_hat",  # V̂_t(c′_t)
    "q_before",  # Q_t(c_t, a_t)
    "q_hat_before",
    "q",  # after the phrase's update
    "q_hat",
)


@dataclass(frozen=True, eq=False)
class Trajectory:
    """`run[field]` is an array with an entry for each step."""

    world: World
    settings: dict[str, Any]
    seed: int
    records: np.ndarray
    rule: Any  # the settings, as the agent's parts read them
    agent: str
    parts: Parts

    def __len__(self) -> int:
        return len(self.records)

    def __getitem__(self, field: str) -> np.ndarray:
        column = self.records[field]
        return column + self.settings["horizon"] if field in VALUE_FIELDS else column

    @property
    def exact(self) -> bool:
        return self.records.dtype.hasobject

    @cached_property
    def valid(self) -> np.ndarray:
        return self["depth"] >= self.world.order

    @cached_property
    def phrases(self) -> np.ndarray:
        """u: the phrases started by each step."""
        return 1 + np.cumsum(self["ends"]) - self["ends"]

    @cached_property
    def uncertainty(self) -> np.ndarray:
        """Each step's term of U, in floats."""
        return self.valid / np.sqrt(self["visits"])


def record(
    world: World,
    steps: int,
    seed: int,
    agent: Agent,
    given: dict[str, Any],
    *,
    exact: bool,
    compiled: bool,
) -> Trajectory:
    """Run the agent and keep every step. Fractions always run as plain Python."""
    if (parts := agent.parts) is None:
        raise InputError(f"the proof is of Algorithm 1, and {agent.name} is no variant of it")
    task = setup.task_in(world, agent, steps, seed=seed, exact=exact)
    given = {name: value for name, value in given.items() if value is not None}
    settings = agent.settings(task, given)
    memory = agent.start(task, **settings)
    fields: list[tuple[str, Any]] = [(name, np.int32) for name in WHOLE_FIELDS]
    fields += [(name, task.dtype) for name in ("reward", *VALUE_FIELDS)]
    records = np.zeros(steps, np.dtype(fields, align=True))
    dynamics = world.dynamics._replace(rewards=_exact_rewards(world)) if exact else world.dynamics
    luck = [draws.uniform(key, np.arange(steps)) for key in draws.keys(seed)]
    functions = agent.act, agent.learn, q_learning.update_with(parts.bonus, parts.step_size)
    with compiling(agent):
        if compiled and not exact:
            play = _compiled_recorder(*map(snapshot, functions), classes_in(memory))
        else:
            play = _recorder(*functions)
        play(memory, dynamics, *luck, records)
    # The proof has a δ even where the agent, given its bonus, needs none.
    settings["delta"] = setup.confidence_level(given.get("delta"))
    return Trajectory(world, settings, seed, records, memory.rule[0], agent.name, parts)


def _exact_rewards(world: World) -> np.ndarray:
    """The fractions that `world.dynamics.rewards` rounds."""
    if isinstance(world, Environment):
        rewards = world.exact_tables()[1].reshape(world.states, len(world.actions), -1)
        return np.broadcast_to(rewards, world.transition.shape).ravel()
    mdp, rewards = world.mdp, world.mdp.exact_numbers()[1]
    return np.repeat(rewards, np.diff(mdp.first_move)) if mdp.move_reward is None else rewards


@cache
def _compiled_recorder(act: Any, learn: Any, update: Any, classes: tuple[str, ...]) -> Any:
    return kernel_for(classes)(_recorder(act, learn, update))


def _recorder(act: Callable[..., int], learn: Callable[..., None], update: lz_q.Update) -> Any:
    def play(
        memory: Any,
        dynamics: Dynamics,
        agent_draws: np.ndarray,
        world_draws: np.ndarray,
        records: np.ndarray,
    ) -> None:
        memory, dynamics, records = borrowed(memory), borrowed(dynamics), borrowed(records)
        tree, state, began = memory.tree, 0, 0
        for t in range(len(records)):
            step = records[t]
            action = act(memory, state, agent_draws[t])
            if not 0 <= action < size(dynamics.actions):
                raise InputError(BAD_ACTION)
            outcome, response = respond(dynamics, state, action, world_draws[t])
            reward, next_state = dynamics.rewards[outcome], index(dynamics.next_states[outcome])
            step["state"], step["action"], step["response"] = state, action, response
            step["reward"], step["next_state"] = reward, next_state
            _read_before(tree, step)
            phrases = tree.cursor[0]["phrases"]
            learn(memory, state, action, response, reward, next_state)
            step["ends"] = tree.cursor[0]["phrases"] > phrases
            if step["ends"] or t + 1 == len(records):
                _read_after(memory, update, records[began : t + 1])
                began = t + 1
            state = next_state

    return play


@inline
def _read_before(tree: trees.Tree, step: Any) -> None:
    slot, action = index(tree.cursor[0]["slot"]), index(step["action"])
    node = trees.node_at(tree, slot)
    pair = tree.pairs[node * size(tree.actions) + action]
    step["depth"], step["v_hat"] = tree.cursor[0]["depth"], lz_q.value_at(tree, slot)
    step["slot"], step["visits_before"] = slot, pair["visits"]
    step["q_before"], step["q_hat_before"] = pair["q"], pair["q_hat"]
    if node != 0:  # the children of an unseen context are unseen, so their V̂ − H is 0
        symbol = action * size(tree.responses) + index(step["response"])
        step["next_v_hat"] = lz_q.value_at(tree, trees.child_slot(tree, node, symbol, True))


@inline
def _read_after(memory: Any, update: lz_q.Update, phrase: np.ndarray) -> None:
    """Read a phrase's pairs once they are updated, virtually if the agent has not done so."""
    tree, finished = memory.tree, phrase[-1]["ends"]
    for step in phrase:
        slot, action = index(step["slot"]), index(step["action"])
        if not finished:
            lz_q.back_up(memory, update, slot, action, step["reward"], step["next_v_hat"])
        lz_q.unpack(memory, slot)  # this changes no value, and lets all be read alike
        step["pair"] = trees.node_at(tree, slot) * size(tree.actions) + action
        pair = tree.pairs[step["pair"]]
        step["visits"], step["q"], step["q_hat"] = pair["visits"], pair["q"], pair["q_hat"]
