"""What a statement leaves unsaid, made explicit: what a definition depends on, and what moves."""

from collections.abc import Container
from dataclasses import replace
from itertools import permutations
from typing import cast

from lzproofs.verify.language import tree as t
from lzproofs.verify.language.limits import constant_value
from lzproofs.verify.language.statement import Limit, Statement
from lzproofs.verify.language.tree import Formula, N, compare, op


def closed(statement: Statement) -> Statement:
    """The statement's variables that a definition uses become further parameters of it."""
    extra: dict[str, tuple[str, ...]] = {}

    def passed(node: N) -> N:
        result: t.Node = t.rebuild(node, passed)
        if isinstance(result, t.Call):
            result = t.Call(result.name, (*result.args, *map(t.Var, extra.get(result.name, ()))))
        return cast(N, result)

    for _ in statement.definitions:  # Enough rounds for any chain of calls.
        for each in statement.definitions:
            extra[each.name] = (*sorted(t.free_variables(passed(each.body)) - {*each.parameters}),)
    return replace(
        statement,
        claim=passed(statement.claim),
        hypotheses=tuple(map(passed, statement.hypotheses)),
        limit=statement.limit and replace(statement.limit, target=passed(statement.limit.target)),
        hints=tuple(replace(each, content=passed(each.content)) for each in statement.hints),
        definitions=tuple(
            replace(each, parameters=each.parameters + extra[each.name], body=passed(each.body))
            for each in statement.definitions
        ),
    )


def settled(statement: Statement) -> Statement:
    """Closed, with what moves with a limit's variable settled, and whether that is an integer."""
    arities = {each.name: len(each.parameters) for each in statement.definitions}
    arities |= {each.name: each.arity - each.reals for each in statement.sequences}
    return _settled(closed(statement), arities)


def _settled(statement: Statement, arities: dict[str, int]) -> Statement:
    if not (limit := statement.limit):
        return statement
    name, claim, hypotheses = limit.variable, statement.claim, statement.hypotheses
    integers = {each.name for each in statement.variables if each.integer}
    for each in hypotheses:  # H == log(T) defines H, and stays only to say that it has a value.
        sides = (each.left, each.right) if isinstance(each, t.Compare) else ()
        for h, value in permutations(sides, 2) if getattr(each, "relation", "") == "==" else ():
            used = t.free_variables(value)
            reserved = used if t.is_integer(value, integers) else used | integers
            if isinstance(h, t.Var) and name in used and h.name not in reserved:
                claim, *rest = (t.substitute(f, {h.name: value}) for f in (claim, *hypotheses))
                left = tuple(v for v in statement.variables if v.name != h.name)
                limit = replace(limit, target=t.substitute(limit.target, {h.name: value}))
                without = replace(statement, claim=claim, hypotheses=(*rest,), variables=left)
                return _settled(replace(without, limit=limit), arities)
    integer = name in integers if limit.declared else _is_count(claim, limit, arities)
    variables = (*(v for v in statement.variables if v.name != name), t.Variable(name, integer))
    known = {each.name for each in variables if each.integer}
    claim, *rest = (_with_gamma(each, name, known) for each in (claim, *hypotheses))
    return replace(statement, claim=claim, hypotheses=(*rest,), variables=variables)


def has_unknown_series(node: t.Node, sequences: Container[str]) -> bool:
    """Whether it sums an unknown sequence to infinity, or takes an integral, a supremum or a limit
    of an unknown function. Such a hypothesis implies that this exists."""
    ranging = (each for each in t.walk(node) if isinstance(each, t.Big | t.Binder))
    kinds = ("integral", "sup", "lim", "diff")
    series = (x for x in ranging if x.kind in kinds or getattr(x, "high", None) == t.INFINITY)
    parts = (part for each in series for part in t.walk(each.body))
    return any(isinstance(each, t.Call) and each.name in sequences for each in parts)


def _is_count(claim: Formula, limit: Limit, arities: dict[str, int]) -> bool:
    """Whether the claim uses the variable as a count, so that it must be an integer."""
    places: list[t.Expr] = []
    for node in t.walk(claim):
        match node:
            case t.Big(_, _, _, low, high):
                places += low, high
            case t.Op("factorial" | "binomial", args) | t.Binder("vec" | "max", args=args):
                places += args
            case t.Call(name, args):
                places += args[: arities.get(name)]  # Those that `closed` adds are no indices.
            case t.Op("^", (base, power)) if (constant_value(base) or 0) < 0:
                places.append(power)
    return limit.target == t.INFINITY and any(limit.variable in t.free_variables(p) for p in places)


def _with_gamma(node: N, name: str, known: set[str]) -> N:
    """A factorial that moves need have no whole argument. `known` has the integer variables."""
    counts = isinstance(node, t.Big) or getattr(node, "kind", "") in t.COUNTING
    inner = [t.Variable(node.index, counts)] if isinstance(node, t.Big | t.Binder) else []
    for each in getattr(node, "variables", inner):
        known = known | {each.name} if each.integer else known - {each.name}
    result: t.Node = t.rebuild(node, lambda part: _with_gamma(part, name, known))
    args = getattr(result, "args", ())
    if name in t.free_variables(result) and not all(t.is_integer(each, known) for each in args):
        match result:
            case t.Op("factorial", (n,)):
                result = gamma(n)
            case t.Op("binomial", (n, k)):
                inside = t.And((compare(k, ">=", 0), compare(k, "<=", n)))
                whole = {x: op("factorial", x) for x in (n, k, n - k) if t.is_integer(x, known)}
                a, b, c = (whole.get(x) or gamma(x) for x in (n, k, n - k))
                result = t.If(inside, a / (b * c), result)
    return cast(N, result)


def gamma(x: t.Expr) -> t.Expr:
    """x! for real x, by Euler's product."""
    i = t.Var(t.fresh_name("i", t.free_variables(x)))
    return t.Big("prod", (1 + 1 / i) ** x / (1 + x / i), i.name, t.expression(1), t.INFINITY)
