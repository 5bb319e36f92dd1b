"""Reinforcement-learning theory, checked by machine.

Public names load on first use, so that a command pays only for the libraries that it needs.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "InputError": "errors",
    "MDP": "mdp",
    "Environment": "environments",
    "load_environment": "environments",
    "solve": "environments",
    "Player": "agents.player",
    "run": "simulation.runs",
    "measure": "simulation.streams",
    "forecast": "forecasting",
    "forecast_curve": "forecasting",
    "Verdict": "verify",
    "check": "verify",
    "conjecture": "verify",
    "recheck": "verify",
    "draft": "verify",
    "asymptotics": "verify.exploring.questions",
    "lemmas": "verify.listing",
    "prove_lemmas": "verify.proving",
    "conjecture_on_runs": "studies.run_conjectures",
    "worst_case": "theory.adversary",
    "audit": "studies.audit",
    "compare_growth": "studies.growth",
    "plot_forecasts": "report.forecast_plots",
    "sweep": "report.sweep_plots",
    "write_report": "report.writing",
}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'lzproofs' has no attribute {name!r}")
    return getattr(import_module(f"lzproofs.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
