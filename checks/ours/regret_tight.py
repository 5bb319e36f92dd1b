"""The results of docs/tight-rate.md, on runs of Algorithm 1.

The bounds of results 10 and 11 exceed T on these runs, so they are tested through their parts. The
lower bound is tested whole as well.
"""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from lzproofs.environments import Environment, builtin
from lzproofs.studies.run_strategies import RunCase
from lzproofs.theory import bounds, tight_bounds
from lzproofs.verify import AllOf, Check, Outcome, at_least, at_most, claim

from .._runs import (
    BONUS,
    DELAYED,
    DELTA,
    FIRST_PAYS,
    HALF,
    PARITY,
    RPS,
    THEORY_BONUS,
    constant,
    warm_up,
)
from ._gap_totals import ROUNDING, gaps, light_count, mean_at_most_zero, on_each, totals
from .regret_tight_steps import PAGE
from .u_on_runs import most_phrases, sampled

MODEL = r"\text{a weakly communicating environment of finite order } k"
LIGHT = r"n_1 = \lfloor 16 S^2 H\iota \rfloor \ge 1"
HALVING = (
    r"\text{uniform ties and } \theta = 1 - 1/|A|, \text{ or }"
    r" P(x \mid s, a) \ge \varepsilon \text{ and } \theta = (|X| - 1)\varepsilon"
)
GAPS = r"g(s, a) = J + h(s) - r(s, a) - Ph(s, a) \text{ are the gaps in the optimality equation}"

# Ties to the first action take the good one here, and so beat the lower bound.
COINS = constant(0, [HALF, HALF], [1, 0])
# Here they take the bad one, and no response is in doubt.
CERTAIN = constant(0, [1, 0], [0, HALF])
# Action 1 pays more, but too late for H = 2. Certain responses make the phrases few.
LURE = Environment(2, [[[1, 0]] * 2] * 16, builtin.delayed(2).reward)
SMALL_S = {"horizon": 2, "span": Fraction(1, 4), "delta": DELTA}


@claim(
    "regret-tight.lower",
    source=f"{PAGE}, result 8",
    statement=r"\begin{aligned} \mathbb E R_T &\ge \bar g\, (j + 1) \left(\left(1 -"
    r" \frac{8|A|\sigma^j}{n_1}\right) \mathbb E u - \sigma^j\right) - 2\,\mathrm{sp}"
    r" \quad (j = 0, 1, \dots) \\ \mathbb E R_T &= \Omega(\mathbb E u \cdot \log\log T)"
    r" \quad \text{if } \bar g > 0 \text{ and } S \text{ is fixed} \end{aligned}",
    hypotheses=[
        *(MODEL, BONUS, LIGHT, r"\text{uniform ties}", GAPS),
        r"\bar g = \min_s \frac{1}{|A|} \sum_a g(s, a),\ \sigma = |A||X|",
    ],
    depends=["light-pairs", "regret-tight.counting"],
    expect="supported",
    note="With a floor, E u is of order T/log T, so if ḡ > 0 the regret is "
    "Ω(T·log log T/log T). The proof is written, and the runs test its inequalities at one "
    "length.",
    neighbours={
        "ties to the first action": {"ties": "first"},
        "no bonus": {"bonus": 0},
        "a count that forgets the busy contexts": {"busy_weight": 0},
        "one action with all of a context's visits": {"shared": False},
    },
    warm_up=warm_up,
)
def lower(
    ties: str = "uniform", bonus: Any = None, busy_weight: int = 1, shared: bool = True
) -> Check:
    """With uniform ties, Algorithm 1 plays at random near the end of most phrases, and loses at
    least what result 8 says.
    """
    how = {"ties": ties, "bonus": bonus}
    cases = [RunCase(world, 20_000, 0, SMALL_S | how) for world in (COINS, RPS, PARITY)]

    def are_many(run: RunCase) -> Outcome:
        seen, world = totals(run, 1), run.environment
        symbols = len(world.actions) * len(world.responses)
        phrases, busy = int(seen.phrases[0]), busy_weight * int(seen.busy_contexts[0])
        least = max(tight_bounds.least_blind_steps(phrases, busy, symbols, j) for j in range(12))
        return at_least(int(seen.blind_steps[0]), least)

    def have_a_full_pair(run: RunCase) -> Outcome:
        path, actions = run.follow(), len(run.environment.actions)
        level = -(-(light_count(run) + 2) // (actions if shared else 1))
        return at_most(int(totals(run, 1).busy_contexts[0]), int(np.sum(path["visits"] == level)))

    # This n₁ is large enough for the bound to bite, and small enough for the root to turn busy.
    case = RunCase(COINS, 1000, 0, SMALL_S | how | {"span": Fraction(5, 8)})
    T, mean_gap = case.steps, gaps(COINS).mean(axis=1).min()
    sizes: dict[str, Any] = {"actions": 2, "symbols": 4, "light": light_count(case), "depth": 1}

    def least(phrases: Any) -> Any:
        return tight_bounds.least_mean_gaps(phrases, mean_gap=mean_gap, **sizes)

    return AllOf(
        mean_at_most_zero(
            case,
            "a blind step loses ḡ",
            lambda x: mean_gap * x.blind_steps - x.blind_gaps,
            (-T / 2, T / 2),
        ),
        on_each(are_many, cases, "blind steps are many"),
        on_each(have_a_full_pair, cases, "each busy context has a full pair"),
        mean_at_most_zero(
            case,
            "the whole bound",
            lambda x: least(x.phrases) - x.gaps,
            (least(0) - T, least(most_phrases(case))),
        ),
    )


def halving_cases(halving: bool) -> Iterator[tuple[str, RunCase]]:
    """Counts halve with probability ½ by a floor, and by ties; or else by neither."""
    case = RunCase(CERTAIN, 5000, 0, SMALL_S | {"span": Fraction(3, 8)})
    yield (
        "a floor",
        replace(case, environment=COINS if halving else FIRST_PAYS).changed(ties="first"),
    )
    if halving:
        yield "uniform ties", case


@claim(
    "regret-tight.upper",
    source=f"{PAGE}, results 9 and 10",
    statement=r"\begin{aligned} \mathbb E R_T &\le 4H\, \mathbb E u \left(k + 5 + \frac{1 +"
    r" \log_2 n_1 + 144/g_{\min}}{\theta}\right) + \frac{4\delta H}{T} + 2\,\mathrm{sp} \\"
    r" &= O(T \log\log T/\log T) \quad \text{for fixed } H, S \text{ and } \delta \end{aligned}",
    hypotheses=[
        *(MODEL, THEORY_BONUS, LIGHT, HALVING, GAPS),
        r"g \le 2(V^\ast - Q^\ast), \text{ as for a suitable } h \text{ and every large enough } H",
        r"g_{\min} \text{ is the least positive gap}",
    ],
    depends=[
        *("regret-rate", "regret-tight.clipping", "regret-tight.clipped-bonus"),
        *("regret-tight.gaps", "regret-tight.light-count"),
    ],
    expect="supported",
    note="The proof is written. The bound exceeds T on these runs, so they test its steps.",
    neighbours={
        "no floor": {"halving": False},
        "too short a horizon": {"horizon": 2},
        "the bonus clipped by all of κ": {"whole_clip": True},
        "actions that ignore Q̂": {"fault": "random-action"},
    },
    warm_up=warm_up,
)
def upper(
    halving: bool = True,
    horizon: int = 8,
    whole_clip: bool = False,
    fault: str | None = None,
) -> Check:
    """With the theory's bonus, a long enough horizon, and a floor or uniform ties, Algorithm 1
    keeps to four of the inequalities behind result 10's bound on the mean regret.
    """
    worlds = COINS, CERTAIN, PARITY, RPS, DELAYED, builtin.delayed(2)
    cases = [RunCase(world, 20_000, 0, {"horizon": horizon}) for world in worlds]
    cases.append(RunCase(COINS, 20_000, 0, SMALL_S))  # its bonus soon falls below its gap

    def gaps_survive(run: RunCase) -> Outcome:
        x, table = run.quantities(), gaps(run.environment)
        clipped = np.maximum(x.gap - table[table > 0].min() / 4, 0)
        excess = table[x.run["state"], x.run["action"]] - 4 * clipped
        return at_most(excess.max(), 0, tolerance=ROUNDING, t=excess.argmax() + 1)

    def clipped_step(run: RunCase) -> Iterator[Outcome]:
        x = replace(run, fault=fault).quantities()
        drop, error = x.run["q_hat_before"] - x.run["q_hat"], np.minimum(x.H, 3 * x.bonus)
        for kappa in (x.H / 32, x.H / 8, x.H / 4):
            own = np.maximum(x.gap - kappa, 0) + np.maximum(x.delta_v - kappa, 0)
            carried = x.gamma * x.weighted(np.maximum(x.next_delta_v - kappa, 0))
            bonus = np.maximum(error - (kappa if whole_clip else kappa / x.H), 0)
            excess = np.where(x.valid, own - drop - bonus - carried, 0)
            yield at_most(excess.max(), 0, tolerance=ROUNDING, kappa=kappa, t=excess.argmax() + 1)

    def counts(name: str, case: RunCase) -> Iterator[Check]:
        T, n1, most = case.steps, light_count(case), most_phrases(case)
        light = bounds.steps_per_phrase(n1, 1 / 2)
        heavy = bounds.mean_pairs_at_level(1, 1 / 2, n1 + 1)
        yield mean_at_most_zero(
            case,
            f"light steps, {name}",
            lambda x: x.light_steps - light * x.phrases,
            (-light * most, T),
        )
        yield mean_at_most_zero(
            case,
            f"heavy pairs, {name}",
            lambda x: x.heavy_pairs - heavy * x.phrases,
            (-heavy * most, T / n1),
        )

    return AllOf(
        on_each(gaps_survive, cases, "gaps survive the clipping"),
        on_each(clipped_step, cases, "each step's clipped error"),
        *(part for each in halving_cases(halving) for part in counts(*each)),
    )


@claim(
    "regret-tight.likely",
    source=f"{PAGE}, result 11",
    statement=r"\Pr\left(\text{each of the } B + 1 \text{ windows holds at most }"
    r" \frac2\theta\left(u + \ln\frac{B + 1}{\delta}\right) \text{ steps}\right) \ge 1 - \delta",
    hypotheses=[BONUS, LIGHT, HALVING, r"B = 1 + \lfloor \log_2 n_1 \rfloor"],
    depends=["light-pairs"],
    expect="supported",
    note="The written proof draws from this its bounds on U and on the regret that hold with high "
    "probability, with or without a floor.",
    neighbours={"no floor": {"halving": False}, "an eighth of the bound": {"factor": 1 / 8}},
    warm_up=warm_up,
)
def likely(halving: bool = True, factor: float = 1) -> Check:
    """With a floor or uniform ties, a window of light counts rarely holds more steps than
    result 11 allows.
    """

    def rarely_full(name: str, case: RunCase) -> Check:
        def too_full(count: int) -> Any:
            x, n1 = totals(case, count), light_count(case)
            most = tight_bounds.likely_window_steps(x.phrases, n1, 1 / 2, float(DELTA))
            return x.fullest_window > factor * most

        return sampled(case, name, too_full, 60, at_most=DELTA)

    return AllOf(*(rarely_full(*each) for each in halving_cases(halving)))


@claim(
    "regret-tight.span-zero",
    source=f"{PAGE}, result 13",
    statement=r"R_T \le (k + 3) H u",
    hypotheses=[MODEL, r"\mathrm{sp} = \rho = 0", r"b_\tau = 0"],
    depends=["regret-rate"],
    expect="supported",
    note="This is the thesis's own bonus where the span is 0. The bound holds on every run.",
    neighbours={"the theory's bonus": {"bonus": None}, "a positive span": {"flat": False}},
    warm_up=warm_up,
)
def span_zero(bonus: Any = 0, flat: bool = True) -> Check:
    """With no span, no noise in the rewards and no bonus, the regret is at most (k + 3)Hu."""

    def bounded(run: RunCase) -> Outcome:
        x = run.quantities()
        excess = x.regret - (x.k + 3) * x.H * x.u
        return at_most(excess.max(), 0, tolerance=ROUNDING, t=excess.argmax() + 1)

    worlds = (COINS, CERTAIN, PARITY) if flat else (LURE,)
    cases = [
        RunCase(world, 100_000, 0, {"horizon": 2, "bonus": bonus, "ties": ties})
        for world in worlds
        for ties in ("uniform", "first")
    ]
    return on_each(bounded, cases, "every step")
