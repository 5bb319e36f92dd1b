"""Rigorous bounds on the optimal gain, from the Bellman residuals of any policy and bias.

Write A(s, a) = r(s, a) + PV(s, a) − V(s). Along any run the values of V telescope, so the mean
reward is the mean of A. Hence (Odoni, 1969)

    min of A over the policy's pairs  ≤  its gain  ≤  the optimal gain  ≤  max of A.

If the gain depends on the state, these are applied within each end component, where every run
ends. A function u with Pu ≤ u that bounds the gain in each of them bounds it everywhere.
"""

from typing import Any

import numpy as np

from lzproofs.mdp.graphs import end_components, strong_components
from lzproofs.mdp.loops import Rows, loop, offsets, owners, part, segments
from lzproofs.mdp.policies import DOUBLES, iterate_policies
from lzproofs.mdp.rationals import doubles, filled, like, rationals

UNDERFLOW = 1e-300  # more than all that numbers too small for doubles can add up to
LARGEST = 1e290  # of values: up to here nothing overflows, so no bound is NaN
FLAT = 2.0**-6  # the steepest step within a plateau, as a share of the error wanted
MARGIN = 2.0**-40  # of padding for each step, as a share of the error wanted
ROUND_UP = 1 + 2.0**-40  # covers the few roundings in adding up an error bound


@part
def enclosure(
    rows: Rows,
    state: int,
    pair: int,
    reward: Any,
    reward_size: Any,
    values: np.ndarray,
    roundoff: Any,
    underflow: Any,
) -> tuple[Any, Any]:
    """Bounds below and above r + Pv − v for one pair, in the model's true numbers.

    It sums p·(v[next] − v[here]), whose terms stay small even where v is large. In a row of n
    moves, a probability is within n + 8 roundoffs of the truth, plus what the row's sum lacks; the
    mean reward within 2n + 10. Evaluating adds n + 4 (Higham, 2002, §3.1). Each is relative to the
    sum of the terms' sizes, and 4n + 32 leaves room for the second order.
    """
    _, first_move, successor, probability, _ = rows
    here, zero = values[state], 0 * roundoff
    total, size, mass, reach = reward, abs(reward_size), zero, zero
    start, stop = first_move[pair], first_move[pair + 1]
    for move in range(start, stop):
        step = values[successor[move]] - here
        total += probability[move] * step
        size += probability[move] * abs(step)
        mass += probability[move]
        reach += abs(step)
    slack = size * ((4 * (stop - start) + 32) * roundoff + 2 * abs(mass - 1))
    if reach > zero:
        slack += underflow * (1 + reach)
    return total - slack, total + slack


def advantages(rows: Rows, reward_size: np.ndarray, values: np.ndarray) -> tuple[Any, Any]:
    """The `enclosure` of each pair."""
    lower, upper = np.empty_like(rows.reward), np.empty_like(rows.reward)
    _enclose_each(rows.unsigned(), reward_size, values, *_rounding(values), lower, upper)
    return lower, upper


def _rounding(values: np.ndarray) -> tuple[Any, Any]:
    return (like(values, 0),) * 2 if values.dtype.hasobject else (DOUBLES.roundoff, UNDERFLOW)


@loop
def _enclose_each(
    rows: Rows,
    reward_size: np.ndarray,
    values: np.ndarray,
    roundoff: Any,
    underflow: Any,
    lower: np.ndarray,
    upper: np.ndarray,
) -> None:
    for state in range(len(values)):
        for pair in range(rows.first_pair[state], rows.first_pair[state + 1]):
            lower[pair], upper[pair] = enclosure(
                rows, state, pair, rows.reward[pair], reward_size[pair], values, roundoff, underflow
            )


@loop
def _enclose_gain(
    rows: Rows,
    reward_size: np.ndarray,
    values: np.ndarray,
    roundoff: Any,
    underflow: Any,
    policy: np.ndarray,
    lower: Any,
    upper: Any,
) -> tuple[Any, Any]:
    """Widen the bounds until they hold the policy's gain and the optimal one, in every state."""
    for state in range(len(values)):
        for pair in range(rows.first_pair[state], rows.first_pair[state + 1]):
            least, most = enclosure(
                rows, state, pair, rows.reward[pair], reward_size[pair], values, roundoff, underflow
            )
            upper = max(upper, most)
            lower = min(lower, least if pair == policy[state] else lower)
    return lower, upper


def gain_error(
    rows: Rows,
    reward_size: np.ndarray,
    policy: np.ndarray,
    gain: np.ndarray,
    bias: np.ndarray,
    wanted: float,
) -> float:
    """A bound on the distance of `gain` from the optimal gain, and from the policy's.

    `wanted` only steers the search for a proof. Where `gain` is constant, the bound also holds
    for the residual of the optimality equation.
    """
    least, most = gain.min(), gain.max()
    if not float(abs(least) + abs(most) + abs(bias.min()) + abs(bias.max())) < LARGEST:
        return np.inf
    rounding = _rounding(bias)
    lowest, highest = _enclose_gain(
        rows.unsigned(), reward_size, bias, *rounding, policy, most, least
    )
    error = max(highest - least, most - lowest)
    if least < most and error > like(gain, wanted):
        lower, upper = advantages(rows, reward_size, bias)
        chosen = np.zeros(len(upper), bool)
        chosen[policy] = True
        below = _overshoot(rows, chosen, -gain, -lower, wanted)
        try:
            above = _overshoot(rows, np.ones_like(chosen), gain, upper, wanted)
        except ArithmeticError:
            above = _overshoot(rows, np.ones_like(chosen), gain, upper, wanted, FLAT * wanted)
        error = np.maximum(above, below)
    return float(error) * ROUND_UP + UNDERFLOW


def _overshoot(
    rows: Rows,
    allowed: np.ndarray,
    gain: np.ndarray,
    upper: np.ndarray,
    wanted: float,
    flat: float = 0.0,
) -> Any:
    """How far above `gain` the allowed pairs can bring a run's mean of `upper`."""
    owner, zero = owners(rows.first_pair), like(gain, 0)
    _, inside = end_components(rows, allowed)
    component, leaves = _plateaus(rows, allowed, inside, doubles(gain), flat)
    ceiling = gain.copy()
    np.maximum.at(ceiling, component, gain)
    ceiling = ceiling[component]
    # Capping u at its top keeps Pu ≤ u, so the states there need no check.
    capped = ceiling >= ceiling.max() - like(gain, wanted / 4)
    ceiling[capped] = ceiling.max()
    within = np.maximum((upper[inside] - ceiling[owner[inside]]).max(), zero)

    checked = allowed & leaves & ~capped[owner]
    unpaid = rows._replace(reward=filled(gain, len(owner)))
    _, drift = advantages(unpaid, unpaid.reward, ceiling)
    padding = filled(gain, len(gain))
    if not (drift[checked] <= zero).all():
        # Rounding lets the ceiling creep up in places, so pad it by all that can add up.
        padding = _padding(rows, component, checked, doubles(drift) / wanted) * wanted
        padding = rationals(padding) if gain.dtype.hasobject else padding
        if not ((drift + advantages(unpaid, unpaid.reward, padding)[1])[checked] <= zero).all():
            raise ArithmeticError
    return (ceiling - gain).max() + padding.max() + within


def _plateaus(
    rows: Rows, allowed: np.ndarray, inside: np.ndarray, gain: np.ndarray, flat: float
) -> tuple[np.ndarray, np.ndarray]:
    """Join end components with the states linked to them, or to each other, by steps below `flat`.

    A run can linger in such a set for so long that no padding would cover its roundings, so u is
    made constant there. Returns a state that names each state's set, and the pairs that leave.
    """
    pair_of = owners(rows.first_move)
    source = owners(rows.first_pair)[pair_of]
    kept = inside[pair_of] | (allowed[pair_of] & (abs(gain[source] - gain[rows.successor]) < flat))
    first = offsets(kept)[rows.first_move[rows.first_pair]]
    component = strong_components(first, rows.successor[kept])
    crossing = component[source] != component[rows.successor]
    return component, np.logical_or.reduceat(crossing, rows.first_move[:-1])


def _padding(
    rows: Rows, component: np.ndarray, checked: np.ndarray, drift: np.ndarray
) -> np.ndarray:
    """From each state, a little more than the most drift that checked pairs can gather.

    It is the bias of an MDP whose states are the components, in which a run may always stop.
    """
    names, node = np.unique(component, return_inverse=True)
    [pairs] = checked.nonzero()
    origin, stop = node[owners(rows.first_pair)[pairs]], len(names)
    first, moves = segments(rows.first_move, pairs)
    target, pair_of = node[rows.successor[moves]], owners(first)
    # Conditioning on leaving the component makes a rare way out count like any other.
    weight = np.where(target == origin[pair_of], 0.0, doubles(rows.probability[moves]))
    leaving = np.add.reduceat(weight, first[:-1])
    stopping = np.ones(stop + 1, np.int32)

    origin = np.append(np.arange(stop + 1), origin)
    order = origin.argsort(kind="stable")
    first, moves = segments(offsets(np.append(stopping, np.diff(first))), order)
    quotient = Rows(
        first_pair=offsets(np.bincount(origin)),
        first_move=first,
        successor=np.append(stop * stopping, target)[moves].astype(np.int32),
        probability=np.append(stopping, weight / leaving[pair_of])[moves],
        reward=np.append(0 * stopping, drift[pairs] / leaving + MARGIN)[order],
    )
    _, total = iterate_policies(quotient, quotient.first_pair[:-1].copy(), DOUBLES, MARGIN / 4)
    return np.maximum(total - total[stop], 0)[node]
