"""What the dots stand for in `a_1 + ... + a_n`. The pattern must give every term that is written.

A pattern is the last term, with an index in place of one of its whole numbers. Terms are compared
by their values at arbitrary numbers, so `1` matches `x^0`.
"""

from __future__ import annotations

import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import count, product
from math import factorial
from typing import TYPE_CHECKING, Any, cast
from zlib import crc32

from lzproofs.verify.tex import output as t
from lzproofs.verify.tex.output import Plain
from lzproofs.verify.tex.pieces import Piece

if TYPE_CHECKING:
    from lzproofs.verify.tex.expressions import TexReader

MAX_PLACES, MAX_PARTS, MAX_POWER = 5, 60, 200
ARITHMETIC: dict[str, Any] = {"+": operator.add, "-": operator.sub, "*": operator.mul}
ARITHMETIC |= {"/": operator.truediv, "neg": operator.neg}


@dataclass(frozen=True)
class Progression:
    """`body` for `index` from `low` to `high`. It covers `before` and `after` written terms."""

    body: Plain
    index: str
    low: Plain
    high: Plain
    before: int
    after: int
    rising: bool
    values: tuple[Fraction | None, ...]  # its length and first terms, by which two are compared

    def written(self, kind: str) -> Plain:
        return t.over(kind, self.body, self.index, self.low, self.high)


def filled(
    reader: TexReader, items: Sequence[Plain | None], kind: str, place: Piece
) -> list[Plain]:
    """With one term of this kind, such as a `sum`, in place of each run round a None."""
    found = list(items)
    while None in found:
        at = found.index(None)
        run = progression(reader, found, kind, place)
        found[at - run.before : at + 1 + run.after] = [run.written(kind)]
    return cast(list[Plain], found)


def progression(
    reader: TexReader, items: Sequence[Plain | None], kind: str, place: Piece
) -> Progression:
    """The run round the first None."""
    at = [*items].index(None)
    end = [*items, None].index(None, at + 1)
    before, after = cast(list[Plain], items[:at]), cast(list[Plain], items[at + 1 : end])
    index = reader.scope.fresh(*before, *after)
    endless = not after and len(before) >= 2
    runs = [*_runs(before, after, index)] if before and (after or endless) else []
    longest = max(((run.before, run.after) for run in runs), default=(0, 0))
    runs = [run for run in runs if (run.before, run.after) == longest]
    if longest[0] == 1:  # In 1^2 + ... + n^2, the first term shows the pattern.
        runs = [x for x in runs if _is_literal(x, before[-1]) and x.body.parts] or runs
    if not runs or not _stands_apart(runs[0], before[: -runs[0].before], after[runs[0].after :]):
        raise reader.error("these terms show no pattern, so write a \\sum or a \\prod", place)
    if others := [run for run in runs if run.values != runs[0].values]:
        raise reader.ambiguous(place, runs[0].written(kind), others[0].written(kind), "write it so")
    reader.scope.mark(runs[0].high, "bound")
    return runs[0]


def _is_literal(run: Progression, first: Plain) -> bool:
    return t.substituted(run.body, t.variable(run.index), run.low).text == first.text


def _stands_apart(run: Progression, earlier: list[Plain], later: list[Plain]) -> bool:
    """Whether its neighbours are plainly no terms of it, unlike the 2 in 2 + 4 + 5 + ... + n."""
    own = {x.name for x in run.body.walk() if x.name and x.parts}
    own |= {x.parts[0].name for x in run.body.walk() if x.form == "[]"}
    if not run.after:
        return not earlier and (bool(own) or run.before > 2)
    letters = run.body.names | run.high.names | run.low.names
    return all(
        own.isdisjoint(x.names) if own else not x.names <= letters
        for x in (*earlier[-1:], *later[:1])
    )


def _runs(before: list[Plain], after: list[Plain], index: str) -> Iterator[Progression]:
    starts = [*(x for x in before[-1].walk() if x.whole), t.ZERO, t.ONE, t.TWO, t.number(3)]
    starts = [*{each.text: each for each in starts}.values()]
    model = after[0] if after else before[-1]
    holes = {each.text: each for each in model.walk() if each.whole}
    if sum(1 for each in (model, before[-1]) for _ in each.walk()) > 2 * MAX_PARTS:
        return
    for hole in holes.values():
        places = sum(each.text == hole.text for each in model.walk())
        for chosen in product((True, False), repeat=places) if places <= MAX_PLACES else ():
            if any(chosen):
                body = _replaced(model, hole, t.variable(index, whole=True), chosen, count())
                for start, step in product(starts if after else [hole], (1, -1)):
                    if run := _run(body, index, (start, hole, step), before, after):
                        yield run


def _run(
    body: Plain, index: str, ends: tuple[Plain, Plain, int], before: list[Plain], after: list[Plain]
) -> Progression | None:
    """The pattern whose index is `start` just before the dots, and `hole` just after them."""
    start, hole, step = ends
    first, last = _value(start, {}), _value(hole, {})
    if first is None or last is None or (after and first == last):
        return None

    def matched(terms: list[Plain], origin: Fraction, by: int) -> int:
        pairs = (
            (_value(x, {}), _value(body, {index: origin + by * n})) for n, x in enumerate(terms)
        )
        return next((n for n, (a, b) in enumerate(pairs) if a is None or a != b), len(terms))

    leading, trailing = matched(before[::-1], first, -step), matched(after, last, step)
    numeric = not (start.names or hole.names)
    falling = last < first if numeric and after else bool(start.names and not hole.names)
    if not leading or ((numeric or leading + trailing < 3) and falling != (step < 0)):
        return None
    low = _moved(start, -step * (leading - 1))
    high = _moved(hole, step * (trailing - 1)) if after else t.INFINITY
    values = ((last - first) * step, *(_value(body, {index: first + step * n}) for n in (1, 2, 3)))
    low, high = (low, high)[::step]
    return Progression(body, index, low, high, leading, trailing, step > 0, values)


def gap(first: Plain, second: Plain) -> Fraction | None:
    """The second less the first, if that is constant."""
    return _value(t.added(second, first, "-"), {})


def _moved(term: Plain, by: int) -> Plain:
    if by and term.form in ("+", "-") and term.parts[1].text.isdigit():
        return t.shifted(term.parts[0], int(term.form + term.parts[1].text) + by)
    return t.shifted(term, by)


def _replaced(
    term: Plain, old: Plain, new: Plain, chosen: Sequence[bool], seen: count[int]
) -> Plain:
    if term.text == old.text:
        return new if chosen[next(seen)] else term
    return replace(term, parts=tuple(_replaced(x, old, new, chosen, seen) for x in term.parts))


def _value(term: Plain, given: dict[str, Fraction]) -> Fraction | None:
    """Each unknown name, and each value of a function, is some number of its own."""
    if term.is_number:
        return Fraction(term.text) if len(term.text) < 7 else None
    values = [value for each in term.parts if (value := _value(each, given)) is not None]
    if len(values) < len(term.parts) or (term.form == "/" and not values[1]):
        return None
    if term.text in given:
        return given[term.text]
    if term.form in ARITHMETIC:
        return cast(Fraction, ARITHMETIC[term.form](*values))
    small = values and values[-1].denominator == 1 and abs(values[-1]) < MAX_POWER
    if term.form == "^" and small and 0 < abs(values[0].numerator) + values[0].denominator < 2**64:
        return values[0] ** int(values[1]) if values[0] or values[1] >= 0 else None
    if term.form == "factorial({})" and small:
        return Fraction(factorial(int(values[0]))) if values[0] >= 0 else None
    if term.form == "sqrt({})" and values[0] in (0, 1):
        return values[0]
    digest = crc32(f"{term.form}{[hash(each) for each in values]}".encode())
    return Fraction(20 + digest % 71) if term.whole and not values else Fraction(digest, 1009)
