"""The value of a term, and the truth of a claim, at one point."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from itertools import pairwise
from random import Random
from typing import Any

import numpy as np

from fuzzing.typed import arithmetic as a
from fuzzing.typed import forms, numerical, values
from fuzzing.typed.arithmetic import ONE, ZERO, Unclear, Undefined, need, whole
from fuzzing.typed.forms import Array, entrywise, everywhere
from fuzzing.typed.syntax import Tree, Type, Unread, Where, names

Scope = dict[str, Any]
MAX_WORK = 30_000
WINDOW = range(-1, 5)  # where a range of integers with no end is tested
GRID = [Fraction(k, 4) for k in (-20, -8, -5, -4, -2, -1, 0, 1, 2, 3, 4, 6, 8, 12, 24)]
BINDERS = ("sum", "prod", "maximum", "minimum", "vec", "integral", "diff", "lim")
SHAPES = {"increasing": "<=", "decreasing": ">=", "convex": ">=", "concave": "<="}


class Oracle:
    """`sampled` says that some `for` was found true without trying its whole range.

    A `classical` oracle reads rows, in which a comparison is false if a side is undefined.
    """

    def __init__(self, where: Where, point: Scope, classical: bool = False) -> None:
        self.where, self.point, self.classical = where, point, classical
        self.sampled, self.work, self.known = False, 0, dict[Any, Any]()

    def of(self, tree: Tree, scope: Scope) -> Any:
        if (work := self.work + 1) > MAX_WORK:
            raise OverflowError
        self.work = work
        match tree:
            case "number", x:
                return x
            case "name", name:
                return scope[name] if name in scope else self.call(name, (), scope)
            case "call", name, *args:
                return self.call(name, args, scope)
            case "+" | "-" | "*" | "/" | "^" as sign, x, y:
                return OPERATORS[sign](self.of(x, scope), self.of(y, scope))
            case "neg", x:
                return -self.of(x, scope)
            case "entry", *args:
                return forms.entry(*(self.of(each, scope) for each in args))
            case "list", *args:
                return forms.array([self.of(each, scope) for each in args])
            case "if", condition, then, otherwise:
                return self.of(then if self.of(condition, scope) else otherwise, scope)
            case "and" | "or" as word, *parts:  # Neither guards the other side.
                truths = (self.of(each, scope) for each in parts)
                return (all if word == "and" else any)(truths if self.classical else list(truths))
            case "not", part:
                return not self.of(part, scope)
            case "implies", premise, conclusion:
                return not self.of(premise, scope) or self.of(conclusion, scope)
            case "all" | "some" as word, body, bound, condition:
                return self.quantified(word == "all", body, bound, condition, scope)
            case ("chain" | "is", *_):
                try:
                    return self.comparison(tree, scope)
                except Undefined:
                    need(self.classical)
                    return False
        raise Unread(tree[0])

    def comparison(self, tree: Tree, scope: Scope) -> bool:
        if tree[0] == "is":
            return self.is_of(self.of(tree[1], scope), tree[2], scope)
        sides = pairwise([self.of(each, scope) for each in tree[2]])
        return all(self.related(x, r, y) for r, (x, y) in zip(tree[1], sides, strict=True))

    def related(self, x: Any, relation: str, y: Any) -> bool:
        if relation == "<~":
            relation, y = "<=", self.point["<~"] * y
        with suppress(Unclear):
            return everywhere(x, relation, y)
        if self.classical and "=" in relation and relation != "!=":  # A rough tie is no attack.
            return True
        raise Unclear

    def is_of(self, x: Any, kind: Type, scope: Scope) -> bool:
        test = (forms.PREDICATES | {"int": a.is_whole}).get(kind.word)
        bounds = ((relation, self.of(end, scope)) for relation, end in kind.bounds)
        inside = all(end in (-math.inf, math.inf) or everywhere(x, r, end) for r, end in bounds)
        return inside and (not test or test(x))

    def call(self, name: str, args: Any, scope: Scope) -> Any:
        own = name in self.where.definitions or name in self.where.declared or name in self.point
        if not own and name in BINDERS:
            body, (_, index), *ends = args
            return self.ranging(name, self.function(body, index, scope), ends or args[1:], scope)
        if not own and name in ("sup", "inf"):
            return self.extremum(1 if name == "sup" else -1, *args[0][1:3], scope)
        if not own and name in (*SHAPES, "lipschitz"):
            return self.has_shape(name, self.point[args[0][1]], args[1:], scope)
        given = [self.of(each, scope) for each in args]
        if name in self.where.definitions:
            return self.defined(name, given, scope)
        if own:
            return self.member(name, given, scope)
        if name in a.FUNCTIONS:
            return entrywise(a.FUNCTIONS[name], *given)
        if name not in (forms.FORMS if args else a.CONSTANTS):
            raise Unread(name)
        return self.form(name, given) if args else a.CONSTANTS[name]

    def form(self, name: str, given: list) -> Any:
        """In a row, a form has some value even outside its domain."""
        if self.classical and name in ("eigmax", "eigmin"):
            given = [(given[0] + given[0].T) / 2]
        try:
            return forms.FORMS[name](*given)
        except Undefined:
            need(self.classical)
            raise Unclear from None

    def member(self, name: str, indices: list, scope: Scope) -> Any:
        if name not in self.point:
            raise Unclear
        if name in self.where.declared and self.where.declared[name][1].word != "function":
            indices = [ONE * whole(each) for each in indices]
        return self.point[name](*indices) if indices else self.point[name]

    def defined(self, name: str, given: list, scope: Scope) -> Any:
        """The first line that fits. A line for `f(k + 1)` holds above the base cases."""
        lines = self.where.definitions[name]
        for patterns, body in lines:
            inner, fits = {x: y for x, y in scope.items() if x == "ω"}, True
            for position, (pattern, x) in enumerate(zip(patterns, given, strict=True)):
                match pattern:
                    case "name", parameter:
                        inner[parameter] = x
                    case "+", (_, parameter), (_, step):
                        inner[parameter] = x - step
                        fits &= whole(x) > lines[0][0][position][1]
                    case _:
                        fits &= a.holds(x, "==", pattern[1])
            if fits:
                return self.once((name, repr(inner)), lambda at=inner, x=body: self.of(x, at))
        raise Undefined

    def once(self, key: Any, task: Callable[[], Any]) -> Any:
        if key not in self.known:
            self.known[key] = task()
        return self.known[key]

    def function(self, body: Tree, name: str, scope: Scope) -> Callable[[Any], Any]:
        return lambda x: self.of(body, scope | {name: x})

    def ranging(self, kind: str, f: Callable, written: Any, scope: Scope) -> Any:
        ends = [self.of(each, scope) for each in written]
        if kind in ("integral", "diff", "lim"):
            return ANALYSIS[kind](f, *ends)
        if kind == "sum" and ends[1] == math.inf:
            terms = [f(ends[0] + k) for k in range(120)]
            return numerical.settled(sum(terms[:80]), sum(terms))
        ends = [ONE, whole(*ends)] if kind == "vec" else [-a.floor(-ends[0]), a.floor(ends[1])]
        low, high = map(whole, ends)
        terms = [f(ONE * i) for i in range(low, high + 1)]
        if terms or kind != "sum":
            need(terms or kind == "prod")
            return forms.array(terms) if kind == "vec" else reduce(FOLDS[kind], terms or [ONE])
        for i in (1, low, high, 0, 2):  # An empty sum has the shape of any term that has a value.
            with suppress(Undefined, Unclear):
                return entrywise(lambda _: ZERO, f(ONE * i))
        raise Unclear

    def extremum(self, sign: int, body: Tree, bound: Tree, scope: Scope) -> Any:
        ((name, kind),) = bound
        if kind.word != "real" or [each[0] for each in kind.bounds] != [">=", "<="]:
            raise Unclear
        f, (low, high) = self.function(body, name, scope), self.ends(kind, scope)
        need(low <= high)
        return sign * numerical.supremum(lambda x: sign * f(x), low, high)

    def ends(self, kind: Type, scope: Scope) -> list[Any]:
        return [self.of(end, scope) for _, end in kind.bounds]

    def has_shape(self, word: str, f: Callable, args: Any, scope: Scope) -> bool:
        slopes = [(f(y) - f(x)) / (y - x) for x, y in pairwise(GRID)]
        if word == "lipschitz":
            return a.holds(max(map(abs, slopes)), "<=", self.of(args[0], scope))
        gaps = np.diff(forms.array(slopes)) if word[0] == "c" else -forms.array(slopes)
        return everywhere(gaps, SHAPES[word], 0)

    def quantified(
        self, every: bool, body: Tree, bound: Tree, condition: Tree, scope: Scope
    ) -> bool:
        before, self.sampled, truths = self.sampled, False, []
        for each in self.members(bound, condition, scope):
            try:
                truths.append(self.of(body, each))
            except Unclear:
                self.sampled = True
        if self.sampled and not (every or any(truths)):
            raise Unclear
        found = all(truths) if every else any(truths)
        self.sampled = before or (self.sampled and found)
        return found

    def members(self, bound: Tree, condition: Tree, scope: Scope) -> Iterator[Scope]:
        if not bound:
            yield from [scope] * self.of(condition, scope)
            return
        (name, kind), waiting = bound[0], {each for each, _ in bound}
        sides = [x for each in condition[1:] if each[0] == "chain" for x in each[2]]
        ends = [self.of(x, scope) for x in sides if not waiting & names(x)] + self.ends(kind, scope)
        if kind.word == "int":
            marks = [*WINDOW, *(whole(a.floor(x)) + k for x in ends for k in (-1, 1))]
            tried = [ONE * i for i in range(min(marks), max(marks) + 1)]
        elif name in self.where.definitions:  # It is the witness of a `for some`.
            yield from self.members(bound[1:], condition, scope)
            return
        elif kind.word == "real":
            tried = values.pool(ends, GRID)
        else:
            tried = [values.draw(kind, self, scope, Random(seed)) for seed in range(6)]
        for place, x in enumerate(tried):
            if self.is_of(x, kind, scope):
                for each in self.members(bound[1:], condition, scope | {name: x}):
                    self.sampled |= place in (0, len(tried) - 1)
                    yield each
        self.sampled |= kind.word != "int"


def _times(x: Any, y: Any) -> Any:
    return x @ y if isinstance(x, Array) and isinstance(y, Array) else x * y


def _power(x: Any, k: Any) -> Any:
    if not isinstance(x, Array):
        return a.power(x, k)
    return reduce(np.matmul, [x] * whole(k, 0), forms.eye(len(x)))


OPERATORS = {"+": lambda x, y: x + y, "-": lambda x, y: x - y, "*": _times, "/": a.divide}
OPERATORS["^"] = _power
FOLDS = {"sum": OPERATORS["+"], "prod": _times, "maximum": np.maximum, "minimum": np.minimum}
ANALYSIS = {"integral": numerical.integral, "diff": numerical.derivative, "lim": numerical.limit}
