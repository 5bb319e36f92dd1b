"""The Lempel-Ziv parsing tree: Wu (2023), section 2.1, with the measures of section 3.1.1.

A phrase walks down from the root and ends after acting in an unseen context. Each context has a
*slot* among its parent's, and a long run is bound by the cache misses of reading slots. So a slot
is one small integer, which says all that a step needs:

    payload << 5 | hint << 1 | is_leaf

It is 0 for an unseen context. Half or more of all contexts are *leaves*, seen once, and the payload
holds that visit whole. Any other context is a *node*: the payload is its number, which places its
pairs and its children's slots. The four hint bits are the agent's.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from lzproofs.agents.contract import Task
from lzproofs.hints import Size, constant, index, prefetch, prefetch_briefly, size
from lzproofs.jit import inline
from lzproofs.theory.phrases import max_phrases

ROOT = 0  # the root's slot
NO_SLOT = -1
HINT_BITS = 4
PAYLOAD_SHIFT = HINT_BITS + 1
REWARD_CODES = 2**15  # a leaf names its reward by its place in a table of this size
MAX_LEAF_ACTIONS = 2 ** (32 - PAYLOAD_SHIFT) // REWARD_CODES
MAX_DENSE_SYMBOLS = 32  # with more, children hang from a trie over the digits of the symbol
RADIX = 16
MAX_SPECIALISED = 4
MAX_DEPTH = 2**20  # of a context, where a variant parses in its own way

STEP_FIELDS = [("slot", np.int64), ("action", np.int32), ("response", np.int32)]
CURSOR = np.dtype(
    [
        ("slot", np.int64),  # of the current context
        ("depth", np.int64),
        ("start", np.int64),  # the depth at which this phrase started
        ("early", np.int64),  # the depth to which its steps were counted before its end
        ("early_gain", float),  # and what they add to U
        ("nodes", np.int64),
        ("leaves", np.int64),
        ("blocks", np.int64),
        ("order", np.int64),
        ("tied", np.int64),  # steps on which all actions tied
        ("phrases", np.int64),  # this and the rest are totals over the finished phrases
        ("invalid", np.int64),
        ("U", float),
    ]
)


class Tree(NamedTuple):
    actions: Size
    responses: Size
    cursor: np.ndarray  # one record: where the phrase is, and the running totals
    path: np.ndarray  # the steps of the current phrase
    slots: np.ndarray
    pairs: np.ndarray  # at node * actions + action; node 0 is unused, and stays fresh
    first_blocks: np.ndarray  # with a wide alphabet, where each node's trie starts in `slots`
    rewards: np.ndarray


class TreeFullError(MemoryError):
    """The tree has outgrown the memory that it was given."""


def new_tree(
    task: Task, pair_fields: Sequence[tuple[str, Any]] = (), any_parsing: bool = False
) -> Tree:
    """A tree with room for any run of the task. Pages of zeros take no memory until written.

    With `any_parsing`, each step may add a context, and a phrase may be as long as the run.
    """
    steps, symbols = task.room or task.steps, task.actions * task.responses
    counter = object if task.exact else np.uint32 if steps < 2**32 else np.int64
    pair = np.dtype([*pair_fields, ("visits", counter)])
    wide = symbols > MAX_DENSE_SYMBOLS
    slots_per_node = RADIX * _digits(symbols) if wide else symbols
    node_bytes = 4 * slots_per_node + task.actions * pair.itemsize + 4 * wide
    contexts = steps if any_parsing else max_phrases(steps, symbols)
    capacity = min(contexts + 1, task.max_bytes // node_bytes + 1)
    fits_32_bits = capacity <= 2 ** (32 - PAYLOAD_SHIFT) and capacity * slots_per_node < 2**32
    slot = np.uint32 if fits_32_bits else np.int64
    fixed = task.specialise and max(task.actions, task.responses) <= MAX_SPECIALISED
    longest = steps if steps < 4 else math.isqrt(2 * steps) + 2
    longest = min(steps, MAX_DEPTH) + 2 if any_parsing else longest
    tree = Tree(
        actions=constant(task.actions) if fixed else task.actions,
        responses=constant(task.responses) if fixed else task.responses,
        cursor=np.zeros(1, CURSOR),
        path=np.zeros(longest, [*STEP_FIELDS, ("reward", task.dtype)]),
        slots=np.zeros(capacity * slots_per_node, slot),
        pairs=np.zeros(capacity * task.actions, pair),
        first_blocks=np.zeros(capacity if wide else 0, slot),
        rewards=np.zeros(REWARD_CODES, task.dtype),
    )
    tree.cursor["order"] = task.order
    return tree


def _digits(symbols: int) -> int:
    return math.ceil((symbols - 1).bit_length() / math.log2(RADIX))


@inline
def is_leaf(tree: Tree, slot: int) -> bool:
    return index(tree.slots[slot]) & 1 == 1


@inline
def node_at(tree: Tree, slot: int) -> int:
    """The number of the node in a slot that holds no leaf; 0 for an unseen context."""
    return index(tree.slots[slot]) >> PAYLOAD_SHIFT


@inline
def hint_at(tree: Tree, slot: int) -> int:
    return index(tree.slots[slot]) >> 1 & (2**HINT_BITS - 1)


@inline
def set_node(tree: Tree, slot: int, node: int, hint: int) -> None:
    tree.slots[slot] = node << PAYLOAD_SHIFT | hint << 1


@inline
def add_node(tree: Tree, slot: int) -> None:
    """Put a node with fresh pairs and no children in a slot."""
    cursor = tree.cursor[0]
    if (cursor["nodes"] + 2) * size(tree.actions) > len(tree.pairs):
        raise TreeFullError
    cursor["nodes"] += 1
    cursor["leaves"] -= is_leaf(tree, slot)
    set_node(tree, slot, index(cursor["nodes"]), 0)


@inline
def add_leaf(tree: Tree, slot: int, action: int, reward: Any) -> bool:
    """Keep a first visit in its slot, unless another reward already has this one's code."""
    code = index(math.ceil(reward * (REWARD_CODES - 1)))  # only 0 has code 0, so 0 means free
    if tree.rewards[code] == 0:
        tree.rewards[code] = reward
    if tree.rewards[code] != reward or action >= MAX_LEAF_ACTIONS:
        return False
    tree.slots[slot] = (action * REWARD_CODES + code) << PAYLOAD_SHIFT | 1
    tree.cursor[0]["leaves"] += 1
    return True


@inline
def leaf_visit(tree: Tree, slot: int) -> tuple[int, Any]:
    """The action and the reward of a leaf's one visit."""
    payload = index(tree.slots[slot]) >> PAYLOAD_SHIFT
    return payload // REWARD_CODES, tree.rewards[payload % REWARD_CODES]


@inline
def child_slot(tree: Tree, node: int, symbol: int, make: bool) -> int:
    """The slot of a node's child by the pair `action * responses + response`.

    With a wide alphabet there may be none yet: it is made if `make`, and otherwise is `NO_SLOT`.
    """
    symbols = size(tree.actions) * size(tree.responses)
    if symbols <= MAX_DENSE_SYMBOLS:
        return node * symbols + symbol
    block = _block(tree, tree.first_blocks, node, make)
    largest = symbols - 1
    while block and largest >= RADIX:
        block = _block(tree, tree.slots, block + symbol % RADIX, make)
        symbol, largest = symbol // RADIX, largest // RADIX
    return block + symbol if block else NO_SLOT


@inline
def _block(tree: Tree, links: np.ndarray, position: int, make: bool) -> int:
    """Where the block of slots that a link points to starts."""
    if make and links[position] == 0:
        cursor = tree.cursor[0]
        if (cursor["blocks"] + 2) * RADIX > len(tree.slots):
            raise TreeFullError
        cursor["blocks"] += 1
        links[position] = cursor["blocks"] * RADIX
    return index(links[position])


@inline
def extend_phrase(tree: Tree, action: int, response: int, reward: Any) -> bool:
    """Take a step from the current context, which is no leaf. Say whether that was unseen."""
    node = record_step(tree, action, response, reward)
    if node != 0:
        descend(tree, node, action, response)
    return node == 0


@inline
def record_step(tree: Tree, action: int, response: int, reward: Any) -> int:
    """Add a step to the path. Return the node of its context."""
    cursor = tree.cursor[0]
    slot, depth = index(cursor["slot"]), index(cursor["depth"])
    node = node_at(tree, slot)
    step = tree.path[depth]
    step["slot"], step["action"], step["response"], step["reward"] = slot, action, response, reward
    cursor["depth"] = depth + 1
    return node


@inline
def descend(tree: Tree, node: int, action: int, response: int) -> None:
    """Make a node's child the current context."""
    child = child_slot(tree, node, action * size(tree.responses) + response, True)
    tree.cursor[0]["slot"] = child
    prefetch(tree.slots, child)
    prefetch_briefly(tree.pairs, node * size(tree.actions))  # wanted for the update
    prefetch_briefly(tree.pairs, (node + 1) * size(tree.actions))


@inline
def prefetch_children(tree: Tree, slot: int) -> None:
    """Start to load a node's children, so that the wait overlaps the choice among them."""
    symbols = size(tree.actions) * size(tree.responses)
    prefetch(tree.slots, node_at(tree, slot) * symbols)
    prefetch(tree.slots, (node_at(tree, slot) + 1) * symbols - 1)


@inline
def slot_below(tree: Tree, slot: int, action: int, response: int) -> int:
    """The slot of a context's child, or `NO_SLOT` if it has none yet. Nothing changes."""
    if slot == NO_SLOT or tree.slots[slot] == 0 or is_leaf(tree, slot):
        return NO_SLOT
    return child_slot(tree, node_at(tree, slot), action * size(tree.responses) + response, False)


@inline
def uncertainty(tree: Tree, depth: int, visits: Any) -> float:
    """A step's term of U: n^(−1/2) if its context is valid, where n counts the step itself."""
    return (depth >= tree.cursor[0]["order"]) / math.sqrt(visits)


@inline
def next_phrase(tree: Tree, gain: float) -> None:
    """Line 19. `gain` is what the finished phrase adds to U."""
    cursor = tree.cursor[0]
    cursor["U"] += gain
    cursor["phrases"] += 1
    cursor["invalid"] += invalid_in_phrase(cursor)
    cursor["slot"], cursor["early_gain"] = ROOT, 0
    cursor["depth"] = cursor["start"] = cursor["early"] = 0


@inline
def invalid_in_phrase(cursor: Any) -> int:
    return max(0, min(cursor["depth"], cursor["order"]) - cursor["start"])
