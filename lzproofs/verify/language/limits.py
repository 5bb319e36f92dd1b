"""The limits on a formula's size, and exact values of constants within them."""

from collections.abc import Callable
from fractions import Fraction
from math import factorial
from operator import add, mul, neg, sub, truediv

from lzproofs.errors import InputError
from lzproofs.verify.language.tree import Expr, Node, Num, Op, children

MAX_LENGTH = 5000
MAX_NESTING = 40
MAX_DEPTH = 120
MAX_NODES = 10_000
MAX_DIGITS = 1000
MAX_LINES = 200
MAX_SIZE = 1000  # of an array, where it is a number
MAX_FACTORIAL = 100_000
MAX_BITS = 2_000_000

ARITHMETIC: dict[str, Callable[..., Fraction]]
ARITHMETIC = {"+": add, "-": sub, "*": mul, "/": truediv, "neg": neg}


def constant_value(node: Expr) -> Fraction | None:
    """The value of plain arithmetic on numbers; None for anything else, or if undefined."""
    if isinstance(node, Num):
        return node.value
    if not isinstance(node, Op) or node.name not in (*ARITHMETIC, "^", "factorial"):
        return None
    values = [value for arg in node.args if (value := constant_value(arg)) is not None]
    if len(values) < len(node.args):
        return None
    try:
        return _apply(node.name, values)
    except ZeroDivisionError:
        return None


def _apply(name: str, values: list[Fraction]) -> Fraction | None:
    last = values[-1]
    if name == "factorial":
        _refuse_if(last > MAX_FACTORIAL)
        return Fraction(factorial(int(last))) if last >= 0 and last.denominator == 1 else None
    if name == "^":
        _refuse_if(_bits(values[0]) * abs(last) > MAX_BITS)
        return values[0] ** int(last) if last.denominator == 1 else None
    _refuse_if(sum(map(_bits, values)) > MAX_BITS)
    return ARITHMETIC[name](*values)


def _bits(value: Fraction) -> int:
    return max(abs(value.numerator), value.denominator).bit_length() - 1


def _refuse_if(too_large: bool) -> None:
    if too_large:
        raise InputError(f"a constant is too large: the limit is {MAX_BITS:,} bits")


def check_size(node: Node) -> None:
    """Refuse a tree that is too deep or too large, without recursion."""
    stack, count = [(node, 1)], 0
    while stack:
        node, depth = stack.pop()
        count += 1
        if depth > MAX_DEPTH:
            raise InputError(f"a formula may be at most {MAX_DEPTH} operations deep")
        if count > MAX_NODES:
            raise InputError(f"a formula may have at most {MAX_NODES:,} parts, written out")
        stack.extend((child, depth + 1) for child in children(node))


def check_constants(node: Node) -> None:
    """Refuse a constant such as 9^9^9^9."""
    if not isinstance(node, Expr) or constant_value(node) is None:
        for child in children(node):
            check_constants(child)
