"""The report's plots. Each draws one part of the data, and returns the table that it drew."""

import textwrap
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from lzproofs import style

Data = dict[str, Any]

RUN_LENGTH = "run length $T$"
PER_LOG, PER_ROOT_LOG = "$U$ ÷ ($T$ / ln $T$)", r"$U$ ÷ ($T$ / $\sqrt{\ln\, T}$)"


def _runs(data: Data, group: str | None = None) -> pd.DataFrame:
    rows = pd.DataFrame(data["rows"])
    return rows if group is None else rows[rows["group"] == group]


def _bands(
    axes: Axes, rows: pd.DataFrame, by: str, x: str, values: pd.Series, order: Sequence[str] = ()
) -> None:
    """A line for each series: the mean over seeds, in a band from the least to the greatest.

    `order` keeps each series' look the same across panels.
    """
    for number, (label, part) in enumerate(rows.groupby(by, sort=False)):
        spread = values[part.index].groupby(part[x]).agg(["min", "mean", "max"])
        look = style.look(order.index(label) if order else number)
        band = spread.index, spread["min"], spread["max"]
        axes.fill_between(*band, color=look["color"], alpha=0.2, linewidth=0)
        axes.plot(spread["mean"], label=style.short(label), markevery=2, **look)
    axes.set_xscale("log")


def _normalised(rows: pd.DataFrame, power: float) -> pd.Series:
    return rows["U"] * np.log(rows["T"]) ** power / rows["T"]


def _by_group(
    data: Data, paths: list[Path], label: str, values: Callable[..., pd.Series]
) -> pd.DataFrame:
    """A panel for each thing that varies."""
    rows = _runs(data)
    groups = rows.groupby("group", sort=False)
    lines = -(-groups.ngroups // 3)
    with style.figure(*paths, height=0.3 + 2.9 * lines) as figure:
        panels = figure.subplots(lines, 3, sharey=True, squeeze=False)
        for axes, (group, part) in zip(panels.flat, groups, strict=False):
            _bands(axes, part, "series", "T", values(part))
            axes.set(xlabel=RUN_LENGTH, title=group)
            axes.legend(loc="upper left", bbox_to_anchor=(0, -0.27), borderaxespad=0)
        for axes in panels[:, 0]:
            axes.set_ylabel(label)
        for axes in panels.flat[groups.ngroups :]:
            axes.set_axis_off()
    return rows


def u_per_log(data: Data, paths: list[Path]) -> pd.DataFrame:
    return _by_group(data, paths, PER_LOG, lambda rows: _normalised(rows, 1))


def u_per_root_log(data: Data, paths: list[Path]) -> pd.DataFrame:
    return _by_group(data, paths, PER_ROOT_LOG, lambda rows: _normalised(rows, 1 / 2))


def u_per_phrase(data: Data, paths: list[Path]) -> pd.DataFrame:
    rows = _runs(data, "Environment")
    with style.figure(*paths, height=3) as figure:
        axes = figure.subplots()
        _bands(axes, rows, "series", "T", rows["U"] / rows["phrases"])
        axes.set(xlabel=RUN_LENGTH, ylabel="$U$ per phrase")
        style.legend_below(figure, axes, 4)
    return rows[["series", "T", "seed", "U", "phrases"]]


def regret(data: Data, paths: list[Path]) -> pd.DataFrame:
    return _by_group(data, paths, "regret per step", lambda rows: rows["regret"] / rows["T"])


def uniform_play(data: Data, paths: list[Path]) -> pd.DataFrame:
    rows = pd.DataFrame(data["rows"])
    simulated = rows[rows["source"] == "simulation"]
    with style.figure(*paths, height=3) as figure:
        axes = figure.subplots()
        labelled = simulated.assign(label="simulated, " + simulated["alphabets"])
        _bands(axes, labelled, "label", "T", simulated["U per phrase"])
        for number, (alphabets, limit) in enumerate(data["limits"].items()):
            exact = rows[(rows["source"] == "recurrence") & (rows["alphabets"] == alphabets)]
            hidden = "_" * (number > 0)  # one entry in the legend serves both
            axes.plot(exact["T"], exact["U per phrase"], "k--", label=f"{hidden}exact recurrence")
            axes.axhline(limit, color=style.GREY, linestyle=":", label=f"{hidden}predicted limit")
        axes.set(xlabel="step $t$", ylabel="$U$ per phrase")
        style.legend_below(figure, axes, 4)
    return rows


def slack(data: Data, paths: list[Path]) -> pd.DataFrame:
    inequalities = [
        each for each in data["inequalities"] if each["relation"] == "<=" and each["curve"]["t"]
    ]
    lines = -(-len(inequalities) // 4)
    with style.figure(*paths, height=0.6 + 1.55 * lines) as figure:
        panels = figure.subplots(lines, 4, squeeze=False).ravel()
        for axes, each in zip(panels, inequalities, strict=False):
            curve = each["curve"]
            for number, side in enumerate(("right", "left")):
                look = {"color": style.COLOURS[number], "linestyle": style.DASHES[number]}
                axes.plot(curve["t"], curve[side], label=f"{side} side", **look)
            axes.fill_between(
                curve["t"], curve["left"], curve["right"], color="#dddddd", label="slack"
            )
            title = textwrap.fill(
                f"{each['place']}: {each['title']}", 24, max_lines=3, placeholder="…"
            )
            axes.set_title(style.plain(title), fontsize=6.5)
            axes.set_xscale("log")
            axes.tick_params(labelsize=6.5)
            if each["summed"]:
                axes.set_yscale("asinh")
                axes.set_ylim(min(0, *curve["left"]) * 1.5, max(1, *curve["right"]) * 2)
                axes.yaxis.get_major_locator().set_params(numticks=5)
                axes.yaxis.minorticks_off()
        for axes in panels[len(inequalities) :]:
            axes.set_axis_off()
        figure.supxlabel("step $t$", fontsize=9)
        figure.supylabel("value of each side", fontsize=9)
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return pd.concat(
        pd.DataFrame({"inequality": each["id"]} | each["curve"]) for each in inequalities
    )


def bound_terms(data: Data, paths: list[Path]) -> pd.DataFrame:
    terms = data["terms"]
    rows = pd.DataFrame({"t": terms["t"]} | terms["bound"] | {"regret": terms["regret"]})
    shown = rows[rows["t"] >= 100].set_index("t")
    shown = shown.div(shown.index, axis=0).where(shown > 0)
    with style.figure(*paths) as figure:
        axes = figure.subplots()
        for number, name in enumerate(terms["bound"]):
            axes.plot(shown[name], label=name, markevery=5, **style.look(number))
        axes.plot(shown["regret"], "k--", label="the regret itself")
        axes.axhline(1, color=style.GREY, linestyle=":", label="the trivial bound $t$")
        axes.set(xscale="log", yscale="log", xlabel="step $t$", ylabel="term of the bound ÷ $t$")
        style.legend_below(figure, axes, 4)
    return rows


def agents(data: Data, paths: list[Path]) -> pd.DataFrame:
    rows = pd.DataFrame(data["rows"])
    learners = rows[rows["agent"] != "optimal"]  # its regret is noise about 0
    worlds = learners.groupby("environment", sort=False)
    with style.figure(*paths, height=4.2) as figure:
        panels = figure.subplots(1, worlds.ngroups, squeeze=False).ravel()
        order = list(dict.fromkeys(learners["agent"]))
        for axes, (name, part) in zip(panels, worlds, strict=True):
            _bands(axes, part, "agent", "t", part["regret"], order)
            axes.set_yscale("symlog", linthresh=10, linscale=0.4)
            axes.set(xlabel="step $t$", ylabel="regret", title=style.plain(str(name)))
            axes.set_ylim(0, 2 * max(10, part["regret"].max()))
        style.legend_below(figure, max(panels, key=lambda axes: len(axes.lines)), 4)
    return rows
