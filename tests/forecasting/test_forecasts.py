"""The calls and the command: errors, refusals, ranges and files."""

import json
import math

import numpy as np
import pytest

import lzproofs
from lzproofs import InputError
from lzproofs.forecasting import estimates, forecasts, sampling
from lzproofs.theory import learning


def test_the_command_gives_the_fields_of_the_call(cli):
    shown = cli("forecast", "rps", "--steps", "10^100", "--rough", "--json").json
    found = lzproofs.forecast("rps", steps=1e100, rough=True)
    assert shown == json.loads(json.dumps(found.to_json()))  # so it also repeats
    assert shown["steps"] == "1e100" and shown["error"].keys() == {"phrases", "U", "regret"}
    assert shown["settings"]["horizon"] == learning.default_horizon(10**100)
    assert shown["phrases"] == pytest.approx(4.00e97, rel=0.005)
    assert shown["reward"] + shown["regret"] == pytest.approx(1e100 * shown["gain"])
    assert "from a model" in cli("forecast", "rps", "--steps", "1e5", "--rough").out


def test_short_runs_are_simply_made():
    found = lzproofs.forecast("deterministic", steps=500, ties="first")
    last = lzproofs.run("deterministic", steps=500, ties="first")[0].last
    assert found.method == "runs" and found.f == last.f
    assert (found.phrases, found.U, found.regret) == pytest.approx(
        (last.phrases, last.U, last.regret)
    )


def test_a_fault_in_the_model_is_caught_by_the_runs(cli, monkeypatch):
    honest = forecasts.Rule
    monkeypatch.setattr(forecasts, "Rule", lambda h, bonus, ties: honest(h, bonus / 3, ties))
    done = cli("forecast", "delayed", "--steps", "1e12", "--rough")
    assert done.status == 2 and "misses real runs of 2e5 steps" in done.err and not done.out


def test_a_fault_that_depends_on_the_grid_is_caught(monkeypatch):
    def biased(states, rule, lengths, laws, tied, grid, random):
        far, *near = sampling.sample(states, rule, lengths, laws, tied, grid, random)
        return [far._replace(totals=far.totals * (1 + 5 * grid.least)), *near]

    monkeypatch.setattr(estimates, "sample", biased)
    with pytest.raises(InputError, match="spacing of its grid"):
        lzproofs.forecast("delayed", steps=10**6, rough=True)


def test_a_range_names_the_lengths_that_it_refuses():
    curve = lzproofs.forecast_curve("rps", steps=[10**6, 1], rough=True)
    assert [each.steps for each in curve] == [10**6]
    assert "vary too much" in curve.to_json()["refused"]["1"]


def test_a_range_gives_a_table_a_plot_and_a_rate(cli, tmp_path):
    table, plot, saved = (tmp_path / name for name in ("u.csv", "u.PNG", "u.json"))
    lengths = ["--start", "1e20", "--steps", "1e160", "--points", "4", "--rough"]
    done = cli("forecast", "delayed", *lengths, "--csv", table, "--plot", plot, "--json")
    assert [each["steps"] for each in done.json["forecasts"]] == ["1e20", "1e40", "1e80", "1e160"]
    assert plot.read_bytes().startswith(b"\x89PNG")
    saved.write_text(done.out)
    [from_table], [from_json] = (
        cli("growth", path, "--json").json["growth"] for path in (table, saved)
    )
    assert from_table["interval"] == pytest.approx(from_json["interval"])
    assert from_table["forecast"] and from_table["best"] == "T/log(T)"
    assert "from a model" in from_table["conclusion"]


def test_growth_allows_for_the_errors_of_forecasts():
    lengths = np.array([1e20, 1e30, 1e40])
    table = {"T": lengths, "U": lengths / np.log(lengths)}
    found = [
        lzproofs.compare_growth(table | {"U_forecast_error": [error] * 3}) for error in (0.001, 0.2)
    ]
    assert [each.best for each in found] == ["T/log(T)", None]
    with pytest.raises(InputError, match="relative error"):
        lzproofs.compare_growth(table | {"U_forecast_error": [0, math.nan, 0]})


@pytest.mark.parametrize("text", ["{}", '{"forecasts": [1]}', '{"forecasts": []}', "[1]"])
def test_growth_refuses_other_json(cli, tmp_path, text):
    (tmp_path / "other.json").write_text(text)
    assert cli("growth", tmp_path / "other.json").status == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("rps --steps 1e301", "at most 1e300"),
        ("rps --steps 0", "at least 1"),
        ("rps --steps 1e9 --horizon 0.5", "the horizon"),
        ("rps --steps 1e9 --ties last", "tie rule"),
        ("rps --steps 1e9 --start 1e10", "the start"),
        ("rps --steps 1e9 --points 1", "points"),
        ("rps --steps 1e9 --plot u.bmp", "must end in"),
        ("rps --steps 1e9 --plot u.png --csv u.png", "cannot both"),
        ("random:order=0,actions=2000,responses=2000 --steps 1e9 --bonus 1", "outcomes"),
    ],
)
def test_bad_input_names_its_cause(cli, arguments, cause):
    done = cli("forecast", *arguments.split())
    assert done.status == 2 and cause in done.err


def test_the_environment_is_never_overwritten(cli, tmp_path):
    lzproofs.load_environment("delayed").save(path := tmp_path / "world.json")
    before = path.read_text()
    assert cli("forecast", path, "--steps", "1e9", "--csv", path).status == 2
    assert path.read_text() == before


def test_too_little_memory_is_refused(monkeypatch):
    monkeypatch.setattr(sampling, "MAX_BYTES", 10**6)
    with pytest.raises(InputError, match="memory"):
        lzproofs.forecast("rps", steps=10**100)
