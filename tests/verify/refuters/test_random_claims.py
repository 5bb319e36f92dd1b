"""The search for laws. The slips in `probability-slips.jsonl` are model-labelled."""

import json
from fractions import Fraction
from itertools import product
from math import exp, log, prod, sqrt
from pathlib import Path

import pytest
from flint import ctx
from scipy import stats

import lzproofs
from lzproofs.machine import cpu_time
from lzproofs.verify.formula.reusing import reused
from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.kernel.verdicts import confirm, meaning
from lzproofs.verify.language import parse
from lzproofs.verify.language.tree import Num
from lzproofs.verify.refuters import laws
from lzproofs.verify.refuters.laws.confirming import confirmed
from lzproofs.verify.refuters.laws.reading import LAW
from lzproofs.verify.theories.laws import DRAWS


def read(name):
    lines = (Path(__file__).parents[2] / "cases" / name).read_text().splitlines()
    return {case["id"]: case for case in map(json.loads, lines)}


PRACTICE = {k: x for k, x in read("wider.jsonl").items() if x["topic"] == "probability"}
SLIPS = read("probability-slips.jsonl")
SOME_SLIPS = {k: x for place, (k, x) in enumerate(SLIPS.items()) if place % 3 == 0}
CASES = PRACTICE | SOME_SLIPS


def search(case, obligation="fails"):
    statement = parse(case["claim"], case["where"])
    with ctx.workprec(128):
        return statement, laws.find(statement, meaning(statement), obligation, cpu_time() + 30)


def numbers(values, *names):
    return [Fraction(values[name]) for name in names]


def rows(table):
    return [{k: Fraction(x) for k, x in row.items() if "F(" not in k} for row in table]


@pytest.mark.parametrize("name", [k for k, case in CASES.items() if not case["truth"]])
def test_a_slip_is_caught(name):
    statement, found = search(CASES[name])
    verdict = "refuted" if CASES[name]["truth"] is False else "ill-posed"
    confirm(statement, verdict, {found.obligation: found.theorem}, found.witnesses)
    assert found.values


@pytest.mark.parametrize("name", [k for k, case in CASES.items() if case["truth"]])
def test_the_hypotheses_of_a_true_claim_are_met(name):
    statement, found = search(CASES[name], "inhabited")
    assert found.theorem.conclusion is meaning(statement).obligation("inhabited")


@pytest.mark.parametrize("name", ["b01", "b07"])
def test_a_tight_claim_outlasts_the_whole_search(name):
    statement, found = search(PRACTICE[name])
    assert found is None and laws.tested(statement).count > 10_000
    assert not laws.searching._search(statement).agendas["fails"]  # It did not run out of time.


def test_the_witness_of_a_slip_does_not_refute_the_true_claim():
    """Its terms are all equal, so it is the hypothesis of independence that must stop it."""
    _, found = search(PRACTICE["b06f"])
    meant = meaning(parse(PRACTICE["b06"]["claim"], PRACTICE["b06"]["where"]))
    _, honest = search(PRACTICE["b06"], "inhabited")
    names = ("n", "mu", "sigma", "delta")
    point = dict(zip(names, map(Num, numbers(found.values, *names)), strict=True))
    witness = point | {LAW: DRAWS}, (found.witnesses[0], *honest.witnesses[1:])
    with pytest.raises(Refused, match="no witness"):
        confirmed(meant, "fails", [witness], 4, cpu_time() + 30)


def test_a_joint_law_is_a_counterexample_as_shown():
    _, found = search(PRACTICE["b08f"])
    law, (theta,) = rows(found.values["law"]), numbers(found.values, "theta")
    first, second = (sum(x["probability"] * x["X"] ** k for x in law) for k in (1, 2))
    left = sum(x["probability"] for x in law if x["X"] > theta * first)
    right = (1 - theta**2) * first**2 / second
    assert sum(x["probability"] for x in law) == 1 and min(x["X"] for x in law) >= 0
    assert left < right and found.sides == (str(left), str(right))


def test_independent_terms_are_a_counterexample_as_shown():
    _, found = search(PRACTICE["b15f"])
    length, delta = numbers(found.values, "T", "delta")
    law = rows(found.values[f"X(1), ..., X({length})"])
    mean = sum(x["probability"] * x["value"] for x in law)

    def covered(path):
        means = (sum(x["value"] for x in path[:n]) / n for n in range(1, len(path) + 1))
        return all(x - mean <= sqrt(log(1 / delta) / (2 * n)) for n, x in enumerate(means, 1))

    paths = filter(covered, product(law, repeat=int(length)))
    assert sum(prod(x["probability"] for x in path) for path in paths) < 1 - delta


def test_a_named_law_is_a_counterexample_as_shown():
    _, found = search(PRACTICE["b24f"])
    mu, x = numbers(found.values, "mu", "x")
    assert found.values["X"] == f"Poisson({mu})"
    assert stats.poisson(float(mu)).sf(-(-(mu + x) // 1) - 1) > exp(-(x**2) / (2 * mu))


def test_a_filtration_is_shown_by_its_atoms():
    table = search(PRACTICE["b31f"])[1].values["law"]
    for time in (0, 1):  # A term is constant on each atom of its time.
        atoms = {row[f"F({time})"] for row in table}
        assert len({(row[f"F({time})"], row[f"M({time})"]) for row in table}) == len(atoms)


def test_a_stored_certificate_gives_the_same_counterexample():
    case = PRACTICE["b07f"]
    result = lzproofs.conjecture(case["claim"], where=case["where"])
    again = reused(parse(case["claim"], case["where"]), result.certificate, 30).result
    assert result.verdict == again.verdict == "refuted" and "probability  X" in str(result)
    assert (again.counterexample, again.sides) == (result.counterexample, result.sides)


def test_random_states_may_follow_an_mdp():
    where = [
        "S: int >= 2; M: mdp(S, 1); F: filtration; s(t): random int in [1, S]",
        "transition(M, i, 1) == unit(2, S) for 1 <= i <= S",
        "Pr[s(2) == j | F(1)] == transition(M, s(1), 1)[j] for 1 <= j <= S",
    ]
    _, found = search({"claim": "E[reward(M, s(2), 1)] <= reward(M, 1, 1)", "where": where})
    assert found.obligation == "fails" and Fraction(found.sides[0]) > Fraction(found.sides[1])
