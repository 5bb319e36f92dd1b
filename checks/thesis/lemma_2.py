"""Lemma 2 of Wu (2023): Azuma's inequality, against the worst martingale there is.

With steps on a lattice, the largest chance of reaching a level can be found exactly, backwards from
the last step. A step of mean zero is a mixture of steps with at most two values, so only those
need be tried.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
from flint import fmpq

from lzproofs.verify import (
    AllOf,
    Check,
    Exhaustive,
    Formula,
    Outcome,
    Statistical,
    at_most,
    ball,
    claim,
    grid,
)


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


@claim(
    "lemma-2",
    source="Wu (2023), Lemma 2",
    statement=r"\mathbb{P}\left(\sum_{i=1}^{T} X_i \ge \sqrt{2 \bar c_T^2 \log\frac1\delta}\right)"
    r" \le \delta",
    hypotheses=[
        r"(X_i) \text{ is a martingale difference sequence}",
        r"|X_i| \le c_i",
        r"\bar c_T^2 = \sum_{i=1}^{T} c_i^2 > 0",
        r"0 < \delta < 1",
    ],
    depends=["lemma-2-one-step"],
    expect="verified",
    flaw="tacit",
    note="We take some c_i to be positive, as is usual; if none is, the event is 0 ≥ 0.",
    neighbours={"without the factor 2": {"factor": 1}},
)
def azuma(factor: int = 2, thorough: bool = False) -> Iterator[Check]:
    """A martingale with bounded steps reaches Azuma's level with probability at most δ."""
    steps = 120 if thorough else 40
    short = [bounds for length in (1, 2, 3) for bounds in product((1, 2, 3), repeat=length)]
    long = [cycle * (steps // len(cycle)) for cycle in [(1,), (4,), (1, 4), (1, 2, 3, 5)]]

    def below_bound(c: Sequence[int]) -> Iterator[Outcome]:
        """A level between integers is as hard to reach as the next, so this covers every δ."""
        for length, tails in enumerate(worst_tails(c), start=1):
            spread = factor * sum(bound**2 for bound in c[-length:])
            for level, tail in enumerate(tails[1:], start=1):
                delta = ball(fmpq(-(level**2), spread)).exp()
                yield at_most(ball(tail) / delta, 1, last_steps=length, level=level)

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


@claim(
    "lemma-2-one-step",
    source="Wu (2023), Lemma 2: the step of its usual proof",
    statement=r"e^{y} \le e^{c^2/2} + y\,\frac{\sinh c}{c}",
    hypotheses=[r"|y| \le c", "c > 0"],
    expect="proved",
    timeout=40,
    note="The last term has mean zero, so each step multiplies E exp(λΣX) by at most exp(λ²c²/2).",
    neighbours={"c²/3 in the exponent": {"divisor": 3}},
)
def hoeffding_step(divisor: int = 2) -> Iterator[Check]:
    """On [−c, c], the exponential lies below a line whose height at 0 is exp(c²/2)."""
    yield AllOf(
        Formula(
            "exp(y) <= cosh(c) + y*sinh(c)/c",
            ["c: real > 0", "y: real in [-c, c]"],
            label="below the chord",
        ),
        Formula(f"cosh(c) <= exp(c^2/{divisor})", ["c: real > 0"], label="the chord's height"),
        label="formulas",
    )

    def below_line(c: fmpq, share: fmpq) -> Outcome:
        line = ball(c * c / divisor).exp() + share * ball(c).sinh()
        return at_most(ball(share * c).exp(), line)

    yield Exhaustive(
        below_line,
        grid(c=[fmpq(2) ** k for k in range(-8, 5)], share=[fmpq(k, 8) for k in range(-8, 9)]),
        range="c a power of 2 from 1/256 to 16, y/c a multiple of 1/8",
    )
