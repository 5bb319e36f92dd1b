"""Measuring the quantities of one run, exactly or in ball arithmetic."""

from collections.abc import Iterable, Iterator, Set
from dataclasses import replace
from fractions import Fraction
from math import inf
from typing import Any

from flint import arb

from lzproofs.files.numbers import exact_number
from lzproofs.machine import cpu_time
from lzproofs.simulation.batch import STRETCH, Batch, Job
from lzproofs.simulation.footprint import bytes_per_run
from lzproofs.simulation.results import Checkpoint, Run
from lzproofs.simulation.runs import LONG_RUN, prepare
from lzproofs.studies.run_conjectures.contenders import Contender
from lzproofs.studies.run_conjectures.family import Case
from lzproofs.studies.run_conjectures.quantities import NAMES, SETTINGS
from lzproofs.studies.run_conjectures.reading import Conjecture
from lzproofs.theory.phrases import max_phrases
from lzproofs.verify.evaluation import Unsettled

ROUNDING = 2.0**-52
DERIVED_ERROR = 1e-9  # relative; a default setting is a double, and this also covers its formula
SPAN_GUESS = 1e-6  # the solver proves no bound on the span, so this ball only steers
MAX_EXACT_STATES = 300
SOLVED = {"gain", "span", "regret", "baseline(regret)"}

Point = dict[str, Any]
Jobs = dict[Contender, Job]
Ends = dict[Contender, Checkpoint]  # of the runs with one seed


def knobs_of(case: Case) -> Point:
    """What is known before the environment is built."""
    states = (case.actions * case.responses) ** case.order
    known = {name: x for name, x in vars(case).items() if isinstance(x, int | Fraction)}
    return known | {"states": states}


def settings_of(case: Case, contender: Contender) -> dict[str, str]:
    """The case's settings that an agent has, and those that the conjecture gives it."""
    has = contender.agent.setting_names
    return {name: x for name, x in case.settings.items() if name in has} | contender.settings


def jobs_of(case: Case, conjecture: Conjecture) -> Jobs:
    return {contender: _job_of(case, contender) for contender in conjecture.contenders}


def _job_of(case: Case, contender: Contender) -> Job:
    settings = settings_of(case, contender)
    job = prepare(case.specimen.environment, contender.agent, case.T, None, [case.T], settings)
    # Compiling for each alphabet would take longer than the search has.
    job = replace(job, dynamics=job.world.dynamics, task=replace(job.task, specialise=False))
    if case.T >= LONG_RUN:
        bytes_per_run(job, job.task.max_bytes)
    return job


def givens_of(case: Case, jobs: Jobs, names: Set[str], exactly: bool) -> Point:
    """The quantities that don't depend on the seed. Only with `exactly` may the span decide."""
    world = next(iter(jobs.values())).world
    point: Point = {}
    for contender, job in jobs.items():
        point |= {contender.called(k): x for k, x in _settings_used(case, contender, job).items()}
    point |= {
        "gain": arb(world.gain, world.solution.error),
        "span": arb(world.span, SPAN_GUESS * (1 + world.span)),
        "S": arb(world.optimism_span, DERIVED_ERROR * world.optimism_span),
    }
    if exactly and names & SOLVED and len(world.reachable) <= MAX_EXACT_STATES:
        solution = case.specimen.exact
        # Where the bias isn't unique, a replay would report another span.
        if len(set(solution.gain)) > 1 or float(solution.span) not in point["span"]:
            raise Unsettled
        point |= {"gain": solution.gain[0], "span": solution.span}
    elif exactly and "span" in names:
        raise Unsettled
    return point | knobs_of(case)


def _settings_used(case: Case, contender: Contender, job: Job) -> Point:
    given, point = settings_of(case, contender), {}
    for knob, setting in SETTINGS.items():
        if isinstance(value := job.settings.get(setting), float):
            point[knob] = arb(value, DERIVED_ERROR * value)
            if setting in given:
                point[knob] = exact_number(given[setting], setting)
            elif knob != "bonus" and len(repr(value)) < 8:  # as H = 2 and δ = 0.05, meant exactly
                point[knob] = Fraction(repr(value))
    return point


def last_steps(jobs: Jobs, seeds: Iterable[int], deadline: float) -> Iterator[Ends]:
    """The end of each seed's runs, until the time is up."""
    for seed in seeds:
        ends = {}
        for contender, job in jobs.items():
            batch = Batch(job, [run := Run(seed)])
            batch.start()
            while batch.t < job.task.steps:
                if cpu_time() > deadline:
                    return
                batch.advance(min(job.task.steps, batch.t + STRETCH))
            batch.finish()
            ends[contender] = run.last
        yield ends


def outcomes_of(ends: Ends, givens: Point, levels: Set[str]) -> Point:
    """The quantities of one seed's runs."""
    return givens | {
        contender.called(name): value
        for contender, last in ends.items()
        for name, value in _outcomes(last, givens["gain"], levels).items()
    }


def _outcomes(last: Checkpoint, gain: Any, levels: Set[str]) -> Point:
    """A run's rewards are eighths, so their total is exact."""
    reward = Fraction(last.reward or 0)
    regret = last.t * gain - (arb(last.reward) if isinstance(gain, arb) else reward)
    point = {"reward": reward, "regret": regret} | {
        name: int(value) if value == int(value) else arb(value, DERIVED_ERROR * abs(value))
        for name, value in last.own.items()
        if name not in NAMES
    }
    if last.U is None or last.invalid_steps is None or last.f is None:
        return point
    # U adds at most T positive terms, each rounded twice, so in any order of adding them its
    # relative error is below (T + 2)·2^−52. Each term is 1 or at most 1/√2, so a sum within ¼ of
    # the number of terms is exactly that number.
    valid, error = last.t - last.invalid_steps, (last.t + 2) * ROUNDING * last.U
    U = valid if last.U - error > valid - 1 / 4 else arb(last.U, error)
    counts: Point = {"phrases": last.phrases, "pairs": last.f.get(1, 0)}
    counts |= {name: last.measure(name) for name in levels}
    return point | counts | {"U": U, "invalid_steps": last.invalid_steps}


def ranges_of(jobs: Jobs, givens: Point, levels: Set[str]) -> Point:
    """Balls that hold the quantities of every possible run."""
    T, gain, point = givens["T"], givens["gain"], dict(givens)
    gain = gain if isinstance(gain, arb) else arb(gain.numerator) / gain.denominator
    for contender, job in jobs.items():
        ends = dict.fromkeys(("reward", "phrases", "pairs", "invalid_steps", *levels), (0, T))
        ends["U"] = (int(givens["order"] == 0), T)
        if contender.parses_as_usual:
            most = max_phrases(T, givens["actions"] * givens["responses"])
            ends |= {"phrases": (1, most), "pairs": (1, 2 * most)}
        stated = contender.agent.ranges(job.task)
        for name in set(contender.own_measures) - NAMES.keys():
            ends[name] = stated.get(name, (-inf, inf))
        ranges = {name: arb(low).union(arb(high)) for name, (low, high) in ends.items()}
        ranges["regret"] = T * gain - ranges["reward"]
        point |= {contender.called(name): ball for name, ball in ranges.items()}
    return point
