"""Importing this module registers every step of this package with the kernel."""

from lzproofs.verify.theories import calculus, computing, quadrature

HOMES = (calculus, computing, quadrature)
