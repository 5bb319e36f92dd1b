"""Named definitions: joining their clauses, showing that recursion ends, and writing them out."""

from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass
from typing import cast

from lzproofs.errors import InputError
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.limits import check_size, constant_value
from lzproofs.verify.language.statement import Definition
from lzproofs.verify.language.tree import Expr, Formula, N, Node

Function = tuple[tuple[str, ...], Expr]
"""Parameters and a body."""


@dataclass(frozen=True)
class Clause:
    """`f(patterns) = body`. A pattern is a name with an offset, or no name and a fixed value."""

    patterns: tuple[tuple[str | None, int], ...]
    body: Expr
    condition: Formula = t.TRUE


def join(name: str, clauses: list[Clause], taken: Set[str]) -> Function:
    """One function from its clauses. The more particular ones are tried first."""
    parameters: list[str] = []
    for column in zip(*(clause.patterns for clause in clauses), strict=True):
        typed = next((each for each, _ in column if each), "n")
        parameters.append(t.fresh_name(typed, {*taken, *parameters}))
    body: Expr = t.UNDEFINED
    ordered = sorted(clauses, key=_generality)
    seen = set()
    for clause in reversed(ordered):
        values: dict[str, Expr] = {}
        fixed = []
        for parameter, (typed_name, offset) in zip(parameters, clause.patterns, strict=True):
            if typed_name:
                values[typed_name] = t.Var(parameter) - offset if offset else t.Var(parameter)
            else:
                fixed.append(t.compare(t.Var(parameter), "==", offset))
        condition = t.all_of([*fixed, t.substitute(clause.condition, values)])
        if condition in seen:
            raise InputError(f"{name} is defined twice for the same arguments")
        seen.add(condition)
        value = t.substitute(clause.body, values)
        body = value if condition == t.TRUE else t.If(condition, value, body)
    return tuple(parameters), body


def _generality(clause: Clause) -> tuple[int, bool]:
    return sum(bool(name) for name, _ in clause.patterns), clause.condition == t.TRUE


def called(node: Node) -> set[str]:
    return {each.name for each in t.walk(node) if isinstance(each, t.Call)}


def write_out(node: N, functions: Mapping[str, Function]) -> N:
    """Replace each call of one of `functions` by its body."""
    result: Node = t.rebuild(node, lambda child: write_out(child, functions))
    if isinstance(result, t.Call) and result.name in functions:
        parameters, body = functions[result.name]
        result = t.substitute(body, dict(zip(parameters, result.args, strict=True)))
        check_size(result)
    return cast(N, result)


def well_founded(name: str, function: Function) -> Definition:
    """The definition, if some parameter falls in every recursive call and cannot fall for ever."""
    parameters, body = function
    calls = list(_recursive_calls(name, body, ()))
    unchanged = {
        parameter
        for position, parameter in enumerate(parameters)
        if all(call.args[position] == t.Var(parameter) for call, _ in calls)
    }
    indices = {node.index for node in t.walk(body) if isinstance(node, t.Big | t.Binder)}
    indices |= {x.name for node in t.walk(body) for x in getattr(node, "variables", ())}
    moving = (set(parameters) - unchanged) | indices
    for position, parameter in enumerate(parameters):
        if not all(_falls(call.args[position], parameter, path) for call, path in calls):
            continue
        bounds = [list(_bounds(parameter, path, moving)) for _, path in calls]
        if all(any(relation != "!=" for relation, _ in each) for each in bounds):
            return Definition(name, parameters, body, position)
        if all(bounds):  # Only base values stop it, so it must not recur below them all.
            bases = dict.fromkeys(base for each in bounds for _, base in each)
            below = t.all_of(t.compare(t.Var(parameter), "<", base) for base in bases)
            passed = {t.compare(t.Var(parameter), "!=", base) for base in bases}
            if any(passed.issuperset(path) for _, path in calls):
                return Definition(name, parameters, t.If(below, t.UNDEFINED, body), position)
            return Definition(name, parameters, _stopped(name, below, body), position)
    raise InputError(
        f"cannot see that the recursion of {name} ends: give it a base case, and lower one "
        f"argument in every call, as in '{name}(0) = 1' and '{name}(n + 1) = 2*{name}(n)'"
    )


def _stopped(name: str, below: Formula, node: Expr) -> Expr:
    """With no value in the cases that recur, and only there: C(n, 0) = 1 holds for every n."""
    if isinstance(node, t.If) and not any(_recursive_calls(name, node.condition, ())):
        return t.rebuild(node, lambda part: _stopped(name, below, part))
    return t.If(below, t.UNDEFINED, node) if any(_recursive_calls(name, node, ())) else node


Path = tuple[Formula, ...]


def _recursive_calls(name: str, node: Node, path: Path) -> Iterator[tuple[t.Call, Path]]:
    """Each call of `name`, with the conditions under which it is made."""
    if isinstance(node, t.Call) and node.name == name:
        yield node, path
    parts = [(child, path) for child in t.children(node)]
    if isinstance(node, t.If):
        parts[1] = node.then, path + t.conjuncts(node.condition)
        parts[2] = node.otherwise, path + t.conjuncts(t.negate(node.condition))
    if isinstance(node, t.Big):
        parts[0] = node.body, (*path, t.compare(t.Var(node.index), "<=", node.high))
    if isinstance(node, t.Binder) and node.kind == "max":
        parts[0] = node.body, (*path, t.compare(t.Var(node.index), "<=", node.args[1]))
    for child, conditions in parts:
        yield from _recursive_calls(name, child, conditions)


def _falls(argument: Expr, parameter: str, path: Path) -> bool:
    """Whether the argument is at most the parameter less 1, itself or as a sum's index."""
    comparisons = [each for each in path if isinstance(each, t.Compare)]
    ceilings = [c.right for c in comparisons if (c.left, c.relation) == (argument, "<=")]
    offsets = (_offset(each, parameter) for each in (argument, *ceilings))
    return any(offset is not None and offset <= -1 for offset in offsets)


def _offset(node: Expr, parameter: str) -> int | None:
    match node:
        case t.Var(name) if name == parameter:
            return 0
        case t.Op("floor", (inner,)):  # An upper bound serves.
            return _offset(inner, parameter)
        case t.Op("+" | "-" as sign, (left, right)):
            base, step = _offset(left, parameter), constant_value(right)
            if base is not None and step is not None and step.denominator == 1:
                return base + int(step if sign == "+" else -step)
    return None


def _bounds(parameter: str, path: Path, moving: Set[str]) -> Iterator[tuple[str, Expr]]:
    """The conditions `parameter > c`, `>= c`, `== c` or `!= c`, where c stays put."""
    for formula in path:
        if isinstance(formula, t.Compare):
            for relation, left, right in (
                (formula.relation, formula.left, formula.right),
                (t.MIRRORED[formula.relation], formula.right, formula.left),
            ):
                fixed = not t.free_variables(right) & moving
                if left == t.Var(parameter) and relation not in ("<", "<=") and fixed:
                    yield relation, right
