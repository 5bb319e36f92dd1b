import runpy
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest

BENCHMARKS = Path(__file__).parents[3] / "benchmarks"


@pytest.fixture(scope="module")
def soundness():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(BENCHMARKS)
        return SimpleNamespace(**runpy.run_path(str(BENCHMARKS / "soundness.py")))


def test_a_short_run_of_the_fuzzer_finds_no_fault(soundness):
    counts, faults = soundness.fuzz(tries=100, seconds=0.05)
    assert faults == []
    assert sum(count for name, count in counts.items() if name.startswith("tries")) == 100


KINDS = ["nested_sum", "near_integer", "nested_limit", "parametric_limit", "uniform_limit"]


@pytest.mark.parametrize("kind", KINDS)
def test_the_oracle_confirms_verdicts_on_each_kind_of_claim(soundness, kind):
    counts, faults = soundness.fuzz(tries=5, seconds=0.1, kinds=[kind])
    assert faults == []
    assert counts["points confirmed by the oracle"] + counts["limits confirmed by the oracle"]


@pytest.mark.parametrize(
    ("claim", "wrong"),
    [
        ("sum(1/(T + i), i, 1, T) = o(1)", "proved"),
        ("sum(1/(T + i), i, 1, T) = Theta(1)", "refuted"),
        ("sum(1/i, i, 1, T) = O(1)", "proved"),
        ("sum(1/(T + i), i, 1, -1) < 0", "proved"),
        ("k/T <= 1/2 for 1 <= k <= T", "proved"),
        ("T^floor(cos(10^(-15))) = Omega(T)", "proved"),
    ],
)
def test_the_fuzzer_catches_a_wrong_verdict_on_a_limit(soundness, monkeypatch, claim, wrong):
    result = SimpleNamespace(verdict=wrong, counterexample={"T": "oo"})
    monkeypatch.setitem(soundness.faults.__globals__, "decide", lambda *_, **__: result)
    case = soundness.Case(claim, condition="T -> oo")
    assert list(soundness.faults(case, Random(0), 60, soundness.Counter()))


def test_the_fuzzer_judges_proofs_and_counterexamples(soundness):
    counts = soundness.Counter()
    for claim in ("x^2 >= 2*x - 1", "x^2 <= x"):
        case = soundness.Case(claim, {"x": "real"})
        assert list(soundness.faults(case, Random(0), 60, counts)) == []
    assert counts["provers: proved"] == 1
    assert counts["points confirmed by the oracle"] > 0


def test_the_fuzzer_catches_a_prover_that_proves_everything(soundness, monkeypatch):
    def gullible(statement, seconds):
        return SimpleNamespace(proof=SimpleNamespace(queries=["(assert true)(check-sat)"]))

    monkeypatch.setitem(soundness.faults.__globals__, "prove", gullible)
    monkeypatch.setitem(soundness.faults.__globals__, "CVC5_MILLISECONDS", 60_000)
    case = soundness.Case("x^2 <= x", {"x": "real"})
    faults = " ".join(soundness.faults(case, Random(0), 60, soundness.Counter()))
    assert "proved a claim that is false" in faults
    assert "the provers proved what the refuters refuted" in faults
    assert "cvc5 contradicts z3" in faults


def test_the_oracle(soundness):
    case = soundness.Case("log(x) < x - 1", {"x": "real"}, "x < 5")
    answers = [soundness.oracle(case, {"x": x}) for x in ("2", "1", "0", "7")]
    assert answers == ["true", "false", "undefined", "outside"]


def test_the_oracle_does_not_take_rounding_for_a_tie(soundness):
    case = soundness.Case("cos(x^2) > 1 - x^2/2*x^2", {"x": "real"})
    assert soundness.oracle(case, {"x": "1/3"}) == "true"
    assert soundness.oracle(case, {"x": "1/1000000000000"}) == "unclear"


def test_every_tool_is_scored(tmp_path, capsys):
    claims = tmp_path / "claims.jsonl"
    claims.write_text('{"claim": "sqrt(x) < x + 1/8", "where": ["x: real >= 0"], "truth": false}\n')
    tools = ["lzproofs", "z3", "cvc5"]
    main = runpy.run_path(str(BENCHMARKS / "conjectures.py"))["main"]
    assert main([str(claims), "--seconds", "60", "--tools", *tools]) == 0
    rows = [line.split()[:4] for line in capsys.readouterr().out.splitlines()[2:]]
    assert rows == [[tool, "1", "0", "0"] for tool in tools]
