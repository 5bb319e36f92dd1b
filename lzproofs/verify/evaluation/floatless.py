"""Building SymPy's form of a constant so that no float decides anything.

To simplify floor(x), |x|, log x or xʸ, SymPy reads the sign or the size of a number off a float.
So it may add and multiply irrational numbers, but under such a function it meets only an
`Irrational`: a name whose sign a ball has proved. Apply functions with `applied`, and substitute
with `substituted`.
"""

import operator
from collections.abc import Callable, Mapping
from functools import lru_cache

import sympy
from flint import fmpq

from lzproofs.verify.evaluation.evaluator import Evaluator
from lzproofs.verify.evaluation.symbolic import CONSTANTS, NAMED, Irrational, from_sympy
from lzproofs.verify.kernel.balls.numbers import RELATIONS, Undefined, Unsettled, fraction, sign
from lzproofs.verify.language import tree as t

MAX_BITS = 400  # of a rational under a root, a power or a logarithm
MAX_TERMS = 200  # of a sum or a product
ROUGH_BITS = 16  # a sign that a ball this wide shows is one that rounding cannot change
ARITHMETIC: dict[str, Callable[..., sympy.Expr]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "neg": operator.neg,
}
ENTIRE = (sympy.exp, sympy.sin, sympy.cos, sympy.atan)  # SymPy asks only if the argument is 0


def to_sympy(node: t.Expr) -> sympy.Expr:
    """SymPy simplifies as it builds (x/x becomes 1), so translate only what is defined."""
    match node:
        case t.Num(value):
            return sympy.Rational(value.numerator, value.denominator)
        case t.Const("pi" | "E"):
            return CONSTANTS[node]
        case t.Op("sqrt", (x,)):
            return to_sympy(x ** (t.expression(1) / 2))
        case t.Op(name, args):
            parts = [to_sympy(arg) for arg in args]
            if name in ARITHMETIC:
                return ARITHMETIC[name](*parts)
            numeric = name in ("^", "factorial", "binomial") and parts[-1].is_Rational
            if numeric and abs(parts[-1]) > 10_000:
                raise Unsettled  # SymPy would write the number out.
            if name in ("^", "log") and any(map(is_long, parts[0].atoms(sympy.Rational))):
                raise Unsettled  # SymPy would try to factor it.
            return applied(sympy.Pow if name == "^" else NAMED[name], *parts)
        case t.If(t.Compare(relation, left, right), then, otherwise):
            gap = hidden(to_sympy(left - right))
            side = 0 if gap == 0 else 1 if gap.is_positive else -1
            return to_sympy(then if RELATIONS[relation](side, 0) else otherwise)
        case t.Big(kind, body, index):
            low, high = to_sympy(node.low), to_sympy(node.high)
            if low.is_Integer and high.is_Integer and high - low < MAX_TERMS:
                terms = [to_sympy(t.substitute(body, {index: i})) for i in range(low, high + 1)]
                return sympy.Add(*terms) if kind == "sum" else sympy.Mul(*terms)
    raise Unsettled


def is_long(number: sympy.Rational) -> bool:
    return bool(max(abs(number.p), number.q).bit_length() > MAX_BITS)


def applied(function: type, *args: sympy.Expr) -> sympy.Expr:
    """`function(*args)`. Raises `Unsettled` if that needs a sign which no ball shows."""
    x, last = args[0], args[-1]
    if function in (sympy.floor, sympy.ceiling):
        if (whole := _exactly(function(x, evaluate=False))) is None:
            raise Unsettled
        return whole
    if function in (sympy.Min, sympy.Max) and len(args) == 2:
        return x if hidden(x - last).is_positive == (function is sympy.Max) else last
    if function is sympy.exp:
        terms = sympy.Add.make_args(expanded(x))
        return revealed(sympy.Mul(*(sympy.exp(hidden(term, _is_clear)) for term in terms)))
    if function in ENTIRE:
        args = (hidden(x, _is_clear),)
    elif function is sympy.log:
        args = (_factors_hidden(x),)
    elif function is sympy.Pow and not last.is_Integer:
        base = _factors_hidden(x)
        args = base, hidden(last) if base == 0 else hidden(last, _is_clear)
    elif function in NAMED.values():
        args = tuple(map(hidden, args))
    return revealed(function(*args))


def substituted(formula: sympy.Expr, values: Mapping[sympy.Expr, sympy.Expr]) -> sympy.Expr:
    if formula in values:
        return sympy.sympify(values[formula])
    if not formula.has(*values):
        return formula
    return applied(formula.func, *(substituted(arg, values) for arg in formula.args))


def hidden(formula: sympy.Expr, keep: Callable[[sympy.Expr], bool] = lambda _: False) -> sympy.Expr:
    """With a name in its place if it is irrational, so that SymPy knows its sign exactly."""
    if formula.is_Rational or isinstance(formula, Irrational) or keep(formula):
        return formula
    return _named(formula)


def revealed(formula: sympy.Expr) -> sympy.Expr:
    """With the value of each `Irrational` that is only added and multiplied."""
    base, power = formula.as_base_exp()
    if isinstance(base, Irrational) and power.is_Rational:
        return base.value ** (power // 1) * base ** (power % 1)
    arithmetic = formula.is_Add or formula.is_Mul or (formula.is_Pow and power.is_Integer)
    if arithmetic and formula.has(Irrational):
        return formula.func(*map(revealed, formula.args))
    return formula


def expanded(formula: sympy.Expr) -> sympy.Expr:
    """Multiplied out, until that reveals nothing more."""
    plain = revealed(result := sympy.expand(formula))
    return result if plain == result else expanded(plain)


def _factors_hidden(product: sympy.Expr) -> sympy.Expr:
    """Factors that are positive by their form stay, so that log(2π) is still log 2 + log π."""
    factors = sympy.Mul.make_args(product)
    return sympy.Mul(*(each if _is_plainly_positive(each) else hidden(each) for each in factors))


def _is_plainly_positive(factor: sympy.Expr) -> bool:
    base = factor.as_base_exp()[0]
    if isinstance(base, sympy.log):
        return bool(base.args[0].is_Integer)
    return base in CONSTANTS.values() or isinstance(base, Irrational) or _is_above_zero(base)


def _is_above_zero(number: sympy.Expr) -> bool:
    return bool(number.is_Rational and number > 0)


def _is_clear(number: sympy.Expr) -> bool:
    evaluator = Evaluator()
    try:
        value = evaluator.function(from_sympy(number))
        return bool(evaluator.at({}, lambda values: sign(value(values)), (ROUGH_BITS,)))
    except (Undefined, Unsettled):
        return False


@lru_cache(maxsize=4096)
def _named(number: sympy.Expr) -> sympy.Expr:
    """A rational, or a rational multiple of an `Irrational`."""
    if (exact := _exactly(number)) is not None:
        return exact
    coefficient, rest = number.as_coeff_Mul()
    side = 1 if Evaluator().holds(t.compare(from_sympy(rest), ">", 0), {}) else -1
    return side * coefficient * Irrational(side * rest)


def _exactly(number: sympy.Expr) -> sympy.Rational | None:
    """Its value, if balls and identities show that to be rational."""
    try:
        value = Evaluator().exactly(from_sympy(number), {})
    except Undefined:
        raise Unsettled from None
    return sympy.Rational(fraction(value)) if type(value) is fmpq else None
