import json
import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lzproofs
from lzproofs import Environment, InputError, load_environment

RPS = """
Order = 1
actions = ["rock", "paper", "scissors"]
responses = ["rock", "paper", "scissors"]

[default]
transition = "uniform"
reward = { rock = 0.5, scissors = 1 }

[[exceptions]]
action = "paper"
reward = [1, "1/2", 0]

[[exceptions]]
action = "Scissors"
reward = { paper = 1, scissors = "50%" }

[[exceptions]]
after = [["scissors", "rock"]]
transition = "rock"
"""
COIN = {"order": 0, "transition": [[[0.5, 0.5]]], "reward": [[1]]}


def from_file(tmp_path, text, name="e.toml"):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return load_environment(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "gain", "span"),
    [
        ("rps", 5 / 8, 3 / 8),
        ("delayed", 3 / 4, 3 / 4),
        ("delayed:order=3", 3 / 4, 9 / 4),
        ("deterministic", 1, 0),
        ("RiverSwim", 7203 / 16805, 6.310324),
    ],
)
def test_gain_and_span_of_the_built_ins(name, gain, span):
    world = load_environment(name)
    assert (world.gain, world.span) == pytest.approx((gain, span), abs=1e-6)


def test_text_is_exact():
    assert set(lzproofs.solve("rps", exact=True).gain) == {Fraction(5, 8)}


def test_a_random_environment_keeps_its_floor_and_seed():
    world = load_environment("random:order=2,responses=3,floor=1/4,seed=9")
    assert 0.25 <= world.floor < 0.26
    assert world.fingerprint == load_environment(world.name).fingerprint
    assert world.fingerprint != load_environment("random:order=2,responses=3,floor=1/4").fingerprint


def test_states_are_digits_oldest_first():
    world = Environment.from_function(
        2, 2, 3, lambda past, action: {past[0][1]: 1}, lambda past, action, response: past[1][0]
    )
    state = world.next_state(world.next_state(0, 0, 2), 1, 1)
    assert (state, world.history(state)) == (2 * 6 + 4, ((0, 2), (1, 1)))
    assert world.transition[state, 0].tolist() == [0, 0, 1]
    assert world.reward[state].min() == 1
    assert world.dynamics.next_states.reshape(36, 2, 3)[state, 1, 2] == 4 * 6 + 5


def test_the_handwritten_form_gives_the_built_in(tmp_path):
    world = from_file(tmp_path, "\ufeff" + RPS.replace("\n", "\r\n"))
    assert world.fingerprint == load_environment("rps").fingerprint


@pytest.mark.parametrize("suffix", ["json", "npz"])
@pytest.mark.parametrize("name", ["rps", "random:order=0"])
def test_saving_and_loading_keeps_an_environment(tmp_path, name, suffix):
    world = load_environment(name)
    world.save(tmp_path / f"e.{suffix}")
    loaded = load_environment(tmp_path / f"e.{suffix}")
    assert (loaded.actions, loaded.fingerprint) == (world.actions, world.fingerprint)


@pytest.mark.parametrize("name", ["rps", "riverswim"])
def test_an_environment_can_be_sent_to_a_worker(name):
    world = load_environment(name)
    assert pickle.loads(pickle.dumps(world)).fingerprint == world.fingerprint


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"transition": [[[0.5, 0.6]]]}, "state 0, action 0: the probabilities sum to 1.1"),
        ({"transition": [[[1.5, -0.5]]]}, "response 0: the probability is 1.5"),
        ({"transition": [[[float("nan"), 1]]]}, "probability is nan"),
        ({"transition": [[["half", 1]]]}, "response 0: the probability must be a number"),
        ({"transition": [[[None, 1]]]}, "must be a number"),
        ({"transition": [[0.5, 0.5]]}, r"shape \(1, 2\)"),
        ({"transition": [[[0.5, 0.5], [1]]]}, r"transition\[0\]\[1\] has 1 entries, but needs 2"),
        ({"order": 1}, "transition has 1 entries, but needs 2, one for each state"),
        ({"order": 10**9}, "order must be at most"),
        ({"order": 20, "actions": 9}, "the limit is"),
        ({"reward": [[2]]}, r"the reward is 2, but must lie in \[0, 1\]"),
        ({"reward": 1}, "reward has shape"),
        ({"responses": ["a", "a"]}, "'a' is listed 2 times"),
        ({"rewards": 1}, "did you mean reward"),
    ],
)
def test_bad_tables_are_named(tmp_path, change, cause):
    with pytest.raises(InputError, match=rf"e\.json: .*{cause}"):
        from_file(tmp_path, json.dumps(COIN | change), "e.json")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"paper"\nreward', '"papr"\nreward', "exception 1: unknown action 'papr'"),
        ('[1, "1/2", 0]', "[1, 0]", "exception 1: the reward has 2 entries"),
        ('transition = "rock"', "transition = [1, 1, 0]", "exception 3: .* sum to 2"),
        ("paper = 1,", "paper = 1, Paper = 0,", "names one response twice, as 'paper' and 'Paper'"),
        ('transition = "uniform"', "", "default needs a transition"),
        ('action = "Scissors"', "", "the reward of exception 1 never applies"),
        ("Order = 1", "order = 0", "looks back 1 steps"),
        ("Order = 1", "order = ", "line 2"),
    ],
)
def test_bad_handwriting_is_named(tmp_path, old, new, cause):
    with pytest.raises(InputError, match=cause):
        from_file(tmp_path, RPS.replace(old, new))


def test_an_npz_file_is_never_unpickled(tmp_path):
    np.savez(tmp_path / "e.npz", order=0, transition=np.array([{}], object), reward=[[1]])
    with pytest.raises(InputError, match="allow_pickle"):
        load_environment(tmp_path / "e.npz")


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a,x,b,1,0\na,y,b,1,0\nb,x,b,1,0", "state 'b' has no action 'y'"),
        ("a,x,a,1,-2", "action 'x' pays -2"),
        (
            "s,x,a,1,0\ns,y,b,1,0\na,x,a,1,0\na,y,a,1,0\nb,x,b,1,1\nb,y,b,1,1",
            "depends on the state",
        ),
    ],
)
def test_an_mdp_unfit_for_a_run_is_explained(tmp_path, rows, cause):
    with pytest.raises(InputError, match=cause):
        world = from_file(tmp_path, "state,action,next_state,probability,reward\n" + rows, "m.csv")
        lzproofs.run(world, steps=10)


def test_unreachable_states_do_not_count(tmp_path):
    rows = "state,action,next_state,probability,reward\na,x,a,1,0.5\nb,y,b,1,7"
    result = lzproofs.run(from_file(tmp_path, rows, "m.csv"), steps=10)
    assert (result.gain, result[0].last.regret) == (0.5, 0)


ANYTHING = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-1, 3)
    | st.floats()
    | st.sampled_from(["*", "1/2", "0"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["transition", "reward", "after", "action", "0"]), inner)
    ),
    max_leaves=8,
)
HANDWRITTEN = {"order": 1, "actions": 2, "responses": 2, "exceptions": []}
HANDWRITTEN["default"] = {"transition": "uniform", "reward": 0}


@pytest.mark.parametrize(
    ("base", "key"), [(base, key) for base in (COIN, HANDWRITTEN) for key in base]
)
@given(value=ANYTHING)
def test_any_document_loads_or_is_refused(base, key, value):
    try:
        world = load_environment(base | {key: value})
    except InputError:
        return
    assert world.transition.sum(axis=2) == pytest.approx(1)
