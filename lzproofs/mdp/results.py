"""A policy's evaluation, an optimal solution and discounted values, with their error bounds."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from html import escape
from typing import Any

import numpy as np

from lzproofs.errors import InputError
from lzproofs.mdp.certificates import LARGEST, ROUND_UP, UNDERFLOW
from lzproofs.mdp.model import MDP
from lzproofs.mdp.policies import DOUBLES, EXACT, iterate_policies
from lzproofs.mdp.rationals import rationals

ROWS_IN_A_NOTEBOOK = 20
DIGITS = 12  # shown of a double, unless more are asked for
MOST_COMPARED = 1000  # distinct numbers whose printing is measured; for more it is bounded
# The largest model whose bias is compared with the exact one, in states and in transitions.
BIAS_CHECK_STATES, BIAS_CHECK_MOVES = 50, 1000


@dataclass(frozen=True, repr=False, eq=False)
class Evaluation:
    """A gain and a bias by state: doubles, or `Fraction`s. Every gain is within `error`.

    The bias and the span have bounds of their own, since a slowly mixing model magnifies errors.
    """

    mdp: MDP
    gain: np.ndarray
    bias: np.ndarray
    error: float

    @property
    def states(self) -> Sequence[str]:
        return self.mdp.states

    @property
    def span(self) -> Any:
        return np.ptp(self.bias, keepdims=True).item()

    @property
    def bias_error(self) -> float | None:
        """A bound on the error of every bias, or None if there is no proven one."""
        return None if self._exact_bias is None else _distance(self.bias, self._exact_bias)

    @property
    def span_error(self) -> float | None:
        """A bound on the error of the span, or None if there is no proven one."""
        exact = self._exact_bias
        return None if exact is None else _distance([self.span], np.ptp(exact, keepdims=True))

    @cached_property
    def _exact_bias(self) -> np.ndarray | None:
        return rationals(self.bias) if self.bias.dtype.hasobject else None

    def common_gain(self) -> Any:
        """The gain of every state, or an error that shows two states with different gains."""
        worst, best = int(self.gain.argmin()), int(self.gain.argmax())
        if self.gain[best] - self.gain[worst] > 2 * self.error:
            raise InputError(
                f"the optimal gain depends on the state: {shown(self.gain[best])} from "
                f"{self.states[best]!r} but {shown(self.gain[worst])} from {self.states[worst]!r}. "
                "One early step can then cost reward for ever, so regret has no single benchmark"
            )
        return self.gain.item(0)

    def columns(self, most: int | None = None) -> dict[str, list[Any]]:
        """The first `most` states, as a table by column."""
        gain, bias = self.gain[:most].tolist(), self.bias[:most].tolist()
        return {"state": list(self.states[:most]), "gain": gain, "bias": bias}

    def summary(self, digits: int = DIGITS) -> list[str]:
        """The gain, the bias and the span, each with an error that bounds it as it is printed."""
        low, high = shown(self.gain.min(), digits), shown(self.gain.max(), digits)
        gain = low if low == high else f"{low} to {high}"
        return [
            f"gain {gain}, {error_text(printed_error(self.gain, self.error, digits))}",
            f"span {shown(self.span, digits)}, "
            + error_text(printed_error([self.span], self.span_error, digits)),
            f"bias: {error_text(printed_error(self.bias, self.bias_error, digits))}",
        ]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({'; '.join(self.summary()[:2])})"

    def _repr_html_(self) -> str:
        columns = self.columns(ROWS_IN_A_NOTEBOOK)
        lines = [columns, *zip(*columns.values(), strict=True)]
        rows = ("".join(f"<td>{escape(shown(cell))}</td>" for cell in line) for line in lines)
        caption = f"{'; '.join(self.summary())}; {len(lines) - 1} of {len(self.gain):,} states"
        return f"<table><caption>{caption}</caption><tr>{'</tr><tr>'.join(rows)}</tr></table>"


@dataclass(frozen=True, repr=False, eq=False)
class Solution(Evaluation):
    """The optimal gain, with a `policy` (an action's index by state) that attains it."""

    policy: np.ndarray
    method: str

    @property
    def actions(self) -> Sequence[str]:
        return self.mdp.actions

    @cached_property
    def _exact_bias(self) -> np.ndarray | None:
        """Exact policy iteration from our policy, which nearly always ends there at once."""
        mdp = self.mdp
        if self.bias.dtype.hasobject:
            return rationals(self.bias)
        if mdp.n_states > BIAS_CHECK_STATES or len(mdp.successor) > BIAS_CHECK_MOVES:
            return None
        pairs = np.flatnonzero(mdp.action == self.policy[mdp.owner]).astype(np.int32)
        _, bias = iterate_policies(mdp.exact_rows, pairs, EXACT)
        return bias if abs(bias).max() < int(LARGEST) else None

    def columns(self, most: int | None = None) -> dict[str, list[Any]]:
        actions = self.actions
        return super().columns(most) | {"action": [actions[a] for a in self.policy[:most].tolist()]}

    def to_json(self) -> dict[str, Any]:
        columns = self.columns()
        return {
            "states": columns["state"],
            "gain": [json_number(gain) for gain in columns["gain"]],
            "bias": [json_number(bias) for bias in columns["bias"]],
            "policy": columns["action"],
            "error": printed_error(self.gain, self.error),
            "bias_error": printed_error(self.bias, self.bias_error),
            "span": json_number(self.span),
            "span_error": printed_error([self.span], self.span_error),
            "method": self.method,
        }


@dataclass(frozen=True, eq=False)
class DiscountedValues:
    """V* by state, and Q* by state and action (−inf where unavailable), each within `error`."""

    values: np.ndarray
    q: np.ndarray
    policy: np.ndarray
    error: float


def json_number(number: Any) -> float | str:
    return number if isinstance(number, float) else _fraction_text(number)


def shown(cell: Any, digits: int = DIGITS) -> str:
    if isinstance(cell, str):
        return cell
    return f"{cell + 0.0:.{digits}g}" if isinstance(cell, float) else _fraction_text(cell)


def printed_error(values: Any, error: float | None, digits: int | None = None) -> float | None:
    """`error`, widened by what printing adds: to so many digits, or as JSON does it."""
    values = np.asarray(values)
    if error is None or values.dtype.hasobject:
        return error
    if len(distinct := np.unique(values)) > MOST_COMPARED:
        share = DOUBLES.roundoff if digits is None else 5 * 10.0**-digits
        slip = share * float(abs(distinct).max()) + UNDERFLOW
    else:
        texts = (repr(x) if digits is None else shown(x, digits) for x in distinct.tolist())
        slip = _distance(distinct, rationals(map(Fraction, texts)))
    return (error + slip) * ROUND_UP if slip else error


def error_text(error: float | None) -> str:
    """The bound, rounded up so that it stays one."""
    if error is None:
        return "no proven bound (solving exactly gives one)"
    return f"error at most {1.05 * error:.1e}" if error else "exact"


def _distance(values: Any, exact: np.ndarray) -> float:
    """The largest difference, rounded up."""
    largest = abs(rationals(values) - exact).max()
    return float(largest) * ROUND_UP + UNDERFLOW if largest else 0.0


def _fraction_text(number: Any) -> str:
    """Python's own integers refuse to print more than 4,300 digits."""
    return str(rationals([number])[0])
