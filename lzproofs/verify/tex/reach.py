"""How far a sum, an extreme or a limit reaches when no bracket ends it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from lzproofs.verify.tex.names import Spelling
from lzproofs.verify.tex.pieces import (
    Piece,
    Pieces,
    ends_operand,
    mentions,
    relations,
    split,
    summands,
)
from lzproofs.verify.tex.vocabulary import FUNCTIONS, OPERATORS, RELATIONS

if TYPE_CHECKING:
    from lzproofs.verify.tex.expressions import TexReader

SCALINGS = ("·", "×", "/")


def operand(reader: TexReader, piece: Piece, letters: list[str]) -> Pieces:
    """The operand is one term, and any later ones that can only be read with its variables."""
    first, *later = summands(reader.rest)
    letters = [*letters, *bound_letters(first)]

    def varies(pieces: Pieces) -> bool:
        return any(mentions(pieces, letter) for letter in letters)

    if inside := [at for at, each in enumerate(later) if varies(each)]:
        known = [x for x in letters if reader.scope.is_bound(x) or reader.scope.find(Spelling(x))]
        doubtful = [each for each in later if any(mentions(each, x) for x in known)]
        # A last constant term may as well be outside an extreme, if nothing scales that.
        if piece.text == "sum" or _before(reader, piece) not in ("", "+"):
            after = later[inside[-1] + 1 :]
            doubtful += [x for x in after if not any(y.text in OPERATORS for y in x)]
        if doubtful or piece.text == "prod":
            place = (doubtful or later)[0][0]
            raise reader.ambiguous(place, f"a term inside the \\{piece.text}", "one outside it")
        first += tuple(each for part in later[: inside[-1] + 1] for each in part)
    else:
        first = first[: _last_factor(reader, piece, first, varies)]
    reader.at += len(first)
    return first


def bound_letters(pieces: Pieces) -> list[str]:
    """The variables of the operators among these pieces, which no bracket confines."""
    found = []
    for at, each in enumerate(pieces):
        if each.kind == "word" and each.text in OPERATORS:
            below = next((x.items for x in pieces[at + 1 : at + 3] if x.text == "_"), ())
            clause = split(below, (":", "∣", "->"))[0]
            sides = split(clause, RELATIONS)
            chain = len(relations(split(clause, ",")[0])) > 1
            found += [x.text for x in sides[chain] if x.kind == "letter"]
    return found


def _before(reader: TexReader, piece: Piece) -> str:
    """What stands before an operator and is no script."""
    earlier = [x for x in reader.pieces if x.start < piece.start and x.kind != "script"]
    return earlier[-1].text if earlier else ""


def check_closed(reader: TexReader, piece: Piece, following: Piece) -> None:
    """A constant factor may as well be inside a sum or a mean, but not in log Σ x_i / n."""
    if _before(reader, piece) in ("/", *FUNCTIONS) and (
        following.text in SCALINGS or following.is_operator
    ):
        raise reader.ambiguous(following, f"a factor inside the {piece.text}", "one outside it")


def _last_factor(
    reader: TexReader, piece: Piece, term: Pieces, varies: Callable[[Pieces], bool]
) -> int:
    """Where the operand ends within its term."""
    starts = (at for at in range(1, len(term)) if ends_operand(term, at))
    for at in (x for x in starts if not varies(term[x:]) and varies(term[:x])):
        following, name = term[at], f"\\{piece.text}"
        if following.text in ("∧", "∨", "mod") and piece.text in ("sum", "prod"):
            raise reader.ambiguous(following, f"inside the {name}", "outside it")
        braced = at == 1 and term[0].text == "⦃⦄" and piece.text != "sum"
        if braced and following.text == "^":
            raise reader.ambiguous(following, f"a power inside the {name}", "one outside it")
        if not (following.begins_operand or following.text in SCALINGS):
            continue
        if any(each.text in OPERATORS for each in term[at : at + 1 + (following.kind == "sign")]):
            return at
        if piece.text == "sum":
            check_closed(reader, piece, following)
        elif piece.text != "prod":
            if braced or following.text in SCALINGS:
                return at
        elif following.text not in ("()", "[]") or following.gap or term[at - 1].kind == "group":
            raise reader.ambiguous(following, "a factor inside the \\prod", "one outside it")
    return len(term)
