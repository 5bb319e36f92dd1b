"""Lemma 2 of Wu (2023): Azuma's inequality, proved, and tested on the worst martingale there is.

With steps on a lattice, the largest chance of reaching a level can be found exactly, backwards from
the last step. A step of mean zero is a mixture of steps with at most two values, so only those
need be tried.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

import numpy as np
from flint import fmpq

from lzproofs.verify import Check, Exhaustive, Formula, Outcome, Statistical, at_most, ball, claim

from .._mdps import SECONDS, proved_unless

LEMMAS = Path(__file__).parent / "lemmas" / "lemma_2.toml"
HYPOTHESES = {
    "centred": "E[X(i) | F(i - 1)] == 0 for 1 <= i <= T",
    "bounded": "abs(X(i)) <= c(i) for 1 <= i <= T",
    "moving": "sum(c(i)^2, i, 1, T) > 0",
}


def worst_tails(bounds: Sequence[int]) -> Iterator[list[fmpq]]:
    """The largest P(Σ X_i ≥ x) for x = 0, 1, ..., over integer martingales with |X_i| ≤ bounds[i].

    The first list is for the last step alone, the next for the last two, and so on.
    """
    tails = [fmpq(1)]
    for bound in reversed(bounds):
        # With `needed` still to go, `after[needed + bound]` is the best chance from the next step.
        after = [fmpq(1)] * bound + tails + [fmpq(0)] * (2 * bound)
        moves = list(product(range(1, bound + 1), repeat=2))
        tails = [
            max(
                [after[at]]
                + [
                    (down * after[at - up] + up * after[at + down]) / (up + down)
                    for up, down in moves
                ]
            )
            for at in range(bound, len(tails) + 2 * bound)
        ]
        yield tails


def tail(factor: int = 2, without: str = "") -> Formula:
    level = f"sqrt({factor}*sum(c(i)^2, i, 1, T)*log(1/delta))"
    names = ["T: int >= 1", "delta: real in (0, 1)", "F: filtration", "X(i): random", "c(i): real"]
    kept = [text for name, text in HYPOTHESES.items() if name != without]
    text, changed = f"Pr[sum(X(i), i, 1, T) >= {level}] <= delta", factor != 2 or bool(without)
    proof = "use azuma with K(i) = F(i - 1)"
    return proved_unless(changed, text, [*names, *kept], proof=proof, lemmas=LEMMAS)


@claim(
    "lemma-2",
    source="Wu (2023), Lemma 2",
    **tail().displayed,
    expect="proved",
    timeout=SECONDS,
    flaw="tacit",
    note="We take some c_i to be positive, as is usual; if none is, the event is 0 ≥ 0.",
    neighbours={
        "without the factor 2": {"factor": 1},
        "with steps of any mean": {"without": "centred"},
        "with steps of any size": {"without": "bounded"},
        "where every c_i may be 0": {"without": "moving"},
    },
)
def azuma(factor: int = 2, without: str = "", thorough: bool = False) -> Iterator[Check]:
    """A martingale with bounded steps reaches Azuma's level with probability at most δ."""
    yield tail(factor, without)

    steps = 120 if thorough else 40
    short = [bounds for length in (1, 2, 3) for bounds in product((1, 2, 3), repeat=length)]
    long = [cycle * (steps // len(cycle)) for cycle in [(1,), (4,), (1, 4), (1, 2, 3, 5)]]

    def below_bound(c: Sequence[int]) -> Iterator[Outcome]:
        """A level between integers is as hard to reach as the next, so this covers every δ."""
        for length, tails in enumerate(worst_tails(c), start=1):
            spread = factor * sum(bound**2 for bound in c[-length:])
            for level, chance in enumerate(tails[1:], start=1):
                delta = ball(fmpq(-(level**2), spread)).exp()
                yield at_most(ball(chance) / delta, 1, last_steps=length, level=level)

    yield Exhaustive(
        below_bound,
        ({"c": bounds} for bounds in short + long),
        range=f"every δ and every integer martingale of up to {steps} steps whose bounds c_i repeat"
        " (1), (4), (1, 4) or (1, 2, 3, 5); up to 3 steps, any c_i ≤ 3",
    )

    length, delta = 400, 0.01
    level = math.sqrt(factor * length * math.log(1 / delta))

    def climbs(rng: np.random.Generator, count: int) -> np.ndarray:
        signs = 2 * rng.integers(2, size=(count, length), dtype=np.int16) - 1
        return np.asarray(signs.cumsum(axis=1, dtype=np.int16).max(axis=1) >= level)

    yield Statistical(
        climbs,
        at_most=delta,
        samples=5000,
        range=f"a fair walk of {length} steps that stops at the level, δ = {delta}",
    )
