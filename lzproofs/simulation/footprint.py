"""An estimate of a run's memory use, made before it starts."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from lzproofs.agents.tree_measures import tree_of, used_bytes
from lzproofs.machine import require_memory
from lzproofs.simulation.batch import Batch, Job
from lzproofs.simulation.results import Run
from lzproofs.theory.phrases import max_phrases

PILOT_STEPS = (2**18, 2**21)
MARGIN = 1.5  # over a pilot's forecast, before runs are allowed to share the memory


def bytes_per_run(job: Job, enough: float) -> float:
    """A safe figure for one run's memory; a run that cannot fit at all is refused.

    What an agent reserves is a bound. A parsing tree often uses far less, so if the bound is more
    than `enough`, the run's first steps are played and their growth is carried forward.
    """
    task = job.task
    memory = job.agent.start(task, **job.settings)
    reserved = _reserved(memory)
    if reserved <= enough or tree_of(memory) is None or task.steps <= PILOT_STEPS[-1]:
        return reserved
    del memory  # under `ulimit -v`, two reservations may not fit
    pilot = Batch(replace(job, record=None), [Run(task.seed)])
    pilot.start()
    tree = pilot.memories[0].tree
    contexts = []
    for steps in PILOT_STEPS:
        pilot.advance(steps)
        contexts.append(max(1, int(tree.cursor[0]["phrases"])))
    exponent = math.log(contexts[1] / contexts[0], PILOT_STEPS[1] / PILOT_STEPS[0])
    most = max_phrases(task.steps, task.actions * task.responses) / contexts[1]
    forecast = used_bytes(tree) * min(most, (task.steps / PILOT_STEPS[1]) ** exponent)
    require_memory(forecast, f"a run of {task.steps:,} steps")
    wide = len(tree.first_blocks) > 0  # its share of leaves swings too much to be forecast
    return reserved if wide else min(reserved, MARGIN * forecast)


def _reserved(memory: Any) -> int:
    if isinstance(memory, tuple):
        return sum(map(_reserved, memory))
    return memory.nbytes if isinstance(memory, np.ndarray) else 0
