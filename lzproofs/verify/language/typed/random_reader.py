"""The grammar of claims about random variables.

As it is written, `E[f | Y]` is `Apply("E", (f, Y))`, and a random variable has no outcome.
"""

from collections.abc import Set
from copy import copy
from dataclasses import replace
from itertools import pairwise
from typing import cast

from lzproofs.verify.language import clauses
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.grammar import Names
from lzproofs.verify.language.tokens import Token
from lzproofs.verify.language.tree import Expr, Formula, Node
from lzproofs.verify.language.typed import chance
from lzproofs.verify.language.typed.chance import indicator
from lzproofs.verify.language.typed.forms import holds
from lzproofs.verify.language.typed.reader import TypedReader

MOMENTS = {"E": 1, "Var": 1, "Pr": 1, "Cov": 2}  # with their arguments before the bar
BLACKBOARD = {"𝔼": "E", "mathbb{E}": "E", "ℙ": "Pr", "mathbb{P}": "Pr"}
LAWS = ("filtration", "conditioning")  # the types whose values are conditional laws
IN_ROWS = ("surely", "known", "outcome", "splits", "finite", "law", "at", "under")


class ChanceReader(TypedReader):
    def __init__(self, line: str, scope: Names) -> None:
        super().__init__(line, scope)
        for at, (token, after) in enumerate(pairwise(self.tokens)):
            own = {token.text, plain := BLACKBOARD.get(token.text, "")}
            if plain and after.text == "[" and own.isdisjoint({*self.variables, *self.functions}):
                self.tokens[at] = replace(token, text=plain)

    @property
    def sorts(self) -> Set[str]:  # type: ignore[override]
        return {*super().sorts, "random", "stopping", *LAWS[: 1 + self.in_rows]}

    def sort(self, member: Expr) -> Formula:
        if not (word := self.accept("random", "stopping", *LAWS)):
            return super().sort(member)
        if word == "stopping":
            self.expect("("), self.name(), self.expect(")")
        return holds(f":{word}{' int' * bool(word == 'random' and self.accept('int'))}", member)

    def _unindexed(self) -> Node:
        name, bracket = self.next.text, self.peek(1).text
        moment, special = name in MOMENTS and bracket == "[", name in IN_ROWS and bracket == "("
        if name in (*self.variables, *self.functions) or not (moment or (special and self.in_rows)):
            return super()._unindexed()
        self.position += 2
        with self.nested(bracket):
            inner = cast(ChanceReader, self.enclosed())
            args = inner._moment(name) if moment else inner._items()
        self.expect("]" if moment else ")")
        moved = name in ("at", "under") and any(map(event_of, args))
        return holds(name, *args) if moved or name in IN_ROWS[:3] else t.Apply(name, tuple(args))

    def _scalar(self, node: Expr, token: Token) -> Expr:
        squared = self.line.startswith(("^2(", "²("), token.stop)
        if node == t.E and token.text == "E" and (squared or self._juxtaposed()):
            raise self.error("ambiguous: write E[X] for a mean, or E*X with Euler's number", token)
        return super()._scalar(node, token)

    def _moment(self, name: str) -> list[Expr]:
        """Any other bars are those of absolute values, so they come in pairs."""
        bars, given = [x for x in self.level() if self.tokens[x].text == "|"], []
        if len(bars) % 2:
            spaced = [x for x in bars[::2] if len(bars) == 1 or (self.gap(x) and self.gap(x + 1))]
            if len(spaced) != 1:
                raise self.error("ambiguous: write abs(...) beside a conditioning bar")
            after = copy(self)
            after.position, self.tokens = (
                spaced[0] + 1,
                [*self.tokens[: spaced[0]], self.tokens[-1]],
            )
            given = after._items()
        start = self.next
        if name == "Pr":
            first = [indicator(clauses.for_all(*self.quantified()))]
            self.finish()
        elif len(first := self._items()) != MOMENTS[name] or any(map(event_of, first)):
            raise self.error(f"{name} takes {MOMENTS[name]} term(s), and Pr a formula", start)
        return first + given

    def _items(self) -> list[Expr]:
        """Terms, and formulas as events."""
        found: list[Expr] = []
        while not found or self.accept(","):
            node = self._conditional()
            if isinstance(node, Formula):
                node = t.Apply("event", (indicator(node),))
            found.append(cast(Expr, node))
        self.finish()
        return found

    def distributed(self) -> tuple[*clauses.Binders, Formula]:
        """`X(i) ~ Bernoulli(p(i))`, perhaps with `for i >= 1`."""
        heads = clauses.heads(self)
        self.variables += (indices := [*dict.fromkeys(x for _, each in heads for x in each)])
        named, ranges = clauses.trailing_binders(self, set(indices))
        _, start, word = self.expect("~"), self.next, self.name()
        laws = chance.NAMED | chance.SPECIAL
        if word not in laws or any(each.name not in indices for each in named):
            raise self.error(f"write X ~ LAW(...), where LAW is one of {', '.join(laws)}", start)
        args = self._arguments(self.expect("("))
        if len(args) != (count := laws[word].__code__.co_argcount - (word in chance.NAMED)):
            raise self.error(f"{word} takes {count} parameter(s), not {len(args)}", start)
        members = [t.Call(x, tuple(map(t.Var, own))) if own else t.Var(x) for x, own in heads]
        facts = [holds("follows", each, t.Apply(word, tuple(args))) for each in members]
        return [t.Variable(each, True) for each in indices], ranges, t.all_of(facts)

    def independence(self) -> tuple[*clauses.Binders, Formula]:
        """A sequence's name alone stands for all of its terms."""
        variables, ranges = clauses.trailing_binders(self, set())
        word, _, members = self.name(), self.expect("("), list[Expr]()
        while not members or self.accept(","):
            name = self.resolved(self.next.text or "?")
            bare = self.peek(1).text in (",", ")") and name in self.indices and self.functions[name]
            self.position += bool(bare)
            members.append(t.Apply("terms", (t.Var(name),)) if bare else self.expression())
        self.expect(")")
        facts = [holds(word, *members)]
        while not variables and self.separator():
            again = self.next.text in {"independent", "iid"} - {*self.variables, *self.functions}
            facts.append(self.independence()[2] if again else self.condition())
        return variables, ranges, t.all_of(facts)


def event_of(item: Expr) -> Formula | None:
    match item:
        case t.Apply("event", (t.If(formula),)):
            return formula
    return None
