import json
import math
import re
import shutil
import threading
from contextlib import nullcontext
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote

import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

import lzproofs
from lzproofs import InputError
from lzproofs.report import claim_graphs, figures, folder, line_breaks, pages
from lzproofs.studies.report_data import PARTS, parts, plan
from lzproofs.studies.report_data.forecasts import first_fall
from lzproofs.verify import Claim, Exhaustive, Flaw, at_most, grid
from lzproofs.verify.files.finding import catalogue, load_claims

HOSTILE = '=<img src=x onerror="alert(1)">$\\N&amp;|_'
CLAIMS = [
    {"id": HOSTILE, "claim": "log(1 + x) < x", "where": ["x: real > -1"], "note": HOSTILE},
    {"id": "<b>", "claim": "x^2 >= 0", "where": ["x: real"], "depends": [HOSTILE]},
]


@pytest.fixture(scope="module")
def claim_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("claims") / "paper.jsonl"
    path.write_text("\n".join(map(json.dumps, CLAIMS)))
    return path


@pytest.fixture(scope="module")
def small_scale():
    with pytest.MonkeyPatch.context() as patch:
        lengths = (10**3, 3 * 10**3, 10**4, 3 * 10**4, 10**5)
        reach = plan.Reach((5, 12), (12,), (1, 4))
        patch.setattr(plan, "QUICK", plan.Scale(lengths, 2, 2000, 2, 2000, 200, reach))
        patch.setattr(parts, "NAMES", ("lz-q", "uniform"))
        yield


@pytest.fixture(scope="module")
def report(tmp_path_factory, claim_file, small_scale):
    world = lzproofs.load_environment("delayed")
    world.name, world.actions = HOSTILE, [HOSTILE, "<b>"]
    return lzproofs.write_report(world, claim_file, out=tmp_path_factory.mktemp("report"))


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


def test_each_figure_comes_with_its_data_and_a_pdf(report):
    page = report.path.read_text()
    for name in figures.FIGURES:
        assert (report.path.parent / "figures" / f"{name}.pdf").read_bytes().startswith(b"%PDF")
        assert len(pd.read_csv(report.path.parent / "figures" / f"{name}.csv")) > 0
        assert f"--figure {name}" in page


def test_a_variant_is_set_beside_algorithm_1(tmp_path, claim_file, small_scale):
    agent = Path(__file__).parents[2] / "examples" / "suffix_restart.py"
    page = lzproofs.write_report("rps", claim_file, agents=agent, out=tmp_path).path.read_text()
    table = pd.read_csv(tmp_path / "figures" / "u-per-log.csv").query("group == 'Variant'")
    [_, U] = table.query("T == 10000 and seed == 0")["U"]
    assert math.isclose(U, lzproofs.run("rps", agent, steps=10**4)[0].last.U)
    twice = [run.last.f[2] for run in lzproofs.run("rps", agent, steps=2000, seeds=2)]
    assert f">{sum(twice) / 2:g}<" in page
    assert "always hold for lz-q: phrase-count" in page


def test_the_plotted_data_is_that_of_real_runs(report):
    table = pd.read_csv(report.path.parent / "figures" / "u-per-phrase.csv")
    [row] = table.query("T == 10000 and seed == 1").to_dict("records")
    assert row["U"] == pytest.approx(lzproofs.run("delayed", steps=10**4, seed=1)[0].last.U)
    assert row["series"] == f"'{HOSTILE}"  # never a formula


def test_forecasts_are_set_apart_from_runs_and_beside_the_bounds(report):
    table = pd.read_csv(report.path.parent / "figures" / "u-rate.csv").set_index("series")
    far = table.query("T == 1e12")["U"]
    assert far["forecast"] == pytest.approx(lzproofs.forecast("delayed", steps=1e12).U, rel=0.01)
    assert far["forecast"] < far["mean"] and far["adversary"] < far["always"]
    assert table.loc["Algorithm 1", "T"].max() == 1e5


def test_the_best_horizon_and_the_share_of_the_gap(report):
    data = json.loads((report.path.parent / "data" / "forecasts.json").read_text())
    [tuned], [learning] = data["best_horizons"], data["learning"]
    assert tuned["regret"] <= tuned["default_regret"]
    assert min(tuned["best"], *tuned["as_good"], 4) > 1  # H = 1 never waits for the reward
    assert learning["gap"] == pytest.approx(3 / 4 - 1 / 2)
    assert learning["closed"] == pytest.approx(1 - data["rows"][-1]["regret"] / 1e12 * 4)
    assert "| not by 10¹² | not by 10¹² |" in (report.path.parent / pages.SUMMARY).read_text()
    powers = [5, 10, 100]
    falls = [first_fall(powers, [2 / power for power in powers], to) for to in (0.5, 0.1, 0.01)]
    assert falls == [5, pytest.approx(20), None]


def test_the_page_works_offline_on_a_phone_and_keeps_text_as_text(report, browser):
    page = browser.new_page(viewport={"width": 360, "height": 700})
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.path.as_uri())
    assert all(url.startswith((report.path.parent.as_uri(), "data:")) for url in requests)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.locator("script, [onerror]").count() == 0
    assert HOSTILE in page.inner_text("#errata")
    assert HOSTILE in "".join(page.locator("#claim-graph svg text").all_text_contents())
    assert page.locator("#errata math").count() > 0
    targets = page.evaluate(
        """[...document.querySelectorAll('a')]
        .map(link => link.getAttribute('href') ?? link.getAttribute('xlink:href'))"""
    )
    for target in targets:
        if target.startswith("#"):
            assert page.evaluate("id => !!document.getElementById(id)", target[1:]), target
        else:
            assert (report.path.parent / unquote(target)).is_file()
    assert page.pdf().startswith(b"%PDF")


def test_the_summary_keeps_text_as_text(report):
    summary = (report.path.parent / pages.SUMMARY).read_text()
    assert "2 claims: 1 proved, 1 refuted" in summary
    assert "<b>" not in summary


def test_claim_files_alone_give_a_report(cli, claim_file, tmp_path):
    assert cli("report", claim_file, "--out", tmp_path).status == 1  # a claim is refuted
    page = (tmp_path / pages.PAGE).read_text()
    assert "x = 0" in page
    assert "Read as <code>" in page and "(read as " in (tmp_path / pages.SUMMARY).read_text()
    assert "The growth of U" not in page


def test_each_formula_links_to_a_certificate_that_replays(tmp_path):
    claims, out = tmp_path / "claims.jsonl", tmp_path / "out"
    rows = [
        {"id": "50% a/b", "claim": "log(x) < x", "where": ["x: real > 0"]},
        {"id": "false", "claim": "x^2 > 0", "where": ["x: real"]},
    ]
    claims.write_text("\n".join(map(json.dumps, rows)))
    page = lzproofs.write_report(claims, out=out).path.read_text(encoding="utf-8")
    links = [out / unquote(each) for each in re.findall(r'href="(certificates/[^"]*)"', page)]
    found = lzproofs.recheck(*links)
    assert [(each.id, each.valid) for each in found] == [("50% a/b", True), ("false", True)]
    assert found[0].axioms and ", ".join(found[0].axioms) in page
    assert '"terms"' not in (out / "data" / "claims.json").read_text(encoding="utf-8")

    claims.write_text(json.dumps(rows[0]))
    (mine := out / "certificates" / "mine.json").write_text("{}")
    lzproofs.write_report(claims, out=out)
    assert set((out / "certificates").iterdir()) == {links[0], mine}


def test_errata_are_grouped_by_flaw_and_a_verdict_comes_with_its_range(tmp_path):
    def stated(id, flaw, holds):
        def check():
            return Exhaustive(lambda n: at_most(n, 3 * holds), grid(n=range(3)), range="n < 3")

        return Claim(id, check, flaw=flaw)

    claims = [stated(f"false-{flaw}", flaw, False) for flaw in (*Flaw, None)]
    claims += [stated("corrected", "slip", True), stated("plain", None, True)]
    lzproofs.write_report(*claims, out=tmp_path)
    errata, every = (tmp_path / pages.SUMMARY).read_text().split("## Every claim")
    groups = {
        part.splitlines()[0]: re.findall(r"^\| (false-\S+|corrected|plain) ", part, re.MULTILINE)
        for part in errata.split("### ")[1:]
    }
    assert groups == {
        "Real errors": ["false-error"],
        "Slips": ["false-slip"],
        "Possibly right in the original": ["false-one-symbol"],
        "Not errata": ["false-tacit"],
        "False or ill-posed": ["false-None"],
        "Read with a correction": ["corrected"],
    }
    assert r"[plain](index.html#claim-plain) | verified |  | n \< 3 |" in every
    assert "transcription" not in errata  # these claims are not ours


@pytest.mark.parametrize("inherited", ["supported", "refuted"])
def test_the_headline_has_its_hypotheses_and_rate_or_is_withheld(tmp_path, inherited):
    held = {"verdict": "supported", "inherited_repaired": inherited, "as_expected": True}
    entry = held | {"neighbours": {}, "ranges": [], "findings": "", "proof": ""}
    ids = ("u-per-phrase", "light-pairs", "u-rate", "regret-rate", "regret-tight.upper")
    ids += ("regret-tight.lower",)
    data = {
        "about": {"version": "0", "command": "lzproofs report", "own_claims": False},
        "claims": {"claims": [entry | {"id": id} for id in ids], "summary": ""},
    }
    pages.write_pages(data, [], tmp_path)
    needed = ["told T", "S ≥ ¼", "finite order", "weakly communicating", "S ≥ sp + ρ/2", "are ours"]
    for name in (pages.PAGE, pages.SUMMARY):
        text = (tmp_path / name).read_text()
        assert "machine transcriptions" in text
        tight = ["H ≥ H₀", "Ω(T·log log T/log T)", "a bad action", "no machine has checked them"]
        for words in (*needed, *tight, "O(T·√(log log T/log T))"):
            assert (words in text) == (inherited == "supported")


def test_one_figure_can_be_remade(cli, tmp_path):
    assert cli("report", "rps", "--out", tmp_path, "--figure", "parsing-tree").status == 0
    assert {file.stem for file in (tmp_path / "figures").iterdir()} == {"parsing-tree"}


@pytest.mark.parametrize("interrupted", [False, True])
def test_the_catalogue_is_checked_during_the_runs(tmp_path, monkeypatch, interrupted):
    running, finished = threading.Event(), []

    def claims(plan, store, progress):
        while interrupted or not running.is_set():
            progress(0, 1)
        finished.append(True)
        return {"claims": [found("a", "proved")], "summary": "checked", "status": 0}

    def tree(*arguments):
        running.set()
        if interrupted:
            raise KeyboardInterrupt
        return parts.tree(*arguments)

    monkeypatch.setattr(plan.Plan, "parts", ["claims", "tree"])
    monkeypatch.setitem(PARTS, "claims", claims)
    monkeypatch.setitem(PARTS, "tree", tree)
    with pytest.raises(KeyboardInterrupt) if interrupted else nullcontext():
        assert lzproofs.write_report("rps", out=tmp_path).summary == "checked"
    assert bool(finished) == (tmp_path / pages.PAGE).exists() == (not interrupted)


def test_a_failure_leaves_the_earlier_report_whole(claim_file, tmp_path, monkeypatch):
    def contents():
        return {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}

    def interrupt(*_):
        raise KeyboardInterrupt

    lzproofs.write_report(claim_file, out=tmp_path)
    before = contents()
    monkeypatch.setitem(PARTS, "growth", interrupt)
    with pytest.raises(KeyboardInterrupt):
        lzproofs.write_report(
            replace(catalogue()[0], checks=list, neighbours={}), "rps", out=tmp_path
        )
    assert contents() == before


@pytest.mark.parametrize("name", ["README.md", "figures/regret.pdf", "data/growth.json"])
@pytest.mark.parametrize("after_a_report", [False, True])
def test_a_file_of_the_users_is_never_replaced(claim_file, tmp_path, name, after_a_report):
    if after_a_report:
        lzproofs.write_report(claim_file, out=tmp_path)
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(mine := '{"rows": "mine"}')
    with pytest.raises(InputError, match=f"{name} is not a report of ours"):
        lzproofs.write_report(claim_file, "rps", out=tmp_path)
    assert (tmp_path / name).read_text() == mine


def test_the_input_is_never_replaced(cli, tmp_path):
    (path := tmp_path / "data" / "claims.json").parent.mkdir()
    path.write_text(text := json.dumps({"claims": CLAIMS}))
    assert cli("report", path, "--out", tmp_path).status == 2
    assert path.read_text() == text


def test_a_report_can_be_written_again_in_the_folder_that_it_checks(claim_file, tmp_path):
    shutil.copy(claim_file, tmp_path)
    (tmp_path / ".writing-ab12cd34" / "data").mkdir(parents=True)
    for _ in range(2):
        assert lzproofs.write_report(tmp_path, out=tmp_path).summary.startswith("2 claims")
    assert len(load_claims(tmp_path)) == 2
    assert [path.name for path in tmp_path.rglob(".*")] == [folder.RECEIPTS]


def test_nothing_half_written_is_in_the_folder_while_it_draws(claim_file, tmp_path, monkeypatch):
    seen = []
    monkeypatch.setattr(pages, "write_pages", lambda *_: seen.append(list(tmp_path.iterdir())))
    lzproofs.write_report(claim_file, out=tmp_path)
    assert seen == [[]]


def test_a_report_with_no_receipts_is_replaceable_but_for_the_users_figure(tmp_path):
    ours = Path(__file__).parents[2] / "reports"
    newer = shutil.ignore_patterns(".*", "latest", "certificates")  # than version 0.1.0
    out = shutil.copytree(ours, tmp_path / "old", ignore=newer)
    folder.require_replaceable(out, [str(file.relative_to(out)) for file in out.rglob("*.*")])
    (out / "figures" / "regret.pdf").write_bytes(b"%PDF Matplotlib /CreationDate")
    with pytest.raises(InputError, match=r"regret\.pdf"):
        lzproofs.write_report("rps", out=out, figure="regret")


def test_every_statement_of_the_catalogue_typesets():
    for claim in catalogue():
        for latex in (claim.statement, *claim.hypotheses):
            for each in (latex, *line_breaks.pieces(latex)):
                assert pages.typeset(each).startswith("<math"), (claim.id, each)


def test_a_long_formula_breaks_at_its_joints_and_loses_nothing():
    term = r"\frac{a + b}{c} \, f\left(x - 1\right)"
    latex = rf"\Pr\left[{term} + {term} + {term} \le -y\right] \ge 1 - \delta"
    plain = term.replace(r"\left", "").replace(r"\right", "")
    assert [each.removeprefix("{}").strip() for each in line_breaks.pieces(latex)] == [
        rf"\Pr\biggl[{plain}",
        f"+ {plain}",
        f"+ {plain}",
        r"\le -y\biggr]",
        r"\ge 1 - \delta",
    ]


def test_the_outline_names_claims_of_the_catalogue():
    claims, outline = {claim.id: claim for claim in catalogue()}, parts.outline()
    assert len(outline["core_lemmas"]) == 4
    assert not any(claims[id].repairs for ids in outline["core_lemmas"].values() for id in ids)
    assert all(claims[id].depends for id in outline["main_results"])


def found(id, verdict, **more):
    blank = {"neighbours": {}, "ranges": [], "findings": "", "proof": "", "certificates": []}
    return blank | {"id": id, "verdict": verdict, "as_expected": True} | more


def written(folder, entries, **more):
    about = {"version": "0", "command": "lzproofs report", "own_claims": True}
    data = {"about": about, "claims": {"claims": entries, "summary": ""} | more}
    pages.write_pages(data, ["claim-graph"], folder)
    return folder / pages.PAGE


@pytest.mark.parametrize(
    ("verdict", "reach"),
    [
        ("proved", "Proved for all sizes."),
        ("verified", "Not proved, but checked exactly on: n ≤ 6."),
        ("supported", "Not proved, and only searched on: n ≤ 6."),
        ("refuted", "Not proved."),
    ],
)
def test_the_opening_table_follows_the_verdicts(tmp_path, verdict, reach):
    entries = [found("a", "refuted"), found("b", verdict, replaces="a", ranges=["n ≤ 6"])]
    page = written(tmp_path, entries, core_lemmas={"Lemma 9": ["a"]}).read_text()
    opening = (tmp_path / pages.SUMMARY).read_text().split("## Findings")[0]
    [row] = [line.split("|") for line in opening.splitlines() if "Lemma 9" in line]
    assert "**refuted**" in row[2] and f"**{verdict}**" in row[3] and row[4].strip() == reach
    assert page.index(reach) < page.index('id="findings"')


def test_each_result_has_a_small_graph_whose_labels_fit(tmp_path, browser):
    ids = [f"W{number}-" + "MW" * number for number in range(30)]
    edges = [*pairwise(ids), (ids[0], ids[2])]
    entries = [found(id, "proved") for id in ids]
    results = [ids[3], ids[-1]]
    page = browser.new_page(viewport={"width": 360, "height": 700})
    page.goto(
        written(tmp_path, entries, printed=edges, repaired=edges, main_results=results).as_uri()
    )
    graphs = page.locator("#claim-graph svg").all()
    assert [each.locator(".node").count() for each in graphs] == [4, claim_graphs.MAX_BOXES]
    assert graphs[0].locator(".edge").count() == 3  # the shortcut is implied
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate(
        """[...document.querySelectorAll('.node text')].every(text =>
        text.getBBox().width < text.parentNode.querySelector('path').getBBox().width)"""
    )


def test_a_whole_environment_is_behind_a_fold(tmp_path):
    values = {"t": "2", "environment": {"order": 1, "reward": [[7, 0]]}, "options": ["--seed", "1"]}
    page = written(tmp_path, [found("a", "refuted", counterexample=values)]).read_text()
    shown, folded = page.split("<details>")[:2]
    assert "t = 2" in shown and "[[7, 0]]" not in shown
    assert "[[7, 0]]" in folded and "--seed 1" in folded
