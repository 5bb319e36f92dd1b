"""Proofs of the lemmas on exponentials, logarithms and powers."""

from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language.tree import Formula
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.lemmas.elementary import apart, by, by_slope, renamed, same, so


def exp_sign(_: Scope, claim: Formula) -> Theorem:
    return so(claim, by("exp-tangent"))


def exp_order(_: Scope, claim: Formula) -> Theorem:
    return so(claim, by("exp-sum", x="x - y"), by("exp-sign", x="x - y"))


def exp_chord(_: Scope, claim: Formula) -> Theorem:
    above = so(
        "exp(x) >= exp(y)*(1 + x - y)", by("exp-sum", x="x - y"), by("exp-tangent", x="x - y")
    )
    return so(claim, above, renamed(above, x="y", y="x"))


def exp_pade(_: Scope, claim: Formula) -> Theorem:
    tangent = by("exp-tangent", x="z")
    taylor = "x == 0 or x*(exp(x) - 1 - x - x^2/2) > 0"
    pade = "x == 0 or x*(2 + x - exp(x)*(2 - x)) > 0"
    return so(
        claim,
        by_slope(taylor, "exp(z) - z - z^2/2", "0", tangent),
        by_slope(pade, "z - exp(z)*(2 - z)", "0", tangent),
    )


def log_exp_order(_: Scope, claim: Formula) -> Theorem:
    return so(claim, by("exp-order", x="log(x)"), by("exp-log", y="1"))


def log_exp(_: Scope, claim: Formula) -> Theorem:
    return so(claim, by("log-exp-order", x="exp(x)", y="x"))


def log_sign(_: Scope, claim: Formula) -> Theorem:
    return so(claim, by("exp-sign", x="log(x)"), by("exp-log", y="1"))


def log_order(_: Scope, claim: Formula) -> Theorem:
    return so(claim, by("log-exp-order", y="log(y)"), by("exp-log", x="y", y="1"))


def log_tangent(_: Scope, claim: Formula) -> Theorem:
    return so(claim, by("exp-tangent", x="log(x)"), by("exp-log", y="1"))


def log_pade(_: Scope, claim: Formula) -> Theorem:
    lower = "x > 0 and x != 1 implies (log(x) - 2*(x - 1)/(x + 1))*(x - 1) > 0"
    upper = "x > 0 and x != 1 implies log(x) < (x - 1)*(x + 5)/(4*x + 2)"
    at_one = so("log(1) == 0", by("log-sign", x="1"))
    return so(
        claim,
        by_slope(lower, "log(z) - 2*(z - 1)/(z + 1)", "1", at_one),
        by_slope(upper, "log(z) - (z - 1)*(z + 5)/(4*z + 2)", "1", at_one),
    )


def log_product(_: Scope, claim: Formula) -> Theorem:
    factors = by("exp-log", y="k"), by("exp-log", x="y", y="1")
    product = so(
        "x > 0 and y > 0 implies x^k*y == exp(k*log(x) + log(y))",
        by("exp-sum", x="k*log(x)", y="log(y)"),
        *factors,
    )
    return so(claim, product, *factors, by("log-exp-order", x="x^k*y", y="k*log(x) + log(y)"))


def log_chord(_: Scope, claim: Formula) -> Theorem:
    return so(claim, by("log-tangent", x="x/y"), by("log-product", x="y", k="-1", y="x"))


def power_zero(_: Scope, claim: Formula) -> Theorem:
    return so(claim, by("power-of-zero"), same("x^y", "x", "x", "0"), same("x^y", "y", "y", "0"))


def log_power(_: Scope, claim: Formula) -> Theorem:
    return so(claim, by("power-zero"), by("exp-log"), by("log-exp-order", x="x^y", y="y*log(x)"))


def power_order(_: Scope, claim: Formula) -> Theorem:
    order = by("exp-order", x="p*log(x)", y="q*log(x)")
    return so(claim, order, by("exp-log", y="p"), by("exp-log", y="q"), by("log-sign"))


def power_base_order(_: Scope, claim: Formula) -> Theorem:
    order = by("exp-order", x="p*log(x)", y="p*log(y)")
    powers = (by(name, x=base, y="p") for name in ("exp-log", "power-zero") for base in "xy")
    return so(claim, order, by("log-order"), *powers)


def power_sign(_: Scope, claim: Formula) -> Theorem:
    positive = so(
        "x > 0 implies x^y > 0 and (x <= 1 and y >= 0 implies x^y <= 1)",
        by("exp-log"),
        by("power-order", p="y", q="0"),
    )
    negative = renamed(positive, x="-x"), by("power-negative", n="y")
    return so(claim, positive, *negative, by("power-zero"))


def power_bernoulli(_: Scope, claim: Formula) -> Theorem:
    """Each case is a weighted mean of two tangents to exp, at 0, log(x) or y*log(x)."""
    values = by("exp-log"), by("exp-log", y="1")
    near, far, across = (
        so(f"x > 0 implies {text}", by("exp-chord", x=high, y=low), *values)
        for text, high, low in (
            ("x >= 1 + log(x) and 1 >= x*(1 - log(x))", "log(x)", "0"),
            ("x^y >= 1 + y*log(x) and 1 >= x^y*(1 - y*log(x))", "y*log(x)", "0"),
            (
                "x^y >= x*(1 + (y - 1)*log(x)) and x >= x^y*(1 + (1 - y)*log(x))",
                "y*log(x)",
                "log(x)",
            ),
        )
    )
    return so(
        claim,
        so("x > 0 and y <= 0 implies x^y >= 1 + y*(x - 1)", near, far),
        so("x > 0 and 0 <= y <= 1 implies x^y <= 1 + y*(x - 1)", far, across),
        so("x > 0 and y >= 1 implies x^y >= 1 + y*(x - 1)", near, across),
        by("power-zero"),
    )


def power_sum(_: Scope, claim: Formula) -> Theorem:
    powers = (by("exp-log", y=each) for each in ("p", "q", "p + q"))
    return so(claim, by("exp-sum", x="p*log(x)", y="q*log(x)"), *powers)


def power_step(_: Scope, claim: Formula) -> Theorem:
    lower = so("y in int implies y - 1 in int", apart("floor(y)", "floor(y - 1) + 1"))
    signs = so(
        """x < 0 and y in int implies x^y == (-x)^y and x^(y - 1) == -(-x)^(y - 1)
        or x^y == -(-x)^y and x^(y - 1) == (-x)^(y - 1)""",
        by("power-negative", n="y"),
        by("power-negative", n="y - 1"),
        lower,
        *(apart("floor(y/2)", f"floor((y {side} 1)/2)") for side in "+-"),
    )
    sums = (by("power-sum", x=base, p="1", q="y - 1") for base in ("x", "-x"))
    return so(claim, signs, lower, *sums, by("power-zero"))


def power_of_product(_: Scope, claim: Formula) -> Theorem:
    powers = [by("exp-log", x=base, y="p") for base in ("x", "y", "x*y")]
    positive = so(
        "x > 0 and y > 0 implies (x*y)^p == x^p*y^p",
        by("log-product", k="1"),
        same("exp(p*z)", "z", "log(x*y)", "log(x) + log(y)"),
        by("exp-sum", x="p*log(x)", y="p*log(y)"),
        *powers,
    )
    return so(claim, positive, *(by("power-zero", x=base, y="p") for base in ("x", "y", "x*y")))


def power_of_power(_: Scope, claim: Formula) -> Theorem:
    pairs = ("x", "k"), ("x^k", "p"), ("x", "k*p")
    positive = so(
        "x > 0 implies (x^k)^p == x^(k*p)",
        by("log-power", y="k"),
        same("exp(p*z)", "z", "log(x^k)", "k*log(x)"),
        *(by("exp-log", x=base, y=power) for base, power in pairs),
    )
    one = same("z^p", "z", "x^k", "1"), by("exp-log", x="1", y="p"), by("log-sign", x="1")
    zeros = (by("power-zero", x=base, y=power) for base, power in pairs)
    return so(claim, positive, *one, by("exp-sign", x="p*log(1)"), *zeros)


def power_product(_: Scope, claim: Formula) -> Theorem:
    sign = so(
        "x >= 0 and x^k in real implies x^k >= 0", by("exp-log", y="k"), by("power-zero", y="k")
    )
    return so(claim, sign, by("power-of-product", x="x^k"), by("power-of-power"))


def power_even(_: Scope, claim: Formula) -> Theorem:
    even = so(
        "k/2 in int and x^k in real implies x^k == abs(x)^k",
        by("power-negative", n="k"),
        *(same("z^k", "z", each, "abs(x)") for each in ("x", "-x")),
    )
    inner = same("(z*y)^p", "z", "x^k", "abs(x)^k")
    return so(claim, even, inner, by("power-product", x="abs(x)"))
