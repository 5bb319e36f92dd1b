"""Proofs of the laws of exponents, for bases that may be zero or negative."""

from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.notation import Lines, script


@script
def exponent_step(by: Lines) -> None:
    for case in ("x >= 0", "p in int"):
        by.suppose(case, lambda by: by.cite("power-step", x="x", y="p + 1"))


@script
def base_one(by: Lines) -> None:
    by.cite("power-order", x="1", p="y", q="0")


@script
def exponent_sum(by: Lines) -> None:
    def positive(by: Lines) -> None:
        for exponent in ("p", "q", "p + q"):
            by.cite("exp-log", x="x", y=exponent)
        by.cite("exp-sum", x="p*log(x)", y="q*log(x)")
        by.show("x^(p + q) == x^p*x^q")

    def zero(by: Lines) -> None:
        signs = [by.cite("power-sign", x="x", y=exponent) for exponent in ("p", "q", "p + q")]
        by.show("x^(p + q) == x^p*x^q", *signs)

    def upwards(by: Lines) -> None:
        def step(by: Lines) -> None:
            by.cite("exponent-step", x="x", p="p + j")
            by.cite("exponent-step", x="x", p="j")

        by.induction("x^(p + j) == x^p*x^j", "0", "q", lambda by: None, step)

    def downwards(by: Lines) -> None:
        def step(by: Lines) -> None:
            by.cite("exponent-step", x="x", p="p - j - 1")
            by.cite("exponent-step", x="x", p="-j - 1")

        by.induction("x^(p - j) == x^p*x^(-j)", "0", "-q", lambda by: None, step)

    by.suppose("x > 0", positive)
    by.suppose("x == 0", zero)
    by.suppose("x < 0 and p in int and q in int and q >= 0", upwards)
    by.suppose("x < 0 and p in int and q in int and q < 0", downwards)


@script
def exponent_product(by: Lines) -> None:
    def natural(by: Lines, end: str) -> None:
        def step(by: Lines) -> None:
            by.cite("exponent-sum", x="x", p="p*j", q="p")
            by.cite("exponent-step", x="x^p", p="j")

        by.induction("x^(p*j) == (x^p)^j", "0", end, lambda by: None, step)

    def negative(by: Lines) -> None:
        natural(by, "-m")
        by.cite("power-sign", x="x", y="p")
        for case in ("x >= 0", "p in int"):
            by.suppose(case, lambda by: by.show("x^(p*m) in real"))
        by.cite("exponent-sum", x="x", p="p*m", q="-p*m")
        by.cite("exponent-sum", x="x^p", p="m", q="-m")
        by.show("x^(p*m) == (x^p)^m")

    by.suppose("m >= 0", lambda by: natural(by, "m"))
    by.suppose("m < 0", negative)


@script
def base_product(by: Lines) -> None:
    def step(by: Lines) -> None:
        for base in ("x", "y", "x*y"):
            by.cite("exponent-step", x=base, p="j")

    by.induction("(x*y)^j == x^j*y^j", "0", "n", lambda by: None, step)


@script
def gather_power(by: Lines) -> None:
    rate = by.cite("exponent-product", x="x", p="p", m="m")
    start = by.cite("exponent-product", x="x", p="q", m="m")
    by.cite("exponent-product", x="x", p="p", m="n")
    by.cite("exponent-sum", x="x", p="p*n", q="q")
    repeated = by.cite("exponent-product", x="x", p="p*m", m="n")
    apart = by.cite("exponent-sum", x="x", p="p*m*n", q="q*m")
    whole = by.cite("exponent-product", x="x", p="p*n + q", m="m")
    apart = by.show("(x^(p*n + q))^m == x^(p*m*n)*x^(q*m)", whole, apart)
    apart = infer.rewritten(infer.rewritten(apart, repeated, start), rate)
    left = by.rewrite("w*(x^(p*n + q))^m", apart, by.show("w == c*u^n"))
    right = by.rewrite("c*(x^q)^m*(u*(x^p)^m)^n", by.cite("base-product", x="u", y="(x^p)^m"))
    right = by.show("c*u^n*(((x^p)^m)^n*(x^q)^m) == c*(x^q)^m*(u*(x^p)^m)^n", right)
    by.add(infer.chained(left, right))


@script
def gather_exp(by: Lines) -> None:
    by.cite("log-exp", x="1")
    by.alike("exp((p*n + q)*z)", "log(E)", "1")
    by.cite("exp-log", x="E", y="p*n + q")
    by.alike("z^m", "exp(p*n + q)", "E^(p*n + q)")
    by.cite("gather-power", x="E")
