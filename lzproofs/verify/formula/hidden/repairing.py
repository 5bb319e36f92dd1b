"""The factor that a false order lacks. It is offered only if the order is proved with it."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from lzproofs.verify.kernel.ring import cancel
from lzproofs.verify.language import Statement, to_text
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, op
from lzproofs.verify.refuters.growing import Path, limits

POWERS = tuple(Fraction(*each) for each in ((1, 3), (1, 2), (1, 1), (3, 2), (2, 1), (3, 1)))


def enlarged(statement: Statement, path: Path) -> Iterator[tuple[str, Statement]]:
    """The claim with a larger right side, by what grows along the path. The mildest come first."""
    claim = statement.claim
    if not isinstance(claim, t.Order):
        return
    growing = list(_growing(statement, path))
    logarithms = [1 + op("log", each) for each in growing]
    factors = [*(op("sqrt", each) for each in logarithms), *logarithms]
    factors += [cancel(each**power) for power in POWERS for each in growing]
    yield (
        "holds with 1 added on the right",
        replace(statement, claim=replace(claim, right=claim.right + 1)),
    )
    for factor in factors:
        changed = replace(statement, claim=replace(claim, right=claim.right * factor))
        yield f"holds with a further factor of {to_text(factor)} on the right", changed


def _growing(statement: Statement, path: Path) -> Iterator[Expr]:
    """For each variable that moves, the ways in which it can be large."""
    on_the_right = t.free_variables(getattr(statement.claim, "right", statement.claim))
    for name in sorted(path, key=lambda each: each not in on_the_right):
        if t.free_variables(path[name]):
            low, high = limits(statement.hypotheses, name)
            x = t.Var(name)
            if high is None:
                yield x if low is not None and low >= 1 else 1 + op("abs", x)
            else:
                yield from (1 / x, 1 / (high - x))
