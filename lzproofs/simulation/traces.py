"""A run's steps, written as CSV while it goes."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from lzproofs.environments.dynamics import Dynamics
from lzproofs.environments.world import World
from lzproofs.files.output import replacing
from lzproofs.hints import size
from lzproofs.simulation.logs.moves import can_be_read_back


@contextmanager
def trace_writer(
    path: Path, world: World, dynamics: Dynamics
) -> Iterator[Callable[[np.ndarray], None]]:
    """Give a function that appends outcomes to the trace. The file appears once it is whole."""
    actions, responses = _cells(world.actions), _cells(world.responses)
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8") as file:

        def write(outcomes: np.ndarray) -> None:
            seen = np.flatnonzero(np.bincount(outcomes))
            rows = np.searchsorted(dynamics.row_starts, seen, side="right") - 1
            columns = (
                rows % size(dynamics.actions),
                dynamics.responses[seen],
                dynamics.rewards[seen],
            )
            lines = np.empty(len(dynamics.rewards), object)
            cells = zip(*(column.tolist() for column in columns), strict=True)
            lines[seen] = [f"{actions[a]},{responses[x]},{reward}\n" for a, x, reward in cells]
            file.write("".join(lines[outcomes].tolist()))

        file.write("action,response,reward\n")
        yield write


def _cells(names: Sequence[str]) -> Sequence[object]:
    """The names, or their numbers if `measure` would not read each name as a move of its own."""
    if not can_be_read_back(names):
        return range(len(names))
    return [f'"{name}"' if "," in name else name for name in names]
