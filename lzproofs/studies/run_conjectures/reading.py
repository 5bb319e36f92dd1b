"""Parsing a conjecture about runs into its quantities, its means and its family of cases."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from lzproofs.agents.q_learning import TIE_RULES
from lzproofs.errors import InputError
from lzproofs.simulation.results import level_in
from lzproofs.studies.run_conjectures.contenders import BASELINE, Contender, contenders_in
from lzproofs.studies.run_conjectures.quantities import COUNTS, MEANINGS, NAMES, OUTCOMES
from lzproofs.verify import language as t
from lzproofs.verify import tex
from lzproofs.verify.formula.restatement import restated
from lzproofs.verify.language.parser import split_lines
from lzproofs.verify.language.tokens import Token, spelled_out, tokenize

MEANS = ("mean", "E")
CALLS = (*MEANS, BASELINE, "f")

_QUOTED_RULE = re.compile(rf"""["']({"|".join(TIE_RULES)})["']""")


@dataclass(frozen=True)
class Conjecture:
    """In `statement` each quantity is one variable, such as `T`, `baseline(U)` or `mean(f(2))`."""

    statement: t.Statement
    means: dict[str, t.Expr]
    contenders: list[Contender]  # the agent, then any baseline
    defaults: set[str]  # the settings that are left to the agents
    names: set[str]  # the quantities that it mentions
    outcomes: set[str]  # those that vary by seed
    levels: set[str]  # each f(l) that it needs
    reading: dict[str, str]


def read(claim: str, where: str | Iterable[str] = ()) -> Conjecture:
    texts = [where] if isinstance(where, str) else list(where)
    if not all(isinstance(text, str) for text in (claim, *texts)):
        raise InputError("a claim and each of its where lines must be text")
    try:
        return _read(claim, split_lines(texts))
    except InputError:
        if not any(map(tex.is_latex, (claim, *texts))):
            raise
    return _read(*_translated(claim, split_lines(texts)))


def _translated(claim: str, lines: list[str]) -> tuple[str, list[str]]:
    """From LaTeX, in which a mean over seeds is that of a random variable."""
    known = [f"{x}: {'random' if y in OUTCOMES else 'real'}" for x, y in MEANINGS.items()]
    known += ["f(x), mean(x), baseline(x): random"]
    written = [line for line in lines if tex.is_latex(line) or ":" in line]
    claim, plain = tex.unparsed(claim, written, known)
    return claim, [*(line for line in lines if line not in written), *plain]


def _read(claim: str, lines: list[str]) -> Conjecture:
    contenders, defaults, lines = contenders_in(claim, lines)
    own = [name for each in contenders for name in each.own_measures]
    meanings = MEANINGS | {spelled_out(name): name for name in own}
    claim, *lines = map(_respelled, [claim, *lines])
    try:
        typed = t.parse(claim, _declarations(claim, lines, meanings) + lines, typed=False)
    except InputError as error:
        advice = f"(a run has {', '.join(dict.fromkeys([*NAMES, *own]))})"
        raise InputError(re.sub(r"\(declare it, as in .*?\)", advice, str(error))) from None
    _require_about_runs(typed, meanings)
    standard = {each.name: t.Var(meanings[spelled_out(each.name)]) for each in typed.variables}
    for name in sorted({each.name for each in standard.values()} & set(own) & NAMES.keys()):
        raise InputError(f"{name} is both a quantity of a run and a measure of the agent's own")

    naming = _Naming(OUTCOMES | set(own), {each.name for each in typed.sequences})
    goal, *hypotheses = (t.substitute(each, standard) for each in (typed.claim, *typed.hypotheses))
    goal, *hypotheses = (naming.of_runs(each) for each in (goal, *hypotheses))
    goal = _paired(goal) if len(contenders) > 1 else goal
    goal, *hypotheses = (naming.of_means(each) for each in (goal, *hypotheses))
    definitions = [
        replace(d, body=naming.of_runs(t.substitute(d.body, _outside(standard, d.parameters))))
        for d in typed.definitions
    ]
    means = {name: inner for inner, name in naming.means.items()}
    outside = {name for node in (goal, *hypotheses) for name in t.free_variables(node)}
    outside |= {name for d in definitions for name in t.free_variables(d.body) - {*d.parameters}}
    for name in sorted(outside & naming.outcomes) if means else ():
        raise InputError(f"{name} varies by seed, so beside a mean it must be inside one")
    names = outside.union(*map(t.free_variables, means.values())) - means.keys()
    variables = tuple(t.Variable(name, name in COUNTS) for name in sorted({*NAMES, *names, *means}))
    statement = t.Statement(goal, variables, tuple(hypotheses), definitions=tuple(definitions))
    reading = _reading(typed, standard, contenders, defaults)
    outcomes = names & naming.outcomes
    return Conjecture(
        statement, means, contenders, defaults, names, outcomes, naming.levels, reading
    )


class _Naming:
    """Turns each `f(2)`, `baseline(U)` and `mean(...)` into a variable of that name."""

    def __init__(self, outcomes: set[str], calls: set[str]) -> None:
        self.outcomes, self.calls = set(outcomes), calls
        self.levels: set[str] = set()
        self.means: dict[t.Expr, str] = {}

    def of_runs(self, node: Any, of_baseline: bool = False) -> Any:
        if self._is_call(node, BASELINE):
            if of_baseline:
                raise InputError("baseline(...) cannot stand inside another")
            return self.of_runs(node.args[0], of_baseline=True)
        if self._is_call(node, "f"):
            if not level_in(name := f"f({t.to_text(node.args[0])})"):
                raise InputError(f"the l of {name} must be a whole number, as in f(2)")
            self.levels.add(name)
            self.outcomes.add(name)
            node = t.Var(name)
        if of_baseline and isinstance(node, t.Var):
            if node.name in self.outcomes:
                self.outcomes.add(f"{BASELINE}({node.name})")
            if node.name in (*self.outcomes, "H", "bonus", "delta"):
                return t.Var(f"{BASELINE}({node.name})")
        if of_baseline and isinstance(node, t.Call) and node.name not in self.calls:
            raise InputError(f"the recursive {node.name} cannot stand inside baseline(...)")
        return t.rebuild(node, lambda child: self.of_runs(child, of_baseline))

    def of_means(self, node: Any, inside: bool = False) -> Any:
        if not self._is_call(node, *MEANS):
            return t.rebuild(node, lambda child: self.of_means(child, inside))
        strangers = t.free_variables(node) - NAMES.keys() - self.outcomes
        if inside or any(not name.startswith(f"{BASELINE}(") for name in strangers):
            raise InputError("a mean cannot stand inside another, or use a sum's index")
        self.of_means(node.args[0], inside=True)
        return t.Var(self.means.setdefault(node.args[0], f"mean({t.to_text(node.args[0])})"))

    def _is_call(self, node: t.Node, *names: str) -> bool:
        return isinstance(node, t.Call) and node.name in self.calls.intersection(names)


def _paired(claim: Any) -> Any:
    """Two means become the mean of the difference, from which the seeds' shared luck drops out."""
    match claim:
        case t.Compare(left=t.Call(name, (left,)), right=t.Call(other, (right,))) if (
            name in MEANS and other in MEANS
        ):
            return t.compare(t.Call(name, (t.op("-", left, right),)), claim.relation, 0)
    return claim


def _outside(standard: dict[str, t.Var], parameters: Iterable[Any]) -> dict[str, t.Var]:
    return {name: each for name, each in standard.items() if name not in parameters}


def _reading(
    typed: t.Statement, standard: dict[str, t.Var], contenders: list[Contender], defaults: set[str]
) -> dict[str, str]:
    """The lines of `Result.reading`, with each quantity under its first name."""
    definitions = [
        (call, t.substitute(body, _outside(standard, t.free_variables(call))))
        for call, body in typed.written_definitions
        if call.name not in TIE_RULES
    ]
    shown = t.Statement(
        t.substitute(typed.written or typed.claim, standard),
        hypotheses=tuple(t.substitute(each, standard) for each in typed.written_hypotheses),
        written_definitions=tuple(definitions),
    )
    runs = f"at the last step of runs of {contenders[0]}"
    runs += "".join(f", and of the baseline {each} on the same seeds" for each in contenders[1:])
    runs += f", with the default {' and '.join(sorted(defaults))}" * bool(defaults)
    return restated(shown) | {"about": runs}


def _respelled(line: str) -> str:
    """The floor becomes ε, so that `floor(x)` can still round down."""
    line = _QUOTED_RULE.sub(r"\1", line)
    tokens = tokenize(line)
    for token, following in reversed(list(pairwise(tokens))):
        if token.text == "floor" and following.text != "(":
            line = f"{line[: token.start]}ε{line[token.stop :]}"
    return line


def _declarations(claim: str, lines: list[str], meanings: dict[str, str]) -> list[str]:
    """Lines that declare each name of ours that the user has used, and not declared or defined."""
    used: dict[str, None] = {}
    taken: set[str] = set()
    for number, tokens in enumerate(map(tokenize, [claim, *lines])):
        taken |= _introduced(tokens) if number else set()
        for token, following in pairwise(tokens):
            called = following.text in ("(", "[")
            if token.text in CALLS and called:
                used[f"{token.text}(x): real"] = None
            elif token.text in TIE_RULES:
                used[f"{token.text} := {TIE_RULES.index(token.text)}"] = None
            elif token.kind == "name" and token.text != "floor":
                used[token.text] = None
    names = [name for name in used if " " not in name and name not in taken]
    ours = [(name, meanings.get(spelled_out(name))) for name in names]
    return [line for line in used if " " in line and line.split("(")[0] not in taken] + [
        f"{name}: {'int' if meaning in COUNTS else 'real'}" for name, meaning in ours if meaning
    ]


def _introduced(tokens: Iterable[Token]) -> set[str]:
    """The names that a line declares with `:` or defines with `:=`."""
    texts = [token.text for token in tokens]
    end = next((place for place, text in enumerate(texts) if text in (":", ":=")), 0)
    heads = texts[:end]
    return set(heads[:1] if "(" in heads else heads)


def _require_about_runs(statement: t.Statement, meanings: dict[str, str]) -> None:
    nodes = [node for part in (statement.claim, *statement.hypotheses) for node in t.walk(part)]
    if statement.limit or any(isinstance(node, t.Order) for node in nodes):
        raise InputError("runs are finite, so they cannot test a limit; see `lzproofs growth`")
    if any(isinstance(node, t.ForAll) for node in nodes):
        raise InputError("a conjecture about runs cannot use `for`")
    strangers = [
        each.name for each in statement.variables if spelled_out(each.name) not in meanings
    ]
    for name in strangers + [each.name for each in statement.sequences if each.name not in CALLS]:
        raise InputError(f"{name} is no quantity of a run; give it a value, as in '{name} := 2'")
