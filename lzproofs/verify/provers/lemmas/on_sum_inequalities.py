"""Proofs of the classical inequalities between finite sums and products, by induction."""

from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.provers.derivation.notation import Line, Lines, script


def _along(by: Lines, claim: str, step: Line, **bigs: tuple[str, str]) -> None:
    """The claim at j = b. It has a `{name}` for each sum or product, of a kind and a term, to j."""
    written = {
        name: f"{kind}({body.replace('j', 'i')}, i, a, j)" for name, (kind, body) in bigs.items()
    }
    text = claim.format(**written)

    def empty(by: Lines, end: str) -> list[Theorem]:
        return [by.cite(f"{kind}-empty", f=body, a="a", b=end) for kind, body in bigs.values()]

    def before_start(by: Lines) -> None:
        found = empty(by, "b")
        by.show(text.replace("j", "b"), *found)

    def following(by: Lines) -> None:
        by.at("j + 1")
        for kind, body in bigs.values():
            by.cite(f"{kind}-step", f=body, a="a", b="j + 1")
        step(by)

    by.suppose("b < a - 1", before_start)
    by.suppose(
        "b >= a - 1",
        lambda by: by.induction(text, "a - 1", "b", lambda by: empty(by, "a - 1"), following),
    )


@script
def cauchy_schwarz(by: Lines) -> None:
    claim = "{f}^2 <= {g}*{F} and {g} >= 0 and {F} >= 0"
    _along(by, claim, lambda by: None, **{name: ("sum", f"{name}(j)") for name in "fgF"})


@script
def monotone_mean(by: Lines) -> None:
    def step(by: Lines) -> None:
        by.at("j + 1")
        by.cite("sum-step", f="f(j)", a="a", b="j + 1")

    def base(by: Lines) -> None:
        by.cite("sum-empty", f="f(j)", a="a", b="a - 1")

    by.induction("c*((j - a + 1)*f(j + 1) - sum(f(i), i, a, j)) >= 0", "a - 1", "b", base, step)


@script
def chebyshev_sum(by: Lines) -> None:
    def step(by: Lines) -> None:
        by.at("a")
        by.cite("monotone-mean", f="f(j)", c="c", a="a", b="j")
        by.cite("monotone-mean", f="g(j)", c="d", a="a", b="j")

    claim = "c*d*((j - a + 1)*{h} - {f}*{g}) >= 0"
    _along(by, claim, step, **{name: ("sum", f"{name}(j)") for name in "fgh"})


@script
def weierstrass_product(by: Lines) -> None:
    claim = "{p} >= 1 + {s} and {p} >= 0 and {p} <= 1"
    _along(by, claim, lambda by: None, p=("prod", "f(j)"), s=("sum", "f(j) - 1"))


@script
def product_below_exp(by: Lines) -> None:
    def step(by: Lines) -> None:
        before, after = (f"sum(f(i) - 1, i, a, {end})" for end in ("j", "j + 1"))
        by.alike("exp(z)", after, f"{before} + (f(j + 1) - 1)")
        by.cite("exp-sum", x=before, y="f(j + 1) - 1")
        by.cite("exp-tangent", x="f(j + 1) - 1")

    _along(by, "{p} <= exp({s}) and {p} >= 0", step, p=("prod", "f(j)"), s=("sum", "f(j) - 1"))
