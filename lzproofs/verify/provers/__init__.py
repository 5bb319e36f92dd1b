"""Proving formulas: a search over small rules, each of which reduces a goal to subgoals."""

from lzproofs.verify.provers.proof import Attempt, Proof
from lzproofs.verify.provers.search import prove

__all__ = ["Attempt", "Proof", "prove"]
