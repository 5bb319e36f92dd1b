"""Guesses at the where lines of a display, from its notation and from the prose around it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from lzproofs.errors import InputError
from lzproofs.verify import tex
from lzproofs.verify.papers.chain_links import ChainLink
from lzproofs.verify.papers.document import Display, Document
from lzproofs.verify.papers.mentions import at_commas, key_of
from lzproofs.verify.papers.where_lines import ORDER, WhereLines

BEFORE, AFTER = 1500, 200  # characters of prose

_BOUND = r"(?:<|>|\\[lg]e(?:q|qslant)?\b)"
_NUMBER = r"-?\d+(?:\.\d+)?(?:/\d+)?"
_SAID = re.compile(rf"({_NUMBER} *{_BOUND})?([^<>=]{{1,40}}?)((?:{_BOUND}|\\in\b).*)?")
_SPACE = re.compile(
    r"\\in *\\mathbb *\{? *R *\}? *\^\{?([A-Za-z\d])(?: *\\times *([A-Za-z\d]))?\}?"
)
_ASSUMED = re.compile(r"\b(if|suppose|assume|whenever|provided|such that|satisf\w+|for)\b")
_SIGNS = {"<": "<", ">": ">", "l": "<=", "g": ">="}
_COUNTS = set("ijklmndtTKHN")
_USUAL = dict.fromkeys(("delta", "gamma"), "in (0, 1)")
_USUAL |= dict.fromkeys(("epsilon", "eta", "sigma"), "> 0")
_SQUARE = {"positive semi": "psd", "positive definite": "pd", "symmetric": "symmetric"}


class Inline(NamedTuple):
    """A formula in the prose, with the words on either side."""

    formula: str
    before: str
    after: str


def nearby_formulas(document: Document, display: Display) -> list[Inline]:
    """The nearest come first, and last those in the statement of what is being proved."""
    prose, at, owner = document.prose, display.position, display.block.owner
    start, stop = (owner.start, owner.stop or len(prose)) if owner else (0, len(prose))
    places = sorted(
        range(max(start, at - BEFORE), min(stop, at + AFTER)), key=lambda x: abs(x - at)
    )
    proved = owner.proves if owner else None
    if result := document.labelled.get(proved) if isinstance(proved, str) else proved:
        places += range(result.start, result.stop)

    def words(first: int, last: int) -> str:
        return "".join(prose[max(0, first) : last]).lower()

    formulas = (x for x in places if prose[x].startswith("$"))
    return [
        Inline(prose[x].strip("$ ,."), words(x - 30, x), words(x + 1, x + 45)) for x in formulas
    ]


def guessed_lines(
    symbols: list[tex.Symbol], links: list[ChainLink], nearby: list[Inline], scope: WhereLines
) -> Iterator[list[str]]:
    """The fullest guess first, and then ones that are more likely to be readable."""
    names = {each.name for each in symbols}
    size = next((x for x in "dnm" if x in names or not scope.declares((x,))), "dim")
    arrays = any(each.uses & {"vector", "matrix"} for each in symbols)
    for prose in (nearby, []):
        types = {each: _type(each, list(_said_of(each, prose)), size) for each in symbols}
        for each in symbols if arrays and prose is nearby else ():
            if re.fullmatch("[ABMPQVW]", each.name) and types[each] == "real":
                types[each] = f"matrix({size}, {size})"
        lines = _declarations(types, scope)
        if any(ORDER.search(link.latex) and not link.conditions for link in links):
            lines += [f"{x} -> oo" for x in "TnNtkK" if x in names or scope.declares((x,))][:1]
        if facts := list(dict.fromkeys(_hypotheses(prose, lines, links)))[:3]:
            yield lines + facts
        yield lines


def _declarations(types: dict[tex.Symbol, str], scope: WhereLines) -> list[str]:
    shapes = (kind.partition(" in ")[0] for kind in types.values())
    sizes = {x for shape in shapes for x in re.findall(r"[(,] ?([A-Za-z]+)(?=[,)])", shape)}
    new = sizes - {each.name for each in types}
    heads = {"int >= 1": [each for each in sorted(new) if not scope.declares(key_of(each))]}
    for symbol, kind in types.items():
        indices = "" if kind in ("function", "filtration") else ", ".join("ijkl"[: symbol.indices])
        head = symbol.name + (indices and f"({indices})")
        heads.setdefault("int >= 1" if symbol.name in sizes else kind, []).append(head)
    return [f"{', '.join(names)}: {kind}" for kind, names in heads.items() if names]


def _hypotheses(nearby: list[Inline], lines: list[str], links: list[ChainLink]) -> Iterator[str]:
    """Comparisons of the display's own names that the prose assumes."""
    for formula, before, _ in nearby[:12]:
        simple = re.fullmatch(rf"({_NUMBER} *{_BOUND})?[^<>=]{{1,16}}{_BOUND} *{_NUMBER}", formula)
        new = ";" not in formula and all(formula != link.latex for link in links)
        if _ASSUMED.search(before) and re.search(_BOUND, formula) and new and not simple:
            with suppress(InputError):
                tex.translated(formula, lines)
                yield formula


def _said_of(symbol: tex.Symbol, nearby: list[Inline]) -> Iterator[tuple[str, str, Inline]]:
    r"""What stands before and after the symbol in `0 < x \le 1` or `x, y \in \mathbb{R}^d`."""
    for each in nearby:
        if found := _SAID.fullmatch(each.formula):
            heads = (x.partition("_")[0] if symbol.indices else x for x in at_commas(found[2]))
            if key_of(symbol.name) in (key_of(x) for x in heads if re.fullmatch(r"[\\\w{} ']+", x)):
                yield found[1] or "", (found[3] or "").strip(), each


def _type(symbol: tex.Symbol, said: list[tuple[str, str, Inline]], size: str) -> str:
    uses, (stem, *_) = symbol.uses, key_of(symbol.name)
    capital = stem[0].isupper()
    for _, rest, inline in said:
        if space := _SPACE.fullmatch(rest):
            rows, columns = space.groups()
            words = inline.before + inline.after
            if square := next((x for key, x in _SQUARE.items() if key in words and columns), ""):
                return f"{square}({rows})"
            return f"matrix({rows}, {columns})" if columns else f"vector({rows})"
    if "filtration" in uses:
        return "filtration"
    if "matrix" in uses and capital:
        return f"matrix({size}, {size})"
    if array := next((each for each in ("distribution", "vector") if each in uses), ""):
        return f"{array}({size})"
    if "applied" in uses and symbol.indices == 1 and stem in ("f", "g", "h", "phi", "psi"):
        return "function"
    bounds = next(filter(None, (_bounds(before, rest) for before, rest, _ in said)), "")
    called = any(re.match(r"[\w -]*random var", inline.after) for *_, inline in said)
    if "random" in uses and (called or (capital and stem not in _COUNTS)):
        return f"random {bounds}".strip()
    whole = any(re.match(r"\\in *(\\mathbb *\{? *[NZ]|\[[^,]*\])", rest) for _, rest, _ in said)
    counts = symbol.name in _COUNTS and not symbol.indices and not bounds.startswith(("in", "> 0"))
    if uses & {"bound", "index"} or whole or counts:
        return f"int {bounds or '>= 1'}"
    return f"real {bounds or _USUAL.get(symbol.name, '') * (not symbol.indices)}".strip()


def _bounds(before: str, after: str) -> str:
    """Such as `> 0` or `in (0, 1]`, if the ends are numbers."""
    after = re.sub(r"\\left|\\right", "", after)
    if found := re.fullmatch(rf"\\in *([(\[]) *({_NUMBER}) *, *({_NUMBER}) *([)\]])", after):
        return "in {}{}, {}{}".format(*found.groups())
    upper = re.fullmatch(rf"\\?([<>lg])[a-z]* *({_NUMBER})", after)
    lower = re.fullmatch(rf"({_NUMBER}) *\\?([<l])[a-z]*", before.strip())
    if upper and lower and upper[1] in "<l":
        opening, closing = "(" if lower[2] == "<" else "[", ")" if upper[1] == "<" else "]"
        return f"in {opening}{lower[1]}, {upper[2]}{closing}"
    return f"{_SIGNS[upper[1]]} {upper[2]}" if upper else ""
