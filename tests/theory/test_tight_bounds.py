"""The bounds of docs/tight-rate.md, at values worked out from its displays."""

import math

import pytest

from lzproofs.theory import tight_bounds

SETTINGS = {"order": 1, "horizon": 3, "light": 8, "halving": 1 / 2}


def test_the_upper_bounds():
    assert tight_bounds.gaps_per_phrase(**SETTINGS, least_gap=1 / 2) == 4 * 3 * (6 + (4 + 288) * 2)
    assert tight_bounds.gaps_per_phrase_with_floor(**SETTINGS) == 2 * (3 * (6 + 4 * 2) + 22)


def test_the_lower_bounds():
    sizes = {"actions": 2, "symbols": 4, "light": 512, "depth": 2}
    assert tight_bounds.least_mean_gaps(100, mean_gap=1 / 2, **sizes) == 1.5 * (50 - 16)
    assert tight_bounds.least_blind_steps(100, busy=2, symbols=4, depth=2) == 3 * (99 - 9 * 5)


@pytest.mark.parametrize(("light", "windows"), [(1, 2), (7, 4), (8, 5)])
def test_the_union_bound_counts_every_window(light, windows):
    expected = 4 * (10 + math.log(windows / 0.1))
    assert tight_bounds.likely_window_steps(10, light, 1 / 2, 0.1) == pytest.approx(expected)
