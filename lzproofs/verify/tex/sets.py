"""The sets that follow ∈: numbers, intervals, ranges of integers, arrays and simplices."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING

from lzproofs.verify.tex import linear_algebra, progressions
from lzproofs.verify.tex import output as t
from lzproofs.verify.tex.names import Spelling
from lzproofs.verify.tex.output import Plain
from lzproofs.verify.tex.pieces import Piece, Pieces, spelled, split, trimmed

if TYPE_CHECKING:
    from lzproofs.verify.tex.expressions import TexReader

NUMBERS = {"R": "real", "Z": "int", "N": "int"}
SIGNS = {  # by the set and its script; ℕ starts at 1, where a counterexample serves either usage
    **dict.fromkeys(("N", "N_+", "N^+", "N^*", "Z_+", "Z^+", "Z_++"), (">=", t.ONE)),
    **dict.fromkeys(("N_0", "R_+"), (">=", t.ZERO)),
    **dict.fromkeys(("R^+", "R_++"), (">", t.ZERO)),
}
CONES = {"": "symmetric", "+": "psd", "++": "pd"}
PREDICATES = ("distribution", "symmetric", "psd", "pd")


@dataclass(frozen=True)
class Domain:
    """A type, with the comparisons that a member meets, and the `choices` of a finite set."""

    kind: str
    sizes: tuple[Plain, ...] = ()
    bounds: tuple[tuple[str, Plain], ...] = ()
    choices: tuple[Plain, ...] = ()

    @property
    def shape(self) -> t.Shape:
        return tuple(each.text for each in self.sizes) * (1 + (self.kind in CONES.values()))

    @property
    def written(self) -> str:
        return t.call(self.kind, *self.sizes).text if self.sizes else self.kind

    def facts(self, reader: TexReader, member: Plain) -> list[Plain]:
        """What membership says beyond the member's own type."""
        entry = reader.scope.named(member.name)
        if member.shape != self.shape and reader.scope.guessed is None:
            raise reader.error(f"{member} does not have the shape of a {self.written}")
        found = [t.infix(sign, member, end) for sign, end in self.bounds]
        if self.choices:
            layout = f"{{}} in {{{{{', '.join(['{}'] * len(self.choices))}}}}}"
            return [*found, Plain(layout, (member, *self.choices), t.RELATION)]
        if self.kind == "int" and not (member.whole or (entry and entry.kind == "random int")):
            found.append(t.infix("==", t.call("floor", member), member))
        if self.kind in PREDICATES and not (entry and entry.kind == self.kind):
            found.append(t.call(self.kind, member))
        return found


def integers(low: Plain, high: Plain) -> Domain:
    return Domain("int", bounds=((">=", low), ("<=", high))[: 1 + (high != t.INFINITY)])


def domain(reader: TexReader, pieces: Pieces) -> Domain:
    if not pieces:
        raise reader.unexpected("a set")
    if len(pieces) == 1 and (named := reader.scope.sets.get(Spelling.of(pieces[0]))):
        return domain(type(reader)(named[0], reader.scope), named[1])
    whole, *removed = split(pieces, ("∖", "∪"))
    if len(removed) == 1 and spelled(removed[0]) == "⦃⦄":
        found, points = domain(reader, whole), reader.terms(removed[0][0].items)
        if pieces[len(whole)].text == "∖" and not found.sizes:
            return replace(found, bounds=(*found.bounds, *(("!=", each) for each in points)))
        if found == integers(t.ONE, t.INFINITY) and points == [t.ZERO]:
            return integers(t.ZERO, t.INFINITY)
    first, *others = pieces
    scripts = {each.text: each.items for each in others if each.kind == "script"}
    if first.text == "Delta" or (first.text == "P" and first.font == "cal"):
        return _simplex(reader, first, tuple(others))
    if len(scripts) == len(others) and (usual := _named(reader, first, scripts)):
        return usual
    cause = "is no set that can be read: write ℝ, ℤ, ℕ, an interval, [n], a list or a simplex"
    raise reader.error(f"'{reader.source(*pieces)}' {cause}", first)


def _named(reader: TexReader, first: Piece, scripts: dict[str, Pieces]) -> Domain | None:
    if not scripts and (size := linear_algebra.cardinality(reader, first)):
        return integers(t.ONE, size)
    if (
        not scripts
        and first.font == "cal"
        and first.text in "SA"
        and reader.scope.guessed is not None
    ):
        return integers(t.ONE, _size(reader, (replace(first, font=""),)))
    power, below = scripts.get("^", ()), spelled(scripts.get("_", ()))
    signed = spelled(power) in ("+", "*")
    sizes = tuple(_size(reader, each) for each in split(power, "×")) if power and not signed else ()
    if first.text == "S" and first.font and sizes and below in CONES and sizes[0].form != "-":
        return Domain(CONES[below], sizes[:1])
    found = _bracketed(reader, first) if first.kind == "group" and not (below or signed) else None
    if first.text in NUMBERS and (first.font or not reader.scope.find(Spelling(first.text))):
        script = f"_{below}" * bool(below) + f"^{spelled(power)}" * signed
        found = Domain(NUMBERS[first.text])
        if below[:1] in ("<", ">"):
            sign, *end = scripts["_"]
            found = replace(found, bounds=((sign.text, reader.term(tuple(end))),))
        elif sign_bound := SIGNS.get(first.text + script):
            found = replace(found, bounds=(sign_bound,))
        elif script:
            return None
    if not (found and sizes):
        return found
    kind = {1: "vector", 2: "matrix"}.get(len(sizes))
    return replace(found, kind=kind, sizes=sizes) if kind and found.kind == "real" else None


def _size(reader: TexReader, pieces: Pieces) -> Plain:
    size = linear_algebra.cardinality(reader, pieces[0]) if len(pieces) == 1 else None
    return reader.scope.mark(size or reader.term(pieces), "bound")


def _bracketed(reader: TexReader, group: Piece) -> Domain | None:
    parts = split(group.items, (",", ":") if group.text != "⦃⦄" else ",")
    if any(spelled(each) == "..." for each in parts):
        return enumerated(reader, group.items)
    if group.text == "⦃⦄":
        choices = tuple(map(reader.term, parts))
        whole = all(each.whole for each in choices)
        return Domain("int" if whole else "real", choices=choices)
    if group.text in ("[]", "⟦⟧") and len(parts) == 1:
        return integers(t.ONE, _size(reader, parts[0]))
    if len(parts) != 2 or group.text not in ("()", "[]", "(]", "[)", "⟦⟧"):
        return None
    if group.text == "⟦⟧" or any(each.text == ":" for each in group.items):
        return integers(*(_size(reader, each) for each in parts))
    signs = ">" if group.text[0] == "(" else ">=", "<" if group.text[1] == ")" else "<="
    ends = zip(signs, map(reader.term, parts), strict=True)
    return Domain("real", bounds=tuple(x for x in ends if x[1].text not in ("oo", "-oo")))


def enumerated(reader: TexReader, pieces: Pieces) -> Domain:
    """`1, ..., n` or `0, 1, 2, ...`, in steps of 1."""
    before, *after = (
        reader.terms(trimmed(each)) if trimmed(each) else [] for each in split(pieces, ("...",))
    )
    listed = [*before, *(after[0] if len(after) == 1 else ())]
    if not before or len(after) != 1:
        raise reader.error("write a range as in 1, \\dots, n", pieces[0])
    steps = {progressions.gap(*pair) for side in (before, *after) for pair in pairwise(side)}
    first, last = (reader.scope.mark(each, "bound") for each in (listed[0], listed[-1]))
    falling = steps == {-1} or (not steps and last.is_number and not first.is_number)
    if not steps <= {-1 if falling else 1} or (falling and not after[0]):
        raise reader.error("a range must go in steps of 1", pieces[0])
    return integers(last, first) if falling else integers(first, last if after[0] else t.INFINITY)


def _simplex(reader: TexReader, first: Piece, others: Pieces) -> Domain:
    """Δ_d, Δ^d, Δ(d), Δ([d]) and Δ(𝒜) have d entries, and so has Δ_{d-1}, by its dimension."""
    if len(others) != 1 or not others[0].items:
        raise reader.error("give the simplex its size, as in \\Delta_d", first)
    items = others[0].items
    size = _size(reader, items[0].items if spelled(items) == "[]" else items)
    lowered = size.form == "-" and size.parts[1] == t.ONE and others[0].kind == "script"
    return Domain("distribution", size.parts[:1] if lowered else (size,))
