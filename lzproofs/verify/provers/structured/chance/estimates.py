"""Replacing the means in a term by what the hypotheses say of them. The result is only a guess."""

from collections.abc import Iterator
from typing import cast

from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr
from lzproofs.verify.provers.structured.chance import conditioning, named
from lzproofs.verify.provers.structured.chance.ranges import is_nonnegative
from lzproofs.verify.provers.structured.chance.terms import (
    affine,
    integrand,
    is_mean,
    mean,
    moved,
    random_calls,
)
from lzproofs.verify.provers.structured.knowledge import NEAR, Knowledge
from lzproofs.verify.provers.structured.leads import HornClause
from lzproofs.verify.provers.structured.matching import matches, split
from lzproofs.verify.provers.structured.normal_forms import gap_of, normal, outermost

MAX_STEPS = 5


def about(known: Knowledge, term: Expr, law: Expr) -> Iterator[tuple[HornClause, dict[str, Expr]]]:
    """The clauses on means of the term's variables under this law, with their indices."""
    for clause in known.clauses:
        means = filter(is_mean, outermost(clause.conclusion))
        pairs = ((x, each.args[0]) for each in means for x in random_calls(integrand(each)))
        wanted = [t.Apply("", (call, law)) for call in random_calls(term)]
        found = (
            binding
            for pair in pairs
            for each in wanted
            if pair[0].name == each.args[0].name  # type: ignore[attr-defined]
            for binding in matches(t.Apply("", pair), each, clause.names, {})
        )
        if isinstance(clause.conclusion, t.Compare) and (binding := next(found, None)) is not None:
            yield clause, split(binding)[0]


def informed(known: Knowledge, term: Expr, law: Expr) -> Knowledge:
    """With the instances of the hypotheses that speak of the first two moments of this term."""
    found = [x.at(values) for x, values in about(known, term, law) if values.keys() == x.names]
    for body in (y for x in random_calls(term) for y in (x, x**2)):
        for each in conditioning.in_law(known, body, law):
            twin = cast(t.Binder, cast(t.Compare, each.formula).right)
            found += [each, *informed(known, integrand(twin), *twin.args).leads[len(known.leads) :]]
    return known.knowing(*found)


def estimate(known: Knowledge, term: Expr) -> Expr:
    """An upper bound, with as few means as may be."""
    done: set[Expr] = set()
    for _ in range(MAX_STEPS):
        term = normal(term)
        means = [each for each in outermost(term) if is_mean(each) and each not in done]
        if not means:
            break
        done.add(last := max(means, key=lambda each: len(list(t.walk(each)))))
        for value in _values(known, term, last):
            if done.isdisjoint(outermost(normal(value))):
                term = moved(term, last, value)
                break
    return normal(term)


def _values(known: Knowledge, term: Expr, average: t.Binder) -> Iterator[Expr]:
    body, (law,) = integrand(average), average.args
    if found := conditioning.origin(known, law):
        yield mean(conditioning.frozen(known, body, *found[:2]), law)
    for clause, values in about(known, body, law):
        if values.keys() == clause.names and isinstance(fact := clause.conclusion, t.Compare):
            line = affine(t.substitute(gap_of(fact), values), average)
            if line and isinstance(slope := line[0], t.Num) and slope.value:
                weight = affine(term, average)
                rises = weight and is_nonnegative(known, -slope * weight[0])
                if fact.relation == "==" or (rises and fact.relation != "!="):
                    yield -line[1] / slope
    for each in (*named.of_mean(known, body, law, NEAR), *conditioning.in_law(known, body, law)):
        if isinstance(each.formula, t.Compare):
            yield each.formula.right
