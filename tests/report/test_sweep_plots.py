import csv
import math

import pytest
from matplotlib.figure import Figure

from lzproofs.environments import load_environment
from lzproofs.errors import InputError
from lzproofs.report.sweep_plots import curves_of, draw
from lzproofs.simulation.sweep import load_sweep, run_study
from lzproofs.sweeping import sweep


def test_a_plot_shows_the_mean_of_whole_runs_though_a_seed_is_missing(tmp_path):
    cells = run_study({"environments": "rps", "seeds": 3, "steps": [100, 1000]}, tmp_path).cells
    cells[1].runs.pop()
    curves = curves_of(cells, lambda cell, point: point.U / point.t, whole_runs=True)
    draw(drawing := Figure(layout="constrained"), curves, "U per step", whole_runs=True)
    means = [sum(run.last.U for run in cell) / len(cell) / cell.steps for cell in cells]
    assert drawing.axes[0].lines[0].get_ydata() == pytest.approx(means)
    assert drawing.axes[0].get_xlabel() == "run length T"


def test_plots_take_any_name_and_spare_the_users_own(tmp_path):
    world = load_environment("rps")
    world.name = r"$\nonsense{$"
    (tmp_path / "U.png").write_text("mine")
    result = sweep({"environments": world, "steps": 1}, tmp_path)
    names = ["results.csv", "regret.png", "regret.pdf", "U-2.png", "U.pdf"]
    assert [path.name for path in result.files] == names
    assert (tmp_path / "U-2.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "U.png").read_text() == "mine"


COUNTING = """from lzproofs.agents import variant
from lzproofs.agents.inspection import current_context
def measures(memory): return {"Depth": len(current_context(memory)) + 1}
AGENT = variant("mine", settings={"keep": 2}, measures=measures)
"""


def test_any_measure_is_drawn_over_any_rate(tmp_path, cli):
    (tmp_path / "mine.py").write_text(COUNTING)
    (tmp_path / "study.toml").write_text(
        'environments = "rps"\nagents = ["mine.py", "uniform"]\nseeds = 2\n'
        'steps = [1e4, 1e2, 1e3]\nfigures = "U/(T/sqrt(log(T)))"'
    )
    out, mixed = tmp_path / "out", "f(2)*Depth/(keep*H)"
    done = cli("sweep", tmp_path / "study.toml", "--out", out, "--figure", mixed)
    assert (done.status, "Depth" in done.out) == (0, True)
    [cell] = [each for each in load_sweep(out).cells[:3] if each.steps == 1000]
    expected = {
        "figure-1-U-per-T-per-sqrt-log-T": lambda last: last.U * math.log(1000) ** 0.5 / 1000,
        "figure-2-f-2-Depth-per-keep-H": lambda last: last.f[2] * last.own["Depth"] / 4,
    }
    for stem, value in expected.items():
        rows = list(csv.DictReader((out / f"{stem}.csv").read_text().splitlines()))
        assert [row["T"] for row in rows] == ["100", "1000", "10000"]
        assert float(rows[1]["mean"]) == pytest.approx(sum(value(run.last) for run in cell) / 2)
        assert (out / f"{stem}.pdf").stat().st_size > 1000
    for value in "f(2)", "Depth":
        [found] = cli("growth", out, "--value", value, "--rate", "1", "--json").json["growth"]
        lasts = [run.last.measure(value) for run in load_sweep(out).cells[2]]
        assert found["fits"][0]["constant"] == pytest.approx(sum(lasts) / 2)


@pytest.mark.parametrize(
    ("figure", "cause"),
    [
        ("regrt/T", "did you mean regret"),
        ("f(17)/T", "powers of 2"),
        ("U <= T", "column"),
        (3, "formula"),
    ],
)
def test_a_bad_figure_is_refused_before_any_run(tmp_path, figure, cause):
    with pytest.raises(InputError, match=cause):
        sweep({"environments": "rps", "steps": 10}, tmp_path, figures=[figure])
    assert not list(tmp_path.iterdir())
