"""Guesses at where a claim fails: subsequences of the variable, and members of a range."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice, product
from math import lcm

from lzproofs.verify.kernel.terms import defined
from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.language import constant_value
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, Op, op
from lzproofs.verify.provers.orders.tail import Tail
from lzproofs.verify.provers.symbolic import algebra as al

ROUNDINGS, WAVES = ("floor", "ceil"), ("sin", "cos")
MAX_PERIOD, MAX_MEMBERS = 12, 60
SHARES = tuple(Fraction(*each) for each in ((1, 2), (0, 1), (1, 4), (3, 4), (1, 8), (7, 8)))


def solved(term: Expr, name: str, value: Expr) -> Expr | None:
    """Where the term has the value, by undoing its operations."""
    if isinstance(term, t.Var):
        return value if term.name == name else None
    places = [al.mentions(each, name) for each in getattr(term, "args", ())]
    if not isinstance(term, Op) or sum(places) != 1:
        return None
    first, u, v = places[0], term.args[0], term.args[-1]
    inverse = {
        "+": value - (v if first else u),
        "-": value + v if first else u - value,
        "*": value / (v if first else u),
        "/": value * v if first else u / value,
        "^": value ** (1 / v) if first else op("log", value) / op("log", u),
        "neg": -value,
        "sqrt": value**2,
        "log": op("exp", value),
        "exp": op("log", value),
        **dict.fromkeys(("floor", "ceil", "abs"), value),
    }.get(term.name)
    return inverse and solved(u if first else v, name, inverse)


def _tidy(term: Expr) -> Expr:
    """With exp(u*log(2)) as 2^u, which is seen to be whole."""
    match term := t.rebuild(term, _tidy):
        case Op("exp", (Op("*", (power, Op("log", (t.Num() as base,)))),)):
            return base**power
    return al.cancel(term) if al.is_arithmetic(term) and not t.free_variables(term) else term


def _moving_parts(node: t.Node, name: str) -> Iterator[Op]:
    if al.mentions(node, name):
        for each in t.children(node):
            yield from _moving_parts(each, name)
        yield from [node] if isinstance(node, Op) else []


def subsequences(formula: Formula, variable: t.Variable, n: Expr) -> Iterator[Expr]:
    """Terms in the integer n, along which each oscillation in turn stays at one phase."""
    name, period = variable.name, 1
    parts = list(dict.fromkeys(_moving_parts(formula, name)))
    if variable.integer:  # There is no rounding in floor(2*T).
        parts = [p for p in parts if p.name not in ROUNDINGS or not t.is_integer(p.args[0], {name})]
    for part in parts:
        if part.name == "^" and (constant_value(part.args[0]) or 0) < 0:
            period = lcm(period, 2)
        elif part.name in ROUNDINGS + WAVES:
            turns = part.args[0] / (2 * t.PI if part.name in WAVES else 1)
            slope = al.number((al.polynomial(turns, name) or {}).get(1, al.ONE))
            period = lcm(period, slope.denominator if slope else 1)
    if not variable.integer and any(isinstance(each, t.ForAll) for each in t.walk(formula)):
        yield n  # Along the integers, a range such as 1 <= k <= T reaches its end.
    yield from (period * n + r for r in range(period * (1 < period <= MAX_PERIOD)))
    for part, share in product(parts, SHARES):
        if part.name in ROUNDINGS + WAVES:
            phase = n + share if share else n
            value = 2 * t.PI * phase if part.name in WAVES else phase
            if path := solved(part.args[0], name, value):
                path = _tidy(path)
                yield op("ceil", path) if variable.integer else path
                if not share and part.name in ROUNDINGS:
                    step = al.ONE if variable.integer else 1 / op("exp", path)
                    ends = (
                        (op("ceil", path), op("floor", path)) if variable.integer else (path, path)
                    )
                    yield from (ends[0] - step, ends[1] + step)


def members(tail: Tail, every: t.ForAll) -> list[tuple[Expr, ...]]:
    """The ends of its range, the places where a part is undefined, and some between."""
    names = {each.name for each in every.variables}
    conditions = [
        c for c in t.walk(t.And((every.body, defined(every.body)))) if isinstance(c, t.Compare)
    ]

    def guesses(variable: t.Variable) -> Iterator[Expr]:
        found = (solved(each.left - each.right, variable.name, al.ZERO) for each in conditions)
        edges = [
            e for e in found if e is not None and t.free_variables(e) <= t.free_variables(every)
        ]
        x = tail.x
        for each in (*edges, x / 2, op("sqrt", x), x, x**2, -x, 1 / x, al.ONE, al.ZERO):
            yield op("floor", each) if variable.integer else each
        for each in edges:
            step = al.ONE if variable.integer else 1 / x**2
            yield from (each - step, each + step)

    choices = (dict.fromkeys(map(_plain, guesses(each))) for each in every.variables)
    return list(islice(product(*choices), MAX_MEMBERS * len(names) ** 2))


def _plain(term: Expr) -> Expr:
    try:
        value = al.cancel(term)
    except Refused:
        return term
    match value:
        case Op("floor", (t.Num(number),)):
            return t.expression(number // 1)
    return value
