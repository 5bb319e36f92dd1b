"""Algorithm 1 against an independent reading of its pseudo-code, on dictionaries."""

import csv
import math
from collections import Counter, defaultdict
from fractions import Fraction

import pytest
from scipy.stats import chisquare

import lzproofs
from lzproofs.agents import inspection
from lzproofs.agents.player import Player
from lzproofs.simulation import runs as simulation


class Reading:
    def __init__(self, actions, order, H, bonus):
        self.actions, self.order, self.H, self.bonus = range(actions), order, H, bonus
        self.Q, self.Q_hat = defaultdict(lambda: H), defaultdict(lambda: H)
        self.n = Counter()
        self.context, self.phrase = (), []
        self.phrases, self.U, self.invalid = 0, 0.0, 0

    def V_hat(self, context):
        return max(self.Q_hat[context, a] for a in self.actions)

    def best(self, slack=0):
        c = self.context
        return [a for a in self.actions if self.Q_hat[c, a] >= self.V_hat(c) - slack]

    def step(self, a, x, r):
        c, H = self.context, self.H
        self.U += (len(c) >= self.order) / math.sqrt(self.n[c, a] + 1)
        self.invalid += len(c) < self.order
        self.context = (*c, (a, x))
        self.phrase.append((c, a, r, self.V_hat(self.context)))
        if any(self.n[c, b] for b in self.actions):
            return
        for c, a, r, next_value in reversed(self.phrase):
            self.n[c, a] += 1
            alpha = (H + 1) / (H + self.n[c, a])
            target = r + (1 - 1 / H) * next_value + self.bonus(self.n[c, a])
            self.Q[c, a] = (1 - alpha) * self.Q[c, a] + alpha * target
            self.Q_hat[c, a] = min(self.Q_hat[c, a], self.Q[c, a])
        self.context, self.phrase, self.phrases = (), [], self.phrases + 1


def traced(tmp_path, name, steps, **settings):
    path = tmp_path / "trace.csv"
    result = lzproofs.run(name, steps=steps, trace=path, **settings)
    rows = list(csv.reader(path.read_text().splitlines()))
    assert rows[0] == ["action", "response", "reward"]
    world = lzproofs.load_environment(name)
    action, response = world.actions.index, world.responses.index
    return result, [(action(a), response(x), float(r)) for a, x, r in rows[1:]]


def replay(world, result, trace, bonus_factor=1):
    """Follow a trace. Return the reading, the steps that weren't greedy, and the ties' outcomes."""
    H, C = result.settings["horizon"], result.settings["bonus"] * bonus_factor
    reading = Reading(len(world.actions), world.order, H, lambda n: C * math.sqrt(H / n))
    mistakes, ties = 0, defaultdict(Counter)
    for a, x, r in trace:
        best = reading.best(slack=1e-9)
        mistakes += a not in best
        if a in best:
            ties[len(best)][best.index(a)] += 1
        reading.step(a, x, r)
    return reading, mistakes, ties


CASES = [
    ("rps", {}),
    ("rps", {"horizon": 4, "bonus": 0.3}),
    ("delayed", {"horizon": 3, "bonus": 0}),
    ("deterministic", {"horizon": 5, "bonus": 0.1}),
    ("random:order=0,actions=4,responses=4", {"bonus": 0.2}),
    ("random:order=2,seed=3", {"bonus": 1}),
    ("random:order=5,seed=1", {"bonus": 0.1}),  # so many rewards that some share a leaf's code
    ("random:actions=5,responses=3", {"bonus": 0.2}),  # too many actions for the hint
    ("random:order=0,actions=20,responses=30", {"bonus": 0.2}),  # a wide alphabet
    ("random:actions=1,responses=1", {}),
    ("riverswim", {"bonus": 0.5}),
]


@pytest.mark.parametrize(("name", "settings"), CASES)
def test_a_trace_replays(tmp_path, name, settings):
    result, trace = traced(tmp_path, name, 12_000, seed=5, **settings)
    reading, mistakes, ties = replay(lzproofs.load_environment(name), result, trace)
    last = result[0].last
    assert mistakes == 0
    assert (last.phrases, last.invalid_steps) == (reading.phrases, reading.invalid)
    assert math.isclose(last.U, reading.U, rel_tol=0, abs_tol=1e-9)
    assert last.reward == pytest.approx(math.fsum(r for _, _, r in trace), abs=1e-7)
    assert last.f == {l: sum(n >= l for n in reading.n.values()) for l in last.f}
    assert last.tied_share == ties[len(reading.actions)].total() / last.t
    for tied, picks in ties.items():
        if tied > 1 and picks.total() > 10 * tied:
            assert chisquare([picks[place] for place in range(tied)]).pvalue > 1e-5


def test_the_replay_notices_a_wrong_bonus(tmp_path):
    result, trace = traced(tmp_path, "rps", 5000, horizon=4, bonus=0.3)
    assert replay(lzproofs.load_environment("rps"), result, trace, bonus_factor=1.05)[1] > 0


def test_ties_can_go_to_the_first_action(tmp_path):
    _, trace = traced(tmp_path, "rps", 300, ties="first")  # every pair is still light
    assert {a for a, _, _ in trace} == {0}


def test_specialised_and_interleaved_runs_are_the_same_runs(monkeypatch):
    plain = lzproofs.run("rps", steps=300_000, seeds=2, bonus=0.5, workers=2)
    monkeypatch.setattr(simulation, "LONG_RUN", 1)
    assert lzproofs.run("rps", steps=300_000, seeds=2, bonus=0.5, workers=1) == plain


@pytest.mark.parametrize("compiled", [True, False])
def test_stepping_gives_the_compiled_run(tmp_path, compiled):
    result, trace = traced(tmp_path, "rps", 9000, seed=2, bonus=0.4)
    player = Player("lz-q", "rps", steps=9000, seed=2, bonus=0.4, compiled=compiled)
    for a, x, r in trace:
        assert player.act() == a
        player.learn(x, r)
    assert player.measures().items() <= vars(result[0].last).items()


@pytest.mark.parametrize(("actions", "responses"), [(2, 2), (6, 7)])
def test_every_value_is_exact_on_fractions(actions, responses):
    H = Fraction(5, 2)
    player = Player(actions=actions, responses=responses, steps=400, horizon=H, bonus=0, exact=True)
    reading = Reading(actions, 0, H, lambda n: 0)
    for t in range(400):
        assert inspection.current_context(player.memory) == reading.context
        a = player.act()
        assert a in reading.best()
        x, r = t * t // 7 % responses, Fraction((t + a) % 4, 3)
        player.learn(x, r)
        reading.step(a, x, r)
    tree = dict(inspection.contexts(player.memory))
    assert len(tree) == reading.phrases
    for c, values in tree.items():
        assert values == inspection.values(player.memory, c)
        assert values.visits == tuple(reading.n[c, a] for a in range(actions))
        assert values.q == tuple(reading.Q[c, a] for a in range(actions))
        assert values.q_hat == tuple(reading.Q_hat[c, a] for a in range(actions))
        assert all(isinstance(q, Fraction) for q in values.q)


def test_light_pairs_tie_whatever_the_rounding():
    # With C = 40 and H = 3, the bonus is at least 1 up to 4,800 visits; 1 + γH rounds either way.
    world = lzproofs.Environment(0, [[[0.5, 0.5]] * 2], [[0, 0]])
    assert lzproofs.run(world, steps=20_000, horizon=3, bonus=40)[0].last.tied_share == 1


def test_the_default_settings_are_the_theorys():
    settings = lzproofs.run("rps", steps=10**4).settings
    assert settings["horizon"] == pytest.approx(math.log(10**4) ** (1 / 3))
    assert settings["span"] == pytest.approx(3 / 8 + 1 / 2)
    assert settings["bonus"] == pytest.approx(4 * 7 / 8 * math.sqrt(math.log(2 * 10**4 / 0.05)))


def test_the_growth_of_u_agrees_with_the_c_baseline():
    last = lzproofs.run("rps", steps=10**6, horizon=2.6, bonus=9.4)[0].last
    assert last.U / last.phrases == pytest.approx(2.44, rel=0.02)
    assert last.U * math.log(last.t) / last.t == pytest.approx(4.89, rel=0.02)


def test_it_learns_a_delayed_reward():
    assert lzproofs.run("delayed", steps=10**6, horizon=4, bonus=0)[0].last.reward > 0.6 * 10**6
