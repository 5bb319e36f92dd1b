"""Checking an environment's sizes and tables, with errors that name the place."""

from collections import Counter
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from lzproofs.errors import InputError
from lzproofs.files.labels import label, note_twins, twins
from lzproofs.files.numbers import ROW_TOLERANCE, exact_number, real_number, whole_number
from lzproofs.files.probabilities import check_rows
from lzproofs.machine import require_memory

MAX_ENTRIES = 2**26  # of the transition table
MAX_ORDER = 25
MAX_ALPHABET = 2**16
BYTES_PER_ENTRY = 100  # with the induced MDP and the loop's tables
_AXES = ("state", "action", "response")

Place = Callable[..., str]


def sizes(order: Any, actions: Any, responses: Any) -> tuple[int, list[str], list[str]]:
    """The order and the names, if the tables that they imply are within the limits."""
    order = whole_number(order, "order", 0, MAX_ORDER)
    actions, responses = _alphabet(actions, "actions"), _alphabet(responses, "responses")
    symbols = len(actions) * len(responses)
    if (entries := symbols ** (order + 1)) > MAX_ENTRIES:
        raise InputError(
            f"order {order} with {len(actions)} actions and {len(responses)} responses needs "
            f"{symbols}^{order + 1} probabilities; the limit is {MAX_ENTRIES:,}"
        )
    if entries > 2**20:
        require_memory(BYTES_PER_ENTRY * entries, f"an environment of order {order}")
    return order, actions, responses


def _alphabet(given: Any, what: str) -> list[str]:
    if not _is_list(given):
        if isinstance(given, dict):
            raise InputError(f"{what} must be a count or a list of names")
        return list(map(str, range(whole_number(given, f"the number of {what}", 1, MAX_ALPHABET))))
    if any(_is_list(name) or isinstance(name, dict) or name is None for name in given):
        raise InputError(f"{what} must be a count or a list of names")
    names = [label(str(name)) for name in given]
    whole_number(len(names), f"the number of {what}", 1, MAX_ALPHABET)
    [(commonest, times)] = Counter(names).most_common(1)
    if times > 1:
        raise InputError(f"{what}: the name {commonest!r} is listed {times} times")
    note_twins(f"the {what}", twins(names))
    return names


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple | range) or getattr(value, "ndim", 0) > 0


def _lengths(table: Any) -> tuple[int, ...]:
    """The lengths of a table, of its first entry, and so on, to one level deeper than we use."""
    lengths: list[int] = []
    while _is_list(table) and len(lengths) <= len(_AXES):
        lengths.append(len(table))
        table = table[0] if len(table) else None
    return tuple(lengths)


def implied_sizes(transition: Any) -> tuple[int, int]:
    """The numbers of actions and responses that a transition table has."""
    if len(lengths := _lengths(transition)) != 3:
        raise InputError(
            f"transition has shape {lengths}, but must be indexed by [state][action][response]"
        )
    return lengths[1], lengths[2]


def shaped(table: Any, what: str, shapes: Sequence[tuple[int, ...]]) -> np.ndarray:
    """The table as an array of one of the shapes, with its entries as they were given."""
    lengths = _lengths(table)
    shape = next((shape for shape in shapes if len(shape) == len(lengths)), None)
    if shape is None or (isinstance(table, np.ndarray) and table.shape != shape):
        wanted = " or ".join(f"{s} by [{']['.join(_AXES[: len(s)])}]" for s in shapes)
        raise InputError(f"{what} has shape {lengths}, but must have shape {wanted}")
    if isinstance(table, np.ndarray) and table.dtype.kind in "fiub":
        # A narrow float means its own shortest decimal, not that of the double that it widens to.
        narrow = table.dtype.kind == "f" and table.itemsize < 8
        return (table.astype(str) if narrow else table).astype(float)
    level = [table]
    for depth, length in enumerate(shape):
        for position, entry in enumerate(level):
            if not _is_list(entry) or len(entry) != length:
                place = what + "".join(f"[{i}]" for i in np.unravel_index(position, shape[:depth]))
                found = len(entry) if _is_list(entry) else "no list of"
                raise InputError(
                    f"{place} has {found} entries, but needs {length}, one for each {_AXES[depth]}"
                )
        level = [inner for entry in level for inner in entry]
    return np.fromiter(level, object, len(level)).reshape(shape)


def _doubles(given: np.ndarray, what: str, place: Place) -> np.ndarray:
    """The entries as doubles, each of which lies in [0, 1]."""
    values = given
    if given.dtype == object:
        values = np.empty(given.shape)
        flat = values.ravel()
        for position, entry in enumerate(given.flat):
            try:
                flat[position] = entry if type(entry) in (float, Decimal) else _double(str(entry))
            except ValueError:
                where = place(*map(int, np.unravel_index(position, given.shape)))
                real_number(entry, f"{where}: the {what}")
    ceiling = 1 + float(ROW_TOLERANCE) * (what == "probability")
    if not (values.min() >= 0 and values.max() <= ceiling):
        wrong = tuple(np.argwhere(~((values >= 0) & (values <= ceiling)))[0].tolist())
        raise InputError(f"{place(*wrong)}: the {what} is {given[wrong]}, but must lie in [0, 1]")
    return values


@lru_cache(maxsize=2**12)
def _double(text: str) -> float:
    truth = {"True": 1.0, "False": 0.0}
    return truth[text] if text in truth else real_number(text, "an entry")


def probabilities(given: np.ndarray, place: Place) -> np.ndarray:
    values = _doubles(given, "probability", place)
    totals = values @ np.ones(values.shape[2])
    _, actions, responses = values.shape
    first = np.arange(0, values.size + 1, responses)
    rows = values.ravel(), totals.ravel(), first, given.ravel()
    check_rows(*rows, lambda row: place(*divmod(row, actions)))
    if given.dtype == object and any(entry for entry in map(_fraction, given[values < 1e-300])):
        raise InputError("a probability is below 1e-300, the least that can be told from 0")
    return _frozen(values / totals[..., None])


def rewards(given: np.ndarray, place: Place) -> np.ndarray:
    return _frozen(_doubles(given, "reward", place))


def _frozen(table: np.ndarray) -> np.ndarray:
    """Gains and spans are kept once found, so the tables must not change under them."""
    table.flags.writeable = False
    return table


def _fraction(entry: Any) -> Fraction:
    return exact_number(int(entry) if isinstance(entry, bool | np.bool_) else entry, "an entry")


def fractions(given: np.ndarray) -> np.ndarray:
    exact: np.ndarray = np.frompyfunc(_fraction, 1, 1)(given)
    return exact


def written(given: np.ndarray) -> list[Any]:
    """A table for JSON: numbers where a double is exact on paper, and text otherwise."""

    def write(number: Fraction) -> int | float | str:
        if number.denominator == 1:
            return int(number)
        return float(number) if _fraction(float(number)) == number else str(number)

    return (
        np.frompyfunc(write, 1, 1)(fractions(given)) if given.dtype == object else given
    ).tolist()
