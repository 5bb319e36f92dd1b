"""Algorithm 1 with a fault planted in it, to show that the checks on runs can fail.

The first three are the misprints of lines 16 and 18 of Wu (2023), Algorithm 1, taken literally.
Two more faults need no code, since they are settings: `bonus=0` and `ties="first"`.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from lzproofs.agents import Agent, Task, lz_q, q_learning, setup
from lzproofs.agents import tree as trees
from lzproofs.hints import index, size
from lzproofs.jit import inline

FAULTS = (
    "last-reward",  # line 16: every step of a phrase is paid the phrase's last reward
    "own-value",  # line 16: the target takes V̂ of the step's own context, not of the next
    "frozen-value",  # line 18: V is assigned in place of V̂, which stays H
    "updated-value",  # the target takes V̂ from after this phrase's updates
    "random-action",  # line 8 ignores Q̂
)
LAST_REWARD, OWN_VALUE, FROZEN_VALUE, UPDATED_VALUE, RANDOM_ACTION = range(len(FAULTS))


class Memory(NamedTuple):
    tree: trees.Tree
    rule: np.ndarray
    tied: np.ndarray
    fault: int  # as data, so that one compilation serves every fault


def planted(fault: str) -> Agent:
    """Algorithm 1 with one of `FAULTS`. It goes wherever an agent does, as in `lzproofs.run`."""
    name = setup.one_of(fault, "fault", FAULTS)

    def start(task: Task, **settings: Any) -> Memory:
        sound = lz_q.start(task, **settings)
        return Memory(sound.tree, sound.rule, sound.tied, FAULTS.index(name))

    return replace(lz_q.AGENT, name=f"lz-q with {name}", start=start, act=_act, learn=_learn)


@inline
def _act(memory: Any, state: int, draw: float) -> int:
    greedy = lz_q.act(memory, state, draw)
    return int(draw * size(memory.tree.actions)) if memory.fault == RANDOM_ACTION else greedy


@inline
def _learn(
    memory: Any, state: int, action: int, response: int, reward: Any, next_state: int
) -> None:
    tree, fault = memory.tree, memory.fault
    if not trees.extend_phrase(tree, action, response, reward):
        return
    trees.add_node(tree, index(tree.cursor[0]["slot"]))
    gain, next_value = 0.0, 0  # values are stored less H
    for depth in range(index(tree.cursor[0]["depth"]) - 1, -1, -1):
        step = tree.path[depth]
        slot, paid = index(step["slot"]), reward if fault == LAST_REWARD else step["reward"]
        before = lz_q.value_at(tree, slot)
        taken = before if fault == OWN_VALUE else next_value
        visits = lz_q.back_up(memory, q_learning.update, slot, index(step["action"]), paid, taken)
        if fault != FROZEN_VALUE:
            next_value = lz_q.value_at(tree, slot) if fault == UPDATED_VALUE else before
        gain += trees.uncertainty(tree, depth, visits)
    trees.next_phrase(tree, gain)
