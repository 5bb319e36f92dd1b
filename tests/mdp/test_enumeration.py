"""Every method against exact enumeration of all policies, by algebra that shares no solver code."""

import random
from fractions import Fraction

import numpy as np
import pytest
from flint import fmpq, fmpq_mat

from lzproofs.errors import InputError
from lzproofs.mdp import MDP, cesaro_limit, discounted_values, evaluate, solve, solver
from lzproofs.mdp.certificates import gain_error
from lzproofs.studies.mdp_strategies import every_policy

STYLES = {
    "ties": ([1, 1, 2], [0, 0, 1, 1, Fraction(1, 2)]),
    "decimals": ([1, 3, 7], [Fraction(n, 10) for n in range(-3, 4)]),
    "rare": ([1, 1, 10**6, 10**12, 10**20], [0, 1, Fraction(1, 3)]),
    "large": ([1, 2, 7], [0, 1, -(10**9), 10**9, Fraction(10**15, 7)]),
    "close": ([1, 2, 10**8], [1, 1 + Fraction(1, 10**8), 1 + Fraction(1, 10**17), 0]),
}


def generated(style, seed):
    """A model, and its rows as {(state, action): (probabilities, mean reward)}."""
    draw, (weights, rewards) = random.Random(seed), STYLES[style]
    size, rows, transitions = draw.randint(1, 5), {}, []
    for state in range(size):
        for action in range(draw.choice([1, 2, 2, 3])):
            reach = range(state if draw.random() < 0.5 else 0, size)
            row = {
                draw.choice(reach): draw.choice(weights) for _ in range(draw.choice([1, 1, 2, 3]))
            }
            chance = [Fraction(row.get(s, 0), sum(row.values())) for s in range(size)]
            pay = {s: draw.choice(rewards) for s in row}
            rows[state, action] = np.array(chance), sum(chance[s] * pay[s] for s in row)
            transitions += [(state, action, s, chance[s], pay[s]) for s in row]
    return MDP.from_transitions(transitions), rows


def true_gain(rows, policy):
    """The g of any solution of (I − P)g = 0 and g + (I − P)h = r."""
    size, equations = len(policy), []
    for state, action in enumerate(policy):
        chance, reward = rows[state, action]
        unit = [int(s == state) for s in range(size)]
        equations += [[*(unit - chance), *[0] * size, 0], [*unit, *(unit - chance), reward]]
    entries = [[fmpq(x.numerator, x.denominator) for x in map(Fraction, row)] for row in equations]
    reduced, _ = fmpq_mat(entries).rref()
    return np.array([Fraction(str(reduced[state, 2 * size])) for state in range(size)])


def distance(doubles, truth):
    return max(abs(Fraction(x) - y) for x, y in zip(doubles, truth, strict=True))


def agrees_with_enumeration(style, seed):
    mdp, rows = generated(style, seed)
    gains = {policy: true_gain(rows, policy) for policy in every_policy(mdp)}
    best = np.max(list(gains.values()), axis=0)
    for method in solver.METHODS:
        try:
            solution = solve(mdp, method)
        except InputError as error:
            assert str(error).startswith(f"method {method} d")
            assert method == "lp" or style != "ties" or len(set(best)) > 1
            continue
        assert solution.error <= max(1e-9, 1e-15 * abs(best).max())
        assert distance(solution.gain, best) <= solution.error
        assert distance(solution.gain, gains[tuple(solution.policy)]) <= solution.error

    exact = solve(mdp, exact=True)
    assert list(exact.gain) == list(best) == list(gains[tuple(exact.policy)])
    for state in range(mdp.n_states):
        keeping = [row for (s, _), row in rows.items() if s == state and row[0] @ best == best[s]]
        assert max(r + p @ exact.bias for p, r in keeping) == best[state] + exact.bias[state]
    assert not (cesaro_limit(mdp, exact.policy, exact=True) @ exact.bias).any()

    policy = random.Random(seed).choice(list(gains))
    evaluation = evaluate(mdp, policy)
    assert distance(evaluation.gain, gains[policy]) <= evaluation.error

    horizon = [1, Fraction(5, 2), 1000, 10**12][seed % 4]
    truth, rounded = discounted_values(mdp, horizon, exact=True), discounted_values(mdp, horizon)
    assert list(truth.q.max(axis=1)) == list(truth.values)
    assert distance(rounded.values, truth.values) <= rounded.error
    for pair, (chance, reward) in rows.items():
        assert truth.q[pair] == reward + (1 - 1 / Fraction(horizon)) * (chance @ truth.values)
        assert abs(Fraction(rounded.q[pair]) - truth.q[pair]) <= rounded.error


def certificate_is_sound(style, seed):
    """Whatever it is given, a bound that it returns is true. Returns whether it gave one."""
    mdp, rows = generated(style, seed)
    gains = {policy: true_gain(rows, policy) for policy in every_policy(mdp)}
    draw, solution = np.random.default_rng(seed), solve(mdp)
    policy = tuple(solution.policy) if seed % 2 else list(gains)[draw.integers(len(gains))]
    base, noise = evaluate(mdp, policy), draw.choice([0, 1e-15, 1e-11, 1e-3])
    gain, bias = (v + noise * draw.normal(size=mdp.n_states) for v in (base.gain, base.bias))
    pairs = mdp.first_pair[:-1] + policy
    try:
        with np.errstate(all="ignore"):
            error = gain_error(mdp.rows, mdp.reward_size, pairs, gain, bias, 1e-9)
    except ArithmeticError:
        return False
    assert distance(gain, np.max(list(gains.values()), axis=0)) <= error
    assert distance(gain, gains[policy]) <= error
    return True


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("moves", [0, solver.TINY_MODEL], ids=["doubles first", "as shipped"])
def test_methods_agree_with_enumeration(style, moves, monkeypatch):
    monkeypatch.setattr(solver, "TINY_MODEL", moves)
    monkeypatch.setattr(solver, "VALUE_WORK", (10**4, 10**5))
    for seed in range(moves, moves + 25):
        agrees_with_enumeration(style, seed)


@pytest.mark.parametrize("style", STYLES)
def test_certificates_hold_for_wrong_answers_too(style):
    assert sum(certificate_is_sound(style, seed) for seed in range(60)) > 40
