"""The report's figures: for each, the part of the data that it shows and what draws it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from lzproofs.files.output import spreadsheet_text, write_text
from lzproofs.report import claim_graphs, diagrams, forecast_plots, plots


class Figure(NamedTuple):
    part: str
    draw: Callable[[dict[str, Any], list[Path]], pd.DataFrame]
    needs: str  # the entry of that part without which there is nothing to draw


FIGURES = {
    "u-rate": Figure("growth", forecast_plots.u_rate, "rows"),
    "claim-graph": Figure("claims", claim_graphs.claim_graph, "printed"),
    "slack": Figure("audit", plots.slack, "inequalities"),
    "bound-terms": Figure("audit", plots.bound_terms, "terms"),
    "u-per-log": Figure("growth", plots.u_per_log, "rows"),
    "u-per-root-log": Figure("growth", plots.u_per_root_log, "rows"),
    "u-per-phrase": Figure("growth", plots.u_per_phrase, "rows"),
    "uniform-play": Figure("uniform", plots.uniform_play, "rows"),
    "regret": Figure("growth", plots.regret, "rows"),
    "regret-rate": Figure("forecasts", forecast_plots.regret_rate, "rows"),
    "horizons": Figure("forecasts", forecast_plots.horizons, "horizons"),
    "agents": Figure("agents", plots.agents, "rows"),
    "parsing-tree": Figure("tree", diagrams.parsing_tree, "contexts"),
}


def draw(name: str, data: dict[str, Any], folder: Path) -> None:
    """Save a figure as SVG and PDF, with its table as CSV. The data may have none to draw."""
    figure = FIGURES[name]
    if not data.get(figure.part, {}).get(figure.needs):
        return
    table = figure.draw(data[figure.part], [folder / f"{name}.{kind}" for kind in ("svg", "pdf")])
    text = table.map(spreadsheet_text).to_csv(
        index=False, float_format="%.12g", lineterminator="\n"
    )
    write_text(folder / f"{name}.csv", text)
