"""Sums of norms in the inverse of a growing Gram matrix, by the elliptical potential lemma.

With w(t) the norm at time t, the terms log(1 + w(t)^2) sum to the log of a ratio of determinants.
A term is compared with that logarithm by its cap and its slope, and the rest is scalar.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import cast

from lzproofs.verify.kernel.functions import ONE
from lzproofs.verify.kernel.terms import Lambda
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.structured import grams, scalars
from lzproofs.verify.provers.structured.citations import citable
from lzproofs.verify.provers.structured.definite import applied
from lzproofs.verify.provers.structured.grams import Features, instance
from lzproofs.verify.provers.structured.knowledge import NEAR, Knowledge
from lzproofs.verify.provers.structured.leads import Lead
from lzproofs.verify.provers.structured.matching import Binding, matches, split
from lzproofs.verify.provers.structured.normal_forms import head, heads, normal, subterms
from lzproofs.verify.provers.structured.question import Question


@dataclass(frozen=True)
class Growth:
    """A term is at most `cap`, and at most `slope` times a power of the norm of `x` in `inv(V)`."""

    x: Expr
    V: Expr
    size: Expr
    power: Fraction
    slope: Expr = ONE
    cap: Expr | None = None
    logarithm: bool = False  # It is at most the slope times log(1 + w^2).

    def times(self, factor: Expr) -> "Growth":
        return replace(self, slope=self.slope * factor, cap=self.cap and self.cap * factor)

    def raised(self, k: Fraction) -> "Growth":
        def power(x: Expr) -> Expr:
            return x if x == ONE else t.op("sqrt", x) if k == Fraction(1, 2) else x ** t.Num(k)

        cap = self.cap and power(self.cap)
        return Growth(self.x, self.V, self.size, self.power * k, power(self.slope), cap)


def growth(known: Knowledge, term: Expr, index: str, facts: bool = True) -> Growth | None:
    """With `facts`, what is known to bound a term counts too."""

    def fixed(x: Expr) -> bool:
        return index not in t.free_variables(x)

    def of(x: Expr) -> Growth | None:
        return growth(known, x, index, facts)

    found = None
    match term:
        case t.Apply("wnorm", (x, t.Apply("inv", (V, _)), n)) if not fixed(V):
            found = Growth(x, V, n, Fraction(1))
        case t.Apply("dot", (x, t.Apply("matvec", (t.Apply("inv", (V, _)), *_)), n)):
            found = None if fixed(V) else Growth(x, V, n, Fraction(2))
        case t.Op("^", (base, t.Num(k))) if k > 0 and (inner := of(base)):
            found = inner.raised(k)
        case t.Op("sqrt", (base,)) if inner := of(base):
            found = inner.raised(Fraction(1, 2))
        case t.Op("*" | "min" as name, args) if sum(map(fixed, args)) == 1:
            moving, other = sorted(args, key=fixed)
            if inner := of(moving):
                found = inner.times(other) if name == "*" else replace(inner, cap=other)
        case t.Op("/", (x, y)) if inner := of(x):
            found = inner.times(1 / y) if fixed(y) else replace(inner, cap=ONE, logarithm=True)
        case t.Op("log", (t.Op("+", args),)) | t.Op("+", args) if ONE in args:
            inner = of(max(args, key=lambda x: not fixed(x)))
            found = inner and replace(inner, logarithm=True)
        case t.If(t.Compare(_, a, b), t.Num(1), t.Num(0)) if fixed(a) != fixed(b):
            moving, level = sorted((a, b), key=fixed)
            if inner := of(moving):
                found = replace(inner.times(1 / level).raised(2 / inner.power), cap=ONE)
    if not facts or (found and found.cap) or (isinstance(term, t.Op) and not found):
        return found
    bounds = [
        t.substitute(large, split(binding)[0])
        for small, large, names in grams.ceilings(known)
        if names and head(small) == head(term)
        for binding in matches(small, term, names, {})[:1]
    ]
    found = found or next(filter(None, (growth(known, x, index, False) for x in bounds)), None)
    return found and replace(found, cap=found.cap or next(filter(fixed, bounds), None))


def by_potential(known: Knowledge, formula: Formula, depth: int) -> Theorem | None:
    if not isinstance(formula, t.Compare) or not heads(formula) & {"sum", "prod"}:
        return None
    for big in (x for x in subterms(formula) if isinstance(x, t.Big) and x.high != t.INFINITY):
        above = formula.relation == "==" or big in subterms(_greater_side(formula))
        big = t.with_index(big, known.fresh("t", formula))
        found = growth(known, big.body, big.index)
        if (
            found
            and found.power in (1, 2)
            and citable("potential-count").is_available(known.run.barred)
        ):
            with suppress(Refused):
                for facts in Potential(known, big, found).facts(formula, above):
                    if theorem := _scalar_step(known, formula, facts, depth):
                        known.run.reasons[theorem] = "by the elliptical potential lemma"
                        return theorem
    return None


def _greater_side(formula: t.Compare) -> Expr:
    return formula.right if formula.relation[0] == "<" else formula.left


def _scalar_step(
    known: Knowledge, goal: Formula, facts: list[Theorem], depth: int
) -> Theorem | None:
    plain = (x for x in known.leads if not isinstance(x.formula, t.ForAll))
    question = Question(known, goal, depth)
    for lead in (*plain, *map(Lead.of, facts)):
        question.offer(lead)
    return question.concluded_from(facts) or scalars.by_scalar_provers(question)


class Potential:
    """`terms` are log(1 + w(t)^2), or w(t)^2 itself where the matrix has taken in x(t) already."""

    def __init__(self, known: Knowledge, big: t.Big, found: Growth) -> None:
        self.big, self.growth = big, found
        self.features = Features(Lambda("x", (big.index,), found.x), big.low, big.high, found.size)
        earlier = t.substitute(found.V, {big.index: t.Var(big.index) - 1})
        for self.after, matrix in ((False, found.V), (True, earlier)):
            self.chain = self.features.function("V", matrix)
            with suppress(Refused):
                self.known = known.knowing(grams.grown(known, self.features, self.chain))
                break
        else:
            raise Refused("the matrices do not grow by these vectors")
        self.start, self.end = self.chain(big.low), self.chain(big.high + 1)
        self.floor = self._floor()

    def _floor(self) -> Expr:
        n = self.growth.size
        return grams.regulariser(self.known, self.start, n) or applied("eigmin", self.start, n)

    def _at(self, name: str, *facts: Theorem, **more: Expr) -> Theorem:
        functions = {f"{x}()": self.features.function(x, more.pop(x)) for x in "fg" if x in more}
        binding: Binding = {**self.features.binding, "V()": self.chain, **functions, **more}
        return instance(self.known.knowing(*facts), name, binding)

    def facts(self, goal: t.Compare, above: bool) -> Iterator[list[Theorem]]:
        """Lists that may each give the goal. With `above`, the sum is to be bounded from below."""
        if above or self.big.kind == "prod":
            facts = [self._at("potential-sum"), self._at("potential-exact"), *self._signs(goal)]
            with suppress(Refused):
                facts.append(self._at("potential-regular", A=self.start, B=self.end, c=self.floor))
            yield [part for each in facts for part in _parts(each)]
            return
        timeless = t.free_variables(self.big.high).isdisjoint(t.free_variables(_greater_side(goal)))
        if head(self.big.body) == "If" and timeless and not self.after:
            bound, each, _ = self.features.squares(self.known)
            sizes = {"e": normal(1 / self.growth.slope), "c": self.floor, "L": bound}
            yield from (
                [x] for x in _parts(self._at("potential-count", each, f=self.big.body, **sizes))
            )
        potential = [self._at("potential-sum")] + [self._at("potential-after")] * self.after
        for volume, facts in self._volumes(goal, potential[0]):
            sign = self.known.knowing(*potential, *facts).show(compare(volume, ">=", 0), NEAR)
            for theorem in _parts(self._compared(volume, *potential, *facts)):
                yield [theorem, sign, *self._signs(goal)]

    def _signs(self, goal: Formula) -> Iterator[Theorem]:
        for term in subterms(goal):
            if head(term) in ("det", "trace", "eigmin"):
                yield from filter(None, [self.known.attempt(compare(term, ">", 0))])

    def _volumes(self, goal: Formula, potential: Theorem) -> Iterator[tuple[Expr, list[Theorem]]]:
        """A bound on the logarithm of the ratio of determinants, and the theorems that give it."""
        dets = {normal(x) for x in subterms(goal) if head(x) == "det"}
        first, last = (normal(applied("det", x, self.growth.size)) for x in (self.start, self.end))
        if last in dets and first in dets:
            yield _right(potential), []
        elif last in dets:
            theorem = self._at("potential-regular", A=self.start, B=self.end, c=self.floor)
            yield _right(theorem), [theorem]
        else:
            bound, _, total = self.features.squares(self.known)
            name = "potential-trace" if dets else "potential-radius"
            theorem = self._at(name, total, c=self.floor, M=self.features.count * bound)
            yield _right(theorem), [theorem]

    def _compared(self, volume: Expr, *facts: Theorem) -> Theorem:
        x, V, n, power, slope, cap, logarithm = vars(self.growth).values()
        norm, terms = (
            applied("wnorm", x, applied("inv", V, n), n),
            {"f": self.big.body, "R": volume},
        )
        if self.after or logarithm:
            g = norm**2 if self.after else t.op("log", 1 + norm**2)
            name = "potential-below" if power == 2 else "potential-below-root"
            return self._at(name, *facts, g=g, K=slope if power == 2 else slope**2, **terms)
        if not cap:
            bound, each, _ = self.features.squares(self.known)
            facts += (self._at("potential-norms", each, c=self.floor, L=bound),)
            square = bound / self.floor
            square = (
                square if self.known.attempt(compare(square, ">", 0)) else t.op("max", 1, square)
            )
            cap = slope * (square if power == 2 else t.op("sqrt", square))
        name = "potential-capped" if power == 2 else "potential-capped-root"
        return self._at(name, *facts, g=norm, c=normal(cap), k=normal(slope), **terms)


def _parts(theorem: Theorem) -> list[Theorem]:
    return [infer.tautology(each, theorem) for each in t.conjuncts(theorem.conclusion)]


def _right(theorem: Theorem) -> Expr:
    return cast(t.Compare, t.conjuncts(theorem.conclusion)[0]).right
