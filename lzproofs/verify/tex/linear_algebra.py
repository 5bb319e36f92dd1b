"""The notation of linear algebra: norms, inner products, transposes and the usual arrays."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from lzproofs.verify.language import to_text
from lzproofs.verify.language.typed import forms
from lzproofs.verify.tex import operators
from lzproofs.verify.tex import output as t
from lzproofs.verify.tex.names import UNKNOWN, Spelling
from lzproofs.verify.tex.output import Plain
from lzproofs.verify.tex.pieces import Piece, spelled, split

if TYPE_CHECKING:
    from lzproofs.verify.tex.expressions import TexReader

MATRIX_NORMS = dict.fromkeys(("", "2", "op", "22", "2,2", "2->2"), "opnorm")
MATRIX_NORMS |= dict.fromkeys(("F", "Fro", "fro", "Frob", "HS"), "frobenius")


def cardinality(reader: TexReader, piece: Piece) -> Plain | None:
    """Unless a line names it, a calligraphic letter is the set from 1 to that declared integer."""
    if (named := reader.scope.sets.get(Spelling.of(piece))) and named[1][0].text == "[]":
        return type(reader)(named[0], reader.scope).term(named[1][0].items)
    found = reader.scope.find(Spelling(piece.text)) if piece.font == "cal" else []
    return found[0].term if found and found[0].kind == "int" and not found[0].arity else None


def measured(reader: TexReader, group: Piece) -> Plain:
    """An absolute value, a norm or an inner product, with its scripts."""
    lone = group.items[0] if len(group.items) == 1 and group.text == "||" else None
    if lone and (size := cardinality(reader, lone) or operators.size_of_set(reader, lone)):
        return size
    above = reader.accept("^") if reader.peek(1).text == "_" else None
    inner = reader.terms(group.items, (",", "∣"))
    if len(inner) != 1 + (group.text == "⟨⟩"):
        raise reader.error(f"this bracket cannot have {len(inner)} term(s)", group)
    if group.text == "||" and not (inner[0].shape and reader.peek().text == "_"):
        if inner[0].shape:
            other = "det" if len(inner[0].shape) == 2 else "norm"
            raise reader.ambiguous(group, f"abs({inner[0]})", f"{other}({inner[0]})", "name it")
        return reader.raised(t.call("abs", *inner), above) if above else t.call("abs", *inner)
    below = reader.accept("_")
    inner = [replace(reader.scope.mark(each, "vector"), row=False) for each in inner]
    if group.text == "⟨⟩":
        weight = [reader.scope.mark(reader.term(below.items), "matrix")] if below else []
        if weight and len(weight[0].shape) != 2 and reader.scope.guessed is None:
            raise reader.error("the subscript of an inner product must be a matrix", below)
        found = t.dot(inner[0], t.product([*weight, inner[1]]))
    else:
        found = _norm(reader, inner[0], below or replace(group, items=()))
    return reader.raised(found, above) if above else found


def _norm(reader: TexReader, term: Plain, below: Piece) -> Plain:
    text = spelled(below.items)
    if len(term.shape) == 2 or (not term.shape and text in MATRIX_NORMS and text.isalpha()):
        if text not in MATRIX_NORMS:
            raise reader.ambiguous(below, "an operator norm", "one by entries", "write it out")
        return t.call(MATRIX_NORMS[text], reader.scope.mark(term, "matrix"))
    if text in ("TV", "tv"):
        return t.divided(t.call("norm", term, t.ONE), t.TWO)
    if text in ("sp", "span"):
        return t.call("span", term)
    if text == "*":
        raise reader.error("a dual norm cannot be checked, so say which norm it is", below)
    if not term.shape and reader.scope.guessed is None:
        if text and reader.scope.is_random(term) and not reader.scope.in_moment:
            return _lebesgue(reader, term, below)
        defined = any((x := reader.scope.named(y)) and x.kind == "defined" for y in term.names)
        doubtful = defined and any(each.shape not in ((), UNKNOWN) for each in reader.scope.entries)
        if text not in ("", "2") or doubtful or reader.scope.is_random(term):
            raise reader.error(f"{term} is no vector, so write this norm out", below)
        return t.call("abs", term)
    if text == "0" and term.shape:
        i = t.variable(reader.scope.fresh(term))
        nonzero = t.choice(t.ONE, t.infix("!=", t.entry(term, i), t.ZERO), t.ZERO)
        return t.over("sum", nonzero, i.name, t.ONE, Plain(term.shape[0]))
    if text in ("", "2"):
        return t.call("norm", term)
    lebesgue = below.items[0].text == "ell" and len(below.items) == 2
    order = t.fitted(reader.term(below.items[1].items if lebesgue else below.items), term.shape)
    if below.items[0].text[0].isupper():
        reader.scope.mark(order, "matrix")
    return t.call("wnorm" if order.shape else "norm", term, order)


def _lebesgue(reader: TexReader, term: Plain, below: Piece) -> Plain:
    """The p-norm of a random variable."""
    spaced = below.items[0].text == "L" and len(below.items) == 2
    order = reader.term(below.items[1].items if spaced else below.items)
    return t.raised(
        Plain("E[{}]", (t.raised(t.call("abs", term), order),)), t.divided(t.ONE, order)
    )


def transposition(reader: TexReader, base: Plain, script: Piece) -> Plain | None:
    """The transpose, if that is what this superscript means."""
    text, last = spelled(script.items), script.items[-1]
    if text not in ("⊤", "T", "-⊤", "-T"):
        return None
    if last.text == "T" and not last.font:
        column = base.name.split("_")[0] in (*"abguvwxyzABMUVWX", "theta", "phi")
        guessed = reader.scope.guessed is not None and column and reader.peek().begins_operand
        if not (base.shape or guessed):
            return None
        square = len(base.shape) == 2 and len(set(base.shape)) == 1
        if square and reader.scope.find(Spelling("T")):
            raise reader.ambiguous(
                script, f"transpose({base})", "a power", "write \\top, or rename T"
            )
    reader.scope.mark(base, "vector")
    return t.transposed(t.raised(base, t.negated(t.ONE)) if text[0] == "-" else base)


def constant(reader: TexReader, piece: Piece) -> Plain:
    """The identity, or a bold 0 or 1, whose size is in its subscript or comes from a neighbour."""
    below = reader.accept("_")
    size = reader.terms(below.items, ("×",))[0] if below else t.SIZE
    reader.scope.mark(size, "bound")
    if piece.text == "0":
        return t.call("zeros", size, shape=(size.text,)) if below else t.ZERO
    if piece.text == "1":
        return t.call("ones", size, shape=(size.text,))
    if piece.kind == "number":
        raise reader.error("only 0 and 1 may be bold", piece)
    return t.call("eye", size, shape=(size.text, size.text))


def _list(items: list[Plain]) -> Plain:
    layout = f"[{', '.join(['{}'] * len(items))}]"
    return Plain(layout, tuple(items), shape=(str(len(items)), *items[0].shape))


def listed(reader: TexReader, group: Piece) -> Plain:
    """`(a, b, c)` is a column, also with a transpose."""
    if group.text == "⦃⦄" or any(each.text == "..." for each in group.items):
        raise reader.error("a set or a list stands where a number is needed", group)
    if spelled(reader.peek().items) in ("⊤", "T"):
        reader.accept("^")
    return _list(reader.terms(group.items))


def table(reader: TexReader, piece: Piece) -> Plain:
    if piece.text not in ("pmatrix", "bmatrix", "vmatrix", "matrix", "smallmatrix", "array"):
        raise reader.error(f"the environment {piece.text} cannot be read", piece)
    rows = [reader.terms(each, ("&",)) for each in split(piece.items, (r"\\",)) if each]
    if not rows or any(each.shape for row in rows for each in row):
        raise reader.error("a matrix must have numbers for its entries", piece)
    if len(rows) == 1:
        return replace(_list(rows[0]), row=True)
    found = _list([_list(row) if len(row) > 1 else row[0] for row in rows])
    return t.call("det", found) if piece.text == "vmatrix" else found


def form(reader: TexReader, piece: Piece) -> Plain | None:
    """One of the plain language's own forms, as in \\operatorname{value}(M, u, g)."""
    if piece.text not in forms.heads() or forms.is_predicate(piece.text):
        return None
    parts = reader.terms(reader.take().items)
    for row in map(forms.read, forms.heads()[piece.text]):
        sizes = dict(zip(row.parameters, map(str, parts), strict=False))
        for wanted, part in zip(row.shapes, parts, strict=False):
            sizes |= dict(zip(map(to_text, wanted), part.shape, strict=False))
        if len(forms.written(row.name)[1]) == len(parts):
            shape = tuple(sizes.get(to_text(each), "?") for each in row.result)
            return t.call(piece.text, *parts, shape=shape, whole=piece.text.startswith("arg"))
    return t.call(piece.text, *parts)
