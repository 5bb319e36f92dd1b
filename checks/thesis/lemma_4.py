"""Lemma 4 of Wu (2023): the martingale term of the regret.

Its summand is d_t + γ(V*(s_{t+1}) − V*(s_t)), where d_t = γ(E V*(s_{t+1}) − V*(s_{t+1})) has mean
0. The second part telescopes, and Azuma's inequality bounds the first.
"""

from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

from lzproofs.studies.audit import INEQUALITIES, Quantities
from lzproofs.verify import Argument, Check, Formula, Outcome, at_most, claim

from .._mdps import ANY_MDP, SECONDS, optimality_equation, proved_unless
from .._runs import along_runs, rarely, warm_up

LEMMAS = [Path(__file__).parent / "lemmas" / name for name in ("lemma_3.toml", "lemma_4.toml")]
NAMES = [
    *ANY_MDP,
    "T: int >= 1; delta: real in (0, 1); gamma: real in [0, 1); J: real; v, V: vector(S)",
    "F: filtration; s(t): random int in [1, S]; a(t): random int in [1, A]",
    "Q := backup(M, gamma, V)",
]
HYPOTHESES = {
    "bias": optimality_equation("J", "v"),
    "values": "V == bellman(M, gamma, V)",
    "law": "Pr[s(t + 1) == j | F(t)] == transition(M, s(t), a(t))[j] for 1 <= t <= T, 1 <= j <= S",
}
PROOF = """
use span-of-values
use martingale-term with c = 2*span(v); K(t) = F(t)
"""
# A fair coin picks the next state, and only the second one pays.
COIN = [
    "S == 2; A == 1; T == 2; gamma == 1/2",
    "J == 1/2; v[1] == 0; v[2] == 1; V[1] == 1/2; V[2] == 3/2",
    "transition(M, i, 1) == 1/2 and reward(M, i, 1) == i - 1 for 1 <= i <= 2",
]
PAID = ["R(t): random in [0, 1]", "E[R(t + 1) | F(t)] == reward(M, s(t), a(t)) for 1 <= t <= T"]
# The search cannot solve the equations by itself, so each false neighbour is told where to look.
# In this MDP every step leads to the second state, which pays.
CLIMB = [
    "S == 2; A == 1; gamma == 1/2; J == 1; delta == 99/100",
    "transition(M, i, 1) == unit(2, S) and reward(M, i, 1) == i - 1 for 1 <= i <= 2",
]
ONE_STEP = "T == 1; s(1) == 1; s(2) == 2"
SUSPECTS = {
    "": [*CLIMB, ONE_STEP, "v[1] == 0; v[2] == 1; V[1] == 1; V[2] == 2"],
    "bias": [*CLIMB, ONE_STEP, "v[1] == 0; v[2] == 0; V[1] == 1; V[2] == 2"],
    "values": [*CLIMB, ONE_STEP, "v[1] == 0; v[2] == 1; V[1] == 0; V[2] == 9"],
    "law": [*CLIMB, "T == 8; s(t) == 1 for t: int", "v[1] == 0; v[2] == 1; V[1] == 1; V[2] == 2"],
}
LOTTERY = ["S == 1; A == 1; T == 1; gamma == 0; J == 1/2; v == 0; V == 1/2; reward(M, 1, 1) == 1/2"]


def martingale_term(
    factor: Fraction | int = 1, as_paid: bool = False, without: str = ""
) -> Formula:
    reward, width = "R(t + 1)" if as_paid else "reward(M, s(t), a(t))", f"({2 * factor})*span(v)"
    term = f"sum(Q[s(t), a(t)] - gamma*V[s(t)] - {reward}, t, 1, T)"
    text = f"Pr[{term} <= {width}*sqrt(2*T*log(1/delta)) + {width}] >= 1 - delta"
    where = [*NAMES, *(line for name, line in HYPOTHESES.items() if name != without)]
    if changed := factor != 1 or as_paid or bool(without):
        where += PAID + LOTTERY if as_paid else SUSPECTS[without]
    return proved_unless(changed, text, where, proof=PROOF, lemmas=LEMMAS, example=COIN)


@claim(
    "lemma-4",
    source="Wu (2023), Lemma 4",
    **martingale_term().displayed,
    depends=["lemma-2", "lemma-3.2"],
    timeout=SECONDS,
    expect="proved",
    note="It assumes that J and v solve the optimality equation, as gain and bias do under weak "
    "communication. V and Q are the discounted optima. The states are those of a finite MDP, and "
    "the actions may be chosen in any way from the past. The reward is the mean, with no noise.",
    neighbours={
        "a sixteenth of the bound": {"factor": Fraction(1, 16)},
        "the rewards as paid, with their noise": {"as_paid": True},
        "for any v": {"without": "bias"},
        "for any V": {"without": "values"},
        "for states that ignore the MDP": {"without": "law"},
    },
    warm_up=warm_up,
)
def martingale(
    factor: Fraction | int = 1, as_paid: bool = False, without: str = "", thorough: bool = False
) -> Iterator[Check]:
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

    yield martingale_term(factor, as_paid, without)
    yield rarely(exceeds)
    yield Argument(*along_runs(bounded_parts, thorough), label="the two parts, along runs")
