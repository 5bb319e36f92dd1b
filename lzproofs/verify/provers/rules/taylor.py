"""Inequalities in one variable, by bisection with Taylor models in ball arithmetic.

Where the function vanishes to order k at a known point, the k-th derivative decides its sign
nearby. Towards an infinite or singular end, its growth does.
"""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from flint import arb, arb_series

from lzproofs.verify import language as t
from lzproofs.verify.evaluation import Undefined, Unsettled
from lzproofs.verify.evaluation.taylor import Jets
from lzproofs.verify.kernel.intervals import (
    INF,
    LINE,
    Interval,
    certain,
    enclose,
    exactly,
    midpoint,
)
from lzproofs.verify.language import Expr, Op, compare
from lzproofs.verify.provers.goal import Context, Goal, Reduction
from lzproofs.verify.provers.rules.rewriting import core
from lzproofs.verify.provers.symbolic import Unsupported
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.provers.symbolic.calculus import derivative, inner_parts, roots
from lzproofs.verify.provers.symbolic.domain import is_smooth_kind
from lzproofs.verify.provers.symbolic.growth import EARLIEST
from lzproofs.verify.provers.tails import tail_sign

PIECES = (150, 1500)
FARTHEST = arb(2) ** 100
ORDER, MAX_CONTACT = 5, 8


def taylor(goal: Goal, context: Context) -> Iterator[Reduction]:
    gap, relation = goal.inequality
    if context.depth and len(goal.variables) == 1 and is_smooth_kind(gap, goal.variables[0]):
        function = core(goal, gap, relation == ">")
        cover = _Cover(goal, function)
        if pieces := cover.run(PIECES[context.depth > 2]):
            reason = f"by Taylor models in ball arithmetic, on {pieces} interval(s)"
            yield Reduction(reason, (), tuple(cover.points))


class _Cover:
    """Covers the variable's range with intervals on which the function is positive."""

    def __init__(self, goal: Goal, function: Expr) -> None:
        self.goal, self.function, (self.name,) = goal, function, goal.variables
        self.x, self.integer = t.Var(self.name), self.name in goal.facts.integers
        self.free = goal.under([], [])
        self.next_tail: dict[Expr, Fraction] = {}
        self.points: list[Goal] = []
        self.ends = [b.value for b in goal.facts.bounds(self.name) if not t.free_variables(b.value)]
        self.zeros: list[tuple[Interval, int, Expr]] = []
        guesses = [*self.ends, al.ZERO, al.ONE, t.expression(Fraction(1, 2))]
        for part in inner_parts(function, self.name):
            if isinstance(part, Op) and part.name == "log":
                guesses += [*roots(part, self.name), *roots(part - 1, self.name)]
        for guess in dict.fromkeys(map(al.cancel, guesses)):
            with suppress(Unsupported):
                if self.free.facts.defines(guess) and (order := self._contact(guess)):
                    self.zeros.append((enclose(guess, {}), order, guess))

    def _contact(self, point: Expr) -> int:
        """How many derivatives vanish exactly at the point, from the function itself on."""
        function = self.function
        if self._jet(enclose(point, {}).ball(), 1) is None:
            return 0
        for order in range(MAX_CONTACT):
            value = t.substitute(function, {self.name: point})
            if 0 not in enclose(value, {}).signs() or self.free.simplify(value) != al.ZERO:
                return order
            function = al.cancel(derivative(function, self.name))
        return MAX_CONTACT

    def _jet(self, ball: arb, length: int) -> list[arb] | None:
        """Taylor coefficients at every point of the ball; None unless it is smooth there."""
        try:
            series = Jets({}, self.name, arb_series([ball, 1], prec=length + 1)).of(self.function)
        except (Unsettled, Undefined):
            return None
        return [series[k] for k in range(length)] if isinstance(series, arb_series) else None

    def run(self, most: int) -> int:
        """The number of intervals used, or 0 if `most` don't suffice."""
        pending, done = [self.goal.facts.box.get(self.name, LINE)], 0
        for _ in range(most):
            self.goal.facts.session.seconds_left()
            span = pending.pop(0)
            if abs(span).low > FARTHEST or 0 < span.high - span.low < 1 / FARTHEST:
                return 0
            if self._settled(span):
                done += 1
            elif self.integer and span.low == span.high:
                self.points.append(self.goal.at(self.name, t.Num(exactly(span.low))))
            else:
                middle = midpoint(span, self.integer)
                if self._fails_at(middle):
                    return 0
                above = Interval((middle + int(self.integer)).lower(), span.high)
                pending += [Interval(span.low, middle), above]
            if not pending:
                return max(done, 1)
        return 0

    def _excluded(self, span: Interval) -> bool:
        return any(certain(t.negate(each), {self.name: span}) for each in self.goal.hypotheses)

    def _fails_at(self, point: arb) -> bool:
        span = Interval(point, point)
        return enclose(self.function, {self.name: span}).high < 0 and not self._excluded(span)

    def _settled(self, span: Interval) -> bool:
        if self._excluded(span) or enclose(self.function, {self.name: span}).low > 0:
            return True
        if not (span.low.is_finite() and span.high.is_finite()):
            side, start = (1, span.low) if span.high == INF else (-1, (-span).low)
            return start.is_finite() and self._tail(side * self.x, exactly(start)) > 0
        if self._by_model(span) or any(self._near_zero(span, *zero) for zero in self.zeros):
            return True
        return any(self._near_end(span, end) for end in self.ends)

    def _by_model(self, span: Interval) -> bool:
        ball = span.ball()
        centre, wide = self._jet(ball.mid(), ORDER), self._jet(ball, ORDER + 1)
        if centre is None or wide is None:
            return False
        step = span - Interval.around(ball.mid())
        terms = (
            Interval.around(c) * step.power(Fraction(k))
            for k, c in enumerate([*centre, wide[ORDER]])
        )
        return sum(terms, Interval.around(0)).low > 0

    def _near_zero(self, span: Interval, zero: Interval, order: int, point: Expr) -> bool:
        """By Lagrange's remainder, f(x) is (x - point)^order times a Taylor coefficient."""
        if (jet := self._jet((span | zero).ball(), order + 1)) is None:
            return False
        facts, coefficient = self.goal.facts, jet[order]
        if not (coefficient > 0 or (order % 2 and coefficient < 0)):
            return False
        needed = [compare(self.x, "!=", point)] if self.goal.inequality[1] == ">" else []
        if order % 2 and not (span.low >= zero.high if coefficient > 0 else span.high <= zero.low):
            needed.append(compare(self.x, ">=" if coefficient > 0 else "<=", point))
        return all(map(facts.holds, needed))

    def _near_end(self, span: Interval, end: Expr) -> bool:
        """Near a singular end, x = end ± 1/u for a large u."""
        distance = span - enclose(end, {})
        if distance.low > 0 or distance.high < 0 or self._jet(enclose(end, {}).ball(), 1):
            return False
        side = self.goal.facts.sign(self.x - end, strict=False)
        reach = abs(distance).inverse().low
        if (
            not side
            or not reach.is_finite()
            or self._tail(end + side / self.x, exactly(reach)) <= 0
        ):
            return False
        if not self.goal.facts.sign(self.x - end):
            self.points.append(self.goal.at(self.name, end))
        return True

    def _tail(self, place: Expr, start: Fraction) -> int:
        """Tails are costly, so each is tried only a few times, ever further out."""
        if start < self.next_tail.get(place, EARLIEST):
            return 0
        self.next_tail[place] = start * max(4, start // 16)
        function = t.substitute(self.function, {self.name: place})
        return tail_sign(function, self.name, start, self.free.facts)
