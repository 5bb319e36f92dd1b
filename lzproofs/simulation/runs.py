"""`run`: one agent in one environment, for several seeds, on all cores."""

import math
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from lzproofs.agents import Agent, load_agent, setup
from lzproofs.agents.tree import TreeFullError
from lzproofs.environments import load_environment
from lzproofs.errors import InputError
from lzproofs.files.numbers import whole_number
from lzproofs.files.output import spare_inputs
from lzproofs.hints import constant, size
from lzproofs.machine import cores, free_memory
from lzproofs.simulation.batch import Batch, Job
from lzproofs.simulation.footprint import bytes_per_run
from lzproofs.simulation.results import Run, Runs, checkpoint_times
from lzproofs.simulation.scheduler import Scheduler
from lzproofs.simulation.traces import trace_writer

MAX_SEEDS = 10**5
LONG_RUN = 10**7  # from here, compiling for the alphabets and interleaving repay their cost
MEMORY_SHARE = 0.9

Progress = Callable[[float, float], None]


class Interrupted(KeyboardInterrupt):
    """Ctrl-C ended a simulation. `runs` has the checkpoints that it reached."""

    def __init__(self, runs: Runs) -> None:
        super().__init__("the checkpoints reached are in this exception's `runs`")
        self.runs = runs


class OutOfMemoryError(InputError):
    """A parsing tree outgrew its forecast. `runs` has the checkpoints that were reached."""

    runs: Runs


def run(
    environment: Any,
    agent: str | Path | Agent = "lz-q",
    *,
    steps: Any,
    seeds: Any = 1,
    seed: Any = 0,
    order: Any = None,
    workers: Any = None,
    checkpoints: Iterable[int] | None = None,
    trace: str | os.PathLike[str] | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> Runs:
    """Run an agent for `steps` steps with each of `seeds` seeds, the first of which is `seed`.

    Other keywords are the agent's settings. An agent that needs a state is given the true one,
    or the last `order` pairs. `checkpoints` replaces the log-spaced times; the last step is always
    one. `trace` is a CSV file for the steps of a single run. `progress` is given (done, total).
    """
    first, count = setup.seed_number(seed), whole_number(seeds, "seeds", 1, MAX_SEEDS)
    workers = cores() if workers is None else whole_number(workers, "workers", 1)
    if trace is not None and count > 1:
        raise InputError(f"a trace holds one run, not {count}; choose it with the seed")
    if trace is not None:
        spare_inputs(trace, environment, agent)
    job = prepare(environment, agent, steps, order, checkpoints, settings)
    world, runs = job.world, [Run(first + offset) for offset in range(count)]
    shown = job.settings if order is None else job.settings | {"order": job.task.state_order}
    result = Runs(world.name, job.agent.name, job.task.steps, shown, world.gain, world.span, runs)
    try:
        with ExitStack() as stack:
            if trace is not None:
                record = stack.enter_context(trace_writer(Path(trace), world, job.dynamics))
                job = replace(job, record=record)
            _finish(*_batches(job, runs, workers), progress)
    except KeyboardInterrupt:
        raise Interrupted(result) from None
    except TreeFullError:
        error = OutOfMemoryError(f"the parsing tree filled the memory before step {steps}")
        error.runs = result
        raise error from None
    return result


def prepare(
    environment: Any,
    agent: str | Path | Agent,
    steps: Any,
    order: Any = None,
    checkpoints: Iterable[int] | None = None,
    settings: dict[str, Any] | None = None,
) -> Job:
    """Check all that a run is given, and fill in the defaults."""
    steps, agent, world = setup.step_count(steps), load_agent(agent), load_environment(environment)
    times = checkpoint_times(steps)
    if checkpoints is not None:
        times = sorted({steps, *(whole_number(t, "a checkpoint", 1, steps) for t in checkpoints)})
    long = steps >= LONG_RUN and agent.max_lanes > 1  # no other agent gains enough
    memory = int(MEMORY_SHARE * free_memory())
    task = setup.task_in(world, agent, steps, order, specialise=long, max_bytes=memory)
    given = {name: value for name, value in (settings or {}).items() if value is not None}
    dynamics = world.dynamics
    if long and 0 < size(dynamics.width) <= 4 and task.actions <= 4:
        dynamics = dynamics._replace(actions=constant(task.actions), width=constant(task.responses))
    world.gain  # noqa: B018 (regret needs it, so an environment without one is refused now)
    return Job(world, dynamics, agent, task, agent.settings(task, given), times)


def _batches(job: Job, runs: Sequence[Run], workers: int) -> tuple[list[Batch], int]:
    """Split the runs among threads, with no more going at once than the memory holds."""
    memory = job.task.max_bytes
    lanes = job.agent.max_lanes if job.task.specialise else 1
    wanted = min(len(runs), workers * lanes)
    at_once = max(1, min(wanted, int(memory // max(1, bytes_per_run(job, 0.9 * memory / wanted)))))
    workers = min(workers, at_once)
    # Each number of lanes is compiled apart, so only powers of two are used.
    lanes = 2 ** int(math.log2(at_once // workers))
    job = replace(job, task=replace(job.task, max_bytes=memory // (workers * lanes)))
    batches: list[Batch] = []
    done = 0
    while done < len(runs):
        if len(batches) % workers == 0:
            while lanes > 1 and len(runs) - done < workers * lanes:
                lanes //= 2
        width = lanes if done + lanes <= len(runs) else 1
        batches.append(Batch(job, runs[done : done + width]))
        done += width
    return batches, workers


def _finish(batches: Sequence[Batch], workers: int, progress: Progress | None) -> None:
    total = sum(len(batch.runs) for batch in batches) * batches[0].job.task.steps
    batches[0].start()  # compiles here, where Ctrl-C is heard
    waiting = iter(batches)

    def work() -> None:
        for batch in waiting:
            scheduler.finish(batch)

    def tick(_: int) -> None:
        if progress:
            progress(sum(batch.t * len(batch.runs) for batch in batches), total)

    with Scheduler(workers, tick) as scheduler:
        for _ in range(workers):
            scheduler.start(work)
        while scheduler.busy:
            scheduler.wait()
