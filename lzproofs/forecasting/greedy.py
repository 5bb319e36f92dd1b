"""Greedy play in the pool, from one level to the next: Wu (2023), Algorithm 1, lines 8 and 18.

Each action's Q̂ is a falling curve in its own count. Greedy play lowers the highest curves together,
as water is drained, and shares visits by the tie rule where they are level.
"""

import math
from typing import Any

from lzproofs.forecasting.pool import Pool
from lzproofs.forecasting.stretches import Rule, begin_stretch
from lzproofs.hints import borrowed
from lzproofs.jit import inline, kernel

TIE = 1e-12  # relative; rounding must not break the ties that the algorithm has
SPENT = 1e-12  # relative; what rounding leaves of a count


@kernel
def play_level(pool: Pool, rule: Rule, level: int, random: Any) -> None:
    """Bring every context up to `level`, and keep what it then is."""
    pool = borrowed(pool)
    visits = pool.grid[level] - pool.grid[level - 1]
    for context in range(len(pool.first_action)):
        first = context * pool.actions
        pool.regret[level, context] = pool.regret[level - 1, context]
        left = visits
        while left > SPENT * visits:
            left -= _play(pool, rule, context, level, left, random)
        pool.values[level, context] = _value(pool, context)
        for place in range(first, first + pool.actions):
            pair = pool.pairs[place]
            done = 1 - pair["left"] / pair["length"] if pair["left"] > 0 else 0.0
            for edge in range(pair["first"], pair["end"]):
                if level == 1:  # a first visit ends its phrase, so it reaches no child
                    pool.edges[edge]["visits"] = 0
                sent = pool.edges[edge]["visits"] + done * pool.edges[edge]["drawn"]
                pool.sent[level, edge] = sent
            if level == 1 and pair["visits"] > 0:
                pool.first_action[context] = place - first


@inline
def _value(pool: Pool, context: int) -> float:
    best = -math.inf
    for place in range(context * pool.actions, (context + 1) * pool.actions):
        best = max(best, pool.pairs[place]["q_hat"])
    return best


@inline
def _play(pool: Pool, rule: Rule, context: int, level: int, most: float, random: Any) -> float:
    """Play until the best actions change, or for `most` visits. Return the visits made."""
    pairs = pool.pairs[context * pool.actions : (context + 1) * pool.actions]
    best = _value(pool, context)
    tied = best - TIE * abs(best)
    flats, singly, room, flat_regret = 0, False, math.inf, 0.0
    floor, pace = (
        -math.inf,
        0.0,
    )  # how far the best can fall unchanged; visits per fall, over `most`
    for pair in pairs:
        if pair["q_hat"] < tied:
            floor = max(floor, pair["q_hat"])
            continue
        if pair["left"] == 0:
            begin_stretch(pool, rule, pair, level - 1, random)
        if pair["flat"] > 0:
            flats, singly = flats + 1, singly or pair["length"] == 1
            room, flat_regret = min(room, pair["flat"]), flat_regret + pair["regret"]
        else:
            floor = max(floor, pair["low"])
            pace += pair["left"] / most / (best - pair["low"])

    made, regret = 0.0, 0.0
    if flats == 0:
        stops = (best - floor) * pace > 1
        fall = 1 / pace if stops else best - floor
        for pair in pairs:
            if pair["q_hat"] >= tied:
                visits = pair["left"] * min(1.0, fall / (best - pair["low"]))
                pair["q_hat"] = best - fall if stops else floor
                _visit(pool, pair, visits)
                made, regret = made + visits, regret + visits * pair["regret"]
    else:
        alone = singly or not rule.uniform_ties
        turn = int(flats * random.random()) if singly and rule.uniform_ties and flats > 1 else 0
        for pair in pairs:
            if pair["q_hat"] >= tied and pair["flat"] > 0:
                if turn == 0 or not alone:
                    visits = min(most / flats, room)
                    if alone:
                        visits = min(most, pair["flat"], 1.0 if rule.uniform_ties else most)
                    _visit(pool, pair, visits)
                    # A random choice is charged its mean regret, which spares the mean its noise.
                    charge = flat_regret / flats if rule.uniform_ties else pair["regret"]
                    made, regret = made + visits, regret + visits * charge
                turn -= 1
    pool.regret[level, context] += regret
    return made


@inline
def _visit(pool: Pool, pair: Any, visits: float) -> None:
    pair["left"] -= visits
    pair["flat"] -= visits
    if pair["flat"] <= SPENT * pair["length"]:
        pair["flat"] = 0
    if pair["left"] <= SPENT * pair["length"] or (
        pair["flat"] == 0 and pair["q_hat"] <= pair["low"]
    ):
        pair["visits"] += pair["length"]
        pair["q_hat"], pair["left"], pair["flat"] = pair["low"], 0, 0
        for place in range(pair["first"], pair["end"]):
            edge = pool.edges[place]
            edge["visits"], edge["drawn"] = edge["visits"] + edge["drawn"], 0
