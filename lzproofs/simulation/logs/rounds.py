"""Round numbers: they show where one player's rows end, and which two rows are one round."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

import numpy as np

from lzproofs.simulation.logs.moves import MISSED, Column

_NUMBER = r"([_.]?(id|index|idx|number|num|no|nr|n|#|code|count|this_n|id_in_subsession)\.?)?"
_ROUND = r"round|trial|period|runde|ronda"
_GAME = r"(super_?)?game|match|pair|dyad|couple|group|room|table|session|block|treatment|experiment"
_OTHER = r"opp|opponent|other|partner|rival|bot|computer|comp|cpu|ai"
ROUND_NAMES = (  # the likelier first
    re.compile(rf"(\w+\.|n_|num_|game_)?({_ROUND})({_NUMBER}|s\.this_n|_in_\w+)"),
    re.compile(rf"(turn|step|t|timestep|iteration){_NUMBER}|move_(number|num|no|nr|index)\.?"),
)
GAME_NAME = re.compile(rf"(id_)?({_GAME}){_NUMBER}")
PLAYER_NAME = re.compile(rf"(player|subject|subj|participant|user|worker)(_name|{_NUMBER})|id")
OPPONENT_NAME = re.compile(rf"({_OTHER})(_player)?(_name|{_NUMBER})")
OPPONENTS_MOVE = re.compile(rf"({_OTHER})s?[_.]?(move|choice|action|decision|response|coop\w*)")


def round_names(header: Iterable[str]) -> list[str]:
    """The columns that may number the rounds."""
    found = (list(filter(pattern.fullmatch, header)) for pattern in ROUND_NAMES)
    return next(filter(None, found), [])


def finest(counters: dict[str, np.ndarray]) -> str | None:
    """Of the columns of whole numbers, the one that changes most often: trials, not blocks."""
    changes = {
        name: np.count_nonzero(np.diff(known))
        for name, numbers in counters.items()
        if len(known := numbers[np.isfinite(numbers)]) and (known == known.round()).all()
    }
    return max(changes, key=changes.__getitem__, default=None)


def joint_codes(columns: Iterable[np.ndarray], rows: int) -> np.ndarray:
    """A code for each row, which two rows share if they agree in every column."""
    codes = np.zeros(rows, np.int64)
    for column in columns:
        if column.dtype.kind == "f":
            column = np.unique(column, return_inverse=True)[1]
        if codes.max() >= 2**31:
            codes = np.unique(codes, return_inverse=True)[1]
        codes = codes * (int(column.max()) + 1) + column
    return codes


def in_order(groups: np.ndarray, rounds: np.ndarray) -> bool:
    """Whether rounds rise within each group, given rows that are sorted by group."""
    return not ((groups[1:] == groups[:-1]) & (rounds[1:] <= rounds[:-1])).any()


def first_repeat(groups: np.ndarray, rounds: np.ndarray) -> tuple[int, int] | None:
    """The earliest row whose group has had its round already, after the row that had it."""
    order = np.lexsort((rounds, groups))
    again = np.flatnonzero((np.diff(groups[order]) == 0) & (np.diff(rounds[order]) == 0))
    if not len(again):
        return None
    at = again[order[again + 1].argmin()]
    return order[at], order[at + 1]


def opponents(
    rounds: np.ndarray, games: Sequence[Column], by: Sequence[Column], named: Sequence[Column]
) -> np.ndarray | None:
    """For each row, the other player's row in that round, if the rows do come in twos.

    `games` are the columns that tell games apart, and `named` those that may name the opponent.
    """
    numbered = np.flatnonzero(np.isfinite(rounds))
    shared = joint_codes([rounds, *(game.codes for game in games)], len(rounds))
    for more in _meetings(by, named):
        keys = (
            joint_codes([*more, np.unique(shared, return_inverse=True)[1]], len(rounds))
            if more
            else shared
        )
        order = numbered[np.argsort(keys[numbered], kind="stable")]
        same = np.diff(keys[order]) == 0
        if not (same[1:] & same[:-1]).any() and 4 * same.sum() > len(order):
            other = np.full(len(rounds), MISSED)
            first, second = order[:-1][same], order[1:][same]
            other[first], other[second] = second, first
            return other
    return None


def _meetings(by: Sequence[Column], named: Sequence[Column]) -> Iterator[list[np.ndarray]]:
    """What else the two rows of a round may share: the two names, or some of the `by` columns."""
    for opponent in named:
        for player in by:
            if set(opponent.labels) & set(player.labels):
                codes = {name: code for code, name in enumerate(player.labels)}
                theirs = np.array([codes.setdefault(name, len(codes)) for name in opponent.labels])
                both = player.codes, theirs[opponent.codes]
                yield [np.minimum(*both), np.maximum(*both)]
                return
    for size in range(len(by)):
        for columns in combinations(by, size):
            yield [column.codes for column in columns]
