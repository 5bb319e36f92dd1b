"""Terms with integrals, suprema and limits, in floats, at many points at once. It only guides.

The last axis of an array runs over the points, and each binder adds an axis in front. NaN stands
for no value. A formula gives its relative margin, which is positive where it is true.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np

from lzproofs.verify.kernel.functions import whole
from lzproofs.verify.kernel.theorems import Refused, require
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.statement import Sequence
from lzproofs.verify.refuters.analysis.unknowns import SHAPES, TERMS, coordinates
from lzproofs.verify.theories.calculus import slope

TIE, MAX_TERMS, MAX_CELLS, TUPLES = 1e-12, 200, 3_000_000, 200
_FACTORIALS = np.cumprod([1.0, *range(1, 171), np.inf])
_STEPS = np.arange(-48, 49) / 16  # of the tanh-sinh rule
_ODDS = np.exp(np.pi * np.sinh(_STEPS))
_GRID = np.array([0, 1e-7, 1e-4, *np.linspace(0, 1, 41)[1:-1], 1 - 1e-4, 1 - 1e-7, 1])
_REALS = np.array(
    [-7, -3, -2, -1, -0.6, -0.2, 0, 0, 0.1, 0.3, 0.5, 0.5, 0.8, 1, 1, 1.5, 2, 3, 6, 20]
)


def _factorial(n: Any) -> Any:
    valid = (n >= 0) & (n == np.floor(n))
    return np.where(valid, _FACTORIALS[np.where(valid, np.minimum(n, 171), 0).astype(int)], np.nan)


def _binomial(n: Any, k: Any) -> Any:
    return np.where((k < 0) | (k > n), 0, _factorial(n) / _factorial(k) / _factorial(n - k))


REDUCTIONS: dict[str, Any] = {"sum": (np.sum, 0), "prod": (np.prod, 1), "max": (np.max, -np.inf)}
OPERATIONS = {
    **{name: getattr(np, name) for name in ("exp", "sqrt", "abs", "sin", "cos", "floor", "ceil")},
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "neg": np.negative,
    "atan": np.arctan,
    "min": np.minimum,
    "max": np.maximum,
    "factorial": _factorial,
    "binomial": _binomial,
    "/": lambda x, y: np.where(y == 0, np.nan, x / y),
    "^": lambda x, y: np.where((x == 0) & (y < 0), np.nan, np.power(x, y)),
    "log": lambda x: np.where(x > 0, np.log(x), np.nan),
}


@dataclass(frozen=True)
class Floats:
    values: Mapping[str, Any]
    unknowns: Mapping[str, Sequence]
    shape: tuple[int, ...]

    def of(self, node: t.Node) -> Any:
        match node:
            case t.Num(value):
                return np.float64(value)
            case t.Var(name) if name in self.values:
                return self.values[name]
            case t.Const(name):
                return np.float64({"pi": np.pi, "E": np.e, "oo": np.inf}.get(name, np.nan))
            case t.Op(name, args):
                return OPERATIONS[name](*map(self.of, args))
            case t.If(condition, then, otherwise):
                test = self.of(condition)
                return np.where(test > 0, self.of(then), self.of(otherwise)) + 0 * test
            case t.Call(name, args) if name in self.unknowns:
                return self._call(self.unknowns[name], sum(map(self.of, args)))
            case t.Big(kind, _, _, low, high):
                return self._over(node, kind, self.of(low), self.of(high))
            case t.Binder("max", args=(low, high)):
                return self._over(node, "max", self.of(low), self.of(high))
            case t.Binder("integral" | "diff" | "lim" as kind, args=args):
                return getattr(self, f"_{kind}")(node, *map(self.of, args))
            case t.Binder("sup"):
                return self.highest(node)[0]
            case t.Formula():
                return self._margin(node)
        raise Refused("it is not computed in floats")

    def _margin(self, formula: t.Formula) -> Any:
        match formula:
            case t.Compare(relation, left, right):
                a, b = (np.clip(self.of(each), -1e300, 1e300) for each in (left, right))
                gap = (a - b) / (abs(a) + abs(b) + 1e-3)
                gap = {"==": -abs(gap), "!=": abs(gap)}.get(
                    relation, gap * (-1) ** ("<" in relation)
                )
                return np.where(
                    abs(gap) < TIE, TIE if relation in ("<=", "==", ">=") else -TIE, gap
                )
            case t.And(parts):
                return reduce(np.minimum, map(self.of, parts), np.float64(1))
            case t.Or(parts):
                return reduce(np.maximum, map(self.of, parts), np.float64(-1))
            case t.Not(part):
                return -self.of(part)
            case t.Implies(premise, conclusion):
                return np.where((test := self.of(premise)) > 0, self.of(conclusion), 1 + 0 * test)
            case t.ForAll():
                return self._for_all(formula)
        raise Refused("it is not computed in floats")

    def _for_all(self, formula: t.ForAll) -> Any:
        """At some tuples: ordinary ones, close pairs, and ones that are far out."""
        random, inner, drawn = np.random.default_rng(0), self._deeper(TUPLES), list[Any]()
        for each in formula.variables:
            x = random.choice(np.arange(-1.0, 8) if each.integer else _REALS, TUPLES)
            if len(drawn) == 1 and not each.integer:
                x[:60] = drawn[0][:60] + random.choice([-1e-3, 1e-3], 60)
            if len(drawn) == 2 and not each.integer:  # It is likely to be a weight.
                x[::2] = random.choice([0.1, 0.5, 0.5, 0.8], TUPLES // 2)
            if len(drawn) < 2 and not each.integer:
                x[-30:] *= 50
            drawn.append(x)
            inner = inner._with(each.name, self._axis(x))
        margins = inner._full(formula.body)
        return np.minimum(
            margins[:-30].min(axis=0), np.nan_to_num(margins[-30:], nan=1).min(axis=0)
        )

    def _axis(self, nodes: Any) -> Any:
        return np.reshape(nodes, (-1,) + (1,) * len(self.shape))

    def _deeper(self, count: int) -> "Floats":
        require(count * np.prod(self.shape) <= MAX_CELLS, "it is too large to compute")
        return replace(self, shape=(count, *self.shape))

    def _with(self, name: str, value: Any) -> "Floats":
        return replace(self, values={**self.values, name: value})

    def _full(self, node: t.Node) -> Any:
        return np.broadcast_to(self.of(node), self.shape)

    def _along(self, node: t.Big | t.Binder, points: Any) -> "Floats":
        return self._deeper(len(points))._with(node.index, points)

    def _call(self, unknown: Sequence, x: Any) -> Any:
        numbers = [self.values[each] for each in coordinates(unknown)]
        if not unknown.reals:
            place = np.clip(np.nan_to_num(x), 0, TERMS - 1).astype(int)
            return np.where(x == np.floor(x), np.choose(place, numbers), np.nan)
        shapes, c, a, s, d = numbers
        inner = s * (x - d)
        result = np.empty(inner.shape)
        for k in np.unique(shapes):
            there = self._with("x", inner[..., shapes == k])
            result[..., shapes == k] = there.of(SHAPES[int(k)](t.Var("x")))
        return c + a * result

    def _over(self, node: t.Big | t.Binder, kind: str, low: Any, high: Any) -> Any:
        count = int(np.clip(np.max(np.nan_to_num(high - low + 1)), 1, MAX_TERMS))
        indices = low + self._axis(np.arange(count))
        terms = self._along(node, indices)._full(node.body)
        combine, unit = REDUCTIONS[kind]
        found = combine(np.where(indices <= high, terms, unit), axis=0)
        return np.where((low == np.floor(low)) & (high == np.floor(high)), found, np.nan)

    def _integral(self, node: t.Binder, a: Any, b: Any) -> Any:
        odds, rate = self._axis(_ODDS), self._axis(np.pi * np.cosh(_STEPS) / 16)
        x, weights = a + odds, odds * rate
        if node.args[1] != t.INFINITY:
            x, weights = a + (b - a) * odds / (1 + odds), (b - a) * weights / (1 + odds) ** 2
        terms = self._along(node, x)._full(node.body) * weights
        terms = np.where(np.isnan(terms) & ((abs(np.log(odds)) > 4) | (a == b)), 0, terms)
        tame = abs(terms[0]) + abs(terms[-1]) <= 2e-3 * abs(terms).sum(axis=0)
        return np.where(tame & np.isfinite(total := terms.sum(axis=0)), total, np.nan)

    def _at(self, node: t.Binder, point: Any) -> Any:
        return self._with(node.index, point).of(node.body)

    def _diff(self, node: t.Binder, x: Any) -> Any:
        middle, exact = self._at(node, x), np.nan
        right, left = ((self._at(node, x + h) - middle) / h for h in (1e-5, -1e-5))
        with suppress(Refused):
            exact = self._with(node.index, x).of(slope(node.body, node.index)) + 0 * middle
        return np.where(np.isnan(exact), _settled((right + left) / 2, left), exact)

    def _lim(self, node: t.Binder, x: Any) -> Any:
        if node.args[0] == t.INFINITY:
            slow = any(
                isinstance(e, t.Big) or getattr(e, "name", "") in ("factorial", "binomial")
                for e in t.walk(node)
            )
            ends = (80.0, 41.0) if slow else (1e6, 1e4 + 1)
            return _settled(*(self._at(node, np.float64(each)) for each in ends))
        right, left = (
            _settled(*(self._at(node, x + s * h) for h in (1e-5, 1e-4))) for s in (1, -1)
        )
        return _settled(right, np.where(np.isnan(self._at(node, x - 1e-5)), right, left))

    def highest(self, node: t.Binder) -> tuple[Any, Any]:
        """A supremum and the point at which it is nearly attained, on ever finer grids."""
        low, high = (self.of(each) for each in ends_of(node))
        shares = np.broadcast_to(self._axis(_GRID), (len(_GRID), *self.shape))
        for zoom in range(3):
            x = np.where(np.isfinite(low), low, 0) + shares / (1 - shares)
            x -= np.where(np.isfinite(low), 0, (1 - shares) / shares)
            x = np.where(np.isfinite(high), high - (1 - shares) / shares, x)
            x = np.where(np.isfinite(high - low), low * (1 - shares) + high * shares, x)
            inner = self._along(node, x := np.round(x) if over_integers(node) else x)
            admitted, heights = (
                (inner._full(node.condition) > 0) & np.isfinite(x),
                inner._full(node.body),
            )
            broken = admitted & np.isnan(heights) & (abs(x) < 20)
            heights = np.where(admitted & np.isfinite(heights), heights, -np.inf)
            if not zoom:
                soars = [
                    heights[i] > np.maximum(heights[3:-3].max(axis=0), heights[j]) + 3
                    for i, j in ((1, 2), (-2, -3))
                ]
                lost = broken.any(axis=0) | soars[0] | soars[1] | ~(abs(heights.max(axis=0)) < 1e12)
            best = heights.argmax(axis=0)[None]
            below, above = (
                np.take_along_axis(shares, np.clip(best + k, 0, len(x) - 1), 0) for k in (-1, 1)
            )
            centre = np.take_along_axis(shares, best, 0)
            steps = self._axis(np.linspace(-1, 1, 15))
            shares = centre + steps * np.where(steps < 0, centre - below, above - centre)
        return np.where(lost, np.nan, heights.max(axis=0)), np.take_along_axis(x, best, 0)[0]


def _settled(last: Any, before: Any) -> Any:
    return np.where(abs(last - before) <= 0.02 * (1 + abs(last)), last, np.nan)


def over_integers(node: t.Binder) -> bool:
    return whole(t.Var(node.index)) in t.conjuncts(node.condition)


def ends_of(node: t.Binder) -> tuple[t.Expr, t.Expr]:
    """The bounds that a supremum's condition states on its variable, or infinite ones."""
    ends, x = {">": -t.INFINITY, "<": t.INFINITY}, t.Var(node.index)
    for each in t.conjuncts(node.condition):
        if isinstance(each, t.Compare) and each.relation[0] in ends:
            mirrored = t.MIRRORED[each.relation], each.right, each.left
            for relation, one, other in ((each.relation, each.left, each.right), mirrored):
                if one == x and node.index not in t.free_variables(other):
                    ends[relation[0]] = other
                elif one == t.op("abs", x) and relation[0] == "<":
                    ends = {">": -other, "<": other}
    return ends[">"], ends["<"]
