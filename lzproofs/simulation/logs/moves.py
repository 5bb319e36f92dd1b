"""The labels in a column of moves: which are one move, and which are no move at all."""

import re
from collections.abc import Collection, Sequence
from decimal import Decimal
from io import StringIO
from operator import mul
from typing import Any, NamedTuple

import numpy as np

from lzproofs.errors import InputError, note
from lzproofs.files import labels
from lzproofs.files.totals import mentions_totals

MAX_LABELS = 2**16
MISSED = -1  # in place of a move's code
_MISSED = re.compile(r"|NA|<NA>|NaN|nan|[Nn]/[Aa]|#N/?[AVD]|#[A-Z/0]+[!?]")
_GAP = re.compile(r"[-–?.]|n/?a|nan|null|none|-?inf|#.+", re.IGNORECASE)  # for a missing number
_NO_MOVE = re.compile(r"na|null|none|miss(ed|ing)?|time[- _]?out|no[- _]?response", re.IGNORECASE)
_UNIT = re.compile(r"\([^\d]*\)|\[[^\d]*\]")


class Column(NamedTuple):
    labels: list[str]  # each once
    codes: np.ndarray  # each row's place among them, or MISSED

    def __call__(self, row: int) -> str:
        return self.labels[self.codes[row]]

    def renamed(self, names: Sequence[str | None]) -> "Column":
        """With a new name for each label. Equal names are merged, and `None` is a missed move."""
        places = {name: code for code, name in enumerate(dict.fromkeys(filter(_is_name, names)))}
        codes = [MISSED if name is None else places[name] for name in (*names, None)]
        return Column(list(map(str, places)), np.array(codes, np.int32)[self.codes])

    def at(self, rows: Any) -> "Column":
        """Some rows, none of them missed, with only the labels that they use."""
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.labels)).tolist()
        names = [name if count else None for name, count in zip(self.labels, used, strict=True)]
        return Column(self.labels, codes).renamed(names)


def _is_name(name: str | None) -> bool:
    return name is not None


def is_missed(name: str) -> bool:
    return bool(_MISSED.fullmatch(name))


def without_missed(column: Column, also: Collection[str]) -> Column:
    return column.renamed([None if is_missed(n) or n in also else n for n in column.labels])


def one_spelling(column: Column, what: str, case: str | None) -> Column:
    """Labels that may be two spellings of one are refused, unless `case` says what they are."""
    if case is None:
        labels.refuse_twins(what, labels.twins(column.labels))
    if case != "keep":
        labels.note_twins(what, labels.padded_twins(column.labels))
    return column.renamed(labels.usual_spellings(column.labels)) if case == "ignore" else column


def alphabet(column: Column, what: str, case: str | None) -> Column:
    column = one_spelling(column, what, case)
    if len(column.labels) > MAX_LABELS:
        raise InputError(f"{what} have {len(column.labels):,} labels; the limit is {MAX_LABELS:,}")
    if case != "keep" and (gap := _likely_gap(column.labels)):
        note(f"{what} include {gap!r}, which counts as a move; --missed={gap} leaves it out")
    return column


def can_be_read_back(names: Sequence[str]) -> bool:
    """Whether a log with these labels is read as it was written, and is safe in a spreadsheet."""
    return (
        len(names) <= MAX_LABELS
        and all(map(_is_plain, names))
        and len(set(map(labels.spelling, names))) == len(names)
        and not labels.padded_twins(names)
        and not _likely_gap(names)
        and not mentions_totals(StringIO("\n".join(names)))
    )


def _is_plain(name: str) -> bool:
    return (
        name == labels.label(name)
        and name.isprintable()
        and not (is_missed(name) or _UNIT.fullmatch(name))
        and not re.search(r'"|.{1000}|^[=@]|^[-+](?!\d*$)|^(action|response)$', name, re.IGNORECASE)
    )


def require_only_steps(source: str, columns: Sequence[Column]) -> None:
    """Refuse a row of units at the top, or of totals at the foot under any heading or none."""
    if len(columns[0].codes) < 3:
        return

    def refusal(which: str, row: int, kind: str) -> InputError:
        cells = ", ".join(column(row) for column in columns)
        return InputError(f"{source}: the {which} row ({cells}) looks like {kind}; delete it")

    if all(codes[1:].min() > 0 and _is_unit(names) for names, codes in columns):
        raise refusal("first", 0, "units")
    if len(columns) > 1 and all(
        codes[:-1].max() < codes[-1] and _is_total(names, codes[:-1]) for names, codes in columns
    ):
        raise refusal("last", -1, "totals")


def _is_unit(symbols: list[str]) -> bool:
    first, *later = symbols
    if _UNIT.fullmatch(first):
        return not any(map(_UNIT.fullmatch, later))
    return bool(_GAP.fullmatch(first)) and not is_missed(first) and all(map(is_number, later))


def _is_total(symbols: list[str], steps: np.ndarray) -> bool:
    *earlier, last = symbols
    if not isinstance(total := labels.spelling(last), Decimal):
        return False
    values = [labels.spelling(symbol) for symbol in earlier]
    numbers = [value for value in values if isinstance(value, Decimal)]
    if len(numbers) < len(values):
        return not numbers and total == len(steps)
    added = sum(map(mul, numbers, np.bincount(steps).tolist()))
    return total in (len(steps), added) and total > max(numbers) + 1  # else it's the next label


def is_number(name: str) -> bool:
    return isinstance(labels.spelling(name), Decimal)


def _likely_gap(names: Sequence[str]) -> str | None:
    """A label that may well stand for a missed move: `timeout`, say, or `?` among numbers."""
    gaps = set(filter(_GAP.fullmatch, names))
    if 0 < len(gaps) < len(names) and all(name in gaps or is_number(name) for name in names):
        return min(gaps)
    return next(filter(_NO_MOVE.fullmatch, names), None)
