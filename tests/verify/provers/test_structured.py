"""The provers for typed claims, and the language of the library's proofs."""

import json
from math import inf
from pathlib import Path

import pytest

import lzproofs
from lzproofs.verify.language.typed.notation import Notation
from lzproofs.verify.provers.structured.knowledge import Knowledge, Run
from lzproofs.verify.provers.structured.scripts import LineFailed, Script, read_script

LINES = (Path(__file__).parents[2] / "cases" / "vectors.jsonl").read_text(encoding="utf-8")
CASES = {each["id"]: each for each in map(json.loads, LINES.splitlines())}


@pytest.mark.parametrize("id", ["v03", "v07", "v11", "v14", "v19", "v25", "v28", "v33"])
def test_a_claim_is_proved_for_every_dimension(id):
    assert lzproofs.conjecture(CASES[id]["claim"], CASES[id]["where"]).verdict == "proved"


def test_a_proof_names_its_lemmas_in_the_users_notation():
    """The hint fixes the lemma, since a search may take any of its forms."""
    where = ["d: int >= 1; u, v: vector(d)", "use: cauchy-schwarz-squared with x = u, y = v"]
    proof = lzproofs.conjecture("dot(u, v)^2 <= dot(u, u)*dot(v, v) + 1", where).proof_text()
    assert "dot(u, v)^2 <= dot(u, u)*dot(v, v), by the Cauchy–Schwarz inequality" in proof


def proved(claim, proof):
    notation = Notation(["n: int >= 1", "x, y: vector(n)", "x <= y"])
    known = Knowledge(Run(inf)).but(fixed=notation.variables).given(*notation.hypotheses)
    return Script(notation).prove(known, notation.formula(claim), read_script(proof))


@pytest.mark.parametrize(
    ("claim", "proof"),
    [
        ("x <= 2*y - x", "fix i\nhave x[i] <= y[i]"),
        ("(for some c: real: c > max(x))", "take max(y) + 1"),
        ("max(x) <= max(y)", "obtain k: int in [1, n] such that x[k] == max(x)"),
        ("x[1] <= abs(y[1])", "cases y[1] < 0\n  have x[1] < 0\nsuffices x[1] <= y[1]"),
        ("sum(x[i] - y[i], i, 1, n) <= 0", "induction n from 0"),
    ],
)
def test_a_script_proves_its_claim(claim, proof):
    assert proved(claim, proof).assumptions <= {
        *Notation(["n: int >= 1", "x, y: vector(n)", "x <= y"]).hypotheses
    }


@pytest.mark.parametrize(
    ("proof", "cause"),
    [
        ("have n <= 0", "have n <= 0`: could not show"),
        ("use no-such-lemma", "has no lemma"),
        ("use term-below-sum", "give a value for k"),
        ("believe x[1] > 0", "no such command"),
    ],
)
def test_a_line_that_fails_is_named(proof, cause):
    with pytest.raises(LineFailed, match=cause):
        proved("x[1] <= y[1]", proof)


def test_terms_of_a_sequence_are_equal_just_if_their_indices_are_known_to_be():
    notation = Notation(["i, j: int", "f(n): int", "G(n): real", "f(i) - 1 == f(j)"])
    known = Knowledge(Run(inf)).but(fixed=notation.variables).given(*notation.hypotheses)
    assert known.attempt(notation.formula("G(f(i)) == G(f(j) + 1)"))
    assert not known.attempt(notation.formula("G(f(i)) == G(f(j))"))
