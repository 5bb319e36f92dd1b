"""`measure`: phrases and U of any logged stream, whoever played it."""

import os
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from lzproofs.agents import Task, setup
from lzproofs.agents import tree as trees
from lzproofs.agents.tree_measures import measures
from lzproofs.errors import InputError
from lzproofs.files.labels import case_rule
from lzproofs.files.numbers import whole_number
from lzproofs.hints import size
from lzproofs.machine import free_memory
from lzproofs.simulation.logs import Layout, Log, Stream, read_log
from lzproofs.simulation.measurements import COMPARED, LZ78, Measurement, Measurements
from lzproofs.simulation.parsing import lz78_phrases, parse, parse_each
from lzproofs.simulation.results import Checkpoint, checkpoint_times

STEPS_AT_ONCE = 2**22  # Ctrl-C is heard between calls of compiled code
USUAL_SHUFFLES, MAX_SHUFFLES = 20, 10**6
USUAL_SHUFFLED_STEPS = 2 * 10**6  # a longer stream varies less, and gets fewer shuffles


def measure(
    stream: str | os.PathLike[str] | Iterable[Any],
    order: Any,
    case: str | None = None,
    *,
    action: str | None = None,
    response: str | None = None,
    by: str | Iterable[str] | None = None,
    round: str | None = None,
    missed: str | Iterable[Any] | None = None,
    shuffles: Any = None,
    seed: Any = 0,
    progress: Callable[[float, float], None] | None = None,
) -> Measurement | Measurements:
    """Parse a log: a file, a DataFrame, or a sequence of moves or of (action, response) pairs.

    Steps count towards U once their context holds `order` pairs. `action`, `response` and `round`
    name columns, and the last two may be "none". With `by`, the rows that agree in those columns
    are a stream of their own. A round is left out if a move is blank, NA or one of `missed`. If
    labels differ only in letter case, spacing or a number's form, `case` must say whether to
    "ignore" that or to "keep" them. Each stream is compared with `shuffles` random orders of its
    steps, drawn from `seed`. `progress` is given (done, total).
    """
    order, seed = whole_number(order, "the order", 0, setup.MAX_STEPS), setup.seed_number(seed)
    if shuffles is not None:
        shuffles = whole_number(shuffles, "shuffles", 0, MAX_SHUFFLES)
    columns = (None if name is None else str(name) for name in (action, response, round))
    action, response, round = columns
    layout = Layout(action, response, _texts(by), round, _texts(missed), case_rule(case))
    log = read_log(stream, layout)
    memory, results = free_memory(), []
    for each in log.streams:
        try:
            results.append(_measured(log, each, order, shuffles, seed, memory))
        except trees.TreeFullError:
            raise InputError(f"{log.name}: its parsing tree doesn't fit in memory") from None
        if progress:
            progress(each.steps.stop, len(log.actions.codes))
    return Measurements(order, results) if layout.by else results[0]


def _texts(given: Any) -> list[str]:
    several = isinstance(given, Iterable) and not isinstance(given, str)
    return [] if given is None else list(map(str, given if several else [given]))


def _measured(
    log: Log, stream: Stream, order: int, shuffles: int | None, seed: int, memory: int
) -> Measurement:
    actions, responses = (side.codes[stream.steps] for side in (log.actions, log.responses))
    steps, width = len(actions), len(log.responses.labels) or 1
    sizes: dict[str, Any] = {"actions": len(log.actions.labels), "responses": width}
    tree = trees.new_tree(Task(**sizes, steps=steps, order=order, max_bytes=memory))
    symbols = actions.astype(np.uint32) * width + responses.astype(np.uint32)
    times = checkpoint_times(steps)
    [standard] = lz78_phrases(symbols[None], sizes["actions"] * width, times).tolist()
    checkpoints = []
    for last, time, phrases in zip([0, *times], times, standard, strict=False):
        for start in range(last, time, STEPS_AT_ONCE):
            part = slice(start, min(time, start + STEPS_AT_ONCE))
            parse(tree, actions[part], responses[part])
        checkpoints.append(Checkpoint(time, **measures(tree), own={LZ78: phrases}))
    if shuffles is None:
        shuffles = max(1, min(USUAL_SHUFFLES, USUAL_SHUFFLED_STEPS // steps))
    shuffled = _shuffled(tree, symbols, shuffles, seed) if shuffles else None
    played = [
        [labels[code] for code in np.flatnonzero(np.bincount(codes)).tolist()] if labels else []
        for labels, codes in ((log.actions.labels, actions), (log.responses.labels, responses))
    ]
    return Measurement(order, played[0], played[1], checkpoints, stream.missed, shuffled, stream.by)


def _shuffled(tree: trees.Tree, symbols: np.ndarray, shuffles: int, seed: int) -> dict[str, Any]:
    """Means and standard deviations over random orders of the steps, each pair kept together."""
    random, steps, parts = np.random.default_rng(seed), len(symbols), []
    actions, width = size(tree.actions), size(tree.responses)
    at_once = max(1, STEPS_AT_ONCE // steps)
    for done in range(0, shuffles, at_once):
        orders = np.tile(symbols, (min(at_once, shuffles - done), 1))
        random.permuted(orders, axis=1, out=orders)
        thesis = parse_each(tree, *(side.view(np.int32) for side in np.divmod(orders, width)))
        standard = lz78_phrases(orders, actions * width, [steps])
        parts.append(np.hstack([thesis[:, :1], standard, thesis[:, 1:]]))
    figures = np.vstack(parts)
    means = dict(zip(COMPARED, figures.mean(axis=0).tolist(), strict=True))
    spread = figures.std(axis=0, ddof=1).tolist() if shuffles > 1 else [None] * len(COMPARED)
    return means | {
        "sd": dict(zip(COMPARED, spread, strict=True)),
        "shuffles": shuffles,
        "seed": seed,
    }
