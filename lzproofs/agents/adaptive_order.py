"""An agent for the setting of Wu (2023) that estimates the environment's order as it learns.

From time to time it asks which orders matter (`suffixes.py`), takes the deepest as its state, and
plans in the estimated model. In between, each state is a bandit: the agent plays the action whose
reward plus next value has the highest upper confidence bound. A few random steps keep up the
evidence on histories that the policy would never make.

It is given the sizes of the alphabets and nothing else. No regret bound is proved for it.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from lzproofs.agents import payoffs, planning, setup, suffixes
from lzproofs.agents.contract import STILL_PLANNING, Agent, Settings, Task
from lzproofs.agents.suffixes import FIRST_RESPONSE, RESPONSES, REWARD, REWARDS, VISITS
from lzproofs.errors import InputError
from lzproofs.files.numbers import whole_number
from lzproofs.hints import index
from lzproofs.jit import inline, subroutine
from lzproofs.machine import require_memory

DEFAULT_ENTRIES = 2**20  # pairs × responses, at the deepest order
MAX_ENTRIES = 2**25
MAX_ORDER = 24
PAIRS_PER_STEP = 8  # an order is examined once it has no more pairs than this for each step
PLAN_GROWTH = 1 / 16  # of the run, between plans
GROWTH = 1 / 8  # of an action's visits, between choices
LEAST_SWEEPS, MOST_SWEEPS = 32, 2000
OPTIMISM = 0.8  # tuned: the asymptotic value, 2, explores too much at these lengths
# Errors in different states are independent, so a bonus in full at each of them would add up to
# far more than the error in a policy's worth. A plan takes this share of each variance.
PLAN_OPTIMISM = 0.2
RULE = np.dtype(
    [(name, np.int64) for name in ("t", "next_plan", "order")]
    + [(name, float) for name in ("exploration", "chance", "curiosity", "explained")]
    + [("wandering", bool)]
)
NO_FUTURE = -1
CHOICE = np.dtype([("action", np.int32), ("uses_left", np.int32)])


class Memory(NamedTuple):
    rule: np.ndarray  # one record; `order` is the one in use
    suffixes: suffixes.Suffixes
    payoffs: np.ndarray
    choices: np.ndarray  # by state
    plan: planning.Plan
    rewards: np.ndarray  # the model that is planned in
    chances: np.ndarray


def settle(task: Task, max_order: Any = None, exploration: Any = 0.5) -> Settings:
    """At step t, a spell of random steps starts with probability about exploration/√t."""
    setup.require_floats(task, "adaptive-order")
    symbols = task.actions * task.responses
    if max_order is None:
        fitting = (k for k in range(1, MAX_ORDER + 1) if symbols ** (k + 1) <= DEFAULT_ENTRIES)
        max_order = max(fitting, default=1)
    max_order = whole_number(max_order, "max_order", 1, MAX_ORDER)
    job = f"adaptive-order up to order {max_order}"
    if (entries := symbols ** (max_order + 1)) > MAX_ENTRIES:
        raise InputError(f"{job} needs tables of {entries:,} entries; the limit is {MAX_ENTRIES:,}")
    require_memory(40 * entries + 128 * entries / task.responses, job)
    exploration = setup.number_from(task, exploration, "the exploration", 0)
    return {"max_order": max_order, "exploration": exploration}


def start(task: Task, max_order: int, exploration: float) -> Memory:
    states = (task.actions * task.responses) ** max_order
    return Memory(
        rule=np.array([(0, 0, 1, exploration, 0, 0, 0, False)], RULE),
        suffixes=suffixes.new_suffixes(task.actions, task.responses, max_order),
        payoffs=payoffs.new_payoffs(task.actions, task.responses),
        choices=np.zeros(states, CHOICE),
        plan=planning.new_plan(states),
        rewards=np.zeros(states * task.actions),
        chances=np.zeros((states * task.actions, task.responses)),
    )


@inline
def act(memory: Memory, state: int, draw: float) -> int:
    rule, actions = memory.rule[0], memory.suffixes.actions
    if rule["t"] >= rule["next_plan"]:
        _plan(memory)
        return STILL_PLANNING
    chance = 1 / 2 if rule["wandering"] and rule["chance"] < 1 / 2 else rule["chance"]
    rule["wandering"] = draw < chance
    if rule["wandering"]:
        return min(int(draw / chance * actions), actions - 1)
    history = memory.suffixes.histories[rule["order"]]
    choice = memory.choices[history]
    if choice["uses_left"] == 0:
        _choose(memory, history)
    choice["uses_left"] -= 1
    return index(choice["action"])


@inline
def learn(
    memory: Memory, state: int, action: int, response: int, reward: float, next_state: int
) -> None:
    suffixes.record(memory.suffixes, action, response, reward)
    payoffs.record(memory.payoffs, action, response, reward)
    memory.rule[0]["t"] += 1


@inline
def _states(memory: Memory) -> int:
    return suffixes.pairs_at(memory.suffixes, memory.rule[0]["order"]) // memory.suffixes.actions


@subroutine
def _plan(memory: Memory) -> None:
    """Do the next part of fitting a model and solving it."""
    rule, plan, t = memory.rule[0], memory.plan, memory.rule[0]["t"]
    if not planning.is_unfinished(plan):
        _fit_order(memory.suffixes, rule)
        pairs = suffixes.pairs_at(memory.suffixes, rule["order"])
        rule["curiosity"] = min(1.0, t / (3 * pairs) ** 2)  # so pairs × curiosity ≤ √t/3
        noise = memory.suffixes.fits[rule["order"], REWARDS]["noise"]
        rule["explained"] = payoffs.share_explained(memory.payoffs, noise)
        _build_model(memory)
        sweeps = min(LEAST_SWEEPS + t // (pairs * memory.chances.shape[1]), MOST_SWEEPS)
        planning.begin_afresh(plan, _states(memory), 0.1 / math.sqrt(1 + t), sweeps)
    planning.sweep(plan, _states(memory), memory.suffixes.actions, memory.rewards, memory.chances)
    if not planning.is_unfinished(plan):
        rule["next_plan"] = t + 1 + int(PLAN_GROWTH * t)
        rule["chance"] = min(1.0, rule["exploration"] / math.sqrt(1 + t))


@inline
def _fit_order(seen: suffixes.Suffixes, rule: Any) -> None:
    rule["order"] = 1
    for order in range(len(seen.histories)):
        if order <= 1 or suffixes.pairs_at(seen, order) <= PAIRS_PER_STEP * rule["t"]:
            for kind in range(len(suffixes.KINDS)):
                suffixes.fit_noise(seen, order, kind)
                if order > 0 and suffixes.fit_spread(seen, order, kind):
                    rule["order"] = order


@inline
def _build_model(memory: Memory) -> None:
    """Rewards are optimistic, so that a plan seeks out the states of which little is known."""
    seen, order = memory.suffixes, memory.rule[0]["order"]
    suffixes.estimate_up_to(seen, order)
    for state in range(_states(memory)):
        memory.choices[state]["uses_left"] = 0
        stakes = _stakes(memory, state)
        for pair in range(state * seen.actions, (state + 1) * seen.actions):
            row = seen.starts[order] + pair
            variance = PLAN_OPTIMISM * _variance(memory, pair, NO_FUTURE)
            bonus = _bonus(memory, variance, seen.sums[row, VISITS], stakes)
            memory.rewards[pair] = min(1.0, seen.estimates[row, REWARD] + bonus)
            for response in range(memory.chances.shape[1]):
                memory.chances[pair, response] = seen.estimates[row, FIRST_RESPONSE + response]


@inline
def _stakes(memory: Memory, state: int) -> float:
    """How much rides on a state: its own visits, and an even share of the run's."""
    seen, rule = memory.suffixes, memory.rule[0]
    stakes = 1 + rule["t"] / _states(memory)
    for action in range(seen.actions):
        stakes += seen.sums[seen.starts[rule["order"]] + state * seen.actions + action, VISITS]
    return stakes


@inline
def _variance(memory: Memory, pair: int, first_successor: int) -> float:
    """Of the error in a pair's reward, plus its next value unless the successor is `NO_FUTURE`.

    An error in the responses' chances matters as far as the responses differ in worth. That takes
    in the part of the reward that follows from the response, and the rest has its own error.
    """
    seen, rule, responses = memory.suffixes, memory.rule[0], memory.chances.shape[1]
    row, action = seen.starts[rule["order"]] + pair, pair % seen.actions
    visits, mean, squares = seen.sums[row, VISITS], 0.0, 0.0
    for response in range(responses):
        expected = visits * seen.estimates[row, FIRST_RESPONSE + response]
        chance = (expected + 1) / (visits + responses)  # so that none is ruled out early
        worth = rule["explained"] * payoffs.mean(memory.payoffs, action, response)
        if first_successor != NO_FUTURE:
            worth += memory.plan.values[first_successor + response]
        mean, squares = mean + chance * worth, squares + chance * worth * worth
    scatter = max(0.0, squares - mean * mean) * responses / max(1, responses - 1)
    unexplained = (1 - rule["explained"]) * seen.estimates[row, REWARDS]
    return seen.estimates[row, RESPONSES] * scatter + unexplained


@inline
def _bonus(memory: Memory, variance: float, visits: float, stakes: float) -> float:
    """The second term is for what no variance shows: an outcome unlike any yet seen."""
    usual = math.sqrt(OPTIMISM * variance * math.log(1 + stakes / (1 + visits)))
    return usual + memory.rule[0]["curiosity"] / (1 + visits)


@subroutine
def _choose(memory: Memory, state: int) -> None:
    """Pick a state's action, to be kept until its visits have grown."""
    seen, order, choice = memory.suffixes, memory.rule[0]["order"], memory.choices[state]
    stakes, best, responses = _stakes(memory, state), -math.inf, memory.chances.shape[1]
    for action in range(seen.actions):
        pair = state * seen.actions + action
        row, first = seen.starts[order] + pair, pair * responses % _states(memory)
        suffixes.estimate(seen, order, pair)
        worth = seen.estimates[row, REWARD]
        for response in range(responses):
            chance = seen.estimates[row, FIRST_RESPONSE + response]
            worth += chance * memory.plan.values[first + response]
        worth += _bonus(memory, _variance(memory, pair, first), seen.sums[row, VISITS], stakes)
        if worth > best:
            best, choice["action"] = worth, action
            choice["uses_left"] = 1 + int(min(GROWTH * seen.sums[row, VISITS], 2**30))


AGENT = Agent(name="adaptive-order", start=start, act=act, learn=learn, settle=settle)
