"""UCRL2's confidence sets and its regret: CS 59000-RL, lecture 20."""

import math
from fractions import Fraction
from functools import cache

import numpy as np

import lzproofs
from lzproofs.agents.ucrl2 import lecture_radius
from lzproofs.mdp import diameter
from lzproofs.verify import AllOf, Check, Statistical, claim

DELTA = 0.05
ERROR_RATE = 1e-6  # of each test
VISITS = 400
# Even rows stray furthest from their estimates.
ROWS = {
    "two states, even rows": np.full((2, 2, 2), 1 / 2),
    "two states, rows (0.95, 0.05)": np.tile([0.95, 0.05], (2, 2, 1)),
    "four states, even rows": np.full((4, 2, 4), 1 / 4),
}
STEPS = 2 * 10**6  # long enough for the bound with C = 34 to be below T


@claim(
    "ucrl2-confidence",
    source="CS 59000-RL, lecture 20, the confidence sets of UCRL2",
    statement=r"\Pr[\exists t, x, a:\ P(\cdot \mid x, a) \notin C_t^\delta(x, a)] \le \delta",
    hypotheses=[r"0 < \delta < 1"],
    expect="supported",
    timeout=30,
    neighbours={"a quarter of the radius": {"scale": 1 / 4}},
)
def confidence(scale: float = 1) -> Check:
    """With probability 1 − δ, every confidence set holds its true row at every step.

    Whatever the policy, the next states of a pair are independent draws from its row. So each
    pair is given its own stream of draws, and the agent's radius is tested at every count.
    """
    return AllOf(*(_coverage(name, delta, scale) for name in ROWS for delta in (DELTA, 0.5)))


def _coverage(name: str, delta: float, scale: float) -> Check:
    rows = ROWS[name]
    states, actions, _ = rows.shape
    counts = np.arange(1, VISITS + 1)
    radii = scale * np.array([lecture_radius(n, states, actions, delta) for n in counts.tolist()])
    strays: list[float] = []

    def some_set_misses(rng: np.random.Generator, samples: int) -> np.ndarray:
        worst = np.zeros(samples)
        for row in rows.reshape(-1, states):
            draws = rng.choice(states, (samples, VISITS), p=row)
            estimates = ((draws == state).cumsum(axis=1) / counts for state in range(states))
            distances = sum(abs(guess - p) for guess, p in zip(estimates, row, strict=True))
            worst = np.maximum(worst, (distances / radii).max(axis=1))
        strays.append(float(worst.max()))
        return worst > 1

    return Statistical(
        some_set_misses,
        at_most=delta,
        error_rate=ERROR_RATE,
        range=f"{name}, δ = {delta}, up to {VISITS} visits of each pair",
        findings=lambda: {"largest_share_of_radius": max(strays)},
        label=f"{name}, δ = {delta}",
    )


def two_states(better: Fraction, worse: Fraction) -> lzproofs.MDP:
    """Only the state pays. From either, each action reaches the paying one with its own chance."""
    moves = [
        (state, action, successor, chance, int(state == "rich"))
        for state in ("poor", "rich")
        for action, up in (("worse", worse), ("better", better))
        for successor, chance in (("rich", up), ("poor", 1 - up))
    ]
    return lzproofs.MDP.from_transitions(moves)


# A narrow gap is hard to learn. With a wide one, an agent that doesn't learn breaks the bound.
GAPS = {
    "narrow gap": (Fraction(51, 100), Fraction(49, 100)),
    "wide gap": (Fraction(19, 20), Fraction(1, 20)),
}


def _compile() -> None:
    for agent in ("ucrl2", "uniform"):
        lzproofs.run(two_states(*GAPS["wide gap"]), agent, steps=1)


@claim(
    "ucrl2-regret",
    source="CS 59000-RL, lecture 20, the regret of UCRL2; C = 34 from Jaksch et al. (2010)",
    statement=r"\Pr\Big[\hat R_T > C D |X| \sqrt{|A| T \log(T |X| |A| / \delta)}\Big] \le \delta",
    hypotheses=[r"\text{diameter } D < \infty", r"0 \le r \le 1", "C = 34"],
    depends=["ucrl2-confidence", "greedy-optimal", "lemma-2"],
    expect="supported",
    timeout=60,
    warm_up=_compile,
    neighbours={"C = 1/1000": {"constant": 1 / 1000}, "for random play": {"agent": "uniform"}},
)
def regret(constant: float = 34, agent: str = "ucrl2") -> Check:
    """With probability 1 − δ, UCRL2's regret is at most 34·D·|X|·sqrt(|A|·T·log(T|X||A|/δ)).

    The lecture leaves C open. It is tested at 34 where the bound is below T, which takes two
    states and a long run, and the largest C that any run needed is reported.
    """
    return AllOf(*(_regret_bound(gap, constant, agent) for gap in GAPS))


def _regret_bound(gap: str, constant: float, agent: str) -> Check:
    travel = float(diameter(two_states(*GAPS[gap]), exact=True))
    unit = travel * 2 * math.sqrt(2 * STEPS * math.log(STEPS * 2 * 2 / DELTA))
    needed: list[float] = []

    def exceeds(rng: np.random.Generator, samples: int) -> np.ndarray:
        constants = _regrets(gap, agent, int(rng.integers(2**32)), samples) / unit
        needed.append(float(constants.max()))
        return constants > constant

    return Statistical(
        exceeds,
        at_most=DELTA,
        samples=20,
        error_rate=ERROR_RATE,
        range=f"two states, {gap}, T = {STEPS:,}, so the bound is {constant * unit / STEPS:.2g}T",
        findings=lambda: {"constant_seen": max(needed)},
        label=gap,
    )


@cache
def _regrets(gap: str, agent: str, seed: int, seeds: int) -> np.ndarray:
    model = two_states(*GAPS[gap])
    runs = lzproofs.run(model, agent, steps=STEPS, seed=seed, seeds=seeds, workers=1)
    return np.array([run.last.regret for run in runs])
