"""A sum as steps, each taken under a conditional law that knows the earlier ones."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.functions import ONE, ZERO
from lzproofs.verify.kernel.ring import cancel, product, total
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula
from lzproofs.verify.language.typed.chance import LAW
from lzproofs.verify.language.typed.forms import holds
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.structured.chance import conditioning, estimates
from lzproofs.verify.provers.structured.chance.events import Union
from lzproofs.verify.provers.structured.chance.ranges import is_nonnegative
from lzproofs.verify.provers.structured.chance.terms import (
    Value,
    W,
    at,
    inferred,
    integrand,
    is_mean,
    is_random,
    lead,
    moved,
    pieces,
    random_calls,
    sole_variable,
    stated,
)
from lzproofs.verify.provers.structured.knowledge import NEAR, Knowledge
from lzproofs.verify.provers.structured.leads import Lead
from lzproofs.verify.provers.structured.normal_forms import normal
from lzproofs.verify.theories.ranges import between


@dataclass(frozen=True)
class Increments:
    """The sum of `term`, as `index` goes from `low` to `last`, is to be at least `threshold`.

    `last` is at most `high`. `known` has fixed the index and an outcome. There the step is studied
    under `law`, where it equals `frozen`: an independent step under the law of the whole, and any
    other under the value of `given`.
    """

    outer: Knowledge
    known: Knowledge
    index: t.Var
    outcome: t.Var
    low: Expr
    last: Expr
    high: Expr
    threshold: Expr
    term: Expr
    frozen: Expr
    given: Expr
    law: Expr

    def thawed(self, term: Expr) -> Expr:
        return t.substitute(term, {self.outcome.name: W})

    def sequence(self, term: Expr) -> Value:
        return self.index, self.thawed(term)

    def summed(self, term: Expr, last: Expr | None = None) -> Expr:
        return t.Big("sum", self.thawed(term), self.index.name, self.low, last or self.last)

    def is_fixed(self, term: Expr) -> bool:
        """Whether it is one number for every outcome, step and last step."""
        moving = {W, self.outcome, self.index, *[self.last] * (self.last != self.high)}
        return moving.isdisjoint(map(t.Var, t.free_variables(term)))

    def shared(self, term: Expr) -> Expr | None:
        """What each step must have for their sum to be this term."""
        parts = []
        for c, x in pieces(term, lambda y: any(isinstance(z, t.Big) for z in t.walk(y))):
            if (
                isinstance(x, t.Big)
                and normal(x.low - self.low) == normal(x.high - self.last) == ZERO
            ):
                parts.append(c * t.substitute(x.body, {x.index: self.index}))
            else:
                parts.append(c * x / (self.last - self.low + 1))
        share = cancel(total(parts))
        return share if self.is_fixed(t.substitute(share, {self.index.name: 1})) else None

    def values(self) -> dict[str, Value]:
        steps = {"Y": (self.index, self.term), "K": (self.index, self.given)}
        return {"a": self.low, "b": self.high, **steps}

    def conditionally(self, theorem: Theorem) -> Theorem:
        """A fact about a mean of the step, under the step's own conditional law."""
        if (there := at(self.given, self.outcome)) == self.law:
            return theorem

        def transferred(known: Knowledge, goal: Formula, *terms: Expr) -> Theorem:
            own = known.detach(known.detach(infer.at(theorem, *terms))) if terms else theorem
            average = cast(t.Binder, cast(t.Compare, goal).left)
            known.run.remember(own)
            same = next(conditioning.in_law(known, integrand(average), there))
            return inferred(goal, own, same.prove(known.knowing(own), NEAR))

        def under(fact: Formula) -> Formula:
            if isinstance(fact, t.Compare) and is_mean(x := fact.left):
                return t.Compare(
                    fact.relation, t.Binder("mean", x.body, x.index, (there,), t.TRUE), fact.right
                )
            if isinstance(fact, t.Implies):
                return t.Implies(fact.premise, under(fact.conclusion))
            return t.ForAll(fact.variables, under(fact.body))  # type: ignore[attr-defined]

        if isinstance(goal := under(theorem.conclusion), t.ForAll):
            return self.known.introducing(
                goal, lambda known, x: transferred(known, x, t.Var(known.fixed[-1].name))
            )
        return transferred(self.known, goal)

    def remember(self, theorem: Theorem) -> None:
        """For every step and outcome."""
        inside = [holds("outcome", LAW, self.outcome)]
        theorem = logic.generalise(infer.given(theorem, inside), (t.Variable(self.outcome.name),))
        theorem = infer.given(theorem, between(self.index, self.low, self.high))
        self.outer.run.remember(logic.generalise(theorem, (t.Variable(self.index.name, True),)))


def increments_of(
    known: Knowledge, gap: Expr, union: Union | None, raw: bool = False
) -> Iterator[Increments]:
    """The ways to read `gap >= 0` so. In a union, the sums must end at the union's index.

    Unless it is to be left `raw`, the gap is scaled so that its first sum has the weight 1 or -1.
    """
    parts = list(pieces(gap))
    sums = [(c, x) for c, x in parts if is_random(x)]
    sums.sort(key=lambda each: any(map(is_mean, t.walk(each[1]))))
    if not sums or not all(isinstance(x, t.Big) and x.kind == "sum" for _, x in sums):
        return
    scale, bigs = sums[0][0], [cast(t.Big, x) for _, x in sums]
    low, last = bigs[0].low, bigs[0].high
    if any((x.low, x.high) != (low, last) for x in bigs) or is_random(low + last):
        return
    if last == t.INFINITY or (union and last != union.index):
        return
    place = union.within(known) if union else known
    if raw or not (is_nonnegative(place, scale) or is_nonnegative(place, scale := -scale)):
        scale = ONE
    i, high = t.Var(known.fresh("i", gap)), union.high if union else last
    w = t.Var(known.fresh("w", gap))
    bodies = (t.substitute(x.body, {x.index: i}) for x in bigs)
    term = total(_times(cancel(c / scale), y) for (c, _), y in zip(sums, bodies, strict=True))
    threshold = cancel(-total(product(x) for x in parts if not is_random(x[1])) / scale)
    if union and last in t.walk(term):
        return
    inner = known.over(t.Variable(i.name, True)).given(*between(i, low, high))
    inner = inner.over(t.Variable(w.name)).given(holds("outcome", LAW, w))
    laws = (x for call in random_calls(term) for x in conditioning.conditional_laws(inner, call))
    for given, independent in dict.fromkeys(laws):
        frozen = term if independent else conditioning.frozen(inner, term, given, w)
        earlier = t.substitute(term, {i.name: i - 1})
        if sole_variable(term) if independent else conditioning.is_known(inner, earlier, given):
            law = LAW if independent else at(given, w)
            if is_random(frozen):
                there = estimates.informed(inner, frozen, law)
                ends = low, last, high
                yield Increments(known, there, i, w, *ends, threshold, term, frozen, given, law)


def telescoped(known: Knowledge, gap: Expr, last: Expr | None) -> tuple[Expr, list[Lead]]:
    """With each late term of an adapted sequence as the sum of its differences from the first."""
    calls = [
        x for _, x in pieces(gap) if isinstance(x, t.Call) and is_random(x) and x.args[1:] == (W,)
    ]
    leads, i = [], t.Var(known.fresh("i", gap))
    for call in calls if conditioning.filtrations(known) else ():
        if not isinstance(end := call.args[0], t.Num) and last in (None, end):
            starts = [x.args[0] for x in calls if x.name == call.name and x != call] or [ZERO]
            found = lead("differences", LAW, M=(i, t.Call(call.name, (i, W))), a=starts[0])
            steps = t.Call(call.name, (i, W)) - t.Call(call.name, (i - 1, W))
            whole = t.Big("sum", steps, i.name, cancel(starts[0] + 1), end)
            first = t.Call(call.name, (starts[0], W))
            values = (x for _, _, relation, x in stated(known, first) if relation == "==")
            start = ZERO if len(calls) > 1 else next(values, first)
            gap = moved(moved(gap, call, whole + start), first, start)
            leads.append(found)
    return gap, leads


def _times(c: Expr, term: Expr) -> Expr:
    return -term if c == t.expression(-1) else product([c, term])
