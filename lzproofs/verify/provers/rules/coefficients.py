"""The standard bounds (n/k)^k <= binomial(n, k) <= n^k/k! <= (e n/k)^k, for 1 <= k <= n.

For every k, binomial(n, k) <= 2^n. That it is at least 1 bounds the factorial of a sum.
"""

from collections.abc import Iterator
from functools import partial
from itertools import combinations_with_replacement

from lzproofs.verify import language as t
from lzproofs.verify.kernel.terms import defined
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import Expr, Op, compare, op
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.links import Link
from lzproofs.verify.provers.derivation.summation import (
    by_estimate,
    with_subgoals,
)
from lzproofs.verify.provers.goal import Context, Goal, Reduction, bounded
from lzproofs.verify.provers.symbolic import algebra as al


def coefficients(goal: Goal, context: Context) -> Iterator[Reduction]:
    for atom in al.atoms(al.cancel(goal.inequality[0])) if context.depth else ():
        if isinstance(atom, Op) and atom.name == "binomial":
            n, k = atom.args
            bounds = {
                "binomial-lower": ((n / k) ** k, 1),
                "binomial-upper-exp": ((t.E * n / k) ** k, -1),
                "binomial-upper": (n**k / op("factorial", k), -1),
                "binomial-row": (t.expression(2) ** n, -1),
            }
            if not goal.facts.holds(compare(k, "<=", n)):
                del bounds["binomial-lower"]
            for name, (bound, side) in bounds.items():
                sizes = [compare(each, ">=", 1) for each in (n, k) if name != "binomial-row"]
                needed, remaining = goal.each_of(sizes), bounded(goal, atom, bound, side)
                estimate = compare(atom, ">=" if side > 0 else "<=", bound)
                proof = partial(_by_lemma, name, atom, needed)
                yield Reduction("since {}", (estimate,), needed + remaining, proof=proof)


def _by_lemma(name: str, atom: Op, needed: tuple[Goal, ...], link: Link) -> Theorem:
    posed = infer.linear(defined(atom), link.scope.normal(link.goal.inequality[0]))
    scope = with_subgoals(link.scope.knowing(posed), link, needed)
    estimate = scope.apply(name, n=atom.args[0], k=atom.args[1])
    return by_estimate(link, scope, link.goal, estimate)


def factorial_products(goal: Goal, context: Context) -> Iterator[Reduction]:
    """m! n! <= (m + n)!, where the claim has all three."""
    atoms = al.atoms(goal.inequality[0]) if context.depth else ()
    sizes = [each.args[0] for each in atoms if isinstance(each, Op) and each.name == "factorial"]
    for m, n in combinations_with_replacement(sizes, 2):
        if (total := al.cancel(m + n)) in sizes:
            fact = compare(op("factorial", m) * op("factorial", n), "<=", op("factorial", total))
            subgoal = goal.given(fact).without("factorial_products")
            yield Reduction("since {}", (fact,), (subgoal,), 0, proof=partial(_by_product, m, n))


def _by_product(m: Expr, n: Expr, link: Link) -> Theorem:
    scope = link.scope.knowing(link.scope.normal(link.goal.inequality[0]))
    return scope.knowing(scope.apply("factorial-product", m=m, n=n)).use(link.theorems[0])
