"""The branching process in the claim language, and its tie to the library's exact law.

Phrases are numbered 1 to n, and contexts 1 to C, with the empty one first. Context c > 1 follows
context p(c) by the action a(c) and the response x(c). Any finite part of the tree will do, so the
claims cover the part that n phrases can reach. R(u, c) is 1 if phrase u reaches context c. There
it takes the action g(u, c), and gets the response X(u, c), one of M.
"""

from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from lzproofs.theory.branching import Oblivious, exact_law
from lzproofs.theory.tree import Context
from lzproofs.verify import Formula
from lzproofs.verify.evaluation import Evaluator
from lzproofs.verify.language import Definition, parse

LEMMAS = Path(__file__).parent / "lemmas"
NEIGHBOUR_SECONDS = 20

ACTIONS = ["n, C, A: int >= 1", "g(u, c): int in [1, A]"]
TYPES = [
    *ACTIONS,
    "M: int",
    "p(c): int; a(c): int in [1, A]; x(c): int in [1, M]",
    "X(u, c): random int in [1, M]",
    "R(u, c): random int in [0, 1]",
]
# Line 10: a phrase goes on from a context only if an earlier phrase has reached it.
RULE = (
    "R(u, p(c)) if sum(R(v, p(c)), v, 1, u - 1) >= 1"
    " and g(u, p(c)) == a(c) and X(u, p(c)) == x(c) else 0"
)
PROCESS = {
    "second response": "M >= 2",
    "order of contexts": "1 <= p(c) < c for c: int in [2, C]",
    "distinct contexts": "p(i) != p(j) or a(i) != a(j) or x(i) != x(j)"
    " for i: int in [2, C], j: int in [i + 1, C]",
    "root": "R(u, 1) == 1 for 1 <= u <= n",
    "parsing rule": f"R(u, c) == ({RULE}) for u: int in [1, n], c: int in [2, C]",
    "independence": "independent(X)",
    "floor": "Pr[X(u, c) == y] >= eps for u: int in [1, n], c: int in [1, C], y: int in [1, M]",
}
VISITS = "N(c, b) := sum(R(u, c) if g(u, c) == b else 0, u, 1, n)"
LEVELS = [VISITS, "f(k) := sum(sum(1 if N(c, b) >= k else 0, b, 1, A), c, 1, C)"]
# m(u, c) is the thesis's n_t, at the step that phrase u takes at context c.
GAINS = [
    "m(u, c) := 1 + sum(R(v, c) if g(v, c) == g(u, c) else 0, v, 1, u - 1)",
    "U := sum(sum(R(u, c)/sqrt(m(u, c)), u, 1, n), c, 1, C)",
]
FAIR_ROOT = ["n == 2; C == 1; A == 1; M == 2; eps == 1/2", "Pr[X(1, 1) == 2] == 1/2"]


def of_the_process(
    text: str, where: list[str], lemma: str, without: str = "", near: Iterable[str] = ()
) -> Formula:
    """A neighbour has no proof. It drops a hypothesis, and says `near` what point it then fails."""
    lines = [*TYPES, *(x for name, x in PROCESS.items() if name != without), *where]
    if near:
        return Formula(text, [*lines, *near], seconds=NEIGHBOUR_SECONDS)
    file = LEMMAS / "branching.toml"
    return Formula(text, lines, proof=f"use {lemma}", lemmas=file, example=FAIR_ROOT)


def fixed_play(phrases: int, parents: list[int], reached: str) -> list[str]:
    """One action, and always the first response. `parents` are those of contexts 2, 3 and so on."""
    parent = "".join(f"{p} if c == {c} else " for c, p in enumerate(parents, 2))
    return [
        f"n == {phrases}; C == {len(parents) + 1}; A == 1",
        f"p(c) == ({parent}0) for c; x(c) == 1 for c",
        f"X(u, c) == 1 for u, c; R(u, c) == (1 if {reached} else 0) for u, c",
    ]


Counts = tuple[int, ...]
"""The visits to each pair of `PART`, which is the first nine contexts over alphabets of 2."""
STEPS = list(product(range(2), range(2)))
PART: list[Context] = [(), *((step,) for step in STEPS), *(((0, 0), step) for step in STEPS)]
INNER = 2  # Only the first two contexts have children there, so only their responses matter.
# The same part in the claim language. The bits of two numbers give the actions and the responses.
IN_BITS = [
    "n, u, c, b, actions, responses: int; R(u, c): int",
    "p(c) := 1 + floor((c - 2)/4); a(c) := 1 + mod(floor((c - 2)/2), 2); x(c) := 1 + mod(c, 2)",
    f"g(u, c) := 1 + mod(floor(actions/2^((u - 1)*{len(PART)} + c - 1)), 2)",
    f"X(u, c) := 1 + mod(floor(responses/2^((u - 1)*{INNER} + c - 1)), 2)",
    VISITS,
]


def by_the_library(player: Oblivious, phrases: int) -> dict[Counts, Fraction]:
    law: dict[Counts, Fraction] = defaultdict(Fraction)
    for tree, chance in exact_law(player, phrases).items():
        law[tuple(tree.counts[context, b] for context in PART for b in range(2))] += chance
    return law


def by_the_hypotheses(player: Oblivious, phrases: int, rule: str) -> dict[Counts, Fraction]:
    """The text of the rule, evaluated at each table of independent responses."""
    # The parser cannot see that a recursion on p(c) ends, so R is defined past it.
    both: Any = parse(f"N(c, b) == (1 if c == 1 else ({rule}))", IN_BITS).claim
    evaluator = Evaluator([Definition("R", ("u", "c"), both.right, 1)])
    numbers = range(1, phrases + 1)
    play = {"n": phrases, "actions": _number(player.g1(u, c) for u in numbers for c in PART)}
    chances = [player.g2(u, c, player.g1(u, c)) for u in numbers for c in PART[:INNER]]
    pairs = [{"c": c + 1, "b": b} for c in range(len(PART)) for b in (1, 2)]
    law: dict[Counts, Fraction] = defaultdict(Fraction)
    for table in product(range(2), repeat=len(chances)):
        outcome = play | {"responses": _number(table)}
        counts = tuple(int(evaluator.value(both.left, outcome | pair)) for pair in pairs)
        law[counts] += prod(each[x] for each, x in zip(chances, table, strict=True))
    return law


def _number(bits: Iterable[int]) -> int:
    return sum(bit << place for place, bit in enumerate(bits))
