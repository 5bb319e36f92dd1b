"""The range under a sum, a maximum or a quantifier: which names it binds, and to what."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

from lzproofs.verify.language.clauses import COUNTER
from lzproofs.verify.language.tree import MIRRORED
from lzproofs.verify.tex import output as t
from lzproofs.verify.tex import relating, scripted
from lzproofs.verify.tex.names import Entry, Spelling
from lzproofs.verify.tex.output import Plain
from lzproofs.verify.tex.pieces import (
    Piece,
    Pieces,
    clauses,
    every,
    mentions,
    relations,
    spelled,
    split,
)
from lzproofs.verify.tex.vocabulary import RELATIONS

if TYPE_CHECKING:
    from lzproofs.verify.tex.expressions import TexReader

OFTEN_WHOLE = ("t", "h", "s", "T", "K", "H", "S", "A", "d")


@dataclass
class Binding:
    entries: list[Entry]
    letters: list[str]
    conditions: list[Plain]


def spelling(reader: TexReader, pieces: Pieces) -> Spelling | None:
    """If these pieces are one name, such as `i`, `s'` or `t_1`."""
    if not pieces or not pieces[0].is_name or pieces[0].is_operator:
        return None
    given = scripted.scripts(inner := reader.within(pieces[1:]))
    below = scripted.label(given.below)
    numbered = below.isdigit() and not any(
        x.arity or x.shape for x in reader.scope.find(Spelling.of(pieces[0]))
    )
    if inner.rest or given.above or (given.below and not numbered):
        return None
    return Spelling.of(pieces[0], *given.labels, *filter(None, [below]))


def subjects(reader: TexReader, clause: Pieces) -> list[tuple[Spelling, Pieces]]:
    """The names that a clause may be about: those within a chain, or else those on its left."""
    sides = split(clause, RELATIONS)
    options = [sides[1:-1]] if len(sides) > 2 else [sides[:1], sides[1:]]
    for each in options:
        parts = [part for side in each for part in split(side, ",")]
        if found := [(name, part) for part in parts if (name := spelling(reader, part))]:
            return found
        if each and any(x.is_name for x in every(each[0])) and len(sides) == 2:
            break
    return []


def binding(reader: TexReader, pieces: Pieces, body: Pieces, mode: str) -> Binding:
    """`mode` is `operator`, `quantifier`, or `claim`, where a declared name ranges already."""
    scope, found = reader.scope, Binding([], [], [])
    parts = [
        x
        for part in split(pieces, (":", "∣", "and", "for", "if"))
        for x in clauses(part, lambda each: scope.find(Spelling.of(each)))
        if x
    ]
    for clause in (x for each in parts for x in _factors(each)):
        names = _new_names(reader, clause, body, mode, found)
        signs = relations(clause)
        listed = signs and (signs[0].text == "in" or any(x.text == "..." for x in clause))
        domain = relating.right_set(reader, clause) if listed and names else None
        for name, part in names:
            known = scope.find(name)
            if mode == "claim" and known:
                continue
            entry = Entry(known[0].name if known and not known[0].arity else name.name)
            if domain:
                entry.stated = True
                entry.kind, entry.shape, entry.type = domain.kind, domain.shape, domain.written
            elif known and known[0].type and not (known[0].arity or known[0].random):
                entry.kind, entry.shape, entry.type = known[0].kind, known[0].shape, known[0].type
            elif scope.guessed is None and _is_vector(part[0].text, (*pieces, *body)):
                entry.kind, entry.shape = "vector", _size(reader, part[0], body)
                entry.type = f"vector({entry.shape[0]})"
            found.entries.append(entry)
            found.letters.append(part[0].text)
        with scope.binding(found.entries):
            if signs or not subjects(reader, clause):
                found.conditions += relating.links(reader, clause)
    return found


def _factors(clause: Pieces) -> list[Pieces]:
    """`(s, a) ∈ S × A` is `s ∈ S` and `a ∈ A`, and `(s, a)` alone is `s, a`."""
    if spelled(clause[:2]) not in ("()", "()in") or len(names := split(clause[0].items, ",")) < 2:
        return [clause]
    if len(sets := split(clause[2:], "×")) == len(names):
        return [(*name, clause[1], *each) for name, each in zip(names, sets, strict=True)]
    return [clause] if clause[1:] else [clause[0].items]


def _new_names(
    reader: TexReader, clause: Pieces, body: Pieces, mode: str, earlier: Binding
) -> list[tuple[Spelling, Pieces]]:
    scope, signs, sides = reader.scope, relations(clause), split(clause, RELATIONS)
    with scope.binding(earlier.entries):
        names = dict(subjects(reader, clause))
        taken = [x for x in names if any(y in earlier.entries for y in scope.find(x))]
        unknown = [x for x in names if not scope.find(x)]
        outer = [x for x in names if scope.is_bound(x.name)]
        if second := _second(reader, clause, body):
            return [*{**{x: names[x] for x in names if x not in outer}, second: sides[1]}.items()]
        if not names and not earlier.entries:  # as in ‖x‖ ≤ 1
            letters = [x for x in every(sides[0]) if x.kind == "letter" and x.text != "e"]
            new = [x for x in letters if not scope.find(Spelling.of(x))]
            new = new if new and scope.guessed is None else (new or letters)[:1]
            return [*{Spelling.of(x): (x,) for x in new}.items()]
    names = {name: part for name, part in names.items() if name not in taken}
    if len(signs) > 1 and (unknown or taken):
        if mode != "claim" and (both := [x for x in names if x not in (*unknown, *outer)]):
            readings = f"a range of {both[0].name} too", f"one with {both[0].name} fixed"
            raise reader.ambiguous(clause[0], *readings, "rename it, or give each its own range")
        return [(x, names[x]) for x in unknown]
    explicit = not signs or len(signs) > 1 or signs[0].text in ("in", "==") or mode != "operator"
    if not earlier.entries or explicit:
        return [(x, names[x]) for x in names if not (earlier.entries and x in outer)]
    return [(x, names[x]) for x in unknown]


def _second(reader: TexReader, clause: Pieces, body: Pieces) -> Spelling | None:
    """The j of `i < j` or `i ≠ j`, if it has no other meaning."""
    signs, sides = relations(clause), split(clause, RELATIONS)
    name = (
        spelling(reader, sides[1])
        if len(signs) == 1 and signs[0].text in {*MIRRORED} - {"=="}
        else None
    )
    if not name or reader.scope.find(name) or name.stem in ("e", "pi") or not name.stem.islower():
        return None
    likely = reader.scope.guessed is None or (signs[0].text in ("<", "!=") and name.stem in "jkl")
    return name if likely and mentions(body, name.stem) else None


def _is_vector(letter: str, pieces: Pieces) -> bool:
    for each, following in zip(pieces, (*pieces[1:], None), strict=False):
        if each.text in ("‖‖", "⟨⟩") and letter in map(spelled, split(each.items, ",")):
            return True
        if each.text == letter and following and spelled(following.items) == "⊤":
            return True
    return any(_is_vector(letter, x.items) for x in pieces if x.kind != "script")


def _size(reader: TexReader, letter: Piece, body: Pieces) -> t.Shape:
    """Of a vector whose set is not given: that of every array, or of a matrix just before it."""
    pairs = (pair for run in (body, *(x.items for x in every(body))) for pair in pairwise(run))
    before = (
        x for a, b in pairs if b.text == letter.text for x in reader.scope.find(Spelling.of(a))
    )
    sizes = {*reader.scope.only_size} or {x.shape[1] for x in before if len(x.shape) == 2}
    if len(sizes) != 1:
        raise reader.error(f"give the set of {letter.text}, such as \\mathbb{{R}}^d", letter)
    return (*sizes,)


def number_type(reader: TexReader, entry: Entry, conditions: list[Plain], place: Pieces) -> str:
    """`int` or `real`, for a name that has only bounds. Where usage is divided, it is refused."""
    if entry.uses & {"index", "bound"}:
        return "int"
    ends = [(sign, end) for sign, end, _ in bounds(entry.name, conditions)]
    counted = any(x.whole and (x.names or (sign == ">=" and x.text != "0")) for sign, x in ends)
    positive = any(sign == ">" and x == t.ZERO for sign, x in ends)
    if COUNTER.fullmatch(entry.name) and not positive:
        return "int"
    if entry.name in (*"ijknN", *OFTEN_WHOLE * counted):
        if any(x.whole and x.names and sign[0] == "<" for sign, x in ends) and not positive:
            return "int"
        if reader.scope.guessed is None:
            advice = f"write {entry.name} \\in \\mathbb{{N}} or {entry.name} \\in \\mathbb{{R}} too"
            raise reader.ambiguous(place[0], "an integer", "a real number", advice)
    return "real"


def facing(name: str, link: Plain) -> Plain:
    """A comparison, turned so that this variable is on the left if it is one side."""
    if link.form in MIRRORED and link.parts[1].text == name:
        return t.infix(MIRRORED[link.form], *link.parts[::-1])
    return link


def bounds(name: str, conditions: list[Plain]) -> list[tuple[str, Plain, Plain]]:
    """Each comparison of the variable itself: its sign, its other side, and the condition."""
    turned = ((facing(name, each), each) for each in conditions if each.form in MIRRORED)
    return [(x.form, x.parts[1], each) for x, each in turned if x.parts[0].text == name]


def header(
    reader: TexReader, entries: list[Entry], conditions: list[Plain], place: Pieces
) -> Plain:
    """What follows a plain `for`. A condition must not seem to name one more variable."""
    names = [each.name for each in entries]
    for entry in entries:
        entry.type = entry.type or number_type(reader, entry, conditions, place)
    parts = [Plain(f"{entry.name}: {entry.type}") for entry in entries]
    for each in conditions:
        for name in names if each.parts and each.parts[0].text not in names else ():
            each = facing(name, each)
        plain = each.form in MIRRORED and each.parts[0].text in names
        parts.append(each if plain else Plain("({})", (each,)))
    return Plain(", ".join(["{}"] * len(parts)), tuple(parts))


def quantified(body: Plain, ranges: Plain, names: list[str], word: str = "for") -> Plain:
    layout = f"{{}} {word} {{}}"
    if body.form == layout:
        body, ranges = body.parts[0], Plain("{}, {}", (ranges, body.parts[1]))
    elif body.level == t.FOR:
        body = Plain("({})", (body,))
    return Plain(layout, (body, ranges), t.FOR, binds=tuple(names))
