"""The two linear programs of CS 59000-RL, lecture 20, solved by HiGHS.

Both are subject to ρ + V(s) ≥ r(s, a) + PV(s, a) for every pair. The first minimises ρ. The second
fixes that ρ, and V = 0 at a state that an optimal policy visits for ever, and minimises ΣV.
"""

from functools import partial
from typing import Any

import numpy as np
from scipy.optimize import linprog
from scipy.sparse import csr_array, hstack

from lzproofs.errors import InputError
from lzproofs.mdp.interruptible import interruptibly
from lzproofs.mdp.linear import ConvergenceError
from lzproofs.mdp.loops import owners
from lzproofs.mdp.model import MDP
from lzproofs.mdp.policies import greedy_pairs

MAX_PROGRAM_MOVES = 10**6
MAX_SECONDS = 120
QUICK_PROGRAM = 3000  # entries, up to which HiGHS ends before a child process could start


def gain_program(mdp: MDP) -> tuple[float, int]:
    """The least ρ, and the state that the dual solution, a stationary law, visits most."""
    drift, scale = _drift(mdp), _scale(mdp)
    constraints = hstack([drift, csr_array(-np.ones((len(mdp.reward), 1)))])
    costs = np.append(np.zeros(mdp.n_states), 1)
    result = _minimise(costs, constraints, -mdp.reward / scale, (None, None))
    return result.fun * scale, int(mdp.owner[result.ineqlin.marginals.argmin()])


def bias_program(mdp: MDP, gain: float, anchor: int) -> np.ndarray:
    """The pair in each state that is greedy for the least V with V[anchor] = 0."""
    drift, excess = _drift(mdp), (mdp.reward - gain) / _scale(mdp)
    bounds = np.tile([-np.inf, np.inf], (mdp.n_states, 1))
    bounds[anchor] = 0
    values = _minimise(np.ones(mdp.n_states), drift, -excess, bounds).x
    return greedy_pairs(mdp.rows, excess + drift @ values)


def _drift(mdp: MDP) -> csr_array:
    """The matrix that takes V to PV − V, by pair."""
    if len(mdp.successor) > MAX_PROGRAM_MOVES:
        raise InputError(f"method lp takes up to {MAX_PROGRAM_MOVES:,} transitions; use auto")
    pair = owners(mdp.first_move)
    away = mdp.successor != mdp.owner[pair]
    pair, weight = pair[away], mdp.probability[away]
    places = np.tile(pair, 2), np.append(mdp.successor[away], mdp.owner[pair])
    return csr_array((np.append(weight, -weight), places), shape=(len(mdp.reward), mdp.n_states))


def _scale(mdp: MDP) -> float:
    return float(abs(mdp.reward).max()) or 1.0


def _minimise(costs: np.ndarray, constraints: Any, limits: np.ndarray, bounds: Any) -> Any:
    options = {"time_limit": MAX_SECONDS}
    run = linprog if constraints.nnz <= QUICK_PROGRAM else partial(interruptibly, linprog)
    result = run(costs, constraints, limits, bounds=bounds, method="highs", options=options)
    if not result.success:
        cause = "ran out of time" if result.status == 1 else "lost too much to rounding"
        raise ConvergenceError(f"method lp did not converge: HiGHS {cause}; use auto")
    return result
