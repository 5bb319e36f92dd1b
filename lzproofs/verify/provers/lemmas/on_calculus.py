"""Proofs of the lemmas of calculus."""

from typing import cast

from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language.tree import Expr, Formula, Implies, Var, op
from lzproofs.verify.provers.derivation.inference import given
from lzproofs.verify.provers.derivation.scope import Scope


def late_point(scope: Scope, claim: Formula) -> Theorem:
    lemma = cast(Implies, claim)

    def beyond(inner: Scope, start: Expr) -> Theorem:
        point = op("max", start, Var("a") + 1)
        return inner.witness(lemma.conclusion, [point], inner.at(inner.theorems[-1], point))

    scope = scope.given(lemma.premise)
    return given(scope.choose(scope.theorems[-1], beyond), [lemma.premise])
