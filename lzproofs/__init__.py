"""Reinforcement-learning theory, checked by machine.

Public names load on first use, so that a command pays only for the libraries that it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # type checkers and editors read these; a test keeps them equal to _HOMES
    from lzproofs.agents.player import Player as Player
    from lzproofs.environments import Environment as Environment
    from lzproofs.environments import load_environment as load_environment
    from lzproofs.errors import InputError as InputError
    from lzproofs.forecasting import forecast as forecast
    from lzproofs.forecasting import forecast_curve as forecast_curve
    from lzproofs.mdp import MDP as MDP
    from lzproofs.report.forecast_plots import plot_forecasts as plot_forecasts
    from lzproofs.report.writing import write_report as write_report
    from lzproofs.simulation.runs import run as run
    from lzproofs.simulation.streams import measure as measure
    from lzproofs.solving import solve as solve
    from lzproofs.studies.audit import audit as audit
    from lzproofs.studies.growth import compare_growth as compare_growth
    from lzproofs.studies.run_conjectures import conjecture_on_runs as conjecture_on_runs
    from lzproofs.sweeping import sweep as sweep
    from lzproofs.theory.adversary import worst_case as worst_case
    from lzproofs.verify import Verdict as Verdict
    from lzproofs.verify import check as check
    from lzproofs.verify import conjecture as conjecture
    from lzproofs.verify import draft as draft
    from lzproofs.verify import recheck as recheck
    from lzproofs.verify.exploring.questions import asymptotics as asymptotics
    from lzproofs.verify.listing import lemmas as lemmas
    from lzproofs.verify.proving import prove_lemmas as prove_lemmas

__version__ = "0.1.0"

_HOMES = {
    "InputError": "errors",
    "MDP": "mdp",
    "Environment": "environments",
    "load_environment": "environments",
    "solve": "solving",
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
    "sweep": "sweeping",
    "write_report": "report.writing",
}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'lzproofs' has no attribute {name!r}")
    return getattr(import_module(f"lzproofs.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
