"""Steps from analyses of online learning. The cases are model-labelled."""

import json
from pathlib import Path

import pytest

import lzproofs

FILES = "vectors matrices distributions analysis mdps orders probability-slips"
FOLDER = Path(__file__).parents[2] / "cases"
CASES = {
    case["id"]: case
    for name in FILES.split()
    for case in map(json.loads, (FOLDER / f"{name}.jsonl").read_text(encoding="utf-8").splitlines())
}
CHOSEN = "v35 v36 v37 v38 v39 v40 v41 la117 la118 d91 d92"
CHOSEN += " an-m43 md83 o113 p91 v42 v43 v44 md84 la119"


@pytest.mark.parametrize("id", CHOSEN.split())
def test_a_step_gets_its_verdict(id):
    result = lzproofs.conjecture(CASES[id]["claim"], CASES[id]["where"])
    assert result.verdict == ("proved" if CASES[id]["truth"] else "refuted")


@pytest.mark.parametrize(
    ("id", "claim"),
    [
        ("v37", "sum(norm(v(k))^2, k, 1, K) <= sum(norm(h(k))^2, k, 1, K)/(1 - mu)"),
        ("v41", "norm(D, 1)^2 <= (1 + c)*k*norm(D)^2"),
    ],
)
def test_a_slip_in_a_step_is_refuted(id, claim):
    assert lzproofs.conjecture(claim, CASES[id]["where"]).verdict == "refuted"
