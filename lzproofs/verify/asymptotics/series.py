"""Asymptotic expansions with a proved error: c₁·m₁ + ... + cₙ·mₙ + O(m), as T → ∞.

The monomials fall strictly. A coefficient may hold parameters, and symbols that stand for
oscillating quantities in a closed range. We divide by a coefficient, or take its logarithm, only
once its sign is proved over that whole range, so each O is uniform in the oscillation.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cmp_to_key

import sympy

from lzproofs.verify.asymptotics.monomials import ONE, Atom, Monomial, Sign, logarithm, tidy
from lzproofs.verify.evaluation.floatless import applied, hidden

Term = tuple[Monomial, sympy.Expr]


class NoExpansion(Exception):
    """The expression is outside the class that we can expand."""


class TooFewTerms(NoExpansion):
    """The terms that were kept have cancelled; a longer expansion may do."""


@dataclass(frozen=True)
class Scale:
    """How expansions are computed: the judge of signs, and the number of terms kept."""

    sign: Sign
    length: int

    def compare(self, a: Monomial, b: Monomial) -> int:
        return 0 if a == b else (a / b).growth(self.sign)

    def series(self, terms: Iterable[Term], errors: Iterable[Monomial | None] = ()) -> "Series":
        """The sum of some terms and some O(errors), in order and cut to length."""
        size = cmp_to_key(self.compare)
        error = max((bound for bound in errors if bound is not None), key=size, default=None)
        totals: dict[Monomial, sympy.Expr] = {}
        for monomial, coefficient in terms:
            totals[monomial] = totals.get(monomial, sympy.S.Zero) + coefficient
        kept = [
            (monomial, coefficient)
            for monomial, total in totals.items()
            if (coefficient := tidy(total)) != 0
            and (error is None or self.compare(monomial, error) > 0)
        ]
        kept.sort(key=lambda term: size(term[0]), reverse=True)
        if len(kept) > self.length:
            error = kept[self.length][0]
        return Series(self, tuple(kept[: self.length]), error)

    def term(self, coefficient: sympy.Expr, monomial: Monomial = ONE) -> "Series":
        return self.series([(monomial, sympy.sympify(coefficient))])


@dataclass(frozen=True)
class Series:
    scale: Scale
    terms: tuple[Term, ...]
    error: Monomial | None  # None if the terms are exact for all large T

    @property
    def bound(self) -> Monomial | None:
        """A monomial m for which the series is O(m); None if it is exactly zero."""
        return self.terms[0][0] if self.terms else self.error

    @property
    def leading(self) -> Term:
        if not self.terms:
            raise NoExpansion("it is zero") if self.error is None else TooFewTerms
        return self.terms[0]

    def sign(self) -> int:
        """The sign for all large T."""
        return 0 if self.bound is None else self.scale.sign(self.leading[1])

    def growth(self) -> int:
        """+1 if it may be unbounded, -1 if it tends to zero, and otherwise 0."""
        return -1 if self.bound is None else self.bound.growth(self.scale.sign)

    def order(self) -> "Series":
        """O(self)."""
        return self.scale.series([], [self.bound])

    def __add__(self, other: "Series") -> "Series":
        return self.scale.series(self.terms + other.terms, [self.error, other.error])

    def __neg__(self) -> "Series":
        return self.times(-1)

    def __sub__(self, other: "Series") -> "Series":
        return self + -other

    def times(self, coefficient: sympy.Expr, monomial: Monomial = ONE) -> "Series":
        return self * self.scale.term(coefficient, monomial)

    def __mul__(self, other: "Series") -> "Series":
        pairs = [(self.error, other.bound), (other.error, self.bound)]
        return self.scale.series(
            [(m * n, c * d) for m, c in self.terms for n, d in other.terms],
            [error * bound for error, bound in pairs if error is not None and bound is not None],
        )

    def taylor(self, coefficient: Callable[[int], sympy.Expr]) -> "Series":
        """f(self), for a series that tends to 0, from the Taylor coefficients of f."""
        total, power = self.scale.term(coefficient(0)), self
        for degree in range(1, self.scale.length + 1):
            total, power = total + power.times(coefficient(degree)), power * self
        return total + power.order()

    def _relative_rest(self) -> "Series":
        """The ε in self = leading term · (1 + ε)."""
        monomial, coefficient = self.leading
        return Series(self.scale, self.terms[1:], self.error).times(1 / coefficient, monomial**-1)

    def power(self, exponent: sympy.Expr) -> "Series":
        """self ^ a constant."""
        exponent = sympy.sympify(exponent)
        if exponent.is_Integer and 1 <= exponent <= 4:  # this needs no sign
            return self if exponent == 1 else self * self.power(exponent - 1)
        if not self.terms and self.scale.sign(exponent) > 0:
            return self.scale.series([], [self.error and self.error**exponent])
        monomial, coefficient = self.leading
        if self.sign() < 0 and not hidden(exponent).is_integer:
            raise NoExpansion("a power of a negative number")
        rest = self._relative_rest().taylor(
            lambda k: sympy.Mul(*((exponent - j) / (j + 1) for j in range(k)))
        )
        return rest.times(applied(sympy.Pow, coefficient, exponent), monomial**exponent)

    def log(self) -> "Series":
        if self.sign() <= 0:
            raise NoExpansion("the logarithm of a number that isn't positive")
        monomial, coefficient = self.leading
        terms = [(logarithm(atom), power) for atom, power in monomial.powers]
        constant = sympy.expand_log(applied(sympy.log, coefficient), factor=True)
        rest = self._relative_rest().taylor(
            lambda k: sympy.Rational((-1) ** (k + 1), k) if k else 0
        )
        return self.scale.series([*terms, (ONE, constant)]) + rest

    def parts(self) -> tuple[list[Term], sympy.Expr, "Series"]:
        """The unbounded terms, the constant, and the rest, which tends to 0."""
        sign = self.scale.sign
        if self.error is not None and self.error.growth(sign) >= 0:
            raise TooFewTerms
        large = [term for term in self.terms if term[0].growth(sign) > 0]
        small = tuple(term for term in self.terms if term[0].growth(sign) < 0)
        return large, dict(self.terms).get(ONE, sympy.S.Zero), Series(self.scale, small, self.error)

    def exp(self) -> "Series":
        large, constant, small = self.parts()
        powers: dict[Atom, sympy.Expr] = {m.exponential(): c for m, c in large}
        rest = small.taylor(lambda k: 1 / sympy.factorial(k))
        return rest.times(applied(sympy.exp, constant), Monomial.of(powers))

    def at(self, argument: "Series") -> "Series":
        """The series with T replaced by `argument`, which must tend to +∞."""
        if argument.growth() <= 0 or argument.sign() < 0:
            raise NoExpansion("a limit of a sum that does not tend to infinity")

        def value(monomial: Monomial) -> Series:
            product = self.scale.term(1)
            for atom, power in monomial.powers:
                if isinstance(atom, Monomial):
                    product *= value(atom).times(power).exp()
                    continue
                base = argument
                for _ in range(atom):
                    base = base.log()
                product *= base.power(power)
            return product

        total = self.scale.term(0) if self.error is None else value(self.error).order()
        for monomial, coefficient in self.terms:
            total += value(monomial).times(coefficient)
        return total
