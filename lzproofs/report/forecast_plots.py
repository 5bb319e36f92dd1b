"""Plots of forecasts. A forecast is a dashed line in its band of error, and a run is a point."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator

from lzproofs import style
from lzproofs.forecasting.results import ERROR_COLUMN, ForecastCurve

Data = dict[str, Any]
Rate = Callable[[Any], Any]  # of ln T: the rate, over T

TICKS = (1, 3, 10, 30, 100, 300)
RATES: dict[str, Rate] = {
    "$T$ / ln $T$": lambda log: 1 / log,
    r"$T$ / $\sqrt{\ln\, T}$": lambda log: log**-0.5,
    "$T$ ln ln $T$ / ln $T$": lambda log: np.log(log) / log,
}
PER_LOG, PER_ROOT_LOG, PER_LOG_LOG = RATES
PANELS = (("U", PER_LOG), ("U", PER_ROOT_LOG), ("regret", PER_LOG), ("regret", PER_LOG_LOG))
BOUNDS = {
    "adversary": ("an adversarial stream", {"color": style.COLOURS[1], "linestyle": "-."}),
    "mean": ("bound on Algorithm 1's mean", {"color": style.COLOURS[2], "linestyle": "-"}),
    "always": ("bound on every stream", {"color": style.COLOURS[1], "linestyle": ":"}),
}


def plot_forecasts(curve: ForecastCurve, path: str | os.PathLike[str]) -> None:
    """Draw U and the regret, each against two rates, in a PNG, PDF or SVG file."""
    style.require_drawable(Path(path))
    rows = curve.to_frame()
    with style.figure(Path(path), height=5) as figure:
        for axes, (value, rate) in zip(figure.subplots(2, 2).flat, PANELS, strict=True):
            _forecasts(axes, rows[rows["method"] == "model"], value, rate, "forecast", 0)
            _runs(axes, rows[rows["method"] == "runs"], value, rate, "mean of runs")
            _label(axes, rows, value, rate)
        figure.suptitle(style.plain(f"Algorithm 1 in {curve.environment}"), fontsize=9)
        style.legend_below(figure, axes, 2)


def u_rate(data: Data, paths: list[Path]) -> pd.DataFrame:
    runs = pd.DataFrame(data["rows"]).query("group == 'Environment'")
    runs = runs[runs["series"] == runs["series"].iloc[0]].assign(series="Algorithm 1")
    curves = pd.DataFrame(data["curves"], columns=["series", "T", "U"])
    forecasts = pd.DataFrame(data["forecasts"]).assign(series="forecast")
    table = pd.concat([runs, forecasts, curves]).astype({"T": float})
    titles = ("$T$ / log $T$", r"$T$ / $\sqrt{\log\, T}$")
    with style.figure(*paths, height=4.1) as figure:
        for axes, (_, rate), title in zip(figure.subplots(1, 2), PANELS, titles, strict=False):
            _runs(axes, runs, "U", rate, "Algorithm 1, runs")
            _forecasts(axes, forecasts, "U", rate, "Algorithm 1, forecast", 0)
            for name, curve in curves.groupby("series", sort=False):
                legend, look = BOUNDS[str(name)]
                axes.plot(_powers(curve), _over(curve, "U", rate), label=legend, **look)
            _label(axes, table, "U", rate)
            axes.set_title(f"Level here: $U$ grows like {title}")
            if _over(table, "U", rate).min() > 0.01:
                axes.set_yscale("log")
                axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
                axes.yaxis.set_major_formatter("{x:g}")
                axes.yaxis.minorticks_off()
        style.legend_below(figure, axes, 3)
    return table.reindex(columns=["series", "T", "seed", "U", ERROR_COLUMN.format("U")])


def regret_rate(data: Data, paths: list[Path]) -> pd.DataFrame:
    rows = pd.DataFrame(data["rows"])
    with style.figure(*paths) as figure:
        for axes, (value, rate) in zip(figure.subplots(1, 2), PANELS[2:], strict=True):
            for number, (label, part) in enumerate(rows.groupby("series", sort=False)):
                _forecasts(axes, part, value, rate, f"{style.short(label)}, forecast", number)
            _label(axes, rows, value, rate)
        style.legend_below(figure, axes, 2)
    return rows


def horizons(data: Data, paths: list[Path]) -> pd.DataFrame:
    rows = pd.DataFrame(data["horizons"])
    worlds, lengths = rows.groupby("series", sort=False), sorted(set(rows["T"]))
    with style.figure(*paths, height=3.3) as figure:
        panels = figure.subplots(1, worlds.ngroups, squeeze=False).ravel()
        for axes, (name, part) in zip(panels, worlds, strict=True):
            for steps, line in part.groupby("T"):
                label = f"$T = 10^{{{np.log10(steps):.0f}}}$, forecast"
                x, y = line["horizon"], _over(line, "regret", PER_LOG)
                _dashed(
                    axes, x, y, line[ERROR_COLUMN.format("regret")], label, lengths.index(steps)
                )
            axes.set(xscale="log", xlabel="horizon $H$", ylabel=f"regret ÷ ({PER_LOG})")
            axes.set_xticks(tried := sorted(set(part["horizon"])), [f"{h:g}" for h in tried])
            axes.minorticks_off()
            axes.set_title(style.short(name))
        style.legend_below(figure, axes, 3)
    return rows


def _powers(rows: pd.DataFrame) -> pd.Series:
    return np.log10(rows["T"].astype(float))


def _over(rows: pd.DataFrame, value: str, rate: str) -> pd.Series:
    lengths = rows["T"].astype(float)
    return rows[value] / lengths / RATES[rate](np.log(lengths))


def _runs(axes: Axes, rows: pd.DataFrame, value: str, rate: str, label: str) -> None:
    if len(rows):
        axes.plot(_powers(rows), _over(rows, value, rate), "k.", label=label, zorder=3)


def _forecasts(
    axes: Axes, rows: pd.DataFrame, value: str, rate: str, label: str, number: int
) -> None:
    if len(rows):
        error = rows[ERROR_COLUMN.format(value)]
        _dashed(axes, _powers(rows), _over(rows, value, rate), error, label, number)


def _dashed(axes: Axes, x: Any, y: Any, error: Any, label: str, number: int) -> None:
    look: Data = style.look(number) | {"linestyle": "--", "markerfacecolor": "white"}
    axes.fill_between(x, y * (1 - error), y * (1 + error), color=look["color"], alpha=0.2, lw=0)
    axes.plot(x, y, label=label, **look)


def _label(axes: Axes, rows: pd.DataFrame, value: str, rate: str) -> None:
    """T is on a doubly logarithmic scale, on which a power of log T changes evenly."""
    axes.set(xscale="log", xlabel="run length $T$")
    axes.set_ylabel(f"{'$U$' if value == 'U' else value} ÷ ({rate})")
    first, last = _powers(rows).agg(["min", "max"])
    ticks: Any = (
        TICKS if last > 5 * first else MaxNLocator(4, integer=True).tick_values(first, last)
    )
    ticks = [tick for tick in ticks if first - 1e-9 <= tick <= last + 1e-9] or [first]
    axes.set_xticks(ticks, [f"$10^{{{tick:.3g}}}$" for tick in ticks])
    axes.xaxis.minorticks_off()
