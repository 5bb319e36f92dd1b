"""Results 3 and 6 of docs/bounding-u.md: E U = O(T/log T), with a floor or with uniform ties.

Each is a theorem about any process whose counts halve, and is also tested on runs of Algorithm 1.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from lzproofs.studies.run_strategies import RunCase
from lzproofs.theory import bounds
from lzproofs.verify import AllOf, Check, claim

from .._parsing import FACTS, changed
from .._runs import warm_up
from .._u_bound import PAGE
from ._counts import (
    ADAPTED,
    ALL_HALVE,
    CHAIN,
    COUNTS,
    FROM_PARSING,
    HALVING_RUN,
    LIGHT_HALVE,
    PARSING,
    gain,
    lacking,
    stream,
    theorem,
    without_parsing,
)
from .u_on_runs import (
    LEVEL,
    mean_is_bounded,
    most_phrases,
    sampled,
    totals,
    with_floor,
    without_floor,
)

NEW_CONTEXTS = stream(12, N="0", m="0", u="t")
ALL_VALID = ["sigma == 2", "p == 1", "k == 0", "d(t) == 0 for t"]

WITH_FLOOR = theorem(
    "T/(2 + (1 + log(T)/log(2))/p) - 1 - (sigma^k - 1)/(sigma - 1) <= E[U] <= G*E[u(T)]"
    " <= G*(1 + 2*log(sigma))*T/log(T)",
    [
        *("T, sigma: int >= 2", "k: int >= 0", "p: real in (0, 1]", *COUNTS, "d(t): random int"),
        *(*PARSING.values(), FACTS["EARLY"], FACTS["SHALLOW"], FACTS["FEW"], ALL_HALVE, gain("p")),
        "U := sum(1/sqrt(m(t) + 1) if d(t) >= k else 0, t, 1, T)",
    ],
    "use rate-with-floor with K(t) = F(t); B = (sigma^k - 1)/(sigma - 1)",
    [*ALL_VALID, *stream(3, N="1 if t == 2 else 0", m="1 if t == 2 else 0", u="min(t, 2)")],
)


@claim(
    "u-rate-with-floor",
    source=f"{PAGE}, result 3",
    **WITH_FLOOR.displayed,
    depends=[*FROM_PARSING, "parsing-rule.shallow", "phrase-count.order", "u-per-phrase.floor"],
    expect="proved",
    note="Under a floor ε, counts halve with p = (|X| − 1)ε, whatever the agent does. Both bounds "
    f"are of order T/log T, for fixed p, σ and k. {ADAPTED}",
    neighbours={
        "an eighth of the bound": {"factor": 1 / 8},
        "no floor": {"floor_holds": False, **lacking(ALL_HALVE, ALL_VALID, CHAIN)},
        **without_parsing(ALL_VALID, *PARSING),
        "any number of phrases": lacking(FACTS["FEW"], ALL_VALID, NEW_CONTEXTS),
        "any number of short phrases": lacking(
            FACTS["SHALLOW"],
            ["sigma == 4", "p == 1", "k == 1", "d(t) == 0 for t"],
            stream(16, N="0", m="0", u="t"),
        ),
        "large counts from the start": lacking(
            FACTS["EARLY"], ALL_VALID, stream(8, N="2^(18 - t)", m="2^(18 - t)", u="1")
        ),
    },
    warm_up=warm_up,
    timeout=90,
)
def rate_with_floor(
    factor: float = 1, floor_holds: bool = True, without: str = "", at: Sequence[str] = ()
) -> Iterator[Check]:
    """If counts halve with probability p, as under a floor, then E U = Θ(T/log T)."""
    text = "" if factor == 1 else f"E[U] <= {factor}*G*E[u(T)]"
    # The upper bound allows large counts from the start, so a short run shows its need of a floor.
    stated = WITH_FLOOR if floor_holds else changed(WITH_FLOOR, "E[U] <= G*E[u(T)]", FACTS["EARLY"])
    yield changed(stated, text, without, at or WITH_FLOOR.example)

    def parts(name: str, case: RunCase, p: float) -> Iterator[Check]:
        world, T = case.environment, case.steps
        least = bounds.least_mean_u(T, p, len(world.actions) * len(world.responses), world.order)
        yield mean_is_bounded(
            case, f"U, {name}", "u", lambda u: factor * bounds.mean_u_with_floor(u, p), T
        )
        yield mean_is_bounded(
            case,
            f"f({LEVEL}), {name}",
            "pairs_at_level",
            lambda u: bounds.mean_pairs_at_level(u, p, LEVEL),
            T / LEVEL,
        )
        label = f"U from below, {name}"
        yield sampled(case, label, lambda n: totals(case, n, 0).u, at_least=least, within=(0, T))

    yield AllOf(*(part for each in with_floor(floor_holds) for part in parts(*each)))


TIES = ["sigma == 2", "q == 1", "H == 1", "delta == 1/2"]
ALL_LIGHT = [*TIES, "S == 8"]

# U takes in the invalid steps too, so the bound holds for any order k.
WITH_TIES = theorem(
    "E[U] <= G*E[u(T)] + 2*sqrt(T*E[u(T)]/(q*ceil(n1/2))) <= (G*C + sqrt(C/q)/S)*T/log(T)",
    [
        *("T, sigma: int >= 2", "q: real in (0, 1]", "H: real >= 1", "S: real > 0"),
        *("delta: real in (0, 1)", "n1 := floor(16*S^2*H*log(2*T/delta))", "n1 >= 1"),
        *(*COUNTS, *PARSING.values(), FACTS["LEVELS"], FACTS["FEW"], LIGHT_HALVE, gain("q")),
        "C := 1 + 2*log(sigma)",
        "U := sum(1/sqrt(m(t) + 1), t, 1, T)",
    ],
    "use rate-with-ties with K(t) = F(t); p = q",
    [*ALL_LIGHT, *HALVING_RUN],
)


@claim(
    "u-rate",
    source=f"{PAGE}, result 6",
    **WITH_TIES.displayed,
    depends=[*FROM_PARSING, "parsing-rule.levels", "phrase-count.order", "u-rate.ties"],
    expect="proved",
    note="Algorithm 1 with uniform ties halves its light counts with q = 1 − 1/|A|, in any "
    f"environment. Any S ≥ ¼ gives n₁ ≥ 1, and the order is for fixed S, q and σ. {ADAPTED}",
    neighbours={
        "ties to the first action": {"ties": "first", **lacking(LIGHT_HALVE, ALL_LIGHT, CHAIN)},
        "no bonus": {"bonus": 0, **lacking("n1 >= 1", [*TIES, "S == 1/100"], HALVING_RUN)},
        "an eighth of the bound": {"factor": 1 / 8},
        **without_parsing(ALL_LIGHT, *PARSING),
        "any number of phrases": lacking(FACTS["FEW"], ALL_LIGHT, NEW_CONTEXTS),
    },
    warm_up=warm_up,
    timeout=90,
)
def rate(
    factor: float = 1,
    ties: str = "uniform",
    bonus: Any = None,
    without: str = "",
    at: Sequence[str] = (),
) -> Iterator[Check]:
    """If light counts halve with probability q, as under uniform ties, then E U = O(T/log T)."""
    text = "" if factor == 1 else f"E[U] <= {factor}*G*E[u(T)]"
    yield changed(WITH_TIES, text, without, at or WITH_TIES.example)

    def parts(name: str, case: RunCase, theory: dict[str, Any]) -> Iterator[Check]:
        T, actions = case.steps, len(case.environment.actions)
        n1 = bounds.light_count(T, **theory)
        heavy = bounds.mean_u_terms(T, most_phrases(case), actions, n1)["heavy"]
        limits: dict[str, tuple[Callable[[Any], Any], float]] = {
            "light_gain": (
                lambda u: factor * u * bounds.mean_u_terms(T, 1, actions, n1)["light"],
                T,
            ),
            "heavy_pairs": (lambda u: bounds.mean_heavy_pairs(u, actions, n1), T / (n1 + 1)),
            "heavy_gain": (lambda u: factor * heavy, T / n1**0.5),
        }
        for total, (bound, largest) in limits.items():
            label = f"{total.replace('_', ' ')}, {name}"
            yield mean_is_bounded(case, label, total, bound, largest, n1)

    cases = without_floor({"ties": ties, "bonus": bonus})
    yield AllOf(*(part for each in cases for part in parts(*each)))
