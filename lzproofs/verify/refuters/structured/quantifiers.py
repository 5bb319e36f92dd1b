"""The ranges of quantifiers over the integers."""

from collections.abc import Container

from lzproofs.verify.language import tree as t
from lzproofs.verify.theories.computing import ends_of


def premises(node: t.ForAll) -> tuple[list[t.Formula], t.Formula]:
    """What bounds a quantifier's variables, and what it says within those bounds."""
    bounds, body = list[t.Formula](), node.body
    while isinstance(body, t.Implies):
        bounds, body = [*bounds, *t.conjuncts(body.premise)], body.conclusion
    return bounds, body


def endless(formula: t.Node) -> list[str]:
    """The variables of its outer quantifier that lack a bound on some side."""
    if not isinstance(formula, t.ForAll):
        return []
    names, bounds = {each.name for each in formula.variables}, premises(formula)[0]
    for _ in formula.variables:  # One that is bounded may bound the others.
        names -= {x for x in names if all(list(ends_of(x, side, bounds, names)) for side in "<>")}
    return sorted(names)


def is_finite(formula: t.Formula) -> bool:
    return not any(map(endless, t.walk(formula)))


def within(formula: t.ForAll, low: int, high: int) -> t.ForAll:
    """With each variable that lacks a bound kept to this range."""
    ends = ((">=", low), ("<=", high))
    box = [t.compare(t.Var(x), relation, end) for x in endless(formula) for relation, end in ends]
    return t.ForAll(formula.variables, t.Implies(t.all_of(box), formula.body))


def is_stationary(formula: t.Formula, sequences: Container[str]) -> bool:
    """Whether, past its premises, the variables that lack a bound only index these sequences."""

    def moves(node: t.Node) -> bool:
        if isinstance(node, t.Call) and node.name in sequences:
            return False
        used = not t.free_variables(node).isdisjoint(names)
        return used and (isinstance(node, t.Var) or any(map(moves, t.children(node))))

    names = endless(formula)
    return not (isinstance(formula, t.ForAll) and moves(premises(formula)[1]))
