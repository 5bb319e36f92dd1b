"""`solve`: the average-reward optimum of an MDP, an environment, a file or a built-in name."""

from typing import Any

from lzproofs import mdp
from lzproofs.environments import load_model
from lzproofs.mdp.solver import TOLERANCE


def solve(
    model: Any,
    method: str = "auto",
    *,
    exact: bool = False,
    tolerance: float | str = TOLERANCE,
    case: str | None = None,
) -> mdp.Solution:
    """The optimal gain, bias and policy of a model, as `lzproofs.mdp.solve` finds them.

    `case` says whether to "ignore" differences in how a file spells a label, or to "keep" them.
    """
    return mdp.solve(load_model(model, case), method, exact, tolerance)
