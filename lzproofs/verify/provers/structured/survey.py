"""The facts about entries that bear on a goal, and the places at which they may be of use."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import permutations, product
from typing import cast

from lzproofs.verify.kernel import ring
from lzproofs.verify.kernel.functions import ONE
from lzproofs.verify.kernel.terms import standard
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, compare
from lzproofs.verify.library import lemma
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.structured.averages import (
    SUMMED,
    Averager,
    EntryFact,
    IndexPlace,
    restated,
)
from lzproofs.verify.provers.structured.knowledge import EVIDENT, NEAR, Knowledge
from lzproofs.verify.provers.structured.leads import HornClause, Lead, meaning_of
from lzproofs.verify.provers.structured.normal_forms import (
    as_term,
    gap_of,
    head,
    monomials,
    normal,
    outermost,
    subterms,
)
from lzproofs.verify.provers.structured.question import is_useful
from lzproofs.verify.theories import ranges
from lzproofs.verify.theories.polynomials import nest, operands, summed

MAX_OPERANDS = 6

Entry = tuple[Expr, frozenset[tuple[str, IndexPlace]]]
"""A term, and the places that are put for some of its indices."""


def is_unity(formula: t.Node) -> bool:
    """Whether it says that some weights sum to 1."""
    match formula:
        case t.Compare("==", t.Big("sum", t.Apply("entry"), _, t.Num(1)), t.Num(1)):
            return True
    return False


@dataclass(eq=False)
class Survey:
    """`operands` are the entries of the vectors that some transition averages."""

    averager: Averager
    goal: t.Compare

    def __post_init__(self) -> None:
        self.known = self.averager.known
        self.facts: dict[t.Node, EntryFact] = {}
        self.attained: dict[EntryFact, tuple[t.Compare, IndexPlace]] = {}
        self.options: list[t.Or] = []  # that a term equals one of two others
        self.places: list[IndexPlace] = []
        self.fixed: dict[str, IndexPlace] = {}
        self.atoms: dict[Expr, None] = {}
        self.operands: dict[Expr, None] = {}
        self.terms: dict[Expr, None] = {}
        self.timed: list[HornClause] = []  # those that wait for terms of their sequences
        self.seen: set[object] = set()
        self._find_indices()
        for each in (self.goal, *(compare(x, "==", 0) for x in self.known.considered)):
            self._note(each)
        for lead in self.known.leads:
            self.offer(lead)

    def is_new(self, *key: object) -> bool:
        new = key not in self.seen
        self.seen.add(key)
        return new

    def _find_indices(self) -> None:
        """The variables that are known to lie in the range of some weights."""
        unities = [each for each in self.known.clauses if is_unity(each.conclusion)]
        sizes = [each.conclusion.left.high for each in unities]  # type: ignore[attr-defined]
        sizes += (high for each in unities for _, _, high in each.spans)
        for each, size in product(self.known.fixed, dict.fromkeys(sizes)):
            term = t.Var(each.name)
            new = each.integer and term not in sizes and each.name not in self.fixed
            if new and all(map(self.known.attempt, ranges.between(term, ONE, size)[::-1])):
                self.fixed[each.name] = IndexPlace(self.averager.index(size).name, term)
        self.places += self.fixed.values()

    def entry(self, term: Expr) -> Entry:
        """With the range's own variable for each fixed index, if no two of them share a range."""
        places = [self.fixed[x] for x in sorted(t.free_variables(term)) if x in self.fixed]
        taken = [*(each.index for each in places), *self.averager.indices(term)]
        if places and len(set(taken)) == len(taken):
            names = {cast(t.Var, each.term).name: t.Var(each.index) for each in places}
            term = normal(t.substitute(term, names))
            return standard(term), frozenset((each.index, each) for each in places)
        return standard(term), frozenset()

    def offer(self, lead: Lead) -> None:
        for clause in lead.clauses:
            if is_useful(clause) and isinstance(clause.conclusion, t.Compare):
                if timed_calls(clause):
                    self.timed.append(clause)
                else:
                    self.take(clause, {})

    def take(self, clause: HornClause, values: dict[str, Expr]) -> None:
        for name in sorted(clause.names - values.keys()):
            ends = [x for x in clause.premises if isinstance(x, t.Compare) and x.relation == "<="]
            size = next((x.right for x in ends if x.left == t.Var(name)), None)
            if size is None or clause.names & t.free_variables(size):
                return
            if self.averager.index(size) in values.values():
                return
            values = values | {name: self.averager.index(size)}
        lead = clause.at(values)
        premises = lead.premises[len(clause.lead.premises) :]
        there = self.averager.within(t.And((lead.formula, *premises)))
        if all(not outermost(each) and there.attempt(each) for each in premises):
            depth = EVIDENT if clause.lead in self.known.leads else NEAR
            self.add(cast(t.Compare, lead.formula), lambda x: lead.prove(x, depth), clause.lead)

    def add(
        self, formula: t.Compare, prove: Callable[[Knowledge], Theorem], lead: Lead | None = None
    ) -> None:
        plain = normal(formula)
        if standard(plain) in self.facts or formula.relation == "!=":
            return self._note(formula)
        if meaning_of(formula):
            return self.terms.update(dict.fromkeys(subterms(formula)))
        fact = self.facts[standard(plain)] = EntryFact(formula, prove, lead)
        if is_unity(plain):
            big = cast(t.Big, plain.left)
            weight = normal(t.substitute(big.body, {big.index: SUMMED}))
            index = self.averager.index(big.high).name
            self.places.append(IndexPlace(index, weight, self.averager.indices(weight), fact))
        return self._note(formula)

    def _note(self, formula: t.Compare) -> None:
        self.terms.update(dict.fromkeys((*subterms(formula), *subterms(normal(formula)))))
        for _, factors in monomials(normal(gap_of(formula))):
            for each in (*map(base_of, factors), ring.product(factors)):
                self._note_atom(self.entry(each)[0])

    def _note_atom(self, atom: Expr) -> None:
        if atom in self.atoms:
            return
        self.atoms[atom] = None
        self.terms.update(dict.fromkeys(subterms(atom)))
        match atom:
            case t.Binder("max", args=(t.Num(1), size)):
                if self.averager.index(size).name not in t.free_variables(atom):
                    self._note_maximum(atom, self.averager.index(size))
            case t.Op("abs" | "min" | "max" as name, args) if outermost(atom):
                options = [*args, -args[0]][:2]
                self.options.append(t.Or(tuple(compare(atom, "==", each) for each in options)))
                for each in options:
                    formula = compare(atom, "<=" if name == "min" else ">=", each)
                    self.add(formula, partial(_evident, formula))
            case t.Big("sum", t.Op("abs")):
                self.add(compare(atom, ">=", 0), partial(_evident, compare(atom, ">=", 0)))

    def _note_maximum(self, node: t.Binder, index: t.Var) -> None:
        def facts(known: Knowledge) -> Theorem:
            return self.averager.within(node).detach(ranges.maximum(node))

        def bound(known: Knowledge) -> Theorem:
            every = infer.tautology(t.conjuncts(facts(known).conclusion)[0], facts(known))
            return known.detach(known.detach(infer.at(every, index)))

        best = ranges.maximiser(node)
        body, there = (t.substitute(node.body, {node.index: each}) for each in (index, best))
        self.places.append(place := IndexPlace(index.name, best, self.averager.indices(node)))
        attained = EntryFact(compare(node, "==", there), facts)
        self.attained[attained] = compare(node, "==", body), place
        self.add(compare(body, "<=", node), bound)

    def find_operands(self) -> None:
        """Take each average apart, and then what it averages."""
        averages = [each for each in self.places if each.unity]
        while new := [(x, y) for x in self.atoms for y in averages if self.is_new("average", x, y)]:
            for atom, place in new:
                if found := self._operand(atom, place):
                    self._note(compare(found, "==", 0))
                    if place.is_transition and place.index in t.free_variables(found):
                        self.operands[found] = None
                elif head(atom) == "*":
                    self._drop_unity(atom, place)

    def is_weighed(self, factors: list[Expr]) -> bool:
        """Whether the product has the total of some weights as one of several factors."""
        totals = {standard(normal(x.unity.formula.left)) for x in self.places if x.unity}
        return len(factors) > 1 and any(self.entry(each)[0] in totals for each in factors)

    def _drop_unity(self, atom: Expr, place: IndexPlace) -> None:
        unity, factors = cast(EntryFact, place.unity), list(operands(atom, "*"))
        for one in (x for x in factors if standard(x) == standard(normal(unity.formula.left))):
            rest = ring.product([each for each in factors if each != one])

            def prove(known: Knowledge, one: Expr = one, rest: Expr = rest) -> Theorem:
                zero = known.use(lemma("product-zero", x=rest, y=one - 1))
                known = known.knowing(
                    restated(known, compare(one - 1, "==", 0), self.averager.theorem(unity))
                )
                return restated(known, compare(atom, "==", rest), known.detach(zero))

            self.add(compare(atom, "==", rest), prove)

    def _operand(self, atom: Expr, place: IndexPlace) -> Expr | None:
        """The term whose average at this place is the atom."""
        spans, body = nest(atom, frozenset(self.averager.sizes))
        for span in (each for each in spans if each[1:] == (ONE, self.averager.sizes[place.index])):
            factors = list(operands(t.substitute(body, {span[0]: SUMMED}), "*"))
            if place.term in factors:
                factors.remove(place.term)
                rest = summed([each for each in spans if each != span], ring.product(factors))
                taken = place.depends if place.is_transition else {place.index}
                if self.averager.indices(rest).isdisjoint(taken):
                    return standard(normal(t.substitute(rest, {SUMMED.name: t.Var(place.index)})))
        return None

    def moved(self) -> set[str]:
        """The indices that some transition averages over."""
        return {each.index for each in self.places if each.is_transition}

    def vectors(self) -> list[Expr]:
        return list(self.operands)[:MAX_OPERANDS]

    def over(self, entry: Expr, kind: str) -> Expr:
        """The vector, or the maximum, of a term with one index."""
        (name,) = self.averager.indices(entry)
        ends = (ONE, self.averager.sizes[name])
        return t.Binder(kind, entry, name, ends[kind == "vec" :], t.TRUE)

    def bounds(self, term: Expr, sign: int) -> list[Expr]:
        """Terms with no index that are known to lie above a multiple of an atom, or below it."""
        (scale, factors), *_ = monomials(normal(term))
        atom, found = standard(ring.product(factors)), []
        for fact in self.facts.values():
            terms = list(monomials(normal(gap_of(fact.formula))))
            c = next((k for k, x in terms if standard(ring.product(x)) == atom), 0)
            if sign * c < 0:
                rest = normal(t.Num(scale) * (atom - gap_of(fact.formula) / t.expression(c)))
                if not self.averager.indices(rest):
                    found.append(rest)
                elif len(terms) == 2 and self.averager.indices(rest) < self.averager.indices(atom):
                    found += self.bounds(rest, sign)
        return found[:2]

    def compare_operands(self, *more: Expr) -> bool:
        """Note the most by which each exceeds another. Whether any of these is new."""
        before = len(self.atoms)
        gaps = [x - y for x, y in permutations([*self.vectors(), *more], 2)]
        stated = (x.args[0] for x in self.atoms if isinstance(x, t.Op) and x.name == "abs")
        for term in (self.entry(gap_of(self.goal))[0], *stated):
            own = [
                as_term(c, x)
                for c, x in monomials(normal(term))
                if any(standard(y) in self.operands for y in x)
            ]
            gaps += [ring.total(own), -ring.total(own)] * (len(own) > 2)
        for each in gaps:
            if len(self.averager.indices(each)) == 1:
                self._note_atom(standard(normal(self.over(each, "max"))))
        return len(self.atoms) > before


def base_of(factor: Expr) -> Expr:
    match factor:
        case t.Op("^", (base, t.Num(power))) if power.denominator == 1:
            return base
    return factor


def timed_calls(clause: HornClause) -> tuple[t.Call, ...]:
    """The terms of sequences whose arguments have the clause's variables."""
    calls = (x for x in subterms(clause.conclusion) if isinstance(x, t.Call))
    return tuple(each for each in calls if clause.names & t.free_variables(each))


def _evident(formula: t.Formula, known: Knowledge) -> Theorem:
    return known.show(formula)
