"""What a statement means, and so which theorems each verdict needs.

A point is *admitted* unless some hypothesis is defined and false there. One that has a series of an
unknown sequence must be defined and true.

    proved     at each admitted point, all is defined and the claim holds; and some point meets
               the hypotheses
    refuted    some point meets the hypotheses, and the claim is defined and false there
    ill-posed  something is undefined at an admitted point; or no point meets the hypotheses

"Some point" includes the unknown sequences, which a certificate gives by definitions.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from importlib import import_module
from typing import cast

from lzproofs.verify.kernel.functions import whole
from lzproofs.verify.kernel.growth import eventually
from lzproofs.verify.kernel.terms import (
    Lambda,
    defined,
    exists,
    for_all,
    has_value,
    implies,
    standard,
)
from lzproofs.verify.kernel.theorems import Theorem, require
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.conventions import has_unknown_series, settled
from lzproofs.verify.language.statement import Definition, Limit, Sequence, Statement
from lzproofs.verify.language.tree import Formula, compare, op

NEEDS = {
    "proved": [{"holds", "inhabited"}],
    "refuted": [{"fails"}],
    "ill-posed": [{"undefined"}, {"vacuous"}],
}
UNIVERSAL = ("holds", "vacuous")


@dataclass(frozen=True)
class Meaning:
    """A statement as formulas of the kernel's logic. `claim` counts only where `posed` is true."""

    variables: tuple[t.Variable, ...]
    hypotheses: tuple[Formula, ...]
    posed: Formula
    claim: Formula
    reached: Formula  # that the hypotheses can be met however near the limit
    recursions: tuple[Definition, ...]
    sequences: tuple[Sequence, ...]

    @property
    def definitions(self) -> tuple[Lambda, ...]:
        return tuple(Lambda(each.name, each.parameters, each.body) for each in self.recursions)

    def admission(self, hypothesis: Formula) -> Formula:
        if has_unknown_series(hypothesis, [each.name for each in self.sequences]):
            return t.And((defined(hypothesis), hypothesis))
        return implies([defined(hypothesis)], hypothesis)

    def obligation(self, name: str) -> Formula:
        admitted = t.all_of(map(self.admission, self.hypotheses))
        sound = t.all_of([*map(defined, self.hypotheses), self.posed])
        met = t.all_of([*map(defined, self.hypotheses), *self.hypotheses, self.reached])
        body = {
            "holds": implies([admitted], t.all_of([sound, self.reached, self.claim])),
            "vacuous": t.Not(met),
            "inhabited": met,
            "fails": t.all_of([met, self.posed, t.Not(self.claim)]),
            "undefined": t.all_of([admitted, t.Not(sound)]),
        }[name]
        if name in UNIVERSAL:
            return for_all(self.variables, body)
        return t.all_of([*map(is_sequence, self.sequences), exists(self.variables, body)])


def confirm(
    statement: Statement, verdict: str, theorems: dict[str, Theorem], witnesses: Iterable[Lambda]
) -> None:
    """Raises `Refused` unless the theorems give the statement this verdict."""
    require(set(theorems) in NEEDS.get(verdict, []), "the theorems are not those of this verdict")
    meant = meaning(statement, witnesses := list(witnesses))
    # Any definitions of distinct names can be met, by their least fixed point.
    names = [each.name for each in (*meant.definitions, *witnesses)]
    require(len(set(names)) == len(names), "a function is defined twice")
    for name, theorem in theorems.items():
        allowed = [each.equation() for each in meant.definitions]
        if name in UNIVERSAL:
            allowed += map(is_sequence, meant.sequences)
        else:
            allowed += [each.equation() for each in witnesses]
        require(theorem.assumptions <= set(allowed), "a theorem rests on an assumption")
        same = standard(theorem.conclusion) == standard(meant.obligation(name))
        require(same, "the proof is of another statement")


def is_sequence(sequence: Sequence) -> Formula:
    """That it has a value, of its sort, just where its indices are integers."""
    indices = tuple(t.Var(f"i{position}") for position in range(sequence.arity))
    term = t.Call(sequence.name, indices)
    integral = t.all_of(map(whole, indices[: sequence.arity - sequence.reals]))
    value = whole(term) if sequence.integer else has_value(term)
    both = t.And((t.Implies(integral, value), t.Implies(has_value(term), integral)))
    return for_all((t.Variable(each.name) for each in indices), both)


def meaning(statement: Statement, witnesses: Iterable[Lambda] = ()) -> Meaning:
    statement = settled(statement)
    claim, limit = statement.claim, statement.limit
    posed = t.TRUE if limit else defined(claim)
    functions = statement.definitions, statement.sequences
    meant = Meaning(statement.variables, statement.hypotheses, posed, claim, t.TRUE, *functions)
    if any(getattr(each, "kind", "") in ("lesssim", "softly") for each in t.walk(claim)):
        orders = import_module("lzproofs.verify.theories.orders")
        return orders.uniform(meant, statement, witnesses)
    return _in_the_limit(meant, limit) if limit else meant


def _in_the_limit(meant: Meaning, limit: Limit) -> Meaning:
    """The other variables are fixed. All need hold, and be defined, only near the limit."""
    name = limit.variable
    require(name not in t.free_variables(limit.target), "the target moves with the variable")
    integer = t.Variable(name, True) in meant.variables
    moving = [each for each in meant.hypotheses if name in t.free_variables(each)]

    def finally_(formula: Formula) -> Formula:
        return near(limit, integer, formula)

    def with_orders(node: t.Node) -> t.Node:
        if not isinstance(node, t.Order):
            return t.rebuild(node, with_orders) if isinstance(node, Formula) else node
        upper, lower = (node.left, node.right), (node.right, node.left)
        pairs = {"O": [upper], "o": [upper], "Theta": [upper, lower]}.get(node.kind, [lower])
        return t.all_of(dominated(*pair, node.kind in ("o", "omega")) for pair in pairs)

    def dominated(small: t.Expr, large: t.Expr, strictly: bool) -> Formula:
        taken = t.free_variables(t.And((compare(small, "<", large), *moving)))
        c = t.Var(t.fresh_name("C", taken | t.free_variables(limit.target) | {name}))
        bound = finally_(implies(moving, compare(op("abs", small), "<=", c * op("abs", large))))
        if strictly:
            return for_all([t.Variable(c.name)], t.Implies(compare(c, ">", 0), bound))
        return exists([t.Variable(c.name)], bound)

    admitted = [implies([defined(each)], each) for each in moving]
    target = t.TRUE if limit.target in (t.INFINITY, -t.INFINITY) else defined(limit.target)
    posed = finally_(implies(admitted, defined(t.And((*moving, meant.claim)))))
    return replace(
        meant,
        variables=tuple(each for each in meant.variables if each.name != name),
        hypotheses=tuple(each for each in meant.hypotheses if each not in moving),
        posed=t.all_of([target, posed]),
        claim=finally_(implies(moving, cast(Formula, with_orders(meant.claim)))),
        reached=t.Not(finally_(t.Not(t.all_of(moving)))),
    )


def near(limit: Limit, integer: bool, formula: Formula) -> Formula:
    """That the formula is true wherever the variable is near enough to its target."""
    name, x = limit.variable, t.Var(limit.variable)
    if limit.target in (t.INFINITY, -t.INFINITY):
        turned = formula if limit.target == t.INFINITY else t.substitute(formula, {name: -x})
        return eventually(name, turned, integer)
    if integer:  # No integer is near a finite target without being at it.
        return t.TRUE
    paths = {1: limit.target + 1 / x, -1: limit.target - 1 / x}
    sides = [limit.side] if limit.side else [1, -1]
    return t.all_of(eventually(name, t.substitute(formula, {name: paths[s]})) for s in sides)
