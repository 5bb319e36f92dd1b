"""`sweep`: run or resume a study, and write its table and plots."""

import os
from collections.abc import Iterable
from typing import Any

from lzproofs.report.sweep_plots import Quantity, save_figure, save_plots
from lzproofs.simulation.batch import own_measures
from lzproofs.simulation.results import MEASURES
from lzproofs.simulation.runs import Progress
from lzproofs.simulation.sweep import Sweep, run_study
from lzproofs.simulation.sweep.study import Study, load_study


def sweep(
    study: Any,
    out: str | os.PathLike[str],
    *,
    figures: str | Iterable[str] = (),
    workers: Any = None,
    scheduler: Any = None,
    progress: Progress | None = None,
) -> Sweep:
    """Run or resume a study (a TOML file or a dictionary), and write its table and plots to `out`.

    `figures` adds to the study's own: formulas to plot, such as "U/(T/sqrt(log(T)))". It uses
    `workers` local cores, or the Dask `scheduler`: an address, a cluster or a client.
    """
    plan = load_study(study)
    formulas = _formulas(
        plan, [*plan.figures, *([figures] if isinstance(figures, str) else figures)]
    )
    result = run_study(plan, out, workers=workers, scheduler=scheduler, progress=progress)
    result.files.extend(save_plots(result))
    for number, (text, quantity) in enumerate(formulas.items(), 1):
        result.files.extend(save_figure(result, number, text, quantity))
    return result


def _formulas(plan: Study, texts: list[Any]) -> dict[str, Quantity]:
    """Read before the first run, so that a slip costs nothing."""
    if not texts:
        return {}
    from lzproofs.studies.plotted import Plotted

    known = [*MEASURES]
    for setup in {(setup.entrant.label, setup.variant): setup for setup in plan.setups}.values():
        known += [*own_measures(setup.job), *setup.settings]
    return {each.text: each for each in (Plotted(text, dict.fromkeys(known)) for text in texts)}
