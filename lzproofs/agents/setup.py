"""Checking a run's length, seed and order, and building the `Task` that an agent is given."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from lzproofs.agents.contract import Agent, Task
from lzproofs.errors import InputError, unknown_name
from lzproofs.files.numbers import exact_number, real_number, whole_number
from lzproofs.theory.learning import DEFAULT_DELTA

if TYPE_CHECKING:
    from lzproofs.environments import World

MAX_STEPS = 10**13
MAX_SEED = 2**63 - 1
MAX_HISTORY_STATES = 2**26
MAX_SETTING = 10**12  # for H, the bonus, the span and the like


def step_count(steps: Any) -> int:
    return whole_number(steps, "steps", 1, MAX_STEPS)


def seed_number(seed: Any) -> int:
    return whole_number(seed, "the seed", 0, MAX_SEED)


def number_from(task: Task, value: Any, what: str, least: Any) -> Any:
    """A numerical setting, as the kind of number that the task computes with."""
    number = exact_number(value, what)
    if not exact_number(least, what) <= number <= MAX_SETTING:
        raise InputError(f"{what} must lie between {least} and {MAX_SETTING:.0e}, not {value}")
    return task.number(number)


def confidence_level(delta: Any) -> float:
    delta = DEFAULT_DELTA if delta is None else real_number(delta, "delta")
    if not 0 < delta < 1:
        raise InputError(f"delta must lie strictly between 0 and 1, not {delta:g}")
    return float(delta)


def one_of(value: Any, what: str, known: Sequence[str]) -> str:
    if (name := str(value).lower()) not in known:
        raise unknown_name(what, value, known)
    return name


def require_floats(task: Task, agent: str) -> None:
    if task.exact:
        raise InputError(f"the agent {agent} cannot run on exact fractions")


def history_states(symbols: int, order: Any) -> tuple[int, int]:
    """An order that the user names, and how many states it makes."""
    order = whole_number(order, "the order", 0, MAX_HISTORY_STATES.bit_length())
    if symbols**order > MAX_HISTORY_STATES:
        raise InputError(
            f"order {order} makes {symbols}^{order} states; the limit is {MAX_HISTORY_STATES:,}"
        )
    return order, symbols**order


def task_in(world: "World", agent: Agent, steps: int, order: Any = None, **rest: Any) -> Task:
    """The task of an agent in one of our environments. It sees the true state, or `order` pairs."""
    actions, responses = len(world.actions), len(world.responses)
    states, state_order = world.states, world.state_order
    if order is not None:
        if agent.sees != "state":
            raise InputError(f"the agent {agent.name} takes no order")
        state_order, states = history_states(actions * responses, order)
    return Task(
        actions=actions,
        responses=responses,
        steps=steps,
        states=states,
        state_order=state_order,
        world=world,
        order=world.order,
        **rest,
    )
