"""The scale on which growth is measured: products of powers of T, log T, ... and exponentials.

An *atom* is the k-th iterated logarithm of T (the integer k; 0 is T itself), or exp(m) for a
monomial m that tends to infinity (the monomial m). A *monomial* is a product of real powers of
atoms. Its logarithm is a sum of monomials of which one dominates, so any two monomials can be
compared exactly. Reference: Hardy, Orders of Infinity (1910).
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cmp_to_key
from typing import TypeAlias

import sympy

from lzproofs.verify.evaluation.floatless import applied, expanded
from lzproofs.verify.evaluation.symbolic import Irrational

Atom: TypeAlias = "int | Monomial"
Sign: TypeAlias = Callable[[sympy.Expr], int]  # +1 or -1, proved; otherwise it raises


def tidy(constant: sympy.Expr) -> sympy.Expr:
    """A form of a constant in which most zeros show as 0."""
    if constant.is_Rational or constant.is_Symbol:
        return constant
    constant = expanded(constant)
    if constant.is_Add and (constant.free_symbols or constant.has(Irrational)):
        return expanded(constant, sympy.cancel)
    return constant


@dataclass(frozen=True)
class Monomial:
    powers: frozenset[tuple[Atom, sympy.Expr]] = frozenset()

    @staticmethod
    def of(powers: dict[Atom, sympy.Expr]) -> "Monomial":
        tidied = ((atom, tidy(sympy.sympify(power))) for atom, power in powers.items())
        return Monomial(frozenset((atom, power) for atom, power in tidied if power != 0))

    def __mul__(self, other: "Monomial") -> "Monomial":
        powers = dict(self.powers)
        for atom, power in other.powers:
            powers[atom] = powers.get(atom, 0) + power
        return Monomial.of(powers)

    def __pow__(self, exponent: sympy.Expr) -> "Monomial":
        return Monomial.of({atom: power * exponent for atom, power in self.powers})

    def __truediv__(self, other: "Monomial") -> "Monomial":
        return self * other**-1

    def exponential(self) -> Atom:
        """The atom exp(self), for a monomial that tends to infinity."""
        match list(self.powers):
            case [(int(depth), power)] if depth > 0 and power == 1:
                return depth - 1
        return self

    def dominant(self, sign: Sign) -> tuple[Atom, sympy.Expr]:
        """The fastest atom, with its power."""

        def faster(a: tuple[Atom, sympy.Expr], b: tuple[Atom, sympy.Expr]) -> int:
            if isinstance(a[0], int) and isinstance(b[0], int):
                return b[0] - a[0]
            return (logarithm(a[0]) / logarithm(b[0])).growth(sign)

        return max(self.powers, key=cmp_to_key(faster))

    def growth(self, sign: Sign) -> int:
        """+1 if it tends to infinity, -1 if to zero, and 0 if it is 1."""
        return sign(self.dominant(sign)[1]) if self.powers else 0

    def is_summable(self, sign: Sign) -> bool:
        """Bertrand's test: compare with 1/T, and on a tie with 1/(T log T), and so on."""
        depth, product = 0, self * VARIABLE
        while product.powers:
            atom, power = product.dominant(sign)
            if atom == depth or (logarithm(atom) / logarithm(depth)).growth(sign) > 0:
                return sign(power) < 0
            depth += 1
            product *= Monomial.of({depth: 1})
        return False

    def formula(self, variable: sympy.Expr) -> sympy.Expr:
        """The monomial as a function of `variable`."""
        product = sympy.S.One
        for atom, power in self.powers:
            if isinstance(atom, Monomial):
                product *= applied(sympy.exp, power * atom.formula(variable))
                continue
            base = variable
            for _ in range(atom):
                base = sympy.log(base)
            product *= applied(sympy.Pow, base, power)
        return product


def logarithm(atom: Atom) -> Monomial:
    return Monomial.of({atom + 1: 1}) if isinstance(atom, int) else atom


ONE = Monomial()
VARIABLE = Monomial.of({0: 1})
