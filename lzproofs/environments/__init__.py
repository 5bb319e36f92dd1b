"""Environments whose responses depend on the last k steps, and MDPs used as environments."""

from lzproofs.environments.builtin import BUILT_IN
from lzproofs.environments.environment import Environment
from lzproofs.environments.loading import load_environment, load_model
from lzproofs.environments.world import MDPWorld, World

__all__ = [
    "BUILT_IN",
    "Environment",
    "MDPWorld",
    "World",
    "load_environment",
    "load_model",
]
