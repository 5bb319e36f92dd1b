"""The grammar of formulas: quantifiers, connectives and side conditions."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from lzproofs.verify.tex import bindings, expectations, operators, relating
from lzproofs.verify.tex import output as t
from lzproofs.verify.tex.output import Plain
from lzproofs.verify.tex.pieces import (
    Piece,
    Pieces,
    clauses,
    every,
    find,
    mentions,
    relations,
    spelled,
    split,
    trimmed,
)
from lzproofs.verify.tex.vocabulary import BRACKETS, RELATIONS, WIDE

if TYPE_CHECKING:
    from lzproofs.verify.tex.expressions import TexReader

QUANTIFIERS = {"for": "for", "exists": "for some"}
UNIONS = {"⋃": "exists", "⋂": "for"}


def formula(reader: TexReader, pieces: Pieces, mode: str = "quantifier") -> Plain:
    """`mode` is `claim` for the whole of one, where a declared name ranges freely already."""
    pieces = trimmed(pieces)
    if (at := find(pieces, ("probably",))) < len(pieces):
        return _probably(reader, pieces, at)
    if pieces and pieces[0].text in (*QUANTIFIERS, "if"):
        cut = find(pieces, ":")
        if cut == len(pieces):
            cut -= len(clauses(pieces)[-1]) if len(clauses(pieces)) > 1 else _unlisted(pieces)
        body = pieces[cut + (spelled(pieces[cut : cut + 1]) == ":") :]
        inner = find(pieces[1:cut], QUANTIFIERS) + 1
        body = pieces[inner:] if inner < cut else body
        return _quantified(reader, pieces[0], pieces[1 : min(inner, cut)], body, mode)
    words = [
        at for at, x in enumerate(pieces) if x.kind == "sign" and x.text in (*QUANTIFIERS, "if")
    ]
    if words and (words[0] == 0 or pieces[words[0] - 1].text not in ("implies", "iff")):
        if len({pieces[at].text == "exists" for at in words}) > 1:
            raise reader.ambiguous(
                pieces[words[1]], "the inner quantifier", "the outer", "put them first"
            )
        return _quantified(
            reader, pieces[words[0]], pieces[words[0] + 1 :], pieces[: words[0]], mode
        )
    if not reader.scope.in_moment and (at := side_condition(reader, pieces, mode)):
        word = replace(pieces[at], kind="sign", text="for")
        return _quantified(reader, word, unwrapped(pieces[at:]), pieces[:at], mode)
    return _connected(reader, pieces, mode)


def _probably(reader: TexReader, pieces: Pieces, at: int) -> Plain:
    """`FORMULA with probability at least p`, or the same with the phrase first."""
    level, event = pieces[at + 1 :], pieces[:at]
    if not at:
        cut = find(level, (",", ":"))
        level, event = level[:cut], level[cut + 1 :]
    level = level[1:] if spelled(level[:1]) == ">=" else level
    chance = expectations.chance(reader, pieces[at], trimmed(event))
    return t.infix(">=", chance, reader.term(level))


def _unlisted(pieces: Pieces) -> int:
    """The length of the formula in `∀x, y, formula`."""
    cuts = [at for at, each in enumerate(pieces) if each.gap >= WIDE or pieces[at - 1].text == ","]
    return len(pieces) - max(
        (at for at in cuts if at <= find(pieces, RELATIONS)), default=len(pieces)
    )


def unwrapped(pieces: Pieces) -> Pieces:
    pieces = pieces[0].items if spelled(pieces) == "()" else pieces
    return pieces[1:] if pieces and pieces[0].text == "for" else pieces


def side_condition(reader: TexReader, pieces: Pieces, mode: str) -> int:
    """Where a condition such as `, \\quad x > 0` or `, t = 1, ..., T` begins, or else 0."""
    if find(pieces, ("implies", "iff", "or")) < len(pieces):
        return 0
    first, *others = clauses(pieces)
    for clause in others:
        at, inner = pieces.index(clause[0]), clauses(unwrapped(clause))[0]
        names = [name for name, _ in bindings.subjects(reader, inner)]
        new = [x for x in names if not reader.scope.find(x) and mentions(pieces[:at], x.stem)]
        counted = names and any(each.text == "..." for each in inner[find(inner, RELATIONS) :])
        if mode != "claim":
            indices = tuple(
                x
                for each in every(pieces[:at])
                if each.text in ("_", "^") or (each.text == "()" and each in pieces[1:3])
                for x in each.items
            )
            new = [each for each in new if mentions(indices, each.stem)]
        if (new and reader.scope.guessed is None) or counted or spelled(clause) == "()":
            return at
        if names and mode == "claim":
            sides = split(inner, RELATIONS)
            constant = (
                relations(inner)[0].text == "in"
                or len(sides) > 2
                or not any(x.is_name for x in every(sides[1]))
            )
            if constant and not bindings.subjects(reader, first):
                return at
            advice = "write \\text{ for } or \\text{ and } before it"
            raise reader.ambiguous(clause[0], "a condition", "a further claim", advice)
    return 0


def _quantified(reader: TexReader, word: Piece, ranges: Pieces, body: Pieces, mode: str) -> Plain:
    ranges = unwrapped(trimmed(ranges))
    if not ranges or not trimmed(body):
        raise reader.error(
            "write the range, a colon and the formula, as in \\forall x > 0: ...", word
        )
    if word.text == "if":
        return t.infix("implies", formula(reader, ranges), formula(reader, body))
    bound = bindings.binding(reader, ranges, body, mode if word.text == "for" else "quantifier")
    names = [each.name for each in bound.entries]
    with reader.scope.binding(bound.entries):
        found = formula(reader, body, mode if word.text == "for" else "quantifier")
    own = [each for each in bound.conditions if not each.names.isdisjoint(names)]
    if premises := [each for each in bound.conditions if each not in own]:
        sign = "implies" if word.text == "for" else "and"
        found = t.infix(sign, relating.conjunction(premises), found)
    for each in bound.entries:
        signs = {sign[0] for sign, _, _ in bindings.bounds(each.name, own)}
        size = Plain(min(each.sizes), whole=True) if len(each.sizes) == 1 else None
        counted = size or ("<" in signs and "index" in each.uses)  # t <= T starts at 1.
        start = t.ONE if counted else "<" in signs and operators.start_of_partial_sums(each, found)
        own += [t.infix(">=", each.term, start)] if start and ">" not in signs else []
        own += [t.infix("<=", each.term, size)] if size and "<" not in signs else []
    if not names:
        return found
    header = bindings.header(reader, bound.entries, own, ranges)
    return bindings.quantified(found, header, names, QUANTIFIERS[word.text])


def _connected(reader: TexReader, pieces: Pieces, mode: str) -> Plain:
    if (at := find(pieces, ("implies", "iff"))) < len(pieces):
        if find(pieces[at + 1 :], ("implies", "iff")) < len(pieces) - at - 1:
            raise reader.ambiguous(pieces[at], "a chain of steps", "one nested implication")
        pieces = relating.conjoined(pieces)
        left, right = formula(reader, pieces[:at]), formula(reader, pieces[at + 1 :])
        forward = t.infix("implies", left, right)
        return (
            forward
            if pieces[at].text == "implies"
            else t.infix("and", forward, t.infix("implies", right, left))
        )
    pieces = relating.conjoined(pieces) if mode != "claim" else pieces
    if pieces and pieces[0].text in UNIONS:
        return _union(reader, pieces)
    for word, signs in (("or", ("or", "∪")), ("and", ("and", "∩"))):
        parts = split(pieces, signs)
        if len(parts) > 1 and all(map(relating.is_formula, parts)):
            if word == "or" and reader.scope.in_moment and len(clauses(pieces)) > 1:
                raise reader.ambiguous(parts[1][0], "(A or B) and C", "A or (B and C)")
            return t.joined(word, (formula(reader, each) for each in parts))
    if len(parts := clauses(pieces)) > 1:
        return t.joined("and", (formula(reader, each) for each in parts))
    if pieces and pieces[0].text == "not":
        return Plain("not ({})", (formula(reader, pieces[1:]),), t.RELATION)
    if len(pieces) == 1 and pieces[0].text in (*BRACKETS, "{}") and relating.is_formula(pieces):
        return formula(reader, pieces[0].items, mode)
    return relating.conjunction(relating.links(reader, pieces))


def _union(reader: TexReader, pieces: Pieces) -> Plain:
    """A union of events says that one of them holds, and an intersection that all do."""
    scripts = {each.text: each for each in pieces[1:3] if each.kind == "script"}
    if "_" not in scripts or not relating.is_formula(event := pieces[1 + len(scripts) :]):
        raise reader.error("write each event out, as in \\bigcup_{i=1}^n \\{X_i > 0\\}", pieces[0])
    ranges = scripts["_"].items
    if "^" in scripts:
        comma, dots = (replace(pieces[0], text=each) for each in (",", "..."))
        last = () if spelled(scripts["^"].items) == "oo" else (comma, *scripts["^"].items)
        ranges += (comma, dots, *last)
    return _quantified(reader, replace(pieces[0], text=UNIONS[pieces[0].text]), ranges, event, "")
