"""LaTeX wherever a claim is taken: its verdicts, its certificates and its files."""

import json
from pathlib import Path

import pytest

import lzproofs
from lzproofs.errors import InputError
from lzproofs.studies.run_conjectures.reading import read

LINES = (Path(__file__).parents[2] / "cases" / "latex.jsonl").read_text().splitlines()


@pytest.mark.parametrize("case", [*map(json.loads, LINES)], ids=lambda case: case["id"])
def test_each_formula_gets_its_verdict(case):
    if case["truth"] == "refuse":
        with pytest.raises(InputError, match=r"ambiguous: this may be .* or "):
            lzproofs.conjecture(case["claim"], case["where"])
        return
    result = lzproofs.conjecture(case["claim"], case["where"])
    assert result.verdict == ("proved" if case["truth"] else "refuted")
    assert "\\" not in result.reading["claim"]


def test_a_certificate_stores_the_translation(tmp_path):
    lzproofs.conjecture(r"\sqrt{ab} \le \tfrac12(a+b)", [r"a, b \ge 0"], certificates=tmp_path)
    stored = json.loads((tmp_path / "conjecture.json").read_text())
    assert stored["claim"] == "sqrt(a*b) <= 1/2*(a + b)"
    assert stored["where"] == ["a: real", "b: real", "a >= 0 and b >= 0"]


def test_a_claim_file_takes_latex_in_single_quotes(tmp_path):
    (path := tmp_path / "claims.toml").write_text(
        r"""
        claim = '2ab \le a^2 + b^2'
        where = ['a, b \in \mathbb{R}']
        neighbours = ['3ab \le a^2 + b^2']
        """
    )
    assert [each.verdict for each in lzproofs.check(path).values()] == ["proved"]


@pytest.mark.parametrize(
    ("name", "text", "advice"),
    [
        ("a.toml", r'claim = "\frac12 < 1"', r"\\frac was taken for an escape.*single quotes"),
        ("b.toml", r'claim = "\sqrt2 < 2"', "Unescaped.*single quotes"),
        ("c.toml", r'claim = "1 \ne 2"', r"\\ne was taken.*single quotes"),
        ("d.jsonl", r'{"claim": "2 \times 2 > 1"}', r"\\times was taken.*JSON"),
        ("e.jsonl", r'{"claim": "\sqrt2 < 2"}', "double each backslash"),
    ],
)
def test_latex_in_double_quotes_gets_advice(tmp_path, name, text, advice):
    (path := tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=advice):
        lzproofs.check(path)


@pytest.mark.parametrize("claim", ["\beta > 0", "\alpha > 0", "\rho > 0", "\tau > 0"])
def test_a_python_string_that_is_not_raw_gets_advice(claim):
    with pytest.raises(InputError, match="raw string"):
        lzproofs.conjecture(claim, ["eta, h, o, a, u: real > 0"])


def test_a_conjecture_on_runs_takes_latex():
    latex = read(r"\mathbb{E}[U] \le \frac{HT}{\log_2 T}", [r"\varepsilon \ge \tfrac14", "T >= 2"])
    plain = read("mean(U) <= H*T/log2(T)", ["T >= 2", "floor >= 1/4"])
    assert latex.statement == plain.statement
