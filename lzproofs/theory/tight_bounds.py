"""The bounds on regret that docs/tight-rate.md proves, under that page's numbers.

The arguments are those of `bounds`; `light` is n₁, and `halving` is θ, which is p or q. The bounds
are on Γ, the sum of the actions' gaps, whose mean is within 2·sp of the mean regret.
"""

import math
from typing import Any

from lzproofs.theory.bounds import steps_per_phrase


def least_blind_steps(phrases: int, busy: int, symbols: int, depth: int) -> int:
    """Result 8, step 2: few phrases can end within j = `depth` symbols of a busy context."""
    nearby = sum(symbols**each for each in range(depth))
    return (depth + 1) * (phrases - 1 - (symbols * busy + 1) * nearby)


def least_mean_gaps(
    phrases: Any, *, mean_gap: float, actions: int, symbols: int, light: int, depth: int
) -> Any:
    """Result 8b: E Γ is at least this, for each j = `depth`. `mean_gap` is ḡ."""
    reach = symbols**depth
    return mean_gap * (depth + 1) * ((1 - 8 * actions * reach / light) * phrases - reach)


def gaps_per_phrase(
    *, order: int, horizon: float, light: int, halving: float, least_gap: float
) -> float:
    """Result 10a: E Γ is at most E u times this, plus 4δH/T."""
    heavy = 144 / (least_gap * halving)
    return 4 * horizon * (order + 3 + steps_per_phrase(light, halving) + heavy)


def gaps_per_phrase_with_floor(*, order: int, horizon: float, light: int, halving: float) -> float:
    """Result 10b: E Γ is at most E u times this, plus 2δH/T."""
    return 2 * (horizon * (order + 3 + steps_per_phrase(light, halving)) + 11 / halving)


def likely_window_steps(phrases: Any, light: int, halving: float, delta: float) -> Any:
    """Result 11: with probability 1 − δ, none of its B + 1 windows holds more steps than this."""
    return 2 / halving * (phrases + math.log((light.bit_length() + 1) / delta))
