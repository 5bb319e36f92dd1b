"""The results of a sweep: its runs as one tidy table, and its failures."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lzproofs.files.output import inline_picture, spreadsheet_text
from lzproofs.simulation.results import MEASURES, Runs

if TYPE_CHECKING:
    import pandas as pd

LABELS = ("environment", "agent", "variant")


@dataclass(frozen=True, repr=False)
class Cell(Runs):
    """The runs of one setup. `variant` names the settings that the study gave."""

    variant: str


@dataclass(frozen=True)
class Failure:
    environment: str
    agent: str
    variant: str
    steps: int
    seed: int
    error: str


@dataclass(frozen=True, repr=False)
class Sweep:
    folder: Path
    cells: list[Cell]
    failures: list[Failure] = field(default_factory=list)
    ran: int = 0  # the runs made by this call
    files: list[Path] = field(default_factory=list)  # the table, then any plots

    @property
    def reused(self) -> int:
        return sum(map(len, self.cells)) - self.ran

    @property
    def own_measures(self) -> list[str]:
        points = (point for cell in self.cells for run in cell for point in run.checkpoints)
        return list(dict.fromkeys(name for point in points for name in point.own))

    def table(
        self, last: bool = False, also: Sequence[str] = ()
    ) -> tuple[list[str], list[list[Any]]]:
        """The header, and a row for each checkpoint of each run, or only for its `last`.

        `also` names further columns, such as `f(2)`.
        """
        measures = [*MEASURES, *self.own_measures, *also]
        names = list(dict.fromkeys(name for cell in self.cells for name in cell.settings))
        rest = ["steps", "seed", *measures]
        settings = [f"setting_{name}" if name in (*LABELS, *rest) else name for name in names]
        rows = []
        for cell in self.cells:
            head = [cell.environment, cell.agent, cell.variant, *map(cell.settings.get, names)]
            rows += [
                [*head, cell.steps, run.seed, *map(point.measure, measures)]
                for run in cell
                for point in (run.checkpoints[-1:] if last else run.checkpoints)
            ]
        return [*LABELS, *settings, *rest], rows

    def rows(self, last: bool = False, also: Sequence[str] = ()) -> list[dict[str, Any]]:
        header, rows = self.table(last, also)
        return [dict(zip(header, row, strict=True)) for row in rows]

    def to_frame(self, last: bool = False, also: Sequence[str] = ()) -> "pd.DataFrame":
        import pandas as pd

        header, rows = self.table(last, also)
        return pd.DataFrame(rows, columns=header)

    def to_csv(self) -> str:
        header, rows = self.table()
        texts = header.index("steps")
        writer = csv.writer(output := io.StringIO())
        writer.writerow(header)
        writer.writerows([*map(spreadsheet_text, row[:texts]), *row[texts:]] for row in rows)
        return output.getvalue()

    def to_json(self) -> dict[str, Any]:
        failures = [vars(failure) for failure in self.failures]
        files = list(map(str, self.files))
        return {"ran": self.ran, "reused": self.reused, "failures": failures, "files": files}

    def __repr__(self) -> str:
        counts = f"{self.ran:,} run, {self.reused:,} reused, {len(self.failures):,} failed"
        return f"Sweep in {self.folder}: {counts}"

    def _repr_html_(self) -> str:
        table = self.to_frame(last=True).to_html(index=False, max_rows=30)
        drawn = (x for x in self.files if x.name.startswith("figure-") and x.suffix == ".png")
        return f"<p>{escape(repr(self))}</p>{''.join(map(inline_picture, drawn))}{table}"
