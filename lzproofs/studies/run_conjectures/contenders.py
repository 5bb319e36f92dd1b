"""The agent of a conjecture and its baseline, from the `where` lines that name and set them."""

import re
from dataclasses import dataclass
from functools import cached_property

from lzproofs.agents import Agent, load_agent
from lzproofs.errors import InputError
from lzproofs.simulation.batch import own_measures
from lzproofs.simulation.runs import prepare
from lzproofs.studies.run_conjectures.quantities import CHOSEN, MEANINGS, NAMES, SETTINGS
from lzproofs.verify.language.tokens import spelled_out

AGENT, BASELINE = "agent", "baseline"
DEFAULT_AGENT = "lz-q"

_NAME = r"[^\W\d]\w*"
_ROLE = re.compile(r"""\s*(agent|baseline)\s*(?::=|==?|:)\s*["']?(.+?)["']?\s*""")
_DEFAULT = re.compile(r"""\s*(H|horizon|bonus)\s*(?::=|==?)\s*["']?(?:default|theory)["']?\s*""")
_ASSIGNMENT = re.compile(rf"\s*(baseline\.)?({_NAME})\s*(:=|≔|≜|==?(?![=>]))\s*(.+?)\s*")


@dataclass(frozen=True, eq=False)
class Contender:
    role: str
    name: str  # as `run` takes it
    agent: Agent
    settings: dict[str, str]  # those that the search doesn't choose, as typed

    def called(self, quantity: str) -> str:
        """A quantity of this agent's runs, as the conjecture names it."""
        return quantity if self.role == AGENT else f"{BASELINE}({quantity})"

    @cached_property
    def own_measures(self) -> list[str]:
        job = prepare("delayed", self.agent, 1, settings=self.settings)
        return own_measures(job)

    @property
    def parses_as_usual(self) -> bool:
        """Whether its phrases are known to be those of Lempel and Ziv."""
        return not self.name.lower().endswith(".py")

    def __str__(self) -> str:
        settings = ", ".join(f"{name} = {value}" for name, value in self.settings.items())
        return f"{self.name} ({settings})" if settings else self.name


def contenders_in(claim: str, lines: list[str]) -> tuple[list[Contender], set[str], list[str]]:
    """The agent and any baseline, the settings left to their defaults, and the lines to parse."""
    names: dict[str, str] = {}
    for match in filter(None, map(_ROLE.fullmatch, lines)):
        if names.setdefault(match[1], match[2]) != match[2]:
            raise InputError("a conjecture has one agent, and one baseline to compare it with")
    defaults = {MEANINGS[match[1]] for match in map(_DEFAULT.fullmatch, lines) if match}
    lines = [line for line in lines if not (_ROLE.fullmatch(line) or _DEFAULT.fullmatch(line))]
    compares = any(re.search(rf"\b{BASELINE}\s*[(\[]", line) for line in (claim, *lines))
    if BASELINE in names and not compares:
        raise InputError("the baseline is not used; name its quantities, as in baseline(regret)")
    contenders = [
        Contender(role, name := names.get(role, DEFAULT_AGENT), load_agent(name), {})
        for role in (AGENT, BASELINE)[: 1 + compares]
    ]
    return contenders, defaults, _without_settings(claim, lines, contenders)


def _without_settings(claim: str, lines: list[str], contenders: list[Contender]) -> list[str]:
    """Give each setting among the lines `name = value` to the agents that have it."""
    formulas = []
    shared: dict[str, str] = {}
    baselines: dict[str, str] = {}
    known = {name for each in contenders for name in each.agent.setting_names}
    for place, line in enumerate(lines):
        if not (match := _ASSIGNMENT.fullmatch(line)):
            formulas.append(line)
            continue
        of_baseline, name, sign, value = match.groups()
        others = " ".join([claim, *lines[:place], *lines[place + 1 :]])
        others = re.sub(rf"{BASELINE}\.{_NAME}", "", others)
        used = spelled_out(name) in map(spelled_out, re.findall(_NAME, others))
        if of_baseline:
            if len(contenders) == 1:
                raise InputError(f"baseline.{name} is set, but the claim doesn't use the baseline")
            _set(baselines, SETTINGS.get(name, name), value)
        elif name in known - {*SETTINGS.values(), "span"}:
            if name in NAMES:
                raise InputError(f"{name} is both a quantity of a run and a setting of the agent")
            _set(shared, name, value)
            formulas += [f"{name} := {value}"] * used
        else:
            formulas.append(_as_formula(name, sign, value, used, contenders[0].agent))
    for each in contenders:
        each.settings.update({k: v for k, v in shared.items() if k in each.agent.setting_names})
    contenders[-1].settings.update(baselines)
    return formulas


def _set(settings: dict[str, str], name: str, value: str) -> None:
    if settings.setdefault(name, text := value.strip("\"'")) != text:
        raise InputError(f"the setting {name} is given two values")


def _as_formula(name: str, sign: str, value: str, used: bool, agent: Agent) -> str:
    """A line `name = value` that is no setting, as a hypothesis or a definition."""
    meaning = MEANINGS.get(spelled_out(name))
    if meaning in CHOSEN and sign[0] != "=" and not (name == "K" and used):  # often a constant
        return f"{name} == ({value})"
    if meaning and (sign[0] == "=" or name in NAMES or meaning in CHOSEN or not used):
        return _about_measured(name, meaning, sign, value)
    if not used:
        has = ", ".join(agent.setting_names) or "none"
        raise InputError(f"{name} is not used, and is no setting of {agent.name}; it has {has}")
    return f"{name} {sign} {value}"


def _about_measured(name: str, meaning: str, sign: str, value: str) -> str:
    if sign[0] != "=":
        advice = f"write '{meaning} == {value}' for the runs where it is so, or use another name"
        raise InputError(f"{name} is a quantity of a run, so it cannot be defined; {advice}")
    return f"{name} {sign} {value}"
