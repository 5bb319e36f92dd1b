"""SymPy's constants as trees. Nothing here passes through text."""

import operator
from fractions import Fraction
from functools import reduce

import sympy

from lzproofs.verify.kernel.balls.numbers import Unsettled
from lzproofs.verify.language import to_text
from lzproofs.verify.language import tree as t

NAMED = {
    "log": sympy.log,
    "exp": sympy.exp,
    "abs": sympy.Abs,
    "floor": sympy.floor,
    "ceil": sympy.ceiling,
    "factorial": sympy.factorial,
    "sin": sympy.sin,
    "cos": sympy.cos,
    "atan": sympy.atan,
    "min": sympy.Min,
    "max": sympy.Max,
    "binomial": sympy.binomial,
}
NAMES = {function: name for name, function in NAMED.items()} | {sympy.Mul: "*"}
CONSTANTS = {t.PI: sympy.pi, t.E: sympy.E}


class Irrational(sympy.AtomicExpr):
    """A number that is proved positive. That is all that SymPy knows of it."""

    is_number, is_commutative, is_positive = False, True, True
    value: sympy.Expr

    def __new__(cls, value: sympy.Expr) -> "Irrational":
        name = super().__new__(cls)
        name.value = value
        return name

    def _hashable_content(self) -> tuple[sympy.Expr]:
        return (self.value,)

    def _sympystr(self, _: object) -> str:
        return f"({to_text(from_sympy(self.value))})"


def _is_negated(term: sympy.Expr) -> bool:
    return bool(term.as_coeff_Mul()[0] < 0)


def from_sympy(formula: sympy.Expr) -> t.Expr:
    if formula.is_Rational:
        return t.Num(Fraction(int(formula.p), int(formula.q)))
    if formula.is_Symbol:
        return t.Var(formula.name)
    if isinstance(formula, Irrational):
        return from_sympy(formula.value)
    for constant, value in CONSTANTS.items():
        if formula == value:
            return constant
    if formula.is_Add:
        first, *terms = sorted(formula.as_ordered_terms(), key=_is_negated)
        total = from_sympy(first)
        for term in terms:
            total = total - from_sympy(-term) if _is_negated(term) else total + from_sympy(term)
        return total
    if formula.is_Mul and _is_negated(formula):
        return -from_sympy(-formula)
    if formula.is_Mul:
        below = [x for x in formula.args if x.is_Pow and x.exp.is_Rational and x.exp < 0]
        if below:
            above = sympy.Mul(*(x for x in formula.args if x not in below))
            return reduce(operator.truediv, (from_sympy(1 / x) for x in below), from_sympy(above))
    args = [from_sympy(arg) for arg in formula.args]
    if formula.is_Pow:
        if formula.exp.is_Rational and formula.exp < 0:
            return 1 / from_sympy(formula.base**-formula.exp)
        return t.op("sqrt", args[0]) if formula.exp == sympy.S.Half else args[0] ** args[1]
    if formula.func not in NAMES:
        raise Unsettled
    name = NAMES[formula.func]
    return t.op(name, *args) if len(args) == 1 else reduce(lambda a, b: t.op(name, a, b), args)
