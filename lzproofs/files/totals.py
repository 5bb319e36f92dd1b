"""Rows of totals and averages, which spreadsheets put among the rows of a table."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import TextIO

from lzproofs.errors import InputError

WORDS = ("total", "gesamt", "sum", "somme", "count", "mean", "average", "avg", "median", "overall")
_TOTAL = re.compile(r"\W*((grand |sub[- ]?)?total(s|e|es)?|gesamt\w*)\W*", re.IGNORECASE)
_TOTAL_OF = re.compile(r"\W*(\w+ ){0,2}(sub-?)?totals?\b.{0,30}", re.IGNORECASE)  # Game 2 total
_STATISTIC = re.compile(rf"\W*({'|'.join(WORDS)})(s|a|me|mary)?( of .*)?\W*", re.IGNORECASE)
_MENTION = re.compile(rf"gesamt|({'|'.join(WORDS)})(s|es?|a|me|mary)?(?![a-z])")
_FIGURE = re.compile(r"\s*[-+−]?[.,]?\d[-+\d.,:/%eETZ ]*")  # a number, a date or a time
_FILLER = re.compile(r"\W*|n/?a|nan|[=#].*|\d+ \w+", re.IGNORECASE)

Heading = tuple[int, str]  # a column, and the text there
Rows = Callable[[], Iterable[tuple[int, list[str]]]]


def mentions_totals(file: TextIO) -> bool:
    """A quick look, which spares nearly every long file the search row by row."""
    while text := (file.read(2**20) + file.readline(2**20)).lower():
        if any(word in text for word in WORDS) and _MENTION.search(text):
            return True
    return False


def _is_figure(cell: str) -> bool:
    return bool(_FIGURE.fullmatch(cell))


def totals_lines(rows: Rows, wanted: Sequence[int]) -> set[int]:
    """The lines that can only be totals. A row that could be totals or data is an error.

    A heading is a label like any other if its row has other text, or if it heads two rows running.
    """
    ordinary = next((row for _, row in rows() if not _headings(row)), [])
    numeric = {column for column, cell in enumerate(ordinary) if _is_figure(cell)}
    lines, previous = set(), None
    labels: set[Heading] = set()
    suspects: dict[Heading, int] = {}
    at_the_foot: dict[Heading, int] = {}  # such as `mean`, with nothing else against it
    for line, row in rows():
        if not (columns := _headings(row)):
            labels.update(at_the_foot)
            at_the_foot, previous = {}, None
            continue
        column, cells = columns[0], [cell.strip() for cell in row]
        heading, others = (column, cells[column]), cells[:column] + cells[column + 1 :]
        figures = all(_is_figure(c) or _FILLER.fullmatch(c) or _TOTAL.fullmatch(c) for c in others)
        incomplete = any(place >= len(cells) or not cells[place] for place in wanted)
        in_place_of_a_number = column in numeric and column not in wanted
        if (figures and incomplete) or (in_place_of_a_number and (figures or column == 0)):
            lines.add(line)
        elif not figures or heading == previous:
            labels.add(heading)
        elif ordinary:
            among_text = any(_is_figure(cells[place]) for place in set(wanted) - numeric)
            telling = among_text or column in numeric or _names_a_total(cells[column])
            (suspects if telling else at_the_foot).setdefault(heading, line)
        previous = heading
    for heading, line in (suspects | at_the_foot).items():
        if heading not in labels:
            raise InputError(
                f"line {line} looks like a row of totals ({heading[1]!r}); "
                "delete it, or rename that label if the row is data"
            )
    return lines


def _headings(row: list[str]) -> list[int]:
    """The cells that could head a row of totals. Only the first may be a phrase: a note is not."""
    if not _MENTION.search(" ".join(row).lower()):
        return []
    cells = [(column, cell) for column, cell in enumerate(map(str.strip, row)) if cell]
    return [
        column
        for column, cell in cells
        if _STATISTIC.fullmatch(cell)
        or (_names_a_total(cell) if column == cells[0][0] else _TOTAL.fullmatch(cell))
    ]


def _names_a_total(cell: str) -> bool:
    return bool(_TOTAL.fullmatch(cell) or _TOTAL_OF.fullmatch(cell))
