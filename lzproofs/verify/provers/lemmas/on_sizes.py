"""Proofs of the lemmas on sizes, and on weights with known sums."""

from lzproofs.verify.provers.derivation.notation import Line, Lines, script


def _log_of_product(by: Lines, x: str, y: str) -> None:
    by.cite("log-product", x=x, k="1", y=y)


@script
def size_order(by: Lines) -> None:
    def nonzero(by: Lines) -> None:
        _log_of_product(by, "k", "abs(y)")
        by.alike("log(z)", "k", "abs(k)")
        by.cite("log-order", x="abs(x)", y="k*abs(y)")
        size = "log(abs(k)) + log(abs(y))"
        cases = (f"abs(x) {r} k*abs(y) and log(abs(x)) {r} {size}" for r in ("<=", ">"))
        by.show(" or ".join(cases))

    by.suppose("x != 0 and y != 0", nonzero)


@script
def size_product(by: Lines) -> None:
    def nonzero(by: Lines) -> None:
        _log_of_product(by, "abs(x)", "abs(y)")
        by.alike("log(z)", "abs(x)*abs(y)", "abs(z)")
        by.show("log(abs(z)) == log(abs(x)) + log(abs(y))")

    by.suppose("x != 0 and y != 0", nonzero)


def _log_of_power(by: Lines, exponent: str) -> None:
    def positive(by: Lines) -> None:
        by.cite("log-power", y=exponent)
        by.alike("log(z)", f"x^{exponent}", "abs(z)")
        by.alike("log(z)", "x", "abs(x)")
        by.show(f"log(abs(z)) == {exponent}*log(x) and log(x) == log(abs(x))")

    by.cite("power-sign", y=exponent)
    by.suppose("x > 0", positive)


@script
def size_power(by: Lines) -> None:
    _log_of_power(by, "p")


@script
def size_exponent(by: Lines) -> None:
    _log_of_power(by, "y")


@script
def size_log(by: Lines) -> None:
    by.alike("log(z)", "x", "abs(x)")


@script
def size_tangent(by: Lines) -> None:
    def nonzero(by: Lines) -> None:
        by.cite("log-chord", x="abs(x)", y="k")
        by.alike("log(z)", "k", "abs(k)")
        by.show("log(abs(x)) <= abs(x)/k + log(abs(k)) - 1")

    by.suppose("x != 0", nonzero)


@script
def size_near_one(by: Lines) -> None:
    def apart(by: Lines) -> None:
        by.cite("log-product", x="x", k="-1", y="abs(d)")
        by.cite("log-order", x="abs(z)", y="abs(d)")
        by.cite("log-order", x="abs(z)", y="abs(d)/x")
        low, high = "log(abs(d)) - z", "log(abs(d))"
        size = "log(abs(z))"
        by.show(f"d > 0 and {low} <= {size} <= {high} or d < 0 and {high} <= {size} <= {low}")

    def logarithm(by: Lines) -> None:
        by.alike("log(z)", "x", "abs(x)")
        by.cite("log-tangent")
        signs = "d == 0 and z == 0 or 0 < d/x <= z <= d or d/x <= z <= d < 0"
        by.show(signs)
        by.suppose("d != 0", apart)
        by.show(
            "d == 0 and z == 0"
            " or d > 0 and 0 < z <= d and log(abs(d)) - z <= log(abs(z)) <= log(abs(d))"
            " or d < 0 and z <= d and log(abs(d)) <= log(abs(z)) <= log(abs(d)) - z"
        )

    by.suppose("x > 0 and z == log(abs(x))", logarithm)


def _grows(by: Lines, old: str, new: str, x: str) -> None:
    """old^p <= new^p*(1 - p/(x + 1)), where old/new is x/(x + 1)."""
    ratio = f"({x}/({x} + 1))"
    tangent = by.cite("power-bernoulli", x=ratio, y="p")
    product = by.cite("power-of-product", x=ratio, y=new)
    sign = by.cite("power-sign", x=new, y="p")
    below = by.show(f"{ratio}^p <= 1 - p/({x} + 1)", tangent)
    using = [below, product, by.show(f"{new}^p > 0", sign)]
    by.show(f"{old}^p <= {new}^p*(1 - p/({x} + 1))", *using)


@script
def peak_step(by: Lines) -> None:
    _grows(by, "(c*x)", "(c*(x + 1))", "x")
    grows = by.scope.theorems[-1]
    using = [grows, by.show("(c*x)^p > 0 and x >= 1 and 0 < p <= 1")]
    weight = "p*(c*x)^p/(4*x*(1 + (c*x)^p)^2)"
    claim = f"abs({weight}) <= 1/(1 + (c*x)^p) - 1/(1 + (c*(x + 1))^p)"
    by.algebra(claim, using, "(c*x)^p", "(c*(x + 1))^p")


def _partial_sums(by: Lines, term: str, claim: str, step: Line) -> None:
    """The claim at j = n. It has `{}` for the sum of the term, written in j, from 1 to j."""

    def empty(by: Lines) -> None:
        by.cite("sum-empty", f=f"abs({term})", a="1", b="0")

    def following(by: Lines) -> None:
        step(by)
        by.show(f"{term.replace('j', '(j + 1)')} >= 0")
        by.cite("sum-step", f=f"abs({term})", a="1", b="j + 1")

    total = f"sum(abs({term.replace('j', 'i')}), i, 1, j)"
    by.induction(claim.format(total), "0", "n", empty, following)


@script
def peak_weights(by: Lines) -> None:
    term, bounded = "abs(p*(c*j)^p/(4*j*(1 + (c*j)^p)^2))", "-1/(1 + (c*j)^p)"
    increment = f"1*{term} <= {bounded.replace('j', '(j + 1)')} - {bounded}".replace("j", "m")

    def some(by: Lines) -> None:
        by.every(f"1 <= m <= n implies {increment}", lambda by: by.cite("peak-step", x="m"))
        below = by.cite("sum-telescope-bound", f=term, F=bounded, a="1", b="n", c="1")
        total = f"sum({term.replace('j', 'i')}, i, 1, n)"
        signs = by.show("(c*1)^p > 0 and (c*(n + 1))^p > 0")
        by.algebra(f"{total} <= 1", [below, signs], total, "(c*1)^p", "(c*(n + 1))^p")

    by.suppose("n < 0", lambda by: by.cite("sum-empty", f=term, a="1", b="n"))
    by.suppose("n >= 0", some)


@script
def power_weights(by: Lines) -> None:
    by.cite("power-zero", x="0", y="p")
    by.cite("base-one", y="p")
    _partial_sums(
        by, "p*(j/n)^p/j", "{} <= (j/n)^p", lambda by: _grows(by, "(j/n)", "((j + 1)/n)", "j")
    )


@script
def harmonic_weights(by: Lines) -> None:
    def step(by: Lines) -> None:
        by.cite("log-chord", x="1 + (j + 1)/m", y="1 + j/m")

    by.cite("log-sign", x="1 + n/m")
    by.cite("log-sign", x="1")
    claim = "log(1 + j/m)/2 <= log(1 + n/m)*{} <= log(1 + j/m)"
    _partial_sums(by, "1/((j + m)*log(1 + n/m))", claim, step)


def _termwise(by: Lines, text: str, place: str = "m") -> None:
    by.every(f"a <= m <= b implies {text}", lambda by: by.at(place))


def _terms(by: Lines, name: str, low: str, high: str) -> None:
    by.cite("sum-terms", f=f"{name}(j)", a=low, b=high)
    by.show(f"(for all i: int: {low} <= i <= {high} implies {name}(i) in real)")


@script
def sum_renumbered(by: Lines) -> None:
    _terms(by, "g", "1", "b - a + 1")
    _termwise(by, "g(m - a + 1) == g(m + (1 - a))", "m - a + 1")
    by.cite("sum-shift", f="g(j - a + 1)", g="g(j)", m="1 - a")
    _termwise(by, "g(b - m + 1) == g(b + 1 - m)", "b - m + 1")
    by.cite("sum-reverse", f="g(b - j + 1)", g="g(j)", m="b + 1")


@script
def sum_added(by: Lines) -> None:
    _terms(by, "g", "a", "b")
    _terms(by, "h", "a", "b")
    _termwise(by, "g(m) + h(m) == 1*g(m) + 1*h(m)")
    by.cite("sum-linear", f="g(j) + h(j)", g="g(j)", h="h(j)", c="1", d="1")


@script
def sum_weighted(by: Lines) -> None:
    for factor, name in (("r", "f"), ("c", "g")):
        _termwise(by, f"{factor}*{name}(m) == {factor}*{name}(m)")
        by.cite("sum-scale", f=f"{factor}*{name}(j)", g=f"{name}(j)", c=factor)
    by.cite("sum-order", f="r*f(j)", g="c*g(j)")


@script
def sum_window(by: Lines) -> None:
    by.cite("sum-subrange", f="f(j)")
    by.every("n + 1 <= k <= b implies 1*f(k) >= 0", lambda by: by.at("k"), name="k")
    by.cite("sum-sign", f="f(j)", a="n + 1", c="1")
    by.cite("sum-split", f="f(j)", a="m", m="n")


@script
def iterated_logarithm(by: Lines) -> None:
    late = "ceil(exp(exp(y)))"
    by.cite("exp-tangent", x="y")
    by.cite("exp-tangent", x="exp(y)")
    by.cite("log-exp-order", x=late, y="exp(y)")
    by.cite("log-exp-order", x=f"log({late})", y="y")
