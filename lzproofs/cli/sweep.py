"""`lzproofs sweep`: run or resume a study, and print its means."""

import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from lzproofs.cli.display import JsonFlag, print_json, print_table, progress_bar
from lzproofs.cli.run import OWN_FORMAT, mean_text

if TYPE_CHECKING:
    from lzproofs.simulation.sweep import Sweep

MAX_ROWS = 40


def sweep(
    study: Path,
    /,
    *,
    out: Path,
    figure: Annotated[
        list[str] | None, Parameter(allow_leading_hyphen=True, json_list=False)
    ] = None,
    workers: str | None = None,
    scheduler: str | None = None,
    json: JsonFlag = False,
) -> int:
    """Run a study: environments × agents × settings × seeds × run lengths.

    Parameters
    ----------
    study
        A TOML file with environments, agents, seeds, steps and a [settings] table.
    out
        The folder for the runs, the table and the plots. Runs that it holds are not made again.
    figure
        A formula to plot against T, such as "U/(T/sqrt(log(T)))". Repeat it.
    workers
        How many local cores to use. By default all.
    scheduler
        The address of a Dask scheduler to use instead.
    """
    from lzproofs import sweeping

    with progress_bar("sweeping") as progress:
        result = sweeping.sweep(
            study,
            out,
            figures=figure or [],
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        )
    if json:
        print_json(result.to_json())
    else:
        _print_means(result)
        print(result, *(f"wrote {path}" for path in result.files), sep="\n")
    _print_failures(result)
    return 1 if result.failures else 0


def _print_means(result: "Sweep") -> None:
    cells, measures = result.cells, dict.fromkeys(("regret", "phrases", "U"), ",.1f")
    measures |= dict.fromkeys(result.own_measures, OWN_FORMAT)
    rows = [
        [cell.environment, cell.agent, cell.variant, f"{cell.steps:,}", len(cell)]
        + [mean_text([run.last for run in cell], *measure) for measure in measures.items()]
        for cell in cells[:MAX_ROWS]
    ]
    if rows:
        numeric = ["steps", "seeds", *measures]
        print("Means over seeds, at the last step:")
        print_table(["environment", "agent", "settings", *numeric], rows, numeric)
        print(f"... and {len(cells) - MAX_ROWS:,} more\n" if len(cells) > MAX_ROWS else "")


def _print_failures(result: "Sweep") -> None:
    seeds: dict[str, int] = {}
    counts: Counter[str] = Counter()
    for each in result.failures:
        line = f"{each.agent} ({each.variant}) in {each.environment}, T = {each.steps:,}"
        seeds.setdefault(line := f"{line}: {each.error}", each.seed)
        counts[line] += 1
    for line, count in list(counts.items())[:MAX_ROWS]:
        others = f" and {count - 1:,} more" * (count > 1)
        print(f"failed, seed {seeds[line]}{others}: {line}", file=sys.stderr)
    if len(counts) > MAX_ROWS:
        print("... --json lists every failure", file=sys.stderr)
