"""One goal with no connectives left, and the leads that its terms suggest.

The terms are taken in generations: the goal's own, then those of the leads that they brought, and
so on. After each, the solver is asked whether the leads would suffice.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Set
from functools import partial
from itertools import islice, product

from lzproofs.verify.kernel.functions import whole
from lzproofs.verify.kernel.terms import has_value, memoized
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula
from lzproofs.verify.provers.derivation.inference import tautology
from lzproofs.verify.provers.structured import registry, solving
from lzproofs.verify.provers.structured.knowledge import EVIDENT, NEAR, Knowledge, Unshown
from lzproofs.verify.provers.structured.leads import HornClause, Lead, is_quantified
from lzproofs.verify.provers.structured.matching import Binding, matches, split
from lzproofs.verify.provers.structured.normal_forms import (
    has_redex,
    head,
    heads,
    is_opaque,
    normal,
    outermost,
    subterms,
)
from lzproofs.verify.provers.structured.solving import LINEAR, POLYNOMIAL, TRANSCENDENTAL
from lzproofs.verify.provers.structured.sufficing import needed
from lzproofs.verify.provers.structured.tracing import trace
from lzproofs.verify.theories.unfolding import unguarded

GENERATIONS = (2, 2, 3, 4)
UNFOLDINGS = (1, 2, 3, 3)
MAX_LEADS = (50, 140, 260, 420)
MAX_NOVELTY = (1, 1, 3, 8)
MAX_RETRIES = (5, 12, 24, 40)
RESOURCES = (8_000, 30_000, 90_000, 300_000)
FEW_LEADS = 24  # so few that nonlinear arithmetic on them costs less than another generation
MAX_INSTANCES = 24  # of one clause, in one generation


class Question:
    """`terms` has each term's generation, and `leads` are those with no quantifier left."""

    def __init__(self, known: Knowledge, goal: Formula, depth: int) -> None:
        self.known, self.goal, self.depth = known, goal, depth
        self.terms: dict[Expr, int] = {}
        self.by_head: dict[str, list[Expr]] = {}
        self.leads: dict[object, Lead] = {}
        self.clauses: list[HornClause] = []
        self.proved: dict[Lead, Theorem | None] = {}
        self.seen: set[object] = set()  # for sources, so that each offers a thing once
        self.brought: dict[object, set[Expr]] = {}  # the terms that each lemma added
        self.generation, self.retries = 0, MAX_RETRIES[depth]
        self.waiting = [each for each in known.all_clauses() if is_useful(each)]
        self._unfolded = 0  # of the terms
        self.certain: list[Lead] = []  # those from which a closer has said that the goal follows
        for each in (goal, *(known.considered if depth else ())):
            self.consider(each)

    @property
    def below(self) -> int:
        return max(self.depth - 1, EVIDENT)

    def normal(self, term: t.N) -> t.N:
        return normal(term, self.known.opened)

    def heads(self) -> frozenset[str]:
        return frozenset().union(*map(heads, self.terms))

    def consider(self, node: t.Node) -> None:
        for term in (*subterms(node), *subterms(normal(node, self.known.opened))):
            if term not in self.terms and not (
                self.generation and has_redex(term) and term != self.normal(term)
            ):
                self.terms[term] = self.generation
                self.by_head.setdefault(head(term), []).append(term)

    def offer(self, lead: Lead) -> None:
        for clause in filter(is_useful, lead.clauses):
            self._take(clause)

    def _take(self, clause: HornClause) -> None:
        if clause.variables:
            self.clauses.append(clause)
        elif len(self.leads) < MAX_LEADS[self.depth] or clause.lead in self.known.leads:
            lead = clause.at({}) if clause.path else clause.lead
            key = solving.expanded(self.known, lead.formula), frozenset(lead.premises)
            if key not in self.leads and not self._is_hopeless(lead):
                self.leads[key] = lead
                self.consider(lead.formula)
            elif key in self.leads and lead.formula != self.leads[key].formula:
                self.consider(lead.formula)

    def _is_hopeless(self, lead: Lead) -> bool:
        failed = self.known.failed
        doomed = any(failed.get(each, -1) >= self.below for each in lead.premises)
        return doomed or self.proved.get(lead, True) is None

    def _admit(self) -> None:
        """What is known counts at once, but at the least depth only if it shares a term."""
        waiting, self.waiting = self.waiting, []
        related = [each for each in waiting if self.depth or self._is_related(each)]
        self.waiting = [each for each in waiting if each not in related]
        for clause in related:
            self._take(clause)

    def _is_related(self, clause: HornClause) -> bool:
        own = outermost(solving.expanded(self.known, clause.conclusion))
        return bool(clause.variables) or not own or any(each in self.terms for each in own)

    def grow(self) -> None:
        """One more generation of leads."""
        self._unfold()
        fresh = [term for term, born in self.terms.items() if born == self.generation]
        self.generation += 1
        clauses = len(self.clauses)
        for lead in self._instances(self.clauses):
            self.offer(lead)
        for source in registry.sources(self.depth):
            for lead in source(self, fresh):
                self.known.run.seconds_left()
                self.offer(lead)
                if len(self.leads) >= MAX_LEADS[self.depth]:
                    break
        for lead in self._instances(self.clauses[clauses:]):
            self.offer(lead)
        self._admit()
        self._unfold()

    def _unfold(self) -> None:
        """What a term is by definition belongs to the term's own generation."""
        for _ in range(UNFOLDINGS[self.depth]):
            fresh, self._unfolded = list(self.terms)[self._unfolded :], len(self.terms)
            for source in registry.unfoldings(self.depth):
                for lead in source(self, fresh):
                    self.offer(lead)

    def _instances(self, clauses: list[HornClause]) -> list[Lead]:
        found: list[Lead] = []
        for clause in clauses:
            new = (each for each in self._bindings(clause) if self.is_new(clause, *each.items()))
            found += (clause.at(split(each)[0]) for each in islice(new, MAX_INSTANCES))
        return found

    def is_new(self, *key: object) -> bool:
        new = frozenset(key) not in self.seen
        self.seen.add(frozenset(key))
        return new

    def _bindings(self, clause: HornClause) -> Iterator[Binding]:
        for patterns in triggers(clause.conclusion, clause.premises, clause.names):
            yield from self.matching(patterns, clause.names)
        if self.depth and len(clause.variables) <= 2 and all(v.integer for v in clause.variables):
            ends = [_upper_end(clause.premises, each.name) for each in clause.variables]
            for values in product(*map(self.indices, ends)):
                yield dict(zip((each.name for each in clause.variables), values, strict=True))

    def matching(
        self,
        patterns: Iterable[t.Node],
        unknowns: frozenset[str],
        found: Binding | None = None,
        but: Set[Expr] = frozenset(),
    ) -> Iterator[Binding]:
        """The ways to match every pattern with its own term of an earlier generation."""
        first, *rest = patterns
        self.known.run.seconds_left()
        for term in list(self.by_head.get(head(first), ())):
            if self.terms[term] < self.generation and self.normal(term) not in but:
                others = {*but, self.normal(term)}
                for more in (
                    matches(first, term, unknowns, found)
                    if found
                    else _matches(first, term, unknowns)
                ):
                    yield from self.matching(rest, unknowns, more, others) if rest else [more]

    def indices(self, end: Expr | None) -> list[Expr]:
        """The arbitrary integers, and the maximisers, whose range has this upper end."""
        found: list[Expr] = [x for x in self.by_head.get("arg-max", ()) if x.args[1] == end]  # type: ignore[attr-defined]
        for each in self.known.fixed:
            if end and t.compare(t.Var(each.name), "<=", end) in self.known.stated:
                found.append(t.Var(each.name))
        return found

    def answer(self) -> Theorem:
        self._admit()
        for _ in range(GENERATIONS[self.depth]):
            if theorem := self.settle(LINEAR) or (self.generation and self._by_products(0)):
                return theorem
            few = self.generation and self.depth and len(self.near(2)) <= FEW_LEADS
            if few and (theorem := self.settle(POLYNOMIAL, 2)):
                return theorem
            self.grow()
        theorem = (
            self.settle(LINEAR) or self._by_products(0) or self.settle(POLYNOMIAL, self.depth + 1)
        )
        if theorem := theorem or self.settle(TRANSCENDENTAL, self.depth):
            return theorem
        raise Unshown(self.goal)

    def _by_products(self, reach: int) -> Theorem | None:
        """With multiples of the leads, which are then dropped; and then by nonlinear arithmetic."""
        from lzproofs.verify.provers.structured.multiples import multiples  # It builds on this.

        own, self.leads = self.leads, self.leads | {each: each for each in multiples(self)}
        try:
            theorem = self.settle(LINEAR)
        finally:
            self.leads = own
        return theorem or self.settle(POLYNOMIAL, reach)

    def novelty(self, formula: Formula) -> int:
        """How many opaque terms it would add."""
        return sum(x not in self.terms for x in outermost(solving.expanded(self.known, formula)))

    def is_apt(self, lead: Lead) -> bool:
        """A shallow search takes only what says little of terms that are not yet present."""
        ground = (x.conclusion for x in lead.clauses if not x.variables)
        return min(map(self.novelty, ground), default=0) <= MAX_NOVELTY[self.depth]

    def usable(self) -> list[Lead]:
        return [each for each in self.leads.values() if not self._is_hopeless(each)]

    def view(self, formula: Formula, level: int) -> Formula:
        return solving.abstracted(solving.expanded(self.known, formula), level)

    def prove(self, lead: Lead) -> Theorem | None:
        if lead not in self.proved:
            self.proved[lead] = None
            known, depth = self.known, self.below
            if self.depth and known.run.is_false(known, t.all_of([*lead.premises, lead.formula])):
                return None
            if self.depth == NEAR and "premises" not in known.tried:  # Once, they may go as deep.
                known, depth = known.but(tried=known.tried | {"premises"}), NEAR
            try:
                self.proved[lead] = tautology(lead.formula, lead.prove(known, depth))
            except Refused as cause:
                trace(self.known, "cannot use", lead.formula, cause)
        return self.proved[lead]

    def holes(self, formula: Formula) -> frozenset[Expr]:
        return frozenset(outermost(solving.expanded(self.known, formula)))

    def near(self, reach: int) -> list[Lead]:
        """The leads on the goal's opaque terms, and on those that so many links lead to."""
        holes = {each: self.holes(each.formula) for each in self.usable()}
        own = self.holes(self.goal).union(*(holes.get(each, ()) for each in self.certain))
        own_or_squared = own.union(
            *(_squared(solving.expanded(self.known, x.formula)) for x in holes)
        )
        while True:  # A term that only one lead mentions can seldom be of use.
            counts = Counter(x for each in holes.values() for x in each)
            idle = [
                x
                for x in holes
                if any(counts[y] == 1 and y not in own_or_squared for y in holes[x])
            ]
            if not (idle := [x for x in idle if x not in self.known.leads]):
                break
            holes = {x: each for x, each in holes.items() if x not in idle}
        if not own and reach > 1:  # A goal on plain numbers is linked by its variables.
            names = t.free_variables(self.goal)
            linked = (x for x in holes if names & _plain_variables(x.formula))
            own = own.union(*(holes[x] for x in linked if self.depth > NEAR))
        for _ in range(reach):
            own = own.union(*(each for each in holes.values() if each & own))
        return [x for x, each in holes.items() if each <= own]

    def settle(self, level: int, reach: int | None = None) -> Theorem | None:
        """The goal, if the leads that can be proved give it at this level of arithmetic."""
        while self.retries:
            self.known.run.seconds_left()
            leads = self.usable() if reach is None else self.near(reach)
            goal, *views = (self.view(x, level) for x in (self.goal, *(x.formula for x in leads)))
            lemmas = (
                solving.function_lemmas(views, goal, min(self.depth, 2))
                if level == TRANSCENDENTAL
                else []
            )
            views += (each.conclusion for each in lemmas)
            if not self.is_new("asked", (level == LINEAR, goal, *views)):
                return None
            if (core := needed(views, goal, RESOURCES[self.depth] * (level != LINEAR))) is None:
                return None
            used = [leads[k] for k in core if k < len(leads)]
            if all(self.prove(each) for each in sorted(used, key=lambda x: -len(x.premises))):
                premises = [views[k] for k in core if k < len(leads)]
                cited = [lemmas[k - len(leads)] for k in core if k >= len(leads)]
                general = partial(solving.by_solver, premises, goal, level, *cited)
                facts = [theorem for each in used if (theorem := self.proved[each])]
                try:
                    return solving.concluded(self.known, self.goal, facts, general, self.depth)
                except solving.Unexpandable as cause:
                    trace(self.known, "not expanded", self.goal, cause)
                except Refused as cause:
                    trace(self.known, "not concluded", self.goal, cause)
                    return None
            self.retries -= 1
        return None

    def concluded_from(self, facts: Iterable[Theorem], alone: bool = False) -> Theorem | None:
        """The goal, with the help of some theorems that rest on nothing foreign."""
        self.certain = list(map(Lead.of, facts))
        self.leads = ({} if alone else self.leads) | {lead: lead for lead in self.certain}
        self.retries += 3
        return self.settle(LINEAR) or self._by_products(0) or self.settle(POLYNOMIAL, 1)

    def settle_with(self, lead: Lead, level: int = LINEAR) -> Theorem | None:
        """The goal, with the help of one more lead."""
        self.leads[lead] = lead
        self.retries += 1
        try:
            return self.settle(level, None if level == LINEAR else 1)
        finally:
            if not self.proved.get(lead):
                del self.leads[lead]


@memoized
def _matches(pattern: t.Node, term: Expr, unknowns: frozenset[str]) -> list[Binding]:
    return matches(pattern, term, unknowns, {})


@memoized
def _squared(node: t.Node) -> frozenset[Expr]:
    """The opaque terms whose squares it has, of which something is known in any case."""
    if isinstance(node, t.Op) and node.name == "^" and node.args[1] == t.expression(2):
        return frozenset(outermost(node))
    return frozenset() if is_opaque(node) else frozenset().union(*map(_squared, t.children(node)))


def _plain_variables(formula: Formula) -> frozenset[str]:
    """Those that stand outside its opaque terms."""
    return t.free_variables(solving.abstracted(formula, POLYNOMIAL))


def is_useful(clause: HornClause) -> bool:
    """Definedness is shown apart, and a guarded formula has its plain copy."""
    formula = clause.conclusion
    trivial = isinstance(formula, t.Compare) and formula == has_value(formula.left)
    trivial |= bool(clause.variables) and formula == whole(t.Var(clause.variables[0].name))
    return not (trivial or is_quantified(formula) or unguarded(formula) != formula)


def _upper_end(premises: Iterable[Formula], name: str) -> Expr | None:
    for each in premises:
        match each:
            case t.Compare("<=", t.Var(x), end) | t.Compare(">=", end, t.Var(x)) if x == name:
                return end
    return None


@memoized
def triggers(
    conclusion: Formula, premises: tuple[Formula, ...], names: frozenset[str]
) -> tuple[tuple[Expr, ...], ...]:
    """Groups of a clause's terms, each of which mentions all of its variables."""
    for formulas in ([conclusion], [conclusion, *premises]):
        forms = [form for each in formulas for form in (normal(each), each)]
        found = dict.fromkeys(x for each in forms for x in subterms(each))
        terms = [x for x in found if names & t.free_variables(x) and not isinstance(x, t.Op | t.If)]
        whole = [x for x in terms if names <= t.free_variables(x)]
        # A row such as P[i] would match wherever one of its entries does.
        rows = {x.args[0] for x in terms if isinstance(x, t.Apply) and x.name == "entry"}
        if single := [x for x in whole if x not in rows] or whole:
            return tuple((each,) for each in single)
        pairs = [(x, y) for k, x in enumerate(terms) for y in terms[k + 1 :]]
        if covering := [pair for pair in pairs if names <= t.free_variables(pair[0] + pair[1])]:
            return tuple(covering[:4])
    return ()
