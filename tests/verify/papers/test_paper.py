import subprocess
import sys

import pytest

import lzproofs
from lzproofs.machine import cpu_time
from lzproofs.verify import Budget
from lzproofs.verify.papers.paper import Paper


def claims(path):
    return {claim.id: claim for claim in Paper(path).claims}


def lines(claim):
    """The where lines of the first attempt, and of the whole."""
    attempts = claim.checks()
    return [set(each.where) for each in (attempts.narrow, attempts.whole)]


def test_ids(paper):
    text = r"""% lzproofs all: x: real
\begin{lemma}
% lzproofs:
\[ x \le x \le x \]
% lzproofs:
\[ x = x \] \label{lem:a}
%lzproofs:
\begin{align} x &< x + 1 \nonumber \\ &< x + 2 \label{eq:b} \\ 2x &= x + x \label{eq:c} \end{align}
\end{lemma}
\[ 0 = 1 \]
\section{More}\label{sec}
\begin{equation} % lzproofs
x \ge x \end{equation}"""
    found = {id: claim.to_json()["line"] for id, claim in claims(paper(text)).items()}
    assert found == {
        "lem:a.1": 4,
        "lem:a.2": 4,
        "paper.tex:6": 6,
        "eq:b.1": 8,
        "eq:b.2": 8,
        "eq:c": 8,
        "paper.tex:12": 13,
    }


SHARED = r"""
% lzproofs all: x, y: real > 0; n: int >= 1; k: int in [1, n - 1]; x <= 1/2
% lzproofs all: X: random; v: vector(n); norm(v) <= y; c := 1/(x - 1); n -> oo
"""


@pytest.mark.parametrize(
    ("own", "formula", "expected"),
    [
        ("", "n >= 1", {"n: int >= 1"}),
        ("", "x < 1", {"x: real > 0", "x <= 1/2"}),
        ("x < 1/4", "x < 1", {"x: real > 0", "x <= 1/2", "x < 1/4"}),
        ("x: real > 1", "x > 0", {"x: real > 1"}),
        ("x := 3", "x > 0", {"x := 3"}),
        ("V_max: real", r"V_{max} \le 1", {"V_max: real"}),
        ("X: real", "X = X", {"X: real"}),
        ("", "c < 0", {"x: real > 0", "x <= 1/2", "c := 1/(x - 1)"}),
        ("", "n = O(n)", {"n: int >= 1", "n -> oo"}),
        ("", r"n > 1 \quad \forall n \ge 2", {"n: int >= 1", "n >= 2"}),
    ],
)
def test_a_link_gets_only_the_lines_that_speak_of_it(paper, own, formula, expected):
    [claim] = claims(paper(f"{SHARED}% lzproofs: {own}\n\\[ {formula} \\]")).values()
    assert lines(claim) == [expected, expected]


def test_a_later_line_replaces_an_earlier_one_from_there_on(paper):
    block = "% lzproofs all: {}\n% lzproofs:\n\\[ f(1) < x \\]\n"
    text = block.format("x: real > 2; f(a) = a") + block.format("x: int; f(b) = 2*b")
    found = [lines(each)[1] for each in claims(paper(text)).values()]
    assert found == [{"x: real > 2", "f(a) = a"}, {"x: int", "f(b) = 2*b"}]


def test_a_counterexample_must_meet_the_hypotheses_on_other_names(paper):
    text = "% lzproofs all: T: int; K: int >= 2; T >= 2*K\n"
    text += "% lzproofs:\n\\[ 3 < T \\]\n% lzproofs:\n\\[ 4 < T \\]"
    holds, fails = lzproofs.check(paper(text)).values()
    assert holds.verdict == "proved"
    assert (fails.verdict, fails.counterexample) == ("refuted", {"T": "4", "K": "2"})


CITING = r"""\newtheorem{thm}{Theorem}
% lzproofs all: x: real
\begin{lemma}\label{a}
% lzproofs:
\[ x \le x \] as \cref{d} will need. \end{lemma}
\begin{proof} It is used in \autoref{d}.
% lzproofs:
\begin{equation}\label{step} x < x \end{equation} \end{proof}
\begin{lemma}\label{b} No mark. \end{lemma}
\begin{thm}\label{d}
% lzproofs:
\[ x = x \] \end{thm}
\begin{thm}\label{free} No mark. \end{thm}
\begin{proof}[Proof of Lemma~\ref{b}] By \Cref{elsewhere,a}. \end{proof}
\section{Proof of Theorem \ref{d}} By \ref{b}.
\section{Remarks} See \ref{free}."""


def test_references_in_proofs_give_the_graph(paper, cli):
    path = paper(CITING)
    found = claims(path)
    assert {id: each.depends for id, each in found.items()} == {
        "a": ("step",),
        "step": (),
        "d": ("a",),
    }
    assert [each.split(" (")[0] for each in found["step"].results] == [
        "Lemma a",
        "Lemma b",
        "Theorem d",
    ]
    assert cli("check", path, "--rests-on", "step", "--json").json["resting_on_it"] == ["a", "d"]


LEMMA = r"""\begin{lemma}\label{lem}
% lzproofs: u: real > -1
\[ \log(1 + u) \le u \] \end{lemma}
% lzproofs: x, y: real > 0
\begin{align}\label{eq} \log(1 + x + y) &\le x + 2y && \text{by Lemma \ref{lem}} \end{align}"""


def test_a_link_may_use_the_lemma_that_it_cites(paper):
    claim = claims(paper(LEMMA))["eq"]
    assert claim.depends == ("lem",)
    assert claim.checks().citing.where[-1] == "use: lem with u = x + y"
    result = claim.checks().citing.outcome(Budget(cpu_time() + 30))
    assert result.verdict == "proved"


def test_a_shared_hint_cannot_make_a_lemma_use_itself(paper):
    found = claims(paper("% lzproofs all: use: lem\n" + LEMMA))
    assert [each.depends for each in found.values()] == [(), ("lem",)]


def test_a_cited_lemma_is_never_assumed(paper):
    text = r"""\begin{lemma}\label{false}
% lzproofs: x: real
\[ x < 1 \] \end{lemma} \begin{lemma}\label{true}
% lzproofs: x: real > 2
\[ x > 1 \] \end{lemma}
% lzproofs: x: real; use: false
\begin{equation}\label{a} x < 2 \end{equation}
% lzproofs: x: real; use: true
\begin{equation}\label{b} x > 0 \end{equation}"""
    findings = lzproofs.check(paper(text))
    assert [findings[id].verdict for id in ("true", "a", "b")] == ["proved", "refuted", "refuted"]


def test_what_cannot_be_read_is_reported_and_stops_nothing(paper, cli):
    text = "% lzproofs:\n\\[ z > 0 \\]\n\\input{absent}\n% lzproofs:\n\\[ 1 < 2 \\]\n"
    paper(text + "% lzproofs al: x: real\n% lzproofs:")
    result = cli("check", "paper.tex", "--json")
    assert result.status == 2
    assert [each["line"] for each in result.json["claims"] if each["verdict"] == "proved"] == [5]
    assert [line.split(",")[0] for line in result.err.splitlines()] == [
        f"error: paper.tex:{line}" for line in (2, 3, 6, 7)
    ]


def test_a_paper_with_no_mark_is_bad_input(paper, cli):
    result = cli("check", paper(r"\[ 1 < 2 \]"))
    assert result.status == 2
    assert "--draft" in result.err


def test_an_unchanged_step_is_only_replayed(paper):
    text = "% lzproofs: x: real\n\\[\\label{e} 2x \\le x^2 + 1 \\le x^2 + 2 \\]"
    lzproofs.check(paper(text), certificates="kept")
    findings = lzproofs.check(paper("\n" + text.replace("+ 2", "+ 3")), certificates="kept")
    assert [each.reused for each in findings.values()] == [True, False]
    assert [each.valid for each in lzproofs.recheck("kept")] == [True, True]


def test_pytest_collects_marked_papers(paper):
    whole = "\\begin{document}\n%s\n\\end{document}"
    others = {"unmarked.tex": whole % r"\[ 1 < 0 \]", "part.tex": "% lzproofs:\n\\[ 0 < 2 < 1 \\]"}
    paper(whole % r"\input{part}", others)
    run = subprocess.run([sys.executable, "-m", "pytest", "-q"], capture_output=True, text=True)
    assert "1 failed, 1 passed" in run.stdout
    assert "part.tex:2, the second < fails" in run.stdout


@pytest.mark.parametrize(
    ("own", "formula", "verdict"),
    [
        ("", r"\gamma^2 < \gamma", "proved"),
        ("", r"\gamma^2 < \gamma/2", "refuted"),
        (r"\gamma \in (1, 2)", r"\gamma^2 > \gamma", "proved"),
        (r"\gamma > 1/2", r"\gamma^2 > \gamma/2", "proved"),
        ("a: real", "a^2b > 0", "proved"),
        ("a: real < 0", r"\eps ab < 0", "proved"),
        ("", r"\|x\|_2 \ge \hat\mu - 1", "proved"),
        ("", r"R := 2t \le t^2, \quad t = 2, 3, \dots", "proved"),
        (r"\nabla f(u) = 2u", r"\nabla f(x) = x + x", "proved"),
        ("z: real", r"z > 1 \implies z^2 > z", "proved"),
        ("z: real", r"z^2 > 1 \iff z > 1", "refuted"),
        ("", r"\sqrt{i} \le \sqrt{n} \quad \forall i \in [n]", "proved"),
    ],
)
def test_where_lines_in_latex(paper, own, formula, verdict):
    shared = r"\gamma \in (0, 1), \eps > 0; $a, b \ge 1$; x \in \R^d; 0 \le \hat{\mu} \le 1; n: int"
    text = r"\def\R{\mathbb{R}}\def\eps{\varepsilon}" + f"\n% lzproofs all: {shared}\n"
    [result] = lzproofs.check(paper(f"{text}% lzproofs: {own}\n\\[ {formula} \\]")).values()
    assert result.verdict == verdict, result
