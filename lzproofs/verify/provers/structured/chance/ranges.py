"""Bounds on a random term that hold at every outcome. They are guesses, which a caller proves."""

from collections.abc import Callable
from typing import cast

from lzproofs.verify.kernel.functions import ONE, ZERO
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, compare, op
from lzproofs.verify.provers.structured.chance.terms import integrand, is_mean, is_random, stated
from lzproofs.verify.provers.structured.knowledge import Knowledge
from lzproofs.verify.provers.structured.normal_forms import normal
from lzproofs.verify.theories.ranges import between

Range = tuple[Expr | None, Expr | None]
MAX_LINKS = 2  # hypotheses in a chain such as X <= Y <= 1


def is_nonnegative(known: Knowledge, term: Expr | None) -> bool:
    if term is None or isinstance(plain := normal(term), t.Num):
        return term is not None and cast(t.Num, plain).value >= 0
    return bool(known.attempt(compare(term, ">=", 0)))


def within_sum(known: Knowledge, big: t.Big | t.Binder) -> tuple[Knowledge, t.Var, Expr]:
    """The place beneath a sum or a maximum, its index there, and its term."""
    i = t.Var(known.fresh(big.index, big))
    ends = (big.low, big.high) if isinstance(big, t.Big) else big.args
    inner = known.over(t.Variable(i.name, True)).given(*between(i, *ends))
    return inner, i, t.substitute(big.body, {big.index: i})


def range_of(known: Knowledge, term: Expr, links: int = MAX_LINKS) -> Range:
    """Neither end is random."""
    if not is_random(term):
        return term, term
    low, high = stated_range(known, term, links) if links else (None, None)
    if low is None or high is None:
        below, above = _by_parts(known, term, links)
        low, high = low or below, high or above
    return low and normal(low), high and normal(high)


def stated_range(known: Knowledge, term: Expr, links: int = MAX_LINKS) -> Range:
    low = high = None
    for _, _, relation, other in stated(known, term):
        if relation != "!=" and term not in t.walk(other):
            below, above = range_of(known, other, links - 1)
            low = low or (below if relation[0] != "<" else None)
            high = high or (above if relation[0] != ">" else None)
    for size in (op("abs", term), op("abs", -term)) if low is None or high is None else ():
        for _, _, relation, other in stated(known, size):
            if relation[0] in "<=" and (above := range_of(known, other, links - 1)[1]):
                return low or -above, high or above
    return low, high


def _by_parts(known: Knowledge, term: Expr, links: int) -> Range:
    def of(part: Expr) -> Range:
        return range_of(known, part, links)

    match term:
        case t.Op("+" | "min" | "max" as name, (x, y)):
            (a, b), (c, d) = of(x), of(y)
            return _joined(name, a, c, "max"), _joined(name, b, d, "min")
        case t.Op("-", (x, y)):
            return _by_parts(known, x + -y, links)
        case t.Op("neg", (x,)):
            return _each(of(x)[::-1], lambda end: -end)
        case t.Op("*", (x, y)):
            return _product(known, of(x), of(y)) if is_random(x) else _product(known, of(y), (x, x))
        case t.Op("/", (x, y)):
            low, high = of(y)
            if is_random(y) and not (low and known.attempt(compare(low, ">", 0))):
                return None, None
            return _product(known, of(x), (1 / high if high else ZERO, low and 1 / low))
        case t.Op("abs", (x,)):
            return of(x) if is_nonnegative(known, of(x)[0]) else (ZERO, _size(of(x)))
        case t.Op("^", (x, t.Num(k))) if k > 0:
            if k % 2 == 1 or is_nonnegative(known, of(x)[0]):
                return _each(of(x), lambda end: end**k)
            return _each((ZERO, _size(of(x))), lambda end: end**k)
        case t.Op("^", (x, y)) if not is_random(x) and known.attempt(compare(x, ">", 0)):
            ends = _each(of(y), lambda end: x**end)
            return ZERO, _joined("max", *ends, "")
        case t.Op("exp" | "sqrt" | "floor" | "ceil" as name, (x,)):
            low, high = _each(of(x), lambda end: op(name, end))
            least = ZERO if name in ("exp", "sqrt") else None
            return least if name == "sqrt" else low or least, high
        case t.Op("log", (x,)) if (low := of(x)[0]) and known.attempt(compare(low, ">", 0)):
            return _each(of(x), lambda end: op("log", end))
        case t.Op("sin" | "cos"):
            return -ONE, ONE
        case t.If(_, t.Num(p), t.Num(q)):
            return t.Num(min(p, q)), t.Num(max(p, q))
        case t.If(_, x, y):
            (a, b), (c, d) = of(x), of(y)
            return _joined("min", a, c, ""), _joined("max", b, d, "")
        case t.Big("sum", low=first, high=last) if not is_random(first + last):
            inner, i, body = within_sum(known, term)
            return _each(
                range_of(inner, body, links), lambda end: t.Big("sum", end, i.name, first, last)
            )
        case t.Binder() if is_mean(term) and not is_random(term.body):
            return of(integrand(term))
    return None, None


def _each(ends: tuple[Expr | None, ...], change: Callable[[Expr], Expr]) -> Range:
    return ends[0] and change(ends[0]), ends[1] and change(ends[1])


def _joined(name: str, a: Expr | None, b: Expr | None, one_suffices: str) -> Expr | None:
    if a and b:
        return a if a == b and name in ("min", "max") else op(name, a, b)
    return (a or b) if name == one_suffices else None


def _size(ends: Range) -> Expr | None:
    low, high = ends
    if low and high and normal(low + high) == ZERO:
        return high
    return low and high and op("max", -low, high)


def _product(known: Knowledge, first: Range, second: Range) -> Range:
    c = second[0]
    if c and c == second[1]:
        if is_nonnegative(known, c):
            return _each(first, lambda end: c * end)
        if is_nonnegative(known, -c):
            return _each(first[::-1], lambda end: c * end)
    elif is_nonnegative(known, first[0]) and is_nonnegative(known, second[0]):
        return _joined("*", first[0], second[0], ""), _joined("*", first[1], second[1], "")
    a, b = _size(first), _size(second)
    return (-(a * b), a * b) if a and b else (None, None)
