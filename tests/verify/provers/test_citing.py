"""Hints that cite the library or an earlier claim, and the listing of the library."""

import pytest

import lzproofs
from lzproofs import InputError

PAPER = """
[[claim]]
id = "lem:log-1"
claim = "x/(1 + x) <= log(1 + x)"
where = ["x: real >= 0"]

[[claim]]
id = "false-one"
claim = "norm(x, 1) <= norm(x)"
where = ["d: int >= 1", "x: vector(d)"]

[[claim]]
id = "corollary"
claim = "norm(v)/(1 + norm(v)) <= log(1 + norm(v))"
where = ["n: int >= 1", "v: vector(n)", "use: lem:log-1 with x = norm(v)"]

[[claim]]
id = "from-the-false"
claim = "norm(v, 1) <= norm(v)"
where = ["n: int >= 1", "v: vector(n)", "use: false-one with x = v"]
"""


def test_an_earlier_claim_is_cited_and_a_false_one_gives_nothing(tmp_path, cli):
    (paper := tmp_path / "paper.toml").write_text(PAPER)
    done = cli("check", paper, "--json", "--certificates", tmp_path / "kept")
    claims = {each["id"]: each for each in done.json["claims"]}
    assert [each["verdict"] for each in claims.values()] == ["proved", "refuted"] * 2
    assert claims["corollary"]["depends"] == ["lem:log-1"]
    assert "by lem:log-1" in str(claims["corollary"])
    assert all(each.valid for each in lzproofs.recheck(tmp_path / "kept"))


def test_a_library_lemma_is_cited_at_the_terms_given():
    where = ["n: int >= 1", "u, v: vector(n)", "use: cauchy-schwarz-squared with x = u + v, y = v"]
    result = lzproofs.conjecture("(dot(u, v) + dot(v, v))^2 <= dot(u + v, u + v)*dot(v, v)", where)
    assert result.verdict == "proved" and "Cauchy–Schwarz" in result.proof_text()


@pytest.mark.parametrize(
    ("hint", "cause"),
    [
        ("use: cauchy-schwarz-squard", "did you mean cauchy-schwarz-squared"),
        ("use: cauchy-schwarz-squared with z = u", "variable of cauchy-schwarz-squared"),
    ],
)
def test_a_wrong_citation_is_bad_input(hint, cause):
    with pytest.raises(InputError, match=cause):
        lzproofs.conjecture("norm(u) >= 0", ["n: int >= 1", "u: vector(n)", hint])


def test_the_library_is_listed_by_its_words(cli):
    found = cli("lemmas", "CAUCHY", "dot", "--json").json["lemmas"]
    assert "cauchy-schwarz-squared" in [each["name"] for each in found]
    assert len(found) == len(lzproofs.lemmas("cauchy", "dot")) < len(lzproofs.lemmas())
    assert "dot(x, y)^2 <= dot(x, x)*dot(y, y)" in cli("lemmas", "cauchy").out
