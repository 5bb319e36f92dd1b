"""Guesses at the where lines of a display, from its notation and from the prose around it."""

import re
from collections.abc import Iterator

from lzproofs.errors import InputError
from lzproofs.verify import tex
from lzproofs.verify.papers.chain_links import ChainLink
from lzproofs.verify.papers.document import Block, Display, Document
from lzproofs.verify.papers.mentions import key_of
from lzproofs.verify.papers.where_lines import ORDER, WhereLines

BEFORE, AFTER = 1500, 200  # characters of prose

_BOUND = r"(?:<|>|\\[lg]e(?:q|qslant)?\b)"
_NUMBER = r"-?\d+(?:\.\d+)?(?:/\d+)?"
_SIGNS = {"<": "<", ">": ">", "l": "<=", "g": ">="}
_COUNTS = set("ijklmndtTKHNSA")
_USUAL = {
    "delta": "in (0, 1)",
    "gamma": "in (0, 1)",
    "epsilon": "> 0",
    "eta": "> 0",
    "sigma": "> 0",
}
_MATRIX_WORDS = {"positive semi": "psd", "positive definite": "pd", "symmetric": "symmetric"}


def nearby_formulas(document: Document, display: Display) -> list[tuple[str, str]]:
    """Each formula in the prose near the display, with the words round it, the nearest first."""
    prose, at, owner = document.prose, display.position, display.block.owner
    start = owner.start if owner else 0
    stop = owner.stop if owner and owner.stop else len(prose)
    places = sorted(
        range(max(start, at - BEFORE), min(stop, at + AFTER)), key=lambda x: abs(x - at)
    )
    proved = owner and owner.proves
    if result := document.labelled.get(proved) if isinstance(proved, str) else proved:
        assert isinstance(result, Block)
        places += range(result.start, result.stop)
    return [
        (prose[x].strip("$ ,."), "".join(prose[max(0, x - 30) : x + 50]).lower())
        for x in places
        if prose[x].startswith("$")
    ]


def guessed_lines(
    symbols: list[tex.Symbol],
    links: list[ChainLink],
    formulas: list[tuple[str, str]],
    scope: WhereLines,
) -> Iterator[list[str]]:
    """The fullest guess first, and then ones that are more likely to be readable."""
    names = {each.name for each in symbols}
    size = next((x for x in "dnm" if x in names or not scope.declares((x,))), "dim")
    for prose in (formulas, []):
        types = {each: _type(each, prose, size, names) for each in symbols}
        sizes = {
            x
            for kind in types.values()
            for x in re.findall(r"[(,] ?([A-Za-z]+)(?=[,)])", kind.split(" in ")[0])
        }
        grouped: dict[str, list[str]] = {
            "int >= 1": [x for x in sorted(sizes - names) if not scope.declares(key_of(x))]
        }
        for symbol, kind in types.items():
            kind = "int >= 1" if symbol.name in sizes else kind
            indices = (
                f"({', '.join('ijkl'[: symbol.indices])})"
                if symbol.indices and kind not in ("function", "filtration")
                else ""
            )
            grouped.setdefault(kind, []).append(symbol.name + indices)
        lines = [f"{', '.join(heads)}: {kind}" for kind, heads in grouped.items() if heads]
        if any(ORDER.search(link.latex) and not link.conditions for link in links):
            lines += [f"{x} -> oo" for x in "TnNtkK" if x in names or scope.declares((x,))][:1]
        if facts := _hypotheses(prose, lines, links):
            yield lines + facts
        yield lines


def _hypotheses(
    formulas: list[tuple[str, str]], lines: list[str], links: list[ChainLink]
) -> list[str]:
    """Comparisons of the display's own names that the prose assumes."""
    found = []
    for formula, words in formulas[:12]:
        assumed = re.search(
            r"\b(if|suppose|assume|whenever|provided|such that|satisf\w+|for)\b", words[:30]
        )
        simple = re.fullmatch(rf"({_NUMBER} *{_BOUND})?[^<>=]{{1,16}}{_BOUND} *{_NUMBER}", formula)
        if assumed and not simple and re.search(_BOUND, formula) and ";" not in formula:
            try:
                tex.translated(formula, lines)
            except InputError:
                continue
            found += [formula] * all(formula != link.latex for link in links)
    return list(dict.fromkeys(found))[:3]


def _type(symbol: tex.Symbol, formulas: list[tuple[str, str]], size: str, names: set[str]) -> str:
    uses, (stem, *_) = symbol.uses, key_of(symbol.name)
    said = list(_said_of(symbol, formulas))
    words = next((words for _, rest, words in said), "")
    for _, rest, _ in said:
        if shape := re.fullmatch(
            r"\\in *\\mathbb *\{? *R *\}? *\^\{?(\w)(?: *\\times *(\w))?\}?", rest
        ):
            rows, columns = shape.groups()
            square = next((x for key, x in _MATRIX_WORDS.items() if key in words), "")
            if columns:
                return (
                    f"{square}({rows})"
                    if square and rows == columns
                    else f"matrix({rows}, {columns})"
                )
            return f"vector({rows})"
    for use, kind in (
        ("filtration", "filtration"),
        ("matrix", f"matrix({size}, {size})"),
        ("distribution", f"distribution({size})"),
        ("vector", f"vector({size})"),
    ):
        if use in uses:
            return kind
    if "applied" in uses and symbol.indices == 1 and stem in ("f", "g", "h", "phi", "psi"):
        return "function"
    bounds = next(filter(None, (_bounds(before, rest) for before, rest, _ in said)), "")
    if "random" in uses and (
        (symbol.name[0].isupper() and stem not in _COUNTS) or "random" in words
    ):
        return f"random {bounds}".strip()
    whole = any(re.match(r"\\in *(\\mathbb *\{? *[NZ]|\[[^,]*\])", rest) for _, rest, _ in said)
    if uses & {"bound", "index"} or whole or (symbol.name in _COUNTS and not symbol.indices):
        return f"int {bounds or '>= 1'}"
    return f"real {bounds or _USUAL.get(stem, '')}".strip()


def _said_of(symbol: tex.Symbol, formulas: list[tuple[str, str]]) -> Iterator[tuple[str, str, str]]:
    r"""What stands before and after the symbol in `0 < x \le 1` or `x, y \in \mathbb{R}^d`."""
    name = key_of(symbol.name)
    for formula, words in formulas:
        found = re.fullmatch(
            rf"({_NUMBER} *{_BOUND})?([^<>=]{{1,40}}?)((?:{_BOUND}|\\in\b).*)?", formula
        )
        heads = (
            (each.partition("_")[0] if symbol.indices else each for each in found[2].split(","))
            if found
            else ()
        )
        if found and any(re.fullmatch(r"[\\\w{} ']+", x) and key_of(x) == name for x in heads):
            yield found[1] or "", (found[3] or "").strip(), words


def _bounds(before: str, after: str) -> str:
    """Such as `> 0` or `in (0, 1]`, if both ends are numbers."""
    after = re.sub(r"\\left|\\right", "", after)
    if found := re.fullmatch(rf"\\in *([(\[]) *({_NUMBER}) *, *({_NUMBER}) *([)\]])", after):
        return "in {}{}, {}{}".format(*found.groups())
    upper = re.fullmatch(rf"\\?([<>lg])[a-z]* *({_NUMBER})", after)
    lower = re.fullmatch(rf"({_NUMBER}) *\\?([<l])[a-z]*", before.strip())
    if upper and lower and upper[1] in "<l":
        opening, closing = "(" if lower[2] == "<" else "[", ")" if upper[1] == "<" else "]"
        return f"in {opening}{lower[1]}, {upper[2]}{closing}"
    return f"{_SIGNS[upper[1]]} {upper[2]}" if upper else ""
