"""Lemma 4 of Wu (2023): the martingale term of the regret.

Its summand is d_t + γ(V*(s_{t+1}) − V*(s_t)), where d_t = γ(E V*(s_{t+1}) − V*(s_{t+1})) has mean
0. The second part telescopes, and Azuma's inequality bounds the first.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from lzproofs.studies.audit import INEQUALITIES, Quantities
from lzproofs.verify import AllOf, Argument, Check, Outcome, at_most, claim

from .._runs import along_runs, rarely, warm_up


@claim(
    "lemma-4",
    source="Wu (2023), Lemma 4",
    statement=INEQUALITIES["lemma-4"].statement + r" \text{ with probability } 1 - \delta",
    hypotheses=[r"r \text{ is the mean reward}"],
    depends=["lemma-2", "lemma-3.2"],
    expect="supported",
    neighbours={
        "a sixteenth of the bound": {"factor": Fraction(1, 16)},
        "the rewards as paid, with their noise": {"as_paid": True},
    },
    warm_up=warm_up,
)
def martingale(factor: Any = 1, as_paid: bool = False, thorough: bool = False) -> Check:
    """With probability 1 − δ, the martingale term is at most 2·sp·(√(2T ln(1/δ)) + 1)."""

    def exceeds(x: Quantities) -> bool:
        _, left, right = INEQUALITIES["lemma-4"].sides(x)
        noise = (x.mean_reward - x.run["reward"]).sum() if as_paid else 0
        return bool(left[-1] + noise > factor * right[-1] + x.optimum.tolerance * len(x.t))

    def bounded_parts(x: Quantities) -> Iterator[Outcome]:
        most, tolerance = factor * 2 * x.optimum.span, x.optimum.tolerance
        differences = x.q_star - x.mean_reward - x.gamma * x.next_v_star
        rest = x.spent["martingale"] - differences.cumsum()
        yield at_most(abs(differences).max(), most, tolerance=tolerance, part="a difference")
        yield at_most(rest.max(), most, tolerance=tolerance * len(x.t), part="the telescoped sum")

    return AllOf(rarely(exceeds), Argument(*along_runs(bounded_parts, thorough)))
