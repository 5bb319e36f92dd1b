"""What is not elementary, as an easier term: roundings, oscillations, cases and factorials.

Each function gives a theorem `easier == term`, or None if the kernel can expand the operation.
"""

from contextlib import suppress
from fractions import Fraction
from math import floor, lcm
from typing import cast

from lzproofs.verify.kernel.functions import whole
from lzproofs.verify.kernel.growth import Expansion, Series, TooShort
from lzproofs.verify.kernel.intervals import enclose
from lzproofs.verify.kernel.terms import defined, standard
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import constant_value
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.conventions import gamma
from lzproofs.verify.language.tree import Expr, Op, compare, op
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.orders import scales, sums
from lzproofs.verify.provers.orders.expansions import order, summed
from lzproofs.verify.provers.orders.tail import Tail, Undecided
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.provers.symbolic.bisection import exactly

MAX_PERIOD = 12
MINUS_ONE = t.expression(-1)


def easier(tail: Tail, term: Expr) -> Theorem | None:
    match term:
        case t.Var(name) if name != tail.name and name not in tail.ranges:
            return _within_its_range(tail, term)
        case Op("floor" | "ceil", (u,)):
            return _rounded(tail, term, u)
        case Op("sin" | "cos" as name, (u,)) if order(tail, u) > 0:
            return _wave(tail, name, u)
        case Op("^", (base, power)) if constant_value(power) is None:
            return _power(tail, base, power)
        case Op("exp", (u,)) if scales.is_nested(term):
            return scales.cut_short(tail, term, u)
        case Op("+" | "-") if scales.is_nested(term):
            return scales.regrouped(tail, term)
        case Op("factorial", (n,)) if tail.constants.depth > 1:
            return _further_stirling(tail, term, n)
        case Op("factorial", (n,)):
            return _stirling(tail, term, n, tail.apply("stirling", n=n))
        case Op("binomial", (n, k)):
            return _binomial(tail, term, n, k)
        case t.If():
            return _branch(tail, term)
        case t.Big() if (x := gamma_of(term)) is not None:
            return _stirling(tail, term, x, tail.apply("stirling-gamma", x=x))
        case t.Big():
            return sums.easier(tail, term)
        case t.Call():
            raise Refused("a recursive definition has no known expansion")
    return None


def gamma_of(term: t.Node) -> Expr | None:
    """The x of a term that is x!, as Euler's product."""
    match term:
        case t.Big("prod", Op("/", (Op("^", (_, x)), _))) if standard(term) == standard(gamma(x)):
            return x
    return None


def _within_its_range(tail: Tail, x: t.Var) -> Theorem:
    facts = tail.scope().facts
    ends = {each.side: each.value for each in facts.bounds(x.name)}
    if not {1, -1} <= set(ends):
        raise Refused("a variable is not bounded")
    low, high = ends[1], ends[-1]
    inside = tail.scope(*(tail.holds(defined(each)) for each in (low, high)))
    tail.learn(inside.show(t.And((compare(low, "<=", x), compare(x, "<=", high)))))
    h, fact = tail.bounded("between", x=x, a=low, b=high)
    return infer.linear(compare(low + h * al.cancel(high - low), "==", x), fact)


def _rounded(tail: Tail, term: Op, u: Expr) -> Theorem:
    posed, way = tail.holds(defined(u)), 1 if term.name == "ceil" else -1
    if exact := tail.attempt(whole(u)):
        return infer.linear(compare(u, "==", term), exact)
    if (share := _residue(tail, u)) is not None:
        value = u - share + (way > 0)
        return infer.linear(compare(value, "==", term), tail.holds(whole(u - share)))
    near = "n - 1 < x <= n" if way > 0 else "n <= x < n + 1"
    with suppress(Refused):
        for value in _likely_floors(tail, u):
            with suppress(Refused):
                text = f"n in int and {near} implies n == {term.name}(x)"
                return tail.algebra(text, n=value, x=u)
    h, fact = tail.bounded("between", posed, x=way * (term - u), a=0, b=1)
    return infer.linear(compare(u + way * h, "==", term), fact)


def _residue(tail: Tail, u: Expr) -> Fraction | None:
    """The fractional part of a term such as n/3, if that is known, or is worth a case."""
    period = lcm(*(al.content(each)[0].denominator for each in al.terms(u)))
    if not 1 < period <= MAX_PERIOD or not tail.attempt(whole(al.cancel(period * u))):
        return None
    shares = [Fraction(k, period) for k in range(period)]
    tail.constants.approximate = True
    for share in shares:
        if tail.attempt(whole(u - share)):
            return share
    for share in shares if tail.constants.depth > 1 and tail.splits else ():
        if t.Not(whole(u - share)) not in tail.given:
            raise Undecided(whole(u - share))
    return None


def _whole_part(tail: Tail, u: Expr) -> tuple[Expr, Expr]:
    """The terms of its expansion that grow, if they make an integer, and its constant term."""

    def question(expansion: Expansion, series: Series) -> tuple[Expr, Expr]:
        large = summed(tuple(e for e in series.terms if expansion.order(e[0]) > 0), tail.x)
        if not t.is_integer(large, tail.scope().facts.integers):
            raise Refused("it is no integer")
        if series.error is not None and expansion.order(series.error) >= 0:
            raise TooShort
        return large, next((c for m, c in series.terms if not expansion.order(m)), al.ZERO)

    return tail.ask(u, question)


def _likely_floors(tail: Tail, u: Expr) -> list[Expr]:
    large, constant = _whole_part(tail, u)
    span = enclose(constant, tail.box)
    if not span.high - span.low < 1:
        return []
    low = floor(exactly(span.low))
    return [al.total([large, t.expression(low + step)]) for step in (0, 1, -1, 2)]


def _wave(tail: Tail, name: str, u: Expr) -> Theorem:
    posed, term = tail.holds(defined(u)), op(name, u)
    with suppress(Refused):
        turns = _whole_part(tail, u / t.PI)[0]
        rest = al.cancel(u - turns * t.PI)
        turned = tail.apply("half-turns", n=turns, x=rest)
        return infer.linear(compare(MINUS_ONE**turns * op(name, rest), "==", term), turned, posed)
    text = f"x^2 + y^2 == 1 implies abs({'x' if name == 'sin' else 'y'}) <= 1"
    size = tail.algebra(text, tail.apply("pythagoras", x=u), x=op("sin", u), y=op("cos", u))
    return _of_size_one(tail, term, size)


def _of_size_one(tail: Tail, term: Expr, *using: Theorem) -> Theorem:
    h, fact = tail.bounded("within", *using, x=term, a=0, b=1)
    return infer.linear(compare(h, "==", term), fact)


def _power(tail: Tail, base: Expr, power: Expr) -> Theorem | None:
    term = base**power
    if (side := tail.ask(base, Expansion.sign)) > 0:
        nested = scales.is_nested(term)
        return scales.cut_short(tail, term, power * op("log", base)) if nested else None
    if side == 0:
        zero = infer.flipped(tail.holds(compare(base, "==", 0)))
        found = infer.flipped(tail.apply("power-of-zero", y=power))
        return infer.substituted(found, compare(0, "==", t.Var("□") ** power), {"□": zero})
    if constant_value(base) != -1:
        return tail.apply("negative-power", x=base, n=power)
    integral = tail.holds(whole(power))
    share = Fraction(0) if tail.attempt(whole(power / 2)) else _residue(tail, power / 2)
    if share is not None:
        signs = tail.apply("parity", n=power / 2 - share)
        return infer.linear(compare(-1 if share else 1, "==", term), signs, integral)
    signs = tail.apply("power-sign", x=base, y=power)
    square = infer.linear(compare(term**2, "<=", 1), signs, tail.holds(compare(power, ">=", 0)))
    return _of_size_one(tail, term, tail.algebra("x^2 <= 1 implies abs(x) <= 1", square, x=term))


def _stirling(tail: Tail, term: Expr, n: Expr, bounds: Theorem) -> Theorem:
    main = op("log", 2 * t.PI * n) / 2 + n * op("log", n) - n
    lower, upper, error = 1 / (12 * n), 1 / (360 * n**3), op("log", term)
    text = "a - b < x - y and x - y < a implies abs(x - (y + a)) <= b"
    tail.algebra(text, bounds, a=lower, b=upper, x=error, y=main)
    return tail.bounded("log-within", x=term, a=main + lower, b=upper)[1]


def _further_stirling(tail: Tail, term: Expr, n: Expr) -> Theorem:
    bounds = tail.apply("stirling-series", n=n)
    gap, error = infer.sides(infer.tautology(t.conjuncts(bounds.conclusion)[1], bounds))
    tail.algebra("0 < x < b implies abs(x) <= b", bounds, x=gap, b=error)
    return tail.bounded("log-within", x=term, a=cast(Op, gap).args[1], b=error)[1]


def _binomial(tail: Tail, term: Expr, n: Expr, k: Expr) -> Theorem:
    posed = tail.holds(defined(term))
    inside = t.And((compare(k, ">=", 0), compare(k, "<=", n)))
    if known := tail.attempt(inside):
        if isinstance(al.cancel(k), t.Num) or isinstance(al.cancel(n - k), t.Num):
            return infer.flipped(tail.scope(posed, known).simplified(term))
        value = op("factorial", n) / (op("factorial", k) * op("factorial", al.cancel(n - k)))
    else:
        known, value = tail.holds(t.Not(inside)), al.ZERO
    rows = tail.apply("binomial", n=n, k=k)
    return infer.linear(compare(value, "==", term), rows, known, posed)


def _branch(tail: Tail, term: t.If) -> Theorem:
    posed = tail.holds(defined(term.condition))
    for case, value in ((term.condition, term.then), (t.Not(term.condition), term.otherwise)):
        if taken := tail.attempt(case):
            return infer.linear(
                compare(value, "==", term), taken, posed, tail.holds(defined(value))
            )
    raise Undecided(term.condition)
