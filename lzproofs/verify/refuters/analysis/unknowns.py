"""The families from which an unknown function or sequence is drawn.

A function is c + a*shape(s*(x - d)). A sequence has a few first terms, and is constant after them.
Each number is a coordinate of a point, named like `f.a`.
"""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce
from operator import add

from lzproofs.verify.kernel.functions import ONE, ZERO, whole
from lzproofs.verify.kernel.terms import Lambda
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.statement import Sequence
from lzproofs.verify.language.tree import Expr, compare, op

SHAPES: tuple[Callable[[Expr], Expr], ...] = (
    lambda x: x,
    lambda x: op("abs", x),
    lambda x: x**2,
    lambda x: op("max", x, 0),
    lambda x: op("min", op("abs", x), 1),
    lambda x: op("min", op("max", x, 0), 1),
    lambda x: op("exp", x),
    lambda x: t.If(compare(x, ">=", 0), ONE, ZERO),
    lambda x: x**3,
    lambda x: 1 / op("max", x, 1),
    lambda x: op("sqrt", op("max", x, 0)),
)
"""The simplest first."""
PLAIN = {"shape": 0, "c": 0, "a": 1, "s": 1, "d": 0}
TERMS = 5  # with the indices 0 to 4


def coordinates(unknown: Sequence) -> list[str]:
    parts = PLAIN if unknown.reals else range(TERMS)
    return [f"{unknown.name}.{each}" for each in parts]


def chosen(unknown: Sequence, point: Mapping[str, Fraction]) -> Lambda:
    """The function that a point's coordinates stand for."""
    names = tuple(("x" if unknown.reals else "i") + str(k or "") for k in range(unknown.arity))
    x = reduce(add, map(t.Var, names))
    values = [point[each] for each in coordinates(unknown)]
    body = _function(x, *values) if unknown.reals else _table(x, values)
    indices = [whole(t.Var(each)) for each in names[: unknown.arity - unknown.reals]]
    body = t.If(t.all_of(indices), body, t.UNDEFINED) if indices else body
    return Lambda(unknown.name, names, body)


def _function(x: Expr, shape: Fraction, c: Fraction, a: Fraction, s: Fraction, d: Fraction) -> Expr:
    if not (a and s):
        return t.Num(c) + a * SHAPES[int(shape)](ZERO) if a else t.Num(c)
    return _plus(_times(a, SHAPES[int(shape)](_times(s, _plus(x, -d)))), c)


def _times(factor: Fraction, term: Expr) -> Expr:
    return term if factor == 1 else -term if factor == -1 else factor * term


def _plus(term: Expr, offset: Fraction) -> Expr:
    return term + offset if offset > 0 else term - -offset if offset else term


def _table(index: Expr, values: list[Fraction]) -> Expr:
    body: Expr = t.Num(values[-1])
    for place in reversed(range(len(values) - 1)):
        if values[place] != values[place + 1]:
            body = t.If(compare(index, "<=", place), t.Num(values[place]), body)
    return body
