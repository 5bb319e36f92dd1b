"""Tables as spreadsheets save them: any common separator, a title, columns in any order."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import chain, dropwhile, islice
from pathlib import Path

from lzproofs.errors import InputError, note
from lzproofs.files.documents import reading
from lzproofs.files.labels import label
from lzproofs.files.numbers import exact_number
from lzproofs.files.sheets import Sheet, read_sheets
from lzproofs.files.totals import mentions_totals, totals_lines

SEPARATORS = ",;\t|"
MAX_LINES_ABOVE_HEADER = 100
ROWS_AT_ONCE = 500  # more would wake the garbage collector
CHARACTERS_AT_ONCE = 2**16
COLUMNS_LISTED = 40
UNCLOSED = "a quote opens here and is not closed, so it would swallow the rows below"
_MAYBE_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"[-+−]?[1-9]\d{0,2}([.,'’\s])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")


class MissingColumnsError(InputError):
    """No line of a file has all the columns that are needed."""

    def __init__(self, source: object, missing: Sequence[str], header: Sequence[str]) -> None:
        shown = [
            f"{cell:.40}" if cell.isprintable() else f"{cell!r:.40}" for cell in header if cell
        ]
        more = ", ..." * (len(shown) > COLUMNS_LISTED)
        has = (
            f"its columns are {', '.join(shown[:COLUMNS_LISTED])}{more}" if shown else "it is empty"
        )
        if any("\0" in cell for cell in header):
            has = "it is not plain text (save it as CSV or .xlsx)"
        super().__init__(f"{source}: found no column named {' or '.join(missing)}; {has}")


Batch = tuple[Sequence[int], Sequence[Sequence[str]]]  # line numbers, and the cells by column


@dataclass(frozen=True)
class Table:
    """A sheet whose header has been found."""

    path: Path
    sheet: Sheet
    separator: str
    header_line: int
    header: tuple[str, ...]
    columns: tuple[int, ...]  # where the wanted columns are
    names: tuple[str, ...]

    @property
    def width(self) -> int:
        return len(self.header)

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row's line number and its wanted cells. Empty rows and totals are passed over."""
        for line, row in self._records(self._totals()):
            if cells := self.cells(row, line):
                yield line, cells

    def batches(self) -> Iterator[Batch]:
        """Every column as typed, blank cells and all, some rows at a time: for long tables."""
        totals = self._totals()
        if not totals and b'"' not in self.sheet.content:
            yield from self._unquoted_batches()
            return
        records = self._records(totals)
        while batch := list(islice(records, ROWS_AT_ONCE)):
            yield self._by_column(*zip(*batch, strict=True))

    def _unquoted_batches(self) -> Iterator[Batch]:
        """Without quotes, many rows of equal width can be split in one call."""
        mark, width, start = self.separator, self.width, self.header_line + 1
        with self.sheet.open(newline=None) as file:
            for _ in range(self.header_line):
                file.readline()
            while text := file.read(CHARACTERS_AT_ONCE) + file.readline():
                text = text.removesuffix("\n")
                lines = range(start, start := start + text.count("\n") + 1)
                cells = f"{text}\n".replace("\n", f"{mark}\n{mark}").split(mark)[:-1]
                *columns, ends = (cells[place :: width + 1] for place in range(width + 1))
                if ends == ["\n"] * len(lines) and self._all_data(columns):
                    yield lines, columns
                else:
                    yield self._by_column(lines, [line.split(mark) for line in text.split("\n")])

    def _by_column(self, lines: Sequence[int], rows: Sequence[list[str]]) -> Batch:
        if set(map(len, rows)) == {self.width}:
            columns = list(zip(*rows, strict=True))
            if self._all_data(columns):
                return lines, columns
        kept = [(n, row) for n, row in zip(lines, rows, strict=True) if self._is_data(row, n)]
        padded = [[*row, *[""] * (self.width - len(row))] for _, row in kept]
        return [n for n, _ in kept], [[row[c] for row in padded] for c in range(self.width)]

    def _all_data(self, columns: Sequence[Sequence[str]]) -> bool:
        """A quick look, which rules out empty rows and repeated headers."""
        return {"", "```", *self.names}.isdisjoint(map(column_name, set(columns[self.columns[0]])))

    def _totals(self) -> set[int]:
        with reading(self.path), self.sheet.open() as file:
            for _ in range(self.header_line):
                file.readline()
            if not mentions_totals(file):
                return set()
            lines = totals_lines(
                lambda: (each for each in self._records(set()) if "".join(each[1]).strip()),
                self.columns,
            )
        if lines:
            more = f", like {len(lines) - 1:,} more" * (len(lines) > 1)
            note(f"{self.path}, line {min(lines)}: this row of totals was left out{more}")
        return lines

    def _records(self, left_out: set[int]) -> Iterator[tuple[int, list[str]]]:
        """Each row below the header as it was typed, with the line on which it starts."""
        ended = False

        def end() -> Iterator[str]:
            nonlocal ended
            yield "\n"  # so that even a quote left open on the last line runs over two
            ended = True

        with reading(self.path), self.sheet.open() as file:
            lines = chain(islice(file, self.header_line, None), end())
            reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
            line = above = self.header_line
            try:
                for row in reader:
                    start, line = line + 1, above + reader.line_num
                    if line > start and (ended or self._swallows_rows(row)):
                        raise self.error(start, UNCLOSED)
                    if start not in left_out:
                        yield start, row
            except csv.Error as error:
                runs_on = above + reader.line_num > line + 1
                raise self.error(line + 1, UNCLOSED if runs_on else str(error)) from None

    def _swallows_rows(self, row: list[str]) -> bool:
        """A note may run over several lines, but so does all that lies between two stray quotes."""
        for column, cell in enumerate(row):
            if len(lines := cell.splitlines()) > 1 and self.separator in cell:
                unlike_prose = cell.count(self.separator) - cell.count(self.separator + " ")
                if (
                    column in self.columns
                    or unlike_prose >= max(self.columns)
                    or any(line.count(self.separator) == self.width - 1 for line in lines[1:])
                ):
                    return True
        return False

    def cells(self, row: Sequence[str], line: int) -> list[str]:
        """The wanted cells of one row; none if the row is empty or repeats the header."""
        if not self._is_data(row, line):
            return []
        cells = self._wanted(row)
        if "" in cells:
            raise self.error(line, f"the {self.names[cells.index('')]} is missing")
        return cells

    def _wanted(self, row: Sequence[str]) -> list[str]:
        return [label(row[column]) if column < len(row) else "" for column in self.columns]

    def _is_data(self, row: Sequence[str], line: int) -> bool:
        if "".join(row).strip() in ("", "```"):  # the latter ends a table pasted from Markdown
            return False
        if len(row) > len(self.header) and "".join(row[self.width :]).strip():
            hint = "; put quotes round a cell with a comma in it" * (self.separator == ",")
            raise self.error(line, f"more cells than the header's {self.width}{hint}")
        if self.columns[0] < len(row) and column_name(row[self.columns[0]]) in self.names:
            if (headings := tuple(map(column_name, self._wanted(row)))) == self.names:
                return False
            if set(headings) == set(self.names):
                raise self.error(line, "the header is repeated with its columns in another order")
        return True

    def numbers(self, first_lines: dict[str, int]) -> dict[str, Fraction]:
        """The value of each numeric cell, given with the first line on which it stands.

        They are read together, since only the other cells can tell what `1,250` means.
        """
        plain = {text: _ungrouped(text) for text in first_lines}
        telling = [plain[text] for text in first_lines if not _MAYBE_THOUSANDS.fullmatch(text)]
        marks = {mark for mark in ".," for text in telling if mark in text}
        for grouping, decimal in ",.", ".,":  # 1,000,000 shows that a comma is no decimal mark
            if any(grouping in text and grouping not in plain[text] for text in plain):
                marks.add(decimal)
        decimal_marks = marks or {"," if self.separator == ";" else "."}
        values = {}
        for text, line in first_lines.items():
            if _MAYBE_THOUSANDS.fullmatch(text) and {text[-4]} != decimal_marks:
                cause = f"{text!r} could be a decimal or thousands; add a final 0 to a decimal"
                raise self.error(line, f"{cause}, or take the mark out of thousands")
            number = plain[text] if "." in plain[text] else plain[text].replace(",", ".", 1)
            values[text] = exact_number(number, f"{self.path}, line {line}: a cell")
        return values

    def error(self, line: int, cause: str) -> InputError:
        return InputError(f"{self.path}, line {line}: {cause}")


def open_table(path: Path, names: Sequence[str], sheets: Sequence[Sheet] = ()) -> Table:
    """Find the header that has the columns `names`, in any order and letter case.

    `sheets` are the file's, if it has been read already.
    """
    tables, candidates = [], []
    with reading(path):
        for sheet in sheets or read_sheets(path):
            for line, separator, header in _possible_headers(sheet):
                known = list(map(column_name, header))
                if missing := [name for name in names if name not in known]:
                    candidates.append((missing, header))
                    continue
                if repeated := [name for name in names if known.count(name) > 1]:
                    raise InputError(f"{path}, line {line}: two columns are named {repeated[0]}")
                columns = tuple(map(known.index, names))
                tables.append(Table(path, sheet, separator, line, header, columns, tuple(names)))
                break
    if not tables:
        nearest = min(candidates, key=_unlikeness, default=(names, ()))
        raise MissingColumnsError(path, *nearest)
    if len(tables) > 1:
        first, second = (table.sheet.title for table in tables[:2])
        note(f"{path}: only the sheet {first!r} was read, though {second!r} has such columns too")
    return tables[0]


def _possible_headers(sheet: Sheet) -> Iterator[tuple[int, str, tuple[str, ...]]]:
    with sheet.open() as file:
        for number in range(1, MAX_LINES_ABOVE_HEADER + 2):
            line = file.readline(csv.field_size_limit())
            for separator in SEPARATORS:
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
                yield number, separator, tuple(map(label, cells))


def _unlikeness(candidate: tuple[Sequence[str], Sequence[str]]) -> tuple[int, int]:
    """A header has more of the wanted names than other lines do, and no fewer cells."""
    missing, cells = candidate
    return len(missing), -len(list(dropwhile(lambda cell: not cell, cells[::-1])))


def _ungrouped(text: str) -> str:
    """A number without marks of thousands, where they can be nothing else, as in `1,250.5`."""
    match = _GROUPED.fullmatch(text)
    return text.replace(match[1], "") if match and not _MAYBE_THOUSANDS.fullmatch(text) else text


@lru_cache(maxsize=2**12)
def column_name(text: str) -> str:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label(text))
    return re.sub(r"[\s_-]+", "_", words).casefold()
