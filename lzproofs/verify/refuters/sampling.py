"""Where to look: edges and small values first, and then every scale at random."""

import math
from collections.abc import Iterator
from itertools import count, product
from random import Random

from flint import arb, fmpq

from lzproofs.verify.evaluation import Point
from lzproofs.verify.kernel.balls.numbers import rational
from lzproofs.verify.language import Statement
from lzproofs.verify.language import tree as t
from lzproofs.verify.refuters.space import Leeway, Space, exponential

SMALL = [fmpq(*pair) for pair in [(0, 1), (1, 1), (1, 2), (2, 1), (-1, 1), (3, 1), (4, 1), (1, 4)]]
SMALL += [fmpq(*pair) for pair in [(3, 4), (1, 3), (-1, 2), (3, 2), (-2, 1), (10, 1), (1, 10)]]
SHARES = [fmpq(1, 2), fmpq(1, 4), fmpq(3, 4), fmpq(1, 10), fmpq(9, 10), fmpq(99, 100), fmpq(1, 100)]


def simple_value(interval: Leeway, rank: int) -> fmpq:
    """The interval's simplest values in turn: its ends, small numbers, round shares of it."""
    low, high = interval.low, interval.high
    if interval.integer:
        if low is not None and high is not None and rank == 2 and high > low + 2:
            return high
        if low is not None:
            return low + rank - (high is not None and rank > 2)
        return high - rank if high is not None else fmpq((rank + 1) // 2 * (-1) ** (rank + 1))
    values = [end for end in (low, high) if end is not None] + SMALL
    if low is not None and high is not None:
        values += [low + (high - low) * share for share in SHARES]
    else:
        values += [low + x if low is not None else (high or 0) - x for x in SMALL]
    for position, x in enumerate(values):
        if x in interval and x not in values[:position] and (rank := rank - 1) < 0:
            return x
    return interval.decode((-1) ** rank * (rank + 1) / 7)


def simple_points(space: Space) -> Iterator[Point | None]:
    """Combinations of simple values without end, the simplest first."""
    names = [variable.name for variable in space.variables]
    for top in count():
        for ranks in _with_maximum(top, len(names)):
            rank = dict(zip(names, ranks, strict=True))
            yield space.build(lambda each, _, rank=rank: simple_value(each, rank[each.name]))  # type: ignore[misc]
        if not names:
            return


def _with_maximum(top: int, length: int) -> Iterator[tuple[int, ...]]:
    if not length:
        yield ()
    for first in range(length):  # the first position that holds the maximum
        yield from product(*[range(top)] * first, [top], *[range(top + 1)] * (length - first - 1))


class Sampler:
    def __init__(self, statement: Statement, space: Space, seed: int = 0) -> None:
        self.space, self.random = space, Random(seed)
        nodes = t.walk(t.And((statement.claim, *statement.hypotheses)))
        written = {node.value for node in nodes if isinstance(node, t.Num)}
        self.landmarks = [rational(value) for value in sorted(written | {0, 1})] + [fmpq(1, 2)]

    def point(self, spreads: tuple[float, ...]) -> Point | None:
        """A random point, whose magnitudes have logarithms of about one of these spreads."""
        spread = self.random.choice(spreads)

        def choose(interval: Leeway, chosen: Point) -> fmpq:
            for _ in range(4):
                if (x := interval.rounded(self._value(interval, chosen, spread))) in interval:
                    return x
            return interval.decode(self.random.gauss(0, 2))

        return self.space.build(choose)

    def bulk_point(self, largest: float) -> Point | None:
        """Large counts and uniform proportions: where a wrong exponent in a tail bound shows."""

        def choose(interval: Leeway, _: Point) -> fmpq:
            if interval.low is not None and interval.high is not None:
                share = fmpq(self.random.randrange(1, 1000), 1000)
                return interval.rounded(interval.low + (interval.high - interval.low) * share)
            if interval.integer:
                return interval.decode(math.log(largest) - self.random.expovariate(0.7))
            return interval.decode(self.random.gauss(0, 1))

        return self.space.build(choose)

    def _value(self, interval: Leeway, chosen: Point, spread: float) -> fmpq:
        random = self.random
        u, kind = random.gauss(0, spread), random.random()
        if kind < 0.15:
            return simple_value(interval, random.choice((0, 0, 1, 2, random.randrange(12))))
        if kind < 0.3:  # on or beside a diagonal, or a number that the statement mentions
            others = [x for x in chosen.values() if type(x) is fmpq]
            centre = random.choice(others if others and kind < 0.25 else self.landmarks)
            offset = random.choice((-1, 0, 1)) * exponential(-abs(u))
            return centre + (
                offset * (centre or 1) if not interval.integer else random.randint(-2, 2)
            )
        if kind < 0.45:
            return random.choice((-1, 1, 1)) * exponential(abs(u) if interval.integer else u)
        if kind < 0.52:  # where floors and ceilings jump
            power = random.choice((2, 2, 3, 10)) ** int(min(abs(u), 300))
            square = (exponential(abs(u) / 2).floor() + 1) ** 2
            return fmpq(random.choice((power, square)) + random.randint(-1, 1))
        if interval.low is None or interval.high is None:
            return interval.decode(abs(u) if interval.integer and interval.low is not None else u)
        if kind < 0.75:
            return interval.decode(random.gauss(0, 1.7))
        width = arb(interval.high - interval.low)
        if kind < 0.85 and width > 100:
            return interval.low + exponential(random.random() * float(width.log()))
        return interval.decode(u)
