"""The conditions under which an expression is defined, or differentiable."""

from collections.abc import Container, Iterator, Set

from lzproofs.verify import language as t
from lzproofs.verify.kernel.functions import FUNCTIONS, derivative, whole
from lzproofs.verify.kernel.terms import defined, for_all, implies
from lzproofs.verify.language import Expr, Formula, Node, Op, compare
from lzproofs.verify.provers.symbolic import Unsupported
from lzproofs.verify.provers.symbolic.algebra import mentions
from lzproofs.verify.provers.symbolic.surroundings import parts


def needs(node: Expr, integers: Set[str]) -> list[Formula]:
    """Where it is defined, if its arguments are: the kernel's domain, less what its form shows."""
    if not isinstance(node, Op):
        return [t.FALSE] if node == t.UNDEFINED else []
    args = node.args
    if node.name == "^" and (power := t.constant_value(args[1])) is not None:
        args = args[0], t.Num(power)
    found = (simpler(each, integers) for each in FUNCTIONS[node.name].domain(*args))
    return [each for each in found if each != t.TRUE]


def simpler(need: Formula, integers: Set[str]) -> Formula:
    """An equivalent condition that is easier to prove."""
    match need:
        case t.Compare("!=", divisor) if t.constant_value(divisor):
            return t.TRUE
        case t.Compare("==", x) if need == whole(x):
            if (value := t.constant_value(x)) is not None:
                return t.TRUE if value.denominator == 1 else t.FALSE
            return t.TRUE if t.is_integer(x, integers) else need
        case t.Or((above, t.And((t.Compare(left=base), t.Compare() as natural)), below)):  # a power
            if t.is_integer(natural.left, integers):
                return t.Or((compare(base, "!=", 0), natural))
            return t.Or((above, t.And((compare(base, ">=", 0), natural)), below))
    return need


def covered(body: Expr) -> Formula:
    """Where some case of a definition applies."""
    if not isinstance(body, t.If):
        return t.FALSE if body == t.UNDEFINED else t.TRUE
    branches = ((t.negate(body.condition), body.then), (body.condition, body.otherwise))
    return t.all_of(
        elsewhere if inner == t.FALSE else t.Or((elsewhere, inner))
        for elsewhere, branch in branches
        if (inner := covered(branch)) != t.TRUE
    )


def conditions(node: Node, integers: Set[str], known: Container[Node] = ()) -> list[Formula]:
    """Together these make the node defined. Innermost first; the parts in `known` are skipped.

    No condition is known to make an infinite sum converge. A call always has a value here: where
    its definition gives none, we may imagine 0, since nothing unfolds it there.
    """
    found: dict[Formula, None] = {}
    for part, layers, names in parts(node, integers, skipped=known):
        if any(len(layer.guards) == 1 and layer.variables for layer in layers):
            continue  # It lies in an infinite sum, whose index has one bound.
        for each in _enough(part, names):
            for layer in reversed(layers):
                each = for_all(layer.variables, implies(layer.guards, each))
            found[each] = None
    return list(found)


def _enough(node: Expr, integers: Set[str]) -> Iterator[Formula]:
    if isinstance(node, t.Big):
        ends = (simpler(whole(end), integers) for end in (node.low, node.high))
        yield from [t.FALSE] if node.high == t.INFINITY else (e for e in ends if e != t.TRUE)
    for need in needs(node, integers):
        match need:
            case t.Or((_, t.And((t.Compare() as usual, natural)), _)):  # no negative base
                yield from (usual, t.Or((compare(usual.left, "!=", 0), natural)))
            case _:
                yield need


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
