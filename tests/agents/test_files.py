"""A user's agent never runs code or constants that have since been changed."""

import json
import subprocess
import sys
from dataclasses import replace

import numba
import numpy as np
import pytest

import lzproofs
from lzproofs import InputError, Player
from lzproofs.agents import load_agent
from lzproofs.simulation.sweep import run_study

AGENT = """
from lzproofs.agents import Agent
from lzproofs.agents.contract import learn_nothing
{top}

def act(memory, state, draw):
    return {choice}

AGENT = Agent(name="fixed", start=lambda task: (0,), act=act, learn=learn_nothing)
"""
REWARDS = [25, 74.25]  # of always playing action 0 or 1, in 100 steps of `delayed`
DATA = "import pathlib; K = int(pathlib.Path(__file__).with_name('k.txt').read_text())"
WAYS = [
    ("from helper import K", "K", "helper.py", "K = {}"),
    ("import helper", "helper.pick()", "helper.py", "K = {}\ndef pick(): return K"),
    (
        "import tools.deep",
        "tools.deep.K[0]",
        "tools/deep.py",
        "import numpy; K = numpy.full(1, {})",
    ),
    (DATA, "K", "k.txt", "{}"),
]


def write(folder, way, action):
    top, choice, name, content = way
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(content.format(action))
    (folder / "mine.py").write_text(AGENT.format(top=top, choice=choice))
    return folder / "mine.py"


def reward(agent):
    return lzproofs.run("delayed", agent, steps=100)[0].last.reward


@pytest.mark.parametrize("way", WAYS)
def test_a_change_in_what_the_file_reads_changes_runs_and_sweeps(tmp_path, way):
    study = {"environments": "delayed", "steps": 100}
    for folder, action, ran in ("a", 0, 1), ("a", 1, 1), ("b", 0, 0):
        agent = write(tmp_path / folder, way, action)
        assert reward(agent) == REWARDS[action]
        swept = run_study(study | {"agents": agent}, tmp_path / "out")
        assert (swept.ran, swept.cells[0][0].last.reward) == (ran, REWARDS[action])
    assert not {"helper", "tools"} & sys.modules.keys()


def test_the_disk_cache_is_not_stale_in_a_new_folder(tmp_path):
    for action in 0, 1:
        agent = write(tmp_path / str(action), WAYS[1], action)
        command = ["run", "delayed", "--agent", agent, "--steps", "100", "--json"]
        shown = json.loads(subprocess.check_output([sys.executable, "-m", "lzproofs", *command]))
        assert shown["runs"][0]["checkpoints"][-1]["reward"] == REWARDS[action]


def test_an_agent_in_a_notebook_follows_its_constants():
    table = np.zeros(1, int)
    pick = numba.njit(lambda: table[0])
    agent = replace(load_agent("uniform"), act=lambda memory, state, draw: pick())
    for action in 0, 1:
        table[0] = action
        assert reward(agent) == REWARDS[action]
        assert Player(agent, "delayed", steps=10).act() == action


def test_an_error_in_an_imported_file_is_placed_there(tmp_path):
    with pytest.raises(InputError, match=r"helper.py, line 1: ZeroDivisionError"):
        load_agent(write(tmp_path, WAYS[0], "1/0"))
