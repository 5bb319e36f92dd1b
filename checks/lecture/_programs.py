"""The lecture's inequalities ρ + V ≥ r + PV for z3, which solves linear programs exactly."""

from fractions import Fraction
from typing import Any

import z3

from lzproofs.mdp import MDP

from .._mdps import dense


def slacks(mdp: MDP) -> tuple[Any, list[Any], list[Any]]:
    """The unknowns ρ and V, and ρ + V − r − PV for each pair."""
    rho, V = z3.Real("rho"), z3.RealVector("V", mdp.n_states)
    P, r = dense(mdp)
    ahead = [sum(p * value for p, value in zip(row, V, strict=True) if p) for row in P]
    return (
        rho,
        V,
        [rho + V[state] - (ahead[i] + r[i]) for i, state in enumerate(mdp.owner.tolist())],
    )


def minimiser(objective: Any, constraints: list[Any], unknowns: list[Any]) -> list[Fraction]:
    """The unknowns at a minimum. A program with none is an error, and so no verdict."""
    program = z3.Optimize()
    program.add(constraints)
    least = program.minimize(objective)
    if program.check() != z3.sat or not program.model().eval(objective, True).eq(_real(least)):
        raise ArithmeticError("the linear program has no minimum")
    return [program.model().eval(unknown, True).as_fraction() for unknown in unknowns]


def _real(objective: Any) -> Any:
    value = objective.value()
    return z3.RealVal(value.as_long()) if z3.is_int_value(value) else value
