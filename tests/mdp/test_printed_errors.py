"""Each number that `solve` prints lies within the error that is stated for it."""

import json
import re
from fractions import Fraction

import pytest

from lzproofs.mdp.results import printed_error

HEADER = "state,action,next_state,probability,reward\n"
MODELS = {
    "slow": "a,go,a,0.9999999,1\na,go,b,1e-7,1\nb,go,a,3e-7,0\nb,go,b,0.9999997,0\n",
    "large": "a,go,b,1,1e7\nb,go,c,1,0\nc,go,a,1,0\n",
    "dyadic": f"a,go,a,1,1/{2**60}\n",
}


@pytest.fixture(params=[*MODELS, "riverswim", "riverswim:states=40", "random-mdp:states=30"])
def model(request, tmp_path):
    if request.param not in MODELS:
        return request.param
    (tmp_path / "m.csv").write_text(HEADER + MODELS[request.param])
    return tmp_path / "m.csv"


def distance(printed, exact):
    return max(abs(Fraction(x) - Fraction(y)) for x, y in zip(printed, exact, strict=True))


def test_text_and_json(cli, model):
    command = "solve", model, "--horizon", 7, "--diameter"
    exact = cli(*command, "--exact", "--json").json
    found = json.loads(cli(*command, "--json").out, parse_float=Fraction)
    assert distance(found["gain"], exact["gain"]) <= found["error"]
    assert distance(found["bias"], exact["bias"]) <= found["bias_error"]
    for name in "span", "diameter":
        assert distance([found[name]], [exact[name]]) <= found[f"{name}_error"]
    values = exact["discounted"]["values"]
    assert distance(found["discounted"]["values"], values) <= found["discounted"]["error"]

    table, summary = cli(*command).out.split("\n\n")
    _, gain, bias, _, discounted, _ = zip(*map(str.split, table.splitlines()[2:]), strict=True)
    stated = re.findall(r"^(\w+):? (?:(\S+)[,:] )?(?:exact|error at most (\S+))$", summary, re.M)
    number = {name: [text] for name, text, _ in stated}
    error = {name: Fraction(bound or 0) for name, _, bound in stated}
    assert distance([*gain, *number["gain"]], [*exact["gain"], exact["gain"][0]]) <= error["gain"]
    assert distance(bias, exact["bias"]) <= error["bias"]
    assert distance(discounted, values) <= error["discounted"]
    for name in "span", "diameter":
        assert distance(number[name], [exact[name]]) <= error[name]


def test_a_span_without_a_bound_says_so(cli):
    found = cli("solve", "riverswim:states=60", "--json").json
    assert found["error"] <= 1e-9 and found["span_error"] is found["bias_error"] is None
    assert re.search(r"^span \S+, no proven bound", cli("solve", "riverswim:states=60").out, re.M)
    assert cli("solve", "riverswim:states=60", "--exact", "--json").json["span_error"] == 0


def test_text_keeps_the_digits_that_the_tolerance_asks_for(cli):
    text = cli("solve", "riverswim", "--tolerance", "1e-14").out
    assert float(re.search(r"^gain \S+, error at most (\S+)", text, re.M)[1]) < 1.1e-14


@pytest.mark.parametrize("digits", [None, 12])
def test_printing_many_numbers_is_bounded(digits):
    values = [1 + n / 3001 for n in range(2000)]
    texts = [repr(x) if digits is None else f"{x:.12g}" for x in values]
    assert 0 < distance(texts, values) <= printed_error(values, 0.0, digits)
