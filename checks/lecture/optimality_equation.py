"""The optimality equation of the lecture: ρ + V(x) = max over a of r(x, a) + PV(x, a)."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import numpy as np
import z3

from lzproofs.mdp import MDP, solve
from lzproofs.verify import Check, Formula, Outcome, claim, equal, exactly

from .._mdps import (
    ANY_MDP,
    FINITE,
    LECTURE,
    SECONDS,
    WEAKLY_COMMUNICATING,
    best_by_state,
    dense,
    greedy_gains,
    on_mdps,
    optimal_gain,
    optimality_equation,
    proved_unless,
)
from ._programs import slacks

EQUATION = r"\rho + V(x) = \max_a \left(r(x, a) + \langle P(\cdot \mid x, a), V \rangle\right)"
LEMMAS = Path(__file__).parent / "lemmas" / "optimality_equation.toml"
CANDIDATE = [*ANY_MDP, "rho: real", "V: vector(S)"]
SOLVES = optimality_equation("rho", "V")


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


def shifted_solution(one_state: bool = False, solves: bool = True) -> Formula:
    values = f"(V + alpha*{'unit(1, S)' if one_state else 'ones(S)'})"
    where = [*CANDIDATE, "alpha: real", *[SOLVES] * solves]
    text, changed = optimality_equation("rho", values), one_state or not solves
    return proved_unless(changed, text, where, proof="use shifted-solution", lemmas=LEMMAS)


@claim(
    "bellman-shift",
    source=f"{LECTURE}, remark after the theorem",
    **shifted_solution().displayed,
    timeout=SECONDS,
    expect="proved",
    neighbours={
        "shifting one state only": {"one_state": True},
        "from what is no solution": {"solves": False},
    },
)
def shift(one_state: bool = False, solves: bool = True) -> Iterator[Check]:
    """Adding a constant to a solution's values gives another solution."""

    def still_solves(mdp: MDP) -> Iterator[Outcome]:
        found = solve(mdp, exact=True)
        if not (solves and residual(mdp, found.gain[0], found.bias).any()):
            for alpha in -1, Fraction(7, 3):
                values = found.bias.copy()
                values[: 1 if one_state else None] += alpha
                yield equal(residual(mdp, found.gain[0], values), 0, alpha=alpha)

    yield shifted_solution(one_state, solves)
    yield from on_mdps(still_solves)


def optimal_policy(greedy: bool = True, solves: bool = True) -> Formula:
    hypotheses = [SOLVES] * solves + ["greedy(u, backup(M, 1, V))"] * greedy
    where = [*CANDIDATE, "u: policy(S, A)", *hypotheses]
    text, changed = "gain(M, u) == optimal_gain(M) == rho*ones(S)", not (greedy and solves)
    return proved_unless(changed, text, where, proof="use greedy-gain", lemmas=LEMMAS)


@claim(
    "greedy-optimal",
    source=f"{LECTURE}, theorem, part (ii)",
    **optimal_policy().displayed,
    depends=["poisson-equation"],
    timeout=SECONDS,
    expect="proved",
    note="The policy u may break ties in any way, also at random. Rewards lie in [0, 1], and the "
    "optimal gain is the best of any stationary policy.",
    neighbours={
        "for any policy": {"greedy": False},
        "for what is no solution": {"solves": False},
    },
)
def greedy_optimal(greedy: bool = True, solves: bool = True) -> Iterator[Check]:
    """A solution's ρ is the optimal gain, and every policy greedy for its V attains it."""

    def optimal(mdp: MDP) -> Iterator[Outcome]:
        found, (P, r) = solve(mdp, exact=True), dense(mdp)
        rho = found.gain[0]
        # Where there are several classes, shifting one of them can give other solutions.
        for values in found.bias, *(found.bias + np.identity(mdp.n_states, object) / Fraction(2)):
            if not (solves and residual(mdp, rho, values).any()):
                yield equal(optimal_gain(mdp), rho, V=list(values))
                for gain in greedy_gains(mdp, r + P @ values if greedy else 0 * r):
                    yield equal(gain, rho, V=list(values))

    yield optimal_policy(greedy, solves)
    yield from on_mdps(optimal)
