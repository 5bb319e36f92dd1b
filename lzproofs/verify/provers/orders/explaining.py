"""The expansions that a proof about a limit rests on, for its reader. None of this is evidence."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile

from lzproofs.verify.kernel.growth import Expansion, Series, TooShort
from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, Op
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.orders.chosen_constants import Constants, Patience
from lzproofs.verify.provers.orders.expansions import leading, summed, written
from lzproofs.verify.provers.orders.tail import Tail

SHOWN_TERMS = 2


def expansion_of(tail: Tail, term: Expr) -> Expr:
    """Its first terms, as far as they are steady, and O of the next."""

    def question(expansion: Expansion, series: Series) -> Expr:
        if series.error is not None and (expansion.length < SHOWN_TERMS or not series.terms):
            raise TooShort
        kept = tuple(takewhile(lambda each: not tail.moves(each[1]), series.terms[:SHOWN_TERMS]))
        if (size := Series(series.terms[len(kept) :], series.error).size) is None:
            return summed(kept, tail.x)
        rest = t.Call("O", (written(size, tail.x),))
        return summed(kept, tail.x) + rest if kept else rest

    return tail.ask(term, question)


def compared(formula: Formula) -> Iterator[tuple[Expr, Expr]]:
    """The two sides of each comparison or order, but for those in premises."""
    match formula:
        case t.Compare("<=", Op("abs", (f,)), Op("*", (t.Var(), Op("abs", (g,))))):
            yield f, g
        case t.Compare(_, left, right):
            yield left, right
        case t.Implies(_, part) | t.Not(part):
            yield from compared(part)
        case t.And(parts) | t.Or(parts):
            yield from (pair for each in parts for pair in compared(each))


def expansions(constants: Constants) -> dict[Expr, Expr]:
    """Those of the sides of all that was shown to hold, or to fail, in the end."""
    found = {}
    for tail, formula in constants.reached:
        for side in (each for pair in compared(formula) for each in pair):
            with suppress(Refused):
                assert isinstance(tail, Tail)
                found[side] = expansion_of(tail, side) if tail.moves(side) else side
    return found


def order_of(scope: Scope, term: Expr, variable: t.Variable) -> Expr:
    """The leading monomial of its expansion."""
    names = {each.name for each in t.walk(term) if isinstance(each, t.Var)}
    tail = Tail(Constants(scope, {variable.name, *names}, Patience(2)), variable)
    if not (first := leading(tail, term)):
        raise Refused("it is zero")
    if t.free_variables(size := written(first[0], tail.x)) - names:
        raise Refused("its order oscillates")
    return size
