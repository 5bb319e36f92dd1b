"""A claim said back as it was read, to stand beside its verdict. Nothing here decides anything."""

from collections.abc import Iterable, Iterator
from itertools import chain

from lzproofs.verify.language import Limit, Sort, Statement, to_text
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.conventions import settled
from lzproofs.verify.latex import is_typed

ORDERS = {
    "O": "{f} <= {C}*{g} for some constant {C}",
    "o": "{f} <= {c}*{g} for every {c} > 0",
    "Omega": "{f} >= {c}*{g} for some constant {c} > 0",
    "omega": "{f} >= {C}*{g} for every {C}",
    "Theta": "{c}*{g} <= {f} <= {C}*{g} for some constants {c}, {C} > 0",
}


def restated(statement: Statement, best: str | None = None) -> dict[str, str]:
    """The lines of `Result.reading`. `best` names a constant whose best value is sought."""
    limit, written = statement.limit, statement.written or statement.claim
    hypotheses = statement.written_hypotheses or statement.hypotheses
    shown = [written, *hypotheses, *chain.from_iterable(statement.written_definitions)]
    named = (node for each in shown for node in t.walk(each) if isinstance(node, t.Var | t.Call))
    names = {*_unknowns(statement), *(node.name for node in named)}

    def text(node: t.Node) -> str:
        if not any(is_typed(each) or _is_existence(each) for each in t.walk(node)):
            return to_text(_bracketed(node, names))
        from lzproofs.verify.language.typed.showing import prepared, typed_text

        return typed_text(_bracketed(prepared(node), names))

    if statement.sorts:  # The line of variables gives each one's type.
        from lzproofs.verify.language.typed.showing import is_declaration

        hypotheses = tuple(each for each in hypotheses if not is_declaration(each))
    apart = (best, limit and limit.variable, "ℙ")
    kinds = [(head, kind) for head, kind in _declared(statement) if head not in apart]
    lines = {
        "claim": text(written),
        "variables": _typed(kinds),
        "hypotheses": "; ".join(map(text, hypotheses)),
        "definitions": "; ".join(
            f"{text(call)} := {text(body)}" for call, body in statement.written_definitions
        ),
        "sought": f"the best constant {best}" if best else "",
    }
    if limit:
        applied = settled(statement)
        orders = [node for node in t.walk(written) if isinstance(node, t.Order)]
        constants = {letter: t.fresh_name(letter, names) for letter in "cC"}
        meanings = [
            ORDERS[each.kind].format(
                f=f"|{text(each.left)}|", g=f"|{text(each.right)}|", **constants
            )
            for each in orders
        ]
        if orders:
            meanings += [text(each) for each in t.conjuncts(written) if each not in orders]
        lines["limit"] = _approach(applied, limit)
        lines["meaning"] = f"{_eventually(limit)}, {'; '.join(meanings) or 'the claim holds'}"
        constant = any(each.kind in ("O", "Omega", "Theta") for each in orders)
        lines["dependence"] = _dependence(statement, applied, limit, constant)
    return {heading: line for heading, line in lines.items() if line}


def _unknowns(statement: Statement) -> list[str]:
    return [each.name for each in statement.variables] + [each.name for each in statement.sequences]


def _bracketed(node: t.Node, names: set[str]) -> t.Node:
    """With brackets wherever a reader might group it otherwise. A nameless call prints as them."""
    if node == t.E and "E" in names:
        return t.op("exp", 1)

    def inner(child: t.Node) -> t.Node:
        shown = _bracketed(child, names)
        match node, child:
            case (t.Op("*" | "/", (first, _)), t.Op("/")) | (
                t.Op("neg" | "/", (first, *_)),
                t.Op("^"),
            ) if child == first:
                return t.Call("", (shown,))  # type: ignore[arg-type]
            case (t.Or() | t.Implies(), t.And() | t.Or() | t.Implies()) | (t.Not(), _):
                return t.Call("", (shown,))  # type: ignore[arg-type]
        return shown

    return t.rebuild(node, inner)


def _is_existence(node: t.Node) -> bool:
    return isinstance(node, t.Not) and isinstance(node.part, t.ForAll)


def _declared(statement: Statement) -> Iterator[tuple[str, str]]:
    """Each unknown with its type. The conditional laws that lowering adds are left out."""
    sorts = dict(statement.sorts)
    for node in t.walk(t.And(statement.written_hypotheses)):  # The sorts call these just random.
        match node:
            case t.Apply(":stopping" | ":random int" as word, (t.Var(name) | t.Call(name),)):
                sorts[name] = Sort(word[1:])
    unknowns = [(each.name, 0, each.integer) for each in statement.variables]
    unknowns += [(each.name, each.arity - each.reals, each.integer) for each in statement.sequences]
    for name, indices, integer in unknowns:
        sort = sorts.get(name, Sort("int" if integer else "real"))
        sizes = f"({', '.join(map(to_text, sort.arguments))})" if sort.shape else ""
        if sort.name not in ("given", "others"):
            yield f"{name}({', '.join('·' * indices)})" if indices else name, sort.name + sizes


def _typed(kinds: Iterable[tuple[str, str]]) -> str:
    groups: dict[str, list[str]] = {}
    for name, kind in kinds:
        groups.setdefault(kind, []).append(name)
    return "; ".join(f"{', '.join(names)}: {kind}" for kind, names in groups.items())


def _approach(statement: Statement, limit: Limit) -> str:
    whole = limit.variable in statement.integers
    side = {1: " from above", -1: " from below", 0: ""}[limit.side]
    through = "the integers" if whole else "the reals"
    return f"{limit.variable} -> {to_text(limit.target)}{side}, through {through}"


def _eventually(limit: Limit) -> str:
    if limit.target == t.INFINITY:
        return f"for all large enough {limit.variable}"
    return f"for all {limit.variable} near enough to {to_text(limit.target)}"


def _dependence(statement: Statement, applied: Statement, limit: Limit, constant: bool) -> str:
    """What is held fixed as the variable moves, since the hidden quantities may depend on it."""
    fixed = _unknowns(applied)
    moving = [each.name for each in statement.variables if each.name not in fixed]
    fixed.remove(limit.variable)
    hidden = "the constant and the threshold" if constant else "the threshold"
    if fixed:
        line = f"{hidden} may depend on {', '.join(fixed)} (fixed as {limit.variable} moves)"
    else:
        line = f"{hidden} may depend on no variable"
    return line + (f"; moving with {limit.variable}: {', '.join(moving)}" if moving else "")
