"""The catalogue runs once, with its false neighbours; each test then reads one claim's results."""

import re
from math import comb

import numpy as np
import pytest
from flint import fmpq
from lzproofs.checks.thesis.lemma_2 import worst_tails
from math_core import LatexToMathML

from lzproofs.verify import ClaimGraph, Flaw, Verdict, catalogue, check
from lzproofs.verify.methods.combining import objects

CLAIMS = {claim.id: claim for claim in catalogue()}
PATIENCE = 90  # seconds for each claim, so that a busy machine gets the same verdicts


@pytest.fixture(scope="module")
def findings(request):
    """The results of the claims selected, so that `-k lemma-1` runs only those."""
    ours = [item for item in request.session.items if item.path == request.path]
    ids = {item.callspec.params["id"] for item in ours if "findings" in item.fixturenames}
    return check([CLAIMS[id] for id in CLAIMS if id in ids], neighbours=True, timeout=PATIENCE)


def independent_checks(result):
    return result.parts if result.parts and not result.label else [result]


@pytest.mark.parametrize("id", CLAIMS)
def test_verdict(findings, id):
    result = findings[id]
    assert not findings.missed_neighbours(id), findings.neighbours[id]
    assert not findings.status_of(id), f"expected {CLAIMS[id].expect}, found {result!r}"
    assert (result.verdict is Verdict.REFUTED) <= bool(result.counterexample)
    assert objects(result) != result.verdict.holds


@pytest.mark.parametrize("id", [id for id in CLAIMS if Verdict(CLAIMS[id].expect).holds])
def test_each_check_catches_a_false_neighbour(findings, id):
    catching = {
        position
        for neighbour in findings.neighbours[id].values()
        for position, result in enumerate(independent_checks(neighbour))
        if objects(result)
    }
    checks = independent_checks(findings[id])
    assert not [each.label for position, each in enumerate(checks) if position not in catching]


def assumes_a_floor(claim):
    floor = re.compile(r"(\\ge|at least \}) \\(var)?epsilon")
    return Verdict(claim.expect).holds and any(map(floor.search, claim.hypotheses))


@pytest.mark.parametrize("id", [id for id in CLAIMS if assumes_a_floor(CLAIMS[id])])
def test_every_check_fails_for_lack_of_a_floor(findings, id):
    assert all(map(objects, independent_checks(findings.neighbours[id]["no floor"])))


@pytest.mark.parametrize("id", ["delta-v-range"])
def test_the_counterexample_has_the_thesis_s_kind_of_reward(findings, id):
    rewards = findings[id].counterexample["run"]["environment"]["reward"]
    assert np.ndim(rewards) == 2  # by state and action, and not by response


def test_what_is_charged_to_the_authors():
    def false(flaw):
        return {id for id, c in CLAIMS.items() if c.flaw is flaw and Verdict(c.expect).fails}

    assert false(Flaw.ERROR) == {
        "subtree-visits",
        "branching-bound",
        "branching-bound.higher-levels",
    }
    assert false(Flaw.TACIT) == {"delta-v-range", "bellman-solvable"}
    assert false(Flaw.ONE_SYMBOL) == {
        *("line-16.next-value", "line-18", "lemma-3.2", "superadditivity", "bias-formula"),
        *("eq-3.12", "eq-3.34.as-printed", "u-rate-suffices"),
    }
    assert not [id for id in CLAIMS if false(Flaw.TACIT) & set(CLAIMS[id].depends)]


def test_no_title_claims_a_rate_from_finitely_many_cases():
    finite = [claim for claim in CLAIMS.values() if claim.expect in ("verified", "supported")]
    rate = re.compile(r"\b[OoΘΩ]\(|of order|sublinear")
    assert not [claim.id for claim in finite if rate.search(claim.title)]


@pytest.mark.parametrize("id", ["lemma-6.2"])
def test_both_readings_fail(findings, id):
    assert [reading.verdict for reading in findings[id].parts] == ["refuted", "refuted"]


@pytest.mark.parametrize("id", CLAIMS)
def test_description(id):
    claim = CLAIMS[id]
    assert claim.title and claim.source and claim.statement and claim.expect
    assert set(claim.depends) <= CLAIMS.keys()
    if claim.repairs:
        assert Verdict(CLAIMS[claim.repairs].expect).fails
    if Verdict(claim.expect).fails:
        assert claim.flaw and claim.note
    for latex in (claim.statement, *claim.hypotheses):
        LatexToMathML().convert_with_local_state(latex, displaystyle=True)


def test_every_false_claim_is_repaired_or_avoided():
    graph = ClaimGraph(CLAIMS.values(), {id: Verdict(CLAIMS[id].expect) for id in CLAIMS})
    true = [id for id in CLAIMS if graph.own(id).holds]
    assert not [id for id in true if graph.inherited(id, repaired=True).fails]


def test_the_worst_martingale_with_unit_steps_is_a_stopped_walk():
    n = 9
    ends = {2 * ups - n: fmpq(comb(n, ups), 2**n) for ups in range(n + 1)}
    by_reflection = [
        sum(mass * (1 + (end > level)) for end, mass in ends.items() if end >= level)
        for level in range(n + 1)
    ]
    assert list(worst_tails([1] * n))[-1] == by_reflection


def test_the_worst_single_step_is_lopsided():
    assert list(worst_tails([3])) == [[1, fmpq(3, 4), fmpq(3, 5), fmpq(1, 2)]]
