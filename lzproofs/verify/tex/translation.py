"""A claim and its `where` lines, in either notation, as plain lines.

The lines may come in any order, so the names are gathered first: those of the plain lines, then
those that LaTeX declares or defines. A trial reading shows how each is used, which settles the
types that are left open. Only then is each line translated.
"""

import re
from collections.abc import Iterator, Sequence, Sized
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from lzproofs.errors import InputError
from lzproofs.verify.language import clauses as plain_clauses
from lzproofs.verify.language.declarations import BUILT_IN
from lzproofs.verify.language.limits import MAX_LINES
from lzproofs.verify.language.tokens import KEYWORDS
from lzproofs.verify.tex import assumptions, introductions, plain, restating, sentences
from lzproofs.verify.tex import output as t
from lzproofs.verify.tex import vocabulary as v
from lzproofs.verify.tex.assumptions import Assumption
from lzproofs.verify.tex.expressions import TexReader
from lzproofs.verify.tex.heads import head
from lzproofs.verify.tex.lexer import lexed
from lzproofs.verify.tex.marks import is_latex
from lzproofs.verify.tex.names import UNKNOWN, Entry, Glossary, Spelling
from lzproofs.verify.tex.pieces import Ambiguous, Pieces, relations, split, trimmed

UNESCAPED = {*v.FUNCTIONS, *v.LAWS, "max", "min", "Var", "Cov", "Pr", "KL", "TV", "oo"} - {
    "sp",
    "Tr",
}
UNESCAPED |= {"for", "if", "and", "or", "in", "implies", "iid", "independent"}
PLAIN_WORDS = {*BUILT_IN, *KEYWORDS, *plain_clauses.TYPES, "e", "E", "pi", "oo", "Pr", "Var", "Cov"}
PLAIN_BINDER = re.compile(r"\b(sum|prod|maximum|minimum|vec|integral|lim|sup|inf)\(| for |^\s*for")
FROM_ZERO = re.compile(r"[_^(]\{?0\b|_\{\w+ *= *0\}")  # signs that sequences start at 0
CONGRUENCE = re.compile(r"\\equiv(?![A-Za-z]).*[\\{ ][bp]?mod(?![A-Za-z])")
SCRIPTED_HEAD = re.compile(r"\s*[A-Za-z]+[_^][A-Za-z0-9]\b")


@dataclass
class WhereLine:
    """One line as it was given, and what stands for it. `plain` is None until that is known."""

    text: str
    plain: list[str] | None = None
    assumptions: list[Assumption] = field(default_factory=list)


class Translation:
    """A line that cannot be read as LaTeX is left for the plain parser, and its error is kept."""

    def __init__(self, claim: str, where: Sequence[str]) -> None:
        self.claim, self.scope, self.errors = claim, Glossary(), list[InputError]()
        self.lines = [WhereLine(each) for text in where for each in _split(text)]
        _check_count(self.lines)
        self.declares = any(map(is_latex, (claim, *where)))  # whether `x > 0` may declare x
        self.scope.shape_of = self._shape_of
        self._learn_plain()
        self.words = self._words()
        self.pieces: Pieces = ()
        for line in (each for each in self.lines if each.plain is None):
            with self._kept(line):
                line.assumptions = assumptions.of_line(self._reader(line.text), self.words)
        with self._kept(WhereLine(claim)):
            self.pieces = self._main_part(lexed(claim, self.words))
        _check_count(every := [each for _, each in self._assumptions()])
        for stage in introductions.STAGES if self.declares else ():
            for line, each in self._assumptions():
                with self._kept(line):
                    stage(each, every)
        self._settle()

    def _reader(self, text: str) -> TexReader:
        self.scope.fonts = {}
        return TexReader(text, self.scope)

    @contextmanager
    def _kept(self, line: WhereLine) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            if not line.text:  # The "where" of a claim has no text to fall back on.
                raise
            line.plain, line.assumptions = [line.text], []
            self.errors += [error] * (is_latex(line.text) or line.text == self.claim)

    def _assumptions(self) -> list[tuple[WhereLine, Assumption]]:
        return [(line, each) for line in self.lines for each in line.assumptions]

    def _learn_plain(self) -> None:
        unmarked = [line for line in self.lines if not is_latex(line.text)]
        for line in unmarked:
            if plain.declare(self.scope, line.text) or plain.HINT.match(line.text):
                line.plain = [line.text]
        unsettled = [line for line in unmarked if line.plain is None]
        stems = {line.text.split("_")[0].strip() for line in self.lines if is_latex(line.text)}
        for line in unsettled:
            in_latex = line.text.split("=")[0].strip() in stems  # Its line in LaTeX declares it.
            if not (SCRIPTED_HEAD.match(line.text) or in_latex or self._is_declared_later(line)):
                plain.define(self.scope, line.text, PLAIN_WORDS)
        complete = plain.is_complete([line.text for line in unmarked])
        for line in unsettled:
            defined = plain.DEFINITION.fullmatch(line.text)
            own = set(re.findall(plain.NAME, defined[2] or "")) if defined else set()
            uncalled = re.sub(r"\b[A-Za-z]{2,}(_[a-z]{3,})*\(", "(", line.text)
            names = set(re.findall(plain.NAME, uncalled)) - PLAIN_WORDS - own
            unknown = [each for each in names if not self.scope.find(Spelling(each))]
            doubtful = any(len(each) > 1 or not PLAIN_BINDER.search(line.text) for each in unknown)
            if not doubtful or (complete and not SCRIPTED_HEAD.match(line.text)):
                line.plain = [line.text]

    def _is_declared_later(self, line: WhereLine) -> bool:
        """Whether a line in LaTeX declares the name that this equation begins with."""
        name = re.match(r"\s*(\w*)", line.text)[1]  # type: ignore[index]
        declaration = re.compile(rf"(^|[\s,$\\]){name}(?![\w(])[^=]*\\(in|sim)\b")
        return any(declaration.search(each.text) for each in self.lines)

    def _words(self) -> set[str]:
        """The runs of letters that are one name. Letters that are all declared are a product."""
        names = {each.name for each in self.scope.entries}
        own = {x for x in names if any(len(part) > 1 for part in x.split("_"))}
        return {x for x in UNESCAPED | own if not set(x) <= names or x in own - v.GREEK}

    def _shape_of(self, entry: Entry) -> t.Shape:
        if entry.shape == UNKNOWN:
            known = [each for line in self.lines for each in line.plain or ()]
            known += [
                x for _, each in self._assumptions() for x in (*each.declarations, each.definition)
            ]
            defined = {each.name for each in self.scope.entries if each.kind == "defined"}
            lines = [x for x in known if plain.DECLARATION.fullmatch(x)]
            lines += [x for x in known if (y := plain.DEFINITION.fullmatch(x)) and y[1] in defined]
            arrays = any(each.shape not in ((), UNKNOWN) for each in self.scope.entries)
            entry.shape = plain.shape_of(entry, lines) if arrays else ()
        return entry.shape

    def _main_part(self, pieces: Pieces) -> Pieces:
        """What follows "where" or "as" in a claim is assumed, and `A := ... <= B` defines A."""
        main, *assumed = map(trimmed, split(pieces, ("where",)))
        reader, signs = self._reader(self.claim), relations(main)
        sides = split(main, v.RELATIONS)
        if CONGRUENCE.search(self.claim):
            raise InputError("write a congruence as an equation, as in (a - b) \\bmod n = 0")
        for at, sign in ((0, ":="), (-1, "=:")) if len(signs) > 1 else ():
            named = head(reader, sides[at]) if signs[at].text == sign else None
            if named and not self.scope.find(named.spelling):
                main = main[len(sides[0]) + 1 :] if at == 0 else main[: -len(sides[-1]) - 1]
        for each in assumed:
            self.lines.append(WhereLine("", assumptions=assumptions.parted(reader, each)))
        return main

    def guessed(self) -> list[Entry]:
        """The names that the claim uses and nothing declares."""
        with self.scope.guessing() as found:
            sentences.formula(self._reader(self.claim), self.pieces, "claim")
        terms = tuple(f"{x.name}_" for x in found.values() if x.arity)  # x_0 is a term of x_t.
        return [x for x in found.values() if x.arity or x.name.rstrip("0123456789") not in terms]

    def _settle(self) -> None:
        """A trial reading finds the shapes of definitions, and the uses of the other names."""
        for _trial in range(3 if any(each.defined for _, each in self._assumptions()) else 1):
            for _, each in self._assumptions():
                restating.survey(each)
            with suppress(InputError):
                self.guessed()
        for line, each in self._assumptions():
            with self._kept(line):
                introductions.settle(each)

    def plain(self) -> tuple[str, tuple[str, ...]]:
        texts = (self.claim, *(line.text for line in self.lines))
        first = 0 if any(map(FROM_ZERO.search, texts)) else 1
        for line, each in self._assumptions():
            with self._kept(line):
                line.plain = (
                    [*(line.plain or ()), *restating.plain_lines(each, first)]
                    if line.assumptions
                    else line.plain
                )
        claim = WhereLine(self.claim, [self.claim])
        with self._kept(claim):
            if self.pieces:
                found = sentences.formula(self._reader(self.claim), self.pieces, "claim")
                claim.plain = [self.scope.finished(found)]
        where = [each for line in self.lines for each in line.plain or () if each]
        return (claim.plain or [""])[0], tuple(dict.fromkeys([*where, *self.scope.added]))

    @property
    def ambiguity(self) -> InputError | None:
        return next((each for each in self.errors if isinstance(each, Ambiguous)), None)


def _check_count(lines: Sized) -> None:
    if len(lines) > MAX_LINES:
        raise InputError(f"a claim may have at most {MAX_LINES} where lines")


def _split(text: str) -> list[str]:
    """At each semicolon that is outside all brackets, and is no space."""
    found, depth, start = [], 0, 0
    for each in re.finditer(r"\\.|[;(\[{)\]}]", text):
        depth += (each.group() in "([{") - (each.group() in ")]}")
        if each.group() == ";" and depth <= 0:
            found.append(text[start : each.start()])
            start = each.end()
    return [each.strip() for each in (*found, text[start:]) if each.strip()]
