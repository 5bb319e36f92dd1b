"""From a claim about random variables and its `where` lines to a `Statement`."""

from collections.abc import Set
from dataclasses import replace
from typing import cast

from lzproofs.errors import InputError
from lzproofs.verify.language import clauses
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.grammar import Names, Reader
from lzproofs.verify.language.statement import Hint, Limit, Sequence, Sort, Statement
from lzproofs.verify.language.tokens import spelled_out
from lzproofs.verify.language.tree import Formula, compare
from lzproofs.verify.language.typed import chance
from lzproofs.verify.language.typed.builder import TypedBuilder
from lzproofs.verify.language.typed.chance import LAW, OMEGA, indicator, known, surely
from lzproofs.verify.language.typed.forms import Shape
from lzproofs.verify.language.typed.random_ambiguities import Ambiguities
from lzproofs.verify.language.typed.random_lowering import ChanceLowering, for_each
from lzproofs.verify.language.typed.random_reader import IN_ROWS, LAWS, MOMENTS, ChanceReader


class ChanceBuilder(TypedBuilder):
    """While the lines are read, a random variable with no index is one of the `variables`."""

    grammar = ChanceReader
    lowerer = ChanceLowering
    lowering: ChanceLowering
    implicit = (OMEGA.name,)

    def __init__(self, claim: str, lines: list[str]) -> None:
        self.kinds: dict[str, tuple[str, int]] = {}
        self.ranges: list[Formula] = []  # of each line's `for`
        self.named, declared = dict[str, str](), set[str]()
        for reader in (Reader(line, Names()) for line in lines):
            if reader.tokens[reader.find("~")].kind != "end":
                self.named |= {
                    x: f"{x}({', '.join(own)})" if own else x for x, own in clauses.heads(reader)
                }
            elif reader.tokens[colon := reader.find(":", "for")].text == ":":
                declared |= {reader.tokens[x].text for x in reader.level() if x < colon}
        more = [f"{head}: random" for name, head in self.named.items() if name not in declared]
        super().__init__(claim, lines + more)
        if self.kinds and not self.guards and LAW.name not in self.variables:
            self.variables[LAW.name] = t.Variable(LAW.name)
            self.scope.variables.append(LAW.name)
        self.lowering.begin(self.kinds, self.variables.keys(), self.named.keys())

    def _heads(self, reader: Reader) -> list[clauses.Head]:
        heads = super()._heads(reader)
        return [(x, ("t",)) for x, _ in heads] if reader.next.text == "filtration" else heads

    def _declare(self, line: str) -> bool:
        if not super()._declare(line):
            return False
        heads = self._heads(reader := self.grammar(line, self.scope))
        if reader.next.text in ("random", "stopping", *LAWS):
            word = cast(t.Apply, cast(t.Compare, reader.sort(OMEGA)).left).name[1:]
            self.kinds |= {name: (word, len(indices)) for name, indices in heads}
        return True

    def _classify(self, line: str) -> str:
        first, second, *_ = (*(each.text for each in self.grammar(line, Names()).tokens), "")
        moment = first in MOMENTS and second == "["
        special = not self.guards and first in IN_ROWS
        return "hypothesis" if moment or special else super()._classify(line)

    def _quantified(
        self, reader: Reader, known: Set[str] = frozenset()
    ) -> tuple[*clauses.Binders, Formula]:
        if reader.line in self.lines["hypothesis"]:
            if reader.tokens[reader.find("~")].kind != "end":
                return self._distributed(cast(ChanceReader, reader))
            if reader.next.text in {"independent", "iid"} - {*self.variables, *reader.functions}:
                return cast(ChanceReader, reader).independence()
        found = super()._quantified(reader, known)
        self.ranges += found[1]
        return found

    def _distributed(self, reader: ChanceReader) -> tuple[*clauses.Binders, Formula]:
        """Beside `X(t): random` and a declared T, `X(T) ~ ...` might speak of one term."""
        heads = clauses.heads(self.grammar(reader.line, self.scope))
        declared = [x for line in self.declarations for x in self._heads(Reader(line, Names()))]
        for name, _ in heads:
            stem = reader.resolved(name.partition("_")[0] or name)
            alike = [x for x in self.kinds if spelled_out(x) == spelled_out(name)]
            for other in sorted(
                {*alike, *({stem} & self.kinds.keys() & {*self.sequences})} - {name}
            ):
                raise reader.error(f"ambiguous: write {name} as {other} is declared, or rename it")
        for name, own in heads if reader.tokens[reader.find("for")].kind == "end" else ():
            if (name, own) not in declared and (fixed := [x for x in own if x in self.variables]):
                advice = f"add 'for {fixed[0]}: int', or name that term as a random variable"
                raise reader.error(f"ambiguous: this may be one term of {name}, so {advice}")
        return reader.distributed()

    @property
    def integers(self) -> frozenset[str]:
        counts = [x for x, (word, _) in self.kinds.items() if word in ("random int", "stopping")]
        return super().integers | {f"{each}()" for each in counts}

    def symbols(self) -> tuple[tuple[t.Variable, ...], tuple[Sequence, ...]]:
        """The variables and function symbols of the logic."""
        random = (
            Sequence(name, count + 1, f"{name}()" in self.integers, reals=1)
            for name, (_, count) in self.kinds.items()
        )
        plain = (each for name, each in self.sequences.items() if name not in self.kinds)
        variables = tuple(each for name, each in self.variables.items() if name not in self.kinds)
        return variables, (*plain, *random, *self.lowering.laws.values())

    def _lower_recursion(self, call: t.Call, shapes: list[Shape]) -> None:
        """It is first lowered with no outcome, and what that implies is of no real term."""
        super()._lower_recursion(call, shapes)
        arity = len(shapes) + len(self.signatures[call.name][2])

        def current(node: t.Node) -> bool:
            calls = (x for x in t.walk(node) if isinstance(x, t.Call) and x.name == call.name)
            return all(len(each.args) == arity for each in calls)

        self.lowering.implied = [*filter(current, self.lowering.implied)]

    def _hint(self, reader: Reader) -> Hint:
        """A hint assumes nothing, not even that its means are finite."""
        implied, hint = list(self.lowering.implied), super()._hint(reader)
        self.lowering.implied = implied
        if isinstance(hint.content, Formula):
            return replace(hint, content=chance.almost_surely(hint.content, False))
        return hint

    def _statement(self, goal: Formula, given: list[Formula], limit: Limit | None) -> Statement:
        taken = {*self.variables, *self.sequences, *self.equations}
        taken |= {x.name for x in t.walk(t.And((goal, *given))) if isinstance(x, t.Var)}
        taken |= {x.name for _, body in self.written for x in t.walk(body) if isinstance(x, t.Var)}
        if clash := sorted(each for each in taken if each[0] in (OMEGA.name, LAW.name)):
            raise InputError(f"{clash[0]} is reserved where there are random variables: rename it")
        if limit and (
            limit.variable in self.kinds or chance.is_random(self._plain_limit(limit).target)
        ):
            raise InputError("a random variable can neither tend to a limit nor be one")
        found, (variables, _) = super()._statement(goal, given, limit), self.symbols()
        Ambiguities(self).check(found, self.ranges)
        if any(isinstance(x, t.Order) and chance.is_random(x) for x in t.walk(found.claim)):
            raise InputError("an order of growth cannot be random: state it for a mean")
        implied = [*self._filtered(), *map(self._finished, self.lowering.implied)]
        hypotheses = t.all_of(chance.almost_surely(x, True) for x in (*found.hypotheses, *implied))
        sorts = self.sorts | {x: Sort("random") for x, y in self.kinds.items() if y[0] not in LAWS}
        sorts |= {symbol.name: sort for sort, symbol in self.lowering.laws.items()}
        return replace(
            found,
            claim=chance.almost_surely(found.claim, False),
            variables=(*variables, t.Variable(LAW.name)),
            hypotheses=tuple(dict.fromkeys(t.conjuncts(hypotheses))),
            sequences=self.symbols()[1],
            sorts=tuple(sorts.items()),
        )

    def _filtered(self) -> list[Formula]:
        """A filtration grows, and knows each sequence's past, by its first index."""
        s, now, *rest = (t.fresh_name(x, self.variables) for x in "stabcdefgh")
        earlier, facts = list[Formula]([compare(t.Var(s), "<=", t.Var(now))]), list[Formula]()
        filtrations = [name for name, (word, _) in self.kinds.items() if word == "filtration"]
        if len(filtrations) != 1 and any(word == "stopping" for word, _ in self.kinds.values()):
            raise InputError("a stopping time needs just one filtration, as in 'F: filtration'")
        for line in self.declarations if filtrations else ():
            for name, own in self._heads(Reader(line, Names())):
                if name in self.kinds and "t" in own[1:]:
                    raise InputError(f"ambiguous: {name}'s first index is the time, so put t first")
        for name in filtrations:
            old, law = (t.Call(name, (t.Var(each), OMEGA)) for each in (s, now))
            facts.append(for_each([now], [], chance.splits(law)))
            facts.append(for_each([s, now], earlier, surely(chance.splits(law, old))))
            facts.append(for_each([s, now], earlier, known(old, law)))
            for other, (word, count) in self.kinds.items():
                indices = [s, *rest][:count]
                term = t.Call(other, (*map(t.Var, indices), OMEGA))
                if word == "stopping":
                    stopped = indicator(compare(term, "<=", t.Var(now)))
                    facts.append(for_each([*indices, now], [], known(stopped, law)))
                elif count and word not in LAWS:
                    facts.append(for_each([*indices, now], earlier, known(term, law)))
        return facts
