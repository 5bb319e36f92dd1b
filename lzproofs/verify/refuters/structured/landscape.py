"""A statement at fixed sizes, as a function from many points to how nearly each one refutes it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from lzproofs.verify.kernel.verdicts import Meaning
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.statement import Sort
from lzproofs.verify.refuters.structured import floats
from lzproofs.verify.refuters.structured.constraints import (
    Constraint,
    constraints,
    distances,
    summands,
)
from lzproofs.verify.refuters.structured.floats import Floats
from lzproofs.verify.refuters.structured.projecting import Projection
from lzproofs.verify.refuters.structured.quantifiers import is_finite
from lzproofs.verify.refuters.structured.tape import Program, Tensor
from lzproofs.verify.refuters.structured.tracing import Tracer

MAX_TARGETS, MAX_CONSTRAINTS = 12, 4
TIE = 1e4  # times the tolerance
FAR = 1e6  # the score of a point outside the hypotheses is at least this
# Estimates, and not a clock, share out the time, so that a search can be repeated.
CALL_SECONDS, ENTRY_SECONDS, TRACING_SECONDS = 5e-6, 3e-9, 6e-5


@dataclass(frozen=True)
class Scores:
    """The margins of the hypotheses and of the claim, and a row for each thing to be minimised."""

    hypotheses: Floats
    claim: Floats
    admitted: Any
    targets: Floats

    def meets(self, obligation: str) -> np.ndarray:
        if obligation == "undefined":
            return self.admitted & np.isnan(self.hypotheses + self.claim)
        return (self.hypotheses > 0) & (obligation == "inhabited" or self.claim < 0)


class Landscape:
    def __init__(
        self, meant: Meaning, sorts: Mapping[str, Sort], sizes: dict[str, int], deadline: float
    ) -> None:
        self.sizes, self.tracer = sizes, (tracer := Tracer(meant, sorts, sizes, deadline))
        self.reach = 2 * max([4, *sizes.values()])  # of a claim about all indices
        tape, tracer.window = tracer.tape, (1, self.reach)
        claim, margins = tracer.of(meant.claim, tracer.names), {}
        for each in sorted(meant.hypotheses, key=_turn):
            indices = [i for terms in tracer.rows.values() for index in terms for i in index]
            tracer.window = min(indices, default=1), max(indices, default=1)
            margins[each] = tracer.of(each, tracer.names)
        hypotheses = [
            margins[each] for each in meant.hypotheses if (margins[each].number or 0) != 1
        ]
        integers = [each.name for each in meant.variables if each.integer]
        integers += [each.name for each in meant.sequences if each.integer]
        # The rows of each variable, with a sequence's terms along the first axis.
        self.blocks = {k: np.array([x[i] for i in sorted(x)]) for k, x in tracer.rows.items()}
        self.project = Projection(tracer, hypotheses, integers, distances(claim))
        targets = list(dict.fromkeys(self._targets(claim)))[:MAX_TARGETS] or [claim]
        self.targets, self._split = len(targets), 1 + len(targets)
        self._program = Program(claim, *targets, tape.constant(1), *hypotheses)
        moves = self.project.all_moves
        self.tracing_seconds = TRACING_SECONDS * len(tape.tensors)
        self.calls = self._program.calls + sum(8 + each.program.calls for each in moves)
        self.entries = self._program.entries + 12 * tracer.count
        self.entries += sum(each.program.entries * each.repeats for each in moves)

    def seconds(self, points: int) -> float:
        return CALL_SECONDS * (100 + self.calls) + ENTRY_SECONDS * self.entries * points

    def _targets(self, claim: Tensor) -> Iterator[Tensor]:
        """Each comparison's gap, as a fraction of both sides and of each of their summands.

        Against a large summand, the gap is least where the small ones vanish and nothing fails.
        """
        tape = self.tracer.tape
        parts = list(constraints(tape, claim, False))
        if len(parts) > MAX_CONSTRAINTS:
            return
        for each in parts:
            both = tape.apply("+", self.tracer.size(each.small), self.tracer.size(each.large))
            terms = [*summands(each.small), *summands(each.large)]
            for unit in [both, *(x for x in terms if len(terms) > 2 and x.number != 0)]:
                inputs = (each.active, each.small, each.large, both, unit)
                target = tape.jointly(f"target {each.relation}", partial(_gap, each), inputs, ())
                for axis in target.axes:
                    target = tape.reduce("all", target, axis)
                yield target

    def __call__(self, points: Floats) -> Scores:
        found = np.empty((len(outputs := self._program(points)), points.shape[1]))
        for row, output in zip(found, outputs, strict=True):
            row[:] = output
        hypotheses, targets = found[self._split :], found[1 : self._split]
        least = hypotheses.min(0)
        outside = FAR * (1 - np.minimum(hypotheses, 0).sum(0))
        targets = np.where(least > 0, np.minimum(targets, FAR) + 0 * found[0], outside)
        admitted = ~(hypotheses < 0).any(0)
        return Scores(least, found[0], admitted, np.where(np.isnan(targets), np.inf, targets))


def _gap(
    each: Constraint, active: Floats, small: Floats, large: Floats, size: Floats, unit: Floats
) -> Floats:
    """A tie counts as far from failing: there are many, and most lead nowhere."""
    gap, noise = large - small, floats.noise(size)
    relative = (-np.abs(gap) if each.relation == "==" else gap) / (np.abs(unit) + noise)
    return np.where(active > 0, np.where(np.abs(gap) > TIE * noise, relative, 1), FAR / 2 - active)


def _turn(hypothesis: t.Formula) -> tuple[bool, bool]:
    """A hypothesis about all terms is traced once it is known which of them the others use."""
    if is_finite(hypothesis):
        return False, False
    return True, len({each for each in t.walk(hypothesis) if isinstance(each, t.Call)}) < 2
