"""`lzproofs solve`: the optimal gain, bias and policy of an MDP, and its structure."""

import math
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

from lzproofs.cli.display import JsonFlag, elapsed_time, print_json, print_table, progress_bar

if TYPE_CHECKING:
    from lzproofs.mdp import MDP

ROWS_SHOWN = 50
LABELS_SHOWN = 10
ALL_DIGITS = 17  # of a double


def solve(
    model: Annotated[str, Parameter(help="A file, or a built-in such as riverswim:states=20.")],
    /,
    *,
    method: Annotated[
        Literal["auto", "policy", "value", "lp"],
        Parameter(help="Policy iteration, value iteration or linear programs."),
    ] = "auto",
    exact: Annotated[bool, Parameter(help="Give fractions, with no error.")] = False,
    tolerance: Annotated[str, Parameter(help="The largest error to accept.")] = "1e-9",
    horizon: Annotated[
        str | None, Parameter(help="Add the values for the discount 1 − 1/HORIZON.")
    ] = None,
    structure: Annotated[bool, Parameter(help="Add the class and the end components.")] = False,
    diameter: Annotated[bool, Parameter(help="Add the diameter.")] = False,
    case: Annotated[
        str | None,
        Parameter(help="ignore or keep, if labels differ as poor and Poor do, or 1 and 1.0."),
    ] = None,
    json: JsonFlag = False,
) -> int:
    """Solve an average-reward MDP: the optimal gain, a bias and a policy, with a proven error."""
    from lzproofs import mdp
    from lzproofs.environments import load_model
    from lzproofs.mdp.results import DIGITS, error_text, json_number, printed_error, shown
    from lzproofs.mdp.solver import TOLERANCE, checked_tolerance

    problem = load_model(model, case)
    discounted = distance = None
    with elapsed_time("solving exactly" if exact else "solving"):
        if horizon is not None:
            discounted = mdp.discounted_values(problem, horizon, exact, tolerance)
        solution = mdp.solve(problem, method, exact, tolerance)
    if diameter:
        with progress_bar("diameter") as progress:
            distance = mdp.diameter(problem, exact, progress=progress)
    distance_error = TOLERANCE * distance if distance and not exact and distance < math.inf else 0.0
    extras = _structure(problem) if structure else {}

    if json:
        if distance is not None:
            extras["diameter"] = None if distance == math.inf else json_number(distance)
            extras["diameter_error"] = distance_error
        if discounted:
            extras["discounted"] = {
                "values": [json_number(value) for value in discounted.values],
                "policy": [problem.actions[action] for action in discounted.policy],
                "error": printed_error(discounted.values, discounted.error),
            }
        print_json(solution.to_json() | extras)
        return 0

    # Show every digit where dropping some would cost more than the tolerance.
    bounded = [(solution.gain, solution.error)]
    bounded += [(discounted.values, discounted.error)] if discounted else []
    loss = max(printed_error(values, error, DIGITS) or 0 for values, error in bounded)
    digits = DIGITS if loss <= checked_tolerance(tolerance) else ALL_DIGITS
    columns = solution.columns(ROWS_SHOWN)
    if discounted:
        columns["discounted value"] = discounted.values[:ROWS_SHOWN].tolist()
        columns["discounted action"] = [problem.actions[a] for a in discounted.policy[:ROWS_SHOWN]]
    rows = ([shown(cell, digits) for cell in row] for row in zip(*columns.values(), strict=True))
    print_table(list(columns), rows, numeric=["gain", "bias", "discounted value"])
    if problem.n_states > ROWS_SHOWN:
        print(f"... and {problem.n_states - ROWS_SHOWN:,} more states, which --json gives")
    print("", *solution.summary(digits), sep="\n")
    if discounted:
        error = printed_error(discounted.values, discounted.error, digits)
        print(f"discounted values: {error_text(error)}")
    if distance is not None:
        print(f"diameter {shown(distance)}, {error_text(distance_error)}")
    if structure:
        _print_structure(extras)
    return 0


def _structure(problem: "MDP") -> dict[str, Any]:
    from lzproofs.mdp import structure

    found, labels = structure(problem), problem.states
    return {
        "class": str(found.kind),
        "end_components": [[labels[s] for s in group.tolist()] for group in found.end_components],
        "transient": [labels[state] for state in found.transient.tolist()],
    }


def _print_structure(found: dict[str, Any]) -> None:
    kind = found["class"]
    print("neither communicating nor weakly communicating" if kind == "neither" else kind)
    print(
        "end components:", _listed([f"{{{_listed(group)}}}" for group in found["end_components"]])
    )
    if found["transient"]:
        print("transient under every policy:", _listed(found["transient"]))


def _listed(items: list[str]) -> str:
    more = f" and {len(items) - LABELS_SHOWN:,} more" if len(items) > LABELS_SHOWN else ""
    return ", ".join(items[:LABELS_SHOWN]) + more
