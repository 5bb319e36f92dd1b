from math import comb

import numpy as np
import pytest

from lzproofs.errors import InputError
from lzproofs.machine import cpu_time
from lzproofs.verify import Budget, Statistical, grid
from lzproofs.verify.methods.statistics import p_value
from lzproofs.verify.strategies import probabilities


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


def biased(rng, count, p):
    return rng.random(count) < p


def test_a_search_finds_the_one_bad_case():
    bound = lambda p: 0.4 if p == 0.55 else p  # noqa: E731
    result = run(biased, at_most=bound, over=grid(p=[k / 100 for k in range(100)]))
    assert (result.verdict, result.counterexample) == ("contradicted", {"p": "0.55"})
    assert result.details["cases"] == 100


def test_cases_come_from_strategies_too():
    over = {"p": probabilities()}
    assert run(biased, at_most=lambda p: p, over=over).verdict == "supported"
    assert run(biased, at_most=lambda p: p * p, over=over).verdict == "contradicted"


def test_a_search_keeps_the_error_rate():
    """Every case is on its bound. To test them all at this rate would reject nearly always."""

    def rejects(seed):
        own = np.random.default_rng(seed)
        options = {"over": grid(k=range(40)), "samples": 100, "error_rate": 0.2}
        result = run(lambda _, count, k: own.random(count) < 0.5, at_most=0.5, **options)
        return result.verdict == "contradicted"

    assert 0 < sum(map(rejects, range(100))) <= 25


def test_the_range_may_depend_on_the_case():
    def sample(rng, count, top):
        return rng.uniform(0, top, count)

    options = {"at_most": lambda top: top / 2, "over": [{"top": 1}, {"top": 5}]}
    assert run(sample, within=(0, lambda top: top), **options).verdict == "supported"
    assert run(sample, **options).details["error"] == "a sample lies outside [0, 1] at top = 5"


@pytest.mark.parametrize("over", [[], {"p": [0.5]}])
def test_bad_cases_are_refused(over):
    with pytest.raises(InputError, match="over"):
        run(biased, at_most=1, over=over)
