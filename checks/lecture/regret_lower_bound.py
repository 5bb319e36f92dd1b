"""The lower bound on regret: CS 59000-RL, lecture 20.

No finite test covers every algorithm. This checks the family of MDPs behind the bound (Lattimore
and Szepesvári, chapter 38) and the regret of each of our agents on it, and that is all.
"""

import math
from fractions import Fraction
from functools import cache

import numpy as np

import lzproofs
from lzproofs.agents import NAMES, load_agent
from lzproofs.mdp import diameter, solve
from lzproofs.mdp.families import lower_bound
from lzproofs.verify import (
    AllOf,
    Check,
    Exhaustive,
    Outcome,
    Statistical,
    at_least,
    at_most,
    claim,
    equal,
    grid,
)

STATES, ACTIONS, DIAMETER, STEPS = 9, 2, 20, 2000
LEAF_PAIRS = 8
GAP = Fraction(1, 4)  # about sqrt(LEAF_PAIRS·D/T), so that T steps barely find the best pair
UNIT = math.sqrt(DIAMETER * STATES * ACTIONS * STEPS)


def _learners() -> list[str]:
    return [name for name in NAMES if load_agent(name).sees != "model"]


def _compile() -> None:
    for agent in _learners():
        _regrets(agent, best=0, seed=0, seeds=1)


@claim(
    "regret-lower-bound",
    source="CS 59000-RL, lecture 20, the lower bound; C′ = 0.015 from Jaksch et al. (2010)",
    statement=r"\text{for any algorithm, some MDP has } E[\hat R_T] \ge C' \sqrt{D |X| |A| T}",
    hypotheses=[r"|X| \ge 3", r"|A| \ge 2", r"D \ge 6 + 2\log_{|A|}|X|", r"T \ge D |X| |A|"],
    expect="supported",
    note="Only the hard family and our own agents are checked; no test covers every algorithm.",
    timeout=60,
    warm_up=_compile,
    neighbours={
        "C′ = 1": {"constant": 1},
        "with half the diameter": {"share": Fraction(1, 2)},
        "a gain that ignores the descent": {"descent": 0},
    },
)
def lower(constant: float = 0.015, share: Fraction = Fraction(1), descent: int = 1) -> Check:
    """The hard family has the diameter and gain that the bound needs, and on one size of it each
    of our learning agents has a mean regret of at least C′·sqrt(D|X||A|T).
    """

    def family(states: int, actions: int, bound: int, gap: Fraction) -> Outcome:
        if actions ** (bound - 6) < states**2:
            return None
        model = lower_bound(states, actions, bound, gap)
        travel = diameter(model, exact=True)
        # A round descends to the nearest leaf, and then stays in the good or the bad state.
        nodes = states - 2
        nearest = _depth((nodes + actions - 2) // actions, actions)
        stay = Fraction(bound, 2) - _depth(nodes - 1, actions)
        gain = (Fraction(1, 2) + gap) * stay / (descent * nearest + stay)
        return [
            at_most(travel, share * bound),
            at_least(travel, share * bound / 2),
            equal(solve(model, exact=True).gain, gain),
        ]

    sizes = grid(states=range(3, 13), actions=[2, 3], bound=[14, 40], gap=[Fraction(1, 100), GAP])
    shape = Exhaustive(
        family,
        sizes,
        range="3 to 12 states, 2 or 3 actions, D = 14 or 40, gap 1/100 or 1/4",
        label="the family's diameter and gain",
    )
    return AllOf(shape, *(_mean_regret(agent, constant) for agent in _learners()))


def _depth(node: int, actions: int) -> int:
    """The nodes from the root to this one, in a tree that is numbered breadth first."""
    return 1 if node == 0 else 1 + _depth((node - 1) // actions, actions)


def _mean_regret(agent: str, constant: float) -> Check:
    """The mean over a random best pair, which is at most the regret on the worst."""
    gain = float(solve(lower_bound(STATES, ACTIONS, DIAMETER, GAP)).common_gain())
    seen: dict[str, float] = {}

    def regrets(rng: np.random.Generator, samples: int) -> np.ndarray:
        shares = rng.multinomial(samples, [1 / LEAF_PAIRS] * LEAF_PAIRS).tolist()
        parts = [
            _regrets(agent, best, int(rng.integers(2**32)), seeds)
            for best, seeds in enumerate(shares)
            if seeds
        ]
        constants = np.concatenate(parts) / UNIT
        seen["constant_seen"] = float(constants.mean())
        seen["standard_error"] = float(constants.std(ddof=1)) / math.sqrt(samples)
        return constants

    return Statistical(
        regrets,
        at_least=constant,
        within=((gain - 1) * STEPS / UNIT, gain * STEPS / UNIT),
        samples=150,
        error_rate=1e-6,
        range=f"{agent}, {STATES} states, {ACTIONS} actions, D = {DIAMETER}, T = {STEPS:,}",
        findings=lambda: seen,
        label=agent,
    )


@cache
def _regrets(agent: str, best: int, seed: int, seeds: int) -> np.ndarray:
    model = lower_bound(STATES, ACTIONS, DIAMETER, GAP, best)
    runs = lzproofs.run(
        model, agent, steps=STEPS, seed=seed, seeds=seeds, workers=1, checkpoints=[STEPS]
    )
    return np.array([run.last.regret for run in runs])
