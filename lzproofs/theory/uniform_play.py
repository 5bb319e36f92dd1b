"""The expectation of U when actions and responses are uniform and independent.

Of a context's n visits, the first ends there, and the other n − 1 split evenly at random among its
b = |A||X| children. So, with h(j) = 1 + 2^(−1/2) + ... + j^(−1/2), the mean U of its subtree is

    C(n) = |A|·E h(Bin(n, 1/|A|)) + b·E C(Bin(n − 1, 1/b)).

docs/branching.md derives the constant about which C(n)/n settles.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import flint
import numpy as np

from lzproofs.files.numbers import whole_number
from lzproofs.theory.game import MAX_ALPHABET

MAX_PHRASES = 10**6
NEGLIGIBLE = 1e-30  # binomial probabilities below this are dropped


@dataclass(frozen=True, repr=False)
class UniformMeans:
    """Entry n of each array is the mean after n phrases."""

    steps: np.ndarray
    u: np.ndarray

    def __repr__(self) -> str:
        phrases = len(self.u) - 1
        return f"<after {phrases:,} phrases: E T = {self.steps[-1]:.6f}, E U = {self.u[-1]:.6f}>"


def _alphabets(actions: int, responses: int) -> tuple[int, int]:
    actions = whole_number(actions, "the number of actions", least=1, most=MAX_ALPHABET)
    responses = whole_number(responses, "the number of responses", least=2, most=MAX_ALPHABET)
    return actions, actions * responses


def _binomial_laws(chance: float) -> Iterator[tuple[slice, np.ndarray]]:
    """The law of Bin(n, chance) for n = 0, 1, ..., on the values that aren't negligible."""
    least, law = 0, np.ones(1)
    while True:
        yield slice(least, least + len(law)), law
        law = np.convolve(law, (1 - chance, chance))
        if law[0] < NEGLIGIBLE:
            least, law = least + 1, law[1:]
        if law[-1] < NEGLIGIBLE:
            law = law[:-1]


def uniform_means(phrases: int | str, actions: int = 2, responses: int = 2) -> UniformMeans:
    """The mean steps and mean U (at order 0) after each number of phrases up to `phrases`."""
    size = whole_number(phrases, "the number of phrases", most=MAX_PHRASES)
    actions, symbols = _alphabets(actions, responses)
    h = np.concatenate(([0], np.cumsum(np.arange(1, size + 1) ** -0.5)))
    steps, u = np.zeros(size + 1), np.zeros(size + 1)
    at_pair, at_child = _binomial_laws(1 / actions), _binomial_laws(1 / symbols)
    next(at_pair)
    for n in range(1, size + 1):
        (counts, count_law), (visits, visit_law) = next(at_pair), next(at_child)
        steps[n] = n + symbols * (visit_law @ steps[visits])
        u[n] = actions * (count_law @ h[counts]) + symbols * (visit_law @ u[visits])
    return UniformMeans(steps, u)


def uniform_limit(actions: int = 2, responses: int = 2) -> float:
    """κ, the limit of E U per phrase, but for a small ripple of period 1 in log_b(phrases).

    κ = (|A|/ln b) ∫ Li_½(1/(1 + |A|s)) / Π_j (1 + s/b^j) ds, over s > 0 and j ≥ 1.
    """
    actions, symbols = _alphabets(actions, responses)
    # In ln s the integrand is smooth and dies at both ends, which suits the trapezoid rule.
    width = 0.25
    points = np.exp(np.arange(-60, 40, width))
    log_products = np.log1p(np.outer(points, (1 / symbols) ** np.arange(1, 80))).sum(axis=1)
    with flint.ctx.workprec(160):
        half = flint.acb(0.5)
        tops = [float((1 / (1 + actions * flint.acb(s))).polylog(half).real) for s in points]
    return (
        actions / math.log(symbols) * width * float(np.sum(points * tops * np.exp(-log_products)))
    )
