"""The sign of a function of one variable all the way to an infinite or singular end.

A product has the sign of its factors, and a sum may have that of its largest term. Any other sum is
divided by one of its parts, so that its derivative is simpler. The derivative's sign then gives its
own, from its first value or from its limit.
"""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, partial
from math import prod
from typing import cast

from lzproofs.verify import language as t
from lzproofs.verify.kernel import logic, numerics
from lzproofs.verify.kernel.functions import derivative
from lzproofs.verify.kernel.intervals import ALLOWED, INF, Interval, enclose
from lzproofs.verify.kernel.terms import defined
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import Expr, Op, compare
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation import spans
from lzproofs.verify.provers.derivation.monotone import INFINITIES, Curve, at_point
from lzproofs.verify.provers.derivation.schemas import chained, schema
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.leading_terms import limit
from lzproofs.verify.provers.solver.facts import Facts
from lzproofs.verify.provers.solver.session import Session
from lzproofs.verify.provers.symbolic import Unsupported
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.provers.symbolic.domain import smoothness

MAX_SLOPES, MAX_SIZE = 12, 400  # Sines and cosines make derivatives swell.
WAVES = ("sin", "cos")
RELATIONS = {1: ">", -1: "<"}

Plan = tuple[int, Callable[[Scope, t.Compare], Theorem]]
"""A sign, and how to show it where the function is known to be smooth."""


class Ray:
    """The points from `start` to `end`, which they lie strictly above (`side` +1) or below (-1)."""

    def __init__(self, session: Session, name: str, start: Fraction, end: Expr, side: int) -> None:
        self.session, self.name, self.x = session, name, t.Var(name)
        self.start, self.end, self.side = t.Num(start), end, side
        self.plans: dict[Expr, Plan | None] = {}
        self.theorems: dict[Expr, Theorem] = {}
        self.slopes = 0
        first = Interval.around(start)
        self.bounds = [compare(self.x, "<=" if side > 0 else ">=", start)]
        if end in INFINITIES:
            self.span = Interval(-INF, first.high) if side > 0 else Interval(first.low, INF)
        else:
            self.span = first | spans.rounded(enclose(end, {}))
            self.bounds.append(compare(self.x, RELATIONS[side], end))

    def sign(self, node: Expr) -> int:
        """The strict sign, if the function is smooth there and we can tell it, and otherwise 0."""
        if node not in self.plans:
            self.session.seconds_left()
            self.plans[node] = None
            try:
                needed = smoothness(node, self.name)
                if all(self.sign(c.left) in ALLOWED[c.relation] for c in needed):
                    self.plans[node] = self._plan(node)
            except Unsupported:
                pass
        return plan[0] if (plan := self.plans[node]) else 0

    @cached_property
    def scope(self) -> Scope:
        return Scope.empty(self.session).given(*self.bounds)

    def theorem(self, node: Expr) -> Theorem:
        """That it has the sign which was found. It assumes `bounds`."""
        if node not in self.theorems:
            self.theorems[node] = self._carried_out(cast(Plan, self.plans[node]), node)
        return self.theorems[node]

    def _carried_out(self, plan: Plan, node: Expr) -> Theorem:
        scope = self.scope.knowing(*self._smooth(node))
        scope = scope.knowing(scope.show(defined(node)))
        return plan[1](scope, compare(node, RELATIONS[plan[0]], 0))

    def _smooth(self, node: Expr) -> list[Theorem]:
        return [self.theorem(each.left) for each in smoothness(node, self.name)]

    def _plan(self, node: Expr) -> Plan:
        if sign := self._enclosed(node):
            return sign, self._by_intervals
        if self.end not in INFINITIES and (scale := al.number(node / (self.x - self.end))):
            return self._from(self.side if scale > 0 else -self.side)
        coefficient, found = al.factors(node)
        if not coefficient:
            raise Unsupported
        if found != ((node, 1),):
            sign = prod(self._known(factor) ** abs(power) for factor, power in found)
            return self._from(sign if coefficient > 0 else -sign, *(each for each, _ in found))
        match node:
            case Op("exp" | "sqrt" | "^" | "abs"):
                return self._from(1)
            case Op("log" | "atan" as name, (u,)):
                return self._from(self._known(inner := u - int(name == "log")), inner)
        return self._of_sum(node)

    def _known(self, node: Expr) -> int:
        if sign := self.sign(node):
            return sign
        raise Unsupported

    def _enclosed(self, node: Expr) -> int:
        return _only(enclose(node, {self.name: self.span}))

    def _by_intervals(self, scope: Scope, goal: t.Compare) -> Theorem:
        step = numerics.enclose(tuple(spans.inside(self.name, self.span)), goal)
        return scope.knowing(*self._in_span).detach(step)

    @cached_property
    def _in_span(self) -> list[Theorem]:
        return [
            spans.bound(self.scope, self.name, each) for each in spans.inside(self.name, self.span)
        ]

    def _from(self, sign: int, *parts: Expr) -> Plan:
        """The solver sees it from the signs of these parts."""
        return sign, lambda scope, goal: scope.show(goal, *map(self.theorem, parts))

    def _of_sum(self, node: Expr) -> Plan:
        terms, first = al.terms(node), {self.name: Interval.around(self.start.value)}
        largest = max(terms, key=lambda each: abs(enclose(each, first)).low)
        ratio = al.total(al.cancel(each / largest) for each in terms)
        if self._enclosed(ratio) and self.sign(largest) and (sign := self.sign(ratio)):
            return self._product(largest, ratio, (sign, self._by_intervals))
        moving = [each for each in al.atoms(node) if al.mentions(each, self.name)]
        with suppress(Unsupported):
            return self._by_arguments(node, moving)
        for wave in (each for each in moving if isinstance(each, Op) and each.name in WAVES):
            if not enclose(wave.args[0], {self.name: self.span}).ball().is_finite():
                return self._oscillating(node, wave)
        divisor = _divisor(node, max(moving, key=_size)) if moving else al.ONE
        if divisor == al.ONE:
            return self._by_slope(node)
        self._known(divisor)
        return self._product(divisor, node / divisor, self._by_slope(node / divisor))

    def _product(self, first: Expr, second: Expr, plan: Plan) -> Plan:
        """The sign of the first factor is known, and the plan is for the second."""

        def show(scope: Scope, goal: t.Compare) -> Theorem:
            b, c = RELATIONS[self.sign(first)], RELATIONS[plan[0]]
            fact = f"a == b*c and b {b} 0 and c {c} 0 implies a {goal.relation} 0"
            using = self.theorem(first), self._carried_out(plan, second)
            return schema(scope, fact, *using, a=goal.left, b=first, c=second)

        return self.sign(first) * plan[0], show

    def _by_arguments(self, node: Expr, atoms: list[Expr]) -> Plan:
        """By intervals, once arguments such as that of sin(x log x) are kept near their limits."""
        box, holes, bounds = {self.name: self.span}, dict[Expr, Expr](), list[t.Compare]()
        outer = (a for a in atoms if isinstance(a, Op) and a.name in ("exp", "atan", *WAVES))
        for u in dict.fromkeys(each.args[0] for each in outer):
            if not al.polynomial(u, self.name) and not enclose(u, box).ball().is_finite():
                last = self._limit(u)
                reach = abs(enclose(u, {self.name: Interval.around(self.start.value)}) - last)
                near = spans.rounded(last + (reach | -reach) * Interval.around(2))
                if near.ball().is_finite():
                    holes[u] = t.Var(name := f"□{len(holes)}")
                    box[name] = near
                    bounds += spans.inside(name, near)
        general = infer.with_holes(node, holes)
        values = {cast(t.Var, hole).name: u for u, hole in holes.items()}
        gaps = [al.gap(t.substitute(each, values))[0] for each in bounds]
        sign = _only(enclose(general, box))
        if not sign or any(self.sign(each) <= 0 for each in gaps):
            raise Unsupported

        def show(scope: Scope, goal: t.Compare) -> Theorem:
            scope = scope.knowing(*self._in_span, *map(self.theorem, gaps))
            within = (*spans.inside(self.name, self.span), *bounds)
            step = numerics.enclose(within, compare(general, goal.relation, 0))
            return scope.detach(scope.use(logic.instance(step, tuple(values.items()), ())))

        return sign, show

    def _limit(self, node: Expr) -> Interval:
        no_facts = Facts.of(self.session, (), ())
        return enclose(limit(node, self.name, self.end, self.side, no_facts), {})

    def _oscillating(self, node: Expr, wave: Expr) -> Plan:
        """A + B sin(u) lies between A - B and A + B."""
        level = (al.coefficients(node, wave) or {}).get(Fraction(0), al.ZERO)
        size = al.cancel((node - level) / wave)
        if self._known(level + size) != self._known(level - size):
            raise Unsupported

        def show(scope: Scope, goal: t.Compare) -> Theorem:
            using = [self.theorem(level + size), self.theorem(level - size)]
            for bound in (compare(wave, ">=", -1), compare(wave, "<=", 1)):
                using.append(scope.detach(numerics.enclose((), bound)))
            r = goal.relation
            fact = f"y == a + b*s and a + b {r} 0 and a - b {r} 0 and s >= -1 and s <= 1"
            return schema(scope, f"{fact} implies y {r} 0", *using, y=node, a=level, b=size, s=wave)

        return self.sign(level + size), show

    def _by_slope(self, node: Expr) -> Plan:
        self.slopes += 1
        if self.slopes > MAX_SLOPES or _size(node) > MAX_SIZE:
            raise Unsupported
        slope = al.cancel(derivative(node, self.name))
        away = self._known(slope) * self.side  # how it changes as x leaves the end

        def inside(scope: Scope, point: Expr) -> list[Theorem]:
            known = (*self._smooth(node), self.theorem(slope))
            return [at_point(scope, each, self.name, point) for each in known]

        curve = Curve(node, self.name, inside)
        if _only(enclose(curve.at(self.start), {})) == -away:
            return -away, partial(self._from_start, curve)
        last = self._limit(node)
        if -away in last.signs():
            raise Unsupported
        show = curve.beyond_limit if _only(last) else curve.strictly_beyond_limit
        return away, lambda s, goal: show(s, self.x, self.end, self.side, goal.relation, al.ZERO)

    def _from_start(self, curve: Curve, scope: Scope, goal: t.Compare) -> Theorem:
        first = scope.show(t.substitute(goal, {self.name: self.start}))
        moved = curve.moved(
            scope.knowing(first), self.start, self.x, -self.side, goal.relation + "="
        )
        return chained(scope, moved, first, goal.relation)


def _only(values: Interval) -> int:
    return min(signs) if len(signs := values.signs()) == 1 else 0


def _size(node: Expr) -> int:
    return sum(1 for _ in t.walk(node))


def _divisor(node: Expr, atom: Expr) -> Expr:
    """After dividing by it, differentiation removes one of the atom's powers."""
    parts = al.coefficients(node, atom)
    if not parts or isinstance(atom, t.Var):
        return al.ONE
    top = max(parts)
    if isinstance(atom, Op) and atom.name in ("log", "atan", *WAVES):
        divisor = parts[top]
    else:  # An exponential or a root has a multiple of itself for its derivative.
        ends = (parts[power] * al.raised(atom, power) for power in (min(parts), top))
        divisor = min(map(al.cancel, ends), key=_size)
    return divisor if t.free_variables(divisor) else al.ONE
