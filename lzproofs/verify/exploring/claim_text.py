"""A claim as text. A changed one is read afresh, so its certificate says what was decided."""

from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import pairwise

from lzproofs.errors import InputError
from lzproofs.verify.evaluation import Undefined, holds_at
from lzproofs.verify.formula.clock import Clock
from lzproofs.verify.formula.pipeline import USABLE, decide
from lzproofs.verify.formula.typed import is_typed
from lzproofs.verify.language import Statement, parse
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.grammar import Names, Reader
from lzproofs.verify.language.parser import split_lines
from lzproofs.verify.language.typed.showing import typed_text
from lzproofs.verify.result import Result


@dataclass(frozen=True)
class Declaration:
    """A line such as `x, a(i): real >= 0`, in its three parts."""

    heads: tuple[str, ...]
    kind: str
    bounds: str

    def __str__(self) -> str:
        return f"{', '.join(self.heads)}: {self.kind} {self.bounds}".strip()


@dataclass(frozen=True)
class ClaimText:
    claim: str
    where: tuple[str, ...]

    @cached_property
    def statement(self) -> Statement:
        return parse(self.claim, self.where)

    @cached_property
    def lines(self) -> tuple[str, ...]:
        return tuple(each.strip() for each in split_lines(self.where))

    @property
    def is_pointwise(self) -> bool:
        """Whether a point of its domain is a few numbers."""
        statement = self.statement
        hidden = any(isinstance(x, t.Order) for x in t.walk(statement.claim))
        return not (statement.limit or statement.sequences or hidden or is_typed(statement))

    def declaration(self, line: str) -> Declaration | None:
        reader = Reader(line, Names())
        mark, tokens = reader.find(":", "in"), reader.tokens
        known = {x.name for x in self.statement.variables} | {
            x.name for x in self.statement.sequences
        }
        if reader.find("for", "forall") < mark or tokens[mark].kind == "end":
            return None
        if tokens[0].text not in known or tokens[mark + 1].kind != "name":
            return None
        level = list(reader.level())
        commas = [-1, *(k for k in level if k < mark and tokens[k].text == ","), mark]
        heads = (line[tokens[a + 1].start : tokens[b].start].strip() for a, b in pairwise(commas))
        ends = (k for k in level if k > mark and tokens[k].text in ("in", "for", *t.NEGATED))
        end = tokens[next(ends, -1)].start
        return Declaration((*heads,), line[tokens[mark].stop : end].strip(), line[end:].strip())

    def fixing(self, name: str, value: t.Expr | str) -> "ClaimText":
        """With the variable defined as this value, which may mention the other variables."""
        lines, value = [], value if isinstance(value, str) else typed_text(value)
        for line in self.lines:
            if found := self.declaration(line):
                heads = tuple(x for x in found.heads if Reader(x, Names()).next.text != name)
                if heads != found.heads:
                    line = str(replace(found, heads=heads)) if heads else ""
            lines.append(line)
        fixed = ClaimText(self.claim, (*filter(None, lines), f"{name} := {value}"))
        try:
            if name not in (each.name for each in fixed.statement.variables):
                return fixed
        except InputError:  # The name is also that of a built-in.
            pass
        return ClaimText(self.claim, (*self.where, f"{name} == {value}"))

    def allows(self, name: str, value: Fraction) -> bool:
        """Whether the value meets the variable's own bounds."""
        own = (x for x in self.statement.hypotheses if t.free_variables(x) == {name})
        plain = (x for x in own if not any(isinstance(y, t.Call | t.Apply) for y in t.walk(x)))
        with suppress(Undefined):
            return bool(holds_at(t.all_of(plain), {name: t.Num(value)}))
        return False

    def assuming(self, *facts: t.Formula) -> "ClaimText":
        return ClaimText(self.claim, (*self.where, *map(typed_text, facts)))

    def decided(self, clock: Clock) -> Result:
        return self.signed(decide(self.statement, clock.left / USABLE * 0.97, repair=False))

    def signed(self, result: Result) -> Result:
        """With this text on its certificate."""
        text = {"claim": self.claim, "where": list(self.where)}
        return replace(result, certificate=result.certificate and result.certificate | text)
