"""From a study to its table: reuse what is stored, play the rest, and store each run as it ends."""

import os
from pathlib import Path
from typing import Any

from lzproofs.errors import InputError
from lzproofs.files.numbers import whole_number
from lzproofs.machine import cores, free_memory
from lzproofs.simulation.results import Run
from lzproofs.simulation.runs import MEMORY_SHARE, Progress
from lzproofs.simulation.sweep import cluster
from lzproofs.simulation.sweep.local import Pool
from lzproofs.simulation.sweep.results import LABELS, Cell, Failure, Sweep
from lzproofs.simulation.sweep.setups import Setup
from lzproofs.simulation.sweep.store import Record, Store, run_of
from lzproofs.simulation.sweep.study import Study, load_study

TABLE = "results.csv"
MAX_WORKERS = 1024

Outcomes = dict[tuple[str, int], Run | str]  # by key and seed: the run, or why it failed


def run_study(
    study: Any,
    out: str | os.PathLike[str],
    *,
    workers: Any = None,
    scheduler: Any = None,
    progress: Progress | None = None,
) -> Sweep:
    """Make the runs of a study (a file or a dictionary) that the folder `out` doesn't yet hold.

    They use `workers` local cores, or the Dask `scheduler`: an address, a cluster or a client.
    `progress` is given (done, total).
    """
    if workers is not None and scheduler is not None:
        raise InputError("give either workers or a scheduler; a cluster has workers of its own")
    workers = cores() if workers is None else whole_number(workers, "workers", 1, MAX_WORKERS)
    plan, store = load_study(study), Store(Path(out))
    outcomes: Outcomes = {}
    work = []
    distinct = {setup.key: setup for setup in plan.setups}
    for setup in sorted(distinct.values(), key=lambda setup: setup.steps):
        stored = {seed: store.find(setup, seed) for seed in plan.seeds}
        outcomes |= {(setup.key, seed): run for seed, run in stored.items() if run}
        if missing := [seed for seed, run in stored.items() if not run]:
            work.append((setup, missing))
    store.require_writable()

    reused, total = set(outcomes), sum(setup.steps * len(seeds) for setup, seeds in work)
    done = 0

    def deliver(setup: Setup, seed: int, outcome: Run | str) -> None:
        nonlocal done
        if isinstance(outcome, Run):
            store.save(setup, outcome)
        outcomes[setup.key, seed] = outcome
        done += setup.steps

    def tick(under_way: int) -> None:
        if progress:
            progress(min(total, done + under_way), total)

    if scheduler is None:
        Pool(workers, int(MEMORY_SHARE * free_memory()), deliver).play(work, tick)
    elif work:
        with cluster.connected(scheduler) as client:
            cluster.play_on(client, work, deliver, tick)
    sweep = _gathered(plan, outcomes, reused, store.folder)
    sweep.files.append(store.publish(TABLE, sweep.to_csv().encode()))
    return sweep


def _gathered(plan: Study, outcomes: Outcomes, reused: set[tuple[str, int]], folder: Path) -> Sweep:
    """The results in the study's order, whatever the order in which they came."""
    cells, failures, ran = [], [], 0
    for setup in plan.setups:
        world, names, runs = setup.job.world, (setup.environment, setup.entrant.label), []
        for seed in plan.seeds:
            if isinstance(outcome := outcomes[setup.key, seed], Run):
                runs.append(outcome)
                ran += (setup.key, seed) not in reused
            else:
                failures.append(Failure(*names, setup.variant, setup.steps, seed, outcome))
        if runs:
            facts = names[0], names[1], setup.steps, setup.settings, world.gain, world.span
            cells.append(Cell(*facts, runs, setup.variant))
    return Sweep(folder, cells, failures, ran)


def table_in(folder: Path) -> Path:
    """The table of the last study that was swept into a folder."""
    ours = Store(folder).place_of(TABLE)
    return ours if ours.exists() else folder / TABLE


def load_sweep(folder: str | os.PathLike[str]) -> Sweep:
    """All the runs that a folder holds, from any study or version, without running any.

    Where an edit lies between runs of one label, each `variant` says which revision it is.
    """
    by_key: dict[str, list[Record]] = {}
    for record in Store(Path(folder)).records():
        by_key.setdefault(record["key"], []).append(record)
    by_label: dict[tuple[str, ...], list[Record]] = {}
    for first, *_ in by_key.values():
        by_label.setdefault(tuple(first[name] for name in LABELS), []).append(first)
    cells = []
    for (*_, variant), firsts in by_label.items():
        revisions = _revisions(firsts)
        for first, revision in zip(firsts, revisions, strict=True):
            names = "environment", "agent", "steps", "settings", "gain", "span"
            runs = sorted(map(run_of, by_key[first["key"]]), key=lambda run: run.seed)
            label = variant if max(revisions) == 1 else f"{variant} (revision {revision})"
            cells.append(Cell(runs=runs, variant=label, **{name: first[name] for name in names}))
    cells.sort(key=lambda cell: (cell.environment, cell.agent, cell.variant, cell.steps))
    return Sweep(Path(folder), cells)


def _revisions(records: list[Record]) -> list[int]:
    """Number the setups of one label from 1, alike only if no edit shows between them.

    A record of version 0.1.0 names no revision. If two of those have the same length, there was an
    edit, and nothing says which lengths go together, so each stands alone.
    """
    lengths = [record["steps"] for record in records if "revision" not in record]
    told_by = ["key"] if len(set(lengths)) < len(lengths) else ["version", "gain", "span"]
    marks = [each.get("revision") or tuple(map(each.get, told_by)) for each in records]
    numbers = {mark: number for number, mark in enumerate(dict.fromkeys(marks), 1)}
    return [numbers[mark] for mark in marks]
