"""The thread scheduler of `run` and `sweep`, which reports progress and stops on Ctrl-C.

Compiled code releases the GIL, so the workers are threads. It also ignores Ctrl-C, so the calling
thread only watches, and tells the batches to stop.
"""

import threading
from collections.abc import Callable
from queue import Empty, SimpleQueue

from lzproofs.simulation.batch import Batch

POLL_SECONDS = 0.1
STOP_SECONDS = 0.5


class Scheduler:
    """Runs tasks on threads, each of which holds some of the `slots`. Use it in a `with` block.

    Now and then `tick` is given the steps that the unfinished batches have taken.
    """

    def __init__(self, slots: int, tick: Callable[[int], None]) -> None:
        self._slots, self._tick = slots, tick
        self._held: dict[threading.Thread, int] = {}
        self._ended: SimpleQueue[tuple[threading.Thread, BaseException | None]] = SimpleQueue()
        self._batches: set[Batch] = set()
        self._stopping = False

    def start(self, task: Callable[[], None], slots: int = 1) -> None:
        """Start `task` as soon as there is room for it."""
        while sum(self._held.values()) + slots > self._slots:
            self.wait()
        thread = threading.Thread(target=self._work, args=[task], daemon=True)
        self._held[thread] = slots
        thread.start()

    def finish(self, batch: Batch) -> None:
        """For tasks: play `batch` to its end, unless the scheduler is stopped first."""
        self._batches.add(batch)
        try:
            if not self._stopping:
                batch.finish()
        finally:
            self._batches.remove(batch)

    @property
    def busy(self) -> bool:
        return bool(self._held)

    def wait(self) -> None:
        """Wait a moment for a task to end. An error that ended one is raised here."""
        try:
            thread, error = self._ended.get(timeout=POLL_SECONDS)
        except Empty:
            pass
        else:
            del self._held[thread]
            if error:
                raise error
        self._tick(sum(batch.t * len(batch.runs) for batch in self._batches.copy()))

    def __enter__(self) -> "Scheduler":
        return self

    def __exit__(self, *exception: object) -> None:
        self._stopping = True
        for batch in self._batches.copy():
            batch.stop()
        for thread in filter(threading.Thread.is_alive, self._held):
            thread.join(STOP_SECONDS / self._slots)

    def _work(self, task: Callable[[], None]) -> None:
        failure = None
        try:
            task()
        except BaseException as error:
            failure = error
        self._ended.put((threading.current_thread(), failure))
