"""Sums and products over a range of integers, however long.

The range is cut into aligned blocks of 2^k terms. A block is the combination of its halves (binary
splitting), or, if it is long and its terms are smooth, one Taylor model. Blocks are remembered, so
a product nested in a sum, or the same sum to another limit, costs a few look-ups.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

from flint import arb, ctx, fmpq

from lzproofs.verify.kernel.balls import numbers
from lzproofs.verify.kernel.balls.envelopes import less_one, tail
from lzproofs.verify.kernel.balls.jets import block_bound, block_sum
from lzproofs.verify.kernel.balls.numbers import TooCostly, Undefined, Unsettled, Value
from lzproofs.verify.language import tree as t

if TYPE_CHECKING:
    from lzproofs.verify.kernel.balls.computer import Computer, Values

MAX_REMEMBERED = 200_000  # blocks
MAX_INDEX_BITS = 200
MODEL_WORK = 16  # a Taylor model costs about as much as this many terms
SERIES_WORK = 10_000  # for one infinite sum; past it, the enclosure stays as wide as it is
SHORTEST_SKIP = 64  # terms


class Range:
    def __init__(
        self, node: t.Big, evaluator: "Computer", *parts: "Callable[[Values], Value]"
    ) -> None:
        self.node, self.evaluator = node, evaluator
        self.body, self.low, self.high = parts
        self.is_sum = node.kind == "sum"
        self.combine = numbers.FUNCTIONS["+" if self.is_sum else "*"]
        self.summand = node.body if self.is_sum else t.op("log", node.body)
        kinds = set(map(type, t.walk(node.body)))
        self.recursive = t.Call in kinds  # then it may depend on variables that it doesn't name
        self.smooth = not kinds & {t.Call, t.Big, t.Apply, t.Binder}
        # Factorials lose accuracy on wide balls, so their Taylor models pay only on long blocks.
        names = {part.name for part in t.walk(node.body) if isinstance(part, t.Op)}
        self.steep = bool(names & {"factorial", "binomial"})
        self.shortest_model = 256 if self.steep else 16
        self._parts: dict[t.Expr, t.Expr] = {}  # one copy of each, so that it is compiled once
        self.parameters = sorted(t.free_variables(node.body) - {node.index})
        # For each precision, the parameters last seen and the blocks that were computed for them.
        self._memory: dict[int, tuple[list[Value], dict[tuple[int, int], Value]]] = {}

    def __call__(self, values: "Values") -> Value:
        setting, known = [values[name] for name in self.parameters], self._memory.get(ctx.prec)
        if self.recursive or known is None or setting != known[0]:
            known = self._memory[ctx.prec] = setting, {}
        blocks, inner = known[1], dict(values)
        low = int(numbers.whole(self.low(values), "the start of a range"))
        if self.node.high == t.INFINITY:
            return self._infinite(low, inner, blocks)
        high = int(numbers.whole(self.high(values), "the end of a range"))
        return self._finite(low, high + 1, inner, blocks)

    def _finite(
        self, start: int, stop: int, values: "Values", blocks: dict[tuple[int, int], Value]
    ) -> Value:
        if (stop - start).bit_length() > MAX_INDEX_BITS or (
            not self.smooth and stop - start > self.evaluator.work
        ):
            raise TooCostly
        total = numbers.ZERO if self.is_sum else numbers.ONE
        peak = self._peak(start, stop, values) if self._may_skip(stop - start) else numbers.ZERO
        while start < stop:
            size = 1 << (stop - start).bit_length() - 1
            size = min(size, start & -start or size)
            total = self.combine(total, self._block(start, size, values, blocks, total + peak))
            start += size
        return numbers.capped(total)

    def _block(
        self,
        start: int,
        size: int,
        values: "Values",
        blocks: dict[tuple[int, int], Value],
        before: Value,
    ) -> Value:
        """The block's value. `before`, the total so far, tells what error is negligible."""
        value = blocks.get((start, size))
        if value is not None:
            return value
        if size == 1:
            value = self._term(start, values)
        elif self._may_skip(size):
            value = self._negligible(start, size, values, before)
        long = size >= self.shortest_model * ctx.prec // 128 * max(1, ctx.prec // 512)
        if value is None and self.smooth and long:
            value = self._modelled(start, size, values, before)
        if value is None:
            half = size // 2
            first = self._block(start, half, values, blocks, before)
            second = self._block(start + half, half, values, blocks, self.combine(before, first))
            value = numbers.capped(self.combine(first, second))
        # A block that was only bounded may not be negligible in the next sum that needs it.
        sharp = size == 1 or type(value) is fmpq or value.rel_accuracy_bits() > ctx.prec // 4
        if sharp and len(blocks) < MAX_REMEMBERED:
            blocks[start, size] = value
        return value

    def _term(self, index: int, values: "Values") -> Value:
        self.evaluator.spend(1)
        values[self.node.index] = fmpq(index)
        try:
            return self.body(values)
        except Undefined as error:
            raise Undefined(f"{error}, in the term {self.node.index} = {index}") from None

    def _may_skip(self, size: int) -> bool:
        """In a binomial sum and its like, all but about √n of the terms are negligible."""
        long = size >= SHORTEST_SKIP * ctx.prec // 128
        return long and self.steep and self.smooth and self.is_sum

    def _peak(self, start: int, stop: int, values: "Values") -> Value:
        """The size of the largest of a few terms."""
        indices = {start + (stop - 1 - start) * k // 4 for k in range(5)}
        return max(abs(arb(self._term(index, values))).mid() for index in sorted(indices))

    def _negligible(self, start: int, size: int, values: "Values", before: Value) -> arb | None:
        self.evaluator.spend(MODEL_WORK // 2)
        bound = block_bound(self.node.body, self.node.index, values, start, size)
        return arb(0, bound.upper()) if bound < abs(before) * arb(2) ** (-ctx.prec // 3) else None

    def _modelled(self, start: int, size: int, values: "Values", before: Value) -> Value | None:
        self.evaluator.spend(4 * MODEL_WORK if self.steep else MODEL_WORK)
        scale = abs(arb(before)) if self.is_sum else arb(1)
        total = block_sum(self.summand, self.node.index, values, start, size, scale)
        return total if total is None or self.is_sum else total.exp()

    def _infinite(self, low: int, values: "Values", blocks: dict[tuple[int, int], Value]) -> Value:
        """More and more terms, plus a proved enclosure of all the rest."""
        evaluator, index, found = self.evaluator, self.node.index, None
        term = self.node.body if self.is_sum else less_one(self.node.body)

        def at_stop(part: t.Expr) -> Value:
            function = evaluator.function(self._parts.setdefault(part, part))
            return function(values | {index: fmpq(stop)})

        allowed = evaluator.work
        given = evaluator.work = min(allowed, SERIES_WORK)
        for doublings in range(1, ctx.prec // 16 + 2):
            stop = max(low, 1) << 4 * doublings
            try:
                head = self._finite(low, stop, values, blocks)
                found = self.combine(head, tail(term, index, stop, self.is_sum, at_stop))
            except TooCostly:
                break
            except Unsettled:
                if doublings > 3:
                    break
                continue
            if arb(found).rel_accuracy_bits() > ctx.prec // 4:
                break
        evaluator.work = allowed - (given - max(evaluator.work, 0))
        if found is None:
            raise TooCostly
        return found
