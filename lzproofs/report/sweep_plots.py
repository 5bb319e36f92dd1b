"""A sweep's plots: one figure for each quantity, with a panel for each environment."""

import csv
import io
import math
import re
import textwrap
from bisect import bisect
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from lzproofs import style
from lzproofs.errors import InputError
from lzproofs.files.output import spreadsheet_text
from lzproofs.simulation.results import Checkpoint
from lzproofs.simulation.sweep import Cell, Sweep
from lzproofs.simulation.sweep.store import Store

PER_STEP = ("regret", "U")
FORMATS = ("png", "pdf")
MAX_PANELS, MAX_SERIES = 12, 24
COLUMNS = 3

Quantity = Callable[[Cell, Checkpoint], float]  # NaN where it has no value


class Curve(NamedTuple):
    t: list[int]
    values: list[list[float]]  # by time and seed


def save_plots(result: Sweep) -> list[Path]:
    def per_step(measure: str) -> Quantity:
        return lambda _, point: math.nan if (x := point.measure(measure)) is None else x / point.t

    return [path for m in PER_STEP for path in _save(result, m, f"{m} per step", per_step(m))]


def save_figure(result: Sweep, number: int, formula: str, quantity: Quantity) -> list[Path]:
    words = re.findall(r"\w+", formula.replace("/", " per "))
    stem = "-".join(["figure", str(number), *words])[:60]
    files = _save(result, stem, formula, quantity, with_table=True)
    if result.cells and not files:
        raise InputError(f"no run has a value of {formula}; the runs are stored")
    return files


def _save(
    result: Sweep, stem: str, label: str, quantity: Quantity, with_table: bool = False
) -> list[Path]:
    store, names = Store(result.folder), [f"{stem}.{suffix}" for suffix in FORMATS]
    whole_runs = len({cell.steps for cell in result.cells}) > 1
    curves = curves_of(result.cells, quantity, whole_runs)
    if not any(curve.t for curve in curves.values()):
        for name in names:
            store.withdraw(name)
        return []
    with TemporaryDirectory() as scratch:
        with style.figure(*(Path(scratch, name) for name in names)) as drawing:
            draw(drawing, curves, label, whole_runs)
        saved = [store.publish(name, Path(scratch, name).read_bytes()) for name in names]
    return [*saved, store.publish(f"{stem}.csv", _table(curves).encode())] if with_table else saved


def curves_of(
    cells: Sequence[Cell], quantity: Quantity, whole_runs: bool
) -> dict[tuple[str, str], Curve]:
    """By environment and line. A time at which some seed has no value is left out."""
    curves: dict[tuple[str, str], Curve] = {}
    for cell in cells:
        line = cell.agent if cell.variant == "defaults" else f"{cell.agent}: {cell.variant}"
        curves.setdefault((cell.environment, line), Curve([], []))
        first = cell.steps if whole_runs else min(100, cell.steps / 100)
        for points in zip(*(run.checkpoints for run in cell), strict=True):
            values = [quantity(cell, point) for point in points if point.t >= first]
            if values and np.isfinite(values).all():
                curve = curves[cell.environment, line]
                place = bisect(curve.t, points[0].t)
                curve.t.insert(place, points[0].t)
                curve.values.insert(place, values)
    return curves


def _table(curves: dict[tuple[str, str], Curve]) -> str:
    writer = csv.writer(output := io.StringIO())
    writer.writerow(["environment", "line", "T", "seeds", "mean", "least", "greatest"])
    writer.writerows(
        [*map(spreadsheet_text, names), t, len(values), np.mean(values), min(values), max(values)]
        for names, curve in curves.items()
        for t, values in zip(*curve, strict=True)
    )
    return output.getvalue()


def draw(
    drawing: Figure, curves: dict[tuple[str, str], Curve], quantity: str, whole_runs: bool
) -> None:
    environments, every = (list(dict.fromkeys(names)) for names in zip(*curves, strict=True))
    drawn = {line for (_, line), curve in curves.items() if curve.t}
    shown = "each point ends a run of its own" if whole_runs else "checkpoints within each run"
    title = f"Mean and range over seeds; {shown}"
    if lacking := [line for line in every if line not in drawn]:
        title += "\n" + _wrapped(f"No value for {'; '.join(lacking)}", 90)
    labels = [line for line in every if line in drawn]
    if len(environments) > MAX_PANELS or len(labels) > MAX_SERIES:
        title += f"\nAt most {MAX_PANELS} environments and {MAX_SERIES} lines; the table has all"
    environments, labels = environments[:MAX_PANELS], labels[:MAX_SERIES]

    columns = 2 if len(environments) == 4 else min(COLUMNS, len(environments))
    rows = math.ceil(len(environments) / columns)
    drawing.set_size_inches(max(6.6, 3.2 * columns), 2.8 * rows + 0.6 + 0.1 * len(labels))
    lines = {}
    for place, environment in enumerate(environments):
        axes = drawing.add_subplot(rows, columns, place + 1)
        for number, label in enumerate(labels):
            if (curve := curves.get((environment, label))) and curve.t:
                style.band(axes, curve.t, _by_seed(curve), "", number)
                lines[label] = axes.lines[-1]
        axes.set(xscale="log", xlabel="run length T" if whole_runs else "step t")
        axes.set(ylabel=_wrapped(quantity, 42), title=_wrapped(environment, 42))
    drawing.suptitle(title, fontsize=9, color=style.GREY)
    texts = [_wrapped(label, 50) for label in lines]
    drawing.legend(lines.values(), texts, loc="outside lower center", ncols=2)


def _by_seed(curve: Curve) -> np.ndarray:
    """Where a seed failed, the mean stands in for it, which moves neither the line nor the band."""
    most = max(map(len, curve.values))
    return np.transpose([np.pad(each, (0, most - len(each)), "mean") for each in curve.values])


def _wrapped(text: str, width: int) -> str:
    return style.plain(textwrap.fill(text, width, max_lines=3))
