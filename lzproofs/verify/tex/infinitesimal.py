"""Integrals and derivatives, with their differentials."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from lzproofs.verify.tex import bindings
from lzproofs.verify.tex import output as t
from lzproofs.verify.tex.names import Entry, Spelling
from lzproofs.verify.tex.output import Plain
from lzproofs.verify.tex.pieces import (
    Piece,
    Pieces,
    mentions,
    spelled,
    summands,
)

if TYPE_CHECKING:
    from lzproofs.verify.tex.expressions import TexReader


def variable(reader: TexReader, pieces: Pieces, kind: str) -> Entry:
    if not (name := bindings.spelling(reader, pieces)):
        raise reader.error("expected one variable here", pieces[0] if pieces else None)
    known = reader.scope.find(name)
    return Entry(known[0].name if known and not known[0].arity else name.name, kind)


def _differential(reader: TexReader, pieces: Pieces, at: int) -> int:
    """The length of a `dx` at this position, or 0."""
    piece, following = pieces[at], pieces[at + 1 : at + 3]
    if piece.text != "d" or not following or following[0].kind != "letter":
        return 0
    length = 2 + (len(following) == 2 and following[1].text in ("'", "_"))
    after = pieces[at + length : at + length + 1]
    ends = not after or after[0].text in ("+", "-", "d", "/", "·") or after[0].is_operator
    declared = piece.font != "rm" and reader.scope.find(Spelling("d"))
    return length * (ends or not (declared or after[0].kind == "script"))


def integral(reader: TexReader, piece: Piece, below: Pieces, above: Pieces) -> Plain:
    if not above and spelled(below) in ("R", "[]", "()", "[)", "(]"):
        ends = (
            reader.terms(below[0].items) if below[0].items else [t.negated(t.INFINITY), t.INFINITY]
        )
    else:
        ends = [reader.term(each) for each in (below, above) if each]
    if len(ends) != 2:
        raise reader.error("give this integral both of its ends", piece)
    rest, inner = reader.rest, 0
    for at, each in enumerate(rest):
        inner += each.text == "int"
        top = each.items[0].items if each.text == "frac" else ()
        length = _differential(reader, rest, at)
        within = len(top) >= 2 and not length and _differential(reader, top, len(top) - 2)
        if (length or within) and (inner := inner - 1) < 0:
            one = (replace(each, kind="number", text="1", items=(), font=""),)
            name, body = rest[at + 1 : at + length], rest[:at] or one
            if within:  # dx/(1 + x), as a fraction
                numerator = replace(each.items[0], items=top[:-2] or one)
                name, body = top[-1:], (*rest[:at], replace(each, items=(numerator, each.items[1])))
            reader.at += at + (length or 1)
            entry = variable(reader, name, "real")
            if not at and length and (reader.peek().begins_operand or reader.peek().text == "/"):
                body = one * (reader.peek().text == "/") + (more := summands(reader.rest)[0])
                reader.at += len(more)
            with reader.scope.binding([entry]):
                return t.over("integral", reader.term(body), entry.name, *ends)
    raise reader.error("this integral has no differential, such as \\,dx", piece)


def _is_function(reader: TexReader, piece: Piece) -> bool:
    return any(each.kind == "function" for each in reader.scope.find(Spelling.of(piece)))


def derivative(reader: TexReader, piece: Piece) -> Plain | None:
    """d/dx before a term, or df/dx, of any order."""
    top, bottom = (each.items for each in piece.items) if piece.text == "frac" else ((), ())
    if not (top and bottom[1:] and top[0].text == bottom[0].text in ("d", "∂")):
        return None
    order = spelled(top[1].items) if top[1:] and top[1].text == "^" else ""
    name, operand = bottom[1 : -1 if order else None], top[1 + bool(order) :]
    if not bindings.spelling(reader, name) or len(summands(operand)) > 1:
        return None
    if operand and top[0].text == "d" and not top[0].font and not _is_function(reader, operand[0]):
        declared = reader.scope.find(Spelling("d")) or reader.scope.guessed is not None
        if declared or not mentions(operand, name[0].text):  # d is a number, as in dT/(dλ).
            return None
    if order not in ("", "2", "3", "4") or (order and spelled(bottom[-1].items) != order):
        raise reader.error("cannot read the order of this derivative", piece)
    if not operand:
        operand = summands(reader.rest)[0]
        closed = operand and operand[0].text in ("()", "[]", "⦃⦄") and operand[1:]
        if closed and operand[1].kind != "script" and mentions(operand[1:], name[0].text):
            raise reader.ambiguous(operand[1], "inside the derivative", "outside it")
        reader.at += len(operand)
    found, point = reader.term(operand), reader.term(name)
    for _ in range(int(order or 1)):
        found = t.call("diff", found, point)
    return found
