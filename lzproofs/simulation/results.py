"""The results of a simulation: checkpoints, the run of one seed, and the runs of several."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields
from html import escape
from typing import TYPE_CHECKING, Any

from lzproofs.agents.tree_measures import LEVELS
from lzproofs.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

MANTISSAS = (1, 2, 5)


def checkpoint_times(steps: int) -> list[int]:
    """1, 2, 5, 10, 20, 50, ... and the last step."""
    times = (mantissa * 10**power for power in range(len(str(steps))) for mantissa in MANTISSAS)
    return [*(t for t in times if t < steps), steps]


@dataclass(frozen=True)
class Checkpoint:
    """Totals over the first `t` steps. What doesn't apply to an agent or a stream is `None`."""

    t: int
    reward: float | None = None
    regret: float | None = None
    phrases: int | None = None  # finished ones
    U: float | None = None
    invalid_steps: int | None = None
    tied_share: float | None = None  # of the steps, those on which all actions tied
    f: dict[int, int] | None = None  # f(l): the pairs that l or more finished phrases have used
    own: dict[str, float] = field(default_factory=dict)  # the agent's own measures

    def measure(self, name: str) -> float | None:
        """A measure by its name, such as `U`, `f(2)` or one of the agent's own."""
        if level := level_in(name):
            return None if self.f is None else self.f.get(level, 0)
        return getattr(self, name) if name in MEASURES else self.own.get(name)

    def to_json(self) -> dict[str, Any]:
        usual = {name: getattr(self, name) for name in (*MEASURES, "f")}
        return {name: value for name, value in usual.items() if value is not None} | self.own

    @classmethod
    def from_json(cls, point: dict[str, Any]) -> "Checkpoint":
        usual = {name: point[name] for name in MEASURES if name in point}
        f = {int(level): count for level, count in point["f"].items()} if "f" in point else None
        own = {name: value for name, value in point.items() if name not in (*MEASURES, "f")}
        return cls(**usual, f=f, own=own)

    def to_row(self) -> dict[str, Any]:
        return {name: value for name, value in self.to_json().items() if name != "f"}


MEASURES = tuple(each.name for each in fields(Checkpoint) if each.name not in ("f", "own"))


def level_in(name: str) -> int | None:
    """The l of the name `f(l)`, which must be a level that runs keep."""
    if not (match := re.fullmatch(r"f\((\d{1,30})\)", name)):
        return None
    if int(match[1]) not in LEVELS:
        raise InputError(f"runs keep f(l) for l from 1 to 16 and for powers of 2, so not {name}")
    return int(match[1])


class Tabular:
    """A result that is a table, under a one-line summary."""

    def rows(self) -> list[dict[str, Any]]:
        raise NotImplementedError

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.rows())

    def _repr_html_(self) -> str:
        return f"<p>{escape(str(self))}</p>{self.to_frame().to_html(index=False, max_rows=30)}"


@dataclass(frozen=True)
class Run:
    seed: int
    checkpoints: list[Checkpoint] = field(default_factory=list, repr=False)

    @property
    def last(self) -> Checkpoint:
        return self.checkpoints[-1]


@dataclass(frozen=True, repr=False)
class Runs(Tabular):
    """One run for each seed, with the same environment, agent and settings."""

    environment: str
    agent: str
    steps: int
    settings: dict[str, Any]
    gain: float
    span: float
    runs: list[Run]

    def __iter__(self) -> Iterator[Run]:
        return iter(self.runs)

    def __len__(self) -> int:
        return len(self.runs)

    def __getitem__(self, position: int) -> Run:
        return self.runs[position]

    def __repr__(self) -> str:
        runs = "1 run" if len(self) == 1 else f"{len(self)} runs"
        return f"{runs} of {self.agent} in {self.environment}, T = {self.steps:,}"

    def rows(self, also: Sequence[str] = ()) -> list[dict[str, Any]]:
        """`also` names further columns, such as `f(2)`."""
        return [
            {"seed": run.seed} | point.to_row() | {name: point.measure(name) for name in also}
            for run in self
            for point in run.checkpoints
        ]

    def to_json(self) -> dict[str, Any]:
        runs = [
            {"seed": run.seed, "checkpoints": [point.to_json() for point in run.checkpoints]}
            for run in self
        ]
        return vars(self) | {"runs": runs}
