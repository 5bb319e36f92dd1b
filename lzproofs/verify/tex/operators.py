"""Sums, products, extremes and limits, with their ranges."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from lzproofs.verify.tex import bindings, infinitesimal, reach, relating
from lzproofs.verify.tex import output as t
from lzproofs.verify.tex.names import Entry, Spelling
from lzproofs.verify.tex.output import Plain
from lzproofs.verify.tex.pieces import (
    Piece,
    Pieces,
    every,
    find,
    relations,
    split,
    summands,
)
from lzproofs.verify.tex.vocabulary import RELATIONS

if TYPE_CHECKING:
    from lzproofs.verify.tex.expressions import TexReader

EXTREMES = {"max": "sup", "sup": "sup", "min": "inf", "inf": "inf"}
WHOLE_EXTREMES = {"sup": "maximum", "inf": "minimum"}


def ranging(reader: TexReader, piece: Piece) -> Plain:
    scripts: dict[str, Pieces] = {}
    while reader.peek().kind == "script" and reader.peek().text not in scripts:
        script = reader.take()
        scripts[script.text] = script.items
    below, above = scripts.get("_", ()), scripts.get("^", ())
    if piece.text == "int":
        return infinitesimal.integral(reader, piece, below, above)
    if not below and reader.peek().text == "⦃⦄" and piece.text in EXTREMES:
        halves = split(reader.take().items, (":", "∣"))
        if len(halves) == 2:
            return over_set(reader, piece, *halves)
    below = below or _implicit_index(reader)
    if not below:
        raise reader.error(f"give \\{piece.text} its range, as in _{{i=1}}^n or _{{x > 0}}", piece)
    if piece.text == "lim":
        return _limit(reader, piece, below)
    bound = bindings.binding(reader, below, reader.rest, "operator")
    if not bound.entries:
        raise reader.error("this range names no variable", below[0])
    if piece.text in ("sum", "prod") or above:
        for each in bound.entries:
            if each.shape or (each.kind == "real" and any(x.text == "in" for x in below)):
                raise reader.error(f"{each.name} must range over integers here", below[0])
            each.kind = each.type = "int"
    if above:
        _up_to(bound, reader.scope.mark(reader.term(above), "bound"))
    pieces = reach.operand(reader, piece, bound.letters)
    return _ranged(reader, piece, bound, pieces, bare=not (above or relations(below)))


def _implicit_index(reader: TexReader) -> Pieces:
    """The i of Σ x_i, if it is the only subscript with no other meaning."""
    scripts = (each.items for each in every(summands(reader.rest)[0]) if each.text == "_")
    letters = (x for each in scripts for x in each if x.kind == "letter")
    free = {x.text: x for x in letters if not reader.scope.find(Spelling.of(x))}
    return tuple(free.values()) if len(free) == 1 else ()


def _up_to(bound: bindings.Binding, high: Plain) -> None:
    """Under a superscript, the first equation on each index gives its start."""
    for entry in bound.entries:
        starts = [x for sign, _, x in bindings.bounds(entry.name, bound.conditions) if sign == "=="]
        if starts:
            bound.conditions[bound.conditions.index(starts[0])] = replace(starts[0], form=">=")
        bound.conditions.insert(0, t.infix("<=", entry.term, high))


def over_set(reader: TexReader, piece: Piece, body: Pieces, conditions: Pieces) -> Plain:
    """sup {f(x) : x > 0}, or min {n ∈ ℕ : ...}."""
    if find(body, RELATIONS) < len(body):
        body, conditions = (
            body[: find(body, RELATIONS)],
            (*body, replace(piece, kind="sign", text=":"), *conditions),
        )
    return _ranged(reader, piece, bindings.binding(reader, conditions, body, "operator"), body)


def size_of_set(reader: TexReader, group: Piece) -> Plain | None:
    """|{t ≤ T : condition}|."""
    halves = split(group.items, (":", "∣"))
    if group.text != "⦃⦄" or len(halves) != 2 or not relations(halves[0]):
        return None
    word, one = replace(group, kind="word", text="sum"), replace(group, kind="number", text="1")
    return reader.term((word, replace(group, kind="script", text="_"), replace(one, items=())))


def _ranged(
    reader: TexReader, piece: Piece, bound: bindings.Binding, pieces: Pieces, bare: bool = False
) -> Plain:
    """A `bare` range only names its variables."""
    with reader.scope.binding(bound.entries):
        body = reader.term(pieces)
    conditions, kind = list(bound.conditions), EXTREMES.get(piece.text, piece.text)
    if not bound.entries:
        raise reader.error("this range names no variable", piece)
    for entry in bound.entries:
        entry.type = entry.type or bindings.number_type(reader, entry, conditions, (piece,))
    ranges = []
    for at, entry in enumerate(bound.entries):
        later = {each.name for each in bound.entries[at + 1 :]}
        ends = (
            _ends(reader, entry, later, conditions, body) if entry.type == "int" else (None, None)
        )
        own = [each for each in conditions if later.isdisjoint(each.names)]
        conditions = [each for each in conditions if each not in own]
        ranges.append((entry, *ends, own))
    for entry, low, high, own in reversed(ranges):
        if kind in WHOLE_EXTREMES and (own or not low or not high or high == t.INFINITY):
            own += _declared_range(reader, piece, entry) if bare else []
            ends_again = ((">=", low), ("<=", high))
            own += [t.infix(x, entry.term, y) for x, y in ends_again if y and y != t.INFINITY]
            ranged = bindings.header(reader, [entry], own, (piece,))
            body = Plain(f"{kind}({{}} for {{}})", (body, ranged), binds=(entry.name,))
            continue
        if not low or not high:
            cause = f"give the range of {entry.name}, as in _{{{entry.name}=1}}^n"
            raise reader.error(cause, piece)
        if own:
            empty = t.ONE if kind == "prod" else t.ZERO
            empty = t.call("zeros", *map(Plain, body.shape)) if body.shape else empty
            body = t.choice(body, t.joined("and", own), empty)
        body = t.over(WHOLE_EXTREMES.get(kind, kind), body, entry.name, low, high)
    return body


def _declared_range(reader: TexReader, piece: Piece, entry: Entry) -> list[Plain]:
    """An extreme over just `x` ranges as far as a declared x does, or else over all reals."""
    known = reader.scope.named(entry.name)
    bounds = known.bounds if known and not known.arity else ""
    if known and bounds is None and known.shape:
        bounds = ""
    if (
        bounds is None
        or "," in bounds.partition(" and ")[2]
        or (entry.type == "int" and not bounds)
    ):
        raise reader.error(f"give the range of {entry.name}", piece)
    return [
        Plain("{} {}", (entry.term, Plain(x.replace("{", "{{").replace("}", "}}"))))
        for x in bounds.split(" and ")
        if x
    ]


def _ends(
    reader: TexReader, entry: Entry, later: set[str], conditions: list[Plain], body: Plain
) -> tuple[Plain | None, Plain | None]:
    """The first and last values of an index. The conditions that give them are taken out."""
    low, high = (_end(entry.name, side, later, conditions, take=True) for side in "><")
    sizes = [Plain(each, whole=True) for each in entry.sizes]
    size = sizes[0] if len(sizes) == 1 else None
    for end in filter(None, (low, high)):
        reader.scope.mark(end, "bound")
    scope, usual = reader.scope, _usual_ranges(reader, entry)
    if low in (t.ZERO, t.ONE) and high and high.is_variable and not scope.is_bound(high.name):
        scope.ranges.setdefault(entry.name, set()).add((low, high))
    if size or (low and high):
        return low or t.ONE, high or size
    if high:
        divisors = (x.parts[-1] for x in body.walk() if x.form in ("/", "log({})"))
        counted = "index" in entry.uses or any(entry.name in each.names for each in divisors)
        return t.ONE if counted else start_of_partial_sums(entry, body), high
    if any(x.text == f"abs({entry.name})" for each in conditions for x in each.parts):
        return low, None  # |i| <= n has negative i, so no usual range serves.
    moving = low and any(scope.is_bound(x) or not scope.named(x) for x in low.names)
    if low and not (moving and "index" in entry.uses):  # Σ_{j > i} x_j may well end at n.
        return low, t.INFINITY
    usual = usual or set(scope.ranges.get(min(low.names), ()) if low and low.names else ())
    if len(usual) == 1:
        return low or min(usual)[0], min(usual)[1]
    guessed = "index" in entry.uses and scope.guessed is not None
    return (low or t.ONE, t.SIZE) if guessed else (low, None)


def start_of_partial_sums(entry: Entry, body: Plain) -> Plain | None:
    """In max_{t <= T} Σ_{s=1}^t, t starts where s does."""
    sums = (x for x in body.walk() if x.form.startswith(("sum(", "prod(")))
    starts = {x.parts[-2] for x in sums if x.parts[-1].text == entry.name}
    return starts.pop() if starts in ({t.ZERO}, {t.ONE}) else None


def _usual_ranges(reader: TexReader, entry: Entry) -> set[tuple[Plain, Plain]]:
    """For a bare Σ_i: the interval that i is declared in, or its ranges elsewhere in the claim."""
    known = reader.scope.named(entry.name)
    if known and (ends := re.fullmatch(r"in \[([^,{}]+), *([^,{}]+)\]", known.bounds or "")):
        return {(Plain(ends[1]), Plain(ends[2]))}
    return set() if entry.stated else set(reader.scope.ranges.get(entry.name, ()))


def _end(
    name: str, side: str, later: set[str], conditions: list[Plain], take: bool
) -> Plain | None:
    """In `1 <= i < j <= n`, the last i is n - 1."""
    found = [
        x for x in bindings.bounds(name, conditions) if x[0][0] == side and name not in x[1].names
    ]
    step = 1 if side == ">" else -1
    for sign, end, condition in found:
        if later.isdisjoint(end.names):
            if take:
                conditions.remove(condition)
            if len(sign) == 2 or end == t.INFINITY:
                return end
            return t.shifted(
                end if end.whole else t.call("floor" if step > 0 else "ceil", end), step
            )
    for sign, end, _ in found:
        if end.text in later and (
            beyond := _end(end.text, side, later - {end.text} | {name}, conditions, False)
        ):
            return beyond if len(sign) == 2 or beyond == t.INFINITY else t.shifted(beyond, step)
    return None


def _limit(reader: TexReader, piece: Piece, below: Pieces) -> Plain:
    name, target = relating.approach(reader, below)
    entry = infinitesimal.variable(reader, name, "")
    pieces = reach.operand(reader, piece, [name[0].text])
    with reader.scope.binding([entry]):
        return t.over("lim", reader.term(pieces), entry.name, target)
