"""Reasoning about one value of a variable, so large that all that is true eventually is true of it.

A theorem here may assume any formula that is known to hold eventually, and `eventually` turns it
into a theorem about all large values. Each term that is not elementary is first put equal to one
that is, in new bounded variables, so that the kernel can expand it.
"""

from collections.abc import Callable, Iterable, Iterator
from copy import copy
from functools import reduce
from typing import TypeVar, cast

from lzproofs.verify.kernel import growth, logic
from lzproofs.verify.kernel.axioms import read
from lzproofs.verify.kernel.functions import ZERO, whole
from lzproofs.verify.kernel.growth import Expansion, Series
from lzproofs.verify.kernel.intervals import Interval
from lzproofs.verify.kernel.solver import deduce
from lzproofs.verify.kernel.terms import has_value
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare, op
from lzproofs.verify.library import Function, lemma
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.eventually import from_facts
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.leading_terms import Growth
from lzproofs.verify.provers.orders.chosen_constants import (
    Choice,
    Constants,
    eventual,
    without,
    witnessed,
)
from lzproofs.verify.provers.symbolic import algebra as al

FAR, MAX_SPLITS, MAX_REWRITES = 16, 12, 40
R = TypeVar("R")


class Undecided(Refused):
    """The proof should go on in two cases: where this condition is true, and where it is not."""

    def __init__(self, condition: Formula) -> None:
        self.condition = condition


class Tail:
    def __init__(self, constants: Constants, variable: t.Variable) -> None:
        self.constants, self.variable = constants, variable
        self.name, self.x = variable.name, t.Var(variable.name)
        self.sources: dict[Formula, Theorem] = {}  # that each assumption holds eventually
        self.given: tuple[Formula, ...] = (whole(self.x),) * variable.integer
        self.moving = {self.name}
        self.ranges: dict[str, tuple[Expr, Expr]] = {}  # of the bounded variables
        self.choices: list[Choice] = []
        self.forms: dict[Expr, Theorem | None] = {}  # `an easier term == this one`
        self.shown = {each: logic.assume(each) for each in self.given}
        self.implied: dict[Formula, Theorem] = {}  # each follows at once from its theorem
        self.failed: set[Formula] = set()
        self.splits = MAX_SPLITS  # how many more cases within cases there may be

    @staticmethod
    def of(constants: Constants, variable: t.Variable) -> "Tail":
        return cast(Tail, constants.found.setdefault(variable, Tail(constants, variable)))

    # Scopes

    def moves(self, node: t.Node) -> bool:
        return not self.moving.isdisjoint(t.free_variables(node))

    def assuming(self, *formulas: Formula, over: Iterable[t.Variable] = ()) -> "Tail":
        """With further assumptions, perhaps on new variables. `leave` discharges them."""
        inner = copy(self)
        for field in ("moving", "ranges", "choices", "forms", "shown", "implied"):
            setattr(inner, field, copy(getattr(self, field)))
        inner.failed = set()
        inner.moving |= {each.name for each in over}
        sorts = (whole(t.Var(each.name)) for each in over if each.integer)
        inner.given += (parts := t.conjuncts(t.And((*sorts, *formulas))))
        inner.shown |= {each: logic.assume(each) for each in parts}
        return inner

    def leave(self, inner: "Tail", theorem: Theorem, *formulas: Formula) -> Theorem:
        """That the formulas imply a conclusion which was reached within."""
        own = [each for each in inner.choices if each not in self.choices]
        return infer.given(without(own, theorem), t.conjuncts(t.And(formulas)))

    def scope(self, *using: Theorem) -> Scope:
        """For the pointwise provers."""
        scope = self.constants.scope.knowing(infer.linear(has_value(self.x))).given(*self.given)
        scope = scope.knowing(*using, tell=True)
        scope.assumed = scope.assumed.union(*(each.assumptions for each in using))
        return scope

    def far_scope(self, *using: Theorem) -> Scope:
        """The same, knowing that the variable is not small."""
        return self.scope(self.holds(compare(self.x, ">=", FAR)), *using)

    @property
    def indices(self) -> set[str]:
        """The variables that move, other than the main one and the bounded ones."""
        return self.moving - {self.name, *self.ranges}

    @property
    def box(self) -> dict[str, Interval]:
        bounded = tuple((name, *ends) for name, ends in self.ranges.items())
        return Growth(self.constants.scope.facts, self.name, bounded).facts.box

    def admit(self, source: Theorem) -> Theorem:
        """What a theorem says of all large values."""
        variable, body = cast(tuple[t.Variable, Formula], eventual(source.conclusion))
        self.sources.setdefault(here := t.substitute(body, {variable.name: self.x}), source)
        return logic.assume(here)

    def eventually(self, theorem: Theorem) -> Theorem:
        theorem = without(self.choices, theorem)
        used = [each for each in self.sources if each in theorem.assumptions]
        starts = [Choice.of(self.sources[each], self.constants.fresh("N")) for each in used]
        last = reduce(lambda a, b: op("max", a, b), (each.variable for each in starts), ZERO)
        beyond = compare(self.x, ">=", last)
        passed = t.all_of(compare(self.x, ">=", each.variable) for each in starts)
        premises = [infer.given(theorem, used), infer.linear(passed, logic.assume(beyond))]
        premises += [self.shown[each] for each in self.given]
        for each in starts:
            every = cast(t.ForAll, each.assumed.conclusion)
            premises += each.assumed, logic.specialise(every, (self.x,))
        there = infer.given(infer.tautology(theorem.conclusion, *premises), [beyond])
        goal = growth.eventually(self.name, theorem.conclusion, self.variable.integer)
        return without(starts, witnessed(goal, last, logic.generalise(there, (self.variable,))))

    def absurd(self, theorem: Theorem) -> Theorem:
        """From falsehood at a large value, falsehood."""
        start = Choice.of(self.eventually(theorem), self.constants.fresh("N"))
        beyond = infer.at(start.assumed, op("ceil", start.variable))
        return start.removed_from(infer.linear(t.FALSE, beyond))

    def along(self, source: Theorem, path: Expr) -> Theorem:
        """What a theorem says of all large values, at a term that tends to infinity."""
        start = self.constants.choose(source, self.constants.fresh("N"))
        step = logic.specialise(cast(t.ForAll, start.assumed.conclusion), (path,))
        self.learn(start.assumed)
        return self.detach(self.detach(step))

    # Lemmas

    def holds(self, formula: Formula) -> Theorem:
        from lzproofs.verify.provers.orders.truth import holds  # It calls back into tails.

        if formula in self.failed:
            raise Refused("it was not shown before")
        if formula not in self.shown:
            self.constants.scope.session.seconds_left()
            self.failed.add(formula)  # This also stops circles.
            self.learn(holds(self, formula))
        return self.shown[formula]

    def attempt(self, formula: Formula) -> Theorem | None:
        try:
            return self.holds(formula)
        except Refused:
            return None

    def learn(self, theorem: Theorem) -> Theorem:
        self.shown.setdefault(theorem.conclusion, theorem)
        self.failed.discard(theorem.conclusion)
        if any(getattr(each, "left", None) in self.constants.open for each in theorem.assumptions):
            return theorem  # What it needs of an open constant must not spread to other theorems.
        for part in t.conjuncts(theorem.conclusion):
            needs = infer.needs(part) if isinstance(part, t.Compare) else ()
            for each in (part, *needs):
                self.implied.setdefault(each, theorem)
        return theorem

    def detach(self, theorem: Theorem) -> Theorem:
        if not isinstance(formula := theorem.conclusion, t.Implies):
            return self.learn(theorem)
        return self.learn(infer.tautology(formula.conclusion, theorem, self.holds(formula.premise)))

    def apply(self, name: str, **values: t.Operand | Function) -> Theorem:
        """The conclusion of a lemma, whose premises hold."""
        return self.detach(self.use(lemma(name, **values)))

    def use(self, instance: Theorem) -> Theorem:
        """An instance of a theorem that assumes nothing, with its terms shown to be defined."""
        if not instance.assumptions:
            return instance
        posed = self.holds(t.all_of(infer.ordered(instance.assumptions)))
        return infer.tautology(instance.conclusion, infer.unconditional(instance), posed)

    def algebra(self, text: str, *using: Theorem, **values: t.Operand) -> Theorem:
        """The conclusion of a small fact of real algebra, at terms that may be large."""
        for each in using:
            self.learn(each)
        terms = tuple((name, t.expression(value)) for name, value in values.items())
        fact = cast(t.Implies, read(text))
        general = deduce((logic.assume(fact.premise),), fact.conclusion, "real", 0)
        return self.detach(
            self.use(logic.instance(infer.given(general, [fact.premise]), terms, ()))
        )

    def bounded(self, name: str, *using: Theorem, **values: t.Operand) -> tuple[Expr, Theorem]:
        """By a lemma that gives `for some h: h >= low and h <= high and P`, a new h and P."""
        instance = self.use(lemma(name, **values))
        if using:
            self.learn(infer.linear(cast(t.Implies, instance.conclusion).premise, *using))
        existence = self.detach(instance)
        self.choices.append(choice := Choice.of(existence, self.constants.fresh("h")))
        low, high, fact = cast(tuple[t.Compare, ...], t.conjuncts(choice.assumed.conclusion))
        self.ranges[choice.variable.name] = low.right, high.right
        self.moving.add(choice.variable.name)
        self.constants.approximate = True
        return choice.variable, infer.tautology(fact, self.learn(choice.assumed))

    # Expansions

    def elementary(self, term: Expr) -> Expr:
        """An equal term that the kernel can expand."""
        for _ in range(MAX_REWRITES):
            self.constants.scope.session.seconds_left()
            if not (equations := self._equations(term)):
                return term
            term = _replaced(term, {infer.sides(e)[1]: infer.sides(e)[0] for e in equations})
        raise Refused("it gets no easier")

    def _equations(self, term: Expr) -> list[Theorem]:
        return list(dict.fromkeys(self._outermost(term)))

    def _outermost(self, term: Expr) -> Iterator[Theorem]:
        from lzproofs.verify.provers.orders.forms import easier  # It calls back into tails.

        if self.moves(term):
            if term not in self.forms:
                found = easier(self, term)  # A lemma may have renamed an index of the term.
                if found:
                    found = infer.tautology(compare(infer.sides(found)[0], "==", term), found)
                self.forms[term] = found
            if equation := self.forms[term]:
                yield self.learn(equation)
            else:
                for each in getattr(term, "args", ()):
                    yield from self._outermost(each)

    def _restored(self, theorem: Theorem, formula: t.Compare) -> Theorem:
        """A comparison, from the same with both sides made elementary."""
        if not (equations := self._equations(formula.left - formula.right)):
            return theorem
        named = {f"□{position}": each for position, each in enumerate(equations)}
        holes = {infer.sides(each)[1]: t.Var(name) for name, each in named.items()}
        template = _replaced(formula, holes)
        easier = t.substitute(template, {name: infer.sides(e)[0] for name, e in named.items()})
        return infer.substituted(self._restored(theorem, easier), template, named)

    def ask(self, term: Expr, question: Callable[[Expansion, Series], R]) -> R:
        """Something about the term's expansion, with no proof."""
        return self._search(self.elementary(term), question)[0]

    def _search(
        self, term: Expr, question: Callable[[Expansion, Series], R], other: Expr = ZERO
    ) -> tuple[R, Growth]:
        names = t.free_variables(term - other)
        bounded = tuple((name, *ends) for name, ends in self.ranges.items() if name in names)
        if names & self.indices:
            raise Refused("a variable is not bounded")
        search = Growth(self.constants.scope.facts, self.name, bounded)
        try:
            return search.ask(term, question), search
        except Refused:
            factors = (factor for each in search.doubts for factor, _ in al.factors(each)[1])
            doubts = [each for each in factors if not self.moves(each)]
            if not any(map(self.constants.settle, doubts)):
                raise
        return self._search(term, question, other)

    def _here(self, source: Theorem, search: Growth) -> Theorem:
        """What holds eventually, throughout the intervals, at the bounded variables themselves."""
        every = self.admit(source)
        if not search.bounded:
            return every
        names = tuple(t.Var(each[0]) for each in search.bounded)
        step = logic.specialise(cast(t.ForAll, every.conclusion), names)
        body = cast(t.Implies, cast(t.Implies, step.conclusion).conclusion).conclusion
        inside = (each.assumed for each in self.choices if each.variable in names)
        return infer.tautology(body, every, step, *inside)

    def sign(self, term: Expr) -> Theorem:
        """term > 0, term < 0 or term == 0."""
        side, search = self._search(plain := self.elementary(term), Expansion.sign)
        step = growth.growth(plain, self.name, search.bounded, search.length, tuple(search.used))
        found = self._here(from_facts(self.constants.scope, step), search)
        return self.learn(self._restored(found, compare(term, growth.RELATIONS[side], 0)))

    def big_o(self, small: Expr, large: Expr) -> tuple[Expr, Theorem]:
        """A new constant C > 0, and that abs(small) <= C*abs(large)."""
        f, g = self.elementary(small), self.elementary(large)

        def compared(expansion: Expansion, _: Series) -> None:
            if not expansion.dominates(expansion.of(g), series := expansion.of(f)):
                expansion.sign(series)  # More terms, or a case on its coefficient, may help.
                raise Refused("it is of higher order")

        _, search = self._search(g, compared, f)
        step = growth.big_o(f, g, self.name, search.bounded, search.length, tuple(search.used))
        c = self.constants.choose(from_facts(self.constants.scope, step), self.constants.fresh("C"))
        source = infer.tautology(t.conjuncts(c.assumed.conclusion)[1], c.assumed)
        bound = compare(op("abs", small), "<=", c.variable * op("abs", large))
        return c.variable, self.learn(self._restored(self._here(source, search), bound))


def _replaced(node: t.N, values: dict[Expr, Expr] | dict[Expr, t.Var]) -> t.N:
    """With some parts replaced, beneath operations alone."""
    if isinstance(node, Expr) and node in values:
        return cast(t.N, values[node])
    inside = isinstance(node, t.Op | t.Compare)
    return t.rebuild(node, lambda part: _replaced(part, values)) if inside else node
