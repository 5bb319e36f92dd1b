"""The audit: that it reads the real agent, that its steps hold, and that each of them can fail."""

import csv
import json
import math
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from math_core import LatexToMathML

import lzproofs
from lzproofs.agents import inspection
from lzproofs.environments import Environment
from lzproofs.errors import InputError
from lzproofs.mdp import MDP
from lzproofs.studies.audit import FAULTS, INEQUALITIES, Needs, Quantities, audit, follow, planted
from lzproofs.theory.weights import weights

NOTHING = Environment(1, [[[1, 0]] * 2] * 4, [[0, 0]] * 4)
THIRDS = MDP.from_transitions(
    [
        ("a", "stay", "a", 1, "1/3"),
        ("a", "go", "b", "1/3", 0),
        ("a", "go", "a", "2/3", "1/7"),
        ("lost", "stay", "a", 1, 0),  # no run reaches it, so states and responses differ
        ("lost", "go", "a", 1, 0),
        ("b", "stay", "b", 1, "2/3"),
        ("b", "go", "a", 1, 0),
    ]
)
WORLDS = [
    "rps",
    "deterministic",
    "riverswim",
    "random:order=0,actions=6,responses=7",  # a wide alphabet, and too many actions for the hint
    "random:actions=1,responses=1",
    THIRDS,
]


@pytest.mark.parametrize("world", WORLDS)
def test_the_record_is_the_run(tmp_path, world):
    how = {"steps": 3001, "seed": 4, "bonus": 0.2}
    last = lzproofs.run(world, trace=tmp_path / "trace.csv", **how)[0].last
    trace = list(csv.reader((tmp_path / "trace.csv").read_text().splitlines()))[1:]
    run, names = follow(world, **how), lzproofs.load_environment(world)
    assert run.records[["action", "response", "reward"]].tolist() == [
        (names.actions.index(a), names.responses.index(x), float(r)) for a, x, r in trace
    ]
    assert run.uncertainty.sum() == pytest.approx(last.U)
    assert (run["ends"].sum(), (~run.valid).sum()) == (last.phrases, last.invalid_steps)


def test_the_values_are_the_agents_own():
    how = {"steps": 150, "horizon": "5/2", "bonus": "1/10", "exact": True}
    run, player = follow("rps", **how), lzproofs.Player("lz-q", "rps", **how)
    phrase = []
    for t, (a, x) in enumerate(run.records[["action", "response"]].tolist()):
        context = inspection.current_context(player.memory)
        held = inspection.values(player.memory)
        following = inspection.values(player.memory, (*context, (a, x)))
        assert (run["v_hat"][t], run["q_hat_before"][t]) == (held.v_hat, held.q_hat[a])
        assert (run["next_v_hat"][t], run["visits_before"][t]) == (following.v_hat, held.visits[a])
        assert player.act() == a
        player.learn(x, run["reward"][t])
        phrase.append((t, context, a))
        while run["ends"][t] and phrase:
            when, context, a = phrase.pop()
            held = inspection.values(player.memory, context)
            assert (run["q"][when], run["q_hat"][when]) == (held.q[a], held.q_hat[a])


def test_the_virtual_update_is_the_one_that_a_longer_run_makes():
    how = {"horizon": 3, "bonus": 0, "exact": True}
    whole = follow("delayed", steps=200, **how)
    stop = max(t for t in range(190) if not whole["ends"][t] and whole["depth"][t] >= 2)
    part = follow("delayed", steps=stop + 1, **how)
    assert part["visits"][-1] == part["visits_before"][-1] + 1
    assert part.records.tolist() == whole.records[: stop + 1].tolist()


def test_weighted_sums_use_the_thesis_weights():
    x = Quantities(follow("delayed", steps=80, horizon="7/3", exact=True))
    values = np.array([Fraction(t * t % 11, 3) for t in range(80)])
    for t, total in enumerate(x.weighted(values)):
        visits = values[: t + 1][x.run["pair"][: t + 1] == x.run["pair"][t]]
        assert total == np.dot(weights(x.H, len(visits))[1:], visits)


def test_the_true_values_of_a_small_mdp():
    # With γ = 1/2: V*(b) = 4/3 by staying, and V*(a) = 2/3 by staying, against 34/63 by going.
    best = Quantities(follow(THIRDS, steps=5, horizon=2, exact=True)).optimum
    assert best.q[0].tolist() == [Fraction(2, 3), Fraction(34, 63)]
    assert best.values.tolist() == [Fraction(2, 3), Fraction(4, 3)]
    assert (best.gain, best.span) == (Fraction(2, 3), Fraction(12, 7))
    assert best.least_scale == Fraction(12, 7) + Fraction(1, 14)


@pytest.mark.parametrize("world", WORLDS)
@pytest.mark.parametrize(("steps", "exact"), [(1, False), (70, True), (20_000, False)])
def test_every_step_holds_with_the_theorys_bonus(world, steps, exact):
    result = audit(world, steps=steps, exact=exact)
    assert result.theory_bonus and result.failed == []
    assert sum(spent[-1] for spent in result.terms.spent.values()) == pytest.approx(
        result.regret, abs=1e-7
    )


@pytest.mark.parametrize("world", WORLDS)
def test_an_exact_audit_has_no_float_in_it(world):
    x = Quantities(follow(world, steps=40, exact=True, bonus="1/10"))
    for inequality in INEQUALITIES.values():
        _, left, right = inequality.sides(x)
        assert {type(side) for side in left.tolist() + right.tolist()} <= {int, Fraction}


def test_floats_agree_with_fractions():
    how = {"steps": 120, "horizon": 2, "bonus": 0.37}
    rounded, exact = audit("random", **how), audit("random", exact=True, **how)
    for id, finding in exact.findings.items():
        if finding.inequality.summed:
            assert np.allclose(finding.curve, rounded[id].curve)
        assert finding.tightest.slack == pytest.approx(rounded[id].tightest.slack, abs=1e-7)


@pytest.mark.parametrize(
    "settings", [{"horizon": 1}, {"horizon": 10**6}, {"bonus": 10**12}, {"delta": "1e-300"}]
)
def test_extreme_settings_raise_no_false_alarm(settings):
    assert audit("rps", steps=20_000, **settings).failed == []


def test_without_the_bonus_only_the_steps_that_need_it_fail():
    result = audit("rps", steps=50_000, bonus=0)
    assert not result.theory_bonus and not result.broken
    assert "lemma-5-optimism" in result.failed
    assert {INEQUALITIES[id].needs for id in result.failed} == {Needs.OPTIMISM}
    assert result["lemma-5-optimism"].tightest.slack < 0


def test_too_small_a_span_is_not_the_theorys_bonus():
    assert audit("rps", steps=10, span="7/8").theory_bonus
    assert not audit("rps", steps=10, span="3/8").theory_bonus  # the rewards' noise needs 1/2 more


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("exact", [True, False])
def test_each_fault_breaks_a_step_that_always_holds(fault, exact):
    broken = audit("delayed", steps=150, bonus=0, fault=fault, exact=exact).broken
    assert broken == (["eq-3.9", "eq-3.20"] if fault == "random-action" else ["lemma-5-expansion"])


@pytest.mark.parametrize("id", INEQUALITIES)
def test_each_step_notices_a_wrong_right_side(id):
    x = Quantities(follow("rps", steps=2000, bonus=0.5))
    assert not INEQUALITIES[id].fails(x)
    assert INEQUALITIES[id].fails(x, factor=-1)


def test_each_literal_reading_breaks_learning():
    """Random play earns 1/2 a step, and the best play 3/4."""

    def late_reward(agent):
        how = {"steps": 400_000, "checkpoints": [200_000], "horizon": 4, "bonus": 0}
        half, whole = lzproofs.run("delayed", agent, **how)[0].checkpoints
        return (whole.reward - half.reward) / 200_000

    assert late_reward("lz-q") > 0.6
    assert all(late_reward(planted(fault)) < 0.55 for fault in FAULTS[:3])


def test_the_bound_is_the_stated_one():
    result = audit("rps", steps=40_000)
    T, H, u = 40_000, result.settings["horizon"], result.phrases
    bonus = 12 * 7 / 8 * math.sqrt(H * math.log(2 * T / 0.05)) * result.U
    martingale = 3 / 4 * math.sqrt(2 * T * math.log(20)) + 3 / 4
    assert result.bound == pytest.approx(3 / 8 * T / H + martingale + 4 * H * u + bonus)
    assert result["lemma-4"].tightest.right == pytest.approx(martingale)
    assert [point.right for point in result["eq-3.24"].curve] == pytest.approx(
        np.sum([result.terms.bound[name] for name in ("telescoping", "phrase ends", "bonus")], 0)
    )
    assert result.largest_term == "bonus" and result.terms_above_steps == ["bonus"]


def test_names_stay_text_and_statements_typeset():
    world = Environment(1, NOTHING.transition, NOTHING.reward, name="<b>x</b>")
    assert "<b>" not in audit(world, steps=9)._repr_html_()
    for inequality in INEQUALITIES.values():
        LatexToMathML().convert_with_local_state(inequality.statement, displaystyle=True)


@pytest.mark.parametrize(
    ("world", "options", "cause"),
    [
        ("rps", {"steps": 10**8}, "at most 10,000,000"),
        ("rps", {"steps": 2001, "exact": True}, "at most 2,000"),
        ("random:order=4", {"steps": 9, "exact": True}, "up to 100 states"),
        ("rps", {"steps": 9, "fault": "frozen"}, "frozen-value"),
        ("rps", {"steps": 9, "bonus": 1, "delta": 2}, "delta"),
        ("rps", {"steps": 9, "horizn": 2}, "no setting 'horizn'"),
    ],
)
def test_bad_input_is_named(world, options, cause):
    with pytest.raises(InputError, match=cause):
        audit(world, **options)


def test_the_command(cli, tmp_path):
    NOTHING.save(path := tmp_path / "nothing.json")
    done = cli("audit", path, "--steps", "1e3", "--span", "0", "--json")
    assert done.status == 0
    assert done.json == json.loads(json.dumps(audit(path, steps=1000, span=0).to_json()))
    assert [step["id"] for step in done.json["inequalities"]] == list(INEQUALITIES)
    assert done.json["terms"]["t"][-1] == 1000

    shown = cli("audit", "rps", "--steps", "1e4", "--bonus", "0")
    assert shown.status == 0 and "FAILS" in shown.out and "below the theory's" in shown.out
    faulty = ("audit", path, "--steps", "40", "--span", "0", "--fault", "own-value")
    assert (cli(*faulty, "--exact").status, cli(*faulty).status) == (1, 3)
    assert cli("audit", "rps", "--steps", "0").status == 2


@pytest.mark.parametrize("name", ["pair_rule.py", "suffix_restart.py"])
def test_a_variants_record_is_its_run(name):
    agent, how = Path(__file__).parents[2] / "examples" / name, {"steps": 301, "horizon": 3}
    last = lzproofs.run("rps", agent, **how)[0].last
    run = follow("rps", agent, exact=name == "pair_rule.py", **how)  # one compilation will do
    assert run.uncertainty.sum() == pytest.approx(last.U)
    assert (run["ends"].sum(), (~run.valid).sum()) == (last.phrases, last.invalid_steps)
    assert not any(
        INEQUALITIES[id].fails(Quantities(run)) for id in ("lemma-5-expansion", "eq-3.5")
    )


@pytest.mark.parametrize(
    ("part", "fails"),
    [
        ("bonus=lambda n, s: s.bonus * (s.horizon / n) ** 0.5", None),
        ("bonus=lambda n, s: s.bonus / n**2", "lemma-5-bonus"),
        ("step_size=lambda n, s: 1 / (n + 1)", "lemma-5-expansion"),
        ("phrase_ends=lambda step, s: step.depth >= 1", "phrase-count"),
        ("tie_rule=lambda tied, visits, draw, s: 0", "eq-3.9"),
    ],
)
def test_the_step_that_a_variant_breaks_is_named(cli, tmp_path, part, fails):
    agent = tmp_path / "mine.py"
    agent.write_text(f"from lzproofs.agents import variant\nAGENT = variant('mine', {part})")
    done = cli("audit", "rps", "--agent", agent, "--steps", 300, "--bonus", 0.2, "--exact")
    told = " ".join(done.out.split())
    assert done.status == (1 if fails else 0)
    assert f"always hold for lz-q: {fails}" in told if fails else "It breaks" not in told


def test_only_a_variant_can_be_audited():
    with pytest.raises(InputError, match="ucrl2 is no variant"):
        lzproofs.audit("rps", "ucrl2", steps=10)
