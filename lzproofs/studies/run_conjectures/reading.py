"""A conjecture about runs, as typed: its names, its means, and the family that it speaks of."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise

from lzproofs.agents import Agent, load_agent
from lzproofs.agents.q_learning import TIE_RULES
from lzproofs.errors import InputError
from lzproofs.verify import language as t
from lzproofs.verify.language.tokens import Token, spelled_out, tokenize

# Each quantity, and its other names.
NAMES = {
    "T": "t steps",
    "order": "k K",
    "actions": "A n_actions num_actions",
    "responses": "X n_responses num_responses",
    "states": "",
    "floor": "epsilon",
    "gain": "rho",
    "span": "sp",
    "S": "",
    "H": "horizon",
    "bonus": "",
    "delta": "",
    "ties": "",
    "U": "",
    "phrases": "u",
    "pairs": "",
    "invalid_steps": "invalid",
    "reward": "",
    "regret": "R R_T",
}
OUTCOMES = {"U", "phrases", "pairs", "invalid_steps", "reward", "regret"}  # these vary by seed
COUNTS = {
    "T",
    "order",
    "actions",
    "responses",
    "states",
    "ties",
    "phrases",
    "pairs",
    "invalid_steps",
}
# The search chooses these, so `T := 100` fixes one. The rest are found from a run or its world.
CHOSEN = {"T", "order", "actions", "responses", "states", "floor", "H", "bonus", "delta", "ties"}
SETTINGS = {"H": "horizon", "bonus": "bonus", "delta": "delta", "ties": "ties"}
MEANS = ("mean", "E")
DEFAULT_AGENT = "lz-q"

_MEANINGS = {alias: name for name, others in NAMES.items() for alias in (name, *others.split())}
_AGENT = re.compile(r"""\s*agent\s*(?::=|==?|:)\s*["']?(.+?)["']?\s*""")
_DEFAULT = re.compile(r"""\s*(H|horizon|bonus)\s*(?::=|==?)\s*["']?(?:default|theory)["']?\s*""")
_ASSIGNMENT = re.compile(r"\s*([^\W\d]\w*)\s*(:=|≔|≜|==?(?![=>]))\s*(.+?)\s*")
_QUOTED_RULE = re.compile(rf"""["']({"|".join(TIE_RULES)})["']""")


@dataclass(frozen=True)
class Conjecture:
    """In `statement`, each quantity has its first name, and each mean is a variable of `means`."""

    statement: t.Statement
    means: dict[str, t.Expr]
    agent_name: str  # as `run` takes it
    agent: Agent
    settings: dict[str, str]  # those of the agent's that the search doesn't vary, as typed
    defaults: set[str]  # the settings that are left to the agent

    @property
    def names(self) -> set[str]:
        """The quantities that it mentions."""
        statement = self.statement
        bodies = (definition.body for definition in statement.definitions)
        nodes = statement.claim, *statement.hypotheses, *self.means.values(), *bodies
        return {name for node in nodes for name in t.free_variables(node)} & NAMES.keys()


def read(claim: str, where: str | Iterable[str] = ()) -> Conjecture:
    texts = [where] if isinstance(where, str) else list(where)
    if not all(isinstance(text, str) for text in (claim, *texts)):
        raise InputError("a claim and each of its where lines must be text")
    lines = [line for text in texts for line in text.split(";") if line.strip()]
    agents = {match[1] for line in lines if (match := _AGENT.fullmatch(line))}
    if len(agents) > 1:
        raise InputError("a conjecture speaks of one agent")
    defaults = {_MEANINGS[match[1]] for line in lines if (match := _DEFAULT.fullmatch(line))}
    formulas = [line for line in lines if not (_AGENT.fullmatch(line) or _DEFAULT.fullmatch(line))]
    agent = load_agent(agent_name := agents.pop() if agents else DEFAULT_AGENT)
    settings, formulas = _assigned(claim, formulas, agent)
    claim, *lines = map(_respelled, [claim, *formulas])
    try:
        statement = t.parse(claim, _declarations(claim, lines) + lines)
    except InputError as error:
        advice = f"(a run has {', '.join(NAMES)})"
        raise InputError(re.sub(r"\(declare it, as in .*?\)", advice, str(error))) from None
    _require_about_runs(statement)

    means: dict[t.Expr, str] = {}
    standard = {v.name: t.Var(_MEANINGS[spelled_out(v.name)]) for v in statement.variables}

    def named(node: t.Node, inside: bool = False) -> t.Node:
        if not (isinstance(node, t.Call) and node.name in MEANS):
            return t.rebuild(node, lambda child: named(child, inside))
        if inside or t.free_variables(node) - NAMES.keys():
            raise InputError("a mean cannot stand inside another, or use a sum's index")
        named(node.args[0], inside=True)
        return t.Var(means.setdefault(node.args[0], f"mean({t.to_text(node.args[0])})"))

    goal, *hypotheses = (
        named(t.substitute(formula, standard))
        for formula in (statement.claim, *statement.hypotheses)
    )
    definitions = [
        replace(
            d,
            body=t.substitute(d.body, {k: v for k, v in standard.items() if k not in d.parameters}),
        )
        for d in statement.definitions
    ]
    if means:
        for node in (goal, *hypotheses, *(definition.body for definition in definitions)):
            for name in sorted(t.free_variables(node) & OUTCOMES):
                raise InputError(f"{name} varies by seed, so beside a mean it must be inside one")
    statement = t.Statement(
        goal,  # type: ignore[arg-type]
        tuple(t.Variable(name, name in COUNTS) for name in (*NAMES, *means.values())),
        tuple(hypotheses),  # type: ignore[arg-type]
        definitions=tuple(definitions),
    )
    inners = {name: inner for inner, name in means.items()}
    return Conjecture(statement, inners, agent_name, agent, settings, defaults)


def _assigned(claim: str, lines: list[str], agent: Agent) -> tuple[dict[str, str], list[str]]:
    """The agent's settings among the lines `name = value`, and the lines that are left to parse."""
    own = set(agent.setting_names) - {*SETTINGS.values(), "span"}
    settings: dict[str, str] = {}
    formulas = []
    for place, line in enumerate(lines):
        if not (match := _ASSIGNMENT.fullmatch(line)):
            formulas.append(line)
            continue
        name, sign, value = match.groups()
        meaning, defines = _MEANINGS.get(spelled_out(name)), not sign.startswith("=")
        others = " ".join([claim, *lines[:place], *lines[place + 1 :]])
        used = spelled_out(name) in map(spelled_out, re.findall(r"[^\W\d]\w*", others))
        if name in own:
            if name in NAMES:
                raise InputError(f"{name} is both a quantity of a run and a setting of the agent")
            if settings.setdefault(name, text := value.strip("\"'")) != text:
                raise InputError(f"the setting {name} is given two values")
            formulas += [f"{name} := {value}"] * used
        elif meaning and not defines:
            formulas.append(line)
        elif meaning in CHOSEN and not (name == "K" and used):  # K is as often a constant
            formulas.append(f"{name} == ({value})")
        elif meaning and (name in NAMES or meaning in CHOSEN or not used):
            advice = (
                f"write '{meaning} == {value}' for the runs where it is so, or use another name"
            )
            raise InputError(f"{name} is a quantity of a run, so it cannot be defined; {advice}")
        elif not used:
            has = ", ".join(agent.setting_names) or "none"
            raise InputError(f"{name} is not used, and is no setting of {agent.name}; it has {has}")
        else:
            formulas.append(line)
    return settings, formulas


def _respelled(line: str) -> str:
    """The floor becomes ε, so that `floor(x)` can still round down."""
    line = _QUOTED_RULE.sub(r"\1", line)
    tokens = tokenize(line)
    for token, following in reversed(list(pairwise(tokens))):
        if token.text == "floor" and following.text != "(":
            line = f"{line[: token.start]}ε{line[token.stop :]}"
    return line


def _declarations(claim: str, lines: list[str]) -> list[str]:
    """Lines that declare each name of ours that the user has used, and not declared or defined."""
    used: dict[str, None] = {}
    taken: set[str] = set()
    for number, tokens in enumerate(map(tokenize, [claim, *lines])):
        taken |= _introduced(tokens) if number else set()
        for token, following in pairwise(tokens):
            called = following.text in ("(", "[")
            if token.text in MEANS and called:
                used[f"{token.text}(x): real"] = None
            elif token.text in TIE_RULES:
                used[f"{token.text} := {TIE_RULES.index(token.text)}"] = None
            elif token.kind == "name" and token.text != "floor":
                used[token.text] = None
    names = [name for name in used if " " not in name and name not in taken]
    ours = [(name, _MEANINGS.get(spelled_out(name))) for name in names]
    return [line for line in used if " " in line] + [
        f"{name}: {'int' if meaning in COUNTS else 'real'}" for name, meaning in ours if meaning
    ]


def _introduced(tokens: list[Token]) -> set[str]:
    """The names that a line declares with `:` or defines with `:=`."""
    texts = [token.text for token in tokens]
    end = next((place for place, text in enumerate(texts) if text in (":", ":=")), 0)
    heads = texts[:end]
    return set(heads[:1] if "(" in heads else heads)


def _require_about_runs(statement: t.Statement) -> None:
    nodes = [node for part in (statement.claim, *statement.hypotheses) for node in t.walk(part)]
    if statement.limit or any(isinstance(node, t.Order) for node in nodes):
        raise InputError("runs are finite, so they cannot test a limit; see `lzproofs growth`")
    if any(isinstance(node, t.ForAll) for node in nodes):
        raise InputError("a conjecture about runs cannot use `for`")
    strangers = [
        each.name for each in statement.variables if spelled_out(each.name) not in _MEANINGS
    ]
    for name in strangers + [each.name for each in statement.sequences if each.name not in MEANS]:
        raise InputError(f"{name} is no quantity of a run; give it a value, as in '{name} := 2'")
