"""The built-in agents, one to a file, and loading an agent by name or from a file."""

import importlib
from pathlib import Path

from lzproofs.agents.contract import Agent, Task
from lzproofs.agents.files import read_agent
from lzproofs.agents.variants import variant
from lzproofs.errors import unknown_name

__all__ = ["NAMES", "Agent", "Task", "load_agent", "variant"]

# Each is the `AGENT` of the module of that name.
NAMES = (
    "lz-q",
    "lz-q-doubling",
    "optimistic-q",
    "ucrl2",
    "active-lz",
    "tsde",
    "adaptive-order",
    "uniform",
    "optimal",
)


def load_agent(agent: "str | Path | Agent") -> Agent:
    """An agent by its name, or from a Python file that defines `AGENT`."""
    if isinstance(agent, Agent):
        return agent
    if str(agent).lower().endswith(".py"):
        return read_agent(Path(agent)).agent
    name = str(agent).strip().lower().replace("_", "-")
    if name not in NAMES:
        raise unknown_name("agent", agent, NAMES)
    found: Agent = importlib.import_module(f"lzproofs.agents.{name.replace('-', '_')}").AGENT
    return found
