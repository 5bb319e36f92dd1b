import json
import subprocess
import sys
from pathlib import Path

import pytest

import lzproofs
from lzproofs.verify import AllOf, Check, Formula, claim
from lzproofs.verify.certificates import format as certificate_format
from lzproofs.verify.formula import decide, pipeline
from lzproofs.verify.language import parse

CLAIMS = {
    "false": ("log(1 + x) < x", ["x: real > -1"], "refuted"),
    "a/sum": ("sum(1/sqrt(i), i, 1, n) <= 2*sqrt(n) - 1", ["n: int >= 1"], "proved"),
    "pole": ("1/x > 0", ["x: real >= 0"], "ill-posed"),
    "empty": ("x <= 1", ["x: real", "exp(x) < 1 + x"], "ill-posed"),
    "sequence": ("p(1) == p(2)", ["p(i): real >= 0"], "refuted"),
    "finite": ("n^2 + n + 41 != 41^2", ["n: int in [0, 39]"], "proved"),
    "root": ("x <= 0.7", ["x: real", "cos(x) == x"], "refuted"),
}


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    rows = ({"id": id, "claim": c, "where": w, "expect": v} for id, (c, w, v) in CLAIMS.items())
    (folder / "claims.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert lzproofs.check(folder, certificates=folder / "certificates", timeout=60).status == 0
    return folder


def load(paper, name):
    return json.loads((paper / "certificates" / f"{name}.json").read_text())


@pytest.mark.parametrize("solver", ["z3", "cvc5"])
def test_each_verdict_replays_from_its_text(paper, cli, solver):
    done = cli("recheck", paper / "certificates", "--solver", solver, "--json")
    found = {each["id"]: each for each in done.json["certificates"]}
    assert done.status == 0 and all(each["valid"] for each in found.values())
    assert {id: (e["claim"], e["where"], e["verdict"]) for id, e in found.items()} == CLAIMS
    assert "intermediate-value" in found["root"]["axioms"] and not found["pole"]["axioms"]


def test_stored_certificates_are_reused_and_are_not_taken_for_claims(paper):
    findings = lzproofs.check(paper, certificates=paper / "certificates")
    assert list(findings) == list(CLAIMS) and findings.status == 0
    assert all(result.reused for result in findings.values())
    assert findings["false"].counterexample == {"x": "0"} and findings["false"].sides == ("0", "0")


def test_a_stored_certificate_takes_the_place_of_the_search_only_if_it_replays(paper, monkeypatch):
    text, where, _ = CLAIMS["a/sum"]
    stored = load(paper, "a%2Fsum")
    assert decide(parse(text + ".5", where), stored=stored, repair=False).verdict == "refuted"
    monkeypatch.setattr(pipeline, "decide_pointwise", None)
    assert decide(parse(text, where), stored=stored).verdict == "proved"


def test_no_certificate_outlives_its_claim(tmp_path):
    lzproofs.conjecture("x^2 >= 0", "x: real", certificates=tmp_path)
    lzproofs.conjecture("x^2 > 0", "x: real", certificates=tmp_path)
    assert [each.verdict for each in lzproofs.recheck(tmp_path)] == ["refuted"]
    lzproofs.conjecture("abs(sin(n)) > 1/n^3", "n: int >= 2", certificates=tmp_path, timeout=1)
    assert not list(tmp_path.iterdir())


def test_each_formula_of_a_claim_has_a_file_and_the_whole_has_none(tmp_path):
    @claim("both")
    def both():
        return AllOf(Formula("1 < 2"), Formula("x^2 >= 0", "x: real"))

    assert not lzproofs.check(both, certificates=tmp_path)["both"].certificate
    assert [(e.id, e.valid) for e in lzproofs.recheck(tmp_path)] == [("both", 1), ("both~2", 1)]


def test_a_best_constant_is_certified_with_its_value(tmp_path):
    lzproofs.conjecture("x*y <= C*(x^2 + y^2)", "x, y, C: real", best="C", certificates=tmp_path)
    (found,) = lzproofs.recheck(tmp_path / "conjecture.json")
    assert found.valid and "C := 0.5" in found.where


def test_a_file_of_the_users_is_not_overwritten(tmp_path, cli):
    (own := tmp_path / "conjecture.json").write_text('{"notes": "mine"}')
    done = cli("conjecture", "1 < 2", "--certificates", tmp_path)
    assert done.status == 2 and "not a certificate" in done.err
    assert own.read_text() == '{"notes": "mine"}'


def test_bad_files_are_refused_with_their_causes_and_stop_no_other(paper, tmp_path, cli):
    good = load(paper, "a%2Fsum")

    def changed(**fields):
        return json.dumps(good | {"evidence": good["evidence"] | fields})

    doubling = [["Var", "x"], *(["Op", "+", [k, k]] for k in range(60))]
    endless = [["Var", "i"], ["Op", "floor", [0]], ["Op", "sin", [1]], ["Num", "1"]]
    endless += [["Num", "1" + "0" * 15], ["Op", "floor", [2]], ["Big", "sum", 5, "i", 3, 4]]
    endless += [["Compare", "<", 6, 3]]
    files = {
        "cut": (json.dumps(good)[:500], "JSON"),
        "deep": ("[" * 100_000, "JSON"),
        "huge": (" " * (certificate_format.MAX_BYTES + 1), "larger"),
        "later": (json.dumps(good | {"format": 2}), "format 2"),
        "other": (json.dumps(good | {"claim": "n < 0"}), "another statement"),
        "flipped": (json.dumps(good | {"verdict": "refuted"}), "not those of this verdict"),
        "code": (json.dumps(good | {"claim": "__import__('os').abort()"}), "cannot be read"),
        "circular": (changed(steps=[["discharge", 0, []]]), "not earlier"),
        "unknown": (changed(steps=[["trust_me", 0]]), "no known kind"),
        "bomb": (changed(terms=doubling), "too large"),
        "endless": (changed(terms=endless, steps=[["evaluate", 7, [], []]]), "step 0"),
        "good": (json.dumps(good), ""),
    }
    for name, (text, _) in files.items():
        (tmp_path / f"{name}.json").write_text(text)
    done = cli("recheck", tmp_path, "--timeout", 3, "--json")
    assert done.status == 1 and len(done.json["certificates"]) == len(files)
    for each in done.json["certificates"]:
        assert each["valid"] == (each["id"] == "good") and files[each["id"]][1] in each["cause"]


def test_what_is_missing_is_bad_input(tmp_path, cli):
    assert [cli("recheck", *each).status for each in ([], [tmp_path], [tmp_path / "x"])] == [2] * 3


def test_recheck_loads_only_the_parser_and_the_kernel(paper):
    script = f"""
import json, sys
from pathlib import Path
from lzproofs.verify.certificates import format, rechecking
for path in Path({str(paper / "certificates")!r}).iterdir():
    format.replayed(format.read(path), 60)
print(json.dumps({{n: getattr(m, "__file__", None) for n, m in sys.modules.items()}}))
"""
    loaded = json.loads(subprocess.check_output([sys.executable, "-c", script]))
    ours = {
        name: Path(file) for name, file in loaded.items() if name.startswith("lzproofs.verify.")
    }
    assert {name.split(".")[2] for name in ours} == {"certificates", "kernel", "language"}
    assert not {"sympy", "numpy", "scipy", "mpmath"} & set(loaded)
    assert sum(len(path.read_text(encoding="utf-8").splitlines()) for path in ours.values()) <= 5500


def test_a_formula_run_by_another_check_keeps_its_text_in_the_certificate(tmp_path):
    class Wrapping(Check):
        def run(self, budget):
            return Formula("x^2 >= 0", "x: real").run(budget)

    wrapped = claim("wrapped", title="wrapped")(lambda: Wrapping())
    assert lzproofs.check([wrapped], certificates=tmp_path).status == 0
    assert json.loads((tmp_path / "wrapped.json").read_text())["claim"] == "x^2 >= 0"
