"""An order of growth that has no expansion may still follow from an explicit inequality.

f = O(g) holds if |f| ≤ C·|g| for all T ≥ T₀. We guess C from values, and prove that inequality.
"""

from dataclasses import replace
from fractions import Fraction
from math import ceil

from flint import arb, fmpq

from lzproofs.verify.evaluation import Undefined, Unsettled
from lzproofs.verify.formula.clock import Clock
from lzproofs.verify.formula.pointwise import decide_pointwise
from lzproofs.verify.formula.wording import under
from lzproofs.verify.language import Statement
from lzproofs.verify.language import tree as t
from lzproofs.verify.refuters import Search
from lzproofs.verify.result import Result, Step, Verdict

START = 3
SIZES = (START, 4, 7, 16, 61, 256, 1001)


def by_explicit_constants(statement: Statement, name: str, clock: Clock) -> Result | None:
    """`proved`, or None."""
    if not all(
        _is_lower_bound(h, name) for h in statement.hypotheses if name in t.free_variables(h)
    ):
        return None  # The domain must be known to reach the limit.
    large = replace(
        statement, hypotheses=(*statement.hypotheses, t.compare(t.Var(name), ">=", START))
    )
    bounds: list[t.Formula] = [large.claim]
    if isinstance(order := large.claim, t.Order):
        f, g = order.left, order.right
        pairs = {"O": [(f, g)], "Omega": [(g, f)], "Theta": [(f, g), (g, f)]}.get(order.kind, [])
        guesses = [_guess(large, name, *pair, clock) for pair in pairs]
        bounds = [guess for guess in guesses if guess] if all(guesses) else []
    steps: list[Step] = []
    for bound in bounds:
        if any(isinstance(node, t.Order) for node in t.walk(bound)):
            return None
        result = decide_pointwise(
            replace(large, claim=bound), Clock(clock.left / len(bounds))
        ).result
        if result.verdict != Verdict.PROVED:
            return None
        steps += under(f"From {START} on,", bound, result)
    return Result(Verdict.PROVED, steps=tuple(steps)) if steps else None


def _is_lower_bound(hypothesis: t.Formula, name: str) -> bool:
    match hypothesis:
        case t.Compare(">" | ">=", left, right):
            return left == t.Var(name) and name not in t.free_variables(right)
    return False


def _guess(
    statement: Statement, name: str, small: t.Expr, large: t.Expr, clock: Clock
) -> t.Formula | None:
    search = Search(replace(statement, claim=t.TRUE))
    search.run(clock.share(0.05, 0.05), rounds=1)
    if (witness := search.probe.witness) is None:
        return None
    search.evaluator.deadline = clock.part(0.1).deadline
    rows = []
    try:
        for size in SIZES:
            point = {**witness, name: fmpq(size)}
            rows.append([arb(search.evaluator.value(side, point, 10)) for side in (small, large)])
    except (Undefined, Unsettled):
        if len(rows) < 3:
            return None
    ratio = max(float(abs(f / g)) for f, g in rows)
    if not ratio < 1e6:
        return None
    # |f| ≤ C·|g| follows from ±f ≤ ±C·g, and the signs seen say which to try.
    bound = Fraction(ceil(2 * ratio) + 1) * (large if rows[-1][1] > 0 else -large)
    positive = small if rows[-1][0] > 0 else -small
    if all(f * rows[-1][0] > 0 for f, _ in rows):
        return t.And((t.compare(positive, ">=", 0), t.compare(positive, "<=", bound)))
    return t.And((t.compare(small, ">=", -bound), t.compare(small, "<=", bound)))
