"""Derived rules of inference. Each is a few of the kernel's steps, and needs no search."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.smt import EFFORT
from lzproofs.verify.kernel.solver import deduce
from lzproofs.verify.kernel.terms import defined, has_value, standard
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.printing import to_text
from lzproofs.verify.language.tree import Expr, Formula, N


@contextmanager
def spending(**limits: Any) -> Iterator[None]:
    """Limit each of the kernel's steps within, by the fields of `Effort`."""
    token = EFFORT.set(replace(EFFORT.get(), **limits))
    try:
        yield
    finally:
        EFFORT.reset(token)


def tautology(conclusion: Formula, *premises: Theorem) -> Theorem:
    """By the connectives alone."""
    same = (each for each in premises if each.conclusion == conclusion)
    return next(same, None) or deduce(tuple(dict.fromkeys(premises)), conclusion, "logic", 0)


def linear(conclusion: Formula, *premises: Theorem) -> Theorem:
    """By ring identities, signs of factors and linear arithmetic."""
    return deduce(tuple(dict.fromkeys(premises)), conclusion, "linear", 0)


def ordered(formulas: Iterable[Formula]) -> tuple[Formula, ...]:
    """In an order that doesn't vary from run to run."""
    return tuple(sorted(formulas, key=to_text))


def given(theorem: Theorem, premises: Iterable[Formula]) -> Theorem:
    """The implication from these assumptions."""
    return logic.discharge(theorem, found) if (found := tuple(premises)) else theorem


def unconditional(theorem: Theorem) -> Theorem:
    """The implication from all of its assumptions."""
    return given(theorem, ordered(theorem.assumptions))


def cut(theorem: Theorem, premises: Iterable[Theorem]) -> Theorem:
    """Replace the assumptions that the premises prove by the premises' own."""
    found = [each for each in premises if each.conclusion in theorem.assumptions]
    if not found:
        return theorem
    implication = logic.discharge(theorem, tuple(each.conclusion for each in found))
    return deduce((implication, *found), theorem.conclusion, "logic", 0)


def at(theorem: Theorem, *terms: t.Operand) -> Theorem:
    """From `for all x: P(x)`, that P holds of these terms if they are of the right sorts."""
    step = logic.specialise(cast(t.ForAll, theorem.conclusion), tuple(map(t.expression, terms)))
    implication = cast(t.Implies, step.conclusion)
    sorts = t.conjuncts(implication.premise)[1:]
    body = implication.conclusion
    return tautology(t.Implies(t.all_of(sorts), body) if sorts else body, theorem, step)


def with_holes(node: N, holes: Mapping[Expr, Expr]) -> N:
    """With some parts replaced, wherever none of their variables is bound."""
    if isinstance(node, Expr) and standard(node) in holes:
        return cast(N, holes[standard(node)])
    if isinstance(node, t.ForAll):
        bound = {each.name for each in node.variables}
        inner = {old: new for old, new in holes.items() if bound.isdisjoint(t.free_variables(old))}
        return cast(N, t.ForAll(node.variables, with_holes(node.body, inner)))
    if isinstance(node, t.Big):
        inner = {old: new for old, new in holes.items() if node.index not in t.free_variables(old)}
        low, high = with_holes(node.low, holes), with_holes(node.high, holes)
        return cast(N, t.Big(node.kind, with_holes(node.body, inner), node.index, low, high))
    return t.rebuild(node, lambda child: with_holes(child, holes))


def sides(equation: Theorem) -> tuple[Expr, Expr]:
    formula = cast(t.Compare, equation.conclusion)
    return formula.left, formula.right


def flipped(equation: Theorem) -> Theorem:
    """From a == b, that b == a."""
    a, b = sides(equation)
    hole = t.Var("□")
    swapped = logic.replace(t.compare(hole, "==", a), hole.name, a, b)
    return tautology(t.compare(b, "==", a), equation, linear(has_value(a), equation), swapped)


def chained(first: Theorem, second: Theorem) -> Theorem:
    """From a == b and b == c, that a == c."""
    (a, b), (_, c) = sides(first), sides(second)
    step = logic.replace(t.compare(a, "==", t.Var("□")), "□", b, c)
    return tautology(t.compare(a, "==", c), first, second, step)


def substituted(theorem: Theorem, template: Formula, equations: Mapping[str, Theorem]) -> Theorem:
    """From the template with the equations' left sides in its holes, the same with their right."""
    values = {hole: sides(each)[0] for hole, each in equations.items()}
    steps = []
    for hole, equation in equations.items():
        others = {name: value for name, value in values.items() if name != hole}
        steps.append(logic.replace(t.substitute(template, others), hole, *sides(equation)))
        values[hole] = sides(equation)[1]
    return tautology(t.substitute(template, values), theorem, *equations.values(), *steps)


def rewritten(theorem: Theorem, *equations: Theorem) -> Theorem:
    """With each equation's left side replaced by its right side throughout the conclusion."""
    named = {f"□{position}": each for position, each in enumerate(equations)}
    holes = {standard(sides(each)[0]): cast(Expr, t.Var(name)) for name, each in named.items()}
    return substituted(theorem, with_holes(theorem.conclusion, holes), named)


def needs(term: t.Node) -> tuple[Formula, ...]:
    """The conditions for it to be defined."""
    return t.conjuncts(defined(term))
