"""MDPs from Gymnasium's toy-text environments, whose table is `P[state][action]`.

The table is the environment only if `step` and `reset` do nothing but draw from it. Trying them
could not show that, since they may count steps or toss coins of their own. So we take the code
that is known to follow its table, and refuse all other.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from lzproofs.errors import InputError, note, unknown_name
from lzproofs.files.numbers import exact_number
from lzproofs.files.probabilities import distributions
from lzproofs.mdp.layout import Layout
from lzproofs.mdp.transitions import from_transitions

TERMINAL_RULES = ("restart", "absorb")
# Gymnasium's classes that draw from their table, and its wrappers that only watch.
TABULAR = ("FrozenLakeEnv", "CliffWalkingEnv", "TaxiEnv")
WATCHERS = (
    "Wrapper",
    "PassiveEnvChecker",
    "OrderEnforcing",
    "TimeLimit",
    "RecordEpisodeStatistics",
    "RecordVideo",
    "RenderCollection",
    "HumanRendering",
)


def from_gymnasium(environment: Any, terminal: str, start: Any) -> Layout:
    if terminal not in TERMINAL_RULES:
        raise unknown_name("rule for terminal states", terminal, TERMINAL_RULES)
    inner = getattr(environment, "unwrapped", environment)
    table = getattr(inner, "P", inner)
    if not isinstance(table, Mapping) or not all(isinstance(t, Mapping) for t in table.values()):
        raise InputError("expected a toy-text environment, or its table P[state][action]")
    if hasattr(environment, "step"):
        _require_only_the_table(environment, inner, table)
    after_end: dict[Any, Fraction] = {"end": Fraction(1)}
    if terminal == "restart":
        start = getattr(inner, "initial_state_distrib", None) if start is None else start
        after_end = _initial_distribution(table, start)

    pairs = [(state, action) for state, choices in table.items() for action in choices]
    places = [f"state {state}, action {action}" for state, action in pairs]
    outcomes = [list(table[state][action]) for state, action in pairs]
    for place, listed in zip(places, outcomes, strict=True):
        if any(not hasattr(outcome, "__len__") or len(outcome) != 4 for outcome in listed):
            raise InputError(f"{place}: expected (probability, next state, reward, terminated)")
    rows = distributions([[each[0] for each in listed] for listed in outcomes], places.__getitem__)
    transitions: list[Sequence[Any]] = [
        (*pair, *move)
        for pair, row, listed, place in zip(pairs, rows, outcomes, places, strict=True)
        for move in _merged(row, listed, after_end, place)
    ]
    if terminal == "absorb":
        actions = dict.fromkeys(action for _, action in pairs)
        transitions += [("end", action, "end", 1, 0) for action in actions]
    return from_transitions(transitions, case="keep")


def _require_only_the_table(environment: Any, inner: Any, table: Mapping[Any, Any]) -> None:
    def refusal(cause: str) -> InputError:
        return InputError(
            f"{cause}, so the table P may not be this environment. Write what it changes into a "
            "copy of P and give that, with start=env.unwrapped.initial_state_distrib; "
            "or give P itself if nothing changes"
        )

    layer = environment
    while True:
        name = type(layer).__name__
        for method in ("step", "reset"):
            if not _is_gymnasium_s(layer, method, TABULAR if layer is inner else WATCHERS):
                raise refusal(f"{name} has a {method} of its own")
        actions, states = layer.action_space, layer.observation_space
        if getattr(states, "n", None) != len(table) or any(
            len(choices) != getattr(actions, "n", None) or not all(map(actions.contains, choices))
            for choices in table.values()
        ):
            raise refusal(f"{name} has other actions or observations than its table")
        if layer is inner:
            break
        _note_time_limit(layer, inner)
        layer = layer.env
    if getattr(inner, "fickle_passenger", False) and getattr(inner, "fickle_probability", 1):
        raise refusal("Taxi's fickle passenger changes the destination within step")


def _is_gymnasium_s(layer: Any, method: str, classes: Sequence[str]) -> bool:
    """Whether the method, as it would be called, is the one that Gymnasium gives such a class."""
    bound = getattr(layer, method, None)
    function: Any = getattr(bound, "__func__", None)
    return (
        getattr(bound, "__self__", None) is layer
        and getattr(function, "__globals__", {}).get("__name__", "").startswith("gymnasium.")
        and function.__qualname__ in [f"{name}.{method}" for name in classes]
    )


def _note_time_limit(layer: Any, inner: Any) -> None:
    """The limit that `make` adds is only a guard, but one that the user chose may be meant."""
    if (limit := vars(layer).get("_max_episode_steps")) is not None:
        from gymnasium import registry

        registered = registry.get(inner.spec.id) if inner.spec else None
        if registered is None or limit != registered.max_episode_steps:
            note(f"the time limit of {limit:,} steps is ignored: only the table ends an episode")


def _initial_distribution(table: Mapping[Any, Any], start: Any) -> dict[Any, Fraction]:
    if start is None:  # a bare table starts at its top
        start = dict.fromkeys(list(table)[:1], 1)
    elif not isinstance(start, Mapping):
        if not hasattr(start, "__len__") or len(start) != len(table):
            raise InputError(f"the start needs a probability for each of {len(table):,} states")
        numbered = all(state in table for state in range(len(table)))
        start = dict(zip(range(len(table)) if numbered else table, start, strict=True))
    if strays := [state for state in start if state not in table]:
        raise InputError(f"the start has a probability for {strays[0]!r}, which is no state")
    [row] = distributions([list(start.values())], lambda _: "the start")
    return {state: weight for state, weight in zip(start, row, strict=True) if weight}


def _merged(
    row: list[Fraction], outcomes: list[Any], after_end: dict[Any, Fraction], place: str
) -> list[tuple[Any, Fraction, Fraction]]:
    """One move for each next state, with its mean reward; a table may list a state twice."""
    mass: dict[Any, Fraction] = defaultdict(Fraction)
    income: dict[Any, Fraction] = defaultdict(Fraction)
    for weight, (_, successor, paid, terminated) in zip(row, outcomes, strict=True):
        reward = exact_number(paid, f"{place}: a reward")
        for state, share in (after_end if terminated else {successor: Fraction(1)}).items():
            mass[state] += weight * share
            income[state] += weight * share * reward
    return [(state, weight, income[state] / (weight or 1)) for state, weight in mass.items()]
