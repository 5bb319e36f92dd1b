"""What the index of a sum, a vector or a maximum ranges over, and the steps that follow from it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from lzproofs.verify.kernel.functions import FUNCTIONS, ONE, whole
from lzproofs.verify.kernel.terms import defined, for_all, has_value, implies, memoized
from lzproofs.verify.kernel.theorems import Refused, Sequent, require, step
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare

Finite = t.Big | t.Binder


@dataclass(frozen=True)
class Place:
    """Where a subterm stands: beneath these bound variables, where these formulas are true."""

    variables: tuple[t.Variable, ...] = ()
    given: tuple[Formula, ...] = ()

    def within(self, given: list[Formula], *variables: t.Variable) -> "Place":
        return Place(self.variables + variables, (*self.given, *given))

    def closed(self, formula: Formula) -> Formula:
        return for_all(self.variables, implies(self.given, formula))

    def sort(self, formula: Formula) -> Formula:
        """No weaker than `closed`. Most sizes do not depend on the place."""
        bound = {each.name for each in self.variables}
        return formula if bound.isdisjoint(t.free_variables(formula)) else self.closed(formula)

    def alone(self, formula: Formula) -> Formula:
        """No weaker than `sort`: it must hold even where the range of another index is empty."""
        others = {each.name for each in self.variables} - t.free_variables(formula)
        variables = tuple(each for each in self.variables if each.name not in others)
        given = tuple(each for each in self.given if others.isdisjoint(t.free_variables(each)))
        return Place(variables, given).sort(formula)


def between(index: Expr, low: Expr, high: Expr) -> list[Formula]:
    return [compare(low, "<=", index), compare(index, "<=", high)]


def extent_of(node: t.Node, index: Expr) -> tuple[list[Formula], bool, list[Formula]] | None:
    """For a finite range: what its ends must meet, whether the index is whole, and its bounds."""
    match node:
        case t.Big(low=low, high=high) if high != t.INFINITY:
            return [whole(low), whole(high)], True, between(index, low, high)
        case t.Binder("vec", args=(n,), condition=t.TRUE):
            return [whole(n), compare(ONE, "<=", n)], True, between(index, ONE, n)
        case t.Binder("max", args=(low, high), condition=t.TRUE):
            ends = [whole(low), whole(high), compare(low, "<=", high)]
            return ends, True, between(index, low, high)
        case t.Binder("choice", args=(n, m), condition=t.TRUE):
            k = t.Var(t.fresh_name("k", t.free_variables(index + n + m)))
            entry = t.Apply("entry", (index, k))
            valid = implies(between(k, ONE, n), t.all_of([whole(entry), *between(entry, ONE, m)]))
            padded = compare(index, "==", t.Binder("vec", entry, k.name, (n,), t.TRUE))
            ends = [whole(n), whole(m), compare(ONE, "<=", n), compare(ONE, "<=", m)]
            return ends, False, [for_all([t.Variable(k.name, True)], valid), padded]
    return None


def conditions(node: t.Node, place: Place) -> Iterator[Formula]:
    """Together they make the node defined at the place. No finite range is left in them whole."""
    if isinstance(node, Finite):
        taken = t.free_variables(t.And((has_value(node), *place.given)))
        index = t.Var(t.fresh_name(node.index, taken | {each.name for each in place.variables}))
        if found := extent_of(node, index):
            yield from (place.sort(each) for each in found[0] if each != whole(ONE))
            inner = place.within(found[2], t.Variable(index.name, found[1]))
            yield from conditions(t.with_index(node, index.name).body, inner)
            return
    match node:
        case t.If(condition, then, otherwise):
            yield from conditions(condition, place)
            yield from conditions(then, place.within([condition]))
            yield from conditions(otherwise, place.within([t.Not(condition)]))
        case t.Op() | t.Apply() | t.Compare() | t.And() | t.Or() | t.Not():
            for child in t.children(node):
                yield from conditions(child, place)
            if isinstance(node, t.Op):
                yield from map(place.closed, FUNCTIONS[node.name].domain(*node.args))
        case _:
            yield from map(place.closed, t.conjuncts(defined(node)))


@memoized
def sufficient(node: t.Node) -> tuple[Formula, ...]:
    return tuple(dict.fromkeys(conditions(node, Place())))


@step
def exists_if(node: t.Node) -> Sequent:
    """A finite sum, vector or maximum has a value if its ends are right and its terms do."""
    return [], implies(sufficient(node), defined(node))


@step
def extensional(node: Expr, body: Expr) -> Sequent:
    """Over a finite range, equal terms give equal results. `body` has the node's own index."""
    if not (isinstance(node, Finite) and (found := extent_of(node, t.Var(node.index)))):
        raise Refused("it has no finite range")
    require(node.index not in t.free_variables(node), "its index is also free")
    inner = Place().within(found[2], t.Variable(node.index, found[1]))
    other = replace(node, body=body)
    same = inner.closed(compare(node.body, "==", body))
    return [], implies([*found[0], same], compare(node, "==", other))


def maximiser(node: t.Binder) -> Expr:
    """The least point at which a maximum is attained, in the lexicographic order for arrays."""
    return t.Binder(f"arg-{node.kind}", node.body, node.index, node.args, node.condition)


@step
def maximum(node: t.Binder) -> Sequent:
    """A maximum is attained in its range, and is at least every term."""
    index, best = t.Var(t.fresh_name(node.index, t.free_variables(node))), maximiser(node)
    found, there = extent_of(node, index), extent_of(node, best)
    if not (found and there and node.kind in ("max", "choice")):
        raise Refused("it is not a maximum")
    at, attained = (t.substitute(node.body, {node.index: each}) for each in (index, best))
    bound = (
        Place().within(found[2], t.Variable(index.name, found[1])).closed(compare(at, "<=", node))
    )
    sort = whole(best) if found[1] else has_value(best)
    facts = t.all_of([bound, sort, *there[2], compare(node, "==", attained)])
    return [], t.Implies(has_value(node), facts)
