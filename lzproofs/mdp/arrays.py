"""MDPs from the arrays of pymdptoolbox and QuantEcon. Sparse input is never made dense."""

from typing import Any, NamedTuple

import numpy as np

from lzproofs.errors import InputError
from lzproofs.files.numbers import exact_number
from lzproofs.files.probabilities import check_rows
from lzproofs.mdp.layout import MAX_REWARD, MIN_PROBABILITY, Layout, require_size
from lzproofs.mdp.loops import offsets, owners, segments
from lzproofs.mdp.rationals import decimals, objects


class Table(NamedTuple):
    """The entries of a matrix that are not 0, by row, in the number type that they came in."""

    first: np.ndarray
    column: np.ndarray
    value: np.ndarray
    width: int


def from_arrays(P: Any, R: Any) -> Layout:
    tables = [_table(matrix, "P") for matrix in _layers(P, "P[action][state, next]")]
    n_actions, n_states = len(tables), tables[0].width
    if any((len(table.first) - 1, table.width) != (n_states, n_states) for table in tables):
        raise InputError("P[action][state, next] must be square, of one size for every action")
    require_size(sum(len(table.value) for table in tables))
    stacked = Table(
        offsets(np.concatenate([np.diff(table.first) for table in tables])),
        np.concatenate([table.column for table in tables]),
        np.concatenate([table.value for table in tables]),
        n_states,
    )
    action, state = np.divmod(np.arange(n_actions * n_states), n_states)
    if _dimensions(R) == 3:
        layers = _layers(R, "R")
        if [np.shape(layer) for layer in layers] != [(n_states, n_states)] * n_actions:
            raise InputError("R[action][state, next] must have the shape of P")
        by_move = [_entries(layer, table) for layer, table in zip(layers, tables, strict=True)]
        return _build(stacked, state, action, np.concatenate(by_move), by_move=True)
    reward = _numbers(R, "R")
    if reward.shape not in [(n_states, n_actions), (n_states,)]:
        raise InputError(
            f"P[action, state, next] has the shape {(n_actions, n_states, n_states)}, so "
            f"R[state, action] needs {(n_states, n_actions)}, not {reward.shape}"
        )
    return _build(stacked, state, action, reward[(state, action)[: reward.ndim]])


def from_pairs(R: Any, Q: Any, s_indices: Any, a_indices: Any) -> Layout:
    reward = _numbers(R, "R")
    if s_indices is None and a_indices is None:
        product = _numbers(Q, "Q")
        if product.ndim != 3 or product.shape != (*reward.shape, len(product)):
            raise InputError("with no indices, give R[state, action] and Q[state, action, next]")
        return from_arrays(product.swapaxes(0, 1), reward)
    table = _table(Q, "Q")
    state, action = _numbers(s_indices, "s_indices"), _numbers(a_indices, "a_indices")
    if not reward.shape == state.shape == action.shape == (len(table.first) - 1,):
        raise InputError("R, s_indices and a_indices need one entry for each row of Q")
    for indices, name, count in (state, "s_indices", table.width), (action, "a_indices", 10**7):
        if indices.dtype.kind not in "iu" or not 0 <= indices.min() <= indices.max() < count:
            raise InputError(f"{name} must be whole numbers from 0 to {count - 1:,}")
    return _build(table, state.astype(np.int64), action.astype(np.int64), reward)


def _build(
    table: Table, state: np.ndarray, action: np.ndarray, reward: np.ndarray, by_move: bool = False
) -> Layout:
    """The MDP whose pairs are the rows of `table`, but for those whose reward is −inf."""
    order = np.lexsort((action, state))
    if not by_move:
        order = order[reward[order] != -np.inf]
    first, moves = segments(table.first, order)
    state, action, weights = state[order], action[order], table.value[moves]
    reward = reward[moves if by_move else order]

    def place(pair: int) -> str:
        return f"state {state[pair]}, action {action[pair]}"

    def refuse(faulty: np.ndarray, cause: str, of_moves: bool = False) -> None:
        if faulty.any():
            pair = (owners(first) if of_moves else range(len(order)))[faulty.argmax()]
            raise InputError(f"{place(pair)}: {cause}")

    probability, rounded_reward = _rounded(weights), _rounded(reward)
    totals = np.bincount(owners(first), probability, len(order))
    refuse((np.diff(state) == 0) & (np.diff(action) == 0), "this pair is listed twice")
    refuse(~(probability >= 0), "a probability is negative or not a number", of_moves=True)
    check_rows(probability, totals, first, weights, place)
    too_small = f"a probability must be 0 or at least {MIN_PROBABILITY:g}"
    refuse(probability == 0, too_small, of_moves=True)
    too_large = f"a reward must be a number whose size is at most {MAX_REWARD:g}"
    refuse(~(abs(rounded_reward) <= MAX_REWARD), too_large, by_move)
    pairs_by_state = np.bincount(state, minlength=table.width)
    if not pairs_by_state.all():
        raise InputError(f"state {pairs_by_state.argmin()} has no action")

    def exact() -> tuple[np.ndarray, np.ndarray]:
        given = decimals(weights)
        return given / np.add.reduceat(given, first[:-1])[owners(first)], decimals(reward)

    return Layout(
        first_pair=offsets(pairs_by_state),
        action=action,
        first_move=first,
        successor=table.column[moves],
        probability=probability / totals[owners(first)],
        reward=None if by_move else rounded_reward,
        move_reward=rounded_reward if by_move else None,
        exact=exact,
    )


def _is_sparse(matrix: Any) -> bool:
    return hasattr(matrix, "tocsr")


def _dimensions(array: Any) -> int:
    """The depth of an array, which may be a list of sparse matrices."""
    if _is_sparse(array) or (isinstance(array, np.ndarray) and array.ndim != 1):
        return array.ndim
    if isinstance(array, list | tuple | np.ndarray):
        return 1 + (_dimensions(array[0]) if len(array) else 0)
    return 0


def _layers(array: Any, name: str) -> list[Any]:
    if _dimensions(array) != 3 or not (layers := list(array)):
        raise InputError(f"{name} needs three dimensions: a matrix for each action")
    return layers


def _table(matrix: Any, name: str) -> Table:
    matrix = matrix if _is_sparse(matrix) else _numbers(matrix, name)
    if matrix.ndim != 2 or 0 in matrix.shape:
        raise InputError(f"{name} needs a row of probabilities for each state and action")
    if _is_sparse(matrix):
        require_size(matrix.nnz)
        matrix = matrix.tocsr(copy=True)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        return Table(matrix.indptr, matrix.indices, _numbers(matrix.data, name), matrix.shape[1])
    lengths = np.count_nonzero(matrix, axis=1)
    require_size(lengths.sum())
    row, column = matrix.nonzero()
    return Table(offsets(lengths), column, matrix[row, column], matrix.shape[1])


def _entries(matrix: Any, places: Table) -> np.ndarray:
    matrix = matrix.tocsr() if _is_sparse(matrix) else _numbers(matrix, "R")
    return _numbers(matrix[owners(places.first), places.column], "R").ravel()


def _numbers(values: Any, name: str) -> np.ndarray:
    """An array of integers, of floats or of fractions."""
    try:
        array = np.asarray(values.toarray() if _is_sparse(values) else values)
    except ValueError:
        raise InputError(f"the rows of {name} differ in length") from None
    if array.dtype.kind in "OU":
        what = f"an entry of {name}"
        exact = (v if v == -np.inf else exact_number(v, what) for v in array.flat)
        return objects(exact).reshape(array.shape)
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold real numbers, not {array.dtype}")
    return array.astype(np.int8) if array.dtype == bool else array


def _rounded(values: np.ndarray) -> np.ndarray:
    """The nearest doubles to what `decimals` makes of the values."""
    if values.dtype.kind == "f" and values.dtype != float:
        distinct, position = np.unique(values, return_inverse=True)
        return distinct.astype(str).astype(float)[position]
    if values.dtype.hasobject:
        values = values.clip(-2 * MAX_REWARD, 2 * MAX_REWARD)
    return values.astype(float)
