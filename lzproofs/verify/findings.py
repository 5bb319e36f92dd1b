"""The results of checking several claims, set against what their files expect."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any

from lzproofs.errors import unknown_name
from lzproofs.verify.claims import Claim
from lzproofs.verify.methods.combining import objects
from lzproofs.verify.result import Result, Verdict, one_line

if TYPE_CHECKING:
    from lzproofs.verify.graph import ClaimGraph


class Status(IntEnum):
    """The exit status of `check` and `conjecture`."""

    AS_EXPECTED = 0
    UNEXPECTED = 1
    BAD_INPUT = 2
    UNKNOWN = 3


def status_of(verdict: Verdict, expect: str | None = None) -> Status:
    """A stronger form of the verdict expected is as good as that verdict."""
    expected = Verdict(expect or Verdict.SUPPORTED)
    if not expected.fails:
        met = verdict.strength >= expected.strength
    else:
        met = verdict is expected or (expected, verdict) == (Verdict.CONTRADICTED, Verdict.REFUTED)
    if met:
        return Status.AS_EXPECTED
    fell_below = expect is not None and expected.holds
    return Status.UNKNOWN if verdict is Verdict.UNKNOWN and not fell_below else Status.UNEXPECTED


@dataclass(frozen=True, repr=False)
class Findings(Mapping[str, Result]):
    """Each claim's result, by its id."""

    claims: dict[str, Claim]
    results: dict[str, Result]
    neighbours: dict[str, dict[str, Result]]  # of each claim, by name, if they were run

    def __getitem__(self, id: str) -> Result:
        if id not in self.results:
            raise KeyError(str(unknown_name("claim", id, self.results)))
        return self.results[id]

    def __iter__(self) -> Iterator[str]:
        return iter(self.results)

    def __len__(self) -> int:
        return len(self.results)

    @cached_property
    def graph(self) -> "ClaimGraph":
        from lzproofs.verify.graph import ClaimGraph

        return ClaimGraph(self.claims.values(), {id: self[id].verdict for id in self})

    @property
    def status(self) -> Status:
        statuses = {self.status_of(id) for id in self} - {Status.AS_EXPECTED}
        return min(statuses, default=Status.AS_EXPECTED)

    def status_of(self, id: str) -> Status:
        if self.claims[id].unread:
            return Status.BAD_INPUT
        if self.missed_neighbours(id):
            return Status.UNEXPECTED
        return status_of(self[id].verdict, self.claims[id].expect)

    def missed_neighbours(self, id: str) -> list[str]:
        """The false neighbours to which no check objected."""
        return [name for name, result in self.neighbours[id].items() if not objects(result)]

    def inheritance(self, id: str) -> dict[str, Any]:
        """The verdicts that a claim inherits, as printed and as repaired, if it uses others."""
        if not self.claims[id].depends:
            return {}
        if unchecked := self.graph.unchecked(id):
            return {"unchecked_dependencies": unchecked}
        return {
            "inherited": self.graph.inherited(id),
            "inherited_repaired": self.graph.inherited(id, repaired=True),
        }

    def answer(self, id: str) -> str:
        """For a step of a paper, such as `a.tex:7, the ≤ fails at x = 0, and holds with ≥`."""
        return self.claims[id].answer(self[id])

    def summary(self) -> str:
        """Such as `3 claims: 2 proved, 1 refuted`."""
        counts = Counter(result.verdict for result in self.values())
        listed = ", ".join(f"{counts[each]} {each}" for each in reversed(Verdict) if counts[each])
        return f"{len(self)} claim{'s' * (len(self) != 1)}: {listed}"

    def to_json(self) -> dict[str, Any]:
        return {"claims": [self._entry(id) for id in self]}

    def _entry(self, id: str) -> dict[str, Any]:
        entry = {"id": id} | self[id].to_json() | self.claims[id].to_json() | self.inheritance(id)
        if answer := self.answer(id):
            entry["answer"] = answer
        if self.neighbours[id]:
            entry["neighbours"] = [
                {"name": name, "caught": objects(result)} | result.to_json()
                for name, result in self.neighbours[id].items()
            ]
        return entry | {"as_expected": self.status_of(id) is Status.AS_EXPECTED}

    def __repr__(self) -> str:
        width = max(map(len, self), default=0)
        rows = [
            f"{id:{width}}  {result.verdict}  {one_line(result.reading)}".rstrip()
            for id, result in self.items()
        ]
        return "\n".join([*rows, self.summary()])

    def _repr_html_(self) -> str:
        cell = '<td style="text-align: left; vertical-align: top">'
        rows = "".join(
            f"<tr>{cell}{escape(id)}</td>{cell}{escape(self.claims[id].title)}</td>"
            f"{cell}{result.html()}</td></tr>"
            for id, result in self.items()
        )
        return f"<table><caption>{self.summary()}</caption>{rows}</table>"
