import json
from fractions import Fraction
from pathlib import Path

import mpmath
import pytest

from lzproofs.errors import InputError
from lzproofs.verify.evaluation import holds_at
from lzproofs.verify.formula import best_constant, decide, pointwise, repairs
from lzproofs.verify.language import parse
from lzproofs.verify.result import Result, Verdict

CASES = Path(__file__).parents[2] / "cases"
PATIENT = 120  # seconds; every claim given this long is decided well before


def cases(name):
    return [json.loads(line) for line in (CASES / name).read_text().splitlines()]


def statement(line):
    claim, *where = line.split("; ")
    return parse(claim, where)


PRACTICE = cases("conjectures.jsonl")
OUT_OF_REACH = {"c74"}


@pytest.fixture
def one_turn(monkeypatch):
    """A claim that isn't proved ends after a count of rounds, and doesn't wait for the clock."""
    monkeypatch.setattr(pointwise, "TURNS", pointwise.TURNS[:1])


@pytest.mark.parametrize("case", cases("ill-posed.jsonl"), ids=lambda case: case["id"])
def test_practice_traps(case):
    assert decide(parse(case["claim"], case["where"]), PATIENT).verdict == "ill-posed"


@pytest.mark.parametrize("case", [c for c in PRACTICE if not c["truth"]], ids=lambda c: c["id"])
def test_false_practice_claims_are_refuted_at_a_rational_point(case):
    parsed = parse(case["claim"], case["where"])
    result = decide(parsed, PATIENT, repair=False)
    assert result.verdict == "refuted"
    assert set(result.counterexample) == {variable.name for variable in parsed.variables}
    if not parsed.limit:
        point = {name: Fraction(text) for name, text in result.counterexample.items()}
        assert all(holds_at(hypothesis, point) for hypothesis in parsed.hypotheses)
        assert holds_at(parsed.claim, point) is False


@pytest.mark.parametrize("case", [c for c in PRACTICE if c["truth"]], ids=lambda c: c["id"])
def test_true_practice_claims_are_proved(case):
    parsed = parse(case["claim"], case["where"])
    if case["id"] in OUT_OF_REACH:
        assert decide(parsed, 1).verdict in ("proved", "supported", "unknown")
    else:
        assert decide(parsed, PATIENT).verdict == "proved"


def test_both_sides_are_shown_with_enough_digits_to_differ():
    result = decide(
        statement("2*a <= 1.414213562373094*sqrt(2)*a; a: int >= 1"), PATIENT, repair=False
    )
    assert result.counterexample == {"a": "1"}
    assert result.sides[0] == "2"
    assert result.sides[1].startswith("≈ 1.99999999999999")


@pytest.mark.parametrize(
    ("line", "sides"),
    [
        ("sum(1/(t*log(t)^2), t, 3, oo) <= 1/2", ("≈ 1.06906", "1/2")),
        ("log(8) - 3*log(2) > 0", ("0", "0")),
        ("x < 1 or x > 1; x: real", ("1", "1")),
        ("not x >= 1; x: real in [0, 1]", ("1", "1")),
        ("x <= 1/2; x: real; cos(x) == x", ("≈ 0.739085", "1/2")),
        ("T^2 + 1 = O(T); T -> oo", ("T^2 + 1", "T")),
    ],
)
def test_both_sides_are_always_shown(line, sides):
    assert decide(statement(line), PATIENT, repair=False).sides == sides


def test_a_side_that_is_only_bounded_is_shown_by_its_bounds():
    result = decide(statement("sum(sin(t)/t^1.1, t, 1, oo) >= 100"), PATIENT, repair=False)
    between, low, _, high = result.sides[0].split()
    assert between == "between"
    assert float(low) < mpmath.clsin(1.1, 1) < float(high)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("y <= 10; x, y: int >= 0; x^2 == 61*y^2 + 1", "only one value"),
        ("x^2 == 61*y^2 + 1 implies y <= 10; x, y: int >= 1", "premise"),
        ("cos(exp(-10^6)) == 1", "too close"),
        ("x*floor(cos(exp(-10^6))) == x; x: real > 0", "precisely"),
    ],
)
def test_evidence_that_tested_nothing_gives_no_support(line, cause, one_turn):
    result = decide(statement(line), 5)  # Each is false; Pell's equation has y = 226,153,980.
    assert result.verdict == "unknown"
    assert cause in result.reason


def test_a_finite_domain_is_enumerated():
    result = decide(statement("sin(n*k) != 1/2; n: int in [1, 9]; k: int in [1, n]"), PATIENT)
    assert (result.verdict, result.evidence.count) == ("proved", 45)


def test_what_is_not_proved_says_how_far_it_was_tested(one_turn):
    interim = []
    open_problem = statement(
        "abs(sin(n)) > 1/n^3; n: int >= 2"
    )  # It would bound π's irrationality.
    result = decide(open_problem, PATIENT, report=interim.append)
    assert result.verdict == "supported"
    assert result.evidence.count > 0
    assert result.evidence.margin > 0
    assert result.evidence.range.startswith("n from 2 to ")
    assert interim[0].verdict == "supported"


def test_a_refutation_is_reported_before_its_repair_is_sought():
    interim = []
    decide(statement("x^2 > 0; x: real"), PATIENT, report=interim.append)
    assert (interim[-1].verdict, interim[-1].repairs) == ("refuted", ())


def test_a_counterexample_may_be_the_root_of_an_equation():
    result = decide(statement("x <= 1/2; x: real; cos(x) == x"), PATIENT)
    assert (result.verdict, result.counterexample) == ("refuted", {"x": "≈ 0.739085133215161"})


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("x^2 > 2*x - 1; x: real", "holds with ≥"),
        ("x^2 + 1 <= x; x: real", "holds with ≥"),
        ("n^2 <= 700; n: int >= 0", "first fails at n = 27"),
        ("d/n <= 1; n, d: int >= 1", "holds if d ≤ n"),
        ("n^2 >= 2*n + 1; n: int >= 0", "holds if n ≥ 3"),
        ("x*(1 - x) <= 0.2499; x: real", "holds with 0.25 in place of 0.2499"),
        ("(a + b)^2 <= a^2 + b^2; a, b: real", "holds with the right side multiplied by 2"),
    ],
)
def test_repairs_are_claims_that_hold(line, text):
    found = {repair.text: repair for repair in decide(statement(line), PATIENT).repairs}
    assert found[text].verdict == "proved"
    assert decide(parse(found[text].claim, found[text].where), PATIENT).verdict == "proved"


def test_a_corrected_decimal_says_where_it_is_not_changed():
    line = "x*(1 - x) <= 0.2499; x, y: real; x^2 + y^2 >= 0.2499"
    (repair,) = decide(statement(line), PATIENT).repairs
    assert repair.text.endswith("in the claim alone, not in its where lines")


def test_a_repair_that_only_a_short_search_supports_is_not_offered(monkeypatch):
    def hasty(claim, clock, **options):
        if not options:
            return pointwise.Outcome(Result(Verdict.SUPPORTED))
        return pointwise.decide_pointwise(claim, clock, **options)

    monkeypatch.setattr(repairs, "_survives", lambda *_: True)
    monkeypatch.setattr(repairs, "decide_pointwise", hasty)
    (repair,) = decide(statement("d/n <= 1; n, d: real > 0"), PATIENT).repairs
    assert (repair.text, repair.verdict) == ("holds if d ≤ n", "proved")


def test_the_best_constant_is_proved_and_a_smaller_one_refuted():
    claim = statement("a + b <= C*sqrt(a^2 + b^2); a, b: real > 0; C: real")
    best = best_constant(claim, "C", PATIENT).details["best_constant"]
    assert (best["value"], best["verdict"]) == ("sqrt(2)", "proved")
    assert best["sharp"] and 2 - 1e-2 < Fraction(best["refuted_with"]) ** 2 < 2


def test_a_best_constant_may_be_reached_only_in_the_limit(one_turn):
    weights = "(H + 1)/(H + i)*prod(1 - (H + 1)/(H + j), j, i + 1, t)"
    claim = f"sum({weights}/sqrt(i), i, 1, t) <= C/sqrt(t); H: real >= 1; t: int >= 1; C: real"
    result = best_constant(statement(claim), "C", PATIENT)
    assert result.details["best_constant"]["value"] == "4/3"
    assert result.verdict.holds


def test_a_best_constant_must_be_declared():
    with pytest.raises(InputError, match="unknown constant"):
        best_constant(statement("x <= 1; x: real"), "C")


def test_claims_about_unknown_sequences():
    facts = "; n: int >= 0; a(i): real >= 0; a(i + 1) <= a(i)/2 for i >= 0"
    refuted = decide(statement("a(n) <= a(0)/3^n" + facts), PATIENT)
    assert (refuted.verdict, set(refuted.counterexample)) == ("refuted", {"n", "a(n)"})
    assert decide(statement("a(n + 2) <= a(n)/4" + facts), PATIENT).verdict == "proved"
    impossible = "a(0) >= 5; a(i): real >= 1; a(i + 1) <= a(i) - 1 for i >= 0"
    assert decide(statement(impossible), 3).verdict in ("unknown", "ill-posed")


def test_a_recurrence_gives_a_sequence_of_no_simple_shape():
    facts = "; n: int >= 0; a(i): real; a(0) == 1; a(k + 1) == 2*a(k) + k + 1 for k >= 0"
    assert decide(statement("a(n) >= n" + facts), PATIENT).verdict == "proved"
    refuted = decide(statement("a(n) <= 100" + facts), PATIENT)
    assert (refuted.verdict, refuted.counterexample["n"]) == ("refuted", "6")
