"""A proof that a user wrote for a formula."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class WrittenProof:
    claim: str
    where: tuple[str, ...]
    lines: str
    lemmas: tuple[Path, ...] = ()  # files of lemmas that its lines may use
    example: tuple[str, ...] = ()  # further hypotheses, which single out a point of the domain
    traced: str = ""  # the search is shown at the lines that contain this
