"""Rows of probabilities, which must sum to 1 but for what rounding explains.

Three times 0.333333 is a rounded row, and is rescaled with a note. A lone 0.99999 is not: the row
has lost an outcome, and however rare that outcome is, it can decide the gain.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import accumulate
from typing import Any

import numpy as np

from lzproofs.errors import InputError, note
from lzproofs.files.numbers import ROW_TOLERANCE, exact_number, real_number

DOUBLE_ROUNDOFF, SINGLE_ROUNDOFF = 2.0**-53, 2.0**-24
DOUBLE_DIGITS = 15  # text with more is a double, written out
# Fewer significant digits mean that final zeros were dropped. Later ones are spoilt by arithmetic.
SIGNIFICANT_DIGITS = 5, 12
_DECIMAL = re.compile(r"\+?(\d*)[.,]?(\d*)(?:[eE]([-+]?\d+))?\s*(%?)")

Place = Callable[[int], str]  # names a row


def check_rows(
    values: np.ndarray, totals: np.ndarray, first: np.ndarray, given: np.ndarray, place: Place
) -> None:
    """Refuse a row whose sum rounding does not explain, and tell of those that it does.

    Row i runs from `first[i]` up to `first[i + 1]` in `values`, which are doubles and not
    negative, and in `given`, which holds the same entries as they were written.
    """
    rounded = _rounded_rows(values, totals, first, given, place)
    if len(rounded):
        others = f", like {len(rounded) - 1:,} more" * (len(rounded) > 1)
        note(
            f"{place(int(rounded[0]))}: the probabilities sum to {totals[rounded[0]]:.15g}, "
            f"which their rounding explains, so the row was rescaled to 1{others}"
        )


def distributions(rows: Sequence[Sequence[Any]], place: Place) -> list[list[Fraction]]:
    """Rows of numbers as they were given, checked and rescaled to sum to exactly 1."""
    exact = [_weights(row, place(number)) for number, row in enumerate(rows)]
    if any(sum(row) != 1 for row in exact):
        check_rows(*_flat(exact, rows), place)
    return [rescaled(row) for row in exact]


def distribution(row: Sequence[Any], what: str) -> list[Fraction]:
    """One row of a law that is asked for again and again, so its note names no place."""
    exact = _weights(row, what)
    if abs(sum(exact) - 1) > _noise(1) and len(
        _rounded_rows(*_flat([exact], [row]), lambda _: what)
    ):
        note(f"probabilities that sum to {float(sum(exact)):.15g} by rounding were rescaled to 1")
    return rescaled(exact)


def require_near_one(row: Iterable[Fraction], what: str) -> None:
    if abs((total := sum(row, Fraction(0))) - 1) > ROW_TOLERANCE:
        raise _wrong_sum(what, real_number(total, what))


def rescaled(row: Iterable[Fraction]) -> list[Fraction]:
    total = sum(weights := list(row))
    return weights if total == 1 else [weight / total for weight in weights]


def _weights(row: Sequence[Any], what: str) -> list[Fraction]:
    weights = [exact_number(entry, f"{what}: a probability") for entry in row]
    if negative := [weight for weight in weights if weight < 0]:
        raise InputError(f"{what}: a probability is negative ({negative[0]})")
    require_near_one(weights, what)
    return weights


def _flat(
    exact: Sequence[Sequence[Fraction]], rows: Sequence[Sequence[Any]]
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    return (
        np.array([float(weight) for row in exact for weight in row]),
        np.array([float(sum(row)) for row in exact]),
        np.array([0, *accumulate(map(len, exact))]),
        np.fromiter((entry for row in rows for entry in row), object),
    )


def _wrong_sum(what: str, total: float) -> InputError:
    cause = ", and the rounding of their digits does not explain that; is an outcome missing?"
    return InputError(
        f"{what}: the probabilities sum to {total:.15g}, not 1"
        + cause * bool(0 < 1 - total < 2 * ROW_TOLERANCE)
    )


def _noise(count: Any) -> Any:
    """How far from 1 doubles alone can take the sum of so many probabilities."""
    return (2 * count + 16) * DOUBLE_ROUNDOFF


def _rounded_rows(
    values: np.ndarray, totals: np.ndarray, first: np.ndarray, given: np.ndarray, place: Place
) -> np.ndarray:
    """The rows that need rescaling."""
    [rows] = (~(abs(totals - 1) <= _noise(0))).nonzero()
    if not len(rows):
        return rows
    for row in rows[~(abs(totals[rows] - 1) <= float(ROW_TOLERANCE) * (1 + 1e-9))][:1]:
        raise _wrong_sum(place(int(row)), totals[row])
    # A printed 0 explains nothing: an outcome that was rounded away is lost all the same.
    possible = values > 0
    count = np.add.reduceat(possible, first[:-1], dtype=np.int64)
    rows = rows[abs(totals[rows] - 1) > _noise(count[rows])]
    if len(rows):
        chosen = np.zeros(len(totals), bool)
        chosen[rows] = True
        entries = possible & chosen.repeat(np.diff(first))
        explained = _explained(values[entries], given[entries], count[rows], totals[rows] - 1)
        for row in rows[~explained][:1]:
            raise _wrong_sum(place(int(row)), totals[row])
    return rows


def _explained(
    values: np.ndarray, given: np.ndarray, count: np.ndarray, excess: np.ndarray
) -> np.ndarray:
    """For each row of `count` entries, whether a distribution could have been rounded to it."""
    starts, noise = count.cumsum() - count, _noise(count)
    explained = abs(excess) <= (count + 1) * SINGLE_ROUNDOFF
    if explained.any():
        explained &= np.logical_and.reduceat(_is_single(values), starts)
    if not explained.all():
        decimals, significant = _digits(values, given)
        # Final zeros are often dropped, so a row's longest entry tells how all were rounded:
        # to so many decimals, or to so many significant digits.
        most_decimals = np.maximum.reduceat(decimals, starts).repeat(count)
        most_significant = np.maximum.reduceat(significant, starts).clip(*SIGNIFICANT_DIGITS)
        leading = np.ceil(np.log10(values))
        last_place = np.maximum(-most_decimals, leading - most_significant.repeat(count))
        units = np.add.reduceat(np.where(significant > 0, 10.0**last_place, 0), starts)
        # Digits that fill every place may have been cut off, as in 0.333333 and 0.666666.
        short = np.round(values, 15) * 10.0 ** most_decimals.clip(max=15)
        filled = (significant > 0) & (decimals == most_decimals) & (np.rint(short) % 10 != 0)
        shortfall = np.where(np.logical_and.reduceat(filled, starts), units, units / 2)
        explained |= (-shortfall + noise < excess) & (excess <= units / 2 + noise)
    return explained & (count > 1)  # a certain outcome has nothing to round


def _is_single(values: np.ndarray) -> np.ndarray:
    """Whether each double is a single-precision number, or the shortest decimal for one."""
    distinct, position = np.unique(values, return_inverse=True)
    narrow = distinct.astype(np.float32)
    single = narrow == distinct
    single[~single] = narrow[~single].astype(str).astype(float) == distinct[~single]
    return single[position]


def _digits(values: np.ndarray, given: np.ndarray) -> np.ndarray:
    """The decimals and the significant digits of each entry."""
    if given.dtype.hasobject:
        places: dict[str, int] = {}
        position = np.array([places.setdefault(text, len(places)) for text in map(_text, given)])
        distinct = list(places)
    else:
        doubles, position = np.unique(values, return_inverse=True)
        distinct = list(map(str, doubles.tolist()))
    return np.array([_printed(text) for text in distinct], np.int32)[position].T


def _text(entry: Any) -> str:
    """An entry as it was printed. A `Fraction` that equals a short decimal was read from one."""
    if isinstance(entry, Fraction):
        return str(float(entry) if Fraction(str(float(entry))) == entry else entry)
    return str(entry).strip().replace("−", "-").replace("_", "")


def _printed(text: str) -> tuple[int, int]:
    """A fraction such as 1/3 was not rounded, and has no digits."""
    if not (match := _DECIMAL.fullmatch(text)):
        return 0, 0
    whole, fraction, exponent, percent = match.groups()
    decimals = len(fraction) - int(exponent or 0) + 2 * len(percent)
    digits = (whole + fraction).lstrip("0")
    if len(digits) > DOUBLE_DIGITS:
        _, shortest, power = Decimal(str(float(f"{digits}e{-decimals}"))).as_tuple()
        return -int(power), len(shortest)
    return decimals, len(digits)
