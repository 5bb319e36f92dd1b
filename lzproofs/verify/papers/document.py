"""A paper's displays, with the marks on them, and the theorems and proofs in which they stand."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from lzproofs.errors import InputError
from lzproofs.verify.language.parser import split_lines
from lzproofs.verify.papers import markup
from lzproofs.verify.papers.lexing import MARK, Location, Queue, Token, Unclosed, source
from lzproofs.verify.papers.preprocessing import Preprocessor

CLOSERS = {r"\[": r"\]", r"\(": r"\)"}
_PROOF_OF = re.compile(
    r"Proofs? (of|for)\b[^.\]}\ufffc]{0,40}$|Proof\W*(Theorem|Lemma|Prop\w*|Cor\w*)\W*$"
)


@dataclass(eq=False)
class Block:
    """An environment, or a section that is headed as a proof. `kind` is as in `Lemma`."""

    name: str
    place: Location
    parent: "Block | None"
    start: int  # in the prose
    kind: str = ""
    label: str = ""
    proves: "Block | str | None" = None  # a result, or its label
    references: list[str] = field(default_factory=list)
    stop: int = 0

    @property
    def is_proof(self) -> bool:
        return "proof" in self.name.lower() or self.name in ("pf", "prf")

    def outwards(self) -> Iterator["Block"]:
        block: Block | None = self
        while block:
            yield block
            block = block.parent

    @property
    def owner(self) -> "Block | None":
        """The nearest result or proof, from this block outwards."""
        return next((each for each in self.outwards() if each.kind or each.is_proof), None)


@dataclass(eq=False)
class Display:
    environment: str
    place: Location
    block: Block
    position: int  # in the prose
    shared: tuple[str, ...]  # the `all` lines so far
    where: list[str] | None = None  # `None` if it has no mark
    tokens: list[Token] = field(default_factory=list)
    references: list[str] = field(default_factory=list)  # in the sentences that lead to and end it
    fault: str = ""


class Document:
    def __init__(self, path: Path) -> None:
        preprocessor = Preprocessor(path)
        self.queue = Queue(list(preprocessor))
        self.files = list(dict.fromkeys(preprocessor.sources.read))
        self.missing, self.faults = preprocessor.missing, list[Token]()
        self.block = Block("document", Location(path.name, 1), None, 0)
        self.blocks, self.displays = [self.block], list[Display]()
        self.labelled: dict[str, Block] = {}
        self.prose: list[str] = []  # characters, commands, and formulas with their dollars
        self.title = ""
        self.kinds = {name: name.title() for name in markup.RESULTS}
        self.shared: list[str] = []
        self.marks: list[tuple[Token, list[str]]] = []  # that await their display
        self.references: list[str] = []  # since the last display
        self.unproved: list[Block] = []  # the results whose proofs may yet follow
        self.ending: Display | None = None  # whose sentence goes on
        while self.queue:
            token = self.queue.stack.pop()
            if token.kind == "endless":
                raise InputError(f"{preprocessor.sources.shown(token.place)}: {token.text}")
            with suppress(Unclosed):
                self._read(token)
        for mark, _ in self.marks[:1]:
            self.faults.append(mark._replace(text="no display follows this mark"))

    def _read(self, token: Token) -> None:
        text, kind = token.text, token.kind
        if kind == "character" and text != "$":
            self.prose.append(text)
            self.ending = None if text == "." else self.ending
        elif kind == "mark":
            self._mark(token)
        elif kind == "begin" and text in markup.DISPLAYS:
            self._display(token, text)
        elif kind == "begin":
            self._begin(token)
        elif kind == "end":
            self._end(text)
        elif text == r"\[" or (text == "$" and self.queue and self.queue.stack[-1].text == "$"):
            self._display(token, r"\[" if text != "$" else "$" + self.queue.take().text)
        elif text in ("$", r"\("):
            self._inline(CLOSERS.get(text, text))
        elif kind != "fault":
            self._command(token)

    def _command(self, token: Token) -> None:
        text, queue = token.text, self.queue
        if text == r"\label":
            queue.optional()
            self._label(queue.word())
        elif text in markup.REFERENCES:
            queue.accept("*")
            self._refer([each.strip() for each in queue.word().split(",")])
        elif text in (r"\newtheorem", r"\spnewtheorem", r"\declaretheorem"):
            _, _, name, _ = queue.accept("*"), queue.optional(), queue.word(), queue.optional()
            heading = name if text == r"\declaretheorem" else queue.word()
            words = re.findall(r"(?<![\\\w])\w+", heading)
            self.kinds[name] = " ".join(words or [name]).title()
        elif text == r"\title":
            _, self.title = queue.optional(), queue.word()
        else:
            if text in markup.SECTIONS and self.block.name == "proof section":
                if text != r"\paragraph":
                    self._end(self.block.name)
            elif text in markup.SECTIONS - {r"\paragraph"}:
                self.unproved.clear()
            if text == r"\par":
                self.ending = None
                self.references = self.references if self.block.owner else []
            self.prose.append(f"{text} ")

    def _mark(self, token: Token) -> None:
        found = MARK.match(token.text)
        scope = found and (found["scope"] or "").lower()
        lines = [each.strip() for each in split_lines([(found and found["lines"]) or ""])]
        if scope == "all":
            self.shared += lines
        elif scope:
            advice = "write '% lzproofs:' or '% lzproofs all:'"
            self.faults.append(token._replace(text=f"'lzproofs {scope}:' is no mark; {advice}"))
        else:
            self.marks.append((token, lines))

    def _begin(self, token: Token) -> None:
        name = token.text
        if name == "document":
            return
        block = Block(name, token.place, self.block, len(self.prose))
        if name.startswith("restatable"):
            _, name, _ = self.queue.optional(), self.queue.word(), self.queue.word()
        block.kind = "" if block.is_proof else self.kinds.get(name, self.kinds.get(name[:-1], ""))
        if (block.is_proof and not self.block.is_proof) or (block.is_proof and self._has_sibling()):
            block.proves = self.unproved.pop() if self.unproved else None
        if block.kind or block.is_proof:
            self.references, self.ending = [], None
        self.blocks.append(block)
        self.block = block

    def _has_sibling(self) -> bool:
        """Whether a result that was stated within this proof awaits its own."""
        return bool(self.unproved) and self.unproved[-1].parent is self.block

    def _end(self, name: str) -> None:
        if name == "document":
            self.queue.stack.clear()
        elif block := next((each for each in self.block.outwards() if each.name == name), None):
            block.stop, self.block = len(self.prose), block.parent or block
            if block.kind and block.kind.lower() not in markup.ASIDES:
                self.unproved.append(block)
            if block.kind or block.is_proof:
                self.references, self.ending = [], None

    def _label(self, label: str) -> None:
        r"""A label after `\item` is the item's, and refers to the result that holds the list."""
        block = self.block
        if block.name in markup.LISTS:
            block = block.owner or block
        elif block.parent and block.name != "proof section":
            block.label = block.label or label
        self.labelled.setdefault(label, block)

    def _refer(self, labels: list[str]) -> None:
        owner, recent = self.block.owner, "".join(self.prose[-80:])
        opening = owner and owner.is_proof and len(self.prose) - owner.start < 80
        titled = opening and re.fullmatch(r"\s*[\[{][^\]]*", "".join(self.prose[owner.start :]))  # type: ignore[union-attr]
        if owner and opening and (_PROOF_OF.search(recent) or (titled and "using" not in recent)):
            if isinstance(owner.proves, Block):
                self.unproved.append(owner.proves)
            owner.proves = owner.proves if isinstance(owner.proves, str) else labels[0]
        elif re.search(r"(section|paragraph) [ *]*\{[^}]*$", recent) and _PROOF_OF.search(recent):
            self._end("proof section")
            self.block = Block("proof section", self.block.place, self.block, len(self.prose))
            self.block.proves = labels[0]
            self.blocks.append(self.block)
        else:
            (owner or self.block).references.extend(labels)
            (self.ending.references if self.ending else self.references).extend(labels)
        self.prose.append("\ufffc")

    def _inline(self, closer: str) -> None:
        formula, depth = list[Token](), 0
        while (token := self.queue.take()).text != r"\par" and (depth > 0 or token.text != closer):
            if token.kind in ("mark", "endless") or token.text in markup.DISPLAYS:
                self.queue.push([token])  # A dollar was astray.
                break
            formula.append(token)
            depth += (token.text == "{") - (token.text == "}")
        self.prose.append(f"${source(formula)}$")

    def _display(self, opener: Token, environment: str) -> None:
        display = Display(environment, opener.place, self.block, len(self.prose), ())
        self.displays.append(display)
        display.fault = "this display is never closed"
        with suppress(Unclosed):
            self._fill(display)
        display.shared = tuple(self.shared)
        if self.marks:
            display.where = [line for _, lines in self.marks for line in lines]
        for token in reversed(display.tokens):
            display.fault = token.text if token.kind in ("fault", "endless") else display.fault
        display.references, self.references, self.marks = self.references, [], []
        self.ending = None if re.search(r"\.\W*$", source(display.tokens[-12:])) else display
        self.prose.append("\n")

    def _fill(self, display: Display) -> None:
        """Up to its end, or else to something that cannot stand within a display."""
        inner, opened = 0, display.environment
        while True:
            token = self.queue.take()
            inner += (token.kind == "begin") - (token.kind == "end")
            dollars = token.text == "$" and self.queue and self.queue.stack[-1].text == "$"
            closes = token.text == r"\]" or (opened == "$$" and dollars and self.queue.take())
            if closes or (token.kind == "end" and token.text in markup.DISPLAYS):
                display.fault = ""
                return
            another = token.text == r"\[" or token.text in markup.DISPLAYS
            if inner < 0 or another or (token.text == r"\par" and opened == "$$"):
                self.queue.push([token])
                return
            if token.kind == "mark":
                self._mark(token)
            else:
                display.tokens.append(token)
