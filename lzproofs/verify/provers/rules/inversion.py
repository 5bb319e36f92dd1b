"""Solving a hypothesis such as x <= a log(x) + b, by a tangent to the logarithm.

For u, c > 0, log(u) <= u/c - 1 + log(c). With c a multiple of a, the hypothesis becomes linear.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import product

from lzproofs.verify import language as t
from lzproofs.verify.kernel.functions import derivative
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import Expr, Op, compare, op
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.links import Link
from lzproofs.verify.provers.goal import Context, Goal, Reduction, weight
from lzproofs.verify.provers.symbolic import Unsupported
from lzproofs.verify.provers.symbolic import algebra as al


def inversion(goal: Goal, context: Context) -> Iterator[Reduction]:
    """The tangent uses up half of the linear term, or the 1/e of it that cancels the constant."""
    for stated in (*goal.facts.comparisons, goal.claim) if context.depth else ():
        with suppress(Unsupported):
            for u, scale in _scales(goal.showing(stated)):
                for point in (al.cancel(2 * scale), al.cancel(t.E * scale)):
                    if goal.facts.defines(point) and goal.facts.sign(point) > 0:
                        tangent = compare(op("log", u), "<=", u / point - 1 + op("log", point))
                        subgoals = (
                            *goal.each_of([compare(u, ">", 0)]),
                            goal.given(tangent).without("inversion"),
                        )
                        proof = partial(_proof, u, point, tangent)
                        yield Reduction("by the tangent {}", (tangent,), subgoals, proof=proof)


def _proof(u: Expr, point: Expr, tangent: t.Compare, link: Link) -> Theorem:
    *positive, theorem = link.theorems
    scope = link.scope.knowing(*map(link.scope.use, positive))
    chord = scope.apply("log-chord", x=u, y=point)
    return scope.knowing(infer.linear(tangent, chord)).use(theorem)


def _scales(goal: Goal) -> Iterator[tuple[Expr, Expr]]:
    """Each u and a for which the gap is a multiple of u - a log(u), plus terms without u."""
    gap = goal.inequality[0]
    logs = [each for each in al.atoms(gap) if isinstance(each, Op) and each.name == "log"]
    for log, name in product(logs, goal.variables):
        (u,) = log.args
        if al.mentions(u, name) and al.polynomial(u, name) and goal.facts.defines(u):
            factor, rest = weight(goal, log)
            slope = al.cancel(derivative(rest, name))
            if slope != al.ZERO:
                scale = al.cancel(-factor * derivative(u, name) / slope)
                if not al.mentions(scale, name) and not any(
                    isinstance(a, Op) for a in al.atoms(scale)
                ):
                    yield u, scale
