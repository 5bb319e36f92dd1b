"""The oracle with random variables, and its judgement of a whole claim.

A point's `LAW` is a list of outcomes. Each has its `MASS`, and a value for each random term
such as `("X", 1)`. A value may be a named law, which is then independent of everything else.
"""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from itertools import product
from math import prod
from typing import Any

from fuzzing.typed import numerical
from fuzzing.typed.arithmetic import ONE, ZERO, Unclear, Undefined, divide, holds, sign, whole
from fuzzing.typed.forms import Array, Mdp
from fuzzing.typed.numerical import Infinite
from fuzzing.typed.oracle import WINDOW, Oracle, Scope
from fuzzing.typed.syntax import Tree, Where, names

FORMULAS = ("chain", "is", "and", "or", "not", "implies", "all", "some")
RANDOM = ("random", "filtration", "conditioning")
SQUARE = ("symmetric", "psd", "pd", "stochastic")
LAW, MASS = "joint law", ("probability",)


class NeedsOutcome(Exception):
    """A random term stands outside any mean."""


class NeedsDraw(Exception):
    """A term with a named law has yet to be integrated over."""


class Judge(Oracle):
    def of(self, tree: Tree, scope: Scope) -> Any:
        match tree:
            case "moment", word, terms, given:
                return self.moment(word, terms, given, scope)
            case "follows", member, (_, word, *args):
                law = numerical.named(word, *(self.of(each, scope) for each in args))
                return self.marginal([self.key(member, scope)]) == _as_rows(law)
            case "call", "independent" | "iid" as word, *members:
                return self.independent({each[1] for each in members}, word == "iid")
            case "call", "splits" | "finite", (_, name) if self.kind(name) in RANDOM:
                return ONE  # A drawn law is finite, and a drawn partition gives a conditional law.
            case "call", "surely", formula:
                return self.surely(formula, scope)
            case (kind, *_) if kind in FORMULAS and "ω" not in scope:
                with suppress(NeedsOutcome):
                    if kind in ("and", "all", "some", "implies") or not self.is_random(tree):
                        return super().of(tree, scope)
                return self.surely(tree, scope)
        return super().of(tree, scope)

    def is_random(self, tree: Any) -> bool:
        """Whether a random term stands outside every mean, or a mean is conditional."""
        match tree:
            case "moment", _, _, given:
                return any(each[0] not in FORMULAS for each in given)
            case ("name" | "call", name, *_) if self.kind(name) in RANDOM:
                return True
            case ("name" | "call", name, *_) if name in self.where.definitions:
                bodies = [x for _, x in self.where.definitions[name] if name not in names(x)]
                recursive = len(bodies) < len(self.where.definitions[name])
                return any(map(self.is_random, bodies)) or (recursive and LAW in self.point)
        return isinstance(tree, tuple) and LAW in self.point and any(map(self.is_random, tree))

    def kind(self, name: Any) -> str:
        return self.where.declared[name][1].word if name in self.where.declared else ""

    def key(self, member: Tree, scope: Scope) -> tuple:
        return (member[1], *(whole(self.of(each, scope)) for each in member[2:]))

    def member(self, name: str, indices: list, scope: Scope) -> Any:
        if self.kind(name) not in RANDOM:
            return super().member(name, indices, scope)
        if "ω" not in scope:
            raise NeedsOutcome
        if (x := scope["ω"].get(key := (name, *map(whole, indices)))) is None:
            raise Unclear
        if isinstance(x, Infinite):
            raise NeedsDraw(key)
        return x

    def at(self, outcome: dict, task: Callable[[Scope], Any], scope: Scope, depth: int = 0) -> Any:
        try:
            return task(scope | {"ω": outcome})
        except NeedsDraw as error:
            if depth:
                raise Unclear from None
            (key,) = error.args
            return outcome[key].mean(lambda x: self.at(outcome | {key: x}, task, scope, 1))

    def surely(self, formula: Tree, scope: Scope) -> bool:
        def fails(at: Scope) -> Any:
            return ONE - self.of(formula, at)

        chances = [self.at(each, fails, scope) for each in self.point[LAW]]
        self.sampled |= float in map(type, chances)
        return not any(each and sign(each) for each in chances)

    def moment(self, word: str, terms: Tree, given: Tree, scope: Scope) -> Any:
        events = ("and", *(each for each in given if each[0] in FORMULAS))
        outcomes, cell = self.point[LAW], list[Any]()
        for term in (each for each in given if each[0] not in FORMULAS):
            try:
                cell.append(here := self.of(term, scope))
                there = [self.of(term, scope | {"ω": each}) for each in outcomes]
            except NeedsDraw:
                raise Unclear from None
            outcomes = [x for x, y in zip(outcomes, there, strict=True) if holds(y, "==", here)]

        def total(*factors: Tree) -> Any:
            def weight(at: Scope) -> Any:
                inside = self.of(events, at)
                return prod((self.of(x, at) for x in factors), start=ONE) if inside else ZERO

            return sum(each[MASS] * self.at(each, weight, scope) for each in outcomes)

        def value() -> Any:
            mass = total()
            if word in ("E", "Pr"):
                return divide(total(*terms), mass)
            x, y = terms[0], terms[-1]
            return divide(total(x, y), mass) - total(x) * total(y) / mass**2

        bound = [each for each in scope.items() if each[0] != "ω"]
        return self.once((word, terms, given, repr(cell), repr(bound)), value)

    def marginal(self, keys: list[tuple]) -> dict[tuple, Any]:
        masses = Counter[tuple]()
        for outcome in self.point[LAW]:
            if not outcome.keys() >= set(keys):
                raise Unclear
            masses[tuple(map(outcome.get, keys))] += outcome[MASS]
        return dict(masses)

    def independent(self, members: set[str], same: bool) -> bool:
        keys = [key for key in self.point[LAW][0] if key[0] in members]
        laws, joint = [self.marginal([key]) for key in keys], self.marginal(keys)
        if prod(map(len, laws)) != len(joint) or (same and any(x != laws[0] for x in laws)):
            return False
        return all(
            p == prod(law[x,] for law, x in zip(laws, row, strict=True)) for row, p in joint.items()
        )

    def is_declared(self, name: str) -> bool:
        """Whether the point's value is of the declared type, as far as the point says."""
        count, kind = self.where.declared[name]
        sizes = [whole(self.of(each, {})) for each in kind.sizes]
        if kind.word in RANDOM:
            rows = self.point[LAW]
            found = [x for row in rows for key, x in row.items() if key[0] == name]
            return all(isinstance(x, Infinite) or self.is_of(x, kind, {}) for x in found)
        found = []
        for indices in product(WINDOW, repeat=count) if kind.word != "function" else ():
            with suppress(Unclear):
                found.append(self.member(name, [ONE * each for each in indices], {}))
        shape = tuple(sizes * (2 if kind.word in SQUARE else 1))
        return all(_shape(x) == shape and self.is_of(x, kind, {}) for x in found)

    def verdict(self, claim: Tree) -> str:
        """`true`, `likely`, `false`, `undefined`, `outside` or `unclear`.

        A claim is `likely` if it is true wherever it was tried, and has a `for` with no end.
        """
        try:
            declared = (x for x in self.where.declared if x not in self.where.definitions)
            if not all(map(self.is_declared, declared)):
                return "outside"
            undefined = False
            for each in self.where.hypotheses:
                try:
                    if not self.of(each, {}):
                        return "outside"
                except Undefined:
                    undefined = True
            self.sampled = False
            if undefined:
                raise Undefined
            return "false" if not self.of(claim, {}) else "likely" if self.sampled else "true"
        except Undefined:
            return "outside" if self.classical else "undefined"
        except (Unclear, OverflowError):
            return "unclear"


def _shape(x: Any) -> tuple[int, ...]:
    return x.reward.shape if isinstance(x, Mdp) else x.shape if isinstance(x, Array) else ()


def _as_rows(law: Any) -> dict[tuple, Any]:
    return {(law,): ONE} if isinstance(law, Infinite) else {(x,): p for x, p in law.items()}


def judge(claim: Tree, where: Where, point: Scope, classical: bool = False) -> str:
    return Judge(where, point, classical).verdict(claim)
