"""Read-only access to Algorithm 1's contexts, counts and values, in the thesis's notation."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from lzproofs.agents import optimistic_q, q_learning
from lzproofs.agents import tree as trees
from lzproofs.agents.lz_q import Memory
from lzproofs.hints import size

Context = tuple[tuple[int, int], ...]  # (action, response) pairs, oldest first


@dataclass(frozen=True)
class Values:
    """n, Q and Q̂ of one context, by action. They change only when a phrase ends."""

    visits: tuple[int, ...]
    q: tuple[Any, ...]
    q_hat: tuple[Any, ...]

    @property
    def v_hat(self) -> Any:
        return max(self.q_hat)


def current_context(memory: Memory) -> Context:
    steps = memory.tree.path[: memory.tree.cursor[0]["depth"]]
    return tuple(zip(steps["action"].tolist(), steps["response"].tolist(), strict=True))


def values(memory: Memory, context: Context | None = None) -> Values:
    """The values of a context, seen or not; by default, of the current one."""
    tree = memory.tree
    if context is None:
        return _values_at(memory, int(tree.cursor[0]["slot"]))
    slot = trees.ROOT
    for action, response in context:
        slot = trees.slot_below(tree, slot, action, response)
    return _values_at(memory, slot)


def contexts(memory: Memory) -> Iterator[tuple[Context, Values]]:
    """Each context of the tree with its values, parents before children."""
    tree, responses = memory.tree, size(memory.tree.responses)
    waiting: list[tuple[Context, int]] = [((), trees.ROOT)]
    while waiting:
        context, slot = waiting.pop()
        if slot != trees.NO_SLOT and tree.slots[slot] != 0:
            yield context, _values_at(memory, slot)
            for symbol in reversed(range(size(tree.actions) * responses)):
                pair = divmod(symbol, responses)
                waiting.append(((*context, pair), trees.slot_below(tree, slot, *pair)))


def _values_at(memory: Memory, slot: int) -> Values:
    tree, rule, actions = memory.tree, memory.rule[0], size(memory.tree.actions)
    if slot == trees.NO_SLOT:
        pairs = np.zeros(actions, tree.pairs.dtype)
    elif trees.is_leaf(tree, slot):
        pairs = np.zeros(actions, tree.pairs.dtype)
        action, reward = trees.leaf_visit(tree, slot)
        q_learning.update(pairs[action], rule, reward, 0)
    else:
        pairs = tree.pairs[trees.node_at(tree, slot) * actions :][:actions]
    return _values_of(pairs, rule)


def state_values(memory: optimistic_q.Memory, state: int) -> Values:
    """The values of one of optimistic Q-learning's states."""
    return _values_of(memory.pairs.reshape(-1, memory.actions)[state], memory.rule[0])


def _values_of(pairs: np.ndarray, rule: Any) -> Values:
    q, q_hat = ((pairs[name] + rule["horizon"]).tolist() for name in ("q", "q_hat"))
    return Values(tuple(pairs["visits"].tolist()), tuple(q), tuple(q_hat))
