"""What the scripts on limits, series and infinite products share."""

from collections.abc import Callable, Sequence
from typing import Any, cast

from lzproofs.verify.kernel.terms import has_value
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, compare, op
from lzproofs.verify.library import Function, lemma, term_of
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.derivation.sequence_limits import every, tends
from lzproofs.verify.provers.lemmas.tactics import call, cite, fact, follows, over

a, b, c, d, i, m, n, r, s, u, v = map(t.Var, "abcdimnrsuv")
F = ("i", call("F", i))
OO = t.INFINITY
SERIES = over("sum", a, OO)
DEFINITIONS = {"sum": "series", "prod": "infinite-prod"}


def premises_of(scope: Scope, kind: type) -> list[Theorem]:
    """The premises of one form: `ForAll`, or `Not` for those that say "for some"."""
    return [each for each in scope.theorems if isinstance(each.conclusion, kind)]


def partial_of(big: t.Big) -> Function:
    return "n", over(big.kind, big.low, n, term_of(big))


def limit_of(scope: Scope, big: t.Big, *using: Theorem) -> Theorem:
    """The partial sums or products tend to the value."""
    value = follows(scope, has_value(big), *using)
    definition = fact(DEFINITIONS[big.kind], f=term_of(big), a=big.low, s=big)
    return follows(scope, tends(partial_of(big)[1], "n", big), definition, value)


def valued(scope: Scope, big: t.Big, value: Expr, limit: Theorem) -> Theorem:
    """And conversely."""
    definition = fact(DEFINITIONS[big.kind], f=term_of(big), a=big.low, s=value)
    return follows(scope, compare(big, "==", value), definition, limit)


def cite_each(
    scope: Scope, name: str, each: Callable[[Scope, Expr], Sequence[Theorem]], **values: Any
) -> Theorem:
    """As `cite`, where the last premise about all n needs the theorems that `each` gives of n."""
    premises = t.conjuncts(cast(t.Implies, lemma(name, **values).conclusion).premise)
    last = [part for part in premises if isinstance(part, t.ForAll)][-1]
    found = every(scope, last, lambda inner, body, n: follows(inner, body, *each(inner, n), at=[n]))
    return cite(scope, name, found, **values)


def scaled_limit(
    scope: Scope,
    new: Function,
    old: Function,
    limit: Expr,
    factor: t.Operand,
    plus: t.Operand,
    start: Expr,
    each: Callable[[Scope, Expr], Sequence[Theorem]] = lambda *_: (),
) -> Theorem:
    """If new == factor*old + plus from the start on, the same is true of their limits."""
    sequences = {"f": new, "g": old, "h": old, "u": limit, "v": limit, "m": start}
    return cite_each(
        scope, "limit-linear", each, **sequences, c=factor, d=0, k=plus, s=factor * limit + plus
    )


def from_start(scope: Scope, prove: Callable[[Scope, Expr], Theorem]) -> Theorem:
    """From the premise about all large n: `prove` knows it for all n past an integer."""
    return scope.choose(premises_of(scope, t.Not)[-1], lambda inner, N: prove(inner, op("ceil", N)))
