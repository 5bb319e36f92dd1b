"""Bound variables: keeping them apart from other names, and making their ranges whole."""

import re
from collections.abc import Mapping, Set
from typing import cast

from lzproofs.errors import InputError
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.definitions import Function, called
from lzproofs.verify.language.tree import Expr, N, Node


def check_reach(bound: list[str], node: Node, functions: Mapping[str, Function]) -> None:
    """Refuse a name that seems to vary with a bound variable and doesn't: `a_i` in a sum over i."""
    if isinstance(node, t.Var | t.Call):
        seeming = _used(node.name, functions)
        if isinstance(node, t.Var):
            subscript = "" if node.name in bound else node.name.partition("_")[2]
            letters = subscript if set(subscript) <= set(bound) else ""  # a_ij, but not R_max
            seeming = frozenset([*re.findall(r"\w+'*", subscript), *letters])
        for index in sorted(seeming.intersection(bound)):
            advice = f"make it a function or a sequence of {index}, or rename this {index}"
            raise InputError(f"ambiguous: {node.name} does not vary with {index} here, so {advice}")
    if isinstance(node, t.ForAll):
        bound = [*bound, *(each.name for each in node.variables)]
    for position, child in enumerate(t.children(node)):
        last = isinstance(node, t.Binder) and child is node.condition
        inner = (
            [node.index] if isinstance(node, t.Big | t.Binder) and (last or not position) else []
        )
        check_reach(bound + inner, child, functions)


def _used(name: str, functions: Mapping[str, Function]) -> frozenset[str]:
    """The variables that a definition uses, itself or through another."""
    names, used = [name], frozenset[str]()
    for each in names:
        parameters, body = functions.get(each, ((), t.E))
        used |= t.free_variables(body) - set(parameters)
        names += called(body) - set(names)
    return used


def apart(node: N, taken: Set[str]) -> N:
    """Rename bound variables that hide others, so that no definition's variable is captured."""
    result: Node = node
    if isinstance(node, t.Big):
        index = t.fresh_name(node.index, {*taken, *t.free_variables(node)})
        body = apart(t.substitute(node.body, {node.index: t.Var(index)}), taken | {index})
        result = t.Big(node.kind, body, index, apart(node.low, taken), apart(node.high, taken))
    elif isinstance(node, t.Binder):
        own = t.with_index(
            node, index := t.fresh_name(node.index, {*taken, *t.free_variables(node)})
        )
        body, condition = apart(own.body, taken | {index}), apart(own.condition, taken | {index})
        result = t.Binder(
            own.kind, body, index, tuple(apart(x, taken) for x in own.args), condition
        )
    elif isinstance(node, t.ForAll):
        renamed: dict[str, t.Variable] = {}
        for each in node.variables:
            others = {other.name for other in (*node.variables, *renamed.values()) if other != each}
            renamed[each.name] = t.Variable(t.fresh_name(each.name, taken | others), each.integer)
        formula = t.substitute(node.body, {old: t.Var(new.name) for old, new in renamed.items()})
        names = {each.name for each in renamed.values()}
        result = t.ForAll(tuple(renamed.values()), apart(formula, taken | names))
    else:
        result = t.rebuild(node, lambda child: apart(child, taken))
    return cast(N, result)


def with_whole_ranges(node: N, integers: Set[str]) -> N:
    """With the ends of each range of integers rounded inwards. Only an end may be infinite."""

    def end(rounding: str, term: Expr) -> Expr:
        term = with_whole_ranges(term, integers)
        return term if not rounding or t.is_integer(term, integers) else t.op(rounding, term)

    match node:
        case t.Big(kind, body, index, low, high):
            low, high = end("ceil", low), high if high == t.INFINITY else end("floor", high)
            return cast(
                N, t.Big(kind, with_whole_ranges(body, integers | {index}), index, low, high)
            )
        case t.Binder(kind, body, index, args, condition):
            if kind == "max":
                args = end("ceil", args[0]), end("floor", args[1])
            elif args:
                endless = kind in ("integral", "lim") and args[-1] == t.INFINITY
                args = *(end("", x) for x in args[:-1]), args[-1] if endless else end("", args[-1])
            whole = t.compare(t.Var(index), "==", t.op("floor", t.Var(index)))
            counting = kind in t.COUNTING or whole in t.conjuncts(condition)
            inner = integers | {index} if counting else integers - {index}
            body, condition = with_whole_ranges(body, inner), with_whole_ranges(condition, inner)
            return cast(N, t.Binder(kind, body, index, args, condition))
        case t.ForAll(variables):
            integers = integers | {each.name for each in variables if each.integer}
        case t.Const("oo"):
            raise InputError("oo may only end a range or an interval, or follow '->'")
    return t.rebuild(node, lambda child: with_whole_ranges(child, integers))
