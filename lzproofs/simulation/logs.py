"""A logged stream of actions and responses, from a CSV file or from Python, checked and coded."""

import os
import re
from collections.abc import Sequence
from decimal import Decimal
from operator import mul
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lzproofs.errors import InputError, note
from lzproofs.files import labels
from lzproofs.files.tables import open_table

MAX_LABELS = 2**16
_GAP = re.compile(r"[-–?.]|n/?a|nan|null|none|-?inf|#.+", re.IGNORECASE)  # for a missing number
_UNIT = re.compile(r"\([^\d]*\)|\[[^\d]*\]")


class Log(NamedTuple):
    name: str
    actions: list[str]
    responses: list[str]
    action_codes: np.ndarray  # of each distinct pair
    response_codes: np.ndarray
    codes: Sequence[int]  # each step's pair


def read_log(stream: Any, case: str | None) -> Log:
    case = labels.case_rule(case)
    if isinstance(stream, str | os.PathLike):
        name = str(stream)
        pairs, codes = open_table(Path(stream), ("action", "response")).coded_rows()
    else:
        name = "the stream"
        pairs, codes = _coded(stream)
    if not len(codes):
        raise InputError(f"{name} has no steps")
    _require_only_steps(name, pairs, np.asarray(codes))
    (actions, action_codes), (responses, response_codes) = (
        _alphabet([pair[side] for pair in pairs], f"{name}: the {what}", case)
        for side, what in enumerate(("actions", "responses"))
    )
    return Log(name, actions, responses, action_codes, response_codes, codes)


def _coded(stream: Any) -> tuple[list[tuple[Any, ...]], Any]:
    """The distinct pairs, and each step's place among them."""
    places: dict[tuple[Any, ...], int] = {}
    try:
        steps = stream.tolist() if isinstance(stream, np.ndarray) else stream
        if hasattr(stream, "columns"):  # a DataFrame, which would iterate over its headings
            steps = zip(stream["action"], stream["response"], strict=True)
        codes = np.fromiter((places.setdefault((a, x), len(places)) for a, x, *_ in steps), int)
    except (TypeError, ValueError, KeyError):
        raise InputError("each step of a stream must be a pair (action, response)") from None
    if any(symbol is None or symbol != symbol for pair in places for symbol in pair):
        raise InputError("a step of the stream has no action or no response")
    return list(places), codes


def _require_only_steps(name: str, pairs: list[tuple[Any, ...]], codes: np.ndarray) -> None:
    """Refuse a row of units at the top, or of totals at the foot under any heading or none."""
    if len(codes) < 3 or len(pairs) < 2:
        return
    columns = [[str(pair[side]) for pair in pairs] for side in (0, 1)]

    def refusal(row: str, pair: tuple[Any, ...], kind: str) -> InputError:
        cells = ", ".join(map(str, pair))
        return InputError(f"{name}: the {row} row ({cells}) looks like {kind}; delete it")

    if codes[1:].min() > 0 and all(map(_is_unit, columns)):
        raise refusal("first", pairs[0], "units")
    if codes[:-1].max() < len(pairs) - 1 and all(_is_total(each, codes[:-1]) for each in columns):
        raise refusal("last", pairs[-1], "totals")


def _is_unit(symbols: list[str]) -> bool:
    first, *later = symbols
    if _UNIT.fullmatch(first):
        return not any(map(_UNIT.fullmatch, later))
    return bool(_GAP.fullmatch(first)) and all(map(_is_number, later))


def _is_total(symbols: list[str], steps: np.ndarray) -> bool:
    *earlier, last = symbols
    if last in earlier or not isinstance(total := labels.spelling(last), Decimal):
        return False
    values = [labels.spelling(symbol) for symbol in earlier]
    numbers = [value for value in values if isinstance(value, Decimal)]
    if len(numbers) < len(values):
        return not numbers and total == len(steps)
    added = sum(map(mul, numbers, np.bincount(steps).tolist()))
    return total in (len(steps), added) and total > max(numbers) + 1  # else it's the next label


def _is_number(name: str) -> bool:
    return isinstance(labels.spelling(name), Decimal)


def _note_gaps(what: str, names: list[str]) -> None:
    gaps = set(filter(_GAP.fullmatch, names))
    if 0 < len(gaps) < len(names) and all(name in gaps or _is_number(name) for name in names):
        note(f"{what} are numbers but for {min(gaps)!r}, which counts as a move, not as a gap")


def _alphabet(symbols: list[Any], what: str, case: str | None) -> tuple[list[str], np.ndarray]:
    named = {symbol: str(symbol) for symbol in dict.fromkeys(symbols)}  # 1 and 1.0 are one key
    names = list(dict.fromkeys(named.values()))
    if case is None:
        labels.refuse_twins(what, labels.twins(names))
    if case != "keep":
        _note_gaps(what, names)
        labels.note_twins(what, labels.padded_twins(names))
    usual = dict(
        zip(names, labels.usual_spellings(names) if case == "ignore" else names, strict=True)
    )
    places = {name: place for place, name in enumerate(dict.fromkeys(usual.values()))}
    if len(places) > MAX_LABELS:
        raise InputError(f"{what} have {len(places):,} labels; the limit is {MAX_LABELS:,}")
    return list(places), np.array([places[usual[named[s]]] for s in symbols], np.uint16)
