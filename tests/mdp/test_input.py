from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from scipy import sparse

from lzproofs.errors import InputError, InputNote
from lzproofs.mdp import MDP, Kind, read_mdp, solve, structure
from lzproofs.studies.mdp_strategies import every_mdp, mdps

HEADER = "state,action,next_state,probability,reward\n"
# pymdptoolbox's forest: wait, or cut.
P = np.array([[[0.1, 0.9, 0], [0.1, 0, 0.9], [0.1, 0, 0.9]], [[1, 0, 0]] * 3])
R = np.array([[0, 0], [0, 1], [4, 2]])
BY_MOVE = np.repeat(R.T[:, :, None], 3, axis=2)
PAIRS = np.array([5, 0, 3, 1, 4, 2])
Q = P.swapaxes(0, 1)


def gain(mdp):
    return solve(mdp, exact=True).gain[0]


@pytest.mark.parametrize(
    "build",
    [
        lambda: MDP.from_arrays(P, R),
        lambda: MDP.from_arrays(P.astype(np.float32), R.tolist()),
        lambda: MDP.from_arrays(P.astype(str).tolist(), R[:, 0]),
        lambda: MDP.from_arrays(P, BY_MOVE),
        lambda: MDP.from_arrays(list(map(sparse.csr_matrix, P)), sparse.csr_matrix(R)),
        lambda: MDP.from_arrays(
            tuple(map(sparse.coo_array, P)), [*map(sparse.csr_matrix, BY_MOVE)]
        ),
        lambda: MDP.from_pairs(R, Q),
        lambda: MDP.from_pairs(np.where(R == 1, -np.inf, R), Q * (R != 1)[:, :, None]),
        lambda: MDP.from_pairs(
            R.ravel()[PAIRS], sparse.lil_matrix(Q.reshape(6, 3)[PAIRS]), *np.divmod(PAIRS, 2)
        ),
    ],
)
def test_every_form_of_the_forest(build):
    mdp = build()
    assert abs(gain(mdp) - Fraction(81, 25)) < 1e-15
    assert mdp.probability.max() == 1 and mdp.probability.min() == pytest.approx(0.1, rel=1e-15)


def test_sparse_stays_sparse():
    size = 200_000
    mdp = MDP.from_arrays([sparse.identity(size)], np.zeros(size))
    assert len(mdp.successor) == size


@pytest.mark.parametrize(
    ("p", "r", "cause"),
    [
        (P, R.T, r"needs \(3, 2\)"),
        (P[0], R, "three dimensions"),
        (P[:, :2], R, "square"),
        (P * 1.1, R, "state 0, action 0: the probabilities sum to 1.1"),
        (-P, R, "negative"),
        (P * np.nan, R, "not a number"),
        (P, R * np.nan, "a reward must be"),
        (P, R - np.inf, "state 0 has no action"),
        (P + 0j, R, "real numbers"),
        ([[[1], [1, 0]]], R, "differ in length"),
    ],
)
def test_bad_arrays(p, r, cause):
    with pytest.raises(InputError, match=cause):
        MDP.from_arrays(p, r)


def test_npz(tmp_path):
    path = tmp_path / "forest.npz"
    np.savez(path, p=P, R=R)
    assert gain(read_mdp(path)) == Fraction(81, 25)
    np.savez(path, P=P.astype(object), R=R)
    with pytest.raises(InputError, match="allow_pickle"):
        read_mdp(path)
    np.savez(path, P=P, reward=R)
    with pytest.raises(InputError, match="found P, reward"):
        read_mdp(path)


def test_labels_stay_text(tmp_path):
    path = tmp_path / "labels.csv"
    path.write_text(HEADER + "NA,1,007,1,0\n007,01,7,1,0\n7,1.0,NA,1,1\n")
    with pytest.warns(InputNote, match="kept apart"):
        mdp = read_mdp(path)
    assert (mdp.states, mdp.actions) == (["NA", "007", "7"], ["1", "01", "1.0"])
    assert gain(mdp) == Fraction(1, 3)


def test_a_spreadsheet_s_file(tmp_path):
    path = tmp_path / "saved.csv"
    text = "Modèle\r\n\r\nReward;Next State;State;Action;Probability\r\n"
    text += "0,5;été;été;a;1/4\r\n;;;;\r\n1,5;hiver;été;a;0,75\r\n−1;été;hiver;a;100%\r\n"
    path.write_text(text, encoding="utf-8-sig", newline="")
    assert gain(read_mdp(path)) == Fraction(2, 7)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("", "no transitions"),
        ("a,go,a,1,1e200\n", "line 2: a reward"),
        ("a,go,a,1,nan\n", "line 2"),
        ("a,go,a,1,0\na,go,b,1e-400,0\nb,go,b,1,0\n", "line 3: a probability"),
        ("a,go,a,2,0\na,go,b,-1,0\nb,go,b,1,0\n", "negative"),
    ],
)
def test_bad_tables(tmp_path, rows, cause):
    (path := tmp_path / "bad.csv").write_text(HEADER + rows)
    with pytest.raises(InputError, match=cause):
        read_mdp(path)


@given(mdps(weakly_communicating=True))
def test_drawn_models_are_of_the_kind_asked_for_and_can_be_written_down(mdp):
    assert structure(mdp).kind is not Kind.NEITHER
    assert gain(MDP.from_transitions(mdp.to_json()["transitions"])) == gain(mdp)


def test_listed_models_are_all_there_once():
    # By Burnside's lemma, the 21 × 21 tables of two states make (441 + 21)/2 models.
    assert len(list(every_mdp(2, 2))) == 3 + 231


@pytest.mark.parametrize(
    ("weight", "cause"),
    [
        ("-1e-400", "negative"),
        ("1e-400", "at least 1e-300"),
        ("0.000010000000000000000001", "sum to"),
        ("1e200", "sum to"),
    ],
)
def test_probabilities_are_judged_exactly_where_doubles_cannot_tell(weight, cause):
    def rows(extra):
        return [("a", "go", "b", 1, 0), ("b", "go", "a", 1, 1), ("a", "go", "a", extra, 0)]

    with pytest.warns(InputNote, match="rescaled"):
        assert gain(MDP.from_transitions(rows("1e-5"))) == Fraction(10**5, 200001)
    with pytest.raises(InputError, match=cause):
        MDP.from_transitions(rows(weight))
