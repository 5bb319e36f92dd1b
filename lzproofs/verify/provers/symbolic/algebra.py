"""Questions about an expression's normal form: its atoms, terms and coefficients."""

from fractions import Fraction

from lzproofs.verify import language as t
from lzproofs.verify.kernel.functions import ONE, ZERO
from lzproofs.verify.kernel.ring import (
    as_power,
    assemble,
    cancel,
    content,
    factors,
    generators,
    is_arithmetic,
    product,
    raised,
    total,
)
from lzproofs.verify.kernel.ring import ring as _ring
from lzproofs.verify.kernel.terms import memoized
from lzproofs.verify.language import Expr, Node, Num

__all__ = [
    "ONE",
    "ZERO",
    "as_power",
    "assemble",
    "cancel",
    "content",
    "factors",
    "is_arithmetic",
    "memoized",
    "product",
    "raised",
    "total",
]


@memoized
def atoms(node: Expr) -> tuple[Expr, ...]:
    """The atoms, and the radicands that aren't atoms."""
    return tuple(dict.fromkeys(base for base, _ in generators(node)))


def number(node: Expr) -> Fraction | None:
    """The value, if arithmetic shows it to be a rational number."""
    return value.value if isinstance(value := cancel(node), Num) else None


def terms(node: Expr) -> list[Expr]:
    """Expanded into terms: the quotient's, then the remainder's over the denominator."""
    ring = _ring(node)
    quotient, remainder = divmod(ring.top, ring.bottom)
    fractions = (cancel(each / ring.tree(ring.bottom)) for each in ring.monomials(remainder))
    return [*ring.monomials(quotient), *fractions]


def coefficients(node: Expr, atom: Expr) -> dict[Fraction, Expr] | None:
    """The coefficient of each power of the atom; None if the atom is in the denominator."""
    ring = _ring(node)
    if atom not in ring.roots:
        return {Fraction(0): cancel(node)}
    position = ring.bases.index(atom)
    if ring.bottom.degrees()[position]:
        return None
    return {
        Fraction(power, ring.roots[atom]): cancel(ring.tree(part) / ring.tree(ring.bottom))
        for power, part in ring.by_power(ring.top, position).items()
    }


def polynomial(node: Expr, name: str) -> dict[int, Expr] | None:
    """The coefficients, if this is a polynomial in the variable."""
    found = coefficients(node, t.Var(name))
    if found is None or any(k.denominator > 1 or mentions(c, name) for k, c in found.items()):
        return None
    return {int(power): coefficient for power, coefficient in found.items()}


@memoized
def offset(node: Expr) -> tuple[Expr, Fraction]:
    """The node as the rest plus a number."""
    constant = sum((each.value for each in terms(node) if isinstance(each, Num)), Fraction(0))
    return cancel(node - constant), constant


def mentions(node: Node, name: str) -> bool:
    return name in t.free_variables(node)


def gap(comparison: t.Compare) -> tuple[Expr, str]:
    """The comparison as `gap relation 0`, where the relation is not `<` or `<=`."""
    left, relation, right = comparison.left, comparison.relation, comparison.right
    if relation in ("<", "<="):
        left, relation, right = right, t.MIRRORED[relation], left
    return (left if right == ZERO else left - right), relation
