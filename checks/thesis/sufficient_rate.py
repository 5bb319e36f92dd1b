"""Section 3.3 of Wu (2023): how slowly U must grow for the regret bound to be sublinear.

With constants dropped, the bound is T/H + H·T/log T + √(H·log T)·U.
"""

from collections.abc import Iterator
from dataclasses import replace

from flint import arb

from lzproofs.verify import (
    Budget,
    Check,
    Exhaustive,
    Formula,
    Outcome,
    Result,
    Verdict,
    at_most,
    ball,
    claim,
    grid,
)

BOUND = "bound(T, H, U) = T/H + H*T/log(T) + sqrt(H*log(T))*U"


class NoHorizonWorks(Check):
    """Some H(T) is claimed to exist, so only a proof about every H can refute the claim."""

    label = "every horizon"

    def __init__(self, rate: str) -> None:
        self.rate = rate

    def run(self, budget: Budget) -> Result:
        linear = Formula(f"bound(T, H, {self.rate}) >= T", ["T: real >= 2", "H: real >= 1", BOUND])
        result = linear.outcome(replace(budget, report=lambda interim: None))
        if result.verdict is not Verdict.PROVED:
            return Result(Verdict.UNKNOWN, "the bound could not be shown to stay above T")
        return Result(
            Verdict.REFUTED,
            "with this U, the bound is proved to be at least T for every H ≥ 1",
            counterexample={"U": self.rate},
            evidence=result.evidence,
            parts=(result,),
        )


@claim(
    "u-rate-suffices",
    source="Wu (2023), Section 3.3",
    statement=r"U = O\left(\frac{T}{\sqrt{\log T}}\right) \implies \exists H:\ "
    r"\frac{T}{H} + \frac{HT}{\log T} + \sqrt{H \log T}\, U = o(T)",
    hypotheses=[r"H \ge 1 \text{ may depend on } T"],
    depends=["regret-reduction"],
    expect="refuted",
    flaw="one-symbol",
    note="It has O for o. With a big O, the bound's term in U is √H·T. With a little o, the "
    "sentence is right.",
)
def big_o_suffices() -> Check:
    """If U = O(T/√log T), some horizon makes the regret bound sublinear."""
    return NoHorizonWorks("T/sqrt(log(T))")


def two_rates(constant: int = 3) -> Formula:
    return Formula(
        f"bound(T, H, T/(g*sqrt(log(T)))) <= {constant}*T/sqrt(H)"
        f" and bound(T, log(T)^(1/3), T/log(T)) <= {constant}*T/log(T)^(1/3)",
        ["T: real >= 3", "g: real >= 1", "H := min(g, sqrt(log(T)))", BOUND],
    )


@claim(
    "u-rate-suffices-repaired",
    source="Wu (2023), Section 3.3, repaired",
    **two_rates().displayed,
    depends=["regret-reduction"],
    repairs="u-rate-suffices",
    expect="proved",
    note="If g → ∞, so does H, and so U = o(T/√log T) makes the bound sublinear. The second half "
    "is for U = T/log T.",
    neighbours={"constant 2": {"constant": 2}},
)
def little_o_suffices(constant: int = 3) -> Iterator[Check]:
    """If U = T/(g·√log T), then H = min(g, √log T) keeps the regret bound within 3T/√H."""
    yield two_rates(constant)

    def sublinear(digits: int, g: int) -> Iterator[Outcome]:
        log_t = digits * ball(10).log()

        def per_step(H: arb, u_per_step: arb) -> arb:
            return 1 / H + H / log_t + (H * log_t).sqrt() * u_per_step

        H = ball(g).min(log_t.sqrt())
        yield at_most(per_step(H, 1 / (g * log_t.sqrt())), constant / H.sqrt())
        yield at_most(per_step(log_t.root(3), 1 / log_t), constant / log_t.root(3))

    yield Exhaustive(
        sublinear,
        grid(digits=[2**k for k in range(21)], g=[2**k for k in range(13)]),
        range="log₁₀ T and g powers of 2, up to 2^20 and 2^12",
    )
