"""Points for the oracle: drawn at random, or read from a counterexample's JSON."""

import re
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import accumulate, pairwise, product
from math import prod
from random import Random
from typing import Any

from fuzzing.typed import numerical, values
from fuzzing.typed.arithmetic import ONE, ZERO, Unclear, Undefined
from fuzzing.typed.chance import LAW, MASS, RANDOM, Judge
from fuzzing.typed.forms import Mdp, array
from fuzzing.typed.oracle import Oracle, Scope
from fuzzing.typed.syntax import Tree, Where, names, read

PERIOD, TIMES = 5, range(4)  # of a sequence of numbers or arrays; the terms of a random one
FUNCTIONS = """x; -x; 2*x + 1; 1; 0; abs(x); x^2; -x^2; max(x, 0) + 1; min(x, 1); 1 - abs(x - 1/2)
abs(x - 1) - x/2; x^3; 1/(1 + x^2); exp(-x^2); -exp(-x^2)/2; max(1 - abs(x), 0); x/(1 + x^2)^2"""
Law = dict[Any, Fraction]


class Periodic(list):
    def __call__(self, *indices: Fraction) -> Any:
        return self[int(sum(i * 2**place for place, i in enumerate(indices))) % PERIOD]


class Written(str):
    """A function, as its formula in x."""

    def __call__(self, x: Fraction) -> Any:
        return Oracle(Where(), {}).of(read(self), {"x": x})


def sample(where: Where, random: Random) -> Scope:
    """A point of the declared types, which may fail the hypotheses. Raises `Unclear` for none."""
    judge = Judge(where, point := {})
    try:
        for name, (count, kind) in where.declared.items():
            draw = partial(values.draw, kind, judge, {}, random)
            if kind.word == "function":
                point[name] = Written(random.choice(re.split("[;\n]", FUNCTIONS)))
            elif kind.word not in RANDOM and name not in where.definitions:
                point[name] = Periodic(draw() for _ in range(PERIOD)) if count else draw()
        if any(kind.word in RANDOM for _, kind in where.declared.values()):
            point[LAW] = _joint_law(judge, random)
    except Undefined:
        raise Unclear from None
    return point


def _joint_law(judge: Judge, random: Random) -> list[dict]:
    """Terms that share a source are coupled by its quantiles, and the sources are independent."""
    words = frozenset().union(*map(names, judge.where.hypotheses))
    laws = dict(_marginals(judge, random, "iid" in words))
    apart = random.random() < (0.85 if words & {"independent", "iid"} else 0.4)
    sources: dict[Any, dict[tuple, Law]] = {}
    for place, (key, law) in enumerate(laws.items()):
        source = (place if len(laws) < 6 else key[1:]) if apart else random.randrange(2)
        sources.setdefault(source, {})[key] = law
    outcomes = _product([_coupled(each, random) for each in sources.values()])
    for name, (count, kind) in judge.where.declared.items():
        for time in TIMES if kind.word in ("filtration", "conditioning") else ():
            known = [key for key in laws if key[1:] and key[1] <= time] or list(laws)[:1]
            labels = [tuple(map(each.get, known)) for each in outcomes]
            for outcome, label in zip(outcomes, labels, strict=True):
                timed = count or kind.word == "filtration"
                outcome[(name, time)[: 1 + timed]] = ONE * labels.index(label)
    return outcomes


def _marginals(judge: Judge, random: Random, same: bool) -> Any:
    stated = [each[1] if each[0] == "all" else each for each in judge.where.hypotheses]
    follows = {each[1][1]: each[1:] for each in stated if each[0] == "follows"}
    centred = random.random() < 0.4
    for name, (count, kind) in judge.where.declared.items():
        law: Any = None
        for indices in product(TIMES, repeat=count) if kind.word == "random" else ():
            if name in follows:
                member, (_, word, *args) = follows[name]
                scope = {x[1]: ONE * i for x, i in zip(member[2:], indices, strict=True)}
                law = {ZERO: ONE}
                with suppress(Undefined):
                    law = numerical.named(word, *(judge.of(each, scope) for each in args))
            elif not (same and law):
                law = _table(values.numbers(kind, judge, {}), 2 + (not count), centred, random)
            if name not in judge.where.definitions:
                yield (name, *indices), law if isinstance(law, dict) else {law: ONE}


def _table(numbers: list[Fraction], size: int, centred: bool, random: Random) -> Law:
    weights = {random.choice(numbers): random.choice((1, 1, 2, 7)) * ONE for _ in range(size)}
    if centred and min(numbers) < 0 < max(numbers):
        low, high = (random.choice([x for x in numbers if x * side > 0]) for side in (-1, 1))
        weights = {low: high, high: -low}
    return {x: weight / sum(weights.values()) for x, weight in weights.items()}


def _coupled(laws: dict[tuple, Law], random: Random) -> list[dict]:
    orders = {key: random.sample(list(law), len(law)) for key, law in laws.items()}
    levels = {key: list(accumulate(map(laws[key].get, order))) for key, order in orders.items()}
    return [
        {MASS: high - low} | {key: orders[key][sum(x <= low for x in levels[key])] for key in laws}
        for low, high in pairwise(sorted({ZERO}.union(*levels.values())))
    ]


def _product(tables: list[list[dict]]) -> list[dict]:
    if prod(map(len, tables)) > 1100:
        raise Unclear
    return [
        {key: x for row in rows for key, x in row.items()}
        | {MASS: prod((row[MASS] for row in rows), start=ONE)}
        for rows in product(*tables)
    ]


def from_json(where: Where, shown: dict[str, Any], scope: Scope) -> Scope:
    """The point of a counterexample. `scope` has the variable of its path, if it is one."""
    judge, tables = Judge(where, point := {}), list[list[dict]]()
    cases: dict[str, list[tuple[Tree, Any]]] = {}

    def value(text: Any, at: Scope) -> Any:
        if isinstance(text, dict):
            return Mdp(value(text["transition"], at), value(text["reward"], at))
        if isinstance(text, list):
            return array([value(each, at) for each in text])
        return judge.of(read(text), at)

    def member(name: str, *indices: Fraction) -> Any:
        for head, text in cases[name]:
            patterns = zip(head[1][2:] if head[0] == "all" else head[2:], indices, strict=True)
            at = {x[1] if x[0] == "name" else x: i for x, i in patterns}
            fits = all(isinstance(x, str) or judge.of(x, {}) == i for x, i in at.items())
            if fits and (head[0] != "all" or judge.of(head[3], at)):
                return value(text, at)
        raise Unclear

    for title, text in shown.items():
        if title.startswith("law"):
            tables.append(_rows(text, judge, value))
            continue
        for head in _heads(title):
            name = head[1][1] if head[0] == "all" else head[1]
            if judge.kind(name) == "random" and isinstance(text, list):
                rows = [(value(x["value"], {}), value(x["probability"], {})) for x in text]
                tables.append([{judge.key(head, {}): x, MASS: p} for x, p in rows])
            elif judge.kind(name) == "random":
                tables.append(_named_rows(judge.key(head, {}), read(text), judge))
            elif head[0] == "name":
                point[name] = value(text, scope)
            else:
                cases.setdefault(name, []).append((head, text))
                point[name] = partial(member, name)
    if tables:
        point[LAW] = _product(tables)
    return point


def _heads(title: str) -> list[Tree]:
    if run := re.fullmatch(r"(\w+)\((-?\d+)\), \.\.\., \w+\((-?\d+)\)", title):
        return [read(f"{run[1]}({i})") for i in range(int(run[2]), int(run[3]) + 1)]
    return [read(title)] if " for " in title else list(read(f"[{title}]")[1:])


def _rows(shown: list[dict], judge: Judge, value: Callable) -> list[dict]:
    rows = [dict[tuple, Any]() for _ in shown]
    for title in shown[0]:
        column, key = [row[title] for row in shown], judge.key(read(title), {})
        atoms = judge.kind(key[0]) == "filtration"
        for row, text in zip(rows, column, strict=True):
            row[key] = ONE * column.index(text) if atoms else value(text, {})
    return rows


def _named_rows(key: tuple, law: Tree, judge: Judge) -> list[dict]:
    if law[0] != "call" or law[1] not in (
        *numerical.LAWS,
        *numerical.GAMMAS,
        "Bernoulli",
        "Binomial",
    ):
        raise Unclear  # It is a function of another variable.
    found = numerical.named(law[1], *(judge.of(each, {}) for each in law[2:]))
    masses = found if isinstance(found, dict) else {found: ONE}
    return [{key: x, MASS: p} for x, p in masses.items()]
