"""`measure`: phrases and U of any logged stream, whoever played it."""

import os
from collections.abc import Iterable
from typing import Any

import numpy as np

from lzproofs.agents import Task, setup
from lzproofs.agents import tree as trees
from lzproofs.agents.tree_measures import measures
from lzproofs.errors import InputError
from lzproofs.files.numbers import whole_number
from lzproofs.hints import borrowed, index, size
from lzproofs.jit import inline, kernel
from lzproofs.machine import free_memory
from lzproofs.simulation.logs import read_log
from lzproofs.simulation.results import Checkpoint, Measurement, checkpoint_times

STEPS_AT_ONCE = 2**22  # Ctrl-C is heard between calls of compiled code


def measure(
    stream: str | os.PathLike[str] | Iterable[tuple[Any, Any]], order: Any, case: str | None = None
) -> Measurement:
    """Parse a CSV file with the columns `action` and `response`, or a sequence of such pairs.

    Steps count towards U once their context holds `order` pairs. If labels differ only in letter
    case, spacing or a number's form, `case` must say whether to "ignore" that or to "keep" them.
    """
    order = whole_number(order, "the order", 0, setup.MAX_STEPS)
    name, actions, responses, action_codes, response_codes, codes = read_log(stream, case)
    sizes: dict[str, Any] = {"actions": len(actions), "responses": len(responses)}
    tree = trees.new_tree(Task(**sizes, steps=len(codes), order=order, max_bytes=free_memory()))
    checkpoints, t = [], 0
    for time in checkpoint_times(len(codes)):
        while t < time:
            part = np.asarray(codes[t : min(time, t + STEPS_AT_ONCE)])
            try:
                _parse(tree, action_codes[part], response_codes[part])
            except trees.TreeFullError:
                raise InputError(f"{name}: its parsing tree doesn't fit in memory") from None
            t += len(part)
        checkpoints.append(Checkpoint(t, **measures(tree)))
    return Measurement(order, actions, responses, checkpoints)


@kernel
def _parse(tree: trees.Tree, actions: np.ndarray, responses: np.ndarray) -> None:
    tree = borrowed(tree)
    for t in range(len(actions)):
        slot = index(tree.cursor[0]["slot"])
        if trees.is_leaf(tree, slot):
            _first_visit(tree, slot, trees.leaf_visit(tree, slot)[0])
        if trees.extend_phrase(tree, index(actions[t]), index(responses[t]), 0.0):
            last = index(tree.cursor[0]["depth"]) - 1
            if not trees.add_leaf(tree, slot, index(actions[t]), 0.0):
                _first_visit(tree, slot, index(actions[t]))
            gain = 0.0
            for depth in range(last):
                step = tree.path[depth]
                gain += trees.uncertainty(tree, depth, _count(tree, step["slot"], step["action"]))
            trees.next_phrase(tree, gain + trees.uncertainty(tree, last, 1))


@inline
def _first_visit(tree: trees.Tree, slot: int, action: int) -> None:
    trees.add_node(tree, slot)
    _count(tree, slot, action)


@inline
def _count(tree: trees.Tree, slot: int, action: int) -> int:
    pair = tree.pairs[trees.node_at(tree, slot) * size(tree.actions) + action]
    pair["visits"] += 1
    return index(pair["visits"])
