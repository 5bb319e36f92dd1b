"""Statistical tests of a quantity's growth in T against candidate rates.

If y grows like g, then log(y/g) is flat but for three things. Its slope against log log T, over a
window of run lengths, is the rate's *drift* there, and the *allowance* for a drift is the sum of:

- noise: a Student interval from the seeds' own slopes. Seeds are independent and a seed's
  checkpoints are not, so only seeds count as evidence. For forecasts it is the most that their
  stated errors can add;
- lower-order terms: the most that a factor changing no faster than 1/(1 − c/log T) can add, for
  |c| up to `shift`. T/(log T − c) and T/(log T − log log T) thus count as T/log T. Over the
  range of forecasts c grows with the log of the bonus, so there it may reach `shift`·log log T;
- wobble: the most that a bounded ripple can add, such as Lempel-Ziv parsing's log-periodic one.
  Its height is taken from how far the means stray from a smooth curve.

The window ends at the longest run, and starts where the allowance is least. A rate is ruled out if
its drift passes the allowance. T/(log T)^a drifts by a more than T does, so the same test gives the
interval for a.
"""

import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from html import escape
from typing import Any, cast

import numpy as np

from lzproofs.errors import InputError
from lzproofs.files.numbers import real_number
from lzproofs.studies.series import Series, as_series
from lzproofs.verify.evaluation import Undefined, Unsettled, enclose
from lzproofs.verify.language import Compare, parse

DEFAULT_RATES = ("T/log(T)", "T/sqrt(log(T))")
STARTS = (0, 1 / 4, 1 / 2)  # of the windows, as parts of the range of log T
DEFAULT_SHIFT = 4.5  # where U is proved to grow like T/log T, runs to 10^8 steps show c near 4
LARGEST_TERM = 0.9  # of c/log T
LEAST_WOBBLE = 0.005
LARGEST_LOG = 700  # of a double


@dataclass(frozen=True)
class Fit:
    rate: str
    constant: float  # the mean value over the rate, at the longest run
    drift: float  # the value grows like rate·(log T)^drift in the window
    allowance: float

    @property
    def consistent(self) -> bool:
        return abs(self.drift) <= self.allowance


@dataclass(frozen=True, repr=False)
class Growth:
    value: str
    fits: list[Fit]
    exponent: float  # the a of T/(log T)^a, by least squares in the window
    interval: tuple[float, float]
    sampling_interval: tuple[float, float] | None  # from the seeds alone; None with one seed
    confidence: float
    settled: bool  # whether the shorter runs agree with the window on the exponent
    window: tuple[float, float]  # its first and last T
    seeds: int
    wobble: float  # as a share of the value
    forecast: bool = False  # whether the values come from a model, and not from runs

    @property
    def best(self) -> str | None:
        """The rate that fits, if only one does."""
        left = [fit.rate for fit in self.fits if fit.consistent]
        return left[0] if len(left) == 1 else None

    @property
    def conclusion(self) -> str:
        left = [fit.rate for fit in self.fits if fit.consistent]
        out = [fit.rate for fit in self.fits if not fit.consistent]
        if len(left) > 1:
            nearest = min(self.fits, key=lambda fit: abs(fit.drift)).rate
            found = [f"The data can't tell {' and '.join(left)} apart; {nearest} is the nearest."]
        else:
            found = [f"The data is consistent with {rate}." for rate in left]
        if out:
            found.append(f"{'It' if left else 'The data'} rules out {' and '.join(out)}.")
        low, high = self.interval
        level = f"at {100 * self.confidence:g}% confidence"
        found.append(
            f"In T/(log T)^a, a is about {self.exponent:.2f}, and between {low:.2f} and {high:.2f} "
            f"{'if the forecasts are within their errors' if self.forecast else level}."
        )
        if not self.settled:
            found.append("But a is still moving: no one exponent fits the shorter runs too.")
        if self.forecast:
            found.append("The values come from a model, and not from runs.")
        elif self.sampling_interval is None:
            found.append("With one seed, the noise is judged from the curve's roughness alone.")
        return " ".join(found)

    def to_json(self) -> dict[str, Any]:
        fits = [asdict(fit) | {"consistent": fit.consistent} for fit in self.fits]
        return asdict(self) | {"fits": fits, "best": self.best, "conclusion": self.conclusion}

    def __repr__(self) -> str:
        seeds = "forecasts" if self.forecast else f"{self.seeds:,} seed{'s' * (self.seeds > 1)}"
        lines = [f"{self.value}, T from {self.window[0]:.3g} to {self.window[1]:.3g}, {seeds}"]
        lines += [
            f"  {fit.constant:.4g} × ({fit.rate}): drift {fit.drift:+.2f}, "
            f"allowance {fit.allowance:.2f}, {'consistent' if fit.consistent else 'ruled out'}"
            for fit in self.fits
        ]
        return "\n".join([*lines, f"  {self.conclusion}"])

    def _repr_html_(self) -> str:
        return f"<pre>{escape(repr(self))}</pre>"


def compare_growth(
    data: Any,
    rates: str | Iterable[str] = DEFAULT_RATES,
    *,
    value: str = "U",
    start: Any = None,
    shift: Any = DEFAULT_SHIFT,
    confidence: Any = 0.95,
) -> Growth:
    """Compare the growth of the mean of `value` with `rates`, which are formulas in T.

    `data` is one series: the result of `run` or `forecast_curve`, a sweep, or a table with columns
    for T, the value and the seed. Lengths below `start` are left out.
    """
    from scipy.special import stdtrit

    shift, confidence = real_number(shift, "shift"), real_number(confidence, "the confidence")
    if not 0 < confidence < 1:
        raise InputError(f"the confidence must lie strictly between 0 and 1, not {confidence:g}")
    series = as_series(data, value, start)
    lengths, logs = series.lengths, np.log(series.lengths)
    if not 0 <= shift < logs[0]:
        raise InputError(f"shift must lie between 0 and the first log T, which is {logs[0]:.2f}")
    weights = _slope_weights(logs)
    per_step = np.log(series.means / lengths)
    wobble = _wobble(logs, per_step)

    errors, seeds = _standard_errors(series, weights), series.fewest_seeds
    # The windows share the error rate, since the data chooses among them.
    quantile = stdtrit(seeds - 1, 1 - (1 - confidence) / 2 / len(STARTS)) if seeds > 1 else 0
    changes = np.diff(np.log1p(-shift / logs))
    if series.errors is not None:
        far = np.minimum(shift * np.log(logs) / logs, LARGEST_TERM)
        changes = np.maximum(changes, np.diff(np.log1p(-far)))
    lower_order = np.abs(weights.cumsum(axis=1)[:, :-1]) @ changes
    allowances = quantile * errors + lower_order + wobble * np.abs(weights).sum(axis=1)
    if series.errors is not None:
        allowances -= np.abs(weights) @ np.log1p(-series.errors)

    chosen = 1 + allowances[1:].argmin()
    allowance, noise = float(allowances[chosen]), float(quantile * errors[chosen])
    fits = []
    for rate in dict.fromkeys([rates] if isinstance(rates, str) else rates):
        ratios = np.log(series.means) - _log_rate(rate, lengths)
        constant = math.exp(min(ratios[-1], LARGEST_LOG))
        fits.append(Fit(rate, constant, float(weights[chosen] @ ratios), allowance))
    early, exponent = (-weights[[0, chosen]] @ per_step).tolist()
    return Growth(
        value,
        fits,
        exponent,
        interval=(exponent - allowance, exponent + allowance),
        sampling_interval=(exponent - noise, exponent + noise) if seeds > 1 else None,
        confidence=confidence,
        settled=bool(abs(early - exponent) <= allowances[0] + allowance),
        window=(float(lengths[np.flatnonzero(weights[chosen])[0]]), float(lengths[-1])),
        seeds=series.values.shape[0],
        wobble=wobble,
        forecast=series.errors is not None,
    )


def _slope_weights(logs: np.ndarray) -> np.ndarray:
    """The weights that give the least-squares slope against log log T: in the first half of the
    range, and then in each window. Every one of them holds two lengths or more."""
    place = (logs - logs[0]) / (logs[-1] - logs[0])
    first_half = place <= max(1 / 2 + 1e-9, place[1])
    rows = []
    for inside in [first_half, *(place >= min(start - 1e-9, place[-2]) for start in STARTS)]:
        centred = inside * (np.log(logs) - np.log(logs[inside]).mean())
        rows.append(centred / (centred @ centred))
    return np.array(rows)


def _wobble(logs: np.ndarray, curve: np.ndarray) -> float:
    """Twice the typical distance from a smooth curve; a sine's height is √2 times its own."""
    smooth = np.column_stack([np.ones_like(logs), np.log(logs), logs][: len(logs) - 1])
    left = curve - smooth @ np.linalg.lstsq(smooth, curve)[0]
    return max(LEAST_WOBBLE, 2 * math.sqrt(left @ left / (len(logs) - smooth.shape[1])))


def _standard_errors(series: Series, weights: np.ndarray) -> np.ndarray:
    """Of each window's slope, from what each seed adds to it. A seed may lack some lengths."""
    counts = series.counts
    deviations = np.nan_to_num(series.values / series.means - 1)
    shares = deviations / np.sqrt(np.maximum(1, counts * (counts - 1)))
    return np.sqrt(((shares @ weights.T) ** 2).sum(axis=0))


def _log_rate(rate: str, lengths: np.ndarray) -> np.ndarray:
    if not isinstance(rate, str):
        raise InputError(f"a rate is a formula in T, such as 'T/log(T)', not {rate!r:.60}")
    # As a definition's body it must be one expression, and its errors quote little else.
    statement = parse("rate > 0", ["T: real", "t := T", f"rate := {rate}"], typed=False)
    expression, logs = cast(Compare, statement.claim).left, []
    for length in lengths.tolist():
        try:
            ball = enclose(expression, {"T": round(length)}, statement.definitions)
        except (Undefined, Unsettled):
            raise InputError(f"the rate {rate} has no value at T = {length:g}") from None
        if not (ball > 0 and math.isfinite(log := float(ball.log()))):
            raise InputError(f"the rate {rate} must be positive and finite at T = {length:g}")
        logs.append(log)
    return np.array(logs)
