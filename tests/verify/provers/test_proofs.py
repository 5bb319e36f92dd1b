import pickle
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction

import pytest
import z3

from lzproofs.verify.exposition.tidying import tidied
from lzproofs.verify.language import FALSE, parse, to_text
from lzproofs.verify.provers import prove

LAW = [
    "p(i): real in (0, 1)",
    "P(0, j) = 1 if j == 0 else 0",
    "P(m + 1, j) = p(m + 1)*P(m, j - 1) + (1 - p(m + 1))*P(m, j)",
]
SHAPE = "(P(n, k) > 0 if 0 <= k <= n else P(n, k) == 0) and P(n, k)^2 >= P(n, k - 1)*P(n, k + 1)"


def proof_of(claim, where):
    return prove(parse(claim, where), seconds=120).proof


def test_a_two_index_law_is_log_concave_for_every_size():
    where = ["n: int >= 0", "k: int", *LAW, f"invariant: {SHAPE}"]
    assert proof_of("P(n, k)^2 >= P(n, k - 1)*P(n, k + 1)", where)


def test_a_proved_lemma_serves_a_second_induction():
    claim = "P(m, j + 1)/sum(P(m, i), i, 0, j + 1) < P(m, j)/sum(P(m, i), i, 0, j)"
    assert proof_of(
        claim, ["m: int >= 1", "j: int in [0, m - 1]", *LAW, f"lemma: {SHAPE} for n >= 0, k"]
    )


def test_the_weights_of_one_visit_sum_to_their_limit():
    where = ["H: real >= 1", "i: int >= 1", "alpha(t) = (H + 1)/(H + t)"]
    assert proof_of("sum(alpha(i)*prod(1 - alpha(j), j, i + 1, t), t, i, oo) == 1 + 1/H", where)


def test_a_proof_is_readable_and_its_queries_are_unsatisfiable():
    proof = proof_of("sum(1/sqrt(i), i, 1, n) <= 2*sqrt(n) - 1", ["n: int >= 1"])
    assert "by induction on n from 1" in proof.text()
    assert r"\sum_{i = 1}^{n}" in proof.latex()
    assert pickle.loads(pickle.dumps(proof)) == proof
    assert proof.queries
    for query in proof.queries:
        solver = z3.Solver()
        solver.from_string(query)
        assert solver.check() == z3.unsat


@pytest.mark.parametrize(
    ("raw", "shown"),
    [
        ("-(x^2 - x + 1) >= 0", "x^2 + 1 <= x"),
        ("1*log(-(x - 1))*1 > x - -x + 0", "log(1 - x) > x + x"),
        ("-(-1*x) < 0", "x < 0"),
    ],
)
def test_steps_are_tidied_for_display(raw, shown):
    assert to_text(tidied(parse(raw, ["x: real"]).claim)) == shown


def test_a_solver_model_is_offered_as_a_candidate():
    attempt = prove(parse("(x - 12345/7)^2 > 0", ["x: real"]), seconds=120, effort=0)
    assert attempt.proof is None
    assert {"x": Fraction(12345, 7)} in attempt.candidates


def test_the_open_subgoal_is_the_hint_that_fails():
    attempt = prove(parse("x >= 1", ["x: real > 0", "lemma: x >= 2"]), seconds=120, effort=1)
    assert attempt.open_goal == "x >= 2, given x > 0"


@pytest.mark.parametrize("where", ["m, n: int; 2*m == 2*n + 1", "x: real; exp(x) < 1 + x"])
def test_contradictory_hypotheses_are_shown_so(where):
    assert prove(replace(parse("0 < 1", [where]), claim=FALSE), seconds=120).proof


def test_with_no_time_nothing_is_proved():
    assert prove(parse("x^2 >= 0", ["x: real"]), seconds=0).proof is None


def test_only_a_search_that_tried_everything_is_exhausted():
    true, false = (parse(f"sum(1/k, k, 1, n) >= {c}", ["n: int >= 1"]) for c in (1, 2))
    assert prove(false, seconds=120).exhausted
    assert not prove(false, seconds=1e-4).exhausted
    assert not prove(true, seconds=120).exhausted


def test_a_sign_needs_neither_solver_nor_sympy():
    script = (
        "import sys; from lzproofs.verify.language import parse;"
        "from lzproofs.verify.provers import prove;"
        "assert prove(parse('x/(1 + x) > 0', ['x: real > 0']), seconds=120).proof;"
        "assert not {'z3', 'sympy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
