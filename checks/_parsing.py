"""The parsing rule as hypotheses on any stream, and the facts that other claims take from it.

Step t takes the action a(t) in the context c(t), which has d(t) symbols, and x(t + 1) is its
response. A context is coded by its string, read as a number with the digits 1 to AX, so the empty
one is 0. Step t is in phrase u(t), and the steps before t - d(t) are in finished phrases. Of those,
N(t) were in the same context as step t, and m(t) also took the same action.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from lzproofs.verify import Formula

LEMMAS = Path(__file__).parent / "ours" / "lemmas"

NAMES = [
    "A, X, T: int >= 1",
    "a(t), x(t), c(t), d(t), u(t), N(t), m(t): int",
    "child(z, b, y) := A*X*z + X*(b - 1) + y",
    "visits(t, z) := sum(1 if c(s) == z else 0, s, 1, t - d(t) - 1)",
    "count(t, z, b) := sum(1 if c(s) == z and a(s) == b else 0, s, 1, t - d(t) - 1)",
]
RULE = {
    "actions": "1 <= a(t) <= A for t",
    "responses": "1 <= x(t) <= X for t",
    "start": "c(1) == 0 and d(1) == 0 and u(1) == 1",
    "contexts": "c(t + 1) == (0 if N(t) == 0 else child(c(t), a(t), x(t + 1))) for 1 <= t < T",
    "depths": "d(t + 1) == (0 if N(t) == 0 else d(t) + 1) for 1 <= t < T",
    "phrases": "u(t + 1) == u(t) + (1 if N(t) == 0 else 0) for 1 <= t < T",
    "N": "N(t) == visits(t, c(t)) for 1 <= t <= T",
    "m": "m(t) == count(t, c(t), a(t)) for 1 <= t <= T",
}
LEGEND = (
    "Step t takes the action a(t) and gets the response x(t + 1). It is in phrase u(t), at a "
    "context that has d(t) symbols and the code c(t). N(t) and m(t) are the counts of that context "
    "and pair."
)
SIGMA = ["sigma := A*X", "sigma >= 2"]
NEXT_COUNTS = "n(t, y, b) := count(t, child(c(t), a(t), y), b)"

# Each is proved from the rule, in these words, and the bounds on E U assume it.
FACTS = {
    "COUNTS": "0 <= m(t) <= N(t) for 1 <= t <= T",
    "EARLY": "N(t) < t for 1 <= t <= T",
    "FALLING": "N(t) == 0 or N(t + 1) <= min(m(t), N(t) - 1) for 1 <= t < T",
    "SHARED": "sum(sum(n(t, y, b), b, 1, A), y, 1, X) <= m(t) for 1 <= t < T",
    "NEXT": "N(t) == 0 or m(t + 1) == n(t, x(t + 1), a(t + 1)) for 1 <= t < T",
    "LEVELS": "sum(1 if m(t) == j + 1 else 0, t, 1, T) <= sum(1 if m(t) == j else 0, t, 1, T)"
    " for j >= 0",
    "SHALLOW": "sum(1 if N(t) == 0 and d(t) < k else 0, t, 1, T) <= (sigma^k - 1)/(sigma - 1)",
    "FEW": "u(T) <= sqrt(T) + 2*T*log(sigma)/log(T)",
}


def jointly(first: str, second: str) -> str:
    """Two facts about the same steps, as one formula."""
    (one, steps), (other, same) = (FACTS[name].split(" for ") for name in (first, second))
    assert steps == same
    return f"({one}) and ({other}) for {steps}"


def from_the_rule(text: str, proof: str, where: Iterable[str] = ()) -> Formula:
    """A theorem about every stream."""
    lemmas = LEMMAS / "parsing.toml", LEMMAS / "light_pairs.toml"
    lines = [*NAMES, *RULE.values(), *where]
    return Formula(text, lines, proof=proof, lemmas=lemmas, label="every stream")


def changed(theorem: Formula, text: str = "", without: str = "", at: Iterable[str] = ()) -> Formula:
    """The theorem, or else a neighbour that has another text or lacks one hypothesis.

    A neighbour's counterexample is sought only where the further hypotheses `at` hold.
    """
    if text in ("", theorem.text) and not without:
        return theorem
    kept = [line for line in theorem.where if line != without]
    return Formula(text or theorem.text, [*kept, *at], seconds=15, label=theorem.label)


def dropping(*names: str, among: dict[str, str] = RULE) -> dict[str, dict[str, Any]]:
    """The neighbours that each lack one of these hypotheses."""
    return {f"no rule for {name}": {"without": among[name]} for name in names}
