"""A recursion that runs back from a horizon, as one that counts the steps to that horizon."""

from collections.abc import Container, Set
from dataclasses import replace
from typing import TypeGuard, cast

from lzproofs.errors import InputError
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.definitions import Clause, Function, join, well_founded
from lzproofs.verify.language.tree import Expr, N

Rising = tuple[int, str]
"""The position and the name of a parameter that grows in each recursive call."""


def rising(name: str, clauses: list[Clause]) -> Rising | None:
    """As h does in `V(h) = f(V(h + 1))`, unless the recursion ends as another one falls."""
    calls = [(each, x.args) for each in clauses for x in t.walk(each.body) if _is_call(x, name)]
    moves = [
        [_step(arg, x, offset) for arg, (x, offset) in zip(args, each.patterns, strict=True)]
        for each, args in calls
    ]
    for at, steps in enumerate(zip(*moves, strict=True)):
        if min(steps) > 0:
            try:
                well_founded(name, join(name, clauses, set()))
            except InputError:
                return at, cast(str, calls[0][0].patterns[at][0])
    return None


def anchored(clause: Clause, up: Rising, declared: Container[str]) -> Clause:
    """Beside such a rule, the H of `V(H + 1) = 0` is the declared one, and no parameter."""
    (at, parameter), patterns = up, list(clause.patterns)
    name, offset = patterns[at]
    if name and name in declared and name not in {parameter, *t.free_variables(clause.condition)}:
        patterns[at] = (
            None,
            cast(int, t.Var(name) + offset if offset else t.Var(name)),
        )  # for `join`
    return replace(clause, patterns=tuple(patterns))


def turned(
    name: str, new: str, function: Function, at: int, integers: Set[str]
) -> tuple[Expr, Expr]:
    """The bodies of `name(h) = new(end - h)` and of `new`. Any end that has a value would serve."""
    parameters, body = function
    h = t.Var(parameters[at])
    tests = (x for x in t.walk(body) if isinstance(x, t.Compare) and h in (x.left, x.right))
    sides = (each.right if each.left == h else each.left for each in tests)
    if not (ends := [x for x in sides if not (isinstance(x, t.Num) and x.value <= 1)]):
        advice = (
            f"lower an argument, or give a last value such as '{name}(H + 1) = 0' and declare H"
        )
        raise InputError(f"cannot see that the recursion of {name} ends: {advice}")
    end = next((x for x in ends if _is_polynomial(x, integers)), t.expression(0))

    def left(term: Expr) -> Expr:
        return t.expression(0) if term == end else end - turn(term)

    def turn(node: N) -> N:
        result: t.Node = end - h if node == h else t.rebuild(node, turn)
        match node, result:
            case t.Call(_, args), t.Call(called, moved) if called == name:
                step = _step(args[at], h.name, 0)
                place = h - step if step else left(args[at])
                result = t.Call(new, (*moved[:at], place, *moved[at + 1 :]))
            case t.Compare(relation, first, second), _ if first == h:
                result = t.Compare(t.MIRRORED[relation], h, left(second))
            case t.Compare(relation, first, second), _ if second == h:
                result = t.Compare(relation, h, left(first))
        return cast(N, result)

    return t.Call(new, tuple(end - h if x == h.name else t.Var(x) for x in parameters)), turn(body)


def _is_polynomial(term: Expr, integers: Set[str]) -> bool:
    signs = {getattr(x, "name", "") for x in t.walk(term) if not isinstance(x, t.Var | t.Num)}
    return signs <= {"+", "-", "*"} and t.is_integer(term, integers)


def _is_call(node: t.Node, name: str) -> TypeGuard[t.Call]:
    return isinstance(node, t.Call) and node.name == name


def _step(argument: Expr, parameter: str | None, offset: int) -> int:
    """By how much the argument is above `parameter + offset`, or else 0."""
    match argument:
        case t.Op("+" | "-" as sign, (t.Var(name), t.Num(by))) if name == parameter and not by % 1:
            return int(by if sign == "+" else -by) - offset
    return -offset if argument == t.Var(parameter or "") else 0
