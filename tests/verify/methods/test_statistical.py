from math import comb

import numpy as np
import pytest

from lzproofs.errors import InputError
from lzproofs.machine import cpu_time
from lzproofs.verify import Budget, Statistical
from lzproofs.verify.methods.statistics import p_value


def run(sample, **options):
    return Statistical(sample, **options).outcome(Budget(cpu_time() + 600))


def coin(rng, count):
    return rng.random(count) < 0.3


def uniform(rng, count):
    return rng.uniform(2, 4, count)


@pytest.mark.parametrize(
    ("sample", "options", "verdict"),
    [
        (coin, {"at_most": 0.3}, "supported"),
        (coin, {"at_most": 0.2}, "contradicted"),
        (coin, {"at_least": 0.4}, "contradicted"),
        (coin, {"at_most": 0}, "contradicted"),
        (uniform, {"at_most": 3, "at_least": 3, "within": (2, 4)}, "supported"),
        (uniform, {"at_most": 2.7, "within": (2, 4)}, "contradicted"),
        (uniform, {"at_least": 3.3, "within": (2, 4)}, "contradicted"),
        (uniform, {"at_most": 5}, "unknown"),  # the samples leave the stated interval
        (lambda rng, count: [0.5], {"at_most": 1}, "unknown"),
        (lambda rng, count: np.full(count, np.nan), {"at_most": 1}, "unknown"),
    ],
)
def test_verdicts(sample, options, verdict):
    assert run(sample, **options).verdict == verdict


def test_the_error_rate_is_stated():
    result = run(coin, at_most=0.1, error_rate=1e-3, samples=500)
    assert (result.evidence.error_rate, result.evidence.count) == (1e-3, 500)


@pytest.mark.parametrize("events", [True, False])
@pytest.mark.parametrize("chance", [0.02, 0.3, 0.9])
@pytest.mark.parametrize("rate", [0.1, 1e-3])
def test_a_true_claim_is_rejected_no_more_often_than_stated(events, chance, rate):
    n = 60
    rejected = [
        k for k in range(n + 1) if p_value(1.0 * (np.arange(n) < k), chance, events) <= rate
    ]
    assert sum(comb(n, k) * chance**k * (1 - chance) ** (n - k) for k in rejected) <= rate
    assert rejected or chance == 0.9


@pytest.mark.parametrize(
    "options", [{}, {"at_most": 1, "error_rate": 2}, {"at_most": 1, "within": (1, 1)}]
)
def test_bad_settings_are_refused(options):
    with pytest.raises(InputError):
        Statistical(coin, **options)
