"""A forecast for one run length, a curve of them, and the refusal of an unreliable one."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from lzproofs.errors import InputError
from lzproofs.files.numbers import whole_number
from lzproofs.files.output import write_text
from lzproofs.simulation.results import Tabular

ERROR_COLUMN = "{}_forecast_error"


class Refusal(InputError):
    """There is no forecast at this length: its error is too large, or it needs too much memory."""


def steps_text(steps: int) -> str:
    """A length in full, but with its closing zeros as an exponent: 25e8, and 1e100."""
    digits = str(steps).rstrip("0")
    zeros = len(str(steps)) - len(digits)
    return f"{digits}e{zeros}" if zeros >= 3 else str(steps)


@dataclass(frozen=True, repr=False)
class Forecast(Tabular):
    """The means at the end of a run of `steps` steps. Errors are relative, and are estimates."""

    environment: str
    steps: int
    settings: dict[str, Any]
    gain: float
    method: str  # "model", or "runs" where runs are so short that their mean is taken
    phrases: float
    U: float
    reward: float
    regret: float
    f: dict[int, float]
    error_sources: dict[str, dict[str, float]]  # by source, then by measure

    @property
    def error(self) -> dict[str, float]:
        sources = self.error_sources.values()
        return {name: sum(source[name] for source in sources) for name in next(iter(sources))}

    def rows(self) -> list[dict[str, Any]]:
        row = {"T": float(self.steps), "method": self.method}
        row |= {name: self.settings[name] for name in ("horizon", "bonus")}
        row |= {name: getattr(self, name) for name in ("phrases", "U", "reward", "regret")}
        errors = self.error | {
            "reward": self.error["regret"] * abs(self.regret / (self.reward or 1))
        }
        return [row | {ERROR_COLUMN.format(name): error for name, error in errors.items()}]

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"steps": steps_text(self.steps), "error": self.error}

    @classmethod
    def from_json(cls, document: dict[str, Any]) -> "Forecast":
        given = {field.name: document[field.name] for field in fields(cls)}
        given["steps"] = whole_number(given["steps"], "steps", 1)
        given["f"] = {int(level): mean for level, mean in given["f"].items()}
        return cls(**given)

    def __repr__(self) -> str:
        found = (
            f"{name} {getattr(self, name):.4g} ± {error:.2%}" for name, error in self.error.items()
        )
        return f"forecast for {self.environment}, T = {steps_text(self.steps)}: {', '.join(found)}"


@dataclass(frozen=True, repr=False)
class ForecastCurve(Tabular):
    """Forecasts at several lengths, each with the settings of a run of that length."""

    environment: str
    forecasts: list[Forecast]
    refused: dict[int, str]  # the lengths that have no forecast, and why

    def __iter__(self) -> Iterator[Forecast]:
        return iter(self.forecasts)

    def __len__(self) -> int:
        return len(self.forecasts)

    def __getitem__(self, position: int) -> Forecast:
        return self.forecasts[position]

    def rows(self) -> list[dict[str, Any]]:
        return [row for each in self for row in each.rows()]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the table as a CSV file."""
        write_text(Path(path), self.to_frame().to_csv(index=False, lineterminator="\n"))

    def to_json(self) -> dict[str, Any]:
        return {
            "environment": self.environment,
            "forecasts": [each.to_json() for each in self],
            "refused": {steps_text(steps): cause for steps, cause in self.refused.items()},
        }

    def __repr__(self) -> str:
        first, last = (steps_text(self[end].steps) for end in (0, -1))
        return f"{len(self)} forecasts for {self.environment}, T from {first} to {last}"
