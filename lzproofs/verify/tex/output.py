"""Terms and formulas of the plain language as they are put together, with their shapes.

What does not fit is written down all the same, for the plain parser to refuse.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce

from lzproofs.errors import InputError
from lzproofs.verify.language.limits import MAX_LENGTH

FOR, IMPLIES, OR, AND, RELATION, SUM, PRODUCT, POWER, ATOM = range(9)
INFIX: dict[str, tuple[str, int, tuple[int, ...]]]  # a layout, its level, and its operands' least
INFIX = {
    "implies": ("{} implies {}", IMPLIES, (OR, OR)),
    "or": ("{} or {}", OR, (OR, AND)),
    "and": ("{} and {}", AND, (AND, AND)),
    "+": ("{} + {}", SUM, (SUM, PRODUCT)),
    "-": ("{} - {}", SUM, (SUM, PRODUCT)),
    "*": ("{}*{}", PRODUCT, (PRODUCT, POWER)),
    "/": ("{}/{}", PRODUCT, (PRODUCT, POWER)),
    "^": ("{}^{}", POWER, (ATOM, ATOM)),
    "neg": ("-{}", SUM, (PRODUCT,)),
    "[]": ("{}[{}]", ATOM, (ATOM, FOR)),
    "[,]": ("{}[{}, {}]", ATOM, (ATOM, FOR, FOR)),
} | {
    sign: (f"{{}} {sign} {{}}", RELATION, (SUM, SUM))
    for sign in ("<", "<=", "==", "!=", ">=", ">", "<~", ">~", "≍")
}
Shape = tuple[str, ...]


@dataclass(frozen=True)
class Plain:
    """`form` is a key of `INFIX`, or a layout with {} for each part.

    A `row` is a transposed vector. `name` is the variable or the sequence that it is, and `binds`
    has the variables that it binds.
    """

    form: str
    parts: tuple["Plain", ...] = ()
    level: int = ATOM
    shape: Shape = ()
    row: bool = False
    whole: bool = False
    name: str = ""
    binds: tuple[str, ...] = ()
    text: str = field(init=False)
    names: frozenset[str] = field(init=False)

    def __post_init__(self) -> None:
        layout, _, least = INFIX.get(self.form, (self.form, 0, ()))
        texts = [each.text for each in self.parts]
        for at, level in enumerate(least):
            doubtful = self.form == "^" and at and texts[at] in ("1", "T")  # x^1/n and A^T
            texts[at] = f"({texts[at]})" if doubtful or self.parts[at].level < level else texts[at]
        text = layout.format(*texts)
        if len(text) > MAX_LENGTH:
            raise InputError(f"a line may have at most {MAX_LENGTH} characters, once translated")
        names = frozenset({self.name}).union(*(each.names for each in self.parts))
        object.__setattr__(self, "text", text)
        object.__setattr__(self, "names", names - {"", *self.binds})

    def __str__(self) -> str:
        return self.text

    @property
    def is_number(self) -> bool:
        return not self.parts and self.form[0] in ".0123456789"

    @property
    def is_variable(self) -> bool:
        return bool(self.name) and not self.parts

    def walk(self) -> Iterator["Plain"]:
        yield self
        for part in self.parts:
            yield from part.walk()


def number(value: int | str) -> Plain:
    return Plain(str(value), whole=str(value).isdigit())


def variable(name: str, whole: bool = False, shape: Shape = ()) -> Plain:
    return Plain(name, name=name, whole=whole, shape=shape)


ZERO, ONE, TWO, INFINITY = number(0), number(1), number(2), Plain("oo")
SIZE = variable("?")  # of an identity or a vector of ones, until a neighbour tells


def infix(sign: str, *parts: Plain, shape: Shape = (), row: bool = False) -> Plain:
    whole = sign in ("+", "-", "*", "neg", "^") and all(each.whole for each in parts)
    return Plain(sign, parts, INFIX[sign][1], shape, row, whole)


def call(head: str, *parts: Plain, shape: Shape = (), whole: bool = False, name: str = "") -> Plain:
    layout = f"{head}({', '.join(['{}'] * len(parts))})"
    return Plain(layout, parts, shape=shape, whole=whole, name=name)


def joined(sign: str, parts: Iterable[Plain]) -> Plain:
    return reduce(lambda left, right: infix(sign, left, right), parts)


def choice(then: Plain, condition: Plain, otherwise: Plain) -> Plain:
    parts = (then, condition, otherwise)
    return Plain(
        "({} if {} else {})", parts, shape=then.shape, whole=then.whole and otherwise.whole
    )


def over(kind: str, body: Plain, index: str, *ends: Plain) -> Plain:
    """`sum(body, index, low, high)` and its like."""
    found = call(kind, body, variable(index), *ends, shape=body.shape)
    outside = any(index in each.names for each in ends)
    return replace(found, row=body.row, binds=() if outside else (index,))


def substituted(term: Plain, old: Plain, new: Plain) -> Plain:
    if term.text == old.text:
        return new
    shape = tuple(new.text if each == old.text else each for each in term.shape)
    return replace(term, parts=tuple(substituted(x, old, new) for x in term.parts), shape=shape)


def fitted(term: Plain, sizes: Shape) -> Plain:
    """With the first of these sizes for the one that it leaves open."""
    return substituted(term, SIZE, Plain(sizes[0])) if sizes and "?" in term.shape else term


def alike(left: Plain, right: Plain) -> tuple[Plain, Plain]:
    return fitted(left, right.shape), fitted(right, left.shape)


def added(left: Plain, right: Plain, sign: str = "+") -> Plain:
    left, right = alike(left, right)
    if left.shape and right.shape and left.row != right.row:
        raise InputError(f"a row and a column are added in {left} {sign} {right}")
    if sign == "+" and right.form == "neg":
        sign, right = "-", right.parts[0]
    return infix(sign, left, right, shape=left.shape or right.shape, row=left.row)


def shifted(term: Plain, by: int) -> Plain:
    if term.is_number and term.whole and int(term.text) + by >= 0:
        return number(int(term.text) + by)
    return added(term, number(abs(by)), "+" if by > 0 else "-") if by else term


def negated(term: Plain) -> Plain:
    return infix("neg", term, shape=term.shape, row=term.row)


def divided(top: Plain, bottom: Plain) -> Plain:
    return infix("/", top, bottom, shape=top.shape, row=top.row)


def transposed(term: Plain) -> Plain:
    if len(term.shape) == 2:
        return call("transpose", term, shape=term.shape[::-1])
    return replace(term, row=bool(term.shape) and not term.row)


def dot(left: Plain, right: Plain) -> Plain:
    left, right = alike(left, right)
    if len(left.shape) == 2:
        return call("trace", product([transposed(left), right]))
    return call("dot", left, right) if left.shape or right.shape else infix("*", left, right)


def product(factors: Sequence[Plain]) -> Plain:
    """A row takes all up to the next column, so xᵀAy is dot(x, A*y)."""
    found = list(factors)
    for at in reversed(range(len(found))):
        columns = (x for x in range(at + 1, len(found)) if len(found[x].shape) == 1)
        if found[at].row and (end := next(columns, 0)) and not found[end].row:
            found[at : end + 1] = [dot(found[at], reduce(_times, found[at + 1 : end + 1]))]
    return reduce(_times, found)


def _times(left: Plain, right: Plain) -> Plain:
    left, right = fitted(left, right.shape), fitted(right, left.shape[-1:])
    match len(left.shape), len(right.shape):
        case 1, 1 if right.row and not left.row:
            return call("outer", left, right, shape=left.shape + right.shape)
        case 1, 2:  # A distribution is often a row with no mark.
            return infix("*", transposed(right), left, shape=right.shape[1:], row=left.row)
        case 2, 1 | 2 if not right.row:
            return infix("*", left, right, shape=left.shape[:1] + right.shape[1:])
        case 2, 1:
            raise InputError(f"the matrix {left} stands before the row {right}")
    return infix("*", left, right, shape=left.shape or right.shape, row=left.row or right.row)


def entry(array: Plain, *indices: Plain) -> Plain:
    form = "[]" if len(indices) == 1 else "[,]"
    return infix(form, array, *indices, shape=array.shape[len(indices) :])


def raised(base: Plain, power: Plain) -> Plain:
    if len(base.shape) == 2:
        if power.text in ("1/2", "0.5"):
            return call("sqrtm", base, shape=base.shape)
        if power.form == "neg":
            inverted = base if power.text == "-1" else raised(base, power.parts[0])
            return call("inv", inverted, shape=base.shape)
    if base.text == "e" and not base.name:
        return call("exp", power, shape=power.shape)
    return infix("^", base, power, shape=base.shape)
