"""The optimal gain, bias and policy of any finite MDP, with a proven error bound.

A method proposes a policy. Policy iteration then checks and improves it in doubles, in extended
precision and in rationals, and stops at the first whose certificate is good enough.
"""

from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from lzproofs.errors import InputError, unknown_name
from lzproofs.files.numbers import real_number
from lzproofs.mdp.certificates import ROUND_UP, UNDERFLOW, gain_error
from lzproofs.mdp.derived import restarting
from lzproofs.mdp.graphs import closed_pairs, end_components, reachable, reversed_moves
from lzproofs.mdp.linear import LARGEST_DENSE, ConvergenceError
from lzproofs.mdp.loops import compiled, owners
from lzproofs.mdp.model import MDP
from lzproofs.mdp.policies import (
    DOUBLES,
    EXACT,
    EXTENDED,
    Arithmetic,
    greedy_pairs,
    iterate_policies,
    toward_best_reward,
)
from lzproofs.mdp.rationals import doubles, fractions, rationals
from lzproofs.mdp.results import Solution
from lzproofs.mdp.sweeps import iterate_values, sweep

METHODS = ("auto", "policy", "value", "lp")
TOLERANCE = 1e-9
TINY_MODEL = 100  # moves up to which rationals cost no more than doubles
LARGE_MODEL = 10**5  # moves from which extended precision is spared where it can be
MAX_EXACT_MOVES = 10**7
VALUE_WORK = (3 * 10**5, 2 * 10**9)  # moves visited before asking whether it applies, and in all
DETOUR_RATE = Fraction(1, 10**10)


class Answer(NamedTuple):
    policy: np.ndarray  # pairs
    gain: np.ndarray
    bias: np.ndarray
    error: float


def solve(
    mdp: MDP,
    method: str = "auto",
    exact: bool = False,
    tolerance: float | str = TOLERANCE,
) -> Solution:
    """The optimal gain by state, a policy that attains it, and a bias.

    The error is proven, and at most `tolerance` unless the gain is too large for a double to hold
    it so closely. With `exact`, gain and bias are `Fraction`s.
    """
    if method not in METHODS:
        raise unknown_name("method", method, METHODS)
    wanted = checked_tolerance(tolerance)
    if exact:
        _require_exact_size(mdp)
    with np.errstate(all="ignore"):  # an overflow fails its certificate
        policy, gain, bias, error = _answer(mdp, method, exact, wanted)
    if exact:
        gain, bias = fractions(gain), fractions(bias)
    elif gain.dtype.hasobject:
        gain, bias, error = _rounded(gain, bias, error)
    return Solution(mdp, gain, bias, error, mdp.action[policy], method)


def checked_tolerance(tolerance: float | str) -> float:
    wanted = tolerance if type(tolerance) is float else real_number(tolerance, "the tolerance")
    if not 1e-100 <= wanted <= 1e100:
        raise InputError(f"the tolerance must lie between 1e-100 and 1e100, not {tolerance}")
    return wanted


def _answer(mdp: MDP, method: str, exact: bool, wanted: float) -> Answer:
    tiny = len(mdp.successor) <= TINY_MODEL
    large = mdp.n_states > LARGEST_DENSE and not exact
    if method == "lp":
        policy = _by_programs(mdp)
    elif method == "value":
        policy, gain, values = _by_values(mdp, wanted)
        if large and (answer := _certified(mdp, policy, gain, values, wanted)):
            return answer
    else:
        swept = sweep(mdp.rows, wanted) if large and method == "auto" else None
        if swept and (answer := _certified(mdp, *swept, wanted)):
            return answer
        policy = (greedy_pairs if tiny else toward_best_reward)(mdp.rows, mdp.reward)

    if not tiny:
        answer = _attempt(mdp, policy, DOUBLES, wanted) or _attempt_by_detour(mdp, policy, wanted)
        if large and not answer:
            answer = _attempt_without_near_ties(mdp, wanted)
        if not (answer or exact):
            _require_exact_size(mdp)
            answer = _attempt(mdp, policy, EXTENDED, wanted)
        if answer and not exact:
            return answer
    return Answer(policy, *iterate_policies(mdp.exact_rows, policy, EXACT), 0.0)


def _attempt(
    mdp: MDP,
    policy: np.ndarray,
    arithmetic: Arithmetic,
    wanted: float,
    may_tie: np.ndarray | bool = True,
) -> Answer | None:
    """Improve `policy` in place, and give the answer if it can be proven."""
    rows = mdp.rows if arithmetic is DOUBLES else mdp.exact_rows
    reward_size = mdp.reward_size if arithmetic is DOUBLES else rows.reward
    with suppress(ArithmeticError):
        gain, bias = iterate_policies(rows, policy, arithmetic, wanted / 64, may_tie)
        goal = _goal(mdp, float(abs(gain).max()), wanted)
        if (error := gain_error(rows, reward_size, policy, gain, bias, goal)) <= goal:
            return Answer(policy, gain, bias, error)
    return None


def _attempt_by_detour(mdp: MDP, policy: np.ndarray, wanted: float) -> Answer | None:
    """Rare restarts bound every bias, which lets doubles pass policies that all but trap a run."""
    before = policy.copy()
    with suppress(ArithmeticError):
        iterate_policies(restarting(mdp, DETOUR_RATE).rows, policy, DOUBLES, wanted / 64)
    return None if np.array_equal(policy, before) else _attempt(mdp, policy, DOUBLES, wanted)


def _attempt_without_near_ties(mdp: MDP, wanted: float) -> Answer | None:
    """Far from a worse class, rounding hides what a step toward it costs, and a policy that takes
    such steps for their rewards lingers for ages. So trust only the ties that the graph vouches
    for: first those within end components, then all that can keep the gain for ever."""
    component, inside = end_components(mdp.rows, np.ones(len(mdp.reward), bool))
    if not np.ptp(component[mdp.owner[inside]]):
        return None
    policy = toward_best_reward(mdp.rows, np.where(inside, mdp.reward, -np.inf))
    answer = _attempt(mdp, policy, DOUBLES, wanted, inside)
    if not answer or np.ptp(answer.gain) <= wanted:
        return None
    steps = answer.gain[mdp.successor] - answer.gain[mdp.owner[owners(mdp.first_move)]]
    level = np.maximum.reduceat(abs(steps), mdp.first_move[:-1]) <= 2 * answer.error
    return _attempt(mdp, policy, DOUBLES, wanted, inside | closed_pairs(mdp.rows, level))


def _certified(
    mdp: MDP, policy: np.ndarray, gain: float, values: np.ndarray, wanted: float
) -> Answer | None:
    values -= (values.max() + values.min()) / 2
    gains, goal = np.full(mdp.n_states, gain), _goal(mdp, abs(gain), wanted)
    error = gain_error(mdp.rows, mdp.reward_size, policy, gains, values, goal)
    return Answer(policy, gains, values, error) if error <= goal else None


def _goal(mdp: MDP, gain_size: float, wanted: float) -> float:
    """The error to accept, which leaves room for rounding the gain to a double."""
    least = 1e-13 if len(mdp.successor) > LARGE_MODEL else 1e-15
    return max(wanted, least * gain_size) - 2 * DOUBLES.roundoff * gain_size


def _rounded(
    gain: np.ndarray, bias: np.ndarray, error: float
) -> tuple[np.ndarray, np.ndarray, float]:
    try:
        near_gain, near_bias = doubles(gain), doubles(bias)
        float(bias.max() - bias.min())
    except OverflowError:
        raise ConvergenceError("the bias is too large for a double; solve exactly") from None
    if rounding := abs(rationals(near_gain) - gain).max():
        error = (error + float(rounding)) * ROUND_UP + UNDERFLOW
    return near_gain, near_bias, error


def _by_values(mdp: MDP, wanted: float) -> tuple[np.ndarray, float, np.ndarray]:
    values, change = np.zeros(mdp.n_states), np.empty(mdp.n_states)
    policy = mdp.first_pair[:-1].copy()
    spread = max(wanted, 1e-12 * float(abs(mdp.reward).max()))
    few, most = (max(work // len(mdp.successor), 300) for work in VALUE_WORK)
    if not iterate_values(mdp.rows, values, change, policy, spread, few):
        best = solve(mdp)
        if np.ptp(best.gain) > max(spread, 2 * best.error):
            raise InputError(
                "method value does not apply: the optimal gain depends on the state; "
                "use auto or policy"
            )
        # It needs about span / (largest reward) steps just to build up the bias.
        hopeless = best.span > most * abs(mdp.reward).max()
        if hopeless or not compiled(iterate_values)(mdp.rows, values, change, policy, spread, most):
            raise ConvergenceError(
                f"method value does not converge in {most:,} steps: the model mixes too slowly; "
                "use auto or policy"
            )
    return policy, (change.min() + change.max()) / 2, values


def _by_programs(mdp: MDP) -> np.ndarray:
    from lzproofs.mdp.programs import bias_program, gain_program

    gain, anchor = gain_program(mdp)
    first_arrival, arrival = reversed_moves(mdp.rows)
    if len(reachable(first_arrival, mdp.owner[arrival], anchor)) < mdp.n_states:
        raise InputError(
            f"method lp does not apply: not every state can reach {mdp.states[anchor]!r}, where "
            "the best gain is earned; use auto or policy"
        )
    return bias_program(mdp, gain, anchor)


def _require_exact_size(mdp: MDP) -> None:
    if len(mdp.successor) > MAX_EXACT_MOVES:
        raise ConvergenceError(
            f"this needs more precision than doubles have, which is limited to "
            f"{MAX_EXACT_MOVES:,} transitions"
        )
