"""The grammar of formulas: quantifiers, connectives, side conditions and chains of relations."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from lzproofs.verify.tex import bindings, expectations, progressions, sets
from lzproofs.verify.tex import output as t
from lzproofs.verify.tex.names import Entry
from lzproofs.verify.tex.output import Plain
from lzproofs.verify.tex.pieces import (
    Piece,
    Pieces,
    clauses,
    ends_operand,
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
ARROWS = {"->": "", "↓": "+", "↑": "-"}
LOEWNER = {"⪯": "<=", "⪰": ">=", "≺": "<", "≻": ">"}
ORDERINGS = ("<", "<=", ">=", ">")
TRUE = t.infix("==", t.ZERO, t.ZERO)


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
        found = t.infix(sign, conjunction(premises), found)
    for each in bound.entries:
        signs = {sign[0] for sign, _, _ in bindings.bounds(each.name, own)}
        size = Plain(min(each.sizes), whole=True) if len(each.sizes) == 1 else None
        counted = size or ("<" in signs and "index" in each.uses)  # t <= T starts at 1.
        own += [t.infix(">=", each.term, t.ONE)] * bool(counted and ">" not in signs)
        own += [t.infix("<=", each.term, size)] if size and "<" not in signs else []
    if not names:
        return found
    header = bindings.header(reader, bound.entries, own, ranges)
    return bindings.quantified(found, header, names, QUANTIFIERS[word.text])


def _connected(reader: TexReader, pieces: Pieces, mode: str) -> Plain:
    if (at := find(pieces, ("implies", "iff"))) < len(pieces):
        if find(pieces[at + 1 :], ("implies", "iff")) < len(pieces) - at - 1:
            raise reader.ambiguous(pieces[at], "a chain of steps", "one nested implication")
        pieces = _conjoined(pieces)
        left, right = formula(reader, pieces[:at]), formula(reader, pieces[at + 1 :])
        forward = t.infix("implies", left, right)
        return (
            forward
            if pieces[at].text == "implies"
            else t.infix("and", forward, t.infix("implies", right, left))
        )
    pieces = _conjoined(pieces) if mode != "claim" else pieces
    if pieces and pieces[0].text in UNIONS:
        return _union(reader, pieces)
    for word, signs in (("or", ("or", "∪")), ("and", ("and", "∩"))):
        parts = split(pieces, signs)
        if len(parts) > 1 and all(map(_is_formula, parts)):
            return t.joined(word, (formula(reader, each) for each in parts))
    if len(parts := clauses(pieces)) > 1:
        return t.joined("and", (formula(reader, each) for each in parts))
    if pieces and pieces[0].text == "not":
        return Plain("not ({})", (formula(reader, pieces[1:]),), t.RELATION)
    if len(pieces) == 1 and pieces[0].text in (*BRACKETS, "{}") and _is_formula(pieces):
        return formula(reader, pieces[0].items, mode)
    return conjunction(links(reader, pieces))


def _union(reader: TexReader, pieces: Pieces) -> Plain:
    """A union of events says that one of them holds, and an intersection that all do."""
    scripts = {each.text: each for each in pieces[1:3] if each.kind == "script"}
    if "_" not in scripts or not _is_formula(event := pieces[1 + len(scripts) :]):
        raise reader.error("write each event out, as in \\bigcup_{i=1}^n \\{X_i > 0\\}", pieces[0])
    ranges = scripts["_"].items
    if "^" in scripts:
        comma, dots = (replace(pieces[0], text=each) for each in (",", "..."))
        last = () if spelled(scripts["^"].items) == "oo" else (comma, *scripts["^"].items)
        ranges += (comma, dots, *last)
    return _quantified(reader, replace(pieces[0], text=UNIONS[pieces[0].text]), ranges, event, "")


def _is_formula(pieces: Pieces) -> bool:
    pieces = trimmed(pieces[1:] if pieces and pieces[0].text == "not" else pieces)
    grouped = (
        pieces
        and pieces[0].text in (*BRACKETS, "{}")
        and find(pieces, ("and", "or", "∩", "∪")) == 1
    )
    return bool(relations(pieces) or (grouped and _is_formula(pieces[0].items)))


def _conjoined(pieces: Pieces) -> Pieces:
    """In a premise or an event, ∧ and ∨ between two whole comparisons are `and` and `or`."""
    runs = split(pieces, ("∧", "∨", "implies", "iff", "and", "or", ","))
    found, at = list(pieces), -1
    for before, after in pairwise(runs):
        at += len(before) + 1
        if pieces[at].text in ("∧", "∨") and _is_formula(before) and _is_formula(after):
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
    first = split(sides[0], (",", "and"))
    if len(signs) == 2 and len(split(sides[1], ",")) > 1:
        raise reader.ambiguous(
            sides[1][0], "both bounds on each", "one on each", "repeat the chain"
        )
    if any(spelled(each) == "..." for each in first):
        return [_for_each(reader, first, pieces[len(sides[0]) :])]
    return [x for each in first for x in _links(reader, reader.term(each), pieces[len(sides[0]) :])]


def _check_breaks(reader: TexReader, pieces: Pieces, sides: list[Pieces]) -> None:
    """A minus after a wide space may begin a new formula, and so may a ∧."""
    for side, (at, each) in ((run, x) for run in sides[1:-1] for x in enumerate(run)):
        aligned = "&" in reader.line[side[at - 1].stop : each.start]
        if each.text == "-" and each.gap >= WIDE and ends_operand(side, at) and not aligned:
            advice = "put & or a comma before it"
            raise reader.ambiguous(each, "a subtraction", "a new formula", advice)
        if each.text in ("∧", "∨") and _conjoined(pieces) != pieces:
            advice = "add brackets, or write \\land or \\lor"
            raise reader.ambiguous(each, "a minimum or maximum", "a connective", advice)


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
