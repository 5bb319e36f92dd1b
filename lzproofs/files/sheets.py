"""A text file, or the sheets of a workbook, as lines of delimited text."""

import csv
import io
from pathlib import Path
from typing import NamedTuple, TextIO

from lzproofs.errors import InputError
from lzproofs.files.documents import reading

ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # what Excel saves, in the order of preference
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".ods")  # not .xls, which lab software gives to plain text


class Sheet(NamedTuple):
    content: bytes
    encoding: str
    title: str = ""

    def open(self, newline: str | None = "") -> TextIO:
        return io.TextIOWrapper(io.BytesIO(self.content), self.encoding, newline=newline)


def read_sheets(path: Path) -> list[Sheet]:
    with reading(path):
        content = path.read_bytes()
        return _workbook(content) if path.suffix.lower() in WORKBOOKS else [_text(content)]


def _text(content: bytes) -> Sheet:
    from charset_normalizer import from_bytes

    # Labels are no prose, so the library's scores for that are not used: they misjudge ✊ and ✋.
    matches = from_bytes(content, cp_isolation=ENCODINGS, threshold=99, preemptive_behaviour=False)
    if not (possible := [name for match in matches for name in match.could_be_from_charset]):
        raise InputError(
            "this is not text in UTF-8, UTF-16 or Windows-1252; save it as CSV or .xlsx"
        )
    return Sheet(content, min(possible, key=ENCODINGS.index).replace("utf_8", "utf_8_sig"))


def _workbook(content: bytes) -> list[Sheet]:
    from python_calamine import CalamineError, load_workbook

    try:
        book = load_workbook(io.BytesIO(content))
        sheets = (
            book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names
        )
        return [_delimited(sheet.name, sheet.to_python(skip_empty_area=False)) for sheet in sheets]
    except CalamineError as error:
        raise InputError(f"this is not a workbook that can be opened ({error})") from None


def _delimited(title: str, rows: list[list]) -> Sheet:
    text = io.StringIO()
    csv.writer(text).writerows(map(_as_shown, row) for row in rows)
    return Sheet(text.getvalue().encode(), "utf_8", title)


def _as_shown(cell: object) -> object:
    """A workbook keeps every number as a double, of which it shows 15 digits."""
    return f"{cell:.15g}" if isinstance(cell, float) else cell
