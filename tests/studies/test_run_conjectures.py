import json
from collections import Counter
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from flint import arb, ctx

import lzproofs
from lzproofs.errors import InputError
from lzproofs.studies import run_conjectures
from lzproofs.studies.run_conjectures import conjecture_on_runs, means, measuring, worlds
from lzproofs.studies.run_conjectures.family import Case
from lzproofs.studies.run_conjectures.means import least_mean
from lzproofs.studies.run_conjectures.reading import read

EXAMPLES = Path(__file__).parents[2] / "examples"
PAIR_RULE, SUFFIX_RESTART = EXAMPLES / "pair_rule.py", EXAMPLES / "suffix_restart.py"


@pytest.fixture
def test(monkeypatch):
    """A search that ends after so many cases, however slow the machine."""

    def search(claim, *where, cases=400):
        monkeypatch.setattr(run_conjectures, "CASES_PER_SECOND", cases / 600)
        return conjecture_on_runs(claim, where, timeout=600)

    return search


@pytest.fixture
def replay(cli, tmp_path):
    def run(example, options="options"):
        (tmp_path / "e.json").write_text(json.dumps(example["environment"]))
        done = cli("run", tmp_path / "e.json", *example[options], "--json")
        return done.json, [each["checkpoints"][-1] for each in done.json["runs"]]

    return run


def test_a_false_bound_on_U_is_refuted_by_a_small_run_that_replays(cli, replay):
    done = cli("conjecture", "U <= 5*phrases/2 + 10", "--on", "runs", "--timeout", 600, "--json")
    [found] = done.json["claims"]
    assert (done.status, found["verdict"]) == (1, "refuted")
    _, [last] = replay(found["counterexample"])
    assert last["U"] > 5 * last["phrases"] / 2 + 10
    assert last["t"] <= 1000
    assert found["counterexample"]["environment"]["order"] == 0
    assert found["details"]["replay"].startswith("lzproofs run counterexample.json --steps")


@pytest.mark.parametrize(
    "claim",
    ["U <= 2*sqrt(2*(phrases + 1)*T)", "regret == T*gain - reward and U + invalid <= floor(T)"],
)
def test_a_true_claim_is_supported(test, claim):
    found = test(claim, cases=60)
    assert found.verdict == "supported"
    assert found.evidence.count > 50
    assert found.evidence.margin >= 0


def test_a_counterexample_meets_the_hypotheses(test, replay):
    where = "floor >= 1/10", "k = 1", "|A| == 3", "T: int in [200, 5000]", "H = 3", "ties = 'first'"
    found = test("regret <= T/20", *where, "span > 0", "phrases > 20")
    assert found.verdict == "refuted"
    shown, [last] = replay(found.counterexample)
    world = lzproofs.load_environment(found.counterexample["environment"])
    assert (world.order, len(world.actions), world.floor >= 0.1) == (1, 3, True)
    assert (shown["settings"]["horizon"], shown["settings"]["ties"]) == (3, "first")
    assert shown["span"] > 0 and last["phrases"] > 20
    assert 200 <= last["t"] < 20 * last["regret"]


def test_the_range_searched_is_the_familys(test):
    found = test("U <= T", "floor = 0", "T = 1000", "bonus = default", "k <= 1", cases=5)
    assert "T = 1,000, order 0 to 1" in found.evidence.range
    assert found.evidence.range.endswith("floor = 0")


@pytest.mark.parametrize("line", ["T := 100", "steps := 10^2", "t ≔ n; n := 100"])
def test_defining_the_length_fixes_it(test, line):
    found = test("phrases <= T and phrases <= 100", line, cases=20)
    assert (found.verdict, "T = 100," in found.evidence.range) == ("supported", True)
    assert test("phrases <= T/10", line).counterexample["T"] == "100"


def test_defining_a_size_or_a_setting_fixes_it(test, replay):
    found = test("U <= 1", "k := 1", "A := 3", "H := 7", "ties := first", "floor := 1/10")
    shown, _ = replay(found.counterexample)
    world = lzproofs.load_environment(found.counterexample["environment"])
    assert (world.order, len(world.actions), world.floor) == (1, 3, pytest.approx(0.1))
    assert (shown["settings"]["horizon"], shown["settings"]["ties"]) == (7, "first")


def test_a_setting_of_the_agent_is_applied_and_replayed(test, replay):
    found = test("reward <= exploration", "agent = active-lz", "exploration = 2.5")
    shown, [last] = replay(found.counterexample)
    assert (shown["settings"]["exploration"], last["reward"] > 2.5) == (2.5, True)


@pytest.mark.parametrize("where", ["floor >= 0.6", "actions*responses < 4", "states = 1; k = 2"])
def test_an_alphabet_of_one_is_tried_if_no_other_is_allowed(test, where):
    assert test("U <= T", where, cases=10).verdict == "supported"
    world = lzproofs.load_environment(test("phrases < 5", where).counterexample["environment"])
    assert min(len(world.actions), len(world.responses)) == 1


def test_a_hypothesis_can_make_a_claim_true(test):
    assert test("U <= 4*phrases", "T <= 2000").verdict == "refuted"
    assert test("U <= 4*phrases", "T <= 2000", "ε ≥ 0.4", cases=60).verdict == "supported"


@pytest.mark.parametrize("claim", ["U < T", "regret < T*gain", "span > 0", "H != 2"])
def test_a_tie_is_decided_exactly(test, claim):
    assert test(claim).verdict == "refuted"


@pytest.mark.parametrize(
    ("claim", "where"),
    [
        ("U <= T/log(T)", []),
        ("U <= phrases/floor", []),
        ("U <= T", ["0.6 <= floor < 1"]),
        ("U <= T", ["floor > 0.6", "responses >= 2"]),
        ("U <= T", ["T > 10", "T < 5"]),
        ("U <= T", ["phrases > T"]),
        ("U <= T", ["floor >= 0.4", "responses = 3"]),
    ],
)
def test_no_value_or_no_family_is_ill_posed(test, claim, where):
    assert test(claim, *where).verdict == "ill-posed"


def test_a_family_out_of_reach_is_unknown(test):
    assert test("U <= T", "T >= 1e12").verdict == "unknown"


def test_a_false_mean_is_contradicted_on_fresh_seeds(test, replay):
    found = test("mean(U) <= 2*mean(phrases)", "T <= 1000")
    assert (found.verdict, found.evidence.error_rate) == ("contradicted", 1e-6)
    shown, lasts = replay(found.counterexample)
    assert shown["runs"][0]["seed"] >= 10**6
    assert sum(last["U"] - 2 * last["phrases"] for last in lasts) > 0


def test_the_claim_is_shown_as_it_was_read(test):
    where = "t := 50", "c := 2", "agent = active-lz", "exploration = 2", "H = default", "eps > 0"
    assert test("u <= c*steps", *where, cases=1).reading == {
        "claim": "phrases <= c*T",
        "hypotheses": "T == 50; floor > 0",
        "definitions": "c := 2",
        "about": "at the last step of runs of active-lz (exploration = 2), with the default H",
    }


def test_two_agents_are_compared_on_the_same_run(test, replay):
    assert (
        test("U - baseline(U) <= 1e-6 and f(2) == baseline(f(2))", cases=9).verdict == "supported"
    )
    where = f"agent = {SUFFIX_RESTART}", f"baseline = {SUFFIX_RESTART}", "keep = 2"
    found = test("f(2) <= baseline(f(2))", *where, "baseline.keep = 0").counterexample
    (mine, [last]), (other, [others]) = (replay(found, k) for k in ("options", "baseline_options"))
    assert (mine["settings"]["keep"], other["settings"]["keep"]) == (2, 0)
    assert int(found["f(2)"]) == last["f"]["2"] > others["f"].get("2", 0)


def test_two_agents_means_are_compared_with_a_stated_error_rate(test, replay):
    where = "agent = uniform", "baseline = optimal", "T <= 100"
    found = test("mean(regret) <= mean(baseline(regret))", *where)
    assert (found.verdict, found.evidence.error_rate) == ("contradicted", 1e-6)
    sides = (replay(found.counterexample, k)[1] for k in ("options", "baseline_options"))
    assert np.subtract(*(np.mean([last["regret"] for last in side]) for side in sides)) > 0
    assert test("mean(regret) <= baseline(mean(regret))", "T <= 99", cases=9).verdict == "supported"


def test_a_variant_is_not_held_to_the_usual_parsing(test):
    where = "T <= 20", "phrases > pairs"  # impossible for Algorithm 1, but not provably for others
    assert test("U <= T", *where, cases=1).verdict == "ill-posed"
    assert test("U <= T", *where, f"agent = {PAIR_RULE}", cases=1).verdict == "unknown"
    assert test("pairs == phrases", f"agent = {PAIR_RULE}", cases=30).verdict == "supported"


@pytest.mark.parametrize(
    ("ranges", "verdict"),
    [
        ("{'paid': (0, task.steps)}", "contradicted"),
        ("{}", "unknown"),
        ("{'paid': (2, 3)}", "unknown"),
    ],
)
def test_an_agents_own_measure_can_be_named(test, tmp_path, monkeypatch, ranges, verdict):
    (tmp_path / "mine.py").write_text(
        "import numpy as np\nfrom lzproofs.agents import Agent\n"
        "def learn(memory, state, action, response, reward, next_state): memory[0] += reward > 0\n"
        "AGENT = Agent(name='mine', start=lambda task: np.zeros(1), act=lambda m, s, draw: 0,\n"
        f"    learn=learn, measures=lambda m: {{'paid': m[0]}}, ranges=lambda task: {ranges})"
    )
    monkeypatch.setattr(means, "LOOKS", [16, 128])
    where = f"agent = {tmp_path / 'mine.py'}", "T = 10"
    assert test("reward <= paid", *where, cases=10).verdict == "supported"
    assert test("paid < T", *where).counterexample["paid"] == "10"
    assert test("mean(paid) <= 1", *where, cases=3).verdict == verdict


def test_a_true_mean_survives_a_search_full_of_unlucky_samples(test):
    # With no history there is no bias, so regret has a mean of 0 or more, and often exactly 0.
    where = "order = 0", "T <= 30", "floor > 0"
    assert test("regret >= 0", *where).verdict == "refuted"
    assert test("E[regret] >= 0", *where, cases=60).verdict == "supported"


def test_the_bound_on_a_mean_keeps_its_error_rate_with_rare_large_values():
    samples = np.random.default_rng(0).random((400, 50)) < 0.02
    assert np.mean([least_mean(each * 1.0, 0.1) > 0.02 for each in samples]) <= 0.1
    assert 0.4 < least_mean(np.full(100, 0.5), 1e-6) < 0.5


@pytest.mark.parametrize("kind", worlds.RESPONSES)
def test_the_ball_holds_the_true_U_and_the_floor_is_as_stated(kind, tmp_path):
    case = Case(T=3000, order=1, responses=3, floor=Fraction(1, 50), kind=kind, pays="patience")
    world = case.specimen.environment
    assert world.exact_tables()[0].min() == case.floor
    lzproofs.run(world, steps=case.T, trace=tmp_path / "trace.csv")
    counts, context, visits = Counter(), (), Counter()
    for line in (tmp_path / "trace.csv").read_text().split()[1:]:
        action, response, _ = line.split(",")
        counts[context, action] += 1
        visits[counts[context, action]] += len(context) >= 1
        counts[context] += 1
        context = (*context, action, response) if counts[context] > 1 else ()
    jobs = measuring.jobs_of(case, read("U <= T"))
    [ends] = measuring.last_steps(jobs, [0], float("inf"))
    ball = measuring.outcomes_of(ends, measuring.givens_of(case, jobs, set(), False), set())["U"]
    with ctx.workprec(200):
        assert sum(times / arb(n).sqrt() for n, times in visits.items()) in ball
    assert ball.rad() < 1e-8


@pytest.mark.parametrize(
    ("claim", "where", "cause"),
    [
        ("U <= C*phrases", [], "undeclared variable 'C' .a run has T"),
        ("U <= c*T", ["c: real > 0"], "no quantity of a run"),
        ("mean(U) <= phrases", [], "varies by seed"),
        ("mean(mean(U)) <= T", [], "inside another"),
        ("U = O(T)", ["T -> oo"], "lzproofs growth"),
        ("U <= T", ["agent = nobody"], "unknown agent"),
        ("U <= T", ["baseline = ucrl2"], "baseline is not used"),
        ("U <= baseline(U)", ["baseline = uniform"], "the baseline uniform has no baseline.U"),
        ("U <= baseline(U)", ["baseline.keep = 1"], "no setting 'keep'"),
        ("mean(U) <= baseline(U)", [], "varies by seed"),
        ("f(17) <= T", [], "powers of 2"),
        ("f(T) <= T", [], "must be a whole number"),
        ("U <= T", ["keep = 2"], "keep is not used, and is no setting of lz-q; it has horizon"),
        ("U <= T", ["exploration := 2"], "no setting of lz-q"),
        ("U <= T", ["agent = active-lz", "exploration = -1"], "must lie between"),
        ("U <= T", ["phrases := 3"], "cannot be defined; write 'phrases == 3'"),
        ("U <= K*phrases", ["K := 3"], "write 'order == 3'"),
    ],
)
def test_bad_input_is_named(claim, where, cause):
    with pytest.raises(InputError, match=cause):
        conjecture_on_runs(claim, where)
