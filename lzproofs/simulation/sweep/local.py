"""Playing a study's runs on this machine's cores, within its memory.

The memory is cut into one share for each worker. A batch holds as many shares as it needs, so
large runs go fewer at a time.
"""

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from lzproofs.errors import InputError
from lzproofs.simulation.batch import Batch
from lzproofs.simulation.footprint import bytes_per_run
from lzproofs.simulation.results import Run
from lzproofs.simulation.scheduler import Scheduler
from lzproofs.simulation.sweep.setups import Setup

TINY_RUN = 10**4  # up to here the time goes to Python, and a second thread only gets in the way
STEPS_PER_PIECE = 10**6  # short runs share a thread's start, or a message to a cluster
HEADROOM = 0.9  # of a share, what a run's forecast may fill

Work = Sequence[tuple[Setup, Sequence[int]]]  # the seeds that each setup still needs
Deliver = Callable[[Setup, int, Run | str], None]  # is given a seed's run, or why it failed


@dataclass
class Piece:
    """Seeds that one thread plays, `lanes` at a time."""

    setup: Setup
    seeds: Sequence[int]
    lanes: int
    shares: int


class Pool:
    def __init__(self, workers: int, memory: int, deliver: Deliver) -> None:
        self.workers, self.share, self.deliver = workers, memory // workers, deliver
        self._again: deque[Piece] = deque()

    def play(self, work: Work, tick: Callable[[int], None] = lambda steps: None) -> None:
        """Play all of `work`. Now and then `tick` is given the steps of the unfinished runs."""
        with Scheduler(self.workers, tick) as scheduler:
            for piece in (piece for each in work for piece in self._pieces(*each)):
                scheduler.start(partial(self._play, scheduler, piece), piece.shares)
            while scheduler.busy or self._again:
                if self._again:
                    piece = self._again.popleft()
                    scheduler.start(partial(self._play, scheduler, piece), piece.shares)
                else:
                    scheduler.wait()

    def _pieces(self, setup: Setup, seeds: Sequence[int]) -> Iterator[Piece]:
        if setup.steps <= TINY_RUN:
            yield Piece(setup, seeds, 1, self.workers)
            return
        job, each = setup.job, math.ceil(len(seeds) / self.workers)
        lanes = min(job.agent.max_lanes, each) if job.task.specialise else 1
        while seeds:  # a seed that fails to start, or cannot fit, says nothing of the next
            task = replace(job.task, seed=seeds[0], max_bytes=self.share * self.workers)
            try:
                need = bytes_per_run(replace(job, task=task), HEADROOM * self.share / lanes)
                break
            except (Exception, SystemExit) as error:
                self.deliver(setup, seeds[0], describe(error))
                seeds = seeds[1:]
        else:
            return
        need = max(1, need) / HEADROOM
        # Each number of lanes is compiled apart, so only powers of two are used.
        lanes = 2 ** int(math.log2(max(1, min(lanes, self.share / need))))
        shares = min(self.workers, math.ceil(need / self.share))
        count = max(lanes, min(each, STEPS_PER_PIECE // setup.steps))
        whole = len(seeds) - len(seeds) % lanes
        for start in range(0, whole, count):
            yield Piece(setup, seeds[start : min(whole, start + count)], lanes, shares)
        if whole < len(seeds):
            yield from self._pieces(setup, seeds[whole:])

    def _play(self, scheduler: Scheduler, piece: Piece) -> None:
        for start in range(0, len(piece.seeds), piece.lanes):
            self._play_batch(scheduler, piece, piece.seeds[start : start + piece.lanes])

    def _play_batch(self, scheduler: Scheduler, piece: Piece, seeds: Sequence[int]) -> None:
        setup, runs = piece.setup, list(map(Run, seeds))
        task = replace(setup.job.task, max_bytes=self.share * piece.shares // piece.lanes)
        batch = Batch(replace(setup.job, task=task), runs)
        try:
            scheduler.finish(batch)
        except (Exception, SystemExit) as error:
            # A run isn't blamed for its neighbour, nor for having had only part of the memory.
            shares = self.workers if isinstance(error, MemoryError) else piece.shares
            if len(seeds) > 1 or shares > piece.shares:
                self._again.extend(Piece(setup, [seed], 1, shares) for seed in seeds)
            else:
                self.deliver(setup, seeds[0], describe(error))
            return
        for run in runs:
            if run.checkpoints and run.last.t == setup.steps:
                self.deliver(setup, run.seed, run)


def describe(error: BaseException) -> str:
    message = " ".join(str(error).split())[:300]
    if isinstance(error, InputError):
        return message
    return f"{type(error).__name__}{': ' * bool(message)}{message}"
