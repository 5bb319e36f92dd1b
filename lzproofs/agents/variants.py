"""`variant`: Algorithm 1 with some of its parts replaced."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from numbers import Integral, Real
from types import FunctionType
from typing import Any

import numpy as np

from lzproofs.agents import lz_q, q_learning, setup
from lzproofs.agents.contract import Agent, Settings, Task, no_measures
from lzproofs.agents.parts import Parts
from lzproofs.errors import InputError, unknown_name
from lzproofs.files.numbers import whole_number

# Commands, studies and the update give these names another meaning.
RESERVED = """agent agents baseline environment environments env envs name title description figures
    steps t h seed seeds order workers checkpoints trace progress exact compiled fault actions
    responses setting settings lengths discount first_bonus draw_weight ties""".split()  # noqa: SIM905


def variant(
    name: str,
    *,
    settings: Mapping[str, Any] | None = None,
    measures: Callable[[Any], Mapping[str, Any]] = no_measures,
    ranges: Callable[[Task], Mapping[str, Any]] = no_measures,
    **replaced: Callable[..., Any],
) -> Agent:
    """Algorithm 1 with its own `bonus`, `step_size`, `tie_rule`, `phrase_ends` or `restart`.

    `settings` gives the defaults of further settings, which the parts can read, or other defaults
    for Algorithm 1's. `measures` and `ranges` are as for any `Agent`.
    """
    if not isinstance(name, str):
        raise InputError('a variant\'s first argument is its name, as in variant("mine", ...)')
    for part, function in replaced.items():
        _require_part(part, function)
    parts, defaults = Parts(**replaced), dict(settings or {})
    unused = {"ties"} if "tie_rule" in parts.changed else set()
    inherited = [key for key in lz_q.AGENT.setting_names if key not in unused]
    own = {key: _kind_of(key, value) for key, value in defaults.items() if key not in inherited}

    def settle(task: Task, **given: Any) -> Settings:
        given = defaults | given
        numbers = {key: _number(task, key, kind, given.pop(key)) for key, kind in own.items()}
        usual = q_learning.settle(task, **given)
        return {key: value for key, value in usual.items() if key not in unused} | numbers

    def start(task: Task, horizon: Any, bonus: Any, **others: Any) -> lz_q.Memory:
        ties, numbers = others.get("ties", "uniform"), {key: others[key] for key in own}
        rule = q_learning.new_rule(task, horizon, bonus, ties, numbers)
        memory = lz_q.new_memory(task, rule, parts)
        # A measure may read the values, so they must change only when a phrase ends.
        return memory if measures is no_measures else memory._replace(lag=lz_q.AT_THE_END)

    keywords = [
        inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY) for key in (*inherited, *own)
    ]
    task = inspect.Parameter("task", inspect.Parameter.POSITIONAL_ONLY)
    settle.__signature__ = inspect.Signature([task, *keywords])  # type: ignore[attr-defined]
    act, learn = lz_q.assembled(parts)
    functions: dict[str, Any] = {"start": start, "settle": settle, "act": act, "learn": learn}
    return replace(
        lz_q.AGENT, name=name, parts=parts, measures=measures, ranges=ranges, **functions
    )


def _require_part(part: str, function: Any) -> None:
    if part not in Parts._fields:
        raise unknown_name("part", part, Parts._fields)
    arguments = list(inspect.signature(getattr(Parts(), part)).parameters)
    plain = getattr(function, "py_func", function)
    if not isinstance(plain, FunctionType) or plain.__code__.co_argcount != len(arguments):
        raise InputError(f"the part {part} must be a function of ({', '.join(arguments)})")


def _kind_of(name: Any, default: Any) -> type:
    if not (isinstance(name, str) and name.isidentifier() and name.islower()):
        raise InputError(f"a setting's name must be one word in lower case, not {name!r}")
    if name in RESERVED or hasattr(np.record, name):
        raise InputError(f"the name {name} is taken, so a setting cannot have it")
    if not isinstance(default, Real):
        raise InputError(f"the setting {name} needs a number as its default, not {default!r}")
    return int if isinstance(default, Integral) else float


def _number(task: Task, name: str, kind: type, value: Any) -> Any:
    what, least = f"the setting {name}", -setup.MAX_SETTING
    if kind is float:
        return setup.number_from(task, value, what, least)
    value = int(value) if isinstance(value, bool) else value
    return whole_number(value, f"{what}, like its default,", least, setup.MAX_SETTING)
