"""Formulas about random variables in floats, for many choices of the genes at once.

An array's last axis runs over those choices, and each mean adds an axis for its outcomes. NaN
stands for no value. A formula's value is a margin, which is positive where it is true.
"""

import operator
from collections.abc import Callable
from functools import partial, reduce
from math import inf, nan
from typing import Any

import numpy as np

from lzproofs.verify.kernel.theorems import Refused, require
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Apply
from lzproofs.verify.language.typed.forms import form
from lzproofs.verify.refuters.laws.bounds import almost_sure
from lzproofs.verify.refuters.laws.designs import Plan
from lzproofs.verify.refuters.laws.genes import Genes, gathered
from lzproofs.verify.refuters.laws.margins import graded_margin, plain_margin
from lzproofs.verify.refuters.laws.outcomes import FINE, Outcome, Outcomes, next_axis
from lzproofs.verify.refuters.laws.reading import is_probability
from lzproofs.verify.refuters.structured.floats import FUNCTIONS, PRIMITIVES
from lzproofs.verify.theories.laws import MAX_TERMS

Values = dict[str, Any]
MAX_INDEX = 16  # of one that is not a size
NODES, SERIES = 200, 60.0  # the points of an integral; the last term of a series
REALS = np.array([0, 1, -1, 1e-4, -1e-4, 0.2, -0.2, 0.5, 0.5, 0.8, 2, -2, 4, -4, 20, -20] * 3)
_OPERATIONS = FUNCTIONS | {"+": operator.add, "-": operator.sub, "*": operator.mul}
_COMBINED: dict[str, tuple[Any, float]] = {
    "sum": (operator.add, 0.0),
    "prod": (operator.mul, 1.0),
    "max": (np.maximum, -inf),
}


class Floats:
    def __init__(self, plan: Plan, genes: Genes, outcomes: Outcomes) -> None:
        self.plan, self.genes, self.outcomes = plan, genes, outcomes
        self.known: dict[tuple, Any] = {}  # It keeps alive the arrays that its keys name.
        self.used: set[tuple[str, tuple[int, ...]]] = set()  # the unknowns' terms that were read
        self.window = list(range(plan.length + 1))  # for a quantifier over the integers
        outcomes.restart(self._law)

    def of(self, node: t.Node, values: Values) -> Any:
        kind = type(node)
        if kind is t.Num:
            return float(vars(node)["value"])
        if kind is t.Var:
            return values[vars(node)["name"]]
        found = getattr(self, f"_{kind.__name__.lower()}", self.margin)(node, values)
        return float(found) if getattr(found, "ndim", 1) == 0 else found

    def _once(self, owner: object, inputs: list, task: Callable[[], Any]) -> Any:
        key = (owner, *[x if type(x) is float else (id(x),) for x in inputs])
        if key not in self.known:
            self.known[key] = task(), inputs
        return self.known[key][0]

    def _const(self, node: t.Const, _: Values) -> float:
        return {"pi": np.pi, "E": np.e, "oo": inf}.get(node.name, nan)

    def _op(self, node: t.Op, values: Values) -> Any:
        operands = [self.of(each, values) for each in node.args]
        if node.name == "^" and node.args[1] is t.expression(2):
            return operands[0] * operands[0]
        if node.name == "^":
            operands = list(map(np.float64, operands))
        if node.name == "exp" and np.max(huge := np.greater(operands[0], 600)):
            self.outcomes.doubted(huge)
        return _OPERATIONS[node.name](*operands)

    def _if(self, node: t.If, values: Values) -> Any:
        test = self.margin(node.condition, values)
        if np.ndim(test) == 0:
            taken = node.then if test > 0 else node.otherwise if test <= 0 else t.UNDEFINED
            return self.of(taken, values)
        then = self.of(node.then, values)
        if callable(then):
            otherwise = self.of(node.otherwise, values)
            return partial(_mixed_arrays, test, then, otherwise)
        return FUNCTIONS["if"](test, then, self.of(node.otherwise, values))

    def _call(self, node: t.Call, values: Values) -> Any:
        return self.call(node.name, [self.of(each, values) for each in node.args])

    def call(self, name: str, arguments: list) -> Any:
        definition, unknown = self.plan.definitions[name], self.plan.problem.unknowns.get(name)
        recursive = definition in self.plan.problem.definitions
        count = unknown.count if unknown else int(recursive)
        for place, index in enumerate(arguments[:count]):
            if isinstance(index, np.ndarray):
                return self._by_value(index, partial(self._call_at, name, arguments, place))
            if index % 1:
                return nan
        if unknown:
            self.used.add((name, tuple(map(int, arguments[:count]))))
        inner = dict(zip(definition.parameters, arguments, strict=True))
        return self._once(name, arguments, partial(self.of, definition.body, inner))

    def _by_value(self, index: Any, task: Callable[[float], Any]) -> Any:
        """The task at each of the whole values that an array of indices holds."""
        if not isinstance(index, np.ndarray):
            return task(index)
        found: Any = nan
        self.outcomes.doubted(far := abs(index) > MAX_INDEX)
        for value in np.unique(index[(index % 1 == 0) & ~far]):
            if callable(part := task(float(value))):  # a row of an array, at a random index
                found = partial(_mixed_arrays, (index == value) - 0.5, part, found)
            else:
                found = np.where(index == value, part, found)
        return found

    def _call_at(self, name: str, arguments: list, place: int, index: float) -> Any:
        return self.call(name, [*arguments[:place], index, *arguments[place + 1 :]])

    def _apply(self, node: Apply, values: Values) -> Any:
        if node.name == "draw":
            row, column, outcome = (self.of(each, values) for each in node.args[1:])
            return self.outcomes.draw((row, column), (node.args[0], values), outcome)
        arguments = [self.of(each, values) for each in node.args]
        match node.name:
            case "draws" | "past":
                return (node.name, *arguments)
            case "choose":
                return self.genes.chosen(self.plan.labels[int(arguments[0])], *arguments[1:])
            case "room":
                return np.where(arguments[1] > 1e-9, np.divide(*arguments), inf)
            case "alike":
                return gathered(*arguments)
            case "row":
                return arguments
            case "entry":
                return self._by_value(arguments[1], arguments[0]) if callable(arguments[0]) else nan
        if (row := form(node.name)) is None or (row.value is None and node.name not in PRIMITIVES):
            raise Refused(f"{node.name} is not computed in floats")
        if row.value is None:
            return _primitive(node.name, *arguments)
        inner = dict(zip(row.parameters, arguments, strict=True))
        found = self._once(row.name, arguments, partial(self.of, row.value, inner))
        return 1.0 * (found > 0) if isinstance(row.value, t.Formula) else found

    def _law(self, law: t.Expr, values: Values) -> tuple[str, list]:
        while isinstance(law, t.If):  # Its guard is tested with the hypotheses.
            law = law.then
        return vars(law)["name"], [self.of(each, values) for each in vars(law)["args"]]

    def _big(self, node: t.Big, values: Values) -> Any:
        low, used = self.of(node.low, values), set(self.used)
        if node.high is not t.INFINITY:
            return self._range(node, low, self.of(node.high, values), values)
        total = self._range(node, low, SERIES, values)
        self.used = used  # The terms of a series are left to a witness's tail.
        return total

    def _range(self, node: t.Big | t.Binder, low: Any, high: Any, values: Values) -> Any:
        if isinstance(low, np.ndarray):
            return self._by_value(low, lambda each: self._range(node, each, high, values))
        if isinstance(high, np.ndarray):
            return self._by_value(high, lambda each: self._range(node, low, each, values))
        if low % 1 or high % 1 or (high < low and node.kind == "max"):
            return nan
        require(high - low < MAX_TERMS, "a range is too long")
        combine, start = _COMBINED[node.kind]
        inputs = [low, *(values[x] for x in t.free_variables(node.body) if x != node.index)]
        totals = self._once((node.kind, node.body, node.index), inputs, lambda: [start])
        while (done := len(totals) - 1) <= high - low:
            totals.append(
                combine(totals[-1], self.of(node.body, values | {node.index: low + done}))
            )
        return totals[max(0, int(high - low) + 1)]

    def _binder(self, node: t.Binder, values: Values) -> Any:
        inputs = [values[name] for name in t.free_variables(node)]
        return self._once(node, inputs, partial(self._bound, node, values))

    def _bound(self, node: t.Binder, values: Values) -> Any:
        def body(x: Any) -> Any:
            return self.of(node.body, values | {node.index: x})

        arguments = [self.of(each, values) for each in node.args]
        match node.kind:
            case "vec":
                return lambda i: self._once(body, [i], partial(body, i))
            case "max":
                return self._range(node, arguments[0], arguments[1], values)
            case "integral":
                count, (low, high) = NODES * FINE**self.outcomes.fine, arguments
                x = (np.arange(0.5, count) / count).reshape(-1, *[1] * next_axis(node, values))
                x, slope = (
                    (x / (1 - x), (1 - x) ** -2)
                    if node.args[1] is t.INFINITY
                    else (x * (high - low), high - low + 0 * x)
                )
                return (body(low + x) * slope).mean(axis=0)
            case "given":
                return "given", body, arguments[0]
            case "mean" | "most" | "table":
                task = partial(self._smoothed, node, values) if node.kind == "mean" else body
                outcome, found = self.outcomes.over(node, values, arguments[0], task)
                self.outcomes.doubted(outcome.cut_short(found))
                return getattr(outcome, node.kind)(found)
        raise Refused(f"{node.kind} is not computed in floats")

    def _smoothed(self, node: t.Binder, values: Values, outcome: Outcome) -> Any:
        """On a grid, a jump is shared between the two cells that it falls between."""
        inner = values | {node.index: outcome}
        if not (outcome.continuous and isinstance(node.body, t.If)):
            return self.of(node.body, inner)
        test = self.margin(node.body.condition, inner)
        if np.ndim(test) <= outcome.axis or len(test) == 1:
            return self.of(node.body, inner)
        share = np.clip(0.5 + test / (np.abs(np.gradient(test, axis=0)) + 1e-300), 0, 1)
        then, otherwise = self.of(node.body.then, inner), self.of(node.body.otherwise, inner)
        return np.where(share > 0, share * then, 0 * share) + (1 - share) * otherwise

    def margin(self, node: t.Node, values: Values, graded: bool = False) -> Any:
        """If `graded`, it is relative to the size of the sides, and lies between -1 and 1."""
        match node:
            case t.Compare(relation, left, right):
                a, b = self.of(left, values), self.of(right, values)
                if callable(a) or isinstance(a, tuple):
                    return 1.0
                if not graded:
                    return plain_margin(relation, a, b)
                chance = is_probability(left) or is_probability(right)
                return graded_margin(relation, a, b, chance, self.outcomes.noise)
            case t.And(parts) | t.Or(parts):
                found = [self.margin(each, values, graded) for each in parts]
                both = isinstance(node, t.And)
                return reduce(np.minimum if both else np.maximum, found) if found else both - 0.5
            case t.Not(part):
                return -self.margin(part, values, graded)
            case t.Implies(premise, conclusion):
                test = self.margin(premise, values, graded)
                if not np.any(test > 0):
                    return 1.0 + 0 * test
                return np.where(test > 0, self.margin(conclusion, values, graded), 1.0 + 0 * test)
            case t.ForAll():
                return self._for_all(node, values, graded)
        raise Refused("it is not computed in floats")

    def _for_all(self, node: t.ForAll, values: Values, graded: bool) -> Any:
        def at(name: str, body: t.Formula, value: Any) -> Any:
            return self.margin(body, values | {name: value}, graded)

        if found := almost_sure(node):
            law, task = self.of(found[0], values), partial(at, *found[1:])
            outcome, margins = self.outcomes.over(node, values, law, task)
            return -outcome.most(-margins)
        first, *rest = node.variables
        body = t.ForAll(tuple(rest), node.body) if rest else node.body
        if first.integer:
            return reduce(np.minimum, (at(first.name, body, 1.0 * i) for i in self.window), 1.0)
        if any(isinstance(each, t.Binder) for each in t.walk(body)):
            return reduce(np.fmin, (at(first.name, body, float(x)) for x in set(REALS)))
        # The samples of nested real variables share an axis, which the outermost one removes.
        margins = at(first.name, body, np.random.default_rng(len(rest)).permutation(REALS)[:, None])
        nested = any(getattr(each, "shape", 0) == (len(REALS), 1) for each in values.values())
        return margins if nested or np.ndim(margins) < 2 else np.min(margins, axis=0)


def _mixed_arrays(test: Any, then: Any, otherwise: Any, i: float) -> Any:
    a, b = (each(i) if callable(each) else each for each in (then, otherwise))
    return partial(_mixed_arrays, test, a, b) if callable(a) else FUNCTIONS["if"](test, a, b)


def _primitive(name: str, matrix: Any, *rest: Any) -> Any:
    places = np.arange(1.0, rest[-1] + 1).tolist()
    entries = np.broadcast_arrays(np.zeros(1), *(matrix(i)(j) for i in places for j in places))[1:]
    table = np.reshape(entries, (len(places), len(places), *entries[0].shape))
    found = PRIMITIVES[name](table, *map(np.asarray, rest[:-1]))
    return found if found.ndim < table.ndim else lambda i: lambda j: found[int(i) - 1, int(j) - 1]
