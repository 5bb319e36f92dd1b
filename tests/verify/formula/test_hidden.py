"""Claims that leave something unnamed: the constant of `<~` and Õ, and the term of `for some`."""

import json
from copy import deepcopy
from fractions import Fraction
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from lzproofs.verify.formula import decide
from lzproofs.verify.formula.hidden.proving import session_of
from lzproofs.verify.formula.hidden.refuting import Refuter, sites
from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.replay import check
from lzproofs.verify.kernel.terms import Lambda
from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.kernel.verdicts import confirm, meaning
from lzproofs.verify.language import parse
from lzproofs.verify.language import tree as t
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.sizes.dominance import posing
from lzproofs.verify.provers.sizes.network import COARSE, WIDE
from lzproofs.verify.provers.sizes.sums import dominated
from lzproofs.verify.refuters.magnitudes import Magnitudes, of_float, to_float

SECONDS = 60  # ample, so that no verdict depends on the machine
FOLDER = Path(__file__).parents[2] / "cases"
CASES = {
    case["id"]: case
    for name in ("wider.jsonl", "orders.jsonl")
    for case in map(json.loads, (FOLDER / name).read_text(encoding="utf-8").splitlines())
    if case["topic"] == "orders"
}
VERDICTS = {True: "proved", False: "refuted", None: "ill-posed"}
# One of each method. The cases in orders.jsonl are model-labelled.
QUICK = "b49 b49f b50 b53 b57 b57f b58 b58f b59 b59f b60 o01 o14 o22 o30 o35 o39 o44 o45"
QUICK += " o46 o47 o48 o49 o57 o58 o59 o60 o64 o66 o67 o92 o98"


def read(text):
    claim, _, where = text.partition(";")
    return parse(claim, [where])


@cache
def result_of(text):
    return decide(read(text), SECONDS, repair=False)


def evidence_of(text):
    return deepcopy(result_of(text).certificate["evidence"])


@pytest.mark.parametrize("name", QUICK.split())
def test_a_lemma_gets_its_verdict_with_a_certificate(name):
    case = CASES[name]
    statement = parse(case["claim"], case["where"])
    result = decide(statement, SECONDS, repair=False)
    assert result.verdict == VERDICTS[case["truth"]]
    check(statement, result.verdict, result.certificate["evidence"], SECONDS)


SUM = "x + y <~ max(x, y); x, y: real > 0"
SQUARE = "x^2 <~ x; x: real >= 1"


def test_the_constant_that_is_reported_is_one_that_serves():
    assert result_of(SUM).details == {"constant": "2"}
    assert result_of("x + y ≍ max(x, y); x, y: real > 0").details == {"constant": "2, 1"}


def test_a_path_is_shown_in_json():
    shown = result_of("1 <~ log(1/d); d: real in (0, 1)").to_json()
    assert shown["counterexample"] == {"d": "1 - 1/x"}
    assert shown["details"]["path"].startswith("x -> oo")


def test_the_constant_must_be_positive():
    assert result_of("x <~ -x; x: real > 0").verdict == "refuted"


def test_hypotheses_that_nothing_meets_are_ill_posed():
    assert result_of("x <~ x^2; x: real > 1; x < 0").verdict == "ill-posed"


def test_a_formula_must_be_defined_throughout_the_range_of_for_some():
    assert result_of("log(c) <= x for some c: real; x: real").verdict == "ill-posed"
    assert result_of("log(c) <= x for some c: real > 0; x: real").verdict == "proved"


@pytest.mark.parametrize(
    ("name", "factor"), [("b58f", "S"), ("b59f", "1 + log(1/Delta)"), ("o47", "sqrt(S)")]
)
def test_a_repair_names_the_missing_factor_and_is_proved_as_printed(name, factor):
    (repair,) = decide(parse(CASES[name]["claim"], CASES[name]["where"]), SECONDS).repairs
    assert f"factor of {factor} on" in repair.text
    assert decide(parse(repair.claim, repair.where), SECONDS).verdict == "proved"


@pytest.mark.parametrize("text", [SUM, SQUARE, "c > x for some c: real > 0; x: real"])
def test_a_stored_certificate_gives_the_same_finding(text):
    first = result_of(text)
    again = decide(read(text), SECONDS, repair=False, stored=first.certificate)
    assert again.reused and again.verdict == first.verdict
    assert again.counterexample == first.counterexample
    assert again.details.get("constant") == first.details.get("constant")


@pytest.mark.parametrize("forged", [["Num", "1"], ["Num", "0"], ["Num", "-2"], ["Var", "x"], None])
def test_a_forged_constant_is_refused(forged):
    evidence = evidence_of(SUM)
    if forged:
        evidence["witnesses"][0][2] = len(evidence["terms"])
        evidence["terms"].append(forged)
    else:
        evidence["witnesses"] = []
    with pytest.raises(Refused, match=r"another statement|positive number|free variable"):
        check(read(SUM), "proved", evidence, SECONDS)


@pytest.mark.parametrize(
    ("text", "constant"),
    [
        ("x <~ 1; x: real >= 1", t.Var("x")),
        ("a(1) <~ 1; a(i): real >= 1", t.Call("a", (t.expression(1),))),
    ],
)
def test_a_constant_may_not_depend_on_a_variable_or_a_sequence(text, constant):
    meant = meaning(read(text), [Lambda("C≲0", (), constant)])
    with pytest.raises(Refused, match="positive number"):
        meant.obligation("holds")


def test_failing_for_one_constant_is_no_refutation():
    explicit = "x + y <= 1*max(x, y); x, y: real > 0"
    assert result_of(explicit).verdict == "refuted"
    evidence = evidence_of(explicit)
    evidence["witnesses"] = [["C≲0", [], len(evidence["terms"])]]
    evidence["terms"].append(["Num", "1"])
    with pytest.raises(Refused, match="another statement"):
        check(read(SUM), "refuted", evidence, SECONDS)


@pytest.mark.parametrize("other", ["x^2 <~ x; x: real in [1, 9]", "x^2 <~ x^2; x: real >= 1"])
def test_a_path_refutes_only_its_own_claim(other):
    with pytest.raises(Refused, match="another statement"):
        check(read(other), "refuted", evidence_of(SQUARE), SECONDS)


def test_an_assumed_obligation_is_refused():
    statement = read(SUM)
    with pytest.raises(Refused, match="assumption"):
        fails = logic.assume(meaning(statement).obligation("fails"))
        confirm(statement, "refuted", {"fails": fails}, ())


N = t.Var("n")


@pytest.mark.parametrize(
    ("text", "term"),
    [
        (SQUARE, 2 - 1 / N),  # The ratio rises, but to a limit.
        ("x^2 <~ x; x: real in [1, 9]", N),  # It leaves the domain.
        ("1 <~ abs(x - floor(x) - 1/2); x: int", N + Fraction(1, 2)),  # It is not whole.
    ],
)
def test_a_forged_path_gives_no_theorem(text, term):
    meant = meaning(read(text))
    (site,) = sites(meant.claim, meant.variables, meant.hypotheses)
    with pytest.raises(Refused):
        Refuter(meant, site, {"x": term}, N, session_of(meant, np.inf)).theorem()


@pytest.mark.parametrize(
    "text",
    [
        "log(4*T/d) <= log(T/d); T: int >= 1; d: real in (0, 1)",
        "n <= a; n, a: real >= 1; n <= a*log(n)",
        "sum(1/t, t, 1, T) <= 1; T: int >= 1",
        "T <= sum(1/sqrt(t), t, 1, T); T: int >= 1",
    ],
)
@pytest.mark.parametrize("grain", [COARSE, WIDE])
def test_sizes_find_no_constant_for_a_false_order(text, grain):
    meant = meaning(read(text))
    scope = Scope.empty(session_of(meant, np.inf)).over(*meant.variables).given(*meant.hypotheses)
    with pytest.raises(Refused, match="no constant"):
        dominated(posing(scope, meant.claim), meant.claim.left, meant.claim.right, grain)


def test_magnitudes_keep_what_floats_lose():
    def value(text, x):
        term = read(f"{text} == 0; x: real").claim.left
        return Magnitudes({"x": of_float(np.array([x]))}).of(term)

    assert to_float(value("(1 - 1/x)^x", 1e80)) == pytest.approx(np.exp(-1))
    assert value("exp(x)^2", 1e9)[1] == pytest.approx(2e9)
    assert to_float(value("sum(1/t, t, 1, floor(x))", 1e9)) == pytest.approx(21.3, rel=0.02)
    assert np.isnan(value("log(1 - x)", 2.0)[1])
