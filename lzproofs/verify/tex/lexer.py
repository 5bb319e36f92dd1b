"""LaTeX as nested tokens: a bracket, a script or a fraction holds its own, and layout is gone."""

import re
from collections.abc import Container, Sequence
from dataclasses import replace

from lzproofs.errors import InputError
from lzproofs.verify.language.limits import MAX_LENGTH, MAX_NESTING
from lzproofs.verify.language.tokens import error_at, spelled_out
from lzproofs.verify.tex import vocabulary as v
from lzproofs.verify.tex.bars import paired
from lzproofs.verify.tex.pieces import Ambiguous, Piece, Pieces, trimmed

LEXEME = re.compile(r"\\[A-Za-z]+|\\.|\.\.\.|(?<= )!=|[<>=:]=|=:|[<>]~|[-=]>|.", re.DOTALL)
NUMBER = re.compile(  # A bare comma groups digits only where no list could, as in 10,000.
    r"1e-?\d+|([1-9]\d{0,2}(?=(?:,\d{3})*,0\d\d)(,\d{3})+(?!\d)"
    r"|\d+((\\,|\{,\})\d{3}(?!\d))*(\.\d+)?|\.\d+)",
    re.ASCII,
)
SIZE = re.compile(r"\\(?:(l)eft|(r)ight|(m)iddle|([Bb]igg?)([lrm]?))")
BRACED_DELIMITER = re.compile(  # as in {\big(} or {\rVert}
    r"(?<![_^\\])\{((?:\\[Bb]igg?[lr]?)?(?:[()\[\]|]|\\[{}|]|\\[lr]?[vV]ert|\\[lr]angle))\}"
)
BLANK = re.compile(r"(\s|%.*|\\(mkern|mskip|kern|hskip) *-?[\d.]+ *[a-z]{2})*")
IDENTIFIER = re.compile(r"[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)*")
PHRASE = re.compile("|".join(rf"(?P<p{n}>{x})(?![A-Za-z])" for n, x in enumerate(v.PHRASES)), re.I)


def lexed(line: str, words: Container[str]) -> Pieces:
    """A run of letters is one name if it is among `words`, and otherwise a letter at a time."""
    if len(line) > MAX_LENGTH:
        raise error_at(line, MAX_LENGTH, f"a line may have at most {MAX_LENGTH} characters")
    lexer = _Lexer(BRACED_DELIMITER.sub(r" \1 ", line), words)
    found = lexer.run()
    if lexer.peek():
        raise lexer.error("this bracket closes nothing")
    return trimmed(found)


class _Lexer:
    def __init__(self, line: str, words: Container[str]) -> None:
        self.line, self.words, self.at, self.depth = line, words, 0, 0
        self.mode = "math"  # or `rm` or `text`, in which letters form words

    def error(self, cause: str, at: int | None = None) -> InputError:
        return error_at(self.line, self.at if at is None else at, cause)

    def peek(self) -> str:
        self.at += len(self._matched(BLANK))
        return self._matched(LEXEME)

    def _matched(self, pattern: re.Pattern[str] | str) -> str:
        return found.group() if (found := re.compile(pattern).match(self.line, self.at)) else ""

    def _take(self) -> str:
        lexeme = self.peek()
        self.at += len(lexeme)
        return lexeme

    def _skip(self, pattern: str) -> str:
        self.at += len(text := self._matched(pattern))
        return text

    def run(self, table: bool = False) -> Pieces:
        """Up to a closing bracket or the end. Only a table keeps its `&` and `\\\\`."""
        found: list[Piece] = []
        gap = 0
        while (lexeme := self.peek()) and not self._closes(lexeme):
            if lexeme in (r"\\", "&") and not table:
                self._take(), self._skip(r"\*?\[[-\d.]+\w\w\]")
                gap = v.ROW if lexeme != "&" else 0 if gap == v.ROW else gap
            elif lexeme in v.SPACES:
                gap = max(gap, v.SPACES[self._take()])
            elif new := self._next():
                found += [replace(new[0], gap=gap), *new[1:]]
                gap = 0
        return paired(found, self.line)

    def _closes(self, lexeme: str) -> bool:
        angle = self._matched(r"\\(right|[Bb]igg?r)\s*>")
        return lexeme in v.CLOSING or lexeme == r"\end" or bool(angle)

    def _next(self, alone: bool = False) -> Sequence[Piece]:
        """What the next command or character makes. An argument with no braces stands `alone`."""
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise self.error(f"brackets and operators may nest at most {MAX_NESTING} deep")
        self.peek()
        found = (not alone and self._spelled()) or self._command(self.at, self._take())
        self.depth -= 1
        return [each for each in found if each.text]

    def _spelled(self) -> list[Piece]:
        """A number or a word."""
        start = self.at
        if number := self._matched(NUMBER):
            self.at += len(number)
            if self._matched(r"e[-+]\d"):
                readings = f"{number}*e followed by a sum, or a decimal with an exponent"
                raise Ambiguous(self.error(f"ambiguous: this may be {readings}", start))
            return [Piece("number", re.sub(r"[\\{,}]", "", number), start, self.at)]
        word = self._matched("[A-Za-z]+" if self.mode == "math" else r"[A-Za-z]+(\\_[A-Za-z]+)*")
        whole = self._matched(IDENTIFIER)
        if start and self.line[start - 1].isalpha() and self.mode == "math":
            return []
        spaced = self.line[start - 1 : start] == " " and self._matched(r"[a-z.]{2,}( |$)")
        prose = self.mode != "math" or (spaced and word in self.words)
        if prose and (phrase := PHRASE.match(self.line, start)):
            self.at = phrase.end()
            text = [*v.PHRASES.values()][int((phrase.lastgroup or "")[1:])]
            return [Piece("sign", text, start, self.at)]
        if word in v.KEYWORDS and not prose:
            return []
        word = whole if whole in self.words else word
        if len(word) < 2 or not (word in self.words or self.mode != "math"):
            return []
        self.at, word = self.at + len(word), word.replace("\\", "")
        kind = "letter" if word in v.GREEK else "word"
        return [Piece("sign" if word in (*v.KEYWORDS, "oo") else kind, word, start, self.at)]

    def _command(self, start: int, lexeme: str) -> Sequence[Piece]:
        def made(kind: str, text: str, items: Pieces = (), font: str = "") -> list[Piece]:
            return [Piece(kind, text, start, self.at, items, font=font)]

        if lexeme == "$" and self.mode == "text":
            end = max(self.line.find("$", self.at), self.at)
            inner = _Lexer(self.line[:end], self.words)
            inner.at, inner.depth, self.at = self.at, self.depth, end + 1
            return inner.run()
        if lexeme in v.SILENT or lexeme in v.SPACES:
            return []
        if lexeme in v.DISCARDED:
            self._ignored()
            return []
        if size := SIZE.fullmatch(lexeme):
            return self._sized(start, size[1] or size[2] or size[3] or size[5] or size[4])
        if lexeme in v.BARS:
            return made("bar", v.BARS[lexeme], font=lexeme[1] if lexeme[1:2] in ("l", "r") else "")
        if lexeme in v.OPENING:
            return self._group(start, v.OPENING[lexeme])
        if lexeme in ("^", "_"):
            plain = self.peek() == "("  # x^(n + 1), as it is typed outside LaTeX
            items = self._argument()
            return made("script", lexeme, items[0].items if plain else items) if items else []
        if lexeme in v.STACKS:
            parts = (made("group", "{}", self._argument(split=True))[0] for _ in range(2))
            return made("stack", v.STACKS[lexeme], tuple(parts))
        if lexeme in (r"\sqrt", "√"):
            degree = self._next() if self.peek() == "[" else ()
            return made("stack", "root", (*made("group", "{}", self._argument()), *degree))
        if lexeme in v.DELIMITED:
            self._skip(r"\*|\[\\[Bb]igg?\]")
            return made("group", v.DELIMITED[lexeme], self._argument())
        if lexeme in v.ACCENTS or lexeme in v.FONTS or lexeme in v.TEXTS:
            return self._styled(start, lexeme)
        if lexeme == r"\mid" and self._skip(r"(\\!|\s)*\\mid\b"):
            return made("sign", "∥")
        if lexeme in v.SIGNS:
            return made("sign", v.SIGNS[lexeme])
        if lexeme in v.SHORTHANDS:
            return made("letter", v.SHORTHANDS[lexeme][1], font=v.SHORTHANDS[lexeme][0])
        if lexeme in v.UNCHECKABLE:
            raise self.error(f"{lexeme} {v.UNCHECKABLE[lexeme]}, so it cannot be checked", start)
        if lexeme in (r"\\", "&"):
            self._skip(r"\[[-\d.]+\w\w\]")
            return made("sign", lexeme)
        if (layout := self._layout(start, lexeme)) is not None:
            return layout
        name = lexeme[1:] if lexeme[:1] == "\\" else lexeme and spelled_out(lexeme)
        if name.isascii() and name.isalnum() and (lexeme.isascii() or name in v.GREEK):
            letter = name in v.GREEK or len(lexeme) == 1
            return made("number" if name.isdigit() else "letter" if letter else "word", name)
        raise self.error(f"cannot read {lexeme!r}" if lexeme else "an argument is missing", start)

    def _layout(self, start: int, lexeme: str) -> Sequence[Piece] | None:
        """The commands that arrange or annotate a formula."""
        if lexeme in (r"\overset", r"\stackrel", r"\underset"):
            at, remark = self.at, self._ignored()
            base = self._argument()
            if base and base[0].text in v.OPERATORS and lexeme == r"\underset":
                end, self.at = self.at, at
                below, self.at = self._argument(), end
                return [*base, Piece("script", "_", start, end, below)]
            if len(base) == 1 and base[0].text == "==" and re.search(r"def|triangle|Delta", remark):
                return [replace(base[0], text=":=")]
            if base and base[0].text == "~" and re.search(r"i\.?i\.?d|ind", remark):
                return [replace(base[0], font="iid")]
            if re.fullmatch(r"\W*(\\[a-z]+\W*)?[dDL]\W*", remark):
                raise self.error("an equality in law cannot be checked", start)
            return base
        if lexeme in (r"\underbrace", r"\overbrace"):
            items = self._argument()
            if self.peek() in ("_", "^"):
                self._take(), self._ignored()
            return [Piece("group", "{}", start, self.at, items)]
        if lexeme == r"\substack":
            self._skip(r"\s*\{")
            rows, _ = self.run(table=True), self._take()
            return [replace(each, text=",") if each.text == r"\\" else each for each in rows]
        if lexeme == r"\not":
            opposite = {"==": "!=", "in": "notin"}.get(v.SIGNS.get(self._take(), ""))
            return [Piece("sign", opposite, start, self.at)] if opposite else None
        return self._environment(start) if lexeme == r"\begin" else None

    def _environment(self, start: int) -> Sequence[Piece]:
        name = self._ignored().strip("{}*")
        if name == "array":
            self._ignored()
        items = self.run(table=name not in v.DISPLAYS)
        if self._take() != r"\end" or self._ignored().strip("{}*") != name:
            raise self.error(f"this {name} has no end", start)
        return items if name in v.DISPLAYS else [Piece("table", name, start, self.at, items)]

    def _ignored(self) -> str:
        """The text of an argument that is not mathematics."""
        self._skip(r"\*")
        self.peek()
        start, depth = self.at, 0
        while lexeme := self._matched(LEXEME):
            self.at += len(lexeme)
            depth += (lexeme == "{") - (lexeme == "}")
            if depth <= 0 and lexeme not in v.TEXTS and lexeme not in v.FONTS:
                break
        return self.line[start : self.at]

    def _argument(self, split: bool = False) -> Pieces:
        """A group's contents, or one token. Only a fraction may `split` digits, as in \\frac12."""
        lexeme, start = self.peek(), self.at
        if not split and (number := self._matched(r"\d\.?\d+")):
            readings = f"{number}, or {number[0]} as LaTeX prints it, so put it in braces"
            raise Ambiguous(self.error(f"ambiguous: this argument may be {readings}"))
        if lexeme != "{":
            return tuple(self._next(alone=True))
        self._take()
        self.depth += 1
        items = self._grouped(start, "{")[1]
        self.depth -= 1
        return items

    def _grouped(self, start: int, opening: str) -> tuple[str, Pieces]:
        items = self.run()
        self._skip(r"\\(right|[Bb]igg?r)\s*(?=>)")
        closing = self._take()
        pair = opening + ("⟩" if closing == ">" else v.CLOSING.get(closing, ""))
        if pair not in v.PAIRS:
            raise self.error("this bracket is not closed", start)
        return pair, items

    def _group(self, start: int, opening: str) -> Sequence[Piece]:
        if opening == "⦃" and self._matched(r"\s*\\begin\{(array|matrix)\}"):
            table = self._next()[0]
            if self._skip(r"\s*\\right\s*\."):
                return [replace(table, text="cases")]
            raise self.error("this bracket is not closed", start)
        pair, items = self._grouped(start, opening)
        while len(items) == 1 and items[0].text == "{}":
            items = items[0].items
        named = items and items[0].kind != "number" and all(x.text == "_" for x in items[1:])
        operator = items and items[0].text in v.OPERATORS
        if pair == "{}" and (len(items) < 2 or operator or (named and self.peek() != "_")):
            return [replace(each, braced=True) for each in items]
        return [Piece("group", pair, start, self.at, items)]

    def _sized(self, start: int, side: str) -> Sequence[Piece]:
        """A delimiter after \\left, \\big or the like. A bar keeps its side, or else its size."""
        lexeme = self.peek()
        if lexeme in v.BARS:
            bar = v.BARS[self._take()]
            kind, text = ("sign", {"|": "∣", "‖": "∥"}[bar]) if side == "m" else ("bar", bar)
            side = lexeme[1] if lexeme[1:2] in ("l", "r") else side
            return [Piece(kind, text, start, self.at, font=side)]
        if lexeme[:1] in (".", "<"):
            self.at += 1
        return self._group(start, "⟨") if lexeme[:1] == "<" else []

    def _styled(self, start: int, lexeme: str) -> Sequence[Piece]:
        """An accent goes to the name beneath it, and a font to each letter."""
        font, mode = v.FONTS.get(lexeme, "rm" if lexeme in v.TEXTS else ""), self.mode
        self._skip(r"\*" if lexeme == r"\operatorname" else "")
        wordy = font == "rm" or lexeme == r"\textbf"
        self.mode = "text" if lexeme in v.TEXTS else "rm" if wordy else mode
        items = self.run() if lexeme in v.SWITCHES else self._argument()
        self.mode = mode
        if lexeme in v.TEXTS and items and items[0].text == "()" and items[0].stop >= self.at - 2:
            return []  # a remark, such as (by Jensen's inequality)
        if font and len(items) == 1 and lexeme not in v.SWITCHES:
            items = (replace(items[0], start=start, stop=self.at),)
        if font:
            return [replace(x, font=x.font or font) if x.kind != "sign" else x for x in items]
        if lexeme == r"\nabla" and (not items or items[0].kind != "letter"):
            raise self.error(v.NO_GRADIENT, start)
        if not items or items[0].kind == "group" or any(x.kind != "script" for x in items[1:]):
            raise self.error(f"{lexeme} may stand only over one name", start)
        accents = (*items[0].accents, v.ACCENTS[lexeme])
        return [replace(items[0], accents=accents, start=start), *items[1:]]
