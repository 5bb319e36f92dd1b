"""Decision diagrams whose leaves are trees, and the simplification of those leaves.

Each simplification keeps a tree's value or truth, and whether it is defined, at every point.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any

from flint import fmpq

from lzproofs.verify.kernel.balls import numbers
from lzproofs.verify.kernel.intervals import certain
from lzproofs.verify.kernel.ring import cancel
from lzproofs.verify.kernel.terms import defined, has_value
from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import FALSE, TRUE, compare
from lzproofs.verify.theories.computing import TypedComputer


@dataclass(frozen=True, eq=False)
class Fork(t.Node):
    """A branch for each value of one draw. Draws of a greater `rank` come lower down."""

    rank: tuple[int, int]
    branches: tuple[t.Node, ...]


class Diagrams:
    def __init__(self, computer: TypedComputer) -> None:
        self.computer, self.facts = computer, set[t.Node]()
        self.over, self.fold, self.maker = cache(self._over), cache(self._fold), cache(self._maker)
        self.reduce: Callable[[t.Node], Any] = cache(self._reduce)

    def _reduce(self, node: t.Node) -> t.Node:
        return self.rebuilt(node, *map(self.reduce, t.children(node)))

    def rebuilt(self, node: t.Node, *parts: t.Node) -> Any:
        """The diagram of a node of this kind, with these diagrams for its children."""
        return self.over(self.maker(t.rebuild(node, lambda _: TRUE)), *parts)

    def _maker(self, blank: t.Node) -> Callable[..., t.Node]:
        def make(*leaves: t.Node) -> t.Node:
            rest = iter(leaves)
            return self.fold(t.rebuild(blank, lambda _: next(rest)))

        return make

    def _over(self, task: Callable[..., t.Node], *parts: t.Node) -> t.Node:
        """At each outcome, what the task makes of the parts' leaves. That may be a diagram too."""
        self.computer.spend(1)
        if not (forks := [each for each in parts if isinstance(each, Fork)]):
            return task(*parts)
        top = min(forks, key=lambda each: each.rank)
        rank, places = top.rank, range(len(top.branches))
        rows = [vars(x)["branches"] if _rank(x) == rank else [x] * len(places) for x in parts]
        found = [self.over(task, *each) for each in zip(*rows, strict=True)]
        if min(map(_rank, found)) <= rank:
            return self.over(_chosen, Fork(rank, tuple(map(t.expression, places))), *found)
        return forked(rank, found)

    def total(self, node: t.Node) -> bool:
        return self.reduce(defined(node)) is TRUE

    def _fold(self, node: t.Node) -> t.Node:
        match node:
            case t.Op(name, args) if all(type(each) is t.Num for each in args):
                with suppress(numbers.Undefined):
                    operands = (numbers.rational(vars(each)["value"]) for each in args)
                    return _exact(numbers.FUNCTIONS[name](*operands), node)
            case t.Op("floor", (x,)) if t.is_integer(x, set()):
                return x
            case t.Op("min" | "max" as name, (a, b)):
                below = self.fold(compare(a, "<=", b))
                return (
                    (a, b)[(below is TRUE) == (name == "max")] if below in (TRUE, FALSE) else node
                )
            case t.Not(part) if part in (TRUE, FALSE):
                return t.negate(part)
            case t.And(parts) | t.Or(parts):
                neutral = type(node)(())
                if t.negate(neutral) in parts and self.total(node):
                    return t.negate(neutral)
                rest = tuple(dict.fromkeys(each for each in parts if each is not neutral))
                return rest[0] if len(rest) == 1 else type(node)(rest)
            case t.Implies(premise, t.And(())) if self.total(premise):
                return TRUE
            case t.ForAll((variable,), body) if variable.name not in t.free_variables(body):
                return body
            case t.Compare(relation, t.Num(x), t.Num(y)):
                return TRUE if numbers.RELATIONS[relation](x, y) else FALSE
            case t.Compare():
                return TRUE if node in self.facts else self._decided(node)
            case t.Apply() | t.Op("floor" | "ceil") if not t.free_variables(node):
                with suppress(ArithmeticError):
                    return _exact(self.computer.function(node)({}), node)
        return node

    def _decided(self, node: t.Compare) -> t.Formula:
        if not t.free_variables(node):
            try:
                return TRUE if self.computer.function(node)({}) else FALSE
            except numbers.Undefined:
                return has_value(t.UNDEFINED)
            except numbers.Unsettled:
                self.computer.spend(0)
        # To say that a sum has a value is to say that it equals itself, which would never end.
        if node not in t.walk(defined(node)) and self.total(node):
            with suppress(Refused):
                same = node.left is node.right
                gap = compare(0 if same else cancel(node.left - node.right), node.relation, 0)
                return TRUE if certain(gap, {}) else FALSE if certain(t.negate(gap), {}) else node
        return node


def forked(rank: tuple[int, int], branches: list[t.Node]) -> t.Node:
    return Fork(rank, tuple(branches)) if len(set(branches)) > 1 else branches[0]


def _rank(node: t.Node) -> tuple[float, ...]:
    return node.rank if isinstance(node, Fork) else (float("inf"),)


def _chosen(place: t.Num, *options: t.Node) -> t.Node:
    return options[int(place.value)]


def _exact(value: object, otherwise: t.Node) -> t.Node:
    return t.Num(numbers.fraction(value)) if type(value) is fmpq else otherwise


def weights(diagram: t.Node, masses: dict[tuple[int, int], list[Fraction]]) -> dict[Any, Fraction]:
    """The probability of each leaf."""
    found = {diagram: Fraction(1)}
    while isinstance(top := min(found, key=_rank), Fork):
        for fork in [each for each in found if isinstance(each, Fork) and each.rank == top.rank]:
            reached = found.pop(fork)
            for branch, mass in zip(fork.branches, masses[top.rank], strict=True):
                found[branch] = found.get(branch, 0) + reached * mass
    return found
