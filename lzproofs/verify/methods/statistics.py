"""Claims about the mean of independent, bounded samples, tested at a stated error rate.

Every p-value here is valid at any sample size: the binomial tail for events, and otherwise the
smaller of the Chernoff bound (Hoeffding, 1963, Theorem 1) and the empirical Bernstein bound
(Maurer and Pontil, 2009, Theorem 4), doubled since both are tried.

A search over parameters only picks the cases to test. Each is then tested on new samples, and the
error rate is shared among them, so it holds however many cases were looked at.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from itertools import islice
from typing import Any, NamedTuple, SupportsFloat

import numpy as np

from lzproofs.errors import InputError
from lzproofs.verify.methods.base import Budget, Check, broken
from lzproofs.verify.methods.cases import THOROUGH_FACTOR, Case, as_json, described, generate
from lzproofs.verify.result import Evidence, Result, Verdict
from lzproofs.verify.tables import assignments

Bound = SupportsFloat | Callable[..., SupportsFloat]  # A function is given the case.
FINALISTS, FIRST_SAMPLES, MAX_CASES = 3, 30, 100_000


class _Sample(NamedTuple):
    """In the order of how much it speaks against the claim."""

    p: float
    share: float  # the margin, as a part of the range of the values
    margin: float
    mean: float


class _BadSample(Exception):
    """The samples are not what the check was told to expect."""


@dataclass
class Statistical(Check):
    """The mean of what `sample(rng, n, **case)` draws is `at_most` or `at_least` a bound.

    That is claimed for each case of `over`, which lists them or maps their names to strategies.
    """

    sample: Callable[..., Any]
    _: KW_ONLY
    at_most: Bound | None = None
    at_least: Bound | None = None
    within: tuple[Bound, Bound] = (0, 1)  # where every sample lies
    over: Iterable[Case] | Mapping[str, Any] | None = None
    examples: int = 100  # cases, if they are drawn from strategies
    samples: int = 1000
    error_rate: float = 1e-6  # the chance of contradicting a true claim
    range: str = ""
    findings: Callable[[], dict[str, Any]] = dict
    label: str = "sampling"

    def __post_init__(self) -> None:
        if self.at_most is None and self.at_least is None:
            raise InputError("a statistical check needs at_most or at_least")
        if not 0 < self.error_rate < 1:
            raise InputError(f"the error rate must lie between 0 and 1, not {self.error_rate}")
        if not any(map(callable, self.within)):
            self._ends({})
        if isinstance(self.over, Mapping) and any(map(_is_listed, self.over.values())):
            raise InputError("over maps names to strategies; for lists of values, use grid(...)")
        if not isinstance(self.over, Mapping | None):
            self.over = list(islice(self.over, MAX_CASES + 1))

    def run(self, budget: Budget) -> Result:
        factor = THOROUGH_FACTOR if budget.thorough else 1
        count, cases, rng = self.samples * factor, self._cases(factor), np.random.default_rng(0)
        try:
            finalists = self._likeliest(cases, count, rng)
            found = [(self._tested(each, count, rng), each) for each in finalists]
        except _BadSample as error:
            return broken(str(error))
        worst, case = min(found, key=lambda each: each[0])
        p, place = min(1.0, len(found) * worst.p), as_json(case) or None
        extent = self.range or (described(self.over) if isinstance(self.over, Mapping) else "")
        evidence = Evidence(extent, count * len(found), worst.margin, place, self.error_rate)
        details = {"sample_mean": worst.mean, "p_value": p} | self.findings()
        details |= {"cases": len(cases)} if self.over is not None else {}
        if p <= self.error_rate:
            reason = f"the sample mean {worst.mean:.4g} is too far past the bound (p ≤ {p:.2g})"
            return Result(Verdict.CONTRADICTED, reason, place, evidence=evidence, details=details)
        reason = "the sample does not contradict the bound"
        return Result(Verdict.SUPPORTED, reason, evidence=evidence, details=details)

    def _cases(self, factor: int) -> list[Case]:
        cases: list[Case] = []
        if isinstance(self.over, Mapping):
            generate(self.over, self.examples * factor, cases.append)
        else:
            cases += [{}] if self.over is None else self.over
        if not 0 < len(cases) <= MAX_CASES:
            raise InputError(f"over must give from 1 to {MAX_CASES:,} cases")
        return cases

    def _likeliest(self, cases: list[Case], most: int, rng: np.random.Generator) -> list[Case]:
        """By successive halving: the half that looks worse for the claim goes on."""
        count = max(FIRST_SAMPLES, most * FINALISTS // len(cases))
        while len(cases) > FINALISTS:
            found = [self._tested(each, min(count, most), rng) for each in cases]
            order = sorted(range(len(cases)), key=found.__getitem__)
            cases, count = [cases[k] for k in order[: max(FINALISTS, len(cases) // 2)]], 2 * count
        return cases

    def _ends(self, case: Case) -> tuple[float, float]:
        low, high = (_at(each, case) for each in self.within)
        if not 0 < high - low < math.inf:
            raise InputError(f"within must be a finite interval (low, high), not {(low, high)}")
        return low, high

    def _tested(self, case: Case, count: int, rng: np.random.Generator) -> _Sample:
        drawn, (low, high) = np.asarray(self.sample(rng, count, **case)), self._ends(case)
        values, place = drawn.astype(float), f" at {assignments(as_json(case))}" if case else ""
        if values.shape != (count,) or count < 2:
            cause = f"expected {count} samples, and 2 or more, but got shape {values.shape}"
            raise _BadSample(cause + place)
        if not np.all((low <= values) & (values <= high)):
            raise _BadSample(f"a sample lies outside [{low:g}, {high:g}]{place}")
        mean, width = float(values.mean()), high - low
        events, scaled = drawn.dtype == bool and (low, high) == (0, 1), (values - low) / width
        tests = []  # each is a margin and a p-value
        if self.at_most is not None:
            bound = _at(self.at_most, case)
            tests.append((bound - mean, p_value(scaled, (bound - low) / width, events)))
        if self.at_least is not None:
            bound = _at(self.at_least, case)
            tests.append((mean - bound, p_value(1 - scaled, (high - bound) / width, events)))
        if any(math.isnan(margin) for margin, _ in tests):
            raise _BadSample(f"a bound is not a number{place}")
        margin, p = min(tests)[0], min(1.0, len(tests) * min(p for _, p in tests))
        return _Sample(p, margin / width, margin, mean)


def _at(bound: Bound, case: Case) -> float:
    return float(bound(**case) if callable(bound) else bound)


def _is_listed(source: object) -> bool:
    return not hasattr(source, "flatmap")


def p_value(values: np.ndarray, bound: float, events: bool) -> float:
    """Bounds the chance of so large a sample from a law on [0, 1] whose mean is at most `bound`."""
    from scipy.special import bdtrc, rel_entr

    count, mean = len(values), float(values.mean())
    if mean <= bound:
        return 1.0
    if bound <= 0:
        return 0.0
    if events:
        return float(bdtrc(round(values.sum()) - 1, count, bound))
    chernoff = math.exp(-count * (rel_entr(mean, bound) + rel_entr(1 - mean, 1 - bound)))
    # The excess is at most b·x + a·x² with probability 1 − 2·exp(−x²). Solve for x.
    a, b = 7 / (3 * (count - 1)), math.sqrt(2 * values.var(ddof=1) / count)
    x = (math.sqrt(b * b + 4 * a * (mean - bound)) - b) / (2 * a)
    return min(1.0, 2 * min(chernoff, 2 * math.exp(-x * x)))
