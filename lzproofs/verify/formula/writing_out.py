"""A claim on sequences at small lengths: with n fixed, its sums are written out term by term."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from itertools import chain, islice, product
from typing import TypeGuard, cast

from lzproofs.verify.evaluation import Point, Undefined, Unsettled, exact_value, holds_at
from lzproofs.verify.formula.constant import with_value
from lzproofs.verify.language import Statement
from lzproofs.verify.language import tree as t
from lzproofs.verify.refuters import PointSearch
from lzproofs.verify.refuters.sampling import simple_points
from lzproofs.verify.refuters.space import as_trees

MAX_TERMS = 300  # of a sum that is written out, with those nested in it
MAX_ENTRIES, FEW_ENTRIES = 30, 4  # of one sequence, that vary on their own
MAX_INSTANCES = 150  # of one quantified hypothesis
SIMPLE_POINTS = 400
LONGEST_NUMBER = 10**30  # that stands in for its formula


def written_out(node: t.N, terms: int = MAX_TERMS) -> t.N:
    """An equal tree, defined at the same points, with short sums and constant cases spelled out."""
    result: t.Node
    if isinstance(node, t.Big):
        low, high = written_out(node.low), written_out(node.high)
        result = replace(node, low=low, high=high)
        if isinstance(low, t.Num) and isinstance(high, t.Num) and high.value - low.value < terms:
            indices = range(int(low.value), int(high.value) + 1)
            bodies = (t.substitute(node.body, {node.index: index}) for index in indices)
            result = _joined(node.kind, [written_out(b, terms // len(indices)) for b in bodies])
        return cast(t.N, result)
    result = t.rebuild(node, lambda child: written_out(child, terms))
    with suppress(Undefined, Unsettled):
        match result:
            case t.Op(_, args) if all(isinstance(arg, t.Num) for arg in args):
                value = exact_value(result, {})
                short = max(abs(value.numerator), value.denominator) < LONGEST_NUMBER
                result = t.Num(value) if short else result
            case t.If(test, then, otherwise) if (truth := _truth(test)) is not None:
                result = then if truth else otherwise
            case t.Implies(test, conclusion) if (truth := _truth(test)) is not None:
                result = conclusion if truth else t.TRUE
    return cast(t.N, result)


def _truth(test: t.Formula) -> bool | None:
    return None if t.free_variables(test) else holds_at(test, {})


def _joined(kind: str, terms: list[t.Expr]) -> t.Expr:
    if len(terms) > 8:  # in halves, so that the tree stays shallow
        terms = [_joined(kind, terms[: len(terms) // 2]), _joined(kind, terms[len(terms) // 2 :])]
    if not terms:
        return t.expression(int(kind == "prod"))
    return reduce(lambda a, b: a + b if kind == "sum" else a * b, terms)


def instances(hypothesis: t.Formula, indices: list[int]) -> Iterator[t.Formula]:
    """The hypothesis written out; if it is quantified, at the first of these indices."""
    if not isinstance(hypothesis, t.ForAll):
        yield from t.conjuncts(written_out(hypothesis))
        return
    names = [variable.name for variable in hypothesis.variables]
    few = indices[: round(MAX_INSTANCES ** (1 / len(names)))]
    for values in product(few, repeat=len(names)):
        body = t.substitute(hypothesis.body, dict(zip(names, values, strict=True)))
        yield from t.conjuncts(written_out(body))


def lengths(statement: Statement) -> PointSearch:
    """The integers that say which terms the statement is about, with their hypotheses."""
    places: list[t.Node] = []
    bodies = (each.body for each in statement.definitions)
    for root in (statement.claim, *statement.hypotheses, *bodies):
        for node in t.walk(root):
            places += [node.low, node.high] if isinstance(node, t.Big) else []
            places += [node] if isinstance(node, t.Call | t.ForAll) else []
    names = statement.integers & set().union(*map(t.free_variables, places))
    plain = tuple(
        each
        for each in statement.hypotheses
        if t.free_variables(each) <= names
        and not any(isinstance(node, t.Call | t.ForAll) for node in t.walk(each))
    )
    variables = tuple(each for each in statement.variables if each.name in names)
    return PointSearch(Statement(t.TRUE, variables, plain))


def small_values(search: PointSearch) -> Iterator[Point]:
    """Distinct points that meet the hypotheses, the simplest first."""
    seen: list[Point] = []
    for point in islice(simple_points(search.space), SIMPLE_POINTS):
        with suppress(ArithmeticError):
            if point is not None and point not in seen and search.probe.meets_hypotheses(point):
                seen.append(point)
                yield point


def at_lengths(statement: Statement, point: Point) -> Statement:
    for name, value in as_trees(point).items():
        statement = with_value(statement, name, value)
    return statement


def entries(statement: Statement) -> tuple[list[t.Call], bool]:
    """The terms that the claim names, and those that hypotheses tie to them; and if that is all.

    Of a sequence that has too many, only the first few are given.
    """

    def calls(*formulas: t.Formula) -> list[t.Call]:
        return [node for each in formulas for node in t.walk(each) if _is_entry(node)]

    plain = (h for h in statement.hypotheses if not isinstance(h, t.ForAll))
    found = calls(claim := written_out(statement.claim), *map(written_out, plain))
    named = indices_of(found) or [1]
    first = 0 if statement.definitions else min(named)  # A recursion reads the terms below too.
    between = range(first, min(max(named) + 1, first + MAX_ENTRIES))
    for each in statement.sequences:
        if each.arity == 1 or statement.definitions:
            places = islice(product(map(t.expression, between), repeat=each.arity), MAX_ENTRIES)
            found += [t.Call(each.name, place) for place in places]
    for hypothesis in statement.hypotheses:
        found += calls(*instances(hypothesis, named))
    groups = [[c for c in dict.fromkeys(found) if c.name == s.name] for s in statement.sequences]
    kept = [group if len(group) <= MAX_ENTRIES else group[:FEW_ENTRIES] for group in groups]
    ranges = (node for node in t.walk(claim) if isinstance(node, t.Big) and node.high != t.INFINITY)
    return list(chain(*kept)), kept == groups and not any(ranges)


def indices_of(calls: list[t.Call]) -> list[int]:
    numbers = (arg for call in calls for arg in call.args if isinstance(arg, t.Num))
    return list(dict.fromkeys(int(number.value) for number in numbers))


def _is_entry(node: t.Node) -> TypeGuard[t.Call]:
    return isinstance(node, t.Call) and all(
        isinstance(arg, t.Num) and arg.value.denominator == 1 for arg in node.args
    )
