"""Means and standard errors of phrases, U and regret, and the discrepancy between two means.

Every error is relative. Values are divided before they are squared, since they may be near 10^300.
"""

from typing import Any, NamedTuple

import numpy as np

MEASURES = ("phrases", "U", "regret")


class Mean(NamedTuple):
    value: np.ndarray
    noise: np.ndarray  # the standard error
    draws: int

    @property
    def margin(self) -> np.ndarray:
        """Half the width of a 95% interval: the factor is near Student's, from three draws up."""
        return self.noise * (1.96 + 2.4 / (self.draws - 2))

    def gap_to(self, other: np.ndarray) -> np.ndarray:
        return _relative(abs(other - self.value), self.value)


def mean_of(draws: Any) -> Mean:
    values = np.asarray(draws, float)
    mean = (values / len(values)).sum(0)
    return Mean(mean, _relative(values, mean).std(0, ddof=1) / len(values) ** 0.5, len(values))


def discrepancy(gap: np.ndarray, noise: np.ndarray, small: float) -> np.ndarray:
    """The error that a noisy comparison shows.

    Up to `small`, the gap counts in full with its noise. Beyond, what noise cannot explain counts.
    """
    return np.maximum(gap - 2.5 * noise, np.minimum(gap + noise, small))


def _relative(values: np.ndarray, mean: np.ndarray) -> np.ndarray:
    return np.divide(values, abs(mean), out=np.zeros_like(values), where=mean != 0)
