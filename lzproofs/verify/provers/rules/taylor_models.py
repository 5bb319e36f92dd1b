"""Inequalities in one variable, by bisection with Taylor models in ball arithmetic.

Where the function vanishes to order k at a known point, the k-th derivative decides its sign
nearby. Towards an infinite or singular end, `Ray` does.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import islice

from flint import arb

from lzproofs.verify import language as t
from lzproofs.verify.evaluation import exact_value
from lzproofs.verify.kernel import logic, numerics
from lzproofs.verify.kernel import taylor as models
from lzproofs.verify.kernel.functions import whole
from lzproofs.verify.kernel.intervals import INF, Interval, certain, enclose
from lzproofs.verify.kernel.terms import defined
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import Expr, Formula, Op, compare
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation import leaves, spans
from lzproofs.verify.provers.derivation.links import Link
from lzproofs.verify.provers.derivation.multiples import Multiple
from lzproofs.verify.provers.derivation.schemas import schema
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.goal import Context, Goal, Reduction
from lzproofs.verify.provers.rules.rewriting import core
from lzproofs.verify.provers.symbolic import Unsupported
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.provers.symbolic.bisection import exactly, midpoint
from lzproofs.verify.provers.symbolic.calculus import inner_parts, roots
from lzproofs.verify.provers.symbolic.domain import is_smooth_kind
from lzproofs.verify.provers.tails import Ray

PIECES = (150, 1500)
EARLIEST, FARTHEST = 16, arb(2) ** 100

Evidence = Callable[[Scope], list[Theorem]]
"""Theorems from which the function's sign on one interval follows by linear arithmetic."""


def taylor(goal: Goal, context: Context) -> Iterator[Reduction]:
    gap, relation = goal.inequality
    if context.depth and len(goal.variables) == 1 and is_smooth_kind(gap, goal.variables[0]):
        cover = _Cover(goal, core(goal, gap, relation == ">"))
        flatness = max([2, *(order for _, order, _ in cover.zeros)]) // 2  # It narrows the pieces.
        if pieces := cover.run(PIECES[context.depth > 2] * flatness):
            reason = f"by Taylor models in ball arithmetic, on {pieces} interval(s)"
            points = tuple(goal.at(cover.name, each) for each in cover.points)
            yield Reduction(reason, (), points, proof=cover.proof)


class _Cover:
    """Covers the variable's range with intervals on which the function is positive.

    `models` are those that a Taylor model settles, and `points` are left to subgoals.
    """

    def __init__(self, goal: Goal, function: Expr) -> None:
        self.goal, self.function, (self.name,) = goal, function, goal.variables
        self.x, self.integer = t.Var(self.name), self.name in goal.facts.integers
        self.free = goal.under([], [])
        self.next_tail: dict[Expr, Fraction] = {}
        self.models: list[tuple[Fraction, Fraction]] = []
        self.others: list[Evidence] = []
        self.points: list[Expr] = []
        self.ends = [b.value for b in goal.facts.bounds(self.name) if not t.free_variables(b.value)]
        self.zeros: list[tuple[Interval, int, Expr]] = []
        guesses = [*self.ends, al.ZERO, al.ONE, t.expression(Fraction(1, 2))]
        for part in inner_parts(function, self.name):
            if isinstance(part, Op) and part.name == "log":
                guesses += [*roots(part, self.name), *roots(part - 1, self.name)]
        for guess in dict.fromkeys(map(al.cancel, guesses)):
            with suppress(Unsupported):
                if self.free.facts.defines(guess) and (order := self._contact(guess)):
                    self.zeros.append((enclose(guess, {}), order, guess))

    def _contact(self, point: Expr) -> int:
        """How many derivatives vanish exactly at the point, from the function itself on."""
        if not self._is_smooth_at(point):
            return 0
        slopes = islice(models.derivatives(self.function, self.name), models.MAX_ORDER)
        for order, slope in enumerate(slopes):
            value = t.substitute(al.cancel(slope), {self.name: point})
            if 0 not in enclose(value, {}).signs() or self.free.simplify(value) != al.ZERO:
                return order
        return models.MAX_ORDER

    def _is_smooth_at(self, point: Expr) -> bool:
        return bool(models.coefficients(self.function, self.name, enclose(point, {}).ball(), 1))

    def run(self, most: int) -> int:
        """The number of intervals used, or 0 if `most` don't suffice."""
        pending = [spans.range_of(self.goal.facts, self.name)]
        for _ in range(most):
            self.goal.facts.session.seconds_left()
            span = pending.pop(0)
            if abs(span).low > FARTHEST or 0 < span.high - span.low < 1 / FARTHEST:
                return 0
            if self._settled(span):
                pass
            elif self.integer and span.low == span.high:
                self.points.append(t.Num(exactly(span.low)))
            else:
                middle = midpoint(span, self.integer)
                if self._fails_at(middle):
                    return 0
                above = Interval((middle + int(self.integer)).lower(), span.high)
                pending += [Interval(span.low, middle), above]
            if not pending:
                return max(len(self.models) + len(self.others), 1)
        return 0

    def _excluding(self, span: Interval) -> Formula | None:
        """A hypothesis that fails throughout."""
        box = {self.name: span}
        return next((each for each in self.goal.hypotheses if certain(t.negate(each), box)), None)

    def _fails_at(self, point: arb) -> bool:
        span = Interval(point, point)
        return enclose(self.function, {self.name: span}).high < 0 and not self._excluding(span)

    def _settled(self, span: Interval) -> bool:
        finite = span.low.is_finite() and span.high.is_finite()
        if finite and models.is_positive(self.function, self.name, span):
            self.models.append((exactly(span.low), exactly(span.high)))
            return True
        evidence = next(filter(None, self._ways(span, finite)), None)
        self.others += [evidence] if evidence else []
        return bool(evidence)

    def _ways(self, span: Interval, finite: bool) -> Iterator[Evidence | None]:
        if hypothesis := self._excluding(span):
            yield lambda scope: [self._enclosed(span, t.negate(hypothesis)), scope.show(hypothesis)]
        if finite:
            yield from (self._near_zero(span, *zero) for zero in self.zeros)
            yield from (self._near_end(span, end) for end in self.ends)
        elif certain(positive := compare(self.function, ">", 0), {self.name: span}):
            yield lambda _: [self._enclosed(span, positive)]
        elif span.high == INF and span.low.is_finite():
            yield self._tail(span.low, t.INFINITY, -1, exactly(span.low))
        elif span.high.is_finite():
            yield self._tail(span.high, -t.INFINITY, 1, -exactly(span.high))

    def _enclosed(self, span: Interval, formula: Formula) -> Theorem:
        assert isinstance(formula, t.Compare)
        return numerics.enclose(tuple(spans.inside(self.name, span)), formula)

    def _near_zero(
        self, span: Interval, zero: Interval, order: int, point: Expr
    ) -> Evidence | None:
        """By Lagrange's remainder, f(x) is (x - point)^order times a Taylor coefficient."""
        jet = models.coefficients(self.function, self.name, (span | zero).ball(), order + 1)
        if not jet or not (jet[order] > 0 or (order % 2 and jet[order] < 0)):
            return None
        needed = [compare(self.x, "!=", point)] if self.goal.inequality[1] == ">" else []
        near, rising = spans.rounded(zero), jet[order] > 0
        if order % 2 and not (span.low >= near.high if rising else span.high <= near.low):
            needed.append(compare(self.x, ">=" if rising else "<=", point))
        if not all(map(self.goal.facts.holds, needed)):
            return None
        return partial(self._by_contact, span, order, point, needed)

    def _by_contact(
        self, span: Interval, order: int, point: Expr, needed: list[t.Compare], scope: Scope
    ) -> list[Theorem]:
        ends = exactly(span.low), exactly(span.high)
        step = models.contact(self.function, self.name, point, order, *ends)
        assert isinstance(step.conclusion, t.Implies)
        *values, low, high = t.conjuncts(step.conclusion.premise)
        zeros = (_vanishes(Scope.empty(scope.session), each) for each in values)
        signs = t.Implies(t.And((low, high)), step.conclusion.conclusion)
        return [
            infer.tautology(signs, step, *zeros),
            *map(scope.show, needed),
            *self._placed(scope, point),
        ]

    def _placed(self, scope: Scope, point: Expr) -> list[Theorem]:
        """On which side of a point the variable lies, if it is outside the point's enclosure."""
        found, near = [], spans.rounded(enclose(point, {}))
        for bound in () if isinstance(point, t.Num) else spans.inside(self.name, near):
            known = leaves.by_evaluation(scope, t.substitute(bound, {self.name: point}))
            side, other = bound.relation, t.MIRRORED[bound.relation]
            fact = f"b {side} c implies (a {other} c implies a {other} b)"
            found.append(schema(scope, fact, known, a=self.x, b=point, c=bound.right))
        return found

    def _near_end(self, span: Interval, end: Expr) -> Evidence | None:
        distance = span - enclose(end, {})
        if distance.low > 0 or distance.high < 0 or self._is_smooth_at(end):
            return None
        side = self.goal.facts.sign(self.x - end, strict=False)
        reach = abs(distance).inverse().low
        if not side or not reach.is_finite():
            return None
        if not (tail := self._tail(span.high if side > 0 else span.low, end, side, exactly(reach))):
            return None
        strict = self.goal.facts.sign(self.x - end)
        self.points += [] if strict else [end]
        beyond = compare(self.x, (">" if side > 0 else "<") + "=" * (not strict), end)
        return lambda scope: [*tail(scope), scope.show(beyond)]

    def _tail(self, start: arb, end: Expr, side: int, reach: Fraction) -> Evidence | None:
        """Tails are costly, so each is tried only a few times, ever further out."""
        if reach < self.next_tail.get(end, EARLIEST):
            return None
        self.next_tail[end] = reach * max(4, reach // 16)
        tail = Ray(self.goal.facts.session, self.name, exactly(start), end, side)
        if tail.sign(self.function) <= 0:
            return None
        return lambda _: [infer.given(tail.theorem(self.function), tail.bounds)]

    def proof(self, link: Link) -> Theorem:
        multiple = Multiple(link.scope, link.claim, self.function)
        scope, signed = multiple.scope, compare(self.function, self.goal.inequality[1], 0)
        known = [scope.show(defined(self.function)), *spans.in_range(scope, self.name)]
        known += [scope.show(whole(self.x))] if self.integer else []
        known += (models.taylor(self.function, self.name, each) for each in _runs(self.models))
        known += (theorem for evidence in self.others for theorem in evidence(scope))
        cases, elsewhere = [], []
        for point, theorem in zip(self.points, link.theorems, strict=True):
            there = compare(self.x, "==", point)
            found = link.at_value(link.scope.given(there), self.name, point, theorem)
            cases.append(infer.given(found, [there]))
            elsewhere.append(t.Not(there))
        found = multiple.conclude(infer.linear(signed, *known, *map(logic.assume, elsewhere)))
        return infer.tautology(link.claim, infer.given(found, elsewhere), *cases)


def _runs(pieces: list[tuple[Fraction, Fraction]]) -> list[tuple[Fraction, ...]]:
    """The cuts of each unbroken run of intervals."""
    runs: list[list[Fraction]] = []
    for low, high in sorted(pieces):
        if runs and runs[-1][-1] == low:
            runs[-1].append(high)
        else:
            runs.append([low, high])
    return list(map(tuple, runs))


def _vanishes(scope: Scope, equation: Formula) -> Theorem:
    """`value == 0`, for a value with no variables."""
    assert isinstance(equation, t.Compare)
    with suppress(ArithmeticError):
        if exact_value(equation.left, {}) == 0:
            return leaves.by_evaluation(scope, equation)
    return scope.show(equation, scope.simplified(equation.left))
