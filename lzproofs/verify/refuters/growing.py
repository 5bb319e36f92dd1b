"""The search for a path along which a ratio grows without bound.

On a path, each variable is a term in one integer that tends to infinity. It stays at a simple
value, runs to an end of its range at some rate, or keeps to the edge that a hypothesis draws.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from lzproofs.verify.kernel.ring import cancel
from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.language import constant_value
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, op
from lzproofs.verify.provers.orders.paths import solved
from lzproofs.verify.refuters.magnitudes import Magnitudes, choose, depth

Path = dict[str, Expr]
Option = tuple[Expr, float]
"""A term for a variable, and how complicated it is."""

STATIONS = (7.0, 20.0, 60.0, 180.0)  # the logarithms of the parameter at which a path is looked at
STATIONS_FOR_SUMS = (3.0, 6.5, 14.0, 30.0)  # The rule for sums is rough over a longer range.
PATHS = (2000, 300, 16)  # in one round, by the nesting of sums
GROWTH, SLOWING = 0.04, 0.62  # the least last rise of the ratio's logarithm; and over the first
MAX_EDGES = 12


@dataclass(frozen=True)
class Ratio:
    """small/large, over the values of the variables that meet the conditions."""

    variables: tuple[t.Variable, ...]
    conditions: tuple[Formula, ...]
    small: Expr
    large: Expr

    @property
    def sums(self) -> int:
        """How many stand within one another."""
        return max(map(depth, (self.small, self.large, *self.conditions)))


def size_along(term: Expr, path: Path) -> float:
    """The logarithm of the term's magnitude, some way along the path."""
    there = t.substitute(term, path)
    parameter = dict.fromkeys(t.free_variables(there), (np.float64(1), np.float64(STATIONS[1])))
    return float(Magnitudes(parameter).of(there)[1])


def _rates(x: Expr, extreme: bool) -> list[Option]:
    slow = op("log", x)
    powers = [(x, 1.0), (x**2, 2.0), (x**3, 3.0), (x**4, 3.5), (x**6, 4.5)]
    found = [*powers, (2 * x, 4.0)]
    found += [(slow, 3.5), (op("exp", x), 4.0), (op("log", slow), 6.0)] * extreme
    for power, cost in powers[:3]:
        found += [(power * slow, cost + 2), (power / slow, cost + 4), (power * slow**2, cost + 4)]
        found += [(power * op("log", slow), cost + 3.5), (power * slow / 16, cost + 4)]
    return found


def limits(conditions: tuple[Formula, ...], name: str) -> tuple[Fraction | None, Fraction | None]:
    """The numbers between which the conditions put a variable."""
    ends: dict[str, list[Fraction]] = {"<": [], ">": [], "=": [], "!": []}
    for each in conditions:
        if isinstance(each, t.Compare):
            turned = each.right, t.MIRRORED[each.relation], each.left
            for left, relation, right in ((each.left, each.relation, each.right), turned):
                if left == t.Var(name) and (value := constant_value(right)) is not None:
                    ends[relation[0]].append(value)
    return max(ends[">"] + ends["="], default=None), min(ends["<"] + ends["="], default=None)


def _options(ratio: Ratio, variable: t.Variable, x: Expr) -> list[Option]:
    low, high = limits(ratio.conditions, variable.name)
    ends = [each for each in (low, high) if each is not None]
    simple = [Fraction(1), *ends, Fraction(1, 2), Fraction(2), Fraction(0), Fraction(-1)]
    simple += [sum(ends, Fraction(0)) / 2, *(each + step for each in ends for step in (1, -1))]
    own = t.all_of(c for c in ratio.conditions if t.free_variables(c) == {variable.name})
    fixed = [
        value
        for value in map(t.Num, dict.fromkeys(simple))
        if (value.value.denominator == 1 or not variable.integer)
        and Magnitudes({variable.name: Magnitudes({}).of(value)}).holds(own).all()
    ]
    found: list[Option] = [(value, -1 + 1.5 * rank) for rank, value in enumerate(fixed[:4])]
    for rate, cost in _rates(x, not ratio.sums):
        rate = _rounded(rate, "ceil", {x}) if variable.integer else rate
        found += [(rate, cost)] * (high is None) + [(-rate, cost + 1)] * (low is None)
        if not variable.integer:
            if low is not None:
                found.append((low + 1 / rate if low else 1 / rate, cost + 2 * bool(low)))
            if high is not None:
                found.append((high - 1 / rate, cost + 0.5))
            if (low is None or low < 0) and (high is None or high > 0):
                found.append((1 / rate, cost))
    return found


def _rounded(term: Expr, way: str, integers: set[Any]) -> Expr:
    return term if t.is_integer(term, integers) else op(way, term)


def _edges(ratio: Ratio) -> Iterator[tuple[str, Expr]]:
    """Terms in the other variables, at or near which a hypothesis on a variable is tight."""
    integers = {each.name for each in ratio.variables if each.integer}
    for condition in ratio.conditions:
        names = sorted(t.free_variables(condition))
        if not isinstance(condition, t.Compare) or (len(names) == 1 and _is_plain(condition)):
            continue
        for name in sorted(names, key=lambda x: t.Var(x) not in (condition.left, condition.right)):
            for side, other in (
                (condition.left, condition.right),
                (condition.right, condition.left),
            ):
                if name not in t.free_variables(other) and (edge := solved(side, name, other)):
                    if name in integers:
                        ways = (_rounded(edge, way, integers) for way in ("ceil", "floor"))
                        yield from ((name, each) for each in dict.fromkeys(ways))
                    else:
                        yield from ((name, each) for each in (edge, edge / 2, 2 * edge))


def _is_plain(condition: t.Compare) -> bool:
    return any(constant_value(each) is not None for each in (condition.left, condition.right))


class PathSearch:
    """A seeded search. A choice has an option for each variable, and then two edges or none."""

    def __init__(self, ratio: Ratio, parameter: t.Var) -> None:
        self.ratio, self.parameter, self.random = ratio, parameter, np.random.default_rng(0)
        self.names = [each.name for each in ratio.variables]
        self.options = [_options(ratio, each, parameter) for each in ratio.variables]
        self.edges = list(_edges(ratio))[:MAX_EDGES]
        edge_costs = [[0.0, *[cost] * len(self.edges)] for cost in (2.5, 4.0)]
        self.costs = [np.array(x) for x in [[c for _, c in y] for y in self.options] + edge_costs]
        self.sums = ratio.sums
        stations = np.array(STATIONS_FOR_SUMS if self.sums else STATIONS)
        self.along = Magnitudes({parameter.name: (np.ones(4), stations)})
        self.tables = [
            np.array([[part + np.zeros(4) for part in self.along.of(term)] for term, _ in each])
            for each in self.options
        ]
        self.largest = -np.inf  # the logarithm of the largest ratio that was seen
        self.given: set[tuple[int, ...]] = set()
        self.rounds, self.last = 0, np.zeros(len(self.costs), int)

    def paths(self, most: int = 3) -> Iterator[Path]:
        """Those of one more round, which is bolder than the last. The simplest come first."""
        count, self.rounds = PATHS[min(self.sums, 2)], self.rounds + 1
        odds = [np.exp(-each / (1.0 + 0.4 * min(self.rounds, 4))) for each in self.costs]
        drawn = [self.random.choice(len(each), count, p=each / each.sum()) for each in odds]
        for choice in self._growing(np.array(drawn).T)[:most]:
            for each in (self._simplified(choice), choice):
                if tuple(each) not in self.given:
                    self.given.add(tuple(each))
                    self.last = each
                    yield self._path(each)
                    break

    def still_grows(self, other: Ratio) -> bool:
        """Whether another ratio, on the same domain, seems to grow along the last path."""
        return bool(len(self._growing(self.last[None], other)))

    def _cost(self, choices: Any) -> Any:
        return sum(costs[column] for costs, column in zip(self.costs, choices.T, strict=True))

    def _simplified(self, choice: Any) -> Any:
        while True:
            places = [
                (position, option)
                for position, costs in enumerate(self.costs)
                for option in np.flatnonzero(costs < costs[choice[position]])
            ]
            places.sort(key=lambda each: self.costs[each[0]][each[1]])
            del places[PATHS[min(self.sums, 2)] :]
            simpler = np.tile(choice, (len(places), 1))
            for row, (position, option) in zip(simpler, places, strict=True):
                row[position] = option
            if not places or not len(found := self._growing(simpler)):
                return choice
            choice = found[0]

    def _growing(self, choices: Any, ratio: Ratio | None = None) -> Any:
        """The choices along which the conditions hold and the ratio seems to grow, by cost."""
        ratio = ratio or self.ratio
        columns = zip(self.names, self.tables, choices.T, strict=False)
        values = {name: (table[x, 0], table[x, 1]) for name, table, x in columns}
        for column in choices.T[-2:]:
            here = Magnitudes(values)
            for number, (name, edge) in enumerate(self.edges, 1):
                values[name] = choose((column == number)[:, None], here.of(edge), values[name])
        here, blank = Magnitudes(values), np.zeros((len(choices), 4))
        met = here.holds(t.And(ratio.conditions)) & (blank == 0)
        (above, top), (below, bottom) = map(here.of, (ratio.small, ratio.large))
        with np.errstate(all="ignore"):
            met &= (above > 0) & ~np.isnan(top + blank) & ~np.isnan(bottom)
            size = np.where(below > 0, top - bottom, np.inf) + blank
            self.largest = max(self.largest, size[met & np.isfinite(size)].max(initial=-np.inf))
            early, first, last = np.diff(size, axis=1).T
            rising = (last > GROWTH) & (last > SLOWING * first) & np.isfinite(last)
            if self.sums:  # Roundings and the rule itself make these wobble.
                rising &= (np.minimum(first, last) > 4 * GROWTH) & (early > 0)
        found = choices[met[:, 2:].all(axis=1) & (rising | (size == np.inf).all(axis=1))]
        return found[np.argsort(self._cost(found), kind="stable")]

    def _path(self, choice: Sequence[int]) -> Path:
        path = {x: y[k][0] for x, y, k in zip(self.names, self.options, choice, strict=False)}
        for name, edge in (self.edges[number - 1] for number in choice[-2:] if number):
            path[name] = t.substitute(edge, path)
            with suppress(Refused):
                path[name] = cancel(path[name])
        return path
