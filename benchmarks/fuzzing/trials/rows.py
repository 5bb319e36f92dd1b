"""The oracle's attack on an axiom, each conjunct on its own."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from random import Random

from fuzzing.typed.arithmetic import Unclear
from fuzzing.typed.chance import judge
from fuzzing.typed.points import sample
from fuzzing.typed.syntax import Tree, Unread, Where, names, read, read_where

SAMPLES, UNCLEAR = 400, 7  # An unclear point is slow, so it counts as several.
OF_X = "Z := g(X)"
MEETING = {
    "null-vector": "x := column(eigenvectors(transpose(A)*A), 1)",
    "rayleigh-attained": "x := column(eigenvectors(A + transpose(A)), n)",
    "spectral": "U := transpose(eigenvectors(A)); w := eigenvalues(A)",
    "integral-linear": "h(x) = c*f(x) + d*g(x)",
    "integral-order": "g(x) = abs(f(x))",
    "integral-order-strict": "g(x) = f(x) + 1/(1 + x^2)",
    "integral-substitution": "g(x) = k*f(c*x + d)",
    "integral-logarithmic": "b := exp(-a); g(y) = f(exp(-y))*exp(-y)",
    "fundamental-theorem": "f(x) = diff(F(x), x)",
    "mean-of-constant": "X: random",
    "mean-linear": "Z := a*X + b*Y",
    "monotone-convergence": "X(n) = min(Y, n)",
    **dict.fromkeys(["binomial-law", "poisson-law", "geometric-law"], OF_X),
    **dict.fromkeys(["uniform-law", "normal-law", "exponential-law"], OF_X),
}
"""Witnesses, and terms that meet a hypothesis which random values would not."""


def attack(name: str, row: dict, random: Random, wanted: int) -> Counter[str]:
    """The oracle's answers. A conjunct is `untested` if no point met its hypotheses."""
    answers = Counter[str]()
    try:
        where = read_where([*row.get("where", ()), MEETING.get(name, "")])
        if MEETING.get(name) == OF_X:  # It holds by definition, and is slow to test.
            where.hypotheses = [x for x in where.hypotheses if "Z" not in names(x)]
        for claim, given in _conjuncts(read(row["claim"]), where):
            seen = Counter[str]()
            while seen.total() < SAMPLES and seen["true"] + seen["likely"] < wanted:
                answer = "unclear"
                with suppress(Unclear):
                    answer = judge(claim, given, sample(given, random), classical=True)
                seen[answer] += UNCLEAR if answer == "unclear" else 1
            answers += seen + Counter(untested=not seen.keys() & {"true", "likely", "false"})
    except Unread:
        answers["untested"] += 1
    return answers


def _conjuncts(claim: Tree, where: Where) -> Iterator[tuple[Tree, Where]]:
    if claim[0] == "and":
        for part in claim[1:]:
            yield from _conjuncts(part, where)
    elif claim[0] == "implies":
        yield from _conjuncts(claim[2], replace(where, hypotheses=[*where.hypotheses, claim[1]]))
    else:
        yield claim, where
