"""Typed terms, shown back in the users' notation."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from lzproofs.verify import Formula
from lzproofs.verify.formula.restatement import restated
from lzproofs.verify.language import parse
from lzproofs.verify.language.typed.raising import as_written
from lzproofs.verify.language.typed.showing import typed_text
from lzproofs.verify.latex import for_pdflatex, to_latex

WHERE = (
    "n, k: int >= 1; c: real; x, y: vector(n); A: pd(n); M: mdp(n, 2); u: policy(n, 2); "
    "v(t): vector(n) in [0, 1]; f: function"
)
CLAIMS = [
    "A[k, 1] + (A*x)[k] <= norm(-x/c, oo) + norm(x - y, 1)",
    "wnorm(x, inv(A + sum(outer(v(t), v(t)), t, 1, k))) <= max(sum(v(t), t, 1, k))",
    "psd(c*A) implies not greedy(u, backup(M, c, x))",
    "dot(transition(M, k, 1), bellman(M, u, c, x)) >= reward(M, k, 2)",
    "minimum(x[i], i, 1, n) <= vec(vec(x[i]*y[j], j, n), i, n)[1, 1]",
    "inf(f(s) for s: real, s > 0) <= integral(f(s), s, 0, oo)",
    "norm(x) <= s for some s: real, s > 0",
    "norm(x) <~ c",
]


@pytest.mark.parametrize("claim", CLAIMS)
def test_a_lowered_claim_is_shown_as_it_was_typed(claim):
    statement = parse(claim, WHERE)
    assert typed_text(as_written(statement.claim)) == typed_text(statement.written) == claim


def test_the_reading_gives_each_name_its_type():
    reading = restated(parse("dot(x, q) <= c for some q: distribution(n)", WHERE))
    assert reading == {
        "claim": "dot(x, q) <= c for some q: distribution(n)",
        "variables": "n, k: int; c: real; x, y, v(·): vector(n); A: pd(n); M: mdp(n, 2); "
        "u: policy(n, 2); f: function",
        "hypotheses": "n >= 1; k >= 1; v(t) >= 0 for t: int; v(t) <= 1 for t: int",
    }


def test_latex_has_the_usual_symbols():
    written = parse("wnorm(x, inv(A))^2 <= (transpose(A)*y)[k]", WHERE).written
    assert to_latex(written) == (
        r"{\left\|x\right\|_{{A}^{-1}}}^{2} \le {\left({A}^{\top} \, y\right)}_{k}"
    )


def test_a_displayed_formula_has_its_events_and_definitions():
    where = ["Y(i): random", "independent(Y)", "X := 1 if Y(1) > 0 else 0"]
    shown = Formula("E[X | X > 0] == 1", where).displayed
    assert shown["statement"] == r"\mathbb{E}\left[X \mid X > 0\right] = 1"
    assert shown["hypotheses"][-2:] == [
        r"Y \text{ independent}",
        r"X := \mathbf{1}\left[Y\left(1\right) > 0\right]",
    ]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_latex_of_the_practice_claims_compiles(tmp_path):
    lines = (Path(__file__).parents[2] / "cases" / "wider.jsonl").read_text().splitlines()
    cases = [each for each in map(json.loads, lines) if not each["id"].endswith("f")]
    cases = [x for x in cases if not any("random" in y or " ~ " in y for y in x["where"])]
    statements = [parse(x["claim"], x["where"]) for x in cases] + [parse(x, WHERE) for x in CLAIMS]
    nodes = [y for x in statements for y in (x.written, *x.written_hypotheses, as_written(x.claim))]
    body = "\n\n".join(f"${for_pdflatex(to_latex(each))}$" for each in dict.fromkeys(nodes))
    start = r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}"
    (tmp_path / "all.tex").write_text(f"{start}\n{body}\n\\end{{document}}")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "all.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    assert run.returncode == 0, run.stdout[-1000:]
