"""Algorithm 1 of Wu (2023) with the doubling trick, for an unknown run length T.

It guesses T as the next power of two, and takes H and the bonus from the guess. The tree is never
restarted, so its phrases and U are those of the whole stream. Values are stored less H, so they
rise with H, and a value that was optimistic stays so.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from lzproofs.agents import lz_q, q_learning
from lzproofs.agents import tree as trees
from lzproofs.agents.contract import Agent, Settings, Task
from lzproofs.jit import inline

DOUBLINGS = 62


class Memory(NamedTuple):
    tree: trees.Tree
    rule: np.ndarray
    tied: np.ndarray
    schedule: np.ndarray  # H and the bonus for each guess 2^k
    clock: np.ndarray  # one record: the steps of the finished phrases, and k


def settle(
    task: Task, bonus: Any = None, delta: Any = None, span: Any = None, ties: str = "uniform"
) -> Settings:
    """Algorithm 1's settings, less those that follow the guess."""
    settings = q_learning.settle(task, None, bonus, delta, span, ties)
    guessed = {"horizon", "bonus"} if bonus is None else {"horizon"}
    return {name: value for name, value in settings.items() if name not in guessed}


def start(task: Task, **settings: Any) -> Memory:
    rules = [q_learning.settle(replace(task, steps=2**k), **settings) for k in range(DOUBLINGS)]
    schedule: np.ndarray = np.array(
        [(rule["horizon"], rule["bonus"]) for rule in rules], task.dtype
    )
    clock = np.zeros(1, [("t", np.int64), ("doublings", np.int64)])
    first = lz_q.start(task, **rules[0])
    return Memory(first.tree, first.rule, first.tied, schedule, clock)


@inline
def learn(
    memory: Any, state: int, action: int, response: int, reward: Any, next_state: int
) -> None:
    if trees.extend_phrase(memory.tree, action, response, reward):
        clock = memory.clock[0]
        clock["t"] += memory.tree.cursor[0]["depth"]
        while clock["t"] > 1 << clock["doublings"]:
            clock["doublings"] += 1
            k = clock["doublings"]
            q_learning.set_rule(memory.rule[0], memory.schedule[k, 0], memory.schedule[k, 1])
        lz_q.finish_phrase(memory, q_learning.update, True)


AGENT = Agent(
    name="lz-q-doubling", start=start, act=lz_q.act, learn=learn, settle=settle, max_lanes=8
)
