"""The built-in names of papers: functions, constants, orders, divergences and indicators."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from lzproofs.verify.tex import expectations, linear_algebra, operators, progressions
from lzproofs.verify.tex import output as t
from lzproofs.verify.tex import vocabulary as v
from lzproofs.verify.tex.names import Spelling
from lzproofs.verify.tex.output import Plain
from lzproofs.verify.tex.pieces import Piece, Pieces, relations, spelled, split, trimmed

if TYPE_CHECKING:
    from lzproofs.verify.tex.expressions import TexReader

ORDERS = ("O", "o", "Omega", "omega", "Theta")
SPECTRAL = {"lambdamin": "eigmin", "lambdamax": "eigmax", "sigmamax": "opnorm"}
TO_NUMBERS = {"trace": "matrix", "det": "matrix", "span": "vector", "entropy": "distribution"}
PERIODIC = ("sin", "cos", "tan", "sinh", "cosh", "tanh")


def built_in(reader: TexReader, piece: Piece) -> Plain | None:
    name, following = piece.text, reader.peek()
    bracketed = following.text in v.BRACKETS
    if name in ORDERS and bracketed and piece.accents in ((), ("tilde",)):
        if piece.accents and name != "O":
            raise reader.error("of the orders that hide logarithms, only Õ can be checked", piece)
        return t.call(name + "tilde" * bool(piece.accents), reader.term(reader.take().items))
    if piece.accents:
        return None
    if name in ("max", "min") and piece.kind == "word" and following.text != "_":
        return _extreme(reader, piece)
    if name in v.OPERATORS and piece.kind == "word":
        return operators.ranging(reader, piece)
    if name in v.FUNCTIONS:
        return _function(reader, piece)
    if name in v.MOMENTS and (found := expectations.moment(reader, piece)):
        return found
    subscripted = name + spelled(following.items) if following.text == "_" else name
    if reader.peek(subscripted != name).text in v.BRACKETS:
        divergence = subscripted in ("D", "d") and any(x.text == "∥" for x in following.items)
        if subscripted in v.DIVERGENCES or subscripted in SPECTRAL or divergence:
            reader.accept("_")
            if subscripted in SPECTRAL:
                matrix = reader.scope.mark(reader.term(reader.take().items), "matrix")
                return t.call(SPECTRAL[subscripted], matrix)
            return _divergence(reader, v.DIVERGENCES.get(subscripted, "KL"), reader.take())
    if name == "chi" and spelled(following.items) == "2" and reader.peek(1).text == "()":
        reader.take()
        return _chi_squared(reader, reader.take())
    if piece.kind == "word" and following.text == "()":
        return linear_algebra.form(reader, piece)
    return _letter(reader, piece)


def _letter(reader: TexReader, piece: Piece) -> Plain | None:
    """A letter that has a usual meaning if no line gives it another."""
    name, following, scope = piece.text, reader.peek(), reader.scope
    lone = following.text == "()" and len(following.items) == 1
    scripted = following.text in ("_", "'") or spelled(following.items) == "*"
    given = following.text == "()" and any(x.text in (",", "∣") for x in following.items)
    if name in ("e", "pi") and not (scripted or lone or given or piece.font == "bf"):
        return Plain(name)
    has_arrays = any(each.shape for each in scope.entries)
    if name in ("I", "Id") and (has_arrays or (scope.guessed is not None and not scripted)):
        return linear_algebra.constant(reader, piece)
    if name == "e" and following.text == "_" and has_arrays:
        return t.call("unit", reader.term(reader.take().items), t.SIZE, shape=("?",))
    if name not in ("H", "Gamma", "zeta") or following.text != "()" or given:
        return None
    inner = reader.term(reader.take().items)
    u = t.variable(scope.fresh(inner, letters="uvw"))
    if name == "H":
        return t.call("entropy", inner) if inner.shape else None
    if name == "zeta":
        return t.over("sum", t.divided(t.ONE, t.raised(u, inner)), u.name, t.ONE, t.INFINITY)
    if inner.whole:
        return t.call("factorial", t.shifted(inner, -1))
    density = t.product([t.raised(u, t.shifted(inner, -1)), t.call("exp", t.negated(u))])
    return t.over("integral", density, u.name, t.ZERO, t.INFINITY)


def _function(reader: TexReader, piece: Piece) -> Plain:
    name, scripts = v.FUNCTIONS[piece.text], dict[str, Plain]()
    while script := reader.accept("^", *["_"] * (name == "log")):
        if name == "log" and spelled(script.items) == "+" and not scripts:
            return t.call("log", extreme("max", [_argument(reader, name), t.ONE]))
        scripts[script.text] = term = reader.term(script.items)
        if script.text == "^" and (script.items[0].text == "()" or term.text == "-1"):
            other = "an iterate" if term.text != "-1" else "the inverse function"
            raise reader.ambiguous(script, f"{name}(x)^({term})", other, "write it out")
    argument = _argument(reader, name)
    if name in TO_NUMBERS:
        found = t.call(name, reader.scope.mark(argument, TO_NUMBERS[name]))
    elif name == "diag":
        found = t.call(name, argument, shape=argument.shape * 2)
    elif (base := scripts.get("_")) and base.text != "e":
        usual = base.text in ("2", "10")
        found = t.call(f"log{base}", argument) if usual else t.call(name, argument, base)
    else:
        found = t.call(name, argument, shape=argument.shape)
    return t.raised(found, scripts["^"]) if "^" in scripts else found


def _argument(reader: TexReader, name: str) -> Plain:
    """With no brackets it is one factor, and what follows must plainly be no part of it."""
    first = reader.peek()
    if first.text in v.BRACKETS and not _goes_on(reader, name):
        return reader.term(reader.take().items)
    if (first.braced or first.text == "{}") and reader.peek(1).text in ("^", "!"):
        raise reader.ambiguous(first, f"{name}(x^2)", f"{name}(x)^2")
    argument = reader.term(reader.take().items) if first.text == "{}" else reader.factor()
    while reader.peek().kind == "letter" and not (reader.peek().gap or reader.peek().is_operator):
        if name not in PERIODIC and len(argument.shape) != 2:
            break
        argument = t.product([argument, reader.factor()])
    following, start = reader.peek(), reader.at
    closed = first.text == "frac" or (first.is_operator and first.text in v.MOMENTS)
    ratio = first.is_operator and reader.peek(1).text == first.text not in ("log", "ln")
    if following.text == "/" and (ratio or not (closed or reader.peek(1).is_operator)):
        reader.take()
        divisor, reader.at = reader.factor(), start
        if divisor.text != argument.text:  # No one writes log(n/n).
            inside, outside = t.divided(argument, divisor), t.call(name, argument)
            raise reader.ambiguous(following, t.call(name, inside), t.divided(outside, divisor))
    if first.text == "frac" and following.text == "sum":
        count = spelled(first.items[1].items)
        if any(x.text == "^" and spelled(x.items) == count for x in reader.rest[1:3]):
            raise reader.ambiguous(following, f"the {name} of an average", "a product with the sum")
    sealed = following.text in ("root", "‖‖") and not argument.is_number
    if following.begins_operand and not (following.is_operator or following.gap or sealed):
        more = reader.factor()
        readings = (
            t.call(name, t.product([argument, more])),
            t.product([t.call(name, argument), more]),
        )
        raise reader.ambiguous(following, *readings)
    return argument


def _goes_on(reader: TexReader, name: str) -> bool:
    """Whether the argument is more than its bracket, as in log (n - 1)!."""
    group, after = reader.peek(), reader.peek(1)
    if after.text == "!" or (name == "exp" and after.text == "_"):
        return True
    compound = sum(each.kind != "script" for each in group.items) > 1
    if after.text == "_" or (after.text == "^" and name == "trace" and compound):
        readings = f"a script on the argument of {name}", "one on its value"
        raise reader.ambiguous(after, *readings)
    return False


def extreme(name: str, parts: list[Plain]) -> Plain:
    shape = next((each.shape for each in parts if each.shape), ())
    return t.call(name, *parts, shape=shape, whole=all(each.whole for each in parts))


def _extreme(reader: TexReader, piece: Piece) -> Plain:
    """The greatest or least of a list, or of a set such as {f(x) : x > 0}."""
    if reader.peek().text not in (*v.BRACKETS, "{}"):
        return t.call(piece.text, reader.factor())
    items = reader.take().items
    if len(halves := split(items, (":", "∣"))) == 2:
        return operators.over_set(reader, piece, *halves)
    listed = [None if spelled(x) == "..." else reader.term(x) for x in split(items, ",")]
    parts = progressions.filled(reader, listed, f"{piece.text}imum", piece)
    if len(parts) > 1:
        return extreme(piece.text, parts)
    return parts[0] if len(listed) > 1 else t.call(piece.text, *parts)


def _divergence(reader: TexReader, name: str, group: Piece) -> Plain:
    """Between two distributions, or two numbers that stand for Bernoulli laws."""
    sides = split(group.items, (",", "∥", "∣"))
    if len(sides) != 2:
        raise reader.error(f"{name} takes two arguments", group)
    coins = all(len(x) == 2 and v.LAWS.get(x[0].text) == "Bernoulli" for x in sides)
    p, q = (reader.term(each[1].items if coins else each) for each in sides)
    if p.shape or q.shape or reader.scope.guessed is not None:
        marked = (p, q) if coins else (reader.scope.mark(each, "distribution") for each in (p, q))
        return t.call(name, *marked)
    if reader.scope.is_random(p) and reader.scope.is_random(q):
        raise reader.error(f"{name} takes distributions, not random variables", group)
    if name == "TV":
        return t.call("abs", t.added(p, q, "-"))
    halves = []
    for a, b in ((p, q), (t.added(t.ONE, p, "-"), t.added(t.ONE, q, "-"))):
        term = t.product([a, t.call("log", t.divided(a, b))])
        halves.append(t.choice(t.ZERO, t.infix("==", a, t.ZERO), term))
    return t.added(halves[0], halves[1])


def _chi_squared(reader: TexReader, group: Piece) -> Plain:
    sides = [reader.scope.mark(x, "distribution") for x in reader.terms(group.items, (",", "∥"))]
    if len(sides) != 2 or not (sides[0].shape or reader.scope.guessed is not None):
        raise reader.error("\\chi^2 takes two distributions", group)
    i = t.variable(reader.scope.fresh(*sides))
    p, q = (t.entry(each, i) for each in sides)
    term = t.divided(t.raised(t.added(p, q, "-"), t.TWO), q)
    return t.over("sum", term, i.name, t.ONE, Plain((*sides[0].shape, "?")[0]))


def differentiated(reader: TexReader, value: Plain, order: int) -> Plain:
    """The derivative of a function in its last argument, at that argument."""
    point = value.parts[-1]
    entry = reader.scope.named(point.name) if point.is_variable else None
    others = any(point.name in each.names for each in value.parts[:-1])
    if entry and entry.kind in ("real", "") and not (others or entry.random):
        for _ in range(order):
            value = t.call("diff", value, point)
        return value
    if order > 1 or point.shape:
        raise reader.error("this derivative can be taken only at a real variable", reader.peek(-1))
    h = t.variable(reader.scope.fresh(value, letters="huv"))
    moved = replace(value, parts=(*value.parts[:-1], t.added(point, h)))
    return t.over("lim", t.divided(t.added(moved, value, "-"), h), h.name, t.ZERO)


def indicator(reader: TexReader, piece: Piece) -> Plain | None:
    """1{A}, 1[A], 1(A) or 1_A, also with an I, and Iverson's [A]."""
    if piece.text in ("[]", "⟦⟧") and relations(piece.items):
        return t.choice(t.ONE, reader.formula(piece.items), t.ZERO)
    if piece.text not in ("1", "I", "chi", "Ind", "ind", "one", "indicator"):
        return None
    group, subject = reader.peek(), Pieces()
    if group.text == "_" and len(group.items) == 1 and group.items[0].kind == "group":
        subject = reader.peek(1).items if reader.peek(1).text == "()" else ()
        group = group.items[0]
    if group.text not in (*v.BRACKETS, "_") or not relations(group.items):
        if not subject or (piece.is_name and reader.scope.find(Spelling.of(piece))):
            return None
        reader.take()  # 1_{[a, b]}(x)
        group = replace(group, items=(*subject, replace(group, kind="sign", text="in"), group))
    reader.take()
    return t.choice(t.ONE, reader.formula(group.items), t.ZERO)


def cases(reader: TexReader, table: Piece) -> Plain:
    """The first row that applies. Where none does, it has no value."""
    found: Plain | None = None
    for row in reversed([each for each in split(table.items, (r"\\",)) if each]):
        value, *others = (trimmed(each) for each in split(row, ("&", "if", "for")))
        condition = next(filter(None, others), ())
        if not condition or (found and condition[0].text == "otherwise"):
            raise reader.error("each case needs a value, then & and its condition", row[0])
        term = reader.term(value)
        if spelled(condition) == "otherwise":
            found = term
        elif found:
            found = t.choice(term, reader.formula(condition), found)
        else:
            found = Plain("({} if {})", (term, reader.formula(condition)), shape=term.shape)
    if not found:
        raise reader.error("there are no cases", table)
    return found
