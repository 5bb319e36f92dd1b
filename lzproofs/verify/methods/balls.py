"""Balls that own up to a comparison that they are too wide to decide.

flint answers False to both `a <= b` and `a > b` when the balls overlap, and a test would take that
for a fact. Here the comparison is a fork instead: the test is run with either answer, and its
outcome counts only if no answer changes it.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from flint import arb

from lzproofs.verify.methods.machine_numbers import is_rounded

OPPOSITES = {"le": "gt", "lt": "ge", "ge": "lt", "gt": "le", "eq": "ne", "ne": "eq"}
_ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "pow")


@dataclass
class Rehearsal:
    """One run of a test. Undecided comparisons get the answers of `script`, and then False."""

    script: list[bool] = field(default_factory=list)
    answers: list[bool] = field(default_factory=list)
    rounded: bool = False  # a float was mixed into a ball, or NumPy reported an overflow

    def answer(self) -> bool:
        turn = len(self.answers)
        self.answers.append(turn < len(self.script) and self.script[turn])
        return self.answers[-1]

    def forks(self) -> Iterator["Rehearsal"]:
        """The trials that first differ from this one at an answer that was not scripted."""
        turns = range(len(self.script), len(self.answers))
        return (Rehearsal([*self.answers[:turn], True]) for turn in turns)

    @contextmanager
    def under_way(self) -> Iterator[None]:
        token = _trial.set(self)
        try:
            yield
        finally:
            _trial.reset(token)


_trial: ContextVar[Rehearsal | None] = ContextVar("trial", default=None)


class Ball(arb):
    """An `arb` whose operations give balls of this kind."""

    __slots__ = ()
    __hash__ = arb.__hash__

    def __bool__(self) -> bool:
        return bool(self != 0)


class RoundedBall(Ball):
    """A ball computed from a float such as 0.1, so that it may miss the number that was meant."""

    __slots__ = ()


def _any_rounded(operands: tuple[Any, ...]) -> bool:
    for x in operands:  # noqa: SIM110 (a generator would double the cost of every operation)
        if type(x) is RoundedBall or (isinstance(x, float) and is_rounded(x)):
            return True
    return False


def _operation(method: Callable[..., Any]) -> Callable[..., Any]:
    def operate(*operands: Any, **options: Any) -> Any:
        result = method(*operands, **options)
        kind = RoundedBall if _any_rounded(operands) else Ball
        if type(result) is tuple:
            return tuple(kind(x) if type(x) is arb else x for x in result)
        return kind(result) if type(result) is arb else result

    return operate


def _comparison(name: str) -> Callable[[Ball, Any], Any]:
    relation, opposite = (getattr(arb, f"__{each}__") for each in (name, OPPOSITES[name]))

    def compare(left: Ball, right: Any) -> Any:
        trial = _trial.get()
        if trial and _any_rounded((left, right)):
            trial.rounded = True
        if (holds := relation(left, right)) is not False or opposite(left, right):
            return holds
        if trial is None:
            raise ArithmeticError(f"the balls {left} and {right} overlap; compare them in a test")
        return trial.answer()

    return compare


for _name in (
    *(name for name in vars(arb) if not name.startswith("_") and callable(getattr(arb, name))),
    *(f"__{side}{name}__" for name in _ARITHMETIC for side in ("", "r")),
    *("__neg__", "__pos__", "__abs__"),
):
    _wrapped = _operation(getattr(arb, _name))
    _static = isinstance(vars(arb).get(_name), staticmethod | classmethod)
    setattr(Ball, _name, staticmethod(_wrapped) if _static else _wrapped)
for _name in OPPOSITES:
    setattr(Ball, f"__{_name}__", _comparison(_name))
