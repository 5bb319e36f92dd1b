"""The primitive functions in floats, on many points at once. NaN stands for no value.

A formula's value is a *margin*, which is positive if it is true. A matrix has its two axes first.
"""

from collections.abc import Callable
from math import gamma
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[Any]

TOLERANCE = 1e-10  # Numbers that are this close count as equal.
POWER_BITS = 20


def noise(size: Floats) -> Floats:
    return TOLERANCE * (1 + size)


def at_most(small: Floats, large: Floats, size: Floats | None = None) -> Floats:
    """Relative to the sides' size, and 1 where both vanish, so that no search is drawn there."""
    size = np.abs(small) + np.abs(large) if size is None else size
    return (large - small + (slack := noise(size))) / (size + slack)


def below(small: Floats, large: Floats, size: Floats | None = None) -> Floats:
    return -at_most(large, small, size)


def equal(left: Floats, right: Floats, size: Floats | None = None) -> Floats:
    size = np.abs(left) + np.abs(right) if size is None else size
    gap, slack = np.abs(left - right), noise(size)
    return np.where(gap <= slack, 1.0, -gap / (size + slack))


def implies(premise: Floats, conclusion: Floats) -> Floats:
    either = np.maximum(-premise, conclusion)
    return np.where(premise < 0, np.fmax(-premise, conclusion), either)


def choose(condition: Floats, then: Floats, otherwise: Floats) -> Floats:
    return np.where(condition > 0, then, np.where(condition < 0, otherwise, np.nan))


def whole(x: Floats) -> Floats:
    return np.where(x == np.rint(x), x, np.nan)


def _not_negative(x: Floats) -> Floats:
    return np.where(x > -1e-13, np.abs(x), np.nan)


def _power(x: Floats, y: Floats) -> Floats:
    return np.where((x == 0) & (y < 0), np.nan, x**y + 0 * (x + y))


def _factorial(x: Floats) -> Floats:
    each = np.vectorize(lambda n: gamma(n + 1) if 0 <= n <= 170 else np.nan, otypes=[float])
    return each(whole(x))


def _binomial(n: Floats, k: Floats) -> Floats:
    inside = _factorial(n) / _factorial(k) / _factorial(n - k)
    return np.where((k < 0) | (k > n), 0 * _factorial(n) * whole(k), np.rint(inside))


FUNCTIONS: dict[str, Callable[..., Floats]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": lambda x, y: x / np.where(y == 0, np.nan, y),
    "^": _power,
    "square": np.square,
    "neg": np.negative,
    "abs": np.abs,
    "sqrt": lambda x: np.sqrt(_not_negative(x)),
    "log": lambda x: np.log(np.where(x > 0, x, np.nan)),
    "exp": np.exp,
    "sin": np.sin,
    "cos": np.cos,
    "atan": np.arctan,
    "floor": lambda x: np.floor(x + TOLERANCE),
    "ceil": lambda x: np.ceil(x - TOLERANCE),
    "min": np.minimum,
    "max": np.maximum,
    "factorial": _factorial,
    "binomial": _binomial,
    "whole": whole,
    "<=": at_most,
    "<": below,
    "==": equal,
    "not": np.negative,
    "and": np.minimum,
    "or": np.maximum,
    "implies": implies,
    "if": choose,
    "guard": lambda condition, x: np.where(condition > 0, x, np.nan),
    "truth": lambda margin: (np.sign(margin) + 1) / 2,
}


def stacked(matrix: Floats) -> tuple[Floats, Floats]:
    """With its axes last and the identity wherever it has no value, and NaN there or else 0."""
    last = matrix.transpose(*range(2, matrix.ndim), 0, 1)
    missing = 0 * matrix.sum((0, 1))
    if np.isnan(missing).any():
        last = np.where(np.isnan(missing)[..., None, None], np.eye(len(matrix)), last)
    return last, missing


def unstacked(last: Floats, missing: Floats) -> Floats:
    return last.transpose(-2, -1, *range(last.ndim - 2)) + missing


def spectrum(matrix: Floats) -> Floats:
    """The eigenvalues of the symmetric part, in increasing order along the first axis."""
    if len(matrix) == 1:
        return matrix[0]
    if len(matrix) == 2:
        (a, b), (c, d) = matrix
        radius = np.hypot(a - d, b + c)
        return np.stack([a + d - radius, a + d + radius]) / 2
    last, missing = stacked(matrix + matrix.swapaxes(0, 1))
    return np.moveaxis(np.linalg.eigvalsh(last), -1, 0) / 2 + missing


def of_eigenvalues(matrix: Floats, function: Callable[[Floats], Floats]) -> Floats:
    """The function of the symmetric part. It is given the eigenvalues along the last axis."""
    last, missing = stacked(matrix + matrix.swapaxes(0, 1))
    values, vectors = np.linalg.eigh(last / 2)
    changed = vectors * function(values)[..., None, :]
    return unstacked(changed @ vectors.swapaxes(-1, -2), missing)


def _determinant(matrix: Floats) -> Floats:
    if len(matrix) <= 2:
        diagonal = matrix[0, 0] * matrix[-1, -1] - matrix[0, -1] * matrix[-1, 0]
        return diagonal if len(matrix) == 2 else matrix[0, 0]
    last, missing = stacked(matrix)
    return np.linalg.det(last) + missing


def _inverse(matrix: Floats) -> Floats:
    if len(matrix) == 1:
        return FUNCTIONS["/"](1.0, matrix)
    if len(matrix) == 2:
        (a, b), (c, d) = matrix
        return FUNCTIONS["/"](np.array([[d, -b], [-c, a]]), a * d - b * c)
    try:
        last, missing = stacked(matrix)
        return unstacked(np.linalg.inv(last), missing)
    except np.linalg.LinAlgError:
        last, missing = stacked(np.where(_determinant(matrix) == 0, np.nan, matrix))
        return unstacked(np.linalg.inv(last), missing)


def regularity(determinant: Floats, matrix: Floats, inverse: Floats) -> Floats:
    """It has the determinant's sign, and is tiny only if the matrix is nearly singular."""
    condition = (1e-4 + np.abs(matrix).max((0, 1))) * np.abs(inverse).max((0, 1))
    return np.sign(determinant) * np.fmax(1e4 / condition, 0)


def _product(left: Floats, right: Floats) -> Floats:
    return np.einsum("ik...,kj...->ij...", left, right)


def _identity(like: Floats) -> Floats:
    return np.eye(len(like)).reshape(like.shape[:2] + (1,) * (like.ndim - 2))


def _matrix_power(matrix: Floats, exponent: Floats) -> Floats:
    exponent = np.where((exponent >= 0) & (exponent < 2**POWER_BITS), whole(exponent), np.nan)
    total, left = _identity(matrix) + 0 * matrix + 0 * exponent, np.nan_to_num(exponent)
    while left.any():
        total = np.where(left % 2 == 1, _product(total, matrix), total)
        matrix, left = _product(matrix, matrix), left // 2
    return total


def _cesaro_limit(matrix: Floats) -> Floats:
    """A high power of a resolvent, which is aperiodic and has the same limit."""
    limit = _inverse(_identity(matrix) - 0.999 * matrix)
    for _ in range(8):
        limit = _product(*[limit / limit.sum(1, keepdims=True)] * 2)
    return limit


PRIMITIVES: dict[str, Callable[..., Floats]] = {
    "det": _determinant,
    "inv": _inverse,
    "power": _matrix_power,
    "eigmax": lambda matrix: spectrum(matrix)[-1],
    "radius": lambda matrix: np.abs(spectrum(matrix)).max(0),
    "sqrtm": lambda matrix: of_eigenvalues(matrix, lambda x: np.sqrt(np.maximum(x, 0))),
    "cesaro": _cesaro_limit,
}
"""The forms that have no formula. Each is given its arguments without the size."""
