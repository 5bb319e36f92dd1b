"""Integrals and derivatives at a point, in ball arithmetic.

Each half of an integral is moved to [0, 1], with its end at 0, and is cut until each piece has a
close Taylor model. At an infinite or singular end, s = 1/(k + θ) turns what is left into a series
in k, for θ in [0, 1].
"""

from contextlib import suppress

from flint import arb, arb_series, ctx, fmpq

from lzproofs.verify.kernel.balls import numbers
from lzproofs.verify.kernel.balls.computer import Values, _Tie
from lzproofs.verify.kernel.balls.envelopes import UNIT, tail
from lzproofs.verify.kernel.balls.jets import Jet, Jets
from lzproofs.verify.kernel.balls.numbers import TooCostly, Undefined, Unsettled, Value
from lzproofs.verify.kernel.theorems import Refused, require
from lzproofs.verify.language import tree as t
from lzproofs.verify.theories.arrays import number
from lzproofs.verify.theories.calculus import at, slope
from lzproofs.verify.theories.computing import BINDERS, TypedComputer

S, THETA, A, B = (t.Var(f"quadrature {name}") for name in "sθab")  # No name in a proof has a space.
ORDER, DIGITS = 12, {128: 22, 512: 50}  # The bits that are sought, at each precision.


class _Integrand(Jets):
    """A function of s. Where a Taylor series is asked for, it must be smooth on the whole ball."""

    def __init__(self, computer: TypedComputer, values: Values, s: arb, length: int = 0) -> None:
        self.computer, self.there, self.integers = computer, values | {S.name: s}, set()
        self.values = {S.name: arb_series([s, 1], prec=length) if length else s}

    def of(self, node: t.Expr) -> Jet:
        if S.name not in t.free_variables(node):
            return number(self.computer.function(node)(self.there))
        if not isinstance(node, t.If):
            return super().of(node)
        try:
            taken = self.computer.function(node.condition)(self.there)
        except _Tie:
            if not isinstance(self.values[S.name], arb_series):
                with suppress(Undefined):  # It may not be the branch that is taken.
                    return arb(self.of(node.then)).union(arb(self.of(node.otherwise)))
            raise Unsettled from None
        return self.of(node.then if taken else node.otherwise)


def _estimate(computer: TypedComputer, term: t.Expr, values: Values, low: fmpq, high: fmpq) -> arb:
    """The integral over one piece. It is not finite if no way to enclose it applies."""
    centre, radius = arb((low + high) / 2), (high - low) / 2
    ball = centre + arb(0, radius)
    with suppress(Unsettled):
        jets = (_Integrand(computer, values, s, ORDER + 1).of(term) for s in (ball, centre))
        wide, middle = (arb_series(each, prec=ORDER + 1) for each in jets)
        even = [*(middle[k] for k in range(0, ORDER, 2)), wide[ORDER]]
        if wide.prec > ORDER and middle.prec > ORDER:
            return sum(2 * c * radius ** (2 * k + 1) / (2 * k + 1) for k, c in enumerate(even))
    with suppress(Unsettled):
        return arb(_Integrand(computer, values, ball).of(term)) * 2 * radius
    if low == 0 and 16 * high <= 1:
        series = t.substitute(term, {S.name: 1 / (S + THETA)}) / (S + THETA) ** 2
        fixed = _Integrand(computer, values | {THETA.name: UNIT}, arb(1 / high))
        with suppress(Unsettled):
            return arb(tail(series, S.name, int(high.q), True, fixed.of))
    return arb.nan()


def _area(computer: TypedComputer, term: t.Expr, values: Values, low: fmpq, high: fmpq) -> arb:
    computer.spend(ORDER)
    found, bits = _estimate(computer, term, values, low, high), DIGITS[ctx.prec]
    if found.is_finite() and found.rad() < (1 + abs(found.mid())) / 2**bits:
        return found
    if (high - low) * 4**bits < 1:
        if found.is_finite():
            return found
        raise Unsettled
    middle = (low + high) / 2
    return _area(computer, term, values, low, middle) + _area(computer, term, values, middle, high)


def integral(computer: TypedComputer, node: t.Binder, values: Values) -> Value:
    require(len(node.args) == 2, "a binder is malformed")
    if S.name in t.free_variables(node.body):
        raise Unsettled  # It is within another integral, whose s, a and b it would overwrite.
    if ctx.prec not in DIGITS:
        raise TooCostly
    ends = zip((A, B), node.args[: 2 - (node.args[1] == t.INFINITY)], strict=False)
    values = values | {x.name: number(computer.function(end)(values)) for x, end in ends}
    if node.args[1] == t.INFINITY:
        halves = [at(node, A + S), at(node, A + 1 / S) / S**2]
    elif numbers.sign(computer.apply("-", values[B.name], values[A.name])):
        halves = [at(node, u + (v - u) * S / 2) * (B - A) / 2 for u, v in ((A, B), (B, A))]
    else:
        return numbers.ZERO
    before, ctx.cap = ctx.cap, ORDER + 1
    try:
        return sum(_area(computer, each, values, fmpq(0), fmpq(1)) for each in halves)
    finally:
        ctx.cap = before


def derivative(computer: TypedComputer, node: t.Binder, values: Values) -> Value:
    require(len(node.args) == 1, "a binder is malformed")
    there = values | {node.index: number(computer.function(node.args[0])(values))}
    computer.function(node.body)(there)
    with suppress(Undefined, Refused):  # The chain rule may fail where a derivative exists.
        return computer.function(slope(node.body, node.index))(there)
    raise Unsettled


BINDERS.update(integral=integral, diff=derivative)
