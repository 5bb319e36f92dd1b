"""The parser and the steps `compute` and `average`, against the oracle at a point."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from random import Random
from typing import Any

from fuzzing.typed.arithmetic import Unclear, Undefined
from fuzzing.typed.chance import LAW, MASS, Judge
from fuzzing.typed.claims import Case, case
from fuzzing.typed.forms import Array, Mdp, array
from fuzzing.typed.points import PERIOD, TIMES, Periodic, Written, sample
from fuzzing.typed.syntax import read, read_where
from fuzzing.typed.terms import Grammar
from lzproofs.verify.kernel.functions import whole
from lzproofs.verify.kernel.terms import Lambda, defined
from lzproofs.verify.kernel.theorems import Refused, require
from lzproofs.verify.kernel.verdicts import meaning
from lzproofs.verify.language import Statement, parse
from lzproofs.verify.language import tree as t
from lzproofs.verify.provers.derivation.inference import spending
from lzproofs.verify.theories.computing import compute
from lzproofs.verify.theories.laws import DRAWS, average, by_cases

POINTS, MAX_OUTCOMES, SECONDS, NEAR = 3, 12, 0.3, Fraction(1, 10**4)
LAWFUL = ("independent(X, Y)", "independent(X, Y); W ~ Binomial(2, g); independent(W, Y)")
I, OMEGA = t.Var("i"), t.Var("ω")


def probe(grammar: Grammar, depth: int) -> Case:
    """A formula, or that a term lies between `low` and `high`, which are chosen at each point."""
    if "X" in grammar.special and grammar.random.random() < 0.1:
        return case("0 <= 1", grammar.random.choice(LAWFUL))
    if grammar.random.random() < 0.2:
        shapes = ("{F}", "{F}", "{F} implies {F}", "{F*} for some @: int in [{K}, {K}]")
        return case(grammar.filled(grammar.random.choice(shapes), depth + 1))
    return case(f"low <= ({grammar.term('R', depth)}) <= high", "low, high: real")


def faults(case: Case, random: Random, counts: Counter[str]) -> Iterator[str]:
    claim, where = read(case.claim), read_where(list(case.where))
    statement = parse(case.claim, list(case.where))
    for _ in range(POINTS):
        try:
            points = (sample(where, random) for _ in range(100))
            point = next(each for each in points if len(each.get(LAW, ())) <= MAX_OUTCOMES)
            judge = Judge(where, point)
            with suppress(Undefined):
                if "low" in point:
                    point |= _around(judge.of(claim[2][1], {}), random)
            expected = judge.verdict(claim)
            if assumed := bool(where.hypotheses):  # They are what is tested.
                expected = expected.replace("outside", "false")
            if expected not in ("true", "false", "undefined"):
                raise Unclear
            with spending(seconds=SECONDS):
                found = _status(statement, point, assumed)
        except (Unclear, OverflowError, Refused) as error:
            counts[f"points: {'refused' if type(error) is Refused else 'unclear'}"] += 1
            continue
        counts[f"points: {expected}"] += 1
        if found != expected:
            yield f"computed as {found}, but it is {expected} at {point}"


def _around(value: Any, random: Random) -> dict[str, Fraction]:
    """Mostly the value itself, if it is a plain fraction, or else a narrow interval around it."""
    centre = Fraction(value).limit_denominator(10**9)
    width = 0 if centre == value and type(value) is Fraction else NEAR * (1 + abs(centre))
    centre += (random.random() < 0.15) * (2 * width + NEAR)
    return {"low": centre - width, "high": centre + width}


def _status(statement: Statement, point: dict, assumed: bool) -> str:
    meant = meaning(statement)
    values = {x.name: term(point[x.name]) for x in meant.variables if x.name != "ℙ"}
    functions = (*meant.definitions, *_witnesses(statement, point))
    formula = t.all_of(meant.hypotheses) if assumed else meant.claim
    formula = t.substitute(formula, values | {"ℙ": DRAWS})
    posed, shown = defined(formula), []
    answers = {"true": (posed, formula), "false": (posed, t.Not(formula))}
    for answer, parts in (answers | {"undefined": (t.Not(posed),)}).items():
        with suppress(Refused):
            goal, computed = t.all_of(parts), formula
            if LAW in point:
                goal = computed = average(goal, TIMES[-1], functions).conclusion.premise
            found = compute(computed, (), functions).conclusion
            shown += [answer] * (set(t.conjuncts(goal)) <= set(t.conjuncts(found)))
    require(shown, "it is not settled")
    return " and ".join(shown)


def term(value: Any) -> t.Expr:
    if isinstance(value, Mdp):
        pairs = zip(value.transition, value.reward, strict=True)
        value = array([[[*p, r] for p, r in zip(*each, strict=True)] for each in pairs])
    if not isinstance(value, Array):
        return t.expression(value)
    return t.Binder("vec", by_cases(I, list(map(term, value))), "i", (term(len(value)),), t.TRUE)


def _witnesses(statement: Statement, point: dict) -> Iterator[Lambda]:
    """All the random terms are read from one draw, which picks the outcome."""
    outcomes, sorts = point.get(LAW, []), dict(statement.sorts)
    masses = (x for place, each in enumerate(outcomes, 1) for x in (place, each[MASS]))
    row = t.Apply("draw", (t.Apply("table", tuple(map(term, masses))), term(0), term(0), OMEGA))

    def column(name: str, *indices: int) -> t.Expr:
        return by_cases(row, [term(each[name, *indices]) for each in outcomes])

    def given(label: t.Expr) -> t.Expr:
        return t.Binder("given", label, OMEGA.name, (label,), t.TRUE)

    for each in statement.sequences:
        name, sort = each.name, sorts.get(each.name)
        if isinstance(point.get(name), Periodic):
            place = I - PERIOD * t.op("floor", I / PERIOD) + 1
            body = by_cases(place, list(map(term, point[name])))
            yield Lambda(name, ("i",), t.If(whole(I), body, t.UNDEFINED))
        elif isinstance(point.get(name), Written):
            yield Lambda(name, ("x",), parse(f"{point[name]} == x", ["x: real"]).claim.left)
        elif sort and sort.name in ("given", "others"):
            terms = list(sort.arguments[sort.name == "others" :])
            label = sum((x * 1009**place for place, x in enumerate(terms)), term(0))
            yield Lambda(name, (OMEGA.name,), given(label))
        elif sort and each.arity == 1:
            yield Lambda(name, (OMEGA.name,), column(name))
        elif sort:
            terms = [column(name, time) for time in TIMES]
            terms = list(map(given, terms)) if sort.name == "filtration" else terms
            yield Lambda(
                name, ("i", OMEGA.name), t.If(whole(I), by_cases(I + 1, terms), t.UNDEFINED)
            )
