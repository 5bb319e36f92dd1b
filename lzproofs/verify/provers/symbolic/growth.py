"""Enclosures on a tail x >= start, as an interval times a scale e^(ax) x^b (log x)^c.

An enclosure is found only if the expression is smooth on the whole tail.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache

from flint import arb

from lzproofs.verify import language as t
from lzproofs.verify.kernel.intervals import (
    FUNCTIONS,
    INF,
    NIL,
    Interval,
    enclose,
    exactly,
)
from lzproofs.verify.language import Expr, Op
from lzproofs.verify.provers.symbolic import Unsupported
from lzproofs.verify.provers.symbolic.algebra import cancel

Scale = tuple[Fraction | int, ...]
CONSTANT, X, LOG = (0, 0, 0), (0, 1, 0), (0, 0, 1)
EARLIEST = 16
"""From here on, log(log(x))/log(x) falls."""


@dataclass(frozen=True)
class Growth:
    factor: Interval
    scale: Scale = CONSTANT


def _plus(a: Scale, b: Scale, times: Fraction | int = 1) -> Scale:
    return tuple(u + times * v for u, v in zip(a, b, strict=True))


class Tail:
    def __init__(self, start: Fraction) -> None:
        if start < EARLIEST:
            raise Unsupported
        self.start = Interval.around(start)
        self.log = self.start.log()
        self.of = cache(self._of)
        self._values = cache(self._range)

    def _range(self, scale: Scale) -> Interval:
        """The values that a scale takes on the tail."""
        if scale == CONSTANT:
            return Interval.around(1)
        if scale > CONSTANT:
            return self._values(_plus(CONSTANT, scale, -1)).inverse()
        a, b, c = map(Interval.around, scale)
        slope = a * self.start + b + Interval.around(max(scale[2], 0)) / self.log
        if not slope.high <= 0:  # This bounds x times the logarithmic derivative.
            raise Unsupported
        return Interval(NIL, (a * self.start + b * self.log + c * self.log.log()).exp().high)

    def _in(self, growth: Growth, scale: Scale) -> Interval:
        return growth.factor * self._values(_plus(growth.scale, scale, -1))

    def _add(self, *parts: Growth) -> Growth:
        parts = tuple(part for part in parts if part.factor.signs() != {0})
        scale = max((part.scale for part in parts), default=CONSTANT)
        return Growth(sum((self._in(part, scale) for part in parts), Interval.around(0)), scale)

    def _of(self, node: Expr) -> Growth:
        if not t.free_variables(node):
            return Growth(enclose(node, {}))
        if isinstance(node, t.Var):
            return Growth(Interval.around(1), X)
        if not isinstance(node, Op):
            raise Unsupported
        u = self.of(node.args[0])
        match node.name:
            case "+" | "-":
                return self._add(u, self.of(node.args[1] if node.name == "+" else -node.args[1]))
            case "neg":
                return Growth(-u.factor, u.scale)
            case "*" | "/":
                v = self.of(node.args[1])
                v = v if node.name == "*" else self._power(v, Fraction(-1))
                return Growth(u.factor * v.factor, _plus(u.scale, v.scale))
            case "sqrt":
                return self._power(u, Fraction(1, 2))
            case "^" if (power := t.constant_value(node.args[1])) is not None:
                return self._power(u, power)
            case "log" if u.factor.low > 0:
                if (
                    u.scale == CONSTANT
                    and (w := self.of(cancel(node.args[0] - 1))).scale < CONSTANT
                ):
                    slope = (u.factor | Interval.around(1)).inverse()  # the mean value theorem
                    return Growth(w.factor * slope, w.scale)
                a, b, c = map(Interval.around, u.scale)
                loglog = Interval(NIL, (self.log.log() / self.log).high)
                return self._add(Growth(u.factor.log()), Growth(a, X), Growth(b + c * loglog, LOG))
            case "exp":
                return self._exp(u)
            case "sin" | "cos" | "atan":
                return Growth(FUNCTIONS[node.name](self._in(u, CONSTANT)))
        raise Unsupported

    def separated(self, node: Expr, x: Expr) -> Expr:
        """With log(u) as b log(x) + log(u/x^b) where u grows like x^b, so that logs cancel."""
        node = t.rebuild(node, lambda child: self.separated(child, x))
        if isinstance(node, Op) and node.name == "log" and t.free_variables(node):
            a, b, c = self.of(argument := cancel(node.args[0])).scale
            if b and not a and not c:
                rest = cancel(argument / x**b)
                return b * t.op("log", x) + (0 if rest == t.expression(1) else t.op("log", rest))
        return node

    def _power(self, u: Growth, power: Fraction) -> Growth:
        whole = power.denominator == 1
        if not (u.factor.low > 0 or (whole and (power >= 0 or u.factor.high < 0))):
            raise Unsupported
        return Growth(u.factor.power(power), _plus(CONSTANT, u.scale, power))

    def _exp(self, u: Growth) -> Growth:
        if u.scale < LOG:
            return Growth(self._in(u, CONSTANT).exp())
        rate = self._in(u, X if u.scale >= X else LOG)
        end = rate.low if rate.low > 0 else rate.high
        if not end.is_finite():
            raise Unsupported
        one, exact = arb(1), rate.low == rate.high
        factor = Interval(one, one if exact else INF) if rate.low > 0 else Interval(NIL, one)
        scale = (exactly(end), 0, 0) if u.scale >= X else (0, exactly(end), 0)
        return Growth(Interval(one, one) if exact else factor, scale)
