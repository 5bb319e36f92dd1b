"""The diameter of an MDP (Jaksch, Ortner and Auer, 2010): the largest of the least expected
hitting times T(s, g), over all states s and goals g.

Each goal is a stochastic shortest-path problem, but few need solving. If V(g) = 0 and every other
state has an action with V − PV ≥ c > 0, then T(s, g) ≤ V(s)/c (Foster's criterion). A few sweeps of
value iteration from a neighbouring goal's V usually show that g is no harder to reach than a goal
that has been solved.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from lzproofs.errors import InputError
from lzproofs.mdp.certificates import LARGEST, ROUND_UP, advantages
from lzproofs.mdp.connectivity import Kind, structure
from lzproofs.mdp.derived import travelling
from lzproofs.mdp.graphs import depth_first
from lzproofs.mdp.loops import Rows, compiled
from lzproofs.mdp.model import MDP
from lzproofs.mdp.solver import TOLERANCE, solve

MAX_WORK = 10**10  # states times moves, since each state is a goal
SMALL_WORK = 10**4  # up to here, solving for every goal is quicker than loading the compiler
FIRST_GOALS = 4
MAX_SWEEPS = 300  # for one goal, which cost about as much as solving for it


def diameter(
    mdp: MDP, exact: bool = False, *, progress: Callable[[float, float], None] | None = None
) -> Any:
    """The diameter, within a relative error of 1e-9 or exact; inf unless the MDP communicates.

    `progress` is given (goals done, all goals).
    """
    if structure(mdp).kind is not Kind.COMMUNICATING:
        return math.inf
    work = mdp.n_states * len(mdp.successor)
    if work > MAX_WORK:
        raise InputError(f"the diameter is limited to {MAX_WORK:,} states × transitions")
    solved: dict[int, Any] = {}

    def times_to(goal: int) -> np.ndarray:
        """If each step costs 1 until the goal, the bias is minus the least time to it. A residual
        of e in the optimality equation is like a cost within e of 1: a relative error of e."""
        solution = solve(travelling(mdp, goal), "policy", exact, TOLERANCE / 4)
        solved[goal] = solution.span
        return np.minimum(-solution.bias, LARGEST).astype(float)

    # The state that is farthest from one goal is often a hard goal itself.
    times = times_to(start := 0)
    while len(solved) < FIRST_GOALS and int(times.argmax()) not in solved:
        times = times_to(start := int(times.argmax()))
    longest = max(solved.values())
    margin = 1 / ROUND_UP if exact else 1 + TOLERANCE / 2
    goals = depth_first(mdp.first_move[mdp.first_pair], mdp.successor, start)
    for done, goal in enumerate(goals.tolist(), 1):
        limit = float(min(longest, LARGEST)) * margin
        if goal not in solved and not (work > SMALL_WORK and _within(mdp, goal, times, limit)):
            times = times_to(goal)
            longest = max(longest, solved[goal])
        if progress:
            progress(done, mdp.n_states)
    return longest


def _within(mdp: MDP, goal: int, times: np.ndarray, limit: float) -> bool:
    """Whether no time to `goal` exceeds `limit`, provably. Updates `times` for this goal."""
    times += times[goal]
    times[goal] = 0
    left = MAX_SWEEPS
    while left > 0:
        sweeps = min(left, 8 + MAX_SWEEPS - left)
        order = times.argsort().astype(np.uint32)
        if compiled(_sweep)(mdp.rows.unsigned(), order, goal, times, limit, sweeps):
            return bool(time_bound(mdp, goal, times) <= limit)
        # Where the goal is seldom hit, the scale of the times is what sweeps correct most slowly.
        times *= min(1, limit / times.max())
        left -= sweeps
    return False


def time_bound(mdp: MDP, goal: int, times: np.ndarray) -> float:
    """A proven upper bound on the least expected time from any state to `goal`, from any guess."""
    if not abs(times).max() < LARGEST:
        return math.inf
    unpaid = mdp.rows._replace(reward=np.zeros(len(mdp.reward)))
    fall = np.maximum.reduceat(advantages(unpaid, unpaid.reward, -times)[0], mdp.first_pair[:-1])
    fall[goal] = np.inf
    least = float(fall.min())
    return float(times.max() - times[goal]) / least * ROUND_UP if least > 0 else math.inf


def _sweep(
    rows: Rows, order: np.ndarray, goal: int, times: np.ndarray, limit: float, sweeps: int
) -> bool:
    """Gauss–Seidel value iteration. Says whether it has settled, or should now bound the times."""
    first_pair, first_move, successor, probability, _ = rows
    for _step in range(sweeps):
        top = rise = fall = 0.0
        for state in order:
            if state == goal:
                continue
            best = LARGEST
            for pair in range(first_pair[state], first_pair[state + 1]):
                total, leaving = 1.0, 0.0
                for move in range(first_move[pair], first_move[pair + 1]):
                    if successor[move] != state:
                        total += probability[move] * times[successor[move]]
                        leaving += probability[move]
                if leaving > 0:
                    best = min(best, total / leaving)
            rise, fall = max(rise, best - times[state]), max(fall, times[state] - best)
            times[state], top = best, max(top, best)
        if top * (1 + TOLERANCE / 100) <= limit * (1 - rise) or max(rise, fall) <= 1e-15 * top:
            return True
    return False
