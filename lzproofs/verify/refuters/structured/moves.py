"""Ways to change some unknowns so that a constraint is met: shift, clip a spectrum, scale, solve.

Each leaves alone a point that meets the constraint. With a positive `slack` it goes that much
further inside, so that rounding keeps the point there.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from math import prod

import numpy as np

from lzproofs.verify.refuters.structured import floats
from lzproofs.verify.refuters.structured.constraints import (
    Constraint,
    Lead,
    degrees,
    linear_part,
    rows_read,
    spread,
)
from lzproofs.verify.refuters.structured.floats import Floats
from lzproofs.verify.refuters.structured.tape import Program, Tape, Tensor

STRICT = 1e-4  # the least slack of a strict inequality
NEWTON_STEPS, NEWTON_UNKNOWNS, NEWTON_STEP = 6, 25, 2.0**-12


@dataclass(frozen=True)
class Move:
    """`change` alters these rows of the points that it is given."""

    rows: np.ndarray
    change: Callable[[Floats], None]
    program: Program
    repeats: int = 1  # how many points it evaluates for each one


class Moves:
    """`owners` numbers the variable of each row, and `times` has the row's index in a sequence."""

    def __init__(self, tape: Tape, slack: Tensor, owners: np.ndarray, times: np.ndarray) -> None:
        self.tape, self.slack, self.owners, self.times = tape, slack, owners, times
        self.normalised: set[int] = set()  # the variables that an equation of their own scales
        self.simplices: list[np.ndarray] = []  # rows whose sums along the last axis are fixed
        self.definite: set[int] = set()  # the variables whose spectra are bounded

    def of(self, each: Constraint) -> dict[int, Move]:
        """By the variable that it changes. Of a sequence's terms, the latest is changed."""
        found: dict[int, Move] = {}
        for way in (self._shifts, self._clippings, self._scalings, self._solutions):
            for rows, make in way(each):
                if (owner := int(self.owners[int(rows.flat[0])])) not in found:
                    found[owner] = make()
        return found

    def _leads(self, x: Tensor) -> list[Lead]:
        leads = (each for each in linear_part(x)[0] if each.coefficients.all())
        return sorted(leads, key=lambda each: -self.times[each.rows.astype(int)].max())

    def _on(self, each: Constraint, function: Callable, *more: Tensor, shape: tuple = ()) -> Tensor:
        """A function of the two sides, the slack and any more, and 0 where it is not active."""
        least = STRICT * (each.relation == "<")

        def amount(
            active: Floats, small: Floats, large: Floats, slack: Floats, *rest: Floats
        ) -> Floats:
            slack = 0 * slack if each.relation == "==" else np.maximum(slack, least)
            found = function(small, large, slack, *rest)
            return np.where((active > 0) & np.isfinite(found), found, 0)

        inputs = (each.active, each.small, each.large, self.slack, *more)
        return self.tape.jointly(f"{each.relation} {id(amount)}", amount, inputs, shape)

    def _shifts(self, each: Constraint) -> Iterator[tuple[np.ndarray, Callable]]:
        def shortfall(small: Floats, large: Floats, slack: Floats) -> Floats:
            short = small - large + slack * (np.abs(small) + np.abs(large) + STRICT)
            return short if each.relation == "==" else np.maximum(short, 0)

        gap = self.tape.apply("-", each.large, each.small)
        for lead in self._leads(gap):
            if each.relation != "==" or _is_explicit(gap, lead):
                yield lead.rows, partial(_adding, self._on(each, shortfall), gap, lead)

    def _clippings(self, each: Constraint) -> Iterator[tuple[np.ndarray, Callable]]:
        def excess(top: Floats, bound: Floats, slack: Floats, matrix: Floats) -> Floats:
            bound = bound - slack * (np.abs(matrix).max((0, 1)) + STRICT) + 0 * top
            over = (top - bound > floats.noise(0 * top) / 100).reshape(-1, top.shape[-1]).any(0)
            found = np.zeros(matrix.shape[:2] + bound.shape)
            level = bound[..., over, None]
            found[..., over] = floats.of_eigenvalues(
                matrix[..., over], lambda x: np.minimum(level - x, 0)
            )
            return found

        if each.small.kind == "eigmax" and each.relation != "==":
            matrix = each.small.inputs[0]
            for lead in filter(_is_distinct, self._leads(matrix)):
                self.definite.add(int(self.owners[int(lead.rows.flat[0])]))
                amount = self._on(each, excess, matrix, shape=matrix.shape)
                yield lead.rows, partial(_adding, amount, matrix, lead)

    def _scalings(self, each: Constraint) -> Iterator[tuple[np.ndarray, Callable]]:
        flipped = each.small.known is not None
        side, other = (each.large, each.small) if flipped else (each.small, each.large)
        if linear_part(side)[0] or other.number == 0:
            return

        def growth(
            degree: float, count: int, small: Floats, large: Floats, slack: Floats, part: Floats
        ) -> Floats:
            now, wanted = (large, small * (1 + slack)) if flipped else (small, large * (1 - slack))
            change = part * ((wanted / now) ** (1 / degree) - 1)
            if each.relation == "==":
                return np.where(now == 0, wanted / count, change)
            return np.where((now < wanted if flipped else now > wanted) & (wanted >= 0), change, 0)

        for owner, (degree, part) in degrees(side, self.owners).items():
            if owner in self.normalised and len(linear_part(part)[0]) == 1:
                continue
            count = max(1, prod(part.dimensions) // prod(side.dimensions))
            amount = self._on(each, partial(growth, degree, count), part, shape=part.shape)
            if (
                each.relation == "=="
                and side.kind == "sum"
                and side.inputs[0] is part
                and part.kind == "read"
            ):
                (axis,) = set(part.axes) - set(side.axes)
                self.simplices.append(
                    np.moveaxis(part.inputs[1].known[..., 0], part.axes.index(axis), -1).astype(
                        np.intp
                    )
                )
            for lead in self._leads(part):
                if self.owners[int(lead.rows.flat[0])] == owner:
                    yield lead.rows, partial(_adding, amount, part, lead)

    def _solutions(self, each: Constraint) -> Iterator[tuple[np.ndarray, Callable]]:
        if each.relation != "==":
            return
        gap = self.tape.apply("-", each.large, each.small)
        implicit = [x.rows.ravel() for x in linear_part(gap)[0] if not _is_explicit(gap, x)]
        read = rows_read(gap)
        free = set(self.owners[read].tolist()) - self.normalised
        groups = [read[self.owners[read] == owner] for owner in sorted(free)]
        if linear_part(gap)[0]:
            groups = [np.unique(np.concatenate(implicit)).astype(np.intp)] if implicit else []
        for rows in (rows for rows in groups if len(rows) <= NEWTON_UNKNOWNS):
            residual = self._on(each, lambda small, large, _: large - small)
            yield rows, partial(_solving, Program(residual), rows)


def _is_distinct(lead: Lead) -> bool:
    return len(np.unique(lead.rows)) == lead.rows.size


def _is_explicit(gap: Tensor, lead: Lead) -> bool:
    """Whether each entry has an unknown of its own, which occurs nowhere else."""
    leads, rest = linear_part(gap)
    elsewhere = [rows_read(*rest), *(each.rows.ravel() for each in leads if each is not lead)]
    return _is_distinct(lead) and not np.isin(lead.rows, np.concatenate(elsewhere)).any()


def _adding(amount: Tensor, source: Tensor, lead: Lead) -> Move:
    """It adds the amount to the source. An unknown that entries share moves the furthest."""
    rows = spread(lead.rows, source, amount).ravel().astype(np.intp)
    scale, program = 1 / spread(lead.coefficients, source, amount).reshape(-1, 1), Program(amount)
    order = np.argsort(rows, kind="stable")
    distinct, starts = np.unique(rows[order], return_index=True)

    def change(points: Floats) -> None:
        step = program(points)[0].reshape(len(rows), -1) * scale
        if len(distinct) == len(rows):
            points[rows] += step
        else:
            up, down = (each.reduceat(step[order], starts) for each in (np.maximum, np.minimum))
            points[distinct] += np.where(up > -down, up, down)

    return Move(distinct, change, program)


def _solving(residual: Program, rows: np.ndarray) -> Move:
    """Newton's method with the shortest steps. On a maximum of linear terms, it ends exactly."""
    nudges = np.eye(len(rows) + 1)[1:, :, None] * NEWTON_STEP

    def change(points: Floats) -> None:
        columns = np.arange(points.shape[1])
        for _ in range(NEWTON_STEPS):
            nearby = np.repeat(points[:, None, columns], len(rows) + 1, 1)
            nearby[rows] += nudges
            found = residual(nearby.reshape(len(points), -1))[0]
            found = found.reshape(-1, len(rows) + 1, len(columns))
            unmet = np.abs(found[:, 0]).max(0) > 1e-14 * (1 + np.abs(nearby[rows, 0]).max(0))
            if not (columns := columns[unmet]).size:
                return
            found = found[..., unmet].transpose(2, 0, 1).clip(-1e12, 1e12)
            slopes = (found[..., 1:] - found[..., :1]) / NEWTON_STEP
            step = np.linalg.pinv(slopes, 1e-7) @ found[..., :1]
            points[np.ix_(rows, columns)] -= step[..., 0].T

    return Move(rows, change, residual, NEWTON_STEPS * len(rows) // 2)
