"""The integers that fix a statement's shapes and ranges, and the values at which they are tried."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain, product
from random import Random

from lzproofs.verify.evaluation import Evaluator
from lzproofs.verify.formula.typed import nodes
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.statement import Statement
from lzproofs.verify.language.typed.forms import form
from lzproofs.verify.refuters.structured.quantifiers import premises

Plan = tuple[tuple[int, int], ...]
PLAN = (
    *((1, 1), (2, 2), (3, 3), (1, 8), (2, 1), (16, 2), (2, 8), (5, 2), (2, 64), (1, 0), (4, 5)),
    *((1, 128), (2, 20), (8, 8), (28, 3), (3, 20), (64, 1), (12, 32), (2, 256)),
)
"""Pairs of a dimension and a horizon."""
SHORT, REPAIRS = 3, 40  # A longer horizon is tried with one shape only.


def counts(statement: Statement) -> tuple[list[str], list[str]]:
    """The dimensions, and the other integer variables that end a range or index a sequence."""
    sides, ends = [side for _, sort in statement.sorts for side in sort.shape], list[t.Node]()
    for node in nodes(statement):
        match node:
            case t.Apply(name, args) if row := form(name):
                used = t.free_variables(
                    t.Op("", (*row.result, *(x for y in row.shapes for x in y)))
                )
                sides += [x for x, p in zip(args, row.parameters, strict=True) if p in used]
            case t.Binder(args=args) | t.Call(args=args):
                ends += args
            case t.Big(low=low, high=high):
                ends += low, high
            case t.ForAll():
                ends += premises(node)[0]
    integers = [each.name for each in statement.variables if each.integer]
    dimensions = [x for x in integers if any(x in t.free_variables(each) for each in sides)]
    others = (x for x in integers if any(x in t.free_variables(each) for each in ends))
    return dimensions, [x for x in others if x not in dimensions]


def settings(statement: Statement, plan: Plan = PLAN) -> Iterator[dict[str, int]]:
    """Values that meet the hypotheses about them alone, with the most promising first."""
    dimensions, horizons = counts(statement)
    names, random, seen = [*dimensions, *horizons], Random(0), []
    plain = t.all_of(_about(statement, frozenset(names)))
    numbers = sorted(int(x.value) for x in t.walk(plain) if isinstance(x, t.Num))
    for size, length in plan:
        shapes = _spreads(size, len(dimensions))[: 1 if horizons and length > SHORT else None]
        for spread in product(shapes, _spreads(length, len(horizons))):
            values = dict(zip(names, chain(*spread), strict=True))
            for _ in range(REPAIRS):
                if not (broken := _unmet(statement, values)) or not t.free_variables(broken[0]):
                    break
                name = random.choice(sorted(t.free_variables(broken[0])))
                near = random.choice([*numbers, *values.values()])
                near = random.choice([near - 1, near, near + 1, near + length, 2 * near, near // 2])
                if len(_unmet(statement, values | {name: near})) < len(broken):
                    values[name] = near
            if values not in seen and are_allowed(statement, values):
                seen.append(values)
                yield values


def are_allowed(statement: Statement, sizes: dict[str, int]) -> bool:
    return not _unmet(statement, sizes)


def _unmet(statement: Statement, sizes: dict[str, int]) -> list[t.Formula]:
    with suppress(ArithmeticError):
        return [x for x in _about(statement, frozenset(sizes)) if not Evaluator().holds(x, sizes)]
    return []


@lru_cache(maxsize=8)
def _about(statement: Statement, names: frozenset[str]) -> list[t.Formula]:
    """The hypotheses that are arithmetic in these variables."""
    about = (each for each in statement.hypotheses if t.free_variables(each) <= names)
    return [
        x for x in about if {t.Call, t.ForAll, t.Apply, t.Binder}.isdisjoint(map(type, t.walk(x)))
    ]


def _spreads(value: int, count: int) -> list[tuple[int, ...]]:
    """Each integer takes the value while the rest stay small, and then all take it."""
    alone = [(*[2] * k, value, *[2] * (count - k - 1)) for k in range(count)]
    equal = [(value,) * count]
    return list(dict.fromkeys([*equal, *alone] if value <= 2 else [*alone, *equal]))
