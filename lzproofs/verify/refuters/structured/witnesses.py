"""A point as closed terms and definitions, which is how a certificate gives it.

An array is a function with no arguments, so that formulas stay short. A sequence looks its terms up
in such an array. Beyond that it keeps its nearest term, or follows a formula.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product
from typing import Any

from lzproofs.verify.kernel.functions import whole
from lzproofs.verify.kernel.terms import Lambda
from lzproofs.verify.kernel.verdicts import Meaning
from lzproofs.verify.language import tree as t

MARK = "°"  # It ends an array's name, and is in no name that a user can write.


@dataclass(frozen=True)
class Table:
    """A sequence's terms in a box of indices. Each is a rational or nested lists of them."""

    name: str
    parameters: tuple[str, ...]
    box: tuple[tuple[int, int], ...]
    terms: Mapping[tuple[int, ...], Any]
    integer: bool = False
    tail: t.Expr | None = None  # the terms past the end, if it has one index

    @property
    def array(self) -> t.Call:
        return t.Call(self.name + MARK, ())

    def places(self, indices: Sequence[t.Expr]) -> list[t.Expr]:
        ends = zip(indices, self.box, strict=True)
        return [clamped(index, low, high) + (1 - low) for index, (low, high) in ends]

    def at(self, places: Sequence[t.Expr]) -> t.Expr:
        term: t.Expr = self.array
        for each in places:
            term = t.Apply("entry", (term, each))
        return t.op("floor", term) if self.integer else term

    def definitions(self) -> tuple[Lambda, Lambda]:
        def nested(index: tuple[int, ...]) -> Any:
            if len(index) == len(self.box):
                return self.terms[index]
            low, high = self.box[len(index)]
            return [nested((*index, k)) for k in range(low, high + 1)]

        indices = list(map(t.Var, self.parameters))
        term = self.at(self.places(indices))
        if self.tail:
            term = t.If(t.compare(indices[0], ">", self.box[0][1]), self.tail, term)
        body = t.If(t.all_of(map(whole, indices)), term, t.UNDEFINED)
        array = Lambda(self.array.name, (), as_term(nested(())))
        return Lambda(self.name, self.parameters, body), array


@dataclass(frozen=True)
class Witness:
    values: Mapping[str, t.Expr]
    arrays: Mapping[str, t.Expr]  # by the names of the variables whose values call them
    tables: Mapping[str, Table]

    @property
    def definitions(self) -> tuple[Lambda, ...]:
        arrays = (Lambda(name + MARK, (), term) for name, term in self.arrays.items())
        return (*arrays, *(each for x in self.tables.values() for each in x.definitions()))


def clamped(x: t.Expr, low: int, high: int) -> t.Expr:
    return t.op("min", t.op("max", x, low), high)


def as_term(x: Any, depth: int = 0) -> t.Expr:
    """Nested lists as nested `vec`s, each of which finds its entry by bisection."""
    if not isinstance(x, list):
        return t.expression(x)
    index, entries = t.Var(f"i{depth}"), [as_term(each, depth + 1) for each in x]

    def among(start: int, stop: int) -> t.Expr:
        if len(set(entries[start:stop])) == 1:
            return entries[start]
        middle = (start + stop) // 2
        return t.If(t.compare(index, "<=", middle), among(start, middle), among(middle, stop))

    return t.Binder("vec", among(0, len(x)), index.name, (t.expression(len(x)),), t.TRUE)


def witness(meant: Meaning, point: Mapping[str, Mapping[tuple[int, ...], Any]]) -> Witness:
    """`point` has each variable at the index (), and the terms of each sequence that matter."""
    terms = {each.name: as_term(point[each.name][()]) for each in meant.variables}
    arrays = {name: term for name, term in terms.items() if isinstance(term, t.Binder)}
    tables = {}
    for each in meant.sequences:
        known = point.get(each.name) or {(1,) * each.arity: Fraction(0)}
        box = tuple((min(column), max(column)) for column in zip(*known, strict=True))
        every = product(*(range(low, high + 1) for low, high in box))
        filled = {index: known.get(index, known[min(known)]) for index in every}
        parameters = tuple("t" + "'" * k for k in range(each.arity))
        tables[each.name] = Table(each.name, parameters, box, filled, each.integer)
    return Witness(terms | {name: t.Call(name + MARK, ()) for name in arrays}, arrays, tables)


def trimmed(table: Table) -> Table:
    """Without the last terms, where they only repeat."""
    if len(table.box) > 1 or table.tail:
        return table
    ((low, high),) = table.box
    while high > low and table.terms[high,] == table.terms[high - 1,]:
        high -= 1
    return replace(table, box=((low, high),))


def mapped(function: Callable, x: Any) -> Any:
    return [mapped(function, each) for each in x] if isinstance(x, list) else function(x)
