"""The means of functions of a variable whose law has a name."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import cast

from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, compare
from lzproofs.verify.provers.structured import scalars
from lzproofs.verify.provers.structured.chance.ranges import is_nonnegative
from lzproofs.verify.provers.structured.chance.terms import (
    W,
    affine,
    inferred,
    integrand,
    is_mean,
    is_random,
    lead,
    mean,
    moved,
    over,
    sole_variable,
    stated,
)
from lzproofs.verify.provers.structured.citations import citable
from lzproofs.verify.provers.structured.knowledge import FAR, NEAR, UTMOST, Knowledge
from lzproofs.verify.provers.structured.leads import Lead
from lzproofs.verify.provers.structured.normal_forms import heads, monomials, normal, outermost
from lzproofs.verify.provers.structured.question import Question
from lzproofs.verify.theories.polynomials import is_indicator

PARAMETERS = {
    "Binomial": "np",
    "Poisson": "m",
    "Geometric": "p",
    "Uniform": "ab",
    "Normal": "mv",
    "Gamma": "ar",
    "Beta": "ab",
}
"""As the axioms name them."""


def law_of(known: Knowledge, variable: Expr, law: Expr) -> tuple[str, dict[str, Expr]] | None:
    """The name with which its rows begin, and the values of their variables."""
    for _, _, _, named in stated(known, over("law", variable, law)):
        if isinstance(named, t.Apply) and named.name in PARAMETERS:
            values = dict(zip(PARAMETERS[named.name], named.args, strict=True))
            return named.name.lower(), values | {"X": variable}
    return None


def values(question: Question, terms: list[Expr]) -> Iterator[Lead]:
    for term in filter(is_mean, terms):
        yield from of_mean(question.known, integrand(term), term.args[0], question.depth)


def ways_to_integrate(known: Knowledge, term: Expr, law: Expr) -> Iterator[partial[Theorem]]:
    return (partial(each.prove, known, NEAR) for each in of_mean(known, term, law, FAR))


def of_mean(known: Knowledge, body: Expr, law: Expr, depth: int) -> Iterator[Lead]:
    if not ((x := sole_variable(body)) and (found := law_of(known, x, law))):
        return
    name, given = found

    def table(**more: Expr) -> Iterator[Lead]:
        """Its entries one by one, each with its own conditions."""
        idle = dict.fromkeys({"s", "x"} & citable(f"{name}-table").unknowns, 0)
        for clause in lead(f"{name}-table", law, **(idle | given | more)).clauses:
            if isinstance(clause.conclusion, t.Compare):
                yield clause.at({})

    def entries(wanted: Expr, **more: Expr) -> list[Lead]:
        return [y for y in table(**more) if is_mean(z := _sides(y)[0]) and integrand(z) == wanted]

    match body:
        case _ if plain := entries(body):
            yield from plain
            return
        case t.Op("abs") if name == "normal" and normal(body) == normal(
            t.op("abs", x - given["m"])
        ):
            yield from _through(law, body, entries(t.op("abs", x - given["m"])))
            return
        case t.Op("exp", (power,)) if depth:
            for base in (x, *((x - given["m"]) ** 2 for _ in range(name == "normal"))):
                if (line := affine(power, normal(base))) and not is_random(line[0] + line[1]):
                    for each in entries(t.op("exp", line[0] * base), s=line[0]):
                        yield _shifted(law, power, line[0] * base, line[1], each)
                        return
        case t.If(t.Compare(">", gap, t.Num(0))) if depth and is_indicator(body):
            if line := affine(gap, x):
                rises, point = is_nonnegative(known, line[0]), normal(-line[1] / line[0])
                event = t.If(compare(x, ">" if rises else "<", point), body.then, body.otherwise)
                tail = entries(event, x=point)
                beyond = (point - given.get("m", 0)) * (-1 if rises else 1)
                if name == "normal" and is_nonnegative(known, beyond):  # It is most of the mass.
                    sides = lead("normal-sides", law, x=point, **given).clauses
                    tail = [sides[rises].at({})]
                if tail:
                    yield from _through(law, body, tail)
                    return
    if depth and (
        body == normal(body) or (depth > 1 and name == "binomial" and _is_intricate(body))
    ):
        yield from _by_definition(known, name, given, body, law, depth)


def _through(law: Expr, body: Expr, entries: list[Lead]) -> Iterator[Lead]:
    """An entry of the table, for an integrand that equals its own."""
    for entry in entries:
        left, right = _sides(entry)
        link = lead("mean-equal", law, X=body, Y=integrand(cast(t.Binder, left)))
        yield _chained(entry, link, mean(body, law), right)


def _sides(equation: Lead) -> tuple[Expr, Expr]:
    formula = cast(t.Compare, equation.formula)
    return formula.left, formula.right


def _shifted(law: Expr, power: Expr, linear: Expr, shift: Expr, entry: Lead) -> Lead:
    link = lead("generating-affine", law, X=power, Y=linear, d=shift)
    value = t.op("exp", shift) * _sides(entry)[1]
    return _chained(entry, link, mean(t.op("exp", power), law), value)


def _chained(entry: Lead, link: Lead, term: Expr, value: Expr) -> Lead:
    formula = compare(term, "==", value)

    def prove(known: Knowledge, depth: int) -> Theorem:
        first = entry.prove(known, max(depth, NEAR))
        second = link.prove(known.knowing(first), max(depth, NEAR))
        return inferred(formula, first, second)

    return Lead(formula, prove)


def _by_definition(
    known: Knowledge, name: str, given: dict[str, Expr], body: Expr, law: Expr, depth: int
) -> Iterator[Lead]:
    """As a sum or an integral. A function of a coin is an affine one."""
    x, values = given["X"], dict(given)
    if name == "binomial" and given["n"] == t.expression(1):
        low, high = (moved(body, x, t.expression(k)) for k in (0, 1))
        yield lead("coin-mean", law, X=x, Z=body, p=given["p"], u=low, v=high)
    elif depth > 1 and name != "beta" and (name != "gamma" or values.pop("a") == t.expression(1)):
        row = "exponential-law" if name == "gamma" else f"{name}-law"
        yield lead(row, law, Z=body, g=moved(body, x, W), **values)


def by_values(question: Question) -> Theorem | None:
    """The closer that puts each mean's value in its place, and proves what is then left."""
    known, used = question.known, list[Lead]()
    means = filter(is_mean, outermost(question.goal))
    direct = all(any(of_mean(known, integrand(x), x.args[0], FAR)) for x in means)
    for term in filter(
        is_mean, outermost(goal := question.goal if direct else normal(question.goal))
    ):
        if not (found := next(of_mean(known, integrand(term), term.args[0], FAR), None)):
            return None
        goal, used = moved(goal, term, _sides(found)[1]), [*used, found]
    if not used:
        return None
    if any(isinstance(each, t.Big) for each in outermost(goal)) and heads(goal) <= scalars.PLAIN:
        plain: list[t.Formula] = [
            x for x in known.stated if isinstance(x, t.Compare) and not outermost(x)
        ]
        general = scalars.proved(known.run, plain, goal, scalars.DEPTHS[UTMOST])
        simpler = known.detach(general, NEAR)
    else:
        simpler = known.search(goal, question.depth)
    facts = [simpler, *(each.prove(known, FAR) for each in used)]
    with suppress(Refused):
        return inferred(question.goal, *facts)
    return question.concluded_from(facts, alone=True)


def _is_intricate(body: Expr) -> bool:
    """Whether its normal form is one term that the table does not have."""
    return len(list(monomials(normal(body)))) == 1 and not heads(body) & {"exp", "^"}
