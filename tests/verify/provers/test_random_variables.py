"""The provers for claims about random variables. The cases are model-labelled."""

import json
from math import inf
from pathlib import Path

import pytest

import lzproofs
from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.kernel.verdicts import meaning
from lzproofs.verify.language import parse
from lzproofs.verify.provers.structured import holds

FOLDER = Path(__file__).parents[2] / "cases"
CASES = {
    each["name"]: each
    for file in ("probability.jsonl", "wider.jsonl")
    for each in map(json.loads, (FOLDER / file).read_text(encoding="utf-8").splitlines())
    if each["truth"]
}


@pytest.mark.parametrize(
    "name",
    [
        "Markov's inequality",
        "Law of total variance",
        "Variance of an independent sum",
        "Hoeffding's lemma",
        "Jensen's inequality",
        "Confidence bound for every number of pulls",
        "Bernstein's inequality at confidence delta",
        "Freedman's inequality",
        "Visits are at least half their expected number",
        "Ville's maximal inequality",
        "Mean of a maximum of sub-Gaussians",
        "Upper tail of a Poisson count",
        "Variance of a uniform",
    ],
)
def test_a_claim_is_proved_for_every_law(name):
    case = CASES[name]
    assert lzproofs.conjecture(case["claim"], case["where"]).verdict == "proved"


@pytest.mark.parametrize(
    ("claim", "where"),
    [
        ("E[log(X)] <= 0", "X: random in [0, 1]"),
        ("E[exp(X)] >= 0", "X ~ Exponential(1)"),
        ("Pr[X >= 0] <= 1/2", "X ~ Normal(0, 0)"),
        ("E[X(2)] == E[X(1)]", "X(i): random in [0, 1]; independent(X)"),
    ],
)
def test_what_is_false_or_undefined_is_refused(claim, where):
    statement = parse(claim, where)
    with pytest.raises(Refused):
        holds(statement, meaning(statement), inf)
