"""`forecast`: the model's estimate, checked against real runs, and refused if it is poor."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from lzproofs.agents import Task, load_agent
from lzproofs.environments import World, load_environment
from lzproofs.errors import InputError
from lzproofs.files.numbers import whole_number
from lzproofs.forecasting.estimates import Effort, estimate
from lzproofs.forecasting.kinds import States
from lzproofs.forecasting.means import MEASURES, Mean, discrepancy, mean_of
from lzproofs.forecasting.results import Forecast, ForecastCurve, Refusal, steps_text
from lzproofs.forecasting.stretches import Rule
from lzproofs.simulation.results import Checkpoint
from lzproofs.simulation.runs import Progress, run

MAX_POWER = 300
MAX_OUTCOMES = 2**21
MAX_POINTS = 1000
MAX_ERROR, SMALL_MISS = 0.05, 0.015
SHORTEST_MODELLED = 10**5  # shorter runs are mostly their start, which the model leaves out
LEAST_SEEDS, MOST_SEEDS = 3, 3 * 2**10
RUN_BUDGET = 12  # in checking runs' lengths

CAREFUL = Effort(edges=8192, noise=0.001, work=6e6, check_steps=2 * 10**6)
ROUGH = Effort(edges=3072, noise=0.005, work=1e6, check_steps=2 * 10**5)

CAUSES = {
    "sampling": "its samples vary too much",
    "grid": "it changes with the spacing of its grid",
    "runs": "the model misses real runs of {} steps",
}


def forecast(environment: Any, *, steps: Any, rough: bool = False, **settings: Any) -> Forecast:
    """The mean phrases, U, reward, regret and f(l) of Algorithm 1 after `steps` steps.

    Other keywords are the agent's settings, as for `run`. `rough` takes a quarter of the time,
    and has larger errors. A forecast whose estimated error is above 5% is refused.
    """
    steps, world = _length(steps), load_environment(environment)
    task = Task(
        actions=len(world.actions), responses=len(world.responses), steps=steps, world=world
    )
    given = {name: value for name, value in settings.items() if value is not None}
    gain, chosen = world.gain, load_agent("lz-q").settings(task, given)
    effort = ROUGH if rough else CAREFUL
    method = "model" if steps >= SHORTEST_MODELLED else "runs"
    mean, f, sources = (_modelled if method == "model" else _averaged)(world, steps, chosen, effort)
    phrases, u, regret = mean.value.tolist()
    named = {
        name: dict(zip(MEASURES, part.tolist(), strict=True)) for name, part in sources.items()
    }
    reward = steps * gain - regret
    found = Forecast(world.name, steps, chosen, gain, method, phrases, u, reward, regret, f, named)
    _require_reliable(found, min(steps, effort.check_steps))
    return found


def forecast_curve(
    environment: Any,
    *,
    steps: Any,
    start: Any = "1e6",
    points: Any = 12,
    progress: Progress | None = None,
    **options: Any,
) -> ForecastCurve:
    """A `forecast` at each of the lengths `steps`, or at `points` lengths from `start` to `steps`.

    A length whose forecast is refused is left out and named, unless all are.
    """
    if isinstance(steps, Iterable) and not isinstance(steps, str):
        lengths = sorted(set(map(_length, steps)))
    else:
        lengths = _spread(_length(start), _length(steps), points)
    if not 1 <= len(lengths) <= MAX_POINTS:
        raise InputError(f"a curve has from 1 to {MAX_POINTS:,} lengths, not {len(lengths):,}")
    world, forecasts, refused = load_environment(environment), [], {}
    for done, length in enumerate(lengths):
        try:
            forecasts.append(forecast(world, steps=length, **options))
        except Refusal as refusal:
            refused[length] = str(refusal)
        if progress:
            progress(done + 1, len(lengths))
    if not forecasts:
        raise Refusal(refused[lengths[-1]])
    return ForecastCurve(world.name, forecasts, refused)


def _length(steps: Any) -> int:
    if (length := whole_number(steps, "steps", 1)) > 10**MAX_POWER:
        raise InputError(f"steps must be at most 1e{MAX_POWER}, not {steps_text(length)}")
    return length


def _spread(first: int, last: int, points: Any) -> list[int]:
    """Round lengths, evenly spaced in log log T, since it is with log T that the rates change."""
    count = whole_number(points, "points", 2, MAX_POINTS)
    if not 10 <= first < last:
        raise InputError(f"the start must be at least 10, and less than {steps_text(last)} steps")
    powers = np.geomspace(math.log10(first), math.log10(last), count)
    if np.diff(powers).min() >= 1:
        between = [10 ** round(power) for power in powers[1:-1].tolist()]
    else:
        between = [_length(f"{round(10**power):.1e}") for power in powers[1:-1].tolist()]
    return sorted({first, *(length for length in between if first < length < last), last})


Findings = tuple[Mean, dict[int, float], dict[str, np.ndarray]]


def _modelled(world: World, steps: int, settings: dict[str, Any], effort: Effort) -> Findings:
    """The same pools also forecast a short run with the same H and bonus, which is then made."""
    if (outcomes := len(world.dynamics.rewards)) > MAX_OUTCOMES:
        raise InputError(
            f"{world.name} has {outcomes:,} outcomes; a forecast takes at most {MAX_OUTCOMES:,}"
        )
    rule = Rule(settings["horizon"], settings["bonus"], settings["ties"] == "uniform")
    states, short = States(world, rule.horizon), min(steps, effort.check_steps)
    found = estimate(states, rule, [float(steps), float(short)], effort)
    far, near = found.means
    real, _ = _runs(world, short, settings, effort)
    # With no action worse than another, the runs' regret is noise around 0, and is no check.
    counts = near.value != 0
    noise = np.hypot(real.noise * abs(real.value) / np.where(counts, near.value, 1), near.noise)
    miss = discrepancy(near.gap_to(real.value), noise, SMALL_MISS) * counts
    return far, found.f, {"sampling": far.margin, "grid": found.grid_error, "runs": miss}


def _averaged(world: World, steps: int, settings: dict[str, Any], effort: Effort) -> Findings:
    mean, ends = _runs(world, steps, settings, effort, least=32 * LEAST_SEEDS)
    counts = [end.f or {} for end in ends]
    levels = sorted({level for each in counts for level in each})
    f = {level: sum(each.get(level, 0) for each in counts) / len(counts) for level in levels}
    return mean, f, {"sampling": mean.margin}


def _runs(
    world: World, steps: int, settings: dict[str, Any], effort: Effort, least: int = LEAST_SEEDS
) -> tuple[Mean, list[Checkpoint]]:
    """Real runs, with the seeds doubled until their mean is precise or the budget is spent."""
    same = {name: settings[name] for name in ("horizon", "bonus", "ties")}
    ends: list[Checkpoint] = []
    most = min(MOST_SEEDS, RUN_BUDGET * effort.check_steps // steps)
    while True:
        made = len(ends)
        runs = run(world, steps=steps, seed=made, seeds=made or least, checkpoints=[], **same)
        ends += [each.last for each in runs]
        mean = mean_of([[getattr(end, name) for name in MEASURES] for end in ends])
        if 2 * len(ends) > most or all(mean.margin <= 10 * effort.noise):
            return mean, ends


def _require_reliable(found: Forecast, check_steps: int) -> None:
    for measure, error in found.error.items():
        if not error <= MAX_ERROR:
            source = max(found.error_sources, key=lambda name: found.error_sources[name][measure])
            raise Refusal(
                f"no forecast for {found.environment} at T = {steps_text(found.steps)}: its error "
                f"in {measure} may be {error:.1%}, which is above {MAX_ERROR:.0%}, mostly because "
                + CAUSES[source].format(steps_text(check_steps))
            )
