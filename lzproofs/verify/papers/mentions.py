"""The names that a formula or a where line mentions, in either notation.

They are found generously, since a name too many only brings a declaration that is not needed.
"""

import re

from lzproofs.verify.language.tokens import spelled_out

Key = tuple[str, ...]

_FONTS = r"\\(?:math[a-z]+|bm|boldsymbol|text[a-z]*|operatorname|rm|bf|cal|left|right)(?![A-Za-z])"
_ACCENTS = {"hat", "bar", "tilde", "vec", "underline", "nabla"}
_SIGNS = {"*": "star", "ast": "star", "'": "prime", "overline": "bar"}
_ALIASES = {"l": "ell", "ell": "l", "lam": "lambda", "lmbda": "lambda", "lambd": "lambda"}
_KEYWORDS = {"int", "in", "for", "and", "if", "or", "oo", "all", "not", "pi"}
_BOUND = re.compile(
    r"\\(?:sum|prod|max|min|sup|inf)(?:\\limits)? *_ *\{ *(\\?[A-Za-z]+) *(?:=|\\in\b)"
    r"|(?:\bfor(?: all)?|\\forall) +(\\?[A-Za-z]+)(?! *>=? *[A-Za-z]+ *>)"
    r"|\b(?:sum|prod|maximum|minimum)\(.*?, *([A-Za-z]\w*) *,[^,()]*,"
)


def words_in(text: str) -> list[str]:
    found = re.findall(r"\\?[^\W\d_]+|\d+|['*]", re.sub(_FONTS, " ", text))
    bare = (re.sub(r"^\\((var|wide)(?=[a-z]{2}))?", "", each) for each in found)
    return [_SIGNS.get(each) or spelled_out(each) for each in bare]


def key_of(name: str) -> Key:
    r"""One key for `\hat\mu`, `\widehat{\mu}` and `mu_hat`, with the stem first."""
    return tuple(sorted(words_in(name), key=_ACCENTS.__contains__)) or (name,)


def stems_in(text: str) -> set[str]:
    """The stems of all that the text may name. As in LaTeX, `ab` may be two names."""
    bare = re.sub(r"\\(?:text|mathrm|operatorname|begin|end)\w* *\{[^{}]*\}|\\[A-Za-z]+", " ", text)
    products = re.findall(r"[^\W\d_]+" if "\\" in text else r"\b[^\W\d_]{2,3}\b(?![(\[])", bare)
    letters = (x for word in products if word not in (*_KEYWORDS, "real") for x in word)
    return {*words_in(text), *map(spelled_out, letters)}


def free_stems_in(text: str) -> set[str]:
    """Without the index of a sum, or the variable of a `for`."""
    return stems_in(text) - set(words_in(" ".join(map("".join, _BOUND.findall(text)))))


def is_among(stem: str, stems: set[str]) -> bool:
    r"""A declared `xhat` is among the stems of `\hat{x}`."""
    halves = ({stem[:cut], stem[cut:]} for cut in range(1, len(stem)))
    return not stems.isdisjoint({stem, _ALIASES.get(stem)}) or any(x <= stems for x in halves)


def at_commas(text: str) -> list[str]:
    """The parts between those commas that are outside all brackets."""
    found, depth = [""], 0
    for at, character in enumerate(text):
        depth += (character in "([{") - (character in ")]}")
        if character == "," and not depth and text[at - 1 : at] != "\\":
            found.append("")
        else:
            found[-1] += character
    return [each.strip() for each in found if each.strip()]
