"""Comparing a function's values by the sign of its derivative, from the mean value theorem."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.functions import derivative
from lzproofs.verify.kernel.terms import defined, has_value
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare
from lzproofs.verify.library import lemma
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.eventually import leading_sign
from lzproofs.verify.provers.derivation.schemas import chained, schema
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.leading_terms import approach, limit

INFINITIES = (t.INFINITY, -t.INFINITY)
Inside = Callable[[Scope, Expr], Iterable[Theorem]]


@dataclass(frozen=True)
class Curve:
    """A term as a function of one variable, which a scope may also use for something else.

    At each point strictly between the ends, the scope must show that the term and its derivative
    are defined, and the derivative's sign. `inside` gives theorems about such a point that help.
    """

    term: Expr
    name: str
    inside: Inside = lambda scope, point: ()

    def at(self, point: Expr) -> Expr:
        return t.substitute(self.term, {self.name: point})

    def slope(self, point: Expr) -> Expr:
        return t.substitute(derivative(self.term, self.name), {self.name: point})

    def mean_value(self, scope: Scope, low: Expr, high: Expr) -> Theorem:
        """For some x with low < x < high: f(high) - f(low) == f'(x)*(high - low)."""
        return self._mean_value(scope, low, high, *self._between(scope, low, high))

    def _between(self, scope: Scope, low: Expr, high: Expr) -> tuple[Scope, t.Var]:
        """An arbitrary point strictly between the ends, where f and f' are defined."""
        x = t.Var(scope.fresh("z", self.term, low, high))
        inner = scope.over(t.Variable(x.name)).given(*_within(low, "<", x, high))
        inner = inner.knowing(*(known := tuple(self.inside(inner, x))))
        return inner.knowing(inner.show(defined(self.at(x) + self.slope(x)), *known)), x

    def _mean_value(self, scope: Scope, low: Expr, high: Expr, inner: Scope, x: t.Var) -> Theorem:
        def everywhere(relation: str, term: Expr, *known: Theorem) -> Theorem:
            body = t.Implies(t.all_of(_within(low, relation, x, high)), has_value(term))
            return logic.generalise(infer.linear(body, *known), (t.Variable(x.name),))

        posed = infer.given(inner.theorems[-1], _within(low, "<", x, high))
        ends = [scope.show(defined(self.at(end))) for end in (low, high)]
        ends += [logic.replace(has_value(self.term), self.name, end, x) for end in (low, high)]
        premises = everywhere("<=", self.at(x), posed, *ends), everywhere("<", self.slope(x), posed)
        instance = scope.use(lemma("mean-value", f=(self.name, self.term), a=low, b=high))
        found = cast(t.Implies, instance.conclusion).conclusion
        return infer.tautology(found, instance, scope.show(compare(low, "<", high)), *premises)

    def compared(self, scope: Scope, low: Expr, high: Expr, relation: str) -> Theorem:
        """f(high) relation f(low), if f' relation 0 between.

        It needs low <= high, and low < high if the relation is strict.
        """
        goal, apart = compare(self.at(high), relation, self.at(low)), compare(low, "<", high)
        if relation in ("<", ">") or scope.attempt(apart):
            return self._compared(scope, low, high, goal)
        rising = infer.given(self._compared(scope.given(apart), low, high, goal), [apart])
        same = logic.replace(compare(self.at(t.Var("□")), relation, self.at(low)), "□", low, high)
        known = scope.show(compare(low, "<=", high)), scope.show(defined(self.at(low)))
        return infer.linear(goal, rising, same, *known)

    def moved(self, scope: Scope, start: Expr, point: Expr, side: int, relation: str) -> Theorem:
        """f(point) relation f(start), where the point is above the start (`side` +1) or below."""
        if side > 0:
            return self.compared(scope, start, point, relation)
        found = self.compared(scope, point, start, t.MIRRORED[relation])
        return infer.linear(compare(self.at(point), relation, self.at(start)), found)

    def _compared(self, scope: Scope, low: Expr, high: Expr, goal: t.Compare) -> Theorem:
        between, x = self._between(scope, low, high)
        slope, relation = self.slope(x), goal.relation
        sign = between.show(
            compare(slope, relation, 0), *between.theorems[len(scope.theorems) + 2 :]
        )
        ends = {"a": low, "b": high, "u": goal.right, "v": goal.left}
        fact = f"v - u == s*(b - a) and s {relation} 0 and a < b implies v {relation} u"

        def at_mean(inner: Scope, mean: Expr) -> Theorem:
            there = logic.instance(sign, ((x.name, mean),), ())
            return schema(scope, fact, inner.theorems[-1], there, s=self.slope(mean), **ends)

        return scope.choose(self._mean_value(scope, low, high, between, x), at_mean)

    def beyond_limit(
        self, scope: Scope, point: Expr, end: Expr, side: int, relation: str, bound: Expr
    ) -> Theorem:
        """f(point) relation bound, if f only moves that way as x goes from the end to the point.

        The point lies strictly above the end (`side` +1) or below it (-1), and the end may be
        infinite. The limit of f there, which may be infinite too, must have this relation to the
        bound. So the derivative's sign is weak; see `strictly_beyond_limit` for the other way.
        """
        goal, strict = compare(self.at(point), relation, bound), relation[0]
        level = t.Var(scope.fresh("c", self.term, point, end, bound))
        name = scope.fresh("u", self.term, point, end, bound, level)
        # If the goal fails, the values near the end are past f(point), which they cannot be.
        value = limit(self.at(t.Var(name)), name, end, side, scope.facts)
        short = [] if value in INFINITIES else [compare(value, strict, level)]
        last = self.at(approach(name, end, side))
        excess = last - level if strict == ">" else level - last
        near = leading_sign(scope.given(*short), excess, name)
        first = -side * point if end in INFINITIES else side / (point - end)
        late = scope.use(lemma("late-point", f=(name, excess), a=first))
        late = infer.tautology(cast(t.Implies, late.conclusion).conclusion, late, near)
        contrary = scope.knowing(scope.show(defined(goal))).given(t.Not(goal))
        fact = f"a {relation} b and not (c {relation} b) implies a {strict} c"
        reached = [schema(contrary, fact, a=value, b=bound, c=goal.left) for _ in short]
        late = contrary.knowing(*reached).use(logic.instance(late, ((level.name, goal.left),), ()))
        inner, earlier = self._before(scope, point, end, side)
        moved = self.moved(inner, earlier, point, side, strict + "=")

        def absurd(chosen: Scope, u: Expr) -> Theorem:
            path = approach(cast(t.Var, u).name, end, side)
            placed = _placed(chosen, point, end, side, "a + s/u", "u > s/(x - a)", u=u)
            there = chosen.knowing(*placed).use(logic.instance(moved, ((earlier.name, path),), ()))
            return infer.linear(t.FALSE, there, chosen.theorems[-1])

        return infer.tautology(goal, infer.given(contrary.choose(late, absurd), [t.Not(goal)]))

    def strictly_beyond_limit(
        self, scope: Scope, point: Expr, end: Expr, side: int, relation: str, bound: Expr
    ) -> Theorem:
        """The same for `<` or `>`, where the derivative's sign is strict and the limit's weak."""
        inner, middle = self._before(scope, point, end, side)
        weak = self.beyond_limit(inner, middle, end, side, relation + "=", bound)
        theorem = chained(inner, self.moved(inner, middle, point, side, relation), weak, relation)
        halfway = point - side if end in INFINITIES else (point + end) / 2
        placed = _placed(scope, point, end, side, "(x + a)/2")
        return scope.knowing(*placed).use(logic.instance(theorem, ((middle.name, halfway),), ()))

    def _before(self, scope: Scope, point: Expr, end: Expr, side: int) -> tuple[Scope, t.Var]:
        """An arbitrary point strictly between the end and the point, where f is defined."""
        x, onward = t.Var(scope.fresh("m", self.term, point, end)), ">" if side > 0 else "<"
        inner = scope.given(
            compare(point, onward, x), *[compare(x, onward, end)] * (end not in INFINITIES)
        )
        known = tuple(self.inside(inner, x))
        return inner.knowing(inner.show(defined(self.at(x)), *known)), x


def at_point(scope: Scope, theorem: Theorem, name: str, point: Expr) -> Theorem:
    """A theorem about a variable, at a point where the scope can show its assumptions."""
    known = scope.known.items()
    placed = (
        each for part, each in known if isinstance(part, t.Compare) and point in t.children(part)
    )
    return scope.use(logic.instance(theorem, ((name, point),), ()), *placed)


def _within(low: Expr, relation: str, x: Expr, high: Expr) -> list[Formula]:
    return [compare(low, relation, x), compare(x, relation, high)]


def _placed(
    scope: Scope, x: Expr, end: Expr, side: int, point: str, *given: str, **values: Expr
) -> list[Theorem]:
    """That a point, written in terms of x, a finite end a and the side s, lies between x and a."""
    onward = ">" if side > 0 else "<"
    premises = " and ".join((*given, f"s == {side}", f"x {onward} a"))
    fact = f"{premises} implies x {onward} {point} and {point} {onward} a"
    return [] if end in INFINITIES else [schema(scope, fact, x=x, a=end, s=side, **values)]
