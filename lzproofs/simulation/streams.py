"""`measure`: phrases and U of any logged stream, whoever played it."""

import os
from collections.abc import Iterable
from decimal import Decimal
from operator import mul
from pathlib import Path
from typing import Any

import numpy as np

from lzproofs.agents import Task, setup
from lzproofs.agents import tree as trees
from lzproofs.agents.tree_measures import measures
from lzproofs.errors import InputError
from lzproofs.files import labels
from lzproofs.files.numbers import whole_number
from lzproofs.files.tables import open_table
from lzproofs.hints import borrowed, index, size
from lzproofs.jit import inline, kernel
from lzproofs.machine import free_memory
from lzproofs.simulation.results import Checkpoint, Measurement, checkpoint_times

MAX_LABELS = 2**16
STEPS_AT_ONCE = 2**22  # Ctrl-C is heard between calls of compiled code


def measure(
    stream: str | os.PathLike[str] | Iterable[tuple[Any, Any]], order: Any, case: str | None = None
) -> Measurement:
    """Parse a CSV file with the columns `action` and `response`, or a sequence of such pairs.

    Steps count towards U once their context holds `order` pairs. If labels differ only in letter
    case, spacing or a number's form, `case` must say whether to "ignore" that or to "keep" them.
    """
    case = labels.case_rule(case)
    order = whole_number(order, "the order", 0, setup.MAX_STEPS)
    if isinstance(stream, str | os.PathLike):
        name = str(stream)
        pairs, codes = open_table(Path(stream), ("action", "response")).coded_rows()
    else:
        name = "the stream"
        pairs, codes = _coded(stream)
    if not len(codes):
        raise InputError(f"{name} has no steps")
    if _ends_in_totals(pairs, np.asarray(codes)):
        last = ", ".join(map(str, pairs[-1]))
        raise InputError(f"{name}: the last row ({last}) looks like totals, not a step; delete it")
    (actions, action_codes), (responses, response_codes) = (
        _alphabet([pair[side] for pair in pairs], f"{name}: the {what}", case)
        for side, what in enumerate(("actions", "responses"))
    )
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


def _coded(stream: Any) -> tuple[list[tuple[Any, ...]], Any]:
    """The distinct pairs, and each step's place among them."""
    places: dict[tuple[Any, ...], int] = {}
    try:
        steps = stream.tolist() if isinstance(stream, np.ndarray) else stream
        if hasattr(stream, "columns"):  # a DataFrame, which would iterate over its headings
            steps = zip(stream["action"], stream["response"], strict=True)
        codes = np.fromiter((places.setdefault((a, x), len(places)) for a, x, *_ in steps), int)
    except (TypeError, ValueError, KeyError):
        raise InputError("each step of a stream must be a pair (action, response)") from None
    if any(symbol is None or symbol != symbol for pair in places for symbol in pair):
        raise InputError("a step of the stream has no action or no response")
    return list(places), codes


def _ends_in_totals(pairs: list[tuple[Any, ...]], codes: np.ndarray) -> bool:
    """Whatever its heading, or with none: two new numbers that count or add up their columns."""
    if len(codes) < 3 or len(pairs) < 2 or codes[:-1].max() == len(pairs) - 1:
        return False
    return all(_is_total([str(pair[side]) for pair in pairs], codes[:-1]) for side in (0, 1))


def _is_total(symbols: list[str], steps: np.ndarray) -> bool:
    *earlier, last = symbols
    if last in earlier or not isinstance(total := labels.spelling(last), Decimal):
        return False
    values = [labels.spelling(symbol) for symbol in earlier]
    numbers = [value for value in values if isinstance(value, Decimal)]
    if len(numbers) < len(values):
        return not numbers and total == len(steps)
    added = sum(map(mul, numbers, np.bincount(steps).tolist()))
    return total in (len(steps), added) and total > max(numbers) + 1  # else it's the next label


def _alphabet(symbols: list[Any], what: str, case: str | None) -> tuple[list[str], np.ndarray]:
    named = {symbol: str(symbol) for symbol in dict.fromkeys(symbols)}  # 1 and 1.0 are one key
    names = list(dict.fromkeys(named.values()))
    if case is None:
        labels.refuse_twins(what, labels.twins(names))
    if case != "keep":
        labels.note_twins(what, labels.padded_twins(names))
    usual = dict(
        zip(names, labels.usual_spellings(names) if case == "ignore" else names, strict=True)
    )
    places = {name: place for place, name in enumerate(dict.fromkeys(usual.values()))}
    if len(places) > MAX_LABELS:
        raise InputError(f"{what} have {len(places):,} labels; the limit is {MAX_LABELS:,}")
    return list(places), np.array([places[usual[named[s]]] for s in symbols], np.uint16)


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
