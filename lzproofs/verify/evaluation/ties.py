"""Exact equality of constants, such as log 8 = 3 log 2, which no ball can show.

Only identities are used: expansion, logarithms split into those of primes, and for algebraic
numbers a bound on how near 0 they can be. A constant that these don't show to be 0 stays undecided.
"""

from functools import lru_cache
from math import prod

import sympy
from flint import arb

from lzproofs.verify.evaluation.evaluator import Evaluator
from lzproofs.verify.evaluation.floatless import applied, expanded, hidden, substituted, to_sympy
from lzproofs.verify.evaluation.symbolic import Irrational, from_sympy
from lzproofs.verify.kernel.balls.numbers import Unsettled
from lzproofs.verify.language import tree as t

MAX_BITS = 200_000  # of the ball that shows an algebraic number to be 0
MAX_POWER = 200


@lru_cache(maxsize=256)
def vanishes(constant: t.Expr) -> bool:
    """Whether this constant, which must be defined, is provably zero."""
    try:
        return _is_zero(to_sympy(constant))
    except Unsettled:
        return False


def _is_zero(formula: sympy.Expr) -> bool:
    powers = formula.atoms(sympy.Pow)
    if any(power.exp.is_Rational and abs(power.exp.p) > MAX_POWER for power in powers):
        return False
    exponentials = {
        part: applied(sympy.exp, sympy.cancel(part.exp * _split(part.base)))
        for part in powers
        if not part.exp.is_Rational and hidden(part.base).is_positive
    }
    formula = sympy.expand_log(substituted(formula, exponentials))
    formula = substituted(formula, {log: _split(log.args[0]) for log in formula.atoms(sympy.log)})
    numerator = formula
    for _ in range(2):  # Multiplying out roots may leave new fractions.
        numerator = expanded(sympy.together(numerator).as_numer_denom()[0])
    if numerator == 0:
        return True
    if numerator.has(sympy.sin, sympy.cos):
        return sympy.expand(numerator.rewrite(sympy.exp)) == 0
    return _is_algebraic_zero(numerator)


def _is_algebraic_zero(number: sympy.Expr) -> bool:
    """If U/L is not 0, where U and L are algebraic integers, then |U/L| ≥ 1/(uᴰ⁻¹·l).

    Here u and l bound their conjugates, and D their degree: the norm of U is a nonzero integer.
    """
    roots: set[tuple[sympy.Expr, int]] = set()

    def heights(part: sympy.Expr) -> tuple[int, int]:
        """Bounds on log₂ u and log₂ l."""
        if part.is_Rational:
            return part.p.bit_length(), (part.q - 1).bit_length()
        if isinstance(part, Irrational):
            return heights(part.value)
        if part.is_Pow and part.exp.is_Rational:
            (u, l), p, q = heights(part.base), part.exp.p, part.exp.q
            roots.add((part.base, q))
            u = -(-(u + (q - 1) * l) // q)  # The q-th root of U/L is that of U·L^(q - 1), over L.
            return (p * u, p * l) if p > 0 else (-p * l, -p * u)
        if not (part.is_Add or part.is_Mul):
            raise Unsettled
        tops, bottoms = zip(*map(heights, part.args), strict=True)
        if part.is_Mul:
            return sum(tops), sum(bottoms)
        return max(tops) + sum(bottoms) + len(tops).bit_length(), sum(bottoms)

    u, l = heights(number)
    bits = (prod(q for _, q in roots) - 1) * u + l
    if (precision := bits + 4 * (u + l) + 128) > MAX_BITS:
        return False
    evaluator = Evaluator()
    value = evaluator.function(from_sympy(number))
    return evaluator.at({}, lambda values: abs(arb(value(values))) < arb(2) ** -bits, (precision,))


def _split(number: sympy.Expr) -> sympy.Expr:
    """The logarithm; for a rational, in terms of its small prime factors."""
    if not number.is_Rational:
        return applied(sympy.log, number)
    factors = sympy.factorrat(number, limit=10_000)
    return sympy.Add(*(power * sympy.log(prime) for prime, power in factors.items()))
