"""Guesses at antiderivatives and roots. A guess is checked where it is used."""

from collections.abc import Callable, Iterator
from fractions import Fraction

from lzproofs.verify import language as t
from lzproofs.verify.kernel.functions import derivative
from lzproofs.verify.language import Expr, Op, op
from lzproofs.verify.provers.symbolic import Unsupported
from lzproofs.verify.provers.symbolic.algebra import (
    ONE,
    ZERO,
    atoms,
    cancel,
    coefficients,
    factors,
    mentions,
    number,
    polynomial,
    terms,
    total,
)

MAX_STEPS = 8


def inner_parts(node: Expr, name: str) -> list[Expr]:
    """The atoms and radicands that depend on a variable, at every depth."""
    found = [atom for atom in atoms(node) if mentions(atom, name)]
    nested = [arg for atom in found if isinstance(atom, Op) for arg in atom.args]
    return list(dict.fromkeys(found + [each for arg in nested for each in inner_parts(arg, name)]))


def roots(node: Expr, name: str) -> Iterator[Expr]:
    """Values of the variable at which the expression may vanish."""
    for factor, power in factors(node)[1]:
        moving = [atom for atom in atoms(factor) if mentions(atom, name)]
        if power < 0 or len(moving) != 1 or not (found := coefficients(factor, moving[0])):
            continue
        degree = max(found)
        a, b, c = (found.get(k, ZERO) for k in (degree, degree / 2, Fraction(0)))
        if set(found) <= {0, degree}:
            yield from _solved(moving[0], degree, -c / a, name)
        elif set(found) == {0, degree / 2, degree}:
            for root in (op("sqrt", b**2 - 4 * a * c), -op("sqrt", b**2 - 4 * a * c)):
                yield from _solved(moving[0], degree / 2, (root - b) / (2 * a), name)


def _solved(atom: Expr, power: Fraction, value: Expr, name: str) -> Iterator[Expr]:
    """Solutions of atom^power = value."""
    value = cancel(value)
    match atom:
        case Op("exp", (argument,)):
            if value != ZERO:
                yield from roots(power * argument - op("log", value), name)
            return
    value = value if power == 1 or value in (ZERO, ONE) else value ** (1 / power)
    match atom:
        case t.Var():
            yield value
        case Op("log", (argument,)):
            yield from roots(argument - op("exp", value), name)
        case Op("+" | "-" | "*" | "/" | "neg"):
            yield from roots(atom - value, name)


def antiderivative(
    node: Expr, name: str, simplify: Callable[[Expr], Expr], steps: int = MAX_STEPS
) -> Expr:
    """A guess, by substitution and by parts, for the whole or else term by term."""
    try:
        return _integral(node, name, simplify, steps)
    except Unsupported:
        return total(_integral(term, name, simplify, steps) for term in terms(node))


def _integral(node: Expr, name: str, simplify: Callable[[Expr], Expr], steps: int) -> Expr:
    if not steps:  # Integration by parts can go round in a circle.
        raise Unsupported
    x = t.Var(name)
    if not mentions(node, name):
        return node * x
    parts = [part for part, _ in factors(node)[1]] + inner_parts(node, name)
    parts = [part for part in dict.fromkeys(parts) if mentions(part, name)]
    slope = derivative(node, name)
    for u in parts:  # node = c u^p u'
        du = derivative(u, name)
        if simplify(du) == ZERO:
            continue
        power = simplify((slope / node - derivative(du, name) / du) * u / du)
        if not mentions(power, name):
            logarithmic = number(power) == -1
            return node / du * u * op("log", u) if logarithmic else node / du * u / (power + 1)
    for u in parts:  # node = rest * u, by parts
        logarithm = isinstance(u, Op) and u.name == "log"
        found = coefficients(node, u) if logarithm or polynomial(u, name) else None
        if found and len(found) == 1 and (degree := max(found)).denominator == 1 and degree > 0:
            rest = _integral(found[degree], name, simplify, steps - 1)
            left = simplify(rest * derivative(u**degree, name))
            if max(coefficients(left, u) or [degree]) < degree:
                return rest * u**degree - antiderivative(left, name, simplify, steps - 1)
    poles = [(part, k) for part, k in factors(node)[1] if k == -1 and polynomial(part, name)]
    for part, _ in poles:  # Take off a simple pole.
        for root in roots(part, name) if max(polynomial(part, name) or [0]) == 1 else ():
            residue = t.substitute(cancel(node * part), {name: root})
            rest = simplify(node - residue / part)
            if all(each != part for each, _ in factors(rest)[1]):
                first = residue * op("log", part) / derivative(part, name)
                return first + antiderivative(rest, name, simplify, steps - 1)
    raise Unsupported
