"""Whether a series or an infinite product converges.

Convergence is by Kummer's test: in the end, each term is at most the fall of a nonnegative
sequence. For elementary terms that sequence is 1/log(log(log(n))), which
covers the geometric, p- and Bertrand series. Otherwise it is n log(n) times the term itself, which
is the ratio test with Raabe's refinement. A bounded factor may be set aside first.
What these leave open goes to `provers.orders`.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from math import ceil
from typing import cast

from lzproofs.verify.kernel.functions import whole
from lzproofs.verify.kernel.intervals import enclose
from lzproofs.verify.kernel.terms import has_value, standard
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.conventions import has_unknown_series
from lzproofs.verify.language.printing import to_text
from lzproofs.verify.language.tree import Expr, Formula, Op, compare, op
from lzproofs.verify.library import Function, lemma, term_of
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.eventually import body_of, leading_sign
from lzproofs.verify.provers.derivation.schemas import schema
from lzproofs.verify.provers.derivation.scope import SEARCH, SOLVER, Scope
from lzproofs.verify.provers.derivation.sequence_limits import (
    AtIndex,
    apply_termwise,
    for_large,
    past,
    same_value,
    unbounded,
)
from lzproofs.verify.provers.leading_terms import limit
from lzproofs.verify.provers.simplify import simplify
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.provers.symbolic.bisection import exactly
from lzproofs.verify.provers.symbolic.domain import strict_parts

DEPTH = 3  # of the iterated logarithm that parts the convergent series from the divergent
FAR = 16  # an index past the first few, where shifted factorials and the like behave

Method = Callable[[], Theorem]
Fall = tuple[Expr, list[Theorem], Callable[[Scope], Theorem]]
"""A sequence G, what must have come true, and the proof there that G >= 0 falls by the term."""


def converges(scope: Scope, big: t.Big, effort: int = SEARCH) -> Theorem:
    """That an infinite sum or product has a value."""
    if big.kind == "prod":
        excess = replace(big, kind="sum", body=op("abs", big.body - 1))
        found = converges(scope, excess, effort)
        found = scope.apply("infinite-prod-converges", found, f=term_of(big), a=big.low)
    else:
        found = _first(_Series(scope, big, effort).convergence(), f"{to_text(big)} converges")
    return infer.linear(has_value(big), found)


def diverges(scope: Scope, big: t.Big) -> Theorem:
    """That a series has no value."""
    methods = _Series(scope, big, SEARCH).divergence() if big.kind == "sum" else iter(())
    return infer.tautology(t.Not(has_value(big)), _first(methods, f"{to_text(big)} diverges"))


def _first(methods: Iterator[Method], claim: str) -> Theorem:
    for method in methods:
        with suppress(Refused):
            return method()
    raise Refused(f"could not show that {claim}")


class _Series:
    def __init__(self, scope: Scope, big: t.Big, effort: int) -> None:
        self.scope, self.big, self.effort = scope, big, effort
        self.name = scope.fresh("n", big, big.body)
        self.n = t.Var(self.name)
        self.term = t.substitute(big.body, {big.index: self.n})
        self._slowest = _logarithm(self.n, DEPTH)
        self.values: dict[str, Expr | Function] = {"f": term_of(big), "a": big.low}

    def _next(self, term: Expr) -> Expr:
        return t.substitute(term, {self.name: self.n + 1})

    def _sign(self, term: Expr) -> Theorem:
        """For all large n, term > 0."""
        found = leading_sign(self.scope, term, self.name)
        if cast(t.Compare, body_of(found)).relation != ">":
            raise Refused("it is not positive in the end")
        return found

    @cached_property
    def _posed(self) -> Scope:
        """Knowing that the series starts at an integer, and that each term has a value."""
        inside = compare(self.big.low, "<=", self.n)
        terms = t.ForAll((t.Variable(self.name, True),), t.Implies(inside, has_value(self.term)))
        shown = (self.scope.show(each, effort=self.effort) for each in (whole(self.big.low), terms))
        return self.scope.knowing(*shown)

    def _test(
        self,
        name: str,
        known: list[Theorem],
        prove: AtIndex,
        *using: Theorem,
        **values: t.Operand | Function,
    ) -> Theorem:
        """A lemma's conclusion, where `prove` shows its last premise at a large index."""
        scope = self._posed
        instance = scope.use(lemma(name, **self.values, **values))
        implication = cast(t.Implies, instance.conclusion)
        *others, last = t.conjuncts(implication.premise)
        known = [*known, *(past(self.scope, self.name, each) for each in (self.big.low, FAR))]

        def at_large(inner: Scope, body: Formula, n: Expr) -> Theorem:
            terms = (inner.at(scope.theorems[-1], each) for each in (n, n + 1))
            return prove(inner.knowing(*terms), body, n)

        found = for_large(scope, last, self.name, known, at_large)
        premises = map(scope.knowing(*using).show, others)
        return infer.tautology(implication.conclusion, instance, found, *premises)

    def _by_orders(self, name: str, *using: Theorem, **values: t.Operand | Function) -> Theorem:
        """The same by orders of growth, which allow for roundings, inner sums and cases."""
        from lzproofs.verify.provers.orders import CaseSplit, Patience  # They rest on this package.

        instance = lemma(name, **self.values, **values)
        last = t.conjuncts(cast(t.Implies, instance.conclusion).premise)[-1]
        found = CaseSplit(Patience()).prove(self.scope, last)
        return self._posed.knowing(found, *using).apply(name, **self.values, **values)

    @cached_property
    def _far(self) -> Scope:
        large = (compare(self.n - each, ">", 0) for each in (self.big.low, FAR))
        return self.scope.over(t.Variable(self.name, True)).given(*large)

    @cached_property
    def _simple(self) -> Expr:
        return simplify(self.term, self._far.facts)

    def _ratio(self, core: Expr) -> tuple[Expr, Expr]:
        """Of neighbouring terms, as a constant times the rest."""
        coefficient, found = al.factors(simplify(self._next(core) / core, self._far.facts))
        fixed = al.assemble(coefficient, [e for e in found if not al.mentions(e[0], self.name)])
        return fixed, al.assemble(1, [e for e in found if al.mentions(e[0], self.name)])

    # Convergence

    def convergence(self) -> Iterator[Method]:
        shape = standard(replace(self.big, low=al.ZERO))
        for other in self._convergent:
            if standard(replace(other, low=al.ZERO)) == shape:
                yield partial(self._from_tail, other)
        if self.effort >= SOLVER:
            names = self.scope.session.sequences
            unknown = (each for each in self._convergent if has_unknown_series(each, names))
            yield from (partial(self._by_comparison, each) for each in unknown)
            yield partial(self._by_kummer, al.ONE, al.ONE, self.term, self._by_expansion)
            yield self._by_factors
            yield self._by_parts
            yield partial(self._by_orders, "series-kummer", F=(self.name, 1 / self._slowest))

    @cached_property
    def _convergent(self) -> dict[t.Big, Theorem]:
        """The series that have values since something is known of them, with that theorem."""
        stated = (pair for pair in self.scope.known.items() if isinstance(pair[0], t.Compare))
        parts = ((part, theorem) for each, theorem in stated for part in strict_parts(each))
        return {p: theorem for p, theorem in parts if isinstance(p, t.Big) and p.high == t.INFINITY}

    def _terms_of(self, other: t.Big) -> tuple[Theorem, Theorem]:
        """That such a series has a value, and that its terms do."""
        value = infer.linear(has_value(other), self._convergent[other])
        return value, self.scope.apply("series-terms", value, f=term_of(other), a=other.low)

    def _from_tail(self, other: t.Big) -> Theorem:
        return apply_termwise(
            self.scope,
            "series-start",
            lambda inner, body, _: inner.show(body, effort=self.effort),
            *self._terms_of(other),
            **self.values,
            m=other.low,
        )

    def _by_comparison(self, other: t.Big) -> Theorem:
        """With a series that is known to converge, times a bounded factor."""
        term = t.substitute(other.body, {other.index: self.n})
        bound = self._bound(al.cancel(self.term / term)) or al.ONE
        g, start = (self.name, bound * term), op("max", other.low, self.big.low)
        scope = self._posed.knowing(*self._terms_of(other))
        terms = {"f": g, "g": term_of(other), "h": term_of(other)}
        larger = scope.apply("series-linear", a=other.low, c=bound, d=0, **terms)
        larger = scope.knowing(larger).apply("series-start", f=g, a=start, m=other.low)
        return scope.knowing(larger).apply("series-comparison", **self.values, g=g, m=start)

    def _by_parts(self) -> Theorem:
        if not isinstance(body := self.big.body, Op) or body.name not in ("+", "-"):
            raise Refused("the term is no sum")
        g, h = (replace(self.big, body=each) for each in body.args)
        found = (converges(self.scope, each, self.effort) for each in (g, h))
        sign = 1 if body.name == "+" else -1
        return self._posed.apply(
            "series-linear", *found, **self.values, g=term_of(g), h=term_of(h), c=1, d=sign
        )

    def _by_factors(self) -> Theorem:
        simple = self._simple
        while isinstance(simple, Op) and simple.name == "abs":
            simple = simple.args[0]
        coefficient, found = al.factors(simple)
        bounds = {each: bound for each in found if (bound := self._bound(al.assemble(1, [each])))}
        core = al.assemble(coefficient, [each for each in found if each not in bounds])
        wild, bound = al.assemble(1, bounds), al.product(bounds.values())
        tests = (self._by_expansion, self._by_ratio)
        return _first(
            (partial(self._by_kummer, wild, bound, core, each) for each in tests), "it converges"
        )

    def _bound(self, factor: Expr) -> Expr | None:
        """A guess at a bound on the size of a factor that oscillates, or that is unknown."""
        facts = self._far.facts
        names = {
            getattr(each, "name", "if")
            for each in t.walk(factor)
            if isinstance(each, Op | t.Call | t.If)
        }
        if not al.mentions(factor, self.name) or not names & {
            "sin",
            "cos",
            "if",
            *facts.session.sequences,
        }:
            return None
        span = enclose(op("abs", factor), facts.box)
        guesses = [t.expression(ceil(exactly(span.high)))] if span.high < 1e30 else []
        general = (each for each in facts.hypotheses if isinstance(each, t.ForAll))
        compared = (
            part for each in general for part in t.walk(each) if isinstance(part, t.Compare)
        )
        sides = (side for each in compared for side in (each.left, each.right))
        fixed = [
            op("abs", each)
            for each in sides
            if t.free_variables(each) <= self.scope.variables
            and not any(isinstance(part, t.Call) for part in t.walk(each))
        ]
        guesses += [al.ONE, al.total([al.ONE, *dict.fromkeys(fixed)])]
        return next(
            (each for each in guesses if facts.holds(compare(op("abs", factor), "<=", each))), None
        )

    def _by_kummer(
        self, wild: Expr, bound: Expr, core: Expr, test: Callable[[Expr], Fall]
    ) -> Theorem:
        """The term has the size of wild*core, and that of `wild` is at most the bound."""
        falling, known, prove = test(core)

        def at_large(inner: Scope, body: Formula, _: Expr) -> Theorem:
            size = compare(op("abs", self.term), "==", op("abs", wild * core))
            if core != self.term:
                same = inner.use(self._far.given(has_value(self.term)).simplified(self.term))
                inner = inner.knowing(same, inner.equal(size.left, same))
            inner = inner.knowing(inner.show(size))
            fact = """abs(w) == abs(x*y) and abs(x) <= c and abs(y) <= u - v and u >= 0
                implies abs(w) <= c*u - c*v and c*u >= 0"""
            values = {"w": self.term, "x": wild, "y": core, "u": falling, "v": self._next(falling)}
            return schema(inner, fact, prove(inner), c=bound, **values)

        return self._test("series-kummer", known, at_large, F=(self.name, bound * falling))

    def _by_expansion(self, core: Expr) -> Fall:
        falling = 1 / self._slowest
        fall = falling - self._next(falling)
        known = [self._sign(each) for each in (fall - core, fall + core, falling)]
        fact = "d - y > 0 and d + y > 0 implies abs(y) <= d"
        return falling, known, lambda inner: schema(inner, fact, d=fall, y=core)

    def _by_ratio(self, core: Expr) -> Fall:
        (fixed, moving), weight = self._ratio(core), self.n * op("log", self.n)
        margin = weight - self._next(weight) * op("abs", fixed) * op("abs", moving) - 1

        def prove(inner: Scope) -> Theorem:
            fact = """y == c*m*x and p - q*abs(c)*abs(m) - 1 > 0 and p > 0
                implies abs(x) <= p*abs(x) - q*abs(y) and p*abs(x) >= 0"""
            step = same_value(inner, self._next(core), fixed * moving * core)
            values = {"x": core, "y": self._next(core), "p": weight, "q": self._next(weight)}
            return schema(inner, fact, step, c=fixed, m=moving, **values)

        return weight * op("abs", core), [self._sign(margin), self._sign(weight)], prove

    # Divergence

    def divergence(self) -> Iterator[Method]:
        yield from (partial(self._unbounded, side) for side in (1, -1))
        yield self._large_terms
        yield self._growing_terms
        yield from (partial(self._unbounded_by_orders, side) for side in (1, -1))

    def _unbounded_by_orders(self, side: int) -> Theorem:
        large = unbounded(self.scope, self._slowest, self.name)
        return self._by_orders("series-unbounded", large, F=(self.name, self._slowest), c=side)

    def _unbounded(self, side: int) -> Theorem:
        rising = self._slowest
        margin = side * self.term - (self._next(rising) - rising)
        large = unbounded(self.scope, rising, self.name)
        return self._test(
            "series-unbounded",
            [self._sign(margin)],
            lambda inner, body, _: inner.show(body),
            large,
            F=(self.name, rising),
            c=side,
        )

    def _large_terms(self) -> Theorem:
        """Apart from a sign such as (-1)^n, the terms have a limit other than 0."""
        coefficient, found = al.factors(self.term)
        signs = [
            e
            for e in found
            if isinstance(e[0], Op) and e[0].name == "^" and al.number(e[0].args[0]) == -1
        ]
        size = op(
            "abs", core := al.assemble(coefficient, [each for each in found if each not in signs])
        )
        value = limit(size, self.name, t.INFINITY, -1, self.scope.facts)
        least = al.ONE if value == t.INFINITY else value / 2

        def at_large(inner: Scope, _: Formula, __: Expr) -> Theorem:
            fact = "w == x*y and abs(x) >= 1 and abs(y) - r > 0 implies abs(w) >= r"
            return schema(
                inner,
                fact,
                w=self.term,
                x=al.assemble(1, [(e, 1) for e, _ in signs]),
                y=core,
                r=least,
            )

        return self._test("series-large-terms", [self._sign(size - least)], at_large, r=least)

    def _growing_terms(self) -> Theorem:
        fixed, moving = self._ratio(self.term)
        margin = op("abs", fixed) * op("abs", moving) - 1

        def at_large(inner: Scope, _: Formula, __: Expr) -> Theorem:
            fact = "y == c*m*x and abs(c)*abs(m) - 1 >= 0 and x != 0 implies 0 < abs(x) <= abs(y)"
            step = same_value(inner, self._next(self.term), fixed * moving * self.term)
            return schema(
                inner, fact, step, x=self.term, y=self._next(self.term), c=fixed, m=moving
            )

        known = [self._sign(margin)] if al.mentions(moving, self.name) else []
        return self._test("series-growing-terms", known, at_large)


def _logarithm(x: Expr, depth: int) -> Expr:
    return op("log", _logarithm(x, depth - 1)) if depth else x
