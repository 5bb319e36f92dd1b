"""Moving arbitrary points to ones that meet the hypotheses, as far as a few steps can.

A hypothesis about one variable, such as its type, is always enforced. One that relates variables
can be met by changing any of them, and each point has a row that says which.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from lzproofs.verify.refuters.structured.constraints import (
    Constraint,
    constraints,
    entrywise,
    rows_read,
    spread,
)
from lzproofs.verify.refuters.structured.floats import Floats
from lzproofs.verify.refuters.structured.moves import Move, Moves
from lzproofs.verify.refuters.structured.tape import Program, Tensor
from lzproofs.verify.refuters.structured.tracing import Tracer

LARGEST, EDGE = 1e6, 1e-4  # of an unknown, and its least distance from an open end


@dataclass(frozen=True)
class _Relation:
    row: int  # which of the options a point takes, as a fraction of 1
    options: list[list[Move]]
    passes: int


def _copy(source: np.ndarray, target: np.ndarray, points: Floats) -> None:
    points[target] = points[source]


def _radius(fraction: Floats) -> Floats:
    return np.select([fraction < 0.15, fraction < 0.45], [0, 10 ** (10 * fraction - 3.5)], LARGEST)


class Projection:
    def __init__(
        self, tracer: Tracer, hypotheses: list[Tensor], integers: list[str], distances: list[Tensor]
    ) -> None:
        """Some points also keep one of the `distances` within a radius, which is often 0."""
        tape, self.values = tracer.tape, tracer.count  # The rows after these only steer.
        self.slack, *choices = tracer.new_rows((1 + len(distances) + len(hypotheses),)).tolist()
        self.radii = tracer.new_rows((len(distances),))
        self.owners, times = np.full(tracer.count, len(tracer.rows)), np.zeros(tracer.count)
        for owner, terms in enumerate(tracer.rows.values()):
            for index, rows in terms.items():
                self.owners[rows], times[rows] = owner, sum(index)
        whole = [k for k, name in enumerate(tracer.rows) if name in integers]
        self.whole = np.flatnonzero(np.isin(self.owners, whole))
        self.low, self.high = (np.full((tracer.count, 1), x) for x in (-LARGEST, LARGEST))
        self.low[self.slack :], self.high[self.slack :] = 0, 0.999
        self.moves = Moves(tape, tape.read(tape.constant(self.slack)), self.owners, times)
        self._own: list[Move] = []
        self._relations: list[_Relation] = []
        related = []
        for row, distance in zip(self.radii, distances, strict=True):
            radius = tape.jointly("radius row", _radius, (tape.read(tape.constant(row)),), ())
            bound = Constraint(tape.apply("abs", distance), "<=", radius, tape.constant(1))
            related.append(list(entrywise(tape, bound)))
        for margin in hypotheses:
            parts = (y for x in constraints(tape, margin, True) for y in entrywise(tape, x))
            related.append([each for each in parts if not self._is_own(each)])
        for row, several in zip(choices, related, strict=True):
            ways = [self.moves.of(each) for each in several]
            owners = dict.fromkeys(x for each in ways for x in each if x < len(tracer.rows))
            options = [[each[owner] for each in ways if owner in each] for owner in owners]
            if options:
                twice = any(each.active.known is None for each in several)
                self._relations.append(_Relation(row, options, 1 + twice))

    def _is_own(self, each: Constraint) -> bool:
        """If it is about one variable, it is noted."""
        sides = each.small, each.large
        owners = set(self.owners[rows_read(*sides, each.active)].tolist())
        bare = each.active.known is not None and {x.kind for x in sides} <= {"read", "constant"}
        if bare and self._is_plain(each):
            return True
        if len(owners) == 1:
            self._own += self.moves.of(each).values()
            self.moves.normalised |= owners if each.relation == "==" else set()
        return len(owners) <= 1

    def _is_plain(self, each: Constraint) -> bool:
        """A constant bound, or an equation between unknowns."""
        tape = self.moves.tape
        joint = tape.apply("and", each.active, tape.apply("-", each.small, each.large))
        active = spread(each.active.known, each.active, joint) > 0
        constant = [each.small.known is not None, each.large.known is not None]
        arrays = (x.inputs[1].known if x.inputs else x.known for x in (each.small, each.large))
        small, large = (
            spread(x, y, joint)[active]
            for x, y in zip(arrays, (each.small, each.large), strict=True)
        )
        if not any(constant):
            if each.relation == "==":
                source, target = (f(small, large).astype(np.intp) for f in (np.minimum, np.maximum))
                self._own.append(Move(target, partial(_copy, source, target), Program()))
            return each.relation == "=="
        rows, ends = (large, small) if constant[0] else (small, large)
        rows, edge = rows.astype(np.intp), EDGE * (each.relation == "<")
        if not all(constant) and (constant[0] or each.relation == "=="):
            np.fmax.at(self.low[:, 0], rows, ends + edge)
        if not all(constant) and (constant[1] or each.relation == "=="):
            np.fmin.at(self.high[:, 0], rows, ends - edge)
        self.low[self.whole], self.high[self.whole] = (
            np.ceil(self.low[self.whole]),
            np.floor(self.high[self.whole]),
        )
        return True

    @property
    def all_moves(self) -> list[Move]:
        return [*self._own, *(x for each in self._relations for way in each.options for x in way)]

    def __call__(self, points: Floats, slack: Floats | float = 0.0) -> Floats:
        points = points.copy()
        points[self.slack] = slack
        self._typed(points, self._own)
        for each in self._relations:
            # A few points are left as they are, since the hypothesis may hold by luck.
            taken = (points[each.row] * (len(each.options) + 0.25)).astype(int)
            for position, moves in enumerate(each.options):
                if (columns := np.flatnonzero(taken == position)).size:
                    part, owner = points[:, columns], self.owners[moves[0].rows[0]]
                    again = [x for x in self._own if self.owners[x.rows[0]] == owner]
                    for _ in range(each.passes):
                        for move in moves:
                            move.change(part)
                        self._typed(part, again)
                    points[:, columns] = part
        return points

    def _typed(self, points: Floats, moves: list[Move]) -> None:
        if self.whole.size:
            points[self.whole] = np.rint(points[self.whole])
        np.minimum(np.maximum(points, self.low, out=points), self.high, out=points)
        for move in moves:
            move.change(points)
