from fractions import Fraction

import gymnasium
import pytest
from gymnasium import wrappers
from gymnasium.envs.toy_text import FrozenLakeEnv
from gymnasium.spaces import Discrete

import lzproofs
from lzproofs.errors import InputError, InputNote
from lzproofs.mdp import MDP, solve

[TAXI] = [name for name in gymnasium.registry if name.startswith("Taxi")]

pytestmark = pytest.mark.filterwarnings("error::lzproofs.errors.InputNote")


def lake(**options):
    return gymnasium.make("FrozenLake-v1", is_slippery=False, **options)


def gain(*arguments, **options):
    return solve(MDP.from_gymnasium(*arguments, **options), exact=True).gain[0]


class Tolled(FrozenLakeEnv):
    def step(self, action):
        state, reward, *rest = super().step(action)
        return state, reward - 1, *rest


class HeadStart(FrozenLakeEnv):
    def reset(self, **options):
        super().reset(**options)
        self.s = 14
        return self.s, {}


class Doubled(gymnasium.RewardWrapper):
    def reward(self, reward):
        return 2 * reward


class TimeLimit(gymnasium.Wrapper):  # a trusted name earns no trust
    def step(self, action):
        return self.env.step(0)


def changed(environment, **attributes):
    for name, value in attributes.items():
        setattr(environment, name, value)
    return environment


def test_an_episode_restarts_or_is_absorbed():
    assert gain(lake()) == gain(lake().unwrapped.P) == Fraction(1, 6)
    once = solve(MDP.from_gymnasium(gymnasium.make("FrozenLake-v1"), terminal="absorb"))
    assert once.gain[0] == 0 and once.bias[0] == pytest.approx(14 / 17)


@pytest.mark.parametrize(
    ("build", "expected"),
    [
        (lambda: gymnasium.make(TAXI), 0.606733),
        (lambda: gymnasium.make("CliffWalking-v1"), -1),
        (lambda: lake(map_name="8x8"), 1 / 14),
        (lambda: lake(render_mode="rgb_array_list"), 1 / 6),
        (lambda: wrappers.RecordEpisodeStatistics(gymnasium.Wrapper(lake())), 1 / 6),
        (lambda: type("Pond", (FrozenLakeEnv,), {})(desc=["SFG"], is_slippery=False), 1 / 2),
    ],
)
def test_environments_that_follow_their_table(build, expected):
    assert lzproofs.solve(build()).common_gain() == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: gymnasium.make(TAXI, fickle_passenger=True), "fickle passenger"),
        (lambda: wrappers.TransformReward(lake(), lambda r: 8 * r), "TransformReward has a step"),
        (lambda: wrappers.TimeLimit(Doubled(lake()), 100), "Doubled has a step"),
        (lambda: wrappers.NormalizeReward(lake()), "NormalizeReward"),
        (lambda: wrappers.TransformObservation(lake(), bool, Discrete(2)), "TransformObservation"),
        (lambda: wrappers.TransformAction(lake(), abs, Discrete(4)), "TransformAction"),
        (lambda: wrappers.StickyAction(lake(), 0.25), "StickyAction"),
        (lambda: wrappers.Autoreset(lake()), "Autoreset"),
        (lambda: TimeLimit(lake()), "TimeLimit has a step"),
        (Tolled, "Tolled has a step"),
        (HeadStart, "HeadStart has a reset"),
        (lambda: changed(FrozenLakeEnv(), step=print), "has a step"),
        (lambda: changed(lake(), step=lake().step), "has a step"),
        (lambda: changed(lake(), action_space=Discrete(2)), "other actions"),
    ],
)
def test_what_the_table_does_not_show_is_refused(build, cause):
    for read in MDP.from_gymnasium, lzproofs.solve, lzproofs.load_environment:
        with pytest.raises(InputError, match=cause):
            read(build())


def test_a_time_limit_of_one_s_own_is_named():
    with pytest.warns(InputNote, match="time limit of 50 steps is ignored"):
        assert gain(lake(max_episode_steps=50)) == Fraction(1, 6)


def test_a_bare_table_takes_its_start_by_state():
    table = dict(reversed(lake().unwrapped.P.items()))
    assert gain(table, start=[1] + [0] * 15) == Fraction(1, 6)
    assert gain(table, start={14: 1}) == 1
    with pytest.raises(InputError, match="each of 16 states"):
        gain(table, start=[1])
