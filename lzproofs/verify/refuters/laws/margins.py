"""By how much a comparison of floats holds. A margin is positive where it is true."""

from typing import Any

import numpy as np

TIE, AT_A_TIE = 1e-11, 1e-3  # a relative gap that counts as none; how far a strict one then fails
CLOSED = ("<=", "==", ">=")


def plain_margin(relation: str, a: Any, b: Any) -> Any:
    return _gap(relation, a, b) + (TIE if relation in CLOSED else -TIE) * (1 + abs(b))


def _gap(relation: str, a: Any, b: Any) -> Any:
    if relation in ("==", "!="):
        return abs(a - b) if relation == "!=" else -abs(a - b)
    return b - a if "<" in relation else a - b


def graded_margin(relation: str, a: Any, b: Any, chance: bool, noise: float) -> Any:
    """Between -1 and 1. A tie that holds counts as a wide margin, so that no search is drawn there.

    Probabilities and generating functions meet at 1 in trivial cases, as all terms do at 0. Only a
    `chance` keeps its digits however small it is. `noise` is what a sampled mean may be off by.
    """
    gap, scale = _gap(relation, a, b), abs(b) + (abs(a) + 1e-25 if chance else 1)
    size = np.minimum(abs(a) + abs(b), abs(1 - a) + abs(1 - b))
    blurred = (gap > 0) & (size < 1e-4 * scale)
    score = np.where(blurred, 1.0, np.divide(gap, size + 1e-6 * scale + noise))
    tie = max(TIE, noise * (relation == "==")) * scale
    return np.where(abs(gap) <= tie, 1.0 if relation in CLOSED else -AT_A_TIE, score)
