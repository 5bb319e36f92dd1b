from dataclasses import replace
from fractions import Fraction

import pytest

from lzproofs import verify

PAPER = """
where = "x: real >= 0"

[slip]
claim = "x < 2*x"
expect = "refuted"
flaw = "slip"
note = "Only [bold]≤[/bold] is used."

[slip-fixed]
claim = "x <= 2*x"
repairs = "slip"
neighbours = ["x <= x/2"]

[theorem]
claim = "x <= 3*x"
depends = ["slip"]
expect = "proved"
"""
PATIENT = ("--timeout", 120)


@pytest.fixture
def paper(tmp_path):
    (tmp_path / "paper.toml").write_text(PAPER, encoding="utf-8")
    return tmp_path / "paper.toml"


def test_json(cli, paper):
    done = cli("check", paper, "--json", "--neighbours", *PATIENT)
    slip, fixed, theorem = done.json["claims"]
    assert done.status == 0
    assert (slip["id"], slip["verdict"], slip["counterexample"]) == ("slip", "refuted", {"x": "0"})
    assert slip["seconds"] >= 0 and fixed["neighbours"][0]["caught"]
    verdicts = [theorem[key] for key in ("verdict", "inherited", "inherited_repaired")]
    assert verdicts == ["proved", "refuted", "proved"]


def test_people_see_the_counterexample_and_both_paths(cli, paper):
    out = cli("check", paper, "--graph", *PATIENT).out
    assert "counterexample: x = 0" in out and "slip: Only [bold]≤[/bold] is used." in out
    assert ["slip", "(refuted)", "slip-fixed", "(proved)"] in map(str.split, out.splitlines())
    assert "3 claims: 2 proved, 1 refuted" in out


def test_what_rests_on_a_lemma(cli, paper):
    assert cli("check", paper, "--rests-on", "slip", "--json").json["resting_on_it"] == ["theorem"]
    assert "eq-3.42" in cli("check", "--rests-on", "lemma-6.1").out


@pytest.mark.parametrize(
    ("old", "new"),
    [('expect = "refuted"', ""), ("x <= 3*x", "3*x <= x"), ("x <= x/2", "x/2 <= x")],
)
def test_a_surprise_exits_with_1(cli, paper, old, new):
    paper.write_text(PAPER.replace(old, new), encoding="utf-8")
    assert cli("check", paper, "--neighbours", *PATIENT).status == 1


def test_unknown_exits_with_3_and_printing_leaves_the_json_whole(cli, tmp_path):
    source = "from lzproofs.verify import Claim\nprint('hello')\nc = Claim('empty', lambda: [])"
    (tmp_path / "mine.py").write_text(source)
    done = cli("check", tmp_path, "--json")
    assert (done.status, done.json["claims"][0]["verdict"]) == (3, "unknown")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["check", "lemma-99"], "did you mean"),
        (["check", "--timeout", "0"], "timeout"),
        (["check", "--timeout", "nan"], "timeout"),
        (["check", "--workers", "0"], "workers"),
        (["conjecture", "x < y", "--where", "x: real"], "y"),
        (["conjecture", "x < 1", "--where", "x: real", "--best", "C"], "'C'"),
        (["conjecture", "x < 1", "--wher", "x: real"], "--wher"),
    ],
)
def test_bad_input_exits_with_2(cli, arguments, cause):
    done = cli(*arguments)
    assert (done.status, done.out) == (2, "")
    assert cause in done.err


@pytest.mark.parametrize(
    ("claim", "verdict", "status"),
    [("-x <= 1", "proved", 0), ("-x < 1", "refuted", 1), ("-h/x <= 1", "ill-posed", 1)],
)
def test_a_conjecture_may_begin_with_a_minus_sign(cli, claim, verdict, status):
    where = ["--where", "x, h: real", "--where", "-1 <= x"]
    for arguments in ([claim, *where], [*where, claim]):
        done = cli("conjecture", *arguments, "--json", *PATIENT)
        assert (done.status, done.json["claims"][0]["verdict"]) == (status, verdict)


def test_a_proof_is_printed_and_saved(cli, tmp_path):
    import z3

    files = ["--latex", tmp_path / "proof.tex", "--smtlib", tmp_path]
    done = cli("conjecture", "x^4 + 1 > x^3 + x/2", "--where", "x: real", *files, *PATIENT)
    assert done.out.startswith("proved") and "proof:" in done.out
    assert "^{4} + 1 >" in (tmp_path / "proof.tex").read_text(encoding="utf-8")
    solvers = {query: z3.Solver() for query in tmp_path.glob("*.smt2")}
    for query, solver in solvers.items():
        solver.from_file(str(query))
    assert {str(solver.check()) for solver in solvers.values()} == {"unsat"}


def test_the_best_constant(cli):
    where = ["--where", "x, y: real", "--where", "C: real"]
    done = cli("conjecture", "x*y <= C*(x^2 + y^2)", *where, "--best", "C", "--json", *PATIENT)
    assert Fraction(done.json["claims"][0]["details"]["best_constant"]["value"]) == Fraction(1, 2)


def test_a_claim_left_open_is_shown_among_many(cli, tmp_path, monkeypatch):
    path = tmp_path / "claims.jsonl"
    path.write_text("".join(f'{{"id": "c{k}", "claim": "{k} >= 0"}}\n' for k in range(6)))
    findings = verify.check(path, timeout=120, workers=1)
    stuck = replace(findings["c5"], verdict=verify.Verdict.SUPPORTED, subgoal="5 > 4")
    findings.results["c5"] = stuck
    monkeypatch.setattr(verify, "check", lambda *_, **__: findings)
    out = cli("check", path).out
    assert "open subgoal: 5 > 4" in out and "read as: 4 >= 0" in out
    assert "neither proved nor refuted: c5" in out
