"""What the checks of Lemma 6 share: formulas about X_m, its exact law, and cases to try it on."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from itertools import combinations_with_replacement, pairwise
from pathlib import Path
from typing import Any

from flint import fmpq

from lzproofs.theory.poisson_binomial import add_trial, law
from lzproofs.verify import AllOf, Check, Exhaustive, Formula, Outcome, Property, agrees, grid
from lzproofs.verify.strategies import probabilities, sequences

Chances = tuple[Any, ...]

LEMMAS = Path(__file__).parent / "lemmas" / "lemma_6.toml"
RECURRENCE = [
    "P(0, j) = 1 if j == 0 else 0",
    "P(m + 1, j) = p(m + 1)*P(m, j - 1) + (1 - p(m + 1))*P(m, j)",
]
DEPENDENT: dict[str, dict[str, Any]] = {"without independence": {"independent": False}}


def about_trials(
    text: str, where: list[str], proof: str, independent: bool = True, chances: str = "(0, 1)"
) -> Formula:
    """A formula about X(n), the successes in n trials. A false one is given no `proof`."""
    trials = [f"p(i): real in {chances}", "Y(i) ~ Bernoulli(p(i))"]
    trials += ["independent(Y)"] * independent
    where = ["m: int >= 0", *trials, "X(n) := sum(Y(i), i, 1, n)", *where]
    if proof and independent:
        return Formula(text, where, proof=proof, lemmas=LEMMAS)
    return Formula(text, where, seconds=10)


def times(factor: int) -> str:
    return "" if factor == 1 else f"{factor}*"


@cache
def masses(p: Chances, independent: bool = True) -> list[Any]:
    """The library's law; or the law when each Y_i is [u < p_i] for one uniform u."""
    if not independent:
        return [high - low for high, low in pairwise([1, *sorted(p, reverse=True), 0])]
    return add_trial(masses(p[:-1], True), p[-1]) if p else law([])


def numerically(test: Callable[..., Outcome], thorough: bool, fewest: int = 1) -> Iterator[Check]:
    """Put `test(p)` to lists of chances. Their order doesn't change the law."""
    most = 24 if thorough else 12
    values = [fmpq(1, 2), fmpq(1, 10), fmpq(9, 10)]
    lists = (p for m in range(fewest, most + 1) for p in combinations_with_replacement(values, m))
    yield AllOf(
        Exhaustive(
            test,
            ({"p": p} for p in lists),
            range=f"up to {most} variables, with chances in {{1/10, 1/2, 9/10}}",
        ),
        agrees(
            "P(m, j)",
            lambda m, j: [*law(Fraction(1, i + 1) for i in range(1, m + 1)), *[0] * 4][j],
            grid(m=range(5), j=range(5)),
            where=["m: int >= 0", "j: int", "p(i) = 1/(i + 1)", *RECURRENCE],
            range="the law against its recurrence, for m, j ≤ 4",
        ),
        label="the library's law",
    )
    chance = probabilities(open=True).map(lambda p: fmpq(p.numerator, p.denominator))
    yield Property(
        test,
        {"p": sequences(chance, min_size=fewest, max_size=20).map(tuple)},
        examples=25,
        range="up to 20 variables, with any chances",
    )
