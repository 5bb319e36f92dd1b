"""Expressions and formulas, as immutable trees.

Nothing is simplified on construction, so `x/x` keeps its singularity at 0. Python's arithmetic
operators build expressions; `==` compares trees.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Set
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any, TypeVar, cast
from weakref import WeakValueDictionary


class _Interned(type):
    """Keeps one copy of each tree, so that comparing and hashing take constant time."""

    def __call__(cls, *args: Any, **fields: Any) -> Any:
        node = super().__call__(*args, **fields)
        return _NODES.setdefault((cls, *vars(node).values()), node)


_NODES: WeakValueDictionary[tuple, Node] = WeakValueDictionary()


class Node(metaclass=_Interned):
    """An expression or a formula."""

    def __reduce__(self) -> tuple[type, tuple]:
        return type(self), tuple(vars(self).values())


class Expr(Node):
    """A real-valued expression."""

    def __add__(self, other: Operand) -> Expr:
        return op("+", self, other)

    def __radd__(self, other: Operand) -> Expr:
        return op("+", other, self)

    def __sub__(self, other: Operand) -> Expr:
        return op("-", self, other)

    def __rsub__(self, other: Operand) -> Expr:
        return op("-", other, self)

    def __mul__(self, other: Operand) -> Expr:
        return op("*", self, other)

    def __rmul__(self, other: Operand) -> Expr:
        return op("*", other, self)

    def __truediv__(self, other: Operand) -> Expr:
        return op("/", self, other)

    def __rtruediv__(self, other: Operand) -> Expr:
        return op("/", other, self)

    def __pow__(self, other: Operand) -> Expr:
        return op("^", self, other)

    def __neg__(self) -> Expr:
        return op("neg", self)


class Formula(Node):
    """Something true or false."""


Operand = Expr | Fraction | int
N = TypeVar("N", bound=Node)


@dataclass(frozen=True, eq=False)
class Num(Expr):
    value: Fraction


@dataclass(frozen=True, eq=False)
class Var(Expr):
    name: str


@dataclass(frozen=True, eq=False)
class Const(Expr):
    """`pi`, `E`, `oo` (only as a range's upper end), or `undefined` (a case not covered)."""

    name: str


@dataclass(frozen=True, eq=False)
class Op(Expr):
    """`+ - * / ^ neg`, or a function of `FUNCTIONS`."""

    name: str
    args: tuple[Expr, ...]


@dataclass(frozen=True, eq=False)
class Big(Expr):
    """The `sum` or `prod` of `body` over the integers `low <= index <= high`."""

    kind: str
    body: Expr
    index: str
    low: Expr
    high: Expr


@dataclass(frozen=True, eq=False)
class Call(Expr):
    """A value of a named definition or of an unknown sequence."""

    name: str
    args: tuple[Expr, ...]


@dataclass(frozen=True, eq=False)
class Apply(Expr):
    """A form of the typed language, such as `dot`. It has a value wherever its arguments do."""

    name: str
    args: tuple[Expr, ...]


@dataclass(frozen=True, eq=False)
class Binder(Expr):
    """A vector, a mean, an integral or the like. `index` is bound in `body` and `condition`."""

    kind: str
    body: Expr
    index: str
    args: tuple[Expr, ...]
    condition: Formula


@dataclass(frozen=True, eq=False)
class If(Expr):
    """Only the branch that is taken need be defined."""

    condition: Formula
    then: Expr
    otherwise: Expr


@dataclass(frozen=True, eq=False)
class Compare(Formula):
    """`relation` is one of `< <= == != >= >`."""

    relation: str
    left: Expr
    right: Expr


@dataclass(frozen=True, eq=False)
class And(Formula):
    parts: tuple[Formula, ...]


@dataclass(frozen=True, eq=False)
class Or(Formula):
    parts: tuple[Formula, ...]


@dataclass(frozen=True, eq=False)
class Not(Formula):
    part: Formula


@dataclass(frozen=True, eq=False)
class Implies(Formula):
    """The conclusion need be defined only where the premise holds."""

    premise: Formula
    conclusion: Formula


@dataclass(frozen=True, eq=False)
class Order(Formula):
    """`left = kind(right)`, where `kind` is `O`, `o`, `Omega`, `omega` or `Theta`."""

    kind: str
    left: Expr
    right: Expr


@dataclass(frozen=True)
class Variable:
    name: str
    integer: bool = False


@dataclass(frozen=True, eq=False)
class ForAll(Formula):
    variables: tuple[Variable, ...]
    body: Formula


Ranging = TypeVar("Ranging", bound=Big | Binder)

FUNCTIONS = {
    **dict.fromkeys(["log", "exp", "sqrt", "abs", "floor", "ceil", "factorial"], 1),
    **dict.fromkeys(["sin", "cos", "atan"], 1),
    **dict.fromkeys(["min", "max", "binomial"], 2),
}
"""The primitive functions, with their numbers of arguments."""

COUNTING = ("vec", "max")
"""The binders whose index takes whole values only."""

PI, E, INFINITY, UNDEFINED = Const("pi"), Const("E"), Const("oo"), Const("undefined")
TRUE, FALSE = And(()), Or(())
NEGATED = {"<": ">=", "<=": ">", "==": "!=", "!=": "==", ">=": "<", ">": "<="}
MIRRORED = {"<": ">", "<=": ">=", "==": "==", "!=": "!=", ">=": "<=", ">": "<"}


def expression(value: Operand) -> Expr:
    return value if isinstance(value, Expr) else _number(value)


@lru_cache(maxsize=1024)
def _number(value: Fraction | int) -> Num:
    return Num(Fraction(value))


def op(name: str, *args: Operand) -> Expr:
    return Op(name, tuple(map(expression, args)))


def compare(left: Operand, relation: str, right: Operand) -> Compare:
    return Compare(relation, expression(left), expression(right))


def all_of(parts: Iterable[Formula]) -> Formula:
    flat = tuple(conjunct for part in parts for conjunct in conjuncts(part))
    return flat[0] if len(flat) == 1 else And(flat)


def conjuncts(formula: Formula) -> tuple[Formula, ...]:
    if isinstance(formula, And):
        return tuple(conjunct for part in formula.parts for conjunct in conjuncts(part))
    return (formula,)


def negate(formula: Formula) -> Formula:
    """The negation, pushed inwards."""
    match formula:
        case Compare(relation, left, right):
            return Compare(NEGATED[relation], left, right)
        case And(parts):
            return Or(tuple(map(negate, parts)))
        case Or(parts):
            return And(tuple(map(negate, parts)))
        case Not(part):
            return part
        case Implies(premise, conclusion):
            return And((premise, negate(conclusion)))
    return Not(formula)


def children(node: Node) -> Iterator[Node]:
    for field in vars(node).values():
        for item in field if isinstance(field, tuple) else (field,):
            if isinstance(item, Node):
                yield item


def rebuild(node: N, change: Callable[[Any], Node]) -> N:
    """The same kind of node, with `change` applied to each child."""

    def changed(field: object) -> object:
        if isinstance(field, tuple):
            return tuple(map(changed, field))
        return change(field) if isinstance(field, Node) else field

    return type(node)(*map(changed, vars(node).values()))


def walk(node: Node) -> Iterator[Node]:
    """The node and all beneath it, parents first."""
    stack = [node]
    while stack:
        yield (node := stack.pop())
        stack.extend(reversed(list(children(node))))


@lru_cache(maxsize=1 << 16)
def free_variables(node: Node) -> frozenset[str]:
    match node:
        case Var(name):
            return frozenset({name})
        case Big(_, body, index, low, high):
            return (free_variables(body) - {index}) | free_variables(low) | free_variables(high)
        case Binder(_, body, index, args, condition):
            inner = (free_variables(body) | free_variables(condition)) - {index}
            return inner.union(*map(free_variables, args))
        case ForAll(variables, formula):
            return free_variables(formula) - {variable.name for variable in variables}
    return frozenset().union(*map(free_variables, children(node)))


def fresh_name(name: str, taken: Container[str]) -> str:
    while name in taken:
        name += "'"
    return name


def substitute(node: N, values: Mapping[str, Operand]) -> N:
    """Replace free variables, all at once, renaming any bound variable that would capture one."""
    if free_variables(node).isdisjoint(values):
        return node
    result: Node
    match node:
        case Var(name):
            result = expression(values.get(name, node))
        case Big(body=body) | Binder(body=body):
            scope = If(node.condition, body, body) if isinstance(node, Binder) else body
            (index,), inner = _beneath_binder([node.index], scope, values)
            changes = (partial(substitute, values=each) for each in (inner, values))
            result = rebound(node, index, *changes)
        case ForAll(variables, formula):
            names, inner = _beneath_binder([bound.name for bound in variables], formula, values)
            renamed = (Variable(n, v.integer) for n, v in zip(names, variables, strict=True))
            result = ForAll(tuple(renamed), substitute(formula, inner))
        case _:
            result = rebuild(node, lambda child: substitute(child, values))
    return cast(N, result)


def rebound(node: Ranging, index: str, inner: Callable, outer: Callable) -> Ranging:
    """With this index, `inner` applied to the parts that it binds, and `outer` to the others."""
    if isinstance(node, Big):
        low, high = outer(node.low), outer(node.high)
        return cast(Ranging, Big(node.kind, inner(node.body), index, low, high))
    args = tuple(map(outer, node.args))
    return cast(Ranging, Binder(node.kind, inner(node.body), index, args, inner(node.condition)))


def with_index(node: Ranging, index: str) -> Ranging:
    """With the bound variable renamed. The new name must not be free in the node."""
    return rebound(node, index, lambda x: substitute(x, {node.index: Var(index)}), lambda x: x)


def _beneath_binder(
    bound: list[str], body: Node, values: Mapping[str, Operand]
) -> tuple[list[str], dict[str, Expr]]:
    """Safe names for the bound variables, and the substitution to make in the body."""
    free = free_variables(body) - set(bound)
    inner = {name: expression(value) for name, value in values.items() if name in free}
    incoming = set().union(*map(free_variables, inner.values()))
    names = list(bound)
    for position, name in enumerate(bound):
        if name in incoming:
            names[position] = fresh_name(name, incoming | free | set(names))
            inner[name] = Var(names[position])
    return names, inner


def is_integer(node: Expr, integers: Set[str | Expr]) -> bool:
    """Whether its form makes this a whole number, wherever it is defined.

    `integers` has names as in `Statement.integers`, or terms that are known to be whole.
    """
    match node:
        case _ if node in integers:
            return True
        case Num(value):
            return value.denominator == 1
        case Var(name):
            return name in integers
        case Call(name):
            return f"{name}()" in integers
        case Op("floor" | "ceil" | "factorial" | "binomial"):
            return True
        case Op("+" | "-" | "*" | "neg" | "abs" | "min" | "max", args):
            return all(is_integer(arg, integers) for arg in args)
        case Op("^", (base, Num(power))):
            return power >= 0 and power.denominator == 1 and is_integer(base, integers)
        case Big(_, body, index, _, high):
            outer = {e for e in integers if isinstance(e, str) or index not in free_variables(e)}
            return high != INFINITY and is_integer(body, outer | {Var(index)})
        case If(_, then, otherwise):
            return is_integer(then, integers) and is_integer(otherwise, integers)
    return False
