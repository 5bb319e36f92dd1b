"""A formula in a run's measures, such as `U/(T/sqrt(log(T)))`, to be plotted against T."""

import math
from collections.abc import Iterable
from typing import Any, cast

from flint import arb

from lzproofs.errors import InputError, unknown_name
from lzproofs.simulation.results import Checkpoint, Runs, level_in
from lzproofs.verify import language as t
from lzproofs.verify.evaluation import Evaluator, Undefined, Unsettled
from lzproofs.verify.language.tokens import tokenize

SYNONYMS = {"T": "t", "H": "horizon"}


class Plotted:
    def __init__(self, text: str, known: Iterable[str]) -> None:
        """`known` are the names of the measures and settings that some run has."""
        if not isinstance(text, str):
            raise InputError(f"a figure is a formula, such as 'U/(T/log(T))', not {text!r:.60}")
        self.text, names = text.strip(), [*known, "gain", *SYNONYMS]
        tokens = tokenize(text)
        declared = {token.text: f"{token.text}: real" for token in tokens if token.text in names}
        try:
            # As a definition's body it must be one expression, and its errors quote little else.
            lines = [*declared.values(), "f(l): real", f"figure := {text}"]
            claim = t.parse("figure > 0", lines, typed=False).claim
            self._formula = _with_levels(cast(t.Compare, claim).left)
        except InputError as error:
            for token in tokens:
                if f"undeclared variable {token.text!r}" in str(error):
                    raise unknown_name("measure", token.text, names) from None
            raise
        self._names, self._evaluator = t.free_variables(self._formula), Evaluator()

    def __call__(self, runs: Runs, point: Checkpoint) -> float:
        """NaN where it has no value, as when the agent lacks a measure."""
        values: dict[str, Any] = {}
        for typed in self._names:
            if (value := point.measure(typed)) is None:
                name = SYNONYMS.get(typed, typed)
                value = ({"t": point.t, "gain": runs.gain} | runs.settings).get(name)
            if not isinstance(value, int | float):
                return math.nan
            values[typed] = value if isinstance(value, int) else arb(value)
        try:
            return float(arb(self._evaluator.value(self._formula, values)))
        except (Undefined, Unsettled):
            return math.nan


def _with_levels(node: Any) -> Any:
    """With each f(l) as a variable of that name."""
    if not isinstance(node, t.Call):
        return t.rebuild(node, _with_levels)
    if not level_in(name := t.to_text(node)):
        raise InputError(f"the l of {name} must be a whole number, as in f(2)")
    return t.Var(name)
