"""Section 3.2 of Wu (2023): from Lemma 5 to a regret bound in terms of U.

The thesis writes O(HT/log T) where these claims have a multiple of Hu. On a run that is stopped
within a phrase, that phrase is updated virtually.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from lzproofs.environments import Environment
from lzproofs.studies.audit import INEQUALITIES, Quantities
from lzproofs.studies.run_strategies import RunCase
from lzproofs.theory.tree import Tree
from lzproofs.verify import AllOf, Argument, Check, Exhaustive, Outcome, at_least, at_most, claim

from .._runs import (
    HALF,
    OPTIMISTIC,
    THEORY_BONUS,
    along_runs,
    inequalities,
    rarely,
    terms_rarely_exceeded,
    warm_up,
)
from .._u_bound import on_every_tree

RANGE = r"0 \le \Delta_V(t) \le H,\quad 0 \le \Delta'_V(t) \le H"
STARTED = r"u \text{ counts the phrases started}"
IN_LEMMA_5 = r"\text{the event of Lemma 5}"


@claim(
    "gap-range",
    source="Wu (2023), section 3.2.1",
    statement=r"0 \le V^*(s) - Q^*(s, a) \le V^*(s) \le H",
    hypotheses=[r"r \in [0, 1]"],
    expect="supported",
    neighbours={"V* at most H/2": {"factor": HALF}},
    warm_up=warm_up,
)
def gap(factor: Any = 1, thorough: bool = False) -> list[Check]:
    """One step loses at most H."""

    def in_range(x: Quantities) -> Iterator[Outcome]:
        best, tolerance = x.optimum, x.optimum.tolerance
        yield at_least(best.q.min(), 0, tolerance=tolerance)
        yield at_least((best.values[:, None] - best.q).min(), 0, tolerance=tolerance)
        yield at_most(best.values.max(), factor * x.H, tolerance=tolerance)

    return along_runs(in_range, thorough)


@claim(
    "invalid-steps",
    source="Wu (2023), section 3.2.1",
    statement=INEQUALITIES["invalid-steps"].statement,
    hypotheses=[STARTED],
    expect="verified",
    flaw="one-symbol",
    note="We read t ∈ 𝒯 as t ∉ 𝒯 in the set that is counted, as the sum beside it has.",
    neighbours={"nine tenths of k·u": {"factor": Fraction(9, 10)}},
    timeout=60,
)
def invalid(factor: Any = 1, thorough: bool = False) -> Check:
    """At most k·u steps are invalid."""

    def few(tree: Tree) -> Iterator[Outcome]:
        for order in range(tree.phrases + 1):  # no context is deeper, so larger orders add nothing
            steps = sum(n for (context, _), n in tree.counts.items() if len(context) < order)
            yield at_most(steps, factor * order * tree.phrases, order=order)

    return on_every_tree(few, thorough)


@claim(
    "invalid-steps.loss",
    source="Wu (2023), section 3.2.1",
    statement=INEQUALITIES["invalid-loss"].statement,
    hypotheses=[STARTED],
    depends=["invalid-steps", "gap-range"],
    expect="supported",
    note="The count of invalid steps is tested on the same runs.",
    neighbours={"nine tenths of k·u": {"factor": Fraction(9, 10)}},
    warm_up=warm_up,
)
def invalid_loss(factor: Any = 1, thorough: bool = False) -> list[Check]:
    """The invalid steps lose at most kHu."""
    return along_runs(inequalities("invalid-steps", "invalid-loss", factor=factor), thorough)


@claim(
    "eq-3.11",
    source="Wu (2023), equation (3.11)",
    statement=INEQUALITIES["eq-3.11"].statement,
    depends=["u-worst-case.pairs"],
    expect="supported",
    note="A phrase adds at most two new pairs, so 2u replaces the thesis's |A|·u.",
    neighbours={"Hu/2": {"factor": Fraction(1, 4)}},
    warm_up=warm_up,
)
def telescoping(factor: Any = 1, thorough: bool = False) -> list[Check]:
    """Q̂ only falls, and stays in [0, H], so its falls sum to at most H a pair, or 2Hu."""

    def telescopes(x: Quantities) -> Iterator[Outcome]:
        run, tolerance = x.run, x.optimum.tolerance
        pairs = int((run["visits"] == 1).sum())
        yield at_least((run["q_hat_before"] - run["q_hat"]).min(), 0, tolerance=tolerance)
        yield at_least(run["q_hat"].min(), 0, tolerance=tolerance)
        yield at_most(x.spent["telescoping"][-1], x.H * pairs, tolerance=tolerance * len(run))
        yield at_most(pairs, 2 * x.u[-1] - 1)
        yield INEQUALITIES["eq-3.11"].comparison(x, factor)

    return along_runs(telescopes, thorough)


def within_range(x: Quantities) -> Iterator[Outcome]:
    for errors in (x.delta_v[x.valid], x.next_delta_v[x.valid]):
        if len(errors):
            yield at_least(errors.min(), 0, tolerance=x.optimum.tolerance)
            yield at_most(errors.max(), x.H, tolerance=x.optimum.tolerance)


# The thesis's kind of reward, a function of the state and action: action 0 earns the last response.
OFTEN_PAID = Environment(1, [[[Fraction(1, 4), Fraction(3, 4)]] * 2] * 4, [[0, 0], [1, 0]] * 2)


@claim(
    "delta-v-range",
    source="lzproofs, on the sentence of Wu (2023) before equation (3.24)",
    statement=RANGE,
    hypotheses=[r"\text{any run and any bonus, outside the event of Lemma 5 too}"],
    expect="refuted",
    flaw="tacit",
    note="The thesis's sentence sits within Lemma 5's event, where it holds. This run, with no "
    "bonus, shows only that the lower bound comes from that event and not from the definitions.",
)
def outside_the_event() -> Check:
    """The errors of V̂ lie in [0, H] even outside Lemma 5's event."""
    settings = {"horizon": 2, "bonus": 0}
    return Exhaustive(
        lambda run: within_range(run.quantities(exact=True)),
        ({"run": RunCase(OFTEN_PAID, 70, seed, settings)} for seed in range(64)),
        range="70 steps in one environment with H = 2 and no bonus, for 64 seeds",
    )


@claim(
    "delta-v-range-repaired",
    source="Wu (2023), before equation (3.24), in its context",
    statement=RANGE,
    hypotheses=[IN_LEMMA_5, r"t \in \mathcal{T}"],
    depends=["lemma-5-repaired", "gap-range"],
    repairs="delta-v-range",
    expect="supported",
    neighbours={"outside Lemma 5's event": {"given": ()}},
    warm_up=warm_up,
)
def by_optimism(given: tuple[str, ...] = OPTIMISTIC, thorough: bool = False) -> list[Check]:
    """While Q̂ is optimistic, the errors of V̂ lie in [0, H]."""
    return along_runs(within_range, thorough, given)


@claim(
    "eq-3.17",
    source="Wu (2023), equation (3.17)",
    statement=INEQUALITIES["eq-3.17-weights"].statement
    + r" \le \sum_{t \in \mathcal{T}} \Delta'_V(t)",
    hypotheses=[IN_LEMMA_5],
    depends=["lemma-1.3b", "regret-rate.reweighting", "delta-v-range-repaired"],
    expect="supported",
    neighbours={
        "three quarters of the bound": {"factor": Fraction(3, 4)},
    },
    warm_up=warm_up,
)
def reweighting(factor: Any = 1, thorough: bool = False) -> list[Check]:
    """While Q̂ is optimistic, the errors that it takes over sum to at most the next contexts'."""
    test = inequalities("eq-3.17-weights", "eq-3.17-discount", factor=factor)
    return along_runs(test, thorough, OPTIMISTIC)


@claim(
    "eq-3.23",
    source="Wu (2023), equation (3.23)",
    statement=INEQUALITIES["eq-3.23"].statement,
    hypotheses=[IN_LEMMA_5],
    depends=["delta-v-range-repaired"],
    expect="supported",
    neighbours={"Hu/2": {"factor": HALF}, "Hu/10": {"factor": Fraction(1, 10)}},
    warm_up=warm_up,
)
def cancellation(factor: Any = 1, thorough: bool = False) -> list[Check]:
    """While Q̂ is optimistic, the errors cancel within each phrase, and leave at most Hu."""

    def cancels(x: Quantities) -> Iterator[Outcome]:
        yield INEQUALITIES["cancellation"].comparison(x)
        yield INEQUALITIES["eq-3.23"].comparison(x, factor)

    return along_runs(cancels, thorough, OPTIMISTIC)


@claim(
    "eq-3.24",
    source="Wu (2023), equation (3.24), with its constants",
    statement=INEQUALITIES["eq-3.24"].statement + r" \text{ with probability } 1 - \delta",
    hypotheses=[THEORY_BONUS],
    depends=[
        *("line-18", "visit-count", "lemma-5", "initial-weight"),
        *("eq-3.5", "eq-3.11", "eq-3.12", "eq-3.17", "eq-3.23"),
    ],
    expect="supported",
    note="Unless S is near 0, the right side exceeds any loss at a feasible T. So the split "
    "(3.20) and the bound on its first part are tested too.",
    neighbours={
        "a random action": {"fault": "random-action"},
        "line 18 as printed": {"fault": "frozen-value"},
        "a thousandth of the bound": {"factor": Fraction(1, 1000)},
    },
    warm_up=warm_up,
)
def reduction(factor: Any = 1, fault: str | None = None, thorough: bool = False) -> Check:
    """If S ≥ sp + ρ/2, the valid steps lose at most 12S√(Hι)·U + 3Hu, with probability 1 − δ."""

    def steps(x: Quantities) -> Iterator[Outcome]:
        yield inequalities("eq-3.20", "eq-3.15", "eq-3.24")(x)
        tolerance = x.optimum.tolerance * len(x.t)
        yield at_most((x.spent["bonus"] - x.bonus_total).max(), 0, tolerance=tolerance)

    return AllOf(
        rarely(lambda x: INEQUALITIES["eq-3.24"].fails(x, factor)),
        Argument(*along_runs(steps, thorough, ("lemma-5-noise", *OPTIMISTIC), fault)),
    )


@claim(
    "regret-reduction",
    source="Wu (2023), end of section 3.2.1, with its constants",
    statement=INEQUALITIES["regret"].statement + r" \text{ with probability } 1 - 2\delta",
    hypotheses=[THEORY_BONUS, r"R_T \text{ is in mean rewards}"],
    depends=[
        *("regret-decomposition", "lemma-3.1", "lemma-4"),
        *("invalid-steps.loss", "phrase-count", "eq-3.24"),
    ],
    expect="supported",
    note="The thesis's conclusion. The total exceeds T at any feasible T, so each term is tested "
    "against the part of the regret that it bounds.",
    neighbours={
        "a quarter of the phrase ends' term": {"cut": "phrase ends"},
        "a quarter of the telescoping term": {"cut": "telescoping"},
        "a random action": {"fault": "random-action"},
    },
    warm_up=warm_up,
)
def conclusion(cut: str = "", fault: str | None = None, thorough: bool = False) -> Check:
    """If S ≥ sp + ρ/2, each term of the thesis's regret bound covers its part of the regret, with
    probability 1 − 2δ.
    """

    sure_steps = inequalities("decomposition", "discounting", "phrase-count", "eq-3.20")
    return AllOf(
        terms_rarely_exceeded(cut),
        Argument(*along_runs(sure_steps, thorough, fault=fault)),
    )
