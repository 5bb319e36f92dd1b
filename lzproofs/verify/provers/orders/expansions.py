"""Reading an expansion: its terms as formulas, and a function whose differences match one."""

from collections.abc import Iterator

from lzproofs.verify.kernel.growth import Expansion, Monomial, Series, Terms, TooShort, logarithm
from lzproofs.verify.kernel.ring import scaled
from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, op
from lzproofs.verify.provers.orders.tail import Tail
from lzproofs.verify.provers.symbolic import algebra as al

LOG_DEPTH = 5


def written(monomial: Monomial, x: Expr) -> Expr:
    if isinstance(monomial, int):
        return op("log", written(monomial - 1, x)) if monomial else x
    above, below, exponent = list[Expr](), list[Expr](), []
    for each, power in monomial:
        if not (isinstance(each, int) and each):
            exponent.append((each, power))
        elif isinstance(power, t.Num):
            factor = al.raised(written(each - 1, x), abs(power.value))
            (above if power.value > 0 else below).append(factor)
        else:
            above.append(written(each - 1, x) ** power)
    above += [op("exp", summed(tuple(exponent), x))] if exponent else []
    return al.product(above) / al.product(below) if below else al.product(above)


def summed(terms: Terms, x: Expr) -> Expr:
    def term(monomial: Monomial, coefficient: Expr) -> Expr:
        number, rest = al.content(coefficient)
        size = written(monomial, x)
        above, below = size.args if isinstance(size, t.Op) and size.name == "/" else (size, al.ONE)
        return scaled(number, [rest, above], [below])

    return al.total(term(*each) for each in terms)


def leading(tail: Tail, term: Expr) -> tuple[Monomial, Expr] | None:
    """The leading monomial and its coefficient, unless the term is 0."""

    def question(_: Expansion, series: Series) -> tuple[Monomial, Expr] | None:
        if series.error is not None and not series.terms:
            raise TooShort
        return series.terms[0] if series.terms else None

    return tail.ask(term, question)


def order(tail: Tail, term: Expr) -> int:
    """+1 if the size of its expansion tends to infinity, -1 if to 0, and otherwise 0."""

    def question(expansion: Expansion, series: Series) -> int:
        found = -1 if series.size is None else expansion.order(series.size)
        if found >= 0 and not series.terms:
            raise TooShort
        return found

    return tail.ask(term, question)


def difference(function: Expr, name: str) -> Expr:
    return function - t.substitute(function, {name: t.Var(name) - 1})


def primitive(tail: Tail, monomial: Monomial) -> tuple[Expr, Expr]:
    """A positive function, and c such that its difference is c times the monomial, at first."""
    x, size = tail.x, written(monomial, tail.x)
    if tail.moves(t.substitute(size, {tail.name: 1})):
        raise Refused("the order of a sum's terms oscillates")

    def guesses() -> Iterator[Expr]:
        if order(tail, summed(logarithm(monomial), x) / x) >= 0:  # a geometric sum, or steeper
            yield size if order(tail, size) > 0 else t.substitute(size, {tail.name: x + 1})
            return
        guess = size
        for depth in range(LOG_DEPTH):
            guess *= written(depth, x)
            step = leading(tail, difference(guess, tail.name)) if order(tail, guess) else None
            if step and (found := leading(tail, guess * size / written(step[0], x))):
                yield written(found[0], x)

    for guess in guesses():
        ratio = leading(tail, difference(guess, tail.name) / size)
        if ratio and not logarithm(ratio[0]):
            tail.ask(ratio[1], Expansion.sign)
            return guess, ratio[1]
    raise Refused("a sum has no known expansion")
