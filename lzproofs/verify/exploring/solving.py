"""The constant that makes a claim an equality at an exact point. It is a guess, checked later."""

from collections.abc import Mapping
from contextlib import suppress

from flint import fmpq

from lzproofs.verify.evaluation import Evaluator, Undefined, Unsettled
from lzproofs.verify.kernel.balls.numbers import fraction
from lzproofs.verify.kernel.ring import cancel
from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.language import Statement, to_text
from lzproofs.verify.language import tree as t


def solved(statement: Statement, name: str, point: Mapping[str, t.Expr]) -> t.Expr | None:
    """None unless the claim is a comparison that names the constant just once."""
    claim = statement.claim
    if not isinstance(claim, t.Compare) or sum(x == t.Var(name) for x in t.walk(claim)) != 1:
        return None
    evaluator = Evaluator(statement.definitions)
    with suppress(Refused, ZeroDivisionError):
        if (found := _isolated(claim.left - claim.right, t.expression(0), name)) is not None:
            return _tidied(t.substitute(found, point), evaluator)
    return None


def _isolated(side: t.Expr, target: t.Expr, name: str) -> t.Expr | None:
    """From side = target, by undoing each operation around the name."""
    if side == t.Var(name):
        return target
    if not isinstance(side, t.Op):
        return None
    first, last = side.args[0], side.args[-1]
    inner, other = (first, last) if name in t.free_variables(first) else (last, first)
    undone = {
        "+": target - other,
        "-": target + other if inner is first else other - target,
        "*": target / other,
        "/": target * other if inner is first else other / target,
        "^": target ** (1 / other) if inner is first else t.op("log", target) / t.op("log", other),
        "neg": -target,
        "log": t.op("exp", target),
        "exp": t.op("log", target),
        "sqrt": target**2,
    }
    return _isolated(inner, undone[side.name], name) if side.name in undone else None


def _tidied(term: t.Expr, evaluator: Evaluator) -> t.Expr:
    """Each part in its shortest form. A rational one, such as a short sum, is worked out."""
    if not t.free_variables(term):
        with suppress(Undefined, Unsettled):
            if isinstance(value := evaluator.value(term, {}), fmpq) and value.q < 10**6:
                return t.Num(fraction(value))
    if isinstance(term, t.Op):
        term = t.rebuild(term, lambda each: _tidied(each, evaluator))
    match shortest := min(cancel(term), term, key=lambda each: len(to_text(each))):
        case t.Op("neg", (t.Op("-", (first, second)),)):
            return second - first
    return shortest
