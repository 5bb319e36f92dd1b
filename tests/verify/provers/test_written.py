"""Proofs that a user writes out: they guide the search, and can never forge a verdict."""

import gzip
import json

import pytest

import lzproofs
from lzproofs.verify import Formula, claim

STEPS = '''
[root-step]
where = ["t: int >= 1"]
claim = "1/sqrt(t) <= 2*sqrt(t) - 2*sqrt(t - 1)"

[root-sum]
title = "the sum of inverse roots"
where = ["n: int >= 0"]
claim = "sum(1/sqrt(t), t, 1, n) <= 2*sqrt(n)"
proof = """
induction n from 0
use root-step with t = n + 1
"""
'''
CLAIM, WHERE = "sum(1/sqrt(t), t, 1, T) <= 3*sqrt(T)", ["T: int >= 1"]


@pytest.fixture
def steps(tmp_path):
    (tmp_path / "steps.toml").write_text(STEPS)
    return tmp_path / "steps.toml"


def decided(text, where, certificates=None, **written):
    made = claim("c", title="c")(lambda: Formula(text, where, **written))
    return lzproofs.check(made, certificates=certificates, timeout=20)["c"]


def test_a_certificate_holds_its_lemmas_and_replays_without_their_file(steps, tmp_path):
    assert lzproofs.prove_lemmas(steps) == {}
    result = decided(CLAIM, WHERE, tmp_path / "c", proof="use root-sum with n = T", lemmas=steps)
    assert result.verdict == "proved" and "the sum of inverse roots" in result.proof_text()
    steps.unlink()
    assert [each.valid for each in lzproofs.recheck(tmp_path / "c")] == [True]


def test_a_stored_proof_does_not_outlive_its_statement(steps):
    assert lzproofs.prove_lemmas(steps) == {}
    steps.write_text(STEPS.replace("<= 2*sqrt(n)", "<= sqrt(n)"))
    assert "root-sum" in lzproofs.prove_lemmas(steps)
    false = CLAIM.replace("3*", "")
    assert decided(false, WHERE, proof="use root-sum with n = T", lemmas=steps).verdict == "refuted"


@pytest.mark.parametrize("damage", [b"", b"junk", gzip.compress(b"[]"), gzip.compress(b"{}")])
def test_a_damaged_proof_is_made_again(steps, damage):
    stored = steps.with_suffix(".proofs") / "root-step.json.gz"
    stored.parent.mkdir()
    stored.write_bytes(damage)
    assert lzproofs.prove_lemmas(steps) == {}
    assert json.loads(gzip.decompress(stored.read_bytes()))["steps"]


def test_a_proof_may_speak_of_the_claim_s_recursion():
    where = ["T: int >= 0; g: real in [0, 1]", "a(0) = 1; a(n + 1) = g*a(n)"]
    result = decided("0 <= a(T) <= 1", where, proof="induction T from 0\nhave a(T + 1) == g*a(T)")
    assert "a(T' + 1) == g*a(T')" in result.proof_text()


def test_an_example_may_give_each_unknown_outright():
    where = ["T: int >= 1; c(i, j): int", "c(i, j) >= i*j + 1 for i, j"]
    example = ["T == 1", "c(i, j) == i*j + 1 for i, j"]
    result = decided("c(T, T) > 1", where, proof="have c(T, T) >= T*T + 1", example=example)
    assert result.verdict == "proved" and "c(T, T) >= T*T + 1" in result.proof_text()


def test_a_recursion_may_move_two_indices_and_divide():
    where = [
        "m: int >= 1; j: int; p(i): real in (0, 1)",
        "S(0, k) = 1 if k == 0 else 0",
        "S(n, k) = S(n - 1, k) + p(n)/(1 - p(n))*S(n - 1, k - 1)",
    ]
    step = "S(m, j) == S(m - 1, j) + p(m)/(1 - p(m))*S(m - 1, j - 1)"
    result = decided(step, where, proof=f"have {step}")
    assert result.verdict == "proved" and "by definition" in result.proof_text()


def test_an_example_is_no_hypothesis():
    result = decided("x >= 1", "x: real > 0", proof="have x >= 1", example="x == 2")
    assert result.verdict == "refuted"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('include = "steps.toml"', "includes itself"),
        ("[a]\nwhere = []", "with a claim in quotes"),
        ('[a]\nclaim = "1 > 0"\nprof = ""', "proof"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(steps, text, cause):
    steps.write_text(text)
    with pytest.raises(lzproofs.InputError, match=cause):
        lzproofs.prove_lemmas(steps)


@pytest.mark.parametrize("line", ["tactic scripts.import_module", "tactic os.system", "prove it"])
def test_a_line_runs_nothing_but_the_prover_s_own_tactics(steps, line):
    steps.write_text(f'[a]\nclaim = "1 > 0"\nproof = "{line}"')
    assert "there is no such" in lzproofs.prove_lemmas(steps)["a"]


def test_facts_are_combined_as_they_are_written(tmp_path):
    row = '[r]\nwhere = ["x, y: real", "x <= y", "y <= 1"]\nclaim = "x <= 1"\nproof = "combine {}"'
    for facts, failed in [("x <= y; y <= 1", set()), ("x <= y", {"r"}), ("x <= 0", {"r"})]:
        (file := tmp_path / f"{len(facts)}{facts[-1]}.toml").write_text(row.format(facts))
        assert set(lzproofs.prove_lemmas(file)) == failed


def test_an_indicator_may_stand_for_a_sequence_at_a_computed_index(tmp_path):
    (tmp_path / "rows.toml").write_text("""
[at-index]
where = ["n(i): int", "f(i): real >= 0"]
claim = "f(n(0)) >= 0"

[with-indicator]
where = ["n(i): int"]
claim = "(1 if n(0) > 3 else 0) >= 0"
proof = "use at-index with f(i) = 1 if i > 3 else 0"
""")
    assert lzproofs.prove_lemmas(tmp_path / "rows.toml") == {}


OTHERS = """
where = ["X(i): random in [0, 1]"]

[product]
where = ["K: conditioning", "splits(K) == 1", "known(X(1), K)", "E[X(2) | K] == E[X(2)]"]
claim = "E[X(1)*X(2)] == E[X(2)]*E[X(1)]"
proof = "use mean-by-constant-conditioning with X = X(1); Y = X(2); m = E[X(2)]"

[given-others]
where = [{assumed}]
claim = "E[X(1)*X(2)] == E[X(2)]*E[X(1)]"
proof = "use product with K = others(X(2))"
"""


def test_a_proof_names_the_law_given_the_other_terms_only_if_they_are_independent(tmp_path):
    (file := tmp_path / "others.toml").write_text(OTHERS.format(assumed='"independent(X)"'))
    assert lzproofs.prove_lemmas(file) == {}
    file.write_text(OTHERS.format(assumed=""))
    assert "no hypothesis says that X(2)" in lzproofs.prove_lemmas(file)["given-others"]


@pytest.mark.parametrize(("bound", "verdict"), [(65, "refuted"), (66, "proved")])
def test_a_long_run_with_a_filtration_may_be_given_outright(bound, verdict):
    where = ["T: int >= 1", "F: filtration", "m(t): random int", "T == 12"]
    where.append("m(t) == 12 - t for 1 <= t <= T")
    text = f"E[sum(m(t), t, 1, T)] <= {bound}"
    assert decided(text, where).verdict == verdict
