"""The sign of a function of one variable on a whole tail x >= start."""

from fractions import Fraction

from lzproofs.verify import language as t
from lzproofs.verify.kernel.intervals import enclose
from lzproofs.verify.language import Expr, Op
from lzproofs.verify.provers.limits import limit
from lzproofs.verify.provers.solver.facts import Facts
from lzproofs.verify.provers.symbolic import Unsupported
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.provers.symbolic.calculus import derivative
from lzproofs.verify.provers.symbolic.growth import Tail

MAX_DERIVATIVES = 3


def tail_sign(function: Expr, name: str, start: Fraction, no_facts: Facts) -> int:
    """The strict sign wherever the function is defined there, or 0 if we cannot tell."""

    def of_product(node: Expr, derivatives: int) -> int:
        coefficient, found = al.factors(node)
        sign = (coefficient > 0) - (coefficient < 0)
        for factor, power in found:
            signs = tail.of(factor).factor.signs()  # This also shows that it is smooth.
            if len(signs) == 1:
                sign *= min(signs) ** abs(power)
            elif sign and derivatives:
                divisor = _divisor(factor, name)
                outer = of_product(divisor, derivatives - 1)
                sign *= outer and (outer * by_slope(factor / divisor, derivatives)) ** abs(power)
            else:
                return 0
        return sign

    def by_slope(node: Expr, derivatives: int) -> int:
        """Where leading terms cancel: from the slope, and the first value or the limit."""
        slope = of_product(derivative(node, name), derivatives - 1)
        if not slope or enclose(t.substitute(node, {name: start}), {}).signs() == {slope}:
            return slope
        last = limit(node, name, t.INFINITY, -1, no_facts)
        return -slope if slope not in enclose(last, {}).signs() else 0

    try:
        tail = Tail(start)
        return of_product(tail.separated(function, t.Var(name)), MAX_DERIVATIVES)
    except Unsupported:
        return 0


def _divisor(node: Expr, name: str) -> Expr:
    """The coefficient of a logarithm. After dividing by it, differentiation removes that log."""
    for atom in al.atoms(node):
        if isinstance(atom, Op) and atom.name == "log" and al.mentions(atom, name):
            parts = al.coefficients(node, atom) or {}
            return parts[max(parts)] if parts else al.ONE
    return al.ONE
