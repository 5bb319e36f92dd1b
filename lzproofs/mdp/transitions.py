"""MDPs from lists of labelled transitions, whose numbers are exact."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import count, pairwise
from typing import Any

import numpy as np

from lzproofs.errors import InputError
from lzproofs.files import labels as spellings
from lzproofs.files.numbers import ROW_TOLERANCE, exact_number
from lzproofs.files.probabilities import check_rows, require_near_one, rescaled
from lzproofs.mdp.layout import MAX_REWARD, MIN_PROBABILITY, Layout
from lzproofs.mdp.loops import offsets, owners
from lzproofs.mdp.rationals import doubles, objects

# Where it stands in its source, and its state, action, next state, probability and reward.
Transition = tuple[int, Sequence[Any]]
# The exact value of each number, given with where it first stands.
Reader = Callable[[dict[Any, int]], Mapping[Any, Fraction]]


def assemble(
    transitions: Iterable[Transition], place: str, read: Reader, case: str | None
) -> Layout:
    """Check the transitions, each named by `place` and its number, and build their MDP.

    States and actions are numbered in the order in which they first head a transition. `case`
    says whether to "ignore" differences in how a label is spelt, or to "keep" them.
    """
    table, labels, actions, typed, numbers = _coded(transitions, read)
    if (case := spellings.case_rule(case)) == "ignore":
        labels, actions = _merged(table, [1, 3], labels), _merged(table, [2], actions)
    elif case is None:
        _check_spellings(table, labels, actions)
    labels, states = _heads_first(table, labels)
    table = table[np.lexsort((table[:, 2], table[:, 1]))]
    where, state, action, successor, weight, reward = table.T
    first_move = np.flatnonzero(np.diff(state * len(actions) + action, prepend=-1, append=-1))
    starts, pair = first_move[:-1], owners(first_move)

    order = np.lexsort((successor, pair))
    for index in np.flatnonzero((np.diff(successor[order]) == 0) & (np.diff(pair) == 0))[:1]:
        move, again = order[index : index + 2]
        raise InputError(
            f"{place}s {where[move]} and {where[again]} both give the transition from state "
            f"{labels[state[move]]!r} by action {actions[action[move]]!r} "
            f"to {labels[successor[move]]!r}"
        )

    def row_name(row: int) -> str:
        move = starts[row]
        names = f"state {labels[state[move]]!r}, action {actions[action[move]]!r}"
        return f"{names} ({place} {where[move]})"

    sign = np.array([(number.numerator > 0) - (number.numerator < 0) for number in numbers])
    huge = np.array([abs(n.numerator) > int(MAX_REWARD) * n.denominator for n in numbers])
    rounded = doubles(np.where(huge, int(MAX_REWARD), numbers))
    totals = np.add.reduceat(rounded[weight], starts)
    for move in np.flatnonzero(sign[weight] < 0)[:1]:
        cause = f"a probability is negative ({typed[weight[move]]})"
        raise InputError(f"{row_name(pair[move])}: {cause}")
    for row in np.flatnonzero(abs(totals - 1) > float(ROW_TOLERANCE) - 1e-7).tolist():
        require_near_one(numbers[weight[starts[row] : first_move[row + 1]]], row_name(row))
    check_rows(rounded[weight], totals, first_move, typed[weight], row_name)
    totals[abs(totals - 1) < 2.0**-50] = 1  # mere rounding
    probability, possible = rounded[weight] / totals[pair], sign[weight] > 0

    for move in np.flatnonzero(possible & (successor >= states))[:1]:
        raise InputError(
            f"{place} {where[move]} leads to state {labels[successor[move]]!r}, which has no action"
        )
    for number in where[huge[reward]][:1]:
        raise InputError(f"{place} {number}: a reward's size must be at most {MAX_REWARD:g}")
    for number in where[possible & (probability < MIN_PROBABILITY)][:1]:
        raise InputError(
            f"{place} {number}: a probability must be 0 or at least {MIN_PROBABILITY:g}"
        )
    weights, rewards = numbers[weight], numbers[reward]

    def exact() -> tuple[np.ndarray, np.ndarray]:
        rows = (rescaled(weights[start:stop]) for start, stop in pairwise(first_move))
        return objects(chance for row in rows for chance in row), rewards

    return Layout(
        first_pair=offsets(np.bincount(state[starts])),
        action=action[starts],
        first_move=first_move,
        successor=successor,
        probability=probability,
        move_reward=rounded[reward],
        exact=exact,
        states=labels[:states],
        actions=actions,
    )


def _coded(
    transitions: Iterable[Transition], read: Reader
) -> tuple[np.ndarray, list[str], list[str], np.ndarray, np.ndarray]:
    """A row of six integers for each transition, and what they stand for: the states' labels, the
    actions' labels, and the numbers, as typed and as fractions."""
    codes: list[dict[Any, int]] = [defaultdict(count().__next__) for _ in range(3)]
    labels, actions, numbers = codes
    flat = array("q")
    for where, (state, action, successor, weight, reward) in transitions:
        flat.extend(
            (
                where,
                labels[state],
                actions[action],
                labels[successor],
                numbers[weight],
                numbers[reward],
            )
        )
    if not flat:
        raise InputError("there are no transitions")
    table = np.frombuffer(flat, np.int64).reshape(-1, 6)
    first_row = np.unique(table[:, 4:], return_index=True)[1] // 2
    value = read(dict(zip(numbers, table[first_row, 0].tolist(), strict=True)))
    exact = objects(value[key] for key in numbers)
    return table, list(labels), list(actions), objects(numbers), exact


def _merged(table: np.ndarray, columns: list[int], names: list[str]) -> list[str]:
    """Give all spellings of a label one code in those columns."""
    codes: dict[str, int] = defaultdict(count().__next__)
    merged = np.array([codes[name] for name in spellings.usual_spellings(names)])
    table[:, columns] = merged[table[:, columns]]
    return list(codes)


def _check_spellings(table: np.ndarray, labels: list[str], actions: list[str]) -> None:
    """Refuse a state that may have been split in two.

    States that both offer some action, as `AA` and `Aa` may, cannot be one. Two spellings of an
    action change no gain, since an action is chosen afresh in each state.
    """
    apart = spellings.padded_twins(labels)
    if twins := spellings.twins(labels):
        offered = defaultdict(set)
        for state, action in np.unique(table[:, 1:3], axis=0).tolist():
            offered[labels[state]].add(actions[action])
        split = [(one, other) for one, other in twins if not offered[one] & offered[other]]
        spellings.refuse_twins("the states", split)
    spellings.note_twins("the states", twins + apart)
    spellings.note_twins("the actions", spellings.twins(actions) + spellings.padded_twins(actions))


def _heads_first(table: np.ndarray, labels: list[str]) -> tuple[list[str], int]:
    """Number the states as they first head a transition, and say how many ever do."""
    heading = np.full(len(labels), len(table))
    heads, first_row = np.unique(table[:, 1], return_index=True)
    heading[heads] = first_row
    order = heading.argsort(kind="stable")
    table[:, [1, 3]] = order.argsort()[table[:, [1, 3]]]
    return objects(labels)[order].tolist(), len(heads)


def from_transitions(transitions: Iterable[Sequence[Any]], case: str | None = None) -> Layout:
    checked, numbers = [], {}
    state_name, action_name = _namer(), _namer()
    for number, row in enumerate(transitions, 1):
        if not hasattr(row, "__len__") or len(row) != 5:
            raise InputError(
                f"transition {number} must be (state, action, next state, probability, reward)"
            )
        state, action, successor, weight, reward = row
        chance = exact_number(weight, f"the probability of transition {number}")
        weight = weight if isinstance(weight, Fraction) else str(weight)  # keeps its digits
        reward = exact_number(reward, f"the reward of transition {number}")
        numbers[weight], numbers[reward] = chance, reward
        names = state_name(state), action_name(action), state_name(successor)
        checked.append((number, (*names, weight, reward)))
    return assemble(checked, "transition", lambda _: numbers, case)


def _namer() -> Callable[[Any], str]:
    """Values that Python holds equal, such as 1 and 1.0, get one name."""
    names: dict[Any, str] = {}

    def name(value: Any) -> str:
        try:
            return names.setdefault(value, str(value))
        except TypeError:  # a list, say
            return str(value)

    return name
