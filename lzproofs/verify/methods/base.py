"""What every kind of check shares."""

import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from lzproofs.errors import InputError
from lzproofs.machine import cpu_time
from lzproofs.verify.result import Result, Verdict


@dataclass(frozen=True)
class Budget:
    """The time that a check has, and where to send what it has found so far."""

    deadline: float  # on the clock `cpu_time`
    thorough: bool = False
    report: Callable[[Result], None] = lambda result: None  # kept if the time runs out
    repair: bool = True  # whether a false formula is worth repairing
    stored: tuple[Path, ...] = ()  # certificates that may save a search

    @property
    def seconds_left(self) -> float:
        return max(0.0, self.deadline - cpu_time())


class Check(ABC):
    """One piece of evidence for a claim."""

    label: str = ""

    @abstractmethod
    def run(self, budget: Budget) -> Result: ...

    def outcome(self, budget: Budget) -> Result:
        """The result, labelled and timed. An exception gives `unknown`."""
        started = cpu_time()
        try:
            result = self.run(budget)
        except InputError:
            raise
        except Exception as error:
            result = broken(describe_error(error))
        return replace(result, label=self.label, seconds=cpu_time() - started)


def broken(cause: str) -> Result:
    """The result of a check that didn't work, which no other evidence outweighs."""
    return Result(Verdict.UNKNOWN, "the check did not work", details={"error": cause})


def describe_error(error: BaseException) -> str:
    """An exception in one line, with the place that raised it."""
    frames = traceback.extract_tb(error.__traceback__)
    place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    message = " ".join(str(error).split())
    return f"{type(error).__name__}{': ' * bool(message)}{message}{place}"
