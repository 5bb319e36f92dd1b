"""A case's quantities, each exact or in a ball that is sure to hold it."""

from collections.abc import Iterable, Iterator, Set
from dataclasses import replace
from fractions import Fraction
from typing import Any

from flint import arb

from lzproofs.machine import cpu_time
from lzproofs.simulation.batch import STRETCH, Batch, Job
from lzproofs.simulation.footprint import bytes_per_run
from lzproofs.simulation.results import Checkpoint, Run
from lzproofs.simulation.runs import LONG_RUN, prepare
from lzproofs.studies.run_conjectures.family import Case
from lzproofs.studies.run_conjectures.reading import SETTINGS, Conjecture
from lzproofs.theory.phrases import max_phrases
from lzproofs.verify.evaluation import Unsettled

ROUNDING = 2.0**-52
DERIVED_ERROR = 1e-9  # relative; a default setting is a double, and this also covers its formula
SPAN_GUESS = 1e-6  # the solver proves no bound on the span, so this ball only steers
MAX_EXACT_STATES = 300
SOLVED = {"gain", "span", "regret"}

Point = dict[str, Any]


def knobs_of(case: Case) -> Point:
    """What is known before the environment is built."""
    states = (case.actions * case.responses) ** case.order
    known = {name: x for name, x in vars(case).items() if isinstance(x, int | Fraction)}
    return known | {"states": states}


def job_of(case: Case, conjecture: Conjecture) -> Job:
    settings = conjecture.settings | case.settings
    job = prepare(case.specimen.environment, conjecture.agent, case.T, None, [case.T], settings)
    # Compiling for each alphabet would take longer than the search has.
    job = replace(job, dynamics=job.world.dynamics, task=replace(job.task, specialise=False))
    if case.T >= LONG_RUN:
        bytes_per_run(job, job.task.max_bytes)
    return job


def givens_of(case: Case, job: Job, names: Set[str], exactly: bool) -> Point:
    """The quantities that don't depend on the seed. Only with `exactly` may the span decide."""
    world = job.world
    point = {
        knob: arb(job.settings[setting], DERIVED_ERROR * job.settings[setting])
        for knob, setting in SETTINGS.items()
        if isinstance(job.settings.get(setting), float)
    }
    for knob in ("H", "delta"):  # such as H = 2 and δ = 0.05, which are meant exactly
        if knob in point and len(text := repr(job.settings[SETTINGS[knob]])) < 8:
            point[knob] = Fraction(text)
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


def last_steps(job: Job, seeds: Iterable[int], deadline: float) -> Iterator[Checkpoint]:
    """The end of each seed's run, until the time is up."""
    for seed in seeds:
        batch = Batch(job, [run := Run(seed)])
        batch.start()
        while batch.t < job.task.steps:
            if cpu_time() > deadline:
                return
            batch.advance(min(job.task.steps, batch.t + STRETCH))
        batch.finish()
        yield run.last


def outcomes_of(last: Checkpoint, givens: Point) -> Point:
    """The quantities of one run. Its rewards are eighths, so their total is exact."""
    reward, gain = Fraction(last.reward or 0), givens["gain"]
    regret = last.t * gain - (arb(last.reward) if isinstance(gain, arb) else reward)
    point = givens | {"reward": reward, "regret": regret}
    if last.U is None or last.invalid_steps is None or last.f is None:
        return point
    # U adds at most T positive terms, each rounded twice, so in any order of adding them its
    # relative error is below (T + 2)·2^−52. Each term is 1 or at most 1/√2, so a sum within ¼ of
    # the number of terms is exactly that number.
    valid, error = last.t - last.invalid_steps, (last.t + 2) * ROUNDING * last.U
    U = valid if last.U - error > valid - 1 / 4 else arb(last.U, error)
    counts = {"phrases": last.phrases, "pairs": last.f.get(1, 0)}
    return point | counts | {"U": U, "invalid_steps": last.invalid_steps}


def ranges_of(givens: Point) -> Point:
    """Balls that hold the quantities of every possible run."""
    T, gain = givens["T"], givens["gain"]
    gain = gain if isinstance(gain, arb) else arb(gain.numerator) / gain.denominator
    most = max_phrases(T, givens["actions"] * givens["responses"])
    ends = {"reward": (0, T), "phrases": (1, most), "pairs": (1, 2 * most), "invalid_steps": (0, T)}
    ends["U"] = (int(givens["order"] == 0), T)
    ranges = {name: arb(low).union(arb(high)) for name, (low, high) in ends.items()}
    return givens | ranges | {"regret": T * gain - ranges["reward"]}
