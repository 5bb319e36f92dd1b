"""A line as tokens, with the symbols that people paste made plain, and a cursor over them."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache

from lzproofs.errors import InputError
from lzproofs.verify.language.limits import MAX_LENGTH, MAX_NESTING

KEYWORDS = {"and", "or", "not", "implies", "if", "else", "for", "forall", "in"}
OPENING, CLOSING = set("([{⌊⌈"), set(")]}⌋⌉")

SPELLINGS = {
    "<=": "≤ ⩽ ≦ \\le \\leq \\leqslant",
    ">=": "≥ ⩾ ≧ \\ge \\geq \\geqslant",
    "!=": "≠ \\ne \\neq",
    "<~": "≲ \\lesssim",
    ">~": "≳ \\gtrsim",
    "==": "=",
    ":=": "≔ ≜",
    "-": "− – — ‐ ‑",
    "*": "· × ⋅ ∗ ∙ \\cdot \\times",
    "/": "÷ ∕ ⁄",
    "^": "**",
    "->": "→ \\to \\rightarrow",
    "sqrt": "√",
    "cbrt": "∛",
    "oo": "∞ \\infty",
    "in": "∈",
    "and": "∧ && & \\land",
    "or": "∨ \\lor",
    "not": "¬ \\neg \\lnot",
    "implies": "=> ==> ⇒ ⟹ \\Rightarrow",
    "forall": "∀",
    "sum": "∑",
    "prod": "∏",
    "real": "ℝ \\mathbb{R}",
    "int": "ℤ \\mathbb{Z}",
    "frac": "\\dfrac \\tfrac",
    "~": "∼ \\sim",
    "|": "∣ \\mid \\vert \\lvert \\rvert",
    "ε": "\\varepsilon",
    "": "\\left \\right \\, \\; \\: \\! \\quad \\qquad $ \ufeff \u200b",
}
PLAIN = {pasted: plain for plain, forms in SPELLINGS.items() for pasted in forms.split(" ")}
PLAIN |= {"\\lfloor": "⌊", "\\rfloor": "⌋", "\\lceil": "⌈", "\\rceil": "⌉"}
PLAIN |= {"\\lt": "<", "\\gt": ">", "\\{": "{", "\\}": "}", "\\ ": "", "\\mathcal{O}": "O"}
PLAIN |= {f"\\{size}{side}": "" for size in ("big", "Big", "bigg", "Bigg") for side in ("", *"lr")}
RAISED, LOWERED, FRACTIONS = (
    "".join(c for c in map(chr, range(0x80, 0x2D00)) if form in unicodedata.decomposition(c))
    for form in ("<super>", "<sub>", "<fraction>")
)
LETTER = rf"[^\W\d{RAISED}{LOWERED}{FRACTIONS}]"
OWN_ALPHABET = re.compile(r"\bSCRIPT|DOUBLE-STRUCK|BOLD|FRAKTUR|BLACK-LETTER|SYMBOL")  # ℓ ≠ l
SUBSCRIPT = rf"[{LOWERED}]+|(?<=_)(?:\{{[^{{}}]+\}}|\\[A-Za-z]+)"
TOKEN = re.compile(
    rf"""(?P<number>(?:[0-9]+(?:_[0-9]+)*(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?)
    |\\(?:mathrm|operatorname|text)\{{(?P<words>[A-Za-z\ ]*)\}}
    |(?P<name>(?:\\math(?:bb|cal)\{{\w\}}|\\[A-Za-z]+(?:_[A-Za-z0-9]*)?
        |{LETTER}(?:{LETTER}|[0-9'′\u0300-\u036f])*)(?:(?:{SUBSCRIPT})['′]*)?)
    |(?P<raised>[{RAISED}]+)
    |(?P<symbol>==>|<=|>=|<~|>~|==|!=|:=|->|=>|\*\*|&&|\\[,;:!{{}}\ ]|\S)""",
    re.VERBOSE,
)
TWO_READINGS = {
    r"[0-9],0[0-9][0-9]|(log|ln)\([0-9]+,[0-9]{3}\)": "write a number without commas, as in 10000",
    r"(?<=[\w)])!=(?=.*!(?!=))": "write 'n! == k' or 'n != k', with the spaces",
    r"(\^|\*\*) *(1 */|[-−]1 */ *[0-9])": "put brackets round a fractional power, as in x^(1/2)",
    r"[^\W\d]\*( +[-−]| *\+)|\b([^\W\d]\w*)\*[-−]\2\b": "write x_star for x*, or x*(-y)",
    r"(?<=[<>=≤≥])[^<>=≤≥]*[\w)|] *\n\s*[-−]\S.*[<>=≤≥]": "put ; between two lines",
    r"\^\{\(\w+\)\}|⁽\w+⁾": "^(k) may be an iterate, a derivative or an index, so write it out",
    r"\^\+ *[-+(\w]|\^- *[-+]": "write a positive or negative part with max, as in max(x, 0)",
    r"_\{\(\w+\)\}|₍\w+₎": "a subscript (k) may be an order statistic, so write it out",
    r"(?<![\w.])2e[-+−]1\b": "write a decimal, or 2*e with its *",
    rf"\s[{RAISED}]+√": "write root(x, n), or * before the √",
}


@dataclass(frozen=True)
class Token:
    """`kind` is `number`, `name`, `symbol` or `end`; `start` and `stop` index the line."""

    kind: str
    text: str
    start: int
    stop: int


def error_at(line: str, position: int, cause: str) -> InputError:
    """An error that quotes the line around `position`, with a marker there."""
    before, after = line[max(0, position - 30) : position], line[position : position + 30]
    opening, closing = "..." * (position > 30), "..." * (len(line) > position + 30)
    excerpt = "".join(c if c.isprintable() else " " for c in f"{before}▸{after}")
    return InputError(f'{cause}, at column {position + 1} of "{opening}{excerpt}{closing}"')


@lru_cache(maxsize=1024)
def tokenize(line: str) -> tuple[Token, ...]:
    if len(line) > MAX_LENGTH:
        raise error_at(line, MAX_LENGTH, f"a line may have at most {MAX_LENGTH} characters")
    for pattern, advice in TWO_READINGS.items():
        if found := re.search(pattern, line):
            raise error_at(line, found.start(), f"ambiguous: {advice}")
    tokens: list[Token] = []
    for match in TOKEN.finditer(line):
        text = match.group()
        if match.lastgroup == "raised":
            pieces = ["^", "{", *re.findall(r"[0-9]+|.", _normal(text)), "}"]
        elif match.lastgroup == "words":
            pieces = match["words"].split()
        elif text in LOWERED:
            raise error_at(line, match.start(), "a subscript must follow a name")
        elif text in FRACTIONS:
            if tokens and tokens[-1].kind == "number":
                raise error_at(line, match.start(), "ambiguous: write + or * before the fraction")
            pieces = ["(", *_normal(text).partition("⁄"), ")"]
        else:
            pieces = [re.sub(SUBSCRIPT, _subscript, text)]
        for piece in pieces:
            if plain := PLAIN.get(piece, _normal(piece).removeprefix("\\") or piece):
                tokens.append(Token(_kind(plain, match), plain, *match.span()))
    if len(tokens) > 1 and tokens[-1].text in (".", ","):  # The sentence's own punctuation.
        tokens.pop()
    return *tokens, Token("end", "", len(line), len(line))


def _subscript(lowered: re.Match[str]) -> str:
    """`pᵢ` is `p_i`, `p_{i}` is too, and `aₙ₊₁` is `a_{n+1}`."""
    text = re.sub(r"[{}\s]|\\(?=[A-Za-z])", "", _normal(lowered.group()))
    return "_" * (lowered.group()[0] in LOWERED) + (text if text.isalnum() else f"{{{text}}}")


def _normal(text: str) -> str:
    plain = (
        c if OWN_ALPHABET.search(unicodedata.name(c, "")) else unicodedata.normalize("NFKC", c)
        for c in unicodedata.normalize("NFC", text)
    )
    return "".join(plain).replace("′", "'").replace("−", "-")


def _kind(plain: str, match: re.Match[str]) -> str:
    if match.lastgroup == "number" or (plain.isascii() and plain.isdigit()):
        return "number"
    return "name" if plain[0].isalpha() or plain[0] == "_" else "symbol"


@lru_cache(maxsize=4096)
def spelled_out(name: str) -> str:
    """One spelling for `ε`, `ϵ`, `eps` and `epsilon`, or `x_1` and `x1`. But `𝔼` is never `E`."""
    if "DOUBLE-STRUCK" not in unicodedata.name(name[0], ""):
        name = re.sub(r"(?<=\D)_(?=\d+'*$)", "", unicodedata.normalize("NFKC", name))
    words = unicodedata.name(name[0], "").split()
    if words[:1] == ["GREEK"] and len(words) == 4:
        letter = words[3].lower().replace("lamda", "lambda")
        name = (letter.title() if words[1] == "CAPITAL" else letter) + name[1:]
    return re.sub("^eps(?![A-Za-z])", "epsilon", name)


class Cursor:
    """A place in one line's tokens, and the brackets that are open there."""

    def __init__(self, line: str) -> None:
        self.line, self.tokens, self.position = line, list(tokenize(line)), 0
        self.open: list[str] = []

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    def peek(self, ahead: int) -> Token:
        return self.tokens[min(self.position + ahead, len(self.tokens) - 1)]

    def typed(self, token: Token) -> str:
        return self.line[token.start : token.stop]

    def gap(self, position: int) -> str:
        """What stands between this token and the one before."""
        return self.line[self.tokens[position - 1].stop : self.tokens[position].start]

    def accept(self, *texts: str) -> str | None:
        if self.next.text not in texts:
            return None
        self.position += 1
        return self.tokens[self.position - 1].text

    def expect(self, *texts: str) -> str:
        if found := self.accept(*texts):
            return found
        raise self.unexpected(" or ".join(f"'{text}'" for text in texts))

    def error(self, cause: str, token: Token | None = None) -> InputError:
        return error_at(self.line, (token or self.next).start, cause)

    def unexpected(self, wanted: str) -> InputError:
        found = repr(self.next.text[:20]) if self.next.text else "the end"
        return self.error(f"expected {wanted} but found {found}")

    def finish(self) -> None:
        if self.next.kind != "end":
            advice = " (; separates where lines)" * (self.next.text == ",")
            raise self.unexpected(f"an operator or the end{advice}")

    def name(self) -> str:
        if self.next.kind != "name" or self.next.text in KEYWORDS:
            raise self.unexpected("a name")
        self.position += 1
        return self.tokens[self.position - 1].text

    @contextmanager
    def nested(self, bracket: str = "") -> Iterator[None]:
        if len(self.open) >= MAX_NESTING:
            raise self.error(f"brackets and operators may nest at most {MAX_NESTING} deep")
        self.open.append(bracket)
        yield
        self.open.pop()

    def level(self) -> Iterator[int]:
        """The positions from here to the end of this bracket, outside any further one."""
        depth = 0
        for position, token in enumerate(self.tokens[self.position :], self.position):
            if depth == 0:
                yield position
            if (depth := depth + (token.text in OPENING) - (token.text in CLOSING)) < 0:
                return

    def find(self, *texts: str) -> int:
        """The position of the next of `texts` at this level, or of the end."""
        return next((p for p in self.level() if self.tokens[p].text in texts), len(self.tokens) - 1)
