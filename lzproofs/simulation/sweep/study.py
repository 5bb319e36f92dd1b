"""Reading and checking a study file, and expanding its grid into configurations."""

import itertools
import math
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lzproofs.agents import setup as agent_setup
from lzproofs.environments import BUILT_IN, World, load_environment
from lzproofs.errors import InputError, unknown_name
from lzproofs.files.documents import fields, read_document, reading
from lzproofs.files.numbers import whole_number
from lzproofs.simulation.sweep.setups import Entrant, Setup

MAX_RUNS = 10**6
DEFAULT = "default"  # in a list of values, leaves the setting to the agent
KEYS = ("agents", "seeds", "seed", "settings", "figures", "name", "title", "description")
SYNONYMS = {
    **dict.fromkeys(["environment", "envs", "env"], "environments"),
    **dict.fromkeys(["t", "lengths", "run_lengths"], "steps"),
    "agent": "agents",
    "setting": "settings",
    "figure": "figures",
    "h": "horizon",
}

Grid = dict[str, list[Any]]  # the values of each setting


@dataclass(frozen=True)
class Study:
    setups: list[Setup]
    seeds: list[int]
    figures: list[Any]  # formulas to plot


def load_study(source: Any) -> Study:
    """A study from a TOML or JSON file, or from a dictionary with the same keys."""
    if isinstance(source, Study):
        return source
    if isinstance(source, Mapping):
        return _study(source, Path())
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"a study is a TOML file or a dictionary, not {source!r:.60}")
    path = Path(source)
    if path.suffix.lower() not in (".toml", ".json"):
        raise InputError(f"{path}: the name of a study must end in .toml or .json")
    document = read_document(path)
    with reading(path):
        return _study(document, path.parent)


def _study(document: Mapping[str, Any], folder: Path) -> Study:
    entries = _entries(document, "the study")
    for key in entries.keys() & set(_settings_of(Entrant.find("lz-q", folder))):
        raise InputError(f"{key} is a setting, so it goes under [settings]")
    given = fields(entries, "the study", ("environments", "steps"), KEYS)
    seeds = _seeds(given.get("seeds", 1), given.get("seed"))
    lengths = list(dict.fromkeys(map(agent_setup.step_count, _listed(given["steps"], "steps"))))
    sources = _listed(given["environments"], "environments")
    grids = _grids(given.get("agents", "lz-q"), given.get("settings", {}), folder)
    variants = sum(math.prod(map(len, grid.values())) for _, grid in grids)
    if (count := len(sources) * variants * len(lengths) * len(seeds)) > MAX_RUNS:
        raise InputError(f"the study has {count:,} runs; the limit is {MAX_RUNS:,}")

    setups: dict[tuple[str, str, str, int], Setup] = {}
    worlds = _worlds(sources, folder)
    for (name, world), (entrant, grid) in itertools.product(worlds.items(), grids):
        with _about(f"{entrant.label} in {name}"):
            for values, steps in itertools.product(itertools.product(*grid.values()), lengths):
                chosen = {k: v for k, v in zip(grid, values, strict=True) if not _is_default(v)}
                setup = Setup.prepared(name, world, entrant, chosen, steps)
                setups.setdefault((name, entrant.label, setup.variant, steps), setup)
    figures = _listed(given["figures"], "figures") if given.get("figures") else []
    return Study(list(setups.values()), seeds, figures)


def _seeds(seeds: Any, first: Any) -> list[int]:
    """A count, from the first seed on, or a list of the seeds themselves."""
    if _is_list(seeds):
        if first is not None:
            raise InputError("give either a list of seeds or the first seed, not both")
        return list(dict.fromkeys(map(agent_setup.seed_number, _listed(seeds, "seeds"))))
    if _is_list(first):
        raise InputError("seed is the first seed; a list of them goes in seeds")
    start = agent_setup.seed_number(0 if first is None else first)
    end = agent_setup.seed_number(start + whole_number(seeds, "seeds", 1, MAX_RUNS) - 1)
    return list(range(start, end + 1))


def _worlds(sources: list[Any], folder: Path) -> dict[str, World]:
    """The environments by their labels: what the study calls them, or else their own names."""
    worlds: dict[str, World] = {}
    for source in sources:
        if isinstance(source, str | os.PathLike):
            name = str(source).strip()
            built_in = name.partition(":")[0].strip().lower().replace("_", "-") in BUILT_IN
            is_file = not built_in and (Path(name).suffix or os.path.isfile(folder / name))
            worlds[name] = load_environment(folder / Path(name).expanduser() if is_file else name)
        else:
            world = load_environment(source)
            labels = itertools.chain(
                [world.name], (f"{world.name} {n}" for n in itertools.count(2))
            )
            worlds[next(label for label in labels if label not in worlds)] = world
    return worlds


def _grids(agents: Any, settings: Any, folder: Path) -> list[tuple[Entrant, Grid]]:
    """Each agent with the shared settings that it has, overridden by its own."""
    if not isinstance(settings, Mapping):
        raise InputError("settings must be one table, under [settings]")
    shared = _grid({k: v for k, v in settings.items() if not isinstance(v, Mapping)})
    tables = [
        (Entrant.find(name, folder).label, _grid(table))
        for name, table in settings.items()
        if isinstance(table, Mapping)
    ]
    grids: list[tuple[Entrant, Grid]] = []
    known: dict[str, None] = {}
    for name, own in _agents(agents):
        entrant = Entrant.find(name, folder)
        has = _settings_of(entrant)
        known |= dict.fromkeys(has)
        grid = {key: values for key, values in shared.items() if key in has}
        for label, table in tables:
            grid |= table if label == entrant.label else {}
        grids.append((entrant, dict(sorted((grid | own).items()))))
    for key in shared.keys() - known.keys():
        if key in ("environments", "steps", *KEYS):
            raise InputError(f"{key} is no setting; move it above the line [settings]")
        advice = f": {unknown_name('setting', key, known)}" if known else ""
        raise InputError(f"no agent of the study has {key!r}{advice}")
    for label in {label for label, _ in tables} - {entrant.label for entrant, _ in grids}:
        raise InputError(f"there are settings for {label}, which is not among the agents")
    return grids


def _agents(agents: Any) -> Iterator[tuple[Any, Grid]]:
    """Names, tables with a `name`, or one table of tables by name."""
    tables = list(agents.values()) if isinstance(agents, Mapping) else []
    if tables and all(isinstance(table, Mapping) for table in tables):
        yield from ((name, _grid(table)) for name, table in agents.items())
        return
    for agent in _listed(agents, "agents"):
        if not isinstance(agent, Mapping):
            yield agent, {}
            continue
        entries = _entries(agent, "an agent's table")
        if not entries.keys() & {"name", "agents"}:
            raise InputError('an agent\'s table needs a name, as in name = "lz-q"')
        name = entries.pop("name" if "name" in entries else "agents")
        nested = entries.pop("settings") if isinstance(entries.get("settings"), Mapping) else {}
        yield name, _grid(entries) | _grid(nested)


def _settings_of(entrant: Entrant) -> list[str]:
    agent = entrant.agent
    names = agent.setting_names
    return [*names, "order"] if agent.sees == "state" else names


def _grid(table: Mapping[str, Any]) -> Grid:
    return {key: _listed(values, key) for key, values in _entries(table, "settings").items()}


def _entries(table: Mapping[str, Any], where: str) -> dict[str, Any]:
    """A table by its keys' standard spellings."""
    entries: dict[str, Any] = {}
    for typed, value in table.items():
        key = str(typed).strip().lower().replace("-", "_")
        if (key := SYNONYMS.get(key, key)) in entries:
            raise InputError(f"{where}: {key} is given twice")
        entries[key] = value
    return entries


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple | range) or getattr(value, "ndim", 0) > 0


def _listed(value: Any, what: str) -> list[Any]:
    if not _is_list(value):
        return [value]
    if not 0 < len(value) <= MAX_RUNS:
        raise InputError(f"{what} must list between 1 and {MAX_RUNS:,} values, not {len(value):,}")
    return list(value)


def _is_default(value: Any) -> bool:
    return value is None or (isinstance(value, str) and value.strip().lower() == DEFAULT)


@contextmanager
def _about(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
