"""Random terms, instances of the library's rows, and what the hypotheses state.

Here a random term has the variable `W` for its outcome. No proof ever fixes that name.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import TypeGuard, TypeVar, cast

from lzproofs.verify.kernel.functions import ONE
from lzproofs.verify.kernel.ring import product, total
from lzproofs.verify.kernel.solver import deduce
from lzproofs.verify.kernel.terms import Lambda
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, N, Node
from lzproofs.verify.language.typed import chance
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.structured import citations
from lzproofs.verify.provers.structured.knowledge import EVIDENT, Knowledge, Unshown
from lzproofs.verify.provers.structured.leads import HornClause, Lead
from lzproofs.verify.provers.structured.matching import Binding, matches, split
from lzproofs.verify.provers.structured.normal_forms import as_term, head, monomials, normal
from lzproofs.verify.provers.structured.question import Question
from lzproofs.verify.provers.structured.solving import LINEAR, POLYNOMIAL
from lzproofs.verify.provers.structured.tracing import trace

W = t.Var("ϖ")
T = TypeVar("T")
Value = Expr | int | tuple[t.Var, Expr]
"""For a row's variable, a term. For its sequence, an index and a term."""


def is_random(node: Node) -> bool:
    return W.name in t.free_variables(node)


def is_mean(node: Node) -> TypeGuard[t.Binder]:
    return isinstance(node, t.Binder) and node.kind == "mean"


def at(node: N, outcome: Expr) -> N:
    return t.substitute(node, {W.name: outcome})


def integrand(binder: t.Binder) -> Expr:
    return t.substitute(binder.body, {binder.index: W})


def _outcome(*nodes: Node) -> t.Var:
    return t.Var(t.fresh_name("ω", set().union(*map(t.free_variables, nodes))))


def over(kind: str, body: Expr, law: Expr) -> t.Binder:
    return t.Binder(kind, at(body, outcome := _outcome(body)), outcome.name, (law,), t.TRUE)


def mean(body: Expr, law: Expr) -> t.Binder:
    return over("mean", body, law)


def probability(event: Formula, law: Expr) -> t.Binder:
    return mean(chance.indicator(event), law)


def surely(formula: Formula, law: Expr) -> Formula:
    return chance.surely(at(formula, outcome := _outcome(formula, law)), law, outcome)


def random_calls(node: Node) -> list[t.Call]:
    """The random variables and conditional laws in a random term."""
    found = (x for x in t.walk(node) if isinstance(x, t.Call) and x.args[-1:] == (W,))
    return list(dict.fromkeys(found))


def pieces(
    term: Expr, moves: Callable[[Node], bool] = is_random, scale: Expr = ONE
) -> Iterator[tuple[Expr, Expr]]:
    """The term as it is written, as a combination of others with weights that do not move."""
    match term:
        case t.Op("+" | "-" as sign, (left, right)) if moves(term):
            yield from pieces(left, moves, scale)
            yield from pieces(right, moves, scale if sign == "+" else -scale)
        case t.Op("neg", (part,)) if moves(part):
            yield from pieces(part, moves, -scale)
        case t.Op("*", (left, right)) if moves(right) and not moves(left):
            yield from pieces(right, moves, product([scale, left]))
        case t.Op("*" | "/" as sign, (left, right)) if moves(left) and not moves(right):
            yield from pieces(left, moves, t.op(sign, scale, right))
        case _:
            yield scale, term


def binding_of(name: str, law: Expr, values: dict[str, Value]) -> Binding:
    arities = {each.name: each for each in citations.citable(name).notation.sequences}
    binding: dict[str, Expr | Lambda] = {chance.LAW.name: law}
    for symbol, value in values.items():
        *indices, term = value if isinstance(value, tuple) else (value,)
        if symbol in arities:
            names = (*(each.name for each in indices), W.name)[: arities[symbol].arity]
            binding[f"{symbol}()"] = Lambda(symbol, names, t.expression(term))
        else:
            binding[symbol] = t.expression(term)
    return binding


def lead(name: str, law: Expr, **values: Value) -> Lead:
    """An instance of a row, under this law."""
    binding = binding_of(name, law, values)
    found = citations.citable(name).at(binding)
    return replace(found, prove=lambda known, depth: citations.used(known, name, binding, depth))


def cited(known: Knowledge, name: str, law: Expr, depth: int = EVIDENT, **values: Value) -> Theorem:
    """The same, with its hypotheses shown. Later steps can recall it."""
    theorem = citations.used(known, name, binding_of(name, law, values), depth)
    known.run.remember(theorem)
    return theorem


def solved(question: Question, leads: Iterable[Lead], reach: int = 1) -> Theorem | None:
    """The goal, if these leads give it with those in hand. Only what is needed is proved."""
    question.leads |= {each: each for each in leads}
    question.retries += 8
    return question.settle(LINEAR) or question.settle(POLYNOMIAL, reach)


def stated(known: Knowledge, term: Expr) -> Iterator[tuple[HornClause, Binding, str, Expr]]:
    """What is known to compare with the term: a clause, its instance, a relation and a side."""
    for clause in reversed(known.clauses):
        if isinstance(fact := clause.conclusion, t.Compare) and fact.left != fact.right:
            mirrored = t.MIRRORED[fact.relation], fact.right, fact.left
            for relation, side, other in ((fact.relation, fact.left, fact.right), mirrored):
                if head(side) == head(term) and not isinstance(side, t.Var | t.Num):
                    for binding in matches(side, term, clause.names, {})[:1]:
                        if binding.keys() == clause.names:
                            values = split(binding)[0]
                            yield clause, binding, relation, t.substitute(other, values)


def moved(node: N, old: Expr, new: Expr) -> N:
    return cast(N, new) if node == old else t.rebuild(node, lambda part: moved(part, old, new))


def sole_variable(term: Expr) -> t.Call | None:
    """The one random variable of which the term is a function, if there is one."""
    calls = random_calls(term)
    if len(calls) == 1 and not is_random(moved(term, calls[0], ONE)):
        return calls[0] if t.free_variables(calls[0]) <= t.free_variables(term) else None
    return None


def affine(term: Expr, part: Expr) -> tuple[Expr, Expr] | None:
    """The slope and the intercept of the term, if it is an affine function of this part."""
    slope, rest = list[Expr](), list[Expr]()
    for c, factors in monomials(normal(term)):
        others = [each for each in factors if each != part]
        if any(part in t.walk(each) for each in others):
            return None
        (rest if others == factors else slope).append(as_term(c, others))
    return normal(total(slope)), normal(total(rest))


def first_of(known: Knowledge, goal: Formula, ways: Iterable[Callable[[], T]]) -> T:
    """What the first way that is not refused gives."""
    for way in ways:
        known.run.seconds_left()
        try:
            return way()
        except Refused as cause:
            trace(known, "no way", goal, cause)
    raise Unshown(goal)


def inferred(goal: Formula, *facts: Theorem) -> Theorem:
    """By linear arithmetic, though the solver may have to clear denominators to see it."""
    with suppress(Refused):
        return infer.linear(goal, *facts)
    with infer.spending(resources=100_000, seconds=0.5):
        return deduce(tuple(dict.fromkeys(facts)), goal, "real", 0)
