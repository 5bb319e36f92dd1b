"""Expanding an environment file's default row and its exceptions into full tables."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lzproofs.errors import InputError, unknown_name
from lzproofs.files.documents import fields
from lzproofs.files.labels import label, spelling
from lzproofs.files.numbers import exact_number
from lzproofs.files.probabilities import distributions

ANY = "*"
PARTS = ("transition", "reward")
UNSET = -1


def expand(
    order: int, actions: Sequence[str], responses: Sequence[str], default: Any, exceptions: Any
) -> tuple[np.ndarray, np.ndarray]:
    """The full tables. Where exceptions overlap, the later one holds."""
    if not isinstance(exceptions, list):
        raise InputError("exceptions must be a list; in TOML, head each with [[exceptions]]")
    rules = {"default": fields(default, "default", optional=PARTS)}
    for number, rule in enumerate(exceptions, 1):
        where = f"exception {number}"
        rules[where] = fields(rule, where, optional=("after", "action", *PARTS))
        if not rules[where].keys() & PARTS:
            raise InputError(f"{where} sets neither transition nor reward")
    scopes = {
        where: _scope(rule, where, order, actions, responses) for where, rule in rules.items()
    }
    tables = []
    for part in PARTS:
        setters = [where for where, rule in rules.items() if part in rule]
        rows = [_row(rules[where][part], part, where, responses) for where in setters]
        if part == "transition":
            rows = distributions(rows, setters.__getitem__)
        chosen = np.full((len(actions), len(responses)) * order + (len(actions),), UNSET)
        for number, where in enumerate(setters):
            chosen[scopes[where]] = number
        if UNSET in chosen:
            raise InputError(f"default needs a {part}, since the exceptions don't cover every case")
        for number in np.setdiff1d(range(len(setters)), chosen):
            if setters[number] != "default":
                raise InputError(
                    f"the {part} of {setters[number]} never applies, since later exceptions "
                    "cover all its cases; put the more general ones first"
                )
        tables.append(np.array(rows, object)[chosen.reshape(-1, len(actions))])
    return tables[0], tables[1]


def _scope(
    rule: dict[str, Any], where: str, order: int, actions: Sequence[str], responses: Sequence[str]
) -> tuple[int | slice, ...]:
    """Which histories and actions a rule covers, as an index with an axis for each symbol."""
    after = rule.get("after", [])
    if isinstance(after, list) and len(after) == 2 and not any(map(_is_pair, after)):
        after = [after]  # one pair, without the outer brackets
    if not isinstance(after, list) or not all(map(_is_pair, after)):
        raise InputError(f'{where}: after must list pairs, as in [["action", "response"]]')
    if len(after) > order:
        raise InputError(f"{where} looks back {len(after)} steps, but the order is {order}")
    scope = []
    for action, response in [[ANY, ANY]] * (order - len(after)) + after:
        scope += [_match(action, actions, "action", where)]
        scope += [_match(response, responses, "response", where)]
    return (*scope, _match(rule.get("action", ANY), actions, "action", where))


def _is_pair(value: Any) -> bool:
    return isinstance(value, list) and len(value) == 2


def _match(name: Any, names: Sequence[str], kind: str, where: str) -> int | slice:
    """A symbol's index, or all of them for `*`. Its spelling matters only where it must."""
    text = label(str(name))
    if text in names:
        return names.index(text)
    if text == ANY:
        return slice(None)
    alike = [place for place, known in enumerate(names) if spelling(known) == spelling(text)]
    if len(alike) != 1:
        raise InputError(f"{where}: {unknown_name(kind, text, names)}")
    return alike[0]


def _row(given: Any, part: str, where: str, responses: Sequence[str]) -> list[Any]:
    """A number for each response, from a list, a table by name, or a shorthand."""
    what = f"{where}: the {part}"
    if not isinstance(given, list | dict):
        if part == "reward":
            given = {ANY: given}
        elif str(given).lower() == "uniform" and str(given) not in responses:
            given = {ANY: f"1/{len(responses)}"}
        else:
            given = {given: 1}  # a response that is certain
    if isinstance(given, dict):
        given = _by_name(given, what, where, responses)
    if len(given) != len(responses):
        raise InputError(f"{what} has {len(given)} entries, for {len(responses)} responses")
    if part == "transition":
        return given  # as typed, since its digits tell what rounding can explain
    row = [exact_number(number, what) for number in given]
    if not 0 <= min(row) <= max(row) <= 1:
        raise InputError(f"{what} must lie in [0, 1], not {min(row) if min(row) < 0 else max(row)}")
    return row


def _by_name(table: dict[Any, Any], what: str, where: str, responses: Sequence[str]) -> list[Any]:
    names: dict[int | str, Any] = {}
    for name in table:
        place = _match(name, responses, "response", where)
        if (first := names.setdefault(place if isinstance(place, int) else ANY, name)) != name:
            raise InputError(f"{what} names one response twice, as {first!r} and {name!r}")
    rest = table[names[ANY]] if ANY in names else 0
    return [table[names[place]] if place in names else rest for place in range(len(responses))]
