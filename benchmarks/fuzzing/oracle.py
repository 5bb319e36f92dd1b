"""A judge that shares no code with lzproofs: Python's own parser, and mpmath."""

import ast
import operator
import re
from collections.abc import Callable
from fractions import Fraction
from functools import cache, partial
from typing import Any

import mpmath

from fuzzing.claims import RELATION, Case

MAX_TERMS = 2000
MAX_NESTED = 40  # the largest parameter of a sum within a sum
ORDER = re.compile(r"(.*) = (O|o|Theta|Omega)\((.*)\)")
TESTS = {"<": operator.lt, "<=": operator.le, "==": operator.eq}
TESTS |= {">=": operator.ge, ">": operator.gt}
OPERATORS: dict[Any, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}


@cache
def _zeta(power: Any, shift: Any, digits: int) -> Any:
    """Hurwitz's function. A limit's terms ask for the same few values again and again."""
    return mpmath.zeta(power, shift)


FUNCTIONS: dict[str, Callable[..., Any]] = {"min": min, "max": max, "abs": abs}
FUNCTIONS["zeta"] = lambda power, shift: _zeta(power, shift, mpmath.mp.dps)


class Unclear(Exception):
    """Too close to a tie, a jump or an overflow for the oracle to judge."""


def _tiny(share: float) -> Any:
    """A number whose leading zeros take this share of the working digits."""
    return mpmath.mpf(10) ** -int(share * mpmath.mp.dps)


def _range(low: Any, high: Any) -> list[Any]:
    if high - low > MAX_TERMS:
        raise Unclear
    return [mpmath.mpf(i) for i in range(int(mpmath.ceil(low)), int(mpmath.floor(high)) + 1)]


def _clear(x: Any, *jumps: Any) -> Any:
    if abs(x) * _tiny(4) > 1 or any(0 < abs(x - jump) < _tiny(5 / 8) for jump in jumps):
        raise Unclear
    return x


def _evaluate(node: ast.expr, point: dict[str, Any], source: str) -> Any:
    """Raises `ArithmeticError` where the expression is undefined."""
    value = partial(_evaluate, point=point, source=source)
    match node:
        case ast.Constant():
            return mpmath.mpf(source[node.col_offset : node.end_col_offset])
        case ast.Name(name):
            return point[name] if name in point else +{"E": mpmath.e, "pi": mpmath.pi}[name]
        case ast.UnaryOp(_, operand):
            return -value(operand)
        case ast.BinOp(left, operation, right):
            x, y = value(left), value(right)
            if isinstance(operation, ast.Div | ast.Pow):
                _clear(y, 0, mpmath.nint(y) if _clear(x, 0) < 0 else 0)
            if isinstance(operation, ast.Pow) and x == 0 and y < 0:
                raise ZeroDivisionError
            result = OPERATORS[type(operation)](x, y)
        case ast.Call(ast.Name("sum" | "prod" as kind), [body, ast.Name(index), low, high]):
            indices = _range(value(low), value(high))
            terms = [value(body, point=point | {index: i}) for i in indices]
            result = mpmath.fsum(terms) if kind == "sum" else mpmath.fprod(terms)
        case ast.Call(ast.Name(name), arguments):
            x, *rest = map(value, arguments)
            if name in ("floor", "ceil", "log", "sqrt"):
                _clear(x, mpmath.nint(x) if name in ("floor", "ceil") else 0)
            if name == "log" and x == 0:
                raise ZeroDivisionError
            if name in ("floor", "ceil", "sin", "cos", "exp") and abs(x) * _tiny(3 / 16) > 1:
                raise Unclear
            result = (FUNCTIONS.get(name) or getattr(mpmath, name))(x, *rest)
    if isinstance(result, mpmath.mpc):
        raise ArithmeticError
    if 0 < abs(result) < _tiny(5 / 16):  # It may be lost when it is added to something.
        raise Unclear
    return _clear(result)


@cache
def _parsed(text: str) -> tuple[ast.expr, str]:
    return ast.parse(source := text.replace("^", "**"), mode="eval").body, source


def _value(text: str, point: dict[str, Any]) -> Any:
    node, source = _parsed(text)
    return _evaluate(node, point, source)


def _gap(left: str, right: str, point: dict[str, Any]) -> Any:
    x, y = _value(left, point), _value(right, point)
    if 0 < abs(x - y) <= _tiny(5 / 8) * (abs(x) + abs(y)) or (x == y and abs(x) > 1e25):
        raise Unclear
    return x - y


def _holds(comparison: str, point: dict[str, Any]) -> bool:
    left, relation, right = RELATION.split(comparison)
    return TESTS[relation](_gap(left, right, point), 0)


def oracle(case: Case, point: dict[str, str]) -> str:
    """`true`, `false`, `undefined`, `outside` or `unclear`, at one point of the parameters."""
    if "->" in case.condition:
        return _judge(case, point, case.digits[0])
    coarse, fine = (_judge(case, point, digits) for digits in case.digits)
    return fine if coarse == fine else "unclear"


def _judge(case: Case, point: dict[str, str], digits: int) -> str:
    try:
        exact = {name: Fraction(text) for name, text in point.items()}
        if any(max(abs(x.numerator), x.denominator) > 10**12 for x in exact.values()):
            return "unclear"
        largest = max((abs(exact.get(name, 0)) for name in "mn"), default=0)
        if largest > (MAX_NESTED if "m" in exact else MAX_TERMS):
            return "unclear"
        with mpmath.workdps(digits):
            values = {name: mpmath.mpf(x.numerator) / x.denominator for name, x in exact.items()}
            if "->" in case.condition:
                return "true" if _judge_limit(case, values) else "false"
            if case.condition and not _holds(case.condition, values):
                return "outside"
            return "true" if _holds(case.claim, values) else "false"
    except (Unclear, ValueError, OverflowError):
        return "unclear"
    except ArithmeticError:
        return "undefined"


def _judge_limit(case: Case, values: dict[str, Any]) -> bool:
    """From three values of T, each four times the last, if they show a plain trend."""
    claim, _, bounds = (case.reference or case.claim).partition(" for ")
    points = [values | {"T": mpmath.mpf(size)} for size in case.sizes]
    if order := ORDER.fullmatch(claim):
        left, kind, right = order.groups()
        trend = _trend([abs(_value(left, point) / _value(right, point)) for point in points])
        return {"O": trend <= 0, "o": trend < 0, "Theta": trend == 0, "Omega": trend >= 0}[kind]
    left, relation, right = RELATION.split(claim)
    worst = max if relation[0] == "<" else min
    gaps = [worst(_gap(left, right, each) for each in _members(bounds, point)) for point in points]
    if any(gaps):
        if not (min(gaps) > 0 or max(gaps) < 0):
            raise Unclear
        first, second, third = map(abs, gaps)
        # A gap that shrinks must do so as a power does, or it may be about to change sign.
        if _trend([first, second, third]) < 0 and abs(first * third / second**2 - 1) > 0.1:
            raise Unclear
    return TESTS[relation](gaps[-1], 0)


def _members(bounds: str, point: dict[str, Any]) -> list[dict[str, Any]]:
    if not bounds:
        return [point]
    low, name, high = bounds.split(" <= ")
    return [point | {name: k} for k in _range(_value(low, point), _value(high, point))]


def _trend(sizes: list[Any]) -> int:
    """+1 if they grow without bound, -1 if they tend to 0, and 0 if they settle elsewhere."""
    first, second, third = sizes
    if third <= second / 1.5 and second <= first / 1.5:
        return -1
    if third > 1.1 * second and third - second >= 0.95 * (second - first) > 0:
        return 1
    change = abs(third - second)
    if change < 0.03 * second and change <= abs(second - first) / 1.5 + second * 1e-20:
        return 0
    raise Unclear
