"""The addition formulas, so that all sines and cosines are of a few angles."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from math import gcd, lcm
from typing import cast

from lzproofs.verify import language as t
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import Expr, Op, compare, op
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.atom_swaps import swapped_back
from lzproofs.verify.provers.derivation.links import Link
from lzproofs.verify.provers.goal import Context, Goal, Reduction, parts_of, replaced
from lzproofs.verify.provers.simplify import Rewrite, by
from lzproofs.verify.provers.symbolic import algebra as al

MAX_REWRITES = 16


def angles(goal: Goal, context: Context) -> Iterator[Reduction]:
    if not context.depth or not isinstance(goal.claim, t.Compare):
        return
    claim, steps = al.cancel(goal.claim), list[tuple[Op, Rewrite]]()
    if len({each.args for each in _waves(claim)}) < 2:
        return
    units = _units(_waves(claim))
    while step := next(((w, r) for w in _waves(claim) if (r := _expanded(w, units))), None):
        steps.append(step)
        claim = replaced(claim, step[0], step[1].result)
        if len(steps) > MAX_REWRITES:
            return
    if steps:
        subgoal, proof = goal.showing(claim).without("angles"), partial(_proof, steps)
        yield Reduction("by the addition formulas for sin and cos", (), (subgoal,), 0, proof=proof)


def _waves(claim: t.Formula) -> list[Op]:
    found = (each for each in parts_of(claim, Op) if each.name in ("sin", "cos"))
    return [each for each in found if t.free_variables(each)]


def _units(waves: list[Op]) -> dict[Expr, Fraction]:
    """For each part of an angle, the largest multiple of it that divides all the others."""
    multiples: dict[Expr, list[Fraction]] = {}
    for number, part in (al.content(term) for each in waves for term in al.terms(each.args[0])):
        multiples.setdefault(part, []).append(number)
    return {
        part: Fraction(gcd(*(c.numerator for c in found)), lcm(*(c.denominator for c in found)))
        for part, found in multiples.items()
    }


def _expanded(wave: Op, units: dict[Expr, Fraction]) -> Rewrite | None:
    (angle,), name = wave.args, wave.name
    first, *others = al.terms(angle) or [al.ZERO]
    number, part = al.content(first)
    if not others and number < 0:
        turned = op(name, x := al.cancel(-angle))
        return by("circle-parity", -turned if name == "sin" else turned, x=x)
    x = al.cancel(first if others else units.get(part, number) * part)
    if (y := al.cancel(angle - x)) == al.ZERO:
        return None
    slope = op("cos", x) if name == "sin" else -op("sin", x)
    return by("angle-sum", op(name, x) * op("cos", y) + slope * op("sin", y), x=x, y=y)


def _proof(steps: list[tuple[Op, Rewrite]], link: Link) -> Theorem:
    scope = link.scope.knowing(link.scope.normal(al.gap(cast(t.Compare, link.claim))[0]))
    equations = []
    for wave, rewrite in steps:
        ((name, values),) = rewrite.lemmas
        law = scope.apply(name, **values)
        posed = scope.show(t.all_of(infer.needs(wave)))
        equations.append(infer.linear(compare(wave, "==", rewrite.result), law, posed))
    return swapped_back(scope, link.claim, link.theorems[0], *equations)
