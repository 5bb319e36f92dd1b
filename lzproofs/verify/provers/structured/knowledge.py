"""What is known at one place in a proof, and the rules of logic that move between such places."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, cast

from lzproofs.machine import cpu_time
from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.functions import whole
from lzproofs.verify.kernel.terms import Lambda, defined, standard
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.statement import Statement
from lzproofs.verify.language.tree import Expr, Formula
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.inference import tautology
from lzproofs.verify.provers.solver.session import OutOfTime
from lzproofs.verify.provers.structured.leads import HornClause, Lead
from lzproofs.verify.provers.structured.normal_forms import normal, root
from lzproofs.verify.theories.unfolding import unguard, unguarded

EVIDENT, NEAR, FAR, UTMOST = range(4)
"""The depths of search. The premises of what is used at one depth are shown at the one below."""
SHARES = (0.6, 0.6, 0.7)  # of the time that is left, for a depth that is not the last
RESOURCES = 300_000  # of z3, which can branch on unbounded integers without end
MAX_NESTING = 24

Prove = Callable[["Knowledge", Formula], Theorem]


@dataclass
class Run:
    """What all the places in one proof share."""

    deadline: float
    functions: Mapping[str, Lambda] = field(default_factory=dict)
    barred: str = ""  # a lemma that is being proved, on which nothing that is used may rest
    shown: dict[Formula, list[Theorem]] = field(default_factory=dict)
    places: dict[tuple, "Knowledge"] = field(default_factory=dict)
    reasons: dict[Theorem, str] = field(default_factory=dict)  # for the printed proof
    invariants: dict[Theorem, Lead] = field(default_factory=dict)
    unexpandable: set[Formula] = field(default_factory=set)
    stack: list[Formula] = field(default_factory=list)  # the goals under way
    whole: "tuple[Statement, float] | None" = None  # what is being proved, and its deadline
    sessions: dict[str, Any] = field(default_factory=dict)  # what a subject keeps between goals
    stuck: Formula | None = None  # the last goal that the whole proof was seen to need
    trace: bool = False
    is_false: Callable[["Knowledge", Formula], bool] = lambda *_: False  # at a sampled point

    def __post_init__(self) -> None:
        self.end = self.deadline  # of the whole proof

    def seconds_left(self) -> float:
        if (left := self.deadline - cpu_time()) <= 0:
            raise OutOfTime
        return left

    def remember(self, theorem: Theorem) -> None:
        self.shown.setdefault(standard(theorem.conclusion), []).append(theorem)

    @contextmanager
    def within(self, seconds: float) -> Iterator[None]:
        """What is not done in this time is `Refused`."""
        before, self.deadline = self.deadline, min(self.deadline, cpu_time() + seconds)
        try:
            yield
        except OutOfTime:
            if cpu_time() >= before:
                raise
            raise Refused("it took too long") from None
        finally:
            self.deadline = before


class Knowledge:
    """Its theorems rest on `assumed`. Each method that makes one raises `Refused` if it cannot."""

    def __init__(self, run: Run, background: Iterable[Formula] = ()) -> None:
        self.run = run
        self.assumed = frozenset(background) | {each.equation() for each in run.functions.values()}
        self.leads: tuple[Lead, ...] = ()
        self.fixed: tuple[t.Variable, ...] = ()  # those that were introduced as arbitrary
        self.opened: tuple[str, ...] = ()  # the forms that the normal form unfolds
        self.considered: tuple[Expr, ...] = ()  # terms that trigger lemmas as the goal's do
        self.tried: frozenset[object] = frozenset()  # the tactics that must not be used again
        self.failed: dict[Formula, int] = {}

    def but(self, **fields: object) -> "Knowledge":
        """A place that is reached again keeps its memory of what failed there."""
        kept = ("assumed", "leads", "fixed", "opened", "considered", "tried")
        new: dict[str, Any] = {name: getattr(self, name) for name in kept} | fields
        key = tuple((new | {"leads": tuple(x.formula for x in new["leads"])}).values())
        if key not in self.run.places:
            self.run.places[key] = Knowledge.__new__(Knowledge)
            vars(self.run.places[key]).update(new, run=self.run, failed={})
        return self.run.places[key]

    @cached_property
    def clauses(self) -> tuple[HornClause, ...]:
        return tuple(each for lead in self.leads for each in lead.clauses)

    def all_clauses(self) -> Iterator[HornClause]:
        """With those of the invariants that have been found, wherever they hold."""
        yield from self.clauses
        for theorem, lead in self.run.invariants.items():
            yield from lead.clauses if theorem.assumptions <= self.assumed else ()

    @cached_property
    def stated(self) -> dict[Formula, Lead]:
        """Each conjunct of what is known, in its standard form."""
        return {standard(part): lead for lead in self.leads for part in t.conjuncts(lead.formula)}

    @cached_property
    def bounded(self) -> frozenset[str]:
        """The variables and sequences of which, or of whose entries, some bound is known."""
        facts = (x.conclusion for x in self.clauses if isinstance(x.conclusion, t.Compare))
        return frozenset(root(normal(side)) for x in facts for side in (x.left, x.right))

    @cached_property
    def names(self) -> frozenset[str]:
        known = t.And((*self.assumed, *(each.formula for each in self.leads)))
        return t.free_variables(known) | {each.name for each in self.fixed}

    def fresh(self, name: str, *nodes: t.Node) -> str:
        name = name if name[0].isalpha() else "i"
        return t.fresh_name(name, self.names.union(*map(t.free_variables, nodes)))

    def knowing(self, *facts: Theorem | Lead) -> "Knowledge":
        leads = [Lead.of(each) if isinstance(each, Theorem) else each for each in facts]
        return self.but(leads=(*self.leads, *(each for lead in leads for each in _plainly(lead))))

    def given(self, *formulas: Formula) -> "Knowledge":
        """With further assumptions. `inference.given` discharges them."""
        parts = t.conjuncts(t.And(formulas))
        return self.but(assumed=self.assumed.union(parts)).knowing(*map(logic.assume, parts))

    def over(self, *variables: t.Variable) -> "Knowledge":
        """With new, arbitrary variables. `logic.generalise` binds them."""
        sorts = (whole(t.Var(each.name)) for each in variables if each.integer)
        return self.but(fixed=self.fixed + variables).given(*sorts)

    def recall(self, formula: Formula) -> Theorem | None:
        """The theorem, if it is known or was shown from assumptions that hold here too."""
        for theorem in self.run.shown.get(standard(formula), ()):
            if theorem.assumptions <= self.assumed:
                return tautology(formula, theorem)
        if lead := self.stated.get(standard(formula)):
            return tautology(formula, lead.prove(self, EVIDENT))
        return None

    def show(self, formula: Formula, depth: int = EVIDENT) -> Theorem:
        """A theorem with exactly this conclusion."""
        from lzproofs.verify.provers.structured.strategy import by_any_tactic  # It calls back.

        if theorem := self.recall(formula):
            return theorem
        run = self.run
        if self.failed.get(formula, -1) >= depth or len(run.stack) > MAX_NESTING:
            raise Unshown(formula)
        run.seconds_left()
        if depth and run.is_false(self, formula):
            self.failed[formula] = UTMOST
            raise Unshown(formula)
        before, self.failed[formula] = self.failed.get(formula, -1), UTMOST  # against circles
        run.stack.append(formula)
        try:
            with infer.spending(resources=RESOURCES):
                theorem = by_any_tactic(self, formula, depth)
        except Refused:
            before = depth
            raise
        finally:
            run.stack.pop()
            self.failed[formula] = before
        run.remember(theorem)
        return theorem

    def attempt(self, formula: Formula, depth: int = EVIDENT) -> Theorem | None:
        with suppress(Refused):
            return self.show(formula, depth)
        return None

    def search(self, formula: Formula, most: int = UTMOST) -> Theorem:
        """Show it, a little deeper each time."""
        for depth in range(most):
            with suppress(Refused), self.run.within(SHARES[depth] * self.run.seconds_left()):
                return self.show(formula, depth)
        return self.show(formula, most)

    def use(self, theorem: Theorem, depth: int = EVIDENT) -> Theorem:
        """A theorem from elsewhere, with the assumptions that are foreign here shown."""
        foreign = infer.ordered(theorem.assumptions - self.assumed)
        return infer.cut(theorem, [self.show(each, depth) for each in foreign])

    def detach(self, theorem: Theorem, depth: int = EVIDENT) -> Theorem:
        """The conclusion of an implication, whose premises are shown."""
        if not isinstance(formula := theorem.conclusion, t.Implies):
            return theorem
        premises = [self.show(each, depth) for each in t.conjuncts(formula.premise)]
        return tautology(formula.conclusion, theorem, *premises)

    def posed(self, theorem: Theorem, depth: int = EVIDENT) -> Theorem:
        """That the theorem's conclusion is defined, as a true comparison is."""
        needs = defined(theorem.conclusion)
        if isinstance(theorem.conclusion, t.Compare) and needs != t.TRUE:
            return infer.linear(needs, theorem)
        return self.show(needs, depth)

    def introducing(self, formula: Formula, prove: Prove, names: Iterable[str] = ()) -> Theorem:
        """`prove` gets the body at arbitrary values, with the premise assumed."""
        if isinstance(formula, t.Implies):
            inner = prove(self.given(formula.premise), formula.conclusion)
            return tautology(formula, infer.given(inner, t.conjuncts(formula.premise)))
        every, wanted = cast(t.ForAll, formula), iter(names)
        variables: list[t.Variable] = []
        for each in every.variables:
            others = (t.Var(other.name) for other in variables)
            name = self.fresh(next(wanted, each.name), formula, *others)
            variables.append(t.Variable(name, each.integer))
        pairs = zip(every.variables, variables, strict=True)
        body = t.substitute(every.body, {old.name: t.Var(new.name) for old, new in pairs})
        inside = self.over(*variables)
        found = (
            inside.introducing(body, prove) if isinstance(body, t.Implies) else prove(inside, body)
        )
        return tautology(formula, logic.generalise(found, tuple(variables)))

    def witness(self, formula: Formula, terms: Iterable[Expr], prove: Prove) -> Theorem:
        """`exists(...)`, from its body at these terms."""
        step = logic.specialise(cast(t.ForAll, cast(t.Not, formula).part), tuple(terms))
        implication = cast(t.Implies, step.conclusion)
        sorts = [self.show(each, NEAR) for each in t.conjuncts(implication.premise)[1:]]
        return tautology(formula, step, *sorts, prove(self, contrary(implication.conclusion)))

    def choose(
        self, theorem: Theorem, prove: Callable[..., Theorem], names: Iterable[str] = ()
    ) -> Theorem:
        """From `exists(...)`: `prove` gets knowledge of its body, and the new variables."""
        every, wanted = cast(t.ForAll, cast(t.Not, theorem.conclusion).part), iter(names)
        variables: list[t.Variable] = []
        for each in every.variables:
            others = (*self.run.stack, *(t.Var(other.name) for other in variables))
            variables.append(t.Variable(self.fresh(next(wanted, each.name), *others), each.integer))
        terms = [t.Var(each.name) for each in variables]
        body = t.substitute(
            every.body, {v.name: x for v, x in zip(every.variables, terms, strict=True)}
        )
        found = prove(self.over(*variables).given(chosen := contrary(body)), *terms)
        denial = t.Not(found.conclusion)
        absurd = tautology(body, infer.given(found, t.conjuncts(chosen)), logic.assume(denial))
        never = infer.given(logic.generalise(absurd, tuple(variables)), [denial])
        return tautology(found.conclusion, theorem, never)

    def by_cases(
        self, cases: Iterable[tuple[Formula, Callable[["Knowledge"], Theorem]]], *cover: Theorem
    ) -> Theorem:
        """One conclusion in each case. Together with `cover`, the cases leave nothing out."""
        found = [(prove(self.given(case)), case) for case, prove in cases]
        each = (infer.given(theorem, t.conjuncts(case)) for theorem, case in found)
        return tautology(found[0][0].conclusion, *each, *cover)


class Unshown(Refused):
    """Its message is written only if it is read."""

    def __init__(self, formula: Formula) -> None:
        self.formula = formula

    def __str__(self) -> str:
        from lzproofs.verify.provers.structured.tracing import shown

        return f"could not show {shown(self.formula)}"


def contrary(formula: Formula) -> Formula:
    """The negation, pushed inwards as far as logic alone allows."""
    match formula:
        case t.Not(part):
            return part
        case t.Implies(premise, conclusion):
            return t.all_of([premise, contrary(conclusion)])
    return t.Not(formula)


def is_existential(formula: Formula) -> bool:
    return isinstance(formula, t.Not) and isinstance(formula.part, t.ForAll)


def _plainly(lead: Lead) -> Iterator[Lead]:
    """The lead, and the same without its guards if it has any."""
    yield lead
    for part in t.conjuncts(lead.formula):
        if (plain := unguarded(part)) != part:

            def prove(known: Knowledge, depth: int, part: Formula = part) -> Theorem:
                theorem = tautology(part, lead.prove(known, depth))
                return tautology(unguarded(part), theorem, known.posed(theorem), unguard(part))

            yield Lead(plain, prove)
