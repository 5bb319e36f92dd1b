"""The kernel's ball arithmetic, with exact ties settled by SymPy. It only steers the search."""

from collections.abc import Callable, Iterable
from math import inf
from typing import Any, TypeVar

from flint import arb, ctx, fmpq

from lzproofs.verify.evaluation.digits import midpoint
from lzproofs.verify.kernel.balls import numbers
from lzproofs.verify.kernel.balls.computer import CAREFUL, Computer, Point, Values, precisions_for
from lzproofs.verify.kernel.balls.numbers import Imprecise, Undefined, Value
from lzproofs.verify.language import to_text
from lzproofs.verify.language import tree as t

R = TypeVar("R")

QUICK = (128, 512)  # precisions, in bits
TIE_BITS = 2048  # from here on, a ball that still holds an integer is tested symbolically
JUMPS_AT_INTEGERS = {"/", "^", "log", "sqrt", "floor", "ceil", "factorial", "binomial"}


class Evaluator(Computer):
    def at(
        self,
        point: Point,
        task: Callable[[Values], R],
        precisions: Iterable[int] = CAREFUL,
        work: float = inf,
    ) -> R:
        self._closed_forms = {name: x for name, x in point.items() if isinstance(x, t.Expr)}
        return super().at(point, task, precisions, work)

    def holds(self, formula: t.Formula, point: Point) -> bool:
        """Raises `Undefined` if it has no truth value, and `Unsettled` if we can't tell."""
        return self.at(point, self.function(formula), precisions_for(formula, point))

    def value(self, expression: t.Expr, point: Point, bits: int = 53) -> Value:
        """The value, to `bits` of relative accuracy if the precisions allow."""
        function = self.function(expression)

        def accurate(values: Values) -> Value:
            x = function(values)
            rough = type(x) is arb and x.rel_accuracy_bits() < bits
            if rough and ctx.prec < TIE_BITS:
                raise Imprecise
            return x

        return self.at(point, accurate)

    def exactly(self, expression: t.Expr, point: Point) -> Value:
        """The value: a rational if it is provably an integer, and else a ball that is narrow."""
        function = self.snapped(expression)

        def settled(values: Values) -> Value:
            x = function(values)
            if type(x) is arb and not x.rad() < 1e-100 * (1 + abs(x)) and ctx.prec < last:
                raise Imprecise
            return x

        precisions = [bits for bits in precisions_for(expression, point) if bits >= TIE_BITS]
        last = precisions[-1]
        return self.at(point, settled, precisions)

    def _compile(self, node: t.Node) -> Callable[[Values], Any]:
        """A function that jumps at integers gets exact arguments, and is named if undefined."""
        if not (isinstance(node, t.Op) and node.name in JUMPS_AT_INTEGERS):
            return super()._compile(node)
        apply, arguments = numbers.FUNCTIONS[node.name], list(map(self.snapped, node.args))

        def named(values: Values) -> Value:
            given = [each(values) for each in arguments]
            try:
                return apply(*given)
            except Undefined as error:
                raise Undefined(f"{to_text(node)} is undefined: {error}") from None

        return named

    def snapped(self, node: t.Expr, only_zero: bool = False) -> Callable[[Values], Value]:
        """Like `function`, but a value that is provably an integer comes out exact."""
        function = self._compile(node)
        if isinstance(node, t.Num):
            return function

        def snap(values: Values) -> Value:
            x = function(values)
            if type(x) is fmpq or ctx.prec < TIE_BITS or not (x.rad() < 1e-100 and abs(x) < 1e100):
                return x
            # Arb's own `unique_fmpz` aborts the process on a number as small as exp(-10^30).
            nearest = midpoint(x).round()
            if not x.contains(nearest) or (only_zero and nearest != 0):
                return x
            from lzproofs.verify.evaluation.ties import vanishes  # SymPy is slow to import.

            exact = {n: t.Num(numbers.fraction(v)) for n, v in values.items() if type(v) is fmpq}
            closed = t.substitute(node - int(nearest), self._closed_forms | exact)
            return fmpq(nearest) if vanishes(closed) else x

        return snap
