"""Evidence for comparing a sum with an integral: by rectangles, or by Euler and Maclaurin."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import cast

from lzproofs.verify.kernel.terms import defined
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare
from lzproofs.verify.library import term_of
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.monotone import Curve
from lzproofs.verify.provers.derivation.schemas import schema
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.derivation.sequence_limits import (
    Posed,
    apply_termwise,
    by_expansion,
    every,
)

End = Callable[[Expr], Expr]
"""It gives a function's value at one end of the range."""


def beyond(term: Expr, side: int, bound: Expr) -> t.Compare:
    return compare(term, ">=" if side > 0 else "<=", bound)


def estimates(chain: Sequence[Expr], low: End, high: End) -> dict[int, tuple[Expr, Expr]]:
    """For each order, the bounds on the sum if that derivative is nonnegative.

    The chain has the primitive, the term, and the term's derivatives.
    """
    primitive, f, slope, _, third = chain[:5]
    area, rise = high(primitive) - low(primitive), high(slope) - low(slope)
    trapezium = area + (low(f) + high(f)) / 2
    return {
        1: (area + low(f), area + high(f)),
        2: (trapezium, trapezium + rise / 8),
        4: (trapezium + rise / 12 - (high(third) - low(third)) / 384, trapezium + rise / 12),
    }


@dataclass(frozen=True)
class Integrand:
    """At a point of the range, `regular` adds that f is smooth, that the primitive's derivative
    is f, and the sign of the derivative of f that is needed."""

    f: Expr
    primitive: Expr
    name: str
    regular: Posed

    def _at(self, function: Expr, point: Expr) -> Expr:
        return t.substitute(function, {self.name: point})

    def _curve(self, function: Expr) -> Curve:
        return Curve(
            function, self.name, lambda s, x: self.regular(s, x).theorems[len(s.theorems) :]
        )

    def _posed(self, scope: Scope, point: Expr, *functions: Expr) -> Scope:
        scope = self.regular(scope, point)
        for each in (self.f, self.primitive, *functions):
            scope = scope.knowing(scope.show(defined(self._at(each, point))))
        return scope

    def by_rectangles(self, scope: Scope, a: Expr, b: Expr, side: int, slope: int) -> Theorem:
        """The sum is on this side of the integral over the steps before, or after, its indices."""
        back, x = int(slope == side), t.Var(self.name)

        def step(outer: Scope, body: Formula, i: Expr) -> Theorem:
            low, high = (i - 1, i) if back else (i, i + 1)
            outer = self._posed(self._posed(outer, low), high)
            primitive = self._curve(self.primitive)

            def at_mean(inner: Scope, mean: Expr) -> Theorem:
                inner = self._posed(inner, mean)
                ends = (mean, i) if back else (i, mean)
                order = self._curve(self.f).compared(inner, *ends, ">=" if slope > 0 else "<=")
                relation = ">=" if side > 0 else "<="
                fact = f"u == s*w and w == 1 and s == y and z {relation} y implies z {relation} u"
                values = {"y": self._at(self.f, mean), "z": self._at(self.f, i), "w": high - low}
                change = primitive.at(high) - primitive.at(low)
                return schema(inner, fact, order, u=change, s=primitive.slope(mean), **values)

            return infer.linear(body, outer.choose(primitive.mean_value(outer, low, high), at_mean))

        lagging = self.name, -side * self._at(self.primitive, x - back)
        scope = self._posed(scope, a - back)
        return apply_termwise(
            scope, "sum-telescope-bound", step, f=(self.name, self.f), F=lagging, a=a, b=b, c=-side
        )

    def compared(
        self,
        scope: Scope,
        chain: Sequence[Expr],
        big: t.Big,
        order: int,
        sign: int,
        side: int,
        bound: Expr,
    ) -> Theorem:
        """The sum is on this side of its bound from `estimates`, where a derivative has a sign."""
        a, goal = big.low, beyond(big, side, bound)

        def up_to(high: Expr) -> Expr:
            ranges = estimates(chain, lambda g: self._at(g, a), lambda g: self._at(g, high))
            return ranges[order][sign != side]

        def finite(inner: Scope, claim: Formula, b: Expr) -> Theorem:
            used = chain[2 : order + 1]
            inner = self._posed(self._posed(inner, a, *used), b, *used)
            if order == 1:
                found = self._to_first_order(inner, a, b, sign, side)
            else:
                found = self._by_euler_maclaurin(inner, chain, a, b, order, sign)
            return infer.linear(claim, found, inner.show(defined(claim), found))

        if big.high != t.INFINITY:
            return finite(scope, goal, big.high)
        moving = -side * up_to(t.Var(self.name))
        scope = self._posed(scope, a, *chain[2 : order + 1])
        limit = by_expansion(scope, moving, self.name, -side * bound)
        found = apply_termwise(
            scope,
            "series-bound-limit",
            finite,
            limit,
            f=term_of(big),
            F=(self.name, moving),
            a=a,
            m=a,
            c=-side,
            s=-side * bound,
        )
        return infer.linear(goal, found)

    def _with_sum(self, scope: Scope, a: Expr, b: Expr) -> Theorem:
        f = self.name, self.f
        return apply_termwise(
            scope, "sum-equal", lambda s, body, i: self._posed(s, i).show(body), f=f, g=f, a=a, b=b
        )

    def _to_first_order(self, scope: Scope, a: Expr, b: Expr, sign: int, side: int) -> Theorem:
        """One end's term stays as it is, and the others are rectangles."""
        f, end = (self.name, self.f), a if sign == side else b
        low, high = (a + 1, b) if sign == side else (a, b - 1)
        middle = a if sign == side else b - 1
        split = scope.apply("sum-split", self._with_sum(scope, a, b), f=f, a=a, b=b, m=middle)
        single = scope.apply("sum-single", split, f=f, a=end)
        rest = self.by_rectangles(scope, low, high, side, sign)
        area = self._at(self.primitive, b) - self._at(self.primitive, a)
        relation = ">=" if side > 0 else "<="
        fact = f"s == x + y and x == u and y {relation} v implies s {relation} u + v"
        s, x, y = (
            t.Big("sum", self.f, self.name, *ends) for ends in ((a, b), (end, end), (low, high))
        )
        values = {"s": s, "x": x, "y": y, "u": self._at(self.f, end), "v": area}
        return schema(scope, fact, split, single, rest, **values)

    def _by_euler_maclaurin(
        self, scope: Scope, chain: Sequence[Expr], a: Expr, b: Expr, order: int, sign: int
    ) -> Theorem:
        def pointwise(inner: Scope, body: Formula, x: Expr) -> Theorem:
            inner = self._posed(inner, x)
            return inner.knowing(inner.show(defined(body))).show(body)

        ranges = estimates(chain, lambda g: self._at(g, a), lambda g: self._at(g, b))
        error = t.Big("sum", self.f, self.name, a, b) - ranges[2][0]
        rise = self._at(chain[2], b) - self._at(chain[2], a)
        found = apply_termwise(
            scope,
            "euler-maclaurin",
            pointwise,
            self._with_sum(scope, a, b),
            f=(self.name, self.f),
            F=(self.name, self.primitive),
            a=a,
            b=b,
            c=sign,
            r=error,
            d=rise,
        )
        part = cast(t.Implies, t.conjuncts(found.conclusion)[order == 4])
        return infer.tautology(part.conclusion, found, every(scope, part.premise, pointwise))
