"""Constants that a proof picks as it goes: thresholds, bounds, and the limits of sums.

Each is a new variable, of which something is assumed. A theorem that such a value exists removes
the assumption again from any conclusion that doesn't mention the variable.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.terms import exists
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.scope import QUICK, SEARCH, Scope


def existential(formula: Formula) -> tuple[t.Variable, Formula] | None:
    """The variable and the body of `exists`."""
    match formula:
        case t.Not(t.ForAll((variable,), t.Not(body))):
            return variable, body
    return None


def eventual(formula: Formula) -> tuple[t.Variable, Formula] | None:
    """The variable and the body of `eventually`."""
    match existential(formula):
        case start, t.ForAll((variable,), t.Implies(t.Compare(">=", left, right), body)):
            if (left, right) == (t.Var(variable.name), t.Var(start.name)):
                return variable, body
    return None


def witnessed(formula: Formula, term: Expr, *premises: Theorem) -> Theorem:
    """`exists(...)`, from its body at the term, and from the term's being defined."""
    every = cast(t.ForAll, cast(t.Not, formula).part)
    return infer.tautology(formula, logic.specialise(every, (term,)), *premises)


@dataclass(frozen=True)
class Choice:
    """`assumed` is the body of `existence`, at the variable."""

    variable: t.Var
    assumed: Theorem
    existence: Theorem

    @staticmethod
    def of(existence: Theorem, name: str) -> "Choice":
        bound, body = cast(tuple[t.Variable, Formula], existential(existence.conclusion))
        assumed = logic.assume(t.substitute(body, {bound.name: t.Var(name)}))
        return Choice(t.Var(name), assumed, existence)

    def removed_from(self, theorem: Theorem) -> Theorem:
        if (body := self.assumed.conclusion) not in theorem.assumptions:
            return theorem
        contrary = t.Not(theorem.conclusion)
        never = infer.tautology(t.Not(body), infer.given(theorem, [body]), logic.assume(contrary))
        every = logic.generalise(never, (t.Variable(self.variable.name),))
        return infer.tautology(theorem.conclusion, infer.given(every, [contrary]), self.existence)


def without(choices: Sequence[Choice], theorem: Theorem) -> Theorem:
    for choice in reversed(choices):  # A choice may rest on those before it.
        theorem = choice.removed_from(theorem)
    return theorem


@dataclass(frozen=True)
class Patience:
    """`depth` is how many terms of a sum's expansion are found; past 1, an oscillation with few
    values is taken case by case. `effort` is that of the provers that know nothing of limits.
    """

    depth: int = 1
    effort: int = QUICK


class Constants:
    """The parameters, and the constants chosen so far, in one attempt at a proof."""

    def __init__(self, scope: Scope, taken: Iterable[str], patience: Patience) -> None:
        self.scope, self.patience, self.depth = scope, patience, patience.depth
        self.taken = {*taken, *scope.variables}
        self.choices: list[Choice] = []
        self.doubts: list[Expr] = []  # coefficients whose signs were wanted in vain
        self.beyond: list[Theorem] = []  # each says something of all integers past a threshold
        self.estimates: dict[str, Callable[[], Theorem]] = {}  # of constants, made on demand
        self.reached: list[tuple[object, Formula]] = []  # each tail, and what was shown in it
        self.denied: t.Compare | None = None  # the last comparison that was shown to be false
        self.places: dict[str, Expr] = {}  # the subsequence and the member at which it failed
        self.counter = t.Variable(self.fresh("n"), True)  # of those paths
        self.approximate = False  # whether more depth could help
        self.open: dict[Expr, list[t.Compare]] = {}  # constants to pick last, and what each needs
        self.found: dict[object, object] = {}  # what is worth finding only once
        self.epsilon = t.Var(self.fresh("eps"))
        positive = compare(self.epsilon, ">", 0)
        some = exists([t.Variable(self.epsilon.name)], positive)
        one = witnessed(some, t.expression(1), infer.linear(compare(1, ">", 0)))
        self.choose(one, self.epsilon.name)

    def fresh(self, letter: str) -> str:
        names = (f"{letter}{number or ''}" for number in count())
        self.taken.add(name := next(each for each in names if each not in self.taken))
        return name

    def choose(self, existence: Theorem, name: str) -> Choice:
        self.choices.append(choice := Choice.of(existence, name))
        parts = t.conjuncts(choice.assumed.conclusion)
        self.learn(*(infer.tautology(p, choice.assumed) for p in parts if isinstance(p, t.Compare)))
        return choice

    def learn(self, *theorems: Theorem) -> None:
        self.scope = self.scope.knowing(*theorems, tell=True)
        self.scope.assumed = self.scope.assumed.union(*(each.assumptions for each in theorems))

    def settle(self, doubt: Expr) -> bool:
        """Whether more is learnt of a coefficient whose sign the quick tests left open."""
        if doubt in self.doubts or self.scope.facts.sign(doubt):
            return False
        self.doubts.append(doubt)
        names = t.free_variables(doubt)
        for name in sorted(names & set(self.estimates)):
            with suppress(Refused):
                self.learn(self.estimates.pop(name)())
                return True
        series = any(isinstance(each, t.Big) for each in t.walk(doubt))
        if (names and not series) or not names.isdisjoint(c.variable.name for c in self.choices):
            return False
        for relation, effort in ((">", QUICK), ("<", QUICK), ("==", SEARCH)):
            for theorem in self.scope.attempt(compare(doubt, relation, 0), effort):
                self.learn(theorem)
                return True
        return False

    def closed(self, theorem: Theorem) -> Theorem:
        """With nothing assumed of the constants."""
        return without(self.choices, theorem)

    def for_every_epsilon(self, theorem: Theorem) -> Theorem:
        """For all `epsilon` > 0, the conclusion."""
        arbitrary = infer.given(without(self.choices[1:], theorem), [compare(self.epsilon, ">", 0)])
        return logic.generalise(arbitrary, (t.Variable(self.epsilon.name),))
