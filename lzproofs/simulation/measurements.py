"""What `measure` returns."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from lzproofs.simulation.results import Checkpoint, Tabular

LZ78 = "lz78_phrases"
COMPARED = ("phrases", LZ78, "U")  # with their values for shuffled steps


@dataclass(frozen=True, repr=False)
class Measurement(Tabular):
    """The parsing of one logged stream."""

    order: int
    actions: list[str]
    responses: list[str]
    checkpoints: list[Checkpoint]
    missed: int  # rounds that were left out
    shuffled: dict[str, Any] | None  # the mean of each of `COMPARED` at the last step, and its `sd`
    by: dict[str, str] = field(default_factory=dict)

    @property
    def last(self) -> Checkpoint:
        return self.checkpoints[-1]

    def __repr__(self) -> str:
        last = self.last
        return (
            f"{last.t:,} steps at order {self.order}: {last.phrases:,} phrases, U = {last.U:,.1f}"
        )

    def rows(self) -> list[dict[str, Any]]:
        return [point.to_row() for point in self.checkpoints]

    def summary(self) -> dict[str, Any]:
        """The figures at the last step, with the means for shuffled steps."""
        means = (
            {f"shuffled_{name}": self.shuffled[name] for name in COMPARED} if self.shuffled else {}
        )
        return self.last.to_row() | {"missed": self.missed} | means

    def to_json(self) -> dict[str, Any]:
        given = {name: value for name, value in vars(self).items() if name != "by" or value}
        return given | {"checkpoints": [point.to_json() for point in self.checkpoints]}


@dataclass(frozen=True, repr=False)
class Measurements(Tabular):
    """A measurement for each group of a log's rows, in the order in which they first appear."""

    order: int
    groups: list[Measurement]

    def __iter__(self) -> Iterator[Measurement]:
        return iter(self.groups)

    def __len__(self) -> int:
        return len(self.groups)

    def __getitem__(self, position: int) -> Measurement:
        return self.groups[position]

    def __repr__(self) -> str:
        streams = "1 stream" if len(self) == 1 else f"{len(self):,} streams"
        return f"{streams} by {' and '.join(self[0].by)}, at order {self.order}"

    def rows(self) -> list[dict[str, Any]]:
        """One row for each group."""
        return [_labelled(group.by, group.summary()) for group in self]

    def to_json(self) -> dict[str, Any]:
        return {"order": self.order, "groups": [group.to_json() for group in self]}


def _labelled(by: dict[str, str], figures: dict[str, Any]) -> dict[str, Any]:
    return {
        f"by_{name}" if name in figures else name: value for name, value in by.items()
    } | figures
