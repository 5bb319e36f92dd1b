"""The domain of a statement, as a place to pick points from.

Variables are chosen one after another. A hypothesis that can be solved for its last variable
becomes a bound on that variable, or fixes it, so that most points meet the hypotheses and some lie
exactly on their boundary. This only steers: every point is tested against the hypotheses later.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from flint import arb, fmpq

from lzproofs.verify.evaluation import Evaluator, Point, Undefined, Unsettled, Value
from lzproofs.verify.evaluation.digits import midpoint
from lzproofs.verify.evaluation.evaluator import QUICK
from lzproofs.verify.kernel.balls.numbers import fraction, rational
from lzproofs.verify.language import Statement
from lzproofs.verify.language import tree as t

BOUND_WORK = 2000
MAX_LOG = 20_000.0  # the largest magnitudes tried are about 10^±8685


@dataclass(frozen=True)
class Leeway:
    """The values left to one variable. None stands for no bound."""

    name: str
    integer: bool
    low: fmpq | None = None
    high: fmpq | None = None
    excluded: tuple[fmpq, ...] = ()  # open ends

    def __contains__(self, x: fmpq) -> bool:
        inside = (self.low is None or x >= self.low) and (self.high is None or x <= self.high)
        return inside and x not in self.excluded and (x.q == 1 or not self.integer)

    def rounded(self, x: fmpq) -> fmpq:
        return fmpq((x + fmpq(1, 2)).floor()) if self.integer else x

    def decode(self, u: float) -> fmpq:
        """Map the real line onto the interval, on a logarithmic scale towards each end."""
        if self.low is not None and self.high is not None:
            near, far = (self.low, self.high) if u < 0 else (self.high, self.low)
            share = exponential(-abs(u) - math.log1p(math.exp(-abs(u))))
            return self.rounded(near + (far - near) * share)
        if self.low is not None:
            return self.rounded(self.low + exponential(u))
        if self.high is not None:
            return self.rounded(self.high - exponential(u))
        return self.rounded(exponential(u) - exponential(-u))

    def encode(self, x: fmpq) -> float:
        """The inverse of `decode`; an end itself is moved just inside."""
        gaps = [abs(x - end) for end in (self.low, self.high) if end is not None]
        logs = [float(arb(gap).log()) if gap else -1.0 if self.integer else -12.0 for gap in gaps]
        if not logs:
            return float((arb(x) / 2).asinh())
        return logs[0] - sum(logs[1:])


Chooser = Callable[[Leeway, Point], fmpq]


def exponential(u: float) -> fmpq:
    """About e^u, as a rational, also beyond the range of a double."""
    doublings, rest = divmod(max(-MAX_LOG, min(u, MAX_LOG)), math.log(2))
    return fmpq(int(math.exp(rest) * 2**52)) * fmpq(2) ** (int(doublings) - 52)


def occurrences(node: t.Node, name: str) -> int:
    return sum(isinstance(part, t.Var) and part.name == name for part in t.walk(node))


def _degree(node: t.Expr, name: str) -> int:
    """In this variable; anything above 1 stands for "not linear"."""
    match node:
        case t.Op("+" | "-" | "neg", args):
            return max(_degree(arg, name) for arg in args)
        case t.Op("*", (left, right)):
            return _degree(left, name) + _degree(right, name)
        case t.Op("/", (left, right)):
            return _degree(left, name) + 2 * _degree(right, name)
    return 1 if node == t.Var(name) else 2 * (name in t.free_variables(node))


def isolate(name: str, left: t.Expr, right: t.Expr) -> t.Expr | None:
    """A value of the variable that makes the sides equal, if it occurs once or linearly."""
    if occurrences(gap := left - right, name) != 1:
        if _degree(gap, name) != 1:
            return None
        at_zero, at_one = (t.substitute(gap, {name: x}) for x in (0, 1))
        return at_zero / (at_zero - at_one)
    if occurrences(right, name):
        left, right = right, left
    while isinstance(left, t.Op):
        operation = left.name
        first = bool(occurrences(left.args[0], name))
        inner, other = left.args[0 if first else 1], left.args[-1 if first else 0]
        inverses = {
            "+": right - other,
            "-": right + other if first else other - right,
            "*": right / other,
            "/": right * other if first else other / right,
            "^": right ** (1 / other) if first else t.op("log", right) / t.op("log", other),
            "neg": -right,
            "sqrt": right**2,
            "log": t.op("exp", right),
            "exp": t.op("log", right),
        }
        if operation not in inverses:
            return None
        left, right = inner, inverses[operation]
    return right if isinstance(left, t.Var) else None


@dataclass(frozen=True)
class _Bound:
    hypothesis: t.Compare
    edge: t.Expr
    relation: str | None  # of the variable to the edge, if the hypothesis states it outright


class Space:
    def __init__(self, statement: Statement, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        self.variables: list[t.Variable] = []
        self._bounds: dict[str, list[_Bound]] = {}
        self._fixed: dict[str, Leeway] = {}  # those that don't depend on other variables
        waiting = list(statement.variables)
        left = [h for h in statement.hypotheses if isinstance(h, t.Compare) and h.relation != "!="]
        while waiting:  # Place the last variable first: the one that most hypotheses can bound.
            last = max(reversed(waiting), key=lambda variable: _merit(variable, left))
            waiting.remove(last)
            self.variables.insert(0, last)
            self._bounds[last.name] = [b for h in left if (b := _bound(last.name, h))]
            left = [h for h in left if not occurrences(h, last.name)]

    def build(self, choose: Chooser) -> Point | None:
        """A point, with each free variable chosen from the interval that is left to it."""
        point: dict[str, Any] = {}
        try:
            for variable in self.variables:
                value = self._determined(variable.name, point)
                if value is None:
                    interval = self._interval(variable, point)
                    if (value := choose(interval, point)) not in interval:
                        return None
                elif variable.integer and (isinstance(value, t.Expr) or value.q != 1):
                    return None
                point[variable.name] = value
        except (Undefined, Unsettled):
            return None
        return point

    def near(self, point: Point) -> Point | None:
        """The point, moved as little as the bounds and equations require."""

        def clamp(interval: Leeway, _: Point) -> fmpq:
            x = interval.rounded(self.rational(point.get(interval.name, 0)))
            x = x if interval.low is None else max(x, interval.low)
            return x if interval.high is None else min(x, interval.high)

        return self.build(clamp)

    def rational(self, value: Any) -> fmpq:
        """A variable's value, or a rational close to it; 0 if it is too large to write out."""
        try:
            return self.evaluator.at({"x": value}, lambda values: midpoint(values["x"]))
        except Unsettled:
            return fmpq(0)

    def _edge(self, bound: _Bound, point: Point) -> Value:
        return self.evaluator.at(point, self.evaluator.function(bound.edge), QUICK, BOUND_WORK)

    def _determined(self, name: str, point: Point) -> fmpq | t.Expr | None:
        for bound in self._bounds[name]:
            if bound.hypothesis.relation == "==":
                value = self._edge(bound, point)
                return value if type(value) is fmpq else t.substitute(bound.edge, as_trees(point))
        return None

    def _interval(self, variable: t.Variable, point: Point) -> Leeway:
        name = variable.name
        if name in self._fixed:
            return self._fixed[name]
        lows: list[fmpq] = []
        highs: list[fmpq] = []
        excluded: list[fmpq] = []
        for bound in self._bounds[name]:
            try:
                edge = self._edge(bound, point)
                below = self._is_below(name, bound, midpoint(edge), point)
                x = (
                    edge
                    if type(edge) is fmpq
                    else midpoint(edge.lower() if below else edge.upper())
                )
            except (Undefined, Unsettled):
                continue
            strict = bound.hypothesis.relation in ("<", ">") and type(edge) is fmpq
            if variable.integer:
                whole = x.floor() if below else x.ceil()
                x = fmpq(whole + (strict and whole == x) * (-1 if below else 1))
            elif strict:
                excluded.append(x)
            (highs if below else lows).append(x)
        low, high = max(lows, default=None), min(highs, default=None)
        interval = Leeway(name, variable.integer, low, high, tuple(excluded))
        if not any(t.free_variables(bound.edge) for bound in self._bounds[name]):
            self._fixed[name] = interval
        return interval

    def _is_below(self, name: str, bound: _Bound, edge: fmpq, point: Point) -> bool:
        if bound.relation:
            return bound.relation.startswith("<")
        above = {**point, name: edge + (abs(edge) or 1) / fmpq(2**20)}
        test = self.evaluator.function(bound.hypothesis)
        return not self.evaluator.at(above, test, QUICK, BOUND_WORK)

    def is_forced(self, name: str) -> bool:
        """Whether the variables before this one leave it a single value."""
        equations = (b.hypothesis for b in self._bounds[name] if b.hypothesis.relation == "==")
        if any(_degree(each.left - each.right, name) == 1 for each in equations):
            return True
        interval = self._fixed.get(name)
        return interval is not None and interval.low is not None and interval.low == interval.high

    def everything(self, limit: int) -> list[Point] | None:
        """A list that certainly holds the whole domain, if there is one of at most this length."""
        points: list[Point] = [{}]
        for variable in self.variables:
            longer: list[Point] = []
            for point in points:
                values = self._all_values(variable, point)
                if values is None or values.stop - values.start + len(longer) > limit:
                    return None
                longer += [{**point, variable.name: fmpq(value)} for value in values]
            points = longer
        return points

    def _all_values(self, variable: t.Variable, point: Point) -> range | None:
        if not variable.integer:
            return None
        try:
            lows, highs = (
                list(self._ends(variable, point, ">")),
                list(self._ends(variable, point, "<")),
            )
        except (Undefined, Unsettled):
            return None
        return range(max(lows), min(highs) + 1) if lows and highs else None

    def _ends(self, variable: t.Variable, point: Point, side: str) -> Iterator[int]:
        """The outright bounds on one side, rounded outwards."""
        for bound in self._bounds[variable.name]:
            if bound.relation in (side, side + "=", "=="):
                edge = arb(self._edge(bound, point))
                outer = edge.upper() if side == "<" else edge.lower()
                if not abs(outer) < 2**40:
                    raise Unsettled
                yield int(midpoint(outer).ceil() if side == "<" else midpoint(outer).floor())


def as_value(constant: t.Expr) -> fmpq | t.Expr:
    return rational(constant.value) if isinstance(constant, t.Num) else constant


def as_trees(point: Point) -> dict[str, t.Expr]:
    return {name: x if isinstance(x, t.Expr) else t.Num(fraction(x)) for name, x in point.items()}


def _bound(name: str, hypothesis: t.Compare) -> _Bound | None:
    edge = isolate(name, hypothesis.left, hypothesis.right)
    if edge is None or any(isinstance(node, t.Call) for node in t.walk(hypothesis)):
        return None  # A call may need variables that have not been chosen yet.
    if occurrences(hypothesis, name) > 1:
        return _Bound(hypothesis, edge, None)
    sides = {
        hypothesis.left: hypothesis.relation,
        hypothesis.right: t.MIRRORED[hypothesis.relation],
    }
    return _Bound(hypothesis, edge, sides.get(t.Var(name)))


def _merit(variable: t.Variable, hypotheses: list[t.Compare]) -> tuple[int, int]:
    """Whether it solves an equation, and then how few hypotheses are lost by placing it last."""
    own = [(h, _bound(variable.name, h)) for h in hypotheses if occurrences(h, variable.name)]
    solves = any(h.relation == "==" and bound for h, bound in own)
    return solves * (2 - variable.integer), -sum(bound is None for _, bound in own)
