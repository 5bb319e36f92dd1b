"""The parts of a formula, each with the binders and the tests that lead to it."""

from collections.abc import Container, Iterable, Iterator, Set
from dataclasses import dataclass

from lzproofs.verify.language import Definition
from lzproofs.verify.language import tree as t


@dataclass(frozen=True)
class Surroundings:
    """The variables that are bound around a part of a formula, and the tests that lead to it."""

    variables: tuple[t.Variable, ...] = ()
    guards: tuple[t.Formula, ...] = ()


Layers = tuple[Surroundings, ...]  # outermost first


def parts(
    node: t.Node,
    integers: Set[str],
    taken: Set[str] = frozenset(),
    skipped: Container[t.Node] = (),
    around: Layers = (),
) -> Iterator[tuple[t.Expr, Layers, Set[str]]]:
    """Each expression, innermost first, with what surrounds it and the names that are whole there.

    Bound variables get names that are not `taken`. Nothing is `skipped` beneath a binder.
    """
    if node in skipped:
        return
    outside: Iterable[t.Node] = t.children(node)
    inside: list[tuple[t.Node, Surroundings]] = []
    match node:
        case t.If(condition, then, otherwise):
            outside, branches = [condition], ((then, condition), (otherwise, t.negate(condition)))
            inside = [(branch, Surroundings(guards=(guard,))) for branch, guard in branches]
        case t.Implies(premise, conclusion):
            outside, inside = [premise], [(conclusion, Surroundings(guards=(premise,)))]
        case t.ForAll(variables, formula):
            bound: list[t.Variable] = []
            for each in variables:
                others = {v.name for v in (*bound, *variables) if v is not each}
                name = t.fresh_name(each.name, {*taken, *t.free_variables(node), *others})
                formula = t.substitute(formula, {each.name: t.Var(name)})
                bound.append(t.Variable(name, each.integer))
            outside, inside = [], [(formula, Surroundings(tuple(bound)))]
        case t.Big(_, body, index, low, high):
            name = t.fresh_name(index, taken | t.free_variables(node))
            layer = Surroundings((t.Variable(name, True),), tuple(in_range(name, low, high)))
            outside, inside = [low, high], [(t.substitute(body, {index: t.Var(name)}), layer)]
    for child in outside:
        yield from parts(child, integers, taken, skipped, around)
    for child, layer in inside:
        names = {each.name for each in layer.variables}
        inner = (integers - names) | {each.name for each in layer.variables if each.integer}
        yield from parts(child, inner, taken | names, () if names else skipped, (*around, layer))
    if isinstance(node, t.Expr):
        yield node, around, integers


def in_range(index: str, low: t.Expr, high: t.Expr) -> list[t.Formula]:
    above = t.compare(t.Var(index), ">=", low)
    return [above] if high == t.INFINITY else [above, t.compare(t.Var(index), "<=", high)]


def whole_parameters(
    definitions: Iterable[Definition], uses: t.Formula, integers: Set[str]
) -> dict[str, set[str]]:
    """For each function, those to which every call, its own included, passes a whole number."""
    table = {each.name: each for each in definitions}
    found = {name: set(each.parameters) for name, each in table.items()}
    changed = bool(found)
    while changed:
        changed = False
        for node, own in ((uses, set[str]()), *((table[f].body, found[f]) for f in table)):
            for call, _, names in parts(node, integers | own):
                if isinstance(call, t.Call) and call.name in table:
                    for p, x in zip(table[call.name].parameters, call.args, strict=True):
                        if p in found[call.name] and not t.is_integer(x, names):
                            found[call.name].remove(p)
                            changed = True
    return found
