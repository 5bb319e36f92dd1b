"""Claims that once had a wrong verdict. Each gets the right one, or names why it gets none."""

import json
from pathlib import Path

import pytest

from lzproofs.errors import InputError
from lzproofs.verify.formula import decide
from lzproofs.verify.language import parse

FILE = Path(__file__).parents[2] / "cases" / "wrong-verdicts.jsonl"
CASES = [json.loads(line) for line in FILE.read_text(encoding="utf-8").splitlines()]
RIGHT = {True: "proved", False: "refuted", None: "ill-posed"}

REFUSED = {
    "iterated-log-1": "may be an iterate",
    "mixed-number-1": "before the fraction",
    "bare-argument-1": "brackets round the argument",
}
UNDECIDED = {"corner-capture-1": "no limit was proved"}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_the_verdict_is_right(case):
    if cause := REFUSED.get(case["id"]):
        with pytest.raises(InputError, match=cause):
            parse(case["claim"], case["where"])
        return
    statement = parse(case["claim"], case["where"])
    if cause := UNDECIDED.get(case["id"]):
        result = decide(statement, 2)
        assert result.verdict == "unknown"
        assert cause in result.reason or cause in result.subgoal
    else:
        assert decide(statement, 120, repair=False).verdict == RIGHT[case["truth"]]
