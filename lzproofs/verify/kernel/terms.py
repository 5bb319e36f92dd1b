"""Where terms are defined, and the handling of bound variables and function symbols."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import cast

from lzproofs.verify.kernel.functions import FUNCTIONS
from lzproofs.verify.kernel.theorems import require
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, N, Node

memoized = lru_cache(maxsize=1 << 15)
INDICES = "ijklrsuvw"


@dataclass(frozen=True)
class Lambda:
    """The function `name(parameters) = body`."""

    name: str
    parameters: tuple[str, ...]
    body: Expr

    def __post_init__(self) -> None:
        require(self.body != t.INFINITY, "oo may only end a range")

    @property
    def free(self) -> frozenset[str]:
        return t.free_variables(self.body) - set(self.parameters)

    def __call__(self, *arguments: Expr) -> Expr:
        counts = {len(arguments), len(self.parameters), len(set(self.parameters))}
        require(len(counts) == 1, f"{self.name} has another number of arguments")
        return t.substitute(self.body, dict(zip(self.parameters, arguments, strict=True)))

    def equation(self) -> Formula:
        """That the function symbol is this function, and is undefined where the body is."""
        call = t.Call(self.name, tuple(map(t.Var, self.parameters)))
        require(not self.free, f"the definition of {self.name} has a free variable")
        for each in (x for x in t.walk(self.body) if isinstance(x, t.Binder)):
            asking = each if each.kind in ("finite", "splits", "lim") else each.condition
            calls = any(isinstance(x, t.Call) for x in t.walk(asking))
            require(not calls, "a definition asks whether a function has a value")
        either = t.Or((has_value(call), defined(self.body)))
        same = t.Implies(either, t.compare(call, "==", self(*call.args)))
        return for_all(map(t.Variable, self.parameters), same)


def has_value(term: Expr) -> Formula:
    return t.compare(term, "==", term)


def implies(premises: Iterable[Formula], conclusion: Formula) -> Formula:
    premise = t.all_of(premises)
    return conclusion if premise == t.TRUE else t.Implies(premise, conclusion)


def for_all(variables: Iterable[t.Variable], body: Formula) -> Formula:
    return t.ForAll(bound, body) if (bound := tuple(variables)) and body != t.TRUE else body


def exists(variables: Iterable[t.Variable], body: Formula) -> Formula:
    return t.Not(t.ForAll(bound, t.Not(body))) if (bound := tuple(variables)) else body


@memoized
def defined(node: Node) -> Formula:
    """The formula that is true just where the node is defined. Only `if` and `implies` guard."""
    return t.all_of(dict.fromkeys(t.conjuncts(t.And(tuple(_conditions(node))))))


def _conditions(node: Node) -> Iterator[Formula]:
    def when(guard: Formula, part: Node) -> list[Formula]:
        return [] if defined(part) == t.TRUE else [t.Implies(guard, defined(part))]

    match node:
        case t.Const(name):
            yield t.TRUE if name in ("pi", "E") else t.FALSE
        case t.Big() | t.Call() | t.Binder():
            yield has_value(node)  # The axioms and the definitions say where that is.
        case t.If(condition, then, otherwise):
            yield defined(condition)
            yield from (*when(condition, then), *when(t.Not(condition), otherwise))
        case t.Implies(premise, conclusion):
            yield from (defined(premise), *when(premise, conclusion))
        case t.ForAll(variables, body):
            yield for_all(variables, defined(body))
        case t.Op("/", (top, t.Num(divisor))) if divisor:
            yield defined(top)
        case _:
            yield from map(defined, t.children(node))
            if isinstance(node, t.Op):
                yield from FUNCTIONS[node.name].domain(*node.args)


@memoized
def _height(node: Node) -> int:
    binds = isinstance(node, t.Big | t.Binder | t.ForAll)
    return max(map(_height, t.children(node)), default=0) + binds


def with_standard_index(big: t.Ranging) -> t.Ranging:
    """With an index whose name depends on the sum alone."""
    free = t.free_variables(big)
    letter = next((each for each in INDICES[_height(big.body) :] if each not in free), "i")
    return t.with_index(big, t.fresh_name(letter, free))


def ends(big: t.Big) -> tuple[Expr, Expr]:
    return big.low, big.high


@memoized
def standard(node: N) -> N:
    """One tree for all those that differ only in the names of their bound variables."""
    result: Node = node
    if not _height(node):
        return node
    if isinstance(node, t.Big | t.Binder):
        result = with_standard_index(cast(t.Big, node))
    elif isinstance(node, t.ForAll):
        letters = (f"x{_height(node)}_{position}" for position in range(len(node.variables)))
        result = _renamed(node, [t.fresh_name(each, t.free_variables(node)) for each in letters])
    return cast(N, t.rebuild(result, standard))


def _renamed(formula: t.ForAll, names: list[str]) -> t.ForAll:
    pairs = list(zip(formula.variables, names, strict=True))
    body = t.substitute(formula.body, {old.name: t.Var(new) for old, new in pairs})
    return t.ForAll(tuple(t.Variable(new, old.integer) for old, new in pairs), body)


def _strict_parts(term: Expr) -> set[Expr]:
    """The term has no value unless each of these has one."""
    return {term}.union(*map(_strict_parts, getattr(term, "args", ())))


def instantiate(node: N, values: Mapping[str, Expr], functions: Iterable[Lambda]) -> N:
    """Replace free variables and function symbols, all at once, and without capture."""
    table = {each.name: each for each in functions}
    incoming = frozenset(values).union(
        *map(t.free_variables, values.values()), *(each.free for each in table.values())
    )

    def visit(part: Node) -> Node:
        match part:
            case t.Var(name):
                return values.get(name, part)
            case t.Call(name, args) if name in table:
                # A call is undefined if an argument is, but a body that ignores it would not be.
                for each, parameter in zip(args, table[name].parameters, strict=True):
                    needed = t.Var(parameter) in _strict_parts(table[name].body)
                    require(needed or defined(each) == t.TRUE, "an argument is partial")
                return table[name](*(cast(Expr, visit(each)) for each in args))
            case t.Big(index=index) | t.Binder(index=index):
                part = t.with_index(part, t.fresh_name(index, incoming | t.free_variables(part)))
            case t.ForAll(variables):
                names: list[str] = []
                for bound in variables:
                    taken = incoming.union(t.free_variables(part), names)
                    names.append(t.fresh_name(bound.name, taken))
                part = _renamed(part, names)
        return t.rebuild(part, visit)

    return cast(N, visit(node)) if table else t.substitute(node, values)
