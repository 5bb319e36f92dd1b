"""The plan of a report: its environments, agents, seeds and run lengths."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lzproofs.agents import load_agent
from lzproofs.environments import World, load_environment
from lzproofs.errors import InputError
from lzproofs.files.documents import reading
from lzproofs.verify import Claim
from lzproofs.verify.files.finding import catalogue, claim_files_in, load_claims
from lzproofs.verify.files.recognising import holds_claims

BASE = "random:order=2"
BUILT_IN = (BASE, "delayed", "deterministic", "rps")
ORDERS = (0, 1, 2, 4)
ALPHABETS = ((2, 2), (2, 4), (3, 3), (4, 4))
FLOORS = ("0.4", "0.05", "0")


@dataclass(frozen=True)
class Reach:
    """Where forecasts are made. Lengths are given as powers of ten."""

    powers: tuple[int, ...]
    tuned: tuple[int, ...]  # those at which each of the horizons is tried
    horizons: tuple[float, ...]


@dataclass(frozen=True)
class Scale:
    lengths: tuple[int, ...]  # each is a run of its own, with the H and bonus of that T
    seeds: int
    agent_steps: int
    agent_seeds: int
    audit_steps: int
    recurrence_phrases: int
    reach: Reach


def _half_decades(last_power: int) -> tuple[int, ...]:
    lengths = [first * 10**power for power in range(3, last_power) for first in (1, 3)]
    return (*lengths, 10**last_power)


QUICK_REACH = Reach((5, 7, 10, 17, 30, 55, 100, 300), (7, 30, 100), (1, 1.5, 2, 4, 8))
FULL_REACH = Reach(
    (5, 6, 7, 8, 10, 13, 17, 22, 30, 40, 55, 75, 100, 170, 300),
    (7, 10, 30, 100, 300),
    (1, 1.5, 2, 3, 4, 6, 9, 14, 20),
)
QUICK = Scale((*_half_decades(6), 3 * 10**6, 9 * 10**6), 4, 10**6, 4, 10**5, 5_000, QUICK_REACH)
FULL = Scale((*_half_decades(8), 10**9), 4, 10**7, 8, 10**6, 50_000, FULL_REACH)
# A run of this length takes a minute and gigabytes, so it has fewer seeds and fewer series.
LONGEST, LONGEST_SEEDS = 10**9, 2


@dataclass(frozen=True)
class Series:
    """Algorithm 1 or a variant in one environment, with settings other than the defaults."""

    label: str
    world: World
    settings: tuple[tuple[str, str], ...] = ()
    agent: str = "lz-q"


@dataclass(frozen=True)
class Plan:
    worlds: list[World]
    claims: list[Claim]
    groups: dict[str, list[Series]]  # the series of U, by what varies among them
    scale: Scale
    full: bool
    own_claims: bool  # they are the user's, not the catalogue
    arguments: list[str]  # of the `report` command that makes this plan
    agents: list[str]  # the user's files

    def seeds_by_length(self, series: Series) -> dict[int, int]:
        """The longest run is for each environment at its defaults, and each group's last series."""
        plain = not series.settings and series.world.name in [world.name for world in self.worlds]
        far = plain or any(series is members[-1] for members in self.groups.values())
        return {
            steps: LONGEST_SEEDS if steps == LONGEST else self.scale.seeds
            for steps in self.scale.lengths
            if far or steps != LONGEST
        }

    @property
    def parts(self) -> list[str]:
        return [
            "claims",
            *(("growth", "forecasts", "uniform", "audit", "agents", "tree") if self.worlds else ()),
        ]


def make_plan(targets: Iterable[Any], full: bool, agents: Any = ()) -> Plan:
    """Sort the targets into claim files and environments, and check them all before any work."""
    targets = list(targets)
    claim_files = [target for target in targets if _is_claims(target)]
    agents = list(map(str, [agents] if isinstance(agents, str | os.PathLike) else agents))
    sources = [target for target in targets if not _is_claims(target)]
    worlds = [load_environment(source) for source in (sources if targets else BUILT_IN)]
    if agents and not worlds:
        raise InputError("a report on an agent needs an environment among its targets")
    for world in worlds:
        world.gain  # noqa: B018 (refuses an environment in which regret has no meaning)
    named = [str(target) for target in targets if isinstance(target, str | os.PathLike)]
    groups = _groups(worlds, widen=full and not targets) if worlds else {}
    if variants := [name for name in agents if load_agent(name).parts]:
        groups["Variant"] = [Series(name, worlds[0], agent=name) for name in ("lz-q", *variants)]
    return Plan(
        worlds,
        load_claims(*claim_files) if claim_files else catalogue(),
        groups,
        FULL if full else QUICK,
        full,
        own_claims=bool(claim_files),
        arguments=named + [f"--agent={name}" for name in agents] + ["--full"] * full,
        agents=agents,
    )


def _is_claims(target: Any) -> bool:
    if not isinstance(target, str | os.PathLike):
        return isinstance(target, Claim)
    path = Path(target)
    if path.suffix.lower() in (".py", ".jsonl", ".tex"):
        return True
    with reading(path):
        if os.path.isdir(path):
            return bool(claim_files_in(path))
        return os.path.isfile(path) and holds_claims(path)


def _groups(worlds: list[World], widen: bool) -> dict[str, list[Series]]:
    names = [world.name for world in worlds]
    labels = [name + f" ({n + 1})" * (names.count(name) > 1) for n, name in enumerate(names)]
    first = worlds[0]
    groups = {"Environment": list(map(Series, labels, worlds))}
    if widen:
        groups["Order"] = [
            Series(f"k = {k}", load_environment(f"random:order={k}")) for k in ORDERS
        ]
        groups["Alphabets"] = [
            Series(f"{a} × {x}", load_environment(f"random:actions={a},responses={x}"))
            for a, x in ALPHABETS
        ]
        groups["Floor"] = [
            *(
                Series(f"ε = {floor}", load_environment(f"{BASE},floor={floor}"))
                for floor in FLOORS
            ),
            Series("no randomness", load_environment("deterministic")),
        ]
    groups["Bonus"] = [
        Series("the theory's", first),
        *(Series(f"C = {bonus}", first, (("bonus", bonus),)) for bonus in ("1", "0")),
    ]
    groups["Ties"] = [Series("uniform", first), Series("first", first, (("ties", "first"),))]
    if widen:
        still = load_environment("deterministic")
        groups["Ties"].append(Series("first, no randomness", still, (("ties", "first"),)))
    return groups
