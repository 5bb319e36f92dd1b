"""Proofs of the lemmas on rounding, whole powers, factorials and binomial coefficients."""

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.axioms import read
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language.tree import Formula, Var
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.lemmas.elementary import apart, by, by_induction, computed, same, so


def rounding_shift(_: Scope, claim: Formula) -> Theorem:
    pairs = [(f"{name}(n + x)", f"floor(n) + {name}(x)") for name in ("floor", "ceil")]
    return so(claim, *(apart(*pair) for pair in pairs))


def floor_order(_: Scope, claim: Formula) -> Theorem:
    return so(claim)


ceil_order = floor_order


def power_whole(_: Scope, claim: Formula) -> Theorem:
    whole = "x in int implies x^n in int"

    def step(known: Theorem) -> Theorem:
        factors = (logic.assume(read(f"{each} in int")) for each in ("x", "x^(n - 1)"))
        product = infer.unconditional(so("x*x^(n - 1) in int", *factors))
        floors = (same("floor(z)", "z", each, "x^n") for each in ("1", "x*x^(n - 1)"))
        powers = by("power-step", y="n"), by("power-zero", y="n")
        return so(whole, known, so("n == 0 or n >= 1", known), product, *floors, *powers)

    return so(claim, infer.at(by_induction(whole, "0", step), Var("y")))


def factorial_size(_: Scope, claim: Formula) -> Theorem:
    def step(known: Theorem) -> Theorem:
        start = computed("0! == 1"), same("n!", "n", "n", "0")
        cases = so("n == 0 or n >= 1", known)
        return so("n! >= 1 and n! >= n", known, cases, *start, by("factorial-step"))

    return so(claim, infer.at(by_induction("n! >= 1 and n! >= n", "0", step), Var("n")))


def factorial_order(_: Scope, claim: Formula) -> Theorem:
    order = "m in int and m >= 0 implies m! <= n!"

    def step(known: Theorem) -> Theorem:
        facts = by("factorial-step"), by("factorial-size", n="n - 1")
        rising = so("n >= 1 implies (n - 1)! <= n!", known, *facts)
        return so(order, known, rising, same("n!", "n", "n", "m"))

    return so(claim, infer.at(by_induction(order, "m", step), Var("n")))


def _positive(*arguments: str) -> list[Theorem]:
    return [by("factorial-size", n=each) for each in arguments]


def _wholly(claim: Formula, *facts: Theorem) -> Theorem:
    """Where n and k are assumed to be whole, the solver sees that n - k and k - 1 are too."""
    sorts = (logic.assume(read(f"{each} in int")) for each in "nk")
    return so(claim, infer.unconditional(so(claim, *sorts, *facts)))


def binomial_size(_: Scope, claim: Formula) -> Theorem:
    return _wholly(claim, by("binomial"), *_positive("n", "k", "n - k"))


def binomial_symmetry(_: Scope, claim: Formula) -> Theorem:
    values = (by("binomial", k=each) for each in ("k", "n - k", "0"))
    return _wholly(claim, *values, computed("0! == 1"))


def binomial_step(_: Scope, claim: Formula) -> Theorem:
    steps = (by("factorial-step", n=each) for each in ("k", "n - k + 1"))
    return _wholly(claim, by("binomial"), by("binomial", k="k - 1"), *steps)
