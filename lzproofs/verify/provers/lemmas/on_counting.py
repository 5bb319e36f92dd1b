"""Proofs of the lemmas on factorials and binomial coefficients."""

from typing import cast

from lzproofs.verify.kernel.axioms import read
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Formula, Var, compare, op
from lzproofs.verify.library import lemma
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.notation import Lines, script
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


@script
def factorial_product(by: Lines) -> None:
    facts = [by.cite(name, n="m + n", k="m") for name in ("binomial", "binomial-size")]
    facts += (by.cite("factorial-size", n=each) for each in "mn")
    by.show("m!*n! <= (m + n)!", *facts)


@script
def binomial_lower(by: Lines) -> None:
    def base(by: Lines) -> None:
        for row in "nk":
            by.cite("binomial-symmetry", n=row, k="0")

    def step(by: Lines) -> None:
        steps = [by.cite("binomial-step", n=row, k="j + 1") for row in "nk"]
        steps.append(by.cite("exponent-step", x="n/k", p="j"))
        steps.append(by.show("binomial(k, j)*(n/k)^j >= 0"))
        steps.append(by.show("binomial(n, j) >= (n/k)^j*binomial(k, j)"))
        steps.append(by.show("0 <= j and j + 1 <= k and k <= n"))
        by.show("binomial(n, j + 1) >= (n/k)^(j + 1)*binomial(k, j + 1)", *steps)

    by.induction("binomial(n, j) >= (n/k)^j*binomial(k, j)", "0", "k", base, step)
    by.cite("binomial-symmetry", n="k", k="k")


@script
def binomial_upper(by: Lines) -> None:
    def base(by: Lines) -> None:
        by.cite("binomial-symmetry", n="n", k="0")
        by.show("0! == 1")

    def step(by: Lines) -> None:
        by.cite("binomial-step", n="n", k="j + 1")
        by.cite("exponent-step", x="n", p="j")
        by.cite("factorial-step", n="j + 1")

    by.induction("binomial(n, j) <= n^j/j!", "0", "k", base, step)


@script
def binomial_upper_exp(by: Lines) -> None:
    upper = by.cite("binomial-upper")
    weaker = by.add(by.scope.show(read("n^k/k! <= (E*n/k)^k")))
    by.algebra(
        "binomial(n, k) <= (E*n/k)^k", [upper, weaker], "binomial(n, k)", "n^k/k!", "(E*n/k)^k"
    )


@script
def binomial_row(by: Lines) -> None:
    def ones(by: Lines) -> None:
        by.cite("base-one", y="m")
        by.cite("base-one", y="n - m")

    def within(by: Lines) -> None:
        by.cite("binomial-theorem", n="n", x="1", y="1")
        by.every("binomial(n, m)*1^m*1^(n - m) == binomial(n, m)", ones)
        by.cite("sum-equal", f="binomial(n, j)*1^j*1^(n - j)", g="binomial(n, j)", a="0", b="n")
        by.cite("sum-split", f="binomial(n, j)", a="0", b="n", m="k")
        by.cite("sum-sign", f="binomial(n, j)", a="0", b="k", c="1")
        by.cite("sum-sign", f="binomial(n, j)", a="k + 1", b="n", c="1")
        by.show("binomial(n, k) <= 2^n")

    by.show("n in int and k in int")
    by.suppose("0 <= k <= n", within)


@script
def binomial_absorption(by: Lines) -> None:
    def within(by: Lines) -> None:
        by.cite("factorial-step", n="n + 1")
        by.cite("factorial-step", n="k + 1")
        by.show("binomial(n, k)/(k + 1) == binomial(n + 1, k + 1)/(n + 1)")

    by.show("n in int and k in int")
    by.cite("binomial", n="n", k="k")
    by.cite("binomial", n="n + 1", k="k + 1")
    by.suppose("0 <= k <= n", within)


@script
def binomial_revision(by: Lines) -> None:
    pairs = (("k", "r"), ("n", "k"), ("n", "r"), ("n - r", "k - r"))
    values = []
    for top, chosen in pairs:
        quotient = f"({top})!/(({chosen})!*({top} - ({chosen}))!)"
        found = by.cite("binomial", n=top, k=chosen)
        values.append(by.show(f"binomial({top}, {chosen}) == {quotient}", found))
    for side in ("binomial(k, r)*binomial(n, k)", "binomial(n, r)*binomial(n - r, k - r)"):
        by.rewrite(side, *values)


def stirling(scope: Scope, claim: Formula) -> Theorem:
    return scope.show(claim, lemma("stirling-series", n=n))
