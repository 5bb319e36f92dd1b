"""A run's counts as random sequences, and what the bounds on E U assume of them.

The sequences are those of `_parsing`. F(t) is the past and the action at step t. Each hypothesis is
the statement of another claim, or a line of the parsing rule.
"""

from collections.abc import Iterable
from typing import Any

from lzproofs.verify import Formula

from .._parsing import FACTS, LEMMAS, RULE

COUNTS = ["F: filtration", "N(t), m(t), u(t): random int"]
PARSING = {
    "counts": FACTS["COUNTS"],
    "falling": FACTS["FALLING"],
    "first phrase": "u(1) == 1",
    "phrases": RULE["phrases"],
}
FROM_PARSING = ["parsing-rule", "parsing-rule.counts", "parsing-rule.falling"]
ADAPTED = "F(t) is the past and the action at step t, and each sequence's term t is known by then."

HALVES = "Pr[2*m(t + 1) <= m(t) | F(t)] >= ({} else 0) for 1 <= t < T"
ALL_HALVE = HALVES.format("p if m(t) >= 1")
LIGHT_HALVE = HALVES.format("q if 1 <= m(t) <= n1")


def gain(p: str) -> str:
    return f"G := 2 + min(2.9069/{p}, 5.83/sqrt({p}))"


def theorem(
    text: str, where: Iterable[str], proof: str, example: Iterable[str], lemmas: str = "u_rate"
) -> Formula:
    file = LEMMAS / f"{lemmas}.toml"
    return Formula(text, where, proof=proof, lemmas=file, example=example, label="every process")


def stream(steps: int, **terms: str) -> list[str]:
    """Hypotheses that single out one run, by a formula in t for each sequence."""
    equations = (f"{name}(t) == ({term}) for 1 <= t <= T" for name, term in terms.items())
    return [f"T == {steps}", *equations]


def lacking(hypothesis: str, numbers: Iterable[str], run: Iterable[str]) -> dict[str, Any]:
    """The neighbour that lacks a hypothesis, and a run on which it should then fail."""
    return {"without": hypothesis, "at": (*numbers, *run)}


# One phrase each: its count halves at each step, or falls by 1.
HALVING_RUN = stream(3, N="3 - t", m="3 - t", u="1")
CHAIN = stream(12, N="12 - t", m="12 - t", u="1")


def without_parsing(numbers: Iterable[str], *names: str) -> dict[str, dict[str, Any]]:
    runs = {
        "counts": stream(2, N="0", m="-1", u="t"),
        "falling": stream(12, N="min(t - 1, 1)", m="0", u="min(t, 2)"),
        "first phrase": stream(2, N="0", m="0", u="t - 2"),
        "phrases": stream(12, N="0", m="0", u="1"),
    }
    return {f"no rule for {name}": lacking(PARSING[name], numbers, runs[name]) for name in names}
