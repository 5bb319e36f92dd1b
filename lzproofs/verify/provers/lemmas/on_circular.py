"""Proofs of the lemmas on sin, cos and atan."""

from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language.tree import Formula, Var
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.lemmas.elementary import (
    apart,
    by,
    by_induction,
    by_slope,
    computed,
    same,
    so,
)


def circle_start(_: Scope, claim: Formula) -> Theorem:
    moved = (same(f"{name}(x)", "x", "x", "0") for name in ("sin", "cos"))
    return so(claim, computed("sin(0) == 0 and cos(0) == 1"), *moved)


def pythagoras(_: Scope, claim: Formula) -> Theorem:
    return so(claim, by("cos-difference", y="x"), by("circle-start", x="0"))


def _differences(x: str, y: str) -> list[Theorem]:
    return [by(f"{name}-difference", x=x, y=y) for name in ("sin", "cos")]


def circle_parity(_: Scope, claim: Formula) -> Theorem:
    return so(claim, *_differences("0", "x"), by("circle-start", x="0"))


def sin_sum(_: Scope, claim: Formula) -> Theorem:
    return so(claim, *_differences("x", "-y"), by("circle-parity", x="y"))


cos_sum = sin_sum


def quarter_turn(_: Scope, claim: Formula) -> Theorem:
    return so(claim, *_differences("x + pi/2", "pi/2"), by("pi", x="0"))


def sin_sign(_: Scope, claim: Formula) -> Theorem:
    turns = by("quarter-turn"), by("quarter-turn", x="x - pi/2")
    return so(claim, *turns, by("pi", x="x - pi/2"), by("pi", x="x + pi/2"))


def sin_tangent(_: Scope, claim: Formula) -> Theorem:
    below = so(
        "-3 < z < 3 and z != 0 implies cos(z) < 1",
        by("sin-sign", x="z"),
        by("pythagoras", x="z"),
        computed("pi > 3"),
    )
    small = "-3 < x < 3 and x != 0 implies x*(x - sin(x)) > 0"
    near = by_slope(small, "z - sin(z)", "0", below, by("circle-start", x="0"))
    return so(claim, near, by("pythagoras"))


def cos_bounds(_: Scope, claim: Formula) -> Theorem:
    facts = by("sin-tangent", x="z"), by("circle-start", x="0")
    taylor = by_slope("x == 0 or cos(x) > 1 - x^2/2", "cos(z) + z^2/2", "0", *facts)
    return so(claim, taylor, by("circle-start"), by("pi"), computed("pi > 3"))


def sin_bounds(_: Scope, claim: Formula) -> Theorem:
    above = so("z == 0 or cos(z) > 1 - z^2/2", by("cos-bounds", x="z"))
    cubic = "x == 0 or x*(sin(x) - x + x^3/6) > 0"
    taylor = by_slope(cubic, "sin(z) - z + z^3/6", "0", above, by("circle-start", x="0"))
    half = same("sin(x)", "x", "x", "pi"), by("quarter-turn", x="pi/2"), by("pi", x="0")
    return so(claim, taylor, by("sin-tangent"), by("circle-start"), by("sin-sign"), *half)


def atan_bounds(_: Scope, claim: Formula) -> Theorem:
    start, large = computed("atan(0) == 0"), computed("pi > 3")
    eighth = so("sin(pi/4) == cos(pi/4)", *_differences("pi/2", "pi/4"), by("pi", x="0"))
    level = so(
        "sin(atan(1) - pi/4) == 0", by("atan", x="1"), eighth, *_differences("atan(1)", "pi/4")
    )
    return so(
        claim,
        by_slope("x == 0 or x*atan(x) > 0", "atan(z)", "0", start),
        by_slope("x == 0 or x*(x - atan(x)) > 0", "z - atan(z)", "0", start),
        so("atan(1) == pi/4", level, by("atan", x="1"), by("sin-sign", x="atan(1) - pi/4"), large),
        *(same("atan(x)", "x", "x", each) for each in "01"),
        by("atan"),
        start,
    )


def atan_tangent(_: Scope, claim: Formula) -> Theorem:
    text = "x == 0 or x*(atan(x) - x/(1 + x^2)) > 0"
    return so(claim, by_slope(text, "atan(z) - z/(1 + z^2)", "0", computed("atan(0) == 0")))


def quarter_turns(_: Scope, claim: Formula) -> Theorem:
    both = "sin(n*pi) == 0 and cos(n*pi) == (-1)^n and (-1)^(-n) == (-1)^n"

    def step(known: Theorem) -> Theorem:
        turns = (by("quarter-turn", x=each) for each in ("n*pi - pi", "n*pi - pi/2"))
        powers = (by("power-step", x="-1", y=each) for each in ("n", "1 - n"))
        ones = (by("power-zero", x="-1", y=each) for each in ("n", "-n"))
        return so(both, known, *turns, *powers, *ones, by("circle-start", x="n*pi"))

    every, n = by_induction(both, "0", step), Var("n")
    halves = infer.at(every, n), infer.at(every, -n), by("circle-parity", x="n*pi")
    return so(claim, *halves, apart("floor(-n)", "-floor(n)"), by("quarter-turn", x="n*pi"))
