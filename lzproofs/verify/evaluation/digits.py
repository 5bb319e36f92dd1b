"""A ball as a nearby rational, for steering, or as digits that are all true, for showing."""

from flint import arb, ctx, fmpq

from lzproofs.verify.kernel.balls.numbers import HUGE, ZERO, TooCostly, Value


def midpoint(x: Value) -> fmpq:
    """A rational at or near x, for steering."""
    if type(x) is fmpq:
        return x
    if not abs(x) < HUGE:
        raise TooCostly
    return ZERO if abs(x.mid()) < 1 / HUGE else x.mid().fmpq()


def show(x: Value, digits: int = 6) -> str:
    """A short rational exactly; else the digits that the whole ball shares, or else its ends."""
    if type(x) is fmpq and x.height_bits() <= 64:
        return str(x)
    with ctx.workprec(4 * digits + 64):
        if not (ball := arb(x)).is_finite():
            return "a number that could not be bounded"
        low, high = ball.lower(), ball.upper()
        for count in range(digits, min(digits, 3) - 1, -1):
            if (text := low.str(count, radius=False)) == high.str(count, radius=False):
                return f"≈ {text}"
        # Rounding to three digits moves a number by less than 1/128 of itself.
        ends = (low - abs(low) / 128).lower(), (high + abs(high) / 128).upper()
        return "between {} and {}".format(*(end.str(3, radius=False) for end in ends))
