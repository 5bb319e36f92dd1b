"""Chains of relations: between numbers or arrays, with a set, or along a list with dots."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from lzproofs.verify.tex import bindings, progressions, sets
from lzproofs.verify.tex import output as t
from lzproofs.verify.tex.names import Entry
from lzproofs.verify.tex.output import Plain
from lzproofs.verify.tex.pieces import (
    Piece,
    Pieces,
    ends_operand,
    find,
    relations,
    spelled,
    split,
    trimmed,
)
from lzproofs.verify.tex.vocabulary import BRACKETS, RELATIONS, WIDE

if TYPE_CHECKING:
    from lzproofs.verify.tex.expressions import TexReader

ARROWS = {"->": "", "↓": "+", "↑": "-"}
LOEWNER = {"⪯": "<=", "⪰": ">=", "≺": "<", "≻": ">"}
ORDERINGS = ("<", "<=", ">=", ">")
TRUE = t.infix("==", t.ZERO, t.ZERO)


def is_formula(pieces: Pieces) -> bool:
    pieces = trimmed(pieces[1:] if pieces and pieces[0].text == "not" else pieces)
    grouped = (
        pieces
        and pieces[0].text in (*BRACKETS, "{}")
        and find(pieces, ("and", "or", "∩", "∪")) == 1
    )
    return bool(relations(pieces) or (grouped and is_formula(pieces[0].items)))


def conjoined(pieces: Pieces) -> Pieces:
    """In a premise or an event, ∧ and ∨ between two whole comparisons are `and` and `or`."""
    runs = split(pieces, ("∧", "∨", "implies", "iff", "and", "or", ","))
    found, at = list(pieces), -1
    for before, after in pairwise(runs):
        at += len(before) + 1
        if pieces[at].text in ("∧", "∨") and is_formula(before) and is_formula(after):
            chained = len({x.text[0] for x in relations((*before, *after))}) == 1
            literal = before[-1].kind == "number" and after[-1].kind == "number"
            if not chained or literal or pieces[at].gap or not relations(before):
                found[at] = replace(pieces[at], text="and" if pieces[at].text == "∧" else "or")
    return tuple(found)


def conjunction(parts: list[Plain]) -> Plain:
    """Links that share a side are written as a chain."""
    chains: list[list[Plain]] = []
    for each in parts:
        last = chains[-1][-1] if chains else TRUE
        if (
            last.form in t.INFIX
            and each.form in t.INFIX
            and last.parts[1] is each.parts[0]
            and chains
        ):
            chains[-1].append(each)
        else:
            chains.append([each])
    return t.joined("and", map(_chain, chains)) if chains else TRUE


def _chain(parts: list[Plain]) -> Plain:
    layout = "{}" + "".join(f" {each.form} {{}}" for each in parts)
    sides = (*parts[0].parts[:1], *(each.parts[1] for each in parts if parts[1:]))
    return Plain(layout, sides, t.RELATION) if parts[1:] else parts[0]


def right_set(reader: TexReader, clause: Pieces) -> sets.Domain:
    """The set after `∈`, or the list of `i = 1, ..., n`."""
    at = find(clause, RELATIONS)
    read = sets.enumerated if clause[at].text == "==" else sets.domain
    return read(reader, clause[at + 1 :])


def links(reader: TexReader, pieces: Pieces) -> list[Plain]:
    """The comparisons of a chain, whose first side may be a list."""
    signs, sides = relations(pieces), split(pieces, RELATIONS)
    if not signs:
        reader.term(pieces)
        raise reader.error("expected a relation, such as \\le", pieces[-1])
    _check_breaks(reader, pieces, sides)
    if "..." in map(spelled, sides):
        return [_monotone(reader, signs, sides)]
    first = split(sides[0], (",", "and"))
    if len(signs) == 2 and len(split(sides[1], ",")) > 1:
        return _between(reader, signs, sides)
    if any(spelled(each) == "..." for each in first):
        return [_for_each(reader, first, pieces[len(sides[0]) :])]
    if first[1:] and all(each and each[0].kind == "number" for each in first) and not first[0][1:]:
        raise reader.ambiguous(first[1][0], "one number", "a list", "write {,} within a number")
    return [x for each in first for x in _links(reader, reader.term(each), pieces[len(sides[0]) :])]


def _between(reader: TexReader, signs: list[Piece], sides: list[Pieces]) -> list[Plain]:
    """`0 < a, b < 1` and `1 <= i, j <= n` bound each name twice, but `0 < a, b < c` may not."""
    (low, high), listed = map(reader.term, sides[::2]), reader.terms(sides[1])
    usual = not (low.names or high.names) or t.negated(high).text == low.text
    if not (usual or all(x.whole for x in (*listed, high))) and reader.scope.guessed is None:
        readings = "both bounds on each", "one on each"
        raise reader.ambiguous(sides[1][0], *readings, "repeat the chain")
    return [
        link
        for each in listed
        for link in (_related(reader, low, signs[0], each), _related(reader, each, signs[1], high))
    ]


def _check_breaks(reader: TexReader, pieces: Pieces, sides: list[Pieces]) -> None:
    """A minus after a wide space may begin a new formula, and so may a ∧."""
    for side, (at, each) in ((run, x) for run in sides[1:-1] for x in enumerate(run)):
        aligned = "&" in reader.line[side[at - 1].stop : each.start]
        if each.text == "-" and each.gap >= WIDE and ends_operand(side, at) and not aligned:
            advice = "put & or a comma before it"
            raise reader.ambiguous(each, "a subtraction", "a new formula", advice)
        if each.text in ("∧", "∨") and conjoined(pieces) != pieces:
            advice = "add brackets, or write \\land or \\lor"
            raise reader.ambiguous(each, "a minimum or maximum", "a connective", advice)


def _monotone(reader: TexReader, signs: list[Piece], sides: list[Pieces]) -> Plain:
    """`a_1 >= ... >= a_n >= 0`."""
    at = [*map(spelled, sides)].index("...")
    items = [None if n == at else reader.term(each) for n, each in enumerate(sides)]
    run = progressions.progression(reader, items, "sum", signs[0])
    own = range(at - run.before, at + run.after)
    if len({signs[n].text for n in own}) != 1 or not run.after or not run.rising:
        raise reader.error("write this chain with \\forall", signs[0])
    index = Entry(run.index, "int", type="int")
    following = t.substituted(run.body, index.term, t.shifted(index.term, 1))
    step = _related(reader, run.body, signs[at], following)
    others = (x for x in zip(items, signs, items[1:], strict=False) if signs.index(x[1]) not in own)
    ends = [_related(reader, left, sign, right) for left, sign, right in others if left and right]
    if ends:  # They hold even if there is a single term.
        step = t.joined(
            "and", [t.infix("implies", t.infix("<", index.term, run.high), step), *ends]
        )
    ranges = sets.integers(run.low, t.shifted(run.high, 0 if ends else -1)).facts(
        reader, index.term
    )
    return bindings.quantified(
        step, bindings.header(reader, [index], ranges, sides[0]), [run.index]
    )


def _for_each(reader: TexReader, listed: list[Pieces], rest: Pieces) -> Plain:
    """`a_1, ..., a_n >= 0`."""
    items = [None if spelled(each) == "..." else reader.term(each) for each in listed]
    run = progressions.progression(reader, items, "sum", rest[0])
    if run.before + run.after + 1 != len(items):
        raise reader.error("these terms show no pattern", listed[0][0])
    index = Entry(run.index, "int", type="int")
    ends = sets.integers(run.low, run.high).facts(reader, index.term)
    with reader.scope.binding([index]):
        if not (facts := _links(reader, run.body, rest)):
            return TRUE
    header = bindings.header(reader, [index], ends, rest)
    return bindings.quantified(conjunction(facts), header, [run.index])


def _links(reader: TexReader, left: Plain, rest: Pieces) -> list[Plain]:
    """`rest` begins with the first relation."""
    found: list[Plain] = []
    at = 0
    for sign, side in zip(relations(rest), split(rest, RELATIONS)[1:], strict=True):
        order = len(side) == 2 and side[0].text in ("O", "o", "Omega", "omega", "Theta")
        counted = (
            sign.text == "==" and any(spelled(x) == "..." for x in split(side, ",")) and side[1:]
        )
        if counted or (sign.text in ("in", "notin") and not order):
            facts = right_set(reader, rest[at : at + 1 + len(side)]).facts(reader, left)
            found += (
                facts
                if sign.text != "notin"
                else [Plain("not ({})", (conjunction(facts),), t.RELATION)]
            )
        elif not side:
            raise reader.error("this relation has no right side", sign)
        else:
            found.append(_related(reader, left, sign, left := reader.term(side)))
        at += 1 + len(side)
    return found


def _related(reader: TexReader, left: Plain, sign: Piece, right: Plain) -> Plain:
    if "?" in (*left.shape, *right.shape):
        left, right = t.alike(left, right)
    text = {":=": "==", "=:": "==", "in": "=="}.get(sign.text, sign.text)
    square = any(len(x.shape) == 2 and len(set(x.shape)) == 1 for x in (left, right))
    if text in LOEWNER and (square or reader.scope.guessed is not None):
        low, high = (
            reader.scope.mark(x, "matrix")
            for x in (left, right)[:: 1 if LOEWNER[text][0] == "<" else -1]
        )
        gap = (
            high if low == t.ZERO else t.negated(low) if high == t.ZERO else t.added(high, low, "-")
        )
        return t.call("psd" if LOEWNER[text][1:] else "pd", gap)
    if text in LOEWNER and not (left.shape or right.shape):
        raise reader.ambiguous(sign, "an inequality", "an order", "write \\le or \\lesssim")
    if text in ORDERINGS and square:
        advice = "write \\preceq, or compare the entries by their indices"
        raise reader.ambiguous(sign, "the Loewner order", "a comparison of entries", advice)
    if text == "!=" and (left.shape or right.shape):
        return Plain("not ({})", (t.infix("==", left, right),), t.RELATION)
    if text == "->" and right.text in ("oo", "-oo"):
        return t.infix(
            ">=", left if right == t.INFINITY else t.negated(left), t.call("omega", t.ONE)
        )
    if text in ("->", "~") and reader.scope.has_limit:
        error = t.call("o", t.ONE if text == "->" else right)
        return t.infix("==", left, error if right == t.ZERO else t.added(right, error))
    if (text := LOEWNER.get(text, text)) not in t.INFIX:
        cause = "may only be assumed, or claimed beside a limit such as 'n \\to \\infty'"
        raise reader.error(f"{reader.source(sign)} {cause}", sign)
    return t.infix(text, left, right)


def approach(reader: TexReader, pieces: Pieces) -> tuple[Pieces, Plain]:
    """The variable of `x → 0^+`, and its target as the plain language writes it."""
    at = find(pieces, ARROWS)
    if at + 1 >= len(pieces):
        raise reader.error("write the limit as in x \\to 0", pieces[0])
    target, side = pieces[at + 1 :], ARROWS[pieces[at].text]
    if (last := spelled(target[-1].items) if target[-1].kind == "script" else target[-1].text) in (
        "+",
        "-",
    ):
        target, side = target[:-1], last
    found = reader.term(target)
    return pieces[:at], Plain("{}" + side, (found,)) if side and "oo" not in found.text else found
