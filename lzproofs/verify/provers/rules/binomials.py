"""Binomial and Poisson sums: moments over the full range, and Chernoff bounds on their tails."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from math import factorial

from lzproofs.verify import language as t
from lzproofs.verify.kernel.terms import defined as is_defined
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import Expr, Formula, Op, compare, op
from lzproofs.verify.library import term_of
from lzproofs.verify.provers.derivation import binomial_series, estimates
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.links import Link
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.derivation.summation import (
    by_estimate,
    by_value,
    with_subgoals,
)
from lzproofs.verify.provers.goal import Context, Goal, Reduction, bounded, defined, sums
from lzproofs.verify.provers.symbolic import Unsupported
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.provers.symbolic.binomial_terms import Term, recognised


def binomials(goal: Goal, context: Context) -> Iterator[Reduction]:
    for big in sums(goal) if context.depth else ():
        with suppress(Unsupported):
            if big.high != t.INFINITY:
                yield from _absorbed(goal, big)
            term = recognised(big)
            full = big.high == t.INFINITY or (
                term.n and goal.facts.holds(compare(big.high, ">=", term.n))
            )
            if full and al.number(big.low) in range(4):
                yield _moments(goal, big, term)
            elif term.polynomial == al.ONE:
                yield from _tails(goal, big, term)


def _absorbed(goal: Goal, big: t.Big) -> Iterator[Reduction]:
    """The same sum with binomial(n, k)/(k + 1) as binomial(n + 1, k + 1)/(n + 1), re-indexed."""
    k, (coefficient, found) = t.Var(big.index), al.factors(big.body)
    for factor, power in found if (k + 1, -1) in found else ():
        if isinstance(factor, Op) and (factor.name, factor.args[-1], power) == ("binomial", k, 1):
            n = factor.args[0]
            rest = al.assemble(coefficient, (f for f in found if f[0] not in (factor, k + 1)))
            body = rest * op("binomial", n + 1, k + 1) / (n + 1)
            body = al.cancel(t.substitute(body, {big.index: k - 1}))
            shifted = t.Big("sum", body, big.index, big.low + 1, big.high + 1)
            subgoals = (goal.replacing(big, shifted),)
            proof = partial(_by_absorption, big, shifted, n, rest)
            yield Reduction("since {}", (compare(big, "==", shifted),), subgoals, 0, proof=proof)
            return


def _by_absorption(big: t.Big, shifted: t.Big, n: Expr, rest: Expr, link: Link) -> Theorem:
    def absorbed(scope: Scope, k: t.Var, formula: Formula) -> Theorem:
        row, factor = (t.substitute(each, {big.index: k}) for each in (n, rest))
        scope = estimates.with_factors(scope, big, k)
        scope = scope.knowing(scope.show(is_defined(op("binomial", row, k))))
        return scope.show(formula, scope.apply("binomial-absorption", c=factor, n=row, k=k))

    scope = estimates.about(link, big)
    values = {"f": term_of(big), "g": term_of(shifted)}
    same = estimates.termwise(scope, "sum-shift", absorbed, a=big.low, b=big.high, m=1, **values)
    return by_value(link, same)


def _moments(goal: Goal, big: t.Big, term: Term) -> Reduction:
    """The binomial theorem or the exponential series, with P in Newton's form."""
    parts = [
        al.cancel(difference / factorial(r)) * term.total(order=r)
        for r, difference in enumerate(term.differences())
    ]
    parts += [-term.height(k) * term.at(k) for k in range(int(al.number(big.low) or 0))]
    value = al.total(parts)
    posed = defined(goal, term.at(0), value)

    def proof(link: Link) -> Theorem:
        scope = estimates.about(link, big, posed)
        same = binomial_series.moments(scope, big, term, value)
        return by_value(link, same)

    name = "the exponential series" if term.n is None else "the binomial theorem"
    subgoals = (*posed, goal.replacing(big, value))
    return Reduction(f"by {name}: {{}}", (compare(big, "==", value),), subgoals, 0, proof=proof)


def _tails(goal: Goal, big: t.Big, term: Term) -> Iterator[Reduction]:
    """Multiplying by tilt^(k - edge) raises each term of a tail, if the tilt leans its way."""
    n, a, b = term.n, term.a, term.b
    for edge, relation in ((big.low, ">="), (big.high, "<=")):
        if edge == t.INFINITY or not t.free_variables(edge):
            continue
        tilts = [edge / a] if n is None else [edge * b / ((n - edge) * a), edge / (n * a)]
        for tilt in (*tilts, al.ONE):
            inner = [compare(edge, ">", 0), compare(a, ">", 0), compare(b, ">", 0)]
            inner += [compare(edge, "<", n)] if n is not None and tilt == tilts[0] else []
            inner = [each for each in inner if tilt != al.ONE and not goal.facts.holds(each)]
            yield _tilted(goal, big, term, edge, compare(tilt, relation, 1), inner)


def _tilted(
    goal: Goal, big: t.Big, term: Term, edge: Expr, leaning: t.Compare, inner: list[t.Compare]
) -> Reduction:
    """Chernoff's bound where all of `inner` holds. The cases on the boundary are left over."""
    tilt, parameters, main = leaning.left, (term.a, term.b, term.constant), goal.given(*inner)
    bound = term.total(tilt) / tilt**edge
    signs = defined(goal, *parameters) + goal.each_of(compare(p, ">=", 0) for p in parameters)
    fitting = defined(main, bound) + main.each_of([leaning, compare(tilt, ">", 0)])
    remaining = bounded(main, big, bound, -1)
    boundary = tuple(goal.given(t.negate(each)).without("binomials") for each in inner)

    def proof(link: Link) -> Theorem:
        scope = estimates.about(link, big, signs)
        inside = with_subgoals(scope.given(*inner), link, fitting)
        estimate = binomial_series.tail(inside, big, term, edge, tilt, bound)
        cases = [infer.given(by_estimate(link, inside, main, estimate), inner)]
        for case, subgoal in zip(map(t.negate, inner), boundary, strict=True):
            cases.append(infer.given(scope.given(case).use(link.proofs[subgoal]), [case]))
        return scope.show(link.claim, *cases, scope.show(is_defined(t.all_of(inner))))

    mentions = al.cancel(tilt), compare(big, "<=", al.cancel(bound))
    subgoals = signs + fitting + remaining + boundary
    return Reduction("by Chernoff's bound with tilt {}: {}", mentions, subgoals, 0, proof=proof)
