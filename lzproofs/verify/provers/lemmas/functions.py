"""Proofs of the lemmas on exponentials, logarithms and powers."""

from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language.tree import Formula, Var
from lzproofs.verify.library import lemma
from lzproofs.verify.provers.derivation.inference import unconditional
from lzproofs.verify.provers.derivation.scope import Scope

x, y = Var("x"), Var("y")


def log_chord(scope: Scope, claim: Formula) -> Theorem:
    tangent = lemma("log-tangent", x=x / y)
    quotient = lemma("log-product", x=y, k=-1, y=x)
    return scope.show(claim, unconditional(tangent), quotient)
