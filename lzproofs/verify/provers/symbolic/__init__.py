"""Exact algebra and calculus on trees. Each result equals its input wherever that is defined."""

from lzproofs.verify.kernel.theorems import Refused

Unsupported = Refused
"""The expression is outside what a method handles, so the rule that asked gives up."""
