"""What a search on a typed claim hands back: a point, and the kernel's theorem about it."""

from dataclasses import dataclass, field
from typing import Any

from lzproofs.verify.kernel.terms import Lambda
from lzproofs.verify.kernel.theorems import Theorem


@dataclass(frozen=True)
class Found:
    """`theorem` is the obligation `fails`, `undefined` or `inhabited` of `kernel.verdicts`."""

    obligation: str
    theorem: Theorem
    witnesses: tuple[Lambda, ...] = ()  # the definitions that it assumes of the unknown sequences
    values: dict[str, Any] = field(default_factory=dict)  # as JSON, with numbers as exact strings
    reason: str = ""
    sides: tuple[str, str] | None = None
