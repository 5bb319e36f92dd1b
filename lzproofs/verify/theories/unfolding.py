"""The steps that replace a form by its definition, and drop the guards of a defined formula."""

from collections.abc import Mapping
from typing import cast

from lzproofs.verify.kernel.terms import defined, has_value, implies, memoized
from lzproofs.verify.kernel.theorems import Refused, Sequent, step
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, N, compare
from lzproofs.verify.language.typed.forms import Form, form

TOTAL_BODIES = ("vec", "max", "choice", "mean", "integral", "sup")  # defined wherever it counts


def equivalent(first: Formula, second: Formula) -> Formula:
    return t.And((t.Implies(first, second), t.Implies(second, first)))


def row_of(term: t.Apply) -> tuple[Form, Mapping[str, Expr]] | None:
    """The form that is applied, and the value of each of its parameters."""
    row = form(term.name)
    if row and len(row.parameters) == len(term.args):
        return row, dict(zip(row.parameters, term.args, strict=True))
    return None


@step
def unfold(term: t.Apply) -> Sequent:
    """A form equals its value, where that has one. A predicate is 1 just where it holds."""
    if not (found := row_of(term)) or found[0].value is None:
        raise Refused("it has no definition")
    value = t.substitute(found[0].value, found[1])
    if isinstance(value, Formula):
        return [], t.Implies(has_value(term), equivalent(compare(term, "==", 1), value))
    return [], implies([has_value(term), defined(value)], compare(term, "==", value))


@memoized
def unguarded(node: N) -> N:
    match node:
        case t.If(_, then, t.UNDEFINED):
            return cast(N, unguarded(then))
        case t.Binder(kind, body, index, args, condition):
            body = unguarded(body) if kind in TOTAL_BODIES else body
            return cast(N, t.Binder(kind, body, index, tuple(map(unguarded, args)), condition))
    return t.rebuild(node, unguarded)


@step
def unguard(formula: Formula) -> Sequent:
    """In a formula that is defined, every guard that is reached is true, and so may be dropped."""
    plain = unguarded(formula)
    return [], t.Implies(defined(formula), t.And((defined(plain), equivalent(formula, plain))))
