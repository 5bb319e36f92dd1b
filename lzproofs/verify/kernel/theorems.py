"""Theorems, and the register of the primitive steps that make them.

A theorem says that its conclusion is true wherever all of its assumptions are, for all values of
the free variables and function symbols.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache, wraps
from typing import Any, ParamSpec, cast

from lzproofs.verify.kernel.smt import EFFORT
from lzproofs.verify.language import tree as t

MAX_SIZE, MAX_DEPTH = 1_000_000, 250

Sequent = tuple[Iterable[t.Formula], t.Formula]
P = ParamSpec("P")


class Refused(Exception):
    """A step does not apply, or a method cannot handle its input. Nothing follows from this."""


@dataclass(frozen=True, eq=False, repr=False)
class Theorem:
    """It remembers the step that made it, so that its proof can be written down."""

    assumptions: frozenset[t.Formula]
    conclusion: t.Formula
    step: str
    arguments: tuple[Any, ...]


STEPS: dict[str, Callable[..., Theorem]] = {}
RESTS_ON: dict[tuple[str, str], Iterable[str]] = {}  # the axioms behind each lemma that was cited


def step(rule: Callable[P, Sequent]) -> Callable[P, Theorem]:
    """Register a primitive step. A certificate's arguments are read by the rule's annotations."""

    @lru_cache(maxsize=1 << 15)  # Proofs share many steps, and each is taken once for a solver.
    def take(_: tuple[str, bool], *arguments: Any) -> Theorem:
        try:
            assumptions, conclusion = cast(Callable, rule)(*arguments)
        except (ArithmeticError, ValueError) as error:
            raise Refused(f"{rule.__name__} could not compute it") from error
        theorem = Theorem(frozenset(assumptions), conclusion, rule.__name__, arguments)
        for formula in (conclusion, *theorem.assumptions):
            extent(formula)
        return theorem

    @wraps(rule)
    def apply(*arguments: Any) -> Theorem:
        return take(((effort := EFFORT.get()).solver, effort.thorough), *arguments)

    STEPS[rule.__name__] = apply
    return cast(Callable[P, Theorem], apply)


def require(condition: object, cause: str) -> None:
    if not condition:
        raise Refused(cause)


@lru_cache(maxsize=1 << 16)
def extent(node: t.Node) -> tuple[int, int]:
    """A tree's size when written out, and its depth. Past the limits, it is refused."""
    below = [(0, 0), *map(extent, t.children(node))]
    size, depth = 1 + sum(each[0] for each in below), 1 + max(each[1] for each in below)
    require(size <= MAX_SIZE and depth <= MAX_DEPTH, "a formula is too large")
    return size, depth
