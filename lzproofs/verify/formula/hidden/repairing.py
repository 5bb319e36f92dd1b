"""The factor that a false order may lack. It is offered only if the order is proved with it."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from lzproofs.verify.formula import wording
from lzproofs.verify.language import Statement, to_text
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, op
from lzproofs.verify.refuters.growing import Path, limits, size_along
from lzproofs.verify.result import Repair, Verdict

POWERS = tuple(Fraction(*each) for each in ((1, 3), (1, 2), (2, 3), (1, 1), (3, 2), (2, 1), (3, 1)))


def enlarged(statement: Statement, path: Path) -> Iterator[tuple[Repair, Statement]]:
    """The claim with a larger right side, by what grows along the path. The mildest come first."""
    claim = statement.claim
    if statement.sequences or not isinstance(claim, t.Order):
        return
    growing = list(_growing(statement, claim, path))
    factors = [_raised(1 + op("log", x), power) for x in growing for power in POWERS[1::2]]
    factors += [_raised(x, power) for x in growing for power in POWERS]
    factors.sort(key=lambda each: size_along(each, path))
    changes = [("1 added", claim.right + 1)]
    changes += [(f"a further factor of {to_text(each)}", claim.right * each) for each in factors]
    for change, right in changes:
        sides = to_text(claim.left), to_text(right)
        text = ("{} <~ {}" if claim.kind == "lesssim" else "{} = Otilde({})").format(*sides)
        where = wording.as_text(statement)[1]
        repair = Repair(f"holds with {change} on the right", Verdict.PROVED, text, where)
        yield repair, replace(statement, claim=replace(claim, right=right))


def _raised(x: Expr, power: Fraction) -> Expr:
    if isinstance(x, t.Op) and x.name == "/":
        return 1 / _raised(x.args[1], power)
    return x if power == 1 else op("sqrt", x) if 2 * power == 1 else x**power


def _growing(statement: Statement, claim: t.Order, path: Path) -> Iterator[Expr]:
    """For each variable that moves, other than one that is being bounded, how it can be large."""
    for name in sorted(path, key=lambda each: each not in t.free_variables(claim.right)):
        x, (low, high) = t.Var(name), limits(statement.hypotheses, name)
        if x != claim.left and t.free_variables(path[name]):
            large = x if low is not None and low >= 1 else 1 + op("abs", x)
            for each in (large, 1 / x, *([1 / (high - x)] if high else [])):
                if size_along(each, path) > 1:
                    yield each
