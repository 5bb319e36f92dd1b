import json
import pickle
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from lzproofs.errors import InputError
from lzproofs.mdp import (
    MDP,
    ConvergenceError,
    Evaluation,
    Kind,
    cesaro_limit,
    diameter,
    discounted_values,
    evaluate,
    read_mdp,
    solve,
    solver,
    structure,
)
from lzproofs.mdp.certificates import gain_error
from lzproofs.mdp.families import jump_riverswim, lower_bound, random_mdp, riverswim
from lzproofs.mdp.sweeps import sweep

CASES = Path(__file__).parents[1] / "cases" / "models"
ANSWERS = json.loads((CASES / "answers.json").read_text())
CAUSES = {
    "row-too-big": "state 'a', action 'go' (line 2): the probabilities sum to 1.1",
    "dead-end": "state 'b', which has no action",
    "listed-twice": "lines 2 and 4 both give the transition from state 'a' by action 'go' to 'b'",
}


def of_order(order, rounding=np.copy):
    size, random = 4**order, np.random.default_rng(order)
    first = rounding(random.uniform(0.05, 0.95, (size, 2)))
    successor = np.arange(4 * size).reshape(size, 2, 2) % size
    return MDP.from_rows(successor, np.stack([first, 1 - first], 2), random.random((size, 2)))


def corridor(size, chance, reward, traps=False):
    """Either action moves its own way with this chance. With `traps`, the ends absorb."""
    successor = np.clip(np.arange(size)[:, None, None] + [[-1, 1], [1, -1]], 0, size - 1)
    if traps:
        successor[0], successor[-1] = 0, size - 1
    return MDP.from_rows(successor, np.tile([chance, 1 - chance], (size, 2, 1)), reward)


def residual(mdp, solution):
    ahead = np.add.reduceat(mdp.probability * solution.bias[mdp.successor], mdp.first_move[:-1])
    best = np.maximum.reduceat(mdp.reward + ahead, mdp.first_pair[:-1])
    return abs(best - solution.gain - solution.bias).max()


@pytest.mark.parametrize("name", ANSWERS)
def test_each_case_gives_its_answer_or_its_error(name, cli):
    exact, rounded = (cli("solve", CASES / f"{name}.csv", *f, "--json") for f in (["--exact"], []))
    if "error" in ANSWERS[name]:
        assert rounded.status == 2 and CAUSES[name] in rounded.err
        return
    assert dict(zip(exact.json["states"], exact.json["gain"], strict=True)) == ANSWERS[name]["gain"]
    for truth, gain in zip(exact.json["gain"], rounded.json["gain"], strict=True):
        assert abs(Fraction(gain) - Fraction(truth)) <= rounded.json["error"] <= 1e-9


def test_the_command_gives_structure_diameter_and_discounted_values(cli):
    options = "--structure", "--diameter", "--horizon", "2"
    found = cli("solve", CASES / "two-cycle.csv", "--exact", "--json", *options).json
    assert (found["bias"], found["span"], found["diameter"]) == (["1/4", "-1/4"], "1/2", "1")
    assert (found["class"], found["end_components"]) == ("communicating", [["a", "b"]])
    assert found["discounted"]["values"] == ["4/3", "2/3"]
    assert cli("solve", CASES / "fork.csv", "--json", *options).json["diameter"] is None
    text = cli("solve", CASES / "fork.csv", *options).out
    assert "gain 0.2 to 0.8" in text and "end components: {l}, {r}" in text


@pytest.mark.parametrize("method", ["value", "lp"])
def test_a_method_that_does_not_apply_says_so(method):
    with pytest.raises(InputError, match=f"method {method} does not apply"):
        solve(read_mdp(CASES / "fork.csv"), method)


def test_not_converging_is_an_error():
    rare = Fraction(1, 10**12)
    rows = [(s, 0, t, rare if s != t else 1 - rare, s) for s in (0, 1) for t in (0, 1)]
    with pytest.raises(ConvergenceError, match="mixes too slowly"):
        solve(MDP.from_transitions(rows), "value")


def test_published_figures():
    river = solve(riverswim(), exact=True)
    assert river.common_gain() == Fraction(7203, 16805)
    assert river.span == pytest.approx(6.310324)
    assert diameter(riverswim(), exact=True) == Fraction(106045, 7203)
    assert solve(jump_riverswim()).common_gain() == pytest.approx(0.2096026667, abs=1e-10)


@pytest.mark.parametrize(("states", "actions"), [(3, 2), (6, 2), (9, 2), (12, 3)])
def test_the_hard_family_keeps_its_diameter_and_rewards_the_best_pair(states, actions):
    mdp = lower_bound(states, actions, diameter=16, best=1)
    assert 8 <= diameter(mdp, exact=True) <= 16
    plain = solve(lower_bound(states, actions, diameter=16, gap=0), exact=True).common_gain()
    assert solve(mdp, exact=True).common_gain() == plain * Fraction(6, 5)


def test_structure():
    found = structure(read_mdp(CASES / "fork.csv"))
    assert (found.kind, found.transient.tolist()) == (Kind.NEITHER, [0])
    assert [group.tolist() for group in found.end_components] == [[1], [2]]
    assert structure(read_mdp(CASES / "missing-action.csv")).kind is Kind.WEAKLY_COMMUNICATING
    assert structure(random_mdp(30, 2, 1)).kind is Kind.COMMUNICATING
    ruin = structure(corridor(3000, 0.75, np.zeros((3000, 2)), traps=True))
    assert [group.tolist() for group in ruin.end_components] == [[0], [2999]]


@pytest.mark.parametrize("method", ["auto", "policy", "value"])
def test_a_large_model_is_solved_within_its_error(method):
    mdp = of_order(5)
    solution, reference = solve(mdp, method), solve(mdp, "policy", tolerance=1e-20)
    assert reference.error < 1e-15
    assert abs(solution.gain - reference.gain).max() <= solution.error + reference.error
    assert abs(evaluate(mdp, solution.policy).gain - reference.gain).max() <= 2e-9
    assert residual(mdp, solution) <= 1e-9 and solution.error <= 1e-9


def test_a_long_cycle():
    size = 100_000
    reward = np.random.default_rng(0).integers(0, 1000, (size, 1))
    successor = np.roll(np.arange(size), -1).reshape(size, 1, 1)
    solution = solve(MDP.from_rows(successor, np.ones((size, 1, 1)), reward))
    truth = Fraction(int(reward.sum()), size)
    assert abs(Fraction(solution.common_gain()) - truth) <= solution.error <= 1e-9


def test_a_long_river():
    solution, truth = solve(riverswim(1000)), solve(riverswim(1000), exact=True)
    assert abs(Fraction(solution.gain[0]) - truth.gain[0]) <= solution.error <= 1e-9
    assert truth.gain[0] == pytest.approx(3 / 7) and solution.policy.all()


@pytest.mark.parametrize(
    "model",
    [
        lambda: corridor(1000, 0.75, np.random.default_rng(0).random((1000, 2))),
        lambda: of_order(6, np.round),
    ],
    ids=["deep wells", "deterministic"],
)
def test_large_models_that_sweeps_cannot_solve(model):
    solution = solve(mdp := model())
    assert residual(mdp, solution) <= 1e-9 and solution.error <= 1e-9


@pytest.mark.parametrize("chance", [0.5, 0.75])
def test_a_large_model_with_two_traps(chance):
    size = 1500
    reward = np.random.default_rng(0).random((size, 2))
    reward[0], reward[-1] = 0, 1
    solution = solve(corridor(size, chance, reward, traps=True))
    state = np.arange(size)
    ruin = state / (size - 1) if chance == 0.5 else 1 - (1 / 3) ** state
    assert abs(solution.gain - ruin).max() <= solution.error + 1e-15 <= 1e-9
    with pytest.raises(InputError, match="depends on the state"):
        solution.common_gain()


def slippery_grid(seed, slip, traps, paid):
    """60 by 60, where a step may go any of the four ways, and traps pay at random."""
    random, size = np.random.default_rng(seed), 3600
    row, column = np.divmod(np.arange(size), 60)
    ways = [(0, 1), (1, 0), (0, -1), (-1, 0)]
    near = np.stack([(row + a).clip(0, 59) * 60 + (column + b).clip(0, 59) for a, b in ways], 1)
    successor = near[:, (np.arange(4)[:, None] + [0, 1, 3, 2]) % 4]
    reward = random.random((size, 4)) if paid else np.zeros((size, 4))
    trap = random.choice(size, traps, replace=False)
    successor[trap], reward[trap] = trap[:, None, None], random.random((traps, 1))
    return successor, np.tile([1 - 3 * slip, slip, slip, slip], (size, 4, 1)), reward


@pytest.fixture
def in_doubles_only(monkeypatch):
    monkeypatch.setattr(solver, "MAX_EXACT_MOVES", 0)


@pytest.mark.usefixtures("in_doubles_only")
def test_a_plateau_of_near_ties_is_certified_in_doubles():
    solution = solve(mdp := MDP.from_rows(*slippery_grid(3, 0.03, 14, paid=False)))
    ahead = np.add.reduceat(mdp.probability * solution.gain[mdp.successor], mdp.first_move[:-1])
    assert abs(ahead.reshape(-1, 4).max(axis=1) - solution.gain).max() <= 2 * solution.error <= 2e-9


@pytest.mark.usefixtures("in_doubles_only")
def test_true_ties_still_decide_the_bias_among_near_ties():
    successor, probability, reward = slippery_grid(4, 0.1, 7, paid=True)
    # Apart from the grid, two roads lead to one end, and the one that pays less at first is better.
    fork, road, end = 3600, 3601, 3602
    roads = np.array([[end, road, end, end], [end] * 4, [end] * 4])[:, :, None].repeat(4, 2)
    mdp = MDP.from_rows(
        np.concatenate([successor, roads]),
        np.concatenate([probability, probability[:3]]),
        np.concatenate([reward, [[0.6, 0.5, 0, 0], [1] * 4, [0.7] * 4]]),
    )
    solution = solve(mdp)
    assert solution.policy[fork] == 1
    assert solution.bias[[fork, road, end]] == pytest.approx([0.1, 0.3, 0])


@pytest.mark.parametrize("period", [3, 50])
@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize("scale", [1e-60, 1, 1e60])
def test_sweeps_cross_any_period_at_any_scale(period, direction, scale):
    random, width = np.random.default_rng(0), 3000 // period
    layer = (np.arange(3000) // width + direction) % period
    successor = (layer * width)[:, None, None] + random.integers(0, width, (3000, 2, 3))
    chance = random.dirichlet([3] * 3, (3000, 2))
    mdp = MDP.from_rows(successor, chance, scale * random.random((3000, 2)))
    _, gain, values = sweep(mdp.rows, 1e-9 * scale)
    assert residual(mdp, Evaluation(mdp, gain, values, 0)) <= 1e-9 * scale


@pytest.mark.parametrize("spoiled", [np.nan, np.inf, 1e308])
def test_an_overflow_proves_nothing(spoiled):
    mdp = riverswim()
    found = solve(mdp)
    found.bias[3] = spoiled
    pairs = mdp.first_pair[:-1] + found.policy
    assert gain_error(mdp.rows, mdp.reward_size, pairs, found.gain, found.bias, 1e-9) == np.inf


def test_256_states_exactly():
    mdp = random_mdp(256, 2, 3)
    exact, rounded = solve(mdp, exact=True), solve(mdp, "lp")
    assert abs(exact.common_gain() - Fraction(rounded.gain[0])) <= rounded.error <= 1e-9


def test_a_bias_beyond_doubles_needs_fractions():
    rare = Fraction(1, 10**250)
    mdp = MDP.from_transitions(
        [(0, 0, 0, 1 - rare, 10**90), (0, 0, 1, rare, 10**90), (1, 0, 1, 1, 0)]
    )
    with pytest.raises(ConvergenceError, match="solve exactly"):
        solve(mdp)
    assert solve(mdp, exact=True).span == 10**340


def test_policies_by_label_and_at_random():
    river = riverswim(2)
    assert evaluate(river, ["left", "left"], exact=True).gain[1] == Fraction(1, 200)
    coin = [["1/2", 0.5]] * 2
    assert cesaro_limit(river, coin).tolist() == [[0.7, 0.3]] * 2
    assert evaluate(river, coin, exact=True).gain[0] == Fraction(7, 4000) + Fraction(3, 20)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: evaluate(riverswim(2), ["left", "rihgt"]), "did you mean right"),
        (lambda: evaluate(riverswim(2), [0]), "each of the 2 states"),
        (lambda: evaluate(read_mdp(CASES / "fork.csv"), [0, 0, 0]), "not available in state 'l'"),
        (lambda: discounted_values(riverswim(), 0.5), "horizon"),
        (lambda: solve(riverswim(), "polciy"), "did you mean policy"),
        (lambda: solve(riverswim(), tolerance=0.0), "tolerance"),
        (lambda: riverswim("1e9"), "at most"),
        (lambda: jump_riverswim(10**6), "the limit is"),
        (lambda: lower_bound(diameter=3), "diameter must be at least 8"),
        (lambda: diameter(riverswim(10**5)), "limited to"),
    ],
)
def test_bad_requests_name_the_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_a_restricted_copy_keeps_labels_and_exact_numbers():
    fork = read_mdp(CASES / "fork.csv")
    part = pickle.loads(pickle.dumps(fork.restricted(fork.reachable_states(2))))
    assert (part.states, solve(part, exact=True).common_gain()) == (["r"], Fraction(4, 5))


def test_labels_stay_text_in_a_notebook():
    page = solve(MDP.from_transitions([("<b>", "&", "<b>", 1, 1)]))._repr_html_()
    assert "&lt;b&gt;" in page and "<b>" not in page


def test_a_small_solve_does_not_import_the_compiler():
    code = "import sys; from lzproofs.mdp import families as f, solve"
    code += "; solve(f.riverswim(6)); solve(f.riverswim(50))"
    check = "; assert 'numba' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", code + check], check=False).returncode == 0
