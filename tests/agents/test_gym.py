import gymnasium
import pytest
from gymnasium import spaces
from gymnasium.utils.env_checker import check_env

from lzproofs import InputError
from lzproofs.agents import NAMES
from lzproofs.agents.gym import _numbering, play
from lzproofs.environments import BUILT_IN, load_environment
from lzproofs.environments.gym import GymEnvironment


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("observe", ["state", "response"])
@pytest.mark.parametrize("name", BUILT_IN)
def test_our_environments_pass_check_env(name, observe):
    env = gymnasium.make("lzproofs/Environment-v0", environment=name, observe=observe).unwrapped
    check_env(env)
    with pytest.raises(InputError, match="the action must be"):
        env.step(env.action_space.n)


def test_the_optimal_policy_earns_the_gain_through_gymnasium():
    env, policy = GymEnvironment("rps"), load_environment("rps").solution.policy
    state, total = env.reset(seed=0)[0], 0
    for _ in range(20_000):
        state, reward, *_ = env.step(policy[state])
        total += reward
    assert total / 20_000 == pytest.approx(5 / 8, abs=0.02)


class Echo(gymnasium.Env):
    """Repeating the sign shown pays 5 and anything else −5, for ten steps."""

    action_space = spaces.Discrete(3, start=-1)
    observation_space = spaces.Tuple([spaces.Discrete(3, start=-1), spaces.Discrete(1, start=7)])

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.left = 10
        return self._show(), {}

    def _show(self):
        self.sign = int(self.np_random.integers(-1, 2))
        return self.sign, 7

    def step(self, action):
        assert self.left > 0
        assert action in self.action_space
        reward, self.left = 5 if action == self.sign else -5, self.left - 1
        return self._show(), reward, self.left == 0, False, {}


@pytest.mark.parametrize("agent", ["adaptive-order", "tsde", "optimistic-q"])
def test_offsets_tuples_episodes_and_wide_rewards(agent):
    settings = {"bonus": 0.1} if agent == "optimistic-q" else {}
    played = play(Echo(), agent, steps=3000, reward_range=(-5, 5), **settings)
    assert (len(played.returns), sum(played.returns)) == (300, played.reward)
    assert sum(played.returns[-100:]) / 100 > 40


@pytest.mark.parametrize("agent", [name for name in NAMES if name != "optimal"])
def test_every_agent_plays_frozen_lake_the_same_twice(agent):
    settings = {"span": 1} if "-q" in agent else {}
    first, second = (play("FrozenLake-v1", agent, steps=100, **settings) for _ in range(2))
    assert first.returns == second.returns != []


@pytest.mark.parametrize(
    ("env", "cause"),
    [
        (Echo(), "give reward_range"),
        ("CartPole-v1", "observations must be Discrete"),
        ("Pendulum-v1", "actions must be Discrete"),
        ("Nowhere-v0", "Nowhere"),
    ],
)
def test_what_cannot_be_played_is_refused(env, cause):
    with pytest.raises(InputError, match=cause):
        play(env, "uniform", steps=10)


def test_a_multi_discrete_space_is_numbered_without_indexing_it_at_each_step(monkeypatch):
    size, number = _numbering(spaces.MultiDiscrete([2, 3], start=[5, -1]))
    monkeypatch.delattr(spaces.MultiDiscrete, "__getitem__")
    assert [number([a, b]) for a in (5, 6) for b in (-1, 0, 1)] == list(range(size))
