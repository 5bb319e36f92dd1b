"""Comparisons that hold at every index, and what they give at one index or on average.

Each range 1..n has one variable for its index. A *place* removes that variable from a fact: it puts
a term for it, or it averages the fact under weights that sum to 1.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.functions import ONE
from lzproofs.verify.kernel.ring import total
from lzproofs.verify.kernel.terms import Lambda
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.structured import citations, solving
from lzproofs.verify.provers.structured.knowledge import EVIDENT, Knowledge
from lzproofs.verify.provers.structured.leads import Lead
from lzproofs.verify.provers.structured.normal_forms import (
    as_term,
    gap_of,
    monomials,
    normal,
    subterms,
)
from lzproofs.verify.theories.ranges import between, maximum

SUMMED = t.Var("ϰ")  # the index of an average


@dataclass(frozen=True, eq=False)
class EntryFact:
    """`prove` is given knowledge of the ranges of its indices."""

    formula: t.Compare
    prove: Callable[[Knowledge], Theorem]
    lead: Lead | None = None  # from which it comes


@dataclass(frozen=True, eq=False)
class IndexPlace:
    """`term` is put for the index. If there is a `unity`, it is the weight at `SUMMED` instead."""

    index: str
    term: Expr
    depends: frozenset[str] = frozenset()  # the indices in the term
    unity: EntryFact | None = None  # that the weights sum to 1

    @property
    def is_transition(self) -> bool:
        return self.index in self.depends


@dataclass
class Averager:
    """It names the indices, and proves facts at places."""

    known: Knowledge
    sizes: dict[str, Expr] = field(default_factory=dict)
    faulty: set[EntryFact | IndexPlace] = field(default_factory=set)
    proved: dict[tuple, Theorem] = field(default_factory=dict)

    def index(self, size: Expr) -> t.Var:
        if size not in self.sizes.values():
            self.sizes[self.known.fresh(f"ι{len(self.sizes)}")] = size
        return t.Var(next(name for name, each in self.sizes.items() if each == size))

    def indices(self, node: t.Node) -> frozenset[str]:
        return t.free_variables(node).intersection(self.sizes)

    def within(self, node: t.Node) -> Knowledge:
        known = self.known
        for name in sorted(self.indices(node)):
            known = _in_range(known, name, self.sizes[name])
        return known

    def theorem(self, fact: EntryFact, places: tuple[IndexPlace, ...] = ()) -> Theorem:
        """The fact at each place in turn. What cannot be used is noted as faulty."""
        if (fact, places) not in self.proved:
            before = self.theorem(fact, places[:-1]) if places else None
            try:
                if before is None:
                    found = infer.tautology(fact.formula, fact.prove(self.within(fact.formula)))
                elif places[-1].unity:
                    found = self._averaged(before, places[-1])
                else:
                    found = self._at(before, places[-1].index, places[-1].term)
            except Refused:
                self.faulty.add(places[-1] if places else fact)
                raise
            self.proved[fact, places] = found
        return self.proved[fact, places]

    def _at(self, theorem: Theorem, index: str, term: Expr) -> Theorem:
        found = logic.instance(theorem, ((index, term),), ())
        for each in (*subterms(term), *subterms(found.conclusion)):
            if isinstance(each, t.Binder) and each.kind == "arg-max":
                self._note_range(each)
        return self.within(t.Call("", (found.conclusion, term))).use(found)  # type: ignore[arg-type]

    def _note_range(self, best: t.Binder) -> None:
        """That a maximiser is an index, which the normal forms will ask."""
        if not (known := self.within(best)).recall(compare(ONE, "<=", best)):
            facts = known.detach(maximum(t.Binder("max", best.body, best.index, best.args, t.TRUE)))
            for each in t.conjuncts(facts.conclusion)[1:-1]:
                known.run.remember(infer.tautology(each, facts))

    def _averaged(self, theorem: Theorem, place: IndexPlace) -> Theorem:
        unity, size = cast(EntryFact, place.unity), self.sizes[place.index]
        theorem = logic.instance(theorem, ((place.index, SUMMED),), ())
        fact = cast(t.Compare, theorem.conclusion)
        terms = [as_term(*each) for each in monomials(normal(gap_of(fact)))]
        moving = [each for each in terms if SUMMED.name in t.free_variables(each)]
        body, rest = total(moving), total(each for each in terms if each not in moving)
        known = self.within(place.term + body + rest)
        relation, inside = "==" if fact.relation == "==" else ">=", between(SUMMED, ONE, size)
        each = restated(
            _in_range(known, SUMMED.name, size), compare(body + rest, relation, 0), theorem
        )
        variables = (t.Variable(SUMMED.name, True),)
        known.run.remember(logic.generalise(infer.given(each, inside), variables))
        one = compare(t.Big("sum", place.term, SUMMED.name, ONE, size), "==", 1)
        known.run.remember(restated(known, one, self.theorem(unity)))
        if unity.lead and unity.lead not in known.leads:
            known = known.knowing(unity.lead)
        binding: dict[str, Expr | Lambda] = {"n": size, "c": rest}
        for name, term in (("w", place.term), ("f", body)):
            binding[f"{name}()"] = Lambda(name, (SUMMED.name,), term)
        name = "average-equal" if relation == "==" else "average-order"
        return citations.used(known, name, binding, EVIDENT)


def _in_range(known: Knowledge, name: str, size: Expr) -> Knowledge:
    return known.over(t.Variable(name, True)).given(*between(t.Var(name), ONE, size))


def restated(known: Knowledge, goal: Formula, *theorems: Theorem) -> Theorem:
    """A goal that follows from the theorems by linear arithmetic on normal forms."""
    formulas = (goal, *(each.conclusion for each in theorems))
    wanted, *views = (solving.abstracted(solving.expanded(known, x), 0) for x in formulas)
    general = partial(solving.by_solver, views, wanted, solving.LINEAR)
    return solving.concluded(known, goal, theorems, general, EVIDENT)
