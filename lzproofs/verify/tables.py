"""The values of a counterexample that are best shown as matrices and tables."""

from dataclasses import dataclass
from html import escape
from itertools import product
from typing import Any

MAX_ROWS, MAX_COLUMNS = 24, 16  # The JSON has the rest.
FEW_TERMS = 4  # of a sequence of vectors, which fit in the line


@dataclass(frozen=True)
class Table:
    """One with no headings is a matrix."""

    name: str
    headings: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]

    def _shown(self) -> list[tuple[str, ...]]:
        rows = [*([self.headings] if self.headings else []), *self.rows[:MAX_ROWS]]
        rows += [("⋮",) * len(rows[0])] * (len(self.rows) > MAX_ROWS)
        return [row[:MAX_COLUMNS] + ("…",) * (len(row) > MAX_COLUMNS) for row in rows]

    def lines(self) -> list[str]:
        rows = self._shown()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        justify = str.ljust if self.headings else str.rjust
        lines = ["  ".join(map(justify, row, widths)) for row in rows]
        if self.headings:
            return [f"{self.name}:"] * bool(self.name) + [f"  {x.rstrip()}" for x in lines]
        lead = f"{self.name} = "
        return [f"{' ' * len(lead) if k else lead}[ {line} ]" for k, line in enumerate(lines)]

    def html(self) -> str:
        """With its own styles, since a notebook has none of ours."""
        side = "left" if self.headings else "right"
        cell = f'style="text-align: {side}; padding: 0.1em 0.6em; border: 0; background: none"'
        rows = [
            "".join(f"<{tag} {cell}>{escape(each)}</{tag}>" for each in row)
            for k, row in enumerate(self._shown())
            for tag in ["th" if self.headings and not k else "td"]
        ]
        edges = "1px 0" if self.headings else "0 2px"
        frame = f"width: auto; margin: 0; border-style: solid; border-width: {edges}"
        return (
            '<div style="display: inline-flex; align-items: center; gap: 0.5em; max-width: 100%; '
            f'overflow-x: auto; margin: 0.4em 1.5em 0.4em 0"><code style="white-space: nowrap">'
            f"{escape(self.name)}{':' * bool(self.name) if self.headings else ' ='}</code>"
            f'<table style="{frame}"><tr>{"</tr><tr>".join(rows)}</tr></table></div>'
        )


def tabulated(values: dict[str, Any]) -> tuple[dict[str, Any], list[Table]]:
    """The values that fit in a line, and tables of the others."""
    short, tables = dict[str, Any](), list[Table]()
    heads = [name.partition("(")[0] for name, x in values.items() if _is_term(name, x)]
    for name, value in values.items():
        if _is_term(name, value) and heads.count(head := name.partition("(")[0]) > FEW_TERMS:
            if all(each.name != head for each in tables):
                terms = (x for x in values.items() if _is_term(*x) and x[0].startswith(f"{head}("))
                tables.append(
                    Table(head, ("term", "value"), tuple((k, plain(x)) for k, x in terms))
                )
        elif table := _table(name, value):
            tables.append(table)
        else:
            short[name] = value
    return short, tables


def _is_term(name: str, value: Any) -> bool:
    """Whether it is a vector such as `x(3)`."""
    return name.endswith(")") and " " not in name.partition("(")[0] and _depth(value) == 1


def _depth(value: Any) -> int:
    """Of a box of nested lists of texts. It is negative for anything else."""
    if not isinstance(value, list) or not value:
        return 0 if isinstance(value, str) else -1
    kinds = {(_depth(each), isinstance(each, list) and len(each)) for each in value}
    depth = kinds.pop()[0]
    return -1 if kinds or depth < 0 else 1 + depth


def _table(name: str, value: Any) -> Table | None:
    if _depth(value) == 2 and len(value) > 1:
        return Table(name, (), tuple(map(tuple, value)))
    if isinstance(value, dict) and _depth(indices := value.get("indices", ())) == 1:
        columns = {key: each for key, each in value.items() if key != "indices"}
        if min(map(_depth, columns.values()), default=0) >= len(indices):
            value = _records(indices, columns)
    records = isinstance(value, list) and value and all(isinstance(each, dict) for each in value)
    if records and all(each.keys() == value[0].keys() for each in value):
        return Table(name, tuple(value[0]), tuple(tuple(map(plain, x.values())) for x in value))
    return None


def _records(indices: list[str], columns: dict[str, Any]) -> list[dict[str, Any]]:
    """Arrays that share their first axes, as a row for each place along those."""

    def at(array: Any, place: tuple[int, ...]) -> Any:
        return at(array[place[0]], place[1:]) if place else array

    first = next(iter(columns.values()))
    places = product(*(range(len(at(first, (0,) * k))) for k in range(len(indices))))
    return [
        {name: k + 1 for name, k in zip(indices, place, strict=True)}
        | {name: at(array, place) for name, array in columns.items()}
        for place in places
    ]


def assignments(values: dict[str, Any]) -> str:
    """`x = 1/2, p = [0, 1]`."""
    return ", ".join(f"{name} = {plain(value)}" for name, value in values.items())


def plain(value: Any) -> str:
    """A JSON value without its quotes."""
    if isinstance(value, dict):
        return f"{{{assignments(value)}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(plain, value))}]"
    return f"{value:.6g}" if isinstance(value, float) else str(value)
