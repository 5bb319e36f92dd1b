"""Means, variances and probabilities, with or without brackets, and the named laws."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from lzproofs.verify.tex import output as t
from lzproofs.verify.tex import reach
from lzproofs.verify.tex.names import Entry, Spelling
from lzproofs.verify.tex.output import Plain
from lzproofs.verify.tex.pieces import (
    Piece,
    Pieces,
    ends_operand,
    every,
    find,
    mentions,
    relations,
    spelled,
    split,
    summands,
)
from lzproofs.verify.tex.vocabulary import BRACKETS, FUNCTIONS, LAWS, MOMENTS

if TYPE_CHECKING:
    from lzproofs.verify.tex.expressions import TexReader

WEIGHTS = ("distribution", "defined")


def moment(reader: TexReader, piece: Piece) -> Plain | None:
    """None if this is a plain letter, such as E or P, that is not used as one of these."""
    name, scope = MOMENTS[piece.text], reader.scope
    reader.accept({"Var": "ar", "Pr": "r"}.get(name, "?") if reader.peek().font else "?")  # 𝕍ar
    below = reader.accept("_")
    above = reader.accept("^")
    if piece.kind == "letter" and not piece.is_operator and piece.font != "bb":
        group = reader.peek()
        event = name == "Pr" and any(x.text in ("∩", "∪") or relations((x,)) for x in group.items)
        if group.text not in BRACKETS or not (name == "E" or event):
            return None
    if above and any(each.is_name or each.text == "*" for each in every(above.items)):
        raise reader.error(f"{name} under another law cannot be checked", above)
    outer, scope.in_moment, start = scope.in_moment, True, reader.at
    try:
        found = (
            _under(reader, name, below) if below else _moment(reader, name, _operand(reader, name))
        )
    finally:
        scope.in_moment = outer
    if name == "E":
        _check_end(reader, piece, reader.pieces[start : reader.at])
    if scope.guessed is None and found.form.startswith(name) and not scope.is_random(found):
        _check_constant(reader, piece, found)
    return reader.raised(found, above) if above else found


def _check_constant(reader: TexReader, piece: Piece, term: Plain) -> None:
    """A name that only a bound has declared may be meant as the random one."""
    for entry in filter(None, map(reader.scope.named, sorted(term.names))):
        if entry.bounds is None and entry.kind == "real" and entry not in reader.scope.bound:
            advice = f"declare '{entry.name}: random' or '{entry.name}: real'"
            raise reader.ambiguous(piece, f"a random {entry.name}", "a fixed one", advice)
    if term.form.startswith("E") and not any(each.random for each in reader.scope.entries):
        advice = "declare what varies, as in 'X: random' or 'X(t): random'"
        raise reader.error(f"this is a mean, but nothing is declared random: {advice}", piece)


def chance(reader: TexReader, phrase: Piece, event: Pieces) -> Plain:
    """The probability of a formula, for a phrase that speaks of it."""
    word = replace(phrase, kind="word", text="Pr")
    return reader.term((word, replace(phrase, kind="group", text="[]", items=event)))


def _operand(reader: TexReader, name: str, index: str = "") -> Pieces:
    """E X Y reaches to the next mean, and so does E (X - a)(Y - b). E[X] ends at its bracket."""
    group, after = reader.peek(), reader.peek(1)
    rest = summands(reader.rest)[0]
    if group.text in BRACKETS or (group.text == "{}" and name != "E"):
        if name != "E" or group.text != "()" or find(group.items, "∣") < len(group.items):
            return reader.take().items
        if len(summands(group.items)) == 1:
            if after.kind == "script" and sum(each.kind != "script" for each in group.items) > 1:
                raise reader.ambiguous(after, "E[X^2]", "E[X]^2", "use square brackets")
            return reader.take().items
        factors = rest[1 : _next_mean(rest)]
        continued = after.kind == "script" or (after.text == "()" and not after.gap)
        if not (continued or _names_random(reader, factors) or mentions(factors, index)):
            return reader.take().items
    if name != "E" and not (name == "Var" and group.is_name):
        raise reader.unexpected("a bracket")
    end = _next_mean(rest)
    letters = [*filter(None, [index]), *reach.bound_letters(rest[:end])]
    if not end or any(mentions(reader.rest[end:], each) for each in letters):  # as in E Σ X_t/t
        return reach.operand(reader, replace(group, text="mathbb{E}"), [*filter(None, [index])])
    reader.at += end
    if reader.peek().text in ("∧", "∨"):
        raise reader.ambiguous(reader.peek(), "inside the mean", "outside it")
    if reader.peek().text == "/" and not _is_moment(reader.peek(1)):
        if reader.scope.is_random((divisor := reader.within(reader.rest[1:])).factor()):
            raise reader.ambiguous(reader.peek(), "E[X/Y]", "E[X]/Y")
        stop = end + 1 + divisor.at
        if any(each.text in FUNCTIONS for each in rest[:end]):  # E log X/2 is as log X/2 is.
            reader.term(rest[:stop])
    following = reader.rest[reader.peek().text in reach.SCALINGS :][:2]
    if (
        following[1:]
        and _is_moment(following[0])
        and following[1].items[find(following[1].items, "∣") :]
    ):
        raise reader.ambiguous(following[0], "a factor inside the mean", "one outside it")
    return rest[:end]


def _next_mean(term: Pieces) -> int:
    ends = (
        x for x in range(1, len(term)) if term[x].text in ("/", "∧", "∨") or _is_moment(term[x])
    )
    end = next(ends, len(term))
    while 0 < end < len(term) and not ends_operand(term, end):  # as in E X log E X
        end -= 1
    return end


def _names_random(reader: TexReader, pieces: Pieces) -> bool:
    entries = (
        x for each in every(pieces) if each.is_name for x in reader.scope.find(Spelling.of(each))
    )
    return any(reader.scope.is_random(each.term) for each in entries)


def _check_end(reader: TexReader, piece: Piece, taken: Pieces) -> None:
    """Authors differ over E[X - a]^2 and E[X - a]_+, and over the end of log E X · a."""
    after = reader.peek()
    if len(taken) == 1 and after.kind == "script":
        script, (_, *others) = spelled(after.items), summands(taken[0].items)
        difference = any(each[0].text == "-" for each in others)
        if difference and (script in ("+", "-") or script.isdigit()):
            readings = "a function of the mean", "the mean of that function"
            raise reader.ambiguous(after, *readings, "put brackets around the whole")
    if reader.scope.in_moment and taken[1:] and taken[0].text == "()" and taken[1].is_name:
        raise reader.ambiguous(taken[1], "a factor inside the inner mean", "one outside it")
    for at in range(1, len(taken)):
        if taken[at].text in reach.SCALINGS and not _names_random(reader, taken[at:]):
            reach.check_closed(reader, piece, taken[at])


def _is_moment(piece: Piece) -> bool:
    return piece.is_operator and piece.text in MOMENTS


def _moment(reader: TexReader, name: str, items: Pieces) -> Plain:
    first, *given = split(items, "∣")
    if len(given) > 1:
        raise reader.error("a condition may follow only one bar", items[0])
    value, *event = split(first, ",")
    if name == "E" and len(event) == 1 and relations(event[0]):  # E[X; A]
        main = [t.product([reader.term(value), t.choice(t.ONE, reader.formula(event[0]), t.ZERO)])]
    else:
        main = [reader.formula(first)] if name == "Pr" else reader.terms(first)
    parts = split(given[0], ",") if given else []
    conditions = [reader.formula(x) if relations(x) else reader.term(x) for x in parts]
    lists = (", ".join(["{}"] * len(each)) for each in (main, conditions) if each)
    return Plain(f"{name}[{' | '.join(lists)}]", (*main, *conditions))


def _under(reader: TexReader, name: str, below: Piece) -> Plain:
    """With a subscript: a distribution over indices, a named law, or the variables that vary."""
    scope, (drawn, *source) = reader.scope, split(below.items, "~")
    if source and len(drawn) == 1 and source[0] and source[0][0].text in LAWS and source[0][1:]:
        entry = Entry(Spelling.of(drawn[0]).name, "random", random=True)
        if (line := f"{entry.name} ~ {law(reader, source[0])}") not in scope.added:
            if scope.find(Spelling.of(drawn[0])):
                raise reader.error(
                    f"{entry.name} has a meaning already, so give its law there", below
                )
            scope.added.append(line)
            scope.declare(entry)
        source = []
    if source:
        weights = scope.mark(reader.term(source[0]), "distribution")
        index = Entry(spelled(drawn), "int")
        if not index.name.rstrip("'").isalpha() or not (weights.shape or scope.guessed is not None):
            raise reader.error("write i \\sim p, for a declared distribution p", below)
        with scope.binding([index]):
            items = _operand(reader, name, drawn[0].text)
            body = (
                t.choice(t.ONE, reader.formula(items), t.ZERO)
                if name == "Pr"
                else reader.term(items)
            )
        return _weighted(name, weights, index.term, body)
    subjects = reader.terms(drawn)
    weights_entry = scope.named(subjects[0].name)
    if (
        weights_entry
        and weights_entry.kind in WEIGHTS
        and len(subjects[0].shape) == 1
        and name in ("E", "Var")
    ):
        values = reader.term(_operand(reader, name))
        index_term = t.variable(scope.fresh(values, *subjects))
        return _weighted(name, subjects[0], index_term, t.entry(values, index_term))
    if scope.guessed is None and not all(map(scope.is_random, subjects)):
        readings = "a mean given the past", "one under another law"
        raise reader.ambiguous(below, *readings, "write the condition after \\mid")
    found, varying = _moment(reader, name, _operand(reader, name)), {x.text for x in subjects}
    if any(
        x.name and scope.is_random(replace(x, parts=(), form="x")) and x.text not in varying
        for x in found.walk()
    ):
        raise reader.ambiguous(below, "the whole mean", "one given the other variables", "drop it")
    return found


def _weighted(name: str, weights: Plain, index: Plain, body: Plain) -> Plain:
    def mean(term: Plain) -> Plain:
        summand = t.product([t.entry(weights, index), term])
        return t.over("sum", summand, index.name, t.ONE, Plain((*weights.shape, "?")[0]))

    if name != "Var":
        return mean(body)
    return mean(t.raised(t.added(body, mean(body), "-"), t.TWO))


def law(reader: TexReader, pieces: Pieces) -> Plain:
    texts = [each.text for each in pieces]
    if texts[:1] == ["chi"] and len(pieces) == 3 and "2" in (spelled(x.items) for x in pieces[1:]):
        return t.call("ChiSquared", reader.term(next(x for x in pieces[1:] if x.text != "^").items))
    if len(pieces) != 2 or texts[0] not in LAWS or texts[1] not in ("()", "[]"):
        cause = f"write the law as one of {', '.join(dict.fromkeys(LAWS.values()))}"
        raise reader.error(cause, pieces[0] if pieces else None)
    items = pieces[1].items
    return t.call(
        LAWS[texts[0]], *reader.terms(items[0].items if spelled(items) == "[]" else items)
    )
