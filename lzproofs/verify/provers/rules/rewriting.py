"""Putting a goal in normal form: equal values substituted, identities applied, factors dropped."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from lzproofs.verify import language as t
from lzproofs.verify.kernel.terms import defined
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import Expr, Formula, compare
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.links import Link
from lzproofs.verify.provers.derivation.multiples import Multiple
from lzproofs.verify.provers.derivation.simplification import equation, equivalence
from lzproofs.verify.provers.goal import Context, Goal, Reduction, parts_of
from lzproofs.verify.provers.simplify import Simplifier
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.provers.symbolic.bisection import exactly


def equations(goal: Goal, _: Context) -> Iterator[Reduction]:
    """Replace a variable that the hypotheses pin down."""
    for name in goal.variables:
        bounds = goal.facts.bounds(name)
        values = [bound.value for bound in bounds if bound.relation == "=="]
        lows = {al.cancel(bound.value) for bound in bounds if bound.relation == ">="}
        values += [b.value for b in bounds if b.relation == "<=" and al.cancel(b.value) in lows]
        if (span := goal.facts.box.get(name)) and span.low == span.high:
            values.append(t.Num(exactly(span.low)))
        for value in values:
            if name not in goal.facts.integers or t.is_integer(value, goal.facts.integers):
                equation, subgoal = compare(t.Var(name), "==", value), goal.at(name, value)
                proof = partial(_by_equation, name, value)
                yield Reduction("since {}", (equation,), (subgoal,), 0, True, proof)


def _by_equation(name: str, value: Expr, link: Link) -> Theorem:
    (theorem,) = link.theorems
    return link.at_value(link.scope, name, value, theorem)


def rewriting(goal: Goal, _: Context) -> Iterator[Reduction]:
    if goal.simplified:
        return
    simplifier = Simplifier(goal.facts, goal.claim, *goal.hypotheses)
    hypotheses: list[Formula] = []
    changes: list[tuple[Formula, Simplifier]] = []
    for position, each in enumerate(goal.hypotheses):
        if any(not al.is_arithmetic(part) and _varies(part) for part in _functions(each)):
            # Only the other hypotheses may rewrite one, or it could rewrite itself away.
            others = goal.under([*hypotheses, *goal.hypotheses[position + 1 :]]).facts
            changes.append((each, simplifier.under(others)))
            each = simplifier.under(others).formula(each)
        if (
            t.free_variables(each)
            or parts_of(each, t.Call)
            or not goal.under([]).facts.evident(each)
        ):
            hypotheses.append(each)
    if isinstance(goal.claim, t.Compare):
        gap, relation = al.gap(goal.claim)
        claim: Formula = compare(simplifier.expression(gap), relation, 0)
    else:
        claim = simplifier.formula(goal.claim)
    subgoal = replace(goal.under(hypotheses).showing(claim), simplified=True)
    proof = partial(_by_rewriting, changes, simplifier)
    yield Reduction("by rewriting", (), (subgoal,), 0, True, proof)


def _by_rewriting(
    changes: list[tuple[Formula, Simplifier]], simplifier: Simplifier, link: Link
) -> Theorem:
    scope, claim, (theorem,) = link.scope, link.claim, link.theorems
    for hypothesis, own in changes:
        with suppress(Refused):  # If the subgoal needs it, that will show.
            if (rewritten := own.formula(hypothesis)) != hypothesis:
                same = scope.detach(equivalence(scope, own, hypothesis))
                scope = scope.knowing(infer.tautology(rewritten, same, scope.show(hypothesis)))
    if not isinstance(claim, t.Compare):
        same = scope.detach(equivalence(scope, simplifier, claim))
        return infer.tautology(claim, same, scope.use(theorem))
    gap, relation = al.gap(claim)
    same = equation(scope, simplifier, gap)
    template, back = compare(t.Var("□"), relation, 0), {"□": infer.flipped(same)}
    return infer.linear(claim, infer.substituted(scope.use(theorem, same), template, back))


def _varies(part: Expr) -> bool:
    return bool(t.free_variables(part)) or any(isinstance(each, t.Call) for each in t.walk(part))


def _functions(formula: Formula) -> list[Expr]:
    return [part for part in parts_of(formula, Expr) if not isinstance(part, t.Var)]


def core(goal: Goal, gap: Expr, strict: bool) -> Expr:
    """The gap without the factors whose sign is known. If it is (strictly) positive, the gap is."""
    coefficient, found = al.factors(gap)
    side, kept = (coefficient > 0) - (coefficient < 0), []
    for factor, power in found:
        if power % 2 == 0 and (power < 0 or not strict):
            continue
        simple = len(found) > 1 and not _is_hard(factor)
        if simple and (sign := goal.facts.sign(factor, strict and power > 0)):
            side *= sign ** abs(power)
        else:
            kept.append((factor, 2 - power % 2))
    return al.assemble(side, kept)


def _is_hard(factor: Expr) -> bool:
    return sum(1 for _ in t.walk(factor)) > 150


def factoring(goal: Goal, context: Context) -> Iterator[Reduction]:
    """A product is positive if its factors have fitting signs."""
    gap, relation = goal.inequality
    coefficient, found = al.factors(gap := core(goal, gap, relation == ">"))
    if len(found) == 2 and all(power == 1 for _, power in found):
        (first, _), (second, _) = sorted(found, key=lambda each: len(t.to_text(each[0])))
        above = goal.given(compare(first, ">", 0)).showing(
            compare(coefficient * second, relation, 0)
        )
        below = goal.given(compare(first, "<", 0)).showing(
            compare(-coefficient * second, relation, 0)
        )
        subgoals = [each.without("factoring") for each in (above, below)]
        subgoals += [goal.showing(compare(first, "!=", 0))] * (relation == ">")
        reason, proof = "by the sign of the factor {}", partial(_by_factors, gap, first)
        yield Reduction(reason, (first,), tuple(subgoals), cost=0, proof=proof)


def _by_factors(gap: Expr, first: Expr, link: Link) -> Theorem:
    multiple = Multiple(link.scope, link.claim, gap)
    scope, (above, below, *nonzero) = multiple.scope, link.theorems
    known = [scope.show(defined(gap)), *map(scope.use, nonzero)]
    for theorem, relation in ((above, ">"), (below, "<")):
        sign = compare(first, relation, 0)
        known.append(infer.given(scope.given(sign).use(theorem), [sign]))
    return multiple.conclude(scope.show(compare(gap, link.goal.inequality[1], 0), *known))
