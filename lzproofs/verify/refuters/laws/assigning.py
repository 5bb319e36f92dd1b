"""Each hypothesis as a bound on the last of its unknowns to be chosen, or on a moment of that."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial, reduce
from typing import Any

from lzproofs.verify.kernel.functions import ZERO
from lzproofs.verify.language import constant_value
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Call, Expr, Formula, Var, compare, op
from lzproofs.verify.refuters.laws.bounds import OMEGA, Fact, rewritten, solved
from lzproofs.verify.refuters.laws.reading import EARLIER, Problem, is_probability
from lzproofs.verify.theories.laws import DRAWS

OO, INNER = t.INFINITY, Var("ω′")
MEAN = t.Const("the mean")  # In a bound on a second moment, it stands for the first.
Bound = tuple[Formula, str, Expr]  # where it applies, its relation and its value


class Bounds(defaultdict[tuple[str, Any], list[Bound]]):
    """By an unknown's name, and then `None` for its values, or a moment's order and law.

    The order 0 is for the probability of an event. `length` is the number of terms that matter.
    """

    def __init__(self, problem: Problem, order: list[str], length: int) -> None:
        super().__init__(list)
        self.problem, self.order, self.length = problem, order, length

    def assign(self, fact: Fact) -> None:
        calls = self.problem.calls(t.And((fact.comparison, fact.premise)))
        if not calls:
            return
        last = max(calls, key=lambda x: (self.order.index(x.name), _shift(x)))
        unknown = self.problem.unknowns[last.name]
        power, target = _target(fact.comparison, last, unknown.random)
        law = target.args[0] if isinstance(target, t.Binder) else ZERO
        for relation, value in solved(fact.comparison, target):
            value = rewritten(value, partial(_with_mean, last, law)) if power == 2 else value
            read = self.problem.calls(t.If(fact.premise, value, law))
            own = [x for x in read if x.name == last.name and EARLIER not in x.args]
            if own and (unknown.identical or max(map(_shift, own)) >= _shift(last)):
                continue
            start = [compare(unknown.indices[0], ">=", 0)] if own else []  # A recursion must end.
            for premise, bound, moved in self._indexed(fact, last, value, law):
                if not unknown.random and OMEGA.name in t.free_variables(bound):
                    sign = -1 if "<" in relation else 1
                    bound = sign * over("most", sign * bound, DRAWS)
                key = None if power is None else (power, moved)
                self[last.name, key].append((t.all_of([premise, *start]), relation, bound))

    def _indexed(self, fact: Fact, call: Call, *terms: Expr) -> Iterator[tuple[Formula, Any, Any]]:
        """The premise and the terms, in the indices of the call's unknown."""
        unknown, values = self.problem.unknowns[call.name], dict[str, Expr]()
        premises: list[Formula] = [fact.premise]
        for argument, i in zip(call.args, unknown.indices, strict=False):
            match sorted(t.free_variables(argument)):
                case []:
                    premises.append(compare(i, "==", argument))
                case [name] if name in fact.indices and name not in values:
                    values[name] = i if argument is Var(name) else i - _at_zero(argument)
                case _:
                    return
        rest = fact.indices - set(values)
        for position in sorted({*range(1, min(self.length, 8)), self.length}) if rest else [0]:
            there = values | dict.fromkeys(rest, t.expression(position))
            found: Any = [t.substitute(each, there) for each in (t.all_of(premises), *terms)]
            yield tuple(found)


def between(low: Expr, high: Expr) -> list[Bound]:
    return [(t.TRUE, ">=", low), (t.TRUE, "<=", high)]


def ends(bounds: list[Bound]) -> tuple[Expr, Expr]:
    def end(side: str, name: str, far: Expr) -> Expr:
        found = (each for each in bounds if each[1][0] in (side, "="))
        values = [x if premise is t.TRUE else t.If(premise, x, far) for premise, _, x in found]
        return reduce(partial(op, name), values) if values else far

    return end(">", "max", -OO), end("<", "min", OO)


def over(kind: str, term: Expr, law: Expr) -> Expr:
    return t.Binder(kind, t.substitute(term, {OMEGA.name: INNER}), INNER.name, (law,), t.TRUE)


def _without_means(node: t.Node) -> Expr | None:
    return ZERO if isinstance(node, t.Binder) and node.kind == "mean" else None


def _with_mean(call: Call, law: Expr, node: t.Node) -> Expr | None:
    return MEAN if isinstance(node, t.Binder) and (node.body, node.args) == (call, (law,)) else None


def _target(comparison: t.Compare, call: Call, random: bool) -> tuple[int | None, Expr]:
    """What to solve for: the call, or else a moment of it with its order, or a probability."""
    if not random or call in t.walk(rewritten(comparison, _without_means)):
        return None, call
    means = [x for x in t.walk(comparison) if isinstance(x, t.Binder) and call in t.walk(x.body)]
    powers = {call: 1, call**2: 2, call * call: 2}
    moments = [(powers[x.body], x) for x in means if x.body in powers]
    chances = [(0, x) for x in means if is_probability(x) and call.args[1:]]
    return max([*moments, *chances], key=lambda each: each[0], default=(None, t.UNDEFINED))


def _at_zero(index: Expr) -> Expr:
    return t.substitute(index, dict.fromkeys(t.free_variables(index), 0))


def _shift(call: Call) -> tuple[bool, Any]:
    """Of two terms of a sequence in one hypothesis, the later has the greater shift."""
    first = call.args[0] if call.args else ZERO
    return bool(t.free_variables(first)), constant_value(_at_zero(first)) or 0
