import json
import shutil
from pathlib import Path

import pytest

import lzproofs

ROOT = Path(__file__).parents[3]


@pytest.fixture
def example(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples" / "paper", tmp_path / "paper"))


def test_the_planted_slip_is_found_as_the_tutorial_says(example, cli):
    result = cli("check", "paper.tex", "--certificates", "kept")
    assert result.status == 1
    assert "6 claims: 5 proved, 1 refuted" in result.out
    ending = "\n".join(result.out.splitlines()[-2:])
    assert ending.startswith(
        "appendix.tex:8, the second ≤ fails at a = b = t = 1, and holds with a"
    )
    assert ending in (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")

    appendix = Path("appendix.tex")
    appendix.write_text(appendix.read_text().replace("{a^2 + b^2}", "{2(a^2 + b^2)}"))
    mended = cli("check", "paper.tex", "--certificates", "kept", "--json")
    assert mended.status == 0
    assert [each["id"] for each in mended.json["claims"] if "reused" not in each] == ["eq:square.2"]


def test_a_draft_edits_nothing_and_its_mark_works(example):
    text = Path("paper.tex").read_text()
    [draft] = lzproofs.draft("paper.tex")
    assert Path("paper.tex").read_text() == text
    lines = text.splitlines()
    lines.insert(draft.line - 1, draft.mark)
    Path("paper.tex").write_text("\n".join(lines))
    assert lzproofs.check(lzproofs.verify.load_claims("paper.tex")[4]).status == 0


def test_a_draft_reads_the_prose_or_names_the_obstacle(paper, cli):
    text = r"""Let $x \in \mathbb{R}^d$ and $0 < \alpha \le 2$. \[ \alpha \|x\|_2 \le 2\|x\|_1 \]
    \[ a \approx b \] \[ \oint f = 0 \]"""
    result = cli("check", paper(text), "--draft", "--json")
    first, second, third = result.json["displays"]
    assert (result.status, "verdict" in result.out) == (0, False)
    assert first["mark"] == "% lzproofs: d: int >= 1; alpha: real in (0, 2]; x: vector(d)"
    assert "≈" in second["obstacle"]
    assert r"\oint" in third["obstacle"]


def test_the_report_shows_each_step_and_what_was_left_out(paper, cli):
    text = r"""\title{On <script>}\begin{lemma}\label{<b>}
    % lzproofs: x: real
    \begin{align} x &\le x + 1 \\ &\le x \end{align}\end{lemma} \[ y = 2 \]"""
    result = cli("report", paper(text).name, "--out", "out")
    assert result.status == 1
    assert "paper.tex:3, the second ≤ fails at x = 0" in result.out
    page = Path("out/index.html").read_text(encoding="utf-8")
    assert "1 of the paper’s 2 displays is marked, with 2 steps: 1 proved, 1 failing" in page
    assert (page.count("<math"), "<script>" in page, "<b>" in page) == (4, False, False)
    cli("report", "paper.tex", "--out", "out")
    saved = json.loads(Path("out/data/claims.json").read_text(encoding="utf-8"))
    assert [each.get("reused") for each in saved["claims"]] == [True, True]
