"""The columns of a log, from a table, a bare sequence of moves, a DataFrame or a list."""

import os
import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, count, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lzproofs.errors import InputError
from lzproofs.files.labels import label
from lzproofs.files.sheets import read_sheets
from lzproofs.files.tables import MissingColumnsError, Table, column_name, open_table
from lzproofs.simulation.logs.moves import Column
from lzproofs.simulation.logs.sequences import bare_sequence

ACTION, RESPONSE = "action", "response"
_NUMBERED = re.compile(r"[^\d-]*(\d+)")  # such as `Round 7`


class Rows(NamedTuple):
    columns: dict[str, Column]
    counters: dict[str, np.ndarray]  # NaN where there is no number
    place: Callable[[int], str]  # of a row, for a message


class Source(NamedTuple):
    name: str
    header: Sequence[str]
    read: Callable[[Sequence[str], Sequence[str]], Rows]  # these as labels, and those as numbers


def open_source(stream: Any, moves: Sequence[str], optional: Sequence[str]) -> Source:
    """A log with the columns `moves`. A log that has no header calls them action and response."""
    if not isinstance(stream, str | os.PathLike):
        return _from_python(stream)
    path = Path(stream)
    sheets = read_sheets(path)
    try:
        return _from_table(open_table(path, [*moves, *optional], sheets))
    except MissingColumnsError as error:
        refusal = error
    try:
        return _from_table(open_table(path, moves, sheets))
    except MissingColumnsError as error:
        if list(moves) != [ACTION]:
            raise error from None
    if sequence := bare_sequence(path, max(sheets, key=lambda sheet: len(sheet.content))):
        return _from_columns(str(path), {ACTION: sequence})
    raise refusal


def _from_table(table: Table) -> Source:
    known = list(map(column_name, table.header))

    def read(names: Sequence[str], counters: Sequence[str]) -> Rows:
        cells = {name: known.index(name) for name in (*names, *counters)}
        places: dict[str, dict[str, int]] = {name: defaultdict(count().__next__) for name in names}
        parts: dict[str, list[np.ndarray]] = {name: [np.empty(0, np.int32)] for name in cells}
        starts: list[Sequence[int]] = []
        for lines, batch in table.batches():
            starts.append(lines if isinstance(lines, range) else array("I", lines))
            for name in names:
                codes = map(places[name].__getitem__, batch[cells[name]])
                parts[name].append(np.fromiter(codes, np.int32, len(lines)))
            for name in counters:
                parts[name].append(_numbers(batch[cells[name]]))
        whole = {name: np.concatenate(parts.pop(name)) for name in cells}
        columns = {
            name: Column(list(typed), whole[name]).renamed(list(map(label, typed)))
            for name, typed in places.items()
        }
        numbers = {name: whole[name] for name in counters}
        return Rows(columns, numbers, lambda row: f"line {next(islice(chain(*starts), row, None))}")

    return Source(str(table.path), table.header, read)


def _from_python(stream: Any) -> Source:
    if hasattr(stream, "columns"):  # a DataFrame, which would iterate over its headings
        return _from_columns("the stream", {str(name): cells for name, cells in stream.items()})
    try:
        if isinstance(stream, np.ndarray) and stream.ndim == 2:
            columns = stream[:, 0], stream[:, 1]
        elif any(map(_is_one_move, (steps := list(stream))[:1000])):
            return _from_columns("the stream", {ACTION: _only_moves(steps)})
        else:
            pairs = [(action, response) for action, response, *_ in steps]
            columns = [pair[0] for pair in pairs], [pair[1] for pair in pairs]  # type: ignore[assignment]
    except (TypeError, ValueError, IndexError):
        raise InputError("each step of a stream must be a pair (action, response)") from None
    return _from_columns("the stream", dict(zip((ACTION, RESPONSE), columns, strict=True)))


def _is_one_move(step: Any) -> bool:
    """Two letters, such as "CD", are a pair."""
    return len(step) != 2 if isinstance(step, str) else not isinstance(step, Iterable)


def _only_moves(steps: list[Any]) -> list[Any]:
    if any(not isinstance(step, str) and isinstance(step, Iterable) for step in set(steps)):
        raise ValueError
    return steps


def _from_columns(name: str, given: dict[str, Any]) -> Source:
    def cells(wanted: str) -> list[Any]:
        found = given[
            wanted if wanted in given else next(n for n in given if column_name(n) == wanted)
        ]
        return found.tolist() if hasattr(found, "tolist") else found

    def read(names: Sequence[str], counters: Sequence[str]) -> Rows:
        columns = {name: _coded(cells(name)) for name in names}
        numbers = {name: _numbers(cells(name)) for name in counters}
        return Rows(columns, numbers, lambda row: f"row {row + 1}")

    return Source(name, list(given), read)


def _coded(cells: list[Any]) -> Column:
    places: dict[Any, int] = defaultdict(count().__next__)  # 1 and 1.0 are one key
    try:
        codes = np.fromiter(map(places.__getitem__, cells), np.int32, len(cells))
    except TypeError:
        raise InputError("a move must be text, a number or a tuple") from None
    names = list(map(_name, places))
    return Column(names, codes).renamed(names)


def _name(cell: Any) -> str:
    """What pandas and Python have in place of a blank cell is blank."""
    return "" if not isinstance(cell, str) and str(cell) in ("None", "nan", "<NA>") else str(cell)


def _numbers(cells: Sequence[Any]) -> np.ndarray:
    try:
        return np.array(cells, float)
    except (TypeError, ValueError):
        return np.array(list(map(_number, cells)))


def _number(cell: Any) -> float:
    match = _NUMBERED.fullmatch(re.sub(r"[.,]0{1,2}$|[,.'\s](?=\d{3})", "", str(cell).strip()))
    return float(match[1]) if match else np.nan
