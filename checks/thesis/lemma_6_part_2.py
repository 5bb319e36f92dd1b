"""Lemma 6.2 of Wu (2023), its proof in Appendix A.2, and its use in equation (3.42)."""

from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import Any

from flint import fmpq_poly

from lzproofs.theory.poisson_binomial import law, reversed_hazards, truncated_mean
from lzproofs.verify import (
    AllOf,
    Argument,
    Check,
    Exhaustive,
    Formula,
    Outcome,
    at_least,
    claim,
    equal,
)

from .._u_bound import NO_FLOOR
from ._bernoulli import HYPOTHESES, TRIALS, Chances, masses, numerically

Count = Callable[[int, int], int]  # the k of the bound kε, from m and γ

FLOOR = r"\tilde p_i \ge \epsilon"


@claim(
    "eq-A.10",
    source="Wu (2023), equations (A.4) to (A.10)",
    statement=r"h(m + 1, l) - h(m, l) = c \left(\frac{\mathbb{P}(X_m = l - 1)}"
    r"{\mathbb{P}(X_m \le l - 1)} - \frac{\mathbb{P}(X_m = \gamma)}{\mathbb{P}(X_m \le \gamma)}"
    r"\right)",
    hypotheses=[
        *HYPOTHESES,
        r"h(m, l) = \mathbb{P}(X_m \ge l \mid X_m \le \gamma)",
        r"c = \tilde p_{m+1} \mathbb{P}(X_m < l) / \mathbb{P}(X_{m+1} \le \gamma) > 0",
        r"1 \le l \le \gamma \le m",
    ],
    expect="proved",
    timeout=40,
    neighbours={"no mass leaves past γ": {"leaving": 0}},
)
def one_more_trial(leaving: int = 1, thorough: bool = False) -> Iterator[Check]:
    """One more trial raises P(X ≥ l | X ≤ γ) just when Lemma 6.1's ratio falls from l − 1 to γ."""
    # `below` is P(X < l), `within` P(l ≤ X ≤ γ), `edge` P(X = l − 1) and `top` P(X = γ).
    masses_named = ["below, within, edge, top: real > 0", "top <= within", "p: real in (0, 1)"]
    total_after = f"after := below + within - {leaving}*p*top"
    yield AllOf(
        Formula(
            "sum(p*q(j - 1) + (1 - p)*q(j), j, l, g)"
            f" == sum(q(j), j, l, g) + p*q(l - 1) - {leaving}*p*q(g)",
            ["l: int >= 0", "g: int >= l", "p: real in (0, 1)", "q(j): real"],
            label="(A.4), and (A.5) as its case l = 0",
        ),
        Formula(
            f"(within + p*edge - {leaving}*p*top)/after - within/(below + within)"
            " == p*below/after*(edge/below - top/(below + within)) and p*below/after > 0",
            [*masses_named, total_after],
            label="(A.6) to (A.10)",
        ),
        label="formulas",
    )

    def recurrences(p: Chances) -> Iterator[Outcome]:
        old, chance = masses(p[:-1]), p[-1]
        before, after = list(accumulate(old)), list(accumulate(masses(p)))
        ratios = reversed_hazards(old)
        for cap in range(1, len(old)):
            yield equal(after[cap], before[cap] - leaving * chance * old[cap], gamma=cap)
            rises = [before[j] / before[cap] - after[j] / after[cap] for j in range(cap)]
            falls = [before[j] * (ratios[j] - ratios[cap]) for j in range(cap)]
            yield equal(rises, [chance * fall / after[cap] for fall in falls], gamma=cap)

    yield from numerically(recurrences, thorough, fewest=2)


@claim(
    "lemma-6-monotone-mean",
    source="Wu (2023), Appendix A.2",
    statement=r"\mathbb{E}[X_{m+1} \mid X_{m+1} \le \gamma]"
    r" \ge \mathbb{E}[X_m \mid X_m \le \gamma]",
    hypotheses=[*HYPOTHESES, r"1 \le \gamma \le m"],
    depends=["lemma-6.1", "eq-A.10"],
    expect="verified",
    neighbours={"it rises by the new trial's chance": {"gain": 1}},
)
def monotone_mean(gain: int = 0, thorough: bool = False) -> Iterator[Check]:
    """One more trial never lowers the truncated mean."""

    def rises(p: Chances) -> Iterator[Outcome]:
        for cap in range(1, len(p)):
            before = truncated_mean(masses(p[:-1]), cap)
            yield at_least(truncated_mean(masses(p), cap), before + gain * p[-1], gamma=cap)

    return numerically(rises, thorough, fewest=2)


def floor_of(p: Chances, floored: bool) -> Any:
    """The largest ε that the chances allow; or one that all but the largest may fall below."""
    return min(p) if floored else max(p)


def mean_is_at_least(count: Count, thorough: bool, floored: bool = True) -> Iterator[Check]:
    def bounded(p: Chances) -> Iterator[Outcome]:
        for cap in range(1, len(p) + 2):
            k = count(len(p), cap)
            yield at_least(truncated_mean(masses(p), cap), k * floor_of(p, floored), gamma=cap, k=k)

    return numerically(bounded, thorough)


def for_all_chances(count: Count, thorough: bool, floored: bool) -> Check:
    """E[(X − kε)·[X ≤ γ]] ≥ 0, for every ε and all chances in [ε, 1].

    The left side is affine in each chance, so it is least where each is ε or 1. There it is a
    polynomial in ε, which is nonnegative on [0, 1] if its Bernstein coefficients are.
    """
    most, eps = 30 if thorough else 14, fmpq_poly([0, 1])

    def certified(m: int, sure: int) -> Iterator[Outcome]:
        total = moment = fmpq_poly()
        for cap, mass in enumerate([0] * sure + law([eps if floored else 0] * (m - sure)) + [0]):
            total, moment = total + mass, moment + cap * mass
            excess = moment - count(m, cap) * eps * total
            reverse = fmpq_poly([excess[power] for power in range(m + 1, -1, -1)])
            yield at_least(reverse(eps + 1).coeffs(), 0, gamma=cap)

    corners = ({"m": m, "sure": sure} for m in range(most + 1) for sure in range(m + 1))
    extent = f"up to {most} variables, every γ, every ε and all chances in [ε, 1]"
    certificate = Exhaustive(certified, corners, range=extent, label="Bernstein coefficients")
    return Argument(certificate, label="all chances at once")


READINGS: dict[str, Count] = {"k = γ": lambda m, cap: cap, "k = m": lambda m, cap: m}


@claim(
    "lemma-6.2",
    source="Wu (2023), Lemma 6, part 2",
    statement=r"\mathbb{E}[X_m \mid X_m \le \gamma] \ge k\epsilon",
    hypotheses=[*HYPOTHESES, FLOOR, r"\gamma \ge 1", r"k = \gamma \text{ or } k = m"],
    depends=["lemma-6-monotone-mean"],
    expect="refuted",
    flaw="slip",
    note="k is never defined, and both readings fail. Harmless: the proof needs only min(m, γ)·ε.",
)
def undefined_k(thorough: bool = False) -> Iterator[Check]:
    """The truncated mean is at least kε."""
    for reading, count in READINGS.items():
        yield AllOf(*mean_is_at_least(count, thorough), label=reading)


@claim(
    "lemma-6.2-repaired",
    source="Wu (2023), Lemma 6, part 2, repaired",
    statement=r"\mathbb{E}[X_m \mid X_m \le \gamma] \ge \min(m, \gamma)\, \epsilon",
    hypotheses=[*HYPOTHESES, FLOOR, r"\gamma \ge 1"],
    depends=["lemma-6-monotone-mean"],
    repairs="lemma-6.2",
    expect="verified",
    neighbours={reading: {"count": count} for reading, count in READINGS.items()} | NO_FLOOR,
)
def truncated_mean_bound(
    count: Count = min, floored: bool = True, thorough: bool = False
) -> Iterator[Check]:
    """If no chance is below ε, the truncated mean is at least min(m, γ)·ε."""
    yield for_all_chances(count, thorough, floored)
    yield from mean_is_at_least(count, thorough, floored)


@claim(
    "eq-3.42",
    source="Wu (2023), equations (3.40) to (3.42)",
    statement=r"\mathbb{E}\left[[X_m \le l - 1]\,(X_m - \epsilon(l - 1))\right] \ge 0",
    hypotheses=[*TRIALS, FLOOR, r"m \ge l - 1"],
    depends=["lemma-6.2"],
    expect="verified",
    note="It needs m ≥ l − 1 trials, which the inductive step has, since there |S| ≥ l.",
    neighbours={"one trial too few": {"short": 1}, **NO_FLOOR},
)
def light_responses(
    short: int = 0, floored: bool = True, thorough: bool = False
) -> Iterator[Check]:
    """With a floor and l − 1 trials or more, a count below l still averages ε(l − 1) or more."""
    yield for_all_chances(lambda m, cap: cap if cap <= m + short else 0, thorough, floored)

    def nonnegative(p: Chances) -> Iterator[Outcome]:
        eps = floor_of(p, floored)
        for l in range(1, len(p) + short + 2):
            light = enumerate(masses(p)[:l])
            yield at_least(sum(mass * (j - eps * (l - 1)) for j, mass in light), 0, l=l)

    yield from numerically(nonnegative, thorough)
