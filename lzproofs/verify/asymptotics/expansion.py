"""The asymptotic expansion of an expression, function by function."""

from functools import reduce

import sympy

from lzproofs.verify.asymptotics.constants import Constants, UnknownSign
from lzproofs.verify.asymptotics.monomials import VARIABLE
from lzproofs.verify.asymptotics.series import NoExpansion, Scale, Series, TooFewTerms
from lzproofs.verify.asymptotics.sums import MAX_HEAD, Product, Total, expand_range, fixed_ranges
from lzproofs.verify.evaluation.floatless import applied, hidden, substituted

FULL_TURN = 7  # a whole number above 2π


class Expander:
    """Expands expressions as `variable` tends to +∞."""

    def __init__(self, variable: sympy.Symbol, constants: Constants, length: int) -> None:
        self.variable, self.constants = variable, constants
        self.scale = Scale(constants.sign, length)
        self._known: dict[sympy.Expr, Series] = {variable: self.scale.term(1, VARIABLE)}

    def in_variable(self, variable: sympy.Symbol) -> "Expander":
        return Expander(variable, self.constants, self.scale.length)

    def __call__(self, formula: sympy.Expr) -> Series:
        if formula not in self._known:
            self._known[formula] = self._expand(formula)
        return self._known[formula]

    def _expand(self, formula: sympy.Expr) -> Series:
        if formula.has(sympy.nan, sympy.zoo, sympy.I):
            raise NoExpansion("it is not a real number")
        # A function of an oscillation may have a pole in its range, so it is taken apart too.
        if not formula.has(self.variable) and (
            formula.is_Symbol or not self.constants.moving(formula)
        ):
            return self.scale.term(fixed_ranges(formula, self.constants))
        match formula.func, formula.args:
            case sympy.Add, args:
                return reduce(Series.__add__, map(self, args))
            case sympy.Mul, args:
                return reduce(Series.__mul__, map(self, args))
            case sympy.Pow, (base, exponent):
                return self._power(base, exponent)
            case sympy.exp, (u,):
                return self(u).exp()
            case sympy.log, (u,):
                return self._log(u)
            case sympy.Abs, (u,):
                return self._absolute(self(u))
            case ((sympy.Min | sympy.Max) as kind, args):
                side = 1 if kind is sympy.Max else -1
                return reduce(lambda a, b: self._extreme(a, b, side), map(self, args))
            case sympy.floor, (u,):
                return self._floor(u)
            case sympy.ceiling, (u,):
                return -self._floor(-u)
            case ((sympy.factorial | sympy.binomial), _):
                return self._log(formula).exp()
            case ((sympy.sin | sympy.cos) as kind, (u,)):
                return self._wave(kind, u)
            case sympy.atan, (u,):
                return self._arctangent(self(u))
        if isinstance(formula, Total | Product):
            return expand_range(formula, self)
        raise NoExpansion(f"{formula.func} has no known expansion")

    def _power(self, base: sympy.Expr, exponent: sympy.Expr) -> Series:
        if not exponent.has(self.variable):
            return self(base).power(fixed_ranges(exponent, self.constants))
        if base == 0 and self(exponent).sign() > 0:
            return self.scale.term(0)
        if hidden(exponent).is_integer and not base.has(self.variable) and self(base).sign() < 0:
            sign = (
                self.constants.oscillation(
                    ("sign", exponent), 2, "0 or 2 by turns", self.scale.term(0)
                )
                - 1
            )
            return (self._log(-base) * self(exponent)).exp().times(sign)
        return (self._log(base) * self(exponent)).exp()

    def _log(self, u: sympy.Expr) -> Series:
        """Factorials are kept inside the logarithm, where fewer terms are needed."""
        if isinstance(u, sympy.binomial) and u.has(self.variable):
            n, k = u.args
            return self._log_factorial(n) - self._log_factorial(k) - self._log_factorial(n - k)
        if isinstance(u, sympy.factorial):
            return self._log_factorial(u.args[0])
        return self(u).log()

    def _log_factorial(self, u: sympy.Expr) -> Series:
        """Stirling's series, whose error is less than the first term left out."""
        n = self(u)
        if not u.has(self.variable) and self(u + 1).sign() > 0:
            return self.scale.term(applied(sympy.log, self._fixed_factorial(u)))
        if n.growth() <= 0 or n.sign() < 0:
            raise NoExpansion("a factorial of something that does not tend to infinity")
        log, inverse = n.log(), n.power(-1)
        total = (
            n * log
            - n
            + (log + self.scale.term(sympy.log(2) + sympy.log(sympy.pi))).times(sympy.S.Half)
        )
        return total + inverse.taylor(
            lambda k: sympy.bernoulli(k + 1) / (k * (k + 1)) if k % 2 else 0
        )

    def _fixed_factorial(self, u: sympy.Expr) -> sympy.Expr:
        """Γ(u + 1), for u > -1. The provers know factorials of integers alone, such as u! ≥ 1."""
        if hidden(u).is_integer:
            return fixed_ranges(applied(sympy.factorial, u), self.constants)
        if (2 * u).is_Integer and u < MAX_HEAD:
            return sympy.gamma(u + 1)  # a rational multiple of √π
        return self.constants.gamma(u + 1)

    def _absolute(self, x: Series) -> Series:
        try:
            return x.times(x.sign())
        except TooFewTerms:
            return x
        except UnknownSign:
            monomial, coefficient = x.leading
            rest = x - self.scale.term(coefficient, monomial)
            if not self.constants.moving(coefficient):
                raise
            return self.scale.term(applied(sympy.Abs, coefficient), monomial) + rest.order()

    def _extreme(self, a: Series, b: Series, side: int) -> Series:
        try:
            return a if (a - b).sign() == side else b
        except (TooFewTerms, UnknownSign):
            return (a + b + self._absolute(a - b).times(side)).times(sympy.S.Half)

    def _floor(self, u: sympy.Expr) -> Series:
        x = self(u)
        if x.growth() <= 0:
            _, limit, rest = x.parts()
            if limit.is_Integer:
                return self.scale.term(limit - int(rest.sign() < 0))
            if not limit.free_symbols:
                whole = applied(sympy.floor, limit)
                if self.scale.sign(limit - whole) > 0:
                    return self.scale.term(whole)
        meaning = f"the fractional part of {u}"
        return x - self.scale.term(self.constants.oscillation(("floor", u), 1, meaning, x))

    def _wave(self, kind: type, u: sympy.Expr) -> Series:
        x = self(u)
        if x.growth() > 0:
            meaning = f"{u}, up to a multiple of 2π"
            return self.scale.term(kind(self.constants.oscillation(u, FULL_TURN, meaning, x)))
        _, limit, rest = x.parts()
        return rest.taylor(lambda k: applied(kind, limit + k * sympy.pi / 2) / sympy.factorial(k))

    def _arctangent(self, x: Series) -> Series:
        if x.growth() > 0:
            return self.scale.term(x.sign() * sympy.pi / 2) - self._arctangent(x.power(-1))
        _, limit, rest = x.parts()
        y = sympy.Dummy(real=True)
        return rest.taylor(
            lambda k: substituted(sympy.atan(y).diff(y, k), {y: limit}) / sympy.factorial(k)
        )
