"""Lemma 5 of Wu (2023), and its restatement (3.12): how far Q̂ is above Q*."""

from collections.abc import Iterator
from fractions import Fraction
from math import prod
from typing import Any

import numpy as np

from lzproofs.environments import Environment
from lzproofs.studies.audit import INEQUALITIES, Quantities
from lzproofs.theory.weights import weights
from lzproofs.verify import AllOf, Argument, Check, Outcome, at_most, claim, equal

from .._runs import (
    NOTHING,
    THEORY_BONUS,
    THESIS_BONUS,
    Test,
    along_runs,
    constant,
    inequalities,
    rarely,
    shortest_failure,
    warm_up,
)

LEMMA = (
    r"0 \le \hat Q_{t+1}(c, a) - Q^*(s(c), a) \le H\alpha_\tau^0"
    r" + \gamma \sum_{i=1}^{\tau} \alpha_\tau^i \Delta'_V(t_i) + 12 S \sqrt{H\iota/\tau}"
)
LIKELY = r"\text{with probability } 1 - \delta \text{, for all } t \le T \text{ and } (c, a)"
INGREDIENTS = ["lemma-5-expansion", "lemma-1.1", "lemma-1.2", "lemma-1.3a", "lemma-2", "lemma-3.2"]
SMALL_DELTA = Fraction(1, 10_000)
QUIET = ("lemma-5-noise",)


def likelier_than_delta(test: Test) -> Test:
    """One run refutes "with probability 1 − δ" only if that very run is likelier than δ."""

    def outcome(x: Quantities) -> Outcome:
        run, world = x.run, x.run.world
        assert isinstance(world, Environment)
        responses = world.exact_tables()[0][run["state"], run["action"], run["response"]]
        least_chance = prod(responses) / len(world.actions) ** len(run)
        return test(x) if x.valid[-1] and least_chance > SMALL_DELTA else None

    return outcome


def visits_to_last_pair(x: Quantities) -> np.ndarray:
    return np.flatnonzero(x.run["pair"] == x.run["pair"][-1])


@claim(
    "lemma-5-expansion",
    source="Wu (2023), proof of Lemma 5",
    statement=r"Q(c, a) = H\alpha_\tau^0 + \sum_{i=1}^{\tau} \alpha_\tau^i"
    r" \left[r_{t_i} + \gamma \hat V_{t_i}(c'_{t_i}) + b_i\right]",
    hypotheses=[r"t_1, \dots, t_\tau \text{ are the visits whose update has been made}"],
    depends=["line-16"],
    expect="supported",
    neighbours={
        "line 16 with the phrase's last reward": {"fault": "last-reward"},
        "line 16 with the context's own value": {"fault": "own-value"},
        "line 18 as printed": {"fault": "frozen-value"},
    },
    warm_up=warm_up,
)
def expansion(fault: str | None = None, thorough: bool = False) -> list[Check]:
    """Q is the α-weighted sum of its targets."""

    def expands(x: Quantities) -> Iterator[Outcome]:
        yield INEQUALITIES["lemma-5-expansion"].comparison(x)
        # The audit sums by a recurrence. The busiest pair is also summed with the weights in full.
        times = np.flatnonzero(x.run["pair"] == np.bincount(x.run["pair"]).argmax())
        in_full = np.dot(weights(x.H, len(times)), [x.H, *x.target[times]])
        yield equal(x.run["q"][times[-1]], in_full, tolerance=x.optimum.tolerance, t=times[-1] + 1)

    return along_runs(expands, thorough, fault=fault)


@claim(
    "lemma-5",
    source="Wu (2023), Lemma 5",
    statement=LEMMA,
    hypotheses=[
        LIKELY,
        r"t_1, \dots, t_\tau \le t \text{ are all the visits to } (c, a)",
        THESIS_BONUS,
        r"k \ge 1",
    ],
    depends=INGREDIENTS,
    expect="refuted",
    flaw="slip",
    note="τ counts a visit whose update has not happened yet. Counting finished updates repairs "
    "the statement, and the same constants serve.",
)
def printed() -> Check:
    """Q̂ exceeds Q* by at most the errors of its targets and three bonuses, at every step."""

    def bounded(x: Quantities) -> Outcome:
        run, times = x.run, visits_to_last_pair(x)
        q_hat = run["q_hat" if run["ends"][-1] else "q_hat_before"][-1]  # as the agent has it
        initial, *later = weights(x.H, len(times))
        bound = x.H * initial + x.gamma * np.dot(later, x.next_delta_v[times])
        return at_most(q_hat - x.q_star[-1], bound + x.radius(x.error_width)[-1])

    return shortest_failure(likelier_than_delta(bounded), [NOTHING], span=0, delta=SMALL_DELTA)


@claim(
    "lemma-5-repaired",
    source="Wu (2023), Lemma 5, repaired",
    statement=LEMMA,
    hypotheses=[
        LIKELY,
        r"c \text{ is valid, and } \tau \ge 1 \text{ counts its finished updates}",
        THEORY_BONUS,
    ],
    depends=[*INGREDIENTS, "regret-rate.union"],
    repairs="lemma-5",
    expect="supported",
    note="The printed union bound ignores that pairs are chosen adaptively. Numbering them by "
    "discovery gives T² events, which Hoeffding's inequality covers with the same constants.",
    neighbours={
        "no bonus": {"bonus": 0},
        "a sixteenth of the noise's radius": {"factor": Fraction(1, 16)},
        "line 18 as printed": {"fault": "frozen-value"},
    },
    warm_up=warm_up,
)
def repaired(
    bonus: Any = None, factor: Any = 1, fault: str | None = None, thorough: bool = False
) -> Check:
    """If S ≥ sp + ρ/2, then with probability 1 − δ each update leaves Q̂ within Lemma 5's range."""

    def fails(x: Quantities) -> bool:
        noisy = INEQUALITIES["lemma-5-noise"].fails(x, factor)
        return noisy or any(INEQUALITIES[id].fails(x) for id in both_sides)

    def follows_from_small_noise(x: Quantities) -> Outcome:
        promised = both_sides if x.has_theory_bonus else ["lemma-5-error"]
        return inequalities("lemma-5-bonus", *promised)(x)

    both_sides = ["lemma-5-optimism", "lemma-5-error"]
    return AllOf(
        rarely(fails, bonus=bonus),
        Argument(*along_runs(follows_from_small_noise, thorough, QUIET, fault)),
    )


@claim(
    "eq-3.12",
    source="Wu (2023), equation (3.12)",
    statement=r"\hat Q_{t+1}(c_t, a_t) - Q^*(s_t, a_t) \le"
    r" \gamma \sum_{i=1}^{\tau} \alpha_\tau^i \Delta'_V(t) + 12 S \sqrt{H\iota/\tau}",
    hypotheses=[LIKELY, THESIS_BONUS],
    depends=["lemma-5", "initial-weight"],
    expect="refuted",
    flaw="one-symbol",
    note="One subscript is missing, from Δ′_V(t_i). Harmless: Lemma 5 and (3.14) both have it.",
)
def latest_error() -> Check:
    """Lemma 5 holds with the latest visit's error in place of each visit's own."""

    def bounded(x: Quantities) -> Outcome:
        bound = x.gamma * x.next_delta_v[-1] + x.radius(x.error_width)[-1]
        return at_most(x.q_error[-1], bound)

    nothing = constant(0, [1, 0], [0, 0])
    return shortest_failure(likelier_than_delta(bounded), [nothing], span=0, delta=SMALL_DELTA)


@claim(
    "eq-3.12-repaired",
    source="Wu (2023), equation (3.12), repaired, and (3.13) to (3.16)",
    statement=INEQUALITIES["eq-3.15"].statement,
    hypotheses=[r"\text{the event of Lemma 5}", THEORY_BONUS],
    depends=["lemma-5-repaired", "initial-weight", "visit-count-repaired"],
    repairs="eq-3.12",
    expect="supported",
    neighbours={
        "nine tenths of the bound": {"factor": Fraction(9, 10)},
        "line 18 as printed": {"fault": "frozen-value"},
    },
    warm_up=warm_up,
)
def summed(factor: Any = 1, fault: str | None = None, thorough: bool = False) -> list[Check]:
    """On its event, and with each visit's own error, Lemma 5 sums to a term in U."""
    test = inequalities("lemma-5-error", "eq-3.15", factor=factor)
    return along_runs(test, thorough, QUIET, fault)
