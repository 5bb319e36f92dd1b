"""Runs of Algorithm 1 for the claims of docs/bounding-u.md, and results 4 and 7 on them.

A total that exceeds T cannot fail, so each result is tested through its parts. A mean is tested in
each environment apart, so that slack in one hides nothing in another.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from lzproofs.studies.audit import Quantities
from lzproofs.studies.run_strategies import RunCase
from lzproofs.theory import bounds
from lzproofs.theory.learning import confidence_log
from lzproofs.theory.phrases import max_phrases
from lzproofs.verify import AllOf, Argument, Check, Outcome, Statistical, at_most, claim

from .._runs import (
    DELAYED,
    DELTA,
    FIRST_PAYS,
    OPTIMISTIC,
    PARITY,
    RANDOM,
    THEORY_BONUS,
    along_runs,
    constant,
    terms_rarely_exceeded,
    warm_up,
)
from .._u_bound import PAGE

STEPS, SAMPLES = 1000, 400
ERROR_RATE = 1e-7  # of each part, so under 2e-6 for any claim
FLOOR = r"P(x \mid s, a) \ge \varepsilon > 0,\ p = (|X| - 1)\varepsilon"
NO_FLOOR = [
    r"\text{uniform ties},\ q = 1 - 1/|A|",
    r"n_1 = \lfloor 16 S^2 H\iota \rfloor \ge 1",
]
LEVEL, WINDOW = 16, 8
EARLY_PHRASE = 40  # it ends within `STEPS` steps, since phrase j has at most j

# With ties to the first action, only the responses make the tree branch.
LOPSIDED = constant(0, [Fraction(1, 10), Fraction(9, 10)], [0, 0])
FLOORED = {
    "fair coins": RunCase(DELAYED, STEPS, settings={"ties": "first"}),
    "a lopsided coin": RunCase(LOPSIDED, STEPS, settings={"ties": "first"}),
    "a greedy agent": RunCase(RANDOM, STEPS, settings={"bonus": 0}),
}
# Every response is certain, and a small S makes pairs heavy early.
SMALL_S = {"span": Fraction(1, 4), "delta": DELTA}
UNFLOORED = {
    "parity": RunCase(PARITY, STEPS, settings=SMALL_S),
    "one good action": RunCase(FIRST_PAYS, STEPS, settings=SMALL_S),
}


class Totals(NamedTuple):
    """Of one run, or an array for many. Those of light and heavy steps take in invalid ones too."""

    phrases: Any
    u: Any
    pairs_at_level: Any
    steps_in_window: Any  # those of phrase number `EARLY_PHRASE` with `WINDOW` ≤ m < 2·`WINDOW`
    light_steps: Any
    light_gain: Any
    heavy_pairs: Any
    heavy_gain: Any
    halved: Any  # whether the first count from 1 to `light` (if not 0) after half-time then halves


@cache
def totals(case: RunCase, count: int, light: int = 0) -> Totals:
    """For the seeds 0 to count − 1. A step is light if its m is at most `light`."""

    def of(seed: int) -> Totals:
        run = replace(case, seed=seed).follow()
        m = run["visits_before"]
        gain, is_light = (m + 1.0) ** -0.5, m <= light
        times = np.flatnonzero((m[:-1] >= 1) & (m[:-1] <= (light or case.steps)))
        late = times[times >= case.steps // 2][:1]
        return Totals(
            phrases=run.phrases[-1],
            u=run.uncertainty.sum(),
            pairs_at_level=np.sum(m == LEVEL - 1),
            steps_in_window=np.sum(m[run.phrases == EARLY_PHRASE] // WINDOW == 1),
            light_steps=is_light.sum(),
            light_gain=gain @ is_light,
            heavy_pairs=np.sum(m == light),
            heavy_gain=gain @ ~is_light,
            halved=np.all(2 * m[late + 1] <= m[late]),
        )

    return Totals(*np.array([of(seed) for seed in range(count)]).T)


def most_phrases(case: RunCase) -> int:
    world = case.environment
    return max_phrases(case.steps, len(world.actions) * len(world.responses))


def sampled(
    case: RunCase, label: str, sample: Callable[[int], Any], samples: int = SAMPLES, **claimed: Any
) -> Check:
    return Statistical(
        lambda _, count: sample(count),
        samples=samples,
        error_rate=ERROR_RATE,
        range=f"runs of {case.steps:,} steps",
        label=label,
        **claimed,
    )


def mean_is_bounded(
    case: RunCase,
    label: str,
    total: str,
    bound: Callable[[Any], Any],
    largest: float,
    light: int = 0,
) -> Check:
    """E total ≤ bound(E u), for an affine, rising bound and a total in [0, largest]."""

    def excess(count: int) -> Any:
        seen = totals(case, count, light)
        return getattr(seen, total) - bound(seen.phrases)

    def findings() -> dict[str, float]:
        seen = totals(case, SAMPLES, light)
        share = getattr(seen, total).mean() / bound(seen.phrases.mean())
        return {"share_of_bound": float(share)}

    within = -bound(most_phrases(case)), largest
    return sampled(case, label, excess, at_most=0, within=within, findings=findings)


def with_floor(floor_holds: bool) -> Iterator[tuple[str, RunCase, float]]:
    """Each case with its p; or a false p, in a case whose responses are certain."""
    if not floor_holds:
        yield "certain responses", replace(FLOORED["fair coins"], environment=FIRST_PAYS), 1 / 2
        return
    for name, case in FLOORED.items():
        world = case.environment
        yield name, case, bounds.floor_halving(world.floor, len(world.responses))


def without_floor(settings: dict[str, Any]) -> Iterator[tuple[str, RunCase, dict[str, Any]]]:
    """Each case under these settings, with the constants of the theory's."""
    for name, case in UNFLOORED.items():
        own = case.follow().settings
        theory = {"horizon": own["horizon"], "scale": own["span"], "delta": own["delta"]}
        yield name, case.changed(**settings), theory


@claim(
    "u-high-probability",
    source=f"{PAGE}, result 4",
    statement=r"U \le (2 + 4/p)\, u + \ln(1/\delta)/p \text{ with probability } 1 - \delta",
    hypotheses=[FLOOR],
    depends=["u-high-probability.moment"],
    expect="supported",
    note="The bound is below T only if phrases are longer than 2 + 4/p, so it is tested on long "
    "runs with fair coins, beside the geometric law that it rests on.",
    neighbours={"a quarter of the bound": {"factor": 1 / 4}, "no floor": {"floor_holds": False}},
    warm_up=warm_up,
)
def likely_rate(factor: float = 1, floor_holds: bool = True) -> Check:
    """With a floor, U is at most (2 + 4/p)u + ln(1/δ)/p, with probability 1 − δ."""
    cases = list(with_floor(floor_holds))

    def lingers(name: str, case: RunCase, p: float) -> Check:
        label = f"a second step within one window, {name}"
        return sampled(case, label, lambda n: totals(case, n, 0).steps_in_window > 1, at_most=1 - p)

    name, short, p = cases[0]
    long = replace(short, steps=40_000)

    def exceeds(count: int) -> Any:
        seen = totals(long, count)
        return seen.u > factor * bounds.likely_u_with_floor(seen.phrases, p, float(DELTA))

    total = sampled(long, f"U, {name}", exceeds, at_most=DELTA, samples=40)
    return AllOf(total, *(lingers(*each) for each in cases))


@claim(
    "regret-rate",
    source=f"{PAGE}, result 7",
    statement=r"\begin{aligned} \mathbb E R_T &\le \mathrm{sp}\, T/H + 2\,\mathrm{sp} + \delta H/T"
    r" + H \bar u \left(k + 5 + \frac{1 + \log_2 n_1}{q}\right) + 12\sqrt{T \bar u/q} \\"
    r" &= O\left(T\sqrt{\log\log T/\log T}\right) \end{aligned}",
    hypotheses=[
        r"\text{a weakly communicating environment of finite order } k",
        r"\text{the agent is told } T \text{ and } S",
        THEORY_BONUS,
        *NO_FLOOR,
        r"\text{for the rate, } H = \sqrt{\log T/\log\log T},\ S \text{ is fixed, and }"
        r" \delta \text{ is fixed or } 1/T",
    ],
    depends=[
        *("regret-reduction", "u-rate", "u-rate-with-floor", "u-high-probability"),
        *("regret-rate.discounting", "regret-rate.heavy-constant"),
        *("regret-rate.order-with-floor", "regret-rate.order-without-floor"),
    ],
    expect="supported",
    note="Given a floor, the regret is also O(T/(log T)^(1/3)) with probability 1 − 3δ. The "
    "totals exceed T at any feasible T, so they are tested term by term.",
    neighbours={
        "a quarter of the telescoping term": {"cut": "telescoping"},
        "a sixteenth of the light and heavy terms": {"factor": 1 / 16},
        "line 18 as printed": {"fault": "frozen-value"},
    },
    warm_up=warm_up,
)
def regret(
    cut: str = "", factor: float = 1, fault: str | None = None, thorough: bool = False
) -> Check:
    """With a finite order, weak communication, uniform ties, a known T and S ≥ max(¼, sp + ρ/2),
    Algorithm 1 keeps to result 7c's bound on the mean regret, term by term.
    """

    def split(x: Quantities) -> Outcome:
        """A light step errs by at most H, so only heavy steps need Lemma 5's bonus term."""
        bound = np.where(x.bonus >= 1, x.H, x.carried + x.radius(x.error_width))
        excess = np.where(x.valid, x.q_error - bound, 0)
        return at_most(excess.max(), 0, tolerance=x.optimum.tolerance, t=excess.argmax() + 1)

    def parts(name: str, case: RunCase, theory: dict[str, Any]) -> Iterator[Check]:
        world, T, H = case.environment, case.steps, theory["horizon"]
        n1 = bounds.light_count(T, **theory)
        sizes: dict[str, Any] = {"order": world.order, "actions": len(world.actions), **theory}
        terms = bounds.mean_regret_terms(
            steps=T, phrases=most_phrases(case), span=world.span, **sizes
        )
        # Each term is divided by what one light step, or one unit of U, costs.
        light = factor * terms["light steps"] / (H * most_phrases(case))
        cost = 12 * theory["scale"] * (H * confidence_log(T, theory["delta"])) ** 0.5
        heavy = factor * terms["heavy steps"] / cost
        yield mean_is_bounded(
            case, f"light steps, {name}", "light_steps", lambda u: light * u, T, n1
        )
        yield mean_is_bounded(
            case, f"heavy steps, {name}", "heavy_gain", lambda u: heavy, T / n1**0.5, n1
        )

    return AllOf(
        terms_rarely_exceeded(cut),
        *(part for each in without_floor({"ties": "uniform"}) for part in parts(*each)),
        Argument(*along_runs(split, thorough, ("lemma-5-noise", *OPTIMISTIC), fault)),
    )
