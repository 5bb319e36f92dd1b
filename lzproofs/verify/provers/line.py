"""A goal seen along one variable, which ranges over an interval while the others stay fixed."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import product

from lzproofs.verify import language as t
from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.functions import derivative
from lzproofs.verify.kernel.ring import normalise
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import Expr, Formula, Op, compare
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.links import Link
from lzproofs.verify.provers.derivation.monotone import Curve, at_point
from lzproofs.verify.provers.derivation.multiples import Multiple
from lzproofs.verify.provers.derivation.schemas import chained
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.goal import Goal, defined
from lzproofs.verify.provers.leading_terms import limit
from lzproofs.verify.provers.rules.rewriting import core
from lzproofs.verify.provers.solver.facts import Bound
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.provers.symbolic.domain import is_smooth_kind, smoothness, strict_parts

INFINITIES = {1: -t.INFINITY, -1: t.INFINITY}
"""The end of the line beyond which the variable lies, on each side."""


@dataclass(frozen=True)
class Anchor:
    """The subgoals make a function `relation` 0 at a point, or else make its limit there so."""

    point: Expr
    relation: str
    subgoals: tuple[Goal, ...]
    is_limit: bool = False


class Line:
    """`base` keeps the hypotheses without the variable, which is now real.

    `bounds[1]` are its lower bounds and `bounds[-1]` its upper ones.
    """

    def __init__(self, goal: Goal, name: str) -> None:
        self.goal, self.name, self.variable = goal, name, t.Var(name)
        others = [each for each in goal.hypotheses if not al.mentions(each, name)]
        base = goal.under(others, goal.facts.integers - {name})
        found = self.stated = [self._closed(bound) for bound in goal.facts.bounds(name)]
        self.bounds = {side: _tightest(base, found, side) for side in (1, -1)}
        pairs = product(*([b for b in found if b.side == side] for side in (1, -1)))
        room = [
            compare(a.value, "<=" if len(a.relation + b.relation) == 4 else "<", b.value)
            for a, b in pairs
        ]
        self.base = base.given(*(each for each in room if not base.facts.evident(each)))

    def _closed(self, bound: Bound) -> Bound:
        whole = t.is_integer(self.variable - bound.value, self.goal.facts.integers)
        if whole and bound.relation in ("<", ">"):
            return Bound(bound.relation + "=", al.cancel(bound.value + bound.side))
        return bound

    def ends(self, side: int) -> list[Expr]:
        return [bound.value for bound in self.bounds[side]] or [INFINITIES[side]]

    def beyond(self, point: Expr, side: int) -> list[Formula]:
        finite = point not in INFINITIES.values()
        return [compare(self.variable, ">" if side > 0 else "<", point)] * finite

    def onwards(self, point: Expr, side: int) -> Goal:
        """The open interval from the point to the far bounds."""
        far = [each for end in self.ends(-side) for each in self.beyond(end, -side)]
        return self.base.given(*self.beyond(point, side), *far)

    def smooth(self, function: Expr, interval: Goal) -> tuple[Goal, ...]:
        return interval.each_of(smoothness(function, self.name))

    def value(self, function: Expr, point: Expr) -> tuple[Expr, tuple[Goal, ...]]:
        """The value at a point, and the subgoals that make it defined."""
        value = t.substitute(function, {self.name: point})
        fixed = {part for part in strict_parts(function) if not al.mentions(part, self.name)}
        return value, defined(self.base, value, known=fixed)

    def at_end(self, function: Expr, end: Expr, side: int, relation: str) -> Anchor:
        """By the value at an end, if it has one, and otherwise by the limit."""
        if end not in INFINITIES.values():
            value, needed = self.value(function, end)
            if all(each.facts.holds(each.claim) for each in needed):
                return Anchor(
                    end, relation, (*needed, self.base.showing(compare(value, relation, 0)))
                )
        value = limit(function, self.name, end, side, self.base.facts)
        known = {t.INFINITY: t.TRUE, -t.INFINITY: t.FALSE}.get(value)
        reached = self.base.each_of([known or compare(value, relation, 0)])
        return Anchor(end, relation, (*reached, *self.goal.each_of(self.beyond(end, side))), True)

    def forms(self) -> Iterator[Expr]:
        """Smooth functions whose sign gives the gap's. Some have a derivative with fewer atoms."""
        gap, relation = self.goal.inequality
        if not is_smooth_kind(gap, self.name):
            return
        plain = core(self.goal, gap, relation == ">")
        found = [gap, plain]
        for atom in al.atoms(plain):
            parts = al.coefficients(plain, atom) if isinstance(atom, Op) else None
            if parts and isinstance(atom, Op) and al.mentions(atom, self.name):
                top = max(parts)
                divisor = al.raised(atom, top) if atom.name == "exp" else parts[top]
                for each in (divisor, divisor * parts[top])[: 1 + (atom.name == "exp")]:
                    if atom.name in ("log", "exp", "atan") and (sign := self.goal.facts.sign(each)):
                        found.append(al.cancel(sign * plain / each))
        yield from {al.cancel(_without_content(each)): each for each in found}.values()


class Walk:
    """The evidence that a function of a line's variable is positive, since it is at an anchor."""

    def __init__(self, line: Line, link: Link, function: Expr) -> None:
        self.line, self.link, self.function = line, link, function
        self.multiple = Multiple(link.scope, link.claim, function)
        self.scope = self.multiple.scope
        for bound in line.stated:
            with suppress(Refused):  # If it is needed, that will show.
                placed = self.scope.show(compare(line.variable, bound.relation, bound.value))
                self.scope = self.scope.knowing(placed)

    def knowing(self, scope: Scope, goals: tuple[Goal, ...]) -> Scope:
        """With these subgoals, each of which may need those before it to be defined."""
        for goal in goals:
            scope = scope.knowing(scope.use(self.link.proofs[goal]))
        return scope

    def smooth_at(self, scope: Scope, point: Expr, goals: tuple[Goal, ...]) -> list[Theorem]:
        """At a point of an open interval: the subgoals of `Line.smooth`, and f' in normal form."""
        return self._at(scope, point, self._smooth(goals, self.function))

    def curve(self, function: Expr, smooth: tuple[Goal, ...], slope: Goal) -> Curve:
        """f or f', on an open interval. The subgoal `slope` gives the sign of its derivative."""
        theorems = [*self._smooth(smooth, self.function, function), self.link.proofs[slope]]
        return Curve(function, self.line.name, partial(self._at, theorems=theorems))

    def _smooth(self, goals: tuple[Goal, ...], *functions: Expr) -> list[Theorem]:
        slopes = (derivative(each, self.line.name) for each in dict.fromkeys(functions))
        return [*(self.link.proofs[each] for each in goals), *map(_normal, slopes)]

    def _at(self, scope: Scope, point: Expr, theorems: list[Theorem]) -> list[Theorem]:
        found: list[Theorem] = []
        for theorem in theorems:
            found.append(at_point(scope.knowing(*found), theorem, self.line.name, point))
        return found

    def away(self, scope: Scope, curve: Curve, anchor: Anchor, side: int, growth: str) -> Theorem:
        """The function's sign on one side of the anchor, where it grows (`>` or `>=`) from there.

        The scope must know the anchor's subgoals.
        """
        x, point = self.line.variable, anchor.point
        if anchor.is_limit and growth == ">":
            return curve.strictly_beyond_limit(scope, x, point, side, growth, al.ZERO)
        if anchor.is_limit:
            return curve.beyond_limit(scope, x, point, side, anchor.relation, al.ZERO)
        first = scope.show(compare(curve.at(point), anchor.relation, 0))
        moved = curve.moved(scope, point, x, side, growth)
        return chained(scope, moved, first, self.line.goal.inequality[1])


def _normal(term: Expr) -> Theorem:
    """That the term equals its normal form. It assumes that the term is defined."""
    posed = map(logic.assume, infer.needs(term))
    return infer.tautology(compare(term, "==", al.cancel(term)), normalise(term), *posed)


def _without_content(node: Expr) -> Expr:
    """Without its positive numerical factor."""
    coefficient, found = al.factors(node)
    return al.assemble((coefficient > 0) - (coefficient < 0), found)


def _tightest(base: Goal, bounds: list[Bound], side: int) -> list[Bound]:
    kept = [bound for bound in bounds if bound.side == side]
    for bound in list(kept):
        beaten = (compare(side * (b.value - bound.value), ">=", 0) for b in kept if b != bound)
        if any(map(base.facts.holds, beaten)):
            kept.remove(bound)
    return kept


def difficulty(node: Expr) -> tuple[int, int]:
    """How many transcendental atoms a sum within the expression has, and then its size."""
    parts = [factor for factor, power in al.factors(node)[1] if power > 0]
    hard = {atom for part in parts for atom in al.atoms(part) if atom != part}
    count = sum(isinstance(atom, Op) and not al.is_arithmetic(atom) for atom in hard)
    return count, sum(len(t.to_text(part)) for part in parts)
