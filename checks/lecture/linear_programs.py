"""The lecture's two linear programs, both subject to ρ + V ≥ r + PV, solved exactly."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from lzproofs.mdp import MDP, cesaro_limit
from lzproofs.mdp.programs import gain_program
from lzproofs.studies.mdp_strategies import mdps
from lzproofs.verify import Check, Exhaustive, Outcome, Property, claim, equal, exactly

from .._mdps import (
    FINITE,
    LECTURE,
    SECONDS,
    WEAKLY_COMMUNICATING,
    dense,
    greedy_gains,
    on_mdps,
    optimal_gain,
    policy_gains,
    small_mdps,
)
from ._programs import minimiser, slacks

CONSTRAINTS = r"\rho + V(x) \ge r(x, a) + \langle P(\cdot \mid x, a), V \rangle"


@claim(
    "lp-gain",
    source=f"{LECTURE}, first linear program",
    statement=rf"\min \left\{{\rho : {CONSTRAINTS}\right\}} = \max_x \rho^*(x)",
    hypotheses=[FINITE],
    depends=["greedy-optimal"],
    timeout=SECONDS,
    expect="verified",
    neighbours={"for the gain of every state": {"every_state": True}},
)
def first_program(every_state: bool = False) -> Iterator[Check]:
    """The first program gives the optimal gain: in general, the largest of any state."""

    def claimed(mdp: MDP) -> np.ndarray:
        return optimal_gain(mdp) if every_state else optimal_gain(mdp).max()

    def exactly_solved(mdp: MDP) -> Outcome:
        rho, _, slack = slacks(mdp)
        [least] = minimiser(rho, [gap >= 0 for gap in slack], [rho])
        return equal(claimed(mdp), least)

    def by_highs(mdp: MDP) -> Outcome:
        return equal(np.asarray(claimed(mdp), float), gain_program(mdp)[0], tolerance=1e-7)

    yield from on_mdps(exactly_solved)
    yield Property(
        by_highs, {"mdp": mdps(3, 2, min_states=2)}, examples=20, range="HiGHS, on up to 3 states"
    )


@claim(
    "lp-gain-values",
    source=f"{LECTURE}, remark on the first linear program",
    statement=r"\exists \text{ an MDP and a minimiser } (\rho^*, V)"
    r" \text{ with } \rho^{\pi_V} \ne \rho^*",
    hypotheses=[WEAKLY_COMMUNICATING],
    depends=["lp-gain"],
    timeout=SECONDS,
    expect="verified",
    neighbours={"with one state": {"states": 1}},
)
def useless_values(states: int = 2) -> Check:
    """The first program's V can be useless: a policy greedy for it may fall short."""

    def misleads(mdp: MDP, values: np.ndarray) -> bool:
        (P, r), rho = dense(mdp), optimal_gain(mdp).max()
        feasible = (rho + values[mdp.owner] >= r + P @ values).all()
        return feasible and all(min(gain) < rho for gain in greedy_gains(mdp, r + P @ values))

    def example_exists(states: int) -> Outcome:
        return exactly(
            any(
                misleads(mdp, np.array(values, object))
                for mdp in small_mdps(states, 2, weakly_communicating=True)
                for values in product(range(4), repeat=mdp.n_states)
            )
        )

    return Exhaustive(example_exists, [{"states": states}], range="an example of 2 states")


@claim(
    "lp-bias",
    source=f"{LECTURE}, second linear program",
    statement=r"V \text{ minimises } \langle V, \mathbf{1} \rangle \text{ with } \rho = \rho^*,"
    r" V(x_0) = 0 \implies \rho^{\pi_V} = \rho^*",
    hypotheses=[
        WEAKLY_COMMUNICATING,
        r"x_0 \text{ is recurrent under an optimal policy}",
        CONSTRAINTS,
    ],
    depends=["lp-gain", "bellman-solvable-repaired", "greedy-optimal"],
    timeout=SECONDS,
    expect="verified",
    flaw="tacit",
    note="We grant weak communication, as in bellman-solvable-repaired, and read the lecture's "
    "short remark on x₀ as recurrence under an optimal policy.",
    neighbours={"from a state that only some policy returns to": {"optimal_anchor": False}},
)
def second_program(optimal_anchor: bool = True) -> Iterator[Check]:
    """Under weak communication, if x₀ recurs under an optimal policy, then every policy that is
    greedy for the second program's V is optimal.
    """

    def gives_optimal_policies(mdp: MDP) -> Iterator[Outcome]:
        best, gains = optimal_gain(mdp)[0], policy_gains(mdp)
        policies = [policy for policy in gains if min(gains[policy]) == best or not optimal_anchor]
        visited = sum(cesaro_limit(mdp, policy, exact=True).diagonal() for policy in policies)
        (rho, V, slack), (P, r) = slacks(mdp), dense(mdp)
        constraints = [rho == best, *(gap >= 0 for gap in slack)]
        for anchor in np.flatnonzero(visited).tolist():
            values = np.array(minimiser(sum(V), [*constraints, V[anchor] == 0], V))
            for gain in greedy_gains(mdp, r + P @ values):
                yield equal(gain, best, anchor=anchor)

    return on_mdps(gives_optimal_policies, weakly_communicating=True)
