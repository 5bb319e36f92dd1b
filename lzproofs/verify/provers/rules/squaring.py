"""Removing a square root by squaring, so that the rules for its radicand can reach it."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial

from lzproofs.verify import language as t
from lzproofs.verify.kernel.terms import defined
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import Expr, Op, compare, op
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.links import Link
from lzproofs.verify.provers.derivation.multiples import Multiple
from lzproofs.verify.provers.derivation.schemas import schema
from lzproofs.verify.provers.goal import Context, Goal, Reduction, parts_of
from lzproofs.verify.provers.rules.rewriting import core
from lzproofs.verify.provers.symbolic import algebra as al

HALF = Fraction(1, 2)


def squaring(goal: Goal, context: Context) -> Iterator[Reduction]:
    """A + B is positive if A is the larger in size, or else if B is, provided that A >= 0."""
    gap, relation = goal.inequality
    gap = core(goal, gap, relation == ">") if context.depth else al.ZERO
    for radicand in filter(_is_hard, al.atoms(gap)):
        parts = al.coefficients(gap, radicand) or {}
        if set(parts) != {0, HALF}:
            continue
        factor, rest = parts[HALF], parts[Fraction(0)]
        root_squared, plain = factor**2 * radicand, goal.without("squaring")
        for root_wins, positive, other, larger, smaller in (
            (True, factor, rest, root_squared, rest**2),
            (False, rest, factor, rest**2, root_squared),
        ):
            opposed = compare(other, "<=" if relation == ">" else "<", 0)
            squared = plain.given(opposed).showing(compare(larger, relation, smaller))
            subgoals = (
                plain.showing(compare(positive, ">" if relation == ">" else ">=", 0)),
                squared,
            )
            proof = partial(_proof, gap, factor, radicand, rest, root_wins, opposed)
            yield Reduction("by squaring", (), subgoals, cost=0, proof=proof)


def _proof(
    gap: Expr, p: Expr, r: Expr, q: Expr, root_wins: bool, opposed: t.Compare, link: Link
) -> Theorem:
    """The gap is p sqrt(r) + q."""
    multiple, relation = Multiple(link.scope, link.claim, gap), link.goal.inequality[1]
    scope = multiple.scope.knowing(multiple.scope.show(defined(p * op("sqrt", r) + q)))
    signed = scope.use(link.theorems[0])
    squared = infer.given(scope.given(opposed).use(link.theorems[-1]), [opposed])
    positive, other, larger, smaller = (
        ("p", "q", "p^2*r", "q^2") if root_wins else ("q", "p", "q^2", "p^2*r")
    )
    fact = f"""r >= 0 and {positive} {relation} 0
        and ({other} {opposed.relation} 0 implies {larger} {relation} {smaller})
        implies p*sqrt(r) + q {relation} 0"""
    found = schema(scope, fact, signed, squared, p=p, q=q, r=r)
    return multiple.conclude(scope.show(compare(gap, relation, 0), found))


def _is_hard(radicand: Expr) -> bool:
    """The solver deals with roots of polynomials by itself."""
    functions = (part.name for part in parts_of(radicand, Op) if t.free_variables(part))
    return bool(parts_of(radicand, t.Big)) or not {"log", "exp"}.isdisjoint(functions)
