"""A worker's time limit: the CPU time of its threads and children, with a wall-clock backstop."""

from contextlib import suppress
from time import monotonic

import psutil

GRACE_SECONDS = 0.3  # for a check that stops itself at the limit to say what it found
PATIENCE_SECONDS = 10  # beyond its limit, that a claim may sleep or wait at a stretch
LEAST_SHARE = 0.01  # of a worker's fair share of a core; with less, it counts as waiting
IMPORT_SECONDS = 30  # the most that a claim's imports may take off the clock
CENSUS_SECONDS = 1  # between searches for children, each of which reads the whole process table


class Allowance:
    """So many seconds of CPU time, from now on."""

    def __init__(self, pid: int, seconds: float) -> None:
        self.pid, self.seconds = pid, seconds
        self._family: list[psutil.Process] = []
        self._next_census = self._waiting_since = monotonic()
        self._at_start = self._total()
        self._spent = self._spent_before_waiting = 0.0
        self.importing, self.imports = False, 0.0

    @property
    def used(self) -> float:
        excused = IMPORT_SECONDS if self.importing else min(self.imports, IMPORT_SECONDS)
        return max(0.0, self._spent - excused)

    def overrun(self, crowding: float) -> str | None:
        """Why the worker must be stopped, if it must. `crowding` counts the workers to a core."""
        self._spent = max(self._spent, self._total() - self._at_start)
        if self.used > self.seconds + GRACE_SECONDS:
            return f"stopped at the time limit of {self.seconds:g} s"
        patience = self.seconds + PATIENCE_SECONDS
        if self._spent - self._spent_before_waiting > patience * LEAST_SHARE / max(1, crowding):
            self._waiting_since, self._spent_before_waiting = monotonic(), self._spent
        if monotonic() - self._waiting_since > patience:
            return f"stopped after {patience:g} s of waiting, which is past the time limit"
        return None

    def _total(self) -> float:
        if monotonic() >= self._next_census:
            self._next_census = monotonic() + CENSUS_SECONDS
            with suppress(psutil.Error):
                worker = psutil.Process(self.pid)
                self._family = [worker, *worker.children(recursive=True)]
        total = 0.0
        for process in self._family:  # parents first, so a child that ends isn't counted twice
            with suppress(psutil.Error):
                times = process.cpu_times()
                total += times.user + times.system + times.children_user + times.children_system
        return total
