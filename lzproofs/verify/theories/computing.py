"""The step that computes a typed formula at a point, in exact or ball arithmetic.

A form is total, so outside its domain it has a value that we do not know. The step then refuses.
Each ball stands for one number and remembers how it was computed, so that the ring can settle a
tie, as when the entries of a softmax sum to 1.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial, reduce
from itertools import product
from typing import Any

from flint import arb, ctx, fmpq

from lzproofs.machine import cpu_time
from lzproofs.verify.kernel.balls import computer as base
from lzproofs.verify.kernel.balls import numbers
from lzproofs.verify.kernel.balls.computer import Computer, Values
from lzproofs.verify.kernel.balls.numbers import ONE, ZERO, Undefined, Unsettled, Value
from lzproofs.verify.kernel.balls.ranges import Range
from lzproofs.verify.kernel.logic import Values as Point
from lzproofs.verify.kernel.ring import ring
from lzproofs.verify.kernel.smt import EFFORT
from lzproofs.verify.kernel.terms import Lambda, defined
from lzproofs.verify.kernel.theorems import Refused, Sequent, extent, require, step
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.statement import Definition
from lzproofs.verify.language.typed.forms import form
from lzproofs.verify.theories.arrays import PRIMITIVES, Array, Junk, entry, number

Function = Callable[[Values], Any]
MAX_CHOICES = 100_000


@step
def compute(formula: t.Formula, point: Point, definitions: tuple[Lambda, ...]) -> Sequent:
    """The point's terms have values, and there the formula is true, false or undefined."""
    values = dict(point)
    closed = not any(map(t.free_variables, values.values()))
    require(closed and t.free_variables(formula) <= set(values), "a variable has no value")
    require(not any(each.free for each in definitions), "a definition has a free variable")
    known = [Definition(each.name, each.parameters, each.body, 0) for each in definitions]
    computer = TypedComputer(known, cpu_time() + (effort := EFFORT.get()).seconds)

    def status(at: Values) -> t.Formula:
        try:
            truth = computer.function(formula)(at)
        except Undefined:
            return t.Not(defined(formula))
        return t.And((defined(formula), formula if truth else t.Not(formula)))

    found = t.substitute(computer.at(values, status, work=effort.terms), values)
    return map(Lambda.equation, definitions), t.all_of([*map(defined, values.values()), found])


class TypedComputer(Computer):
    """Its definitions must have no free variables, so a node's value depends on its own alone."""

    def at(self, point: base.Point, task: Callable, *limits: Any, **named: Any) -> Any:
        def afresh(_: Values) -> Any:
            self._known: dict[tuple, tuple[Any, list]] = {}  # It keeps alive what its keys name.
            self._origins: dict[int, tuple[arb, str, tuple[Value, ...]]] = {}
            return task({name: self._number(x) for name, x in point.items()})

        return super().at({}, afresh, *limits, **named)

    def apply(self, name: str, *operands: Any) -> Value:
        """A primitive function, or `+ - * / ^ neg`, of numbers."""
        if name in ("min", "max") and ((gap := self.apply("-", *operands)) >= 0 or gap <= 0):
            return operands[(gap >= 0) == (name == "min")]
        x = numbers.capped(numbers.FUNCTIONS[name](*map(number, operands)))
        if type(x) is arb and not any(x is each for each in operands):
            self._origins[id(x)] = x, name, operands
            if x.contains(0) and x.rad() < arb(2) ** (-ctx.prec // 2):
                with suppress(Refused, RecursionError):
                    extent(term := self._term(x, {}))
                    return ZERO if ring(term).top.is_zero() else x
        return x

    def _term(self, x: Value, made: dict[int, t.Expr]) -> t.Expr:
        if type(x) is fmpq:
            return t.Num(numbers.fraction(x))
        if id(x) not in made:
            _, name, operands = self._origins.get(id(x), (x, "", ()))
            parts = tuple(self._term(each, made) for each in operands)
            made[id(x)] = t.Op(name, parts) if name else t.Var(f"x{len(made)}")
        return made[id(x)]

    def once(self, owner: object, inputs: list, task: Callable[[], Any]) -> Any:
        """The task's result, which must depend on the owner and the inputs alone."""
        if (key := (owner, *map(_key, inputs))) not in self._known:
            self.spend(1)
            self._known[key] = task(), inputs
        return self._known[key][0]

    def _compile(self, node: t.Node) -> Function:
        if id(node) not in self._compiled:  # A guard and what it guards share their parts.
            self._compiled[id(node)] = node, self._typed(node)
        return self._compiled[id(node)][1]

    def _typed(self, node: t.Node) -> Function:
        match node:
            case t.Op(name, args):
                parts = list(map(self.function, args))
                return lambda v: self.apply(name, *[each(v) for each in parts])
            case t.Apply("entry", (_, _) as args):
                array, index = map(self.function, args)
                return lambda v: entry(array(v), index(v))
            case t.Apply(name, args):
                task = partial(self._form, name, list(map(self.function, args)))
            case t.Binder(kind) if kind in BINDERS:
                task = partial(BINDERS[kind], self, node)
            case t.Big(body=body) if {t.Apply, t.Binder, t.Call} & set(map(type, t.walk(body))):
                task = partial(self._sum, node)
            case t.Big():
                ends = (partial(self._end, each) for each in (node.low, node.high))
                task = partial(_of_numbers, Range(node, self, self.function(node.body), *ends))
            case t.Compare("==", left, right) if left is right:
                return lambda v: self.function(left)(v) is not None
            case t.ForAll():
                return partial(self._for_all, node)
            case _:
                return super()._compile(node)
        names = sorted(t.free_variables(node))
        return lambda v: self.once(node, [v[each] for each in names], partial(task, v))

    def _form(self, name: str, parts: list[Function], values: Values) -> Any:
        arguments, row = [each(values) for each in parts], form(name)
        if row is None or len(row.parameters) != len(parts):
            return _unknown()
        try:
            if row.value is None:
                return PRIMITIVES.get(name, _unknown)(*arguments)
            value = self.function(row.value)
            inner = dict(zip(row.parameters, arguments, strict=True))
            if isinstance(row.value, t.Formula):
                return ONE if base._passes(value, inner) else ZERO
            return self.once(name, arguments, partial(value, inner))
        except Undefined:
            raise Junk(f"{name} is outside its domain") from None

    def _call(self, name: str, arguments: list[Value]) -> Any:
        if isinstance(value := super()._call(name, arguments), Undefined):
            raise Undefined(*value.args)
        return value

    def _unfold(self, name: str, arguments: list[Value]) -> Any:
        def unfolded() -> Any:
            if self._depth >= base.RECURSION_STRIDE // 2:
                raise base._TooDeep(name, arguments)
            definition = self.definitions[name]
            self._depth += 1
            try:
                inner = dict(zip(definition.parameters, arguments, strict=True))
                return self.function(definition.body)(inner)
            except Undefined as error:  # A deep call is made first, and its caller may not need it.
                return error
            finally:
                self._depth -= 1

        return self.once((name,), arguments, unfolded)

    def over(self, node: t.Big | t.Binder, ends: Iterable[t.Expr], values: Values) -> list:
        """The body at each integer from one end to the other."""
        low, high = (self.whole(each, values) for each in ends)
        self.spend(max(0, high - low))
        body = self.function(node.body)
        return [body(values | {node.index: fmpq(i)}) for i in range(low, high + 1)]

    def _end(self, end: t.Expr, values: Values) -> Value:
        return number(self.function(end)(values))

    def whole(self, end: t.Expr, values: Values) -> int:
        if end == t.INFINITY or abs(x := self._end(end, values)) > 10**7:
            raise numbers.TooCostly
        return int(numbers.whole(x, "the end of a range"))

    def _sum(self, node: t.Big, values: Values) -> Value:
        sign, start = ("+", ZERO) if node.kind == "sum" else ("*", ONE)
        terms = self.over(node, (node.low, node.high), values)
        return reduce(partial(self.apply, sign), terms, start)

    def _for_all(self, node: t.ForAll, values: Values) -> bool:
        """Outside the bounds that its premises set, the body is defined and true."""
        names, bounds, body = {x.name for x in node.variables}, list[t.Formula](), node.body
        while isinstance(body, t.Implies) and not names & t.free_variables(defined(body.premise)):
            bounds, body = [*bounds, *t.conjuncts(body.premise)], body.conclusion
        outer = {name: x for name, x in values.items() if name not in names}
        try:
            posed = base._passes(self.function(defined(t.And(tuple(bounds)))), outer)
            points = list(self.points(names, bounds, outer))
        except Undefined:
            posed = False
        if not (posed and all(each.integer for each in node.variables)):
            raise Unsettled
        holds = self.function(node.body)
        return base._connect([partial(lambda v, _: holds(v), each) for each in points], {}, False)

    def points(self, names: set[str], bounds: list[t.Formula], values: Values) -> Iterator[Values]:
        self.spend(1)
        if not names:
            yield values
            return
        for name in sorted(names):
            low, high = (next(ends_of(name, side, bounds, names), None) for side in "><")
            if low and high:
                ends = (self.whole(t.op("floor", each), values) for each in (low, high + 1))
                for i in range(*ends):
                    yield from self.points(names - {name}, bounds, values | {name: fmpq(i)})
                return
        raise Unsettled


def _unknown(*_: Any) -> Any:
    raise Junk("the form cannot be computed")


def _key(x: Any) -> str | int:
    return str(x) if type(x) is fmpq and x.height_bits() < 100 else id(x)


def ends_of(name: str, side: str, bounds: list[t.Formula], names: set[str]) -> Iterator[t.Expr]:
    """The terms free of `names` that bound the variable on one side, also through a chain."""
    for each in (each for each in bounds if isinstance(each, t.Compare)):
        mirrored = t.MIRRORED[each.relation], each.right, each.left
        for relation, x, end in ((each.relation, each.left, each.right), mirrored):
            if x == t.Var(name) and relation[0] in (side, "="):
                if names.isdisjoint(t.free_variables(end)):
                    yield end
                elif isinstance(end, t.Var):
                    yield from ends_of(end.name, side, [b for b in bounds if b != each], names)


def _of_numbers(scalar: Range, values: Values) -> Value:
    for name in scalar.parameters:
        number(values[name])
    return scalar(values)


def _terms(computer: TypedComputer, node: t.Binder, values: Values, *start: t.Expr) -> list:
    require(len(start + node.args) == 2 and node.condition == t.TRUE, "a binder is malformed")
    if not (terms := computer.over(node, start + node.args, values)):
        raise Undefined("a range is empty")
    return terms


def _largest(computer: TypedComputer, terms: Iterable) -> Value:
    return reduce(partial(computer.apply, "max"), map(number, terms))


def _best(computer: TypedComputer, node: t.Binder, values: Values) -> Value:
    require(len(node.args) == 2 and node.condition == t.TRUE, "a binder is malformed")
    n, m = (computer.whole(each, values) for each in node.args)
    if min(n, m) < 1:
        raise Undefined("a range is empty")
    if n > MAX_CHOICES or m ** min(n, 64) > MAX_CHOICES:
        raise numbers.TooCostly
    body = computer.function(node.body)
    return _largest(computer, (body(values | {node.index: each}) for each in _choices(n, m)))


@cache
def _choices(n: int, m: int) -> list[Array]:
    return [Array(each) for each in product(map(fmpq, range(1, m + 1)), repeat=n)]


BINDERS: dict[str, Callable[[TypedComputer, t.Binder, Values], Any]] = {
    "vec": lambda computer, *at: Array(tuple(_terms(computer, *at, t.expression(1)))),
    "max": lambda computer, *at: _largest(computer, _terms(computer, *at)),
    "choice": _best,
}
"""Each gives the binder's value, or raises `Undefined` or `Unsettled`. Subjects add theirs."""
