"""The bounds on U and on regret that docs/bounding-u.md proves, under that page's numbers.

T is `steps`, u the phrases started, and ū = `max_phrases(T, |A||X|)`. A chance of halving is
p = (|X| − 1)ε when responses have a floor ε, and q = 1 − 1/|A| among tied actions. Where a function
takes `phrases`, pass u for a bound along one run, and E u or ū for a bound on a mean.
"""

import math
from typing import Any

from lzproofs.errors import InputError
from lzproofs.theory.learning import confidence_log

BAND_SUM = 2.9069  # at least Σ_j (2^j + 1)^(−1/2)
ROOT_CONSTANT = 5.83  # at least 3 + 2√2
LOG_MOMENT = 4  # at least −Σ_j ln(1 − (2^j + 1)^(−1/2))


def floor_halving(floor: Any, responses: int) -> Any:
    """p = (|X| − 1)ε."""
    if responses < 2 or floor <= 0 or float(floor) > 1 / responses:
        raise InputError(
            f"the bound needs at least 2 responses and a floor in (0, 1/|X|], "
            f"not {responses} and {floor}"
        )
    return (responses - 1) * floor


def tie_halving(actions: int) -> float:
    """q = 1 − 1/|A|."""
    if actions < 2:
        raise InputError(f"the bound needs at least 2 actions, not {actions}")
    return 1 - 1 / actions


def u_always(steps: float, phrases: float) -> float:
    """Result 1: U ≤ 2·sqrt((2u − 1)T) on every stream."""
    return 2 * math.sqrt((2 * phrases - 1) * steps)


def gain_per_phrase(halving: float) -> float:
    """Result 2: a phrase adds at most G(p) = 2 + min(2.9069/p, 5.83/√p) to U, in the mean."""
    return 2 + min(BAND_SUM / halving, ROOT_CONSTANT / math.sqrt(halving))


def steps_per_phrase(largest_count: int, halving: float) -> float:
    """The mean number of a phrase's steps whose count is at most `largest_count` ≥ 1."""
    return 2 + (1 + math.log2(largest_count)) / halving


def mean_u_with_floor(phrases: float, halving: float) -> float:
    """Result 3: E U ≤ G(p)·E u."""
    return gain_per_phrase(halving) * phrases


def least_mean_u(steps: int, halving: float, symbols: int, order: int) -> float:
    """Result 3 from below: a phrase that ends at a valid context adds at least 1."""
    invalid_contexts = sum(symbols**depth for depth in range(order))
    return max(0.0, steps / steps_per_phrase(steps, halving) - 1 - invalid_contexts)


def mean_pairs_at_level(phrases: Any, halving: Any, level: int) -> Any:
    """Result 3: E f(l) ≤ u/(p⌊l/2⌋) for l ≥ 2, against adaptive play too."""
    return phrases / (halving * (level // 2))


def likely_u_with_floor(phrases: float, halving: float, delta: float) -> float:
    """Result 4: U ≤ (2 + 4/p)u + ln(1/δ)/p, with probability 1 − δ."""
    return (2 + LOG_MOMENT / halving) * phrases - math.log(delta) / halving


def light_count(steps: int, horizon: float, scale: float, delta: float) -> int:
    """Result 5: n₁ = ⌊16S²Hι⌋, the largest count at which the bonus is at least 1."""
    count = math.floor(16 * scale**2 * horizon * confidence_log(steps, delta))
    if count < 1:
        raise InputError(f"the bound needs 16·S²·H·ι ≥ 1, and S = {scale} is too small for that")
    return count


def mean_heavy_pairs(phrases: float, actions: int, light: int) -> float:
    """Result 6: at most E u/(q⌈n₁/2⌉) pairs pass the count n₁ = `light`, in the mean."""
    return mean_pairs_at_level(phrases, tie_halving(actions), light + 1)


def mean_u_terms(steps: int, phrases: float, actions: int, light: int) -> dict[str, float]:
    """Result 6: with no floor, E U is at most what the light and the heavy steps add."""
    return {
        "light": gain_per_phrase(tie_halving(actions)) * phrases,
        "heavy": 2 * math.sqrt(steps * mean_heavy_pairs(phrases, actions, light)),
    }


def regret_terms(
    *,
    steps: int,
    phrases: float,
    u: float,
    order: int,
    horizon: float,
    span: float,
    scale: float,
    delta: float,
) -> dict[str, float]:
    """Result 7a: with probability 1 − 2δ, the regret in mean rewards is at most their sum.

    `u` is U, `span` is that of the optimal bias, and `scale` is the S in the bonus.
    """
    return {
        "discounting": span * steps / horizon,
        "martingale": 2 * span * math.sqrt(-2 * steps * math.log(delta)) + 2 * span,
        "invalid steps": order * horizon * phrases,
        "telescoping": 2 * horizon * phrases,
        "phrase ends": horizon * phrases,
        "bonus": 12 * scale * math.sqrt(horizon * confidence_log(steps, delta)) * u,
    }


def mean_regret_terms(
    *,
    steps: int,
    phrases: float,
    order: int,
    actions: int,
    horizon: float,
    span: float,
    scale: float,
    delta: float,
) -> dict[str, float]:
    """Result 7c: with no floor, the mean regret is at most their sum."""
    halving = tie_halving(actions)
    light = light_count(steps, horizon, scale, delta)
    return {
        "discounting": span * steps / horizon,
        "martingale": 2 * span,
        "failure": delta * horizon / steps,
        "invalid steps": order * horizon * phrases,
        "telescoping": 2 * horizon * phrases,
        "phrase ends": horizon * phrases,
        "light steps": horizon * phrases * steps_per_phrase(light, halving),
        "heavy steps": 12 * math.sqrt(steps * phrases / halving),
    }
