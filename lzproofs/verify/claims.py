"""A claim: what a source asserts, with the checks that decide it.

A claim is written as a function that yields its checks. The function's keyword defaults are
knobs, and a false neighbour is the same function with a knob turned.
"""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import Any, TypeVar

from lzproofs.errors import InputError, unknown_name
from lzproofs.files.numbers import real_number
from lzproofs.verify.methods.base import Budget, Check
from lzproofs.verify.methods.combining import Independent
from lzproofs.verify.result import Result, Verdict

MAX_SECONDS = 10**6

Checks = Callable[..., Check | Iterable[Check]]
Choice = TypeVar("Choice", bound=StrEnum)


class Flaw(StrEnum):
    """What is amiss in a claim as its source gives it, and how much that matters."""

    TACIT = "tacit"  # it needs a hypothesis that its context gives, or may give
    ONE_SYMBOL = "one-symbol"  # a lost hat, prime, sign or ≤ explains it, so a copy may be at fault
    SLIP = "slip"  # the intended statement is plain, and it serves the proof
    ERROR = "error"  # the proof needs more than a correction


@dataclass(frozen=True, repr=False)
class Claim:
    id: str
    checks: Checks
    _: KW_ONLY
    title: str = ""  # the claim in plain words
    source: str = ""
    statement: str = ""  # LaTeX in math mode, as are the hypotheses
    hypotheses: Sequence[str] = ()
    depends: Sequence[str] = ()  # the claims that the source's proof uses
    expect: str | None = None  # a regression guard, which never informs the verdict
    repairs: str | None = None  # the false claim that this one replaces
    flaw: str | None = None
    note: str = ""  # whether the error matters, or what the verdict rests on
    neighbours: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    timeout: float | None = None  # applies when the caller sets none
    warm_up: Callable[[], object] | None = None  # runs off the clock, to compile or import
    file: Path | None = None  # the Python file from which a worker can load it again
    unread: str = ""  # why its text could not be read, if it is one of many in a paper

    def __post_init__(self) -> None:
        if not isinstance(self.id, str) or not self.id.strip():
            raise InputError(f'a claim needs an id, as in @claim("lemma-1"), not {self.id!r}')
        tidied = {
            "hypotheses": as_tuple(self.hypotheses),
            "depends": as_tuple(self.depends),
            "expect": _choice(Verdict, self.expect),
            "flaw": _choice(Flaw, self.flaw),
            "timeout": time_limit(self.timeout),
        }
        for name, value in tidied.items():
            object.__setattr__(self, name, value)
        for knobs in self.neighbours.values():
            for name in knobs.keys() - self._knobs:
                raise unknown_name(f"knob of {self.id}", name, self._knobs)

    @property
    def _knobs(self) -> set[str]:
        return set(inspect.signature(self.checks).parameters)

    def run(self, budget: Budget, neighbour: str | None = None) -> Result:
        """Check the claim, or one of its false neighbours, in this process."""
        knobs = dict(self.neighbours[neighbour]) if neighbour is not None else {}
        budget = replace(budget, repair=neighbour is None)  # a neighbour is false on purpose
        if "thorough" in self._knobs:
            knobs["thorough"] = budget.thorough
        made = self.checks(**knobs)
        checks = list(made) if isinstance(made, Iterable) else [made]
        if len(checks) == 1 and isinstance(checks[0], Check):
            result = checks[0].outcome(budget)
            return result if result.parts else replace(result, label="")
        return Independent(*checks).outcome(budget)

    def answer(self, result: Result) -> str:
        """The result in one sentence, if the claim has a place in a paper."""
        return ""

    def to_json(self) -> dict[str, Any]:
        told = ("id", "title", "source", "statement", "hypotheses", "depends", "expect", "flaw")
        fields = {name: getattr(self, name) for name in (*told, "note", "unread")}
        # A result has its own `repairs`, which are the ones that the search found.
        return {
            name: value for name, value in (fields | {"replaces": self.repairs}).items() if value
        }

    def __repr__(self) -> str:
        return f"<Claim {self.id}{': ' * bool(self.title)}{self.title}>"


def claim(id: str, **fields: Any) -> Callable[[Checks], Claim]:
    """Make a `Claim` of a function that yields checks. Its docstring gives the title."""

    def decorate(checks: Checks) -> Claim:
        first_paragraph = (inspect.getdoc(checks) or "").split("\n\n")[0]
        titled: dict[str, Any] = {"title": " ".join(first_paragraph.split())} | fields
        return Claim(id, checks, **titled)

    if callable(id):
        raise InputError('a claim needs an id, as in @claim("lemma-1")')
    options = list(inspect.signature(Claim).parameters)[2:]
    for name in fields.keys() - options:
        raise unknown_name(f"option of {id}", name, options)
    return decorate


def claims_in(value: Any) -> list[Claim]:
    """The value if it is a claim, or those that it lists. `isinstance` would wake a lazy object."""
    group = value if issubclass(type(value), list | tuple) else [value]
    return [each for each in group if issubclass(type(each), Claim)]


def as_tuple(texts: str | Iterable[str]) -> tuple[str, ...]:
    """A lone string counts as a list of one, not as its letters."""
    return (texts,) if isinstance(texts, str) else tuple(texts)


def time_limit(value: object) -> float | None:
    if value is None:
        return None
    seconds = real_number(value, "the timeout")
    if not 0 < seconds <= MAX_SECONDS:
        raise InputError(f"the timeout must be above 0 and at most {MAX_SECONDS:,} s, not {value}")
    return seconds


def _choice(choices: type[Choice], name: str | None) -> Choice | None:
    if name is None:
        return None
    try:
        return choices(str(name).strip().lower().replace("_", "-").replace(" ", "-"))
    except ValueError:
        raise unknown_name(choices.__name__.lower(), name, map(str, choices)) from None
