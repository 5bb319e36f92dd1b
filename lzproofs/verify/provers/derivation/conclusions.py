"""The theorems that a verdict needs, from what the search found: a proof tree, or a point."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, cast

from lzproofs.verify.kernel import logic, numerics
from lzproofs.verify.kernel.terms import Lambda, defined, has_value
from lzproofs.verify.kernel.theorems import Refused, Theorem, require
from lzproofs.verify.kernel.verdicts import Meaning, is_sequence
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.conventions import has_unknown_series
from lzproofs.verify.language.statement import Definition
from lzproofs.verify.language.tree import Expr, Formula
from lzproofs.verify.library import lemma
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.convergence import diverges
from lzproofs.verify.provers.derivation.links import certify, lemmas_of
from lzproofs.verify.provers.derivation.recursion import learn_domains
from lzproofs.verify.provers.derivation.scope import QUICK, SEARCH, Scope
from lzproofs.verify.provers.solver.session import Session

if TYPE_CHECKING:
    from lzproofs.verify.provers.search import Tree

Prove = Callable[[Scope], Theorem]


@dataclass(frozen=True)
class Root:
    """The variable is a zero of the function, which changes sign between `low` and `high`."""

    name: str
    function: Expr
    low: Expr
    high: Expr


@dataclass(frozen=True)
class Witness:
    """Values of the variables, one of which may be a root instead, and of the sequences."""

    values: Mapping[str, Expr] = field(default_factory=dict)
    sequences: tuple[Lambda, ...] = ()
    root: Root | None = None


def holds(
    meant: Meaning,
    session: Session,
    prove: Callable[[Scope], Iterable[Theorem]],
    attempt: Callable[[Scope, Formula, int], list[Theorem]] = Scope.attempt,
) -> Theorem:
    """The obligation `holds`. Given the hypotheses, `prove` shows what remains of it."""
    admitted = list(map(meant.admission, meant.hypotheses))
    scope = Scope.empty(session).over(*meant.variables)
    scope.assumed |= set(admitted)
    sorts, facts = scope.theorems, list[Theorem]()
    pending = dict(zip(meant.hypotheses, admitted, strict=True))
    for effort in (QUICK, QUICK, SEARCH, SEARCH):  # One hypothesis may guard an earlier one.
        if effort == SEARCH:
            learn_domains(session, [*sorts, *facts], t.And((meant.claim, *meant.hypotheses)))
        for hypothesis, admission in list(pending.items()):
            given = [logic.assume(admission)] * isinstance(admission, t.And)  # It is defined.
            for posed in attempt(scope.knowing(*given), defined(hypothesis), effort):
                facts.append(infer.tautology(hypothesis, posed, logic.assume(admission)))
                scope = scope.knowing(posed).knowing(facts[-1], tell=True)
                del pending[hypothesis]
    if pending:
        raise Refused("a hypothesis was not shown to be defined")
    whole = cast(t.Implies, _body(meant, "holds")).conclusion if admitted else _body(meant, "holds")
    theorem = infer.tautology(whole, *scope.theorems, *prove(scope))
    theorem = infer.tautology(_body(meant, "holds"), infer.given(theorem, admitted))
    return logic.generalise(theorem, meant.variables)


def _body(meant: Meaning, name: str) -> Formula:
    obligation = meant.obligation(name)
    return cast(t.ForAll, obligation).body if meant.variables else obligation


def by_tree(meant: Meaning, tree: "Tree") -> Theorem:
    def prove(scope: Scope) -> Iterable[Theorem]:
        scope = scope.knowing(*(scope.use(each) for each in lemmas_of(tree)), tell=True)
        posed = scope.show(meant.posed)
        return posed, scope.knowing(posed).use(certify(tree))

    return holds(meant, tree.goal.facts.session, prove)


def by_every_case(meant: Meaning, session: Session, box: Mapping[str, tuple[int, int]]) -> Theorem:
    """The obligation `holds`, where the hypotheses keep the variables within a box of integers."""

    def prove(scope: Scope) -> Iterable[Theorem]:
        every = _on_box(meant, session, box, meant.claim)
        found = scope.at(every, *map(t.Var, box)) if box else every
        return [infer.tautology(t.And((meant.posed, meant.claim)), found, *scope.theorems)]

    return holds(meant, session, prove)


def _on_box(
    meant: Meaning, session: Session, box: Mapping[str, tuple[int, int]], formula: Formula
) -> Theorem:
    """Hypotheses with fewer conditions come first, since they may guard the others."""
    for each in sorted(meant.hypotheses, key=lambda h: len(infer.needs(h)), reverse=True):
        formula = t.Implies(each, formula)
    with infer.spending(seconds=session.seconds_left()):
        ranges = tuple((name, *ends) for name, ends in box.items())
        return numerics.exhaust(formula, ranges, meant.definitions)


def vacuous(meant: Meaning, session: Session, absurd: Prove) -> Theorem:
    """The obligation `vacuous`. Given the hypotheses, `absurd` proves `FALSE`."""
    met = cast(t.Not, _body(meant, "vacuous")).part
    scope = Scope.empty(session).over(*meant.variables).given(met)
    learn_domains(session, scope.theorems, met)
    theorem = infer.tautology(t.Not(met), infer.given(absurd(scope), t.conjuncts(met)))
    return logic.generalise(theorem, meant.variables)


def by_no_case(meant: Meaning, session: Session, box: Mapping[str, tuple[int, int]]) -> Theorem:
    def absurd(scope: Scope) -> Theorem:
        every = _on_box(meant, session, box, t.FALSE)
        return infer.tautology(t.FALSE, scope.at(every, *map(t.Var, box)), *scope.theorems)

    return vacuous(meant, session, absurd)


def at_witness(
    meant: Meaning,
    name: str,
    witness: Witness,
    deadline: float,
    more: Callable[[Scope], Iterable[Theorem]] | None = None,
) -> Theorem:
    """The obligation `inhabited`, `fails` or `undefined`.

    For a limit, `more` shows what it says of `posed`, `reached` and `claim` at the point.
    """
    functions = (*witness.sequences, *meant.definitions)
    session = Session(
        deadline, {f.name: Definition(f.name, f.parameters, f.body, 0) for f in functions}
    )
    session.definitions |= {each.name: each for each in meant.recursions}
    scope, goal = Scope.empty(session), meant.obligation(name)
    sorts = [sort_of(scope, is_sequence(each), each.name) for each in meant.sequences]
    goal = t.conjuncts(goal)[-1] if meant.variables else t.all_of(t.conjuncts(goal)[len(sorts) :])

    def at(inner: Scope, values: Mapping[str, Expr]) -> Theorem:
        values = {each.name: values[each.name] for each in meant.variables}
        parts = (*meant.hypotheses, *([meant.claim] if name != "inhabited" and not more else []))
        found = list(more(inner) if more else ())
        for part in parts:
            with suppress(Refused):  # It may not be needed, as when another part is undefined.
                found += _status(inner, part, values, part is not meant.claim, name == "undefined")
        if not meant.variables:
            return infer.tautology(goal, *found)
        body = cast(t.Not, cast(t.ForAll, cast(t.Not, goal).part).body).part
        there = infer.tautology(t.substitute(body, values), *found)
        return inner.witness(goal, values.values(), there)

    if not witness.root:
        return infer.tautology(meant.obligation(name), *sorts, at(scope, witness.values))
    root = witness.root
    others = {k: v for k, v in witness.values.items() if k != root.name}
    function = (root.name, t.substitute(root.function, others))
    exists = scope.detach(
        scope.use(lemma("intermediate-value", f=function, a=root.low, b=root.high))
    )
    found = scope.choose(exists, lambda inner, x: at(inner, {**others, root.name: x}))
    return infer.tautology(meant.obligation(name), *sorts, found)


def sort_of(scope: Scope, formula: Formula, name: str) -> Theorem:
    """That a witness is a sequence. Its value, if it doesn't recur, is kept for the solver."""
    session, function = scope.session, scope.session.function(name)
    equation = logic.assume(function.equation())
    learn_domains(session, (), t.TRUE)
    if not any(isinstance(each, t.Call) for each in t.walk(function.body)):
        session.domains[name] = [equation]

    def prove(inner: Scope, body: Formula) -> Theorem:
        return inner.show(body, infer.at(equation, *(t.Var(each.name) for each in inner.fixed)))

    return scope.for_all(cast(t.ForAll, formula), prove)


def _status(
    scope: Scope, formula: Formula, values: Mapping[str, Expr], true: bool, doubtful: bool
) -> list[Theorem]:
    """Whether the formula is defined at the point, and if so whether it is true.

    Where computation cannot tell, as at a tie, the provers try for what is expected.
    """
    session = scope.session
    with suppress(Refused), infer.spending(seconds=session.seconds_left() / 2):
        endless = has_unknown_series(formula, session.definitions)
        require(doubtful or not endless, "computation encloses no tail that has a call")
        used = tuple((name, values[name]) for name in sorted(t.free_variables(formula)))
        step = numerics.evaluate(formula, used, session.functions)
        return [step, *(scope.show(defined(value)) for _, value in used)]
    posed, there = t.substitute(defined(formula), values), t.substitute(formula, values)
    learn_domains(session, (), there)
    if doubtful:
        with suppress(Refused):
            return [falsity(scope, posed)]
    scope = scope.knowing(defined_there := scope.show(posed))
    return [defined_there, scope.show(there) if true else falsity(scope, there)]


def falsity(scope: Scope, formula: Formula) -> Theorem:
    """`Not(formula)`, for one with few or no variables."""
    goal = t.Not(formula)
    for theorem in scope.attempt(goal):
        return theorem
    match formula:
        case t.And(parts):
            for part in parts:
                with suppress(Refused):
                    return infer.tautology(goal, falsity(scope, part))
        case t.Or(parts):
            return infer.tautology(goal, *(falsity(scope, each) for each in parts))
        case t.Implies(premise, conclusion):
            return infer.tautology(goal, scope.show(premise), falsity(scope, conclusion))
        case t.Not(part):
            return infer.tautology(goal, scope.show(part))
        case t.Compare(left=t.Big(high=t.INFINITY) as series) if formula == has_value(series):
            return diverges(scope, series)
        case t.Compare() if formula != has_value(formula.left):
            return infer.linear(goal, scope.show(t.negate(formula)))
    raise Refused("it was not shown to be false")
