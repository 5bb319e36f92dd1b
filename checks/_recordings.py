"""The sequences of `_parsing`, recorded from the real parser and agent, and formulas on them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import cycle, islice
from typing import Any

from lzproofs.agents import inspection, parts
from lzproofs.agents.player import Player
from lzproofs.theory.learning import confidence_log
from lzproofs.theory.tailed_stream import tailed_stream
from lzproofs.theory.tree import Context, Step, Tree
from lzproofs.verify import Check, Exhaustive, Formula, Outcome, exactly, grid
from lzproofs.verify.language import Definition, to_text
from lzproofs.verify.language import tree as t
from lzproofs.verify.refuters.structured.quantifiers import within
from lzproofs.verify.theories.computing import TypedComputer

from ._u_bound import rounded_down

ALPHABETS = [(2, 2), (2, 3), (3, 2)]
SOURCES = ["parser, one symbol", "parser, tails", "agent"]
HORIZON, SCALE, DELTA = 2, 1 / 32, 0.5  # The bonus is so small that V̂ soon falls below H.


@dataclass(frozen=True)
class Recording:
    """Each sequence is listed from t = 1, and keeps its nearest term outside that range."""

    numbers: Mapping[str, int | Fraction]
    sequences: Mapping[str, Sequence[int | Fraction]]

    def meets(self, formulas: Iterable[t.Formula]) -> Iterator[Outcome]:
        """A `for` that has no end is followed from 0 to T."""
        tables = (Definition(name, ("t",), _lookup(x), 0) for name, x in self.sequences.items())
        computer, steps = TypedComputer(tables), int(self.numbers["T"])
        for each in formulas:
            finite = within(each, 0, steps) if isinstance(each, t.ForAll) else each
            holds = computer.at(self.numbers, computer.function(finite))
            yield exactly(holds, formula=to_text(each))


def _lookup(terms: Sequence[int | Fraction], first: int = 1) -> t.Expr:
    if not (half := len(terms) // 2):
        return t.expression(terms[0])
    early = t.compare(t.Var("t"), "<", first + half)
    return t.If(early, _lookup(terms[:half], first), _lookup(terms[half:], first + half))


class _Recorder:
    def __init__(self, actions: int, responses: int) -> None:
        self.actions, self.responses = actions, responses
        self.terms: dict[str, list[Any]] = defaultdict(list, x=[1])  # x(1) responds to no step.

    def add(self, **terms: Any) -> None:
        for name, term in terms.items():
            self.terms[name].append(term)

    def step(self, context: Context, step: Step, counts: Sequence[int], finished: int) -> None:
        code = 0
        for action, response in context:
            code = (code * self.actions + action) * self.responses + response + 1
        self.add(a=step[0] + 1, x=step[1] + 1, c=code, d=len(context), u=finished + 1)
        self.add(N=sum(counts), m=counts[step[0]])

    def recording(self, steps: int, **numbers: int | Fraction) -> Recording:
        return Recording({"A": self.actions, "X": self.responses, "T": steps} | numbers, self.terms)


def _of_the_parser(stream: Sequence[Step], actions: int, responses: int) -> Recording:
    recorder = _Recorder(actions, responses)
    for past, step in enumerate(stream):
        tree = Tree.parse(stream[:past])
        context = tuple(stream[tree.counts.total() : past])
        counts = [tree.counts[context, action] for action in range(actions)]
        recorder.step(context, step, counts, tree.phrases)
    return recorder.recording(len(stream))


def _of_the_agent(steps: int, actions: int, responses: int) -> Recording:
    """In fractions, until a phrase ends at that step or later, so that each step has its update."""
    sizes: dict[str, Any] = {"actions": actions, "responses": responses, "steps": steps}
    player = Player("lz-q", **sizes, exact=True, horizon=HORIZON, span=SCALE, delta=DELTA)
    recorder, memory = _Recorder(actions, responses), player.memory
    phrase: list[tuple[Context, int, inspection.Values]] = []
    for response in cycle([0] * 4 + [*range(responses)]):
        context, before = inspection.current_context(memory), inspection.values(memory)
        finished, action = sum(inspection.values(memory, ()).visits), player.act()
        player.learn(response, reward := Fraction(action, 2 * actions))
        recorder.step(context, (action, response), before.visits, finished)
        bonus = parts.bonus(before.visits[action] + 1, memory.rule[0])
        recorder.add(r=reward, bonus=Fraction(bonus))
        phrase.append((context, action, before))
        if inspection.current_context(memory):
            continue
        for context, action, before in phrase:
            after = inspection.values(memory, context)
            recorder.add(dQ=after.q[action] - before.q[action])
            recorder.add(dQhat=after.q_hat[action] - before.q_hat[action])
        phrase.clear()
        if player.t >= steps:
            break
    iota = rounded_down(confidence_log(steps, DELTA))  # The agent's bonus is a double.
    return recorder.recording(player.t, H=HORIZON, S=Fraction(SCALE), iota=iota)


@cache
def recorded(source: str, alphabets: tuple[int, int], steps: int) -> Recording:
    if source == "agent":
        return _of_the_agent(steps, *alphabets)
    last = alphabets[0] - 1, alphabets[1] - 1
    stream = tailed_stream(*alphabets) if source == "parser, tails" else cycle([last])
    return _of_the_parser([*islice(stream, steps)], *alphabets)


def on_recordings(
    formulas: Sequence[t.Formula], thorough: bool, sources: Sequence[str] = SOURCES, steps: int = 24
) -> Exhaustive:
    """The very formulas, computed on real runs."""
    steps *= 3 if thorough else 1

    def met(source: str, alphabets: tuple[int, int]) -> Iterator[Outcome]:
        return recorded(source, alphabets, steps).meets(formulas)

    runs = f"{steps} steps with alphabets of 2 and 3, from: {'; '.join(sources)}"
    cases = grid(source=sources, alphabets=ALPHABETS)
    return Exhaustive(met, cases, range=runs, label="real runs")


def proved_and_run(theorem: Formula, thorough: bool) -> list[Check]:
    """The theorem, and its claim on real runs at each value of its further variables."""
    statement = theorem.statement
    further = tuple(each for each in statement.variables if each.name not in ("A", "X", "T"))
    names = {each.name for each in further}
    ranges = t.all_of(each for each in statement.hypotheses if t.free_variables(each) & names)
    everywhere = t.ForAll(further, t.Implies(ranges, statement.claim))
    return [theorem, on_recordings([everywhere], thorough)]
