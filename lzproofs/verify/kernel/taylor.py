"""The sign of a function of one variable on an interval, by Taylor's theorem in ball arithmetic.

The Taylor coefficients over a ball hold those at each of its points. They are found only if the
function is analytic throughout the ball, so the last of them bounds Lagrange's remainder.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice, pairwise

from flint import arb, arb_series, ctx

from lzproofs.machine import cpu_time
from lzproofs.verify.kernel.balls.jets import Jets
from lzproofs.verify.kernel.functions import derivative
from lzproofs.verify.kernel.intervals import Interval, enclose
from lzproofs.verify.kernel.numerics import BITS
from lzproofs.verify.kernel.ring import cancel
from lzproofs.verify.kernel.smt import EFFORT
from lzproofs.verify.kernel.terms import defined, implies
from lzproofs.verify.kernel.theorems import Sequent, extent, require, step
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare

DEGREE = 5  # of the remainder in a Taylor model
MAX_ORDER, MAX_SIZE = 16, 5000


@step
def taylor(term: Expr, name: str, cuts: tuple[Fraction, ...]) -> Sequent:
    """A term is positive from the first cut to the last, if it is so from each cut to the next."""
    _require_elementary(term, name)
    require(len(cuts) >= 2, "there is no interval")
    deadline = cpu_time() + EFFORT.get().seconds
    with ctx.workprec(BITS):
        for low, high in pairwise(map(Interval.around, cuts)):
            require(cpu_time() < deadline, "the time is up")
            require(is_positive(term, name, low | high), "the models do not show it")
    return [], implies([*_between(cuts[0], name, cuts[-1]), defined(term)], compare(term, ">", 0))


@step
def contact(
    term: Expr, name: str, point: Expr, order: int, low: Fraction, high: Fraction
) -> Sequent:
    """Near a zero of order k, a term has the sign of (x - point)^k times its k-th derivative."""
    _require_elementary(term, name)
    require(1 <= order <= MAX_ORDER and not t.free_variables(point), "the zero is not valid")
    with ctx.workprec(BITS):
        span = Interval.around(low) | Interval.around(high) | enclose(point, {})
        found = coefficients(term, name, span.ball(), order + 1)
    require(found and (found[order] > 0 or found[order] < 0), "the derivative may vanish")
    right = ">" if found[order] > 0 else "<"
    signs = {">": right, "==": "==", "<": t.MIRRORED[right] if order % 2 else right}
    cases = (t.And((compare(t.Var(name), k, point), compare(term, v, 0))) for k, v in signs.items())
    values = (t.substitute(each, {name: point}) for each in islice(derivatives(term, name), order))
    premises = [*(compare(each, "==", 0) for each in values), *_between(low, name, high)]
    return [], implies(premises, t.Or(tuple(cases)))


def derivatives(term: Expr, name: str) -> Iterator[Expr]:
    """From the term itself on. Each is right near a point where it and those before are defined."""
    yield term
    while True:
        yield (slope := derivative(term, name))
        term = cancel(slope)


def is_positive(term: Expr, name: str, span: Interval) -> bool:
    """Wherever it is defined in a finite span, by its enclosure or by its Taylor model."""
    if enclose(term, {name: span}).low > 0:
        return True
    centre = span.ball().mid()
    model = coefficients(term, name, centre, DEGREE)
    model += coefficients(term, name, span.ball(), DEGREE + 1)[DEGREE:]
    offset = span - Interval.around(centre)
    parts = (Interval.around(c) * offset.power(Fraction(k)) for k, c in enumerate(model))
    return len(model) == DEGREE + 1 and sum(parts, Interval.around(0)).low > 0


def coefficients(term: Expr, name: str, ball: arb, count: int) -> list[arb]:
    """The first Taylor coefficients over a ball, or none unless the term is surely analytic."""
    before, ctx.cap = ctx.cap, count + 1  # FLINT cuts every series at this length.
    try:
        series = Jets({}, name, arb_series([ball, 1], prec=count + 1)).of(term)
    except ArithmeticError:
        return []
    finally:
        ctx.cap = before
    complete = isinstance(series, arb_series) and series.prec >= count
    return [series[k] for k in range(count)] if complete else []


def _require_elementary(term: Expr, name: str) -> None:
    require(t.free_variables(term) == {name}, "the term must have just this variable")
    require(extent(term)[0] <= MAX_SIZE, "the term is too large")
    derivative(term, name)  # It refuses factorials and roundings, which `Jets` would accept.


def _between(low: Fraction, name: str, high: Fraction) -> list[Formula]:
    return [compare(t.Var(name), ">=", low), compare(t.Var(name), "<=", high)]
