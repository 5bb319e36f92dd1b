"""Small facts of real algebra, proved once for variables and then used for any terms.

The solver brings each comparison over a common denominator, so even a < b < c implies a < c can be
hard for it when the terms are large.
"""

from typing import cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.axioms import read
from lzproofs.verify.kernel.solver import deduce
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.scope import Scope


def schema(scope: Scope, text: str, *using: Theorem, **values: t.Operand) -> Theorem:
    """The conclusion of `premises implies conclusion`, at these values. The premises are shown."""
    terms = tuple((name, t.expression(value)) for name, value in values.items())
    instance = logic.instance(deduce((), read(text), "real", 0), terms, ())
    formula, scope = cast(t.Implies, instance.conclusion), scope.knowing(*using)
    premises = [scope.show(each) for each in t.conjuncts(formula.premise)]
    posed = scope.show(t.all_of(infer.ordered(instance.assumptions)), *premises, *using)
    return infer.tautology(formula.conclusion, infer.unconditional(instance), posed, *premises)


def chained(scope: Scope, first: Theorem, second: Theorem, relation: str) -> Theorem:
    """From a ~ b and b ~ c, that a relation c."""
    (a, b), (_, c) = infer.sides(first), infer.sides(second)
    one, other = (cast(t.Compare, each.conclusion).relation for each in (first, second))
    fact = f"a {one} b and b {other} c implies a {relation} c"
    return schema(scope, fact, first, second, a=a, b=b, c=c)
