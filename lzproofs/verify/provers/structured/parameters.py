"""Rational values for a claim's parameters, which only guide a search."""

import math
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from random import Random

from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula
from lzproofs.verify.provers.structured.normal_forms import gap_of

MAX_DRAWS = 400
# In thousandths, for a variable with no upper bound and for one that has one. Errors are at first
# small, so that a bound which is trivial for large ones does not serve.
RANGES = (
    ((5, 9), (600, 640)),
    ((20, 40), (20, 40)),
    ((3000, 9000), (930, 960)),
    ((3, 990), (3, 990)),
)
ARITHMETIC: dict[str, Callable] = {
    "+": lambda x, y: x + y,
    "-": lambda x, y: x - y,
    "*": lambda x, y: x * y,
    "/": lambda x, y: x / y,
    "^": lambda x, y: x**y if abs(y) < 200 else math.pow(x, y),
    "neg": lambda x: -x,
    "abs": abs,
    "min": min,
    "max": max,
    **{name: getattr(math, name) for name in ("sqrt", "exp", "log", "floor", "ceil")},
}


def number(term: Expr, values: Mapping[str, Fraction]) -> Fraction | None:
    match term:
        case t.Num(value):
            return value
        case t.Var(name):
            return values.get(name)
        case t.Op(name, args) if name in ARITHMETIC:
            try:
                found = ARITHMETIC[name](*(number(each, values) for each in args))
                return Fraction(f"{found:.6g}" if isinstance(found, float) else found)
            except (ArithmeticError, ValueError, TypeError):
                return None
    return None


def sample(variables: Iterable[t.Variable], plain: list[Formula], seed: int) -> dict[str, Fraction]:
    """Values, mostly between 0 and 1, at which the comparisons hold if that can be had."""
    random, integer = Random(seed), {each.name: each.integer for each in variables}
    facts = [x for x in plain if isinstance(x, t.Compare) and x.relation != "!="]
    marks = [x.value for each in facts for x in t.walk(each) if isinstance(x, t.Num)] or [
        Fraction(0)
    ]

    capped = {x.left.name for x in facts if isinstance(x.left, t.Var) and x.relation[0] == "<"}

    def draw(name: str, wide: bool) -> Fraction:
        if integer[name]:
            return Fraction(
                random.randint(0, random.choice((6, 150))) if wide else random.randint(2, 5)
            )
        share = Fraction(random.randint(*RANGES[seed][name in capped]), 997)
        return (
            random.choice(marks)
            + share * random.choice((-1, 1)) * Fraction(10) ** random.randint(-2, 1)
            if wide
            else share
        )

    def is_met(fact: t.Compare) -> bool:
        gap = number(gap_of(fact), values)
        return gap is None or (
            gap == 0 if fact.relation == "==" else gap > 0 or (tries > 50 and gap == 0)
        )

    values = {name: draw(name, False) for name in integer}
    for tries in range(MAX_DRAWS):
        if not (unmet := next((each for each in facts if not is_met(each)), None)):
            break
        if isinstance(unmet.left, t.Var) and unmet.relation == "==":
            values[unmet.left.name] = number(unmet.right, values) or Fraction(0)
        elif names := sorted(t.free_variables(unmet) & integer.keys()):
            chosen = random.choice(names)
            values[chosen] = draw(chosen, tries > 20 and random.random() < 0.5)
    return values
