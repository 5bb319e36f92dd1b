"""LaTeX as tokens that remember their file and line, and a queue from which arguments are read."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pylatexenc.latexwalker import LatexWalker, LatexWalkerEndOfStream

MARK = re.compile(r"%*\s*lzproofs(?:[\s-]*(?P<scope>\w+)?\s*:(?P<lines>.*)|\s*$)", re.IGNORECASE)
_ORDINARY = re.compile(r"[^\\%\n]+")
_BLANK_LINE = re.compile(r"[^\S\n]*\n")
_NAME = re.compile(r"\\[A-Za-z@]+")  # pylatexenc ends a name at the @ of a package's own commands
_VERBATIM = re.compile(
    r"\\begin\s*\{([Vv]erbatim\*?|lstlisting|minted|comment|filecontents\*?)\}(?s:.*?)\\end\s*\{\1\}"
    r"|\\(?:verb\*?|lstinline)([^A-Za-z\s{\[]).*?\2|\\(?:url|href)\{[^{}#\n]*\}"
)


class Location(NamedTuple):
    file: str  # within the paper's folder
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Token(NamedTuple):
    """`kind` is one of these:

    - `character`, or `command` for a control sequence
    - `built-in`: a command with LaTeX's own meaning, whatever the paper has since given its name
    - `begin` or `end`, with an environment's name as the text
    - `mark`: a `% lzproofs` comment
    - `fault`, or `endless` for a macro that never ends: the text says what could not be read
    - `end of file`, which also follows a mark's lines while their macros are expanded
    """

    text: str
    place: Location
    kind: str = "character"


class Unclosed(Exception):
    """An argument runs to the end of its file."""


def tokenized(text: str, file: str, line: int = 1) -> list[Token]:
    """Comments other than marks are left out, and so is verbatim text."""
    walker, tokens, position = LatexWalker(text), list[Token](), 0
    state, place = walker.make_parsing_state(), Location(file, line)
    while position < len(text):
        if found := _ORDINARY.match(text, position):
            tokens += [Token(" " if x.isspace() else x, place) for x in found[0]]
            position = found.end()
        elif text[position] == "\n":
            position += 1
            blank = _BLANK_LINE.match(text, position)
            tokens.append(Token(r"\par", place, "built-in") if blank else Token(" ", place))
            place = Location(file, place.line + 1)
        elif found := _VERBATIM.match(text, position):
            position, place = found.end(), Location(file, place.line + found[0].count("\n"))
        elif found := _NAME.match(text, position):
            tokens.append(Token(found[0], place, "command"))
            position = found.end()
        else:
            try:
                read = walker.get_token(position, environments=False, parsing_state=state)
            except LatexWalkerEndOfStream:
                break
            if read.tok == "comment":
                tokens += [Token(read.arg, place, "mark")] if MARK.match(read.arg) else []
                position, place = position + len(read.arg) + 2, Location(file, place.line + 1)
                continue
            symbol = text[position + 1]
            tokens.append(Token("\\" + (" " if symbol.isspace() else symbol), place, "command"))
            position += 1 if symbol == "\n" else 2
    return tokens


def source(tokens: Iterable[Token]) -> str:
    """The tokens as LaTeX again, on one line."""
    parts, after_word = [], False
    for text, _, kind in tokens:
        if kind in ("begin", "end"):
            parts.append(f"\\{kind}{{{text}}}")
        elif kind in ("character", "command", "built-in"):
            parts.append(f" {text}" if after_word and text.isalnum() else text)
        after_word = kind in ("command", "built-in") and text[-1].isalpha()
    return re.sub(r"^ +|(?<!\\) +$|(?<= ) +", "", "".join(parts))


def trimmed(tokens: Sequence[Token]) -> list[Token]:
    solid = [at for at, token in enumerate(tokens) if token.text != " "]
    return list(tokens[solid[0] : solid[-1] + 1]) if solid else []


def braced(tokens: Iterable[Token], place: Location) -> list[Token]:
    return [Token("{", place), *tokens, Token("}", place)]


class Queue:
    """Tokens that are yet to be read."""

    def __init__(self, tokens: Sequence[Token] = ()) -> None:
        self.stack = list(reversed(tokens))
        self.pushed = 0  # how many were put back or added, which measures the work done

    def __bool__(self) -> bool:
        return bool(self.stack)

    def push(self, tokens: Sequence[Token]) -> None:
        self.stack += reversed(tokens)
        self.pushed += len(tokens) + 1

    def take(self) -> Token:
        if not self.stack or self.stack[-1].kind == "end of file":
            raise Unclosed
        return self.stack.pop()

    def peek(self) -> str:
        """The next token's text, after any spaces."""
        return next((each.text for each in reversed(self.stack) if each.text != " "), "")

    def skip_spaces(self) -> None:
        while self.stack and self.stack[-1].text == " ":
            self.stack.pop()

    def next_solid(self) -> Token:
        self.skip_spaces()
        return self.take()

    def accept(self, text: str) -> bool:
        if found := self.peek() == text:
            self.skip_spaces()
            self.stack.pop()
        return found

    def argument(self) -> list[Token]:
        """What stands in the next braces, or else the next token."""
        self.skip_spaces()
        if self.peek() == "}":
            raise Unclosed
        return self.until("}") if (token := self.take()).text == "{" else [token]

    def optional(self) -> list[Token] | None:
        return self.until("]") if self.accept("[") else None

    def word(self) -> str:
        return source(self.argument())

    def until(self, *ending: str) -> list[Token]:
        """All before the next such tokens that are outside braces. They are passed over."""
        found, depth = list[Token](), 0
        try:
            while depth >= 0:
                found.append(token := self.take())
                last = found[-len(ending) :] if token.text == ending[-1] and not depth else ()
                if tuple(each.text for each in last) == ending:
                    return found[: -len(ending)]
                depth += (token.text == "{") - (token.text == "}")
        except Unclosed:
            pass
        self.push(found)
        raise Unclosed
