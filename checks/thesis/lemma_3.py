"""Lemma 3 of Wu (2023): discounted values against the optimal gain J* and bias v*.

The proofs need only that (J*, v*) solves the optimality equation, as it does under weak
communication. The exact checks take it from the library's solver.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from lzproofs.mdp import MDP, discounted_values, solve
from lzproofs.verify import Check, Formula, Outcome, at_most, claim, less

from .._mdps import (
    ANY_MDP,
    SECONDS,
    WEAKLY_COMMUNICATING,
    on_mdps,
    optimality_equation,
    proved_unless,
)

HORIZONS = (1, 2, Fraction(100, 3))
LEMMAS = Path(__file__).parent / "lemmas" / "lemma_3.toml"
SOLUTION = (
    "V is the discounted optimum V*. J and v are any solution of the optimality equation. That "
    "weak communication gives one is bellman-solvable-repaired, which is only verified."
)


def with_values(text: str, lemma: str, solves: bool, changed: bool, *where: str) -> Formula:
    hypotheses = [optimality_equation("J", "v")] * solves + ["V == optimal_value(M, gamma)"]
    names = ["J: real", "v, V: vector(S)", "gamma: real in [0, 1)"]
    lines, proof = [*ANY_MDP, *names, *where, *hypotheses], f"use optimal-values\nuse {lemma}"
    return proved_unless(changed or not solves, text, lines, proof=proof, lemmas=LEMMAS)


def times(factor: Fraction | int) -> str:
    return "" if factor == 1 else f"({factor})*"


@cache
def optimum(mdp: MDP) -> tuple[Fraction, Fraction, dict[Any, np.ndarray]]:
    """J*, sp(v*), and V* for each horizon."""
    solution = solve(mdp, exact=True)
    values = {H: discounted_values(mdp, H, exact=True).values for H in HORIZONS}
    return solution.common_gain(), solution.span, values


def near_gain(factor: Fraction | int = 1, solves: bool = True) -> Formula:
    text = f"abs(J - (1 - gamma)*V[s]) <= {times(factor)}(1 - gamma)*span(v)"
    return with_values(text, "values-near-gain", solves, factor != 1, "s: int in [1, S]")


@claim(
    "lemma-3.1",
    source="Wu (2023), Lemma 3.1",
    **near_gain().displayed,
    depends=["bellman-solvable-repaired", "greedy-optimal"],
    timeout=SECONDS,
    expect="proved",
    note=SOLUTION,
    neighbours={
        "with 9/10 of the span": {"factor": Fraction(9, 10)},
        "without the optimality equation": {"solves": False},
    },
)
def discounted_gain(factor: Fraction | int = 1, solves: bool = True) -> Iterator[Check]:
    """Given the optimality equation, (1 − γ)V* is within (1 − γ) spans of the optimal gain."""

    def close(mdp: MDP) -> Iterator[Outcome]:
        gain, span, values = optimum(mdp)
        for H, V in values.items():
            yield at_most(abs(gain - V / H), factor * span / H, H=H)

    yield near_gain(factor, solves)
    yield from on_mdps(close, weakly_communicating=True)


def spans(compare: Callable[..., Outcome], factor: Fraction | int) -> Iterator[Check]:
    def bounded(mdp: MDP) -> Iterator[Outcome]:
        _, span, values = optimum(mdp)
        for H, V in values.items():
            yield compare(V.max() - V.min(), factor * span, H=H)

    return on_mdps(bounded, weakly_communicating=True)


@claim(
    "lemma-3.2",
    source="Wu (2023), Lemma 3.2",
    statement=r"\mathrm{sp}(V^*) < 2\, \mathrm{sp}(v^*)",
    hypotheses=[WEAKLY_COMMUNICATING, r"0 \le \gamma < 1"],
    depends=["lemma-3.1"],
    timeout=SECONDS,
    expect="refuted",
    flaw="one-symbol",
    note="It has < for ≤. Harmless: constant rewards make both sides 0, and later steps need only "
    "≤.",
)
def strict_span() -> Iterator[Check]:
    """Under weak communication, the discounted values span strictly less than twice the bias."""
    return spans(less, 2)


def within_spans(factor: Fraction | int = 2, solves: bool = True) -> Formula:
    return with_values(f"span(V) <= {times(factor)}span(v)", "span-of-values", solves, factor != 2)


@claim(
    "lemma-3.2-repaired",
    source="Wu (2023), Lemma 3.2",
    **within_spans().displayed,
    depends=["lemma-3.1"],
    repairs="lemma-3.2",
    timeout=SECONDS,
    expect="proved",
    note=SOLUTION,
    neighbours={
        "with 19/10 for 2": {"factor": Fraction(19, 10)},
        "with 1/2 for 2": {"factor": Fraction(1, 2)},
        "without the optimality equation": {"solves": False},
    },
)
def span(factor: Fraction | int = 2, solves: bool = True) -> Iterator[Check]:
    """Given the optimality equation, the discounted values span at most twice the bias."""
    yield within_spans(factor, solves)
    yield from spans(at_most, factor)
