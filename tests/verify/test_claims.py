import json
import pickle
from fractions import Fraction

import pytest

from lzproofs.errors import InputError
from lzproofs.machine import cpu_time
from lzproofs.verify import AllOf, Argument, Budget, Check, Claim, Result, Verdict, claim
from lzproofs.verify.exporting import save_latex, save_smtlib
from lzproofs.verify.findings import status_of
from lzproofs.verify.methods.combining import objects
from lzproofs.verify.result import Step


class Gives(Check):
    def __init__(self, verdict, **details):
        self.verdict, self.label, self.details = verdict, verdict, details

    def run(self, budget):
        return Result(Verdict(self.verdict), details=self.details)


def decide(*checks, expect=None, report=lambda result: None):
    return Claim("c", lambda: checks, expect=expect).run(Budget(cpu_time() + 600, report=report))


@pytest.mark.parametrize(
    ("checks", "verdict"),
    [
        ([Gives("supported"), Gives("proved")], "proved"),
        ([Gives("unknown"), Gives("verified")], "verified"),
        ([Gives("verified"), Gives("refuted")], "refuted"),
        ([Gives("refuted"), Gives("ill-posed")], "ill-posed"),
        ([Gives("proved"), Gives("crashes")], "unknown"),
        ([Gives("proved"), Gives("unknown", suspect={})], "unknown"),
        ([Gives("proved"), AllOf(Gives("unknown"), Gives("crashes"))], "unknown"),
        ([AllOf(Gives("proved"), Gives("supported"))], "supported"),
        ([AllOf(Gives("proved"), Gives("unknown"))], "unknown"),
        ([AllOf(Gives("proved"), Gives("refuted"))], "refuted"),
        ([Argument(Gives("proved"), Gives("proved"))], "proved"),
        ([Argument(Gives("proved"), Gives("refuted"))], "unknown"),
        ([AllOf()], "unknown"),
        ([], "unknown"),
    ],
)
def test_how_checks_combine(checks, verdict):
    assert decide(*checks).verdict == verdict


@pytest.mark.parametrize("failure", ["refuted", "contradicted"])
def test_a_proof_against_a_failure_is_a_loud_conflict(failure):
    result = decide(Gives("proved"), Gives(failure))
    assert result.verdict == "unknown" and objects(result)
    assert "CONFLICT" in repr(result) and failure in result.details["conflict"]


def test_parts_that_have_not_run_never_count_as_passed():
    interim = []
    decide(AllOf(Gives("proved"), Gives("proved")), report=interim.append)
    assert [result.verdict for result in interim] == ["unknown", "proved"]


def test_the_expected_verdict_never_informs_the_verdict():
    assert {decide(Gives("supported"), expect=each).verdict for each in Verdict} == {"supported"}


@pytest.mark.parametrize(
    ("verdict", "expect", "status"),
    [
        ("supported", None, 0),
        ("refuted", None, 1),
        ("ill-posed", None, 1),
        ("contradicted", None, 1),
        ("unknown", None, 3),
        ("proved", "verified", 0),
        ("supported", "verified", 1),
        ("unknown", "supported", 1),
        ("refuted", "refuted", 0),
        ("refuted", "contradicted", 0),
        ("contradicted", "refuted", 1),
        ("ill-posed", "refuted", 1),
        ("proved", "refuted", 1),
        ("unknown", "refuted", 3),
        ("unknown", "unknown", 0),
        ("refuted", "unknown", 1),
    ],
)
def test_exit_status(verdict, expect, status):
    assert status_of(Verdict(verdict), expect) == status


def test_a_neighbour_is_the_same_function_with_a_knob_turned():
    @claim("c", neighbours={"false": {"verdict": "refuted"}}, depends="lemma", expect="Ill posed")
    def knobbed(verdict="proved", thorough=False):
        """In plain
        words.

        More.
        """
        return Gives(verdict, thorough=thorough)

    budget = Budget(cpu_time() + 600, thorough=True)
    assert knobbed.run(budget).details == {"thorough": True}
    assert (knobbed.run(budget).verdict, knobbed.run(budget, "false").verdict) == (
        "proved",
        "refuted",
    )
    assert (knobbed.title, knobbed.depends, knobbed.expect) == (
        "In plain words.",
        ("lemma",),
        "ill-posed",
    )


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"expect": "proven"}, "did you mean proved"),
        ({"neighbours": {"n": {"factr": 1}}}, "did you mean factor"),
        ({"depend": ["a"]}, "did you mean depends"),
        ({"timeout": 0}, "above 0"),
    ],
)
def test_slips_are_named(fields, message):
    with pytest.raises(InputError, match=message):
        claim("c", **fields)(lambda factor=2: [])


def test_a_result_is_plain_data_and_its_text_stays_text():
    details = {"ratio": Fraction(1, 3), "worst": float("inf")}
    result = Result(Verdict.REFUTED, "<b>x</b>", counterexample={}, details=details)
    assert pickle.loads(pickle.dumps(result)) == result
    document = json.loads(json.dumps(result.to_json(), allow_nan=False))
    assert (document["counterexample"], document["details"]) == (
        {},
        {"ratio": "1/3", "worst": "inf"},
    )
    assert "<b>x" not in result._repr_html_()


def test_proofs_are_saved_under_any_id(tmp_path, monkeypatch):
    def proved(*queries):
        part = Result(Verdict.PROVED, steps=(Step("x", "$x$"),), label="a_1")
        monkeypatch.setattr(Result, "queries", lambda _: list(queries))
        return {"../50% \\input": Result(Verdict.PROVED, parts=(part,))}

    save_smtlib(proved("old", "older"), tmp_path / "smt")
    save_smtlib(proved("new"), tmp_path / "smt")
    assert [file.read_text() for file in tmp_path.rglob("*.smt2")] == ["new"]
    assert len(list((tmp_path / "smt").iterdir())) == 1
    save_latex(proved(), tmp_path / "proof.tex")
    text = (tmp_path / "proof.tex").read_text()
    assert r"50\% \textbackslash{}input" in text and r"a\_1" in text and "$x$" in text
