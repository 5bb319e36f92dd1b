"""The model against what is known exactly, and against the real agent."""

import math

import numpy as np
import pytest

import lzproofs
from lzproofs import MDP, Environment
from lzproofs.forecasting.kinds import States
from lzproofs.forecasting.ties import Ties
from lzproofs.theory import bounds, uniform_play

FAIR = [[[0.5, 0.5], [0.5, 0.5]]]
TRAP = Environment(0, [[[1, 0], [0.5, 0.5]]], [[0, 1]])
RING = MDP.from_arrays(
    np.array([np.roll(np.eye(6), turn, 1) for turn in (1, 3)]),
    np.random.default_rng(0).random((6, 2)),
)


def entropy(*chances):
    return -sum(chance * math.log(chance) for chance in chances)


def marginal_phrases(world, **settings):
    """Phrases for each e-fold of visits: the entropy rate, free of the constant in the length."""
    near, far = lzproofs.forecast_curve(world, steps=[10**60, 10**120], rough=True, **settings)
    return math.log(far.phrases / near.phrases) / (
        far.steps / far.phrases - near.steps / near.phrases
    )


@pytest.mark.parametrize(
    ("world", "settings", "tolerance"),
    [
        ("random:order=2,actions=3,floor=0", {}, 0.01),
        ("rps", {"bonus": 1}, 0.01),
        ("rps", {"ties": "first", "horizon": 4}, 0.01),
        ("random:seed=2", {"bonus": 0.1}, 0.02),
        ("delayed", {"bonus": 0}, 0.015),  # the root locks in by the reward that it cannot foresee
        ("deterministic", {}, 0.025),
        ("random-mdp", {}, 0.015),
        (RING, {"bonus": 1}, 0.02),
        (TRAP, {"ties": "first"}, 0.04),
    ],
)
def test_it_matches_runs_that_it_has_not_seen(world, settings, tolerance):
    found = lzproofs.forecast(world, steps=500_000, rough=True, **settings)
    ends = [run.last for run in lzproofs.run(world, steps=500_000, seeds=8, seed=999, **settings)]
    for name in ("phrases", "U", "reward", "regret"):
        real = np.mean([getattr(end, name) for end in ends])
        assert getattr(found, name) == pytest.approx(real, rel=tolerance), name
    for level in (1, 2, 5, 16, 64):
        assert found.f[level] == pytest.approx(np.mean([end.f[level] for end in ends]), rel=0.08)


def test_uniform_play_has_the_exact_u_per_phrase_and_regret():
    found = lzproofs.forecast(Environment(0, FAIR, [[0, 1]]), steps=10**20, bonus=10**12)
    assert found.U / found.phrases == pytest.approx(uniform_play.uniform_limit(2, 2), rel=0.003)
    assert found.regret == pytest.approx(10**20 / 2, rel=1e-4)


def test_one_endless_path_has_phrases_of_every_length():
    found = lzproofs.forecast("random:order=0,actions=1,responses=1", steps=10**60, rough=True)
    phrases = math.sqrt(2e60)
    assert found.phrases == pytest.approx(phrases, rel=0.003)
    assert pytest.approx(4 / 3 * phrases**1.5, rel=0.005) == found.U
    assert (found.regret, found.error["regret"]) == (0, 0)


def test_phrases_follow_the_entropy_of_the_best_action():
    world = Environment(0, [[[0.5, 0.5], [0.97, 0.03]]], [[0, 1]])
    assert marginal_phrases(world, horizon=2, bonus=2) == pytest.approx(
        entropy(0.97, 0.03), rel=0.02
    )


def test_equally_good_actions_stay_equal_past_what_a_double_holds():
    """The bonus keeps both in play, though it is 10^-50 of their value."""
    world = Environment(0, [[[0.5, 0.5]] * 3], [[0.7, 0.1, 0.7]])
    assert marginal_phrases(world, horizon=3, bonus=5) == pytest.approx(math.log(4), rel=0.005)


def test_a_short_horizon_loses_a_share_of_every_step():
    found = lzproofs.forecast("delayed", steps=10**300, horizon=1.2, rough=True)
    assert found.regret / 1e300 == pytest.approx(3 / 4 - 1 / 4, rel=0.02)


def test_the_proved_bounds_hold_far_out():
    world = lzproofs.load_environment("random:floor=0.4")
    found, halving = lzproofs.forecast(world, steps=10**100, rough=True), 0.4
    assert bounds.least_mean_u(10**100, halving, 4, 1) < found.U
    assert bounds.mean_u_with_floor(found.phrases, halving) > found.U
    assert 2**300 in found.f
    for level in list(found.f)[1:]:
        assert found.f[level] < bounds.mean_pairs_at_level(found.phrases, halving, level)


def test_an_invalid_context_weighs_the_states_that_it_hides():
    world = lzproofs.load_environment("random:order=2")
    start = np.random.default_rng(1).dirichlet(np.ones(16))
    kinds = States(world, 2.0).kinds(start, start, np.zeros((2, 16, 2), bool))
    assert np.bincount(kinds.layer).tolist() == [16, 4, 1]
    # The context that holds action 1 and response 0, and its action 0.
    hidden = start * world.transition[:, 1, 0]
    after = world.next_state(np.arange(16), 1, 0)
    chosen = kinds.rows.pair == (16 + 2) * 2
    assert kinds.rows.probability[chosen][kinds.rows.response[chosen].argsort()] == pytest.approx(
        hidden @ world.transition[after, 0] / hidden.sum()
    )


@pytest.mark.parametrize(("order", "steps"), [(2, 10**30), (2, 10**100), (3, 10**30)])
def test_noise_breaks_no_tie_of_an_invalid_context(order, steps):
    # Every context of depth `order` is equally likely, and a like tree grows beneath each.
    settings = {"horizon": 3, "bonus": 10, "rough": True}
    whole = lzproofs.forecast(f"deterministic:order={order}", steps=steps, **settings)
    part = lzproofs.forecast("deterministic:order=0", steps=steps // 4**order, **settings)
    assert whole.phrases == pytest.approx(4**order * part.phrases, rel=0.02)


@pytest.mark.parametrize(("tilt", "stands"), [(0, True), (0.2, False)])
def test_a_tie_stands_unless_the_measured_laws_refute_it(tilt, stands):
    world, random = lzproofs.load_environment("deterministic"), np.random.default_rng(0)
    ties = Ties(States(world, 2.0), np.full(16, 1 / 16))
    for _ in range(10):
        ties.record(random.dirichlet(100 * (1 + tilt * world.transition[:, 0, 0])))
    assert ties.standing()[0].all() == stands


def test_close_actions_are_no_tie():
    world = Environment(1, np.full((4, 2, 2), 1 / 2), np.tile([0.5, 0.5 + 1e-6], (4, 1)))
    assert not Ties(States(world, 2.0), np.full(4, 1 / 4)).standing().any()
