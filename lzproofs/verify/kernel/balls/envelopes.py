"""A proved enclosure of the tail of an infinite sum or product, or a proof that it diverges.

For every integer x ≥ N, a term is written as C · exp(d·x log x + c·x + a·log x + b·log log x),
where C, d, c, a and b lie in balls. The tail is then compared with a geometric series or with an
integral.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from flint import arb, fmpq

from lzproofs.verify.kernel.balls import numbers
from lzproofs.verify.kernel.balls.numbers import Undefined, Unsettled, Value
from lzproofs.verify.language import tree as t

Evaluate = Callable[[t.Expr], Value]  # an expression's value with the index at `start`
Rates = tuple[Value, ...]  # d, c, a, b


def _rates(*rates: int) -> Rates:
    return tuple(map(fmpq, rates))


CONSTANT = _rates(0, 0, 0, 0)
SCALES = (_rates(0, 0, 1, 1), _rates(0, 0, 1, 0), _rates(0, 0, 0, 1))  # x log x, x, log x
HARMONIC = _rates(0, 0, -1, -1)  # 1/(x log x), whose sum just diverges
UNIT = arb(0.5, 0.5)


@dataclass(frozen=True)
class Envelope:
    factor: Value
    rates: Rates = CONSTANT

    def __mul__(self, other: "Envelope") -> "Envelope":
        rates = tuple(r + s for r, s in zip(self.rates, other.rates, strict=True))
        return Envelope(numbers.multiply(self.factor, other.factor), rates)

    def __pow__(self, exponent: Value) -> "Envelope":
        rates = tuple(numbers.multiply(rate, exponent) for rate in self.rates)
        return Envelope(numbers.power(self.factor, exponent), rates)


def tail(term: t.Expr, index: str, start: int, is_sum: bool, value: Evaluate) -> Value:
    """Σ term, or else Π (1 + term), over index ≥ start. `start` is at least 16."""
    envelopes = _Envelopes(index, start, value)
    try:
        envelope, magnitude = envelopes.of(term), envelopes.of(_unsigned(term))
    except Undefined:
        raise Unsettled from None  # It is for the terms themselves to show that.
    if is_sum and (_at_least(envelope, HARMONIC) or _at_least(magnitude, CONSTANT)):
        raise Undefined("a series diverges")
    if envelope.factor == 0:
        return numbers.ZERO if is_sum else numbers.ONE
    if is_sum:
        return envelopes.total(envelope)
    size = abs(envelopes.bounded(envelope))
    if not 2 * size < 1 or _at_least(envelope, HARMONIC):
        raise Unsettled
    # log(1 + u) / u lies within |u| of 1.
    return (envelopes.total(envelope) * (1 + arb(0, arb(size).abs_upper()))).exp()


def less_one(factor: t.Expr) -> t.Expr:
    """factor - 1, written without cancellation where its form allows."""
    match factor:
        case t.Op("+" | "-" as sign, (t.Num(1), rest)):
            return rest if sign == "+" else -rest
    return factor - 1


def _unsigned(term: t.Expr) -> t.Expr:
    """The term up to its sign, without factors such as (-1)^k."""
    match term:
        case t.Op("*" | "/" | "neg" as name, args):
            return t.op(name, *map(_unsigned, args))
        case t.Op("^", (base, power)):
            return t.op("abs", base) ** power
    return term


def _at_least(term: Envelope, rates: Rates) -> bool:
    """Whether the terms keep one sign, and fall no faster than these rates."""
    if not (term.factor > 0 or term.factor < 0):
        return False
    for rate, critical in zip(term.rates, rates, strict=True):
        if not rate == critical:  # noqa: SIM201 (for balls, this is not `!=`)
            return bool(rate > critical)
    return True


class _Envelopes:
    def __init__(self, index: str, start: int, value: Evaluate) -> None:
        self.index, self.start, self.value = index, arb(start), value
        log = self.start.log()
        self.scales = (self.start * log, self.start, log, log.log())

    def of(self, node: t.Expr) -> Envelope:
        if self.index not in t.free_variables(node):
            return Envelope(self.value(node))
        match node:
            case t.Var():
                return Envelope(numbers.ONE, SCALES[1])
            case t.Big("prod"):
                return self._product(node)
            case t.Op("^", (base, power)):
                return self._power(base, power)
            case t.Op("factorial", (n,)) if t.is_integer(n, {t.Var(self.index)}):
                # Stirling's formula, with Robbins's bounds on its error.
                error = Envelope(arb(1.05, 0.05))
                return self.of(t.op("sqrt", 2 * t.PI * n) * (n / t.E) ** n) * error
            case t.If(t.Compare(relation, left, right), then, otherwise):
                side = numbers.sign(self.of(left - right).factor)
                return self.of(then if numbers.RELATIONS[relation](side, 0) else otherwise)
            case t.Op(name, args):
                return self._apply(name, *map(self.of, args))
        raise Unsettled

    def _product(self, node: t.Big) -> Envelope:
        """A product that gains one factor with each step of the index, from its value at N."""
        index = t.Var(self.index)
        match node.high:
            case t.Op("+" | "-", (first, shift)) if first == index:
                fixed = [shift, node.low]
            case _:
                fixed = [node.low] if node.high == index else [index]
        free = (t.free_variables(node.body) - {node.index}).union(*map(t.free_variables, fixed))
        if self.index in free or not self.value(node.high - node.low) >= -1:
            raise Unsettled
        factor, so_far = t.substitute(node.body, {node.index: node.high}), self.value(node)
        excess = self.of(less_one(factor))
        if 2 * (size := abs(self.bounded(excess))) < 1:
            with suppress(Unsettled):  # If each logarithm is a/j, they sum to about a·log(x/N).
                near_one = 1 + arb(0, arb(size).abs_upper())
                a = self._in_units_of(excess, _rates(0, 0, -1, 0)) * near_one
                constant = (-a * (self.scales[2] + UNIT / self.start)).exp()
                return Envelope(so_far * constant, (numbers.ZERO, numbers.ZERO, a, numbers.ZERO))
        c = numbers.log(self.bounded(self.of(factor)))
        return Envelope(so_far * (-c * self.start).exp(), (numbers.ZERO, c, *CONSTANT[2:]))

    def _power(self, base: t.Expr, power: t.Expr) -> Envelope:
        x, y = self.of(base), self.of(power)
        if self.index not in t.free_variables(power):
            return x**y.factor
        if x.factor == 0 and y.factor > 0:
            return x
        if x.factor < 0 and t.is_integer(power, {t.Var(self.index)}):
            return Envelope(arb(0, 1)) * self._power(-base, power)
        if isinstance(power, t.Op) and power.name in ("+", "-"):  # This keeps the rates exact.
            return self.of(t.op("*" if power.name == "+" else "/", *(base**p for p in power.args)))
        return self._exp(self._log(x) * y)

    def _apply(self, name: str, x: Envelope, y: Envelope | None = None) -> Envelope:
        minus = Envelope(fmpq(-1))
        match name, y:
            case "+" | "-", Envelope():
                return self._add(x, y if name == "+" else y * minus)
            case "*" | "/", Envelope():
                return x * (y if name == "*" else y ** fmpq(-1))
            case "min" | "max", Envelope():
                below = numbers.sign(self._add(x, y * minus).factor) < 0
                return x if below == (name == "min") else y
            case "neg", _:
                return x * minus
            case "abs", _:
                return Envelope(abs(x.factor), x.rates)
            case "sqrt", _:
                return x ** fmpq(1, 2)
            case "log", _:
                return self._log(x)
            case "exp", _:
                return self._exp(x)
            case "floor" | "ceil", _:
                return self._add(x, Envelope(arb(0, 1)))
            case "sin" | "cos" | "atan", _:
                return Envelope(arb(0, 1.6))
        raise Unsettled

    def _peak(self, rates: Rates) -> arb:
        """An upper bound on the exponent for all x ≥ N, if it never rises."""
        d, c, a, b = (arb(rate).upper() for rate in rates)
        log = self.scales[2]
        # Each line bounds the derivative so far, in units of the next scale's derivative.
        slope = d * (log + 1) + c
        x_slope = slope * self.start + a
        if not (d <= 0 and slope <= 0 and x_slope <= 0 and x_slope * log + b <= 0):
            raise Unsettled
        return sum(rate * scale for rate, scale in zip((d, c, a, b), self.scales, strict=True))

    def bounded(self, x: Envelope) -> Value:
        """A ball that holds all the values."""
        if x.rates == CONSTANT:
            return x.factor
        return x.factor * UNIT * self._peak(x.rates).exp()

    def _in_units_of(self, x: Envelope, rates: Rates) -> Value:
        return self.bounded(x * Envelope(numbers.ONE, tuple(-rate for rate in rates)))

    def _add(self, x: Envelope, y: Envelope) -> Envelope:
        if x.factor == 0 or y.factor == 0:
            return y if x.factor == 0 else x
        for large, small in ((x, y), (y, x)):
            try:
                return Envelope(large.factor + self._in_units_of(small, large.rates), large.rates)
            except Unsettled:
                continue
        # Neither certainly dominates, so bound both by the larger rates.
        rates = tuple(arb(r).max(s).upper() for r, s in zip(x.rates, y.rates, strict=True))
        return Envelope(UNIT * x.factor + UNIT * y.factor, rates)

    def _log(self, x: Envelope) -> Envelope:
        total = Envelope(numbers.log(x.factor))
        for rate, scale in zip(x.rates[:3], SCALES, strict=True):
            total = self._add(total, Envelope(rate, scale))
        # 0 < log log x / log x ≤ its value at N, since N > e^e.
        rest = numbers.multiply(x.rates[3], UNIT * self.scales[3] / self.scales[2])
        return self._add(total, Envelope(rest, SCALES[2]))

    def _exp(self, x: Envelope) -> Envelope:
        for position, scale in enumerate(SCALES):
            if x.rates == scale:
                rates = (*CONSTANT[:position], x.factor, *CONSTANT[position + 1 :])
                return Envelope(numbers.ONE, rates)
        try:
            return Envelope(arb(self.bounded(x)).exp())
        except Unsettled:
            if not x.factor < 0:
                raise
        # A large negative exponent is at most -m log x, where 1/m bounds log x / |exponent|.
        ratio = self.bounded(Envelope(numbers.ONE, SCALES[2]) * x ** fmpq(-1))
        return Envelope(UNIT, (numbers.ZERO, numbers.ZERO, -1 / ratio.abs_upper(), numbers.ZERO))

    def total(self, term: Envelope) -> Value:
        d, c, a, b = (arb(rate).upper() for rate in term.rates)
        start, log = self.start, self.scales[2]
        first = self._peak(term.rates).exp()
        steepest = a + b.max(0) / log  # the term falls at least as fast as x to this power
        if (slope := d * (log + 1) + c) < 0:
            if (ratio := slope + steepest.max(0) / start) < 0:
                return term.factor * UNIT * first / (1 - ratio.exp())
            steepest += slope * start
        if steepest < -1:
            if term.rates[:2] == CONSTANT[:2] and term.rates[3] == 0:  # a pure power
                size = start ** arb(term.rates[2])
                return term.factor * size * (start / (-term.rates[2] - 1) + UNIT)
            return term.factor * UNIT * first * (start / (-steepest - 1) + 1)
        if term.rates[:3] == HARMONIC[:3] and b < -1:  # 1/x times a pure power of log x
            size = log ** arb(term.rates[3])
            return term.factor * size * (log / (-term.rates[3] - 1) + UNIT / start)
        if a <= -1 and b < -1 and slope <= 0:
            return term.factor * UNIT * (first + first * start * log / (-b - 1))
        raise Unsettled
