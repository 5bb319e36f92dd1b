"""Every reader rescales what rounding explains, says so, and refuses any other wrong sum."""

import json
import warnings
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from lzproofs import Environment, InputError, load_environment
from lzproofs.errors import InputNote
from lzproofs.files.probabilities import distribution, distributions
from lzproofs.mdp import MDP, evaluate, read_mdp, solve

CASES = Path(__file__).parents[1] / "cases"


def moves(row):
    back = [(state, "go", 0, 1, 0) for state in range(1, len(row))]
    return [(0, "go", state, p, int(state == 0)) for state, p in enumerate(row)] + back


def first_chance(mdp):
    return mdp.exact_numbers()[0][0]


def square(row):
    return np.array([[[float(Fraction(p)) for p in row]] * len(row)])


def by_csv(row, folder):
    lines = [("state", "action", "next_state", "probability", "reward"), *moves(row)]
    (folder / "m.csv").write_text("\n".join(",".join(map(str, line)) for line in lines))
    return first_chance(read_mdp(folder / "m.csv"))


def by_npz(row, folder):
    np.savez(folder / "m.npz", P=square(row), R=np.zeros(len(row)))
    return first_chance(read_mdp(folder / "m.npz"))


def by_json(row, folder):
    document = {"order": 0, "transition": [[row]], "reward": [[0]]}
    (folder / "e.json").write_text(json.dumps(document))
    return first_chance(load_environment(folder / "e.json").mdp)


def by_toml(row, folder):
    text = f"order = 0\nactions = 1\nresponses = {len(row)}\n[default]\nreward = 0\n"
    (folder / "e.toml").write_text(f"{text}transition = {row}")
    return first_chance(load_environment(folder / "e.toml").mdp)


def by_gymnasium(row, _):
    table = {s: {0: [(p, to, 0, False) for to, p in enumerate(row)]} for s in range(len(row))}
    return first_chance(MDP.from_gymnasium(table))


def by_policy(row, _):
    arms = MDP.from_transitions([(0, arm, 0, 1, int(arm == 0)) for arm in range(len(row))])
    return evaluate(arms, [row], exact=True).gain[0]


READERS = {
    "csv": by_csv,
    "npz": by_npz,
    "json": by_json,
    "toml": by_toml,
    "gymnasium": by_gymnasium,
    "policy": by_policy,
    "rows": lambda row, _: first_chance(MDP.from_transitions(moves(row))),
    "text arrays": lambda row, _: first_chance(MDP.from_arrays([[row] * len(row)], [0] * len(row))),
    "environment": lambda row, _: first_chance(Environment(0, square(row)[:, :1], [[0]]).mdp),
    "law": lambda row, _: distribution(row, "the law")[0],
}


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize(
    "row",
    [
        "0.33333 0.33333 0.33333",
        "0.333333 0.666666",
        "0.007813 0.992188",
        "0.5 0.166667 0.166667 0.166667 0",
        "0.333333 0.666543 1.23457e-4",
        "33.3333% 33.3333% 33.3333%",
        "0.33333334 0.33333334 0.33333334",
    ],
)
def test_a_rounded_row_is_rescaled_with_a_note(tmp_path, reader, row):
    row = row.split()
    exact = [Fraction(p.rstrip("%")) / (100 if "%" in p else 1) for p in row]
    if reader in ("npz", "environment"):
        row = exact
    with pytest.warns(InputNote, match="rescaled to 1") as notes:
        assert READERS[reader](row, tmp_path) == exact[0] / sum(exact)
    assert len(notes) == 1


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize(
    "row",
    [
        "0.99999",
        "0.9999999",
        "0.999999999999",
        "1.000001",
        "0.99999 0 0 0",
        "0.5 0.49999",
        "0.499995 0.499996",
        "0.333331 0.333331 0.333331",
        "1/3 2/3 1/1000000",
    ],
)
def test_any_other_row_is_refused(tmp_path, reader, row):
    with pytest.raises(InputError, match=r"(state|default|law).*: the probabilities sum to"):
        READERS[reader](row.split(), tmp_path)


@pytest.mark.parametrize("reader", ["csv", "json", "toml", "rows"])
def test_printed_zeros_are_digits(tmp_path, reader):
    with pytest.raises(InputError, match="does not explain"):
        READERS[reader](["0.333330"] * 3, tmp_path)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("reader", READERS)
def test_the_rounding_of_doubles_needs_no_note(tmp_path, reader):
    assert READERS[reader]([str(1 / 3)] * 3, tmp_path) == Fraction(1, 3)


@pytest.mark.parametrize("form", ["%.6f", "%.8f", "%g", "%.6e", "%.10g", "%.15g", "%.18e"])
@pytest.mark.parametrize("width", [2, 3, 12])
def test_no_printed_distribution_is_refused(form, width):
    rows = np.random.default_rng(0).dirichlet(np.ones(width), 300)
    with warnings.catch_warnings(action="ignore", category=InputNote):
        read = distributions([[form % p for p in row] for row in rows], str)
    assert np.array(read, float) == pytest.approx(rows, abs=1e-5)


@pytest.mark.parametrize("dtype", [np.float32, float])
def test_single_precision_is_rounding_even_when_widened_or_saved(dtype):
    rows = np.random.default_rng(0).random((1, 300, 5), np.float32)
    rows /= rows.sum(axis=2, keepdims=True)
    with pytest.warns(InputNote, match="more"):
        world = Environment(0, rows.astype(dtype), np.zeros((1, 300)))
        assert load_environment(world.to_json()).fingerprint == world.fingerprint


def test_the_command_names_the_row(cli):
    short = cli("solve", CASES / "faults/row-short-by-1e-5.csv")
    assert short.status == 2 and "state 'up', action 'run' (line 2)" in short.err
    thirds = cli("solve", CASES / "models/thirds.csv", "--exact", "--json")
    assert thirds.json["gain"] == ["2/5"] * 3
    assert thirds.err.startswith("note: state 'a', action 'go' (line 2)")


def test_the_lost_outcome_decides_the_gain():
    rows = [("up", 0, "up", "0.99999", 1), ("up", 0, "down", "1e-5", 1), ("down", 0, "down", 1, 0)]
    assert solve(MDP.from_transitions(rows), exact=True).common_gain() == 0
