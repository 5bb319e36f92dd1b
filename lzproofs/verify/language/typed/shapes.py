"""Terms with their shapes: fitting them to a form, and taking them entry by entry.

Each real number codes an array, whose entry i is `entry(x, i)`. A matrix is an array of rows.
"""

from collections.abc import Iterable, Mapping
from functools import reduce

from lzproofs.errors import InputError
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.limits import MAX_SIZE, constant_value
from lzproofs.verify.language.tree import Expr, Node
from lzproofs.verify.language.typed.forms import Form, Shape

Typed = tuple[Expr, Shape]


class ShapeError(InputError):
    """A written node that breaks a rule. `advice` has the words for each rule."""

    def __init__(self, rule: str, node: Node, shapes: Iterable[Shape] = ()) -> None:
        self.rule, self.node, self.shapes = rule, node, list(shapes)


def check(met: object, rule: str, node: Node, shapes: Iterable[Shape] = ()) -> None:
    if not met:
        raise ShapeError(rule, node, shapes)


def entry(array: Expr, index: Expr) -> Expr:
    return t.Apply("entry", (array, index))


def sized(shape: Iterable[Expr], values: Mapping[str, Expr]) -> Shape:
    """With values for its variables, and with constant sizes as plain numbers."""
    sizes = (t.substitute(each, values) for each in shape)
    found = tuple(x if (value := constant_value(x)) is None else t.Num(value) for x in sizes)
    for size in found:
        check(not isinstance(size, t.Num) or size.value <= MAX_SIZE, "large", size)
    return found


def matched(row: Form, operands: list[Typed]) -> dict[str, Expr]:
    """A term for each of the form's parameters, or none unless the operands have its shapes."""
    values = {name: value for name, (value, _) in zip(row.parameters, operands, strict=False)}
    pairs = list(zip(row.shapes, (shape for _, shape in operands), strict=False))
    for size, value in (each for pair in pairs for each in zip(*pair, strict=False)):
        if isinstance(size, t.Var):
            values.setdefault(size.name, value)
    fits = len(values) == len(row.parameters) and all(sized(x, values) == y for x, y in pairs)
    return values if fits else {}


def entries(operands: list[Typed], node: Node) -> tuple[dict[str, Expr], list[Expr]]:
    """New indices with their sizes, and each operand's entry there. A number stands for itself."""
    shapes = {shape for _, shape in operands if shape}
    check(len(shapes) <= 1, "shapes", node, (shape for _, shape in operands))
    shape, ranges = next(iter(shapes), ()), dict[str, Expr]()
    taken = set().union(*map(t.free_variables, (node, *shape, *(x for x, _ in operands))))
    for letter, size in zip("ijk" * len(shape), shape, strict=False):
        ranges[t.fresh_name(letter, {*taken, *ranges, getattr(node, "index", "")})] = size
    return ranges, [reduce(entry, map(t.Var, ranges), x) if own else x for x, own in operands]


def listed(items: list[Typed], node: Node) -> Typed:
    """`[a, b, c]`, whose items may be rows."""
    check(len({shape for _, shape in items}) == 1, "shapes", node, (x for _, x in items))
    taken = set().union(*(t.free_variables(value) for value, _ in items))
    index, body, size = t.fresh_name("i", taken), items[-1][0], t.expression(len(items))
    for position in range(len(items) - 1, 0, -1):
        body = t.If(t.compare(t.Var(index), "==", position), items[position - 1][0], body)
    return t.Binder("vec", body, index, (size,), t.TRUE), (size, *items[0][1])
