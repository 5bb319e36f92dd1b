"""Recognising the terms of binomial and Poisson sums.

A binomial term is c P(k) binomial(n, k) a^k b^(n - k), and a Poisson term is c P(k) a^k/k!, for a
polynomial P.
"""

from dataclasses import dataclass, field
from math import comb, factorial

from lzproofs.verify import language as t
from lzproofs.verify.language import Expr, Op, op
from lzproofs.verify.provers.symbolic import Unsupported
from lzproofs.verify.provers.symbolic import algebra as al


@dataclass(frozen=True)
class Power:
    """A factor (base^(slope j + start))^times, where j is k or n - k. For exp, the base is None."""

    base: Expr | None
    slope: Expr
    start: Expr
    times: int

    def of(self, exponent: Expr) -> Expr:
        return ((t.E if self.base is None else self.base) ** exponent) ** self.times


@dataclass
class Term:
    """`n` is None for a Poisson term. `rising` makes up a^k, and `falling` makes up b^(n - k)."""

    index: str
    fixed: Expr
    n: Expr | None = None
    polynomial: Expr = al.ONE
    rising: list[Power] = field(default_factory=list)
    falling: list[Power] = field(default_factory=list)

    @property
    def a(self) -> Expr:
        return al.product(each.of(each.slope) for each in self.rising)

    @property
    def b(self) -> Expr:
        return al.product(each.of(each.slope) for each in self.falling)

    @property
    def constant(self) -> Expr:
        return al.product([self.fixed, *(p.of(p.start) for p in self.rising + self.falling)])

    def total(self, tilt: Expr = al.ONE, order: int = 0) -> Expr:
        """The full sum, with k(k - 1)...(k - order + 1) for P, and a multiplied by `tilt`."""
        a = self.a * tilt
        if self.n is None:
            return self.constant * a**order * op("exp", a)
        falling = al.product(self.n - i for i in range(order))
        return self.constant * falling * a**order * al.cancel(a + self.b) ** (self.n - order)

    def at(self, k: int) -> Expr:
        """The k-th term, without P."""
        if self.n is None:
            return self.constant * self.a**k / factorial(k)
        return self.constant * op("binomial", self.n, k) * self.a**k * self.b ** (self.n - k)

    def height(self, k: Expr | int) -> Expr:
        """P(k)."""
        return t.substitute(self.polynomial, {self.index: t.expression(k)})

    def differences(self) -> list[Expr]:
        """In Newton's form, P(k) is the sum of binomial(k, r) times the r-th of these."""
        degree = max(al.polynomial(self.polynomial, self.index) or [0])
        return [
            al.cancel(al.total((-1) ** (r - k) * comb(r, k) * self.height(k) for k in range(r + 1)))
            for r in range(degree + 1)
        ]


def recognised(big: t.Big) -> Term:
    """The term of a sum. Raises `Unsupported` if it is of neither kind."""
    k, (coefficient, found) = big.index, al.factors(big.body)
    rest, term = dict(found), Term(k, t.Num(coefficient))
    for factor, power in found:
        if isinstance(factor, Op) and factor.args[-1] == t.Var(k):
            chosen = (factor.name, power) == ("binomial", 1) and not al.mentions(factor.args[0], k)
            if chosen or (factor.name, power) == ("factorial", -1):
                term.n = factor.args[0] if chosen else None
                del rest[factor]
                break
    else:
        raise Unsupported
    for factor, power in rest.items():
        if not al.mentions(factor, k):
            term.fixed *= factor**power
        elif power > 0 and al.polynomial(factor, k):
            term.polynomial *= factor**power
        else:
            _absorb(term, factor, power)
    return term


def _absorb(term: Term, factor: Expr, power: int) -> None:
    """Add a factor whose exponent is linear in k."""
    match factor:
        case Op("exp", (exponent,)):
            base = None
        case Op("^", (base, exponent)) if not al.mentions(base, term.index):
            pass
        case _:
            raise Unsupported
    line = al.polynomial(exponent, term.index)
    if line is None or max(line) != 1:
        raise Unsupported
    slope, start = line[1], line.get(0, al.ZERO)
    if term.n is not None and (al.number(slope) or 0) < 0 < power:
        start = al.cancel(start + slope * term.n)
        term.falling.append(Power(base, al.cancel(-slope), start, power))
    else:
        term.rising.append(Power(base, slope, start, power))
