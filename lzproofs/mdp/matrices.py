"""A sparse square matrix in coordinate form, and the type of a solver for it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

Solver = Callable[[np.ndarray], np.ndarray]


class Matrix(NamedTuple):
    """Entries, which add up where they repeat. Eliminating down the diagonal never meets a zero,
    in any order that leaves the unknowns in `last` to the end."""

    row: np.ndarray
    column: np.ndarray
    value: np.ndarray
    last: np.ndarray  # a mask, by unknown
