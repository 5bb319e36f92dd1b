"""Lemma 6.1 of Wu (2023), and its proof in Appendix A.1."""

from collections.abc import Iterator
from itertools import accumulate, pairwise
from math import comb, prod
from typing import Any

from flint import fmpq_poly

from lzproofs.theory.poisson_binomial import reversed_hazards
from lzproofs.verify import AllOf, Check, Formula, Outcome, at_least, claim, equal, greater

from ._bernoulli import HYPOTHESES, LAW, Chances, masses, numerically

SUPPORT = "(P({m}, {j}) > 0 if 0 <= {j} <= {m} else P({m}, {j}) == 0)"
LOG_CONCAVE = "P({m}, {j})^2 >= P({m}, {j} - 1)*P({m}, {j} + 1)"
INVARIANT = f"{SUPPORT} and {LOG_CONCAVE}"


@claim(
    "lemma-6-newton",
    source="Wu (2023), Appendix A.1",
    statement=r"p_j = S_j \prod_{i=1}^{m} (1 - \tilde p_i), \qquad"
    r" \left(\frac{S_j}{\binom mj}\right)^2"
    r" \ge \frac{S_{j-1}}{\binom{m}{j-1}} \cdot \frac{S_{j+1}}{\binom{m}{j+1}}",
    hypotheses=[*HYPOTHESES, r"S_j = e_j\left(\tfrac{\tilde p_i}{1 - \tilde p_i}\right)"],
    expect="verified",
    neighbours={"with a factor 2": {"factor": 2}},
)
def newton(factor: int = 1, thorough: bool = False) -> Iterator[Check]:
    """The law is proportional to the odds' symmetric polynomials, whose means are log-concave."""

    def symmetric_means(p: Chances) -> Iterator[Outcome]:
        symmetric = prod(fmpq_poly([1, chance / (1 - chance)]) for chance in p)
        S = fmpq_poly(symmetric).coeffs()
        none_succeed = prod(1 - chance for chance in p)
        yield equal(masses(p), [value * none_succeed for value in S])
        means = [value / comb(len(p), j) for j, value in enumerate(S)]
        for j in range(1, len(p)):
            yield at_least(means[j] ** 2 / (means[j - 1] * means[j + 1]), factor, j=j)

    return numerically(symmetric_means, thorough)


@claim(
    "lemma-6-log-concave",
    source="Wu (2023), Appendix A.1",
    statement=r"\mathbb{P}(X_m = j)^2 \ge \mathbb{P}(X_m = j - 1)\, \mathbb{P}(X_m = j + 1)",
    hypotheses=HYPOTHESES,
    depends=["lemma-6-newton"],
    expect="proved",
    timeout=40,
    note="The machine's proof is by induction on m, and needs no Newton inequality.",
    neighbours={"with a factor 5": {"factor": 5}},
)
def log_concave(factor: int = 1, thorough: bool = False) -> Iterator[Check]:
    """The law of a sum of independent Bernoulli variables is log-concave."""
    yield Formula(
        f"P(m, j)^2 >= {factor}*P(m, j - 1)*P(m, j + 1)",
        ["m: int >= 0", "j: int", *LAW, f"invariant: {INVARIANT.format(m='m', j='j')}"],
    )

    def concave(p: Chances) -> Outcome:
        P = masses(p)
        return (at_least(P[j] ** 2 / (P[j - 1] * P[j + 1]), factor, j=j) for j in range(1, len(p)))

    yield from numerically(concave, thorough, fewest=2)


def one_shared_draw(p: Chances) -> list[Any]:
    """The law of X_m when each Y_i is [u < p_i] for one uniform u."""
    return [high - low for high, low in pairwise([1, *sorted(p, reverse=True), 0])]


@claim(
    "lemma-6.1",
    source="Wu (2023), Lemma 6, part 1",
    statement=r"\frac{\mathbb{P}(X_m = j)}{\mathbb{P}(X_m \le j)}"
    r" > \frac{\mathbb{P}(X_m = j + 1)}{\mathbb{P}(X_m \le j + 1)}",
    hypotheses=[*HYPOTHESES, r"0 \le j < m"],
    depends=["lemma-6-log-concave", "eq-A.3"],
    expect="proved",
    timeout=40,
    flaw="tacit",
    note="We take the Y_i to be independent. The lemma doesn't say so, but its proof and its use "
    "both have that.",
    neighbours={"it halves": {"factor": 2}, "without independence": {"independent": False}},
)
def falling_ratio(
    factor: int = 1, independent: bool = True, thorough: bool = False
) -> Iterator[Check]:
    """For independent trials, P(X = j)/P(X ≤ j) falls strictly as j grows."""

    def falls(p: Chances) -> Outcome:
        ratios = reversed_hazards(masses(p) if independent else one_shared_draw(p))
        return (greater(ratios[j], factor * ratios[j + 1], j=j) for j in range(len(p)))

    yield from numerically(falls, thorough)
    if independent:
        yield Formula(
            f"{factor}*P(m, j + 1)/sum(P(m, i), i, 0, j + 1) < P(m, j)/sum(P(m, i), i, 0, j)",
            [
                "m: int >= 1",
                "j: int in [0, m - 1]",
                *LAW,
                f"lemma: {INVARIANT.format(m='n', j='k')} for n >= 0, k",
            ],
        )


def difference_of_ratios(start: int, thorough: bool) -> Iterator[Check]:
    """(A.1) = (A.2) = (A.3), with sums from `start`."""
    yield AllOf(
        Formula(
            "sum(here*q(i) - next*q(i - 1), i, 1, j)"
            " == here*(sum(q(i), i, 0, j) - q(0)) - next*(sum(q(i), i, 0, j) - q(j))",
            ["j: int >= 0", "here, next: real", "q(i): real"],
            label="the sum in the numerator",
        ),
        Formula(
            "here/total - next/(total + next)"
            f" == (here*p{start} + here*(total - p0) - next*(total - here))/(kept*(kept + next))",
            [
                "p0, p1, here, next: real > 0",  # `here` is p_j, and `total` is P(X ≤ j)
                f"total: real >= p0 + {start}*here",
                f"kept := total - {start}*p0",
            ],
            label="the fraction",
        ),
        label="formulas",
    )

    def chain(p: Chances) -> Iterator[Outcome]:
        P = masses(p)
        ratios = reversed_hazards(P)
        totals = [0] * start + list(accumulate(P[start:]))
        for j in range(start, len(p)):
            difference = ratios[j] - ratios[j + 1]
            yield equal(difference, P[j] / totals[j] - P[j + 1] / totals[j + 1], j=j)
            crossed = sum(P[j] * P[i] - P[j + 1] * P[i - 1] for i in range(1, j + 1))
            yield equal(difference, (P[j] * P[start] + crossed) / (totals[j] * totals[j + 1]), j=j)

    yield from numerically(chain, thorough)


def difference_statement(start: int) -> str:
    return (
        r"\frac{\mathbb{P}(X_m = j)}{\mathbb{P}(X_m \le j)}"
        r" - \frac{\mathbb{P}(X_m = j + 1)}{\mathbb{P}(X_m \le j + 1)}"
        rf" = \frac{{p_j p_{start} + \sum_{{i=1}}^{{j}} (p_j p_i - p_{{j+1}} p_{{i-1}})}}"
        rf"{{\sum_{{i={start}}}^{{j}} p_i \cdot \sum_{{i={start}}}^{{j+1}} p_i}}"
    )


@claim(
    "eq-A.3",
    source="Wu (2023), equations (A.1) to (A.3)",
    statement=difference_statement(start=1),
    hypotheses=[*HYPOTHESES, r"p_j = \mathbb{P}(X_m = j)", r"1 \le j < m"],
    expect="refuted",
    flaw="slip",
    note="The sums leave out P(X = 0). Harmless: with it, the same argument goes through.",
)
def sums_from_one(thorough: bool = False) -> Iterator[Check]:
    """The difference of neighbouring ratios is one fraction, with sums from 1."""
    return difference_of_ratios(1, thorough)


@claim(
    "eq-A.3-repaired",
    source="Wu (2023), equations (A.1) to (A.3), repaired",
    statement=difference_statement(start=0),
    hypotheses=[*HYPOTHESES, r"p_j = \mathbb{P}(X_m = j)", r"0 \le j < m"],
    repairs="eq-A.3",
    expect="proved",
    timeout=40,
    neighbours={"sums from 1": {"start": 1}},
)
def sums_from_zero(start: int = 0, thorough: bool = False) -> Iterator[Check]:
    """The difference of neighbouring ratios is one fraction, with sums from 0."""
    return difference_of_ratios(start, thorough)
