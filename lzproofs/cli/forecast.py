"""`lzproofs forecast`: Algorithm 1's phrases, U and regret beyond any simulation."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from lzproofs.cli.display import JsonFlag, print_json, print_table, progress_bar
from lzproofs.cli.run import SHOWN_LEVELS, settings_texts
from lzproofs.errors import InputError

if TYPE_CHECKING:
    from lzproofs.forecasting import Forecast, ForecastCurve

METHODS = {
    "model": "These are means from a model, with its own estimates of their errors.",
    "runs": "Runs this short are made in full, and these are their means.",
}


def forecast(
    env: str,
    /,
    *,
    steps: str,
    start: str | None = None,
    points: str | None = None,
    horizon: str | None = None,
    bonus: str | None = None,
    delta: str | None = None,
    span: str | None = None,
    ties: str | None = None,
    rough: bool = False,
    csv: Path | None = None,
    plot: Path | None = None,
    json: JsonFlag = False,
) -> None:
    """Forecast Algorithm 1's phrases, U and regret, out to 1e300 steps.

    Parameters
    ----------
    env
        A file, or a built-in name such as rps, riverswim or random:order=2,seed=7.
    steps
        T, as in 1e100.
    start
        Forecast a range of lengths, from this one to T. By default a range starts at 1e6.
    points
        How many lengths the range has. By default 12.
    horizon
        H. It is max(2, (ln T)^(1/3)) by default.
    bonus
        C, for the bonus C·sqrt(H/n) in place of the theory's.
    delta
        The confidence level δ. By default 0.05.
    span
        The S of the theory's bonus. By default it is found from the environment.
    ties
        uniform (the default) or first.
    rough
        Take about a quarter of the time, with larger errors.
    csv
        A file for the table of a range, which growth can read.
    plot
        A PNG, PDF or SVG file for the plot of a range.
    """
    from lzproofs import forecasting
    from lzproofs.files.output import spare_inputs

    options: dict[str, Any] = {"horizon": horizon, "bonus": bonus, "delta": delta, "span": span}
    options |= {"ties": ties, "rough": rough, "steps": steps}
    if all(each is None for each in (start, points, csv, plot)):
        found = forecasting.forecast(env, **options)
        print_json(found.to_json()) if json else _print_one(found)
        return
    if plot is not None:
        from lzproofs.report.forecast_plots import plot_forecasts
        from lzproofs.style import require_drawable

        require_drawable(plot)
    if csv is not None and plot is not None and csv.resolve() == plot.resolve():
        raise InputError(f"the table and the plot cannot both be {csv}")
    for path in filter(None, (csv, plot)):
        spare_inputs(path, env)
    spread = {"start": start, "points": points}
    options |= {name: text for name, text in spread.items() if text is not None}
    with progress_bar("forecasting") as progress:
        curve = forecasting.forecast_curve(env, progress=progress, **options)
    print_json(curve.to_json()) if json else _print_curve(curve)
    if csv is not None:
        curve.save(csv)
    if plot is not None:
        plot_forecasts(curve, plot)


def _print_one(found: "Forecast") -> None:
    from lzproofs.forecasting.results import steps_text

    settings = settings_texts(found.settings)
    print(f"Algorithm 1 in {found.environment}, T = {steps_text(found.steps)}", *settings, sep=", ")
    print(METHODS[found.method], end="\n\n")
    headers = ["mean", "error", *(f"from {source}" for source in found.error_sources)]
    parts = [found.error, *found.error_sources.values()]
    rows = [
        [name, f"{getattr(found, name):.5g}", *(f"{part[name]:.2%}" for part in parts)]
        for name in found.error
    ]
    print_table(["", *headers], [*rows, ["reward", f"{found.reward:.5g}"]], numeric=headers)
    print("\nPairs visited at least l times:")
    headers = list(map(str, SHOWN_LEVELS))
    means = [f"{found.f.get(level, 0):.3g}" for level in SHOWN_LEVELS]
    print_table(["l", *headers], [["f(l)", *means]], numeric=headers)


def _print_curve(curve: "ForecastCurve") -> None:
    from math import log

    from lzproofs.forecasting.results import steps_text

    print(curve, METHODS[curve[-1].method], sep="\n", end="\n\n")
    headers = [
        "T",
        "H",
        "C",
        "phrases",
        "U",
        "regret",
        "U·ln T/T",
        "regret·ln T/T",
        "largest error",
    ]
    rows = [
        [
            steps_text(each.steps),
            *(f"{each.settings[name]:.3g}" for name in ("horizon", "bonus")),
            *(f"{total:.4g}" for total in (each.phrases, each.U, each.regret)),
            *(f"{total / each.steps * log(each.steps):.4g}" for total in (each.U, each.regret)),
            f"{max(each.error.values()):.2%}",
        ]
        for each in curve
    ]
    print_table(headers, rows, numeric=headers)
    for cause in curve.refused.values():
        print(cause)
