"""Interval arithmetic with infinite ends, rounded outwards.

An enclosure holds an expression's value at each point of a box where it is defined.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction

from flint import arb

from lzproofs.verify import language as t
from lzproofs.verify.kernel.balls.numbers import rational
from lzproofs.verify.language import Expr, Op

INF = arb.pos_inf()
NIL = arb(0)


def _down(x: arb) -> arb:
    return x.lower() if x.is_finite() else -INF


def _up(x: arb) -> arb:
    return x.upper() if x.is_finite() else INF


@dataclass(frozen=True, eq=False)
class Interval:
    low: arb
    high: arb

    @staticmethod
    def around(x: arb | Fraction | int) -> "Interval":
        ball = x if isinstance(x, arb) else arb(rational(x))
        return Interval(_down(ball), _up(ball))

    def __add__(self, other: "Interval") -> "Interval":
        return Interval(_down(self.low + other.low), _up(self.high + other.high))

    def __neg__(self) -> "Interval":
        return Interval(_down(-self.high), _up(-self.low))

    def __sub__(self, other: "Interval") -> "Interval":
        return self + -other

    def __mul__(self, other: "Interval") -> "Interval":
        corners = [_times(x, y) for x in (self.low, self.high) for y in (other.low, other.high)]
        return Interval(min(low for low, _ in corners), max(high for _, high in corners))

    def __truediv__(self, other: "Interval") -> "Interval":
        return self * other.inverse()

    def __and__(self, other: "Interval") -> "Interval":
        return Interval(max(self.low, other.low), min(self.high, other.high))

    def __or__(self, other: "Interval") -> "Interval":
        return Interval(min(self.low, other.low), max(self.high, other.high))

    def __abs__(self) -> "Interval":
        if self.low >= 0 or self.high <= 0:
            return self if self.low >= 0 else -self
        return Interval(NIL, max((-self).high, self.high))

    def inverse(self) -> "Interval":
        if self.low >= 0:
            low = _down(1 / self.high) if self.high.is_finite() else NIL
            return Interval(max(low, NIL), _up(1 / self.low))
        return -(-self).inverse() if self.high <= 0 else LINE

    def rising(self, function: Callable[[arb], arb], image: "Interval") -> "Interval":
        """Under an increasing function whose values lie in `image`."""
        return Interval(_down(function(self.low)), _up(function(self.high))) & image

    def log(self) -> "Interval":
        return self.rising(arb.log, LINE)

    def exp(self) -> "Interval":
        """Large arguments are capped, which keeps every end's exponent modest."""
        low = min(self.low, HUGE) if self.low > -HUGE else -INF
        high = max(self.high, -HUGE) if self.high < HUGE else INF
        return Interval(low, high).rising(arb.exp, POSITIVE)

    def power(self, exponent: Fraction) -> "Interval":
        if exponent <= 0:
            return self.power(-exponent).inverse() if exponent else Interval.around(1)
        if exponent > 1000:
            size = (abs(self).log() * Interval.around(exponent)).exp()
            return size if self.low >= 0 else size | -size
        if exponent.denominator > 1:
            return self.rising(lambda x: x ** arb(rational(exponent)), POSITIVE)
        if exponent % 2:
            return self.rising(lambda x: x ** int(exponent), LINE)
        return abs(self).rising(lambda x: x ** int(exponent), POSITIVE)

    def ball(self) -> arb:
        return self.low.union(self.high)

    def signs(self) -> frozenset[int]:
        possible = {-1: self.low < 0, 0: self.low <= 0 <= self.high, 1: self.high > 0}
        return frozenset(sign for sign in possible if possible[sign])


def _times(x: arb, y: arb) -> tuple[arb, arb]:
    if x.is_zero() or y.is_zero():
        return NIL, NIL
    if x.is_finite() and y.is_finite():
        return _down(x * y), _up(x * y)
    return (INF, INF) if (x > 0) == (y > 0) else (-INF, -INF)


HUGE = arb(100_000)
LINE, POSITIVE, UNIT = Interval(-INF, INF), Interval(NIL, INF), Interval(arb(-1), arb(1))
Box = Mapping[str, Interval]

FUNCTIONS: dict[str, Callable[..., Interval]] = {
    "+": Interval.__add__,
    "-": Interval.__sub__,
    "*": Interval.__mul__,
    "/": Interval.__truediv__,
    "neg": Interval.__neg__,
    "abs": Interval.__abs__,
    "log": Interval.log,
    "exp": Interval.exp,
    "sqrt": lambda x: x.rising(arb.sqrt, POSITIVE),
    "floor": lambda x: x.rising(arb.floor, LINE),
    "ceil": lambda x: x.rising(arb.ceil, LINE),
    "atan": lambda x: x.rising(arb.atan, UNIT * Interval.around(arb.pi() / 2)),
    "sin": lambda x: Interval.around(x.ball().sin()) & UNIT,
    "cos": lambda x: Interval.around(x.ball().cos()) & UNIT,
    "min": lambda x, y: Interval(min(x.low, y.low), min(x.high, y.high)),
    "max": lambda x, y: Interval(max(x.low, y.low), max(x.high, y.high)),
    "factorial": lambda _: Interval(arb(1), INF),
    "binomial": lambda *_: POSITIVE,
    "^": lambda x, y: (y * x.log()).exp() if x.low >= 0 else LINE,
}


def enclose(node: Expr, box: Box) -> Interval:
    match node:
        case t.Num(value):
            return Interval.around(value)
        case t.Var(name):
            return box.get(name, LINE)
        case t.Const("pi" | "E" as name):
            return Interval.around(arb.pi() if name == "pi" else arb.const_e())
        case Op("^", (base, power)) if (exponent := t.constant_value(power)) is not None:
            return enclose(base, box).power(exponent)
        case Op(name, args):
            return FUNCTIONS[name](*(enclose(arg, box) for arg in args))
        case t.If(_, then, otherwise):
            return enclose(then, box) | enclose(otherwise, box)
    return LINE


ALLOWED = {"<": {-1}, "<=": {-1, 0}, "==": {0}, "!=": {-1, 1}, ">=": {0, 1}, ">": {1}}
"""The signs of left - right that meet each relation."""


def certain(formula: t.Formula, box: Box) -> bool:
    """Whether enclosures show the formula true wherever in the box it is defined."""
    if not isinstance(formula, t.Compare):
        return False
    return enclose(formula.left - formula.right, box).signs() <= ALLOWED[formula.relation]
