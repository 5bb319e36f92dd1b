"""The family of runs that a conjecture ranges over: sampling, mutating and shrinking its cases.

Bounds that the `where` lines put on one quantity shape the draws. They only steer: every case is
still tested against every hypothesis.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from random import Random
from typing import Any

from lzproofs.agents.q_learning import TIE_RULES
from lzproofs.agents.setup import MAX_SETTING
from lzproofs.studies.run_conjectures import worlds
from lzproofs.studies.run_conjectures.quantities import COUNTS, SETTINGS
from lzproofs.studies.run_conjectures.reading import Conjecture
from lzproofs.verify import language as t
from lzproofs.verify.evaluation import Evaluator, Undefined, Unsettled
from lzproofs.verify.evaluation.digits import midpoint
from lzproofs.verify.kernel.balls.numbers import fraction

LONGEST = 10**6  # unless a conjecture names longer runs
MAX_STEPS = 10**9
EDGES = 40
USUAL_ENTRIES, MAX_ENTRIES = 3**6, 2**17  # of a transition table
DESIGN = ("order", "actions", "responses", "floor", "kind", "pays", "pattern")  # an environment
ALPHABETS = ("actions", "responses")
SIZES = ("order", *ALPHABETS)

# What each knob is usually given, simplest first. None leaves a setting to the agent.
USUAL: dict[str, list[Any]] = {
    "order": [0, 0, 1, 1, 1, 2, 2, 3],
    "actions": [2, 2, 2, 2, 3, 3, 4, 8, 16],
    "responses": [2, 2, 2, 2, 3, 3, 4, 8, 16],
    "floor": [0, 0, 0, *map(Fraction, ("1/2", "2/5", "1/3", "1/4", "1/10", "1/20", "1/100"))],
    "H": [None, None, None, 1, 2, 3, 4, 10, 100],
    "bonus": [None, None, None, 0, 0, 1, Fraction(1, 10), Fraction(1, 100), 10, 1000],
    "delta": [None],
    "ties": [0, 0, 1],
}
LEAST = {"T": 1, "order": 0, "actions": 1, "responses": 1, "H": 1}
MOST = {"T": MAX_STEPS, "order": 20, "floor": 1, "delta": 1, "ties": 1}
MOST |= dict.fromkeys(ALPHABETS, MAX_ENTRIES)


@dataclass(frozen=True)
class Case:
    """An environment, the agent's settings, and a run's length and seed."""

    T: int = 1
    order: int = 0
    actions: int = 2
    responses: int = 2
    floor: Any = 0
    H: Any = None
    bonus: Any = None
    delta: Any = None
    ties: int = 0
    kind: str = "lopsided"
    pays: str = "nothing"
    pattern: int = 0
    seed: int = 0

    @property
    def entries(self) -> int:
        return int((self.actions * self.responses) ** (self.order + 1))

    @property
    def design(self) -> tuple[Any, ...]:
        return tuple(getattr(self, knob) for knob in DESIGN)

    @property
    def specimen(self) -> worlds.Specimen:
        return worlds.specimen(*self.design)

    @property
    def settings(self) -> dict[str, str]:
        """Those that differ from the agent's defaults."""
        values = vars(self) | {"ties": TIE_RULES[self.ties] if self.ties else None}
        return {SETTINGS[knob]: str(values[knob]) for knob in SETTINGS if values[knob] is not None}


class Family:
    def __init__(self, conjecture: Conjecture, singletons: bool = False) -> None:
        """With `singletons`, an alphabet may have one symbol."""
        statement = conjecture.statement
        self.random = Random(0)
        self.bounds = {knob: _bounds(knob, statement.hypotheses) for knob in ("T", *USUAL)}
        for knob in ALPHABETS:
            low, high = self.bounds[knob]
            self.bounds[knob] = low if singletons or high < 2 else max(low, 2), high
        named = {knob: _named_values(knob, statement) for knob in self.bounds}
        self.choices = {knob: self._choices(knob, named[knob]) for knob in USUAL}
        has = {name for each in conjecture.contenders for name in each.agent.setting_names}
        for knob in SETTINGS:
            if SETTINGS[knob] not in has or knob in conjecture.defaults:
                self.choices[knob] = [getattr(Case, knob)]
        self.choices |= {"kind": list(worlds.RESPONSES), "pays": list(worlds.REWARDS)}
        low, high = self.bounds["T"]
        self.lengths = [int(T) for T in named["T"] if low <= T <= high]
        self.shortest = max(1, math.ceil(low))
        self.longest = int(min(high, max(LONGEST, 4 * low, *self.lengths)))
        # Tables are kept small, but have room for the least sizes allowed and for any named.
        least: dict[str, Any] = {knob: min(self.choices[knob], default=2) for knob in SIZES}
        asked = [least | {knob: value} for knob in SIZES for value in named[knob] if value > 0]
        needed = max(Case(**sizes).entries for sizes in (least, *asked))
        self.most_entries = min(MAX_ENTRIES, max(USUAL_ENTRIES, needed))

    def _choices(self, knob: str, named: list[Any]) -> list[Any]:
        low, high = self.bounds[knob]
        values = [*[1] * 4 * (knob in ALPHABETS), *USUAL[knob], *named, *named]
        if knob not in COUNTS and high < 10**6:
            values += [low + (high - low) * Fraction(part, 4) for part in (1, 2, 3)] * bool(named)
        return [value for value in values if value is None or low <= value <= high]

    @property
    def empty(self) -> bool:
        """Whether no case can be drawn."""
        return self.shortest > self.longest or not all(self.choices.values())

    def edges(self) -> Iterator[Case]:
        """Short runs with extreme values, where a claim tends to lose its meaning."""
        for extra in range(0 if self.empty else EDGES):
            yield replace(self.draw(), T=min(self.longest, self.shortest + extra % 4))

    def draw(self) -> Case:
        random = self.random
        knobs = {knob: random.choice(values) for knob, values in self.choices.items()}
        # Short runs are cheap, so most draws are short; varying a tight case lengthens it.
        T = self.shortest * (self.longest / self.shortest) ** (random.random() ** 1.5)
        if self.lengths and random.random() < 0.1:
            T = random.choice(self.lengths)
        return self._fitted(Case(round(T), **knobs, pattern=random.randrange(4), seed=self._seed()))

    def near(self, case: Case) -> Case:
        random = self.random
        knob = random.choice(["T", "T", "T", "T", "seed", "seed", "pattern", *self.choices])
        value: Any = self._seed()
        if knob == "T":
            value = round(case.T * random.choice([0.1, 0.5, 0.9, 1.1, 2, 3, 10])) + value % 3 - 1
        elif knob in self.choices:
            value = random.choice(self.choices[knob])
        return self._fitted(replace(case, **{knob: value}), keeping=knob)

    def simpler(self, case: Case) -> Iterator[Case]:
        """Cases that are simpler in one way, the boldest changes first."""
        for knob, values in self.choices.items():
            ranked = list(dict.fromkeys(values))
            if knob in COUNTS:
                ranked.sort()
            now = getattr(case, knob)
            for value in ranked[: ranked.index(now) if now in ranked else None][:3]:
                yield self._fitted(replace(case, **{knob: value}))
        for share in (0.01, 0.1, 0.5, 0.8, 0.95):
            yield self._fitted(replace(case, T=int(float(f"{case.T * share:.2g}"))))
        yield replace(case, seed=0)

    def _seed(self) -> int:
        return self.random.randrange(1000)

    def _fitted(self, case: Case, keeping: str = "") -> Case:
        """The nearest case that is small enough, with a floor that its responses can have."""
        knobs: dict[str, Any] = vars(case) | {"T": min(max(case.T, self.shortest), self.longest)}
        for knob in sorted(self.random.sample(SIZES, len(SIZES)), key=keeping.__eq__):
            for value in sorted(self.choices[knob], reverse=True):
                if Case(**knobs).entries > self.most_entries:
                    knobs[knob] = min(knobs[knob], value)
        if self.bounds["floor"][0] * knobs["responses"] > 1:
            knobs["responses"] = min(self.choices["responses"])
        knobs["floor"] = min(knobs["floor"], Fraction(1, knobs["responses"]))
        if knobs["responses"] == 1:
            knobs["floor"] = 1
        if not {knobs["kind"], knobs["pays"]} & {"random", "deterministic", "noisy"}:
            knobs["pattern"] = 0
        return Case(**knobs)


def _comparisons(knob: str, formula: t.Node) -> Iterator[tuple[str, Fraction]]:
    """A formula that compares the knob with a constant, as its relation and that constant."""
    if isinstance(formula, t.Compare):
        turned = t.MIRRORED[formula.relation], formula.right, formula.left
        for relation, left, right in ((formula.relation, formula.left, formula.right), turned):
            if left in (t.Var(knob), t.op("abs", t.Var(knob))) and not t.free_variables(right):
                with suppress(Undefined, Unsettled):
                    yield relation, fraction(midpoint(Evaluator().value(right, {})))


def _bounds(knob: str, hypotheses: tuple[t.Formula, ...]) -> tuple[Any, Any]:
    low: Any = LEAST.get(knob, 0)
    high: Any = MOST.get(knob, MAX_SETTING)
    for hypothesis in hypotheses:
        for relation, value in _comparisons(knob, hypothesis):
            above = below = value
            if knob in COUNTS:
                above = Fraction(math.floor(value) + 1 if relation == ">" else math.ceil(value))
                below = Fraction(math.ceil(value) - 1 if relation == "<" else math.floor(value))
            low = max(low, above) if relation in (">", ">=", "==") else low
            high = min(high, below) if relation in ("<", "<=", "==") else high
    return low, high


def _named_values(knob: str, statement: t.Statement) -> list[Any]:
    """The values that the statement compares the knob with, and their neighbours."""
    values: list[Any] = []
    for formula in (statement.claim, *statement.hypotheses):
        for node in t.walk(formula):
            for _, value in _comparisons(knob, node):
                if knob in COUNTS:
                    values += [round(value) + step for step in (0, 1, -1)]
                else:
                    short = value.limit_denominator(10**18)  # as an irrational one is not
                    values += [short * Fraction(share, 100) for share in (100, 101, 99, 200, 50)]
    return [value for value in dict.fromkeys(values) if value <= MOST.get(knob, MAX_SETTING)]
