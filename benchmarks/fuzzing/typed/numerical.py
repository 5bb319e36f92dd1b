"""Integrals, limits, suprema and means under named laws, each to a few digits."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from scipy import integrate, optimize, stats

from fuzzing.typed.arithmetic import ONE, ZERO, Number, Unclear, holds, need, whole

Function = Callable[[Fraction], Number]
STEP = Fraction(1, 2**50)
LAWS: dict[str, Callable[..., Any]] = {
    "Poisson": stats.poisson,
    "Geometric": stats.geom,
    "Uniform": lambda a, b: stats.uniform(a, b - a),
    "Normal": lambda mean, variance: stats.norm(mean, math.sqrt(variance)),
    "Gamma": lambda shape, rate: stats.gamma(shape, 0, 1 / rate),
    "Beta": stats.beta,
}
GAMMAS = {"Exponential": lambda rate: (ONE, rate), "ChiSquared": lambda k: (k / 2, ONE / 2)}
NEEDS: dict[str, Callable[..., bool]] = {
    "Poisson": lambda mean: mean >= 0,
    "Geometric": lambda p: 0 < p <= 1,
    "Uniform": lambda a, b: a < b,
    "Normal": lambda mean, variance: variance >= 0,
}


def integral(f: Function, low: Number, high: Number) -> float:
    """It has no value if the integrand has none at a node. Divergence is only ever unclear."""
    if low > high:
        return -integral(f, high, low)
    cuts = [low, *(x for x in (-2, -1, -0.5, 0, 0.5, 1, 2) if low < x < high), high]
    total = 0.0
    for a, b in zip(cuts, cuts[1:] * (low < high), strict=False):
        area, error, _, *trouble = integrate.quad(
            lambda x: float(f(Fraction(x))), float(a), float(b), limit=40, full_output=1
        )
        if trouble or error > 1e-7 * (1 + abs(area)):
            raise Unclear
        total += area
    return total


def settled(first: Number, second: Number) -> float:
    if abs(first - second) > 1e-9:
        raise Unclear
    return float(second)


def derivative(f: Function, x: Fraction) -> float:
    step = Fraction(1, 2**14) if (rough := isinstance(here := f(x), float)) else STEP
    left, right = ((f(x + h) - here) / h for h in (-step, step))
    if not (smooth := abs(left - right) < 1e-3 * (1 + abs(left))) and rough:
        raise Unclear
    need(smooth)
    return float(left + right) / 2


def limit(f: Function, target: Number) -> float:
    if target == math.inf:
        return settled(f(1 / STEP), f(3 / STEP + 1))
    return settled(f(target - STEP), f(target + STEP))


def supremum(f: Function, low: Number, high: Number) -> float:
    """Of a continuous function on a bounded interval."""
    grid = [low + (high - low) * Fraction(k, 48) for k in range(49)]
    best, width = max(grid, key=f), (high - low) / 48
    bounds = float(max(low, best - width)), float(min(high, best + width))
    options = {"bounds": bounds, "options": {"xatol": 1e-9}}
    near = optimize.minimize_scalar(lambda x: -float(f(Fraction(x))), **options)
    return max(float(f(best)), -float(near.fun))


def named(word: str, *parameters: Fraction) -> Any:
    """A law: the mass of each value if they are few, and otherwise SciPy's."""
    if word in ("Bernoulli", "Binomial"):
        n, p = whole((ONE, *parameters)[-2], 0), parameters[-1]
        need(holds(p, ">=", 0) and holds(p, "<=", 1))
        masses = {ONE * k: math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(n + 1)}
        return {k: mass for k, mass in masses.items() if mass}
    if word in GAMMAS:
        return named("Gamma", *GAMMAS[word](*parameters))
    need(NEEDS.get(word, lambda *each: min(each) > 0)(*parameters))
    if (word, parameters[-1]) in (("Poisson", 0), ("Geometric", 1), ("Normal", 0)):
        return {parameters[0]: ONE}
    return Infinite(word, parameters)


class Infinite(tuple):
    """A named law with infinitely many values."""

    def __new__(cls, word: str, parameters: tuple[Fraction, ...]) -> "Infinite":
        return super().__new__(cls, (word, *parameters))

    def mean(self, f: Function) -> float:
        law = LAWS[self[0]](*map(float, self[1:]))
        if hasattr(law, "pmf"):
            terms = [p * f(ZERO + k) for k, p in enumerate(law.pmf(range(150)).tolist()) if p]
            return settled(sum(terms[:100]), sum(terms)) + settled(float(law.sf(149)), 0)
        shapes, start, scale = law.dist._parse_args(*law.args)  # The public density is far slower.

        def weighted(x: Fraction) -> Number:
            density = float(law.dist._pdf((float(x) - start) / scale, *shapes)) / scale
            return density and density * f(x)

        return integral(weighted, *map(float, law.support()))
