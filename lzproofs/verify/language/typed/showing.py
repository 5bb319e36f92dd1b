"""Typed trees, as they were written, as text. It is for display, and decides nothing."""

from dataclasses import dataclass
from typing import cast

from lzproofs.verify.language import tree as t
from lzproofs.verify.language.printing import ATOM, IF, SUM, precedence, to_text
from lzproofs.verify.language.tree import Expr, Formula, N, Node
from lzproofs.verify.language.typed import forms

MOMENTS = {"E": 1, "Var": 1, "Pr": 1, "Cov": 2}  # the arguments before the bar
MARKS = ("among", "real", "independent", "iid", "follows", "surely")  # predicates with no row


@dataclass(frozen=True, eq=False)
class Ranged(Formula):
    """A `for` or a `for some`, with its variables' types apart from its other conditions."""

    some: bool
    types: tuple[Formula, ...]
    conditions: tuple[Formula, ...]
    body: Formula


def typing(node: Node) -> tuple[Expr, str, tuple[Expr, ...]] | None:
    """The parts of `x: psd(d)`."""
    match node:
        case t.Compare("==", t.Apply(word, (member, *sizes))) if word[0] == ":":
            return member, word[1:], tuple(sizes)
    return None


def is_declaration(node: Node) -> bool:
    return bool(typing(node.body if isinstance(node, t.ForAll) else node))


def predicate(node: Node) -> t.Apply | None:
    match node:
        case t.Compare("==", t.Apply(head) as call, t.Num(1)):
            named = head in forms.heads() and forms.is_predicate(head)
            return call if named or head in MARKS else None
    return None


def ranged(
    variables: tuple[t.Variable, ...], given: Formula, body: Formula, some: bool = False
) -> Ranged:
    conditions, types = list(t.conjuncts(given)), []
    for each in variables:
        x = t.Var(each.name)
        own = [y for y in conditions if (typing(y) or [0])[0] == x]
        whole = [y for y in conditions if y == t.compare(x, "==", t.op("floor", x))]
        types.append(
            own[0] if own else forms.holds(":int" if each.integer or whole else ":real", x)
        )
        conditions = [y for y in conditions if y not in (*own, *whole)]
    return Ranged(some, tuple(types), tuple(conditions), body)


def prepared(node: N, outermost: bool = True) -> N:
    """With `Ranged` for each quantifier that has a type or says `some`, and no bare markers."""
    found: Node | None = None
    match node:
        case t.Apply("number" | "raised T", (operand,)):
            return cast(N, prepared(operand, False))
        case t.Not(t.ForAll(variables, t.Implies(given, t.Not(body)))):
            found = ranged(variables, given, body, some=True)
        case t.Not(t.ForAll(variables, t.Not(body))):
            found = ranged(variables, t.TRUE, body, some=True)
        case t.ForAll(variables, t.Implies(given, body)) if any(map(typing, t.conjuncts(given))):
            found = ranged(variables, given, body)
    result = t.rebuild(found or node, lambda part: prepared(part, False))
    return cast(N, t.Call("", (cast(Expr, result),)) if found and not outermost else result)


def indexed(node: Expr) -> tuple[Expr, list[Expr]]:
    """The array and the indices of `A[i, j]`."""
    if not (isinstance(node, t.Apply) and node.name == "entry"):
        return node, []
    array, indices = indexed(node.args[0])
    return array, [*indices, node.args[1]]


def event(node: Expr) -> Node:
    """The formula whose indicator this is, if it is one."""
    match node:
        case t.If(condition, t.Num(1), t.Num(0)):
            return condition
    return node


def typed_text(node: Node) -> str:
    return to_text(prepared(node), _special)


def _special(node: Node) -> str | None:
    def at(level: int, part: Node) -> str:
        return f"({text(part)})" if precedence(part) < level else text(part)

    def text(*parts: Node) -> str:
        return ", ".join(to_text(each, _special) for each in parts)

    if parts := typing(node):
        return f"{text(parts[0])}: {type_text(parts[1], parts[2])}"
    match predicate(node) or node:
        case t.Apply("entry") as item:
            array, indices = indexed(item)
            return f"{at(ATOM, array)}[{text(*indices)}]"
        case t.Apply("list", args):
            return f"[{text(*args)}]"
        case t.Apply("among", (member, *choices)):
            return f"{at(SUM, member)} in {{{text(*choices)}}}"
        case t.Apply("real", (member,)):
            return f"{at(SUM, member)} in real"
        case t.Apply("event" | "terms", (part,)):
            return text(event(part))
        case t.Apply("follows", (member, law)):
            return f"{text(member)} ~ {text(law)}"
        case t.Apply("surely", (indicator,)):
            return f"surely({text(event(indicator))})"
        case t.Apply(name, args) if name in MOMENTS:
            first = text(event(args[0])) if name == "Pr" else text(*args[: MOMENTS[name]])
            given = text(*map(event, args[MOMENTS[name] :]))
            return f"{name}[{first}{given and ' | '}{given}]"
        case t.Apply(name, args):
            return f"{name}({text(*args)})"
        case t.Binder("sup" | "inf" as kind, body, index, _, condition):
            own = ranged((t.Variable(index),), condition, t.TRUE)
            return f"{kind}({text(body)} for {text(*own.types, *own.conditions)})"
        case t.Binder("diff", body, index, (point,)):
            place = "" if point == t.Var(index) else f" at {text(point)}"
            return f"diff({text(body)}, {index}{place})"
        case t.Binder(kind, body, index, args, condition):
            through = ": int" * (kind == "lim" and condition != t.TRUE)
            return f"{kind}({text(body)}, {index}{through}, {text(*args)})"
        case t.Order("lesssim", left, right):
            return f"{at(SUM, left)} <~ {at(SUM, right)}"
        case t.Order("softly", left, right):
            return f"{at(SUM, left)} = Õ({text(right)})"
        case Ranged(some, types, conditions, body):
            return f"{at(IF, body)} for {'some ' * some}{text(*types, *conditions)}"
    return None


def type_text(word: str, sizes: tuple[Expr, ...]) -> str:
    return f"{word}({', '.join(map(typed_text, sizes))})" if sizes else word
