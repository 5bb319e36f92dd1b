"""From typed terms, as written, to the logic's own: shapes are checked, and guards are added."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import reduce

from lzproofs.verify.language import tree as t
from lzproofs.verify.language.clauses import for_all
from lzproofs.verify.language.limits import ARITHMETIC, check_size, constant_value
from lzproofs.verify.language.tree import Expr, Formula, Node
from lzproofs.verify.language.typed import forms, shapes
from lzproofs.verify.language.typed.context import Context, between, whole
from lzproofs.verify.language.typed.forms import Shape
from lzproofs.verify.language.typed.shapes import ShapeError, Typed, check, sized

FLIPPED = {"minimum": "max", "inf": "sup"}  # The least is minus the greatest of the negatives.
KINDS = FLIPPED | {"maximum": "max", "best": "choice"}


class Lowering:
    """`calls` lowers a call of a recursive definition. `entrywise` has the derived functions."""

    def __init__(
        self, guards: bool, entrywise: Iterable[str], calls: Mapping[str, Callable[..., Typed]]
    ) -> None:
        self.guards, self.entrywise, self.calls = guards, set(entrywise), calls
        self.parameters: set[str] = set()  # of recursions, which may be whole though none says so

    def formula(self, node: Formula, context: Context) -> Formula:
        match node:
            case t.Compare("==", t.Apply(name, (member, *sizes))) if name[0] == ":":
                return self._of_type(name[1:], member, sizes, context)
            case t.Compare("==", t.Apply("real", (member,))):
                return t.Compare("==", value := self.term(member, context)[0], value)
            case t.Compare("==", t.Apply("among", (member, *choices))):
                numbers = [self.scalar(each, context) for each in choices]
                return self._of_entries(
                    lambda x: t.Or(tuple(t.Compare("==", x, y) for y in numbers)),
                    [self.term(member, context)],
                    node,
                    context,
                )
            case t.Compare(relation, left, right):
                sides = [self.term(left, context), self.term(right, context)]
                check(relation != "!=" or not any(x for _, x in sides), "unequal", node)
                return self._of_entries(lambda *x: t.Compare(relation, *x), sides, node, context)
            case t.Order(kind, left, right):
                return t.Order(kind, self.scalar(left, context), self.scalar(right, context))
            case t.Implies(premise, conclusion):
                premise = self.condition(premise, context)
                conclusion = self.formula(conclusion, context.assuming(premise))
                idle = premise == t.TRUE or (conclusion == t.TRUE and not self.guards)
                return conclusion if idle else t.Implies(premise, conclusion)
            case t.ForAll(variables, body):
                check(not context.in_condition, "quantified", node)
                given = body.premise if isinstance(body, t.Implies) else t.TRUE
                body = self.formula(body, self.binding(variables, given, context))
                return t.ForAll(variables, body) if body != t.TRUE else body
            case t.And(parts):
                return t.all_of(self.formula(each, context) for each in parts)
        return t.rebuild(node, lambda part: self.formula(part, context))

    def condition(self, node: Formula, context: Context) -> Formula:
        """Each conjunct is read where those before it hold, as in `1 <= i <= n and x[i] > 0`."""
        parts: list[Formula] = []
        for each in t.conjuncts(node):
            parts.append(self.formula(each, context.assuming(*parts)))
        return t.all_of(parts)

    def binding(self, variables: Iterable[t.Variable], given: Formula, context: Context) -> Context:
        """With these variables, of the types that `given` states."""
        for each in (variables := list(variables)):
            context = context.binding(each.name, (), each.integer)
        for fact in t.conjuncts(given):
            match fact:
                case t.Compare("==", t.Apply(word, (t.Var(name), *sizes))) if word[0] == ":":
                    check(word != ":function", "bound function", fact)
                    if t.Variable(name) in variables:
                        shape = self.shape_of(word[1:], sizes, context)
                        context = context.binding(name, shape)
        return context

    def shape_of(self, word: str, written: list[Expr], context: Context) -> Shape:
        """The shape of the type `word(written)`."""
        sizes, whole_type = self.sizes(written, context), t.Apply(word, tuple(written))
        name, names = forms.types().get(word, ("", [""] * forms.RANKS.get(word, 0)))
        check(len(names) == len(sizes) and (word != "array" or not self.guards), "type", whole_type)
        for each, size in zip(written, sizes, strict=True):
            check(t.is_integer(size, context.integers), "size", each)
            check(not isinstance(size, t.Num) or size.value >= 1, "size", each)
        values = dict(zip(names, sizes, strict=True))
        return sized(forms.read(name).shapes[0], values) if name else sizes

    def sizes(self, written: Iterable[Expr], context: Context) -> Shape:
        return sized((self.scalar(each, context) for each in written), {})

    def _of_type(self, word: str, member: Expr, written: list[Expr], context: Context) -> Formula:
        positive = context.open(t.compare(x, ">=", 1) for x in self.sizes(written, context))
        value, shape = self.term(member, context), self.shape_of(word, written, context)
        check(value[1] == shape, "shapes", member, [value[1], shape])
        if word not in forms.types():
            return positive
        values = shapes.matched(row := forms.read(forms.types()[word][0]), [value])
        return t.all_of([positive, forms.holds(row.name, *map(values.__getitem__, row.parameters))])

    def _of_entries(
        self, relation: Callable[..., Formula], operands: list[Typed], node: Node, context: Context
    ) -> Formula:
        """That the relation holds entry by entry. A number stands for each entry alike."""
        ranges, entries = shapes.entries(operands, node)
        check(len(ranges) <= 2 or not self.guards, "opaque", node)
        body = relation(*entries)
        if ranges and context.in_condition:
            failed: Expr = t.If(body, t.expression(0), t.expression(1))
            for index, size in reversed(ranges.items()):
                failed = t.Binder("max", failed, index, (t.expression(1), size), t.TRUE)
            return t.compare(failed, "==", 0)
        bounds = [x for index, size in ranges.items() for x in between(1, t.Var(index), size)]
        body = for_all([t.Variable(index, True) for index in ranges], bounds, body)
        if self.guards and context.open(t.compare(x, ">=", 1) for x in ranges.values()) != t.TRUE:
            return t.all_of([*(t.compare(x, "==", x) for x, _ in operands), body])  # n may be 0.
        return body

    def mapped(self, function: Callable[..., Expr], operands: list[Typed], node: Node) -> Typed:
        """The array of the function's values, entry by entry."""
        ranges, entries = shapes.entries(operands, node)
        check(len(ranges) <= 2 or not self.guards, "opaque", node)
        body = function(*entries)
        for index, size in reversed(ranges.items()):
            body = t.Binder("vec", body, index, (size,), t.TRUE)
        return body, (*ranges.values(),)

    def scalar(self, node: Expr, context: Context) -> Expr:
        value, shape = self.term(node, context)
        check(not shape, "number", node, [shape])
        return value

    def term(self, node: Expr, context: Context) -> Typed:
        match node:
            case t.Var(name):
                return node, context.shapes.get(name, ())
            case t.Call(name, args) if name in self.calls:
                return self.calls[name](node, [self.term(each, context) for each in args])
            case t.Call(name, args) if name not in self.entrywise:
                indices = tuple(self.scalar(each, context) for each in args)
                return t.Call(name, indices), context.shapes.get(f"{name}()", ())
            case t.Op() | t.Call():
                return self._operation(node, [self.term(x, context) for x in node.args], context)
            case t.Apply("number" | "raised T", (operand,)):
                value, shape = self.term(operand, context)
                check(not shape, "two readings", operand, [shape])
                return value, ()
            case t.Apply("entry", (array, place)):
                (value, shape), index = self.term(array, context), self.scalar(place, context)
                check(shape, "indexed", array)
                check(len(shape) <= 2 or not self.guards, "opaque", array)
                needs = [whole(index), *between(1, index, shape[0])]
                return self.guarded(needs, shapes.entry(value, index), context), shape[1:]
            case t.Apply(head, args):
                operands = [self.term(each, context) for each in args]
                if head == "list":
                    return shapes.listed(operands, node)
                return self.applied(head, operands, node, context)
            case t.If(condition, then, otherwise):
                condition = self.condition(condition, replace(context, in_condition=True))
                first, shape = self.term(then, context.assuming(condition))
                second, other = self.term(otherwise, context)
                check(shape == other or second == t.UNDEFINED, "branches", node, [shape, other])
                for test in t.conjuncts(node.condition) if shape and self.guards else ():
                    if isinstance(test, t.Compare) and test.relation != "==":
                        sides = (self.term(x, context)[1] for x in (test.left, test.right))
                        check(shape not in sides, "entrywise case", test)
                return t.If(condition, first, second), shape
            case t.Big() | t.Binder():
                return self._ranging(node, context)
        return node, ()

    def guarded(self, needs: Iterable[Formula], value: Expr, context: Context) -> Expr:
        guard = context.open(needs) if self.guards else t.TRUE
        if guard == t.TRUE:
            return value
        check_size(value := t.If(guard, value, t.UNDEFINED))  # Each guard may double the size.
        return value

    def _operation(self, node: t.Op | t.Call, operands: list[Typed], context: Context) -> Typed:
        name, ranks = node.name, [len(shape) for _, shape in operands]
        if not any(ranks) or name not in (*ARITHMETIC, "^"):
            # The exponential or the root of a matrix is not that of its entries.
            plain = name in ("abs", "min", "max", "floor", "ceil", "sign")
            check(plain or max(ranks) < 2, "matrix function", node)
            return self.mapped(lambda *args: type(node)(name, args), operands, node)
        if name == "*" and ranks[0] == 2 and self.guards:
            array = node.args[1]
            while isinstance(array, t.Apply) and array.name == "entry":
                array = array.args[0]
            key = getattr(array, "name", "") + "()" * isinstance(array, t.Call)
            known = context.shapes.get(key) if isinstance(array, t.Var | t.Call) else None
            apart = known and known[0] != operands[0][1][1]  # There is no product to index.
            check(array is node.args[1] or apart, "reach of an index", node)
        if name == "^" and ranks == [2, 0]:
            check(getattr(node.args[1], "name", "") != "raised T", "raised T", node)
            power, count = operands[1][0], constant_value(operands[1][0]) or 0
            check(t.is_integer(power, context.integers | self.parameters), "power", node)
            check(count >= 0 and getattr(power, "name", "") != "neg", "power", node)
            if count in (2, 3, 4):
                check_size(operands[0][0])
                factors = operands[:1] * int(count)
                return reduce(lambda *pair: self.applied("*", [*pair], node, context), factors)
        return self.applied("-" if name == "neg" else name, operands, node, context)

    def applied(self, head: str, operands: list[Typed], node: Node, context: Context) -> Typed:
        """The first form of this head that the operands fit."""
        for name in forms.heads().get(head, ()):
            if len(written := forms.written(name)[1]) != len(operands):
                continue
            pairs = list(zip(written, operands, strict=True))
            if any(forms.literal(text) not in (None, value) for text, (value, _) in pairs):
                continue
            row = forms.read(name)
            if not (values := shapes.matched(row, [y for x, y in pairs if not forms.literal(x)])):
                continue
            value: Expr = t.Apply(name, tuple(values[each] for each in row.parameters))
            if not forms.form(name) and isinstance(row.value, Expr):
                value = t.substitute(row.value, values)
            needs = t.conjuncts(t.substitute(row.needs, values))
            return self.guarded(needs, value, context), sized(row.result, values)
        raise ShapeError("form", node, (shape for _, shape in operands))

    def _ranging(self, node: t.Big | t.Binder, context: Context) -> Typed:
        """A sum, a limit or the like is taken entry by entry."""
        kind, index, big = KINDS.get(node.kind, node.kind), node.index, isinstance(node, t.Big)
        written = (node.low, node.high) if isinstance(node, t.Big) else node.args
        args = tuple(self.scalar(each, context) for each in written)
        args, given = sized(args, {}) if kind == "vec" else args, getattr(node, "condition", t.TRUE)
        counts = big or kind in t.COUNTING
        variable = t.Variable(index, counts or whole(t.Var(index)) in t.conjuncts(given))
        inner = replace(self.binding([variable], given, context), in_condition=False)
        if counts:
            low = 1 if kind == "vec" else args[0]
            inner = inner.assuming(*between(low, t.Var(index), args[-1]))
        if kind == "integral" and {*args}.isdisjoint((t.INFINITY, -t.INFINITY)):
            inner = inner.assuming(*between(t.op("min", *args), t.Var(index), t.op("max", *args)))
        elif kind == "integral" and args[1] == t.INFINITY and args[0] != -t.INFINITY:
            inner = inner.assuming(t.compare(args[0], "<=", t.Var(index)))
        if kind == "choice":
            inner = inner.binding(index, args[:1])
        condition = self.condition(given, inner)
        body, shape = self.term(node.body, inner.assuming(condition))
        check(all(index not in t.free_variables(size) for size in shape), "varying size", node)
        check(kind != "prod" or not shape, "product", node)
        if kind == "vec":
            return t.Binder(kind, body, index, args, condition), (*args, *shape)

        def bound(term: Expr) -> Expr:
            if big:
                return t.Big(kind, term, index, *args)
            if node.kind in FLIPPED:
                return -t.Binder(kind, -term, index, args, condition)
            return _upwards(t.Binder(kind, term, index, args, condition))

        hidden = t.Binder(kind, body, index, args, condition)  # for its names
        return self.mapped(bound, [(body, shape)], hidden)


def _upwards(node: t.Binder) -> Expr:
    """Only the last argument may be infinite, and only upwards, so turn any other round."""
    if (oo := t.INFINITY) not in node.args[:-1] and -oo not in node.args:
        return node
    turned = t.substitute(node.body, {node.index: -t.Var(node.index)})

    def over(body: Expr, *args: Expr) -> t.Binder:
        return t.Binder(node.kind, body, node.index, args, node.condition)

    match node.kind, node.args:
        case "lim", (end,) if end == -oo:
            return over(turned, oo)
        case "integral", (low, high) if low == -oo and high == oo:
            return over(turned, t.expression(0), oo) + over(node.body, t.expression(0), oo)
        case "integral", (low, high) if low != high and (low == oo or high == -oo):
            return -_upwards(over(node.body, high, low))
        case "integral", (low, high) if low == -oo:
            return over(turned, high if high == t.expression(0) else -high, oo)
    return node
