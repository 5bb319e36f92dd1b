"""Hypotheses as bounds on single unknowns, so that a search can meet them by construction.

They only guide: a factor is taken to be positive, and every candidate is tested afterwards.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Apply, Expr, Formula, N, op
from lzproofs.verify.language.typed.chance import OMEGA


@dataclass(frozen=True)
class Fact:
    """For all `indices` that meet the premise, and at every outcome ω, the comparison holds."""

    indices: frozenset[str]
    premise: Formula
    comparison: t.Compare


def facts(
    formula: Formula, indices: frozenset[str] = frozenset(), premise: Formula = t.TRUE
) -> Iterator[Fact]:
    match formula:
        case t.Compare():
            yield Fact(indices, premise, rewritten(formula, _about_zero))
        case t.And(parts):
            for part in parts:
                yield from facts(part, indices, premise)
        case t.Implies(condition, conclusion):
            yield from facts(conclusion, indices, t.all_of([premise, condition]))
        case t.ForAll(variables, body) if all(each.integer for each in variables):
            yield from facts(body, indices | {each.name for each in variables}, premise)
        case _ if found := almost_sure(formula):
            _, outcome, body = found
            yield from facts(t.substitute(body, {outcome: OMEGA}), indices, premise)
        case t.ForAll(variables, body):
            reals = {each.name: 1 for each in variables if not each.integer}
            indices |= {each.name for each in variables if each.integer}
            for each in facts(t.substitute(body, reals), indices, premise):
                yield from _subgaussian(each)


def _subgaussian(fact: Fact) -> Iterator[Fact]:
    """A bound on a generating function is met by a centred variable of the right range."""
    match fact.comparison:
        case t.Compare("<=", t.Binder("mean", t.Op("exp", (t.Op("*", (_, x)),))) as mean, bound):
            centred = t.compare(replace(mean, body=x), "==", 0)
            bounded = t.compare(op("abs", x), "<=", op("sqrt", 2 * op("log", bound)))
            for each in (centred, bounded):
                yield replace(fact, comparison=rewritten(each, _about_zero))


def _about_zero(node: t.Node) -> Expr | None:
    """A moment about a constant, in moments about 0."""
    match node:
        case t.Binder("mean", t.Op("-", (x, c))) if node.index not in t.free_variables(c):
            return replace(node, body=x) - c
        case t.Binder("mean", t.Op("^", (t.Op("-", (x, c)), t.Num(2)))) if (
            node.index not in t.free_variables(c)
        ):
            return replace(node, body=x**2) - 2 * c * replace(node, body=x) + c**2
    return None


def almost_sure(formula: t.Node) -> tuple[Expr, str, Formula] | None:
    """The law, the outcome's name and the body of `at every outcome of the law, ...`."""
    match formula:
        case t.ForAll(_, t.Implies(t.Compare("==", Apply("outcome", (law, t.Var(name)))), body)):
            return law, name, body
    return None


def solved(comparison: t.Compare, target: Expr) -> list[tuple[str, Expr]]:
    """Each relation and bound in which the comparison puts the target, if it occurs just once."""
    if sum(each is target for each in t.walk(comparison)) != 1 or comparison.relation == "!=":
        return []
    left, relation, right = comparison.left, comparison.relation, comparison.right
    if target in t.walk(right):
        left, relation, right = right, t.MIRRORED[relation], left
    return list(_peeled(left, relation, right, target))


def _peeled(side: Expr, relation: str, bound: Expr, target: Expr) -> Iterator[tuple[str, Expr]]:
    if side is target:
        yield relation, bound
        return
    inner = next(each for each in t.children(side) if target in t.walk(each))
    if isinstance(inner, Expr):
        for each in _inverted(side, inner, relation, bound):
            yield from _peeled(inner, *each, target)


def _inverted(side: Expr, inner: Expr, relation: str, bound: Expr) -> list[tuple[str, Expr]]:
    """What `side relation bound` says of one of the side's arguments."""
    turned, below = t.MIRRORED[relation], relation[0] == "<"
    match side:
        case t.If(_, _, t.UNDEFINED):
            return [(relation, bound)]
        case t.Op("+", (a, b)):
            return [(relation, bound - (b if a is inner else a))]
        case t.Op("-", (a, b)):
            return [(relation, bound + b) if a is inner else (turned, a - bound)]
        case t.Op("neg"):
            return [(turned, -bound)]
        case t.Op("*", (a, b)):
            factor = b if a is inner else a
            return [(turned if getattr(factor, "name", "") == "neg" else relation, bound / factor)]
        case t.Op("/", (a, b)):
            return [(relation, bound * b) if a is inner else (turned, a / bound)]
        case t.Op("abs"):
            return [(relation, bound), *[(turned, -bound)] * below]
        case t.Op("^", (_, t.Num(power))) if power > 0:
            root = op("max", bound, 0) ** (1 / power)
            return [(relation, root), *[(turned, -root)] * (below and power % 2 == 0)]
        case t.Op("sqrt" | "exp" | "log" as name):
            inverses = {"sqrt": bound**2, "exp": op("log", bound), "log": op("exp", bound)}
            return [(relation, inverses[name])]
        case t.Op("max" | "min" as name) if below == (name == "max"):
            return [(relation, bound)]
    return []


def rewritten(node: N, change: Callable[[Any], t.Node | None]) -> N:
    """With each largest part for which `change` has an answer replaced by that answer."""
    found: Any = change(node)
    return found or t.rebuild(node, lambda child: rewritten(child, change))
