"""The theorems in hand at one place in a proof, and proving small things from them."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from typing import cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.functions import whole
from lzproofs.verify.kernel.ring import normalise
from lzproofs.verify.kernel.terms import defined, has_value, standard
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula
from lzproofs.verify.library import Function, lemma
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.inference import cut, tautology
from lzproofs.verify.provers.solver.facts import Facts
from lzproofs.verify.provers.solver.session import Session

QUICK, SOLVER, SEARCH = range(3)
"""How hard `show` tries: with little solving; with all of the solver; with the provers too."""


class Scope:
    """Its theorems rest on `assumed`, and on the session's definitions and sequences.

    `facts` is the search's view of the same knowledge, and `fixed` has the variables that were
    introduced as arbitrary. Every method that makes a theorem raises `Refused` if it cannot.
    """

    def __init__(
        self,
        facts: Facts,
        theorems: tuple[Theorem, ...] = (),
        assumed: frozenset[Formula] = frozenset(),
        fixed: tuple[t.Variable, ...] = (),
        shown: dict[Formula, Theorem] | None = None,
    ) -> None:
        self.facts, self.session = facts, facts.session
        self.theorems, self.assumed, self.fixed = theorems, assumed, fixed
        self.shown = dict(shown or {})
        self.failed: dict[Formula, int] = {}

    @staticmethod
    def empty(session: Session) -> "Scope":
        sequences = (each for each in session.sequences.values() if each.integer)
        return Scope(Facts.of(session, (), (f"{each.name}()" for each in sequences)))

    @cached_property
    def known(self) -> dict[Formula, Theorem]:
        """Each conjunct of each theorem, in its standard form."""
        parts = ((part, each) for each in self.theorems for part in t.conjuncts(each.conclusion))
        return {standard(part): each for part, each in parts}

    @cached_property
    def variables(self) -> frozenset[str]:
        found = t.free_variables(t.And((*self.known, *self.assumed)))
        return found | {each.name for each in self.fixed}

    def fresh(self, name: str, *nodes: t.Node) -> str:
        return t.fresh_name(name, self.variables.union(*map(t.free_variables, nodes)))

    def given(self, *formulas: Formula) -> "Scope":
        """With further assumptions. `inference.given` discharges them."""
        parts = t.conjuncts(t.And(formulas))
        scope = self.knowing(*map(logic.assume, parts), tell=True)
        scope.assumed = self.assumed.union(parts)
        return scope

    def knowing(self, *theorems: Theorem, tell: bool = False) -> "Scope":
        """With further theorems. With `tell`, they become hypotheses of the search too."""
        facts = self.facts
        if tell:
            parts = t.conjuncts(t.And(tuple(each.conclusion for each in theorems)))
            integers = {name for name in t.free_variables(t.And(parts)) if _whole(name) in parts}
            told = [each for each in parts if not is_sort(each)]
            facts = Facts.of(self.session, (*facts.hypotheses, *told), facts.integers | integers)
        return Scope(facts, self.theorems + theorems, self.assumed, self.fixed, self.shown)

    def over(self, *variables: t.Variable) -> "Scope":
        """With new, arbitrary variables. `logic.generalise` binds them."""
        scope = self.given(*(_whole(each.name) for each in variables if each.integer))
        scope.fixed += variables
        return scope

    def show(self, formula: Formula, *using: Theorem, effort: int = SEARCH) -> Theorem:
        """A theorem with exactly this conclusion. Try `using` first, and then all in hand."""
        if formula in self.shown:
            return self.shown[formula]
        if standard(formula) in self.known:
            return tautology(formula, self.known[standard(formula)])
        if not using and self.failed.get(formula, -1) >= effort:
            raise Refused("it was not shown before")
        self.session.seconds_left()
        before, self.failed[formula] = self.failed.get(formula, -1), SEARCH  # against circles
        try:
            self.shown[formula] = self._show(formula, using, effort)
        finally:
            self.failed[formula] = before if using else max(before, effort)
        return self.shown[formula]

    def attempt(self, formula: Formula, effort: int = QUICK) -> list[Theorem]:
        """The theorem if it can be shown, and otherwise none."""
        with suppress(Refused):
            return [self.show(formula, effort=effort)]
        return []

    def _show(self, formula: Formula, using: tuple[Theorem, ...], effort: int) -> Theorem:
        from lzproofs.verify.provers.derivation import leaves  # It calls back into scopes.

        parts = t.conjuncts(formula)
        if all(standard(each) in self.known for each in parts):
            return tautology(formula, *(self.known[standard(each)] for each in parts))
        with suppress(Refused):
            return leaves.at_once(self, formula, using)
        match formula:
            case t.And():
                return tautology(formula, *(self.show(p, *using, effort=effort) for p in parts))
            case t.Implies(premise, conclusion):
                inner = self.given(premise).show(conclusion, *using, effort=effort)
                return tautology(formula, infer.given(inner, t.conjuncts(premise)))
            case t.ForAll():
                return self.for_all(formula, lambda s, body: s.show(body, *using, effort=effort))
        return leaves.by_any_means(self, formula, using, effort)

    def for_all(self, formula: t.ForAll, prove: Callable[["Scope", Formula], Theorem]) -> Theorem:
        """`prove` gets the body at arbitrary values, with its premise, if any, assumed."""
        variables: list[t.Variable] = []
        for each in formula.variables:
            others = (t.Var(other.name) for other in variables)
            variables.append(t.Variable(self.fresh(each.name, formula, *others), each.integer))
        pairs = zip(formula.variables, variables, strict=True)
        body = t.substitute(formula.body, {old.name: t.Var(new.name) for old, new in pairs})
        scope = self.over(*variables)
        if isinstance(body, t.Implies):
            inner = prove(scope.given(body.premise), body.conclusion)
            theorem = tautology(body, infer.given(inner, t.conjuncts(body.premise)))
        else:
            theorem = prove(scope, body)
        return tautology(formula, logic.generalise(theorem, tuple(variables)))

    def witness(self, formula: Formula, terms: Iterable[t.Operand], *using: Theorem) -> Theorem:
        """`exists(...)`, by showing its body at these terms."""
        every = cast(t.ForAll, cast(t.Not, formula).part)
        step = logic.specialise(every, tuple(map(t.expression, terms)))
        implication = cast(t.Implies, step.conclusion)
        needed = (*t.conjuncts(implication.premise)[1:], cast(t.Not, implication.conclusion).part)
        return tautology(formula, step, *(self.show(each, *using) for each in needed))

    def choose(self, theorem: Theorem, prove: Callable[..., Theorem]) -> Theorem:
        """From `exists(...)`: `prove` gets a scope that assumes its body, and the new variables."""
        every = cast(t.ForAll, cast(t.Not, theorem.conclusion).part)
        found: list[Theorem] = []

        def absurd(scope: Scope, body: Formula) -> Theorem:
            chosen, names = cast(t.Not, body).part, scope.fixed[len(self.fixed) :]
            found.append(prove(scope.given(chosen), *(t.Var(each.name) for each in names)))
            implication = infer.given(found[0], t.conjuncts(chosen))
            return tautology(body, implication, logic.assume(t.Not(found[0].conclusion)))

        contrary = infer.given(self.for_all(every, absurd), [t.Not(found[0].conclusion)])
        return tautology(found[0].conclusion, theorem, contrary)

    def by_cases(self, condition: Formula, prove: Callable[["Scope"], Theorem]) -> Theorem:
        """`prove` reaches one conclusion both where the condition is true and where it is not."""
        found = [(prove(self.given(each)), each) for each in (condition, t.Not(condition))]
        cases = (infer.given(theorem, t.conjuncts(case)) for theorem, case in found)
        return tautology(found[0][0].conclusion, *cases)

    def use(self, theorem: Theorem, *using: Theorem, effort: int = SEARCH) -> Theorem:
        """A theorem from elsewhere, with the assumptions that are foreign here shown."""
        foreign = infer.ordered(self.foreign(theorem))
        return cut(theorem, [self.show(each, *using, effort=effort) for each in foreign])

    def foreign(self, theorem: Theorem) -> frozenset[Formula]:
        return theorem.assumptions - self.assumed - self.session.background

    def detach(self, theorem: Theorem, *using: Theorem, effort: int = SEARCH) -> Theorem:
        """The conclusion of an implication, whose premise is shown."""
        if not isinstance(formula := theorem.conclusion, t.Implies):
            return theorem
        premise = self.show(formula.premise, *using, effort=effort)
        return tautology(formula.conclusion, theorem, premise)

    def apply(self, name: str, *using: Theorem, **values: t.Operand | Function) -> Theorem:
        """The conclusion of a lemma, whose premises are shown."""
        return self.detach(self.use(lemma(name, **values), *using), *using)

    def instance(self, theorem: Theorem, *terms: t.Operand) -> Theorem:
        """The body of `for all x: ...`, at these terms."""
        step = logic.specialise(cast(t.ForAll, theorem.conclusion), tuple(map(t.expression, terms)))
        return self.knowing(theorem).detach(step)

    def at(self, theorem: Theorem, *terms: t.Operand) -> Theorem:
        """The conclusion of `for all x: premise implies conclusion`, at these terms."""
        return self.detach(self.instance(theorem, *terms))

    def substituting(self, equation: Theorem) -> "Scope":
        """Given `x == value` for a variable x: knowing too all that is known of x, of the value."""
        name = cast(t.Var, infer.sides(equation)[0]).name
        about = [part for part in self.known if name in t.free_variables(part)]
        moved = (infer.substituted(self.show(part), part, {name: equation}) for part in about)
        return self.knowing(equation, *moved)

    def normal(self, term: Expr) -> Theorem:
        """term == cancel(term)."""
        return self.detach(normalise(term))

    def equal(self, term: Expr, *equations: Theorem) -> Theorem:
        """term == the same with the equations' left sides replaced by their right sides."""
        named = {f"□{position}": each for position, each in enumerate(equations)}
        holes = {standard(infer.sides(e)[0]): cast(Expr, t.Var(name)) for name, e in named.items()}
        template = t.compare(term, "==", infer.with_holes(term, holes))
        same = infer.linear(has_value(term), self.show(defined(term)))
        return infer.substituted(same, template, named)

    def abstractly(self, formula: Formula, using: Iterable[Theorem], *parts: Expr) -> Theorem:
        """Show it from `using` alone, with these parts taken for variables: a small problem."""
        using = list(using)
        names = {standard(each): f"□{position}" for position, each in enumerate(parts)}
        holes = {each: cast(Expr, t.Var(name)) for each, name in names.items()}
        premises = t.all_of(infer.with_holes(each.conclusion, holes) for each in using)
        general = t.Implies(premises, infer.with_holes(formula, holes))
        if general not in self.session.lemmas:
            self.session.lemmas[general] = Scope.empty(self.session).show(general, effort=SOLVER)
        values = tuple((names[standard(each)], each) for each in parts)
        instance = self.use(logic.instance(self.session.lemmas[general], values, ()), *using)
        return tautology(formula, instance, *using)

    def simplified(self, term: Expr) -> Theorem:
        """term == simplify(term), as the search rewrites it."""
        from lzproofs.verify.provers.derivation.simplification import equation
        from lzproofs.verify.provers.simplify import Simplifier

        return equation(self, Simplifier(self.facts, term), term)


def _whole(name: str) -> Formula:
    return whole(t.Var(name))


def is_sort(formula: Formula) -> bool:
    """Whether it only says that a variable is an integer, or that some terms have values."""
    match formula:
        case t.Compare("==", left, right):
            return left == right or (isinstance(left, t.Var) and formula == whole(left))
        case t.Implies(_, part) | t.ForAll(_, part):
            return is_sort(part)
        case t.And(parts):
            return any(map(is_sort, parts))
    return False
