"""Whole verdicts on typed claims, against the oracle."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from random import Random

from fuzzing.typed.arithmetic import Unclear, Undefined
from fuzzing.typed.chance import Judge, judge
from fuzzing.typed.claims import Case
from fuzzing.typed.points import from_json, sample
from fuzzing.typed.syntax import Tree, Unread, Where, read, read_where
from lzproofs.verify.formula import decide
from lzproofs.verify.language import parse
from lzproofs.verify.result import Result

SAMPLES = 40
EXPECTED = {"refuted": "false", "ill-posed": "undefined"}
FAR = [Fraction(10**k) for k in (1, 2, 3, 6, 12)]


def judged(case: Case, random: Random, samples: int, **more: object) -> dict:
    """A point for each answer that the oracle gave."""
    claim, where, seen = read(case.reference or case.claim), read_where(list(case.where)), {}
    for _ in range(samples):
        with suppress(Unclear):
            point = sample(where, random) | more
            if "<~" in point:
                point |= {x: random.choice((point[x], *FAR)) for x in "nmc" if x in point}
            seen.setdefault(judge(claim, where, point), point)
    return seen


def faults(case: Case, random: Random, counts: Counter[str], seconds: float) -> Iterator[str]:
    result = decide(parse(case.claim, list(case.where)), seconds, repair=False)
    counts[f"verdicts: {result.verdict}"] += 1
    if "the provers stopped with" in result.subgoal:
        yield result.subgoal
    if result.verdict == "proved":
        seen = judged(case, random, SAMPLES, **_constant(result))
        counts["verdicts: proofs tested at a point"] += bool(seen.keys() & {"true", "likely"})
        for answer in seen.keys() & EXPECTED.values():
            yield f"proved, but it is {answer} at {seen[answer]}"
    elif result.verdict in EXPECTED and result.counterexample is None:
        if seen := judged(case, random, SAMPLES).keys() & {"true", "false"}:
            yield f"{result.verdict} with no point, but it is {seen} at a point of the domain"
    elif result.verdict in EXPECTED:
        found = _at_counterexample(case, result)
        counts["verdicts: counterexamples confirmed"] += found == EXPECTED[result.verdict]
        if found not in (EXPECTED[result.verdict], "unclear", "likely"):
            yield f"{result.verdict} at {result.counterexample}, where the oracle says {found}"


def _constant(result: Result) -> dict[str, Fraction]:
    constant = result.details.get("constant")
    return {"<~": Judge(Where(), {}).of(read(str(constant)), {})} if constant else {}


def _at_counterexample(case: Case, result: Result) -> str:
    claim, where = read(case.reference or case.claim), read_where(list(case.where))
    shown = result.counterexample or {}
    try:
        if path := result.details.get("path"):
            return _along(claim, where, shown, path.split()[0])
        return judge(claim, where, from_json(where, shown, {}))
    except (Unclear, Unread, OverflowError):
        return "unclear"


def _along(claim: Tree, where: Where, shown: dict, variable: str) -> str:
    """An order is `false` along a path if the ratio of its sides keeps growing."""
    ratios = []
    for size in FAR:
        with suppress(Unclear):
            point = from_json(where, shown, {variable: size})
            if (found := judge(claim, where, point | {"<~": 1})) in ("outside", "undefined"):
                return found
            left, right = (Judge(where, point).of(each, {}) for each in claim[2])
            with suppress(Undefined):
                ratios.append(left / right)
    if len(ratios) < 3 or 1 < ratios[-1] / ratios[-2] <= Fraction(101, 100):
        return "unclear"
    return "false" if ratios[-1] > ratios[-2] else "true" if len(ratios) == len(FAR) else "unclear"
