"""Sparse linear systems, solved in doubles, in extended precision or exactly.

A *factoring* turns a `Matrix` into a function from right-hand sides to solutions. Nothing here
is trusted but `exactly`: a certificate checks what the others give.
"""

import heapq
from contextlib import suppress
from functools import cache, partial
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat

from lzproofs.errors import InputError
from lzproofs.mdp.interruptible import interruptibly
from lzproofs.mdp.matrices import Matrix, Solver
from lzproofs.mdp.rationals import common_denominator, doubles, filled, objects, rationals
from lzproofs.mdp.sparse import sparse_solver

EXTENDED_ROUNDOFF = 2.0**-120
LARGEST_DENSE = 300  # unknowns for which dense algebra is quicker than sparse
MAX_FILL_OF_PIVOT = 40  # entries that one exact elimination may touch before FLINT takes over
MAX_EXACT_CORE = 2000  # unknowns left to FLINT
QUICK_CORE = 300  # unknowns that FLINT solves too soon for Ctrl-C to be missed
MAX_EXACT_BITS = 2**32  # in all the pivots


class ConvergenceError(InputError):
    """No answer could be proven within the limits."""


def in_doubles(matrix: Matrix) -> Solver:
    """Raises `ArithmeticError`, now or on a solve, if doubles prove too coarse."""
    size = len(matrix.last)
    if size > LARGEST_DENSE and 20 * len(matrix.value) < size * size:
        return sparse_solver(matrix)
    cells = matrix.row.astype(np.int64) * size + matrix.column
    dense = np.bincount(cells, matrix.value, size * size).reshape(size, size)

    def solve(right: np.ndarray) -> np.ndarray:
        try:
            return np.linalg.solve(dense, right)
        except np.linalg.LinAlgError as error:
            raise ArithmeticError from error

    return solve


def extended(matrix: Matrix) -> Solver:
    """Refine a solution in doubles against exact residuals or, if that stalls, solve exactly."""
    rough = cache(lambda: in_doubles(matrix._replace(value=doubles(matrix.value))))
    exact = cache(lambda: exactly(matrix))

    def solve(right: np.ndarray) -> np.ndarray:
        solution, residual = filled(right, len(right)), right.copy()
        sizes = [np.inf]
        with suppress(ArithmeticError):
            while (size := abs(step := rough()(doubles(residual))).max()) < sizes[-1] / 16:
                sizes.append(size)
                if size <= EXTENDED_ROUNDOFF * sizes[1]:
                    return solution
                step = rationals(step)
                solution += step
                np.subtract.at(residual, matrix.row, matrix.value * step[matrix.column])
        return exact()(right)

    return solve


def exactly(matrix: Matrix) -> Solver:
    """Eliminate unknowns while that is cheap, and leave the dense core to FLINT."""
    rows: list[dict[int, fmpq]] = [{} for _ in matrix.last]
    users: list[set[int]] = [set() for _ in matrix.last]  # the other rows that hold an unknown
    for i, j, value in zip(matrix.row.tolist(), matrix.column.tolist(), matrix.value, strict=True):
        rows[i][j] = rows[i][j] + value if j in rows[i] else value
        if i != j:
            users[j].add(i)
    steps = _eliminate(rows, users, matrix.last.tolist())
    core = sorted(set(range(len(rows))).difference(step[0] for step in steps))
    if len(core) > MAX_EXACT_CORE:
        raise ConvergenceError(
            f"this needs exact arithmetic on {len(core):,} densely linked states, "
            f"and the limit is {MAX_EXACT_CORE:,}"
        )
    dense = [rows[i].get(j, 0) for i in core for j in core]
    solve_core = (
        _dense_solution if len(core) <= QUICK_CORE else partial(interruptibly, _dense_solution)
    )

    def solve(right: np.ndarray) -> np.ndarray:
        values = list(right)
        for unknown, _, multipliers in steps:
            for user, multiplier in multipliers:
                values[user] -= multiplier * values[unknown]
        if core:
            solved = solve_core(dense, [values[i] for i in core])
            for unknown, value in zip(core, solved, strict=True):
                values[unknown] = value
        for unknown, pivot, _ in reversed(steps):
            for other, entry in rows[unknown].items():
                values[unknown] -= entry * values[other]
            values[unknown] /= pivot
        return objects(values)

    return solve


def _dense_solution(entries: list[Any], right: list[fmpq]) -> list[fmpq]:
    # FLINT would multiply a long denominator on the right into the whole matrix.
    size, scale = len(right), common_denominator(right)
    column = fmpq_mat(size, 1, [value * scale for value in right])
    return list((fmpq_mat(size, size, entries).solve(column) / scale).entries())


def _eliminate(
    rows: list[dict[int, fmpq]], users: list[set[int]], last: list[bool]
) -> list[tuple[int, fmpq, list[Any]]]:
    """Pivot where the fewest entries change (Markowitz, 1957). Returns what each step did."""

    def priority(unknown: int) -> tuple[bool, int, int]:
        return last[unknown], len(users[unknown]) * len(rows[unknown]), unknown

    queue = sorted(map(priority, range(len(rows))))
    steps, bits = [], 0
    while queue:
        _, cost, unknown = queued = heapq.heappop(queue)
        if priority(unknown) > queued:
            heapq.heappush(queue, priority(unknown))
            continue
        if cost > MAX_FILL_OF_PIVOT and len(queue) < MAX_EXACT_CORE:
            break
        row = rows[unknown]
        pivot = row.pop(unknown)
        bits += (cost + 1) * (256 + max(v.height_bits() for v in (pivot, *row.values())))
        if bits > MAX_EXACT_BITS:
            raise ConvergenceError(
                f"this needs exact arithmetic on more than {MAX_EXACT_BITS >> 23} MB of digits"
            )
        multipliers = [(user, rows[user].pop(unknown) / pivot) for user in users[unknown]]
        for other, entry in row.items():
            users[other].discard(unknown)
            for user, multiplier in multipliers:
                rows[user][other] = rows[user].get(other, 0) - multiplier * entry
                if user != other:
                    users[other].add(user)
        steps.append((unknown, pivot, multipliers))
    return steps
