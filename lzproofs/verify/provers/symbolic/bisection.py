"""Cutting and rounding the intervals over which a search ranges."""

from fractions import Fraction

from flint import arb

from lzproofs.verify.kernel.intervals import NIL, Interval


def exactly(x: arb) -> Fraction:
    """The value of a finite end."""
    mantissa, exponent = x.man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)


def midpoint(span: Interval, whole: bool) -> arb:
    """Where to cut an interval: in the middle, or by scale if it is very wide."""
    if span.low < 0 < span.high:
        return NIL
    if span.high <= 0 and span.low < 0:
        return Interval.around(-midpoint(-span, whole) - int(whole)).low
    if not span.high.is_finite():
        middle = max((2 * span.low + 1).mid(), (span.low * span.low).mid())
    else:
        wide = span.low >= 1 and span.high > 8 * span.low
        middle = (span.low * span.high).sqrt() if wide else (span.low + span.high) / 2
    return middle.mid().floor().mid() if whole else middle.mid()


def integers_in(span: Interval) -> Interval:
    """The hull of the integers within."""
    return Interval(Interval.around(span.low.ceil()).low, Interval.around(span.high.floor()).high)
