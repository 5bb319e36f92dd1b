import math

import numpy as np
import pandas as pd
import pytest

import lzproofs
from lzproofs import InputError
from lzproofs.errors import InputNote


@pytest.mark.parametrize("name", ["rps", "random:order=1,actions=9,responses=11"])
def test_measuring_a_trace_gives_the_runs_figures(cli, tmp_path, name):
    run = lzproofs.run(name, steps=5000, trace=tmp_path / "t.csv")[0]
    measured = cli("measure", tmp_path / "t.csv", "--order", 1, "--json").json["checkpoints"]
    assert [(p["t"], p["phrases"], p["U"]) for p in measured] == [
        (p.t, p.phrases, p.U) for p in run.checkpoints
    ]


def test_a_constant_stream_by_hand():
    # Phrases of 1, 2 and 3 steps, then two steps of a fourth; the root is invalid at order 1.
    last = lzproofs.measure([("a", "x")] * 8, order=1).last
    assert (last.phrases, last.invalid_steps, last.f) == (3, 4, {1: 3, 2: 2, 3: 1})
    assert math.isclose(last.U, 1 + (2**-0.5 + 1) + 3**-0.5)


def test_labels_stay_text(tmp_path):
    path = tmp_path / "log.csv"
    path.write_text("My games\n\nResponse;Move no;ACTION\nx;1;007\n;;\nnil;2; 7\nx;3;7\n")
    with pytest.warns(InputNote, match="'007' and '7'"):
        result = lzproofs.measure(path, 0)
    assert (result.actions, result.responses, result.last.t) == (["007", "7"], ["x", "nil"], 3)


def test_labels_that_differ_only_in_case_are_not_guessed_at(cli, tmp_path):
    path = tmp_path / "log.csv"
    path.write_text("action,response\nrock,x\nRock,x\n")
    assert "'rock' and 'Rock' differ only in letter case" in cli("measure", path, "--order", 0).err
    assert lzproofs.measure(path, 0, case="ignore").actions == ["rock"]
    assert lzproofs.measure(path, 0, case="keep").actions == ["rock", "Rock"]


def test_arrays_and_frames_are_streams():
    steps = np.random.default_rng(0).integers(3, size=(500, 2))
    frame = pd.DataFrame({"response": steps[:, 1], "action": steps[:, 0]})
    assert lzproofs.measure(steps, 1) == lzproofs.measure(frame, 1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("action,response\n", "no steps"),
        ("action,reply\na,b\n", "no column named response"),
        ("action,response\na,b\na,b,c\n", "line 3: more cells"),
    ],
)
def test_a_bad_stream_is_named(tmp_path, text, cause):
    (tmp_path / "s.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        lzproofs.measure(tmp_path / "s.csv", 1)
