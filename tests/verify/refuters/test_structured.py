"""The search for arrays: its floats, its projections, and what it finds."""

import json
from fractions import Fraction
from math import inf
from pathlib import Path

import numpy as np
import pytest

from lzproofs import mdp
from lzproofs.machine import cpu_time
from lzproofs.verify.kernel.verdicts import confirm, meaning
from lzproofs.verify.language import parse
from lzproofs.verify.refuters.structured import search
from lzproofs.verify.refuters.structured.drawing import Drawer
from lzproofs.verify.refuters.structured.landscape import Landscape
from lzproofs.verify.refuters.structured.plausibility import Plausibility
from lzproofs.verify.refuters.structured.tape import Program

PATIENT = 60  # seconds; the search ends as soon as it finds a point
CASES = {
    case["id"]: case
    for name in ("wider", "open-claims", "array-slips")
    for case in map(json.loads, (Path(__file__).parents[2] / "cases" / f"{name}.jsonl").open())
}
FAILING = [id for id, case in CASES.items() if id[0] in "am" and not case["truth"]]
SLIPS = "s01 s03 s10 s12 s16 s18 s23 s26 s27 s29 s37 s40 s41 s44 s48 s51 s66 s72 s74 s76 s80"
MDP = ["S, A: int >= 1", "M: mdp(S, A)", "u: policy(S, A)"]


@pytest.fixture(autouse=True)
def quiet():
    with np.errstate(all="ignore"):
        yield


def sample(claim, where, count=40, **sizes):
    statement = parse(claim, where)
    landscape = Landscape(meaning(statement), dict(statement.sorts), sizes, inf)
    return landscape, landscape.project(Drawer(landscape).draw(count))


def values(term, where, **sizes):
    """Pairs of a random point and the term's first entry there."""
    landscape, points = sample(f"{term} >= 0", where, **sizes)
    left = meaning(parse(f"{term} >= 0", where)).claim.left
    (found,) = Program(landscape.tracer.of(left, landscape.tracer.names))(points)
    for point, value in zip(points.T, found, strict=True):
        yield {name: point[rows[0]] for name, rows in landscape.blocks.items()}, value


@pytest.mark.parametrize("id", [*FAILING, "o02", "o04", "o08", *SLIPS.split()])
def test_a_slip_is_found_and_the_kernel_accepts_the_point(id):
    statement = parse(CASES[id]["claim"], CASES[id]["where"])
    found = search.find(statement, meaning(statement), "fails", cpu_time() + PATIENT)
    verdict = "ill-posed" if CASES[id]["truth"] is None else "refuted"
    confirm(statement, verdict, {found.obligation: found.theorem}, found.witnesses)
    assert {each.name for each in statement.variables} <= found.values.keys()


@pytest.mark.parametrize(
    "id", ["a32", "a43", "a50", "a53", "m14", "m20", "m23", "m30", "m35", "o05"]
)
def test_a_point_meets_the_hypotheses(id):
    statement = parse(CASES[id]["claim"], CASES[id]["where"])
    found = search.find(statement, meant := meaning(statement), "inhabited", cpu_time() + PATIENT)
    assert found.theorem.conclusion == meant.obligation("inhabited")


def test_a_counterexample_is_small_and_can_be_checked_by_hand():
    statement = parse(CASES["a18f"]["claim"], CASES["a18f"]["where"])
    found = search.find(statement, meaning(statement), "fails", cpu_time() + PATIENT)
    matrix = np.array([[float(Fraction(each)) for each in row] for row in found.values["A"]])
    assert found.values["d"] == "3" and (matrix == matrix.T).all() and abs(matrix).max() <= 4
    assert np.linalg.det(matrix) > (matrix.trace() / 3) ** 3


def test_first_terms_that_no_sequence_continues_are_no_counterexample():
    """The first terms may be positive, but then the sequence must pass its bound."""
    where = ["x(t): vector(1) in [0, 10^5]", "x(t + 1) >= 2*x(t) for t >= 0"]
    statement = parse("x(0)[1] <= 0", where)
    assert search.find(statement, meaning(statement), "fails", cpu_time() + 0.3) is None
    assert search._latest["fails"][1]._misses  # The floats were misled, and the kernel was not.


@pytest.mark.parametrize(
    ("hypothesis", "share"),
    [
        ("psd(B - A)", 0.5),
        ("norm(x - y) <= 1/10", 0.7),
        ("wnorm(x, A) == 1", 0.3),
        ("dot(x, y) == 0", 0.7),
        ("greedy(u, backup(M, 1/2, x))", 0.7),
        ("bellman(M, 1/2, x) == x", 0.7),
    ],
)
def test_most_points_are_moved_to_meet_a_hypothesis(hypothesis, share):
    where = ["A, B: pd(3)", "x, y: vector(3)", "M: mdp(3, 2)", "u: policy(3, 2)", hypothesis]
    landscape, points = sample("1 > 0", where, 200)
    assert landscape(points).meets("inhabited").mean() > share


@pytest.mark.parametrize("size", [1, 2, 4])
def test_the_floats_agree_with_numpy(size):
    where = ["d: int >= 1", "A: pd(d)", "B: matrix(d, d) in [-1, 1]", "k: int in [0, 9]"]
    term = "trace(inv(A + eye(d))*B^k) + opnorm(B) + eigmin(A) + det(B) + sqrtm(A)[1, d]"
    for at, value in values(term, where, d=size):
        A, B, (spectrum, vectors) = at["A"], at["B"], np.linalg.eigh(at["A"])
        product = np.linalg.solve(A + np.eye(size), np.linalg.matrix_power(B, int(at["k"])))
        rest = np.linalg.norm(B, 2) + spectrum[0] + np.linalg.det(B)
        assert np.isclose(
            value, product.trace() + rest + (vectors * spectrum**0.5 @ vectors.T)[0, -1]
        )


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("gain(M, u)[1]", lambda model, u: mdp.evaluate(model, u).gain[0]),
        ("bias(M, u)[2]", lambda model, u: mdp.evaluate(model, u, exact=True).bias[1]),
        ("optimal_gain(M)[3]", lambda model, u: mdp.solve(model).gain[2]),
        ("optimal_value(M, 0.9)[1]", lambda model, u: mdp.discounted_values(model, 10).values[0]),
        ("diameter(M)", lambda model, u: mdp.diameter(model)),
    ],
)
def test_the_floats_agree_with_the_mdp_solver(term, expected):
    """The generator's models are often deterministic, and so periodic or multichain."""
    kinds = set()
    for at, value in values(term, MDP, S=3, A=2):
        moves, rewards = at["M"][..., :3], at["M"][..., 3]
        if min(each[each > 0].min() for each in (moves, at["u"])) > 0.005:
            model = mdp.MDP.from_arrays(moves.transpose(1, 0, 2), rewards)
            kinds.add(mdp.structure(model).kind)
            wanted = float(expected(model, at["u"]))
            assert np.isnan(value) if wanted == inf else np.isclose(value, wanted, atol=1e-6)
    assert len(kinds) > 1


def test_a_subgoal_is_called_false_only_under_the_hypotheses():
    where = ["d: int >= 1", "A, B: pd(d)", "psd(B - A)"]
    plausibility = Plausibility(parse("trace(A) > 0", where))
    for claim, false in [
        ("psd(inv(A) - inv(B))", False),
        ("A <= B", True),
        ("det(A) > det(B)", True),
    ]:
        assert plausibility.is_false(parse(claim, where).claim) is false
