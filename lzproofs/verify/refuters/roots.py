"""Zeros with no closed form, by the intermediate value theorem.

If a continuous function has opposite signs at the ends of a segment that lies in the domain, it
vanishes on the segment. One evaluation on a ball around the segment shows that it lies there.
"""

from dataclasses import replace
from typing import NamedTuple

from flint import arb, ctx, fmpq

from lzproofs.machine import cpu_time
from lzproofs.verify.evaluation import Point, Undefined, Unsettled
from lzproofs.verify.kernel.balls.numbers import sign
from lzproofs.verify.language import Statement
from lzproofs.verify.language import tree as t
from lzproofs.verify.refuters.constants import closed_forms
from lzproofs.verify.refuters.point_search import PointSearch
from lzproofs.verify.refuters.space import as_value

BISECTIONS = 70


class Zero(NamedTuple):
    """A proved zero lies in `ball`, which is within about 2⁻⁶⁰ of the point's value of `name`."""

    point: Point
    name: str
    ball: arb
    function: t.Expr
    ends: tuple[fmpq, fmpq]  # between which it changes sign

    def exact_points(self) -> list[Point]:
        """Guesses at the zero itself."""
        forms = closed_forms(float(arb(self.point[self.name])), 1e-12)
        return [{**self.point, self.name: as_value(form)} for form in forms]


def solution(statement: Statement, seconds: float) -> Zero | None:
    """A point that meets the hypotheses, if one of them is an equation that changes sign."""
    for equation in statement.hypotheses:
        if isinstance(equation, t.Compare) and equation.relation == "==":
            others = tuple(each for each in statement.hypotheses if each != equation)
            gap = equation.left - equation.right
            if zero := _sign_change(replace(statement, hypotheses=others), gap, seconds):
                return zero
    return None


def _sign_change(statement: Statement, function: t.Expr, seconds: float) -> Zero | None:
    parts = list(t.walk(function))
    jumps = any(isinstance(part, t.If | t.Call | t.Big) for part in parts)
    if jumps or any(getattr(part, "name", "") in ("floor", "ceil") for part in parts):
        return None
    ends = []
    for relation in ("<=", ">="):
        search = PointSearch(replace(statement, claim=t.compare(function, relation, 0)))
        found = search.run(seconds / 3, rounds=1)
        if found is None or found.undefined:
            return None
        ends.append(search.simplest(found, seconds / 10).point)
    search.evaluator.deadline = cpu_time() + seconds
    # Walk from one point to the other, a variable at a time, to the leg where the sign changes.
    here = dict(ends[0])
    try:
        for name in sorted(here, key=lambda name: name not in statement.integers):
            there = {**here, name: ends[1][name]}
            if sign(search.evaluator.value(function, there)) < 0:
                return _narrow(search, function, here, name, there[name])
            here = there
    except (Undefined, Unsettled):
        pass
    return None


def _narrow(
    search: PointSearch, function: t.Expr, point: Point, name: str, negative: fmpq
) -> Zero | None:
    evaluator, positive = search.evaluator, point[name]
    if name in search.statement.integers or {type(positive), type(negative)} != {fmpq}:
        return None
    for _ in range(BISECTIONS + abs(positive - negative).ceil().bit_length()):
        middle = (positive + negative) / 2
        if sign(evaluator.value(function, {**point, name: middle}, bits=1)) >= 0:
            positive = middle
        else:
            negative = middle
    with ctx.workprec(256):
        segment = {**point, name: arb(positive).union(arb(negative))}
    defined = arb(evaluator.value(function, segment, bits=-(10**9))).is_finite()
    if defined and search.probe.meets_hypotheses(segment):
        ends = min(positive, negative), max(positive, negative)
        return Zero({**point, name: positive}, name, segment[name], function, ends)
    return None
