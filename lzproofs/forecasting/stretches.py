"""The Q-learning update over many visits at once: Wu (2023), Algorithm 1, lines 13 to 17.

While its count is small, a stretch is one visit, and the update is the algorithm's own. Later it is
a fixed share of the count. Q then relaxes to its mean target, with the noise that the responses
drawn give it, and its lowest point on the way is drawn from that of a Brownian bridge.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from lzproofs.forecasting.pool import Pool, locate
from lzproofs.jit import inline, subroutine
from lzproofs.theory import learning

discount = inline(learning.discount)
step_size = inline(learning.step_size)

FEW = 12  # a binomial count with a smaller mean is drawn exactly
WHOLE = 1e12  # smaller counts are rounded
OVERSHOOT = 0.5826  # −ζ(½)/√(2π): a walk's minimum lies this many steps' spread above a bridge's
NO_FALL, UNDERFLOW = 1e-10, 1e-200  # Q̂ is level if it falls by less, relatively and absolutely


class Rule(NamedTuple):
    horizon: float
    bonus: float  # C
    uniform_ties: bool


@subroutine
def begin_stretch(pool: Pool, rule: Rule, pair: Any, known: int, random: Any) -> None:
    """Draw a stretch, from what the children have been up to the level `known`."""
    pair["level"] = level = locate(pool.grid, known + 1, pair["visits"] + 1, pair["level"])
    growth = 1 - pool.grid[level - 1] / pool.grid[level]
    pair["length"] = pair["left"] = pair["flat"] = max(1.0, np.rint(growth * pair["visits"]))
    if pair["length"] == 1:
        _one_visit(pool, rule, pair, known, random)
    else:
        _many_visits(pool, rule, pair, known, random)


@inline
def _bonus(rule: Rule, visits: float) -> float:
    return rule.bonus * math.sqrt(rule.horizon / visits)


@inline
def _one_visit(pool: Pool, rule: Rule, pair: Any, known: int, random: Any) -> None:
    place, draw = pair["end"] - 1, random.random()
    while place > pair["first"] and draw >= pool.edges[place]["probability"]:
        draw -= pool.edges[place]["probability"]
        place -= 1
    edge, visits = pool.edges[place], pair["visits"] + 1
    edge["drawn"] = 1
    value = _child_value(pool, edge, edge["visits"], known)
    target = edge["advantage"] + discount(rule.horizon) * value + _bonus(rule, visits)
    if edge["variance"] > 0:
        target += pool.luck[edge["outcome"], int(pool.luck.shape[1] * random.random())]
    alpha = step_size(rule.horizon, visits)
    pair["q"] = (1 - alpha) * pair["q"] + alpha * target
    pair["low"] = min(pair["q_hat"], pair["q"])


@inline
def _many_visits(pool: Pool, rule: Rule, pair: Any, known: int, random: Any) -> None:
    length, before = pair["length"], pair["q"]
    alpha = step_size(rule.horizon, pair["visits"] + (length + 1) / 2)
    decay = -length * math.log1p(-alpha)
    learnt = -math.expm1(-decay)  # the stretch's share in Q
    centre = 1 / learnt - 1 / decay  # where in the stretch that share is centred

    future, square, noise, hidden = 0.0, 0.0, 0.0, 0.0
    excess, unspent = 0.0, 1.0  # over the edges so far: visits above their mean, and 1 − ΣP
    for place in range(pair["first"], pair["end"]):
        edge = pool.edges[place]
        chance = edge["probability"]
        extra = -excess
        if place + 1 < pair["end"]:
            extra = _extra_visits(length, chance, unspent, excess, random)
        excess, unspent = excess + extra, unspent - chance
        edge["drawn"] = drawn = max(0.0, length * chance + extra)
        visits = edge["visits"] + max(0.0, centre * drawn - 0.5)
        value = discount(rule.horizon) * _child_value(pool, edge, visits, known)
        surprise = edge["advantage"] - pair["advantage"] + value
        future += chance * value
        square += chance * surprise**2
        noise += extra * surprise / length
        hidden += chance * edge["variance"]
    if hidden > 0:
        noise += math.sqrt(hidden / length) * random.standard_normal()
    noise *= math.sqrt(decay * (2 - learnt) / (2 * learnt))  # the last visits weigh the most
    bonus = _bonus(rule, pair["visits"] + 0.5 + centre * length)
    target = pair["advantage"] + future + bonus + noise
    pair["q"] = low = after = (1 - learnt) * before + learnt * target

    spread = math.sqrt(max(0.0, square - future**2) + hidden)
    if min(before, after) - pair["q_hat"] < 4 * spread * math.sqrt(alpha):
        # Q forgets, so over a long stretch it strays less far than a Brownian motion would.
        variance = spread**2 * alpha * math.asinh(decay)
        dip = math.sqrt((before - after) ** 2 + 2 * variance * random.standard_exponential())
        low = min(after, (before + after - dip) / 2 + OVERSHOOT * spread * alpha)
    pair["low"] = min(pair["q_hat"], low)
    if pair["q_hat"] - low > NO_FALL * abs(low) + UNDERFLOW:
        pair["flat"] = length * (max(0.0, before - pair["q_hat"]) / (before - low))


@inline
def _extra_visits(
    length: float, chance: float, unspent: float, excess: float, random: Any
) -> float:
    """One count of a multinomial, less its mean, given the counts before it, which are rarer.

    Far out, the difference would be lost if it were taken from the count.
    """
    trials, odds = max(0.0, length * unspent - excess), min(0.5, chance / unspent)
    if trials * odds < FEW:
        count, draw, mass = 0.0, random.random(), math.exp(trials * math.log1p(-odds))
        while draw >= mass and mass > 1e-18:
            draw -= mass
            mass *= (trials - count) / (count + 1) * odds / (1 - odds)
            count += 1
        return count - length * chance
    extra = math.sqrt(trials * odds * (1 - odds)) * random.standard_normal() - excess * odds
    if length < WHOLE:
        extra = min(max(0.0, np.rint(length * chance + extra)), trials) - length * chance
    return extra


@inline
def _child_value(pool: Pool, edge: Any, visits: float, known: int) -> float:
    """V̂ of an edge's child after so many visits."""
    if visits == 0:
        return pool.values[0, edge["child"]]
    edge["level"] = level = locate(pool.grid, known, visits, edge["level"])
    low, high = pool.grid[level - 1], pool.grid[level]
    before, after = pool.values[level - 1, edge["child"]], pool.values[level, edge["child"]]
    past = (visits - low) / (high - low)
    if past <= 1:
        return before + (after - before) * past
    if not 0 < after < before:
        return after
    # A likely child is needed ahead of its time. It nears its limit as a power of its visits.
    return after * (after / before) ** (math.log(visits / high) / pool.spacing[level])
