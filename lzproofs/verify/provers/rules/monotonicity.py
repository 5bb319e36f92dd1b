"""An anchor point, and the sign of a derivative on each side of it.

If f(a) >= 0, and f falls towards a from the left and rises from it to the right, then f >= 0. The
anchor may be an end of the range, a limit there, a stationary point or a point of equality.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product

from lzproofs.verify import language as t
from lzproofs.verify.kernel.functions import derivative
from lzproofs.verify.kernel.terms import has_value
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import Expr, Op, compare
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.links import Link
from lzproofs.verify.provers.goal import Context, Goal, Reduction, defined
from lzproofs.verify.provers.line import Anchor, Line, Walk, difficulty
from lzproofs.verify.provers.rules.rewriting import core
from lzproofs.verify.provers.rules.splitting import split
from lzproofs.verify.provers.symbolic import Unsupported
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.provers.symbolic.calculus import inner_parts, roots
from lzproofs.verify.provers.symbolic.domain import is_smooth_kind

MAX_FORMS = 8
Goals = tuple[Goal, ...]


def monotonicity(goal: Goal, context: Context) -> Iterator[Reduction]:
    if not context.depth:
        return
    plans = []
    for name in goal.variables:
        if is_smooth_kind(goal.inequality[0], name):
            line = Line(goal, name)
            for function in line.forms():
                with suppress(Unsupported):
                    slope = al.cancel(derivative(function, name))
                    plans.append((difficulty(slope), line, function, slope))
    for _, line, function, slope in sorted(plans, key=lambda plan: plan[0])[:MAX_FORMS]:
        for side in (1, -1):
            for end in line.ends(side):
                with suppress(Unsupported):
                    yield from _from_end(line, function, slope, end, side, context.refutes)
        for anchor in _inner_anchors(line, function, slope):
            yield from _from_inside(line, function, slope, anchor)


def _strictness(goal: Goal) -> list[tuple[str, str]]:
    """The relations needed of the anchor's value and of the slope."""
    return [(">=", ">=")] if goal.inequality[1] == ">=" else [(">", ">="), (">=", ">")]


def _away(line: Line, f: Expr, slope: Expr, point: Expr, side: int, relation: str) -> Goals:
    interval = line.onwards(point, side)
    rising = compare(slope, relation if side > 0 else t.MIRRORED[relation], 0)
    return (*line.smooth(f, interval), interval.showing(rising))


def _from_end(
    line: Line, f: Expr, slope: Expr, end: Expr, side: int, refutes: Callable[[Goal], bool]
) -> Iterator[Reduction]:
    for at_end, of_slope in _strictness(line.goal):
        away = _away(line, f, slope, end, side, of_slope)
        if refutes(away[-1]):
            continue
        start = line.at_end(f, end, side, at_end)
        moved = line.goal.each_of(line.beyond(end, side) if of_slope == ">" else [])
        place = "its limit" if start.is_limit else "its value"
        reason = f"since {{}} only grows as {{}} moves away from {{}}, from {place} there"
        anchor = replace(start, subgoals=start.subgoals + moved)
        proof = partial(_proof, line, f, anchor, of_slope, {side: away})
        yield Reduction(reason, (f, line.variable, end), anchor.subgoals + away, proof=proof)


def _proof(
    line: Line, f: Expr, anchor: Anchor, growth: str, sides: dict[int, Goals], link: Link
) -> Theorem:
    """`sides` has the subgoals for each side of the anchor on which the variable may lie."""
    walk, cases = Walk(line, link, f), []
    scope = walk.knowing(walk.scope, anchor.subgoals)
    for side, goals in sides.items():
        there = [compare(line.variable, ">=" if side > 0 else "<=", anchor.point)] * (
            len(sides) > 1
        )
        found = walk.away(
            scope.given(*there), walk.curve(f, goals[:-1], goals[-1]), anchor, side, growth
        )
        cases.append(infer.given(found, there))
    posed = scope.show(has_value(anchor.point)) if len(sides) > 1 else cases[0]
    return walk.multiple.conclude(infer.linear(found.conclusion, posed, *cases))


def _inner_anchors(line: Line, f: Expr, slope: Expr) -> list[Expr]:
    """Stationary points, and simple points at which the function vanishes."""
    name, found = line.name, list[Expr]()
    guesses = [al.ZERO, al.ONE, *(t.Var(other) for other in line.goal.variables if other != name)]
    with suppress(Unsupported):
        found += roots(slope, name)
        for part in inner_parts(f, name):
            if isinstance(part, Op) and part.name in ("log", "exp"):
                guesses += roots(part.args[0] - int(part.name == "log"), name)
    for guess in dict.fromkeys(guesses):
        with suppress(Unsupported):
            if line.base.simplify(t.substitute(slope, {name: guess})) == al.ZERO:
                found.append(guess)
    ends = {al.cancel(end) for side in (1, -1) for end in line.ends(side)}
    return [each for each in dict.fromkeys(map(al.cancel, found)) if each not in ends]


def _from_inside(line: Line, f: Expr, slope: Expr, anchor: Expr) -> Iterator[Reduction]:
    value, needed = line.value(f, anchor)
    needed = defined(line.base, anchor) + needed
    for at_anchor, of_slope in _strictness(line.goal):
        subgoals = [*needed, line.base.showing(compare(value, at_anchor, 0))]
        if of_slope == ">":
            subgoals.append(line.goal.showing(compare(line.variable, "!=", anchor)))
        sides = {
            side: _away(line, f, slope, anchor, side, of_slope)
            for side in (1, -1)
            if not line.goal.facts.holds(compare(side * (line.variable - anchor), "<=", 0))
        }
        if sides:
            start = Anchor(anchor, at_anchor, tuple(subgoals))
            proof = partial(_proof, line, f, start, of_slope, sides)
            reason = "since {} is least at {}, by the sign of its derivative"
            mentions = f, compare(line.variable, "==", anchor)
            yield Reduction(reason, mentions, sum(sides.values(), start.subgoals), proof=proof)


def turning_point(goal: Goal, context: Context) -> Iterator[Reduction]:
    """Cases on whether a stationary point is in range, since each may need its own anchor."""
    for name in goal.variables if context.depth and len(goal.variables) > 1 else ():
        if is_smooth_kind(goal.inequality[0], name):
            points = list(roots(derivative(core(goal, goal.inequality[0], True), name), name))
            for point, bound in product(points, goal.facts.bounds(name)):
                inside = compare(bound.value, "<=", point)
                settled = any(map(goal.facts.holds, (inside, t.negate(inside))))
                if not settled and goal.facts.defines(point):
                    yield split(goal.without("turning_point"), inside)
