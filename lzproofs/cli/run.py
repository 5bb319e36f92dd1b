"""`lzproofs run`: simulate an agent in an environment."""

from collections.abc import Iterable
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from lzproofs.cli.display import JsonFlag, print_json, print_table, progress_bar
from lzproofs.errors import InputError

if TYPE_CHECKING:
    from lzproofs.simulation.results import Checkpoint, Runs

COLUMNS = {
    "t": ("t", ",.0f"),
    "reward": ("reward", ",.1f"),
    "regret": ("regret", ",.1f"),
    "phrases": ("phrases", ",.0f"),
    "U": ("U", ",.1f"),
    "invalid_steps": ("invalid steps", ",.0f"),
    "tied_share": ("all tied", ".1%"),
}
OWN_FORMAT = ",.7g"
SHOWN_LEVELS = (1, 2, 3, 4, 8, 16, 64, 256, 1024)

OtherSettings = Annotated[tuple[str, ...], Parameter(name="--set")]


def run(
    env: str,
    /,
    *,
    steps: str,
    agent: str = "lz-q",
    seeds: str = "1",
    seed: str = "0",
    horizon: str | None = None,
    bonus: str | None = None,
    delta: str | None = None,
    span: str | None = None,
    ties: str | None = None,
    order: str | None = None,
    others: OtherSettings = (),
    workers: str | None = None,
    trace: Path | None = None,
    json: JsonFlag = False,
) -> None:
    """Run an agent in an environment.

    Parameters
    ----------
    env
        A file, or a built-in name such as rps, riverswim or random:order=2,seed=7.
    steps
        T, as in 1e8.
    agent
        lz-q (Algorithm 1), lz-q-doubling, optimistic-q, ucrl2, active-lz, tsde, adaptive-order,
        uniform, optimal, or a Python file of your own.
    seeds
        How many runs.
    seed
        The first run's seed.
    horizon
        H. For lz-q it is max(2, (ln T)^(1/3)) by default.
    bonus
        C, for the bonus C·sqrt(H/n) in place of the theory's.
    delta
        The confidence level δ. By default 0.05.
    span
        The S of the theory's bonus. By default it is found from the environment.
    ties
        uniform (the default) or first.
    order
        Show an agent that needs a state the last so many pairs, in place of the true state.
    others
        Any other setting of the agent, as NAME=VALUE.
    workers
        How many cores to use. By default all.
    trace
        A CSV file for the steps of one run.
    """
    from lzproofs.simulation import runs

    settings = {"horizon": horizon, "bonus": bonus, "delta": delta, "span": span, "ties": ties}
    options: dict[str, Any] = {"steps": steps, "seeds": seeds, "seed": seed, "order": order}
    options |= {"workers": workers, "trace": trace, **with_others(settings, others, runs.run)}
    try:
        with progress_bar("running") as progress:
            result = runs.run(env, agent, progress=progress, **options)
    except (runs.Interrupted, runs.OutOfMemoryError) as stop:
        _print(stop.runs, json)
        raise
    _print(result, json)


def with_others(settings: dict[str, Any], others: tuple[str, ...], call: Any) -> dict[str, Any]:
    """The settings with those of `--set`, which must not be other keywords of `call`."""
    for setting in others:
        name, equals, value = map(str.strip, setting.partition("="))
        if not equals or settings.get(name) is not None or name in call.__annotations__:
            raise InputError(
                f"--set takes each of the agent's settings once, as NAME=VALUE: {name}"
            )
        settings = settings | {name: value}
    return settings


def _print(result: "Runs", json: bool) -> None:
    if json:
        print_json(result.to_json())
        return
    print(result, *settings_texts(result.settings), sep=", ")
    print(f"optimal gain {result.gain:.10g}, span {result.span:.10g}\n")
    started = [run.checkpoints for run in result if run.checkpoints]
    if len(started) > 1:
        print(f"Means over {len(started)} seeds:")
    if started:
        print_checkpoints(started)


def settings_texts(settings: dict[str, Any]) -> list[str]:
    return [
        f"{name} {value:.4g}" if isinstance(value, float) else f"{name} {value}"
        for name, value in settings.items()
    ]


def mean_text(points: "Iterable[Checkpoint]", measure: str, form: str) -> str:
    values: list[Any] = [point.measure(measure) for point in points]
    return "" if None in values else format(fmean(values), form)


def print_checkpoints(runs: "list[list[Checkpoint]]") -> None:
    """The mean over the runs at each checkpoint that all reached, then f(l) at the last."""
    together = list(zip(*runs, strict=False))
    columns = {name: how for name, how in COLUMNS.items() if runs[0][0].measure(name) is not None}
    columns |= {name: (name, OWN_FORMAT) for run in runs for point in run for name in point.own}
    headers = [header for header, _ in columns.values()]
    rows = [
        [mean_text(points, name, form) for name, (_, form) in columns.items()]
        for points in together
    ]
    print_table(headers, rows, numeric=headers)
    if counts := [point.f for point in together[-1] if point.f is not None]:
        print(f"\nPairs visited at least l times, at t = {together[-1][0].t:,}:")
        headers = ["l", *map(str, SHOWN_LEVELS)]
        means = [f"{fmean(f.get(level, 0) for f in counts):,.0f}" for level in SHOWN_LEVELS]
        print_table(headers, [["f(l)", *means]], numeric=headers[1:])
