"""A claim's picture: both sides and the margin, with the failing region and the counterexample."""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import fill, shorten
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import TwoSlopeNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from lzproofs import style
from lzproofs.errors import InputError
from lzproofs.files.output import inline_picture
from lzproofs.verify.exploring.claim_text import ClaimText
from lzproofs.verify.exploring.slices import Landscape, Slice
from lzproofs.verify.language import to_text
from lzproofs.verify.language import tree as t
from lzproofs.verify.result import Result

FAILS = style.COLOURS[1]


def as_html(result: Result) -> str:
    """Nothing, if it cannot be drawn."""
    with TemporaryDirectory() as folder, suppress(InputError):
        draw(result, path := Path(folder, "claim.png"))
        return inline_picture(path)
    return ""


def draw(result: Result, path: Path) -> None:
    style.require_drawable(path)
    if not result.asked:
        raise InputError("only the result on one formula can be plotted")
    text = ClaimText(*result.asked)
    landscape = Landscape(text, result.counterexample)
    written = text.statement.written or text.statement.claim
    orders = any(isinstance(each, t.Order) for each in t.walk(written))
    shown = written if isinstance(written, t.Compare | t.Order) else landscape.comparison
    sides = [
        style.plain(shorten(to_text(x), 60, placeholder="…")) for x in (shown.left, shown.right)
    ]
    plane = len(landscape.names) == 2 and not landscape.limit
    with style.figure(path, width=9 if plane else 7.5, height=4.6 if plane else 3.4) as drawing:
        drawing.suptitle(style.plain(fill(f"{text.claim}: {result.verdict}", 110)), fontsize=10)
        point = "counterexample" if landscape.fails else "tightest simple point"
        if plane:
            panels = drawing.subplot_mosaic("am;bm", width_ratios=(1, 1.15))
            for key, name in zip("ab", landscape.names, strict=True):
                _sides(panels[key], landscape.along(name), sides, point)
            _plane(drawing, panels["m"], landscape)
            first = panels["a"]
        else:
            first, second = drawing.subplots(1, 2)
            name = landscape.limit.variable if landscape.limit else landscape.names[0]
            line = (
                landscape.along(name)
                if landscape.limit or not landscape.names[1:]
                else landscape.tightest()
            )
            _sides(first, line, sides, point, shaded=not orders)
            (_ratio if orders else _margin)(second, line)
        style.legend_below(drawing, first, 2 if max(map(len, sides)) > 22 else 4)


def _sides(axes: Axes, line: Slice, names: list[str], point: str, shaded: bool = True) -> None:
    for values, name, colour, dash in zip(
        (line.left, line.right), names, (0, 2), "-:", strict=True
    ):
        look: dict[str, Any] = {
            "marker": "o."[dash == ":"] if line.whole and len(line.x) < 50 else "",
            "linestyle": dash,
        }
        axes.plot(line.x, values, color=style.COLOURS[colour], label=name, **look)
    fixed = ", ".join(f"{name} = {x:.4g}" for name, x in line.fixed.items())
    axes.set_title(style.plain(fill("Both sides" + f", at {fixed}" * bool(fixed), 60)))
    _marked(axes, line, line.left, point, shaded)
    both = np.concatenate([line.left, line.right])
    if line.logarithmic and (both[np.isfinite(both)] > 0).all():
        axes.set_yscale("log")


def _margin(axes: Axes, line: Slice) -> None:
    axes.axhline(0, color=style.GREY, linewidth=0.8)
    axes.plot(line.x, line.margin, color="black", marker="o" * (line.whole and len(line.x) < 50))
    axes.set_title("The margin, which is negative where it fails")
    _marked(axes, line, line.margin, "", True)


def _ratio(axes: Axes, line: Slice) -> None:
    with np.errstate(all="ignore"):
        axes.plot(line.x, ratio := line.left / line.right, color="black")
    axes.set_title("The ratio of the left side to the right")
    _marked(axes, line, ratio, "", False)


def _marked(axes: Axes, line: Slice, values: np.ndarray, point: str, shaded: bool) -> None:
    axes.set_xlabel(style.plain(line.label))
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=line.whole))
    if line.logarithmic and (line.x > 0).all() and line.x.max() > 100 * line.x.min():
        axes.set_xscale("log")
    if shaded and (failing := line.margin < 0).any():
        edges = np.concatenate([line.x[:1], (line.x[1:] + line.x[:-1]) / 2, line.x[-1:]])
        band: dict[str, Any] = {
            "transform": axes.get_xaxis_transform(),
            "color": FAILS,
            "alpha": 0.18,
            "lw": 0,
        }
        cells = np.column_stack([edges[:-1], edges[1:]]).ravel()
        axes.fill_between(cells, 0, 1, where=failing.repeat(2), label="where it fails", **band)
    if line.mark is not None:
        at = int(np.abs(line.x - line.mark).argmin())
        if 0 < 1000 * abs(values[at]) < np.nanmax(np.abs(values)) and abs(values[at]) > 1e-9:
            axes.set_yscale("symlog", linthresh=abs(values[at]))
        axes.plot(line.x[at], values[at], "X", color=FAILS, markersize=8, label=point, zorder=5)


def _plane(drawing: Figure, axes: Axes, landscape: Landscape) -> None:
    xs, ys, margins = landscape.margins()
    known = margins[np.isfinite(margins)]
    low, high = min(known.min(initial=0), 0), max(np.quantile(known, 0.9) if known.size else 0, 0)
    norm = TwoSlopeNorm(0, low or -(high or 1), high or -low or 1)
    mesh = axes.pcolormesh(
        xs, ys, margins, cmap="RdBu", norm=norm, shading="nearest", rasterized=True
    )
    drawing.colorbar(mesh, ax=axes, extend="max").ax.set_ylim(low, norm.vmax)
    if low < 0 and min(margins.shape) > 1:
        axes.contour(xs, ys, np.ma.masked_invalid(margins), [0], colors="black", linewidths=0.8)
    axes.plot(
        *(landscape.anchor[name] for name in landscape.names),
        "X",
        color=FAILS,
        markersize=9,
        markeredgecolor="white",
        clip_on=False,
    )
    axes.set(xlabel=style.plain(landscape.names[0]), ylabel=style.plain(landscape.names[1]))
    axes.set(
        facecolor="#dddddd", title="The margin: red where it fails, grey where it has no value"
    )
    axes.grid(False)
