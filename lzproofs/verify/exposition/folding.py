"""Putting back the definitions that the parser wrote out."""

from collections.abc import Mapping
from functools import cache
from typing import cast

from lzproofs.verify.kernel.terms import Lambda
from lzproofs.verify.kernel.theorems import extent
from lzproofs.verify.language import Statement, to_text
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.conventions import closed
from lzproofs.verify.language.declarations import derived_functions
from lzproofs.verify.language.definitions import write_out
from lzproofs.verify.language.tree import Expr, N, Node

DISTINCTIVE = 5
"""A smaller body, such as `n + 1`, is common, so it is folded only into a call that was typed."""


class Folder:
    """Replaces each instance of a definition's body by a call, the largest first."""

    def __init__(self, statement: Statement) -> None:
        written = (statement.written or t.TRUE, *statement.written_hypotheses)
        bodies = (body for _, body in statement.written_definitions)
        self.typed = {
            part for each in (*written, *bodies) for part in t.walk(each) if type(part) is t.Call
        }
        self.added = {
            own.name: tuple(map(t.Var, full.parameters[len(own.parameters) :]))
            for own, full in zip(statement.definitions, closed(statement).definitions, strict=True)
        }
        used = {call.name for call in self.typed} - self.added.keys()
        functions = {name: each for name, each in derived_functions().items() if name in used}
        for call, body in statement.written_definitions:
            if call.name not in self.added:
                functions[call.name] = tuple(map(to_text, call.args)), write_out(body, functions)
        found = [Lambda(name, *each) for name, each in functions.items() if name in used]
        self.functions = sorted(
            (each for each in found if extent(each.body)[0] > 1), key=lambda f: -extent(f.body)[0]
        )
        self._fold = cache(self._folded)

    def __call__(self, node: N) -> N:
        return cast(N, self._fold(self._as_called(node), frozenset()))

    def _as_called(self, node: N) -> N:
        """Without the arguments that the kernel adds to a recursive function."""
        node = t.rebuild(node, self._as_called)
        added = self.added.get(node.name) if isinstance(node, t.Call) else None
        if isinstance(node, t.Call) and added and node.args[-len(added) :] == added:
            return cast(N, t.Call(node.name, node.args[: -len(added)]))
        return node

    def _folded(self, node: Node, bound: frozenset[str]) -> Node:
        for function in self.functions:
            if (
                function.free.isdisjoint(bound)
                and (arguments := _arguments(function, node)) is not None
            ):
                call = t.Call(
                    function.name, tuple(cast(Expr, self._fold(x, bound)) for x in arguments)
                )
                if call in self.typed or extent(function.body)[0] >= DISTINCTIVE:
                    return call
        if isinstance(node, t.Big):
            bound |= {node.index}
        elif isinstance(node, t.ForAll):
            bound |= {each.name for each in node.variables}
        return t.rebuild(node, lambda child: self._fold(child, bound))


def _arguments(function: Lambda, node: Node) -> list[Expr] | None:
    """The arguments at which the function's body is the node, up to the names of indices."""
    values: dict[str, Expr] = {}

    def matches(pattern: Node, part: Node, indices: Mapping[str, str]) -> bool:
        match pattern, part:
            case t.Var(name), _ if name in indices:
                return part == t.Var(indices[name])
            case t.Var(name), Expr() if name in function.parameters:
                outside = t.free_variables(part).isdisjoint(indices.values())
                return outside and values.setdefault(name, part) == part
            case t.Var(name), _:
                return pattern == part and name not in indices.values()
            case t.Big(kind, body, index, low, high), t.Big() if kind == part.kind:
                ends = matches(low, part.low, indices) and matches(high, part.high, indices)
                return ends and matches(body, part.body, {**indices, index: part.index})
        if type(pattern) is not type(part) or _shape(pattern) != _shape(part):
            return False
        pairs = zip(t.children(pattern), t.children(part), strict=True)
        return all(matches(*pair, indices) for pair in pairs)

    if matches(function.body, node, {}) and len(values) == len(function.parameters):
        return [values[name] for name in function.parameters]
    return None


def _shape(node: Node) -> Node:
    return t.rebuild(node, lambda _: t.UNDEFINED)
