"""The report's forecasts: the regret far out, when play gets good, and the best horizon."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from lzproofs.environments import World
from lzproofs.errors import InputError
from lzproofs.forecasting import forecast
from lzproofs.machine import cores
from lzproofs.mdp import evaluate
from lzproofs.simulation.runs import Progress
from lzproofs.studies.report_data.plan import Plan, Series

Data = dict[str, Any]
Request = tuple[Series, int, float | None]  # a series, the power of ten that T is, and H

SHARES = (0.9, 0.99)
MAX_QUICK_OUTCOMES = 2**12  # with more, each forecast takes seconds
NO_GAP = 1e-9


def forecasts(plan: Plan, store: Path, progress: Progress) -> Data:
    every, reach = plan.groups["Environment"], plan.scale.reach
    tuned = [*every[:-1][:1], every[-1]] if plan.full else every[-1:]
    requests: list[Request] = [(series, power, None) for series in every for power in reach.powers]
    rows, failures = forecast_rows(plan, requests, progress)
    requests = [(s, power, h) for s in tuned for power in reach.tuned for h in reach.horizons]
    horizons, failed = forecast_rows(plan, requests, progress)
    return {
        "rows": rows,
        "horizons": horizons,
        "best_horizons": _best_horizons(horizons, rows),
        "shares": SHARES,
        "learning": [
            _learning(series, own)
            for series in every
            if (own := [row for row in rows if row["series"] == series.label])
        ],
        "failures": list(dict.fromkeys(failures + failed)),
    }


def forecast_rows(
    plan: Plan, requests: Sequence[Request], progress: Progress
) -> tuple[list[Data], list[str]]:
    """A row for each request, on all cores, and the causes of those refused."""

    def attempt(request: Request) -> Data | str:
        series, power, horizon = request
        if not (plan.full or len(series.world.dynamics.rewards) <= MAX_QUICK_OUTCOMES):
            return f"{series.label}: forecasts of so large an environment are made by --full"
        for rough in (False,) if plan.full else (True, False):
            try:
                found = forecast(series.world, steps=10**power, horizon=horizon, rough=rough)
                return {"series": series.label} | found.rows()[0]
            except InputError as error:
                cause = str(error)
        return cause if horizon is None else f"with H = {horizon:g}, {cause}"

    for series, *_ in requests:  # so that no two threads solve one environment
        series.world.optimism_span  # noqa: B018
    found = []
    with ThreadPoolExecutor(min(cores(), 4)) as pool:
        for each in pool.map(attempt, requests):
            found.append(each)
            progress(len(found), len(requests))
    rows = [each for each in found if isinstance(each, dict)]
    return rows, list(dict.fromkeys(each for each in found if isinstance(each, str)))


def _learning(series: Series, rows: list[Data]) -> Data:
    """How much of the gap from random to optimal play a run's mean reward has closed."""
    gap = series.world.gain - random_gain(series.world)
    powers = [math.log10(row["T"]) for row in rows]
    found = {"series": series.label, "gap": gap, "first": powers[0], "last": powers[-1]}
    if gap < NO_GAP:
        return found | {"reached": None, "closed": None}
    left = [row["regret"] / row["T"] / gap for row in rows]
    reached = [first_fall(powers, left, 1 - share) for share in SHARES]
    return found | {"reached": reached, "closed": 1 - left[-1]}


def random_gain(world: World) -> float:
    mdp = world.solution.mdp
    return float(evaluate(mdp, np.full((mdp.n_states, mdp.n_actions), 1 / mdp.n_actions)).gain[0])


def first_fall(powers: Sequence[float], values: Sequence[float], to: float) -> float | None:
    """The log₁₀ T at which the values first fall to a level, as a power of log T between points."""
    place = next((place for place, value in enumerate(values) if value <= to), None)
    if place is None:
        return None
    if place == 0 or values[place] <= 0:
        return powers[place]
    part = math.log(values[place - 1] / to) / math.log(values[place - 1] / values[place])
    return powers[place - 1] * (powers[place] / powers[place - 1]) ** part


def _best_horizons(tried: list[Data], defaults: list[Data]) -> list[Data]:
    """The best of the horizons tried and the default, and any as good within the errors."""
    found = []
    for key in dict.fromkeys((row["series"], row["T"]) for row in tried):
        rows = [row for row in (*tried, *defaults) if (row["series"], row["T"]) == key]
        best = min(rows, key=lambda row: row["regret"])
        ceiling = best["regret"] * (1 + best["regret_forecast_error"])
        default = next((row for row in defaults if (row["series"], row["T"]) == key), None)
        found.append(
            {
                "series": key[0],
                "power": round(math.log10(key[1])),
                "best": best["horizon"],
                "regret": best["regret"] / key[1],
                "as_good": [
                    row["horizon"]
                    for row in rows
                    if row is not best
                    and row["regret"] * (1 - row["regret_forecast_error"]) <= ceiling
                ],
                "default": default and default["horizon"],
                "default_regret": default and default["regret"] / key[1],
            }
        )
    return found
