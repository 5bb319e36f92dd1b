"""What the scripts on sums and series share. It cites no lemma unasked, so it makes no circle."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import wraps
from itertools import permutations
from typing import Any, cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.solver import deduce
from lzproofs.verify.kernel.terms import ends, standard
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare
from lzproofs.verify.library import Function, lemma, term_of
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.atoms import atoms_of
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.derivation.sequence_limits import every
from lzproofs.verify.provers.symbolic import algebra as al

Script = Callable[[Scope, Formula], Theorem]
Points = Callable[[Expr], Iterable[Expr]]
HOLE = t.Var("□")
f, g, h = (("i", t.Call(name, (t.Var("i"),))) for name in "fgh")


def over(kind: str, low: Expr, high: Expr, term: Function = f) -> t.Big:
    return t.Big(kind, term[1], term[0], low, high)


def call(name: str, place: Expr) -> Expr:
    return t.Call(name, (place,))


def kind_in(formula: Formula) -> str:
    return next(each.kind for each in t.walk(formula) if isinstance(each, t.Big))


def assuming(prove: Script) -> Script:
    """A script for an implication, from one that has its premise in scope."""

    @wraps(prove)
    def script(scope: Scope, claim: Formula) -> Theorem:
        assert isinstance(claim, t.Implies)
        found = prove(scope.given(claim.premise), claim.conclusion)
        return infer.tautology(claim, infer.given(found, t.conjuncts(claim.premise)))

    return script


def follows(scope: Scope, goal: Formula, *using: Theorem, at: Iterable[Expr] = ()) -> Theorem:
    """By the solver, from what is in hand, with each `for all` taken at these points."""
    facts, points = [*scope.theorems, *using], tuple(at)
    parts = {part: each for each in facts for part in t.conjuncts(each.conclusion)}
    if found := [each for part, each in parts.items() if standard(part) == standard(goal)]:
        return infer.tautology(goal, found[0])
    for part, each in parts.items():
        if isinstance(part, t.ForAll) and part.variables[0].integer:
            facts += (infer.at(infer.tautology(part, each), point) for point in points)
    with suppress(Refused):
        return infer.linear(goal, *facts)
    facts += _congruences(t.all_of([goal, *(each.conclusion for each in facts)]))
    with suppress(Refused):
        return infer.linear(goal, *facts)
    with infer.spending(seconds=5):
        return deduce(tuple(dict.fromkeys(facts)), goal, "real", 0)


def _congruences(formula: Formula) -> Iterator[Theorem]:
    """Calls at equal points are equal, and so are sums with equal ends."""
    places: dict[Expr, list[Expr]] = {}
    for atom in atoms_of(formula):
        if isinstance(atom, t.Call):
            places.setdefault(t.Call(atom.name, (HOLE,)), []).append(atom.args[0])
        elif isinstance(atom, t.Big):
            for end, rest in ((atom.low, (HOLE, atom.high)), (atom.high, (atom.low, HOLE))):
                big = t.Big(atom.kind, atom.body, atom.index, *rest)
                places.setdefault(big, []).extend([end] * (end != t.INFINITY))
    for shape, found in places.items():
        for old, new in permutations(found, 2):
            if al.number(old - new) is None:
                yield congruent(shape, old, new)


def congruent(shape: Expr, old: Expr, new: Expr) -> Theorem:
    """If old == new, a term has the same value with either in its `HOLE`."""
    same = compare(t.substitute(shape, {HOLE.name: old}), "==", shape)
    return logic.replace(same, HOLE.name, old, new)


def fact(name: str, **values: Any) -> Theorem:
    """An instance of a lemma, as an implication."""
    return infer.unconditional(lemma(name, **values))


def cite(
    scope: Scope, name: str, *using: Theorem, at: Points = lambda i: [i], **values: Any
) -> Theorem:
    """The conclusion of a lemma. A premise about all i follows from the facts `at` i."""

    def premise(formula: Formula) -> Theorem:
        with suppress(Refused):
            return follows(scope, formula, *using)
        if not isinstance(formula, t.ForAll):
            return follows(scope, formula, *using, at=at(t.expression(values.get("a", 0))))
        return every(scope, formula, lambda s, body, i: follows(s, body, *using, at=at(i)))

    instance = lemma(name, **values)
    instance = infer.cut(instance, map(premise, infer.ordered(scope.foreign(instance))))
    implication = cast(t.Implies, instance.conclusion)
    premises = map(premise, t.conjuncts(implication.premise))
    return infer.tautology(implication.conclusion, instance, *premises)


def recursion(formula: Formula) -> Iterator[Theorem]:
    """The definition of each finite sum or product in a formula."""
    for big in dict.fromkeys(each for each in t.walk(formula) if isinstance(each, t.Big)):
        low, high = ends(big)
        for name in ("empty", "step") if high != t.INFINITY else ():
            yield fact(f"{big.kind}-{name}", f=term_of(big), a=low, b=high)


def inductively(
    scope: Scope,
    goal: Formula,
    start: Expr,
    more: Callable[[Scope, Expr], Iterable[Theorem]] = lambda scope, n: (),
) -> Theorem:
    """A formula about b, from the same about each n from `start` to b. `more` helps with that."""
    b, n = t.Var("b"), t.Var("n")
    formula = t.Implies(compare(n, "<=", b), t.substitute(goal, {"b": n}))
    principle = logic.induction(formula, "n", start)
    implication = cast(t.Implies, principle.conclusion)

    def step(inner: Scope, claim: Formula, n: Expr) -> Theorem:
        def within(here: Scope, body: Formula) -> Theorem:
            return follows(here, body, *recursion(body), *more(here, n), at=[n - 1, n])

        return assuming(within)(inner, claim)

    reached = infer.tautology(
        implication.conclusion, principle, every(scope, implication.premise, step)
    )
    return follows(scope, goal, infer.at(reached, b))
