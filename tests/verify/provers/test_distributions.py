"""Claims about divergences, entropy, softmax and exponential weights, for every dimension."""

import json
from pathlib import Path

import pytest

import lzproofs
from lzproofs.verify.language.typed.notation import Notation
from lzproofs.verify.provers.structured.citations import used
from lzproofs.verify.provers.structured.knowledge import NEAR, Knowledge, Run, Unshown

LINES = (Path(__file__).parents[2] / "cases" / "distributions.jsonl").read_text(encoding="utf-8")
CASES = {each["id"]: each for each in map(json.loads, LINES.splitlines())}


def verdict(id):
    return lzproofs.conjecture(CASES[id]["claim"], CASES[id]["where"]).verdict


@pytest.mark.parametrize(
    "id", ["d02", "d05", "d14", "d26", "d36", "d43", "d47", "d54", "d56", "d59"]
)
def test_a_claim_is_proved_with_no_hint(id):
    assert verdict(id) == "proved"


@pytest.mark.parametrize("id", ["d02f", "d14f", "d24f", "d36f", "d60f"])
def test_a_slip_is_refuted(id):
    assert verdict(id) == "refuted"


def test_a_lemma_is_refused_where_its_range_is_too_narrow():
    notation = Notation(["n: int >= 1", "p, q: distribution(n)", "v: vector(n) in [0, 2]"])
    known = Knowledge(Run(float("inf"))).but(fixed=notation.variables).given(*notation.hypotheses)

    def up_to(b):
        terms = {name: name for name in "npqv"} | {"a": "0", "b": b}
        binding = {name: notation.term(text)[0] for name, text in terms.items()}
        return used(known, "variation-of-means", binding, NEAR).conclusion

    assert up_to("2") == notation.formula("abs(dot(p - q, v)) <= TV(p, q)*(2 - 0)")
    with pytest.raises(Unshown, match=r"<= 1"):
        up_to("1")
