"""Events: their unions, and the rows that bound the probability of one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import cast

from lzproofs.verify.kernel.functions import ONE
from lzproofs.verify.kernel.terms import defined, implies
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare
from lzproofs.verify.language.typed.chance import indicator
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.structured.chance.ranges import is_nonnegative
from lzproofs.verify.provers.structured.chance.terms import (
    Value,
    at,
    cited,
    is_random,
    lead,
    moved,
    pieces,
    surely,
)
from lzproofs.verify.provers.structured.knowledge import NEAR, Knowledge, Prove, is_existential
from lzproofs.verify.provers.structured.normal_forms import gap_of, head
from lzproofs.verify.theories import ranges

Show = Callable[[Knowledge, Formula, Expr], Theorem]
"""It is given a place where the event holds, a goal, and the outcome."""


@dataclass(frozen=True)
class Union:
    """An event that says that `body` holds for some `index` from `low` to `high`."""

    event: Formula
    index: t.Var
    low: Expr
    high: Expr
    body: Formula
    maximum: t.Binder | None = None

    def within(self, known: Knowledge) -> Knowledge:
        bounds = ranges.between(self.index, self.low, self.high)
        return known.over(t.Variable(self.index.name, True)).given(*bounds)

    def up_to(self, last: Expr) -> Formula:
        bounds = ranges.between(self.index, self.low, last)
        return _some([t.Variable(self.index.name, True)], bounds, self.body)

    def witnessed(
        self, known: Knowledge, goal: Formula, outcome: Expr, prove: Prove | None = None
    ) -> Theorem:
        """A goal that some index exists, which the event's own index serves."""

        def chosen(there: Knowledge, index: Expr, *others: Expr) -> Theorem:
            fact = at(t.substitute(self.body, {self.index.name: index}), outcome)
            theorem = there.witness(fact, others, near) if others else near(there, fact)
            return there.knowing(theorem).witness(goal, [index], prove or near)

        if self.maximum:
            node = at(self.maximum, outcome)
            attained = known.detach(ranges.maximum(node), NEAR)
            facts = t.all_of(t.conjuncts(attained.conclusion)[1:])
            return chosen(known.knowing(infer.tautology(facts, attained)), ranges.maximiser(node))
        return known.choose(known.show(at(self.event, outcome)), chosen)


def _some(variables: list[t.Variable], bounds: list[Formula], body: Formula) -> Formula:
    """The body need be defined only within the bounds."""
    if not variables:
        return t.all_of([*bounds, body])
    return t.Not(t.ForAll(tuple(variables), implies(bounds, t.Not(body))))


def near(known: Knowledge, goal: Formula) -> Theorem:
    match goal:
        case t.And(parts):
            return infer.tautology(goal, *(near(known, each) for each in parts))
        case t.Compare(">=", t.If(event), t.Num(1)) if fact := known.recall(event):
            return infer.linear(goal, fact, known.show(defined(event), NEAR))
    return known.search(goal, NEAR)


def _raising(known: Knowledge, event: Formula, *heads: str) -> Iterator[Expr]:
    """The terms of these kinds that make the comparison truer as they grow."""
    if isinstance(event, t.Compare) and event.relation[0] in "<>":
        for c, x in pieces(gap_of(event)):
            if is_random(x) and head(x) in heads and is_nonnegative(known, c):
                yield x


def alternatives(known: Knowledge, event: Formula) -> list[Formula]:
    """Two or more events, one of which holds when this one does. There may be none."""
    if isinstance(event, t.Or):
        return list(event.parts)
    for position, part in enumerate(parts := t.conjuncts(event)):
        for x in _raising(known, part, "abs", "max"):
            if isinstance(x, t.Op):
                options = (moved(part, x, each) for each in (*x.args, -x.args[0])[:2])
                return [t.all_of([*parts[:position], y, *parts[position + 1 :]]) for y in options]
    return []


def union_of(known: Knowledge, event: Formula) -> Union | None:
    for x in _raising(known, event, "max"):
        if isinstance(x, t.Binder) and not any(map(is_random, x.args)):
            i = t.Var(known.fresh(x.index, event))
            body = moved(event, x, t.substitute(x.body, {x.index: i}))
            return Union(event, i, x.args[0], x.args[1], body, x)
    if not is_existential(event):
        return None
    every = cast(t.ForAll, cast(t.Not, event).part)
    first, *others = every.variables
    i = t.Var(known.fresh(first.name, event, *(t.Var(each.name) for each in others)))
    match t.substitute(every.body, {first.name: i}):
        case t.Implies(premise, conclusion):
            facts, body = list(t.conjuncts(premise)), t.negate(conclusion)
        case _:
            return None
    ends, later = dict[str, Expr](high=t.INFINITY), {each.name for each in others}
    for fact in [x for x in facts if isinstance(x, t.Compare) and x.relation[0] in "<>"]:
        low, high = (fact.left, fact.right)[:: 1 if fact.relation[0] == "<" else -1]
        side, end = ("low", low) if high == i else ("high", high)
        if i in (low, high) and not is_random(end) and later.isdisjoint(t.free_variables(end)):
            step = (len(fact.relation) == 1) * (1 if side == "low" else -1)
            ends[side] = end + step if step else end
            facts.remove(fact)
    if not (first.integer and "low" in ends):
        return None
    return Union(event, i, ends["low"], ends["high"], _some(others, facts, body))


def holding(known: Knowledge, event: Formula, prove: Callable[[Knowledge], Theorem]) -> Theorem:
    """That the event implies what is proved."""
    return infer.given(prove(known.given(event)), t.conjuncts(event))


def by_row(
    known: Knowledge, row: str, law: Expr, event: Formula, show: Show, **values: Value
) -> Theorem:
    """A row whose X is the event's indicator. `show` proves what the row asks of the event."""

    def at_outcome(there: Knowledge, goal: Formula) -> Theorem:
        w, wanted = t.Var(there.fixed[-1].name), cast(t.Implies, goal).conclusion
        found = holding(there, at(event, w), lambda inner: show(inner, wanted, w))
        linked = t.Implies(cast(t.Implies, goal).premise, at(event, w))
        return infer.tautology(goal, found, infer.linear(linked))

    for premise in lead(row, law, X=indicator(event), **values).premises:
        match premise:
            case t.ForAll(_, t.Implies(_, t.Implies(t.Compare(">", t.If())))):
                known.run.remember(known.introducing(premise, at_outcome))
    return cited(known, row, law, NEAR, X=indicator(event), **values)


def _dominated(
    known: Knowledge, event: Formula, cover: Formula, whole: Expr, law: Expr, show: Show
) -> Theorem:
    def at_outcome(there: Knowledge, goal: Formula) -> Theorem:
        w, posed = t.Var(there.fixed[-1].name), there.search(defined(goal), NEAR)
        found = holding(there, at(event, w), lambda inner: show(inner, at(cover, w), w))
        return infer.linear(goal, posed, found)

    return known.introducing(surely(compare(indicator(event), "<=", whole), law), at_outcome)


def included(known: Knowledge, event: Formula, other: Formula, law: Expr, show: Show) -> Theorem:
    """That one indicator is at most the other."""
    return _dominated(known, event, other, indicator(other), law, show)


def covered(
    known: Knowledge, event: Formula, others: list[Formula], law: Expr, show: Show
) -> list[Theorem]:
    """Facts by which the event's probability is at most the sum of the others'."""
    whole, links = indicator(others[0]), []
    for each in others[1:]:
        links.append((whole, indicator(each)))
        whole = whole + ONE * indicator(each)
    cover = t.Or(tuple(others)) if links else others[0]
    known.run.remember(_dominated(known, event, cover, whole, law, show))
    facts = [cited(known, "mean-of-sum", law, c=1, X=x, Y=y) for x, y in links]
    return [*facts, cited(known, "mean-order", law, X=indicator(event), Y=whole)]


def complement(known: Knowledge, event: Formula, law: Expr) -> Theorem:
    """That the probabilities of the event and of its negation add up to 1."""
    x, y = indicator(event), indicator(t.negate(event))

    def at_outcome(there: Knowledge, goal: Formula) -> Theorem:
        return infer.linear(
            goal, there.search(defined(at(event, t.Var(there.fixed[-1].name))), NEAR)
        )

    known.run.remember(known.introducing(surely(compare(x, "==", 1 - y), law), at_outcome))
    return cited(known, "chance-of-complement", law, X=x, Y=y)
