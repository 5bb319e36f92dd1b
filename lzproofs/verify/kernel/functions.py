"""The table of the primitive functions: where each is defined, and what the steps know of it."""

from collections.abc import Callable
from dataclasses import dataclass

from lzproofs.verify.kernel.theorems import Refused, require
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare, op

ZERO, ONE = t.expression(0), t.expression(1)


def whole(x: Expr) -> Formula:
    """x is an integer."""
    return compare(x, "==", op("floor", x))


@dataclass(frozen=True)
class Function:
    """`domain` takes the arguments. `graph` and `slopes` take the value, and then the arguments.

    `graph` is true wherever the function is defined. A function with `slopes` is continuous on
    its domain, and where they are defined too, they are its partial derivatives and it is analytic.
    """

    arity: int
    domain: Callable[..., list[Formula]] = lambda *_: []
    graph: Callable[..., list[Formula]] = lambda *_: []
    slopes: Callable[..., tuple[Expr, ...]] | None = None


def _power_domain(x: Expr, y: Expr) -> list[Formula]:
    if not isinstance(y, t.Num):
        zero = t.And((compare(x, "==", 0), compare(y, ">=", 0)))
        return [t.Or((compare(x, ">", 0), zero, t.And((compare(x, "<", 0), whole(y)))))]
    if y.value.denominator > 1:
        return [compare(x, ">" if y.value < 0 else ">=", 0)]
    return [compare(x, "!=", 0)] if y.value < 0 else []


def _power_slopes(value: Expr, x: Expr, y: Expr) -> tuple[Expr]:
    """In the base alone, since x^y is not continuous at x = y = 0."""
    natural = isinstance(y, t.Num) and y.value.denominator == 1 and y.value > 0
    return (y * x ** (y.value - 1) if isinstance(y, t.Num) and natural else y * value / x,)


def _extreme(relation: str, value: Expr, *options: Expr) -> list[Formula]:
    attained = t.Or(tuple(compare(value, "==", each) for each in options))
    return [attained, *(compare(value, relation, each) for each in options)]


def _within_one(low: Expr, high: Expr) -> list[Formula]:
    return [compare(low, "<=", high), compare(high, "<", low + 1)]


FUNCTIONS = {
    "+": Function(2, slopes=lambda _, x, y: (ONE, ONE)),
    "-": Function(2, slopes=lambda _, x, y: (ONE, -ONE)),
    "*": Function(2, slopes=lambda _, x, y: (y, x)),
    "/": Function(2, lambda x, y: [compare(y, "!=", 0)], slopes=lambda v, x, y: (1 / y, -v / y)),
    "neg": Function(1, slopes=lambda _, x: (-ONE,)),
    "^": Function(2, _power_domain, slopes=_power_slopes),
    "sqrt": Function(1, lambda x: [compare(x, ">=", 0)], slopes=lambda v, x: (1 / (2 * v),)),
    "log": Function(1, lambda x: [compare(x, ">", 0)], slopes=lambda _, x: (1 / x,)),
    "exp": Function(1, graph=lambda v, x: [compare(v, ">", 0)], slopes=lambda v, x: (v,)),
    "sin": Function(1, slopes=lambda _, x: (op("cos", x),)),
    "cos": Function(1, slopes=lambda _, x: (-op("sin", x),)),
    "atan": Function(1, slopes=lambda _, x: (1 / (1 + x**2),)),
    "abs": Function(1, graph=lambda v, x: _extreme(">=", v, x, -x), slopes=lambda v, x: (v / x,)),
    "min": Function(2, graph=lambda v, x, y: _extreme("<=", v, x, y)),
    "max": Function(2, graph=lambda v, x, y: _extreme(">=", v, x, y)),
    "floor": Function(1, graph=lambda v, x: _within_one(v, x)),
    "ceil": Function(1, graph=lambda v, x: _within_one(x, v)),
    "factorial": Function(1, lambda n: [whole(n), compare(n, ">=", 0)]),
    "binomial": Function(2, lambda n, k: [whole(n), whole(k), compare(n, ">=", 0)]),
}


def derivative(term: Expr, name: str) -> Expr:
    """By the chain rule. It is right, and the term is analytic, wherever both are defined.

    A term that this accepts is continuous in the variable on the set where it is defined.
    """
    if name not in t.free_variables(term):
        return ZERO
    if isinstance(term, t.Var):
        return ONE
    if not isinstance(term, t.Op) or not (rule := FUNCTIONS[term.name].slopes):
        raise Refused("the term is not elementary")
    slopes, total = rule(term, *term.args), ZERO
    for position, argument in enumerate(term.args):
        if name in t.free_variables(argument):
            require(position < len(slopes), "write a power with a moving exponent by exp")
            part = slopes[position] * derivative(argument, name)
            total = part if total == ZERO else total + part
    return total
