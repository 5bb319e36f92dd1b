"""The optimistic Q-learning update: Wu (2023), Algorithm 1, lines 8 and 13 to 18.

It is Wei et al.'s (2020) too. Values are stored less H. A fresh pair is then all zeros, and a pair
whose every target is at least H keeps Q̂ = H exactly, whatever the rounding.

The pairs of one context or state lie side by side, from `first`.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from lzproofs.agents import parts, setup
from lzproofs.agents.contract import Settings, Task
from lzproofs.errors import InputError
from lzproofs.hints import Size, index, like, size
from lzproofs.jit import inline
from lzproofs.theory import learning

discount = inline(learning.discount)

TIE_RULES = ("uniform", "first")
_NOT_FINITE = "the agent's bonus or step size made a value of Q infinite or not a number"


def settle(
    task: Task,
    horizon: Any = None,
    bonus: Any = None,
    delta: Any = None,
    span: Any = None,
    ties: str = "uniform",
) -> Settings:
    """H, the C of the bonus C·sqrt(H/n), and the tie rule. The defaults are the theory's."""
    ties = setup.one_of(ties, "tie rule", TIE_RULES)
    horizon = learning.default_horizon(task.steps) if horizon is None else horizon
    settings = {"horizon": setup.number_from(task, horizon, "the horizon", 1), "ties": ties}
    delta = setup.confidence_level(delta)
    if span is not None:
        span = float(setup.number_from(task, span, "the span", 0))
    if bonus is not None:
        return settings | {"bonus": setup.number_from(task, bonus, "the bonus", 0)}
    if span is None:
        if task.world is None:
            raise InputError("the theory's bonus needs the span; give `span`, or give `bonus`")
        span = task.world.optimism_span
    bonus = task.number(learning.bonus_scale(span, task.steps, delta))
    return settings | {"bonus": bonus, "delta": delta, "span": span}


def pair_fields(task: Task) -> list[tuple[str, Any]]:
    """What a pair holds besides its `visits`."""
    return [("q", task.dtype), ("q_hat", task.dtype)]


def new_rule(
    task: Task, horizon: Any, bonus: Any, ties: str, own: Settings | None = None
) -> np.ndarray:
    """The settings as the parts read them, in an array of one record. `own` are a variant's."""
    # A draw of 0 picks the first of the tied actions.
    given = {"steps": task.steps, "draw_weight": float(ties == "uniform"), **(own or {})}
    fields: list[Any] = [(k, task.dtype) for k in ("horizon", "bonus", "discount", "first_bonus")]
    fields += [(k, np.int64 if isinstance(v, int) else task.dtype) for k, v in given.items()]
    rule = np.zeros(1, (np.record, fields))
    for name, number in given.items():
        rule[name] = number
    set_rule(rule[0], horizon, bonus)
    return rule


@inline
def set_rule(rule: Any, horizon: Any, bonus: Any) -> None:
    rule["horizon"], rule["bonus"] = horizon, bonus
    rule["discount"] = discount(horizon)
    rule["first_bonus"] = like(math.sqrt(bonus * bonus * horizon), horizon)


def update_with(bonus: Callable[..., Any], step_size: Callable[..., Any]) -> Callable[..., None]:
    may_diverge = (bonus, step_size) != (parts.bonus, parts.step_size)

    @inline
    def update(pair: Any, rule: Any, reward: Any, next_value: Any) -> None:
        """Lines 13 to 17. The target r + γV̂ + b, less H, is r − 1 + γ(V̂ − H) + b.

        An exact run takes a double that a part returns as the rational that it is.
        """
        pair["visits"] += 1
        H = rule["horizon"]
        n = like(float(index(pair["visits"])), H)
        alpha = like(step_size(n, rule), H)
        target = reward - 1 + rule["discount"] * next_value + like(bonus(n, rule), H)
        pair["q"] = (1 - alpha) * pair["q"] + alpha * target
        pair["q_hat"] = min(pair["q_hat"], pair["q"])
        if may_diverge and not math.isfinite(pair["q"]):
            raise InputError(_NOT_FINITE)

    return update


update = update_with(parts.bonus, parts.step_size)


@inline
def value(pairs: np.ndarray, first: int, actions: Size) -> Any:
    """V̂ − H (line 18)."""
    best = pairs[first]["q_hat"]
    for action in range(1, size(actions)):
        best = max(best, pairs[first + action]["q_hat"])
    return best


@inline
def greedy(pairs: np.ndarray, first: int, actions: int, draw: float) -> tuple[int, int]:
    """Line 8: the action that `draw` picks among the best, and how many tied."""
    best = value(pairs, first, actions)
    tied = 0
    for action in range(actions):
        tied += pairs[first + action]["q_hat"] == best
    to_pass, chosen = int(draw * tied), 0
    for action in range(actions - 1):
        to_pass -= pairs[first + action]["q_hat"] == best
        chosen += to_pass >= 0
    return chosen, tied
