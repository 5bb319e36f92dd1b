"""What the claims on runs share: the runs, and four ways to put a test to them.

Short runs are on fractions, where a failure refutes. Long runs are on floats. A statement that
holds with probability 1 − δ is sampled, since no one run can refute it; its deterministic core is
tested on the runs where the events that it is `given` hold.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from lzproofs.environments import Environment, builtin
from lzproofs.studies.audit import INEQUALITIES, Quantities
from lzproofs.studies.run_strategies import RunCase, every_run, runs
from lzproofs.verify import AllOf, Check, Exhaustive, Outcome, Property, Statistical

Test = Callable[[Quantities], Outcome]

HALF = Fraction(1, 2)
DELTA = Fraction(1, 100)
BONUS = r"b_\tau = 4S\sqrt{H\iota/\tau},\ \iota = \ln(2T/\delta)"
THESIS_BONUS = BONUS + r",\ S = \mathrm{sp}"
# This condition is ours. The thesis's rewards don't depend on the response, so there ρ = 0.
THEORY_BONUS = (
    BONUS + r",\ S \ge \mathrm{sp} + \rho/2,"
    r"\ \rho = \text{the widest spread of one state and action's rewards}"
)
OPTIMISTIC = ("lemma-5-optimism",)  # so that Δ_V and Δ′_V are at least 0


def constant(order: int, responses: Sequence[Any], rewards: Sequence[Any]) -> Environment:
    """The same law of the response, and the same reward for each action, in every state."""
    states = (len(rewards) * len(responses)) ** order
    return Environment(order, [[responses] * len(rewards)] * states, [rewards] * states)


NOTHING = constant(1, [1, 0], [0, 0])  # its span is 0, so the theory's bonus may be 0
FIRST_PAYS = constant(1, [1, 0], [1, 0])
BANDIT = constant(0, [HALF, HALF], [[0, 1], [0, 1]])  # all its noise is in the rewards
LOTTERY = constant(0, [Fraction(1, 3), Fraction(2, 3)], [[0, 1], [0, 1]])
ECHO = Environment(1, [[[HALF, HALF]] * 2] * 4, [[0, 0], [1, 1]] * 2)  # pays the last response
RPS, DELAYED, PARITY = builtin.rps(), builtin.delayed(), builtin.deterministic()
RANDOM = builtin.random(order=2, seed=3)

# Runs with the theory's bonus. Each has the least S that the theory allows.
COVERED: list[tuple[Environment, dict[str, Any]]] = [
    (NOTHING, {"span": 0}),
    (BANDIT, {}),
    (ECHO, {"horizon": 50}),
    (RPS, {}),
    (RANDOM, {}),
]
UNCOVERED: list[tuple[Environment, dict[str, Any]]] = [
    (RPS, {"horizon": 4, "bonus": HALF}),
    (DELAYED, {"horizon": 3, "bonus": 0}),
    (PARITY, {"horizon": 5, "bonus": 0, "ties": "first"}),
    (RANDOM, {"bonus": HALF}),
    (LOTTERY, {"bonus": 0}),
]


def warm_up() -> None:
    RunCase(NOTHING, 2).quantities().carried  # noqa: B018 (compiles both kernels)


def inequalities(*ids: str, factor: Any = 1) -> Test:
    """The test of these steps of the audit, with their right sides times `factor`."""
    return lambda x: [INEQUALITIES[id].comparison(x, factor) for id in ids]


def along_runs(
    test: Test, thorough: bool, given: Sequence[str] = (), fault: str | None = None
) -> list[Check]:
    """The test on short runs and on long ones, of those where the inequalities `given` hold."""
    where = f", where {' and '.join(given)} hold{'s' * (len(given) == 1)}" if given else ""

    def tested(exact: bool) -> Callable[[RunCase], Outcome]:
        def outcome(run: RunCase) -> Outcome:
            x = _quantities(replace(run, fault=fault), exact)
            if any(INEQUALITIES[id].fails(x) for id in given):
                return None
            # A bare bool counts as floats, as the run was, even if the test compares only counts.
            return test(x) if exact else [test(x), True]

        return outcome

    def describe(run: RunCase) -> dict[str, Any]:
        return replace(run, fault=fault).to_json()

    def fixed(steps: int, exact: bool, label: str) -> Check:
        cases = [{"run": RunCase(world, steps, 0, how)} for world, how in COVERED + UNCOVERED]
        extent = f"every step of {len(cases)} runs of {steps:,} steps{where}"
        return Exhaustive(tested(exact), cases, range=extent, describe=describe, label=label)

    drawn = Property(
        tested(exact=True),
        {"run": runs()},
        examples=30,
        range=f"up to 60 steps, order 2 and 3 × 3 symbols, with any bonus and ties{where}",
        describe=describe,
        label="drawn runs",
    )
    # Hypothesis's draws vary with its version, so fixed runs make sure of the false neighbours.
    short = fixed(300 if thorough else 80, True, "fixed runs")
    long = 2000 if fault else 100_000 if thorough else 20_000  # a fault isn't worth compiling
    return [
        AllOf(drawn, short, label="short runs, on fractions"),
        fixed(long, False, "long runs, on floats"),
    ]


def shortest_failure(
    test: Test, environments: Sequence[Environment], fault: str | None = None, **settings: Any
) -> Check:
    """A search on fractions, shortest runs first."""
    cases = every_run(environments, max_steps=12, seeds=16, horizon=2, **settings)
    return Exhaustive(
        lambda run: test(run.quantities(exact=True)),
        ({"run": replace(run, fault=fault)} for run in cases),
        range=f"up to 12 steps with H = 2 and 16 seeds, in {len(environments)} environment"
        + "s" * (len(environments) > 1),
        describe=lambda run: run.to_json(),
        label=f"shortest runs, with the fault {fault}" if fault else "shortest runs",
    )


def rarely(
    fails: Callable[[Quantities], bool], chance: Fraction = DELTA, **settings: Any
) -> Statistical:
    """With the theory's bonus for δ = `DELTA`, a run fails with probability at most `chance`."""
    cases = [RunCase(world, 2000, 0, how | settings | {"delta": DELTA}) for world, how in COVERED]

    def sample(rng: np.random.Generator, count: int) -> list[bool]:
        picks = zip(
            rng.integers(len(cases), size=count), rng.integers(2**62, size=count), strict=True
        )
        return [fails(replace(cases[case], seed=int(seed)).quantities()) for case, seed in picks]

    extent = f"runs of 2,000 steps in one of {len(cases)} environments, with δ = {DELTA}"
    return Statistical(sample, at_most=chance, samples=300, range=extent, label="sampled runs")


def terms_rarely_exceeded(cut: str = "") -> Statistical:
    """Each term of the regret bound against its part of the regret. The term `cut` is quartered."""

    def exceeded(x: Quantities) -> bool:
        tolerance = x.optimum.tolerance * len(x.t)
        return any(
            x.spent[name][-1] > (bound / 4 if name == cut else bound) + tolerance
            for name, bound in x.regret_terms(len(x.t)).items()
        )

    return rarely(exceeded, 2 * DELTA)


@lru_cache(maxsize=64)  # the claims draw the same runs, so each is made once
def _quantities(run: RunCase, exact: bool) -> Quantities:
    return run.quantities(exact)
