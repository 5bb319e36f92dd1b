"""The search by averages, and the lemmas on MDPs. The claims are model-labelled."""

import json
from math import inf
from pathlib import Path
from random import Random

import pytest

import lzproofs
from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.language.typed.notation import Notation
from lzproofs.verify.provers.structured.balancing import balanced
from lzproofs.verify.provers.structured.eliminating import combined
from lzproofs.verify.provers.structured.knowledge import Knowledge, Run

LINES = (Path(__file__).parents[2] / "cases" / "mdps.jsonl").read_text(encoding="utf-8")
CASES = {each["id"]: each for each in map(json.loads, LINES.splitlines())}
# One of each kind: operators, greedy policies, occupancies, recursions and average reward.
KINDS = [(1, 2, 3, 4, 57), (10, 13, 19, 71), (25, 26, 27, 35), (15, 16, 38), (43, 44, 46, 49)]
DISCOUNTED = ["S, A: int >= 1", "M: mdp(S, A)", "g: real in [0, 1)", "v, w: vector(S)"]


@pytest.mark.parametrize("number", list(map(Random(0).choice, KINDS)))
def test_a_claim_is_proved_for_every_size(number):
    case = CASES[f"md{number:02}"]
    assert lzproofs.conjecture(case["claim"], case["where"], timeout=60).verdict == "proved"


def knowing(where):
    notation = Notation(where)
    known = Knowledge(Run(inf)).but(fixed=notation.variables).given(*notation.hypotheses)
    return known, notation


@pytest.mark.parametrize(
    ("claim", "where", "right", "wrong"),
    [
        ("max(bellman(M, g, v) - bellman(M, g, w)) <= {}*max(v - w)", [], "g", "g^2"),
        ("max(optimal_value(M, g) - v) <= {}*max(bellman(M, g, v) - v)/(1 - g)", [], "1", "g"),
        ("max(optimal_value(M, g)) {} 1/(1 - g)", [], "<=", "<"),
        ("optimal_value(M, g) {} v", ["bellman(M, g, v) <= v"], "<=", ">="),
        # The wrong bound holds at most discounts, and so at the samples that guide the search.
        ("max(optimal_value(M, g)) <= {}", [], "1/(1 - g)", "1000"),
        ("max({} - optimal_gain(M)) <= 0", ["u: policy(S, A)"], "gain(M, u)", "rewards(M, u)"),
    ],
)
def test_a_false_neighbour_is_refused(claim, where, right, wrong):
    known, notation = knowing([*DISCOUNTED, *where])
    theorem = balanced(known, goal := notation.formula(claim.format(right)))
    assert theorem.conclusion == goal and theorem.assumptions <= known.assumed
    with pytest.raises(Refused, match=r"no averages give it|did not confirm"):
        balanced(known, notation.formula(claim.format(wrong)))


def test_weights_of_either_sign_do_not_average():
    rows = ["n: int >= 1", "P: matrix(n, n)", "sum(P[i, j], j, 1, n) == 1 for 1 <= i <= n"]
    known, notation = knowing([*rows, "v: vector(n)", "P >= 0"])
    assert balanced(known, notation.formula("max(P*v) <= max(v)"))
    known, notation = knowing([*rows, "v: vector(n)"])
    with pytest.raises(Refused, match="no averages give it"):
        balanced(known, notation.formula("max(P*v) <= max(v)"))


def test_elimination_keeps_the_case_of_a_zero_coefficient():
    def shown(discount):
        known, notation = knowing(["x: vector(2)", discount, "g*x[1] <= g*x[2]", "x[2] <= 1"])
        facts = [known.show(each) for each in notation.hypotheses]
        return combined(known, notation.formula("x[1] <= 1"), facts)

    assert shown("g: real > 0")
    with pytest.raises(Refused, match="did not confirm"):
        shown("g: real >= 0")
