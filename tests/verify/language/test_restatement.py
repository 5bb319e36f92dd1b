import json
import os
from html import escape

import pytest

from lzproofs.machine import cpu_time
from lzproofs.verify import AllOf, Budget, Claim, Formula, check, conjecture
from lzproofs.verify.formula.restatement import restated
from lzproofs.verify.language import parse
from lzproofs.verify.methods.formula import formula_claim

REGRET = "H^3*S*sqrt(A*T) = O(sqrt(H*S*A*T))", ["H, S, A: real >= 1", "T -> oo"]
DEPENDS = "the constant and the threshold may depend on H, S, A (fixed as T moves)"


def test_it_has_the_types_hypotheses_and_definitions_as_they_were_typed():
    where = ["p(i): real > 0", "n: int", "x: real", "f(x) = log2(x)", "f(0) := 0", "f(x) < n"]
    assert restated(parse("f(p(n)) ≤ 2x", where)) == {
        "claim": "f(p(n)) <= 2*x",
        "variables": "n: int; x, p(·): real",
        "hypotheses": "p(i) > 0 for i: int; f(x) < n",
        "definitions": "f(x') := 0 if x' == 0 else log2(x')",
    }


@pytest.mark.parametrize(
    ("claim", "shown"),
    [
        ("1/x*y < 1/x/y", "(1/x)*y < (1/x)/y"),
        ("-x^2 < 2^x^y", "-(x^2) < 2^(x^y)"),
        ("x < 0 or x < y and not y < 1", "x < 0 or (x < y and not (y < 1))"),
        ("e < E", "exp(1) < E"),
    ],
)
def test_brackets_show_the_grouping(claim, shown):
    assert restated(parse(claim, ["x, y, E: real"]))["claim"] == shown


@pytest.mark.parametrize(
    ("claim", "where", "heading", "line"),
    [
        (*REGRET, "dependence", DEPENDS),
        ("a = o(T)", "a: real; T -> oo", "dependence", "the threshold may depend on a "),
        ("H = O(T)", "H: real; T -> oo; H == log(T)", "dependence", "variable; moving with T: H"),
        ("C = Theta(1)", "C: real; T -> oo", "meaning", "c*|1| <= |C| <= C'*|1|"),
        ("T < 2*T = O(T)", "T -> oo", "meaning", "for some constant C; T < 2*T"),
        ("T! > 2^T", "T -> oo", "limit", "T -> oo, through the integers"),
        ("x < 1", "x -> 0+", "limit", "x -> 0 from above, through the reals"),
        ("x < 1", "x -> 0+", "meaning", "for all x near enough to 0, the claim holds"),
    ],
)
def test_a_limit_says_what_moves_and_what_the_constant_may_depend_on(claim, where, heading, line):
    assert line in restated(parse(claim, where))[heading]


def test_no_name_is_shown_with_two_meanings():
    assert restated(parse("sum(E + e, E, 1, 2) > 0"))["claim"] == "sum(E + exp(1), E, 1, 2) > 0"
    assert "f(n') := n if n' == 0" in restated(parse("f(0) > 0", "n := 3; f(0) = n"))["definitions"]


def test_it_stands_beside_the_verdict_in_every_form(cli, tmp_path):
    findings = check(formula_claim("regret", *REGRET))
    result = findings["regret"]
    assert result.verdict == "proved"
    assert result.to_json()["reading"]["dependence"] == DEPENDS
    assert DEPENDS in repr(result) and DEPENDS in repr(findings)
    assert escape(DEPENDS) in findings._repr_html_()

    file, latex = tmp_path / "claims.jsonl", tmp_path / "proofs.tex"
    file.write_text(f"{json.dumps({'claim': REGRET[0], 'where': REGRET[1]})}\n" * 6)
    assert cli("check", str(file), "--latex", str(latex), "--workers", "1").out.count(DEPENDS) == 6
    assert latex.read_text().replace(r"\allowbreak{}", "").count(DEPENDS) == 6


def test_a_claim_that_runs_out_of_time_still_shows_it():
    result = conjecture("sum(1/i^2, i, 1, n) < 2", "n: int >= 1", timeout=0.001)
    assert result.reading["claim"] == "sum(1/i^2, i, 1, n) < 2"

    interim = []
    Formula("x^2 >= 0", "x: real").outcome(Budget(cpu_time(), report=interim.append))
    assert interim[0].verdict == "unknown"
    assert all(each.reading["claim"] == "x^2 >= 0" for each in interim)


def test_each_part_has_its_own():
    result = AllOf(Formula("1 < 2"), Formula("3 < 2")).outcome(Budget(cpu_time() + 60))
    assert [part.reading for part in result.parts] == [{"claim": "1 < 2"}, {"claim": "3 < 2"}]
    assert not result.reading


def test_a_crash_does_not_lose_it():
    class Crashing(Formula):
        def run(self, budget):
            os._exit(9)

    result = check(Claim("crash", lambda: Crashing("1 < 2")))["crash"]
    assert "crashed" in result.details["error"]
    assert result.reading == {"claim": "1 < 2"}


def test_a_stopping_time_and_a_whole_random_variable_are_shown_as_such():
    statement = parse("tau + N >= 0", ["F: filtration; tau: stopping(F); N: random int"])
    assert restated(statement)["variables"] == "F(·): filtration; tau: stopping; N: random int"
