"""A bare sequence of moves: a file that is one row or one column, perhaps under a heading."""

import re
from itertools import islice
from pathlib import Path

from lzproofs.errors import InputError, note
from lzproofs.files.labels import label
from lzproofs.files.sheets import Sheet
from lzproofs.files.tables import SEPARATORS, column_name
from lzproofs.simulation.logs.moves import is_missed, is_number

LONG_SEQUENCE = 20  # in which a first move is unlikely never to be played again
MAX_TITLE_LINES = 5
_HEADING = re.compile(r"(\w*_)?(move|choice|action|response|decision|play|throw|sequence)s?")
_SEVERAL_MOVES = re.compile(r"\d{12,}|[A-Z]{12,}|.*\s.*")


def bare_sequence(path: Path, sheet: Sheet) -> list[str]:
    """The moves, or none if the sheet is anything else."""
    with sheet.open() as file:
        stripped = (line.strip(SEPARATORS + " \r\n") for line in file)
        lines = (line for line in stripped if line and not line.startswith("```"))
        start = list(islice(lines, MAX_TITLE_LINES + 2))
        if not start:
            return []
        *titles, last = start
        if len(titles) <= MAX_TITLE_LINES and not any(map(_has_columns, titles)):
            row = _one_row(last)
            if not titles or (len(row) > MAX_TITLE_LINES and not any(map(_one_row, titles))):
                return _below_heading(path, row) if row else []
        if _has_columns(start[-1]):
            return []
        moves = _unquoted([*start, *lines])
    for place, cell in enumerate(moves[:MAX_TITLE_LINES]):
        if _HEADING.fullmatch(column_name(cell)) and moves.count(cell) == 1:
            moves = moves[place:]
            break
    distinct = set(moves)
    if any(map(_has_columns, distinct)) or all(map(_SEVERAL_MOVES.fullmatch, distinct)):
        return []
    return _below_heading(path, moves)


def _below_heading(path: Path, cells: list[str]) -> list[str]:
    """A first cell that never recurs may be a heading. Words that all differ are no moves."""
    first, *later = cells
    others = {move for move in set(later) if not is_missed(move)}
    if first in others or is_missed(first) or _is_symbol(first):
        return cells
    if others and (_HEADING.fullmatch(column_name(first)) or all(map(_is_symbol, others))):
        note(f"{path}: {first!r} was read as a heading, not as a move")
        return later
    if len(others) == len(later):
        return []
    if len(later) >= LONG_SEQUENCE:
        raise InputError(
            f"{path}: {first!r} occurs only at the start; if it is a heading, delete it, and if "
            "it is a move, put the heading 'move' before it"
        )
    return cells


def _is_symbol(cell: str) -> bool:
    return len(cell) == 1 or is_number(cell)


def _has_columns(line: str) -> bool:
    return any(mark in line for mark in SEPARATORS)


def _one_row(line: str) -> list[str]:
    """Moves between separators or spaces, or run together, unless they all differ as words do."""
    line = line.strip("[]")
    separator = max(SEPARATORS, key=line.count)
    moves = _unquoted(line.split(separator if separator in line else None))
    if len(moves) == 1 and (moves[0].isdecimal() or len(moves[0]) > 2 * len(set(moves[0]))):
        return list(moves[0])
    return moves if len(set(moves)) < len(moves) or all(map(_is_symbol, moves)) else []


def _unquoted(cells: list[str]) -> list[str]:
    cleaned = {cell: label(label(cell).strip("\"'")) for cell in set(cells)}
    return list(map(cleaned.__getitem__, cells))
