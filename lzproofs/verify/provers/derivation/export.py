"""Writing theorems down as the data that `kernel.replay` reads."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import is_dataclass
from fractions import Fraction
from typing import Any

from lzproofs.verify.kernel.terms import Lambda
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t


def evidence(
    theorems: Mapping[str, Theorem],
    witnesses: Iterable[Lambda] = (),
    writer: "Writer | None" = None,
) -> dict[str, Any]:
    """The theorems that a verdict needs, by name, with the sequences that they choose."""
    writer = writer or Writer()
    named = {"theorems": writer.value(tuple(theorems.items()))}
    return named | {"witnesses": writer.value(tuple(witnesses))} | writer.tables


class Writer:
    """Each tree and each theorem is written once. One that is `cited` is written as its name."""

    def __init__(self, cited: Mapping[Theorem, str] | None = None) -> None:
        self.cited = cited or {}
        self.terms: list[list] = []
        self.steps: list[list | str] = []
        self.tables: dict[str, list] = {"terms": self.terms, "steps": self.steps}
        self.positions: dict[t.Node | Theorem, int] = {}

    def value(self, value: object) -> Any:
        if isinstance(value, Theorem):
            return self.theorem(value)
        if isinstance(value, t.Node):
            if value not in self.positions:
                self.terms.append([type(value).__name__, *map(self.value, vars(value).values())])
                self.positions[value] = len(self.terms) - 1
            return self.positions[value]
        if isinstance(value, tuple) or is_dataclass(value):
            return list(
                map(self.value, value if isinstance(value, tuple) else vars(value).values())
            )
        return str(value) if isinstance(value, Fraction) else value

    def theorem(self, theorem: Theorem) -> int:
        pending = [theorem]  # A proof is too deep for recursion.
        while pending:
            last = pending[-1]
            below = () if last in self.cited or last in self.positions else premises(last)
            if missing := [each for each in below if each not in self.positions]:
                pending += reversed(missing)
            elif pending.pop() not in self.positions:
                entry = self.cited.get(last) or [last.step, *map(self.value, last.arguments)]
                self.positions[last] = len(self.steps)
                self.steps.append(entry)
        return self.positions[theorem]


def premises(theorem: Theorem) -> Iterator[Theorem]:
    for argument in theorem.arguments:
        found = argument if isinstance(argument, tuple) else (argument,)
        yield from (each for each in found if isinstance(each, Theorem))
