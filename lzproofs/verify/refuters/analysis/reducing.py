"""A claim with arrays as well is reduced to one about arrays alone, and that one is searched.

Each unknown function is given a formula, and each binder its closed form.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from math import inf
from typing import cast

from lzproofs.machine import cpu_time
from lzproofs.verify.kernel.terms import Lambda, instantiate
from lzproofs.verify.kernel.theorems import Refused, Theorem, require
from lzproofs.verify.kernel.verdicts import Meaning, meaning
from lzproofs.verify.language import Statement
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.solver.session import OutOfTime, Session
from lzproofs.verify.provers.structured.analysis import goals, remainders, values
from lzproofs.verify.provers.structured.knowledge import Run
from lzproofs.verify.refuters.analysis.cloud import Cloud, exactly
from lzproofs.verify.refuters.analysis.confirming import strict, written
from lzproofs.verify.refuters.analysis.unknowns import PLAIN, chosen, coordinates
from lzproofs.verify.refuters.found import Found
from lzproofs.verify.refuters.structured import search
from lzproofs.verify.theories.calculus import write_out

FUNCTIONS, LEAST_SECONDS = 8, 0.5


@lru_cache(maxsize=4)
def _scope(statement: Statement) -> Scope:
    """It keeps the closed forms that were proved, from one call to the next."""
    session = Session(inf, {}, {each.name: each for each in statement.sequences if not each.reals})
    session.theorems["run"] = Run(inf, whole=(statement, inf))
    goals.memory(scope := Scope.empty(session), "claims")[statement.claim] = None
    return scope


def _choices(statement: Statement) -> Iterator[tuple[tuple[Lambda, ...], list[Formula]]]:
    """Simple functions of different shapes, with the hypotheses that take the place of theirs."""
    unknowns = {each.name: each for each in statement.sequences if each.reals}
    own = [
        h
        for h in statement.hypotheses
        if any(getattr(e, "name", "") in unknowns for e in t.walk(h))
    ]
    own = [each for each in own if not remainders.has_arrays(each)]
    others = [each for each in statement.hypotheses if each not in own]
    if not unknowns:
        yield (), others
        return
    shared = t.free_variables(t.And(tuple(own)))
    bounds = [
        each
        for each in others
        if t.free_variables(each) <= shared and not remainders.has_arrays(each)
    ]
    names = [each for f in unknowns.values() for each in coordinates(f)]
    cloud = Cloud(names, statement.integers, unknowns, [*own, *bounds], 600)
    points = [exactly(cloud.points, k) for k in range(len(cloud.points[""]))]
    points.sort(
        key=lambda point: sum(
            x != PLAIN.get(name.partition(".")[2], 1)
            for name, x in point.items()
            if "shape" not in name
        )
    )
    kinds: dict[tuple, dict] = {}
    for point in points:
        if all(point[f"{f}.a"] for f in unknowns):
            kinds.setdefault(
                tuple((point[f"{f}.shape"], point[f"{f}.a"] > 0) for f in unknowns), point
            )
    for _, point in sorted(kinds.items())[:FUNCTIONS]:
        fixed = [compare(t.Var(each), "==", point[each]) for each in sorted(shared)]
        yield tuple(chosen(each, point) for each in unknowns.values()), [*others, *fixed]


def _closed(scope: Scope, formula: t.N) -> t.N:
    if not isinstance(formula, Expr):
        return (
            formula
            if isinstance(formula, t.ForAll)
            else t.rebuild(formula, partial(_closed, scope))
        )
    with suppress(goals.Undecided):
        return cast(t.N, infer.sides(values.evaluated(scope, formula))[1])
    return formula


def find(statement: Statement, meant: Meaning, obligation: str, deadline: float) -> Found | None:
    require(
        not statement.definitions and deadline - cpu_time() > LEAST_SECONDS / 10,
        "it is not reduced",
    )
    scope, choices = _scope(statement), list(_choices(statement))
    require(
        obligation == "fails" or choices[:1] != [((), list(statement.hypotheses))],
        "the hypotheses are plain",
    )
    sequences = tuple(each for each in statement.sequences if not each.reals)
    for done, (functions, hypotheses) in enumerate(choices):
        scope.session.deadline = deadline
        claim, *given = (
            instantiate(e, {}, map(strict, functions)) for e in (statement.claim, *hypotheses)
        )
        if obligation == "fails" and goals.is_analytic(claim):
            inside = scope.over(*meant.variables).given(*given)
            claim = goals.in_rounds(scope, partial(_closed, inside, claim))
            require(not goals.is_analytic(claim), "a binder has no closed form")
        plain = replace(
            statement, claim=claim, hypotheses=tuple(given), sequences=sequences, written=None
        )
        end = cpu_time() + (deadline - cpu_time()) / (len(choices) - done)
        if found := search.find(plain, meaning(plain), obligation, end):
            scope.session.deadline = max(deadline, cpu_time() + 4 * LEAST_SECONDS)
            scope.session.theorems["run"].whole = None  # At this point, samples tell nothing.
            with suppress(Refused, OutOfTime):
                return _carried_back(scope, meant, found, functions)
    return None


def _carried_back(
    scope: Scope, meant: Meaning, found: Found, functions: tuple[Lambda, ...]
) -> Found:
    """The same point serves the original statement."""
    step = write_out(meant.obligation(found.obligation), tuple(map(strict, functions)))
    *sorts, goal = t.conjuncts(cast(t.Implies, cast(t.And, step.conclusion).parts[0]).conclusion)
    every = cast(t.ForAll, cast(t.Not, goal).part)

    def there(inner: Scope, *point: Expr) -> Theorem:
        names = (each.name for each in every.variables)
        body = t.substitute(cast(t.Not, every.body).part, dict(zip(names, point, strict=True)))
        return inner.witness(goal, point, goals.in_rounds(inner, partial(goals.show, inner, body)))

    exists = infer.tautology(t.conjuncts(found.theorem.conclusion)[-1], found.theorem)
    known = scope.knowing(found.theorem)
    parts = [*(goals.show(known, each) for each in sorts), scope.choose(exists, there)]
    theorem = infer.tautology(meant.obligation(found.obligation), step, *parts)
    theorem = infer.cut(
        theorem, [infer.tautology(e, found.theorem) for e in sorts if e in theorem.assumptions]
    )
    witnesses = (*found.witnesses, *map(strict, functions))
    return replace(
        found,
        theorem=theorem,
        witnesses=witnesses,
        values=found.values | dict(map(written, functions)),
    )
