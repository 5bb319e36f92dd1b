"""A name with its scripts and arguments, each a part of the name, an index or a power."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from lzproofs.errors import InputError
from lzproofs.verify.tex import commands, indexing
from lzproofs.verify.tex import output as t
from lzproofs.verify.tex.names import UNKNOWN, Entry, Spelling
from lzproofs.verify.tex.output import Plain
from lzproofs.verify.tex.pieces import Piece, Pieces, every, spelled, split
from lzproofs.verify.tex.vocabulary import NO_GRADIENT

if TYPE_CHECKING:
    from lzproofs.verify.tex.expressions import TexReader

LABELS = {"*": "star", "'": "prime"}
SIGN_LABELS = {"+": "plus", "-": "minus", "oo": "inf", ",": "", **LABELS}


@dataclass(frozen=True)
class Scripts:
    """`labels` has the stars and primes, which are taken out of the scripts."""

    below: Pieces = ()
    above: Piece | None = None
    labels: tuple[str, ...] = ()


def scripts(reader: TexReader) -> Scripts:
    found: dict[str, Piece] = {}
    labels: list[str] = []
    while (text := reader.peek().text) in ("_", "^", "'") and text not in found:
        items = (piece := reader.take()).items if text != "'" else (reader.take(),)
        while items and items[0].text in LABELS:
            labels.append(LABELS[items[0].text])
            items = items[2:] if items[1:] and items[1].text == "," else items[1:]
        if items:
            found[text] = replace(piece, items=items)
    return Scripts(found["_"].items if "_" in found else (), found.get("^"), tuple(labels))


def label(pieces: Pieces) -> str:
    """A script as part of a name, or nothing if it cannot be one."""
    pieces = pieces[0].items if len(pieces) == 1 and pieces[0].text == "()" else pieces
    plain = all(x.is_name or x.text.isdigit() or x.text in SIGN_LABELS for x in pieces)
    return "".join(SIGN_LABELS.get(x.text, x.text) + "".join(x.accents) for x in pieces) * plain


def named(reader: TexReader, piece: Piece) -> Plain:
    """What a letter or a word begins. A declared name hides a built-in one."""
    start = reader.at
    builtin = piece.is_operator and not (
        piece.kind == "word" and reader.scope.find(Spelling.of(piece))
    )
    if not builtin:
        if found := _declared(reader, piece, scripts(reader)):
            return found
        reader.at = start
    if found := commands.built_in(reader, piece):
        return found
    reader.at = start
    return _undeclared(reader, piece, scripts(reader))


def _declared(reader: TexReader, piece: Piece, given: Scripts) -> Plain | None:
    scope, below = reader.scope, label(given.below)
    above = label(given.above.items) if given.above else ""
    power = not above or above.isdigit() or bool(scope.find(Spelling(above)))
    if given.above and spelled(given.above.items) == "()":
        power = not above
    varies = any(scope.is_bound(each.text) for each in given.below)
    bare = scope.find(Spelling.of(piece, *given.labels))
    indexed = [each for each in bare if each.arity or scope.shape_of(each)]
    options: list[tuple[tuple[str, ...], Scripts]] = []
    if not power and not (above in ("plus", "minus", "T") and bare):
        options += [((below, above), Scripts())] * bool(below)
        options += [((above,), Scripts(given.below))]
    if below and not (varies and indexed):
        options += [((below,), Scripts(above=given.above))]
    for labels, left in options:
        if entries := scope.find(Spelling.of(piece, *given.labels, *labels)):
            fits = not left.below or any(x.arity or x.shape for x in entries)
            if fits and not (varies and not left.below and "_" not in entries[0].name):
                return _applied(reader, piece, entries, left)
    worded = len(given.below) == 1 and given.below[0].kind == "word"
    if given.below and worded and not scope.find(Spelling.of(given.below[0])):
        return None
    if bare and (indexed or not given.below):
        return _applied(reader, piece, indexed if given.below else bare, given)
    if bare and spelled(given.below) in ("+", "-"):
        part = reader.raised(bare[0].term, replace(piece, items=given.below))
        return reader.raised(part, given.above) if given.above else part
    return _primed(reader, piece, given)


def _primed(reader: TexReader, piece: Piece, given: Scripts) -> Plain | None:
    """A prime that is part of no name is a derivative or a transpose."""
    if piece.accents[-1:] == ("grad",):
        piece, given = replace(piece, accents=piece.accents[:-1]), replace(given, labels=("prime",))
        if reader.peek().text != "()":
            return None
    others = tuple(each for each in given.labels if each != "prime")
    entries = reader.scope.find(Spelling.of(piece, *others))
    if not entries or not (count := len(given.labels) - len(others)):
        return None
    if entries[0].kind in ("function", "defined") and reader.peek().text == "()":
        found = _applied(reader, piece, entries, Scripts(given.below))
        if found.name and found.parts:
            found = commands.differentiated(reader, found, count)
            return reader.raised(found, given.above) if given.above else found
    following = reader.peek().begins_operand and not given.above
    if count == 1 and following and reader.scope.shape_of(entries[0]):
        return t.transposed(_applied(reader, piece, entries, Scripts(given.below)))
    return None


def _chosen(reader: TexReader, piece: Piece, entries: list[Entry], given: Scripts) -> Entry:
    """Of names that differ only in how many indices they take, such as α_t and α_t^i."""
    count = len(split(given.below, ",")) * bool(given.below)
    by_arity = {each.arity: each for each in entries}
    if given.above and count + 1 in by_arity:
        text = spelled(given.above.items)
        if count in by_arity and text.isdigit() and int(text) > 1:
            raise reader.ambiguous(given.above, "a power", "an index")
        if count not in by_arity or count:
            return by_arity[count + 1]
    return by_arity.get(count) or max(entries, key=lambda each: each.arity)


def _applied(reader: TexReader, piece: Piece, entries: list[Entry], given: Scripts) -> Plain:
    """Indices come from the subscript, then the superscript, then the brackets."""
    scope, found = reader.scope, _chosen(reader, piece, entries, given)
    found.uses.add("random" if scope.in_moment else "fixed")
    shape, above = scope.shape_of(found), given.above
    places = indexing.indices(reader, given.below, found.arity, len(shape))
    if above and (found.arity or shape) and _is_policy(reader, above):
        advice = f"declare {found.name}_pi, or put brackets around {found.name}"
        raise reader.ambiguous(above, "a label", "the number π", advice)
    missing, group = found.arity - len(places), reader.peek()
    arguments = split(group.items, (",", "∣")) if group.text in ("()", "[]") else []
    if above and _is_index(reader, found, above, missing, len(shape), arguments):
        inner = above.items[0].items if spelled(above.items) == "()" else above.items
        places, above = places + reader.terms(inner), None
    if len(places) < found.arity:
        if not arguments or (not shape and any(each.text == "∣" for each in group.items)):
            cause = f"{found.name} takes {found.arity} index(es), and has {len(places)} here"
            raise reader.error(cause, piece)
        if above and not given.below and found.kind in ("function", "defined"):
            raise reader.ambiguous(above, f"a power of {found.name}(x)", "an iterate")
        places += indexing.arguments(reader, reader.take().items)
    own, places = places[: found.arity], places[found.arity :]
    if found.kind == "defined":
        shape = _shape_at(reader, piece, found, own)
    if found.kind != "function" and (found.kind != "defined" or given.below):
        own = [scope.mark(each, "index") for each in own]
    whole = found.kind == "int"
    term = (
        t.call(found.name, *own, shape=shape, whole=whole, name=found.name) if own else found.term
    )
    if scope.guessed is not None and any(scope.is_bound(x) for each in own for x in each.names):
        found.uses.add("ranged")
    term = indexing.entry(reader, replace(term, shape=shape), places)
    if not (above and spelled(above.items) in ("⊤", "T")):
        term = indexing.bracketed(reader, term)
    if above and len(shape) == 2 and not term.shape:
        indexing.check_entry_power(reader, shape, above, bool(places))
    if not shape:  # An array is often bold in one place, and not in the next.
        _check_font(reader, piece, found)
    return reader.raised(term, above) if above else term


def _is_policy(reader: TexReader, above: Piece) -> bool:
    """The π of V^π, where no line has made it a name."""
    return spelled(above.items) == "pi" and not reader.scope.find(Spelling.of(above.items[0]))


def _shape_at(reader: TexReader, piece: Piece, found: Entry, arguments: list[Plain]) -> t.Shape:
    """A definition's parameters take their shapes from its calls, which must agree."""
    shapes = tuple(each.shape for each in arguments)
    if any(shapes) and not found.given:
        found.given = shapes
        found.shape = UNKNOWN if found.is_plain else found.shape
    if found.given and shapes != found.given and reader.scope.guessed is None:
        raise reader.error(f"{found.name} is applied to arguments of different shapes", piece)
    return reader.scope.shape_of(found)


def _is_index(
    reader: TexReader, found: Entry, above: Piece, missing: int, rank: int, arguments: list[Pieces]
) -> bool:
    text = spelled(above.items)
    if text in ("⊤", "+", "-", "-1"):
        return False
    if missing <= 0:  # A vector has no powers, so its superscript can only be an index.
        return missing + rank == 1 == rank and text != "T" and not text.isdigit()
    if len(arguments) != missing:
        return True
    simple = all(len(each) == 1 for each in arguments) or len(arguments) > 1
    if found.kind == "function" or (simple and text.isdigit()):
        return False
    if text.isdigit() and int(text) > 1:
        raise reader.ambiguous(above, "a power", "an index")
    return True


def _check_font(reader: TexReader, piece: Piece, found: Entry) -> None:
    font = Spelling.of(piece).font
    if (other := reader.scope.fonts.setdefault(found.name, font)) != font:
        advice = f"use one font, or declare '{found.name}_{font or other}' too"
        raise reader.ambiguous(piece, found.name, "another name in another font", advice)


def _undeclared(reader: TexReader, piece: Piece, given: Scripts) -> Plain:
    """An error, unless the names are being collected. Then a script of letters is an index."""
    scope, group = reader.scope, reader.peek()
    letters = [each for each in every(given.below) if each.kind == "letter"]
    in_reach = any(scope.find(Spelling.of(each)) for each in letters)
    fixed = all(x.font == "rm" for x in letters) or (len(letters) > 2 and not in_reach)
    taken = bool(scope.find(Spelling.of(piece, *given.labels)))
    below = label(given.below) if fixed or taken else ""
    worded = given.above and all(each.kind == "word" for each in given.above.items)
    above = label(given.above.items) if given.above and worded else ""
    spelling = Spelling.of(piece, *given.labels, *filter(None, (below, above)))
    if "grad" in piece.accents:
        raise reader.error(NO_GRADIENT, piece)
    if (
        piece.kind == "word"
        and not piece.font
        and reader.line.startswith("\\" + piece.text, piece.start)
    ):
        raise reader.error(f"{reader.source(piece)} is no command that can be read here", piece)
    if piece.kind == reader.peek().kind == "word" and piece.font and not reader.peek().is_operator:
        raise reader.error("these words cannot be checked", piece)
    if scope.guessed is None:
        raise _unknown(reader, piece, spelling.name, bool(given.below and not below))
    pair = len(letters) == len(given.below) == 2
    places = [] if below else indexing.indices(reader, given.below, 1 + pair, 0)
    power = given.above if not above else None
    if power and spelled(power.items) == "()":
        places, power = places + reader.terms(power.items[0].items), None
    places = [scope.mark(each, "index") for each in places]
    parts = split(group.items, (",", "∣"))
    sums = any(x.text in ("+", "-", "/", "frac") for x in group.items) and len(parts) == 1
    if group.text == "[]" and len(group.items) == 1 and not group.gap:
        places += [scope.mark(each, "index") for each in reader.terms(reader.take().items)]
    applied = group.text == "()" and (piece.text in ("f", "g") or piece.kind == "word" or not sums)
    places += reader.terms(reader.take().items, (",", "∣", "∥")) if applied else []
    latex = reader.line[piece.start : reader.peek(-1).stop]
    found = scope.guessed.setdefault(
        (spelling.name, len(places)), Entry(spelling.name, latex=latex)
    )
    found.arity = len(places)
    found.uses |= {"random" if scope.in_moment else "fixed", *["applied"] * applied}
    if scope.in_moment and piece.font == "cal" and places:
        found.uses.add("filtration")
    term = t.call(found.name, *places, name=found.name) if places else found.term
    return reader.raised(term, power) if power else term


def _unknown(reader: TexReader, piece: Piece, name: str, indexed: bool) -> InputError:
    source = reader.source(piece) if name == piece.text else name
    example = f"{name}(i): real" if indexed else f"{name}: real > 0"
    return reader.error(f"undeclared variable '{source}' (declare it, as in '{example}')", piece)
