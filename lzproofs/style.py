"""One look for every plot, in colours and dashes that survive colour-blindness and print."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lzproofs.errors import InputError
from lzproofs.files.output import replacing

# Okabe and Ito's palette, without its pale yellow.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#777777")
DASHES = ("-", "--", "-.", ":")
MARKERS = "os^Dv<>PX"
GREY = "#555555"
FORMATS = (".png", ".pdf", ".svg")

_STYLE: Any = {
    "font.size": 9,
    "mathtext.fontset": "dejavusans",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.grid": True,
    "grid.color": "#e6e6e6",
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "lines.linewidth": 1.4,
    "lines.markersize": 3.5,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "svg.hashsalt": "lzproofs",  # so that the same data gives the same file
}
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def require_drawable(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"cannot draw {path}: its name must end in .png, .pdf or .svg")


@contextmanager
def figure(*paths: Path, width: float = 6.6, height: float = 3.6) -> Iterator[Figure]:
    """Give an empty figure to draw on, then save it to each path, in the format of its suffix."""
    with matplotlib.rc_context(_STYLE):
        drawing = Figure(figsize=(width, height), layout="constrained")
        yield drawing
        for path in paths:
            kind = path.suffix.lower().removeprefix(".")
            with replacing(path) as scratch:
                drawing.savefig(scratch, format=kind, dpi=160, metadata=_UNDATED.get(kind))
            drawing.set_layout_engine("none")  # One layout serves every format.


def plain(text: str) -> str:
    """A user's text as a label: neither read as maths, nor hidden for its leading underscore."""
    return "\u200b" * text.startswith("_") + text.replace("$", r"\$")


def short(label: Any) -> str:
    """A user's name for a series, cut to fit a legend."""
    text = str(label)
    return plain(text if len(text) <= 30 else f"{text[:14]}…{text[-14:]}")


def legend_below(drawing: Figure, axes: Axes, columns: int) -> None:
    drawing.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=columns)


def look(series: int) -> dict[str, Any]:
    """The n-th series' colour, with a marker and a dash, so that colour is never the only cue."""
    return {
        "color": COLOURS[series % len(COLOURS)],
        "marker": MARKERS[series % len(MARKERS)],
        "linestyle": DASHES[series // len(COLOURS) % len(DASHES)],
    }


def band(axes: Axes, x: Sequence[float], by_seed: Any, label: str, series: int) -> None:
    """Draw the mean of `by_seed[seed][point]`, in a band from the least seed to the greatest."""
    values, style = np.asarray(by_seed, float), look(series)
    axes.fill_between(x, values.min(0), values.max(0), color=style["color"], alpha=0.2, linewidth=0)
    axes.plot(x, values.mean(0), label=label, markevery=max(1, len(x) // 7), **style)
