"""Average-reward Markov decision processes, solved with proven error bounds."""

from lzproofs.mdp.connectivity import Kind, Structure, structure
from lzproofs.mdp.diameters import diameter
from lzproofs.mdp.files import read_mdp
from lzproofs.mdp.linear import ConvergenceError
from lzproofs.mdp.model import MDP
from lzproofs.mdp.results import DiscountedValues, Evaluation, Solution
from lzproofs.mdp.solver import solve
from lzproofs.mdp.values import cesaro_limit, discounted_values, evaluate

__all__ = [
    "MDP",
    "ConvergenceError",
    "DiscountedValues",
    "Evaluation",
    "Kind",
    "Solution",
    "Structure",
    "cesaro_limit",
    "diameter",
    "discounted_values",
    "evaluate",
    "read_mdp",
    "solve",
    "structure",
]
