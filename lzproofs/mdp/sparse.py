"""Large linear systems in doubles: factored if that stays sparse, and iterated otherwise."""

from contextlib import suppress
from functools import cache, partial
from typing import Any

import numpy as np
from scipy.sparse import csgraph, csr_array, diags_array, linalg

from lzproofs.mdp.loops import loop, owners
from lzproofs.mdp.matrices import Matrix, Solver

NARROW_BAND = 16
MAX_FACTORING_WORK = 5e10  # multiplications, were the whole band to fill
MAX_FILL = 30  # of an incomplete factoring, as a multiple of the entries
MAX_KRYLOV_STEPS = 400
ACCURACY = 1e-13  # of an iterated solution's residual, against the sizes in it


def sparse_solver(matrix: Matrix) -> Solver:
    """Unknowns on which no cycle depends are found last, by substitution."""
    size = len(matrix.last)
    system = csr_array((matrix.value, (matrix.row, matrix.column)), shape=(size, size))
    users = np.bincount(system.indices[system.indices != owners(system.indptr)], minlength=size)
    order = np.empty(size, np.int32)
    order = order[: _outermost_first(system.indices, system.indptr, users, order)]
    if not len(order):
        return _core_solver(system, matrix.last)
    [core] = users.nonzero()
    solve_core = _core_solver(system[core][:, core], matrix.last[core]) if len(core) else np.copy

    def solve(right: np.ndarray) -> np.ndarray:
        solution = right.copy()
        solution[core] = solve_core(right[core])
        _substitute(system.data, system.indices, system.indptr, order, solution)
        return solution

    return solve


@loop
def _outermost_first(
    column: np.ndarray, first: np.ndarray, users: np.ndarray, order: np.ndarray
) -> int:
    """List each unknown once all the rows that use it are listed (Kahn, 1962), and count them."""
    head = tail = 0
    for unknown in range(len(users)):
        if users[unknown] == 0:
            order[tail] = unknown
            tail += 1
    while head < tail:
        for entry in range(first[order[head]], first[order[head] + 1]):
            if column[entry] != order[head]:
                users[column[entry]] -= 1
                if users[column[entry]] == 0:
                    order[tail] = column[entry]
                    tail += 1
        head += 1
    return tail


@loop
def _substitute(
    value: np.ndarray, column: np.ndarray, first: np.ndarray, order: np.ndarray, right: np.ndarray
) -> None:
    for unknown in order[::-1]:
        diagonal = 0.0
        for entry in range(first[unknown], first[unknown + 1]):
            if column[entry] == unknown:
                diagonal = value[entry]
            else:
                right[unknown] -= value[entry] * right[column[entry]]
        right[unknown] /= diagonal


def _core_solver(system: csr_array, last: np.ndarray) -> Solver:
    if _stays_sparse(system, last):
        return partial(_refined, system, _factored(linalg.splu, system).solve)
    jacobi = diags_array(1 / system.diagonal())

    @cache
    def incomplete() -> Any:
        factors = _factored(linalg.spilu, system, drop_tol=1e-10, fill_factor=MAX_FILL)
        return linalg.LinearOperator(system.shape, factors.solve)

    def solve(right: np.ndarray) -> np.ndarray:
        if not incomplete.cache_info().currsize:
            with suppress(ArithmeticError):
                return _iterated(system, right, jacobi)
        return _iterated(system, right, incomplete())

    return solve


def _stays_sparse(system: csr_array, last: np.ndarray) -> bool:
    """Whether the graph is a forest with a few more edges, or can be laid along a thin band."""
    size, row, column = len(last), owners(system.indptr), system.indices
    edges = ~last[column] & (row != column)
    source, target = row[edges], column[edges]
    if len(source) <= size or abs(source - target).max() <= NARROW_BAND:
        return True
    graph = csr_array((np.ones(len(source), bool), (source, target)), shape=(size, size))
    place = np.argsort(csgraph.reverse_cuthill_mckee(graph))
    width = np.zeros(size)
    distance = abs(place[source] - place[target]).astype(float)
    np.maximum.at(width, np.maximum(place[source], place[target]), distance)
    # Iterating wins on an expander, whose band is about as wide as the graph is large.
    return bool(width @ width <= MAX_FACTORING_WORK and width.mean() < 4 * size**0.5)


def _factored(method: Any, system: csr_array, **options: float) -> Any:
    try:
        return method(system.tocsc(), panel_size=2, relax=1, **options)
    except RuntimeError as error:
        raise ArithmeticError from error


def _refined(system: csr_array, solve: Solver, right: np.ndarray) -> np.ndarray:
    """One correction removes the rounding that gathers along a long chain."""
    solution = solve(right)
    return solution + solve(right - system @ solution)


def _iterated(system: csr_array, right: np.ndarray, preconditioner: Any) -> np.ndarray:
    """BiCGSTAB, restarted from the true residual, from which its own estimate drifts."""
    solution, residual = np.zeros_like(right), right
    scale = abs(right).max()
    while (size := abs(residual).max()) > ACCURACY * scale / 100:
        step, _ = linalg.bicgstab(
            system, residual / size, rtol=1e-8, maxiter=MAX_KRYLOV_STEPS, M=preconditioner
        )
        remainder = right - system @ (solution + size * step)
        if not abs(remainder).max() < size / 10:
            if size > ACCURACY * scale:
                raise ArithmeticError
            break
        solution, residual = solution + size * step, remainder
        scale = max(scale, abs(solution).max())
    return solution
