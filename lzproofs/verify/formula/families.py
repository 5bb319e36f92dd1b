"""Families of sequences with finitely many coefficients, which the scalar search can choose.

A family has one simple shape, or follows a hypothesis's recurrence. Some of its entries, such as
p(1) and p(2), may be variables of their own. So a point gives whole sequences, at every index.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, cast

from lzproofs.verify.evaluation import Evaluator, Point, Undefined, Unsettled
from lzproofs.verify.formula import wording
from lzproofs.verify.formula.clock import Clock
from lzproofs.verify.formula.obligations import Obligations
from lzproofs.verify.formula.recurrences import Recurrence, recurrences
from lzproofs.verify.formula.summable import closed_tail
from lzproofs.verify.formula.wellposed import is_met
from lzproofs.verify.formula.writing_out import indices_of, instances, written_out
from lzproofs.verify.kernel import functions
from lzproofs.verify.kernel.balls.computer import UNCOVERED
from lzproofs.verify.kernel.functions import ZERO
from lzproofs.verify.kernel.terms import Lambda
from lzproofs.verify.language import Statement, to_text
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.conventions import has_unknown_series
from lzproofs.verify.provers import prove
from lzproofs.verify.provers.derivation.conclusions import Witness
from lzproofs.verify.refuters import Finding
from lzproofs.verify.refuters.space import as_trees
from lzproofs.verify.result import Result


class Shape(NamedTuple):
    """A sequence, as a formula in one index and two coefficients."""

    formula: Callable[[t.Expr, t.Expr, t.Expr], t.Expr]
    last_index: bool = False  # otherwise several indices count as their sum
    whole_slope: bool = False
    falling: bool = False  # whether the second coefficient is a ratio between 0 and 1


SHAPES = [
    Shape(lambda n, c, d: c),
    Shape(lambda n, c, d: c + d * n, last_index=True, whole_slope=True),
    Shape(lambda n, c, d: t.If(t.compare(n, "==", 1), c, d)),
    Shape(lambda n, c, d: c * d ** t.op("max", n, 0)),
    Shape(lambda n, c, d: t.If(t.compare(n, "<=", 0), c, d)),
]
REAL_SHAPES = [Shape(lambda n, c, d: d + c / (1 + t.op("abs", n)))]
SUMMABLE_SHAPES = [  # for a hypothesis on a series
    Shape(
        lambda n, c, d: t.If(t.compare(n, "==", 1), c, t.If(t.compare(n, "==", 2), d, ZERO)), True
    ),
    Shape(lambda n, c, d: c * d ** t.op("max", n, 0), True, falling=True),
]
INDICES = (0, 1, 2, 3, 7, -1)  # at which a quantified hypothesis steers the search
MARGIN, MAX_EVALUATED = 3, 100  # indices beside the entries, and in all


def families(
    statement: Statement, clock: Clock, entries: Sequence[t.Call] = ()
) -> Iterator["Family"]:
    whole = any(sequence.integer for sequence in statement.sequences)
    usual = SHAPES + REAL_SHAPES * (not whole)
    for shape in SUMMABLE_SHAPES if _on_series(statement) else usual:
        yield Family(statement, shape, {}, entries)
    if solved := recurrences(statement, clock.part(0.1)):
        yield Family(statement, SHAPES[0], solved, entries)


def _on_series(statement: Statement) -> list[t.Formula]:
    """The hypotheses that admit only the sequences for which they are defined."""
    names = [each.name for each in statement.sequences]
    return [each for each in statement.hypotheses if has_unknown_series(each, names)]


class Family:
    """The statement, with its sequences written in terms of further variables."""

    def __init__(
        self,
        statement: Statement,
        shape: Shape,
        solved: dict[str, Recurrence],
        entries: Sequence[t.Call],
    ) -> None:
        self.original, self.shape, self.solved = statement, shape, solved
        self.lengths: Point = {}  # the variables that were fixed before the family was made
        self.coefficients = {
            each.name: [
                t.Variable(f"{each.name}’1", each.integer),
                t.Variable(f"{each.name}’2", each.integer or shape.whole_slope),
            ]
            for each in statement.sequences
        }
        self.entries = {
            call: t.Variable(to_text(call), f"{call.name}()" in statement.integers)
            for call in entries
            if call.name not in solved
        }
        added = [variable for pair in self.coefficients.values() for variable in pair]
        met = [each.hypothesis for each in solved.values()]
        self._hypotheses = [each for each in statement.hypotheses if each not in met]
        ratios = [t.Var(pair[1].name) for pair in self.coefficients.values() if shape.falling]
        self._ranges = [t.compare(d, *end) for d in ratios for end in ((">", 0), ("<", 1))]
        self._hypotheses += self._ranges
        self._reals = {each.name for each in statement.variables if not each.integer}
        definitions = (*statement.definitions, *(each.definition for each in solved.values()))
        self.statement = replace(
            statement,
            claim=self._filled(written_out(statement.claim)),
            variables=(*statement.variables, *added, *self.entries.values()),
            hypotheses=tuple(map(self._filled, self._hypotheses)),
            definitions=tuple(replace(d, body=self._filled(d.body)) for d in definitions),
            sequences=(),
            hints=(),
        )

    def _filled(self, node: t.N) -> t.N:
        if self.shape in SUMMABLE_SHAPES and (summed := self._summed(node)):
            return cast(t.N, summed)
        result: t.Node = t.rebuild(node, self._filled)
        if isinstance(node, t.Call) and node.name in self.coefficients:
            result = self._value(cast(t.Call, result))
            whole = t.free_variables(node) - self._reals | self.original.integers
            for index in (arg for arg in node.args if not t.is_integer(arg, whole)):
                test = self._filled(t.compare(t.op("floor", index), "==", index))
                result = t.If(test, result, t.UNDEFINED)
        return cast(t.N, result)

    def _summed(self, node: t.Node) -> t.Expr | None:
        """A series, as its terms among the entries plus a tail of the simple shape."""
        match node:
            case t.Big("sum", _, _, t.Num(low), t.INFINITY) if low.denominator == 1:
                start = max(int(low), *indices_of(list(self.entries)), 0) + MARGIN
                head = self._filled(written_out(replace(node, high=t.expression(start - 1))))
                return head + closed_tail(node, start, self._spelt_out, self._ranges)
        return None

    def _spelt_out(self, node: t.Expr) -> t.Expr:
        return t.rebuild(node, self._filled) if isinstance(node, t.Big) else self._filled(node)

    def _value(self, call: t.Call) -> t.Expr:
        first, second = (t.Var(each.name) for each in self.coefficients[call.name])
        if recurrence := self.solved.get(call.name):
            return first if call.args == (recurrence.start,) else call
        if call in self.entries:
            return t.Var(self.entries[call].name)
        index = call.args[-1] if self.shape.last_index else sum(call.args[1:], call.args[0])
        value = self.shape.formula(index, first, second)
        own = [entry for entry in self.entries if entry.name == call.name]
        for entry in sorted(own, key=lambda each: indices_of([each]), reverse=True):
            pairs = zip(call.args, entry.args, strict=True)
            here = t.all_of(t.compare(arg, "==", place) for arg, place in pairs)
            value = t.If(here, t.Var(self.entries[entry].name), value)
        return written_out(value)

    def sampled(self) -> Statement:
        """With each quantified hypothesis replaced by its instances at a few indices."""
        own = indices_of(list(self.entries))
        beside = (index + step for step in (1, -1, -2) for index in own)
        indices = list(dict.fromkeys((*own, *beside, *INDICES)))
        found = (self._filled(each) for h in self._hypotheses for each in instances(h, indices))
        return replace(self.statement, hypotheses=tuple(dict.fromkeys(found)))

    def admits(self, finding: Finding, clock: Clock) -> bool:
        """Whether the quantified hypotheses are proved there, for every index."""
        values = as_trees(finding.point)
        definitions = tuple(
            replace(d, body=t.substitute(d.body, values)) for d in self.statement.definitions
        )
        for each in _on_series(self.original) if finding.undefined else ():
            needs = Obligations(self.statement).of(self._filled(each))
            there = Statement(t.TRUE, definitions=definitions)
            if not all(is_met(need.at(values), there, 1, clock.part(0.05)) for need in needs):
                return False
        for each in self.statement.hypotheses:
            if isinstance(each, t.ForAll):
                closed = written_out(t.substitute(each, values))
                goal = Statement(closed.body, closed.variables, definitions=definitions)
                needs = [] if finding.undefined else Obligations(goal).of(goal.claim)
                if not all(is_met(need, goal, 1, clock.part(0.05)) for need in needs):
                    return False
                if not self._holds_everywhere(goal, clock.part(0.05)):
                    return False
        return True

    def _holds_everywhere(self, goal: Statement, clock: Clock) -> bool:
        """Among the entries it is evaluated, so that the provers meet only the simple shape."""
        own, goals = indices_of(list(self.entries)) or [0], [goal]
        first, last = min(own) - MARGIN, max(own) + MARGIN
        by_index = [each.integer for each in goal.variables] == [True]
        if self.entries and by_index and last - first < MAX_EVALUATED:
            name, evaluator = goal.variables[0].name, Evaluator(goal.definitions, clock.deadline)
            with suppress(Undefined, Unsettled):
                if not all(evaluator.holds(goal.claim, {name: k}) for k in range(first, last + 1)):
                    return False
                ends = t.compare(t.Var(name), "<", first), t.compare(t.Var(name), ">", last)
                goals = [replace(goal, hypotheses=(end,)) for end in ends]
        return all(prove(each, seconds=clock.left, effort=1).proof for each in goals)

    def _formulas(self) -> Iterator[tuple[t.Call, t.Expr]]:
        """Each sequence's general term, and its value."""
        for sequence in self.original.sequences:
            indices = [
                t.Var(name) for name in ("n", *(f"n{k + 1}" for k in range(1, sequence.arity)))
            ]
            call = t.Call(sequence.name, tuple(indices))
            recurrence = self.solved.get(sequence.name)
            yield call, self._filled(recurrence.at(indices[0])) if recurrence else self._value(call)

    def witness(self, point: Point) -> Witness:
        values, sequences = as_trees({**self.lengths, **point}), []
        for call, formula in self._formulas():
            indices = tuple(to_text(each) for each in call.args)
            filled = t.substitute(formula, {n: x for n, x in values.items() if n not in indices})
            body = t.If(t.all_of(map(functions.whole, call.args)), filled, t.UNDEFINED)
            sequences.append(Lambda(call.name, indices, body))
        return Witness(values, tuple(sequences))

    def written_up(self, finding: Finding) -> Result:
        values = as_trees(finding.point)
        point = wording.written(finding.point, self.original)
        for call, formula in self._formulas():
            filled = t.substitute(formula, {n: x for n, x in values.items() if n not in point})
            point[to_text(call)] = to_text(filled)
        result = replace(wording.found(self.statement, finding), counterexample=point)
        result = wording.at_witness(result, self.witness(finding.point))
        return replace(result, reason=result.reason.replace(UNCOVERED, self._uncovered()))

    def _uncovered(self) -> str:
        """Why a value may be missing: an index that isn't whole is written as a missing case."""
        written = (self.original.claim, *self.original.hypotheses)
        if self.original.definitions or t.UNDEFINED in t.walk(t.And(written)):
            return f"{UNCOVERED}, or the index of a sequence is not an integer"
        return "the index of a sequence is not an integer"
