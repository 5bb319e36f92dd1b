"""A quantity by run length and seed, from runs, a sweep, forecasts, a table or a CSV file."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from lzproofs.errors import InputError, unknown_name
from lzproofs.files.documents import read_document
from lzproofs.files.numbers import whole_number
from lzproofs.files.tables import Table, open_table
from lzproofs.forecasting.results import ERROR_COLUMN, Forecast
from lzproofs.simulation.results import Runs, level_in
from lzproofs.simulation.sweep.results import Sweep
from lzproofs.simulation.sweep.running import load_sweep, table_in

LEAST_LENGTHS = 3
USUAL_START, LEAST_START = 1000, 100  # shorter runs say nothing of a rate in log T
MAX_CELLS = 10**7
LENGTH_NAMES = ("t", "steps")
LABELS = ("environment", "agent", "variant")
_NO_VALUE = "(none)"

Columns = dict[str, Any]


@dataclass(frozen=True)
class Series:
    lengths: np.ndarray
    values: np.ndarray  # by seed and length; NaN where a seed lacks a length
    errors: np.ndarray | None = None  # by length, and relative, if the values are forecasts

    @property
    def means(self) -> np.ndarray:
        return np.nanmean(self.values, axis=0)

    @property
    def counts(self) -> np.ndarray:
        return np.isfinite(self.values).sum(axis=0)

    @property
    def fewest_seeds(self) -> int:
        """At any length that has more than one."""
        return min((count for count in self.counts.tolist() if count > 1), default=1)


def as_series(data: Any, value: str, start: Any = None) -> Series:
    groups = split(_with_level(data, value))
    if len(groups) > 1:
        raise InputError(f"the data holds {len(groups)} series; compare one at a time")
    columns = next(iter(groups.values()))
    length = next((name for name in LENGTH_NAMES if name in columns), None)
    if length is None:
        raise InputError("the data needs a column T of run lengths")
    if value.lower() not in columns:
        raise unknown_name("column", value, columns)
    if all(each is None for each in columns[value.lower()]):
        raise InputError(f"no run has a value of {value}")
    try:
        times, values = (np.asarray(columns[name], float) for name in (length, value.lower()))
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"T and {value} must be numbers") from None
    if not (np.isfinite(times).all() and np.isfinite(values).all()):
        raise InputError(f"T or {value} is missing or not finite in some row")
    if start is None:
        enough = len(np.unique(times[times >= USUAL_START])) >= LEAST_LENGTHS
        start = USUAL_START if enough else LEAST_START
    kept = times >= (start := whole_number(start, "the start", 2))
    lengths, places = np.unique(times[kept], return_inverse=True)
    if len(lengths) < LEAST_LENGTHS:
        raise InputError(f"a rate needs {LEAST_LENGTHS} or more run lengths from {start:,} on")
    labels = np.asarray(columns.get("seed", np.zeros(len(times))), str)[kept]
    seeds, rows = np.unique(labels, return_inverse=True)
    if len(seeds) * len(lengths) > MAX_CELLS:
        raise InputError(f"seeds × run lengths may be at most {MAX_CELLS:,}")
    table = np.full((len(seeds), len(lengths)), np.nan)
    table[rows, places] = values[kept]
    if np.isfinite(table).sum() < kept.sum():
        raise InputError("two rows have the same T and seed; give each run a seed of its own")
    series = Series(lengths, table, _errors(columns, value, kept, places))
    for at in lengths[series.means <= 0][:1]:
        raise InputError(f"the mean of {value} is not positive at T = {at:g}, so it has no rate")
    return series


def _with_level(data: Any, value: str) -> Any:
    """Runs and sweeps hold f(l), but their rows have it only on request."""
    return data.rows(also=[value]) if isinstance(data, Runs | Sweep) and level_in(value) else data


def _errors(
    columns: Columns, value: str, kept: np.ndarray, places: np.ndarray
) -> np.ndarray | None:
    if (name := ERROR_COLUMN.format(value.lower())) not in columns:
        return None
    errors = np.zeros(places.max() + 1)
    with suppress(TypeError, ValueError):
        stated = np.asarray(columns[name], float)[kept]
        if (stated >= 0).all() and (stated < 1).all():
            np.maximum.at(errors, places, stated)
            return errors
    raise InputError(f"{name} must be a relative error, from 0 to 1, in every row")


def split(data: Any) -> dict[str, Columns]:
    """Each series of a table, by its environment, agent and settings.

    A series with runs of several lengths keeps only their last steps, since the default settings
    depend on the length.
    """
    columns = _columns(data)
    names = [name for name in LABELS if name in columns]
    members: dict[str, list[int]] = {}
    for row in range(len(next(iter(columns.values())))):
        members.setdefault(", ".join(str(columns[name][row]) for name in names), []).append(row)
    groups = {}
    for label, rows in members.items():
        if {"t", "steps"} <= columns.keys() and len(set(columns["steps"][rows])) > 1:
            rows = [row for row in rows if columns["t"][row] == columns["steps"][row]]
        groups[label] = {name: column[rows] for name, column in columns.items()}
    return groups


def _columns(data: Any) -> Columns:
    data = data.rows() if hasattr(data, "rows") else data
    if isinstance(data, list) and data and all(isinstance(row, Mapping) for row in data):
        names = dict.fromkeys(name for row in data for name in row)
        data = {name: [row.get(name) for row in data] for name in names}
    if not hasattr(data, "items"):
        raise InputError(
            "expected runs, a sweep, forecasts, or a table with columns T, seed and the value"
        )
    columns = {str(name).strip().lower(): np.asarray(each, object) for name, each in data.items()}
    shapes = {column.shape for column in columns.values()}
    if len(shapes) != 1 or len(shape := shapes.pop()) != 1 or shape == (0,):
        raise InputError("the table's columns must be lists of one length, and not empty")
    return columns


class _SweepTable(Table):
    """An agent with no parsing tree leaves U empty, which is no fault in the file."""

    def cells(self, row: Sequence[str], line: int) -> list[str]:
        row, place = list(row), self.columns[0]
        if "".join(row).strip() and not "".join(row[place : place + 1]).strip():
            row += [""] * (place + 1 - len(row))
            row[place] = _NO_VALUE
        return super().cells(row, line)


def read_series(path: Path, value: str) -> dict[str, Columns]:
    """Each series of a CSV file, of a sweep's folder, or of a range of forecasts as JSON."""
    if path.suffix.lower() == ".json" and not path.is_dir():
        return split(_forecast_rows(path))
    if path.is_dir() and level_in(value):
        return split(load_sweep(path).rows(also=[value]))
    path, value = table_in(path) if path.is_dir() else path, value.strip().lower()
    error = ERROR_COLUMN.format(value)
    names = [name for name in (*LENGTH_NAMES, "seed", *LABELS, error) if _has(path, [value, name])]
    if not set(names) & set(LENGTH_NAMES):
        names.append("t")  # so that the reader names what is missing
    table = open_table(path, list(dict.fromkeys([value, *names])))
    rows = list((_SweepTable(**vars(table)) if "agent" in names else table).rows())
    if not rows:
        raise InputError(f"{path} has no rows with a value of {value}")
    columns: Columns = {}
    for place, name in enumerate(table.names):
        columns[name] = [cells[place] for _, cells in rows]
        if name in (*LENGTH_NAMES, value, error):
            lines = {cells[place]: line for line, cells in reversed(rows)}
            lines.pop(_NO_VALUE, None)
            columns[name] = list(map(table.numbers(lines).get, columns[name]))
    return split(columns)


def _forecast_rows(path: Path) -> list[dict[str, Any]]:
    with suppress(KeyError, TypeError, AttributeError, StopIteration, OverflowError):
        return [Forecast.from_json(each).rows()[0] for each in read_document(path)["forecasts"]]
    raise InputError(f"{path} is not a range of forecasts, as `forecast --start N --json` prints")


def _has(path: Path, names: list[str]) -> bool:
    try:
        return bool(open_table(path, names))
    except InputError:
        return False
