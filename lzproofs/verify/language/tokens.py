"""Splitting a line into tokens, with the symbols that people paste turned into plain ones."""

import re
import unicodedata
from dataclasses import dataclass

from lzproofs.errors import InputError

MAX_LENGTH = 5000

SPELLINGS = {
    "<=": "≤ ⩽ ≦ \\le \\leq \\leqslant",
    ">=": "≥ ⩾ ≧ \\ge \\geq \\geqslant",
    "!=": "≠ \\ne \\neq",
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
    "and": "∧ && &",
    "or": "∨",
    "not": "¬",
    "implies": "=> ==> ⇒ ⟹",
    "forall": "∀",
    "sum": "∑",
    "prod": "∏",
    "real": "ℝ",
    "int": "ℤ",
    "ε": "\\varepsilon",
    "": "\\left \\right \\, \\; \\! $ \ufeff \u200b",
}
PLAIN = {pasted: plain for plain, forms in SPELLINGS.items() for pasted in forms.split(" ")}
PLAIN |= {"\\lfloor": "⌊", "\\rfloor": "⌋", "\\lceil": "⌈", "\\rceil": "⌉"}
RAISED, LOWERED, FRACTIONS = (
    "".join(c for c in map(chr, range(0x80, 0x2D00)) if form in unicodedata.decomposition(c))
    for form in ("<super>", "<sub>", "<fraction>")
)
LETTER = rf"[^\W\d{RAISED}{LOWERED}{FRACTIONS}]"
OWN_ALPHABET = re.compile(r"\bSCRIPT|DOUBLE-STRUCK|BOLD|FRAKTUR|BLACK-LETTER|SYMBOL")  # ℓ ≠ l
TOKEN = re.compile(
    rf"""(?P<number>(?:[0-9]+(?:_[0-9]+)*(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?)
    |(?P<name>(?:\\[A-Za-z]+(?:_[A-Za-z0-9]+)?|{LETTER}(?:{LETTER}|[0-9'′\u0300-\u036f])*)
        (?:[{LOWERED}]+['′]*)?)
    |(?P<raised>[{RAISED}]+)
    |(?P<symbol>==>|<=|>=|==|!=|:=|->|=>|\*\*|&&|\\[,;!]|\S)""",
    re.VERBOSE,
)
TWO_READINGS = {
    r"[0-9],0[0-9][0-9]|(log|ln)\([0-9]+,[0-9]{3}\)": "write a number without commas, as in 10000",
    r"(?<=[\w)])!=(?=.*!(?!=))": "write 'n! == k' or 'n != k', with the spaces",
    r"(\^|\*\*)[-−]?1/[0-9]": "put brackets round a fractional power, as in x^(1/2)",
    r"\^\{\(\w+\)\}|⁽\w+⁾": "^(k) may be an iterate, a derivative or an index, so write it out",
    r"\^\+ *[-+(\w]|\^- *[-+]": "write a positive or negative part with max, as in max(x, 0)",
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


def tokenize(line: str) -> list[Token]:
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
        elif text in LOWERED:
            raise error_at(line, match.start(), "a subscript must follow a name")
        elif text in FRACTIONS:
            if tokens and tokens[-1].kind == "number":
                raise error_at(line, match.start(), "ambiguous: write + or * before the fraction")
            pieces = ["(", *_normal(text).partition("⁄"), ")"]
        else:
            pieces = [re.sub(f"[{LOWERED}]+", _subscript, text)]
        for piece in pieces:
            if plain := PLAIN.get(piece, _normal(piece).removeprefix("\\") or piece):
                tokens.append(Token(_kind(plain, match), plain, *match.span()))
    return [*tokens, Token("end", "", len(line), len(line))]


def _subscript(lowered: re.Match[str]) -> str:
    """`pᵢ` is `p_i`, and `aₙ₊₁` is `a_{n+1}`."""
    text = _normal(lowered.group())
    return f"_{text}" if text.isalnum() else f"_{{{text}}}"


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


def spelled_out(name: str) -> str:
    """One spelling for `ε`, `ϵ`, `eps` and `epsilon`, or `x_1` and `x1`. But `𝔼` is never `E`."""
    if "DOUBLE-STRUCK" not in unicodedata.name(name[0], ""):
        name = re.sub(r"(?<=\D)_(?=\d+'*$)", "", unicodedata.normalize("NFKC", name))
    words = unicodedata.name(name[0], "").split()
    if words[:1] == ["GREEK"] and len(words) == 4:
        letter = words[3].lower().replace("lamda", "lambda")
        name = (letter.title() if words[1] == "CAPITAL" else letter) + name[1:]
    return "epsilon" if name == "eps" else name
