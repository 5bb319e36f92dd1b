"""Simple changes that make a refuted typed claim true. Each is written out, and decided afresh."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import count
from math import ceil, floor, log2
from typing import cast

from lzproofs.errors import InputError
from lzproofs.verify.formula.certifying import certified
from lzproofs.verify.formula.clock import Clock
from lzproofs.verify.formula.repairs import OTHER_RELATIONS, SYMBOLS
from lzproofs.verify.formula.typed.deciding import decide_typed
from lzproofs.verify.language import Statement, parse
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.typed import forms
from lzproofs.verify.language.typed.showing import typed_text
from lzproofs.verify.language.typed.subjects import rows
from lzproofs.verify.refuters.structured.search import last_failure
from lzproofs.verify.refuters.structured.thresholds import Threshold, still_fails, threshold
from lzproofs.verify.result import Repair, Verdict

PROPOSING, SEARCHING, CHECKING = 0.6, 0.15, 1.0  # seconds: for all, one constant, and one change
GRIDS, TIGHT = (1, 2, 3, 4), 0.02
SMALL = 3  # If the worst case is larger, a yet larger one may be worse.
LADDER = (Fraction(2), Fraction(4))


@dataclass(frozen=True)
class _Change:
    text: str
    claim: t.Formula
    hypothesis: str = ""
    sharp: bool = False  # The search pointed to just this change, so it is offered even unproved.


def typed_repairs(statement: Statement, where: tuple[str, ...], clock: Clock) -> tuple[Repair, ...]:
    """The first change that holds, if any does. `where` has the statement's own lines."""
    repairer, budget = _Repairer(statement, where, clock), clock.part(0.5, PROPOSING)
    for propose in (repairer.conditions, repairer.relations, repairer.constants, repairer.sizes):
        for change in propose():
            if repair := repairer.checked(change):
                return (repair,)
            if not budget.left:
                return ()
    return ()


class _Repairer:
    def __init__(self, statement: Statement, where: tuple[str, ...], clock: Clock) -> None:
        self.statement, self.where, self.clock = statement, where, clock
        self.claim, self.hit = statement.written or statement.claim, last_failure(statement)

    def checked(self, change: _Change) -> Repair | None:
        text, where = typed_text(change.claim), (*self.where, *filter(None, [change.hypothesis]))
        with suppress(InputError):
            changed = parse(text, where)
            if not (self.hit and still_fails(changed, self.hit)):
                result = decide_typed(
                    changed, self.clock.part(0.3, CHECKING), lambda _: None, change.sharp
                )
                if result.verdict == Verdict.PROVED and certified(changed, result, 0).certificate:
                    return Repair(change.text, Verdict.PROVED, text, where)
                if result.evidence and change.sharp:
                    return Repair(change.text, Verdict.SUPPORTED, text, where)
        return None

    def relations(self) -> Iterator[_Change]:
        for part in _comparisons(self.claim):
            for relation in OTHER_RELATIONS.get(part.relation, ()):
                changed = _with(self.claim, part, replace(part, relation=relation))
                yield _Change(f"holds with {SYMBOLS[relation]}{self._place(part)}", changed)

    def conditions(self) -> Iterator[_Change]:
        """The predicates whose rows say that they are `often_forgotten`."""
        variables = {each.name for each in self.statement.variables}
        for row in (name for name, each in rows("forms").items() if each.get("often_forgotten")):
            for name, sort in self.statement.sorts:
                if name in variables and len(sort.shape) == len(forms.read(row).shapes[0]):
                    yield self._assuming(f"{forms.written(row)[0]}({name})")

    def sizes(self) -> Iterator[_Change]:
        """That a size is not 1, or that an array has no negative entry."""
        if self.hit:
            landscape = self.hit.climber.landscape
            yield from (self._assuming(f"{x} >= 2") for x, k in landscape.sizes.items() if k == 1)
            for name in (each.name for each in self.statement.variables):
                if name in landscape.blocks and self.hit.points[landscape.blocks[name]].min() < 0:
                    yield self._assuming(f"{name} >= 0")

    def _assuming(self, hypothesis: str) -> _Change:
        return _Change(f"holds if {hypothesis.replace('>=', '≥')}", self.claim, hypothesis)

    def constants(self) -> Iterator[_Change]:
        """A coefficient that is wrong, or a factor that is missing."""
        for part in (x for x in _comparisons(self.claim) if x.relation in SYMBOLS):

            def scaled(factor: t.Expr, part: t.Compare = part) -> t.Formula:
                return _with(self.claim, part, replace(part, right=factor * part.right))

            if not self.hit:
                for factor in (x if part.relation[0] == "<" else 1 / x for x in LADDER):
                    yield self._scaled(part, scaled, factor, False)
                continue
            numbers = [*_coefficients(part.left), *_coefficients(part.right)]
            if old := max((x for x in numbers if numbers.count(x) == 1), key=_height, default=None):

                def swapped(new: t.Expr, part: t.Compare = part, old: t.Num = old) -> t.Formula:
                    return _with(self.claim, part, _swapped(part, old, new))

                for value, sharp in self._best(swapped, old.value):
                    text = f"holds with {typed_text(t.Num(value))} in place of {typed_text(old)}"
                    yield _Change(text, swapped(t.Num(value)), sharp=sharp)
            for value, sharp in self._best(scaled, Fraction(1)):
                yield self._scaled(part, scaled, value, sharp)

    def _scaled(self, part: t.Compare, scaled: Callable, factor: Fraction, sharp: bool) -> _Change:
        text = f"holds with the right side{self._place(part, 'of')} multiplied by"
        return _Change(f"{text} {typed_text(t.Num(factor))}", scaled(t.Num(factor)), "", sharp)

    def _place(self, part: t.Compare, word: str = "in") -> str:
        return f" {word} {typed_text(part)}" * (len(_comparisons(self.claim)) > 1)

    def _best(self, claim: Callable, now: Fraction) -> Iterator[tuple[Fraction, bool]]:
        """A number at the threshold or past it, and whether it is sharp."""
        assert self.hit
        text = " ".join([typed_text(self.claim), *self.where])
        name = next(x for k in count() if (x := f"c{k}") not in text)
        with suppress(InputError):
            general = parse(typed_text(claim(t.Var(name))), (f"{name}: real", *self.where))
            end = self.clock.part(0.1, SEARCHING).deadline
            if found := threshold(general, name, float(now), self.hit, end):
                yield _rounded(found, now)


def _rounded(found: Threshold, now: Fraction) -> tuple[Fraction, bool]:
    """A simple fraction at the threshold, or else the next power of 2, which is only a guess."""
    safer = ceil if found.value > now else floor
    edge = found.value * (1 - 1e-4 if found.value > now else 1 + 1e-4)
    for value in (Fraction(safer(edge * k), k) for k in GRIDS):
        if abs(value / edge - 1) < TIGHT:
            return value, found.size <= SMALL and value.denominator <= 2
    return Fraction(2) ** safer(log2(edge)), False


def _comparisons(formula: t.Formula) -> list[t.Compare]:
    match formula:
        case t.And(parts):
            return [each for part in parts for each in _comparisons(part)]
        case t.Implies(_, body) | t.ForAll(_, body):
            return _comparisons(body)
    return [formula] if isinstance(formula, t.Compare) else []


def _with(formula: t.N, old: t.Formula, new: t.Formula) -> t.N:
    if formula == old or isinstance(formula, t.Expr):
        return cast(t.N, new if formula == old else formula)
    return t.rebuild(formula, lambda part: _with(part, old, new))


def _coefficients(term: t.Expr, multiplies: bool = False) -> list[t.Num]:
    """The factors and divisors of its summands that are positive numbers other than 1."""
    if isinstance(term, t.Op) and term.name in ("+", "-", "*", "/", "neg"):
        return [x for each in term.args for x in _coefficients(each, term.name in "*/")]
    return [term] if multiplies and isinstance(term, t.Num) and 0 < term.value != 1 else []


def _swapped(node: t.N, old: t.Num, new: t.Expr) -> t.N:
    if isinstance(node, t.Op) and node.name in "*/" and old in node.args:
        return cast(t.N, t.Op(node.name, tuple(new if each == old else each for each in node.args)))
    if isinstance(node, t.Compare) or (isinstance(node, t.Op) and old in _coefficients(node)):
        return cast(t.N, t.rebuild(node, lambda part: _swapped(part, old, new)))
    return node


def _height(number: t.Num) -> int:
    return number.value.numerator * number.value.denominator
