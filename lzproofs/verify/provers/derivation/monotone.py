"""Comparing a function's values by the sign of its derivative, from the mean value theorem."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.functions import derivative
from lzproofs.verify.kernel.terms import defined, has_value
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare
from lzproofs.verify.library import lemma
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.eventually import at_some, leading_sign
from lzproofs.verify.provers.derivation.schemas import chained, schema
from lzproofs.verify.provers.derivation.scope import QUICK, Scope
from lzproofs.verify.provers.limits import approach, limit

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
        instance = scope.use(lemma("mean-value", f=(self.name, self.term), a=low, b=high))
        ordered, closed, smooth = t.conjuncts(cast(t.Implies, instance.conclusion).premise)

        def continuous(inner: Scope, body: Formula) -> Theorem:
            x = t.Var(inner.fixed[-1].name)
            with suppress(Refused):
                return infer.linear(body, inner.show(defined(self.at(x)), effort=QUICK))
            within = [compare(low, "<", x), compare(x, "<", high)]
            cases = [infer.given(self._has_value(inner.given(*within), self.at(x), x), within)]
            for end in (low, high):
                cases.append(logic.replace(has_value(self.term), self.name, end, x))
                cases.append(
                    infer.linear(has_value(self.at(end)), scope.show(defined(self.at(end))))
                )
            return inner.show(body, *cases, *inner.theorems[-2:])

        def differentiable(inner: Scope, _: Formula) -> Theorem:
            x = t.Var(inner.fixed[-1].name)
            return self._has_value(inner, self.slope(x), x)

        premises = (
            scope.show(ordered),
            scope.for_all(cast(t.ForAll, closed), continuous),
            scope.for_all(cast(t.ForAll, smooth), differentiable),
        )
        return infer.tautology(cast(t.Implies, instance.conclusion).conclusion, instance, *premises)

    def _has_value(self, scope: Scope, term: Expr, point: Expr) -> Theorem:
        posed = scope.knowing(*self.inside(scope, point)).show(defined(term))
        return infer.linear(has_value(term), posed)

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
        def at_mean(inner: Scope, x: Expr) -> Theorem:
            equation, slope = inner.theorems[-1], self.slope(x)
            inner = scope.over(inner.fixed[-1]).given(compare(low, "<", x), compare(x, "<", high))
            using = tuple(self.inside(inner, x))
            posed = inner.knowing(*using).show(defined(slope))
            sign = inner.knowing(posed).show(compare(slope, goal.relation, 0), posed, *using)
            relation, ends = goal.relation, {"a": low, "b": high, "u": goal.right, "v": goal.left}
            fact = f"v - u == s*(b - a) and s {relation} 0 and a < b implies v {relation} u"
            return schema(scope, fact, equation, sign, s=slope, **ends)

        return scope.choose(self.mean_value(scope, low, high), at_mean)

    def beyond_limit(
        self, scope: Scope, point: Expr, end: Expr, side: int, relation: str, bound: Expr
    ) -> Theorem:
        """f(point) relation bound, if f only moves that way as x goes from the end to the point.

        The point lies strictly above the end (`side` +1) or below it (-1), and the end may be
        infinite. The limit of f there, which may be infinite too, must have this relation to the
        bound. So the derivative's sign is weak; see `strictly_beyond_limit` for the other way.
        """
        goal = compare(self.at(point), relation, bound)
        weak, strict = relation[0] + "=", relation[0]
        level = t.Var(scope.fresh("c", self.term, point, end, bound))
        name = scope.fresh("u", self.term, point, end, bound, level)
        path = approach(name, end, side)
        value = limit(self.at(t.Var(name)), name, end, side, scope.facts)
        # If the goal fails, the values near the end are past f(point), which they cannot be.
        short = [] if value in INFINITIES else [compare(value, strict, level)]
        near = leading_sign(scope.given(*short), self.at(path) - level, name)
        near = logic.instance(near, ((level.name, self.at(point)),), ())
        posed = scope.show(defined(goal))
        contrary = scope.knowing(posed).given(t.Not(goal))
        fact = f"a {relation} b and not (c {relation} b) implies a {strict} c"
        reached = [schema(contrary, fact, a=value, b=bound, c=self.at(point)) for _ in short]
        near = contrary.knowing(*reached).use(near)
        placed = [] if end in INFINITIES else [compare(side * (point - end), ">", 0)]
        inside = scope.given(*placed)
        large = [near, leading_sign(scope, t.Var(name), name)]
        large.append(scope.use(leading_sign(inside, side * (point - path), name)))

        def absurd(inner: Scope) -> Theorem:
            past, *_ = known = inner.theorems[-3:]
            inner = inner.knowing(infer.linear(defined(self.at(path)), past))
            return infer.linear(t.FALSE, self.moved(inner, path, point, side, weak), *known)

        false = at_some(contrary, name, large, absurd)
        return infer.tautology(goal, infer.given(false, [t.Not(goal)]))

    def strictly_beyond_limit(
        self, scope: Scope, point: Expr, end: Expr, side: int, relation: str, bound: Expr
    ) -> Theorem:
        """The same for `<` or `>`, where the derivative's sign is strict and the limit's weak."""
        middle = t.Var(scope.fresh("m", self.term, point, end, bound))
        between = [compare(side * (point - middle), ">", 0)]
        between += [] if end in INFINITIES else [compare(side * (middle - end), ">", 0)]
        inner = scope.given(*between)
        inner = inner.knowing(self._has_value(inner, self.at(middle), middle))
        weak = self.beyond_limit(inner, middle, end, side, relation + "=", bound)
        theorem = chained(inner, self.moved(inner, middle, point, side, relation), weak, relation)
        halfway = point - side if end in INFINITIES else (point + end) / 2
        return scope.use(logic.instance(theorem, ((middle.name, halfway),), ()))
