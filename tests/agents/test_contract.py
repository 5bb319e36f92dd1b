"""What every agent in the registry must do."""

import csv
import threading
from pathlib import Path

import pytest

import lzproofs
from lzproofs import InputError, Player
from lzproofs.agents import NAMES, draws, load_agent
from lzproofs.agents.player import draw_stream
from lzproofs.environments.dynamics import respond
from lzproofs.simulation.batch import Batch
from lzproofs.simulation.results import Run
from lzproofs.simulation.runs import prepare

WORLDS = ["random:order=2,actions=3,responses=2,seed=5", "riverswim"]
SMALL_BONUS = {"bonus": 0.1}
SETTINGS = {"lz-q": SMALL_BONUS, "lz-q-doubling": SMALL_BONUS, "optimistic-q": SMALL_BONUS}
LEARNERS = [name for name in NAMES if name not in ("uniform", "optimal")]
every_agent = pytest.mark.parametrize("agent", NAMES)


def run(world, agent, **options):
    return lzproofs.run(world, agent, **SETTINGS.get(agent, {}), **options)


def stepped(world, player, steps):
    """A player's actions, with the draws that the compiled loop gives the environment."""
    dynamics, state, actions = world.dynamics, 0, []
    stream = draw_stream(draws.keys(player.task.seed)[1])
    for _ in range(steps):
        actions.append(player.act())
        outcome, response = respond(dynamics, state, actions[-1], next(stream))
        player.learn(response, float(dynamics.rewards[outcome]))
        state = int(dynamics.next_states[outcome])
    return actions


def traced_actions(world, path):
    with path.open() as file:
        return [world.actions.index(row["action"]) for row in csv.DictReader(file)]


@every_agent
@pytest.mark.parametrize("world", WORLDS)
def test_a_seed_gives_one_run_alone_in_a_batch_and_on_two_workers(agent, world):
    alone = [run(world, agent, steps=20_000, seed=seed)[0] for seed in (3, 4, 5)]
    for workers in (1, 2):
        assert run(world, agent, steps=20_000, seed=3, seeds=3, workers=workers).runs == alone
    assert alone[0].checkpoints != alone[1].checkpoints
    assert run(world, agent, steps=20_000, seed=3, checkpoints=[777])[0].last == alone[0].last


@every_agent
@pytest.mark.parametrize("world", WORLDS)
@pytest.mark.parametrize(("compiled", "steps"), [(True, 5000), (False, 300)])
def test_a_seed_gives_the_same_run_stepped(agent, world, compiled, steps, tmp_path):
    world = lzproofs.load_environment(world)
    last = run(world, agent, steps=steps, seed=3, trace=tmp_path / "run.csv")[0].last
    player = Player(agent, world, steps=steps, seed=3, compiled=compiled, **SETTINGS.get(agent, {}))
    assert stepped(world, player, steps) == traced_actions(world, tmp_path / "run.csv")
    assert player.measures().get("U") == last.U


@pytest.mark.parametrize("agent", [name for name in NAMES if load_agent(name).sees == "history"])
def test_an_agent_in_the_thesis_setting_needs_only_the_alphabets(agent, tmp_path):
    world = lzproofs.load_environment(WORLDS[0])
    run(world, agent, steps=5000, trace=tmp_path / "run.csv")
    player = Player(agent, actions=3, responses=2, steps=5000, **SETTINGS.get(agent, {}))
    assert stepped(world, player, 5000) == traced_actions(world, tmp_path / "run.csv")


@pytest.mark.parametrize("agent", ["lz-q-doubling", "active-lz"])
def test_phrases_and_u_are_those_of_the_stream(agent, tmp_path):
    last = run("rps", agent, steps=30_000, trace=tmp_path / "run.csv")[0].last
    parsed = lzproofs.measure(tmp_path / "run.csv", order=1).last
    assert (last.phrases, last.f, last.U) == (parsed.phrases, parsed.f, pytest.approx(parsed.U))


@pytest.mark.parametrize("agent", LEARNERS)
def test_every_learner_beats_random_play(agent):
    regret, random = (run("rps", name, steps=300_000)[0].last.regret for name in (agent, "uniform"))
    assert regret < 0.8 * random


def test_the_yardsticks_earn_what_they_should():
    means = [run("rps", name, steps=10**6)[0].last.reward / 10**6 for name in NAMES[-2:]]
    assert means == pytest.approx([1 / 2, 5 / 8], abs=0.003)
    assert run("deterministic:order=3", "optimal", steps=1000)[0].last.regret < 1e-6


@every_agent
@pytest.mark.parametrize(
    "sizes",
    ["order=0", "actions=1", "responses=1", "actions=1,responses=1", "actions=5,responses=7"],
)
def test_odd_sizes_run(agent, sizes):
    world = lzproofs.load_environment(f"random:{sizes}")
    assert world.reward.min() - 1e-9 <= run(world, agent, steps=2000)[0].last.reward / 2000
    player = Player(agent, world, steps=12, compiled=False)  # plain Python checks every index
    assert set(stepped(world, player, 12)) <= set(range(len(world.actions)))


@pytest.mark.parametrize("agent", ["optimistic-q", "ucrl2", "tsde"])
@pytest.mark.parametrize("order", [None, 0, 2])
def test_a_periodic_mdp_with_an_unreachable_state_is_learned(agent, order, tmp_path):
    path = tmp_path / "cycle.csv"
    path.write_text(
        "state,action,next_state,probability,reward\n"
        "a,poor,b,1,0\na,rich,b,1,0.5\nb,poor,a,1,0.2\nb,rich,a,1,0.9\n"
        "island,poor,island,1,1\nisland,rich,a,1,1\n",
        encoding="utf-8",
    )
    runs = run(path, agent, steps=200_000, order=order)
    assert runs[0].last.regret == pytest.approx(0.7 * 200_000 - runs[0].last.reward)
    assert runs[0].last.regret < 30_000  # half of random play's


@pytest.mark.parametrize("agent", ["ucrl2", "tsde"])
def test_the_reward_table_is_known_only_if_the_named_order_fits_it(agent):
    def source(world, order):
        return run(world, agent, steps=1000, order=order).settings["rewards"]

    sources = [source(WORLDS[0], order) for order in (0, 1, 2, 3)]
    assert sources == ["learned", "learned", "known", "known"]
    assert source("riverswim", 1) == "learned"
    with pytest.raises(InputError, match="whole state"):
        run(WORLDS[0], agent, steps=10, order=1, rewards="known")


@pytest.mark.parametrize(
    ("agent", "settings", "cause"),
    [
        ("ucrl2", {"radii": "jacksh"}, "did you mean jaksch"),
        ("ucrl2", {"delta": 1}, "between 0 and 1"),
        ("ucrl2", {"horizon": 4}, "no setting 'horizon'"),
        ("tsde", {"prior": 0}, "the prior must lie"),
        ("tsde", {"order": 8}, "the limit is"),
        ("optimistic-q", {"discount": 1}, "less than 1"),
        ("active-lz", {"exploration": -1}, "must lie between 0"),
        ("adaptive-order", {"max_order": 12}, "the limit is"),
        ("adaptive-order", {"order": 1}, "takes no order"),
    ],
)
def test_bad_settings_are_refused(agent, settings, cause):
    with pytest.raises(InputError, match=cause):
        lzproofs.run("rps", agent, steps=10, **settings)


@pytest.mark.parametrize("agent", ["optimistic-q", "ucrl2", "tsde"])
def test_a_table_that_cannot_fit_is_refused(agent, monkeypatch):
    monkeypatch.setattr("lzproofs.machine.free_memory", lambda: 10**7)
    with pytest.raises(InputError, match="GB of memory"):
        lzproofs.run("rps", agent, steps=10, order=6)


def test_a_run_stops_in_the_middle_of_planning():
    batch = Batch(prepare("riverswim", "ucrl2", 100), [Run(0)])
    batch.start()
    progress = batch.memories[0].plan.progress
    progress[0] = (2**62, -1, 0)  # a plan that never converges
    thread = threading.Thread(target=batch.advance, args=(100,), daemon=True)
    thread.start()
    while progress[0]["sweeps_left"] == 2**62:
        thread.join(0.01)
    batch.stop()
    thread.join(60)
    assert not thread.is_alive()
    assert batch.t == 0


class TestYourOwnAgent:
    SOURCE = (Path(__file__).parents[2] / "examples" / "win_stay.py").read_text(encoding="utf-8")
    CHOICE = "memory.kept[0] if memory.kept[0] >= 0 else int(draw * memory.actions)"

    def playing(self, folder, action):
        path = folder / "my_agent.py"
        path.write_text(self.SOURCE.replace(self.CHOICE, action), encoding="utf-8")
        return path

    def test_editing_the_file_changes_the_next_run(self, cli, tmp_path):
        for action, reward in ("0", 25), ("1", 74.25):
            agent = self.playing(tmp_path, action)
            result = cli("run", "delayed", "--agent", agent, "--steps", 100, "--json")
            assert result.json["runs"][0]["checkpoints"][-1]["reward"] == reward

    def test_an_action_out_of_range_is_refused(self, cli, tmp_path):
        agent = self.playing(tmp_path, "-1 if memory.actions == 2 else 3")
        for world in "delayed", "rps":
            result = cli("run", world, "--agent", agent, "--steps", 10)
            assert (result.status, "out of range" in result.err) == (2, True)
        with pytest.raises(InputError, match="action must be a whole number from 0 to 2, not 3"):
            Player(agent, "rps", steps=10, compiled=False).act()

    def test_code_that_does_not_compile_is_named(self, cli, tmp_path):
        agent = self.playing(tmp_path, "memory.missing")
        result = cli("run", "rps", "--agent", agent, "--steps", 10)
        assert (result.status, result.err.count("\n")) == (2, 1)
        assert "my_agent.py, line " in result.err
        assert "'missing'" in result.err
        with pytest.raises(InputError, match="doesn't compile"):
            Player(agent, "rps", steps=10).act()

    def test_an_error_in_start_is_named(self, tmp_path):
        agent = tmp_path / "my_agent.py"
        agent.write_text(self.SOURCE.replace("task.actions", "task.action"), encoding="utf-8")
        with pytest.raises(InputError, match=r"my_agent.py, line \d+: AttributeError"):
            lzproofs.run("rps", agent, steps=10)
