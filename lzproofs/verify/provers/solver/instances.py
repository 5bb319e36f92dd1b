"""Instances of quantified hypotheses, at the indices that a goal mentions."""

from collections.abc import Iterable, Iterator, Set
from itertools import islice, product

from lzproofs.verify import language as t
from lzproofs.verify.language import Expr, Formula, Node
from lzproofs.verify.provers.symbolic.algebra import cancel, is_arithmetic, offset
from lzproofs.verify.provers.symbolic.domain import conditions

MAX_INSTANCES = 100


def applications(node: Node) -> Iterator[tuple[str, tuple[Expr, ...]]]:
    """Each function, call or sum with its arguments, outside the terms of sums."""
    match node:
        case t.Big(kind, _, _, low, high):
            yield kind, (cancel(low), cancel(high))
            return
        case t.ForAll():
            return
        case t.Call(name, args) | t.Op(name, args) if not is_arithmetic(node):
            yield name, tuple(map(cancel, args))
    for child in t.children(node):
        yield from applications(child)


def _clauses(formula: Formula) -> Iterator[Formula]:
    if isinstance(formula, t.Implies):
        yield from (t.Implies(formula.premise, each) for each in _clauses(formula.conclusion))
    elif isinstance(formula, t.And):
        yield from (each for part in formula.parts for each in _clauses(part))
    else:
        yield formula


def instances(
    facts: Iterable[t.ForAll], ground: Formula, integers: Set[str], wide: bool
) -> Iterator[Formula]:
    for fact in facts:
        for instance, values in matches(fact, ground, integers, wide):
            guards = [each for value in values for each in conditions(value, integers)]
            yield t.Implies(t.all_of(guards), instance) if guards else instance


def matches(
    fact: t.ForAll, ground: Formula, integers: Set[str], wide: bool
) -> Iterator[tuple[Formula, tuple[Expr, ...]]]:
    """Instances whose calls all occur in `ground`; or, if `wide`, any that share an index with it.

    Each comes with the values of the fact's variables.
    """
    present, names = dict.fromkeys(applications(ground)), [each.name for each in fact.variables]
    for clause in _clauses(fact.body):
        called = {node.name for node in t.walk(clause) if isinstance(node, t.Call)}
        choices = [_values(each, clause, present, integers) for each in fact.variables]
        for values in islice(product(*choices), MAX_INSTANCES):
            instance = t.substitute(clause, dict(zip(names, values, strict=True)))
            calls = (each for each in applications(instance) if each[0] in called)
            if wide or all(each in present for each in calls):
                yield instance, values


def _values(
    variable: t.Variable,
    clause: Formula,
    present: Iterable[tuple[str, tuple[Expr, ...]]],
    integers: Set[str],
) -> list[Expr]:
    found = [
        cancel(value - offset(pattern)[1])
        for name, patterns in applications(clause)
        for other, values in present
        if name == other
        for pattern, value in zip(patterns, values, strict=True)
        if offset(pattern)[0] == t.Var(variable.name) and value != t.INFINITY
    ]
    if not found and all(t.Var(variable.name) != node for node in t.walk(clause)):
        return [t.expression(0)]
    return [v for v in dict.fromkeys(found) if not variable.integer or t.is_integer(v, integers)]
