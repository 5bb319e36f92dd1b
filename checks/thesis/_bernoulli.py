"""What the checks of Lemma 6 share: the law of X_m as a formula, and cases to try it on."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from itertools import combinations_with_replacement
from typing import Any

from flint import fmpq

from lzproofs.theory.poisson_binomial import add_trial, law
from lzproofs.verify import AllOf, Check, Exhaustive, Outcome, Property, agrees, grid
from lzproofs.verify.strategies import probabilities, sequences

Chances = tuple[Any, ...]

RECURRENCE = [
    "P(0, j) = 1 if j == 0 else 0",
    "P(m + 1, j) = p(m + 1)*P(m, j - 1) + (1 - p(m + 1))*P(m, j)",
]
LAW = ["p(i): real in (0, 1)", *RECURRENCE]
TRIALS = [r"X_m = Y_1 + \dots + Y_m", r"Y_i \sim \mathrm{Ber}(\tilde p_i) \text{ independent}"]
HYPOTHESES = [*TRIALS, r"0 < \tilde p_i < 1"]


@cache
def masses(p: Chances) -> list[Any]:
    """The library's law, built on that of one trial fewer."""
    return add_trial(masses(p[:-1]), p[-1]) if p else law([])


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
