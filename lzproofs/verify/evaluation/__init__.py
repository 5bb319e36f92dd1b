"""The value of a tree at a point: exact where it is rational, and otherwise a rigorous ball."""

from collections.abc import Iterable
from fractions import Fraction

from flint import arb, ctx, fmpq

from lzproofs.verify.evaluation.evaluator import Evaluator
from lzproofs.verify.kernel.balls.computer import Point, Values
from lzproofs.verify.kernel.balls.numbers import Imprecise, Undefined, Unsettled, Value, fraction
from lzproofs.verify.language import Definition, Expr, Formula

__all__ = [
    "Evaluator",
    "Point",
    "Undefined",
    "Unsettled",
    "Value",
    "enclose",
    "exact_value",
    "holds_at",
]


def exact_value(expression: Expr, point: Point, definitions: Iterable[Definition] = ()) -> Fraction:
    """Raises `Undefined` if there is no value, and `Unsettled` if rationals don't reach it."""
    evaluator = Evaluator(definitions)

    def exact(values: Values) -> Fraction:
        if type(value := evaluator.function(expression)(values)) is not fmpq:
            raise Imprecise
        return fraction(value)

    return evaluator.at(point, exact)


def enclose(expression: Expr, point: Point, definitions: Iterable[Definition] = ()) -> arb:
    """A ball that holds the value."""
    value = Evaluator(definitions).value(expression, point)
    with ctx.workprec(128):
        return arb(value)


def holds_at(formula: Formula, point: Point, definitions: Iterable[Definition] = ()) -> bool | None:
    """None if it is undecided. Raises `Undefined` if it has no truth value."""
    try:
        return Evaluator(definitions).holds(formula, point)
    except Unsettled:
        return None
