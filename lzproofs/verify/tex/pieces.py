"""The tokens of a formula in LaTeX, and ways to cut a run of them."""

from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from itertools import takewhile

from lzproofs.errors import InputError
from lzproofs.verify.tex.vocabulary import FUNCTIONS, OPERATORS, RELATIONS, WIDE


class Ambiguous(InputError):
    """Text with two readings."""


@dataclass(frozen=True)
class Piece:
    """`kind` is letter, word, number, sign, bar, group, script, stack or table.

    A group's text is its two brackets, with ⦃⦄ for printed braces and {} for those that only group.
    A stack is a `frac`, a `binom` or a `root`, and its items are groups.
    """

    kind: str
    text: str
    start: int
    stop: int
    items: tuple["Piece", ...] = ()
    accents: tuple[str, ...] = ()
    font: str = ""
    gap: int = 0
    braced: bool = False  # whether it stood alone in braces

    @property
    def is_name(self) -> bool:
        return self.kind in ("letter", "word")

    @property
    def is_operator(self) -> bool:
        """Whether it takes what follows it, as \\log, \\sum and \\mathbb{E} do."""
        if self.kind == "word":
            return self.text in (*FUNCTIONS, *OPERATORS, "Pr", "Var", "Cov")
        return self.text in ("E", "P") and self.font in ("bb", "bf", "rm")

    @property
    def begins_operand(self) -> bool:
        return self.kind not in ("sign", "script") or self.text == "oo"


Pieces = tuple[Piece, ...]


def ends_operand(pieces: Pieces | list[Piece], end: int) -> bool:
    """Whether a whole operand stands just before this position."""
    while end and pieces[end - 1].kind == "script":
        end -= 1
    if not end:
        return False
    last = pieces[end - 1]
    if last.text == "·":  # the blank of P(· | s)
        return end == 1
    return not last.is_operator and (last.kind != "sign" or last.text in ("!", "'", "oo", "..."))


def split(pieces: Pieces, texts: Container[str]) -> list[Pieces]:
    """The runs between the signs with these texts."""
    cuts = [at for at, each in enumerate(pieces) if each.kind == "sign" and each.text in texts]
    return [pieces[a + 1 : b] for a, b in zip([-1, *cuts], [*cuts, len(pieces)], strict=True)]


def find(pieces: Pieces, texts: Container[str]) -> int:
    """The position of the first such sign, or the length."""
    return len(split(pieces, texts)[0])


def relations(pieces: Pieces) -> list[Piece]:
    return [each for each in pieces if each.kind == "sign" and each.text in RELATIONS]


def summands(pieces: Pieces) -> list[Pieces]:
    """Each keeps the sign before it."""
    signs = (at for at, each in enumerate(pieces) if each.text in ("+", "-"))
    cuts = [at for at in signs if ends_operand(pieces, at)]
    return [pieces[a:b] for a, b in zip([0, *cuts], [*cuts, len(pieces)], strict=True)]


def every(pieces: Pieces) -> Iterator[Piece]:
    for each in pieces:
        yield each
        yield from every(each.items)


def spelled(pieces: Pieces) -> str:
    return "".join(each.text for each in pieces)


def mentions(pieces: Pieces, letter: str) -> bool:
    """Whether the letter occurs before an operator binds it anew."""
    for at, each in enumerate(pieces):
        if each.kind == "word" and each.text in OPERATORS:
            below = next((x.items for x in pieces[at + 1 : at + 3] if x.text == "_"), ())
            chain = split(below, RELATIONS)
            heads = chain[1:-1] if len(chain) > 2 and find(below, ",:") == len(below) else chain[:1]
            heads += chain[1:] if len(chain) == 2 and relations(below)[0].text == "!=" else []
            differential = each.text == "int" and f"d{letter}" in spelled((*every(pieces[at:]),))
            if differential or any(x.text == letter for head in heads for x in head):
                return False
        if (each.is_name and each.text == letter) or mentions(each.items, letter):
            return True
    return False


def trimmed(pieces: Pieces) -> Pieces:
    """Without the sentence's own punctuation."""
    kept = [at for at, each in enumerate(pieces) if each.text not in (",", ".")]
    return pieces[kept[0] : kept[-1] + 1] if kept else ()


def clauses(pieces: Pieces, known: Callable[[Piece], object] = lambda _: False) -> list[Pieces]:
    """Cut at the commas and wide spaces between formulas, but not in the list of `a, b > 0`."""
    found: list[Pieces] = []
    start = 0
    for at, each in enumerate(pieces):
        comma = each.text in (",", ".")
        spaced = each.gap >= WIDE and ends_operand(pieces, at) and each.begins_operand
        if not (comma or spaced) or not relations(current := pieces[start:at]):
            continue
        ahead = split(pieces[at + comma :], (",", "."))
        listed = list(takewhile(lambda part: not relations(part), ahead))
        counting = relations(current)[-1].text == "==" and _counts_on(current, listed)
        bracketed = len(ahead[0]) == 1 and relations(ahead[0][0].items)
        if comma and ahead[0] and ahead[0][0].gap < WIDE and _shares_bounds(current, ahead, known):
            continue
        if not counting and (len(listed) < len(ahead) or bracketed):
            found.append(current)
            start = at + comma
    return [*found, pieces[start:]]


def _shares_bounds(current: Pieces, ahead: list[Pieces], known: Callable[[Piece], object]) -> bool:
    """Whether the comma is that of `1 <= i, j <= n`. A `known` name may be in the first bound."""
    last = next((at for at, each in enumerate(ahead) if relations(each)), 0)
    signs = [x.text for x in relations((*current, *ahead[last]))]
    if len(signs) != 2 or not ({*signs} <= {"<", "<="} or {*signs} <= {">", ">="}):
        return False
    sides = split(current, RELATIONS) + split(ahead[last], RELATIONS)
    low, high, listed = sides[0], sides[-1], [*split(sides[1], ","), *ahead[:last], sides[-2]]
    if not all(x and x[0].kind == "letter" and {*spelled(x[1:])} <= {"_", "'"} for x in listed):
        return False
    names = [spelled((*every(each),)) for each in (*listed, high)]
    if len({*names}) < len(names):  # 0 < x, x < y
        return False
    new = not any(known(each[0]) for each in listed)
    fixed = all(new and known(each) for each in every(low) if each.is_name)
    return fixed or spelled(low) == "-" + spelled(high)


def _counts_on(current: Pieces, listed: list[Pieces]) -> bool:
    """Whether these items go on with `i = 1`, as `2, ..., n` do, and `x_1, ...` do not."""
    if listed and current[-1].text == "...":
        return True
    subscripted = listed and any(each.text == "_" for each in listed[0][1:2])
    return "..." in map(spelled, listed) and not subscripted
