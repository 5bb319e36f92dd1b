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
from ._bernoulli import DEPENDENT, Chances, about_trials, masses, numerically

Count = Callable[[int, int], int]  # the k of the bound kε, from m and γ

LEAST = "min(m, gamma)"
COUNTS: dict[str, Count] = {"gamma": lambda m, cap: cap, "m": lambda m, cap: m, LEAST: min}
READINGS = {"k = γ": "gamma", "k = m": "m"}


def one_more_trial_formula(leaving: bool = True, independent: bool = True) -> Formula:
    return about_trials(
        f"h(m + 1) - h(m) == c*(r(l - 1){' - r(gamma)' * leaving}) and c > 0",
        [
            "l: int >= 1",
            "gamma: int >= l",
            "h(n) := Pr[X(n) >= l | X(n) <= gamma]",
            "r(k) := Pr[X(m) == k]/Pr[X(m) <= k]",
            "c := p(m + 1)*Pr[X(m) <= l - 1]/Pr[X(m + 1) <= gamma]",
        ],
        "use tail-after-one-more-trial with g = gamma" if leaving else "",
        independent,
    )


@claim(
    "eq-A.10",
    source="Wu (2023), equations (A.4) to (A.10)",
    **one_more_trial_formula().displayed,
    expect="proved",
    neighbours={"no mass leaves past γ": {"leaving": False}, **DEPENDENT},
)
def one_more_trial(
    leaving: bool = True, independent: bool = True, thorough: bool = False
) -> Iterator[Check]:
    """One more trial raises P(X ≥ l | X ≤ γ) just when Lemma 6.1's ratio falls from l − 1 to γ."""
    yield one_more_trial_formula(leaving, independent)

    def recurrences(p: Chances) -> Iterator[Outcome]:
        old, chance = masses(p[:-1], independent), p[-1]
        before, after = list(accumulate(old)), list(accumulate(masses(p, independent)))
        ratios = reversed_hazards(old)
        for cap in range(1, len(old)):
            yield equal(after[cap], before[cap] - int(leaving) * chance * old[cap], gamma=cap)
            rises = [before[j] / before[cap] - after[j] / after[cap] for j in range(cap)]
            falls = [before[j] * (ratios[j] - ratios[cap]) for j in range(cap)]
            yield equal(rises, [chance * fall / after[cap] for fall in falls], gamma=cap)

    yield from numerically(recurrences, thorough, fewest=2)


def monotone_mean_formula(gain: int = 0, independent: bool = True) -> Formula:
    return about_trials(
        f"E[X(m + 1) | X(m + 1) <= gamma] >= E[X(m) | X(m) <= gamma]{' + p(m + 1)' * gain}",
        ["gamma: int >= 1"],
        "" if gain else "use count-mean-rises with g = gamma",
        independent,
    )


@claim(
    "lemma-6-monotone-mean",
    source="Wu (2023), Appendix A.2",
    **monotone_mean_formula().displayed,
    depends=["lemma-6.1", "eq-A.10"],
    expect="proved",
    neighbours={"it rises by the new trial's chance": {"gain": 1}, **DEPENDENT},
)
def monotone_mean(
    gain: int = 0, independent: bool = True, thorough: bool = False
) -> Iterator[Check]:
    """One more independent trial never lowers the truncated mean."""
    yield monotone_mean_formula(gain, independent)

    def rises(p: Chances) -> Iterator[Outcome]:
        for cap in range(1, len(p) + 1):
            before, after = (truncated_mean(masses(x, independent), cap) for x in (p[:-1], p))
            yield at_least(after, before + gain * p[-1], gamma=cap)

    yield from numerically(rises, thorough, fewest=2)


def with_floor(floored: bool) -> list[str]:
    return ["eps: real in (0, 1]", *["p(i) >= eps for 1 <= i <= m"] * floored]


def floor_of(p: Chances, floored: bool) -> Any:
    """The largest ε that the chances allow; or one that all but the largest may fall below."""
    return min(p) if floored else max(p)


def mean_is_at_least(
    count: Count, thorough: bool, floored: bool = True, independent: bool = True
) -> Iterator[Check]:
    def bounded(p: Chances) -> Iterator[Outcome]:
        for cap in range(1, len(p) + 2):
            k, mean = count(len(p), cap), truncated_mean(masses(p, independent), cap)
            yield at_least(mean, k * floor_of(p, floored), gamma=cap, k=k)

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


def truncated_mean_formula(k: str, floored: bool = True, independent: bool = True) -> Formula:
    return about_trials(
        f"E[X(m) | X(m) <= gamma] >= {k}*eps",
        ["gamma: int >= 1", *with_floor(floored)],
        "use count-truncated-mean with g = gamma" if k == LEAST and floored else "",
        independent,
    )


@claim(
    "lemma-6.2",
    source="Wu (2023), Lemma 6, part 2",
    statement=r"\mathbb{E}[X_m \mid X_m \le \gamma] \ge k\epsilon",
    hypotheses=[
        r"X_m = Y_1 + \dots + Y_m",
        r"Y_i \sim \mathrm{Ber}(\tilde p_i) \text{ independent}",
        r"0 < \tilde p_i < 1",
        r"\tilde p_i \ge \epsilon",
        r"\gamma \ge 1",
        r"k = \gamma \text{ or } k = m",
    ],
    depends=["lemma-6-monotone-mean"],
    expect="refuted",
    flaw="slip",
    note="k is never defined, and both readings fail. Harmless: the proof needs only min(m, γ)·ε.",
)
def undefined_k(thorough: bool = False) -> Iterator[Check]:
    """The truncated mean is at least kε."""
    for reading, k in READINGS.items():
        yield AllOf(*mean_is_at_least(COUNTS[k], thorough), label=reading)


@claim(
    "lemma-6.2-repaired",
    source="Wu (2023), Lemma 6, part 2, repaired",
    **truncated_mean_formula(LEAST).displayed,
    depends=["lemma-6-monotone-mean"],
    repairs="lemma-6.2",
    expect="proved",
    note="The machine's proof is a direct induction on m, which does not use part 1.",
    neighbours={**{reading: {"k": k} for reading, k in READINGS.items()}, **NO_FLOOR, **DEPENDENT},
)
def truncated_mean_bound(
    k: str = LEAST, floored: bool = True, independent: bool = True, thorough: bool = False
) -> Iterator[Check]:
    """For independent trials with no chance below ε, the truncated mean is at least min(m, γ)·ε."""
    yield truncated_mean_formula(k, floored, independent)
    yield for_all_chances(COUNTS[k], thorough, floored)
    yield from mean_is_at_least(COUNTS[k], thorough, floored, independent)


def light_responses_formula(
    short: int = 0, floored: bool = True, independent: bool = True
) -> Formula:
    return about_trials(
        "E[(1 if X(m) <= l - 1 else 0)*(X(m) - eps*(l - 1))] >= 0",
        ["l: int >= 1", f"m >= l - {1 + short}", *with_floor(floored)],
        "use light-count-excess with g = l - 1" if floored and not short else "",
        independent,
        chances="[0, 1]",
    )


@claim(
    "eq-3.42",
    source="Wu (2023), equations (3.40) to (3.42)",
    **light_responses_formula().displayed,
    depends=["lemma-6.2"],
    expect="proved",
    note="It needs m ≥ l − 1 trials, which the inductive step has, since there |S| ≥ l.",
    neighbours={"one trial too few": {"short": 1}, **NO_FLOOR, **DEPENDENT},
)
def light_responses(
    short: int = 0, floored: bool = True, independent: bool = True, thorough: bool = False
) -> Iterator[Check]:
    """With a floor and l − 1 trials or more, a count below l still averages ε(l − 1) or more."""
    yield light_responses_formula(short, floored, independent)
    yield for_all_chances(lambda m, cap: cap if cap <= m + short else 0, thorough, floored)

    def nonnegative(p: Chances) -> Iterator[Outcome]:
        eps = floor_of(p, floored)
        for l in range(1, len(p) + short + 2):
            light = enumerate(masses(p, independent)[:l])
            yield at_least(sum(mass * (j - eps * (l - 1)) for j, mass in light), 0, l=l)

    yield from numerically(nonnegative, thorough)
