"""A `where` line in LaTeX, as the formulas that it assumes, each with the names it introduces."""

import re
from collections.abc import Container
from dataclasses import dataclass, field, replace

from lzproofs.verify.tex import bindings, plain, relating, sentences
from lzproofs.verify.tex.expressions import TexReader
from lzproofs.verify.tex.heads import Head, head
from lzproofs.verify.tex.lexer import lexed
from lzproofs.verify.tex.marks import is_latex
from lzproofs.verify.tex.names import Entry, Glossary
from lzproofs.verify.tex.pieces import (
    Pieces,
    clauses,
    find,
    mentions,
    relations,
    spelled,
    split,
    trimmed,
)
from lzproofs.verify.tex.vocabulary import RELATIONS

REALS = r"\s*(?:\\mathbb\s*\{?R\}?|\\R|ℝ)\s*"
FUNCTION = re.compile(rf"([^:]+)(?::|\\colon){REALS}\\(?:to|rightarrow){REALS}[$.,]*")
INDEPENDENCE = ("iid", "independent")


@dataclass(eq=False)
class Assumption:
    """One formula of a `where` line, with the `tail` that quantifies it."""

    reader: TexReader
    pieces: Pieces
    tail: Pieces = ()
    prefix: str = ""  # of a hint
    typed: str = ""  # the plain type in `\\gamma: real > 0`
    generic: bool = False  # whether its indices stand for any, though a line declares them
    declared: list[Entry] = field(default_factory=list)
    unsettled: list[Entry] = field(default_factory=list)  # whose types depend on their uses
    sizes: list[str] = field(default_factory=list)  # that its set names
    names_set: bool = False
    defined: tuple[Entry, Head] | None = None
    definition: str = ""  # in the plain language, once a trial reading has made it

    @property
    def scope(self) -> Glossary:
        return self.reader.scope

    @property
    def sign(self) -> str:
        """Its first relation, if it is a single chain."""
        connectives = ("implies", "iff", "or", "not", "for", "exists")
        simple = not self.prefix and find(self.pieces, connectives) == len(self.pieces)
        return next((each.text for each in relations(self.pieces) if simple), "")

    @property
    def sides(self) -> list[Pieces]:
        return split(self.pieces, (*RELATIONS, *INDEPENDENCE))

    @property
    def is_about_laws(self) -> bool:
        return self.sign in ("~", "⊥") or find(self.pieces, INDEPENDENCE) < len(self.pieces)

    @property
    def declarations(self) -> list[str]:
        lines = []
        for entry in self.declared:
            own = "" if entry.kind in ("function", "filtration") else "ijklmn"[: entry.arity]
            name = f"{entry.name}({', '.join(own)})" if own else entry.name
            lines.append(f"{name}: {self.typed or entry.type}")
        return lines

    def heads(self, side: Pieces) -> list[Head]:
        """The names of a list. `x_1, ..., x_n` is one sequence."""
        parts = [x for x in split(side, (",", "and")) if x]
        listed = [x for x in parts if spelled(x) != "..."]
        found = [x for each in listed if (x := head(self.reader, each, self.tail))]
        if len(listed) < len(parts):
            return found[:1]
        found = [each for each in found if not each.squared]
        return [x.as_name() if x.numbered and not self.scope.find(x.spelling) else x for x in found]

    def new(self, side: Pieces) -> list[Head]:
        """Those of its names that nothing declares or quantifies."""
        ranges = clauses(sentences.unwrapped(self.tail[1:]))
        bound = [x for each in ranges for x, _ in bindings.subjects(self.reader, each)]
        found = [x for x in self.heads(side) if x.counted == len(x.patterns) or self.sign == "~"]
        return [x for x in found if x.spelling not in bound and not self.scope.find(x.spelling)]

    def declare(self, names: list[Head], written: str) -> list[Entry]:
        found = [plain.typed(each.spelling.name, len(each.patterns), written) for each in names]
        self.declared += map(self.scope.declare, found)
        return found

    def conditions(self, parameters: list[Entry]) -> list[str]:
        """What the tail says of the parameters of a definition or a law."""
        parts = [x for x in clauses(sentences.unwrapped(self.tail[1:])) if relations(x)]
        found = [each for part in parts for each in relating.links(self.reader, part)]
        for name in (each.name for each in parameters):
            found = [bindings.facing(name, each) for each in found]
        return [each.text for each in found]


def of_line(reader: TexReader, words: Container[str]) -> list[Assumption]:
    def after(start: int) -> Pieces:
        return lexed(" " * start + reader.line[start:], words)

    if hint := plain.HINT.match(reader.line):
        return [Assumption(reader, after(hint.end()), prefix=f"{hint[1]}: ")]
    if found := FUNCTION.fullmatch(reader.line):
        return [Assumption(reader, lexed(found[1], words), typed="function")]
    if not (found := plain.DECLARATION.fullmatch(reader.line)):
        return parted(reader, after(0))
    names = lexed(found["heads"], words)
    if not is_latex(found["rest"]):
        return [Assumption(reader, names, typed=(found["type"] + found["rest"]).strip())]
    bounds = Assumption(reader, names + after(found.start("rest")), generic=True)
    return [Assumption(reader, names, typed=found["type"].strip()), bounds]


def parted(reader: TexReader, pieces: Pieces) -> list[Assumption]:
    """A line's formulas. A closing `for` serves the last one, and any other that uses its name."""
    pieces = pieces[1:] if pieces and pieces[0].text == "where" else pieces
    cut = find(pieces, ("for", "if"))
    if not cut or find(pieces, ("implies", "iff", "or", "exists")) < len(pieces):
        return [Assumption(reader, pieces)]
    tail = pieces[cut:]
    if not tail and (at := sentences.side_condition(reader, pieces, "quantifier")):
        cut, tail = at, (replace(pieces[at], kind="sign", text="for"), *pieces[at:])
    parts = split(trimmed(pieces[:cut]), ("and", "where"))
    parts = parts if all(map(relations, parts)) else [pieces[:cut]]
    *others, last = (trimmed(x) for each in parts for x in clauses(trimmed(each)))
    letter = next((x.text for x in sentences.unwrapped(tail[1:]) if x.is_name), "")
    found = [Assumption(reader, each, tail * mentions(each, letter)) for each in others]
    return [*found, Assumption(reader, last, tail)]
