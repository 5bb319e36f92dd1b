"""Which bars pair with which. One bar that pairs with none is a middle one, as in E[X | Y]."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from lzproofs.errors import InputError
from lzproofs.verify.language.tokens import error_at
from lzproofs.verify.tex.pieces import Ambiguous, Piece, Pieces, ends_operand, relations

MAX_STEPS = 5000


def paired(pieces: list[Piece], line: str) -> Pieces:
    """With each pair as a group. Two bars that touch are a double bar if they can be."""
    bars = [each for each in pieces if each.kind == "bar"]
    if not bars:
        return tuple(pieces)
    for middles in (0, 1):
        for each in (_doubled(pieces), pieces):
            if ways := sorted(_pairings(each, middles, line)):
                if len(ways) > 1 and ways[0][0] == ways[1][0]:
                    cause = "ambiguous: these bars may stand side by side, as in abs(a)*b*abs(c), "
                    cause += "or nest, as in abs(a*abs(b)*c), so write \\left| and \\right|"
                    raise Ambiguous(error_at(line, bars[0].start, cause))
                return _grouped(each, ways[0][1])
    raise error_at(line, bars[0].start, "these bars do not pair up")


def _doubled(pieces: list[Piece]) -> list[Piece]:
    found: list[Piece] = []
    for each in pieces:
        last = found[-1] if found else None
        if last and last.text == each.text == "|" and last.font == each.font and not each.gap:
            found[-1] = replace(last, text="‖", stop=each.stop)
        else:
            found.append(each)
    return found


def _pairings(pieces: list[Piece], middles: int, line: str) -> Iterator[tuple[int, str]]:
    """Each way to make the bars open `(`, close `)` or part `|`, with how odd it would look."""
    places, steps = [at for at, each in enumerate(pieces) if each.kind == "bar"], count()
    stack: list[tuple[str, tuple[int, ...], int]] = [("", (), 0)]
    while stack:
        roles, unclosed, oddness = stack.pop()
        if next(steps) > MAX_STEPS:
            raise _too_many(pieces[places[0]], line)
        if len(roles) == len(places):
            if not unclosed and roles.count("|") == middles:
                yield oddness, roles
            continue
        bar = pieces[at := places[len(roles)]]
        before = next((x for x in range(at - 1, -1, -1) if pieces[x].kind != "script"), 0)
        ended = roles[-1:] == ")" if pieces[before].kind == "bar" else ends_operand(pieces, at)
        after = pieces[at + 1] if at + 1 < len(pieces) else None
        begins = after is not None and (after.begins_operand or after.text == "-")
        if unclosed and relations(tuple(pieces[unclosed[-1] : at])):
            continue
        if ended and begins and not unclosed and roles.count("|") < middles:
            stack.append((roles + "|", unclosed, oddness))
        if after and begins and bar.font != "r":
            short = bar.text == "|" and not bar.font and at + 2 in places
            odd = 2 * (after.text == "-") + (bool(unclosed) and not short)
            stack.append((roles + "(", (*unclosed, at), oddness + odd * ended))
        if ended and unclosed and _match(pieces[unclosed[-1]], bar):
            stack.append((roles + ")", unclosed[:-1], oddness))


def _too_many(bar: Piece, line: str) -> InputError:
    return error_at(line, bar.start, "too many bars to pair up, so write \\left| and \\right|")


def _match(opening: Piece, closing: Piece) -> bool:
    sides = opening.font == closing.font != "l" or (opening.font, closing.font) == ("l", "r")
    return opening.text == closing.text and sides


def _grouped(pieces: list[Piece], roles: str) -> Pieces:
    levels: list[list[Piece]] = [[]]
    remaining = iter(roles)
    for each in pieces:
        role = next(remaining) if each.kind == "bar" else ""
        if role == "(":
            levels.append([each])
        elif role == ")":
            first, *items = levels.pop()
            group = Piece("group", each.text * 2, first.start, each.stop, (*items,), gap=first.gap)
            levels[-1].append(group)
        elif role:
            levels[-1].append(replace(each, kind="sign", text="∣" if each.text == "|" else "∥"))
        else:
            levels[-1].append(each)
    return tuple(levels[0])
