"""The diameter of larger models, progress, and Ctrl-C."""

import signal
import subprocess
import sys
from threading import Event

import numpy as np
import psutil
import pytest

from lzproofs.cli import display
from lzproofs.mdp import MDP, diameter, diameters, linear, programs, solve
from lzproofs.mdp.derived import travelling
from lzproofs.mdp.families import random_mdp, riverswim


def grid(side, slip, torus=False):
    x, y = np.divmod(np.arange(side**2), side)
    keep = (lambda z: z % side) if torus else (lambda z: z.clip(0, side - 1))
    steps = [(0, 1), (1, 0), (0, -1), (-1, 0)]
    to = np.stack([keep(x + a) * side + keep(y + b) for a, b in steps], 1)
    successor = np.stack([to[:, [a, (a + 1) % 4, a - 1]] for a in range(4)], 1)
    chances = np.broadcast_to([1 - 2 * slip, slip, slip], successor.shape)
    return MDP.from_rows(successor, chances, np.zeros((side**2, 4)))


def hitting_times(mdp, goal, exact=False):
    return -solve(travelling(mdp, goal), "policy", exact, 1e-11).bias


MODELS = [grid(6, 0.25), grid(6, 0.1, torus=True), riverswim(60)]
MODELS += [random_mdp(50, 1 + seed % 3, 2 + seed % 2, seed) for seed in range(6)]


@pytest.mark.parametrize("mdp", MODELS)
def test_skipping_goals_leaves_the_diameter_as_it_is(mdp, monkeypatch):
    monkeypatch.setattr(diameters, "SMALL_WORK", 0)
    monkeypatch.setattr(diameters, "FIRST_GOALS", 1)  # so that the hardest goal is yet to be met
    times = [hitting_times(mdp, goal).max() for goal in range(mdp.n_states)]
    assert diameter(mdp) == pytest.approx(max(times), rel=1e-9)
    assert diameter(mdp, exact=True) == hitting_times(mdp, np.argmax(times), exact=True).max()


def test_no_guess_gives_a_bound_below_the_true_time():
    mdp, random = random_mdp(20, seed=3), np.random.default_rng(0)
    times = hitting_times(mdp, 4)
    assert diameters.time_bound(mdp, 4, times) == pytest.approx(times.max())
    for scale in np.geomspace(1e-6, 10, 40):
        guess = times * random.uniform(0.1, 2) + random.normal(0, scale, 20) - 5
        assert diameters.time_bound(mdp, 4, guess) >= times.max()


def test_a_large_grid_takes_few_solves_and_shows_progress(monkeypatch):
    goals, shown = [], []
    monkeypatch.setattr(diameters, "travelling", lambda m, g: goals.append(g) or travelling(m, g))
    assert diameter(grid(50, 0), progress=lambda *pair: shown.append(pair)) == pytest.approx(98)
    assert len(goals) < 10 and shown == [(done, 2500) for done in range(1, 2501)]


def test_a_child_process_gives_the_same_answers(monkeypatch):
    mdp = random_mdp(12, 1, 12)
    best = solve(mdp, exact=True)
    monkeypatch.setattr(programs, "QUICK_PROGRAM", 0)
    assert solve(mdp, "lp").gain == pytest.approx(best.gain.astype(float))
    monkeypatch.setattr(linear, "QUICK_CORE", 0)
    assert list(solve(mdp, exact=True).bias) == list(best.bias)


def test_ctrl_c_ends_a_linear_program_and_its_process():
    # A background shell has the signal ignored.
    script = "import signal as s, lzproofs.cli as c; s.signal(s.SIGINT, s.default_int_handler)"
    arguments = "-c", f"{script}; c.main()", "solve", "random-mdp:states=20000", "--method", "lp"
    with subprocess.Popen([sys.executable, *arguments], stderr=subprocess.PIPE) as command:
        try:
            while not (children := psutil.Process(command.pid).children()):
                with pytest.raises(subprocess.TimeoutExpired):
                    command.wait(0.1)
            with pytest.raises(subprocess.TimeoutExpired):
                command.wait(1)
            command.send_signal(signal.SIGINT)
            assert command.wait(30) == 130
        finally:
            command.kill()
    assert not psutil.wait_procs(children, 10)[1]


def test_work_of_unknown_length_says_that_it_goes_on(monkeypatch):
    said, spoke = [], Event()
    monkeypatch.setattr(display, "SECONDS_BETWEEN_LOG_LINES", 0.01)
    monkeypatch.setattr("builtins.print", lambda line, **_: (said.append(line), spoke.set()))
    with display.elapsed_time("solving exactly"):
        assert spoke.wait(30)
    assert said[0].startswith("solving exactly: ")
