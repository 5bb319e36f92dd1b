"""The statistics of a run that are read from an agent's memory: its tree's, and its own."""

import math
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

from lzproofs.agents import tree_measures
from lzproofs.agents.contract import Agent
from lzproofs.errors import InputError

# The columns of a sweep's table, in which case doesn't count.
TAKEN = """t steps seed environment agent variant reward regret phrases u invalid_steps tied_share f
    own""".split()  # noqa: SIM905


def of_tree(memory: Any) -> dict[str, Any]:
    """`phrases`, `U`, `invalid_steps` and `f`, or nothing for an agent with no parsing tree."""
    tree = tree_measures.tree_of(memory)
    return {} if tree is None else tree_measures.measures(tree)


def own(agent: Agent, memory: Any) -> dict[str, int | float]:
    """What `agent.measures` returns, checked."""
    found, where = agent.measures(memory), f"the agent {agent.name}"
    if not isinstance(found, Mapping):
        raise InputError(f"{where}: measures must return a dictionary of numbers by name")
    numbers: dict[str, int | float] = {}
    for name, value in found.items():
        if not (isinstance(name, str) and name.isidentifier()) or name.lower() in TAKEN:
            raise InputError(f"{where}: a measure needs a one-word name of its own, not {name!r}")
        if not (isinstance(value, Real | np.bool_) and math.isfinite(value)):
            raise InputError(f"{where}: the measure {name} must be one number, not {value!r:.40}")
        numbers[name] = int(value) if isinstance(value, Integral | np.bool_) else float(value)
    return numbers
