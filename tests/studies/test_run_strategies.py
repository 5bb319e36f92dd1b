"""The runs that claims are tested on, and the counterexamples found among them."""

import json
from fractions import Fraction

import pytest
from hypothesis import given, settings
from lzproofs.checks.thesis import algorithm_1, lemma_5

from lzproofs.environments import builtin
from lzproofs.machine import cpu_time
from lzproofs.studies.run_strategies import RunCase, environments, every_run, runs
from lzproofs.verify import Budget


@settings(max_examples=25)
@given(environments(floor="1/4", max_states=6, noisy_rewards=False))
def test_environments_keep_to_what_is_asked(environment):
    transition, reward = environment.exact_tables()
    assert transition.min() >= Fraction(1, 4)
    assert environment.states <= 6 and reward.ndim == 2
    assert 0 <= environment.gain <= 1


@settings(max_examples=15)
@given(runs(max_steps=20))
def test_drawn_runs_are_exact(run):
    x = run.quantities(exact=True)
    assert len(x.t) == run.steps <= 20
    assert isinstance(x.regret[-1], Fraction)


def test_listed_runs_are_shortest_first():
    listed = list(every_run(iter([builtin.rps(), builtin.delayed()]), 3, 2, bonus=0))
    assert [run.steps for run in listed] == [1] * 4 + [2] * 4 + [3] * 4
    assert len(set(listed)) == 12
    assert listed[0] == RunCase(builtin.rps(), 1, 0, {"bonus": 0}) != listed[0].changed(bonus=1)


def test_a_case_replays_from_its_json(cli, tmp_path):
    case = RunCase(builtin.rps(), 500, 3, {"horizon": Fraction(5, 2), "bonus": None})
    written = case.to_json()
    (path := tmp_path / "case.json").write_text(json.dumps(written["environment"]))
    last = cli("run", path, *written["options"], "--json").json["runs"][0]["checkpoints"][-1]
    run = case.follow(exact=True)
    assert (last["t"], last["reward"]) == (500, run["reward"].sum())
    assert last["U"] == pytest.approx(run.uncertainty.sum())


def outcome(claim):
    return claim.run(Budget(cpu_time() + 600))


@pytest.mark.parametrize(
    ("claim", "steps", "sides"),
    [
        # At order 1, step 5 is the first that can be valid and not end its phrase.
        (algorithm_1.positive_count, 5, ("0", "1")),
        (lemma_5.printed, 5, ("2", "1")),
        (algorithm_1.printed_value, 4, ("2", "1")),
    ],
)
def test_the_shortest_counterexamples(claim, steps, sides):
    result = outcome(claim)
    assert result.verdict == "refuted" and result.sides == sides
    assert result.counterexample["options"][:2] == ["--steps", str(steps)]


def test_both_misprints_of_line_16_are_refuted():
    misprints = (algorithm_1.printed_reward, algorithm_1.printed_next_value)
    assert [outcome(each).verdict for each in misprints] == ["refuted"] * 2
