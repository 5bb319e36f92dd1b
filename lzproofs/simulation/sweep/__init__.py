"""Resumable parameter sweeps over environments, agents, settings, seeds and run lengths."""

from lzproofs.simulation.sweep.results import Cell, Failure, Sweep
from lzproofs.simulation.sweep.running import load_sweep, run_study

__all__ = ["Cell", "Failure", "Sweep", "load_sweep", "run_study"]
