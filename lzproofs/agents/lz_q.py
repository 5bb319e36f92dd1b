"""LZ-augmented optimistic Q-learning: Wu (2023), Algorithm 1.

Optimistic Q-learning on the contexts of a parsing tree, with a phrase's updates made at its end.
It is assembled from the parts in `parts.py`, which a variant replaces.
`docs/agents.md` says how the misprints in the pseudo-code are read.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from lzproofs.agents import q_learning
from lzproofs.agents import tree as trees
from lzproofs.agents.contract import Agent, Task
from lzproofs.agents.parts import Parts, Step
from lzproofs.errors import InputError
from lzproofs.hints import index, size
from lzproofs.jit import inline

# With few actions, a slot's hint has a bit set for each action that is not among the best. Line 8
# then depends on the hint and on which twelfth the draw fell in, since 1 to 4 all divide 12. The
# twelfth picks a word while the slot is still on its way, and the hint picks two bits of it.
TWELFTHS = 12


def _choices(twelfth: int) -> int:
    word = 0
    for hint in range(2**trees.HINT_BITS - 1):
        best = [action for action in range(trees.HINT_BITS) if not hint >> action & 1]
        word |= best[twelfth * len(best) // TWELFTHS] << 2 * hint
    return word


_CHOICES = np.array([_choices(twelfth) for twelfth in range(TWELFTHS)])


# A step's update reads only its own pair and the next context, and the phrase returns to neither.
# So the updates give the same values in forward order, and even before the phrase ends. A long run
# makes each this many steps late, while it would otherwise wait on memory.
LAG = 4
AT_THE_END = 2**62

_TOO_DEEP = (
    f"a context grew past {trees.MAX_DEPTH:,} pairs; see the agent's phrase_ends and restart"
)
_BAD_RESTART = "the agent's restart must return a whole number of pairs, 0 or more"

Update = Callable[..., None]


class Memory(NamedTuple):
    tree: trees.Tree
    rule: np.ndarray
    lag: int
    tied: np.ndarray  # room for the tie rule's actions and their counts


def start(task: Task, horizon: Any, bonus: Any, ties: str, **_: Any) -> Memory:
    return new_memory(task, q_learning.new_rule(task, horizon, bonus, ties), Parts())


def new_memory(task: Task, rule: np.ndarray, parts: Parts) -> Memory:
    any_parsing = bool(parts.changed & {"phrase_ends", "restart"})
    tree = trees.new_tree(task, q_learning.pair_fields(task), any_parsing)
    lag = LAG if task.specialise else AT_THE_END
    return Memory(tree, rule, lag, np.zeros((2, task.actions), np.int64))


def assembled(parts: Parts) -> tuple[Callable[..., int], Callable[..., None]]:
    """`act` and `learn`. The compiler drops every branch and argument that the parts never use."""
    bonus, step_size, tie_rule, phrase_ends, restart = parts
    update = q_learning.update_with(bonus, step_size)
    tabulated, restarts = "tie_rule" not in parts.changed, "restart" in parts.changed
    leaves = not parts.changed & {"bonus", "step_size"}  # a leaf is read with the usual update

    @inline
    def act(memory: Memory, state: int, draw: float) -> int:
        tree = memory.tree
        slot = index(tree.cursor[0]["slot"])
        unpack(memory, slot)
        trees.prefetch_children(tree, slot)
        if tabulated and size(tree.actions) <= trees.HINT_BITS:
            return _look_up(memory, slot, draw)
        tied, visits = _best_actions(memory, slot)
        return tie_rule(tied, visits, draw, memory.rule[0]) if len(tied) > 1 else tied[0]

    @inline
    def learn(
        memory: Memory, state: int, action: int, response: int, reward: Any, next_state: int
    ) -> None:
        tree, cursor = memory.tree, memory.tree.cursor[0]
        ends = phrase_ends(_step(tree, action, response, reward), memory.rule[0])
        node = trees.record_step(tree, action, response, reward)
        length = index(cursor["depth"])
        if ends and node == 0:
            finish_phrase(memory, update, leaves)
        elif ends:
            _finish_in_seen_context(memory, update, node, action, response)
        else:
            _go_on(memory, update, node, action, response)
        if ends and restarts:
            _start_at_suffix(memory, length, restart(length, memory.rule[0]))

    return act, learn


# Acting


@inline
def _look_up(memory: Memory, slot: int, draw: float) -> int:
    """Algorithm 1's tie rule, from the slot alone."""
    tree = memory.tree
    worse, absent = trees.hint_at(tree, slot), 2**trees.HINT_BITS - (1 << size(tree.actions))
    tree.cursor[0]["tied"] += worse == 0
    twelfth = index(draw * memory.rule[0]["draw_weight"] * TWELFTHS)
    return index(_CHOICES[twelfth]) >> 2 * (worse | absent) & 3


@inline
def _best_actions(memory: Memory, slot: int) -> tuple[np.ndarray, np.ndarray]:
    """Line 8: the actions with the highest Q̂, and their counts."""
    tree, tied, actions = memory.tree, memory.tied, size(memory.tree.actions)
    first, best, count = trees.node_at(tree, slot) * actions, value_at(tree, slot), 0
    for action in range(actions):
        pair = tree.pairs[first + action]
        tied[0, count], tied[1, count] = action, pair["visits"]
        count += pair["q_hat"] == best
    tree.cursor[0]["tied"] += count == actions
    return tied[0, :count], tied[1, :count]


# Parsing


@inline
def _step(tree: trees.Tree, action: int, response: int, reward: Any) -> Step:
    cursor, actions = tree.cursor[0], size(tree.actions)
    node, visits = trees.node_at(tree, index(cursor["slot"])), 0
    for other in range(actions):
        visits += index(tree.pairs[node * actions + other]["visits"])
    own = index(tree.pairs[node * actions + action]["visits"])
    return Step(index(cursor["depth"]), node == 0, visits, own, action, response, reward)


@inline
def _go_on(memory: Memory, update: Update, node: int, action: int, response: int) -> None:
    tree, cursor = memory.tree, memory.tree.cursor[0]
    if node == 0:
        if cursor["depth"] > trees.MAX_DEPTH:
            raise InputError(_TOO_DEEP)
        trees.add_node(tree, index(cursor["slot"]))
        node = index(cursor["nodes"])
    trees.descend(tree, node, action, response)
    if cursor["depth"] - cursor["early"] > memory.lag:
        _update_next_step(memory, update)


@inline
def finish_phrase(memory: Memory, update: Update, leaves: bool) -> None:
    """Lines 11 to 19: update each pair of a phrase whose last context was unseen."""
    tree, cursor = memory.tree, memory.tree.cursor[0]
    depth = index(cursor["depth"] - 1)
    while cursor["early"] < depth:
        _update_next_step(memory, update)
    last = tree.path[depth]
    slot, action = index(last["slot"]), index(last["action"])
    if not (leaves and trees.add_leaf(tree, slot, action, last["reward"])):
        trees.add_node(tree, slot)
        back_up(memory, update, slot, action, last["reward"], 0)
    trees.next_phrase(tree, cursor["early_gain"] + trees.uncertainty(tree, depth, 1))


@inline
def _finish_in_seen_context(
    memory: Memory, update: Update, node: int, action: int, response: int
) -> None:
    """The context that would follow may have been seen too, so the last step takes its V̂."""
    tree, cursor = memory.tree, memory.tree.cursor[0]
    trees.descend(tree, node, action, response)
    unpack(memory, index(cursor["slot"]))
    tree.path[index(cursor["depth"])]["slot"] = cursor["slot"]
    while cursor["early"] < cursor["depth"]:
        _update_next_step(memory, update)
    trees.next_phrase(tree, cursor["early_gain"])


@inline
def _start_at_suffix(memory: Memory, length: int, wanted: Any) -> None:
    """Start at the last phrase's longest suffix of at most `wanted` pairs whose parent is seen."""
    tree, cursor, path = memory.tree, memory.tree.cursor[0], memory.tree.path
    if not wanted >= 0 or wanted != math.floor(wanted):
        raise InputError(_BAD_RESTART)
    keep = index(min(wanted, length))
    while keep and not _is_seen(tree, length - keep, length - 1):
        keep -= 1
    if keep > trees.MAX_DEPTH:
        raise InputError(_TOO_DEEP)
    for place in range(length - keep, length):
        unpack(memory, index(cursor["slot"]))
        step = path[place]
        trees.extend_phrase(tree, index(step["action"]), index(step["response"]), step["reward"])
    cursor["start"] = cursor["early"] = keep


@inline
def _is_seen(tree: trees.Tree, first: int, end: int) -> bool:
    """Whether the pairs of the path from `first` to `end` make a context of the tree."""
    slot = trees.ROOT
    for place in range(first, end):
        step = tree.path[place]
        slot = trees.slot_below(tree, slot, index(step["action"]), index(step["response"]))
    return slot != trees.NO_SLOT and tree.slots[slot] != 0


# Updating


@inline
def _update_next_step(memory: Memory, update: Update) -> None:
    """Update the phrase's first pair that is still due, with V̂ as the next context still has it."""
    tree, cursor = memory.tree, memory.tree.cursor[0]
    depth = index(cursor["early"])
    step, next_value = tree.path[depth], value_at(tree, index(tree.path[index(depth + 1)]["slot"]))
    slot, action = index(step["slot"]), index(step["action"])
    visits = back_up(memory, update, slot, action, step["reward"], next_value)
    cursor["early"] += 1
    cursor["early_gain"] += trees.uncertainty(tree, depth, visits)


@inline
def value_at(tree: trees.Tree, slot: int) -> Any:
    """V̂ − H of the context in a slot that holds no leaf."""
    first = trees.node_at(tree, slot) * size(tree.actions)
    return q_learning.value(tree.pairs, first, tree.actions)


@inline
def back_up(
    memory: Memory, update: Update, slot: int, action: int, reward: Any, next_value: Any
) -> Any:
    """Update one pair, and its context's hint. Return the pair's new count."""
    tree, actions = memory.tree, size(memory.tree.actions)
    node = trees.node_at(tree, slot)
    first = node * actions
    update(tree.pairs[first + action], memory.rule[0], reward, next_value)
    visits = tree.pairs[first + action]["visits"]
    if actions <= trees.HINT_BITS:
        best, worse = q_learning.value(tree.pairs, first, tree.actions), 0
        for other in range(actions):
            worse |= (tree.pairs[first + other]["q_hat"] < best) << other
        trees.set_node(tree, slot, node, worse)
    return visits


@inline
def unpack(memory: Memory, slot: int) -> None:
    """If a slot holds a leaf, make it a node, with the update that its one visit was due."""
    if trees.is_leaf(memory.tree, slot):
        action, reward = trees.leaf_visit(memory.tree, slot)
        trees.add_node(memory.tree, slot)
        back_up(memory, q_learning.update, slot, action, reward, 0)


act, learn = assembled(Parts())

AGENT = Agent(
    name="lz-q",
    start=start,
    act=act,
    learn=learn,
    settle=q_learning.settle,
    max_lanes=8,
    parts=Parts(),
)
