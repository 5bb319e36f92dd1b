"""Proofs of the lemmas on binomial and Poisson series: their sums, moments and tails."""

from typing import cast

from lzproofs.verify.kernel.axioms import read
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language.tree import ForAll, Formula
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.notation import Lines, script, term
from lzproofs.verify.provers.derivation.scope import Scope


def _vanishes(by: Lines, where: str, body: str, n: str, k: str) -> None:
    """For these m, the term is 0, because its factor binomial(n, k) is."""
    zero = f"{body} == 0".replace("j", "m")
    by.every(
        f"{where} implies {zero}", lambda by: by.show(zero, by.cite("binomial-size", n=n, k=k))
    )


@script
def series_of_finitely_many(by: Lines) -> None:
    def padded(by: Lines) -> None:
        by.every(
            "a <= k <= m implies g(k) in real",
            lambda by: by.suppose("k <= b", lambda by: by.at("k")),
            "k",
        )
        by.cite("sum-equal", f="g(j)", g="g(j)", a="a", b="m")
        by.suppose("b < a", empty)
        by.suppose("b >= a", filled)

    def empty(by: Lines) -> None:
        by.cite("sum-scale", f="g(j)", g="0", c="0", a="a", b="m")
        by.cite("sum-empty", f="f(j)", a="a", b="b")
        by.show("sum(g(i), i, a, m) == sum(f(i), i, a, b)")

    def filled(by: Lines) -> None:
        by.cite("sum-split", f="g(j)", a="a", b="m", m="b")
        by.cite("sum-scale", f="g(j)", g="0", c="0", a="b + 1", b="m")
        by.show("sum(g(i), i, a, m) == sum(f(i), i, a, b)")

    by.cite("sum-equal", f="f(j)", g="g(j)", a="a", b="b")
    close = "abs(sum(g(i), i, a, m) - sum(f(i), i, a, b)) < q"
    at_last = f"(for some p: real: (for all m: int: m >= p implies {close}))"

    def within(scope: Scope, formula: Formula) -> Theorem:
        every = Lines(scope).every(f"m >= b implies {close}", padded)
        return scope.witness(formula, [term("b")], every)

    limit = cast(ForAll, read(f"(for all q: real: q > 0 implies {at_last})"))
    by.add(by.scope.for_all(limit, within))
    by.cite("series-value", f="g(j)", a="a", s="sum(f(i), i, a, b)")


@script
def series_without_first(by: Lines) -> None:
    by.cite("series-terms", f="f(j)", a="a")
    by.cite("series-split", f="f(j)", a="a", m="a")
    by.cite("sum-single", f="f(j)", a="a")


@script
def series_delayed(by: Lines) -> None:
    def earlier(by: Lines) -> None:
        by.at("k - r")

    def valued(by: Lines) -> None:
        by.suppose("k >= r", later)

    def later(by: Lines) -> None:
        earlier(by)
        by.show("f(k) in real")

    by.cite("series-terms", f="g(j)", a="0")
    by.cite("series-linear", f="c*g(j)", g="g(j)", h="g(j)", c="c", d="0", a="0")
    by.every("r <= k implies f(k) == c*g(k - r)", earlier, "k")
    by.cite("series-shift", f="f(j)", g="c*g(j)", a="r", m="-r")
    by.every("0 <= k implies f(k) in real", valued, "k")
    by.cite("series-start", f="f(j)", a="0", m="r")
    by.cite("series-split", f="f(j)", a="0", m="r - 1")
    by.cite("sum-scale", f="f(j)", g="0", c="0", a="0", b="r - 1")


@script
def binomial_term(by: Lines) -> None:
    def within(by: Lines) -> None:
        by.alike("c*binomial(n, k)*y^z", "n - k", "abs(n - k)")

    def beyond(by: Lines) -> None:
        by.show("c*binomial(n, k)*y^(n - k) == 0", size)
        by.show("c*binomial(n, k)*y^abs(n - k) == 0", size)
        by.show("c*binomial(n, k)*y^(n - k) == c*binomial(n, k)*y^abs(n - k)")

    by.show("n in int and k in int")
    size = by.cite("binomial-size", n="n", k="k")
    by.suppose("k <= n", within)
    by.suppose("k > n", beyond)


@script
def binomial_generating(by: Lines) -> None:
    def tilted(by: Lines) -> None:
        apart = by.cite("base-product", x="x", y="z", n="m")
        found = by.rewrite(plain.replace("j", "m"), apart, by.show("n - m == abs(n - m)"))
        by.show(f"{plain} == {padded}".replace("j", "m"), found)

    plain, padded = "binomial(n, j)*(x*z)^j*y^(n - j)", "binomial(n, j)*x^j*y^abs(n - j)*z^j"
    by.cite("binomial-theorem", n="n", x="x*z", y="y")
    by.every(f"0 <= m <= n implies {plain} == {padded}".replace("j", "m"), tilted)
    _vanishes(by, "0 <= m and n < m", padded, "n", "m")
    by.cite("series-of-finitely-many", f=plain, g=padded, a="0", b="n")


@script
def poisson_generating(by: Lines) -> None:
    by.cite("exponential-series", x="x*z")
    by.every(
        "0 <= m implies x^m/m!*z^m == 1*((x*z)^m/m!)",
        lambda by: by.cite("base-product", x="x", y="z", n="m"),
    )
    by.cite("series-scale", f="x^j/j!*z^j", g="(x*z)^j/j!", c="1", a="0")


@script
def binomial_moment(by: Lines) -> None:
    moment = "binomial(j, r)*(binomial(n, j)*x^j*y^abs(n - j))"
    shorter, scale = "binomial(n - r, j)*x^j*y^abs(n - r - j)*1^j", "binomial(n, r)*x^r"
    later, earlier = moment.replace("j", "(m + r)"), shorter.replace("j", "m")
    claim = f"sum({moment.replace('j', 'i')}, i, 0, oo) == {scale}*(x + y)^(n - r)"

    def revised(by: Lines) -> None:
        def inside(by: Lines) -> None:
            revision = by.cite("binomial-revision", n="n", k="m + r", r="r")
            rest = "x^(m + r)*y^abs(n - r - m)"
            found = by.rewrite(f"binomial(m + r, r)*binomial(n, m + r)*{rest}", revision, power)
            by.show(f"{later} == {scale}*{plain}", found)

        def outside(by: Lines) -> None:
            left = by.show(f"{later} == 0", by.cite("binomial-size", n="n", k="m + r"))
            right = by.show(f"0 == {scale}*{plain}", by.cite("binomial-size", n="n - r", k="m"))
            by.add(infer.chained(left, right))

        plain = "binomial(n - r, m)*x^m*y^abs(n - r - m)"
        power = by.cite("exponent-sum", x="x", p="m", q="r")
        by.suppose("m + r <= n", inside)
        by.suppose("m + r > n", outside)
        same = by.show(f"{later} == {scale}*{plain}")
        ones = by.rewrite(f"{scale}*({earlier})", by.cite("base-one", y="m"))
        ones = by.show(f"{scale}*{plain} == {scale}*({earlier})", ones)
        by.add(infer.chained(same, ones))

    def some(by: Lines) -> None:
        total = by.cite("binomial-generating", n="n - r", x="x", y="y", z="1")
        by.every(f"0 <= m implies {later} == {scale}*({earlier})", revised)
        _vanishes(by, "0 <= m < r", moment, "m", "r")
        delayed = by.cite("series-delayed", f=moment, g=shorter, c=scale, r="r")
        by.show(claim, infer.rewritten(delayed, total))

    def none(by: Lines) -> None:
        def zero(by: Lines) -> None:
            sizes = by.cite("binomial-size", n="m", k="r"), by.cite("binomial-size", n="n", k="m")
            by.show(f"{moment} == 0".replace("j", "m"), *sizes)

        by.every(f"0 <= m and -1 < m implies {moment} == 0".replace("j", "m"), zero)
        same = by.cite("series-of-finitely-many", f="0", g=moment, a="0", b="-1")
        total = infer.chained(infer.flipped(same), by.cite("sum-empty", f="0", a="0", b="-1"))
        value = by.show(f"0 == {scale}*(x + y)^(n - r)", by.cite("binomial-size", n="n", k="r"))
        by.add(infer.chained(total, value))

    by.suppose("r <= n", some)
    by.suppose("r > n", none)


@script
def poisson_moment(by: Lines) -> None:
    def revised(by: Lines) -> None:
        by.cite("exponent-sum", x="x", p="m", q="r")
        by.cite("binomial", n="m + r", k="r")

    by.cite("exponential-series", x="x")
    later = "binomial(m + r, r)*(x^(m + r)/(m + r)!)"
    by.every(f"0 <= m implies {later} == x^r/r!*(x^m/m!)", revised)
    by.cite("series-delayed", f="binomial(j, r)*(x^j/j!)", g="x^j/j!", c="x^r/r!", r="r")


@script
def sum_within_series(by: Lines) -> None:
    def base(by: Lines) -> None:
        by.cite("sum-empty", f="f(j)", a="a", b="a - 1")
        by.cite("sum-sign", f="g(j)", a="0", b="a - 1", c="1")

    def step(by: Lines) -> None:
        def early(by: Lines) -> None:
            for end in ("j", "j + 1"):
                by.cite("sum-empty", f="g(j)", a="0", b=end)
            by.show("sum(g(i), i, 0, j + 1) == sum(g(i), i, 0, j)")

        by.at("j + 1")
        by.cite("sum-step", f="f(j)", a="a", b="j + 1")
        by.suppose("j + 1 < 0", early)
        by.suppose("j + 1 >= 0", lambda by: by.cite("sum-step", f="g(j)", a="0", b="j + 1"))

    def empty(by: Lines) -> None:
        by.cite("sum-empty", f="f(j)", a="a", b="b")
        by.cite("sum-sign", f="g(j)", a="0", b="b", c="1")
        by.show(partial.replace("j", "b"))

    partial = "sum(f(i), i, a, j) <= sum(g(i), i, 0, j)"
    by.suppose("b < a - 1", empty)
    by.suppose("b >= a - 1", lambda by: by.induction(partial, "a - 1", "b", base, step))
    by.cite("series-above-partial", f="g(j)", a="0", b="b")


@script
def chernoff_sum(by: Lines) -> None:
    def raised(by: Lines) -> None:
        by.at("k")
        by.cite("power-order", x="z", p="k", q="m")
        by.cite("power-sign", x="z", y="m")

    by.every("0 <= k implies c/z^m*(g(k)*z^k) >= 0", lambda by: by.at("k"), "k")
    by.every(
        "a <= k <= b implies 0 <= k and f(k) <= c/z^m*(g(k)*z^k) or k < 0 and f(k) == 0",
        raised,
        "k",
    )
    tilted = "g(j)*z^j"
    by.cite("series-linear", f=f"c/z^m*({tilted})", g=tilted, h=tilted, c="c/z^m", d="0", a="0")
    by.cite("sum-within-series", f="f(j)", g=f"c/z^m*({tilted})", a="a", b="b")


@script
def chernoff_series(by: Lines) -> None:
    by.cite("series-terms", f="f(j)", a="a")
    by.every(
        "0 <= k implies 1*sum(f(i), i, a, k) <= c*s/z^m",
        lambda by: by.cite("chernoff-sum", b="k"),
        "k",
    )
    by.cite("series-partial-bound", f="f(j)", a="a", m="0", c="1", d="c*s/z^m")
