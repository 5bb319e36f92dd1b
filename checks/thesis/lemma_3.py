"""Lemma 3 of Wu (2023): discounted values against the optimal gain J* and bias v*."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from lzproofs.mdp import MDP, discounted_values, solve
from lzproofs.verify import Check, Outcome, at_most, claim, less

from .._mdps import SECONDS, WEAKLY_COMMUNICATING, on_mdps

HORIZONS = (1, 2, Fraction(100, 3))
HYPOTHESES = [
    WEAKLY_COMMUNICATING,
    r"\gamma = 1 - 1/H",
    r"H \in \{1, 2, 100/3\} \text{ in the checks}",
]


@cache
def optimum(mdp: MDP) -> tuple[Fraction, Fraction, dict[Any, np.ndarray]]:
    """J*, sp(v*), and V* for each horizon."""
    solution = solve(mdp, exact=True)
    values = {H: discounted_values(mdp, H, exact=True).values for H in HORIZONS}
    return solution.common_gain(), solution.span, values


@claim(
    "lemma-3.1",
    source="Wu (2023), Lemma 3.1",
    statement=r"|J^* - (1 - \gamma) V^*(s)| \le (1 - \gamma)\, \mathrm{sp}(v^*)",
    hypotheses=HYPOTHESES,
    depends=["bellman-solvable-repaired"],
    timeout=SECONDS,
    expect="verified",
    neighbours={"with 9/10 of the span": {"factor": Fraction(9, 10)}},
)
def discounted_gain(factor: Fraction | int = 1) -> Iterator[Check]:
    """Under weak communication, (1 − γ)V* is within (1 − γ) spans of the optimal gain."""

    def close(mdp: MDP) -> Iterator[Outcome]:
        gain, span, values = optimum(mdp)
        for H, V in values.items():
            yield at_most(abs(gain - V / H), factor * span / H, H=H)

    return on_mdps(close, weakly_communicating=True)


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
    hypotheses=HYPOTHESES,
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


@claim(
    "lemma-3.2-repaired",
    source="Wu (2023), Lemma 3.2",
    statement=r"\mathrm{sp}(V^*) \le 2\, \mathrm{sp}(v^*)",
    hypotheses=HYPOTHESES,
    depends=["lemma-3.1"],
    repairs="lemma-3.2",
    timeout=SECONDS,
    expect="verified",
    neighbours={
        "with 19/10 for 2": {"factor": Fraction(19, 10)},
        "with 1/2 for 2": {"factor": Fraction(1, 2)},
    },
)
def span(factor: Fraction | int = 2) -> Iterator[Check]:
    """Under weak communication, the discounted values span at most twice the bias."""
    return spans(at_most, factor)
