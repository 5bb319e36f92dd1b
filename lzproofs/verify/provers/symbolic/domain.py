"""The conditions under which an expression is defined, or differentiable."""

from collections.abc import Container, Iterator, Set

from lzproofs.verify import language as t
from lzproofs.verify.kernel.functions import derivative
from lzproofs.verify.kernel.terms import defined
from lzproofs.verify.language import Expr, Formula, Node, Op, compare
from lzproofs.verify.provers.symbolic import Unsupported
from lzproofs.verify.provers.symbolic.algebra import mentions


def whole(node: Expr, integers: Set[str]) -> Formula:
    if t.is_integer(node, integers):
        return t.TRUE
    if (value := t.constant_value(node)) is not None:
        return t.TRUE if value.denominator == 1 else t.FALSE
    return compare(node, "==", t.op("floor", node))


def conditions(node: Node, integers: Set[str], known: Container[Node] = ()) -> list[Formula]:
    """Together these make the node defined. Innermost first; the parts in `known` are skipped.

    No condition is known to make an infinite sum converge. A call always has a value here: where
    its definition gives none, we may imagine 0, since nothing unfolds it there.
    """
    found = dict.fromkeys(_conditions(node, integers, known))
    return [each for each in found if each != t.TRUE]


def _conditions(node: Node, integers: Set[str], known: Container[Node]) -> Iterator[Formula]:
    def when(condition: Formula, part: Node, names: Set[str] = integers) -> Iterator[Formula]:
        return (t.Implies(condition, each) for each in conditions(part, names, known))

    if node in known:
        return
    match node:
        case t.Const("undefined"):
            yield t.FALSE
        case t.If(condition, then, otherwise):
            yield from _conditions(condition, integers, known)
            yield from when(condition, then)
            yield from when(t.negate(condition), otherwise)
        case t.Implies(premise, conclusion):
            yield from _conditions(premise, integers, known)
            yield from when(premise, conclusion)
        case t.Big(_, body, index, low, high):
            if high == t.INFINITY:
                yield t.FALSE
                return
            for end in (low, high):
                yield from _conditions(end, integers, known)
                yield whole(end, integers)
            name = t.fresh_name(index, t.free_variables(node))
            body = t.substitute(body, {index: t.Var(name)})
            for each in conditions(body, integers | {name}):
                inside = t.Implies(t.all_of(in_range(name, low, high)), each)
                yield t.ForAll((t.Variable(name, integer=True),), inside)
        case t.ForAll(variables, formula):
            names = integers - {each.name for each in variables}
            names |= {each.name for each in variables if each.integer}
            yield from (t.ForAll(variables, each) for each in conditions(formula, names))
        case _:
            for child in t.children(node):
                yield from _conditions(child, integers, known)
            yield from _own(node, integers)


def _own(node: Node, integers: Set[str]) -> Iterator[Formula]:
    match node:
        case Op("/", (_, divisor)) if not t.constant_value(divisor):
            yield compare(divisor, "!=", 0)
        case Op("log", (argument,)):
            yield compare(argument, ">", 0)
        case Op("sqrt", (argument,)):
            yield compare(argument, ">=", 0)
        case Op("factorial" | "binomial", args):
            yield compare(args[0], ">=", 0)
            yield from (whole(arg, integers) for arg in args)
        case Op("^", (base, power)):
            value, integer = t.constant_value(power), whole(power, integers) == t.TRUE
            if not integer:
                yield compare(base, ">=", 0)
            if value is None:
                yield t.Or((compare(base, "!=", 0), compare(power, ">=", 0)))
            elif value < 0:
                yield compare(base, "!=", 0)


def in_range(index: str, low: Expr, high: Expr) -> list[Formula]:
    above = compare(t.Var(index), ">=", low)
    return [above] if high == t.INFINITY else [above, compare(t.Var(index), "<=", high)]


def strict_parts(node: Node) -> Iterator[Expr]:
    """The expressions that must be defined for the node to be."""
    if isinstance(node, Expr):
        yield node
    match node:
        case t.If(first) | t.Implies(first):
            yield from strict_parts(first)
        case t.Big(low=low, high=high):
            yield from (*strict_parts(low), *strict_parts(high))
        case Op() | t.Call() | t.Compare() | t.Not():
            for child in t.children(node):
                yield from strict_parts(child)


def smoothness(node: Expr, name: str) -> list[t.Compare]:
    """Conditions for derivatives of every order in a variable, if the parts without it are defined.

    They leave out the edge of the domain, where the kernel's derivative may not be defined.
    """
    derivative(node, name)  # It refuses what is not elementary.
    corners = (each for each in t.walk(node) if isinstance(each, Op) and each.name == "abs")
    found = [*t.conjuncts(defined(node)), *(compare(each.args[0], "!=", 0) for each in corners)]
    found = [each.parts[0] if isinstance(each, t.Or) else each for each in found]  # of a power
    moving = (each for each in found if isinstance(each, t.Compare) and mentions(each, name))
    strict = (compare(each.left, "!=" if each.relation == "!=" else ">", 0) for each in moving)
    return list(dict.fromkeys(strict))


def is_smooth_kind(node: Expr, name: str) -> bool:
    try:
        derivative(node, name)
    except Unsupported:
        return False
    return True
