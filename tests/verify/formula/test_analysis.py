"""Claims with integrals, derivatives, suprema, limits and unknown functions, from end to end."""

import json
from pathlib import Path

import pytest
from flint import ctx

from lzproofs.machine import cpu_time
from lzproofs.verify.formula import decide
from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.language import parse
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.solver.session import Session
from lzproofs.verify.provers.structured.analysis import goals

FOLDER = Path(__file__).parents[2] / "cases"
CASES = {
    case["id"]: case
    for name in ("wider.jsonl", "analysis.jsonl")
    for case in map(json.loads, (FOLDER / name).read_text(encoding="utf-8").splitlines())
}
VERDICTS = {True: "proved", False: "refuted", None: "ill-posed"}
# One of each method. The cases in analysis.jsonl are model-labelled.
OWN = "i02f i05 i10 i13 i34 s03f s12 s17 d05 d07 l01 l05 f04 f16 v01 v07 v09f"
CHOSEN = ["b34", "b37", "b40", "b45", "b46", "b62", *(f"an-{each}" for each in OWN.split())]


def decided(name, **options):
    return decide(parse(CASES[name]["claim"], CASES[name]["where"]), 60, repair=False, **options)


@pytest.mark.parametrize("name", CHOSEN)
def test_a_claim_gets_its_verdict_with_a_certificate(name):
    result = decided(name)
    assert result.verdict == VERDICTS[CASES[name]["truth"]] and result.certificate


def test_a_counterexample_gives_the_function_and_is_recalled_from_its_certificate():
    result = decided("b45f")
    assert result.counterexample == {"n": "1", "L": "1", "f(x)": "-x"}
    assert result.sides == ("0", "-1/2")
    assert decided("b45f", stored=result.certificate).counterexample == result.counterexample


def test_an_ill_posed_claim_names_the_term():
    assert "integral(1/x, x, 0, T) does not converge" in decided("an-i10").reason


@pytest.mark.parametrize(
    ("claim", "where"),
    [
        ("lim((1 + x/n)^n, n, oo) == exp(2*x)", ["x: real > 0"]),
        ("diff(abs(x), x) <= 1", ["x: real"]),
        ("sup(x for x: real in [0, a)) < a", ["a: real > 0"]),
    ],
)
def test_with_floats_off_a_false_neighbour_is_still_refused(claim, where, monkeypatch):
    monkeypatch.setattr(goals, "margins", lambda *_: None)
    statement = parse(claim, where)
    with ctx.workprec(128), pytest.raises(Refused, match="could not show"):
        goals.show(
            Scope.empty(Session(cpu_time() + 600)).given(*statement.hypotheses), statement.claim
        )
