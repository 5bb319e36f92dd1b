"""`lzproofs measure`: phrases and U of a logged stream."""

from pathlib import Path
from typing import TYPE_CHECKING

from lzproofs.cli.display import JsonFlag, print_json, print_table, progress_bar
from lzproofs.cli.run import print_checkpoints

if TYPE_CHECKING:
    from lzproofs.simulation.measurements import Measurement, Measurements

HEADINGS = {"phrases": "phrases", "lz78_phrases": "LZ78 phrases", "U": "U"}
GROUPS_SHOWN = 500


def measure(
    stream: Path,
    /,
    *,
    order: str,
    action: str | None = None,
    response: str | None = None,
    by: list[str] | None = None,
    round: str | None = None,
    missed: list[str] | None = None,
    case: str | None = None,
    shuffles: str | None = None,
    seed: str = "0",
    json: JsonFlag = False,
) -> None:
    """Measure phrases and U on a logged stream.

    Parameters
    ----------
    stream
        A CSV or .xlsx file with a row for each round, or for each player in each round, or a bare
        sequence of moves.
    order
        k: a step counts towards U once its context holds this many pairs.
    action
        The column of the player's moves, if it is not named action.
    response
        The column of the opponent's moves, if it is not named response; none for the moves alone.
    by
        A column that tells players or games apart, each of which is measured. It can be repeated.
    round
        The column of round numbers, by which rows are then sorted; none to take rows as they stand.
    missed
        A label that marks a missed move, as a blank and NA do. It can be repeated.
    case
        ignore or keep. It is needed only if labels differ as rock and Rock do, or 1 and 1.0.
    shuffles
        How many random orders of the steps to compare with: 20, or fewer for a long stream.
    seed
        The seed of those orders.
    """
    from lzproofs.simulation import streams
    from lzproofs.simulation.measurements import Measurements

    with progress_bar("measuring") as progress:
        result = streams.measure(
            stream,
            order,
            case,
            action=action,
            response=response,
            by=by,
            round=round,
            missed=missed,
            shuffles=shuffles,
            seed=seed,
            progress=progress,
        )
    if json:
        print_json(result.to_json())
    elif isinstance(result, Measurements):
        _print_groups(result)
    else:
        _print_stream(result)


def _print_stream(result: "Measurement") -> None:
    print(result)
    _print_labels([result])
    if result.missed:
        print(f"rounds left out for a missed move: {result.missed:,}")
    print()
    print_checkpoints([result.checkpoints])
    if result.shuffled:
        print(
            f"\nAgainst the same steps in random order (shuffles: {result.shuffled['shuffles']:,}):"
        )
        rows = [[title, *_compared(result, name)] for name, title in HEADINGS.items()]
        print_table(["", "as played", "shuffled"], rows, numeric=["as played", "shuffled"])


def _print_groups(result: "Measurements") -> None:
    print(result)
    _print_labels(result.groups)
    print()
    shuffled = ["shuffled"] * bool(result[0].shuffled)
    figures = ["steps", "missed", *(h for title in HEADINGS.values() for h in (title, *shuffled))]
    rows = [
        [*group.by.values(), f"{group.last.t:,}", f"{group.missed:,}"]
        + [text for name in HEADINGS for text in _compared(group, name)]
        for group in result.groups[:GROUPS_SHOWN]
    ]
    print_table([*result[0].by, *figures], rows, numeric=figures)
    if len(result) > GROUPS_SHOWN:
        print(f"and {len(result) - GROUPS_SHOWN:,} more, which --json gives")


def _print_labels(streams: "list[Measurement]") -> None:
    for what in ("actions", "responses"):
        labels = list(dict.fromkeys(name for each in streams for name in getattr(each, what)))
        more = f", ... ({len(labels):,} in all)" * (len(labels) > 10)
        if labels:
            print(f"{what}: {', '.join(labels[:10])}{more}")


def _compared(stream: "Measurement", name: str) -> list[str]:
    """A measure as played, and its mean and standard deviation over the shuffles."""
    played = format(stream.last.measure(name), ",.1f" if name == "U" else ",")
    if not stream.shuffled:
        return [played]
    spread = stream.shuffled["sd"][name]
    return [
        played,
        f"{stream.shuffled[name]:,.1f}" + ("" if spread is None else f" ± {spread:,.1f}"),
    ]
