"""One configuration of a sweep, without its seed, and the key under which its runs are stored."""

import hashlib
import json
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from lzproofs import __version__
from lzproofs.agents import Agent, load_agent
from lzproofs.agents.files import read_agent
from lzproofs.agents.snapshots import description
from lzproofs.environments import World
from lzproofs.errors import InputError
from lzproofs.simulation.batch import Job
from lzproofs.simulation.runs import prepare


@dataclass(frozen=True)
class Entrant:
    """An agent of a study. The code of a user's files travels with it."""

    label: str
    agent: Agent
    digest: str  # of its code, and of the constants that the code reads
    code: str = ""
    imported: tuple[tuple[str, str], ...] = ()  # the path and the code of each other file

    @classmethod
    def find(cls, name: Any, folder: Path) -> "Entrant":
        if not isinstance(name, str | os.PathLike):
            raise InputError(
                f"a study's agent is a name or a Python file, not {type(name).__name__}, "
                "so that a change in it can be seen"
            )
        if not (label := str(name).strip()).lower().endswith(".py"):
            agent = load_agent(label)
            return cls(agent.name, agent, digest(description(vars(agent)).encode()))
        file = read_agent(folder / Path(label).expanduser())
        imported = tuple(file.imported.items())
        whole = json.dumps([file.source, imported, file.description])
        return cls(label, file.agent, digest(whole.encode()), file.source, imported)


@dataclass(frozen=True)
class Setup:
    environment: str
    entrant: Entrant
    given: dict[str, Any]  # the settings that the study names
    job: Job

    @classmethod
    def prepared(
        cls, environment: str, world: World, entrant: Entrant, given: dict[str, Any], steps: int
    ) -> "Setup":
        settings = dict(given)
        order = settings.pop("order", None)
        job = prepare(world, entrant.agent, steps, order, settings=settings)
        return cls(environment, entrant, given, job)

    @property
    def steps(self) -> int:
        return self.job.task.steps

    @property
    def variant(self) -> str:
        """The given settings as text. Unlike the defaults, they are the same for every length."""
        return ", ".join(f"{name}={value}" for name, value in self.given.items()) or "defaults"

    @cached_property
    def settings(self) -> dict[str, Any]:
        """The settings with the defaults filled in, as JSON values."""
        order = {"order": self.job.task.state_order} if "order" in self.given else {}
        return dict(json.loads(json.dumps(self.job.settings | order, default=_plain)))

    @cached_property
    def revision(self) -> str:
        """What an edit of the environment, of the agent or of lzproofs changes."""
        parts = [__version__, self.job.world.fingerprint, self.entrant.digest]
        return digest(json.dumps(parts).encode())

    @cached_property
    def key(self) -> str:
        parts = [self.revision, self.settings, self.steps]
        return digest(json.dumps(parts, sort_keys=True).encode())


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)
