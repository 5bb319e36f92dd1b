"""From a statement's trees to tensors, once its sizes and horizons have values."""

from collections.abc import Iterable, Mapping
from itertools import product
from math import prod

import numpy as np

from lzproofs.machine import cpu_time
from lzproofs.verify.kernel.verdicts import Meaning
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.statement import Sort
from lzproofs.verify.language.typed.forms import form
from lzproofs.verify.refuters.structured.floats import PRIMITIVES, regularity
from lzproofs.verify.refuters.structured.quantifiers import premises
from lzproofs.verify.refuters.structured.tape import Axis, Tape, Tensor, Untraceable, joint_axes
from lzproofs.verify.theories.computing import ends_of

Names = dict[str, Tensor]
Index = tuple[int, ...]

REACH = 12  # the greatest index or end of a range that depends on an unknown
MAX_CHOICES, MAX_UNKNOWNS = 300, 4000
STRIDE = 6  # of a recursion, so that Python's stack stays short
NEUTRAL = {"sum": 0.0, "prod": 1.0, "most": -np.inf}
CONSTANTS = {"pi": np.pi, "E": np.e}


class Tracer:
    """Each entry of a variable, and of each term of a sequence that is met, becomes an unknown."""

    def __init__(
        self, meant: Meaning, sorts: Mapping[str, Sort], sizes: Mapping[str, int], deadline: float
    ) -> None:
        if not t.free_variables(meant.claim) <= {each.name for each in meant.variables}:
            raise Untraceable  # It has a hidden constant.
        self.tape, self.sorts, self.deadline = Tape(), sorts, deadline
        self.definitions = {each.name: each for each in meant.recursions}
        self.rows: dict[str, dict[Index, np.ndarray]] = {}  # of each name, at each index
        self.count = 0
        self.window = (1, 1)  # where a quantifier with no end is taken to start and stop
        self._traced: dict[tuple, Tensor] = {}
        self.names: Names = {name: self.tape.constant(x) for name, x in sizes.items()}
        for name in (each.name for each in meant.variables if each.name not in sizes):
            rows = self._rows(name, ())
            self.names[name] = self.tape.read(self.tape.constant(rows, rows.shape))

    def new_rows(self, shape: tuple[int, ...]) -> np.ndarray:
        start, self.count = self.count, self.count + prod(shape)
        if self.count > MAX_UNKNOWNS:
            raise Untraceable
        return np.arange(start, self.count).reshape(shape)

    def _rows(self, name: str, index: Index) -> np.ndarray:
        if index not in (terms := self.rows.setdefault(name, {})):
            sides = self.sorts[name].shape if name in self.sorts else ()
            if min(shape := tuple(self._size(x, self.names) for x in sides), default=1) < 1:
                raise Untraceable
            terms[index] = self.new_rows(shape)
        return terms[index]

    def _size(self, node: t.Expr, names: Names) -> int:
        """It is 0 if the term is no positive integer."""
        if not t.free_variables(node) <= set(names) or (x := self.of(node, names).number) is None:
            raise Untraceable
        return int(x) if x >= 1 and x % 1 == 0 else 0

    def of(self, node: t.Node, names: Names) -> Tensor:
        if type(node) is t.Var:
            return names[node.name]
        if (key := (node, *[names[each] for each in t.free_variables(node)])) not in self._traced:
            self._traced[key] = self._trace(node, names)
        return self._traced[key]

    def _trace(self, node: t.Node, names: Names) -> Tensor:
        tape = self.tape
        match node:
            case t.Apply("entry", (array, index)):
                return tape.entry(self.of(array, names), self.of(index, names))
            case t.Op("^", (base, t.Num(2))):
                return tape.apply("square", self.of(base, names))
            case t.Op(name, args):
                return tape.apply(name, *[self.of(each, names) for each in args])
            case t.Num(value):
                return tape.constant(float(value))
            case t.Apply(name, args):
                return self._form(name, [self.of(each, names) for each in args])
            case t.Binder("vec", body, index, (length,)):
                if not (size := self._size(length, names)):
                    return tape.undefined
                axis = self._axis(node, names, 1, size)
                return tape.pack(self.of(body, names | {index: tape.indices(axis)}), axis)
            case t.Big(kind, _, _, low, high) if high != t.INFINITY:
                return self._range(kind, node, low, high, names)
            case t.Binder("max", _, _, (low, high)):
                return self._range("most", node, low, high, names)
            case t.Binder("choice"):
                return self._best(node, names)
            case t.Call(name, args):
                called = self._defined if name in self.definitions else self._term
                return called(name, [self.of(each, names) for each in args])
            case t.Const(name):
                return tape.constant(CONSTANTS.get(name, np.nan))
            case t.If(condition, then, otherwise):
                test = self.of(condition, names)
                if test.known is not None and (test.known > 0).all():
                    return self.of(then, names)
                if test.known is not None and (test.known < 0).all():
                    return self.of(otherwise, names)
                if otherwise == t.UNDEFINED:
                    return tape.apply("guard", test, self.of(then, names))
                return tape.apply("if", test, self.of(then, names), self.of(otherwise, names))
            case t.Formula():
                margin = self._margin(node, names)
                if margin.known is not None:
                    return tape.constant(np.sign(margin.known), (), margin.axes)
                return margin
        raise Untraceable

    def _margin(self, node: t.Formula, names: Names) -> Tensor:
        tape = self.tape
        match node:
            case t.Compare(">" | ">=" as relation, left, right):
                return self.of(t.Compare(t.MIRRORED[relation], right, left), names)
            case t.Compare("!=", left, right):
                return tape.apply("not", self.of(t.Compare("==", left, right), names))
            case t.Compare(relation, left, right):
                return self._compared(relation, self.of(left, names), self.of(right, names))
            case t.And(parts) | t.Or(parts):
                kind = "and" if isinstance(node, t.And) else "or"
                return self._joined(kind, [self.of(each, names) for each in parts])
            case t.Not(part):
                return tape.apply("not", self.of(part, names))
            case t.Implies(premise, conclusion):
                given = self.of(premise, names)
                if given.known is not None and (given.known > 0).all():
                    return self.of(conclusion, names)
                if given.known is not None and (given.known < 0).all():
                    return tape.constant(1)
                return tape.apply("implies", given, self.of(conclusion, names))
            case t.ForAll(variables) if all(each.integer for each in variables):
                return self._for_all(node, names)
        raise Untraceable

    def _joined(self, kind: str, parts: list[Tensor]) -> Tensor:
        total = neutral = self.tape.constant(1 if kind == "and" else -1)
        for each in parts:
            if each.known is None or (each.known != neutral.known).any():
                total = each if total is neutral else self.tape.apply(kind, total, each)
        return total

    def _compared(self, relation: str, left: Tensor, right: Tensor) -> Tensor:
        if left.shape or right.shape:  # It says that an array has a value.
            while left.shape:
                left = self.tape.entry(left, self.tape.constant(1))
            right = left
        if relation == "==" and right.number == 1 and left.kind == "truth":
            return left.inputs[0]
        if relation == "==" and left.kind == "guard" and left.inputs[1].kind == "truth":
            inner = self._compared(relation, left.inputs[1], right)
            return self.tape.apply("guard", left.inputs[0], inner)
        if 0 in (left.number, right.number):
            zero, other = (left, right) if left.number == 0 else (right, left)
            if other.kind == "det":  # It may be tiny with no eigenvalue near 0.
                inverse = self.tape.jointly(
                    "inv", PRIMITIVES["inv"], other.inputs, other.inputs[0].shape
                )
                other = self.tape.jointly(
                    "regularity", regularity, (other, *other.inputs, inverse), ()
                )
            sides = (zero, other) if left is zero else (other, zero)
            return self.tape.apply(relation, *sides, self.size(other))
        return self.tape.apply(relation, left, right)

    def size(self, x: Tensor) -> Tensor:
        """How large a term's parts are, which is what its distance from 0 is measured by."""
        match x.kind:
            case "+" | "-":
                return self.tape.apply("+", *(self.tape.apply("abs", each) for each in x.inputs))
            case "neg" | "guard":
                return self.size(x.inputs[-1])
            case "sum":
                (axis,) = set(x.inputs[0].axes) - set(x.axes)
                return self.tape.reduce("sum", self.size(x.inputs[0]), axis)
            case "eigmax":
                return self.tape.jointly("radius", PRIMITIVES["radius"], x.inputs, ())
        return self.tape.apply("abs", x)

    def _form(self, name: str, arguments: list[Tensor]) -> Tensor:
        if not (row := form(name)) or cpu_time() > self.deadline:
            raise Untraceable
        names = dict(zip(row.parameters, arguments, strict=True))
        if row.value is not None:
            value = self.of(row.value, names)
            return self.tape.apply("truth", value) if isinstance(row.value, t.Formula) else value
        if name not in PRIMITIVES:
            raise Untraceable
        if not arguments[0].shape:
            return self.tape.undefined
        shape = tuple(self._size(each, names) for each in row.result)
        return self.tape.jointly(name, PRIMITIVES[name], tuple(arguments[:-1]), shape)

    def _axis(self, node: t.Node, names: Names, low: int, length: int) -> Axis:
        taken = joint_axes(names[each] for each in t.free_variables(node))
        return next(x for k in range(len(taken) + 1) if (x := Axis(low, length, k)) not in taken)

    def _range(
        self, kind: str, node: t.Big | t.Binder, start: t.Expr, stop: t.Expr, names: Names
    ) -> Tensor:
        tape = self.tape
        low, high = (tape.apply("whole", self.of(each, names)) for each in (start, stop))
        first, last = _hull(low)[0], _hull(high)[1]
        empty = tape.constant(NEUTRAL[kind])
        axis = self._axis(node, names, first, max(1, last - first + 1))
        if last < first:
            total = empty
        else:
            body = self.of(node.body, names | {node.index: (index := tape.indices(axis))})
            if low.number is not None and high.number is not None:
                return tape.reduce(kind, body, axis)
            if low.number is not None and set(body.axes).isdisjoint(high.axes):
                total = tape.entry(tape.running(kind, tape.pack(body, axis)), high, first)
            else:
                inside = tape.apply(
                    "and", tape.apply("<=", low, index), tape.apply("<=", index, high)
                )
                total = tape.reduce(kind, tape.apply("if", inside, body, empty), axis)
        none = tape.undefined if kind == "most" else empty
        total = tape.apply("if", tape.apply("<=", low, high), total, none)
        if high.known is None:
            return tape.apply("guard", tape.apply("<=", high, tape.constant(last)), total)
        return total

    def _best(self, node: t.Binder, names: Names) -> Tensor:
        n, m = (self._size(each, names) for each in node.args)
        if not n * m > 0 or m**n > MAX_CHOICES:
            raise Untraceable
        axis = self._axis(node, names, -1, m**n)
        every = np.array(list(product(range(1, m + 1), repeat=n))).T
        body = self.of(node.body, names | {node.index: self.tape.constant(every, (n,), (axis,))})
        return self.tape.reduce("most", body, axis)

    def _term(self, name: str, indices: list[Tensor]) -> Tensor:
        """Of an unknown sequence."""
        indices = [self.tape.apply("whole", each) for each in indices]
        hulls = [range(low, high + 1) for low, high in map(_hull, indices)]
        if prod(map(len, hulls)) > MAX_UNKNOWNS:
            raise Untraceable
        rows = np.array([self._rows(name, each) for each in product(*hulls)])
        found = self.tape.read(self.tape.constant(rows, (*map(len, hulls), *rows.shape[1:])))
        for index, hull in zip(indices, hulls, strict=True):
            found = self.tape.entry(found, index, hull.start)
        for index, hull in zip(indices, hulls, strict=True):
            if index.known is None or np.isnan(index.known).any():
                inside = self.tape.apply("<=", index, self.tape.constant(hull[-1]))
                found = self.tape.apply("guard", inside, found)
        return found

    def _defined(self, name: str, arguments: list[Tensor]) -> Tensor:
        """The body is traced once for each value of the argument that the recursion lowers."""
        definition = self.definitions[name]
        names = dict(zip(definition.parameters, arguments, strict=True))
        lowered, level = (
            definition.parameters[definition.decreasing],
            arguments[definition.decreasing],
        )

        def at(value: float) -> Tensor:
            return self.of(definition.body, names | {lowered: self.tape.constant(value)})

        if level.number is not None and not abs(level.number) <= MAX_UNKNOWNS:
            return self.tape.undefined
        low, high = _hull(level)
        if (name, high - 1) not in self._traced:
            for value in range(STRIDE, high - STRIDE, STRIDE):
                at(value)
        if level.number is not None:
            self._traced[name, high] = at(level.number)
            return self._traced[name, high]
        return self.tape.entry(self.tape.stack([at(k) for k in range(low, high + 1)]), level, low)

    def _for_all(self, node: t.ForAll, names: Names) -> Tensor:
        bounds, body = premises(node)
        pending = {each.name for each in node.variables}

        def end(name: str, side: str) -> tuple[int, int] | None:
            term = next(ends_of(name, side, bounds, pending), None)
            return _hull(self.of(term, names)) if term else None

        name = max(sorted(pending), key=lambda x: bool(end(x, "<")) + bool(end(x, ">")))
        low, high = end(name, ">"), end(name, "<")
        first = low[0] if low else min(self.window[0], high[1] if high else self.window[0])
        last = high[1] if high else max(first, self.window[1])
        if last < first:
            return self.tape.constant(1)
        rest = tuple(each for each in node.variables if each.name != name)
        inner = t.ForAll(rest, node.body) if rest else node.body
        if self._is_recurrence(body, name):  # Its terms are to be set in order.
            values = map(self.tape.constant, range(first, last + 1))
            return self._joined("and", [self.of(inner, names | {name: each}) for each in values])
        axis = self._axis(node, names, first, last - first + 1)
        margin = self.of(inner, names | {name: self.tape.indices(axis)})
        return self.tape.reduce("all", margin, axis) if axis in margin.axes else margin

    def _is_recurrence(self, body: t.Formula, name: str) -> bool:
        calls = {x for x in t.walk(body) if isinstance(x, t.Call)}
        called = [each.name for each in calls]
        moving = {each.name for each in calls if name in t.free_variables(each)}
        return any(called.count(each) > 1 or each in self.definitions for each in moving)


def _hull(x: Tensor) -> tuple[int, int]:
    """The integers between which a tensor is taken to lie."""
    if x.known is None:
        return 0, REACH
    values: Iterable[float] = x.known[np.isfinite(x.known)].tolist()
    return int(min(values, default=0) // 1), int(max(values, default=0) // 1)
