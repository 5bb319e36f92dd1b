"""Policy evaluation, Cesàro limits and optimal discounted values, with proven error bounds."""

from typing import Any

import numpy as np

from lzproofs.errors import InputError, unknown_name
from lzproofs.files.numbers import exact_number
from lzproofs.files.probabilities import distributions
from lzproofs.mdp.certificates import ROUND_UP, advantages
from lzproofs.mdp.chains import Chain
from lzproofs.mdp.derived import following, restarting
from lzproofs.mdp.layout import MIN_PROBABILITY
from lzproofs.mdp.linear import MAX_EXACT_CORE, exactly
from lzproofs.mdp.model import MDP
from lzproofs.mdp.policies import DOUBLES
from lzproofs.mdp.rationals import doubles, fractions, rationals
from lzproofs.mdp.results import DiscountedValues, Evaluation
from lzproofs.mdp.solver import TOLERANCE, checked_tolerance, solve

MAX_HORIZON = 10**50


def evaluate(
    mdp: MDP, policy: Any, exact: bool = False, tolerance: float | str = TOLERANCE
) -> Evaluation:
    """The gain and bias of a policy.

    It gives an action for each state, by index or label, or probabilities by [state, action].
    """
    result = solve(following(mdp, _weights(mdp, policy)), "policy", exact, tolerance)
    return Evaluation(mdp, result.gain, result.bias, result.error)


def cesaro_limit(mdp: MDP, policy: Any, exact: bool = False) -> np.ndarray:
    """P̄, the limit of the mean of the powers of the policy's matrix: exact, or that rounded."""
    if mdp.n_states > MAX_EXACT_CORE:
        raise InputError(f"the Cesàro limit is a dense matrix, of up to {MAX_EXACT_CORE:,} states")
    rows = following(mdp, _weights(mdp, policy)).exact_rows
    matrix = Chain(rows, rows.first_pair[:-1], exactly).limit_matrix()
    return (fractions if exact else doubles)(matrix.ravel()).reshape(matrix.shape)


def discounted_values(
    mdp: MDP, horizon: Any, exact: bool = False, tolerance: float | str = TOLERANCE
) -> DiscountedValues:
    """V* and Q* for the discount γ = 1 − 1/horizon.

    Restart in state 0 with probability 1 − γ at each step. That MDP's gain ρ and bias V give
    V* = horizon·ρ + V − V[0], and a residual of e in its equation moves V* by at most horizon·e.
    """
    length = exact_number(horizon, "the horizon")
    if not 1 <= length <= MAX_HORIZON:
        raise InputError(f"the horizon must lie between 1 and {MAX_HORIZON:.0e}, not {horizon}")
    model = restarting(mdp, 1 / length)
    wanted = max(checked_tolerance(tolerance) / (4 * float(length)), 1e-100)
    solution = solve(model, exact=exact, tolerance=wanted)
    gain, bias = solution.gain[0], solution.bias
    values = length * gain + (bias - bias[0])
    # Q* − V* is the restarting model's r + PV − V, less its gain.
    if exact:
        rows = model.exact_rows
        advantage, error = fractions(advantages(rows, rows.reward, rationals(bias))[0]), 0.0
    else:
        advantage, upper = advantages(model.rows, model.reward_size, bias)
        sizes = abs(values).max() + abs(bias).max() + abs(advantage).max()
        rounding = 16 * DOUBLES.roundoff * sizes + (upper - advantage).max()
        error = float((length * solution.error + rounding) * ROUND_UP)
    q = np.full((mdp.n_states, mdp.n_actions), -np.inf, values.dtype)
    q[mdp.owner, mdp.action] = values[mdp.owner] + (advantage - gain)
    return DiscountedValues(values, q, solution.policy, error)


def _weights(mdp: MDP, policy: Any) -> np.ndarray:
    """The probability with which the policy takes each pair."""
    table = np.asarray(policy, object)
    if table.shape == (mdp.n_states,):
        weights = (_indices(mdp, table)[mdp.owner] == mdp.action).astype(float)
    elif table.shape == (mdp.n_states, mdp.n_actions):
        weights = _mixtures(mdp, table)[mdp.owner, mdp.action]
    else:
        raise InputError(
            f"a policy needs an action for each of the {mdp.n_states:,} states, "
            f"or {mdp.n_actions} probabilities for each"
        )
    [short] = (np.add.reduceat(weights, mdp.first_pair[:-1]) != 1).nonzero()
    if len(short):
        state = mdp.states[short[0]]
        raise InputError(f"the policy takes an action that is not available in state {state!r}")
    return weights


def _indices(mdp: MDP, actions: np.ndarray) -> np.ndarray:
    index: dict[Any, int] = {label: number for number, label in enumerate(mdp.actions)}
    index |= {number: number for number in range(mdp.n_actions)}
    try:
        return np.array([index[action] for action in actions])
    except (KeyError, TypeError) as error:
        raise unknown_name("action", error.args[0], mdp.actions) from None


def _mixtures(mdp: MDP, table: np.ndarray) -> np.ndarray:
    def place(state: int) -> str:
        return f"the policy in state {mdp.states[state]!r}"

    rows = distributions(table.tolist(), place)
    for state, row in enumerate(rows):
        if any(0 < weight < MIN_PROBABILITY for weight in row):
            least = f"{MIN_PROBABILITY:g}"
            raise InputError(f"{place(state)}: a probability must be 0 or at least {least}")
    return np.array(rows, object)
