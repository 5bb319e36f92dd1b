"""From the logic's own terms back to the users' notation. This only displays them."""

from functools import cache
from typing import cast

from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, N, Node
from lzproofs.verify.language.typed import forms

NAMES = {"max": "maximum", "choice": "best"}
LEAST = {"maximum": "minimum", "sup": "inf"}
OVER_OUTCOMES = ("mean", "law", "finite", "splits")


def as_written(node: N) -> N:
    """With no guards, sizes or outcomes, as the reader would give it before lowering."""
    return cast(N, _raised(node, frozenset("ω")))


def _raised(node: Node, outcomes: frozenset[str]) -> Node:
    def inner(part: N) -> N:
        return cast(N, _raised(part, outcomes))

    match node:
        case t.If(_, t.Apply() as value, t.UNDEFINED):
            return inner(value)
        case t.Apply(name, args) if name != "entry" or _alias(node):
            name, values = _alias(node) or (name, _parameters(name, args))
            return _spelled(name, {x: inner(y) for x, y in values.items()})
        case t.Binder("vec", t.Big("sum", t.Apply("entry", (term, place)), k, a, b), i) if _at(
            place, i, term
        ):
            return inner(t.Big("sum", term, k, a, b))
        case t.Binder("vec", t.Binder("vec") as row, i, args) if isinstance(
            row := inner(row), t.Big
        ):
            match row.body:
                case t.Apply("entry", (term, place)) if _at(place, i, term):
                    return t.Big(row.kind, term, row.index, row.low, row.high)
            return t.Binder("vec", row, i, tuple(map(inner, args)), t.TRUE)
        case t.Binder(kind, body, index, (law,)) if kind in OVER_OUTCOMES:
            term, given = cast(Expr, _raised(body, outcomes | {index})), inner(law)
            chance = isinstance(term, t.If) and (term.then, term.otherwise) == (
                t.expression(1),
                t.expression(0),
            )
            name = kind if kind != "mean" else "Pr" if chance else "E"
            return t.Apply(name, (term,) if given == t.Var("ℙ") else (term, given))
        case t.Binder(kind, body, index, args, condition):
            args = tuple(map(inner, args))
            return t.Binder(NAMES.get(kind, kind), inner(body), index, args, inner(condition))
        case t.Call(name, (*args, t.Var(last))) if last in outcomes:
            return t.Call(name, tuple(map(inner, args)))
        case t.ForAll(
            (t.Variable(w),), t.Implies(t.Compare("==", t.Apply("outcome", (t.Var("ℙ"), _))), body)
        ):
            return forms.holds(
                "surely",
                t.If(
                    cast(t.Formula, _raised(body, outcomes | {w})), t.expression(1), t.expression(0)
                ),
            )
    match raised := t.rebuild(node, inner):
        case t.Op("neg", (t.Binder(kind, t.Op("neg", (body,)), index, args, condition),)) if (
            kind in LEAST
        ):
            return t.Binder(LEAST[kind], body, index, args, condition)
    return raised


def _at(place: Expr, index: str, term: Expr) -> bool:
    return place == t.Var(index) and index not in t.free_variables(term)


def _parameters(name: str, args: tuple[Expr, ...]) -> dict[str, Expr]:
    row = forms.form(name)
    return dict(zip(row.parameters if row else map(str, range(len(args))), args, strict=False))


def _spelled(name: str, values: dict[str, Expr]) -> Expr:
    if name not in forms.rows("forms"):
        return t.Apply(name, tuple(values.values()))
    head, written = forms.written(name)
    args = tuple(forms.literal(each) or values[each] for each in written)
    if head.isidentifier():
        return t.Apply(head, args)
    return t.Op("neg" if len(args) == 1 else head, args)


@cache
def _shown_aliases() -> list[forms.Form]:
    return [forms.read(name) for name, row in forms.rows("forms").items() if row.get("shown")]


def _alias(node: Expr) -> tuple[str, dict[str, Expr]] | None:
    """The alias that stands for this term, such as `-x` for `(-1)*x`."""
    for row in _shown_aliases():
        if _matches(cast(Expr, row.value), node, values := dict[str, Expr]()):
            return row.name, values
    return None


def _matches(pattern: Node, node: Node, values: dict[str, Expr]) -> bool:
    if isinstance(pattern, t.Var):
        return values.setdefault(pattern.name, cast(Expr, node)) == node
    if not (isinstance(pattern, t.Op | t.Apply) and isinstance(node, type(pattern))):
        return pattern == node
    pairs = zip(pattern.args, node.args, strict=False)
    return pattern.name == node.name and all(_matches(*pair, values) for pair in pairs)
