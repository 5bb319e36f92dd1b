"""Typed claims from end to end: verdicts, certificates, repairs, and how points are shown."""

import json

import pytest

import lzproofs
from lzproofs.report import pages
from lzproofs.verify.formula import best_constant, decide
from lzproofs.verify.formula.typed import deciding
from lzproofs.verify.language import parse
from lzproofs.verify.result import Result, Verdict

PATIENT = 20
MDP = "S, A: int >= 1; M: mdp(S, A)"
CLAIMS = {
    "true": ("max(x + y) <= max(x) + max(y)", "d: int >= 1; x, y: vector(d)", "proved"),
    "matrix": ("A*B == B*A", "d: int >= 1; A, B: psd(d)", "refuted"),
    "model": ("span(optimal_gain(M)) == 0", MDP, "refuted"),
    "sequence": ("x(1) <= x(2)", "x(t): distribution(2)", "refuted"),
    "undefined": ("KL(p, q) >= 0", "n: int >= 1; p, q: distribution(n)", "ill-posed"),
    "empty": ("x <= 1", "d: int >= 1; x: vector(d) >= 0; max(x) < 0", "ill-posed"),
}


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    rows = ({"id": id, "claim": c, "where": [w], "expect": v} for id, (c, w, v) in CLAIMS.items())
    (folder / "claims.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return folder, lzproofs.check(folder, certificates=folder / "certificates", timeout=PATIENT)


def test_each_verdict_has_a_certificate_that_rechecks(paper, cli):
    folder, findings = paper
    assert {id: findings[id].verdict for id in findings} == {k: x[2] for k, x in CLAIMS.items()}
    done = cli("recheck", folder / "certificates", "--json")
    assert done.status == 0 and len(done.json["certificates"]) == len(CLAIMS)


def test_a_stored_certificate_gives_the_same_counterexample(paper):
    folder, first = paper
    again = lzproofs.check(folder, certificates=folder / "certificates")
    for id, result in again.items():
        assert result.reused and result.verdict == first[id].verdict
        assert (result.counterexample, result.sides) == (first[id].counterexample, first[id].sides)


def test_an_mdp_is_given_by_its_tables(paper):
    found = paper[1]["model"].to_json()["counterexample"]
    assert (found["S"], found["A"]) == ("2", "1")
    assert found["M"]["transition"] == [[["1", "0"]], [["0", "1"]]]
    assert found["M"]["reward"][0] != found["M"]["reward"][1]


def test_what_is_undefined_is_named(paper):
    assert paper[1]["undefined"].reason == "KL(p, q) is undefined: it needs dominated(p, q)"


def test_matrices_and_tables_are_laid_out():
    model = {"indices": ["state"], "reward": ["1", "0"], "transition": [["1", "0"], ["0", "1"]]}
    values = {"d": "2", "x": ["1", "0"], "<A>": [["1", "-1/2"], ["10", "0"]], "M": model}
    result = Result(Verdict.REFUTED, counterexample=values)
    assert repr(result).splitlines()[1:] == [
        "  counterexample: d = 2, x = [1, 0]",
        "    <A> = [  1  -1/2 ]",
        "          [ 10     0 ]",
        "    M:",
        "      state  reward  transition",
        "      1      1       [1, 0]",
        "      2      0       [0, 1]",
    ]
    line, tables = pages.in_tables(result.to_json())
    assert line == "d = 2, x = [1, 0]" and len(tables) == 2
    assert all(each in result._repr_html_() for each in tables) and "<A>" not in tables[0]


@pytest.mark.parametrize(
    ("claim", "where", "text"),
    [
        ("span(x) <= 1.9*norm(x, oo)", "x: vector(d)", "holds with 2 in place of 1.9"),
        ("span(x) <= norm(x, oo)", "x: vector(d)", "holds with the right side multiplied by 2"),
        ("max(x) > min(x)", "x: vector(d)", "holds with ≥"),
        ("dot(x, A*x) >= 0", "x: vector(d); A: symmetric(d)", "holds if psd(A)"),
        ("max(x) == norm(x, oo)", "x: vector(d) <= 0", "holds with ≤"),
    ],
)
def test_a_repair_is_written_out_and_proved(claim, where, text):
    lines = ("d: int >= 1", where)
    (repair,) = decide(parse(claim, lines), PATIENT, where=lines).repairs
    assert (repair.text, repair.verdict) == (text, "proved")
    assert decide(parse(repair.claim, repair.where), PATIENT).verdict == "proved"


def test_no_factor_is_offered_that_only_small_sizes_allow():
    lines = ("d: int >= 1", "x: vector(d)")
    result = decide(parse("norm(x, 1) <= 1.2*norm(x)", lines), where=lines)
    assert result.verdict == "refuted" and not result.repairs


def test_the_best_constant_of_a_parsed_statement_is_refused():
    with pytest.raises(lzproofs.InputError, match="not about numbers"):
        best_constant(parse("norm(x, 1) <= C*norm(x)", ["x: vector(3)", "C: real"]), "C")


def test_with_no_proof_it_says_what_was_tested(monkeypatch):
    monkeypatch.setattr(deciding._Stages, "prove", lambda *_: None)
    result = decide(parse(CLAIMS["true"][0], [CLAIMS["true"][1]]), 0.5)
    assert result.verdict == "unknown" and result.evidence.count > 0
    assert "d from 1 to" in result.evidence.range
