"""Bound variables: keeping them apart from other names, and making their ranges whole."""

import re
from collections.abc import Mapping, Set
from functools import partial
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
        binds = isinstance(node, t.Big | t.Binder) and (last or not position)
        check_reach([*bound, getattr(node, "index", "")] if binds else bound, child, functions)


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
    if isinstance(node, t.Big | t.Binder):
        index = t.fresh_name(node.index, {*taken, *t.free_variables(node)})
        changes = (partial(apart, taken=each) for each in (taken | {index}, taken))
        result = t.rebound(t.with_index(node, index), index, *changes)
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
    match node:
        case t.Big(kind, body, index, low, high):
            low = rounded("ceil", low, integers)
            high = high if high == t.INFINITY else rounded("floor", high, integers)
            body = with_whole_ranges(body, integers | {index})
            return cast(N, t.Big(kind, body, index, low, high))
        case t.Binder():
            from lzproofs.verify.language.typed.context import with_whole_ends

            return cast(N, with_whole_ends(node, integers))
        case t.ForAll(variables):
            integers = integers | {each.name for each in variables if each.integer}
        case t.Const("oo"):
            raise InputError("oo may only end a range or an interval, or follow '->'")
    return t.rebuild(node, lambda child: with_whole_ranges(child, integers))


def rounded(rounding: str, term: Expr, integers: Set[str]) -> Expr:
    term = with_whole_ranges(term, integers)
    return term if t.is_integer(term, integers) else t.op(rounding, term)
