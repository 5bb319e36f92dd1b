"""The outcomes over which a mean is taken in floats: all of them, their counts, or a sample."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, reduce
from math import comb, prod
from typing import Any

import numpy as np

from lzproofs.machine import cpu_time
from lzproofs.verify.kernel.theorems import Refused, require
from lzproofs.verify.language import tree as t
from lzproofs.verify.refuters.laws.genes import gathered

Cell = tuple[float, float]  # the row and the column of a draw
MAX_LISTED, SAMPLES, FINE = 900, 400, 20
REACH = {"Binomial": 200, "Poisson": 120, "Geometric": 200}  # the values that are listed
FAR = 600  # and in a search for large deviations
_COUNTS = np.arange(float(FAR))[:, None]
_LOG_FACTORIALS = np.cumsum(np.log(np.maximum(_COUNTS, 1)), axis=0)


@dataclass
class Marginal:
    """A row for each value of a draw."""

    values: Any
    masses: Any
    name: str = "cells"


@dataclass
class Outcome:
    """All the outcomes of one mean, along an axis. A conditional law takes draws from `parent`."""

    axis: int
    places: dict[Cell, Any] = field(default_factory=dict)
    weights: Any = 1.0
    parent: "Outcome | None" = None
    last: float = -np.inf  # the last column that is the parent's
    missing: list[Cell] = field(default_factory=list)
    continuous: bool = False
    endless: str = ""  # its law, if it is one draw with an infinite support

    def place(self, cell: Cell) -> Any:
        if self.parent and cell[1] <= self.last:
            return self.parent.place(cell)
        if cell not in self.places:
            self.places[cell] = 0
            self.missing.append(cell)
        return self.places[cell]

    def _spread(self, values: Any, absent: float) -> Any:
        shaped = values + np.zeros((1,) * (self.axis + 1))
        return np.where(self.weights > 0, shaped, absent)

    def mean(self, values: Any) -> Any:
        terms = self._spread(values * self.weights, 0)
        return np.where(self._diverges(terms), np.nan, terms.sum(axis=0))

    def cut_short(self, values: Any) -> Any:
        """Where the mean seems finite, but much of it lies beyond the grid."""
        if not self.endless:
            return False
        terms = abs(self._spread(values * self.weights, 0))
        outer = terms[-1] + terms[0] * self.continuous > 1e-5 * terms.sum(axis=0)
        return outer & ~self._diverges(terms)

    def _diverges(self, terms: Any) -> Any:
        """Where the outermost terms do not fall, and are not about to."""
        found = False
        for ends in ([-1, -2, -3], [0, 1, 2])[
            : bool(self.endless) + self.continuous * bool(self.endless)
        ]:
            a, b, c = abs(terms[ends])
            turning = a / b < 0.9999 * b / c if self.endless in ("Normal", "Poisson") else False
            found = found | (a >= 0.9999 * b) & (c > 0) & ~np.asarray(turning)
        return found

    def most(self, values: Any) -> Any:
        return self._spread(values, -np.inf).max(axis=0)

    def table(self, values: Any) -> Any:
        return values + 0 * np.atleast_2d(self.weights)


class Outcomes:
    """It remembers which draws each mean reads, from one population to the next."""

    def __init__(self, fine: bool = False, far: bool = False) -> None:
        self.fine, self.far, self.read = fine, far, dict[tuple, list[Cell]]()
        self.laws: dict[Cell, tuple] = {}  # each draw's law, with the values of its variables
        self.marginal: Callable[[Cell], Marginal]
        self.doubt: Any = False  # where a support was cut too short
        self.noise = 0.0  # what a probability may be off by
        self.deadline = np.inf
        self.largest = 1  # the most outcomes of any mean
        self.alike = False  # whether the draws of a row have one law

    def restart(self, parameters: Callable[..., tuple[str, list]]) -> None:
        """For a new population, in which this function gives a law's name and parameters."""
        self.marginal = cache(lambda cell: self._marginal(*parameters(*self.laws[cell])))
        self.doubt = False

    def doubted(self, where: Any) -> None:
        """Note the members of the population for which floats cannot be believed."""
        self.doubt = self.doubt | np.any(where, axis=tuple(range(np.ndim(where) - 1)))

    def draw(self, cell: Cell, law: tuple, outcome: Outcome) -> Any:
        self.laws.setdefault(cell, law)
        place, found = outcome.place(cell), self.marginal(cell)
        return place * 1.0 if found.name == "cells" else gathered(found.values, place)

    def over(
        self, node: t.Node, values: dict[str, Any], law: tuple, task: Callable[[Outcome], Any]
    ) -> tuple[Outcome, Any]:
        """The outcomes that matter to the task, and its values at them."""
        inputs = [values[name] for name in t.free_variables(node)]
        cells = self.read.setdefault((node, *(x for x in inputs if type(x) is float)), [])
        while True:
            require(cpu_time() < self.deadline, "the time is up")
            outcome = self._listed(cells, next_axis(node, values), node)
            if law[0] == "past":
                require(type(law[1]) is float, "a time is random")
                outcome.last, outcome.parent = law[1:]
            found = task(outcome)
            if law[0] == "given":
                finite = (self.marginal(x).name in ("cells", "Binomial") for x in outcome.places)
                require(all(finite), "only a finite law can be conditioned")
                pairs = zip(law[1](outcome), law[2], strict=True)
                weights = reduce(
                    np.multiply, (abs(a - b) < 1e-11 for a, b in pairs), outcome.weights
                )
                outcome.weights = weights / outcome._spread(weights, 0).sum(axis=0)
            if not outcome.missing:
                return outcome, found
            cells += [each for each in outcome.missing if each not in cells]

    def _listed(self, cells: list[Cell], axis: int, node: t.Node) -> Outcome:
        marginals = list(map(self.marginal, cells))
        counts, outcome = tuple(len(each.masses) for each in marginals), Outcome(axis)
        grids = [
            each.name not in ("cells", "Binomial", "Poisson", "Geometric") for each in marginals
        ]
        require(sum(grids) < 2, "only one continuous draw can be confirmed")
        shape = (-1, *[1] * axis)
        if len(cells) > 3 and self.alike and set(counts) == {2} and _is_symmetric(node, cells):
            places, ways = _counted(len(cells))
        elif len(cells) < 2 or prod(counts) <= MAX_LISTED * FINE**self.fine:
            places, ways = np.indices(counts).reshape(len(counts), prod(counts)), np.ones(1)
        else:
            size = SAMPLES * FINE**self.fine
            for cell, each in zip(cells, marginals, strict=True):
                uniform = _uniform(size, hash(cell) % 2**30).reshape(shape)
                steps = np.cumsum(each.masses, axis=0)[:-1]
                outcome.places[cell] = sum(
                    uniform > step for step in steps[steps.min(1) < 1 - 1e-6]
                )
            outcome.weights = np.full(size, 1 / size).reshape(shape)
            self.noise, self.largest = max(self.noise, 2 / size**0.5), max(self.largest, size)
            return outcome
        outcome.weights = ways.reshape(shape)
        for cell, each, place in zip(cells, marginals, places, strict=True):
            outcome.places[cell] = place.reshape(shape)
            outcome.weights = outcome.weights * gathered(each.masses, outcome.places[cell])
        outcome.continuous = grids == [True]
        if len(cells) == 1 and marginals[0].name not in ("cells", "Binomial", "Uniform"):
            outcome.endless = marginals[0].name
        self.largest = max(self.largest, len(outcome.weights))
        return outcome

    def _marginal(self, name: str, parameters: list) -> Marginal:
        if any(np.ndim(each) > 1 for each in parameters):
            raise Refused("a law has a random parameter")
        if name == "cells":
            return Marginal(None, np.array(np.broadcast_arrays(np.zeros(1), *parameters)[1:]))
        if name in REACH:
            grid = _COUNTS[: FAR if self.far else REACH[name]]
        else:
            grid = np.linspace(-1, 1, 400 * 8**self.fine)[:, None]
        values, logs = _NAMED[name](grid, *parameters)
        masses = np.exp(logs - np.max(logs, axis=0))
        masses = masses / masses.sum(axis=0)
        if name == "Binomial":
            self.doubted((parameters[0] >= len(masses)) & (masses[-1] > 1e-16))
        elif name in ("Gamma", "Beta"):
            self.doubted((masses[0] + masses[-1] > 1e-5) | (masses.max(axis=0) > 0.1))
        elif name != "Uniform":
            self.doubted(masses[-1] > 1e-12)
        return Marginal(values + 0 * masses[:1], np.where(masses == masses, masses, 1.0), name)


def next_axis(node: t.Node, values: dict[str, Any]) -> int:
    """The first axis, counted from the last, along which none of the node's variables runs."""
    inputs = (values[name] for name in t.free_variables(node))
    return max(
        [1, *(x.axis + 1 if isinstance(x, Outcome) else getattr(x, "ndim", 0) for x in inputs)]
    )


def _times_log(x: Any, y: Any) -> Any:
    return np.where(x == 0, 0, x * np.log(y))


def _binomial(counts: Any, n: Any, p: Any) -> tuple[Any, Any]:
    k = counts[: int(np.clip(np.nanmax(n), 1, len(counts) - 1)) + 1]
    ways = np.cumsum(np.where(k == 0, 0, np.log(n - k + 1)), axis=0) - _LOG_FACTORIALS[: len(k)]
    logs = _times_log(k, p) + _times_log(n - k, 1 - p) + ways
    return k, np.where(k <= n, logs, -np.inf)


def _gamma(grid: Any, shape: Any, rate: Any) -> tuple[Any, Any]:
    x = np.exp(4.8 - 30 * ((1 - grid) / 2) ** 2.5 - (1 - grid))
    return x / rate, (shape - 1) * np.log(x) - x + np.log(np.gradient(x, axis=0))


def _beta(grid: Any, a: Any, b: Any) -> tuple[Any, Any]:
    x = 1 / (1 + np.exp(-(logit := np.sinh(4 * grid))))
    return x, a * np.log(x) + b * np.log1p(-x) + np.log(np.gradient(logit, axis=0))


_NAMED: dict[str, Callable[..., tuple[Any, Any]]] = {
    "Binomial": _binomial,
    "Poisson": lambda k, m: (k, _times_log(k, m) - _LOG_FACTORIALS[: len(k)]),
    "Geometric": lambda k, p: (k + 1, _times_log(k, 1 - p)),
    "Uniform": lambda x, a, b: (a + (b - a) * (1 + x * (1 - 1 / len(x))) / 2, 0 * x),
    "Normal": lambda x, m, v: (m + 12 * x * np.sqrt(v), -72 * x * x),
    "Gamma": _gamma,
    "Beta": _beta,
}
"""From the counts or a grid on [-1, 1], and the parameters: the values, and their log weights."""


@cache
def _uniform(size: int, seed: int) -> Any:
    return (np.random.default_rng(seed).permutation(size) + 0.5) / size


@cache
def _counted(n: int) -> tuple[Any, Any]:
    """One outcome of n two-valued draws for each number of ones, and how many it stands for."""
    return np.triu(np.ones((n, n + 1), int), 1), np.array([float(comb(n, k)) for k in range(n + 1)])


def _is_symmetric(node: t.Node, cells: list[Cell]) -> bool:
    return len({row for row, _ in cells}) == 1 and _only_sums(node)


@cache
def _only_sums(node: t.Node) -> bool:
    """Whether a mean reads its sequences only through sums over one range, so in no order."""
    outcome, ranges = getattr(node, "index", ""), set[tuple]()

    def visit(part: t.Node, indices: frozenset[t.Node]) -> bool:
        if outcome not in t.free_variables(part) and part is not node:
            return not any(each in indices for each in t.walk(part)) or isinstance(part, t.Binder)
        match part:
            case t.Call(_, args):
                return args[0] in indices
            case t.Binder("mean", body):
                return visit(body, indices)
            case t.Binder() | t.ForAll():
                return False
            case t.Big(_, body, index, low, high):
                ranges.add((low, high))
                return visit(body, indices | {t.Var(index)})
        return all(visit(each, indices) for each in t.children(part))

    return visit(node, frozenset()) and len(ranges) == 1
