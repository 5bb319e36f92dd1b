"""From a log as it was kept to each player's own stream of actions and responses."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from lzproofs.errors import InputError, note
from lzproofs.files.tables import MissingColumnsError, column_name
from lzproofs.simulation.logs import moves, rounds
from lzproofs.simulation.logs.moves import MISSED, Column
from lzproofs.simulation.logs.sources import ACTION, RESPONSE, Rows, Source, open_source

NONE = "none"  # in place of a column's name
OPTIONS = (
    "Name the player's moves with --action, the opponent's with --response, "
    "and the player or the game with --by"
)


@dataclass(frozen=True)
class Layout:
    """What the user has said about a log. `measure` describes each field."""

    action: str | None
    response: str | None
    by: Sequence[str]
    round: str | None
    missed: Sequence[str]
    case: str | None


class Stream(NamedTuple):
    by: dict[str, str]
    steps: slice  # of the log's columns
    missed: int


class Log(NamedTuple):
    name: str
    actions: Column  # stream after stream
    responses: Column  # with no labels, if there are only actions
    streams: list[Stream]


def read_log(stream: Any, layout: Layout) -> Log:
    try:
        return _Reader(stream, layout).log()
    except MissingColumnsError as error:
        raise InputError(f"{error}. {OPTIONS}") from None


class _Reader:
    def __init__(self, stream: Any, layout: Layout) -> None:
        self.layout = layout
        self.action = column_name(layout.action or ACTION)
        self.response = column_name(layout.response or RESPONSE)
        self.by = list(map(column_name, layout.by))
        own = [self.response] * (self.response not in (self.action, NONE))
        given, usual = (own, []) if layout.response else ([], own)
        self.source: Source = open_source(stream, [self.action, *given], usual)
        self.name, self.header = self.source.name, list(map(column_name, self.source.header))
        self.sides = [self.action, *given, *(name for name in usual if name in self.header)]
        self.others = [name for name in self.header if name not in (*self.sides, *self.by)]
        self.rows = self._rows()
        self.counter = rounds.finest(self.rows.counters)
        if self.rows.counters and layout.round and not self.counter:
            raise InputError(f"{self.name}: the column {layout.round} must hold whole numbers")

    def _rows(self) -> Rows:
        counters = rounds.round_names(self.others)
        if self.layout.round:
            counters = [name for name in [column_name(self.layout.round)] if name != NONE]
        needed = [*self.sides, *self.by, *counters]
        if missing := [name for name in needed if name not in self.header]:
            raise MissingColumnsError(self.name, missing, self.source.header)
        if twice := [name for name in (*self.sides, *self.by) if needed.count(name) > 1]:
            raise InputError(f"{self.name}: the column {twice[0]} is given twice")
        names = [*self.sides, *self.by]
        if len(self.sides) == 1 and self.by and self.response != NONE:
            names += filter(rounds.GAME_NAME.fullmatch, self.others)
            names += filter(rounds.OPPONENT_NAME.fullmatch, self.others)
        if not (self.by or counters or self.layout.round):
            names += filter(rounds.PLAYER_NAME.fullmatch, self.others)
        rows = self.source.read([n for n in dict.fromkeys(names) if n not in counters], counters)
        if not len(rows.columns[self.action].codes):
            raise InputError(f"{self.name} has no steps")
        return rows

    def log(self) -> Log:
        sides = [self.rows.columns[name] for name in self.sides]
        moves.require_only_steps(self.name, sides)
        sides = [moves.without_missed(side, self.layout.missed) for side in sides]
        played = np.logical_or.reduce([side.codes != MISSED for side in sides])
        by = [self._players(name, played) for name in self.by]
        groups = _in_order_of_appearance([column.codes for column in by], len(played))
        order = self._order(groups, played)
        if len(sides) == 1:
            sides += self._responses(sides[0], by)
        kept = order[np.logical_and.reduce([side.codes[order] != MISSED for side in sides])]
        if not len(kept):
            raise InputError(f"{self.name} has no steps: every round has a missed move")
        actions, *responses = (
            moves.alphabet(side.at(kept), f"{self.name}: the {what}", self.layout.case)
            for side, what in zip(sides, ("actions", "responses"), strict=False)
        )
        responses.append(Column([], np.zeros(len(kept), np.int32)))
        return Log(self.name, actions, responses[0], self._streams(by, groups, kept))

    def _players(self, name: str, played: np.ndarray) -> Column:
        column = self.rows.columns[name]
        if "" in column.labels:
            for row in np.flatnonzero(played & (column.codes == column.labels.index("")))[:1]:
                raise InputError(f"{self.name}, {self.rows.place(row)}: the {name} is missing")
        return moves.one_spelling(column, f"{self.name}: in {name}, the labels", self.layout.case)

    def _order(self, groups: np.ndarray, played: np.ndarray) -> np.ndarray:
        """The rows that have a move, group after group."""
        order = np.flatnonzero(played).astype(np.uint32)
        if self.by:
            order = order[np.argsort(groups[order], kind="stable")]
        if not self.counter:
            for name, column in self.rows.columns.items():
                if not self.by and name not in self.sides and len(column.labels) > 1:
                    note(f"{self.name} is read as one stream; --by {name} would give one for each")
            return order
        numbers = self.rows.counters[self.counter]
        numbered = order[np.isfinite(numbers[order])]
        if self.layout.round and len(numbered) < len(order):
            row = order[~np.isfinite(numbers[order])].min()
            raise InputError(f"{self.name}, {self.rows.place(row)}: the {self.counter} is missing")
        if rounds.in_order(groups[numbered], numbers[numbered]):
            return order
        if repeat := rounds.first_repeat(groups[numbered], numbers[numbered]):
            earlier, row = numbered[list(repeat)]
            raise self._repeated(f"{self.counter} {numbers[row]:.0f}", earlier, row)
        if self.layout.round:
            return order[np.lexsort((numbers[order], groups[order]))]
        note(
            f"{self.name}: the rows are not in the order of {self.counter}, and were read as they "
            f"stand; give --round {self.counter} to sort them, or --by if they are several games"
        )
        return order

    def _repeated(self, which: str, earlier: int, row: int) -> InputError:
        within = f" for the same {' and '.join(self.by)}" * bool(self.by)
        names = [name for name in self.others if name and name != self.counter]
        patterns = rounds.PLAYER_NAME, rounds.GAME_NAME, *rounds.ROUND_NAMES
        likely = [name for name in names if any(each.fullmatch(name) for each in patterns)]
        choice = f" ({', '.join((likely or names)[:10])})" * bool(names)
        return InputError(
            f"{self.name}, {self.rows.place(row)}: {which} was already in "
            f"{self.rows.place(earlier)}{within}; give --by for each column that tells players or "
            f"games apart{choice}, or --round none to join the rows as they stand"
        )

    def _responses(self, actions: Column, by: Sequence[Column]) -> list[Column]:
        """With no column of responses, they are the other player's actions, or there are none."""
        if self.response == NONE:
            return []
        demanded = bool(self.layout.response)
        beside = list(filter(rounds.OPPONENTS_MOVE.fullmatch, self.others))
        if self.counter and by and (demanded or not beside):
            games, named = (
                [column for name, column in self.rows.columns.items() if pattern.fullmatch(name)]
                for pattern in (rounds.GAME_NAME, rounds.OPPONENT_NAME)
            )
            other = rounds.opponents(self.rows.counters[self.counter], games, by, named)
            if other is not None:
                if not demanded:
                    note(
                        f"{self.name}: each response is the {self.action} in the other player's "
                        f"row of that {self.counter}; --response none measures the moves alone"
                    )
                return [Column(actions.labels, np.append(actions.codes, MISSED)[other])]
        if demanded:
            raise InputError(
                f"{self.name}: to take responses from the other player's row, each round of a game "
                "must have two rows; give --by for the game and for the player, and --round"
            )
        if any(name and name != self.counter for name in self.others):
            if not self.layout.action:
                raise MissingColumnsError(self.name, [RESPONSE], self.source.header)
            option = f"--response {beside[0] if beside else 'COLUMN'}"
            note(f"{self.name}: the moves are measured alone; {option} adds the opponent's")
        return []

    def _streams(self, by: Sequence[Column], groups: np.ndarray, kept: np.ndarray) -> list[Stream]:
        sizes = np.bincount(groups[kept], minlength=groups.max() + 1)
        missed, ends = np.bincount(groups) - sizes, np.cumsum(sizes).tolist()
        if total := missed.sum():
            left_out = np.ones(len(groups), bool)
            left_out[kept] = False
            lost = np.count_nonzero(sizes == 0)
            note(
                f"{self.name}: left out {total:,} round{'s' * int(total > 1)} with a missed move, "
                f"the first in {self.rows.place(int(left_out.argmax()))}"
                + f", and with them {lost:,} of the groups"
                * bool(lost)
            )
        return [
            Stream(
                {
                    name: column(kept[end - 1])
                    for name, column in zip(self.layout.by, by, strict=True)
                },
                slice(end - size, end),
                gaps,
            )
            for size, end, gaps in zip(sizes.tolist(), ends, missed.tolist(), strict=True)
            if size
        ]


def _in_order_of_appearance(columns: list[np.ndarray], rows: int) -> np.ndarray:
    """Each row's group, numbered from 0."""
    if len(columns) < 2:
        return columns[0] if columns else np.zeros(rows, np.int8)
    joint = rounds.joint_codes(columns, rows)
    _, first, groups = np.unique(joint, return_index=True, return_inverse=True)
    return first.argsort().argsort()[groups]
