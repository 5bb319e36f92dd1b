"""Trees as functions of a point, rigorous at every precision.

It serves both to steer a search and to confirm what that finds. At 128 bits it is nearly
as quick as Python's floats, and it has no overflow, no underflow and no silent cancellation.
"""

import operator
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from math import inf
from typing import Any, TypeAlias, TypeVar

from flint import arb, ctx, fmpq

from lzproofs.machine import cpu_time
from lzproofs.verify.kernel.balls import numbers
from lzproofs.verify.kernel.balls.numbers import (
    RELATIONS,
    Imprecise,
    TooCostly,
    Undefined,
    Unsettled,
    Value,
)
from lzproofs.verify.kernel.balls.ranges import Range
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.statement import Definition

Values: TypeAlias = dict[str, Value]
Point: TypeAlias = Mapping[str, Any]
"""A variable's value is a rational, a ball, or an expression with no variables (such as √2)."""

R = TypeVar("R")

CAREFUL = (128, 512, 2048, 8192)  # precisions, in bits
UTMOST = (*CAREFUL, 65_536)  # for a constant with no sum or call, which is cheap even so
RECURSION_STRIDE = 20
UNCOVERED = "no case of a definition applies"


class _TooDeep(Exception):
    """Carries a call that must be made first, from a shallower stack."""


class _Tie(Imprecise):
    """A formula is certainly defined, and only its truth is in doubt."""


class Computer:
    def __init__(self, definitions: Iterable[Definition] = (), deadline: float = inf) -> None:
        self.definitions = {definition.name: definition for definition in definitions}
        self.deadline = deadline
        self.work: float = inf  # the terms and calls that this evaluation may still take
        self._compiled: dict[int, tuple[t.Node, Callable[[Values], Any]]] = {}
        self._ranges: dict[t.Big, Range] = {}
        self._globals: Values = {}
        self._calls: dict[tuple[str, ...], Value] = {}
        self._depth = 0

    def at(
        self,
        point: Point,
        task: Callable[[Values], R],
        precisions: Iterable[int] = CAREFUL,
        work: float = inf,
    ) -> R:
        """Run `task` on the point's values, with more precision each time it is `Imprecise`."""
        before = ctx.prec
        try:
            for ctx.prec in precisions:
                self.work, self._calls, self._depth = work, {}, 0
                try:
                    self._globals = {name: self._number(x) for name, x in point.items()}
                    return task(self._globals)
                except Imprecise:
                    continue
            raise Imprecise
        finally:
            ctx.prec = before

    def spend(self, work: int) -> None:
        self.work -= work
        if self.work < 0 or cpu_time() > self.deadline:
            raise TooCostly

    def function(self, node: t.Node) -> Callable[[Values], Any]:
        if id(node) not in self._compiled:  # The node is kept, so that its id stays its own.
            self._compiled[id(node)] = node, self._compile(node)
        return self._compiled[id(node)][1]

    def _number(self, x: Any) -> Value:
        if type(x) is fmpq or type(x) is arb:
            return x
        return numbers.rational(x) if isinstance(x, int | Fraction) else self._compile(x)({})

    def _compile(self, node: t.Node) -> Callable[[Values], Any]:
        match node:
            case t.Num(value):
                number = numbers.rational(value)
                return lambda _: number
            case t.Var(name):
                return operator.itemgetter(name)
            case t.Const("pi"):
                return lambda _: arb.pi()
            case t.Const("E"):
                return lambda _: arb.const_e()
            case t.Const():
                return _uncovered
            case t.Op(name, args):
                apply, (first, *rest) = numbers.FUNCTIONS[name], map(self._compile, args)
                if not rest:
                    return lambda values: apply(first(values))
                second = rest[0]
                return lambda values: apply(first(values), second(values))
            case t.Big(_, body, _, low, high):
                if node not in self._ranges:  # Equal sums share what they remember.
                    self._ranges[node] = Range(node, self, *map(self._compile, (body, low, high)))
                return self._ranges[node]
            case t.Call(name, args):
                arguments = [self.snapped(arg) for arg in args]
                return lambda values: self._call(name, [each(values) for each in arguments])
            case t.If():
                guard, then, otherwise = map(self._compile, t.children(node))
                return lambda values: then(values) if _passes(guard, values) else otherwise(values)
            case t.Compare(relation, left, right):
                gap, test = self.snapped(left - right, only_zero=True), RELATIONS[relation]
                return lambda values: test(_side(gap(values)), 0)
            case t.And(parts) | t.Or(parts):
                tests, decisive = list(map(self._compile, parts)), isinstance(node, t.Or)
                return lambda values: _connect(tests, values, decisive)
            case t.Not(part):
                inner = self._compile(part)
                return lambda values: not inner(values)
            case t.Implies(premise, conclusion):
                given, follows = self._compile(premise), self._compile(conclusion)
                return lambda values: not _passes(given, values) or follows(values)
        return _not_pointwise

    def snapped(self, node: t.Expr, only_zero: bool = False) -> Callable[[Values], Value]:
        """For a place where it matters if the value is an integer. The search adds guesses here."""
        return self._compile(node)

    def _call(self, name: str, arguments: list[Value]) -> Value:
        if name not in self.definitions:
            raise Unsettled  # an unknown sequence
        if self._depth:
            return self._unfold(name, arguments)
        pending = [(name, arguments)]
        while pending:  # Deep recursion is cut into strides, so that Python's stack stays short.
            try:
                value = self._unfold(*pending[-1])
                pending.pop()
            except _TooDeep as deeper:
                pending.append(deeper.args)
        return value

    def _unfold(self, name: str, arguments: list[Value]) -> Value:
        exact = all(type(x) is fmpq and x.height_bits() < 10_000 for x in arguments)
        key = (name, *map(str, arguments)) if exact else None
        if key in self._calls:
            return self._calls[key]
        if self._depth >= RECURSION_STRIDE:
            raise _TooDeep(name, arguments) if exact else TooCostly
        self.spend(1)
        definition = self.definitions[name]
        values = self._globals | dict(zip(definition.parameters, arguments, strict=True))
        self._depth += 1
        try:
            value = numbers.capped(self.function(definition.body)(values))
        finally:
            self._depth -= 1
        if key:
            self._calls[key] = value
        return value


def precisions_for(node: t.Node, point: Point) -> tuple[int, ...]:
    long = point or any(isinstance(part, t.Big | t.Call) for part in t.walk(node))
    return CAREFUL if long else UTMOST


def _side(gap: Value) -> int:
    try:
        return numbers.sign(gap)
    except Imprecise:
        raise _Tie from None


def _passes(guard: Callable[[Values], bool], values: Values) -> bool:
    try:
        return guard(values)
    except _Tie:  # What it guards may be undefined.
        raise Imprecise from None


def _connect(tests: list[Callable[[Values], bool]], values: Values, decisive: bool) -> bool:
    """`or` if `decisive` is True, and `and` if it is False. Every part must be defined."""
    truths: list[bool | None] = []
    for test in tests:
        try:
            truths.append(test(values))
        except _Tie:
            truths.append(None)
    if decisive not in truths and None in truths:
        raise _Tie
    return decisive == (decisive in truths)


def _uncovered(_: Values) -> Value:
    raise Undefined(UNCOVERED)


def _not_pointwise(_: Values) -> bool:
    raise Unsettled  # a quantifier, or an order of growth
