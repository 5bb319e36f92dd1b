"""Response and reward estimates for the history's suffixes of every order, with shrinkage.

A *pair* of order k is the last k (action, response) symbols with an action. Its *parent* forgets
the oldest symbol. Responses and rewards are two *kinds* of outcome, and are treated alike: an
analysis of variance asks whether the pairs of an order differ from their parents, and by how much.
A pair's estimate is then its own mean, shrunk towards its parent's estimate (empirical Bayes).
"""

import math
from typing import NamedTuple

import numpy as np

from lzproofs.jit import inline, subroutine

# A row of `sums` or `estimates` has a column for each kind, then the reward, then each response.
# A kind's column holds its sum of squares, or the variance of its estimate. A response is a
# vector with a single 1, so its sum of squares is the number of visits.
RESPONSES, REWARDS = KINDS = 0, 1
VISITS, REWARD, FIRST_RESPONSE = RESPONSES, 2, 3
PRIOR = 0  # the row that is the parent of order 0

WIDEST_VARIANCE = 1 / 4
LEAST_VARIANCE = 1e-9  # above the rounding in a sum of squares
SIGNIFICANT = 4.0  # standard deviations
ENOUGH_VISITS = 64  # no pair has more say than this, or the policy's favourites would have all
FIT = np.dtype([("noise", float), ("spread", float)])  # variances within and between pairs


class Suffixes(NamedTuple):
    actions: int
    histories: np.ndarray  # the current one of each order
    starts: np.ndarray  # each order's first row, and the end of the last
    sums: np.ndarray
    estimates: np.ndarray
    fits: np.ndarray  # by order and kind


def new_suffixes(actions: int, responses: int, max_order: int) -> Suffixes:
    pairs = [actions * (actions * responses) ** order for order in range(max_order + 1)]
    starts = np.cumsum([PRIOR + 1, *pairs])
    sums, estimates = (np.zeros((starts[-1], FIRST_RESPONSE + responses)) for _ in range(2))
    estimates[PRIOR, REWARD], estimates[PRIOR, FIRST_RESPONSE:] = 1 / 2, 1 / responses
    fits = np.full((max_order + 1, len(KINDS)), WIDEST_VARIANCE, FIT)
    return Suffixes(actions, np.zeros(max_order + 1, np.int64), starts, sums, estimates, fits)


@inline
def pairs_at(suffixes: Suffixes, order: int) -> int:
    return suffixes.starts[order + 1] - suffixes.starts[order]


@inline
def record(suffixes: Suffixes, action: int, response: int, reward: float) -> None:
    sums, deepest = suffixes.sums, len(suffixes.histories) - 1
    for order in range(deepest, -1, -1):
        pair = suffixes.histories[order] * suffixes.actions + action
        row = suffixes.starts[order] + pair
        sums[row, VISITS] += 1
        sums[row, REWARDS] += reward * reward
        sums[row, REWARD] += reward
        sums[row, FIRST_RESPONSE + response] += 1
        if order < deepest:
            suffixes.histories[order + 1] = pair * (sums.shape[1] - FIRST_RESPONSE) + response


@inline
def _columns(sums: np.ndarray, kind: int) -> tuple[int, int]:
    return (REWARD, REWARD + 1) if kind == REWARDS else (FIRST_RESPONSE, sums.shape[1])


@inline
def _variance(sums: np.ndarray, row: int, kind: int) -> float:
    """The sample variance of a pair with two visits or more."""
    first, end = _columns(sums, kind)
    visits, scatter = sums[row, VISITS], sums[row, kind]
    for column in range(first, end):
        scatter -= sums[row, column] * sums[row, column] / visits
    return max(0.0, scatter) / (visits - 1)


@inline
def _squared_distance(sums: np.ndarray, row: int, parent: int, kind: int) -> float:
    first, end = _columns(sums, kind)
    total = 0.0
    for column in range(first, end):
        gap = sums[row, column] / sums[row, VISITS] - sums[parent, column] / sums[parent, VISITS]
        total += gap * gap
    return total


@subroutine
def fit_noise(suffixes: Suffixes, order: int, kind: int) -> None:
    sums, total, weight = suffixes.sums, 0.0, 0.0
    for row in range(suffixes.starts[order], suffixes.starts[order + 1]):
        if sums[row, VISITS] > 1:
            say = min(sums[row, VISITS] - 1, ENOUGH_VISITS)
            total, weight = total + say * _variance(sums, row, kind), weight + say
    noise = total / weight if weight else WIDEST_VARIANCE
    suffixes.fits[order, kind]["noise"] = noise + LEAST_VARIANCE


@subroutine
def fit_spread(suffixes: Suffixes, order: int, kind: int) -> bool:
    """Say whether the oldest symbol of an order matters. If it doesn't, the spread is 0."""
    sums, fit, parents = suffixes.sums, suffixes.fits[order, kind], pairs_at(suffixes, order - 1)
    excess = excess_variance = weight = capped_excess = capped_weight = 0.0
    for place in range(parents):
        parent = suffixes.starts[order - 1] + place
        if sums[parent, VISITS] < 2:
            continue
        variance = _variance(sums, parent, kind) + LEAST_VARIANCE
        for row in range(suffixes.starts[order] + place, suffixes.starts[order + 1], parents):
            visits = sums[row, VISITS]
            if visits == 0:
                continue
            rest = 1 - visits / sums[parent, VISITS]
            distance = _squared_distance(sums, row, parent, kind)
            # If the symbol doesn't matter, this has mean 0. The second term of its variance
            # allows for rare outcomes, which make the mean of a few visits far from normal.
            excess += visits * distance - variance * rest
            excess_variance += rest * variance * (2 * variance + 1 / (4 * visits))
            weight += visits * rest
            say = min(visits, ENOUGH_VISITS)
            capped_excess += say * (distance - fit["noise"] * rest / visits)
            capped_weight += say * rest
    matters = excess > SIGNIFICANT * math.sqrt(excess_variance) and weight > 0
    fit["spread"] = max(excess / weight, capped_excess / capped_weight) if matters else 0.0
    return matters


@subroutine
def estimate_up_to(suffixes: Suffixes, deepest: int) -> None:
    """Bring every estimate up to date, by a pass up the tree and a pass down.

    A parent's own sums are mostly those of the child that the policy likes best, and would make its
    other children look as good. So its children's sums are pooled, each by what it says of the
    parent. Between the passes, a parent's row of `estimates` holds these and its visits by kind.
    """
    sums, estimates = suffixes.sums, suffixes.estimates
    for row in range(suffixes.starts[0], suffixes.starts[deepest]):
        for column in range(estimates.shape[1]):
            estimates[row, column] = 0
    for kind in range(len(KINDS)):
        noise, (first, end) = suffixes.fits[deepest, kind]["noise"], _columns(sums, kind)
        for order in range(deepest, 0, -1):
            table, visits = (sums, VISITS) if order == deepest else (estimates, kind)
            for pair in range(pairs_at(suffixes, order)):
                row, parent = suffixes.starts[order] + pair, _parent(suffixes, order, pair)
                say = noise / (noise + suffixes.fits[order, kind]["spread"] * table[row, visits])
                estimates[parent, kind] += say * table[row, visits]
                for column in range(first, end):
                    estimates[parent, column] += say * table[row, column]
        for order in range(deepest + 1):
            table, visits = (sums, VISITS) if order == deepest else (estimates, kind)
            for pair in range(pairs_at(suffixes, order)):
                _shrink(suffixes, order, pair, kind, table, visits, noise)


@inline
def estimate(suffixes: Suffixes, deepest: int, pair: int) -> None:
    """Bring one pair of the deepest order up to date with its sums."""
    for kind in range(len(KINDS)):
        noise = suffixes.fits[deepest, kind]["noise"]
        _shrink(suffixes, deepest, pair, kind, suffixes.sums, VISITS, noise)


@inline
def _parent(suffixes: Suffixes, order: int, pair: int) -> int:
    return suffixes.starts[order - 1] + pair % pairs_at(suffixes, order - 1) if order else PRIOR


@inline
def _shrink(
    suffixes: Suffixes,
    order: int,
    pair: int,
    kind: int,
    table: np.ndarray,
    count: int,
    noise: float,
) -> None:
    """Estimate a pair from its sums in `table`, and its visits in the column `count`."""
    estimates, spread = suffixes.estimates, suffixes.fits[order, kind]["spread"]
    row, parent = suffixes.starts[order] + pair, _parent(suffixes, order, pair)
    per_visit = spread / (noise + spread * table[row, count])
    inherited = noise / (noise + spread * table[row, count])
    estimates[row, kind] = inherited * (spread + inherited * estimates[parent, kind])
    first, end = _columns(table, kind)
    for column in range(first, end):
        own = per_visit * table[row, column]
        estimates[row, column] = own + inherited * estimates[parent, column]
