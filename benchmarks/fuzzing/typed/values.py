"""Random values of each type. Zeros, ties and the ends of ranges are common on purpose."""

import math
from fractions import Fraction
from itertools import pairwise
from random import Random
from typing import Any

import numpy as np

from fuzzing.typed.arithmetic import ONE, Unclear, holds, whole
from fuzzing.typed.forms import Array, Mdp, array, eye
from fuzzing.typed.syntax import Type

REALS = [Fraction(x) for x in ["0", "0", "1", "1", "-1", "2", "-2", "1/2", "-1/3", "3", "9/10"]]
INTEGERS = [Fraction(x) for x in (-1, 0, 1, 1, 2, 2, 2, 3, 3)]


def pool(ends: list[Any], usual: list[Fraction]) -> list[Fraction]:
    ends = [each for each in ends if abs(each) != math.inf]
    near = [x + step for x in ends for step in (0, ONE / 16, -ONE / 16)]
    return usual + near + [(x + y) / 2 for x, y in pairwise(ends)]


def numbers(kind: Type, oracle: Any, scope: dict) -> list[Fraction]:
    """Some numbers within the type's bounds."""
    ends = oracle.ends(kind, scope)
    tried = pool(ends, REALS)
    if kind.word == "int":
        tried = INTEGERS + [each for each in tried if each in ends and each.denominator == 1]
    bounds = [(r, end) for (r, _), end in zip(kind.bounds, ends, strict=True) if end != math.inf]
    if not (found := [x for x in tried if all(holds(x, r, end) for r, end in bounds)]):
        raise Unclear
    return found


def draw(kind: Type, oracle: Any, scope: dict, random: Random) -> Any:
    sizes, entries = [whole(oracle.of(x, scope)) for x in kind.sizes], numbers(kind, oracle, scope)
    if min(sizes, default=1) < 1:
        raise Unclear

    def filled(choices: list, *shape: int) -> Any:
        if not shape:
            return random.choice(choices)
        return array([filled(choices, *shape[1:]) for _ in range(shape[0])])

    def laws(*shape: int) -> Array:
        """Many are point masses, so that chains are often periodic or have several classes."""
        if len(shape) > 1:
            return array([laws(*shape[1:]) for _ in range(shape[0])])
        weights = filled([ONE * k for k in (0, 0, 1, 1, 2, 7) if k or 0 in entries], *shape)
        weights *= sharp < 0.6 or 0 not in entries
        weights[random.randrange(shape[0])] += 1
        return weights / weights.sum()

    sharp = random.random()
    match kind.word, sizes:
        case "distribution" | "policy", _:
            return laws(*sizes)
        case "stochastic", [n]:
            return laws(n, n)
        case "mdp", [n, m]:
            return Mdp(laws(n, m, n), filled([0 * ONE, ONE, ONE / 2, ONE / 5], n, m))
        case "symmetric", [n]:
            return np.triu(x := filled(entries, n, n)) + np.triu(x, 1).T
        case "psd" | "pd" as word, [n]:
            root = filled(entries, n, random.randint(1, n))
            return root @ root.T + eye(n) * random.choice((ONE / 8, ONE)) * (word == "pd")
    return filled(entries, *sizes)
