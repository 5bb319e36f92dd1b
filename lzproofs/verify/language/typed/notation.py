"""The notation of a row of forms, axioms or lemmas: its declarations, and text read in them.

A row has no guards. Its sequences are partial: `x(t): vector(d) for 1 <= t <= T` says where x has
values, a line with no `for` gives it one at each integer, and `f: partial function` says nothing.
"""

from collections.abc import Iterable
from typing import cast

from lzproofs.errors import InputError
from lzproofs.verify.language import clauses
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.parser import split_lines
from lzproofs.verify.language.tree import Expr, Formula
from lzproofs.verify.language.typed.chance import OMEGA, almost_surely
from lzproofs.verify.language.typed.context import whole
from lzproofs.verify.language.typed.forms import Shape, holds
from lzproofs.verify.language.typed.random_reader import ChanceReader
from lzproofs.verify.language.typed.randomness import ChanceBuilder


class RowReader(ChanceReader):
    in_rows = True


class Notation:
    """`hypotheses` are all the premises: the types of the variables and sequences among them."""

    def __init__(
        self, where: Iterable[str], old: "Notation | None" = None, recursions: bool = False
    ) -> None:
        self.where: list[str] = [*(old.where if old else ()), *(new := split_lines(where))]
        self._names = _Row(
            "", [" ".join(x.replace(": partial ", ": ").split()) for x in self.where]
        )
        premises = self._names.premises(self.where)[len(self.where) - len(new) :]
        if self._names.recursive and not (recursions or old):
            raise InputError("a row has no recursion: declare a sequence, and state its equations")
        found = (*(old.hypotheses if old else ()), *t.conjuncts(t.And(tuple(premises))))
        self.hypotheses: tuple[Formula, ...] = tuple(dict.fromkeys(found))
        self.variables, self.sequences = self._names.symbols()
        self.sorts = tuple(self._names.sorts.items())

    def extended(self, lines: Iterable[str]) -> "Notation":
        """With more declarations, hypotheses and abbreviations, which come after the old ones."""
        return Notation(lines, self)

    def read(self, text: str) -> tuple[Expr | Formula, Shape]:
        """A formula or a term, whichever it is."""
        reader = self._names.grammar(" ".join(text.split()), self._names.scope)
        quantified = reader.tokens[reader.find("for", "forall")].kind != "end"
        node = clauses.for_all(*reader.quantified()) if quantified else reader._conditional()
        reader.finish()
        return cast(tuple[Expr | Formula, Shape], self._names.lowered(node))

    def formula(self, text: str) -> Formula:
        if not isinstance(node := self.read(text)[0], Formula):
            raise InputError(f"expected a formula, but found the term {text}")
        return node

    def term(self, text: str) -> tuple[Expr, Shape]:
        node, shape = self.read(text)
        if not isinstance(node, Expr):
            raise InputError(f"expected a term, but found the formula {text}")
        return node, shape


class _Row(ChanceBuilder):
    grammar = RowReader
    guards = False

    def _declare(self, line: str) -> bool:
        """In a row, `t in real` is a hypothesis."""
        reader = self.grammar(line, self.scope)
        return reader.find(":") < reader.find("in") and super()._declare(line)

    def lowered(self, node: t.Node) -> tuple[t.Node, Shape]:
        """A random formula holds at every outcome, unless a proof has fixed one."""
        found, shape = super().lowered(node)
        closed = isinstance(found, Formula) and OMEGA.name not in self.variables
        return almost_surely(cast(Formula, found), True) if closed else found, shape

    def premises(self, typed: list[str]) -> list[Formula]:
        """What each line says."""
        self._definitions()
        lines = [self._facts(x, ": partial " in y) for x, y in zip(self.texts, typed, strict=False)]
        self._declare_sorts([each for types, _ in lines for each in types])
        return [
            t.all_of([*self._positive(types), *map(self._plain, facts)]) for types, facts in lines
        ]

    def _facts(self, line: str, partial: bool) -> tuple[list[Formula], list[Formula]]:
        """The types that a line declares, and all that it says."""
        reader = self.grammar(line, self.scope)
        if line not in self.declarations:
            if line not in self.lines["hypothesis"]:
                return [], []
            fact = clauses.for_all(*self._quantified(reader))
            reader.finish()
            return [], [fact]
        heads = self._heads(self.grammar(line, self.scope))
        reader.variables += (indices := [index for _, each in heads for index in each])
        named, ranges = clauses.trailing_binders(reader, set(indices))
        if any(each.name not in indices for each in named):
            raise InputError(f"only a sequence's own indices may range in {line}")
        types, facts = self._bounds(reader), list[Formula]()
        reader.finish()
        for name, own in heads:
            member = t.Call(name, tuple(map(t.Var, own))) if own else t.Var(name)
            bound = tuple(t.Variable(x, bool(self.scope.indices[name])) for x in own)
            if name in self.kinds:
                continue
            if name + "()" * bool(own) in self.integers:
                facts.append(t.ForAll(bound, whole(member)) if own else whole(member))
            elif own:
                facts.append(t.ForAll(bound, holds("real", member)))
        return types, [] if partial else [_within(ranges, each) for each in (*facts, *types)]


def _within(ranges: list[Formula], fact: Formula) -> Formula:
    return (
        clauses.for_all([*fact.variables], ranges, fact.body)
        if isinstance(fact, t.ForAll)
        else fact
    )
