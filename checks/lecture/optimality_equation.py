"""The optimality equation of the lecture: ρ + V(x) = max over a of r(x, a) + PV(x, a)."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise

import numpy as np
import z3

from lzproofs.mdp import MDP, solve
from lzproofs.verify import Check, Outcome, claim, equal, exactly

from .._mdps import (
    FINITE,
    LECTURE,
    SECONDS,
    WEAKLY_COMMUNICATING,
    best_by_state,
    dense,
    greedy_gains,
    on_mdps,
    optimal_gain,
)
from ._programs import slacks

EQUATION = r"\rho + V(x) = \max_a \left(r(x, a) + \langle P(\cdot \mid x, a), V \rangle\right)"


def residual(mdp: MDP, gain: Fraction, values: np.ndarray) -> np.ndarray:
    P, r = dense(mdp)
    return best_by_state(mdp, r + P @ values) - gain - values


def has_solution(mdp: MDP) -> Outcome:
    """The solver's answer is a witness. If it is none, z3 decides whether there is another."""
    found = solve(mdp, exact=True)
    if not residual(mdp, found.gain[0], found.bias).any():
        return exactly(True)
    *_, slack = slacks(mdp)
    equation = z3.Solver()
    equation.add([gap >= 0 for gap in slack])
    equation.add([z3.Or([gap == 0 for gap in slack[i:j]]) for i, j in pairwise(mdp.first_pair)])
    answer = equation.check()
    return None if answer == z3.unknown else exactly(answer == z3.sat)


@claim(
    "bellman-solvable",
    source=f"{LECTURE}, theorem, part (i), read apart from the course",
    statement=rf"\exists\, \rho \in \mathbb{{R}}, V: \quad {EQUATION}",
    hypotheses=[FINITE],
    timeout=SECONDS,
    expect="refuted",
    flaw="tacit",
    note="States that cannot reach each other may differ in gain. The theorem states no "
    "hypothesis against that, but an earlier lecture, which we have not seen, may. This lecture's "
    "regret bounds have a finite diameter, which is enough. lp-bias is granted the same.",
)
def always_solvable() -> Iterator[Check]:
    """The optimality equation has a solution in every finite MDP, however it is connected."""
    return on_mdps(has_solution)


@claim(
    "bellman-solvable-repaired",
    source=f"{LECTURE}, theorem, part (i)",
    statement=rf"\exists\, \rho \in \mathbb{{R}}, V: \quad {EQUATION}",
    hypotheses=[WEAKLY_COMMUNICATING],
    depends=["poisson-equation"],
    repairs="bellman-solvable",
    timeout=SECONDS,
    expect="verified",
    neighbours={"without the hypothesis": {"weakly_communicating": False}},
)
def solvable(weakly_communicating: bool = True) -> Iterator[Check]:
    """The optimality equation has a solution in a weakly communicating MDP."""
    return on_mdps(has_solution, weakly_communicating)


@claim(
    "bellman-shift",
    source=f"{LECTURE}, remark after the theorem",
    statement=r"(\rho, V) \text{ is a solution}"
    r" \implies (\rho, V + \alpha \mathbf{1}) \text{ is one}",
    hypotheses=[FINITE, r"\alpha \in \{-1, 7/3\} \text{ in the checks}"],
    timeout=SECONDS,
    expect="verified",
    neighbours={"shifting one state only": {"shifted": 1}},
)
def shift(shifted: int | None = None) -> Iterator[Check]:
    """Adding a constant to a solution's values gives another solution."""

    def still_solves(mdp: MDP) -> Iterator[Outcome]:
        found = solve(mdp, exact=True)
        if not residual(mdp, found.gain[0], found.bias).any():
            for alpha in -1, Fraction(7, 3):
                values = found.bias.copy()
                values[:shifted] += alpha
                yield equal(residual(mdp, found.gain[0], values), 0, alpha=alpha)

    return on_mdps(still_solves)


@claim(
    "greedy-optimal",
    source=f"{LECTURE}, theorem, part (ii)",
    statement=r"(\rho, V) \text{ is a solution} \implies \rho^{\pi_V} = \rho^* = \rho",
    hypotheses=[FINITE, r"\pi_V \text{ is greedy for } V \text{, with any ties}"],
    depends=["poisson-equation"],
    timeout=SECONDS,
    expect="verified",
    neighbours={"for policies within 1 of greedy": {"slack": 1}},
)
def greedy_optimal(slack: int = 0) -> Iterator[Check]:
    """A solution's ρ is the optimal gain, and every policy greedy for its V attains it."""

    def optimal(mdp: MDP) -> Iterator[Outcome]:
        found, (P, r) = solve(mdp, exact=True), dense(mdp)
        rho = found.gain[0]
        # Where there are several classes, shifting one of them can give other solutions.
        for values in found.bias, *(found.bias + np.identity(mdp.n_states, object) / Fraction(2)):
            if not residual(mdp, rho, values).any():
                yield equal(optimal_gain(mdp), rho, V=list(values))
                for gain in greedy_gains(mdp, r + P @ values, slack):
                    yield equal(gain, rho, V=list(values))

    return on_mdps(optimal)
