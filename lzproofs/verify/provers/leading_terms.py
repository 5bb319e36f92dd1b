"""Limits and leading signs, from the kernel's expansions, with the facts that those rest on."""

from collections.abc import Callable
from typing import TypeVar

from lzproofs.verify import language as t
from lzproofs.verify.kernel.growth import Expansion, Series, TooShort
from lzproofs.verify.language import Expr, compare
from lzproofs.verify.provers.simplify import simplify
from lzproofs.verify.provers.solver.facts import Facts
from lzproofs.verify.provers.symbolic.algebra import ZERO, is_arithmetic

LENGTHS = (1, 2, 4, 7)
Bounded = tuple[tuple[str, Expr, Expr], ...]
R = TypeVar("R")


class Growth:
    """Expansions as a variable grows. `facts` must mention neither it nor the bounded variables.

    `used` has the facts about coefficients that the last expansion needed, and `doubts` the
    coefficients whose signs it could not tell.
    """

    def __init__(self, facts: Facts, name: str, bounded: Bounded = ()) -> None:
        ranges = (
            compare(t.Var(each), relation, end)
            for each, low, high in bounded
            for relation, end in ((">=", low), ("<=", high))
        )
        self.facts, self.name, self.bounded = facts.given(*ranges), name, bounded
        self.used: dict[t.Compare, None] = {}
        self.doubts: dict[Expr, None] = {}
        self.length = 0

    def ask(self, term: Expr, question: Callable[[Expansion, Series], R]) -> R:
        """With as few terms as will answer the question."""
        for self.length in LENGTHS:
            self.used, names = {}, (each[0] for each in self.bounded)
            expansion = Expansion(self.name, names, self.length, self._value, self._sign)
            try:
                return question(expansion, expansion.of(term))
            except TooShort:
                continue
        raise TooShort

    def sign(self, term: Expr) -> int:
        return self.ask(term, Expansion.sign)

    def limit(self, term: Expr) -> Expr:
        """It may be `INFINITY` or `-INFINITY`."""
        return self.ask(term, _limit)

    def _value(self, coefficient: Expr) -> Expr:
        self.facts.session.seconds_left()
        plain = all(is_arithmetic(e) or isinstance(e, t.Var) for e in t.walk(coefficient))
        value = coefficient if plain else simplify(coefficient, self.facts)
        if not isinstance(value, t.Num) and self.facts.evident(compare(value, "==", 0)):
            value = ZERO
        if value != coefficient:
            self.used[compare(coefficient, "==", value)] = None
        return value

    def _sign(self, coefficient: Expr) -> int:
        if sign := self.facts.sign(coefficient):
            self.used[compare(coefficient, ">" if sign > 0 else "<", 0)] = None
        else:
            self.doubts[coefficient] = None
        return sign


def _limit(expansion: Expansion, series: Series) -> Expr:
    if series.size is None or (order := expansion.order(series.size)) < 0:
        return ZERO
    if not series.terms:
        raise TooShort
    if order == 0:
        return series.terms[0][1]
    return t.INFINITY if expansion.sign(series) > 0 else -t.INFINITY


def approach(name: str, target: Expr, side: int) -> Expr:
    """A path to the target, from above (`side` +1) or below, as the variable grows."""
    x = t.Var(name)
    return {t.INFINITY: x, -t.INFINITY: -x}.get(target) or target + side / x


def limit(node: Expr, name: str, target: Expr, side: int, facts: Facts) -> Expr:
    """The limit from above (`side` +1) or below. `facts` must not mention the variable."""
    return Growth(facts, name).limit(t.substitute(node, {name: approach(name, target, side)}))
