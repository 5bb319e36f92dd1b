"""Proofs of the lemmas on factorials and binomial coefficients."""

from typing import cast

from lzproofs.verify.kernel.axioms import read
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Formula, Var, compare, op
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.scope import Scope

n = Var("n")


def stirling_robbins(scope: Scope, claim: Formula) -> Theorem:
    premise, conclusion = cast(t.Implies, claim).premise, cast(t.Implies, claim).conclusion
    scope, whole = scope.given(premise), op("factorial", n)
    half, main = op("log", 2 * t.PI * n) / 2, n * op("log", n) - n
    r = op("log", whole) - half - main
    series = scope.apply("stirling", n=n)
    weaker = scope.show(read("1/(12*n + 1) <= 1/(12*n) - 1/(360*n^3)"))
    scope = scope.knowing(scope.apply("factorial-size", n=n))
    root = scope.apply("exp-log", x=2 * t.PI * n, y=t.expression(1) / 2)
    same = scope.apply("exp-log", x=whole, y=1)
    split = scope.apply("exp-sum", x=half, y=main + r)
    product = scope.show(
        compare(whole, "==", op("sqrt", 2 * t.PI * n) * op("exp", main + r)), root, same, split
    )
    found = scope.witness(conclusion, [r], series, weaker, product)
    return infer.tautology(claim, infer.given(found, t.conjuncts(premise)))
