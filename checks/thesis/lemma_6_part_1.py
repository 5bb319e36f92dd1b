"""Lemma 6.1 of Wu (2023), and its proof in Appendix A.1."""

from collections.abc import Iterator
from itertools import accumulate
from math import comb, prod

from flint import fmpq_poly

from lzproofs.theory.poisson_binomial import reversed_hazards
from lzproofs.verify import Check, Formula, Outcome, at_least, claim, equal, greater

from ._bernoulli import DEPENDENT, Chances, about_trials, masses, numerically, times

# S(n, k) is the k-th elementary symmetric polynomial in the odds of the first n trials.
SYMMETRIC = [
    "S(0, k) = 1 if k == 0 else 0",
    "S(n, k) = S(n - 1, k) + p(n)/(1 - p(n))*S(n - 1, k - 1)",
]


def newton_formula(factor: int = 1, independent: bool = True) -> Formula:
    below, here, above = (f"(S(m, {k})/binomial(m, {k}))" for k in ("j - 1", "j", "j + 1"))
    return about_trials(
        "Pr[X(m) == j] == S(m, j)*prod(1 - p(i), i, 1, m)"
        f" and (1 <= j < m implies {here}^2 >= {times(factor)}{below}*{above})",
        ["j: int", *SYMMETRIC],
        "use count-by-odds" if factor == 1 else "",
        independent,
    )


@claim(
    "lemma-6-newton",
    source="Wu (2023), Appendix A.1",
    **newton_formula().displayed,
    expect="proved",
    note="The thesis cites Newton's inequality. Here it is proved, by induction on m.",
    neighbours={"with a factor 2": {"factor": 2}, **DEPENDENT},
)
def newton(factor: int = 1, independent: bool = True, thorough: bool = False) -> Iterator[Check]:
    """The law is proportional to the odds' symmetric polynomials, whose means are log-concave."""
    yield newton_formula(factor, independent)

    def symmetric_means(p: Chances) -> Iterator[Outcome]:
        symmetric = prod(fmpq_poly([1, chance / (1 - chance)]) for chance in p)
        S = fmpq_poly(symmetric).coeffs()
        none_succeed = prod(1 - chance for chance in p)
        yield equal(masses(p, independent), [value * none_succeed for value in S])
        means = [value / comb(len(p), j) for j, value in enumerate(S)]
        for j in range(1, len(p)):
            yield at_least(means[j] ** 2 / (means[j - 1] * means[j + 1]), factor, j=j)

    yield from numerically(symmetric_means, thorough)


def log_concave_formula(factor: int = 1, independent: bool = True) -> Formula:
    return about_trials(
        f"Pr[X(m) == j]^2 >= {times(factor)}Pr[X(m) == j - 1]*Pr[X(m) == j + 1]",
        ["j: int"],
        "use count-log-concave" if factor == 1 else "",
        independent,
    )


@claim(
    "lemma-6-log-concave",
    source="Wu (2023), Appendix A.1",
    **log_concave_formula().displayed,
    depends=["lemma-6-newton"],
    expect="proved",
    neighbours={"with a factor 5": {"factor": 5}, **DEPENDENT},
)
def log_concave(
    factor: int = 1, independent: bool = True, thorough: bool = False
) -> Iterator[Check]:
    """The law of a sum of independent Bernoulli variables is log-concave."""
    yield log_concave_formula(factor, independent)

    def concave(p: Chances) -> Outcome:
        P = masses(p, independent)
        return (at_least(P[j] ** 2, factor * P[j - 1] * P[j + 1], j=j) for j in range(1, len(p)))

    yield from numerically(concave, thorough, fewest=2)


def falling_ratio_formula(
    factor: int = 1, independent: bool = True, beyond: int = 0, idle: int = 0
) -> Formula:
    return about_trials(
        f"Pr[X(m) == j]/Pr[X(m) <= j] > {times(factor)}Pr[X(m) == j + 1]/Pr[X(m) <= j + 1]",
        ["j: int >= 0", f"j < m + {beyond}" if beyond else "j < m"],
        "use count-ratio-falls" if (factor, beyond, idle) == (1, 0, 0) else "",
        independent,
        chances="[0, 1)" if idle else "(0, 1)",
    )


@claim(
    "lemma-6.1",
    source="Wu (2023), Lemma 6, part 1",
    **falling_ratio_formula().displayed,
    depends=["lemma-6-log-concave", "eq-A.3"],
    expect="proved",
    flaw="tacit",
    note="We take the Y_i to be independent. The lemma doesn't say so, but its proof and its use "
    "both have that.",
    neighbours={
        "it halves": {"factor": 2},
        "counts above m": {"beyond": 2},
        "two trials never succeed": {"idle": 2},
        **DEPENDENT,
    },
)
def falling_ratio(
    factor: int = 1,
    independent: bool = True,
    beyond: int = 0,
    idle: int = 0,
    thorough: bool = False,
) -> Iterator[Check]:
    """For independent trials, P(X = j)/P(X ≤ j) falls strictly as j goes from 0 to m."""
    yield falling_ratio_formula(factor, independent, beyond, idle)

    def falls(p: Chances) -> Outcome:
        ratios = reversed_hazards(masses(p + (0,) * idle, independent) + [0] * beyond)
        return (greater(ratios[j], factor * ratios[j + 1], j=j) for j in range(len(ratios) - 1))

    yield from numerically(falls, thorough)


def difference_formula(start: int) -> Formula:
    return about_trials(
        "q(j)/Pr[X(m) <= j] - q(j + 1)/Pr[X(m) <= j + 1]"
        f" == (q(j)*q({start}) + sum(q(j)*q(k) - q(j + 1)*q(k - 1), k, 1, j))"
        f"/(sum(q(k), k, {start}, j)*sum(q(k), k, {start}, j + 1))",
        [f"j: int >= {start}", "j < m", "q(k) := Pr[X(m) == k]"],
        "use difference-of-ratios" if start == 0 else "",
    )


def difference_of_ratios(start: int, thorough: bool) -> Iterator[Check]:
    """(A.1) = (A.2) = (A.3), with sums from `start`."""
    yield difference_formula(start)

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


@claim(
    "eq-A.3",
    source="Wu (2023), equations (A.1) to (A.3)",
    **difference_formula(start=1).displayed,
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
    **difference_formula(start=0).displayed,
    repairs="eq-A.3",
    expect="proved",
    neighbours={"sums from 1": {"start": 1}},
)
def sums_from_zero(start: int = 0, thorough: bool = False) -> Iterator[Check]:
    """The difference of neighbouring ratios is one fraction, with sums from 0."""
    return difference_of_ratios(start, thorough)
