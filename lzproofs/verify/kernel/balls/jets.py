"""The sum of a smooth term over a block of integers, by Taylor's theorem.

About the block's centre c, f(c + s) is a polynomial in s plus f⁽ᴷ⁾(ξ)·sᴷ/K! for some ξ in the
block. Powers of s are summed exactly by Faulhaber's formula, and ball arithmetic over the whole
block bounds the remainder. That same evaluation shows that every term is defined.
"""

from collections.abc import Mapping
from functools import cache, lru_cache
from typing import TypeAlias

from flint import arb, arb_series, ctx, fmpq, fmpq_poly

from lzproofs.verify.kernel.balls import numbers
from lzproofs.verify.kernel.balls.numbers import Undefined, Unsettled, Value
from lzproofs.verify.language import tree as t

Jet: TypeAlias = Value | arb_series  # a constant, or a truncated Taylor series in the index
_bernoulli = cache(fmpq_poly.bernoulli_poly)


def block_sum(
    term: t.Expr, index: str, values: Mapping[str, Value], start: int, size: int, scale: arb
) -> arb | None:
    """The sum over [start, start + size), or None if its error isn't small beside it or `scale`."""
    centre, radius = fmpq(2 * start + size - 1, 2), fmpq(size - 1, 2)
    order = min(ctx.prec // 6, 64) | 1
    tolerance = arb(2) ** -(5 * order // 2)

    def coefficients(around: arb, count: int) -> list[arb]:
        jet = Jets(values, index, arb_series([around, 1], prec=count)).of(term)
        found = jet.coeffs() if isinstance(jet, arb_series) else [arb(jet)]
        return found + [arb(0)] * (count - len(found))

    before, ctx.cap = ctx.cap, order + 1
    try:
        everywhere = coefficients(arb(centre) + arb(0, radius), order + 1)
        if abs(crude := everywhere[0] * size) < tolerance * scale:
            return crude
        error = everywhere[order].abs_upper() * arb(radius) ** order * size
        if not error <= tolerance * (scale.abs_upper() + crude.abs_upper()):
            return None
        terms = zip(coefficients(arb(centre), order), _power_sums(size, order), strict=True)
        total = sum(coefficient * power for coefficient, power in terms) + arb(0, error)
    except (Undefined, Unsettled):
        return None
    finally:
        ctx.cap = before
    return total if error <= tolerance * (scale.abs_upper() + total.abs_upper()) else None


def block_bound(
    term: t.Expr, index: str, values: Mapping[str, Value], start: int, size: int
) -> arb:
    """A bound on the size of the block's sum, good for products of powers and factorials.

    Their logarithm is nearly straight, even where the term falls by many orders of magnitude.
    """
    centre, radius = fmpq(2 * start + size - 1, 2), fmpq(size - 1, 2)
    try:
        at, around = (
            arb_series(Jets(values, index, arb_series([x, 1], prec=3)).log_size(term), prec=3)
            for x in (arb(centre), arb(centre) + arb(0, radius))
        )
    except (Undefined, Unsettled):
        return arb.pos_inf()
    return size * (at[0] + abs(at[1]) * radius + around[2].upper().max(0) * radius**2).exp()


@lru_cache(maxsize=1024)
def _power_sums(size: int, order: int) -> list[fmpq]:
    """Σ sᵏ over `size` consecutive values of s centred on 0, for each k below `order`."""
    end = fmpq(size + 1, 2)
    return [(_bernoulli(k)(end) - _bernoulli(k)(end - size)) / k for k in range(1, order + 1)]


class Jets:
    """Taylor series of expressions. It raises `Unsettled` unless they are certainly smooth."""

    def __init__(self, values: Mapping[str, Value], index: str, variable: arb_series) -> None:
        self.values = {**values, index: variable}
        exact = (name for name, x in values.items() if type(x) is fmpq and x.q == 1)
        self.integers = {index, *exact}

    def of(self, node: t.Expr) -> Jet:
        match node:
            case t.Num(value):
                return numbers.rational(value)
            case t.Var(name):
                return self.values[name]
            case t.Const("pi" | "E" as name):
                return arb.pi() if name == "pi" else arb.const_e()
            case t.If(t.Compare("<" | "<=" | ">" | ">=" as relation, left, right), then, otherwise):
                below = _sign(self.of(left - right)) < 0
                return self.of(then if below == relation.startswith("<") else otherwise)
            case t.Op(name, args):
                jets = list(map(self.of, args))
                if not any(isinstance(jet, arb_series) for jet in jets):
                    return numbers.FUNCTIONS[name](*jets)
                whole = name in ("factorial", "binomial")
                if whole and not all(t.is_integer(arg, self.integers) for arg in args):
                    raise Unsettled
                return _apply(name, *jets)
        raise Unsettled

    def log_size(self, node: t.Expr) -> Jet:
        """log |node|, factor by factor."""
        match node:
            case t.Op("*" | "/" as name, (left, right)):
                return _apply("+" if name == "*" else "-", *map(self.log_size, (left, right)))
            case t.Op("^", (base, power)):
                return _apply("*", _positive(self.of(base)).log(), self.of(power))
            case t.Op("exp", (x,)):
                return _apply("+", self.of(x))
            case t.Op("factorial" | "binomial" as name, args) if all(
                t.is_integer(arg, self.integers) for arg in args
            ):
                n, *k = map(self.of, args)
                return _log_factorial(n) if name == "factorial" else _log_binomial(n, k[0])
        jet = self.of(node)
        return _positive(jet * _sign(jet)).log()


def _sign(jet: Jet) -> int:
    if side := numbers.sign(jet[0] if isinstance(jet, arb_series) else jet):
        return side
    raise Unsettled


def _positive(jet: Jet) -> Jet:
    if _sign(jet) < 0:
        raise Unsettled
    return jet if isinstance(jet, arb_series) else arb(jet)


def _apply(name: str, x: Jet, y: Jet = numbers.ZERO) -> Jet:
    if name == "^":
        return _power(x, y)
    x, y = (jet if isinstance(jet, arb_series) else arb(jet) for jet in (x, y))
    match name:
        case "+" | "-":
            return numbers.FUNCTIONS[name](x, y)
        case "neg":
            return -x
        case "*":
            return x * y
        case "/":
            _sign(y)
            return x / y
        case "abs":
            return x * _sign(x)
        case "min" | "max":
            return x if (_sign(x - y) < 0) == (name == "min") else y
        case "exp" | "sin" | "cos" | "atan":
            return getattr(x, name)()
        case "log" | "sqrt":
            return getattr(_positive(x), name)()
        case "factorial":
            return _log_factorial(x).exp()
        case "binomial":
            return _log_binomial(x, y).exp()
    step = numbers.FUNCTIONS[name](x[0])  # floor or ceil: smooth only where it is constant
    if type(step) is not fmpq:
        raise Unsettled
    return step


def _power(x: Jet, y: Jet) -> Jet:
    if type(y) is fmpq and y.q == 1 and 1 <= abs(y) <= 32:
        product = x
        for _ in range(abs(int(y.p)) - 1):
            product = product * x
        return product if y > 0 else _apply("/", numbers.ONE, product)
    return _apply("*", _positive(x).log(), y).exp()


def _log_binomial(n: Jet, k: Jet) -> Jet:
    return _log_factorial(n) - _log_factorial(k) - _log_factorial(_apply("-", n, k))


def _log_factorial(jet: Jet) -> Jet:
    return _positive(jet + 1).lgamma()
