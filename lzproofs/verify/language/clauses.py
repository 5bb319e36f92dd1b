"""The forms that a `where` line takes: declarations, quantified facts, definitions and limits."""

import re
from collections.abc import Set
from dataclasses import replace

from lzproofs.verify.language import tree as t
from lzproofs.verify.language.definitions import Clause
from lzproofs.verify.language.grammar import Reader
from lzproofs.verify.language.statement import Limit
from lzproofs.verify.language.tokens import Token
from lzproofs.verify.language.tree import Expr, Formula

TYPES = {"real": False, "reals": False, "int": True, "integer": True, "integers": True}
SIGNS = {"positive": ">", "nonnegative": ">=", "negative": "<", "nonzero": "!="}
MEMBER = t.Var("?")
COUNTER = re.compile(r"[i-nN][0-9']*")

Head = tuple[str, tuple[str, ...]]
"""A declared name, with its indices if it is a sequence."""
Binders = tuple[list[t.Variable], list[Formula]]
"""The variables of a `for`, and the conditions on them."""


def heads(reader: Reader) -> list[Head]:
    """`x, y, p(i)`."""
    found: list[Head] = []
    while not found or reader.accept(","):
        name, indices = reader.name(), list[str]()
        if reader.accept("(", "["):
            while not indices or reader.accept(","):
                indices.append(reader.name())
            reader.expect(")", "]")
        found.append((name, tuple(indices)))
    return found


def number_type(reader: Reader) -> tuple[bool, Formula | None]:
    """`real`, `positive int` or `psd(d)`: whether it is whole, and what more holds of `MEMBER`."""
    if reader.next.text in reader.sorts:
        return False, reader.sort(MEMBER)
    sign = reader.accept(*SIGNS)
    if reader.next.text.lower() not in TYPES:
        raise reader.unexpected("'real' or 'int'")
    return TYPES[reader.name().lower()], t.compare(MEMBER, SIGNS[sign], 0) if sign else None


def bounds(reader: Reader, member: Expr, kind: Formula | None = None) -> list[Formula]:
    """`> 0`, `in (0, 1]`, `>= 1 and <= n`."""
    found = [t.substitute(kind, {MEMBER.name: member})] if kind else []
    silent = 1 if kind and isinstance(getattr(kind, "left", None), t.Apply) else 0  # no bound
    while True:
        if reader.next.text in (",", "and") and reader.peek(1).text in (*t.NEGATED, "in"):
            reader.accept(",", "and")
        if reader.accept("in"):
            found += reader.interval(member)
        elif relation := reader.accept(*t.NEGATED):
            if found[silent:] and reader.tokens[reader.position - 2].text not in (",", "and"):
                raise reader.error("ambiguous: join two bounds with 'and'")
            found.append(t.Compare(relation, member, reader.arithmetic()))
        else:
            return found


def binders(reader: Reader, known: Set[str]) -> Binders:
    """`n >= 0, k, y: real > 0, 1 <= i < j <= n`. A variable with no type is an integer.

    The `known` names range freely already, so naming one again hides nothing.
    """
    names: list[str] = []
    reals: set[str] = set()
    conditions: list[Formula] = []

    def bind(token: Token) -> None:
        if token.text in t.free_variables(t.all_of(conditions)) - known:
            raise reader.error(f"ambiguous: give the range of {token.text} before its use", token)
        names.append(token.text)
        reader.variables.append(token.text)
        reader.untyped.append(token)

    for at, token in enumerate(reader.tokens):  # `for ε` speaks of a declared eps.
        if token.kind == "name" and len(name := reader.resolved(token.text)) > 1 and name in known:
            reader.tokens[at] = replace(token, text=name)
    reader.accept("all", "every", "each", "any")
    group = 0  # where the names of `x, y: real` begin
    while True:
        start, chained = reader.next, _chained(reader, names, known)
        named = reader.peek(1).text in (",", ":", "in", "and", "", *t.NEGATED)
        if named and not chained and start.kind == "name" and start.text not in names:
            bind(start)
            reader.name()
            if reader.accept(",", "and"):
                continue
            integer, more = _group(reader, names[group:])
            reals.update(() if integer else names[group:])
            conditions += more
        else:
            for token in chained:
                bind(token)
            conditions.append(last := reader.condition())
            if t.free_variables(last).isdisjoint({*names, *known}) or _runs_on(reader, last, names):
                advice = "name its variable first, as in 'n >= 0', or give each one its own chain"
                raise reader.error(f"ambiguous: {advice}", start)
        group = len(names)
        if not reader.separator():
            return [t.Variable(name, name not in reals) for name in names], conditions


def _runs_on(reader: Reader, last: Formula, bound: list[str]) -> bool:
    """Whether this is the start of `0 < x, y < 1`, which may put both bounds on both names."""
    match last, [reader.peek(ahead).text for ahead in range(3)]:
        case t.Compare(relation, left, t.Var(name)), [",", other, after] if other != name:
            named = reader.peek(1).kind == "name" and after[:1] in (relation[0], ",")
            return named and t.free_variables(left).isdisjoint(bound)
    return False


def _chained(reader: Reader, bound: list[str], known: Set[str]) -> list[Token]:
    """The new variables of a chain: each name that stands alone between two relations."""
    ahead = reader.tokens[reader.position : reader.find(",", "and", ":")]
    triples = zip(ahead, ahead[1:], ahead[2:], strict=False)
    inner = [b for a, b, c in triples if b.kind == "name" and {a.text, c.text} <= t.NEGATED.keys()]
    if any(each.text in bound for each in inner):  # The user has named those that range.
        return [each for each in inner if each.text not in (*reader.variables, *reader.functions)]
    for each in inner:
        if len(inner) > 1 and each.text in reader.scope.shared - known:
            advice = "name those that range first, as in 'for i, j, 1 <= i < j <= n'"
            raise reader.error(f"ambiguous: {each.text} may be fixed or range, so {advice}", each)
    return inner


def _group(reader: Reader, names: list[str]) -> tuple[bool, list[Formula]]:
    """`x, y: real > 0` speaks of both variables, but the bound of `i, j < i` only of j."""
    integer, kind, word = True, None, reader.peek(1).text
    if (word.lower() in (*TYPES, *SIGNS) or word in reader.sorts) and reader.accept(":", "in"):
        integer, kind = number_type(reader)
        del reader.untyped[-len(names) :]
    last = names[-1]
    return integer, [
        t.substitute(each, {last: t.Var(name)})
        for each in bounds(reader, t.Var(last), kind)
        for name in (names if t.free_variables(each).isdisjoint(names[:-1]) else [last])
    ]


def trailing_binders(reader: Reader, known: Set[str]) -> Binders:
    """Read ahead to a closing `for ...`, bring its variables into reach, and drop its tokens."""
    start, keyword = reader.position, reader.find("for", "forall")
    if reader.tokens[keyword].kind == "end":
        return [], []
    reader.position = keyword + 1
    found = binders(reader, known)
    reader.finish()
    reader.position = start
    del reader.tokens[keyword - (reader.tokens[keyword - 1].text == ",") : -1]
    return found


def quantified(reader: Reader, known: Set[str] = frozenset()) -> tuple[*Binders, Formula]:
    """The parts of a formula, perhaps with `for ...` after it or `for all ...:` before it."""
    if reader.accept("for", "forall"):
        variables, conditions = binders(reader, known)
        reader.expect(":")
    else:
        variables, conditions = trailing_binders(reader, known)
    body = reader.formula()
    return typed_variables(reader, variables, t.And((*conditions, body)), known), conditions, body


def typed_variables(
    reader: Reader, variables: list[t.Variable], whole: t.And, known: Set[str] = frozenset()
) -> list[t.Variable]:
    """The new variables, if each one's type is plain from the conditions and body in `whole`."""
    body, bound = whole.parts[-1], {each.name for each in variables}
    for token in reader.untyped:
        counter = COUNTER.fullmatch(name := token.text) and name not in reader.scope.reals
        if name in known:  # It has its type.
            variables = [each for each in variables if each.name != name]
        elif name in reader.scope.variables and not t.free_variables(body) & bound:
            advice = "name first the variable that ranges, or write 'if' for a condition"
            raise reader.error(f"ambiguous: {name} is not in the formula, so {advice}", token)
        elif not (counter or is_index(name, whole, reader)):
            raise reader.error(f"ambiguous: write '{name}: real' or '{name}: int'", token)
    return variables


def is_index(name: str, node: t.Node, reader: Reader) -> bool:
    """Whether the variable itself, and no namesake, stands in a place that takes a whole number."""
    parts = t.walk(t.substitute(node, {name: MEMBER}))
    places = [place for part in parts for place in reader.whole_places(part)]
    for place, names in zip(places, map(t.free_variables, places), strict=True):
        products = (each for each in t.walk(place) if isinstance(each, t.Op) and each.name == "*")
        share = any(t.free_variables(each) > {"?"} for each in products)  # as p is in p*n
        if t.is_integer(place, names) and not t.is_integer(place, names - {"?"}) and not share:
            return True
    return False


def for_all(variables: list[t.Variable], conditions: list[Formula], body: Formula) -> Formula:
    body = t.Implies(t.all_of(conditions), body) if conditions else body
    return t.ForAll(tuple(variables), body) if variables else body


def patterns(reader: Reader) -> tuple[tuple[str | None, int], ...]:
    """The `(n + 1, 0)` of a definition's left side."""

    def whole_number() -> int:
        if not reader.next.text.isdecimal() or len(reader.next.text) > 9:
            raise reader.unexpected("a name, a whole number or a name plus a whole number")
        return int(reader.expect(reader.next.text))

    found: list[tuple[str | None, int]] = []
    if reader.accept("(", "["):
        while not found or reader.accept(","):
            if reader.next.kind == "name":
                if any(name == reader.next.text for name, _ in found):
                    raise reader.error("a parameter is named twice")
                found.append((reader.name(), whole_number() if reader.accept("+") else 0))
            else:
                found.append((None, -whole_number() if reader.accept("-") else whole_number()))
        if not reader.accept(")", "]"):
            raise reader.error("a definition's argument is like n, 0 or n + 1; a hypothesis has ==")
    return tuple(found)


def clause(reader: Reader) -> Clause:
    """`f(n + 1) = body`, perhaps with `for n >= 1`."""
    reader.name()
    left = patterns(reader)
    reader.expect("==", ":=")
    parameters = [name for name, _ in left if name]
    reader.variables += parameters
    variables, conditions = trailing_binders(reader, set(parameters))
    if stray := [each.name for each in variables if each.name not in parameters]:
        raise reader.error(f"{stray[0]} is not a parameter of this definition")
    untyped = {token.text for token in reader.untyped}
    whole = (t.Var(each.name) for each in variables if each.integer and each.name not in untyped)
    conditions += [t.compare(t.op("floor", each), "==", each) for each in whole]
    body = reader.expression()
    if isinstance(body, t.If) and body.otherwise == t.UNDEFINED:
        return Clause(left, body.then, t.all_of([*conditions, body.condition]))
    return Clause(left, body, t.all_of(conditions))


def limit(reader: Reader) -> Limit:
    """`T -> oo`, `x -> 0`, `x -> 0+`."""
    variable = reader.resolved(reader.name())
    reader.expect("->")
    match [token.text for token in reader.tokens[-5:-1]]:
        case ["^", "(" | "{", "+" | "-", ")" | "}"]:
            reader.tokens[-5:-1] = [reader.tokens[-3]]
        case [*_, "^", "+" | "-"]:
            del reader.tokens[-3]
        case [*_, "->", "+" | "-", "0"]:
            reader.tokens[-3:-1] = reader.tokens[-2:-4:-1]
        case [*_, "+" | "-", "0"]:  # x -> 1 - 0
            del reader.tokens[-2]
    target = reader.arithmetic()
    return Limit(variable, target, {"+": 1, "-": -1, None: 0}[reader.accept("+", "-")])
