"""Whether text is LaTeX, and whether a string's escapes have eaten its backslashes."""

import re

from lzproofs.errors import InputError

MARK = re.compile(r"[\\$]|[_^]\{")
EATEN = {
    "\a": ("a", "lpha|pprox|st|rg|symp|rc"),
    "\b": ("b", "eta|ar|ig|inom|egin|old|m"),
    "\f": ("f", "rac|orall"),
    "\n": ("n", "u|e|eq|abla|ot|otin|eg|onumber"),
    "\r": ("r", "ho|ight|angle|floor|ceil|[vV]ert|m"),
    "\t": ("t", "imes|heta|au|o|op|ilde|frac|ext[a-z]*|anh?|riangleq"),
    "\v": ("v", "ar[a-z]+|ert|ee|ec"),
}
DAMAGE = re.compile(
    "|".join(f"{char}(?:{tails})(?![A-Za-z])" for char, (_, tails) in EATEN.items())
)


def is_latex(text: str) -> bool:
    return bool(MARK.search(text))


def check_undamaged(texts: tuple[str, ...], certain: bool) -> None:
    """A new line before `u` or `e` may be just that, so it is blamed only for text that fails."""
    for found in (each for text in texts for each in DAMAGE.finditer(text)):
        char, tail = found.group()[0], found.group()[1:]
        if len(tail) > 1 or not certain:
            raise InputError(
                f"the backslash of \\{EATEN[char][0]}{tail} was taken for an escape: put LaTeX in "
                "single quotes in TOML or in a raw string r'...' in Python, and double each "
                "backslash in JSON"
            )
