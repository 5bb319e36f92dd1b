"""Playing a study's runs on a Dask cluster.

Environments and agents' code go out in messages and runs come back in them, so the workers share
no disk with us. Nothing is scattered, so the scheduler can redo all that a lost worker held.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from lzproofs.environments import World
from lzproofs.errors import InputError, note
from lzproofs.files.output import write_text
from lzproofs.machine import free_memory
from lzproofs.simulation.results import Run
from lzproofs.simulation.runs import MEMORY_SHARE
from lzproofs.simulation.sweep.local import STEPS_PER_PIECE, Deliver, Pool, Work, describe
from lzproofs.simulation.sweep.setups import Entrant, Setup, digest

CONNECT_SECONDS = 10
WATCH_SECONDS = 2
MAX_SEEDS_PER_TASK = 100
WORKER_MEMORY_SHARE = 0.7  # Dask pauses a worker at 80% of its limit


@contextmanager
def connected(scheduler: Any) -> Iterator[Any]:
    """A client for an address or a cluster. The user's own client is used as it is."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError("a scheduler needs Dask: pip install 'lzproofs[dask]'") from None
    if isinstance(scheduler, Client):
        yield scheduler
        return
    if not str(scheduler).strip():
        raise InputError("the scheduler's address is empty")
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"cannot reach the scheduler {scheduler}: {describe(error)}") from None
    with client:
        yield client


def play_on(client: Any, work: Work, deliver: Deliver, tick: Callable[[int], None]) -> None:
    from distributed.client import FutureCancelledError

    idle = _note_if_empty(client, told=False)
    threads = max(1, sum(client.nthreads().values()))
    worlds: dict[int, Any] = {}
    tasks: dict[Any, tuple[Setup, Sequence[int]]] = {}
    try:
        for setup, seeds in work:
            world, entrant = setup.job.world, setup.entrant
            if id(world) not in worlds:  # each is sent once
                worlds[id(world)] = client.submit(_held, world, pure=False)
            code = entrant.code, entrant.imported
            job = entrant.label, code, tuple(setup.given.items()), setup.steps, setup.key
            lanes = setup.job.agent.max_lanes if setup.job.task.specialise else 1
            most = max(lanes, min(MAX_SEEDS_PER_TASK, STEPS_PER_PIECE // setup.steps))
            count = min(most, math.ceil(len(seeds) / threads))
            for start in range(0, len(seeds), count):
                some = seeds[start : start + count]
                tasks[client.submit(_play, worlds[id(world)], some, *job, pure=False)] = setup, some
        ended: SimpleQueue[Any] = SimpleQueue()
        for future in tasks:
            future.add_done_callback(ended.put)
        while tasks:
            try:
                future = ended.get(timeout=WATCH_SECONDS)
            except Empty:
                if client.status == "closed":
                    raise InputError("lost the scheduler; the finished runs are stored") from None
                with suppress(OSError):  # a lost scheduler fails the tasks themselves
                    idle = client.status == "running" and _note_if_empty(client, told=idle)
                continue
            setup, seeds = tasks.pop(future)
            try:
                outcomes = future.result()
            except (Exception, FutureCancelledError) as error:
                outcomes = dict.fromkeys(seeds, describe(error))
            future.release()
            for seed, outcome in outcomes.items():
                deliver(setup, seed, outcome)
            tick(0)
    finally:
        if client.status == "running":
            client.cancel([*tasks, *worlds.values()])


def _note_if_empty(client: Any, told: bool) -> bool:
    """Whether the cluster has no workers. It may be about to get some, so that is no error."""
    empty = not client.nthreads()
    if empty and not told:
        address = client.scheduler.address
        note(f"the cluster has no workers; waiting for one. To add one: dask worker {address}")
    return empty


def _held(world: World) -> World:
    return world


def _play(
    world: World, seeds: Sequence[int], agent: str, code: Any, given: Any, steps: int, key: str
) -> dict[int, Run | str]:
    """On a worker: each seed's run, or why it failed."""
    from distributed import get_worker
    from distributed.worker import thread_state

    worker = get_worker()
    folder, task = Path(worker.local_directory), thread_state.key
    source, imported = code
    if source:
        folder /= digest(repr(code).encode())
        for name, text in [(agent := "the-agent.py", source), *imported]:
            write_text(folder / name, text)
    setup = Setup.prepared(world.name, world, Entrant.find(agent, folder), dict(given), steps)
    if setup.key != key:
        raise InputError(
            "the worker's lzproofs, or a value that the agent reads, differs from ours"
        )

    def end_if_cancelled(steps: int) -> None:
        if getattr(worker.state.tasks.get(task), "state", "cancelled") == "cancelled":
            raise InputError("the run was cancelled")

    limit = WORKER_MEMORY_SHARE * (worker.memory_manager.memory_limit or math.inf)
    memory = int(min(limit, MEMORY_SHARE * free_memory()) / worker.state.nthreads)
    outcomes: dict[int, Run | str] = {}
    pool = Pool(1, memory, lambda _, seed, outcome: outcomes.update({seed: outcome}))
    pool.play([(setup, seeds)], end_if_cancelled)
    return outcomes
