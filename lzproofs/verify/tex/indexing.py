"""The indices in a subscript or in brackets, and the entry of an array that they pick."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lzproofs.verify.tex import output as t
from lzproofs.verify.tex.output import Plain
from lzproofs.verify.tex.pieces import Piece, Pieces, relations, spelled, split

if TYPE_CHECKING:
    from lzproofs.verify.tex.expressions import TexReader


def indices(reader: TexReader, pieces: Pieces, arity: int, rank: int) -> list[Plain]:
    """A subscript's items. `ij` is two of them if there is room for two."""
    if spelled(pieces) == "()" and len(pieces[0].items) == 1:
        raise reader.ambiguous(pieces[0], "an index", "an order statistic", "drop the brackets")
    if (
        len(pieces) == 1
        and pieces[0].text.isdigit()
        and len(pieces[0].text) == 2 == (arity or rank)
    ):
        return [t.number(digit) for digit in pieces[0].text]
    atoms = [each for each in pieces if each.text != "'"]
    if len(atoms) > 1 and all(each.kind == "letter" or each.text.isdigit() for each in atoms):
        inner, found = reader.within(pieces), []
        while inner.rest:
            found.append(inner.factor())
        if len(found) <= (arity or rank):
            return found
        if len(found) <= arity + rank and not found[0].is_number:
            if reader.scope.is_bound(found[-1].name):
                return found
            raise reader.ambiguous(pieces[0], "one index", "several", "write a comma or \\cdot")
    return arguments(reader, pieces) if pieces else []


def entry(reader: TexReader, array: Plain, places: list[Plain]) -> Plain:
    for place, size in zip(places, array.shape, strict=False):
        if place.is_variable and (index := reader.scope.named(place.name)):
            index.sizes.add(size)
    if len(places) > 2 or (array.shape and len(places) > len(array.shape)):
        raise reader.error(f"{array} has fewer than {len(places)} indices", reader.peek(-1))
    return t.entry(array, *(reader.scope.mark(x, "index") for x in places)) if places else array


def arguments(reader: TexReader, pieces: Pieces) -> list[Plain]:
    """π(a | s) is the entry at s, a. A last blank, as in π(· | s) or Q(s, ·), leaves a row."""
    parts = [each for side in reversed(split(pieces, "∣")) for each in split(side, ",")]
    blank = len(parts) > 1 and spelled(parts[-1]) in ("·", ":")
    return [reader.term(each) for each in parts[: -1 if blank else None]]


def check_entry_power(reader: TexReader, shape: t.Shape, above: Piece, subscripted: bool) -> None:
    """A_{ij}^2 is the square of an entry, but A^{-1}_{ii} is often an entry of the inverse."""
    text = spelled(above.items)
    if text == "⊤" or (shape[0] == shape[1] and text not in ("+", "-", *["2"] * subscripted)):
        advice = "add brackets, as in (A^{-1})_{ij} or (A_{ij})^{-1}"
        raise reader.ambiguous(above, "a script on the matrix", "one on its entry", advice)


def bracketed(reader: TexReader, term: Plain) -> Plain:
    """`p(s)` is an entry of a vector, `x(1 - x)` a product, and `x(s)` for a number is neither."""
    group = reader.peek()
    if group.text not in ("()", "[]") or group.gap or relations(group.items):
        return term
    parts = split(group.items, (",", "∣"))
    simple = all(x[:1] and all(y.text == "'" or y.kind == "script" for y in x[1:]) for x in parts)
    if not term.shape:
        if (
            spelled(group.items[1:]) in ("", "'")
            and group.items
            and group.items[0].kind == "letter"
        ):
            product = f"{term}*{reader.term(group.items)}"
            advice = f"write \\cdot, or declare '{term}(i): real'"
            if term.parts:
                advice = f"write \\cdot, or declare {term.name or 'it'} with one more index"
            raise reader.ambiguous(group, product, f"a value of the function {term}", advice)
        return term
    counted = all(x.kind in ("letter", "number") or x.text in "+-,∣'" for x in group.items)
    if not (simple or counted) or any(x.kind == "group" for x in group.items):
        return term
    places = arguments(reader, group.items)
    if not all(each.whole and not each.shape for each in places):
        return term
    if not simple and group.text == "()" and len(places) == 1:
        raise reader.ambiguous(group, t.entry(term, *places), t.product([term, *places]))
    reader.take()
    return entry(reader, term, places)
