"""Variants against an independent reading of the manual, on dictionaries."""

import csv
import math
from collections import Counter, defaultdict
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import lzproofs
from lzproofs import InputError, Player
from lzproofs.agents import inspection, lz_q, parts, tree, variant
from lzproofs.agents.parts import Step

EXAMPLES = Path(__file__).parents[2] / "examples"
PAIR_RULE, SUFFIX_RESTART = EXAMPLES / "pair_rule.py", EXAMPLES / "suffix_restart.py"


def odd_ends(step, settings):
    """Sometimes in a seen context with seen children, and sometimes past an unseen one."""
    return step.context_visits % 7 == 6 or (step.is_new and step.response != 1) or step.depth > 6


EVERY_PART = {
    "bonus": lambda n, settings: settings.bonus * settings.horizon / n,
    "step_size": lambda n, settings: 1 / (n + 1),
    "tie_rule": lambda tied, visits, draw, settings: tied[np.argmin(visits)],
    "phrase_ends": odd_ends,
    "restart": lambda length, settings: length - settings.drop,
}
ALL_NEW = variant("all-new", settings={"drop": 1}, **EVERY_PART)
OWN_PARSING = variant("own-parsing", phrase_ends=odd_ends, restart=lambda length, settings: 2)


class Reading:
    def __init__(self, agent, world, settings):
        self.parts, self.settings = lzproofs.agents.load_agent(agent).parts, settings
        self.actions, self.order = range(len(world.actions)), world.order
        self.Q, self.Q_hat = (defaultdict(lambda: settings.horizon) for _ in range(2))
        self.n, self.context, self.phrase = Counter(), (), []
        self.phrases = self.U = self.invalid = 0

    def V_hat(self, c):
        return max(self.Q_hat[c, a] for a in self.actions)

    def visits(self, c):
        return sum(self.n[c, a] for a in self.actions)

    def step(self, a, x, r):
        c, s = self.context, self.settings
        assert self.Q_hat[c, a] >= self.V_hat(c) - 1e-9
        self.U += (len(c) >= self.order) / math.sqrt(self.n[c, a] + 1)
        self.invalid += len(c) < self.order
        self.context = whole = (*c, (a, x))
        self.phrase.append((c, a, r, self.V_hat(whole)))
        seen = self.visits(c)
        if not self.parts.phrase_ends(Step(len(c), not seen, seen, self.n[c, a], a, x, r), s):
            return
        for c, a, r, next_value in self.phrase:
            self.n[c, a] += 1
            n = type(s.horizon)(self.n[c, a])
            alpha = self.parts.step_size(n, s)
            target = r + s.discount * next_value + type(n)(self.parts.bonus(n, s))
            self.Q[c, a] += alpha * (target - self.Q[c, a])
            self.Q_hat[c, a] = min(self.Q_hat[c, a], self.Q[c, a])
        suffixes = [whole[len(whole) - keep :] for keep in range(len(whole) + 1)]
        allowed = suffixes[: self.parts.restart(len(whole), s) + 1]
        self.context = [c for c in allowed if not c or self.visits(c[:-1])][-1]
        self.phrase, self.phrases = [], self.phrases + 1


@pytest.mark.parametrize("world", ["rps", "random:order=2,actions=6,responses=7"])
@pytest.mark.parametrize(
    ("agent", "own"),
    [(PAIR_RULE, {}), (SUFFIX_RESTART, {}), (SUFFIX_RESTART, {"keep": 3}), (ALL_NEW, {})],
)
def test_a_trace_replays(tmp_path, world, agent, own):
    world, path = lzproofs.load_environment(world), tmp_path / "trace.csv"
    how = {"steps": 6000, "horizon": 4, "bonus": 0.1, **own}
    last = lzproofs.run(world, agent, trace=path, **how)[0].last
    reading = Reading(agent, world, Player(agent, world, compiled=False, **how).memory.rule[0])
    for a, x, r in list(csv.reader(path.read_text().splitlines()))[1:]:
        reading.step(world.actions.index(a), world.responses.index(x), float(r))
    assert (last.phrases, last.invalid_steps) == (reading.phrases, reading.invalid)
    assert math.isclose(last.U, reading.U)
    assert last.f == {l: sum(n >= l for n in reading.n.values()) for l in last.f}


@pytest.mark.parametrize("agent", [ALL_NEW, OWN_PARSING])
def test_every_value_is_exact_on_fractions(agent):
    world = lzproofs.load_environment("random:order=2")
    player = Player(agent, world, steps=300, horizon="5/2", bonus="1/10", exact=True)
    reading = Reading(agent, world, player.memory.rule[0])
    for t in range(300):
        assert inspection.current_context(player.memory) == reading.context
        a, x, r = player.act(), t * t // 7 % 2, Fraction(t % 4, 3)
        player.learn(x, r)
        reading.step(a, x, r)
    for c, values in inspection.contexts(player.memory):
        assert values.q == (reading.Q[c, 0], reading.Q[c, 1])
    assert player.measures()["invalid_steps"] == reading.invalid


def test_algorithm_1_written_out_by_a_user_gives_the_same_runs():
    written = variant(
        "written-out",
        bonus=lambda n, s: math.sqrt(s.bonus * s.bonus * s.horizon) / math.sqrt(n),
        step_size=lambda n, s: (s.horizon + 1) / (s.horizon + n),
        tie_rule=lambda tied, visits, draw, s: tied[int(draw * len(tied))],
        phrase_ends=lambda step, s: step.context_visits == 0,
        restart=lambda length, s: 0,
    )
    how = {"steps": 50_000, "seeds": 2, "bonus": 0.3}
    assert lzproofs.run("rps", written, **how).runs == lzproofs.run("rps", **how).runs
    assert variant("same", bonus=parts.bonus).parts.changed == set()


def test_the_tie_rule_chooses_among_the_best():
    player = Player(ALL_NEW, "rps", steps=100, bonus=100, compiled=False)
    for _ in range(100):
        visits = inspection.values(player.memory).visits
        assert player.act() == visits.index(min(visits))
        player.learn(0, 0)


def test_early_updates_and_a_player_past_its_room_give_the_same_run(monkeypatch, tmp_path):
    how = {"steps": 9000, "bonus": 0.5}
    plain = lzproofs.run("rps", ALL_NEW, trace=tmp_path / "trace.csv", **how)
    player, world = Player(ALL_NEW, "rps", compiled=False, **how), lzproofs.load_environment("rps")
    for a, x, r in list(csv.reader((tmp_path / "trace.csv").read_text().splitlines()))[1:]:
        assert player.act() == world.actions.index(a)
        player.learn(world.responses.index(x), float(r))
    assert player.measures()["f"] == plain[0].last.f
    monkeypatch.setattr(lz_q, "AT_THE_END", lz_q.LAG)  # as in a long run
    assert lzproofs.run("rps", ALL_NEW, **how) == plain


def written(folder, arguments):
    path = folder / "mine.py"
    path.write_text(f"from lzproofs.agents import variant\nAGENT = variant('mine', {arguments})")
    return path


def test_its_own_measures_and_settings_reach_the_command(cli, tmp_path):
    measures = "lambda memory: {'twice': 2 * memory.rule[0].scale}"
    agent = written(tmp_path, f"settings={{'scale': 1.0, 'horizon': 3}}, measures={measures}")
    command = "run", "rps", "--steps", 10, "--agent", agent, "--set", "scale=1/8"
    shown = cli(*command, "--json").json
    assert (shown["settings"]["horizon"], shown["runs"][0]["checkpoints"][0]["twice"]) == (3, 0.25)
    assert "twice" in cli(*command).out


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        ("bonsu=lambda n, s: 0", [], "unknown part 'bonsu'; did you mean bonus"),
        ("bonus=lambda n: 0", [], "must be a function of (n, settings)"),
        ("bonus=0.5", [], "must be a function of (n, settings)"),
        ("bonus=lambda n, s: s.kep", [], "it reads 'kep', which is no setting"),
        ("bonus=lambda n, s: sqrt(n)", [], "name 'sqrt' is not defined"),
        ("phrase_ends=lambda step, s: step.dept", [], "mine.py, line 2: Unknown attribute 'dept'"),
        ("tie_rule=lambda t, v, d, s: 3", ["--ties", "first"], "no setting 'ties'"),
        ("settings={'keep': 1}", ["--set", "kep=2"], "no setting 'kep'"),
        ("settings={'keep': 1}", ["--set", "keep=1.5"], "must be a whole number"),
        ("settings={'seed': 1}", [], "is taken"),
        ("settings={'rule': 'pair'}", [], "needs a number"),
    ],
)
def test_a_mistake_gets_one_line(cli, tmp_path, arguments, options, cause):
    done = cli("run", "rps", "--agent", written(tmp_path, arguments), "--steps", 100, *options)
    assert (done.status, cause in done.err.splitlines()[-1]) == (2, True), done.err
    assert "Traceback" not in done.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("bonus=lambda n, s: float('nan')", "infinite or not a number"),
        ("restart=lambda length, s: length / 2", "a whole number of pairs"),
        ("restart=lambda length, s: length", "grew past"),
        ("phrase_ends=lambda step, s: False", "grew past"),
        ("tie_rule=lambda t, v, d, s: 3", "a whole number from 0 to 2"),
        ("measures=lambda memory: {'U': 1}", "a one-word name of its own"),
        ("measures=lambda memory: {'x': 1 / 0}", "line 2: ZeroDivisionError"),
    ],
)
def test_a_value_that_makes_no_sense_is_refused(tmp_path, monkeypatch, arguments, cause):
    monkeypatch.setattr(tree, "MAX_DEPTH", 5)
    player = Player(written(tmp_path, arguments), "rps", steps=100, compiled=False)
    with pytest.raises(InputError, match=cause):
        for _ in range(10):
            player.act()
            player.learn(0, 0)
            player.measures()
