"""A batch of runs that are interleaved on one core, and the recording of their checkpoints."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lzproofs.agents import Agent, Task, draws, measures
from lzproofs.agents.compiling import classes_in, compiling
from lzproofs.agents.contract import no_measures
from lzproofs.agents.snapshots import snapshot
from lzproofs.agents.tree_measures import tree_of
from lzproofs.environments import World
from lzproofs.environments.dynamics import Dynamics
from lzproofs.simulation import loop
from lzproofs.simulation.results import Checkpoint, Run

# Rewards are summed in stretches of this many steps, so that rounding doesn't build up.
STRETCH = 2**18
NO_OUTCOMES = np.zeros(0, np.int64)


@dataclass(frozen=True)
class Job:
    """All that the runs of one call have in common."""

    world: World
    dynamics: Dynamics
    agent: Agent
    task: Task
    settings: dict[str, Any]
    times: Sequence[int]
    record: Callable[[np.ndarray], None] | None = None  # is given each step's outcome


def own_measures(job: Job) -> list[str]:
    """The names of the agent's own measures, from a run of one step."""
    if job.agent.measures is no_measures:
        return []
    short = replace(job, task=replace(job.task, steps=1, specialise=False), times=[1], record=None)
    Batch(replace(short, dynamics=job.world.dynamics), [run := Run(0)]).finish()
    return list(run.last.own)


class Batch:
    def __init__(self, job: Job, runs: Sequence[Run]) -> None:
        self.job, self.runs, task = job, runs, job.task
        self.memories: tuple[Any, ...] = ()
        self.lanes = np.array([(*draws.keys(run.seed), 0, 0, 0) for run in runs], loop.LANE)
        views = 0 if task.state_order == job.world.state_order else task.states
        control = (0, False, views, task.responses, task.actions * task.responses)
        self.controls = np.array([control], loop.CONTROL)
        self.rewards = np.zeros(len(runs))  # over the finished stretches

    @property
    def t(self) -> int:
        return int(self.controls[0]["t"])

    def stop(self) -> None:
        """End the runs within a step. Any thread may call this."""
        self.controls["stop"] = True

    def start(self) -> None:
        """Make the agents' memories, and compile the loop if need be."""
        job = self.job
        if not self.memories:
            tasks = (replace(job.task, seed=run.seed) for run in self.runs)
            self.memories = tuple(job.agent.start(task, **job.settings) for task in tasks)
            with compiling(job.agent):
                act, learn = snapshot(job.agent.act), snapshot(job.agent.learn)
                self._loop = loop.loop_for(act, learn, classes_in(self.memories[0]))
                self._step(0, NO_OUTCOMES)

    def finish(self) -> None:
        """Add each checkpoint to its run as it is reached, then free the memories."""
        if self.controls[0]["stop"]:
            return
        try:
            self.start()
            for t in self.job.times:
                if not self.advance(t):
                    return
                totals = (self.rewards + self.lanes["reward"]).tolist()
                for run, memory, reward in zip(self.runs, self.memories, totals, strict=True):
                    run.checkpoints.append(self._checkpoint(t, memory, reward))
        finally:
            self.memories = ()

    def advance(self, until: int) -> bool:
        """Run to step `until`. Say whether it was reached before a stop."""
        record = self.job.record
        while (start := self.t) < until:
            end = min(until, start - start % STRETCH + STRETCH)
            outcomes = np.empty(end - start, np.int64) if record else NO_OUTCOMES
            self._step(end, outcomes)
            if record:
                record(outcomes[: self.t - start])
            if self.t < end:
                return False
            if end % STRETCH == 0:
                self.rewards += self.lanes["reward"]
                self.lanes["reward"] = 0
        return True

    def _step(self, until: int, outcomes: np.ndarray) -> None:
        self._loop(self.memories, self.job.dynamics, self.lanes, self.controls, until, outcomes)

    def _checkpoint(self, t: int, memory: Any, reward: float) -> Checkpoint:
        regret = t * self.job.world.gain - reward
        found = measures.of_tree(memory)
        if (tree := tree_of(memory)) is not None:
            found["tied_share"] = int(tree.cursor[0]["tied"]) / t
        return Checkpoint(t, reward, regret, **found, own=measures.own(self.job.agent, memory))
