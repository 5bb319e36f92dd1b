"""A sum or product that moves, as an easier term: in the end, sums whose upper ends alone move."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.functions import whole
from lzproofs.verify.kernel.growth import Expansion, Series, TooShort
from lzproofs.verify.kernel.terms import defined, has_value
from lzproofs.verify.kernel.theorems import Refused, Theorem, require
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Op, compare, op
from lzproofs.verify.library import Function, term_of
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.orders.expansions import summed, written
from lzproofs.verify.provers.orders.partial_sums import HOLE, closed_form, far_start, partial_sums
from lzproofs.verify.provers.orders.tail import Tail
from lzproofs.verify.provers.simplify import simplify
from lzproofs.verify.provers.symbolic import algebra as al

MAX_WRITTEN_OUT = 20
POWERS = ("^", "exp")


def over(big: t.Big, low: Expr, high: Expr, body: Expr | None = None) -> t.Big:
    return t.Big(big.kind, body or big.body, big.index, low, high)


def ends(big: t.Big) -> dict[str, Expr]:
    return {"a": big.low} | ({} if big.high == t.INFINITY else {"b": big.high})


def terms_move(tail: Tail, big: t.Big) -> bool:
    return tail.moves(over(big, al.ZERO, al.ZERO))


def easier(tail: Tail, big: t.Big) -> Theorem:
    if tail.moves(big.low) and not tail.moves(low := al.cancel(tail.elementary(big.low))):
        same = tail.holds(compare(big.low, "==", low))
        template = compare(over(big, HOLE, big.high), "==", big)
        return infer.substituted(tail.holds(has_value(big)), template, {HOLE.name: same})
    if big.high != t.INFINITY:
        if not tail.attempt(compare(big.low, "<=", big.high)):
            return infer.flipped(tail.apply(f"{big.kind}-empty", f=term_of(big), **ends(big)))
        if (count := al.number(big.high - big.low)) is not None and count < MAX_WRITTEN_OUT:
            return _last_apart(tail, big)
    if big.kind == "prod":
        return _product(tail, big)
    if terms_move(tail, big):
        for method in (_separated, _shifted, _cut_at_corner, _with_products_cut):
            with suppress(Refused):
                return method(tail, big)
        return _between_bounds(tail, big)
    with suppress(Refused):
        return _telescoped(tail, big)
    if tail.moves(big.low):
        return _from_further_back(tail, big)
    return partial_sums(tail.constants, big).easier(tail, big)


def _telescoped(tail: Tail, big: t.Big) -> Theorem:
    exponents = (e.args[-1] for e in t.walk(big.body) if isinstance(e, Op) and e.name in POWERS)
    geometric = any(al.mentions(each, big.index) for each in exponents)
    sought = geometric or tail.constants.depth > 1
    require(big.high != t.INFINITY and sought, "no exact value is sought")
    name, closed = closed_form(tail.constants, big)
    found = tail.apply("sum-telescope", f=term_of(big), F=(name, closed), **ends(big))
    return infer.flipped(found)


def _last_apart(tail: Tail, big: t.Big) -> Theorem:
    return infer.flipped(tail.apply(f"{big.kind}-step", f=term_of(big), **ends(big)))


def _from_further_back(tail: Tail, big: t.Big) -> Theorem:
    start = far_start(tail.constants, big)
    longer, head = over(big, start, big.high), over(big, start, big.low - 1)
    if big.high == t.INFINITY:
        partial_sums(tail.constants, longer)
    name = "series-split" if big.high == t.INFINITY else "sum-split"
    split = tail.apply(name, f=term_of(big), m=big.low - 1, **ends(longer))
    return infer.linear(compare(longer - head, "==", big), split, tail.holds(whole(big.low)))


def _product(tail: Tail, big: t.Big) -> Theorem:
    require(big.high != t.INFINITY, "an infinite product has no known expansion")
    try:
        logged = tail.apply("log-prod", f=term_of(big), **ends(big))
    except Refused:  # The first factors may have any sign.
        require(not terms_move(tail, big) and not tail.moves(big.low), "a factor may be negative")
        start = far_start(tail.constants, big, compare(big.body, ">", 0))
        require(start not in t.walk(big.low), "a factor may be negative")
        cut = op("max", start, big.low)
        return infer.flipped(tail.apply("prod-split", f=term_of(big), m=cut, **ends(big)))
    tail.learn(infer.flipped(logged))
    return tail.apply("exp-of-log", x=big, y=infer.sides(logged)[1])


class _Term:
    """One term of a sum, at an arbitrary index in its range."""

    def __init__(self, tail: Tail, big: t.Big) -> None:
        self.outer, self.variable = tail, t.Variable(tail.constants.fresh("i"), True)
        self.name, self.index = self.variable.name, t.Var(self.variable.name)
        self.body = t.substitute(big.body, {big.index: self.index})
        self.range = [compare(big.low, "<=", self.index)]
        self.range += [compare(self.index, "<=", big.high)] * (big.high != t.INFINITY)
        self.tail = tail.assuming(*self.range, over=[self.variable])

    def everywhere(self, theorem: Theorem) -> Theorem:
        within = self.outer.leave(self.tail, theorem, *self.range)
        return self.outer.learn(logic.generalise(within, (self.variable,)))

    def pieces(self, body: Expr) -> list[tuple[Expr, Expr]]:
        """The body as a sum of products: what lacks the index, and what moves only with it."""

        def split(part: Expr) -> tuple[Expr, Expr] | None:
            number, found = al.factors(part)
            own = [each for each in found if al.mentions(each[0], self.name)]
            factor = al.assemble(number, [each for each in found if each not in own])
            return None if self.outer.moves(al.assemble(1, own)) else (factor, al.assemble(1, own))

        if piece := split(body):
            return [piece]
        pieces = [split(each) for each in al.terms(body)]
        require(all(pieces), "the index is mixed with what moves")
        return list(filter(None, pieces))


def _separated(tail: Tail, big: t.Big) -> Theorem:
    term = _Term(tail, big)
    scope = term.tail.far_scope(term.tail.holds(defined(term.body)))
    (factor, first), *others = term.pieces(simplify(term.body, scope.facts))
    values: dict[str, Expr | Function] = {
        "f": term_of(big),
        "c": factor,
        "g": (term.name, first),
        **ends(big),
    }
    name, value = "series-scale" if big.high == t.INFINITY else "sum-scale", factor * first
    if others:
        rest = al.total(a * b for a, b in others)
        name, value = name.replace("scale", "linear"), value + 1 * rest
        values |= {"d": al.ONE, "h": (term.name, rest)}
    same = scope.show(compare(term.body, "==", value), scope.simplified(term.body))
    term.everywhere(same)
    return infer.flipped(tail.apply(name, **values))


def _shifted(tail: Tail, big: t.Big) -> Theorem:
    """With a new index, such as T + i or T - i, the terms may separate."""
    i = t.Var(big.index)
    for offset, way in dict.fromkeys(_offsets(tail, big)):
        with suppress(Refused):
            body = t.substitute(big.body, {big.index: way * (i - offset)})
            finite = big.high != t.INFINITY
            require(finite or way > 0, "a series is not reversed")
            low, high = [offset + way * e if e != t.INFINITY else e for e in (big.low, big.high)][
                ::way
            ]
            term = _Term(tail, over(big, low, high, body))
            term.pieces(simplify(term.body, term.tail.far_scope().facts))
            name = "sum-reverse" if way < 0 else "sum-shift" if finite else "series-shift"
            found = tail.apply(name, f=term_of(big), g=(big.index, body), m=offset, **ends(big))
            return infer.flipped(found)
    raise Refused("no new index helps")


def _offsets(tail: Tail, big: t.Big) -> Iterator[tuple[Expr, int]]:
    for part in t.walk(big.body):
        if isinstance(part, Op) and part.name in "+-" and (found := al.polynomial(part, big.index)):
            offset, way = found.get(0, al.ZERO), al.number(found.get(1, al.ZERO))
            outer = t.free_variables(offset) <= t.free_variables(big)  # It has no inner index.
            if set(found) == {0, 1} and way in (1, -1) and tail.moves(offset) and outer:
                yield offset, int(way)


def _cut_at_corner(tail: Tail, big: t.Big) -> Theorem:
    """A sum over min(1, √(log T / i)) and its like, as two sums that meet where the cases do."""
    require(big.high != t.INFINITY, "a series is not cut")
    for part in t.walk(big.body):
        if isinstance(part, Op) and part.name in ("min", "max") and tail.moves(part):
            term = _Term(tail, over(big, big.low, big.high, part.args[0] / part.args[1]))
            ratio = simplify(term.body, term.tail.far_scope().facts)
            for power, scale in (al.coefficients(ratio, term.index) or {}).items() or (
                (-p, 1 / c) for p, c in (al.coefficients(1 / ratio, term.index) or {}).items()
            ):
                edge = op("floor", al.cancel(scale ** (-1 / power))) if power else big.low
                if tail.attempt(
                    t.And((compare(big.low, "<", edge), compare(edge + 1, "<", big.high)))
                ):
                    return infer.flipped(
                        tail.apply("sum-split", f=term_of(big), m=edge, **ends(big))
                    )
    raise Refused("there is no corner")


def _with_products_cut(tail: Tail, big: t.Big) -> Theorem:
    """In a term, a product from i + 1 to T is a product up to T over one up to i."""
    term = _Term(tail, big)
    for part in t.walk(term.body) if big.high != t.INFINITY else ():
        if isinstance(part, t.Big) and part.kind == "prod" and al.mentions(part.low, term.name):
            first = al.cancel(t.substitute(part.low, {term.name: big.low}))
            longer, head = over(part, first, part.high), over(part, first, part.low - 1)
            split = term.tail.apply("prod-split", f=term_of(part), m=head.high, **ends(longer))
            sign = term.tail.holds(compare(head, ">", 0))
            same = infer.linear(compare(part, "==", longer / head), split, sign)
            scope = term.tail.scope(term.tail.holds(defined(term.body)))
            term.everywhere(equation := scope.equal(term.body, same))
            body = infer.sides(equation)[1]
            return infer.flipped(
                tail.apply("sum-equal", f=term_of(big), g=(term.name, body), **ends(big))
            )
    raise Refused("it has no such product")


def _between_bounds(tail: Tail, big: t.Big) -> Theorem:
    """From bounds that hold for all of its terms alike."""
    require(big.high != t.INFINITY, "a series mixes its index with what moves")
    term = _Term(tail, big)
    inner, body = term.tail, term.body

    def question(_: Expansion, series: Series) -> tuple[Expr, Expr]:
        steady = tuple(takewhile(lambda e: not inner.moves(e[1]), series.terms))
        steady = steady[: tail.constants.depth]
        rest = Series(series.terms[len(steady) :], series.error)
        if len(steady) < tail.constants.depth and not rest.terms and rest.error is not None:
            raise TooShort
        return summed(steady, tail.x), al.ZERO if rest.size is None else written(rest.size, tail.x)

    main, size = inner.ask(body, question)
    c, upper = inner.big_o(body - main, size)
    text = "abs(x - a) <= c*abs(y) implies a - c*abs(y) <= x <= a + c*abs(y)"
    low, high = main - c * op("abs", size), main + c * op("abs", size)
    bounds = inner.algebra(text, upper, x=body, a=main, c=c, y=size)
    with suppress(Refused):
        require(main == al.ZERO, "the main terms give its sign")
        way, (d, lower) = inner.ask(body, Expansion.sign), inner.big_o(size, body)
        text = "abs(y) <= d*abs(x) and d > 0 and x > 0 implies abs(y)/d <= x"
        text = text if way > 0 else "abs(y) <= d*abs(x) and d > 0 and x < 0 implies x <= -abs(y)/d"
        tighter = inner.algebra(text, lower, x=body, y=size, d=d)
        low, high = (infer.sides(tighter)[0], high) if way > 0 else (low, infer.sides(tighter)[1])
        bounds = inner.holds(t.And((compare(low, "<=", body), compare(body, "<=", high))))
    term.everywhere(bounds)
    tail.apply("sum-between", f=term_of(big), x=low, y=high, **ends(big))
    count = big.high - big.low + 1
    h, fact = tail.bounded("between", x=big, a=low * count, b=high * count)
    return infer.linear(
        compare(al.cancel(count) * (low + h * al.cancel(high - low)), "==", big), fact
    )
