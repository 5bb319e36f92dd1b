import json
from pathlib import Path

import pytest

from lzproofs.errors import InputError
from lzproofs.verify import check, load_claims

pytestmark = pytest.mark.filterwarnings("ignore::lzproofs.errors.InputNote")

FAULTS = Path(__file__).parents[2] / "cases" / "faults"
LINE = '{"id": "é", "claim": "x <= 2", "where": ["x: real", "x <= 1"]}'
TABLE = 'id = "é"\nclaim = "x <= 2"\nwhere = ["x: real", "x <= 1"]\n'
PYTHON = """
from lzproofs.verify import Exhaustive, claim, exactly
{imports}
for name in {ids}:
    @claim(name)
    def reused_name():
        return Exhaustive(lambda: exactly({truth}), [{{}}], range="one case")
"""


def saved(folder, name, text):
    path = folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode())
    return path


def python(ids, truth="True", imports=""):
    return PYTHON.format(ids=ids, truth=truth, imports=imports)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", LINE),
        ("a.JSONL", f"\ufeff# My lemmas\r\n\r\n  {LINE}  \r\n\r\n"),
        ("a.jsonl", LINE.replace("claim", "Claim").replace("where", " WHERE")),
        ("a.jsonl", LINE[:-1] + ', "truth": false, "witness": {"x": "3"}, "expect": null}'),
        ("a.jsonl", LINE[:-1] + ', "verdict": "refuted", "expected": false, "why": "\u2028"}'),
        ("a.json", f'{{"claims": [{LINE}]}}'),
        ("a.json", f"[\n{LINE}\n]"),
        ("a.jsonl", '{"id": "é", "claim": "x <= 2", "where": "x: real", "Assume": "x <= 1"}'),
        ("a.toml", 'id = "é"\nclaim = "x <= 2"\nvariables = "x: real"\ngiven = ["x <= 1"]'),
        ("a.toml", 'assume = "x: real"\n["é"]\nclaim = "x <= 2"\n"such that" = "x <= 1"'),
        ("a.toml", TABLE + 'domain = "bandits"\nhint = "use Jensen"'),
        ("a.toml", TABLE),
        ("a.toml", f"\ufefftitle = 'Mine'\n[[Claims]]\n{TABLE}".replace("\n", "\r\n")),
        ("a.toml", f"[claim]\n{TABLE}"),
        ("a.toml", '["é"]\nclaim = "x <= 2"\nwhere = ["x: real", "x <= 1"]'),
        ("a.toml", 'where = "x: real"\n[claims."é"]\nclaim = "x <= 2"\nwhere = "x <= 1"'),
    ],
)
def test_files_as_people_save_them(tmp_path, name, text):
    [claim] = load_claims(saved(tmp_path, name, text))
    formula = claim.checks()
    assert (claim.id, claim.expect) == ("é", None)
    assert (formula.text, formula.where) == ("x <= 2", ("x: real", "x <= 1"))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.jsonl", f"{LINE}\n{LINE[:-1]}", r"a\.jsonl, line 2: not JSON"),
        ("a.jsonl", f"{LINE}\n{LINE}", "two claims have the id 'é'"),
        ("a.jsonl", "[1]", "one JSON object"),
        ("a.jsonl", "[" * 10**5, "nested too deeply"),
        ("a.jsonl", LINE.replace("where", "wher"), "did you mean where"),
        ("a.jsonl", LINE.replace('"id"', '"CLAIM"'), "'claim' appears twice"),
        ("a.jsonl", '{"id": 7, "claim": "y <= 1"}', r"line 1 \(7\): .*y"),
        ("a.jsonl", '{"id": 7}', "needs a formula"),
        ("a.jsonl", '{"claim": "1 < 2", "where": [3]}', "where must be a text"),
        ("a.jsonl", "\n", "holds no claims"),
        ("a.toml", TABLE + 'expcet = "proved"', "did you mean expect"),
        ("a.toml", TABLE + 'expect = "true"', "unknown verdict"),
        ("a.toml", f"wehre = 'x > 0'\n[[claim]]\n{TABLE}", "did you mean where"),
        ("a.toml", f"[[claim]]\n{TABLE}[[cliam]]\n{TABLE}", "did you mean claim"),
        ("a.toml", f"[claim.a]\n{TABLE}[cliam.b]\n{TABLE}", "did you mean claim"),
        ("a.toml", TABLE + 'hypothesys = "x > 0"', "did you mean hypotheses"),
        ("a.toml", TABLE + 'assume = "x is small"', "is small"),
        ("a.toml", TABLE + 'best = "x"', "conjecture --best"),
        ("a.toml", TABLE + 'expect = "proved"\nexpected = "refuted"', "appears twice"),
        ("a.toml", f"depends = 'b'\n[[claim]]\n{TABLE}", "'depends' belongs in a claim"),
        ("a.toml", f"neighbours = '1 < 0'\n[a]\n{TABLE}", "'neighbours' belongs in a claim"),
        ("a.toml", f"[defaults]\nexpect = 'proved'\n[[claim]]\n{TABLE}", "inside 'defaults'"),
        ("a.toml", f"[a]\n{TABLE}[a.b]\n{TABLE}", "no effect inside 'b'"),
        ("a.toml", f"{TABLE}[[other]]\n{TABLE}", "no effect inside 'other'"),
        ("a.jsonl", LINE[:-1] + ', "options": {"timeout": 1}}', "inside 'options'"),
        ("a.toml", "claim = ", r"a\.toml: "),
        ("a.csv", "", "not a claim file"),
        ("a.py", "x = 1\ny = (", r"a\.py, line 2: SyntaxError"),
        ("a.py", "x = 1\nraise SystemExit(4)", r"a\.py, line 2: SystemExit"),
        ("a.py", "from lzproofs.verify import claim\n@claim\ndef f(): ...", "needs an id"),
    ],
)
def test_bad_files_are_refused_with_the_place_and_cause(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        load_claims(saved(tmp_path, name, text))


def test_keys_that_matter_are_applied(tmp_path):
    [guarded] = load_claims(FAULTS / "expect-at-top.toml")
    assert guarded.expect == "proved"
    assert check(FAULTS / "hypotheses-key.toml")["b"].verdict == "proved"
    text = """Expected = "Ill posed"\ntimeout = 3\n[a]\nclaim = "1/0 < 2"
              [b]\nclaim = "1 < 2"\nexpect = "proved"\ntime-limit = 4"""
    claims = load_claims(saved(tmp_path, "a.toml", text))
    assert [(each.expect, each.timeout) for each in claims] == [("ill-posed", 3), ("proved", 4)]


def test_an_ignored_key_is_named_once(cli, tmp_path):
    text = 'year = 2\n[a]\nclaim = "1 < 2"\nwhy = "x"\n[b]\nclaim = "2 < 3"\nwhy = "y"\nnote = "z"'
    done = cli("check", path := saved(tmp_path, "a.toml", text), "--json", "--workers", 1)
    assert (done.status, len(done.json["claims"])) == (0, 2)
    assert done.err.count("note:") == 1
    assert f"note: {path}: ignored the keys year (at the top), why\n" in done.err


def test_a_claim_file_in_another_encoding_is_refused_not_passed_over(tmp_path):
    saved(tmp_path, "a.jsonl", LINE)
    for encoding in ("latin-1", "utf-16"):
        (tmp_path / "b.toml").write_text(TABLE, encoding=encoding)
        with pytest.raises(InputError, match=r"b\.toml is not UTF-8"):
            load_claims(tmp_path)


def test_a_folder_gives_its_claim_files_and_runs_no_other_script(tmp_path):
    saved(tmp_path, "a.jsonl", LINE)
    saved(tmp_path, "deeper/first_lemmas.py", "\ufeff" + python(["p", "q"]))
    saved(tmp_path, "deeper/z.py", python(["r"], imports="from .first_lemmas import reused_name"))
    saved(tmp_path, "script.py", "raise RuntimeError('this was run')")
    saved(tmp_path, "jwt/tokens.py", "@claim('role')\ndef role(): ...")
    (tmp_path / "old.py").write_text("# é", encoding="latin-1")
    result = {"id": "c", "claim": "1 < 2", "verdict": "proved", "seconds": 0}
    saved(tmp_path, "results.json", json.dumps({"claims": [result]}))
    saved(tmp_path, "environment.json", json.dumps([1, 2]))
    claims = load_claims(tmp_path, tmp_path / "a.jsonl")
    assert [claim.id for claim in claims] == ["é", "p", "q", "r"]


def test_an_edited_file_and_its_helper_are_read_afresh(tmp_path):
    path = saved(tmp_path, "mine.py", python(["p"], "FACT", "from my_facts import FACT"))
    saved(tmp_path, "my_facts.py", "FACT = True")
    assert check(path)["p"].verdict == "verified"
    saved(tmp_path, "my_facts.py", "FACT = False")
    assert check(path)["p"].verdict == "refuted"


def test_ids_name_the_catalogue():
    assert [claim.id for claim in load_claims("EQ-a.3", ["eq-A.3"])] == ["eq-A.3"]
    with pytest.raises(InputError, match=r"did you mean .*lemma-1\.2"):
        load_claims("lemma1.2")
    with pytest.raises(InputError, match="no such file"):
        load_claims("lemma-1.toml")
