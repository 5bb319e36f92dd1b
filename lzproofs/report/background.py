"""Work that goes on beside the caller's own."""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import contextmanager
from threading import Event
from typing import TypeVar

from lzproofs.simulation.runs import Progress

T = TypeVar("T")
TICK_SECONDS = 0.1


@contextmanager
def in_background(work: Callable[[Progress], T]) -> Iterator[Callable[[Progress], T]]:
    """Start the work, and give a function that waits for its result.

    On leaving the block, unfinished work is stopped when it next tells its progress.
    """
    left, told = Event(), [0.0, 1.0]

    def note(done: float, total: float) -> None:
        if left.is_set():
            raise CancelledError
        told[:] = done, total

    def result(progress: Progress) -> T:
        while wait([future], TICK_SECONDS).not_done:
            progress(*told)
        return future.result()

    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(work, note)
        try:
            yield result
        finally:
            left.set()
