import numpy as np
import pytest

import lzproofs
from lzproofs.errors import InputError
from lzproofs.simulation.sweep import run_study
from lzproofs.studies.growth import compare_growth

LOG, ROOT = "T/log(T)", "T/sqrt(log(T))"
log = np.log


def series(rate, low=3, high=9, seeds=8, noise=0.01, per_decade=3, seed=0):
    """Each seed strays as a random walk, so its checkpoints are strongly correlated."""
    T = np.logspace(low, high, round((high - low) * per_decade) + 1).round()
    walks = np.random.default_rng(seed).normal(0, noise, (seeds, len(T))).cumsum(axis=1)
    values = rate(T) * (1 + walks)
    return {"T": np.tile(T, seeds), "seed": np.repeat(range(seeds), len(T)), "U": values.ravel()}


@pytest.mark.parametrize(
    ("rate", "name", "exponent"),
    [
        (lambda T: 5 * T / log(T), LOG, 1),
        (lambda T: T / log(T) ** 0.5, ROOT, 0.5),
        (lambda T: T / (log(T) - 2), LOG, 1),
        (lambda T: T / (log(T) - log(log(T))), LOG, 1),
        (lambda T: T / log(T) * (1 + 0.01 * np.sin(2 * np.pi * log(T) / log(9))), LOG, 1),
    ],
)
def test_a_known_rate_is_found(rate, name, exponent):
    found = compare_growth(series(rate, noise=0.003))
    assert (found.best, found.settled) == (name, True)
    assert found.interval[0] < exponent < found.interval[1]


def test_an_exact_series_gives_its_exponent_and_constant():
    found = compare_growth(series(lambda T: 3 * T / log(T) ** 0.7, noise=0), "t/ln(T)^0.7")
    assert (found.exponent, found.fits[0].constant) == pytest.approx((0.7, 3))


@pytest.mark.parametrize("how", [{"high": 4}, {"noise": 0.08, "seeds": 3}])
def test_it_says_when_the_data_cannot_tell(how):
    found = compare_growth(series(lambda T: T / log(T), **how))
    assert found.best is None
    assert "can't tell" in found.conclusion


def test_a_power_of_T_is_no_power_of_its_logarithm():
    found = compare_growth(series(np.sqrt), [LOG, "sqrt(T)", "T^0.6"])
    assert (found.best, found.settled) == ("sqrt(T)", False)


def covered(rate, which, **how):
    fits = [compare_growth(series(rate, seed=n, **how), []) for n in range(300)]
    return np.mean([getattr(fit, which)[0] <= 1 <= getattr(fit, which)[1] for fit in fits])


@pytest.mark.parametrize("seeds", [2, 8])
def test_the_sampling_interval_covers_despite_correlated_checkpoints(seeds):
    assert 0.95 <= covered(lambda T: T / log(T), "sampling_interval", seeds=seeds) < 1


@pytest.mark.parametrize("c", [-3, 3])
def test_the_interval_covers_where_the_seeds_alone_mislead(c):
    def rate(T):
        return T / (log(T) - c) * (1 + 0.04 * np.sin(2 * np.pi * log(T) / log(16)))

    assert covered(rate, "interval", noise=0.002) >= 0.95
    assert covered(rate, "sampling_interval", noise=0.002) < 0.5


def test_seeds_may_lack_the_longest_runs():
    data = series(lambda T: T / log(T), noise=0.002)
    kept = (data["T"] < 1e8) | (data["seed"] < 3)
    fewer = compare_growth({name: column[kept] for name, column in data.items()})
    assert fewer.exponent == pytest.approx(1, abs=0.05)
    assert np.ptp(fewer.sampling_interval) > np.ptp(compare_growth(data).sampling_interval)


def test_the_proved_rate_of_U_is_kept_despite_its_large_lower_order_term():
    coins = lzproofs.Environment(0, [[[0.5, 0.5], [0.5, 0.5]]], [[0, 1]])
    found = compare_growth(lzproofs.run(coins, steps=5e6, seeds=3), start=10**4)
    assert found.exponent > 1.25
    assert found.best == LOG


def test_runs_and_sweeps_are_series(tmp_path, cli):
    assert compare_growth(lzproofs.run("rps", steps=10**5, seeds=4), [LOG, "√T"]).best == LOG
    result = run_study({"environments": "rps", "seeds": 2, "steps": [1e3, 1e4, 1e5]}, tmp_path)
    last = compare_growth(result.to_frame(last=True))
    assert compare_growth(result) == last
    [shown] = cli("growth", tmp_path, "--json").json["growth"]
    assert (shown["series"], shown["exponent"]) == ("rps, lz-q, defaults", last.exponent)


def test_an_agent_without_the_value_is_named_and_the_sweeps_own_table_is_read(tmp_path, cli):
    (tmp_path / "results.csv").write_text("a file of the user's")
    study = {"environments": "rps", "agents": ["lz-q", "uniform"], "steps": 10**4}
    run_study(study, tmp_path)
    assert "uniform, defaults: left out: no run has a value of U" in cli("growth", tmp_path).out
    found = cli("growth", tmp_path, "--json").json
    assert (len(found["growth"]), list(found["passed_over"])) == (1, ["rps, uniform, defaults"])


def test_a_spreadsheets_file_is_read(tmp_path, cli):
    rows = "".join(f"{T / 2};{T}\r\n".replace(".", ",") for T in (1001, 10**4, 10**5, 10**6))
    (tmp_path / "u.csv").write_text(f"\ufeffMy runs\r\nRegret;T\r\n\r\n{rows}", encoding="utf-8")
    done = cli("growth", tmp_path / "u.csv", "--value", "regret", "--rate", "T", "--json")
    assert done.json["growth"][0]["fits"][0]["constant"] == pytest.approx(0.5)
    assert "one seed" in done.json["growth"][0]["conclusion"]


@pytest.mark.parametrize(
    ("change", "rate", "cause"),
    [
        ({}, "__import__('os').getcwd()", "unknown function"),
        ({}, "T/log(n)", "undeclared variable 'n'"),
        ({}, "1/(T - 1000)", "no value at T = 1000"),
        ({}, "-T", "must be positive"),
        ({"U": [1, -1, 1]}, "T", "not positive"),
        ({"U": [1, None, 1]}, "T", "missing"),
        ({"U": [1, 2]}, "T", "one length"),
        ({"T": [1, 10, 1000]}, "T", "3 or more"),
        ({"agent": ["a", "a", "b"]}, "T", "2 series"),
    ],
)
def test_bad_input_is_named(change, rate, cause):
    with pytest.raises(InputError, match=cause):
        compare_growth({"T": [1e3, 1e4, 1e5], "U": [1, 2, 3]} | change, rate)
