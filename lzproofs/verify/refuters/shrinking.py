"""From any counterexample to a simple one. Each step is confirmed, so the last one is too."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice
from math import ceil, floor

from flint import fmpq

from lzproofs.verify.evaluation import Point
from lzproofs.verify.kernel.balls.numbers import fraction, rational
from lzproofs.verify.refuters.constants import rounded
from lzproofs.verify.refuters.probe import Finding, Probe
from lzproofs.verify.refuters.sampling import SMALL
from lzproofs.verify.refuters.space import Space

PASSES = 3
INTEGER_GUESSES = 40  # Bisection does the rest.
MAX_DENOMINATOR = 200
MAX_BISECTIONS = 200


def shrink(finding: Finding, space: Space, probe: Probe) -> Finding:
    """The simplest finding of the same kind that is reached before the evaluator's deadline."""

    def move(changes: Point) -> bool:
        nonlocal finding
        point = space.near({**finding.point, **changes})
        if point is None or _complexity(point) >= _complexity(finding.point):
            return False
        if (found := probe.fails(point)) and bool(found.undefined) == bool(finding.undefined):
            finding = found
            return True
        return False

    for _ in range(PASSES):
        before = finding
        values = {name: fraction(space.rational(x)) for name, x in finding.point.items()}
        for digits in range(1, 5):  # Variables that depend on each other must move together.
            if move({name: rational(rounded(x, digits)) for name, x in values.items()}):
                break
        for variable in space.variables:
            name = variable.name
            x = fraction(space.rational(finding.point[name]))
            candidates = islice(_simpler(x), INTEGER_GUESSES if variable.integer else None)
            any(move({name: rational(simpler)}) for simpler in candidates)
            if any(type(value) is not fmpq for value in finding.point.values()):
                for denominator in range(1, MAX_DENOMINATOR):  # One may make the others rational.
                    move({name: fmpq(round(x * denominator), denominator)})
            if variable.integer and type(finding.point[name]) is fmpq:
                good = fmpq(0)
                for _ in range(MAX_BISECTIONS):
                    if abs(finding.point[name] - good) <= 1:
                        break
                    middle = fmpq(((good + finding.point[name]) / 2).floor())
                    good = good if move({name: middle}) else middle
        if finding is before:
            break
    return finding


def _complexity(point: Point) -> tuple[int, int]:
    """Irrational values count most; then the sizes of numerators and denominators."""
    size = 1
    for x in point.values():
        size *= int(abs(x.p) + x.q) if type(x) is fmpq else 1
    return sum(type(x) is not fmpq for x in point.values()), size


def _simpler(x: Fraction) -> Iterator[Fraction]:
    yield from map(fraction, SMALL)
    bits = abs(x.numerator).bit_length() - x.denominator.bit_length()
    if abs(bits) > 10:
        power = 1
        while power < abs(bits) * 0.3:
            yield Fraction(10) ** (power if bits > 0 else -power) * (1 if x > 0 else -1)
            power += 1 + power // 4
    for digits in range(1, 18):
        yield x.limit_denominator(3**digits)
        yield from (rounded(x, digits, direction) for direction in (floor, ceil))
        yield round(x) + rounded(x - round(x), digits)
